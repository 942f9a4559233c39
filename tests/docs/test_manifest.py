"""The manual's table of events says what the journal's manifest does."""

import json
import os
import re
import shlex
import subprocess

from support.program import ROOT

# The manifest as lines of JSON: [name, whether it is an event, field, ...].
READER = """
#define FIELD(name, ...) , name
#define FIELD_IF(condition, name, ...) , name
#define FIELDS(...) __VA_ARGS__
#define TOPIC(NAME, id, name, fields, ...) [name, #__VA_ARGS__ fields],
#include "world/journal/manifest.def"
"""


def events_of_manifest():
    command = [*shlex.split(os.environ.get("CC", "cc")), "-E", "-P", "-I", ROOT / "src", "-"]
    rows = json.loads(f"[{subprocess.check_output(command, input=READER, text=True)} null]")
    return {name: set(fields) for name, rest, *fields in rows[:-1] if ".sentence" in rest}


def events_of_manual():
    table = (ROOT / "docs/sql.md").read_text().split("| event `kind` |")[1].split("\n\n")[0]
    events = {}
    for row in table.splitlines()[2:]:
        _, kinds, _, _, data, _ = row.split("|")
        for kind in re.findall(r"`(\w+)`", kinds):
            events[kind] = set(re.findall(r"`(\w+)`", data.split(":")[0]))  # values follow a colon
    return events


def test_the_table_has_every_event_and_every_field():
    assert "death" in events_of_manifest()
    assert events_of_manual() == events_of_manifest()
