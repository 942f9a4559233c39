"""An analyst's queries through `tickfray sql`, beside the file's own views; and `sweep --keep`."""

import re
from collections.abc import Iterator

import town
from harness import PROGRAM, SCENARIOS, Row, duration, fastest, scratch, shared, timed, times

QUICK_QUERIES = 4  # the first so many have a time to keep to, and the rest a ratio
QUICK_SECONDS = 0.2
RATIO = 4


def rows() -> Iterator[Row]:
    text = shared("workloads/queries.sql").read_text("utf-8")
    with scratch() as folder:
        file = folder / "town.db"
        timed(PROGRAM, "run", town.scenario(), "-o", file)
        for place, (title, query) in enumerate(re.findall(r"^-- (.*)\n(select.*)$", text, re.M)):
            by_views = re.sub(r"\b(agent_state|blackboard|events)\b", r"main.\1", query)
            ours = fastest(PROGRAM, "sql", file, query, "--csv", times=2)
            peer = timed(PROGRAM, "sql", file, by_views, "--csv")
            if sorted(ours.output.splitlines()) != sorted(peer.output.splitlines()):
                raise RuntimeError(f"{query} gave other rows than the views")
            seconds, ratio = ours.cpu_seconds, peer.cpu_seconds / ours.cpu_seconds
            quick = place < QUICK_QUERIES
            yield Row(
                f"SQL, {title[0].lower()}{title[1:]}, CPU",
                duration(seconds),
                f"the views {duration(peer.cpu_seconds)} ({times(ratio)})",
                duration(QUICK_SECONDS) if quick else times(RATIO),
                seconds <= QUICK_SECONDS if quick else ratio >= RATIO,
            )

        sweep = [PROGRAM, "sweep", SCENARIOS / "skirmish.json", "--seeds", 100, "--force"]
        bare = fastest(*sweep, "-o", folder / "sweep.db").cpu_seconds
        kept = fastest(*sweep, "--keep", "events,transitions", "-o", folder / "sweep.db")
        slowdown = f"{times(kept.cpu_seconds / bare)} the time"
        yield Row("a sweep that keeps events and transitions, CPU", slowdown)
