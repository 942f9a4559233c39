"""How soon crowds get through each other, in simulated seconds, which are the same anywhere."""

import json
import math
from collections.abc import Iterator
from typing import Any

from harness import PROGRAM, Row, scratch, timed

Point = tuple[float, float]
Scenario = dict[str, Any]


def walkers(trips: list[tuple[Point, Point]], seconds: float, **stats: float) -> Scenario:
    """Each walks once from one point to the other, and stays there."""
    steps = [{"type": "move_to", "name": "Go", "to": "Goal"}, {"type": "idle"}]
    walker = {
        "stats": stats,
        "blackboard": {"Goal": "point"},
        "tree": {"type": "sequence", "children": steps},
    }
    agents = [
        {"name": f"w{number}", "type": "walker", "at": start, "blackboard": {"Goal": goal}}
        for number, (start, goal) in enumerate(trips)
    ]
    return {"duration": seconds, "types": {"walker": walker}, "agents": agents}


def door(width: int) -> Scenario:
    """A block of 300 crosses a wall, to places with room to walk between them."""
    rows = ["." * 20 + ("." if 0 <= y - 20 < width else "#") + "." * 39 for y in range(41)]
    trips = [
        ((2.5 + x, 10.5 + y), (28.5 + 2 * x, 1.5 + 2 * y)) for x in range(15) for y in range(20)
    ]
    return {**walkers(trips, 200), "map": {"rows": rows}}


def blocks() -> Scenario:
    left = [(float(x), float(y)) for x in range(10) for y in range(10)]
    trips = [((x, y), (x + 30, y)) for x, y in left]
    return walkers(trips + [(goal, start) for start, goal in trips], 60)


def circle() -> Scenario:
    """Everybody makes for the opposite point."""
    angles = (math.tau * number / 250 for number in range(250))
    starts = [
        (round(200 * math.cos(angle), 4), round(200 * math.sin(angle), 4)) for angle in angles
    ]
    return walkers([((x, y), (-x, -y)) for x, y in starts], 400, radius=1.5, speed=2)


def last_arrival(scenario: Scenario) -> float:
    """In seconds; infinite unless all get there at their first attempt."""
    query = (
        "select sum(event = 'success'), sum(event = 'failure'), max(tick) / 60.0 "
        "from node_events where node = 'Go'"
    )
    with scratch() as folder:
        (folder / "jam.json").write_text(json.dumps(scenario))
        timed(PROGRAM, "run", folder / "jam.json", "-o", folder / "jam.db")
        answer = timed(PROGRAM, "sql", folder / "jam.db", query, "--csv").output
    arrived, failed, last = map(float, answer.split()[-1].split(","))
    return last if arrived == len(scenario["agents"]) and not failed else math.inf


def rows() -> Iterator[Row]:
    for work, scenario, peer, target in (
        ("300 walkers pass a door of one cell", door(1), "", 130),
        ("the same, of two cells", door(2), "", 80),
        ("two blocks of 100 swap places", blocks(), "", 34),
        ("a circle of 250 changes sides", circle(), "an empty field 200 s", 290),
    ):
        seconds = last_arrival(scenario)
        yield Row(f"{work}, simulated", f"{seconds:.1f} s", peer, f"{target} s", seconds <= target)
