"""Behaviour trees alone. Each figure is the difference of two runs, which takes out start-up."""

import re
from collections.abc import Iterator

from harness import PROGRAM, Row, duration, fastest, figure, scratch, shared, timed, with_peak_bytes

AGENTS, MANY_AGENTS = 1000, 51_000
FEW_TICKS, TICKS, MANY_TICKS = 200, 600, 10_000  # the tree goes round once in 200


def run(agents: int, ticks: int) -> tuple[object, ...]:
    brains = shared("workloads/brains.json")
    return PROGRAM, "run", brains, "--no-record", "--set", f"agents={agents}", "--ticks", ticks


def instructions(ticks: int) -> int:
    with scratch() as folder:
        profile = folder / "callgrind.out"
        timed(
            "valgrind", "--tool=callgrind", f"--callgrind-out-file={profile}", *run(AGENTS, ticks)
        )
        return int(re.findall(r"^summary: (\d+)", profile.read_text(), re.MULTILINE)[0])


def rows() -> Iterator[Row]:
    count = (instructions(TICKS) - instructions(FEW_TICKS)) / (AGENTS * (TICKS - FEW_TICKS))
    yield Row("brains, an agent-tick", f"{figure(count)} instructions", "", "1,000", count <= 1000)
    seconds = fastest(*run(AGENTS, MANY_TICKS)).cpu_seconds
    yield Row("the same, in time", duration(seconds / (AGENTS * MANY_TICKS)))
    _, large = with_peak_bytes(*run(MANY_AGENTS, FEW_TICKS))
    _, small = with_peak_bytes(*run(AGENTS, FEW_TICKS))
    size = (large - small) / (MANY_AGENTS - AGENTS)
    yield Row("brains, memory an agent", f"{figure(size)} bytes", "", "1,000", size <= 1000)
