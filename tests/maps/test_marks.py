"""Terrain's marks in each format, as a scenario gives them."""

import json

import pytest

from support import levels, tiled
from support.program import record, tickfray, tickfray_json

MUD = {"id": 1, "properties": tiled.properties(soft=True)}
DOOR = tiled.object_layer("things", {"name": "door", "x": 48, "y": 0, "width": 16, "height": 16})
TILED = tiled.tiled_map(
    4,
    1,
    tiled.tile_layer("ground", ["1121"]),
    tiled.tile_layer("walls", ["1..1"]),
    DOOR,
    tilesets=[{"firstgid": 1, "tiles": [MUD]}],
)
LDTK = levels.ldtk_project(
    levels.ldtk_level("First", levels.int_grid("Walls", ["1"])),
    levels.ldtk_level("Second", levels.int_grid("Walls", ["1.23"])),
)
GODOT = levels.godot_scene(
    levels.godot_layer("Ground", ["0020"], tile_set='SubResource("Set")'),
    levels.godot_layer("Walls", ["0..0"]),
    levels.godot_layer("Doors", ["...0"]),
    resources=levels.inner_tile_set(),
)
PICTURE = levels.png([[(0, 0, 0), (255, 255, 255), (64, 32, 0), (255, 255, 0)]])


def scenario_of(folder, contents, terrain, **more):
    text = json.dumps(contents) if isinstance(contents, dict) else contents
    (folder / "level").write_bytes(text.encode() if isinstance(text, str) else text)
    kinds = {name: {"mark": mark} for name, mark in terrain.items()}
    scenario = {"duration": 0.1, "map": {"file": "level", "terrain": kinds, **more}}
    (folder / "level.json").write_text(json.dumps(scenario))
    return folder / "level.json"


def kinds_of(path):
    found = tickfray_json("map", path)
    names = {symbol: name for name, symbol in found["terrain"].items()}
    return " ".join(names[cell] for row in found["rows"] for cell in row)


@pytest.mark.parametrize(
    ("contents", "mud", "door", "more"),
    [
        ("#.≈+", "≈", "+", {}),
        ("@.ST", "S", "T", {}),
        ("type octile\nheight 1\nwidth 4\nmap\nTG~+", "~", "+", {}),
        ("9,0,2,-3", ["~", "Mud", 2], -3, {}),
        ("9,-1,0,3", 0, 3, {}),
        (PICTURE, "#402000", ["D", "#FF0"], {}),
        (TILED, ["~", "soft"], "object:door", {}),
        (LDTK, 2, "Walls:3", {"level": "Second"}),
        (GODOT, "ground=mud", "Doors", {}),
    ],
    ids=range(9),
)
def test_every_format_marks_terrain_and_a_recording_needs_no_file(
    tmp_path, contents, mud, door, more
):
    path = scenario_of(tmp_path, contents, {"mud": mud, "door": door}, **more)
    assert kinds_of(path) == "wall floor mud door"
    tickfray("check", "--strict", path)
    run = record(tmp_path, json.loads(path.read_text()))
    (tmp_path / "level").unlink()
    tickfray("replay", run.path)


@pytest.mark.parametrize(
    ("contents", "terrain", "kinds"),
    [
        ("X#.", {"wall": "X"}, "wall wall floor"),
        (" #.", {"wall": " "}, "wall wall floor"),
        ("~.", {"mud": "~"}, "mud floor"),
        ("5,1,0", {"wall": 5}, "wall floor floor"),
        ("5,1,0", {"floor": 1}, "wall floor floor"),
        (TILED, {"mud": "ground"}, "mud mud mud mud"),
        (TILED, {"wall": "walls", "mud": "ground", "ice": "soft"}, "wall mud ice wall"),
        (TILED, {"wall": "soft"}, "floor floor wall floor"),
        (TILED, {"wall": "X"}, "wall floor floor wall"),
    ],
    ids=range(9),
)
def test_wall_and_floor_may_have_marks_of_their_own(tmp_path, contents, terrain, kinds):
    assert kinds_of(scenario_of(tmp_path, contents, terrain)) == kinds


@pytest.mark.parametrize(
    ("contents", "terrain", "warning"),
    [
        (
            TILED,
            {"mud": "sofft"},
            "'sofft', the mark of 'mud', picks nothing; did you mean 'soft'?",
        ),
        (PICTURE, {"mud": "#402001"}, "no pixel is '#402001'"),
        (LDTK, {}, "the first of its 2 levels"),
        ("#~g", {"mud": "~"}, "read as floor: 'g';"),
    ],
    ids=range(4),
)
def test_what_was_assumed_is_said_by_check_run_and_test(tmp_path, contents, terrain, warning):
    path = scenario_of(tmp_path, contents, terrain)
    assert warning in tickfray("check", path).stderr
    assert warning in tickfray("run", path, "--no-record").stderr
    assert warning in tickfray("test", path).stderr


def test_path_goes_by_a_scenarios_terrain_and_a_files_level(tmp_path):
    terrain = {"mud": {"mark": "~", "cost": 5}}
    (tmp_path / "a.json").write_text(json.dumps({"map": {"rows": [".~."], "terrain": terrain}}))
    assert tickfray("path", tmp_path / "a.json", 0, 0, 2, 0).stdout == "6\n"
    assert "in its `map`" in tickfray("map", tmp_path / "a.json", "--walls", "x", status=2).stderr
    (tmp_path / "a.ldtk").write_text(json.dumps(LDTK))
    words = ["--level", "Second", "--walls", "1", "--walls", "3"]
    assert tickfray("path", tmp_path / "a.ldtk", 1, 0, 2, 0, *words).stdout == "1\n"


def test_a_misspelt_kind_does_not_pass_a_test_in_silence(tmp_path):
    scenario = {
        "duration": 0.1,
        "params": {"x": 0},
        "map": {"rows": ["~"], "terrain": {"mud": {"mark": "~"}}},
        "expect": [{"never": "terrain(point(x, 0)) == 'mudd'"}],
    }
    (tmp_path / "a.json").write_text(json.dumps(scenario))
    for words in [], ["--set", "x=0.5"]:
        assert tickfray("test", tmp_path, *words).stderr.count("did you mean 'mud'?") == 1


@pytest.mark.parametrize(
    ("contents", "used", "unused"),
    [("#.", "#", "x"), ("0,1", 1, 7), (PICTURE, "#000", "#001")],
    ids=range(3),
)
def test_walls_that_mark_no_cell_are_reported(tmp_path, contents, used, unused):
    def warnings(walls):
        return tickfray("check", scenario_of(tmp_path, contents, {}, walls=walls)).stderr

    assert f"'{unused}' marks no cell, so there are no walls" in warnings(unused)
    assert warnings([unused, used]) == warnings("none") == ""
