"""Projects of the LDtk editor."""

import json

import pytest

from support.levels import entity, int_grid, ldtk_layer, ldtk_level, ldtk_project
from support.program import SHARED, needs_shared, tickfray, tickfray_json

YARD = ldtk_level("Yard", int_grid("Decor", ["1..", "..."]), int_grid("Walls", [".2.", "..1"]))
CELLAR = ldtk_level("Cellar", int_grid("Collisions", ["1.", ".."]))


def save(folder, document, name="world.ldtk"):
    (folder / name).parent.mkdir(exist_ok=True)
    (folder / name).write_text(json.dumps(document))
    return folder / name


def rows_of(path, *words):
    return " ".join(tickfray_json("map", path, *words)["rows"])


@needs_shared
def test_real_levels_of_ldtk_and_godot_give_their_known_walls():
    paths = [p for p in SHARED.glob("data/levels/*/*") if p.suffix in (".ldtk", ".tscn")]
    assert paths
    for path in paths:
        heading, *rows = (path.parent / "walls.txt").read_text().splitlines()
        found = tickfray_json("map", path)
        assert (found["rows"], "origin {} {}".format(*found["origin"])) == (rows, heading)


@pytest.mark.parametrize("layout", ["plain", "worlds", "separate files"])
def test_the_first_level_is_read_and_said_unless_one_is_chosen(tmp_path, layout):
    project = ldtk_project(YARD, CELLAR)
    if layout == "worlds":
        project = ldtk_project(worlds=[{"levels": [YARD]}, {"levels": [CELLAR]}])
    if layout == "separate files":
        for i, level in enumerate(project["levels"]):
            assert rows_of(save(tmp_path, level, f"world/{i}.ldtkl"))
            link = {"layerInstances": None, "externalRelPath": f"world/{i}.ldtkl"}
            project["levels"][i] = {**level, **link}
    path = save(tmp_path, project)
    done = tickfray("map", path)
    assert done.stdout == ".#.\n..#\n"
    assert "the first of its 2 levels is read, 'Yard'" in done.stderr
    assert "origin 0 0" in done.stderr
    done = tickfray("map", path, "--level", "Cellar")
    assert done.stdout == "#.\n..\n" and "warning" not in done.stderr
    assert "did you mean 'Cellar'?" in tickfray("map", path, "--level", "Celar", status=2).stderr


def test_values_are_picked_by_number_name_or_group(tmp_path):
    values = [{"value": 1, "identifier": "rock", "groupUid": 4}, {"value": 3, "groupUid": 4}]
    groups = [{"uid": 4, "identifier": "hard"}]
    defs = {"layers": [{"uid": 9, "intGridValues": values, "intGridValuesGroups": groups}]}
    level = ldtk_level("A", int_grid("Ground", ["123."], layerDefUid=9), int_grid("Fog", ["...1"]))
    path = save(tmp_path, ldtk_project(level, defs=defs))
    for rule, row in {"2": ".#..", "rock": "#...", "hard": "#.#.", "Fog:1": "...#"}.items():
        assert rows_of(path, "--walls", rule) == row
    assert "write 'Ground:1' or 'Fog:1'" in tickfray("map", path, "--walls", "1", status=2).stderr
    assert "layers: 'Ground', 'Fog'" in tickfray("map", path, status=2).stderr


def test_layers_of_other_sizes_are_brought_onto_the_walls_grid(tmp_path):
    tiles = ldtk_layer("Walls", "Tiles", 4, 2, size=8, gridTiles=[{"px": [24, 8]}])
    coarse = int_grid("Lake", ["1."], size=16)
    level = ldtk_level("A", tiles, coarse, int_grid("Collisions", ["..1.", "...."], size=8))
    path = save(tmp_path, ldtk_project(level))
    assert rows_of(path) == "..#. ...."
    assert rows_of(path, "--walls", "Collisions", "--walls", "Lake:1") == "###. ##.."
    assert rows_of(path, "--walls", "Walls") == ".... ...#"


def test_entities_are_places_and_may_be_walls(tmp_path):
    named = [{"__identifier": "Name", "__value": "front"}]
    entities = [
        entity("Player", 8, 32, __pivot=[0.5, 1]),
        entity("Door", 16, 0, width=32, fieldInstances=named),
    ]
    things = ldtk_layer("Things", "Entities", 3, 2, entityInstances=entities)
    path = save(tmp_path, ldtk_project(ldtk_level("A", things, int_grid("Walls", ["..."] * 2))))
    found = tickfray_json("map", path)
    assert found["rows"] == ["...", "..."]
    places = {place["name"]: place["points"] for place in found["objects"]}
    assert places == {"Player": [[0.5, 1.5]], "Door": [[2, 0.5]], "front": [[2, 0.5]]}
    assert rows_of(path, "--walls", "object:Door") == ".## ..."


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"intGridCsv": [1]}, "has 1 values for 2 by 1 cells"),
        ({"intGridCsv": [1, "a"]}, "intGridCsv[1]: this must be a number"),
        ({"intGridCsv": None}, "LDtk 0.8 or later"),
        ({"__gridSize": 0}, "at least 1"),
        ({"__cWid": 99999}, "over the limit"),
    ],
)
def test_a_damaged_layer_is_refused_with_its_place(tmp_path, change, cause):
    path = save(tmp_path, ldtk_project(ldtk_level("A", int_grid("Walls", ["1."]) | change)))
    message = tickfray("map", path, status=2).stderr
    assert f"{path}:1:" in message and cause in message
