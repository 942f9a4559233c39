"""The town, recorded, beside a recorder that writes a row for every agent and tick; and SQL."""

import contextlib
import pathlib
import sqlite3
import time
from collections.abc import Iterator

import town
from harness import PROGRAM, Row, built, duration, fastest, figure, scratch, timed, times

DENSE_TICKS = 300


def query_row(work: str, file: pathlib.Path, query: str, count: int, limit: float) -> Row:
    """The best of three, each on a new connection, with every row fetched into Python."""
    laps = []
    for _ in range(3):
        with contextlib.closing(sqlite3.connect(f"{file.as_uri()}?mode=ro", uri=True)) as database:
            started = time.perf_counter()
            found = database.execute(query).fetchall()
            laps.append(time.perf_counter() - started)
        if len(found) != count:
            raise RuntimeError(f"{query} gave {len(found)} rows, not {count}")
    return Row(work, duration(min(laps)), "", duration(limit), min(laps) <= limit)


def dense_cost(file: pathlib.Path) -> tuple[float, float]:
    """CPU seconds and bytes for an agent-tick."""
    counts = town.GUARDS, town.HEROES, DENSE_TICKS
    dense = timed(built("dense_recorder"), town.scenario(), *counts, file).json()
    return dense["seconds"] / dense["rows"], file.stat().st_size / dense["rows"]


def rows() -> Iterator[Row]:
    agent_ticks = town.AGENTS * town.TICKS
    with scratch() as folder:
        file = folder / "town.db"
        bare = town.unrecorded()
        recorded = fastest(PROGRAM, *town.words("-o", file, "--force"), times=2)
        dense_seconds, dense_size = dense_cost(folder / "dense.db")
        seconds = (recorded.cpu_seconds - bare.cpu_seconds) / agent_ticks
        if seconds <= 0:
            raise RuntimeError("the machine is too busy: recording seemed to take no time")
        ratio = dense_seconds / seconds
        peer = f"a row for each {duration(dense_seconds)} ({times(ratio)})"
        yield Row("recording an agent-tick, CPU", duration(seconds), peer, times(10), ratio >= 10)
        size = file.stat().st_size / agent_ticks
        peer = f"a row for each {figure(dense_size)} ({times(dense_size / size)})"
        yield Row("the same, bytes", figure(size), peer, "10", size <= 10)

        query = f"select * from agent_state where tick = {town.TICKS - 100}"
        yield query_row("SQL, all agents at one tick", file, query, town.AGENTS, 0.1)
        query = "select tick, value from blackboard where agent = 'guard_5000' and key = 'Target'"
        yield query_row("SQL, one key over the run", file, query, town.TICKS + 1, 0.05)
