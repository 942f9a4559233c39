"""`sweep --keep`: views of each run, in the sweep's file."""

import pathlib
import shutil

import pytest

from support.batch import count_runs, dice, rows, running, wait_for
from support.program import SCENARIOS, record, tickfray, tickfray_json, write_scenario

RECORDED = ["agents", "state_spans", "blackboard_changes", "stat_changes", "vital_changes"]
RECORDED += ["transitions", "node_events", "events", "commands"]
MONSTERS = [SCENARIOS / "monsters.json", "--seeds", 4, "--ticks", 900, "--keep", ",".join(RECORDED)]


def contents(path, views):
    return {view: rows(path, f"select * from {view}") for view in ["runs", *views]}


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    path = tmp_path_factory.mktemp("kept") / "whole.db"
    tickfray("sweep", *MONSTERS, "--jobs", 3, "-o", path)
    return path


def test_a_runs_rows_are_those_of_its_recording(tmp_path, whole):
    ((seed,),) = rows(whole, "select seed from runs where run = 3")
    run = record(tmp_path, MONSTERS[0], "--seed", seed, "--ticks", 900)
    for view in RECORDED:
        kept = rows(whole, f"select * from {view} where run = 3")
        assert sorted(map(repr, kept)) == sorted(map(repr, run.rows(f"select 3, * from {view}")))
    assert rows(whole, "select distinct run from transitions") == [(1,), (2,), (3,), (4,)]


def test_shards_of_a_plan_merge_to_the_same_rows_in_the_same_order(tmp_path, whole):
    tickfray("sweep", *MONSTERS, "--plan", "-o", "plan.db", cwd=tmp_path)
    for n in (1, 2):
        tickfray("sweep", "--from=plan.db", f"--shard={n}/2", "-o", f"{n}.db", cwd=tmp_path)
    tickfray("merge", "2.db", "1.db", "-o", "merged.db", cwd=tmp_path)
    assert contents(tmp_path / "merged.db", RECORDED) == contents(whole, RECORDED)


def test_a_killed_sweep_has_whole_runs_and_goes_on(tmp_path):
    path = tmp_path / "killed.db"
    words = ["sweep", write_scenario(tmp_path, dice()), "--seeds", 150, "--jobs", 2, "-o", path]
    words += ["--keep", "events", "--keep", "blackboard_changes"]
    with running(*words):
        wait_for(lambda: count_runs(path) > 0)
    spawns = "select run, count(*) from events where kind = 'spawn' group by run"
    assert rows(path, spawns) == rows(path, "select run, 2 from runs")
    tickfray(*words)
    assert rows(path, spawns) == [(run, 2) for run in range(1, 151)]
    rolls = rows(path, "select run, new from blackboard_changes")
    assert rolls == rows(path, "select run, score from runs")


def test_verdicts_say_how_each_expectation_fared(tmp_path):
    expect = [
        {"name": "lucky", "at_end": "agent('a').Roll < chance", "rate": [0.25, 0.75]},
        {"sql": "select value < 0.5 from blackboard where tick = 1", "rows": [[1]]},
    ]
    path = tmp_path / "judged.db"
    scenario = write_scenario(tmp_path, dice(expect=expect))
    tickfray("sweep", scenario, "--seeds", 12, "--keep", "verdicts", "-o", path)
    lucky = rows(path, "select run, lucky from runs")
    assert {held for _, held in lucky} == {0, 1}
    for number in (1, 2):
        assert rows(path, f"select run, held from verdicts where number = {number}") == lucky
    named = "select distinct expectation, low_rate, high_rate from verdicts where number = 1"
    assert rows(path, named) == [("lucky", 0.25, 0.75)]


def test_a_run_that_fails_keeps_nothing(tmp_path):
    words = [write_scenario(tmp_path, dice()), "--vary", "extras=-1,1", "--keep", "events"]
    assert tickfray_json("sweep", *words, "-o", tmp_path / "s.db")["failed"] == 1
    assert rows(tmp_path / "s.db", "select distinct run from events") == [(2,)]


def test_other_views_are_another_sweep_and_unknown_ones_are_refused(tmp_path):
    def sweep(views, name="a.db", shard="1/2", status=0):
        words = [write_scenario(tmp_path, dice()), "--seeds", 2, "--shard", shard, "-o", name]
        return tickfray("sweep", *words, "--keep", views, cwd=tmp_path, status=status).stderr

    sweep("events,transitions")
    sweep("transitions, events")
    assert "another --keep" in sweep("events", status=2)
    sweep("events", "b.db", "2/2")
    merged = tickfray("merge", "a.db", "b.db", "-o", "c.db", cwd=tmp_path, status=2)
    assert "another --keep" in merged.stderr
    assert "did you mean 'events'" in sweep("event", "d.db", status=2)
    assert "'agent_state' is not a view that a sweep can keep" in sweep("agent_state", status=2)


def test_every_column_has_its_affinity(whole):
    assert rows(whole, "select count(*) from runs where seed >= '0' and run < '10'") == [(4,)]
    assert rows(whole, "select count(*) from events where seq > '1e6' or seq < '0'") == [(0,)]


def test_a_sweep_of_format_2_still_opens(tmp_path):
    """It is `dice` with two seeds, and one expectation. It must never be written again."""
    path = shutil.copy(pathlib.Path(__file__).with_name("format-2.sweep"), tmp_path)
    tickfray("merge", path, "-o", tmp_path / "copy.db")
    for file in (path, tmp_path / "copy.db"):
        query = "select seed, held = lucky, count(*) from runs join verdicts using (run)"
        query += " join events using (run) group by run"
        assert tickfray_json("sql", file, query)["rows"] == [[40, 1, 2], [41, 1, 2]]
    assert tickfray_json("diff", path, tmp_path / "copy.db")["same"]
