"""Runs the built program as a user would."""

import json
import os
import pathlib
import sqlite3
import subprocess

import pytest

ROOT = pathlib.Path(__file__).resolve().parents[2]
PROGRAM = pathlib.Path(os.environ.get("TICKFRAY", ROOT / "build" / "tickfray"))
SCENARIOS = ROOT / "scenarios"
SHARED = ROOT.parent / "shared"
# A sanitizer reserves terabytes of addresses, and multiplies the memory that a process uses.
SANITIZED = "-fsanitize" in os.environ.get("TICKFRAY_CFLAGS", "")

needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="../shared is absent")


def tickfray(*words, status=0, **options):
    """The finished process, which must have exited with `status` unless that is None."""
    options.setdefault("timeout", 300)
    command = [PROGRAM, *map(str, words)]
    done = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    assert status in (None, done.returncode), f"exit {done.returncode}\n{done.stdout}{done.stderr}"
    return done


def tickfray_json(*words, **options):
    return json.loads(tickfray(*words, "--json", **options).stdout)


def write_scenario(folder, scenario, name="scenario.json"):
    path = folder / name
    path.write_text(json.dumps(scenario), encoding="utf-8")
    return path


class Recording:
    """A recording, read with Python's own SQLite."""

    def __init__(self, path):
        self.path = path
        self.database = sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)

    def rows(self, query, *values):
        return self.database.execute(query, values).fetchall()

    def column(self, query, *values):
        return [row[0] for row in self.rows(query, *values)]

    def value(self, query, *values):
        (only,) = self.column(query, *values)
        return only


def record(folder, scenario, *words, name="run.db"):
    """Runs a scenario, given as a path or a dict, and opens its recording."""
    if isinstance(scenario, dict):
        scenario = write_scenario(folder, scenario)
    tickfray("run", scenario, "-o", folder / name, *words)
    return Recording(folder / name)
