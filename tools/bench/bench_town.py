"""The town, not recorded: beside Mesa, on two threads, and ten times as large."""

import json
import pathlib
import shutil
from collections.abc import Iterator

import town
from harness import (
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


def speed_rows(seconds: float, final_hash: str) -> Iterator[Row]:
    speed = town.TICKS / town.TICK_RATE / seconds
    work = f"town, {town.AGENTS:,} agents, one thread"
    yield Row(work, f"{times(speed)} real time", "", times(10), speed >= 10)
    threaded = fastest(*town.command("--no-record", "--threads", 2))
    if threaded.json()["hash"] != final_hash:
        raise RuntimeError("two threads gave another hash than one")
    gain = seconds / threaded.seconds
    yield Row("town, two threads", f"{times(gain)} one thread", "", times(1.5), gain >= 1.5)


def write_tiled_town(folder: pathlib.Path) -> pathlib.Path:
    rows = [row * TILES_ACROSS for row in town.map_rows()] * TILES_DOWN
    (folder / "tiled.map").write_text("\n".join(rows))
    scenario = json.loads(town.scenario().read_text()) | {"map": {"file": "tiled.map"}}
    (folder / "tiled.json").write_text(json.dumps(scenario))
    return folder / "tiled.json"


def scale_rows(folder: pathlib.Path) -> Iterator[Row]:
    file, agents = write_tiled_town(folder), town.AGENTS * SCALE
    large = town.command("--no-record", ticks=SCALED_TICKS, file=file, scale=SCALE)
    small = fastest(*town.command("--no-record", ticks=SCALED_TICKS)).seconds / town.AGENTS
    run, peak = with_peak_bytes(*large)
    cost, size = run.seconds / agents, peak / agents
    ours = f"{duration(cost / SCALED_TICKS)}, {times(cost / small)} the town's"
    yield Row(f"{agents:,} agents, an agent-tick", ours, "", times(2), cost <= 2 * small)
    yield Row("the same, memory an agent", f"{figure(size)} bytes", "", "2,000", size < 2000)


def mesa_rows(folder: pathlib.Path, ours: float) -> Iterator[Row]:
    if not (ROOT / MESA_READY).exists() and not shutil.which("micromamba"):
        raise Skipped("micromamba, which installs Mesa, is absent")
    python = make(MESA_READY).parent / "bin" / "python"
    (folder / "town.map").write_text("\n".join(town.map_rows()))
    model = python, ROOT / "tools" / "bench" / "town_in_mesa.py", folder / "town.map"
    for spaces, flags in (("one space", ["--one-space"]), ("a space a team", [])):
        mesa = timed(*model, town.GUARDS, town.HEROES, MESA_TICKS, *flags).json()["seconds"]
        peer = f"Mesa, {spaces}, {duration(mesa)} ({times(mesa / ours)})"
        yield Row(
            "town, an agent-tick", duration(ours), peer, f"{times(25)} Mesa", mesa >= 25 * ours
        )


def rows() -> Iterator[Row]:
    alone = fastest(*town.command("--no-record"))
    yield from speed_rows(alone.seconds, alone.json()["hash"])
    with scratch() as folder:
        yield from scale_rows(folder)
        yield from mesa_rows(folder, alone.cpu_seconds / (town.AGENTS * town.TICKS))
