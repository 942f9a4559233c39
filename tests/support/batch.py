"""Small scenarios whose outcomes follow from their text, for `run`, `test` and `sweep`."""

import contextlib
import os
import sqlite3
import subprocess
import time

from support.program import PROGRAM
from support.stage import agent, command, node, once, wait


def bleeding(**parts):
    """Ten ticks, in which `a` has 100 hp until tick 2, 90 until tick 4, 80, and 70 at the last."""
    return {
        "name": "bleeding",
        "tick_rate": 10,
        "duration": 1,
        "params": {"blow": 10},
        "types": {"victim": {"team": "red"}, "bystander": {"team": "blue"}},
        "agents": [agent("b", "victim", 5), agent("a", "victim"), agent("c", "bystander", 9)],
        "timeline": [command(tick, "damage", "a", amount="blow") for tick in (2, 4, 10)],
        **parts,
    }


def dice(**parts):
    """One tick. Each seed gives `a` a Roll between 0 and 1."""
    roll = {"Roll": {"type": "number", "initial": "random(0, 1)"}}
    return {
        "name": "dice",
        "seed": 40,
        "tick_rate": 10,
        "duration": 0.1,
        "params": {"gain": 1, "chance": 0.5, "extras": 1, "label": "plain", "loud": False},
        "types": {"die": {"blackboard": roll}, "extra": {}},
        "agents": [agent("a", "die"), agent("extra", "extra", 9, count="extras")],
        "metrics": {"score": "gain * agent('a').Roll", "lucky": "agent('a').Roll < chance"},
        **parts,
    }


def swarming(**parts):
    """In tick 3 each of a `brood` slows `a`, by default with more effects than an agent holds."""
    lay = node("spawn", "Lay", agent_type="moth", count="brood")
    cling = node("affect", "Cling", target="agent('a')", add={"speed": -1}, seconds=9)
    return {
        "tick_rate": 10,
        "duration": 1,
        "params": {"brood": 5000},
        "types": {"queen": {"tree": once(wait("Rest", 1), lay)}, "moth": {"tree": once(cling)}},
        "agents": [agent("a", "queen")],
        "metrics": {"moths": "count('moth')"},
        **parts,
    }


def rows(path, query="select * from runs order by run"):
    with contextlib.closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)) as database:
        return database.execute(query).fetchall()


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)


def count_runs(path):
    """Of a sweep that may not have begun yet."""
    return rows(path, "select count(*) from runs")[0][0] if path.exists() else 0


@contextlib.contextmanager
def running(*words, **options):
    """The program in the background. It is killed if the test leaves it running."""
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True, **options}
    with subprocess.Popen([PROGRAM, *map(str, words)], **options) as process:
        try:
            yield process
        finally:
            process.kill()


def shell(line, folder):
    """Runs a command that the program printed."""
    environment = {**os.environ, "PATH": f"{PROGRAM.parent}{os.pathsep}{os.environ['PATH']}"}
    return subprocess.run(
        line, shell=True, cwd=folder, env=environment, capture_output=True, text=True, check=False
    )
