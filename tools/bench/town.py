"""The town workload, which several benchmarks run."""

import functools
import pathlib

from harness import PROGRAM, Timed, fastest, shared, timed

GUARDS, HEROES = 10_000, 500
AGENTS = GUARDS + HEROES
TICK_RATE = 60
TICKS = 60 * TICK_RATE


def scenario() -> pathlib.Path:
    return shared("workloads/town.json")


def map_rows() -> list[str]:
    return timed(PROGRAM, "map", shared("data/movingai/Aftershock.map")).output.split()


def words(
    *flags: object, ticks: int = TICKS, file: pathlib.Path | None = None, scale: int = 1
) -> tuple[object, ...]:
    """What follows the program's name."""
    counts = "--set", f"guards={GUARDS * scale}", "--set", f"heroes={HEROES * scale}"
    return "run", file or scenario(), *counts, "--ticks", ticks, "--json", *flags


@functools.cache
def unrecorded() -> Timed:
    return fastest(PROGRAM, *words("--no-record"), times=2)
