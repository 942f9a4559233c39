"""The table in docs/limits.md is held against the constants in the source."""

import re

from support.program import ROOT

UNITS = {"KiB": 1 << 10, "MiB": 1 << 20}
# Named like limits, but no input can pass them before it passes another, or they refuse nothing.
INTERNAL = {
    "JSON_MAX_BYTES",
    "MAX_HAZARDS",
    "MAX_OBSTACLES",
    "MAX_SLOTS",
    "SUGGESTION_MAX_LENGTH",
}


def source(pattern):
    return "\n".join(path.read_text() for path in (ROOT / "src").rglob(pattern))


def stated_limits():
    page = (ROOT / "docs" / "limits.md").read_text()
    rows = re.findall(r"\| ([\d,.]+(?: to [\d,.]+)?) ?(\w*) \| `(\w+)` \|$", page, re.MULTILINE)
    assert len(rows) == page.count("\n|") - 2
    return {
        name: [float(end.replace(",", "")) * UNITS.get(unit, 1) for end in numbers.split(" to ")]
        for numbers, unit, name in rows
    }


def defined_value(code, name):
    """A constant's value, or a range's two ends."""
    for macro, number in re.findall(r"#define (TERRAIN_(?:LEAST|MOST)_\w+) (.+)", code):
        code = code.replace(macro, number)
    arithmetic = r"[\d.e <*]+"
    (found,) = re.findall(
        rf"{name}(?<!\w{name})(?: = \{{([^}}]*)\}}|(?: =)? (\d{arithmetic}|\d))", code
    )
    return [float(eval(part)) for part in "".join(found).split(",")]


def test_each_stated_limit_is_the_one_in_the_code():
    code = source("*.[ch]")
    stated = stated_limits()
    assert stated == {name: defined_value(code, name) for name in stated}


def test_each_limit_in_a_header_is_stated():
    named = set(re.findall(r"\b((?:[A-Z_]+_)?MAX_[A-Z_]+)(?: =)? \d", source("*.h")))
    assert named - INTERNAL - set(stated_limits()) == set()
