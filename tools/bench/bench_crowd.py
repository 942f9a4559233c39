"""A crowd that walks to and fro between pillars, beside DetourCrowd on the same map and beats."""

import json
import math
import random
from collections.abc import Iterator
from typing import Any

from harness import PROGRAM, Row, built, duration, fastest, scratch, timed, times

SIDE, WALKERS, TICKS = 100, 1000, 1800
SHORTEST_BEAT, LONGEST_BEAT = 15, 30

Point = tuple[float, float]


def is_pillar(x: int, y: int) -> bool:
    return x % 20 in (9, 10) and y % 20 in (9, 10)


def choose_beats() -> list[tuple[Point, Point]]:
    """No two beats share an end, so that nobody waits for another to leave."""
    cells = [(x + 0.5, y + 0.5) for y in range(SIDE) for x in range(SIDE) if not is_pillar(x, y)]
    random.Random(0).shuffle(cells)
    beats: list[tuple[Point, Point]] = []
    while len(beats) < WALKERS:
        start = cells.pop()
        end = next(
            cell for cell in cells if SHORTEST_BEAT <= math.dist(start, cell) <= LONGEST_BEAT
        )
        cells.remove(end)
        beats.append((start, end))
    return beats


def scenario(beats: list[tuple[Point, Point]]) -> dict[str, Any]:
    legs = [{"type": "move_to", "name": key, "to": key, "within": 1} for key in ("Far", "Near")]
    walker = {
        "stats": {"speed": 3, "radius": 0.4},
        "blackboard": {"Near": "point", "Far": "point"},
        "tree": {"type": "sequence", "children": legs},
    }
    agents = [
        {
            "name": f"w{number}",
            "type": "walker",
            "at": near,
            "blackboard": {"Near": near, "Far": far},
        }
        for number, (near, far) in enumerate(beats)
    ]
    return {"map": {"file": "yard.map"}, "types": {"walker": walker}, "agents": agents}


def rows() -> Iterator[Row]:
    beats = choose_beats()
    with scratch() as folder:
        yard, walkers, crowd = folder / "yard.map", folder / "walkers.txt", folder / "crowd.json"
        lines = ("".join(".#"[is_pillar(x, y)] for x in range(SIDE)) for y in range(SIDE))
        yard.write_text("\n".join(lines))
        walkers.write_text("".join(f"{a[0]} {a[1]} {b[0]} {b[1]}\n" for a, b in beats))
        crowd.write_text(json.dumps(scenario(beats)))

        detour = timed(built("detour_crowd"), yard, walkers, TICKS).json()
        ours = fastest(PROGRAM, "run", crowd, "--ticks", TICKS, "--no-record").cpu_seconds
        timed(PROGRAM, "run", crowd, "--ticks", TICKS, "-o", folder / "crowd.db")
        query = (
            "select count(*) from node_events where event = 'success' and node in ('Far', 'Near')"
        )
        arrivals = int(
            timed(PROGRAM, "sql", folder / "crowd.db", query, "--csv").output.split()[-1]
        )

    ratio, updates = detour["seconds"] / ours, WALKERS * TICKS
    yield Row(
        f"{WALKERS:,} walkers avoiding, an agent-tick",
        duration(ours / updates),
        f"DetourCrowd {duration(detour['seconds'] / updates)} ({times(ratio)})",
        f"{times(15)} DetourCrowd",
        ratio >= 15,
    )
    yield Row("the same, arrivals", f"{arrivals:,}", f"DetourCrowd {detour['arrivals']:,}")
