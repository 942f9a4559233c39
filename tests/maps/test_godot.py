"""Scenes of Godot 4."""

import pytest

from support.levels import (
    ATLAS,
    TILE_SET,
    godot_layer,
    godot_scene,
    inner_tile_set,
    node,
    tile_data,
)
from support.program import tickfray, tickfray_json

INNER = {"tile_set": 'SubResource("Set")'}


def save(folder, text, name="level.tscn"):
    (folder / name).parent.mkdir(exist_ok=True)
    (folder / name).write_text(text)
    return folder / name


def places_of(found):
    return {place["name"]: place["points"][0] for place in found["objects"]}


def test_the_grid_holds_every_layer_and_the_named_one_is_the_walls(tmp_path):
    label = node("Sign", "Label", text='"a \\" [\n[node name=\\"x\\"]\n"', meta='{\n"a": [1]\n}')
    walls = node("Walls", "TileMapLayer", tile_map_data=tile_data(["0.", ".0"], as_numbers=True))
    path = save(tmp_path, godot_scene(godot_layer("Floor", ["000"], -2, -1), label, walls))
    found = tickfray_json("map", path)
    assert (found["origin"], found["rows"]) == ([-2, -1], ["....", "..#.", "...#"])


def test_the_only_layer_is_the_walls_but_of_two_one_must_be_named(tmp_path):
    rocks = godot_layer("Rocks", ["0.0"])
    assert tickfray("map", save(tmp_path, godot_scene(rocks))).stdout == "#.#\n"
    path = save(tmp_path, godot_scene(rocks, godot_layer("Sand", ["000"])))
    assert "layers: 'Rocks', 'Sand'" in tickfray("map", path, status=2).stderr


@pytest.mark.parametrize("is_external", [False, True])
def test_tiles_are_picked_by_shapes_custom_data_and_terrain(tmp_path, is_external):
    save(tmp_path, "config_version=5\n", "project.godot")
    save(tmp_path, f"[gd_resource format=3]\n{ATLAS}\n[resource]\n{TILE_SET}", "art/my set.tres")
    link = '[ext_resource type="TileSet" path="res://art/my set.tres" id="Set"]\n'
    layer = godot_layer("A", ["0123"], tile_set=f'{"Ext" if is_external else "Sub"}Resource("Set")')
    text = godot_scene(layer, resources=link if is_external else inner_tile_set())
    path = save(tmp_path, text, "levels/a.tscn")
    rules = {"shapes": ".#..", "hot": "..#.", "ground=mud": "..#.", "Deep water": "...#"}
    for rule, row in rules.items():
        assert tickfray_json("map", path, "--walls", rule)["rows"] == [row]


def test_markers_and_layers_are_placed_through_their_parents(tmp_path):
    nodes = [
        node("Map", "Node2D", position="Vector2(100, 0)", scale="Vector2(2, 2)"),
        godot_layer("Walls", ["0."], parent="Map", **INNER),
        godot_layer("Trees", ["0"], parent="Map", position="Vector2(16, 0)", **INNER),
        node("Gate", "Marker2D", position="Vector2(124, 8)"),
        node("Arm", "Node2D", "Map", position="Vector2(8, 0)", rotation=1.5707963),
        node("Tip", "Marker2D", "Map/Arm", position="Vector2(4, 0)"),
    ]
    text = godot_scene(*nodes, resources=inner_tile_set("tile_size = Vector2i(8, 8)"))
    found = tickfray_json("map", save(tmp_path, text), "--walls", "Walls", "--walls", "Trees")
    assert found["rows"] == ["#.#"]
    assert places_of(found) == {"Gate": [1.5, 0.5], "Tip": pytest.approx([1, 0.5])}


@pytest.mark.parametrize(("layout", "cell"), [(5, [1.5, 0.5]), (4, [0.5, 1.5])])
def test_a_marker_on_an_isometric_diamond_is_in_the_cell_that_it_is_drawn_on(
    tmp_path, layout, cell
):
    """Cell (0, 0) is centred on (32, 16), and the marker is on its neighbour below right."""
    tiles = inner_tile_set(f"tile_shape = 1\ntile_layout = {layout}\ntile_size = Vector2i(64, 32)")
    nodes = [godot_layer("A", ["0"], **INNER), node("M", "Marker2D", position="Vector2(64, 32)")]
    found = tickfray_json("map", save(tmp_path, godot_scene(*nodes, resources=tiles)))
    assert places_of(found) == {"M": cell}


def test_a_missing_tile_set_is_reported_and_matters_only_for_markers_and_tiles(tmp_path):
    nodes = [godot_layer("A", ["0"], tile_set='ExtResource("1")'), node("M", "Marker2D")]
    link = '[ext_resource type="TileSet" path="res://lost.tres" id="1"]\n'
    path = save(tmp_path, godot_scene(*nodes, resources=link))
    assert tickfray_json("map", path)["objects"] == []
    assert "Marker2Ds are left out" in tickfray("map", path).stderr
    assert "lost.tres: no such file" in tickfray("map", path, "--walls", "shapes", status=2).stderr


def shaped(lines):
    return godot_scene(godot_layer("A", ["0"], **INNER), resources=inner_tile_set(lines))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (shaped("tile_shape = 3"), "is hexagonal"),
        (shaped("tile_shape = 2"), "half-offset"),
        (shaped("tile_shape = 1"), "staggered isometric"),
        (shaped("tile_size = Vector2i(0, 4)"), "at least one pixel"),
        (godot_scene(node("A", "TileMap")), "older TileMap"),
        (shaped("") + node("B", "TileMap", **{"layer_0/tile_data": "Ints(1)"}), "older TileMap"),
        ("[gd_scene load_steps=2 format=2]", "Godot 3"),
        (godot_scene(node("A", "GridMap")), "GridMap"),
        (godot_scene(), "no TileMapLayer"),
        (godot_scene(godot_layer("A", ["0"]))[:-9], "level.tscn:7: the value of 'tile_map_data'"),
        (godot_scene(node("A", "TileMapLayer", tile_map_data="PackedByteArray(0)")), "cut short"),
        (godot_scene(godot_layer("A", ["0"]), godot_layer("B", ["0"], 9000, 9000)), "the limit"),
    ],
    ids=range(12),
)
def test_what_cannot_be_read_is_refused_by_name(tmp_path, text, cause):
    assert cause in tickfray("map", save(tmp_path, text), status=2).stderr
