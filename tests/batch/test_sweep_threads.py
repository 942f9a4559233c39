"""`tickfray sweep` and `merge`."""

import contextlib
import json
import pathlib
import resource
import shutil
import signal
import sqlite3

import pytest

from support.batch import count_runs, dice, rows, running, swarming, wait_for
from support.program import SCENARIOS, tickfray, tickfray_json, write_scenario

GRID = ["--vary", "gain=1,2", "--vary", "chance=0.25:0.75:0.25", "--seeds", 5]


def sweep(folder, *words, name="sweep.db", scenario=None):
    tickfray("sweep", write_scenario(folder, scenario or dice()), *words, "-o", folder / name)
    return folder / name


def refusal(folder, *words, scenario=None):
    path = write_scenario(folder, scenario or dice())
    return tickfray("sweep", path, *words, "-o", folder / "sweep.db", status=2).stderr


def test_each_setting_gets_the_same_seeds_and_each_run_a_row(tmp_path):
    path = sweep(tmp_path, *GRID)
    columns = [name for (name,) in rows(path, "select name from pragma_table_info('runs')")]
    assert " ".join(columns) == "run seed ticks hash status gain chance score lucky"
    wanted = [(g, c, seed) for g in (1, 2) for c in (0.25, 0.5, 0.75) for seed in range(40, 45)]
    found = rows(path)
    assert [(row[5], row[6], row[1]) for row in found] == wanted
    assert [row[0] for row in found] == list(range(1, 31))
    rolls = {row[1]: row[7] for row in found[:5]}
    assert len(set(rolls.values())) == 5
    for _, seed, ticks, _, status, gain, chance, score, lucky in found:
        assert (ticks, status, score, lucky) == (1, "ok", gain * rolls[seed], rolls[seed] < chance)
    assert sorted(file.name for file in tmp_path.iterdir()) == ["scenario.json", "sweep.db"]


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("gain=0:1:0.1", [n / 10 for n in range(11)]),
        ("gain=-0.3:0.3:0.15", [-0.3, -0.15, 0, 0.15, 0.3]),
        ("gain=5:1:-2", [5, 3, 1]),
        ("gain=1:2:0.4", [1, 1.4, 1.8]),
        ("gain=7:7:1", [7]),
        ("gain=0, +1e2:300:100 ,.5", [0, 100, 200, 300, 0.5]),
        ("loud=true,false", [1, 0]),
        ('label=007,1:3:1,it\'s "x"', ["007", "1:3:1", 'it\'s "x"']),
    ],
)
def test_values_are_what_was_written(tmp_path, text, values):
    found = rows(sweep(tmp_path, "--vary", text))
    assert [(row[4], row[5]) for row in found] == [("ok", value) for value in values]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--vary gian=1", "did you mean 'gain'"),
        ("--vary gain", "NAME=A,B,C"),
        ("--vary gain=", "empty"),
        ("--vary gain=1,,2", "empty"),
        ("--vary gain=1,1.0", "twice"),
        ("--vary gain=fast", "neither a number"),
        ("--vary gain=1e999", "neither a number"),
        ("--vary gain=1:5", "FROM:TO:STEP"),
        ("--vary gain=1:5:1:1", "FROM:TO:STEP"),
        ("--vary gain=1:5:0", "does not lead"),
        ("--vary gain=5:1:1", "does not lead"),
        ("--vary gain=0:1e9:1", "at most"),
        ("--vary gain=0:1:1e-300", "too many digits"),
        ("--vary gain=1:2000:1 --seeds 1000000", "more than"),
        ("--vary loud=1", "neither true nor false"),
        ("--vary gain=1 --vary gain=2", "clash"),
        ("--vary gain=1 --set gain=2", "also given to --set"),
        ("--seeds 0", "--seeds"),
        ("--shard 3", "I/N"),
        ("--shard 4/3", "from 0 to 3"),
    ],
)
def test_a_bad_grid_is_refused_before_anything_is_written(tmp_path, words, message):
    assert message in refusal(tmp_path, *words.split())
    assert not (tmp_path / "sweep.db").exists()


@pytest.mark.parametrize("name", ["Ticks", "GAIN"])
def test_a_clash_of_columns_is_refused_whatever_the_letter_case(tmp_path, name):
    assert "clash" in refusal(tmp_path, "--vary", "gain=1", scenario=dice(metrics={name: "tick"}))


def test_a_name_that_sql_reserves_is_a_column_like_any_other(tmp_path):
    path = sweep(tmp_path, scenario=dice(metrics={"order": "tick + 2"}))
    assert tickfray_json("sql", path, 'select "order" from runs')["rows"] == [[3]]


def test_the_result_does_not_depend_on_jobs(tmp_path):
    words = ["sweep", SCENARIOS / "guard.json", "--vary", "guard_speed=2,4", "--seeds", 6]
    summaries = [tickfray_json(*words, "--jobs", n, "-o", tmp_path / f"{n}.db") for n in (1, 5)]
    assert rows(tmp_path / "1.db") == rows(tmp_path / "5.db")
    assert summaries[0]["settings"] == summaries[1]["settings"]


def test_a_run_that_fails_is_a_row_that_says_why(tmp_path):
    path = write_scenario(tmp_path, dice())
    words = ["--vary", "extras=1,-1,2", "--seeds", 2, "-o", tmp_path / "sweep.db"]
    printed = tickfray("sweep", path, *words).stdout
    found = rows(tmp_path / "sweep.db", "select status, hash, score from runs order by run")
    assert [row[0] == "ok" for row in found] == [True, True, False, False, True, True]
    assert "count" in found[2][0]
    assert found[2][1:] == (None, None)
    assert f"2 failed:\n  run 3 and 1 more: {found[2][0]}" in printed


def test_a_run_that_fails_midway_names_the_tick_and_the_others_go_on(tmp_path):
    path = sweep(tmp_path, "--vary", "brood=2,5000,3", scenario=swarming())
    first, failed, last = rows(path, "select status, ticks, moths from runs order by run")
    assert (first, failed[1:], last) == (("ok", 10, 2), (None, None), ("ok", 10, 3))
    assert failed[0].startswith("tick 3: ")
    again = tickfray("run", "--from", path, "--run", 2, "--no-record", status=2)
    assert failed[0] in again.stderr


def test_any_row_runs_again_from_the_file_alone(tmp_path):
    scenario = shutil.copy(SCENARIOS / "guard.json", tmp_path)
    words = ["--vary", "guard_speed=2,4.5", "--set", "sight=5", "--seeds", 2, "--ticks", 500]
    tickfray("sweep", scenario, *words, "--seed", 2**64 - 1, "-o", "sweep.db", cwd=tmp_path)
    plain = ["--set", "guard_speed=4.5", "--set", "sight=5", "--seed", 0, "--ticks", 500]
    last = tickfray_json("run", scenario, *plain, "--no-record", status=None)
    pathlib.Path(scenario).unlink()
    found = rows(tmp_path / "sweep.db", "select run, seed, hash, blows from runs")
    assert found[-1] == (4, 0, last["hash"], last["metrics"]["blows"])
    for run, seed, wanted, _ in found:
        again = tickfray_json("run", "--from", "sweep.db", "--run", run, cwd=tmp_path)
        recorded = rows(tmp_path / again["recording"], "select hash from ticks where tick = 500")
        assert (again["seed"], recorded) == (seed, [(wanted,)])


def test_a_row_that_comes_out_otherwise_is_a_difference(tmp_path):
    path = sweep(tmp_path)
    with sqlite3.connect(path) as database:
        database.execute("update results set hash = '0000000000000000'")
    done = tickfray("run", "--from", path, "--run", 1, "--no-record", status=1)
    assert "0000000000000000" in done.stderr


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGINT])
def test_the_same_command_goes_on_after_a_signal(tmp_path, number):
    scenario, path = write_scenario(tmp_path, dice(duration=1000)), tmp_path / "endless.db"
    kept = 0
    for _ in range(2):
        with running("sweep", scenario, "--seeds", 10**9, "--jobs", 2, "-o", path) as process:
            wait_for(lambda before=kept: count_runs(path) > before + 1)
            process.send_signal(number)
            said = process.communicate()[1]
        assert (f"{kept} of 1000000000 runs are there already" in said) == (kept > 0)
        [[kept]] = tickfray_json("sql", path, "select count(*) from runs")["rows"]
    assert (tmp_path / "endless.db-wal").exists() == (number == signal.SIGKILL)
    found = rows(path)
    whole = rows(sweep(tmp_path, "--seeds", found[-1][0], scenario=dice(duration=1000)))
    assert set(found) <= set(whole)
    assert len(whole) - len(found) <= 2  # the runs that the two jobs had under way


def test_going_on_plays_only_the_missing_runs(tmp_path):
    path = sweep(tmp_path, *GRID)
    with sqlite3.connect(path) as database:
        database.execute("update results set ticks = 99")
        database.execute("delete from results where run in (1, 17, 30)")
        database.execute("update meta set value = 'incomplete' where key = 'status'")
    sweep(tmp_path, *GRID)
    assert rows(path, "select run from runs where ticks = 1") == [(1,), (17,), (30,)]
    assert rows(path, "select value from meta where key = 'status'") == [("complete",)]


def test_a_reader_does_not_keep_a_killed_sweep_from_going_on(tmp_path):
    path = sweep(tmp_path, *GRID, "--plan")
    with contextlib.closing(sqlite3.connect(path)) as reader:
        reader.executescript("pragma journal_mode = wal; select * from runs")
        sweep(tmp_path, *GRID)
        assert reader.execute("select count(*) from runs").fetchall() == [(30,)]


def test_a_full_disk_is_exit_3_and_loses_no_committed_row(tmp_path):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (60_000, 60_000))

    words = ["sweep", write_scenario(tmp_path, dice()), "--seeds", 3000, "-o", tmp_path / "full.db"]
    assert "full.db" in tickfray(*words, preexec_fn=limit_files, status=3).stderr
    assert 0 < count_runs(tmp_path / "full.db") < 3000
    tickfray(*words)
    assert rows(tmp_path / "full.db") == rows(sweep(tmp_path, "--seeds", 3000))


@pytest.mark.parametrize(
    ("words", "changes", "message"),
    [
        (["--vary", "gain=1,2"], {"duration": 0.2}, "another scenario"),
        (["--vary", "gain=1,2", "--set", "chance=1"], {}, "another scenario"),
        (["--vary", "gain=1,3"], {}, "other --vary values"),
        (["--vary", "gain=1,2", "--seeds", 2], {}, "other seeds"),
        (["--vary", "gain=1,2", "--ticks", 2], {}, "another --ticks"),
        (["--vary", "gain=1,2", "--shard", "1/2"], {}, "another --shard"),
    ],
)
def test_a_changed_sweep_is_refused_unless_forced(tmp_path, words, changes, message):
    before = sweep(tmp_path, "--vary", "gain=1,2").read_bytes()
    assert message in refusal(tmp_path, *words, scenario=dice(**changes))
    assert (tmp_path / "sweep.db").read_bytes() == before
    assert sweep(tmp_path, *words, "--force", scenario=dice(**changes)).read_bytes() != before


def test_a_change_in_an_included_file_is_a_changed_scenario(tmp_path):
    scenario = dice(include=["more.json"])
    write_scenario(tmp_path, {"types": {"wolf": {"team": "grey"}}}, "more.json")
    sweep(tmp_path, scenario=scenario)
    write_scenario(tmp_path, {"types": {"wolf": {"team": "white"}}}, "more.json")
    assert "another scenario" in refusal(tmp_path, scenario=scenario)


def test_a_file_that_is_no_sweep_is_left_alone(tmp_path):
    (tmp_path / "sweep.db").write_text("precious")
    assert "--force" in refusal(tmp_path)
    assert (tmp_path / "sweep.db").read_text() == "precious"


def shards(folder, numbers, count):
    return [sweep(folder, *GRID, "--shard", f"{n}/{count}", name=f"{n}.db") for n in numbers]


@pytest.mark.parametrize("numbers", [(1, 2, 3, 4), (3, 0, 2, 1)])
def test_shards_merge_to_the_whole_however_they_are_counted(tmp_path, numbers):
    merged = tickfray_json("merge", *shards(tmp_path, numbers, 4), "-o", tmp_path / "merged.db")
    whole = tickfray_json("sweep", tmp_path / "scenario.json", *GRID, "-o", tmp_path / "whole.db")
    for query in ("select * from runs", "select * from meta"):
        assert rows(tmp_path / "merged.db", query) == rows(tmp_path / "whole.db", query)
    assert merged["settings"] == whole["settings"]


def test_a_plan_carries_the_sweep_and_a_shard_may_be_empty(tmp_path):
    plan = sweep(tmp_path, "--seeds", 2, "--plan", name="plan.db")
    whole = rows(sweep(tmp_path, "--seeds", 2))
    (tmp_path / "scenario.json").unlink()
    assert rows(plan) == []
    for n in (1, 2, 3):
        tickfray("sweep", "--from", plan, "--shard", f"{n}/3", "-o", tmp_path / f"{n}.db")
    tickfray("merge", "1.db", "2.db", "3.db", "-o", "merged.db", cwd=tmp_path)
    tickfray("sweep", "--from", plan, "-o", plan)
    assert rows(tmp_path / "merged.db") == rows(plan) == whole


@pytest.mark.parametrize(
    ("names", "message"),
    [
        ("1 3", "missing shard 2/3"),
        ("2", "missing shards 1/3, 3/3"),
        ("1 2 3 2", "2.db and 2.db are both shard 2/3"),
        ("1 other 3", "other.db is not a shard of the same sweep as 1.db"),
        ("1 half", "half.db is not a shard of the same sweep as 1.db"),
        ("1 begun 3", "begun.db, shard 2/3, is incomplete: it has 0 of its 10 runs"),
        ("1 2 run", "run.db is a recording"),
    ],
)
def test_merge_names_the_shard_that_is_wrong(tmp_path, names, message):
    shards(tmp_path, (1, 2, 3), 3)
    sweep(tmp_path, *GRID, "--shard", "2/2", name="half.db")
    sweep(tmp_path, *GRID, "--shard", "2/3", "--plan", name="begun.db")
    sweep(tmp_path, *GRID, "--shard", "2/3", "--set", "extras=2", name="other.db")
    tickfray("run", "scenario.json", "-o", "run.db", cwd=tmp_path)
    files = [f"{name}.db" for name in names.split()]
    assert message in tickfray("merge", *files, "-o", "merged.db", cwd=tmp_path, status=2).stderr
    assert not (tmp_path / "merged.db").exists()


def test_a_sweep_of_format_1_still_opens(tmp_path):
    """format-1.sweep is `dice` with gain=1,2 and two seeds. It must never be written again."""
    path = shutil.copy(pathlib.Path(__file__).with_name("format-1.sweep"), tmp_path)
    query = "select run, seed, ticks, status, gain, lucky = (score / gain < 0.5) from runs"
    wanted = [[n + 1, 40 + n % 2, 1, "ok", 1 + n // 2, 1] for n in range(4)]
    assert tickfray_json("sql", path, query)["rows"] == wanted
    summary = tickfray_json("merge", path, "-o", tmp_path / "copy.db")
    assert [setting["params"] for setting in summary["settings"]] == [{"gain": 1}, {"gain": 2}]
    again = tickfray("run", "--from", path, "--run", 4, "--no-record", "--json", status=None)
    assert json.loads(again.stdout)["seed"] == 41
