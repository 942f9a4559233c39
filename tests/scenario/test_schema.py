"""The JSON Schema, as a real validator reads it."""

import json
import re

import pytest

from support.checking import guard_with
from support.program import SCENARIOS, SHARED, needs_shared, tickfray

jsonschema = pytest.importorskip("jsonschema")

TEXT = r'("(?:\\.|[^"\\])*")'


def read_leniently(path):
    text = re.sub(TEXT + r"|//[^\n]*|/\*.*?\*/", r"\1", path.read_text("utf-8"), flags=re.DOTALL)
    return json.loads(re.sub(TEXT + r"|,(?=\s*[]}])", r"\1", text))


@pytest.fixture(scope="module")
def validator():
    schema = json.loads(tickfray("schema").stdout)
    kind = jsonschema.validators.validator_for(schema)
    kind.check_schema(schema)
    return kind(schema)


def test_it_accepts_every_example_and_the_starter(validator, tmp_path):
    tickfray("new", tmp_path / "starter.json")
    for path in [*SCENARIOS.rglob("*.json"), tmp_path / "starter.json"]:
        validator.validate(read_leniently(path))


@needs_shared
def test_it_accepts_every_shared_scenario(validator):
    for path in [*SHARED.glob("cases/*/*.json"), *SHARED.glob("workloads/*.json")]:
        validator.validate(read_leniently(path))


@pytest.mark.parametrize(
    "scenario",
    [
        guard_with(durration=1),
        guard_with(tick_rate=0),
        guard_with({"type": "selecter"}),
        guard_with({"type": "wait"}),
        guard_with({"type": "sequence", "children": [{"type": "idle", "seconds": 1}]}),
        guard_with({"type": "idle", "services": [{"type": "idle"}]}),
        guard_with({"type": "idle", "decorators": [{"type": "force", "result": "win"}]}),
        guard_with(guard={"blackboard": {"Key": "integer"}}),
        guard_with(guard={"stats": {"evasion_rate": 2}}),
        guard_with(timeline=[{"tick": 1, "command": "teleport", "agent": "guard", "to": [1]}]),
    ],
)
def test_it_refuses_what_the_loader_does(validator, scenario):
    assert validator.is_valid(guard_with({"type": "idle"}))
    assert not validator.is_valid(scenario)


def test_every_field_is_described(validator):
    def fields(schema):
        if isinstance(schema, dict) and schema.get("additionalProperties") is False:
            yield from schema["properties"].items()
        parts = schema.values() if isinstance(schema, dict) else schema
        for part in parts:
            if isinstance(part, (dict, list)):
                yield from fields(part)

    found = list(fields(validator.schema))
    assert {"tick_rate", "aborts", "windup", "boresight"} <= {name for name, _ in found}
    assert [name for name, field in found if not field.get("description")] == []


def test_it_has_only_the_keywords_of_its_draft(validator):
    """A strict validator, such as Ajv by default, refuses any other."""

    def keywords(schema):
        if isinstance(schema, list):
            return set().union(*map(keywords, schema))
        if not isinstance(schema, dict):
            return set()
        named = ("properties", "patternProperties", "definitions")
        data = ("default", "const", "enum", "examples")
        parts = [[*v.values()] if k in named else v for k, v in schema.items() if k not in data]
        return set(schema) | keywords(parts)

    assert (
        {"$ref", "minimum"} < keywords(validator.schema) <= {*validator.META_SCHEMA["properties"]}
    )
