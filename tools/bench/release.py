"""The released commit as a peer, built from the project's history."""

import functools
import os
import pathlib
from collections.abc import Callable, Sequence

from harness import BUILD, PROGRAM, ROOT, Row, Skipped, cpu_seconds_in_turns, timed, times

COMMIT = "8a746aaec63421cdbc0014bfe0bcd6e8a548156e"
FOLDER = BUILD / "release" / COMMIT[:7]

Measure = Callable[[pathlib.Path], float]  # a cost, of the program that it is given
Command = Callable[[pathlib.Path], Sequence[object]]  # likewise
Show = Callable[[float], str]


@functools.cache
def program() -> pathlib.Path:
    path = FOLDER / "build" / "tickfray"
    if path.exists():
        return path
    try:
        timed("git", "-C", ROOT, "cat-file", "-e", COMMIT)
    except (RuntimeError, FileNotFoundError):
        raise Skipped("the release is not in this copy's history") from None
    FOLDER.mkdir(parents=True, exist_ok=True)
    timed("git", "-C", ROOT, "archive", "--output", FOLDER / "source.tar", COMMIT)
    timed("tar", "-x", "-C", FOLDER, "-f", FOLDER / "source.tar")
    timed("make", "-C", FOLDER, f"-j{os.cpu_count()}", "BUILD=build", "build/tickfray")
    return path


def compare(ours: float, measure: Measure, show: Show) -> tuple[str, float | None]:
    """The cell for the peer, and its cost over ours unless it was skipped."""
    try:
        theirs = measure(program())
    except Skipped as reason:
        return f"skipped: {reason}", None
    return f"the release {show(theirs)} ({times(theirs / ours)})", theirs / ours


def speed_row(work: str, ours: float, measure: Measure, target: float, show: Show) -> Row:
    """For work that is to be `target` times as quick as in the release."""
    peer, ratio = compare(ours, measure, show)
    met = None if ratio is None else ratio >= target
    return Row(work, show(ours), peer, f"{times(target)} the release", met)


def race_row(work: str, command: Command, target: float, show: Show) -> Row:
    """The same for work on one thread, at which the two programs take turns."""
    try:
        ours, theirs = cpu_seconds_in_turns(command(PROGRAM), command(program()))
    except Skipped as reason:
        return Row(work, show(timed(*command(PROGRAM)).cpu_seconds), f"skipped: {reason}")
    return speed_row(work, ours, lambda _: theirs, target, show)
