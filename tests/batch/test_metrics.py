"""Metrics, which need no recording."""

import json
import shutil

import pytest

from support.batch import bleeding, rows
from support.program import SCENARIOS, record, tickfray, tickfray_json, write_scenario
from support.recordings import meta
from support.stage import command, play, wait

HP = "agent('a').hp"
HP_BY_TICK = [100, 100, 90, 90, 80, 80, 80, 80, 80, 80, 70]


def measure(folder, metrics, **parts):
    path = write_scenario(folder, bleeding(metrics=metrics, **parts))
    return tickfray_json("run", path, "--no-record")["metrics"]


def test_every_tick_counts_from_the_first_to_the_last(tmp_path):
    found = measure(tmp_path, {kind: {kind: HP} for kind in ("end", "sum", "min", "max", "mean")})
    total = sum(HP_BY_TICK)
    assert found == {"end": 70, "sum": total, "min": 70, "max": 100, "mean": total / 11}


def test_first_is_a_time_and_unset_if_it_never_comes(tmp_path):
    metrics = {f"below_{hp}": {"first": f"{HP} < {hp}"} for hp in (101, 90, 80, 70)}
    assert list(measure(tmp_path, metrics).values()) == [0, 0.4, 1, None]


def test_ticks_without_a_value_are_left_out(tmp_path):
    metrics = {"mean": {"mean": "agent('late').hp"}, "least": {"min": "agent('late').hp"}}
    timeline = [command(6, "spawn", type="victim", at=[20, 0]) | {"name": "late"}]
    assert measure(tmp_path, metrics, timeline=timeline) == {"mean": 100, "least": 100}


def test_events_are_counted_by_name_type_or_team(tmp_path):
    metrics = {f"of_{who}": {"count": "spawn", "agent": who} for who in ("a", "victim", "blue")}
    metrics |= {"spawns": {"count": "spawn"}, "deaths": {"count": "death"}}
    metrics |= {"hits": {"count": "hit", "other": "c"}}
    found = measure(tmp_path, metrics, params={"blow": 34})
    assert found == {"of_a": 1, "of_victim": 2, "of_blue": 1, "spawns": 3, "deaths": 1, "hits": 0}


@pytest.mark.parametrize("kind", ["hit", "path", "map_changed"])
def test_a_count_without_a_recording_is_that_of_the_events_view(tmp_path, kind):
    text = (SCENARIOS / "guard.json").read_text()
    path = tmp_path / "guard.json"
    path.write_text(text.replace('"metrics": {', f'"metrics": {{"n": {{"count": "{kind}"}},'))
    tickfray("run", path, "-o", tmp_path / "run.db")
    [(count,)] = rows(tmp_path / "run.db", f"select count(*) from events where kind = '{kind}'")
    assert tickfray_json("run", path, "--no-record")["metrics"]["n"] == count > 0


def test_an_end_value_may_be_of_any_type(tmp_path):
    metrics = {"who": "agent('c')", "where": "agent('c').position", "what": "'007'"}
    metrics |= {"lives": "agent('c').alive", "none": "1 / (tick - 10)"}
    wanted = {"who": "c", "where": [9, 0, 0], "what": "007", "lives": True, "none": None}
    assert measure(tmp_path, metrics) == wanted
    tickfray("sweep", tmp_path / "scenario.json", "-o", tmp_path / "sweep.db")
    assert rows(tmp_path / "sweep.db")[0][5:] == ("c", "[9,0,0]", "007", 1, None)


def test_sums_of_a_field_and_counts_of_a_node_are_what_sql_finds(tmp_path):
    steps = ["enter", "success", "failure", "abort"]
    metrics = {did: {"count": did, "node": "Patrol", "agent": "guard"} for did in steps}
    metrics["taken"] = {"sum": "damage", "event": "hit", "other": "hero"}
    metrics["dealt"] = {"sum": "damage", "event": "hit", "agent": "hero"}
    text = (SCENARIOS / "guard.json").read_text("utf-8")
    assert text.count('"metrics": {') == 1
    path = shutil.copytree(SCENARIOS, tmp_path / "scenarios") / "guard.json"
    path.write_text(text.replace('"metrics": {', f'"metrics": {json.dumps(metrics)[:-1]},'))
    found = tickfray_json("run", path, "--no-record")["metrics"]
    run = record(tmp_path, path)
    for did in steps:
        count = "select count(*) from node_events where node = 'Patrol' and event = ?"
        assert found[did] == run.value(count, did)
    total = "select total(json_extract(data, '$.damage')) from events where kind = 'hit' and "
    assert found["taken"] == run.value(total + "other = 'hero'") > 0
    assert found["dealt"] == run.value(total + "agent = 'hero'")
    assert found["enter"] > found["abort"] > 0


def test_a_state_is_entered_as_often_as_its_enter_actions_run(tmp_path):
    def state(name, **parts):
        return {"enter": [{"type": "log", "text": f"'{name}'"}], **parts}

    outer = state("Outer", initial="One", states={"One": state("One"), "Two": state("Two")})
    moves = ["Two", "One", "Away", "Two", "Outer", "One", "Away", "Outer"]
    transitions = [
        {"from": "*", "to": to, "when": f"tick == {tick}", "reenter": True}
        for tick, to in enumerate(moves, 2)
    ]
    states = {"Outer": outer, "Away": state("Away")}
    machine = {"initial": "Outer", "states": states, "transitions": transitions}
    wanted = {"Outer": 4, "One": 5, "Two": 2, "Away": 2}
    metrics = {name: {"count": "enter", "state": name} for name in wanted}
    run = play(tmp_path, 10, {"actor": {"machine": machine}}, metrics=metrics)
    logged = "select json_extract(data, '$.text'), count(*) from events where kind = 'log'"
    assert json.loads(meta(run, "metrics")) == dict(run.rows(f"{logged} group by 1")) == wanted


@pytest.mark.parametrize(
    ("metric", "message"),
    [
        ({"sum": "damag", "event": "hit"}, "did you mean 'damage'"),
        ({"sum": "damage", "event": "hits"}, "did you mean 'hit'"),
        ({"sum": "damage", "event": "death"}, "no number to add up"),
        ({"max": "1", "event": "hit"}, "sum"),
        ({"sum": "1", "node": "Rest"}, "count"),
        ({"count": "enter", "node": "Rests"}, "has a node 'Rests'; did you mean 'Rest'"),
        ({"count": "enter", "state": "Rest"}, "has a state 'Rest'"),
        ({"count": "enter"}, 'name a "node" or a "state"'),
        ({"count": "hit", "node": "Rest"}, "enter"),
        ({"count": "enter", "node": "Rest", "other": "a"}, "'other' cannot be given with 'node'"),
        ({"count": "enter", "node": "Rest", "state": "S"}, "'state' cannot be given with 'node'"),
    ],
)
def test_a_metric_that_could_count_nothing_is_refused(tmp_path, metric, message):
    scenario = {"types": {"actor": {"tree": wait("Rest", 1)}}, "metrics": {"m": metric}}
    assert message in tickfray("run", write_scenario(tmp_path, scenario), status=2).stderr
