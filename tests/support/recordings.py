"""What the tests of recordings share."""

import contextlib
import sqlite3

from support.program import SCENARIOS

GUARD = SCENARIOS / "guard.json"
# Files that only hold parts for others to include have no agents.
EXAMPLES = [
    path for path in sorted(SCENARIOS.rglob("*.json")) if '"agents"' in path.read_text("utf-8")
]


def hashes(run):
    return run.column("select hash from ticks order by tick")


def meta(run, key):
    return run.value("select value from meta where key = ?", key)


def tamper(path, statement, *values):
    """Changes a recording behind the program's back. Without values it may be a script."""
    with contextlib.closing(sqlite3.connect(path)) as database, database:
        if values:
            database.execute(statement, values)
        else:
            database.executescript(statement)
