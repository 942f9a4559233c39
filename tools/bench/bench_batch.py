"""Sweeps: what a second job gains, what a run costs besides its ticks, and memory."""

import pathlib
import subprocess
import time
from collections.abc import Iterator

import release
from harness import PROGRAM, SCENARIOS, Row, duration, fastest, figure, scratch, times

SCENARIO = SCENARIOS / "guard.json"
RUNS, SHORT_RUNS = 10_000, 100_000


def sweep(folder: pathlib.Path, *words: object, program: pathlib.Path = PROGRAM) -> list[str]:
    command = [program, "sweep", SCENARIO, "--force", "-o", folder / "sweep.db", *words]
    return [str(word) for word in command]


def speed_rows(folder: pathlib.Path) -> Iterator[Row]:
    def command(program: pathlib.Path, jobs: int = 1) -> list[str]:
        own = folder if program == PROGRAM else folder / "release"
        own.mkdir(exist_ok=True)
        grid = "--vary", "guard_speed=2:5:1", "--seeds", RUNS // 4, "--jobs", jobs
        return sweep(own, *grid, program=program)

    work = f"sweep of {RUNS:,} runs of guard.json, one job, a run"
    yield release.race_row(work, command, 1.5, lambda total: duration(total / RUNS))
    one, two = (fastest(*command(PROGRAM, jobs)).seconds for jobs in (1, 2))
    yield Row("the same, two jobs", f"{times(one / two)} one job", "", times(1.8), one / two >= 1.8)


def overhead(folder: pathlib.Path, work: str, runs: int, *grid: object) -> Row:
    cost = fastest(*sweep(folder, *grid, "--ticks", 0, "--jobs", 1)).seconds / runs
    return Row(work, duration(cost), "", "under 1 ms", cost < 1e-3)


def peak_megabytes(command: list[str]) -> float:
    """Read from /proc, since a child's rusage includes the memory of the Python that forked it."""
    peak = 0
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        status = pathlib.Path(f"/proc/{process.pid}/status")
        while process.poll() is None:
            for line in status.read_text(encoding="utf-8").splitlines():
                if line.startswith("VmHWM:"):
                    peak = int(line.split()[1])
            time.sleep(0.005)
    if process.returncode != 0:
        raise RuntimeError(f"{' '.join(command)} exited with {process.returncode}")
    return peak / 1024


def memory(folder: pathlib.Path) -> Row:
    # Where the libraries are mapped moves a peak by some tenths of a megabyte.
    few, many = (
        min(peak_megabytes(sweep(folder, "--seeds", runs, "--ticks", 10)) for _ in range(3))
        for runs in (SHORT_RUNS // 10, SHORT_RUNS)
    )
    return Row(
        "peak memory of a sweep of 100,000 short runs",
        f"{figure(many)} MB",
        f"10,000 runs: {figure(few)} MB",
        "flat (within 10%)",
        many <= 1.1 * few,
    )


def rows() -> Iterator[Row]:
    with scratch() as folder:
        yield from speed_rows(folder)
        yield overhead(folder, "a sweep's run beyond its ticks", 10_000, "--seeds", 10_000)
        work = "the same when each run is a new setting"
        yield overhead(folder, work, 2000, "--vary", "guard_speed=0.002:4:0.002")
        yield memory(folder)
