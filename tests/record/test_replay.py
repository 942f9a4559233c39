"""tickfray replay, and going on from a recording with run --from."""

import json
import random
import shutil

import pytest

from support.program import SCENARIOS, Recording, record, tickfray, tickfray_json, write_scenario
from support.recordings import EXAMPLES, GUARD, hashes, meta, tamper
from support.stage import agent, command, keys, node, play, put


def fork(origin, tick, name, *words):
    path = origin.path.with_name(name)
    tickfray("run", "--from", origin.path, "--at", tick, "-o", path, *words, status=None)
    return Recording(path)


def commands_file(folder, *commands):
    return "--commands", write_scenario(folder, commands, "commands.json")


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda path: path.stem)
def test_every_example_replays_and_goes_on_the_same_from_any_tick(tmp_path, example):
    tickfray("run", example, "--ticks", 1500, "-o", tmp_path / "run.db", status=None)
    run = Recording(tmp_path / "run.db")
    original = hashes(run)
    assert tickfray_json("replay", run.path)["hash"] == original[-1]
    for tick in random.Random(example.stem).sample(range(len(original)), 2):
        assert hashes(fork(run, tick, f"{tick}.db")) == original


def test_a_recording_needs_no_other_file(tmp_path):
    (tmp_path / "floor.map").write_text("type octile\nheight 1\nwidth 4\nmap\n....\n")
    write_scenario(tmp_path, {"types": {"actor": {}}}, "parts.json")
    scenario = {
        "include": ["parts.json"],
        "map": {"file": "floor.map"},
        "duration": 1,
        "agents": [{"name": "a", "type": "actor", "at": "random"}],
        "timeline": [command(3, "add_stage", at=[4, 0], file="floor.map")],
    }
    run = record(tmp_path, scenario, "--seed", 2**64 - 1)
    for name in ("floor.map", "parts.json", "scenario.json"):
        (tmp_path / name).unlink()
    assert tickfray_json("replay", run.path)["same"]


def test_a_fork_with_further_commands_parts_there_and_stands_alone(tmp_path):
    run = record(tmp_path, GUARD)
    stranger = command(301, "spawn", type="hero", at=[20.5, 8.5]) | {"name": "stranger"}
    slower = put(310, "speed", 1 / 3, "stranger")
    first = fork(run, 300, "first.db", *commands_file(tmp_path, stranger, slower))
    assert hashes(first)[:301] == hashes(run)[:301]
    assert hashes(first)[301] != hashes(run)[301]

    blow = command(500, "damage", "stranger", amount=1)
    second = fork(first, 400, "second.db", *commands_file(tmp_path, blow))
    assert hashes(second)[:500] == hashes(first)[:500]
    run.path.unlink()
    first.path.unlink()
    assert second.column("select tick from commands where source = 'client'") == [301, 310, 500]
    assert tickfray_json("replay", second.path)["same"]


def test_a_command_that_was_refused_does_not_stop_the_replay(tmp_path):
    run = play(tmp_path, 10, {"actor": {"blackboard": keys(N=0)}})
    commands = [
        command(1, "spawn", type="actor", at=[5, 5]) | {"name": "b"},
        command(2, "despawn", "b"),
        put(5, "N", 1, "b"),
        put(5, "N", 2),
    ]
    forked = fork(run, 0, "fork.db", *commands_file(tmp_path, *commands))
    assert forked.column("select tick from events where kind = 'refused'") == [5]
    assert tickfray_json("replay", forked.path)["same"]


def test_a_command_that_names_one_who_has_gone_as_a_value_replays(tmp_path):
    run = play(tmp_path, 10, {"actor": {"blackboard": {"Foe": "agent"}}})
    commands = [
        command(1, "spawn", type="actor", at=[5, 5]) | {"name": "b"},
        command(2, "despawn", "b"),
        command(5, "act", "a", action={"type": "move_to", "to": "b"}),
        put(6, "Foe", "b"),
    ]
    forked = fork(run, 0, "fork.db", *commands_file(tmp_path, *commands))
    assert forked.column("select tick from events where kind = 'refused'") == [6]
    assert tickfray_json("replay", forked.path)["same"]


@pytest.fixture
def altered(tmp_path):
    """A run in which b sets out at tick 5 at speed 2, and whose scenario now says 4."""
    walk = command(5, "act", "b", action=node("move_to", "Go", to=[50, 5], speed=2))
    del walk["action"]["name"]
    run = play(
        tmp_path, 20, {"actor": {}}, [agent("a", "actor"), agent("b", "actor", 0, 5)], [walk]
    )
    scenario = json.loads(meta(run, "scenario"))
    scenario["timeline"][0]["action"]["speed"] = 4
    tamper(run.path, "update raw_meta set value = ? where key = 'scenario'", json.dumps(scenario))
    return run.path


def test_a_mismatch_names_the_first_tick_agent_and_field(altered):
    first = tickfray_json("replay", altered, status=1)["first"]
    assert first == {
        "tick": 5,
        "agent": "b",
        "field": "x",
        "a": pytest.approx(0.2, abs=1e-4),
        "b": pytest.approx(0.4, abs=1e-4),
    }
    text = tickfray("replay", altered, status=1).stdout
    assert "from tick 5" in text
    assert "b: x is" in text
    assert "rules" not in text
    assert tickfray_json("replay", altered, "--to", 4)["same"]


def test_a_mismatch_under_other_rules_says_so(altered):
    tamper(altered, "update raw_meta set value = 0 where key = 'rules'")
    assert "recorded under rules 0" in tickfray("replay", altered, status=1).stdout
    words = ["run", "--from", altered, "--at", 10, "--no-record"]
    assert "recorded under rules 0" in tickfray(*words, status=2).stderr
    tamper(altered, "update raw_meta set value = '{\"later\": 1}' where key = 'scenario'")
    assert "recorded under rules 0" in tickfray("replay", altered, status=2).stderr


def test_a_hash_that_alone_differs_is_named(tmp_path):
    run = play(tmp_path, 10, {"actor": {}})
    tamper(run.path, "update raw_ticks set hash = '0000000000000000' where tick = 7")
    first = tickfray_json("replay", run.path, status=1)["first"]
    assert (first["tick"], first["agent"], first["field"]) == (7, None, "hash")


@pytest.fixture(scope="module")
def boss(tmp_path_factory):
    return record(tmp_path_factory.mktemp("boss"), SCENARIOS / "boss.json")


def edited(run, folder, table, change):
    """A copy in which the row in the middle of a table is changed, or with no change is deleted."""
    path = shutil.copy(run.path, folder / "edited.db")
    middle = f"(select rowid from {table} limit 1 offset (select count(*) / 2 from {table}))"
    verb = f"update {table} set {change}" if change else f"delete from {table}"
    tamper(path, f"{verb} where rowid = {middle}")
    return path


def test_an_edited_position_is_found(boss, tmp_path):
    path = edited(boss, tmp_path, "raw_motions", "x = x + 65536")
    where = "select tick, agent, x from agent_state"
    tick, name, x = min(set(Recording(path).rows(where)) - set(boss.rows(where)))
    first = tickfray_json("replay", path, status=1)["first"]
    assert first == {"tick": tick, "agent": name, "field": "x", "a": x, "b": x - 1}
    assert f"from tick {tick}\n  {name}: x is" in tickfray("replay", path, status=1).stdout
    assert tickfray_json("replay", path, "--to", tick - 1)["same"]


@pytest.mark.parametrize(
    ("table", "change", "hashed"),
    [
        ("raw_motions", None, True),
        ("raw_headings", "angle = angle + 1", True),
        ("raw_vitals", "hp = hp + 1", True),
        ("raw_writes", "value = 'other'", True),
        ("raw_values", "write = -1", True),
        ("raw_stats", "new = new + 1", True),
        ("raw_agents", "team = 'other'", True),
        ("raw_transitions", None, True),
        ("raw_writes", "writer = -1", False),
        ("raw_transitions", "inputs = '{\"a\": 1}'", False),
        ("raw_activities", "node = iif(node is null, 1, null)", False),
        ("raw_spans", "last_tick = last_tick + 1", False),
        ("raw_decisions", None, False),
        ("raw_events", "data = '[]'", False),
        ("raw_nodes", "kind = 'other'", False),
    ],
)
def test_any_edited_row_is_found_but_only_state_in_another_releases_file(
    boss, tmp_path, table, change, hashed
):
    path = edited(boss, tmp_path, table, change)
    first = tickfray_json("replay", path, status=1)["first"]
    assert first["a"] != first["b"]
    tamper(path, "update raw_meta set value = '0.0.1' where key = 'version'")
    assert tickfray_json("replay", path, status=int(hashed))["same"] != hashed


def test_to_stops_there_and_prints_the_world(tmp_path):
    run = play(tmp_path, 10, {"actor": {"blackboard": keys(N=1)}}, timeline=[put(4, "N", 2)])
    for tick, value in ((3, 1), (4, 2)):
        result = tickfray_json("replay", run.path, "--to", tick)
        assert (result["ticks"], result["hash"]) == (tick, hashes(run)[tick])
        assert result["agents"]["a"]["blackboard"] == {"N": value}
        assert f"N = {value}" in tickfray("replay", run.path, "--to", tick).stdout
    assert "0 to 10" in tickfray("replay", run.path, "--to", 11, status=2).stderr


def test_a_run_with_a_hosts_actions_names_them(tmp_path):
    run = play(tmp_path, 2, {"actor": {}})
    tamper(run.path, "insert into raw_meta values ('host_names', '[\"howl\"]')")
    assert "'howl'" in tickfray("replay", run.path, status=2).stderr
