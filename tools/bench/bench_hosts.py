"""A host that moves a thousand wanderers itself, beside the same world moving them."""

import contextlib
import json
import sqlite3
from collections.abc import Iterator
from typing import Any

from harness import Row, built, duration, figure, scratch, timed, times

CROWD, SIDE, ROUNDS = 1000, 128, 5


def scenario(moved_by: str) -> dict[str, Any]:
    steps = [
        {"type": "find_point", "key": "Spot", "radius": 6},
        {"type": "move_to", "to": "Spot"},
        {"type": "wait", "seconds": 0.5},
    ]
    wanderer = {
        "moved_by": moved_by,
        "blackboard": {"Spot": "point"},
        "tree": {"type": "sequence", "children": steps},
    }
    return {
        "map": {"width": SIDE, "height": SIDE},
        "types": {"wanderer": wanderer},
        "agents": [{"type": "wanderer", "count": CROWD, "at": "random"}],
    }


def rows() -> Iterator[Row]:
    program = built("placing")
    with scratch() as folder:
        for mover in ("host", "world"):
            (folder / f"{mover}.json").write_text(json.dumps(scenario(mover)), encoding="utf-8")
        placed, alone = [], []
        for _ in range(ROUNDS):  # in turns, so that the machine's mood is the same for both
            placed.append(timed(program, "place", folder / "host.json").json())
            alone.append(timed(program, "watch", folder / "world.json").json())
        call, step, read = (min(run[part] for run in placed) for part in ("place", "step", "read"))
        tick = min(run["step"] for run in alone)
        yield Row(
            "host: the call that places 1,000 walkers",
            duration(call),
            f"their tick: {duration(step)}",
            "no more",
            call <= step,
        )
        added = call + step - tick
        yield Row(
            "host: all that placing adds to a tick",
            f"{duration(added)}, {times(added / tick)} the tick",
            f"moved by the world: {duration(tick)}",
            f"within {times(1)}",
            added <= tick,
        )
        yield Row("host: reading their wishes", duration(read))

        path = folder / "run.db"
        count = timed(program, "place", folder / "host.json", path).json()["placements"]
        with contextlib.closing(sqlite3.connect(path)) as run:
            pages = "select sum(pgsize) from dbstat where name = 'raw_commands'"
            each = run.execute(pages).fetchone()[0] / count
        whole = f"with the motion and all else: {figure(path.stat().st_size / count)}"
        yield Row("host: bytes to record a placement", figure(each), whole, "under 30", each < 30)
