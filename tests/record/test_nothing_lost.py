"""Crashes, signals, full disks and other people's files."""

import contextlib
import os
import pathlib
import random
import resource
import shutil
import signal
import sqlite3
import subprocess
import tempfile
import time

import pytest

from support.program import (
    PROGRAM,
    SANITIZED,
    Recording,
    record,
    tickfray,
    tickfray_json,
    write_scenario,
)
from support.recordings import GUARD, hashes, meta, tamper

ENDLESS = ["--ticks", "2000000000"]


@contextlib.contextmanager
def endless_run(path, *words, scenario=GUARD):
    command = [PROGRAM, "run", scenario, *ENDLESS, "-o", path, *words]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        try:
            yield process
        finally:
            process.kill()


def last_tick(path):
    return tickfray_json("sql", path, "select max(tick) from ticks")["rows"][0][0]


def wait_for(condition, pause=0.001):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(pause)


def wait_for_ticks(path, beyond=0):
    wait_for(lambda: path.exists() and last_tick(path) > beyond, 0.05)
    return last_tick(path)


def assert_whole(path, status):
    """Returns the last tick."""
    result = tickfray_json("replay", path)
    assert (result["same"], result["status"]) == (True, status)
    run = Recording(path)
    last = result["ticks"]
    assert run.value("pragma integrity_check") == "ok"
    assert run.rows("select count(*), max(tick) from ticks") == [(last + 1, last)]
    assert run.value("select count(*) from agent_state where tick = ? and hp > 0", last) == 3
    run.database.close()
    return last


@pytest.mark.parametrize("seed", range(8))
def test_after_a_kill_at_any_moment_the_recording_is_whole_and_replays(tmp_path, seed):
    path = tmp_path / "run.db"
    with endless_run(path):
        wait_for(path.exists)
        time.sleep(random.Random(seed).random() * 0.002 * seed**2)
    assert_whole(path, "incomplete")
    assert "incomplete" in tickfray("replay", path, "--to", 0).stdout


def test_it_can_be_queried_while_it_is_written_and_a_kill_loses_nothing_that_was_seen(tmp_path):
    path = tmp_path / "run.db"
    with endless_run(path):
        seen = wait_for_ticks(path, wait_for_ticks(path))
        live = Recording(path)
        assert meta(live, "status") == "incomplete"
        assert live.value("select count(*) from agent_state where tick = ?", seen) == 3
        live.database.close()
    assert assert_whole(path, "incomplete") >= seen


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_closes_it_cleanly(tmp_path, number):
    path = tmp_path / "run.db"
    with endless_run(path) as process:
        seen = wait_for_ticks(path)
        process.send_signal(number)
        process.communicate(timeout=60)
    assert os.listdir(tmp_path) == ["run.db"]
    assert assert_whole(path, "interrupted") >= seen


def run_with_room(path, room):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    return tickfray("run", GUARD, *ENDLESS, "-o", path, status=3, preexec_fn=limit)


@pytest.mark.parametrize("room", [300_000, 3_000_000, 6_000_000])
def test_a_full_disk_gives_exit_3_and_a_readable_file(tmp_path, room):
    path = tmp_path / "run.db"
    assert "run.db" in run_with_room(path, room).stderr
    assert assert_whole(path, "incomplete") > 0 or room < 1_000_000


def test_a_disk_with_no_room_at_all_is_left_as_it_was(tmp_path):
    assert "run.db" in run_with_room(tmp_path / "run.db", 1000).stderr
    assert os.listdir(tmp_path) == []


def test_a_file_is_replaced_only_by_force_and_never_while_it_is_written(tmp_path):
    path = tmp_path / "run.db"
    path.write_text("precious")
    assert "--force" in tickfray("run", GUARD, "-o", path, status=2).stderr
    assert path.read_text() == "precious"
    with endless_run(path, "--force"):
        wait_for((tmp_path / "run.db-wal").exists)
        seen = wait_for_ticks(path)
        assert "being written" in tickfray("run", GUARD, "-o", path, "--force", status=2).stderr
    assert assert_whole(path, "incomplete") >= seen


@pytest.mark.parametrize("deleted", [False, True])
def test_the_log_of_a_crashed_run_does_not_leak_into_the_next(tmp_path, deleted):
    path = tmp_path / "run.db"
    with endless_run(path):
        wait_for_ticks(path)
    assert (tmp_path / "run.db-wal").stat().st_size > 0
    if deleted:
        path.unlink()
    tickfray("run", GUARD, "-o", path, *([] if deleted else ["--force"]))
    assert os.listdir(tmp_path) == ["run.db"]
    assert assert_whole(path, "complete") == 1800


def as_somebody_else():
    """Permissions do not bind root."""
    if os.geteuid() == 0:
        os.setuid(65534)


@pytest.mark.parametrize("journal", ["delete", "wal"])
def test_a_finished_recording_is_one_file_and_opens_from_a_read_only_folder(tmp_path, journal):
    run = record(tmp_path, GUARD)
    wanted = hashes(run)[-1]
    assert run.value("pragma journal_mode") == "delete"
    run.database.close()
    tamper(run.path, f"pragma journal_mode = {journal}")  # as if a reader had held it open
    assert os.listdir(tmp_path) == ["run.db"]
    with (
        tempfile.TemporaryDirectory() as folder,
        pytest.MonkeyPatch.context() as patch,
    ):
        patch.setattr("support.program.PROGRAM", shutil.copy(PROGRAM, folder))
        path = shutil.copy(run.path, folder)
        os.chmod(path, 0o444)
        os.chmod(folder, 0o555)
        assert tickfray_json("replay", path, preexec_fn=as_somebody_else)["hash"] == wanted


def foreign_database(path, _):
    with contextlib.closing(sqlite3.connect(path)) as database:
        database.execute("create table notes (text)")


def newer_format(path, good):
    path.write_bytes(good)
    tamper(path, "pragma user_version = 2")


@pytest.fixture(scope="module")
def good(tmp_path_factory):
    return record(tmp_path_factory.mktemp("good"), GUARD).path.read_bytes()


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda path, good: None, "no such file"),
        (lambda path, good: path.mkdir(), "folder"),
        (lambda path, good: path.touch(), "empty"),
        (lambda path, good: shutil.copy(GUARD, path), "not a SQLite file"),
        (foreign_database, "another program's"),
        (lambda path, good: path.write_bytes(good[:40]), "truncated"),
        (lambda path, good: path.write_bytes(good[: len(good) // 2]), "truncated"),
        (lambda path, good: path.write_bytes(good[:-1]), "truncated"),
        (lambda path, good: path.write_bytes(good[:200].ljust(len(good), b"x")), "damaged"),
        (newer_format, "newer format"),
    ],
)
def test_a_file_that_will_not_do_gets_a_message_that_says_which(tmp_path, good, make, message):
    path = tmp_path / "odd.db"
    make(path, good)
    for words in (["sql", "select 1"], ["replay"], ["why", "guard", 1], ["diff", path]):
        complaint = tickfray(words[0], path, *words[1:], status=2).stderr
        assert "odd.db" in complaint
        assert message in complaint


@pytest.mark.parametrize("name", [":memory:", "file:a?mode=memory", "it's a 100% café#.db"])
def test_a_name_is_only_a_name(tmp_path, name):
    tickfray("run", GUARD, "-o", name, cwd=tmp_path)
    assert os.listdir(tmp_path) == [name]
    assert tickfray_json("replay", name, cwd=tmp_path)["ticks"] == 1800


def peak_kilobytes(process):
    status = pathlib.Path(f"/proc/{process.pid}/status").read_text(encoding="ascii")
    return int(status.split("VmHWM:")[1].split()[0])


@pytest.mark.skipif(
    SANITIZED or not os.path.isdir("/proc"),
    reason="not applicable: it needs /proc, and no sanitizer holding on to freed memory",
)
def test_memory_does_not_grow_as_agents_come_and_go(tmp_path):
    types = {
        "nest": {"tree": {"type": "spawn", "agent_type": "moth"}},
        "moth": {"blackboard": {"Home": "point"}, "tree": {"type": "despawn"}},
    }
    nests = [{"name": "nest", "type": "nest", "count": 4, "at": [0, 0]}]
    scenario = write_scenario(tmp_path, {"types": types, "agents": nests})
    path = tmp_path / "run.db"
    with endless_run(path, scenario=scenario) as process:
        seen = wait_for_ticks(path, 15_000)
        early = peak_kilobytes(process)
        wait_for_ticks(path, seen + 25_000)
        assert peak_kilobytes(process) < early + 1600  # 16 bytes for each further agent
