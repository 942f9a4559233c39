"""The `where` of a pattern compares a record's fields as clients see them."""

import json
import re

from support.program import ROOT
from support.server import FIELD, score, walk
from support.stage import condition, node, wait


def first_of_each_kind(rpc, scenario, ticks):
    kinds = rpc("server.info")["kinds"]
    for kind in kinds:
        world = rpc.create(scenario)
        stopped = rpc("world.step", world=world, ticks=ticks, until={"event": kind}).get("stopped")
        rpc("world.close", world=world)
        if stopped and "records" in stopped:
            yield stopped["records"][0]


def finds(rpc, scenario, record, where):
    world = rpc.create(scenario)
    until = {"event": record["kind"], "where": {"tick": record["tick"], **where}}
    stopped = rpc("world.step", world=world, ticks=record["tick"], until=until).get("stopped")
    rpc("world.close", world=world)
    return bool(stopped) and record in stopped.get("records", [])


def spoiled(value):
    """The same but for its last scalar."""
    if isinstance(value, dict) and value:
        last = list(value)[-1]
        return {**value, last: spoiled(value[last])}
    if isinstance(value, list) and value:
        return [*value[:-1], spoiled(value[-1])]
    if isinstance(value, bool):
        return not value
    return value + 1 if isinstance(value, int | float) else "spoiled"


def test_a_record_matches_its_own_fields_and_no_others(rpc):
    edits = [
        score(3),
        walk(5, 5),
        {"command": "add_stage", "at": [9, 1], "rows": ["#.", ".#"]},
        {"command": "damage", "agent": "hero", "amount": 100},
    ]
    field = {**FIELD, "timeline": [{"tick": 2 + i, **edit} for i, edit in enumerate(edits)]}
    barrage = json.loads(re.sub("//.*", "", (ROOT / "tests/world/barrage.json").read_text()))
    seen = set()
    for scenario in (field, barrage):
        for record in first_of_each_kind(rpc, scenario, 150):
            if record["kind"] in seen:
                continue
            seen.add(record["kind"])
            fields = {**record.get("data", {}), **record}
            assert finds(rpc, scenario, record, fields), record
            assert not finds(rpc, scenario, record, {"no_such_field": None})
            for name, value in fields.items():
                assert not finds(rpc, scenario, record, {name: spoiled(value)}), (name, record)
    assert seen >= {"motion", "key", "node", "command", "map_changed", "path", "launch", "death"}


def test_an_infinite_input_is_no_obstacle(rpc):
    calm = wait("Calm", 100, decorators=[condition("time_since_hit > 1 and tick > 3", "both")])
    tree = node("selector", "Root", calm, wait("Start", 100))
    scenario = {"types": {"t": {"tree": tree}}, "agents": [{"name": "a", "type": "t"}]}
    until = {"event": "node", "where": {"node": "Start", "event": "abort"}}
    (met,) = rpc("world.step", world=rpc.create(scenario), until=until)["stopped"]["records"]
    assert met["inputs"] == {"time_since_hit": float("inf"), "tick": 4}
