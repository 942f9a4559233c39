"""docs/actions.md against the program's own table of actions, as `tickfray schema` prints it."""

import json
import re

import pytest

from support.program import ROOT, tickfray

PAGE = (ROOT / "docs" / "actions.md").read_text(encoding="utf-8")
SECTIONS = dict(re.findall(r"^### `(\w+)`\n(.*?)(?=^##|\Z)", PAGE, re.MULTILINE | re.DOTALL))


@pytest.fixture(scope="module")
def definitions():
    return json.loads(tickfray("schema").stdout)["definitions"]


def kinds(definition):
    cases = definition["allOf"]
    return {case["if"]["properties"]["type"]["const"]: case["then"] for case in cases}


def test_the_index_has_every_action_and_each_has_a_section_or_is_in_the_air(definitions):
    rows = dict(re.findall(r"^\| \[.*\]\((.*)\) \| (.*) \|$", PAGE, re.MULTILINE))
    listed = set(re.findall(r"`(\w+)`", " ".join(rows.values())))
    assert listed == set(kinds(definitions["action"]))
    assert set(SECTIONS) == listed - set(re.findall(r"`(\w+)`", rows["air.md"]))


def test_each_section_has_its_actions_fields_and_says_if_it_is_instant(definitions):
    actions = kinds(definitions["action"])
    common = set(actions["idle"]["properties"])
    for name, text in SECTIONS.items():
        defaults = dict(re.findall(r"^\| `(\w+)` \|(.*?)\|", text, re.MULTILINE))
        assert set(defaults) == set(actions[name]["properties"]) - common, name
        required = {field for field, default in defaults.items() if default == " required "}
        assert required == set(actions[name].get("required", [])), name
        assert text.startswith("\nInstant") == (name in kinds(definitions["instant_action"])), name
