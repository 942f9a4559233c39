"""Behaviour trees alone. Each figure is the difference of two runs, which takes out start-up."""

import pathlib
import re
from collections.abc import Iterator

import release
from harness import PROGRAM, Row, duration, fastest, figure, scratch, shared, timed, with_peak_bytes

AGENTS, MANY_AGENTS = 1000, 51_000
FEW_TICKS, TICKS, MANY_TICKS = 200, 600, 10_000  # the tree goes round once in 200


def run(program: pathlib.Path, agents: int, ticks: int) -> tuple[object, ...]:
    brains = shared("workloads/brains.json")
    return program, "run", brains, "--no-record", "--set", f"agents={agents}", "--ticks", ticks


def instructions(program: pathlib.Path) -> float:
    def count(ticks: int) -> int:
        with scratch() as folder:
            profile = folder / "callgrind.out"
            callgrind = "valgrind", "--tool=callgrind", f"--callgrind-out-file={profile}"
            timed(*callgrind, *run(program, AGENTS, ticks))
            return int(re.findall(r"^summary: (\d+)", profile.read_text(), re.MULTILINE)[0])

    return (count(TICKS) - count(FEW_TICKS)) / (AGENTS * (TICKS - FEW_TICKS))


def seconds(program: pathlib.Path) -> float:
    return fastest(*run(program, AGENTS, MANY_TICKS)).cpu_seconds / (AGENTS * MANY_TICKS)


def memory(program: pathlib.Path) -> float:
    _, large = with_peak_bytes(*run(program, MANY_AGENTS, FEW_TICKS))
    _, small = with_peak_bytes(*run(program, AGENTS, FEW_TICKS))
    return (large - small) / (MANY_AGENTS - AGENTS)


def rows() -> Iterator[Row]:
    count = instructions(PROGRAM)
    peer, _ = release.compare(count, instructions, figure)
    yield Row("brains, an agent-tick", f"{figure(count)} instructions", peer, "600", count <= 600)
    time = seconds(PROGRAM)
    yield Row("the same, in time", duration(time), release.compare(time, seconds, duration)[0])
    size = memory(PROGRAM)
    peer, _ = release.compare(size, memory, figure)
    yield Row("brains, memory an agent", f"{figure(size)} bytes", peer, "1,000", size <= 1000)
