"""What the benchmarks share. Each bench_NAME.py has a function `rows()` that yields `Row`s."""

import contextlib
import dataclasses
import json
import math
import os
import pathlib
import resource
import signal
import subprocess
import tempfile
import time
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

ROOT = pathlib.Path(__file__).resolve().parents[2]
BUILD_NAME = os.environ.get("BUILD", "build")
BUILD = ROOT / BUILD_NAME
PROGRAM = BUILD / "tickfray"
SCENARIOS = ROOT / "scenarios"
SHARED = ROOT.parent / "shared"
TURN_SECONDS = 0.1  # long beside the time that it takes to warm the caches


@dataclasses.dataclass(frozen=True)
class Row:
    """A line of the table. `met` is None where there is no target."""

    work: str
    ours: str
    peer: str = ""
    target: str = ""
    met: bool | None = None


class Skipped(Exception):
    """Something that a benchmark needs is absent. The table says what."""


@dataclasses.dataclass(frozen=True)
class Timed:
    """A finished process."""

    output: str
    seconds: float
    cpu_seconds: float

    def json(self) -> Any:
        return json.loads(self.output)


def shared(name: str) -> pathlib.Path:
    path = SHARED / name
    if not path.exists():
        raise Skipped(f"../shared/{name} is absent")
    return path


def cpu_seconds_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def timed(*command: object) -> Timed:
    """Runs a command, which must succeed."""
    words = [str(word) for word in command]
    cpu_before, before = cpu_seconds_of_children(), time.perf_counter()
    done = subprocess.run(words, capture_output=True, text=True, check=False)
    seconds, cpu_seconds = time.perf_counter() - before, cpu_seconds_of_children() - cpu_before
    if done.returncode != 0:
        raise RuntimeError(f"{' '.join(words)} exited with {done.returncode}:\n{done.stderr}")
    return Timed(done.stdout, seconds, cpu_seconds)


def fastest(*command: object, times: int = 3) -> Timed:
    """The best of several runs, since other work on the machine can only slow one down."""
    return min((timed(*command) for _ in range(times)), key=lambda run: run.seconds)


def cpu_seconds_in_turns(*commands: Sequence[object]) -> list[float]:
    """Runs one at a time, by short turns, so that whatever slows the machine slows all alike."""
    seconds: dict[int, float] = {}
    with contextlib.ExitStack() as stack:
        processes = []
        for command in commands:
            words = [str(word) for word in command]
            process = stack.enter_context(subprocess.Popen(words, stdout=subprocess.DEVNULL))
            stack.callback(process.kill)
            os.kill(process.pid, signal.SIGSTOP)
            processes.append(process)
        while running := [process for process in processes if process.returncode is None]:
            for process in running:
                os.kill(process.pid, signal.SIGCONT)
                time.sleep(TURN_SECONDS)
                os.kill(process.pid, signal.SIGSTOP)
                _, status, usage = os.wait4(process.pid, os.WUNTRACED)
                if not os.WIFSTOPPED(status):
                    process.returncode = os.waitstatus_to_exitcode(status)
                    seconds[process.pid] = usage.ru_utime + usage.ru_stime
                if process.returncode:
                    raise RuntimeError(f"{process.args!r} exited with {process.returncode}")
    return [seconds[process.pid] for process in processes]


def with_peak_bytes(*command: object) -> tuple[Timed, int]:
    """Also the most memory that it held. A direct child would start from Python's own peak."""
    with scratch() as folder:
        run = timed("/usr/bin/time", "--format=%M", f"--output={folder / 'peak'}", *command)
        return run, int((folder / "peak").read_text()) * 1024


def make(target: str) -> pathlib.Path:
    timed("make", "-C", ROOT, target)
    return ROOT / target


def built(name: str) -> pathlib.Path:
    """The program made from tools/bench/NAME.c, which may call anything in src."""
    return make(f"{BUILD_NAME}/bench/{name}")


@contextlib.contextmanager
def scratch() -> Iterator[pathlib.Path]:
    """A folder on the build's disk, since the system's temporary one may be held in memory."""
    with tempfile.TemporaryDirectory(prefix="bench-", dir=BUILD) as folder:
        yield pathlib.Path(folder)


def geometric_mean(values: Iterable[float]) -> float:
    logarithms = [math.log(value) for value in values]
    return math.exp(sum(logarithms) / len(logarithms))


def figure(value: float) -> str:
    """To three significant digits, or whole if it is larger."""
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def duration(seconds: float) -> str:
    for unit, size in (("s", 1), ("ms", 1e-3), ("µs", 1e-6)):
        if seconds >= size:
            return f"{figure(seconds / size)} {unit}"
    return f"{figure(seconds * 1e9)} ns"


def times(ratio: float) -> str:
    return f"{figure(ratio)}\N{MULTIPLICATION SIGN}"
