"""How cost grows: each shape of scenario is run at a size, and at ten times that."""

import json
import math
from collections.abc import Callable, Iterator
from typing import Any

from harness import PROGRAM, Row, duration, scratch, timed, times

Json = dict[str, Any]
SMALL, LARGE = 2_000, 20_000
STEEPEST = 20  # times the cost, for ten times the size
KEYS = {"Spot": "point", "Foe": "agent", "Tally": "number", "Alarm": "number"}
STROLL = [
    {"type": "find_point", "key": "Spot", "radius": 6},
    {"type": "move_to", "to": "Spot"},
    {"type": "wait", "seconds": 0.5},
]


def stroller(team: str, *services: Json, interval: float = 0.25, **stats: float) -> Json:
    return {
        "team": team,
        "stats": stats,
        "blackboard": {**KEYS, "Luck": {"type": "number", "initial": "random()"}},
        "tree": {"type": "sequence", "children": STROLL},
        "services": [{**service, "interval": interval} for service in services],
    }


def side_for(size: int) -> int:
    return math.isqrt(16 * size)


def meadow(size: int, seconds: float = 1, **cast: tuple[Json, int]) -> Json:
    """Open floor with 16 cells for each of `size` agents, and so many of each type on it."""
    return {
        "duration": seconds,
        "map": {"width": side_for(size), "height": side_for(size)},
        "types": {name: kind for name, (kind, _) in cast.items()},
        "agents": [{"type": name, "count": n, "at": "random"} for name, (_, n) in cast.items()],
    }


def joined(scenario: Json, kind: Json, at: list[float], count: int = 1) -> Json:
    """The same with some more, who stand on one spot."""
    newcomers = {"type": "extra", "count": count, "at": at}
    return {
        **scenario,
        "types": {**scenario["types"], "extra": kind},
        "agents": [*scenario["agents"], newcomers],
    }


def all_do(*services: Json, interval: float = 0.25) -> Callable[[int], Json]:
    """Two teams of one size, mingled, in which everybody runs the services."""
    red, blue = (stroller(team, *services, interval=interval) for team in ("red", "blue"))
    return lambda size: meadow(size, red=(red, size // 2), blue=(blue, size // 2))


def all_ask(key: str, question: str) -> Callable[[int], Json]:
    """In every tick, for a fifth of a second."""
    shape = all_do({"type": "set", "key": key, "to": question}, interval=0)
    return lambda size: {**shape(size), "duration": 0.2}


def detect(**fields: object) -> Json:
    return {"type": "detect", "key": "Foe", **fields}


def signal(**fields: object) -> Json:
    return {"type": "signal", "key": "Alarm", "to": 1, **fields}


def few_enemies(service: Json, count: int) -> Callable[[int], Json]:
    blue = (stroller("blue"), count)
    return lambda size: meadow(size, red=(stroller("red", service), size), blue=blue)


def distant_enemies(service: Json) -> Callable[[int], Json]:
    def shape(size: int) -> Json:
        crowd = meadow(size, red=(stroller("red", service), size // 2))
        return joined(crowd, {"body": "fixed", "team": "blue"}, [-1e5, 0], size // 2)

    return shape


def heaped(service: Json) -> Callable[[int], Json]:
    """Two teams on one spot, with bodies that need no steering."""
    types = {
        team: {**stroller(team, service), "body": "fixed", "tree": {"type": "idle"}}
        for team in ("red", "blue")
    }
    return lambda size: {
        "duration": 1,
        "types": types,
        "agents": [{"type": team, "count": size // 2, "at": [0, 0]} for team in types],
    }


def enemies_behind_a_wall(size: int) -> Json:
    scenario = all_do(detect(line_of_sight=True))(size)
    side = side_for(size)
    places = [(i * 0.618 % 1 * (side / 2 - 2), i / size * side) for i in range(size)]
    agents = [
        {"name": f"a{i}", "type": "red" if i % 2 else "blue", "at": [1 + x + i % 2 * side / 2, y]}
        for i, (x, y) in enumerate(places)
    ]
    row = "." * (side // 2) + "#" + "." * (side // 2)
    return {**scenario, "map": {"rows": [row] * side}, "agents": agents}


def small_teams(size: int) -> Json:
    squads = [
        {"name": f"s{i}", "type": "man", "team": f"t{i}", "count": 10, "at": "random"}
        for i in range(size // 10)
    ]
    return {**meadow(size, man=(stroller("t0", detect()), 0)), "agents": squads}


def claimants(wait: bool) -> Callable[[int], Json]:
    """One holds it for a tick at a time. Those who queue do so for as long as the line is."""
    claim = {"type": "claim", "of": "'door'", "wait": wait}
    tree = {"type": "wait", "seconds": 0.01, "decorators": [claim]}
    return lambda size: {
        "duration": size / 600 if wait else 0.5,
        "types": {"man": {"body": "fixed", "tree": tree}},
        "agents": [{"type": "man", "count": size, "at": [0, 0]}],
    }


def walkers_on_one_spot(size: int) -> Json:
    return joined({"duration": 0.1, "types": {}, "agents": []}, stroller("red"), [0, 0], size)


def cells_closed_in_a_crowd(size: int) -> Json:
    side = side_for(size)
    edits = [
        {"tick": 5, "command": "set_cells", "at": divmod(i * 157, side), "walkable": False}
        for i in range(size // 10)
    ]
    return {**meadow(size, 0.2, red=(stroller("red"), size)), "timeline": edits}


def a_door_among_sleepers(size: int) -> Json:
    """It opens or shuts in every tick, and the run is longer as they are more."""
    ticks = size // 4
    edits = [
        {"tick": tick, "command": "set_cells", "at": [0, 0], "walkable": tick % 2 == 0}
        for tick in range(1, ticks)
    ]
    return {**meadow(size, ticks / 60, red=({}, size)), "tick_rate": 60, "timeline": edits}


def few_outlive_a_crowd(size: int) -> Json:
    """The run is longer as the crowd is larger, though that is gone after the first tick."""
    gone = {"tree": {"type": "despawn"}}
    return meadow(size, size / 100, gone=(gone, size), red=(stroller("red"), 10))


def one_wide_walker(size: int) -> Json:
    giant = stroller("red", radius=side_for(size) / 10)
    return joined(meadow(size, red=(stroller("red"), size)), giant, [side_for(size) / 2] * 2)


def one_missile_among_watchers(size: int) -> Json:
    """Sentries watch an archer who never comes nearer. The run is longer as they are more."""
    near = {"type": "condition", "if": "distance(Foe) < 2", "aborts": "both"}
    choices = [{"type": "idle", "name": "Alert", "decorators": [near]}, {"type": "idle"}]
    sentry = {
        "body": "fixed",
        "blackboard": {"Foe": {"type": "agent", "initial": "agent('archer_1')"}},
        "tree": {"type": "selector", "children": choices},
    }
    archer = {"body": "fixed", "weapons": ["dart"]}
    fire = {"type": "fire", "weapon": "dart", "target": "sentry_1"}
    return {
        **meadow(size, size / 1000, archer=(archer, 1), sentry=(sentry, size)),
        "weapons": {"dart": {"kind": "missile", "speed": 20_000, "damage": 0}},
        "timeline": [{"tick": 1, "command": "act", "agent": "archer_1", "action": fire}],
    }


SLOW = {"type": "affect", "radius": 6, "multiply": {"speed": 0.9}, "seconds": 0.4}
SHAPES: dict[str, Callable[[int], Json]] = {
    "all stroll": all_do(),
    "detect with no range": all_do(detect()),
    "detect in a cone": all_do(detect(fov=30)),
    "detect by sight": all_do(detect(line_of_sight=True)),
    "detect by sight, enemies behind a wall": enemies_behind_a_wall,
    "detect where one in five will do": all_do(detect(where="candidate.Luck < 0.2")),
    "detect one enemy": few_enemies(detect(), 1),
    "detect one of a team": few_enemies(detect(team="blue"), 1),
    "detect a team that is absent": few_enemies(detect(team="blue"), 0),
    "detect the dead, with none": all_do(detect(dead=True)),
    "detect enemies far away": distant_enemies(detect()),
    "detect in a cone, enemies far away": distant_enemies(detect(fov=90)),
    "detect, all on one spot": heaped(detect(range=5)),
    "detect among many teams": small_teams,
    "signal with no radius": all_do(signal()),
    "signal two keys, to the other team too": all_do(signal(), signal(key="Tally", team="blue")),
    "signal a value that changes": all_do(signal(to="tick")),
    "signal values that differ, nearby": all_do(signal(to="Luck", radius=6)),
    "signal across half of the map": lambda size: all_do(signal(radius=side_for(size) / 2))(size),
    "signal a team of one": few_enemies(signal(to="Luck", team="blue"), 1),
    "signal, all on one spot": heaped(signal(radius=5)),
    "count those near": all_ask("Tally", "count('red', distance(other) < 8)"),
    "count within a huge distance": all_ask("Tally", "count('red', distance(other) < 1000000)"),
    "count by a key": all_ask("Tally", "count('red', other.Luck < 0.5 and other.speed >= speed)"),
    "sum of the others' places": all_ask("Spot", "sum('red', other.position, other != self)"),
    "best by a key that each has just set": all_do(
        {"type": "set", "key": "Luck", "to": "random()"},
        {"type": "set", "key": "Foe", "to": "best('red', other.Luck)"},
    ),
    "third nearest": all_ask("Foe", "nearest('red', 3)"),
    "nearest, far away": distant_enemies({"type": "set", "key": "Foe", "to": "nearest('blue')"}),
    "nearest, all on one spot": heaped({"type": "set", "key": "Foe", "to": "nearest('blue')"}),
    "timed effects on those near": all_do(SLOW),
    "affect a team of one": few_enemies({"type": "affect", "team": "blue", "add": {"mp": 1}}, 1),
    "all claim one thing": claimants(wait=False),
    "all queue for one thing": claimants(wait=True),
    "walkers on one spot": walkers_on_one_spot,
    "cells closed in a crowd": cells_closed_in_a_crowd,
    "a door among sleepers": a_door_among_sleepers,
    "a few outlive a crowd": few_outlive_a_crowd,
    "one very wide walker": one_wide_walker,
    "one fast missile among watchers": one_missile_among_watchers,
}


def cpu_seconds(scenario: Json) -> float:
    with scratch() as folder:
        (folder / "shape.json").write_text(json.dumps(scenario))
        run = (PROGRAM, "run", folder / "shape.json", "--no-record", "--threads", 1)
        return min(timed(*run).cpu_seconds for _ in range(2))


def rows() -> Iterator[Row]:
    for name, shape in SHAPES.items():
        small, large = cpu_seconds(shape(SMALL)), cpu_seconds(shape(LARGE))
        ours = f"{duration(large)}, {times(large / small)} a tenth's"
        yield Row(f"growth: {name}", ours, "", times(STEEPEST), large <= STEEPEST * small)
