"""`why` and `world.fork` at any tick of a long recording, and what its checkpoints cost."""

import contextlib
import json
import pathlib
import sqlite3
import time
from collections.abc import Iterator
from typing import Any

import town
from bench_server import serving
from harness import PROGRAM, Row, duration, fastest, scratch, timed

AGENTS, TICKS = 1000, 100_000
LIMIT = 0.5  # seconds
PROBES = 6


def sentries(interval: float) -> dict[str, Any]:
    """They stand, and look for an enemy who never comes. Little but the ticks is recorded."""
    look = {"type": "detect", "key": "Target", "range": 12, "team": "enemy", "interval": interval}
    seen = {"type": "condition", "if": "is_set(Target)", "aborts": "both"}
    children = [
        {"type": "move_to", "to": "Target", "decorators": [seen]},
        {"type": "wait", "seconds": 600, "deviation": 300},
    ]
    tree = {"type": "selector", "services": [look], "children": children}
    return {
        "map": {"width": 100, "height": 100},
        "types": {"guard": {"blackboard": {"Target": "agent"}, "tree": tree}},
        "agents": [{"name": "guard", "type": "guard", "count": AGENTS, "at": "random"}],
    }


def survey(file: pathlib.Path) -> tuple[list[int], float]:
    """The ticks that are furthest from a checkpoint, and the checkpoints' bytes over the rest."""
    with contextlib.closing(sqlite3.connect(file)) as database:
        ticks = [tick for (tick,) in database.execute("select tick from raw_checkpoints")]
        query = "select sum(pgsize) from dbstat where name = 'raw_checkpoints'"
        (spent,) = database.execute(query).fetchone()
    gaps = sorted(zip([0, *ticks], [*ticks, TICKS], strict=True), key=lambda gap: gap[0] - gap[1])
    ends = [end for _, end in gaps[:PROBES]]
    return [*ends, *ticks[-PROBES:], TICKS], spent / (file.stat().st_size - spent)


def slowest_fork(file: pathlib.Path, ticks: list[int]) -> float:
    with serving(PROGRAM, "serve", "--port", 0, "--root", file.parent) as server:

        def lap(tick: int) -> float:
            started = time.perf_counter()
            world = server.call("world.fork", recording=file.name, tick=tick)["world"]
            seconds = time.perf_counter() - started
            server.call("world.close", world=world)
            return seconds

        return max(min(lap(tick), lap(tick)) for tick in ticks)


def rows_of(work: str, file: pathlib.Path, *scenario: object) -> Iterator[Row]:
    timed(PROGRAM, "run", *scenario, "--ticks", TICKS, "-o", file, "--force")
    ticks, share = survey(file)
    why = max(
        fastest(PROGRAM, "why", file, f"guard_{1 + 71 * i}", tick, times=2).seconds
        for i, tick in enumerate(ticks)
    )
    fork = slowest_fork(file, ticks)
    target = duration(LIMIT)
    yield Row(f"{work}: `why`, at worst", duration(why), "", target, why < LIMIT)
    yield Row("the same, `world.fork`", duration(fork), "", target, fork < LIMIT)
    yield Row("the same, bytes added by checkpoints", f"{share:.1%}", "", "10%", share <= 0.1)


def rows() -> Iterator[Row]:
    with scratch() as folder:
        file, scenario = folder / "long.db", folder / "sentries.json"
        for work, interval in (("once a second", 1), ("in every tick", 0)):
            scenario.write_text(json.dumps(sentries(interval)))
            yield from rows_of(f"long run of sentries who look {work}", file, scenario)
        counts = "--set", "guards=950", "--set", "heroes=50"
        yield from rows_of("long run of the town", file, town.scenario(), *counts)
