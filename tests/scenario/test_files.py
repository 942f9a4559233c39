"""Scenarios as people save them, and the files that they name."""

import codecs
import json

import pytest

from support.checking import check, only_error
from support.program import record, tickfray, tickfray_json, write_scenario

CLEAN = json.dumps(
    {
        "description": "Text with // and /* in it, and a , ] too",
        "duration": 1,
        "map": {"rows": ["....", "...."]},
        "types": {
            "衛兵": {
                "stats": {"größe": 1.5},
                "blackboard": {"Цель": "point"},
                "tree": {
                    "type": "sequence",
                    "children": [
                        {"type": "find_point", "key": "Цель", "radius": "größe"},
                        {"type": "move_to", "to": "Цель"},
                    ],
                },
            }
        },
        "agents": [{"name": "O'Brien 🙂", "type": "衛兵", "at": [0.5, 0.5]}],
        "timeline": [
            {
                "tick": 30,
                "command": "act",
                "agent": "O'Brien 🙂",
                "action": {"type": "turn_to", "target": "O'Brien 🙂"},
            }
        ],
    },
    indent=2,
    ensure_ascii=False,
)

SAVED = {
    "comments": CLEAN.replace("{\n", '{ // "a", é\n /* b\n * c */').encode() + b"// Latin-1: \xe9",
    "trailing commas": CLEAN.replace("\n  ]", ",\n  ]").replace("\n}", ", /**/\n}").encode(),
    "byte order mark": codecs.BOM_UTF8 + CLEAN.encode(),
    "CRLF": CLEAN.replace("\n", "\r\n").encode(),
    "UTF-16 LE": codecs.BOM_UTF16_LE + CLEAN.replace("\n", "\r\n").encode("utf-16-le"),
    "UTF-16 BE": codecs.BOM_UTF16_BE + CLEAN.encode("utf-16-be"),
    "escapes": json.dumps(json.loads(CLEAN)).encode(),
    "sorted keys": json.dumps(json.loads(CLEAN), sort_keys=True).encode(),
}


def hash_of(path, *words):
    return tickfray_json("run", path, "--no-record", *words)["hash"]


@pytest.mark.parametrize("way", SAVED)
def test_however_it_is_saved_it_gives_the_clean_files_hash(tmp_path, way):
    (tmp_path / "clean.json").write_text(CLEAN, encoding="utf-8")
    (tmp_path / "saved.json").write_bytes(SAVED[way])
    assert hash_of(tmp_path / "saved.json") == hash_of(tmp_path / "clean.json")


@pytest.mark.parametrize(
    ("text", "column", "cause"),
    [
        ('{"duration": 2,5}', 16, "decimal comma"),
        ("{“name”: 1}", 2, "curly quotes"),
        ('{"name": "a”, "seed": 1}', 16, "curly quotes"),
        ("{'name': 1}", 2, "single quotes"),
        ("{name: 1}", 2, "key in double quotes"),
        ('{"name": gate}', 10, "double quotes"),
        ('{"stop_when": True}', 15, "lower case"),
        ('{"seed": 1 "name": "a"}', 12, "expected ','"),
        ('{"seed" = 1}', 9, "':'"),
        ('{"seed":\u00a01}', 9, "no-break space"),
        ('{"duration": .5}', 14, "written like"),
        ('{"duration": 1e999}', 14, "too large"),
        ('{"include": "lib\\guards.json"}', 17, "backslash"),
        ('{"seed": 1} # why', 13, "begins with //"),
        ('{"agents": [}', 13, "expected a value"),
        ('{"agents": [{}', 15, "before the ']'"),
        ('{"seed": 1 /* ', 12, "never closed"),
        ('{"seed": 1, "seed": 2}', 13, "duplicate key 'seed'"),
        (b'{"name": "caf\xe9"}', 14, "not UTF-8"),
        ("", 1, "empty"),
    ],
)
def test_a_near_miss_is_named(tmp_path, text, column, cause):
    error = only_error(tmp_path, text)
    assert cause in error["message"]
    assert (error["line"], error["column"]) == (1, column)


def test_includes_are_found_beside_their_includer_and_read_once(tmp_path):
    shelf = tmp_path / "my library"
    shelf.mkdir()
    write_scenario(shelf, {"params": {"a": 1, "b": 1}, "types": {"base": {}}}, "base.json")
    write_scenario(shelf, {"include": "base.json", "types": {"x": {"extends": "base"}}}, "x.json")
    scenario = {
        "include": ["my library\\x.json", "./my library/../my library/base.json"],
        "params": {"b": 2},
        "duration": 0,
        "agents": [{"type": "x", "at": ["a", "b"]}],
    }
    assert record(tmp_path, scenario).rows("select x, y from agent_state") == [(1, 2)]


def test_an_include_cycle_is_spelled_out(tmp_path):
    write_scenario(tmp_path, {"include": "b.json"}, "a.json")
    write_scenario(tmp_path, {"include": "./a.json"}, "b.json")
    done = tickfray("check", "a.json", cwd=tmp_path, status=2)
    assert "b.json:1:13: include: include cycle: a.json -> b.json -> ./a.json" in done.stderr


@pytest.mark.parametrize(
    ("library", "file", "cause"),
    [
        ('{"types": {"a": {}}}', "scenario.json", "'a' is defined twice"),
        ('{"types": {"b": {"body": 1}}}', "library.json", "expected text"),
        ('{"agents": []}', "library.json", "belongs in the scenario itself"),
        ("{", "library.json", "ends before"),
    ],
)
def test_an_error_names_the_file_that_it_is_in(tmp_path, library, file, cause):
    (tmp_path / "library.json").write_text(library)
    error = only_error(tmp_path, {"include": ["library.json"], "types": {"a": {}}})
    assert error["file"] == str(tmp_path / file)
    assert cause in error["message"]


TILED = """<map orientation="orthogonal" width="3" height="2" tilewidth="8" tileheight="8">
<layer name="walls" width="3" height="2"><data encoding="csv">0,0,0,0,1,0</data></layer>
<objectgroup name="marks">
<object id="1" name="gate" x="4" y="12"><point/></object>
<object id="2" name="night round" x="4" y="4"><polyline points="0,0 16,0"/></object>
</objectgroup></map>"""


def test_a_recording_replays_without_the_files_that_it_was_loaded_from(tmp_path):
    (tmp_path / "yard.tmx").write_text(TILED)
    (tmp_path / "wing.txt").write_text("..\n.#\n")
    rounds = {"type": "walk_route", "waypoints": "night round"}
    write_scenario(tmp_path, {"types": {"guard": {"tree": rounds}}}, "library.json")
    scenario = {
        "include": "library.json",
        "params": {"delay": 1},
        "duration": 4,
        "map": {"file": "yard.tmx", "cell_size": 2, "origin": [10, 0]},
        "agents": [{"type": "guard", "at": "gate"}],
        "timeline": [{"tick": "delay", "command": "add_stage", "at": [13, 0], "file": "wing.txt"}],
        "stop_when": "agent('guard').position.x >= gate.x + 4",
    }
    run = record(tmp_path, scenario, "--set", "delay=7")
    track = run.rows("select x, y from agent_state order by tick")
    assert (track[0], track[-1]) == ((21, 3), (25, 1))
    ((tick, command),) = run.rows("select tick, command from commands where tick > 0")
    assert tick == 7
    assert json.loads(command) == {"command": "add_stage", "at": [13, 0], "rows": ["..", ".#"]}
    for name in ["yard.tmx", "wing.txt", "library.json", "scenario.json"]:
        (tmp_path / name).unlink()
    tickfray("replay", run.path)


def test_an_authors_name_shadows_a_built_in_one(tmp_path):
    kind = {
        "stats": {"time": 5},
        "blackboard": {
            "speed": {"type": "text", "initial": "'slow'"},
            "Seen": {"type": "number", "initial": "time + radius"},
        },
    }
    scenario = {"params": {"radius": 10}, "types": {"a": kind}, "agents": [{"type": "a"}]}
    run = record(tmp_path, {**scenario, "duration": 0})
    assert dict(run.rows("select key, value from blackboard")) == {"speed": "slow", "Seen": 15}


def test_every_object_may_have_a_description(tmp_path):
    note = {"description": "why"}
    tree = {"type": "idle", "decorators": [{"type": "invert", **note}], **note}
    scenario = {
        "$schema": "x",
        "types": {"a": {"tree": tree, **note}},
        "map": {"places": {}, **note},
    }
    assert check(tmp_path, scenario)["errors"] == []


def test_the_starter_passes_its_own_expectations_and_is_never_overwritten(tmp_path):
    path = tmp_path / "first try.json"
    tickfray("new", path)
    tickfray("check", "--strict", path)
    tickfray("test", path, "--seeds", 20, cwd=tmp_path)
    path.write_text("mine")
    assert "exists already" in tickfray("new", path, status=2).stderr
    assert path.read_text() == "mine"
