"""A file that is said to be recorded is there and whole."""

import contextlib
import errno
import os
import pathlib
import shutil
import signal
import sqlite3
import subprocess
import time

import pytest

from support.program import PROGRAM, SANITIZED, record, tickfray, tickfray_json
from support.recordings import GUARD
from support.server import Server

RUN = ["run", GUARD, "--ticks", 60_000_000]
SWEEP = ["sweep", GUARD, "--seeds", 1_000_000, "--jobs", 1]
writers = pytest.mark.parametrize("words", [RUN, SWEEP], ids=["run", "sweep"])


def start(*words):
    command = [PROGRAM, *map(str, words)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def count_rows(path, words):
    view = "runs" if words is SWEEP else "ticks"
    return tickfray_json("sql", path, f"select count(*) from {view}")["rows"][0][0]


def wait_for_rows(path, words, beyond):
    deadline = time.monotonic() + 60
    while not path.exists() or (rows := count_rows(path, words)) <= beyond:
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return rows


@contextlib.contextmanager
def writing(path, words):
    with start(*words, "-o", path) as process:
        try:
            wait_for_rows(path, words, 0)
            yield process
        finally:
            process.kill()


def stop(process):
    process.send_signal(signal.SIGTERM)
    return process.communicate(timeout=60)


def names(folder):
    return sorted(path.name for path in folder.iterdir())


@writers
def test_it_is_one_whole_file_though_our_own_query_is_stuck_in_a_pager(tmp_path, words):
    path = tmp_path / "out.db"
    long = "select hex(zeroblob(100000)) from meta"  # more than a pipe holds
    with writing(path, words) as writer, start("sql", path, long, "--csv") as reader:
        reader.stdout.read(1)
        seen = wait_for_rows(path, words, count_rows(path, words))
        path.chmod(0o640)
        stop(writer)
        assert names(tmp_path) == ["out.db"]
        assert count_rows(shutil.copy(path, tmp_path / "copy.db"), words) >= seen
        assert path.stat().st_mode & 0o777 == 0o640
        assert path.read_bytes()[18] == 1, "which opens in a read-only folder"


def test_another_programs_query_goes_on_and_its_closing_does_no_harm(tmp_path):
    path, total = tmp_path / "run.db", "select count(*) from ticks"
    with Server(tmp_path) as server:
        rpc = server.connect()
        world = rpc.create({"types": {"actor": {}}}, record=path.name)
        reader = sqlite3.connect(path, isolation_level=None)
        reader.execute("begin")
        assert reader.execute(total).fetchone() == (1,)
        rpc("world.step", world=world, ticks=500)
        rpc("world.close", world=world)
    assert reader.execute(total).fetchone() == (1,)
    reader.execute("commit")
    assert reader.execute(total).fetchone() == (501,)
    reader.close()
    assert names(tmp_path) == ["run.db"]
    result = tickfray_json("replay", path)
    assert (result["same"], result["ticks"], result["status"]) == (True, 500, "complete")


def test_if_no_copy_can_be_made_it_says_what_to_do(tmp_path):
    sweep = tmp_path / ("s" * 247)  # leaves room for "-journal", but not for a draft's ending
    tickfray(*SWEEP, "--plan", "-o", tmp_path / "plan.db")
    (tmp_path / "plan.db").rename(sweep)
    with writing(sweep, SWEEP) as writer, contextlib.closing(sqlite3.connect(sweep)) as reader:
        reader.execute("begin")
        (rows,) = reader.execute("select count(*) from runs").fetchone()
        seen = wait_for_rows(sweep, SWEEP, rows)
        _, said = stop(writer)
        assert writer.returncode == 3
        assert "not whole without its -wal" in said and "journal_mode = delete" in said
    assert count_rows(sweep, SWEEP) >= seen


@writers
@pytest.mark.parametrize("fate", ["deleted", "moved", "replaced", "overwritten"])
def test_a_file_that_is_no_longer_there_is_not_said_to_be(tmp_path, words, fate):
    path, other = tmp_path / "out.db", tmp_path / "other.db"
    tickfray("run", GUARD, "--ticks", 3, "-o", other)
    theirs = other.read_bytes()
    with writing(path, words) as writer:
        seen = count_rows(path, words)
        writer.send_signal(signal.SIGSTOP)
        os.waitid(os.P_PID, writer.pid, os.WSTOPPED)
        {
            "deleted": path.unlink,
            "moved": lambda: path.replace(other),
            "replaced": lambda: other.replace(path),
            "overwritten": lambda: path.write_bytes(theirs),
        }[fate]()
        writer.send_signal(signal.SIGCONT)
        printed, said = stop(writer)
    assert (writer.returncode, printed) == (3, "")
    assert fate in said
    if fate in ("deleted", "moved"):
        assert names(tmp_path) == ["other.db"]
    if fate == "moved":
        assert count_rows(other, words) >= seen
    if fate == "replaced":
        assert (path.read_bytes(), count_rows(path, RUN)) == (theirs, 4)


def test_a_crashed_one_is_never_read_without_its_log_through_a_link(tmp_path):
    real, link = tmp_path / "real" / "run.db", tmp_path / "link.db"
    real.parent.mkdir()
    link.symlink_to(real)
    with writing(real, RUN):
        seen = wait_for_rows(real, RUN, 1)
    assert count_rows(link, RUN) >= seen
    # Where SQLite cannot make its index of the log, as in a read-only folder.
    index = real.with_name("run.db-shm")
    index.unlink()
    index.symlink_to(tmp_path / "nowhere" / "index")
    assert f"{real}-wal" in tickfray("sql", link, "select 1", status=2).stderr


@pytest.fixture(scope="module")
def poor_file_system(tmp_path_factory):
    library = tmp_path_factory.mktemp("preload") / "poor.so"
    source = pathlib.Path(__file__).with_name("poor_file_system.c")
    subprocess.run(["cc", "-D_GNU_SOURCE", "-shared", "-fPIC", "-o", library, source], check=True)
    return library


@pytest.mark.skipif(SANITIZED, reason="not applicable: a sanitizer must be loaded first")
@pytest.mark.parametrize(
    ("lack", "number"),
    [("locks", errno.ENOLCK), ("locks", errno.ENOSYS), ("shared mapping", errno.ENODEV)],
)
def test_what_a_file_system_lacks_is_named(tmp_path, poor_file_system, lack, number):
    poor = os.environ | {"LD_PRELOAD": poor_file_system, "LACKS": lack, "LACKS_ERRNO": str(number)}
    for verb in ("run", "sweep"):
        said = tickfray(verb, GUARD, "-o", tmp_path / "out.db", env=poor, status=3).stderr
        assert f"its file system has no {lack}" in said and "local disk" in said
        assert names(tmp_path) == []
    path = record(tmp_path, GUARD, "--ticks", 1).path
    read = tickfray("sql", path, "select 1", env=poor, status=3 if lack == "locks" else 0)
    assert ("has no locks" in read.stderr) == (lack == "locks")
