"""The Dask driver, on a real scheduler and two worker processes, on loopback."""

import contextlib
import json
import os
import pathlib
import subprocess
import sys

import pytest

from support.batch import dice, rows, wait_for
from support.program import PROGRAM, tickfray, tickfray_json, write_scenario

distributed = pytest.importorskip("distributed")
cluster = pytest.importorskip("tickfray.cluster")


@contextlib.contextmanager
def worker(address, folder, name):
    """It has a folder of its own, and cannot import the tickfray package."""
    folder.mkdir()
    command = [sys.executable, "-m", "distributed.cli.dask_worker", address, "--name", name]
    command += ["--host", "127.0.0.1", "--nthreads", "1", "--no-nanny", "--no-dashboard"]
    command += ["--dashboard-address", "127.0.0.1:0", "--local-directory", folder]
    environment = {**os.environ, "TICKFRAY": str(PROGRAM), "PYTHONPATH": "", "TMPDIR": str(folder)}
    with subprocess.Popen(command, cwd=folder, env=environment) as process:
        try:
            yield process
        finally:
            process.kill()


@contextlib.contextmanager
def two_workers(folder):
    place = {"host": "127.0.0.1", "scheduler_port": 0, "dashboard_address": "127.0.0.1:0"}
    place["scheduler_kwargs"] = {"dashboard": False}
    with (
        distributed.LocalCluster(n_workers=0, protocol="tcp://", **place) as scheduler,
        distributed.Client(scheduler) as client,
        worker(scheduler.scheduler_address, folder / "doomed", "doomed") as doomed,
        worker(scheduler.scheduler_address, folder / "survivor", "survivor"),
    ):
        client.wait_for_workers(2, timeout=120)
        yield client, doomed


class Crash(Exception):
    pass


def check_a_killed_worker_loses_no_row(folder, client, doomed):
    write_scenario(folder, {"types": {"wolf": {}}}, "more.json")
    path = write_scenario(folder, dice(include=["more.json"]))
    words = ["--vary", "gain=1:3:1", "--vary", "loud=false,true", "--vary", "extras=1,-1"]
    words += ["--seeds", 9, "--seed", 3, "--set", "chance=0.7", "--ticks", 500]
    words += ["--keep", "events"]
    local = tickfray_json("sweep", path, *words, "-o", folder / "local.db")
    unfinished = []

    def kill_midway(done, _):
        if done == 3:
            unfinished.append(sum(map(len, client.processing().values())))
            doomed.kill()
            (folder / "more.json").unlink()  # no worker reads the scenario's files
            path.unlink()

    vary = {"gain": "1:3:1", "loud": [False, True], "extras": [1, -1]}
    options = {"seeds": 9, "seed": 3, "params": {"chance": 0.7}, "ticks": 500, "shards": 40}
    summary = cluster.sweep(
        client,
        path,
        folder / "dask.db",
        vary=vary,
        keep=["events"],
        **options,
        program=PROGRAM,
        progress=kill_midway,
    )
    assert unfinished[0] > 0
    wait_for(lambda: len(client.nthreads()) == 1)
    assert rows(folder / "dask.db") == rows(folder / "local.db")
    spawns = [rows(folder / name, "select * from events") for name in ("dask.db", "local.db")]
    assert spawns[0] == spawns[1] != []
    assert summary["settings"] == local["settings"]
    assert not (folder / "dask.db.parts").exists()


def check_the_driver_goes_on_after_a_crash(folder, client):
    path, output, seen = write_scenario(folder, dice()), folder / "resumed.db", []

    def crash_midway(done, _):
        seen.append(done)
        if done == 2:
            raise Crash

    def start(**changes):
        options = {"seeds": 8, "shards": 4, "program": PROGRAM, "progress": crash_midway}
        return cluster.sweep(client, path, output, **options | changes)

    with pytest.raises(Crash):
        start()
    with pytest.raises(cluster.SweepError, match="other seeds"):
        start(seeds=9)
    with pytest.raises(cluster.SweepError, match="cannot find 'absent'"):
        start(worker_program="absent")
    assert start()["runs"] == start()["runs"] == 8
    assert seen == [1, 2, 3, 4]


def check_the_command_line(folder, client):
    words = [write_scenario(folder, dice()), "--vary", "gain=1,2", "--seeds", "2"]
    tickfray("sweep", *words, "-o", folder / "small.db")
    command = [sys.executable, "-m", "tickfray.cluster", client.scheduler.address, *words]
    command += ["-o", folder / "command.db", "--json"]
    printed = subprocess.check_output(command, env={**os.environ, "TICKFRAY": str(PROGRAM)})
    assert json.loads(printed)["runs"] == 4
    assert rows(folder / "command.db") == rows(folder / "small.db")


def test_a_cluster_gives_the_rows_of_a_local_sweep(tmp_path):
    """One test, because starting the cluster is most of its cost."""
    with two_workers(tmp_path) as (client, doomed):
        check_a_killed_worker_loses_no_row(tmp_path, client, doomed)
        check_the_driver_goes_on_after_a_crash(tmp_path, client)
        check_the_command_line(tmp_path, client)


def shard_processes(folder):
    """Those at work in a folder beneath this one."""
    found = []
    for process in pathlib.Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            place, program = (process / "cwd").readlink(), (process / "exe").readlink()
            found += [process] * (place.is_relative_to(folder) and program == PROGRAM.resolve())
    return found


@contextlib.contextmanager
def started(module, *words, **options):
    with subprocess.Popen([sys.executable, "-m", module, *words], **options) as process:
        try:
            yield process
        finally:
            process.kill()


def test_losing_the_scheduler_gives_one_line_and_no_shard_outlives_the_cluster(tmp_path):
    card = tmp_path / "scheduler.json"
    place = ["--host", "127.0.0.1", "--port", "0", "--scheduler-file", card]
    place += ["--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    words = [write_scenario(tmp_path, {"duration": 1e6}), "--seeds", "4000", "--shards", "40"]
    words += ["-o", tmp_path / "sweep.db"]
    options = {"env": {**os.environ, "TICKFRAY": str(PROGRAM)}, "stderr": subprocess.PIPE}
    with started("distributed.cli.dask_scheduler", *place) as scheduler:
        wait_for(lambda: card.exists() and card.read_text().endswith("}"))
        address = json.loads(card.read_text())["address"]
        with (
            worker(address, tmp_path / "doomed", "doomed") as doomed,
            worker(address, tmp_path / "survivor", "survivor"),
            started("tickfray.cluster", address, *words, **options) as driver,
        ):
            wait_for(lambda: len(shard_processes(tmp_path)) == 2)
            doomed.kill()
            wait_for(lambda: not shard_processes(tmp_path / "doomed"))
            scheduler.kill()
            wait_for(lambda: not shard_processes(tmp_path))
            (said,) = driver.communicate(timeout=90)[1].decode().splitlines()
    assert driver.returncode == 3 and said.startswith("tickfray: the scheduler was lost")
