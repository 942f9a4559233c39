"""The town's patrol and chase as a Mesa model. It prints what an agent's step costs, as JSON.

Mesa has no path search or avoidance, so these agents walk straight, and stop at a wall.
"""

import argparse
import json
import math
import pathlib
import time

import mesa

TICK_RATE = 60
PATROL_RADIUS, DETECT_RANGE, ATTACK_RANGE, WANDER_RADIUS = 4, 8, 1.5, 100

Point = tuple[float, float]


class Walker(mesa.Agent):  # type: ignore[misc]
    pos: Point

    def __init__(self, town: "Town", space: mesa.space.ContinuousSpace, speed: float) -> None:
        super().__init__(town)
        self.space, self.floor, self.stride = space, town.floor, speed / TICK_RATE
        self.heading = 0.0
        self.goal: Point | None = None
        x, y = self.random.choice(town.cells)
        space.place_agent(self, (x + 0.5, y + 0.5))

    def point_near(self, centre: Point, radius: float) -> Point:
        while True:
            x, y = (part + self.random.uniform(-radius, radius) for part in centre)
            if math.dist((x, y), centre) <= radius and (x // 1, y // 1) in self.floor:
                return x, y

    def walk(self, goal: Point) -> bool:
        """Takes a step. False on arrival, or where a wall is in the way."""
        x, y = self.pos
        dx, dy = goal[0] - x, goal[1] - y
        distance = math.hypot(dx, dy)
        if distance <= self.stride:
            return False
        self.heading = math.atan2(dy, dx)
        next_x, next_y = x + dx * self.stride / distance, y + dy * self.stride / distance
        if (int(next_x), int(next_y)) not in self.floor or min(next_x, next_y) < 0:
            return False
        self.space.move_agent(self, (next_x, next_y))
        return True


class Hero(Walker):
    hp = 1_000_000

    def step(self) -> None:
        if self.goal is None or not self.walk(self.goal):
            self.goal = self.point_near(self.pos, WANDER_RADIUS)


class Guard(Walker):
    def __init__(self, town: "Town") -> None:
        super().__init__(town, town.guard_space, speed=3)
        self.home = self.pos
        self.target: Hero | None = None
        self.until_detection = self.random.randrange(TICK_RATE)
        self.rest = self.swing = 0

    def step(self) -> None:
        self.until_detection -= 1
        if self.until_detection < 0:
            self.detect()
        if self.target is None:
            self.patrol()
        elif self.swing or math.dist(self.pos, self.target.pos) <= ATTACK_RANGE:
            self.attack(self.target)
        else:
            self.walk(self.target.pos)

    def detect(self) -> None:
        self.until_detection = TICK_RATE - 1
        near = self.model.hero_space.get_neighbors(self.pos, DETECT_RANGE)
        heroes = (agent for agent in near if isinstance(agent, Hero))
        self.target = min(heroes, key=lambda hero: math.dist(self.pos, hero.pos), default=None)

    def patrol(self) -> None:
        if self.rest > 0:
            self.rest -= 1
        elif self.goal is None:
            self.goal = self.point_near(self.home, PATROL_RADIUS)
        elif not self.walk(self.goal):
            self.goal, self.rest = None, round(self.random.uniform(0.5, 1.5) * TICK_RATE)

    def attack(self, target: Hero) -> None:
        bearing = math.atan2(target.pos[1] - self.pos[1], target.pos[0] - self.pos[0])
        self.heading += math.remainder(bearing - self.heading, math.tau) * 2 / TICK_RATE
        self.swing = (self.swing + 1) % TICK_RATE
        if self.swing == TICK_RATE // 2 and math.dist(self.pos, target.pos) <= ATTACK_RANGE:
            target.hp -= 40


class Town(mesa.Model):  # type: ignore[misc]
    def __init__(self, rows: list[str], guards: int, heroes: int) -> None:
        super().__init__(seed=0)
        self.cells = [
            (x, y) for y, row in enumerate(rows) for x, mark in enumerate(row) if mark == "."
        ]
        self.floor = set(self.cells)
        size = len(rows[0]), len(rows)
        self.guard_space = mesa.space.ContinuousSpace(*size, torus=False)
        self.hero_space = mesa.space.ContinuousSpace(*size, torus=False)
        for _ in range(heroes):
            Hero(self, self.hero_space, speed=4)
        for _ in range(guards):
            Guard(self)

    def step(self) -> None:
        self.agents.do("step")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", type=pathlib.Path, help="as `tickfray map` prints them")
    for name in ("guards", "heroes", "ticks"):
        parser.add_argument(name, type=int)
    options = parser.parse_args()
    town = Town(options.rows.read_text().split(), options.guards, options.heroes)
    started = time.process_time()
    for _ in range(options.ticks):
        town.step()
    seconds = (time.process_time() - started) / (options.ticks * len(town.agents))
    print(json.dumps({"seconds": seconds, "version": mesa.__version__}))


if __name__ == "__main__":
    main()
