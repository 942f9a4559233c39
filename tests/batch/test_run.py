"""`tickfray run`: where it records, when it ends, forks, and signals."""

import json
import os
import pty
import signal

import pytest

from support.batch import bleeding, dice, rows, running, shell, wait_for
from support.program import SCENARIOS, tickfray, tickfray_json, write_scenario
from support.stage import command, node

HASHES = "select tick, hash from ticks order by tick"


def files(folder):
    return sorted(path.name for path in folder.iterdir())


def test_the_summary_agrees_with_the_recording(tmp_path):
    path = write_scenario(tmp_path, bleeding(seed=5))
    summary = tickfray_json("run", path, "-o", tmp_path / "run.db")
    assert (summary["ticks"], summary["seed"], summary["stopped"]) == (10, 5, "duration")
    assert rows(tmp_path / "run.db", HASHES)[-1] == (10, summary["hash"])


def test_a_default_name_never_replaces_a_file(tmp_path):
    path = write_scenario(tmp_path, bleeding(), "duel.json")
    names = [tickfray_json("run", path, cwd=tmp_path)["recording"] for _ in range(2)]
    assert names == ["duel.db", "duel-2.db"]
    assert tickfray_json("run", path, "--force", cwd=tmp_path)["recording"] == "duel.db"


def test_no_record_writes_nothing(tmp_path):
    tickfray("run", write_scenario(tmp_path, bleeding()), "--no-record", cwd=tmp_path)
    assert files(tmp_path) == ["scenario.json"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("scenario.json -o old.db", "--force"),
        ("broken.json -o old.db --force", "broken.json:1"),
        ("scenario.json -o old.db --force --set blwo=1", "did you mean 'blow'"),
        ("scenario.json -o old.db --force --set blow", "NAME=VALUE"),
        ("scenario.json -o old.db --force --commands broken.json", "broken.json:1"),
        ("scenario.json -o scenario.json --force", "is an input"),
        ("scenario.json -o old.db --no-record", "cannot be given with"),
        ("scenario.json --threads 0", "--threads"),
        ("scenario.json --at 3", "--from"),
        ("--from old.db", "--at TICK"),
        ("--from old.db --at 1 --seed 2", "cannot be given with"),
        ("", "SCENARIO"),
    ],
)
def test_bad_input_costs_no_file(tmp_path, words, message):
    write_scenario(tmp_path, bleeding())
    (tmp_path / "broken.json").write_text("{")
    (tmp_path / "old.db").write_text("precious")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    assert message in tickfray("run", *words.split(), cwd=tmp_path, status=2).stderr
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


@pytest.mark.parametrize(
    ("words", "ticks", "stopped"),
    [
        ([], 4, "stop_when"),
        (["--ticks", 0], 0, "ticks"),
        (["--ticks", 3], 3, "ticks"),
        (["--set", "blow=1"], 10, "duration"),
        (["--set", "blow=1", "--ticks", 25], 25, "ticks"),
    ],
)
def test_a_run_ends_at_its_last_tick_or_when_told_to(tmp_path, words, ticks, stopped):
    path = write_scenario(tmp_path, bleeding(stop_when="agent('a').hp <= 80"))
    summary = tickfray_json("run", path, "--no-record", *words)
    assert (summary["ticks"], summary["stopped"]) == (ticks, stopped)


def test_the_largest_seed_is_kept_exactly(tmp_path):
    path = write_scenario(tmp_path, dice())
    assert tickfray_json("run", path, "--no-record", "--seed", 2**64 - 1)["seed"] == str(2**64 - 1)


def test_threads_change_no_hash(tmp_path):
    crowd = {"name": "guard", "type": "guard", "count": 1500, "at": "random"}
    roam = node(
        "sequence",
        "Roam",
        node("find_point", "Pick", key="Goal", radius=8),
        node("move_to", "Go", to="Goal"),
    )
    types = {"guard": {"blackboard": {"Goal": "point"}, "tree": roam}}
    scenario = {
        "duration": 0.5,
        "map": {"width": 80, "height": 80},
        "types": types,
        "agents": [crowd],
    }
    path = write_scenario(tmp_path, scenario)
    hashes = {tickfray_json("run", path, "--no-record", "--threads", n)["hash"] for n in (1, 2, 7)}
    assert len(hashes) == 1


def test_a_recording_in_place_of_a_scenario_points_at_from(tmp_path):
    tickfray("run", write_scenario(tmp_path, dice()), "-o", tmp_path / "run.db")
    assert "use --from" in tickfray("run", tmp_path / "run.db", status=2).stderr


def test_the_suggested_commands_work_whatever_the_file_is_called(tmp_path):
    printed = tickfray("run", SCENARIOS / "guard.json", "-o", "-it's $a.db", cwd=tmp_path).stdout
    suggestions = [line for line in printed.splitlines() if line.startswith("  tickfray ")]
    assert len(suggestions) == 3
    for line in suggestions:
        assert shell(line, tmp_path).returncode == 0, line


def test_a_fork_left_alone_is_the_original(tmp_path):
    first, second = tmp_path / "first.db", tmp_path / "second.db"
    words = ["--ticks", 700, "--set", "guard_speed=4", "--seed", 9]
    original = tickfray_json("run", SCENARIOS / "guard.json", *words, "-o", first, status=None)
    fork = tickfray_json("run", "--from", first, "--at", 333, "-o", second)
    assert rows(second, HASHES) == rows(first, HASHES)
    assert fork["metrics"] == original["metrics"]
    assert {found["message"] for found in fork["expectations"]} == {"the run is a fork"}


def test_a_fork_takes_further_commands_and_stands_alone(tmp_path):
    path = write_scenario(tmp_path, bleeding(metrics={"hp": "agent('a').hp"}))
    first, second = tmp_path / "first.db", tmp_path / "second.db"
    tickfray("run", path, "-o", first)
    commands = write_scenario(tmp_path, [command(6, "damage", "a", amount=25)], "more.json")
    fork = tickfray_json("run", "--from", first, "--at", 5, "--commands", commands, "-o", second)
    assert fork["metrics"] == {"hp": 45}
    same = [a == b for a, b in zip(rows(first, HASHES), rows(second, HASHES), strict=True)]
    assert same == [True] * 6 + [False] * 5
    for used in (path, first, commands):
        used.unlink()
    tickfray("replay", second)


def test_a_fork_refuses_the_past_and_warns_of_commands_that_do_nothing(tmp_path):
    first = tmp_path / "first.db"
    tickfray("run", write_scenario(tmp_path, bleeding()), "-o", first)
    entries = [command(tick, "despawn", "a") for tick in (5, 6, 11)]
    words = ["run", "--from", first, "--no-record", "--commands"]
    words.append(write_scenario(tmp_path, entries, "more.json"))
    assert "still to come is 6" in tickfray(*words, "--at", 5, status=2).stderr
    tickfray(*words, "--at", 11, status=2)
    warnings = tickfray(*words, "--at", 4).stderr
    assert "tick 6: a command was refused" in warnings
    assert "ended before 1 of the commands" in warnings


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_leaves_one_whole_file_and_a_summary(tmp_path, number):
    output = tmp_path / "run.db"
    words = ["run", SCENARIOS / "guard.json", "--ticks", 2_000_000_000, "-o", output, "--json"]
    with running(*words) as process:
        wait_for(output.exists)
        process.send_signal(number)
        summary = json.loads(process.communicate()[0])
    assert (process.returncode, summary["stopped"]) == (128 + number, "interrupted")
    assert files(tmp_path) == ["run.db"]
    assert rows(output, HASHES)[-1] == (summary["ticks"], summary["hash"])
    assert rows(output, "select value from meta where key = 'status'") == [("interrupted",)]


@pytest.mark.parametrize(
    ("words", "unit"),
    [
        (["run", "--no-record", "--ticks", 2_000_000_000], b"ticks"),
        (["sweep", "--seeds", 1_000_000_000, "-o", "sweep.db"], b"runs"),
    ],
)
def test_a_terminal_gets_a_progress_bar_with_the_time_left(tmp_path, words, unit):
    ours, theirs = pty.openpty()
    with running(*words, write_scenario(tmp_path, dice()), stderr=theirs, cwd=tmp_path):
        os.close(theirs)
        shown = b""
        while b" left" not in shown:
            shown += os.read(ours, 1000)
    os.close(ours)
    assert shown.startswith(b"\r[.")
    assert b"000000000 " + unit in shown
