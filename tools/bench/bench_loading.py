"""Loading, with the town's agents and an order for each of them written out one by one."""

import json
from collections.abc import Iterator

from harness import PROGRAM, Row, duration, fastest, scratch, shared, times

FEW, MANY = 10_000, 100_000
MOST_GROWTH = 15  # for ten times the size; a quadratic step would give a hundred


def seconds_to_load(count: int) -> float:
    source = shared("workloads/town.json")
    town = json.loads(source.read_text())
    town["map"]["file"] = str(source.parent / town["map"]["file"])
    names = [f"guard{number}" for number in range(count)]
    town["agents"] = [{"name": name, "type": "guard", "at": "random"} for name in names]
    town["timeline"] = [
        {"tick": 1, "command": "act", "agent": name, "action": {"type": "move_to", "to": names[0]}}
        for name in names
    ]
    with scratch() as folder:
        path = folder / "town.json"
        path.write_text(json.dumps(town))
        return fastest(PROGRAM, "check", path).cpu_seconds


def rows() -> Iterator[Row]:
    few, many = seconds_to_load(FEW), seconds_to_load(MANY)
    yield Row(f"loading {FEW:,} agents and as many commands", duration(few))
    growth = many / few
    yield Row("ten times as many", times(growth), "", times(MOST_GROWTH), growth <= MOST_GROWTH)
