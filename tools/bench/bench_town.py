"""The town, beside the release and Mesa, on two threads, and ten times as large."""

import json
import pathlib
import shutil
from collections.abc import Iterator

import release
import town
from harness import (
    PROGRAM,
    ROOT,
    Row,
    Skipped,
    duration,
    fastest,
    figure,
    make,
    scratch,
    timed,
    times,
    with_peak_bytes,
)

MESA_READY = "build/tools/mesa/ready"
MESA_TICKS = 300
TILES_ACROSS, TILES_DOWN = 5, 2
SCALE = TILES_ACROSS * TILES_DOWN
SCALED_TICKS = 900


def speed_rows() -> Iterator[Row]:
    words = town.words("--no-record")
    yield release.race_row(
        f"town, {town.AGENTS:,} agents, one thread",
        lambda program: (program, *words),
        target=2,
        show=lambda seconds: f"{times(town.TICKS / town.TICK_RATE / seconds)} real time",
    )
    alone = town.unrecorded()
    threaded = fastest(PROGRAM, *town.words("--no-record", "--threads", 2), times=2)
    if threaded.json()["hash"] != alone.json()["hash"]:
        raise RuntimeError("two threads gave another hash than one")
    gain = alone.seconds / threaded.seconds
    yield Row("town, two threads", f"{times(gain)} one thread", "", times(1.5), gain >= 1.5)


def write_tiled_town(folder: pathlib.Path) -> pathlib.Path:
    rows = [row * TILES_ACROSS for row in town.map_rows()] * TILES_DOWN
    (folder / "tiled.map").write_text("\n".join(rows))
    scenario = json.loads(town.scenario().read_text()) | {"map": {"file": "tiled.map"}}
    (folder / "tiled.json").write_text(json.dumps(scenario))
    return folder / "tiled.json"


def scale_rows(folder: pathlib.Path) -> Iterator[Row]:
    file, agents = write_tiled_town(folder), town.AGENTS * SCALE
    bare = town.words("--no-record", ticks=SCALED_TICKS, file=file, scale=SCALE)
    flags = "--threads", 2, "-o", folder / "large.db"
    recorded = town.words(*flags, ticks=SCALED_TICKS, file=file, scale=SCALE)

    def each(seconds: float) -> str:
        return duration(seconds / agents / SCALED_TICKS)

    def record(program: pathlib.Path) -> float:
        seconds = timed(program, *recorded).seconds
        (folder / "large.db").unlink()
        return seconds

    work = f"{agents:,} agents, one thread, an agent-tick"
    yield release.race_row(work, lambda program: (program, *bare), 2.5, each)
    yield release.speed_row("the same, recorded, on two cores", record(PROGRAM), record, 3, each)
    size = with_peak_bytes(PROGRAM, *bare)[1] / agents
    work = "the same, not recorded, memory an agent"
    yield Row(work, f"{figure(size)} bytes", "", "2,000", size < 2000)


def mesa_row(folder: pathlib.Path) -> Row:
    if not (ROOT / MESA_READY).exists() and not shutil.which("micromamba"):
        raise Skipped("micromamba, which installs Mesa, is absent")
    python = make(MESA_READY).parent / "bin" / "python"
    (folder / "town.map").write_text("\n".join(town.map_rows()))
    model = python, ROOT / "tools" / "bench" / "town_in_mesa.py", folder / "town.map"
    mesa = timed(*model, town.GUARDS, town.HEROES, MESA_TICKS).json()["seconds"]
    ours = town.unrecorded().cpu_seconds / (town.AGENTS * town.TICKS)
    peer = f"Mesa {duration(mesa)} ({times(mesa / ours)})"
    return Row("town, an agent-tick", duration(ours), peer, f"{times(25)} Mesa", mesa >= 25 * ours)


def rows() -> Iterator[Row]:
    yield from speed_rows()
    with scratch() as folder:
        yield from scale_rows(folder)
        yield mesa_row(folder)
