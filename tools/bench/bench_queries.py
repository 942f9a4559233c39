"""An analyst's queries through `tickfray sql`, beside the release; and `sweep --keep`."""

import pathlib
import re
from collections.abc import Iterator

import release
import town
from harness import PROGRAM, SCENARIOS, Row, duration, fastest, scratch, shared, timed, times

QUICK_QUERIES = 4  # the first so many have a time to keep to, and the rest a ratio
QUICK_SECONDS = 0.2
RATIO = 4


def query_rows(folder: pathlib.Path) -> Iterator[Row]:
    text = shared("workloads/queries.sql").read_text("utf-8")
    old, new = folder / "old.db", folder / "new.db"
    timed(release.program(), "run", town.scenario(), "-o", old)
    timed(PROGRAM, "run", town.scenario(), "-o", new)
    for place, (title, query) in enumerate(re.findall(r"^-- (.*)\n(select.*)$", text, re.M)):
        ours = [fastest(PROGRAM, "sql", file, query, "--csv", times=2) for file in (old, new)]
        peer = timed(release.program(), "sql", old, query, "--csv")
        if sorted(ours[0].output.splitlines()) != sorted(peer.output.splitlines()):
            raise RuntimeError(f"{query} gave other rows than the release")
        seconds = max(run.cpu_seconds for run in ours)
        ratio, quick = peer.cpu_seconds / seconds, place < QUICK_QUERIES
        yield Row(
            f"SQL, {title[0].lower()}{title[1:]}, CPU",
            duration(seconds),
            f"the release {duration(peer.cpu_seconds)} ({times(ratio)})",
            duration(QUICK_SECONDS) if quick else times(RATIO),
            seconds <= QUICK_SECONDS if quick else ratio >= RATIO,
        )


def rows() -> Iterator[Row]:
    with scratch() as folder:
        sweep = [PROGRAM, "sweep", SCENARIOS / "skirmish.json", "--seeds", 100, "--force"]
        bare = fastest(*sweep, "-o", folder / "sweep.db").cpu_seconds
        kept = fastest(*sweep, "--keep", "events,transitions", "-o", folder / "sweep.db")
        slowdown = f"{times(kept.cpu_seconds / bare)} the time"
        yield Row("a sweep that keeps events and transitions, CPU", slowdown)
        yield from query_rows(folder)
