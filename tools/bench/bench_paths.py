"""Path search on the Moving AI maps, beside a plain A* and libtcod."""

from collections.abc import Iterable, Iterator

from harness import Row, built, duration, geometric_mean, shared, timed, times

GAME_MAPS = ("arena", "den312d", "den520d", "brc202d", "AR0011SR", "Aftershock", "Berlin_0_256")
MADE_UP_MAPS = ("16room_000", "random512-20-0")

Timing = dict[str, float]


def measure(name: str, *radii: str) -> Timing:
    files = (shared(f"data/movingai/{name}.{kind}") for kind in ("map", "map.scen"))
    return dict(timed(built("paths"), *files, *radii).json())


def mean(timings: Iterable[Timing]) -> Timing:
    timings = list(timings)
    return {key: geometric_mean(timing[key] for timing in timings) for key in timings[0]}


def compared(work: str, ours: float, astar: float, target: float, libtcod: float = 0) -> Row:
    peers = f"A* {duration(astar)} ({times(astar / ours)})"
    if libtcod:
        peers += f", libtcod {duration(libtcod)} ({times(libtcod / ours)})"
    return Row(work, duration(ours), peers, f"{times(target)} A*", astar / ours >= target)


def rows() -> Iterator[Row]:
    timings = {name: measure(name) for name in (*GAME_MAPS, *MADE_UP_MAPS)}
    games = mean(timings[name] for name in GAME_MAPS)
    work = "a path, mean of game and city maps"
    yield compared(work, games["ours"], games["astar"], 20, games["libtcod"])
    yield Row("the same, straightened for a walker", duration(games["walker"]))
    for name, timing in timings.items():
        yield compared(f"a path on {name}", timing["ours"], timing["astar"], 1, timing["libtcod"])
    worst = min(timings.values(), key=lambda timing: timing["short_astar"] / timing["short_ours"])
    yield compared("a short path, on our worst map", worst["short_ours"], worst["short_astar"], 1)
    slowest_edit = max(timing["edit"] for timing in timings.values())
    yield Row("a cell edited, on our worst map", duration(slowest_edit))
    yield from terrain_rows()


def terrain_rows() -> Iterator[Row]:
    patchy = mean(measure(name, "3", "12") for name in GAME_MAPS)
    work = "a path, with a quarter of the floor in dearer patches 6 to 24 cells across"
    yield compared(work, patchy["ours"], patchy["astar"], 5)
    yield Row("the same, straightened for a walker", duration(patchy["walker"]))
    speckled = mean(measure(name, "1", "3") for name in GAME_MAPS)
    yield compared("the same in specks 2 to 6 across", speckled["ours"], speckled["astar"], 1)
