"""tickfray diff."""

import pytest

from support.program import record, tickfray, tickfray_json, write_scenario
from support.recordings import GUARD, tamper
from support.stage import agent, command, keys, put

BASE = {
    "tick_rate": 10,
    "duration": 2,
    "map": {"width": 9, "height": 9},
    "params": {"blow": 10},
    "types": {"actor": {"blackboard": keys(N=0)}},
    "agents": [agent("a", "actor", 0.5, 0.5), agent("b", "actor", 5.5, 5.5)],
    "timeline": [command(7, "damage", "b", amount="blow")],
    "metrics": {"left": "agent('b').hp"},
}


def pair(folder, *words, scenario=BASE):
    return record(folder, scenario, name="a.db").path, record(folder, scenario, *words).path


def changes(listed):
    return {(each["agent"], each["field"]): (each["a"], each["b"]) for each in listed}


def test_two_runs_of_the_same_inputs_are_the_same(tmp_path):
    a, b = pair(tmp_path, scenario=GUARD)
    report = tickfray_json("diff", a, b)
    assert report["same"]
    assert (report["inputs"], report["first"], report["outcomes"]) == ([], None, [])
    assert "the same at every tick" in tickfray("diff", a, b).stdout


def test_it_gives_the_inputs_then_the_parting_then_the_outcomes(tmp_path):
    a, b = pair(tmp_path, "--set", "blow=100")
    report = tickfray_json("diff", a, b, status=1)
    assert changes(report["inputs"])[None, "params.blow"] == (10, 100)
    assert report["first"] == {"tick": 7, "agent": "b", "field": "hp", "a": 90, "b": 0}
    outcomes = changes(report["outcomes"])
    assert outcomes[None, "metric left"] == (90, 0)
    assert outcomes["b", "the tick of death"] == (None, 7)
    assert outcomes[None, "the count of death events"] == (0, 1)
    text = tickfray("diff", a.name, b.name, status=1, cwd=tmp_path).stdout
    parts = ["params.blow is 10 in a.db and 100 in run.db", "part at tick 7", "b: hp is 90", "left"]
    assert sorted(parts, key=text.index) == parts


@pytest.mark.parametrize(
    ("extra", "who", "field"),
    [
        (put(3, "N", 1, "b"), "b", "N"),
        (put(3, "speed", 1), "a", "speed"),
        (command(3, "teleport", "a", to=[0.5, 2.5]), "a", "y"),
        (command(3, "despawn", "a"), "a", "present"),
        (command(3, "set_cells", at=[8, 8], size=[1, 1], walkable=False), None, "map"),
    ],
)
def test_a_command_shows_among_the_inputs_and_in_the_field_it_changed(tmp_path, extra, who, field):
    a, b = pair(tmp_path, "--commands", write_scenario(tmp_path, [extra], "commands.json"))
    report = tickfray_json("diff", a, b, status=1)
    assert [each["field"] for each in report["inputs"]] == ["command at tick 3"]
    assert [report["first"][key] for key in ("tick", "agent", "field")] == [3, who, field]


def test_a_seed_that_nothing_draws_on_changes_nothing(tmp_path):
    report = tickfray_json("diff", *pair(tmp_path, "--seed", 5))
    assert changes(report["inputs"]) == {(None, "seed"): (0, 5)}


def test_a_shorter_run_is_the_same_until_it_ends(tmp_path):
    a, b = pair(tmp_path, "--ticks", 12)
    assert f"the same up to tick 12, where {b} ends" in tickfray("diff", a, b, status=1).stdout


def test_a_part_that_one_scenario_lacks_is_shown_as_json_and_cut_short(tmp_path):
    more = {"small": {"team": "red"}, "large": {"team": "é" * 40}}
    record(tmp_path, BASE, name="a.db")
    record(tmp_path, BASE | {"types": BASE["types"] | more}, name="b.db")
    text = tickfray("diff", "a.db", "b.db", cwd=tmp_path, status=None).stdout
    assert 'types.small is none in a.db and {"team":"red"} in b.db' in text
    assert "é... in b.db" in text


def test_a_missing_tick_is_damage_and_no_parting(tmp_path):
    a, b = pair(tmp_path)
    tamper(b, "delete from raw_ticks where tick = 9")
    for words in (["diff", a, b], ["diff", b, a], ["replay", b]):
        assert f"{b} is damaged: it lacks tick 9" in tickfray(*words, status=2).stderr
