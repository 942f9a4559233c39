"""Runs a sweep on a Dask cluster, and gives the file that `tickfray sweep` would have written.

    python3 -m tickfray.cluster SCHEDULER SCENARIO --vary speed=1:5:1 --seeds 1000 -o sweep.db

The sweep's plan, which holds the whole scenario, travels to the workers with the tasks, and each
shard's rows travel back. A worker needs only the `tickfray` program: no shared files, and not this
package.
"""

import argparse
import concurrent.futures
import contextlib
import ctypes
import json
import logging
import os
import pathlib
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import distributed

from tickfray._program import find_program
from tickfray.errors import TickfrayError

Path = str | os.PathLike[str]
Param = bool | float | str
Progress = Callable[[int, int], None]

DEFAULT_SHARDS = 256
MAX_SHARDS = 20_000  # their names must fit on the command line of `tickfray merge`


class SweepError(TickfrayError):
    """The sweep was refused, or a worker could not run its shard."""


class SchedulerLostError(SweepError, ConnectionError):
    """The shards that came back are kept, so the same call goes on from there."""


def sweep(
    client: Any,
    scenario: Path,
    output: Path,
    *,
    vary: Mapping[str, str | Iterable[Param]] | None = None,
    seeds: int = 1,
    seed: int | None = None,
    params: Mapping[str, Param] | None = None,
    ticks: int | None = None,
    keep: str | Iterable[str] = (),
    shards: int = DEFAULT_SHARDS,
    force: bool = False,
    program: Path | None = None,
    worker_program: str | None = None,
    progress: Progress | None = None,
) -> dict[str, Any]:
    """Runs the sweep through a `distributed.Client`, and returns what `sweep --json` prints.

    Each of `vary` is a list of values, or text as `--vary` takes it. The runs are split into
    `shards` tasks of one core each, and `progress` is told how many of how many have come back.
    Those are kept in the folder OUTPUT.parts until the end, so the same call goes on after a crash.
    `program` is tickfray here, and `worker_program` on the workers; each defaults to that machine's
    $TICKFRAY, and then to its PATH.
    """
    words = [os.path.abspath(scenario), f"--seeds={seeds}"]
    words += [f"--vary={name}={_spell_all(values)}" for name, values in (vary or {}).items()]
    words += [f"--set={name}={_spell(value)}" for name, value in (params or {}).items()]
    words += [f"--{name}={n}" for name, n in (("seed", seed), ("ticks", ticks)) if n is not None]
    words += [f"--keep={views}" for views in ([keep] if isinstance(keep, str) else keep)]
    job = _Job(words, output, force, program)
    job.run(client, shards, worker_program, progress)
    summary: dict[str, Any] = json.loads(job.summary("--json"))
    return summary


def _spell(value: Param) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def _spell_all(values: str | Iterable[Param]) -> str:
    if isinstance(values, str):
        return values
    words = [_spell(value) for value in values]
    if any("," in word for word in words):
        raise SweepError(f"a varied value cannot have a comma in it: {words}")
    return ",".join(words)


def _shard_task(program: str | None) -> Callable[[bytes, str], bytes]:
    """An inner function is pickled with its code, so workers need not import this module."""

    def die_with_worker() -> Callable[[], None]:
        """What the new process calls, so that even a worker that is killed takes it along."""
        prctl, set_parent_death_signal = ctypes.CDLL(None).prctl, 1
        return lambda: prctl(set_parent_death_signal, signal.SIGKILL)

    def is_wanted() -> bool:
        return distributed.get_worker().status.name in ("running", "paused")

    def run(command: list[str], folder: str) -> None:
        with subprocess.Popen(
            command,
            cwd=folder,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
            preexec_fn=die_with_worker(),  # noqa: PLW1509
        ) as process:
            try:
                while is_wanted():
                    with contextlib.suppress(subprocess.TimeoutExpired):
                        said = process.communicate(timeout=0.2)[1].strip()
                        if process.returncode != 0:
                            raise RuntimeError(said or f"exit status {process.returncode}")
                        return
            finally:
                process.kill()
        raise distributed.Reschedule  # on another worker, if anyone still waits for it

    def tickfray_shard(plan: bytes, shard: str) -> bytes:
        name = program or os.environ.get("TICKFRAY") or "tickfray"
        found = shutil.which(name)
        if found is None:
            raise RuntimeError(f"a worker cannot find {name!r}; put it on the workers' PATH")
        with tempfile.TemporaryDirectory(prefix="tickfray-") as folder:
            pathlib.Path(folder, "plan.db").write_bytes(plan)
            command = [os.path.abspath(found), "sweep", "--from=plan.db", f"--shard={shard}"]
            run([*command, "--jobs=1", "--output=shard.db"], folder)
            return pathlib.Path(folder, "shard.db").read_bytes()

    return tickfray_shard


class _Job:
    """One sweep, given as the words of `tickfray sweep` that say what to run."""

    def __init__(self, words: Sequence[str], output: Path, force: bool, program: Path | None):
        self.words = words
        self.output = pathlib.Path(output).absolute()
        self.parts = self.output.with_name(f"{self.output.name}.parts")
        self.force = force
        self.program = find_program(program)

    def call(self, *words: Path, folder: Path | None = None) -> str:
        command = [self.program, *(os.fspath(word) for word in words)]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
        if done.returncode != 0:
            raise SweepError(done.stderr.strip().removeprefix("tickfray: "))
        return done.stdout

    def plan(self, path: pathlib.Path) -> dict[str, Any]:
        """Starts a sweep's file, or checks that the one there is of this sweep."""
        text = self.call("sweep", *self.words, "--plan", "--json", "-o", path)
        summary: dict[str, Any] = json.loads(text)
        return summary

    def summary(self, *options: str) -> str:
        return self.call("sweep", "--from", self.output, "--plan", "-o", self.output, *options)

    def clear_parts(self) -> None:
        for pattern in ("*-of-*.db", "plan.db", "arriving"):
            for path in self.parts.glob(pattern):
                path.unlink()

    def run(self, client: Any, shards: int, program: str | None, progress: Progress | None) -> None:
        if not 1 <= shards <= MAX_SHARDS:
            raise SweepError(f"the number of shards must be from 1 to {MAX_SHARDS}, not {shards}")
        if self.output.exists() and not self.force:
            found = self.plan(self.output)
            if found["runs"] == found["planned"]:
                return
        self.parts.mkdir(exist_ok=True)
        try:
            if self.force:
                self.clear_parts()
            shards = min(shards, self.plan(self.parts / "plan.db")["planned"])
            names = {f"{i}/{shards}": f"{i}-of-{shards}.db" for i in range(1, shards + 1)}
            self.gather(client, names, program, progress)
            self.call("merge", *names.values(), "--force", "-o", self.output, folder=self.parts)
            self.clear_parts()
        finally:
            if not any(self.parts.iterdir()):
                self.parts.rmdir()

    def gather(
        self, client: Any, names: Mapping[str, str], program: str | None, progress: Progress | None
    ) -> None:
        """Fetches the shards that are not here yet, each into the file that `names` gives it."""
        wanted = [shard for shard, name in names.items() if not (self.parts / name).exists()]
        task = _shard_task(program)
        waiting: dict[Any, str] = {}
        try:
            # Scattered data dies with its worker, but the result of a task is made again.
            plan = client.submit(bytes, (self.parts / "plan.db").read_bytes(), pure=False)
            waiting = {client.submit(task, plan, shard, pure=False): shard for shard in wanted}
            for future in distributed.as_completed(list(waiting), loop=client.loop):
                shard = waiting.pop(future)
                try:
                    rows = future.result()
                except (RuntimeError, OSError, distributed.KilledWorker) as error:
                    raise SweepError(f"shard {shard}: {error}") from error
                (self.parts / "arriving").write_bytes(rows)
                (self.parts / "arriving").replace(self.parts / names[shard])
                future.release()
                if progress:
                    progress(len(names) - len(waiting), len(names))
        # Dask tells of the loss in many ways, by where it finds the client.
        except Exception as error:
            if client.status == "running" and not isinstance(
                error, concurrent.futures.CancelledError
            ):
                raise
            raise SchedulerLostError(
                f"the scheduler was lost, or cancelled the work; the finished shards are in "
                f"{self.parts}, and the same sweep goes on from there"
            ) from error
        finally:
            if client.status == "running":
                with contextlib.suppress(OSError):
                    client.cancel(list(waiting))


def _show_progress(done: int, total: int) -> None:
    print(f"\r{done} of {total} shards", end="\n" if done == total else "", file=sys.stderr)


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        prog="python3 -m tickfray.cluster",
        usage="%(prog)s SCHEDULER SCENARIO -o FILE [OPTIONS]",
        description="Runs a sweep on a Dask cluster. It also takes these options of "
        "'tickfray sweep': --vary, --seeds, --seed, --set, --ticks and --keep.",
        allow_abbrev=False,
    )
    parser.add_argument("scheduler", help="its address, as tcp://HOST:PORT")
    parser.add_argument("-o", "--output", required=True, metavar="FILE", help="the sweep's file")
    parser.add_argument("--force", action="store_true", help="start that file again")
    parser.add_argument("--shards", type=int, default=DEFAULT_SHARDS, help="the number of tasks")
    parser.add_argument("--worker-program", metavar="PATH", help="where workers have tickfray")
    parser.add_argument("--json", action="store_true", help="print the summary as JSON")
    options, words = parser.parse_known_args(arguments)
    if any(word.partition("=")[0] == "--shard" for word in words):
        parser.error("the driver makes the shards itself; did you mean --shards?")
    logging.disable()  # Dask logs a traceback for each connection that it loses
    try:
        job = _Job(words, options.output, options.force, None)
        with distributed.Client(options.scheduler) as client:
            progress = _show_progress if sys.stderr.isatty() else None
            job.run(client, options.shards, options.worker_program, progress)
        print(job.summary("--json") if options.json else job.summary(), end="")
    except (TickfrayError, OSError) as error:
        print(f"tickfray: {error}", file=sys.stderr)
        return 3 if isinstance(error, OSError) else 2
    return 0


if __name__ == "__main__":
    sys.exit(main())
