"""Tiled maps. Each is written in both syntaxes, and must give the grid that was drawn."""

import base64
import json
import re
import zlib

import pytest

from support.program import SHARED, needs_shared, record, tickfray, tickfray_json
from support.tiled import (
    COMPRESSORS,
    encoded,
    group,
    object_layer,
    properties,
    save,
    tile_layer,
    tiled_map,
)

FLIPPED = 0xF0000000
SHAPE = {"objects": [{"x": 0, "y": 0, "width": 4, "height": 4}]}


@pytest.fixture(params=["map.tmx", "map.tmj"])
def path(request, tmp_path):
    return tmp_path / request.param


def read(path, document, *words):
    return tickfray_json("map", save(path, document), *words)


def refusal(path, document, *words):
    return tickfray("map", save(path, document), *words, status=2).stderr


def tileset(*tiles, **more):
    return {"type": "tileset", "firstgid": 1, "tiles": list(tiles), **more}


def box(x, y, width, height, **more):
    return {"x": x, "y": y, "width": width, "height": height, **more}


def corners(*points):
    return [{"x": x, "y": y} for x, y in points]


@needs_shared
def test_real_maps_give_their_known_walls_with_no_option():
    checked = 0
    for answer in (SHARED / "data" / "tiled").glob("*/walls.txt"):
        heading, *rows = answer.read_text().splitlines()
        for file in answer.parent.iterdir():
            if file.suffix in (".tmx", ".tmj", ".json"):
                found = tickfray_json("map", file)
                assert found["rows"] == rows, file
                assert heading.startswith("origin {} {} ".format(*found["origin"]))
                checked += 1
    assert checked >= 12


@pytest.mark.parametrize("encoding", ["csv", "elements", *COMPRESSORS])
def test_every_encoding_gives_one_grid(path, encoding):
    layer = tile_layer("Walls", [[1, 0, FLIPPED], [0, FLIPPED | 2, 300]])
    layer = encoded(layer, encoding) if encoding in COMPRESSORS else {**layer, "encoding": encoding}
    assert read(path, tiled_map(3, 2, layer))["rows"] == ["#..", ".##"]


@pytest.mark.parametrize("encoding", ["csv", "elements", "zlib"])
def test_an_infinite_map_is_the_rectangle_round_its_tiles(path, encoding):
    chunks = [box(-4, -2, 2, 2, data=[0, 0, 0, 1]), box(0, 0, 2, 2, data=[0, 1, 0, 0])]
    walls = {"type": "tilelayer", "name": "walls", "chunks": chunks, "encoding": encoding}
    ground = {"type": "tilelayer", "name": "ground", "chunks": [box(0, 1, 1, 1, data=[1])]}
    empty = {"type": "tilelayer", "name": "empty", "chunks": []}
    walls = encoded(walls, encoding) if encoding in COMPRESSORS else walls
    found = read(path, tiled_map(30, 20, ground, empty, walls, infinite=True))
    assert found["origin"] == [-3, -1]
    assert found["rows"] == ["#....", "....#", "....."]


def test_the_first_default_rule_that_marks_anything_is_taken_and_named(path):
    layers = [
        tile_layer("COLLISIONS", ["3...."]),
        tile_layer("rocks", [".3..."], properties=properties(isSolid=True)),
        tile_layer("trees", ["..1.."]),
        tile_layer("fences", ["...2."]),
        tile_layer("Wall", ["....3"]),
    ]
    tiles = tileset(
        {"id": 0, "properties": properties(ge_collide=True)},
        {"id": 1, "objectgroup": SHAPE},
        {"id": 2, "properties": properties(solid=False), "objectgroup": {"objects": []}},
    )
    for emptied, row, rule in [
        (0, "#....", "layer 'COLLISIONS'"),
        (1, ".##..", "property 'isSolid'"),
        (2, "..#..", "property 'ge_collide'"),
        (3, "...#.", "collision shapes"),
        (4, "....#", "layer 'Wall'"),
    ]:
        for layer in layers[:emptied]:
            layer["data"] = [0] * 5
        done = tickfray("map", save(path, tiled_map(5, 1, *layers, tilesets=[tiles])))
        assert done.stdout == row + "\n"
        assert rule in done.stderr
        assert "origin 0 0" in done.stderr


@pytest.mark.parametrize(
    ("rule", "row"),
    [
        ("water", "#..."),
        ("Water", ".#.."),
        ("WATER", "##.."),
        ("property:water", "..#."),
        ("shapes", "...#"),
        ("bare", "...."),
        ("none", "...."),
    ],
)
def test_walls_names_a_layer_a_property_or_shapes(path, rule, row):
    tiles = tileset(
        {"id": 0, "properties": properties(water=True)}, {"id": 1, "objectgroup": SHAPE}
    )
    rows = {"water": "3...", "Water": ".3..", "ground": "3312", "bare": "...."}
    layers = [tile_layer(name, [row]) for name, row in rows.items()]
    assert read(path, tiled_map(4, 1, *layers, tilesets=[tiles]), "--walls", rule)["rows"] == [row]


def test_with_no_walls_the_layers_and_properties_are_listed(path):
    ground = tile_layer("Ground", ["1"], properties=properties(depth=2))
    tiles = tileset({"id": 0, "properties": properties(blocked=True)})
    document = tiled_map(1, 1, group("Level", ground), tilesets=[tiles])
    message = refusal(path, document)
    assert "layers: 'Level', 'Ground'" in message
    assert "properties: 'depth', 'blocked'" in message
    assert "did you mean 'blocked'?" in refusal(path, document, "--walls", "bloked")
    for rule in ("depth", "shapes"):
        assert f"'{rule}' marks no layer and no tile\n" in refusal(path, document, "--walls", rule)


def test_a_group_passes_on_its_name_its_properties_and_its_offset(path):
    inner = group("inner", tile_layer("a", ["1..."], offsetx=20), offsetx=16)
    outer = group("outer", inner, properties=properties(solid=True))
    document = tiled_map(4, 1, outer, tile_layer("b", ["1111"]))
    assert read(path, document)["rows"] == ["..#."]
    assert read(path, document, "--walls", "inner")["rows"] == ["..#."]


@pytest.mark.parametrize("name", ["my sets/stone.tsx", "my sets\\stone.tsj"])
def test_external_tilesets_number_their_tiles_from_their_first_id(path, name):
    solid = properties(solid=True)
    save(path.parent / name.replace("\\", "/"), tileset({"id": 1, "properties": solid}))
    sets = [tileset({"id": 4, "properties": solid}), {"firstgid": 5, "source": name}]
    layer = tile_layer("ground", [[2, 5, 6, FLIPPED | 6]])
    assert read(path, tiled_map(4, 1, layer, tilesets=sets))["rows"] == ["..##"]


def test_a_missing_tileset_matters_only_if_the_rule_needs_it(path):
    sets = [{"firstgid": 1, "source": "lost.tsx"}]
    document = tiled_map(2, 1, tile_layer("rocks", ["1."]), tilesets=sets)
    message = refusal(path, document)
    assert "lost.tsx: no such file" in message and "layers: 'rocks'" in message
    assert "did you mean 'rocks'?" in refusal(path, document, "--walls", "roks")
    assert read(path, document, "--walls", "rocks")["rows"] == ["#."]


def test_a_missing_template_matters_only_for_a_wall_or_a_named_object(path):
    def holding(**more):
        bush = {"template": "lost.tx", "x": 0, "y": 0, **more}
        return tiled_map(2, 1, tile_layer("walls", ["1."]), object_layer("plants", bush))

    assert read(path, holding())["rows"] == ["#."]
    assert "lost.tx: no such file" in refusal(path, holding(), "--walls", "plants")
    assert "lost.tx: no such file" in refusal(path, holding(name="bush"))


def test_tilesets_may_be_listed_in_any_order(path):
    solid = properties(solid=True)
    late = tileset({"id": 0, "properties": solid}, firstgid=5)
    sets = [tileset(firstgid=5), late, tileset({"id": 1, "properties": solid})]
    document = tiled_map(4, 1, tile_layer("ground", ["1256"]), tilesets=sets)
    assert read(path, document)["rows"] == [".##."]


@pytest.mark.parametrize("name", ["North Gate", "gate-2", "7", "not"])
def test_an_object_of_any_name_is_a_point_in_a_brain(tmp_path, name):
    places = object_layer("places", box(56, 8, 0, 0, name=name, point=True))
    save(tmp_path / "map.tmx", tiled_map(4, 1, places))
    brains = {
        "goer": {"tree": {"type": "move_to", "to": name}},
        "rounder": {"tree": {"type": "walk_route", "waypoints": [[1.5, 0.5], name, name]}},
        "keeper": {
            "blackboard": {"Spot": {"type": "point", "initial": name}},
            "tree": {"type": "move_to", "to": "Spot"},
        },
    }
    scenario = {
        "duration": 2,
        "map": {"file": "map.tmx", "walls": "none"},
        "types": {kind: {**brain, "solid": False} for kind, brain in brains.items()},
        "agents": [{"type": kind, "at": [0.5, 0.5]} for kind in brains],
    }
    run = record(tmp_path, scenario)
    assert run.rows("select max(x) from agent_state group by agent") == [(3.5,)] * 3
    tickfray("replay", run.path)


def test_json_from_before_tiled_1_2(tmp_path):
    tiles = {"tileproperties": {"1": {"collides": True}}, "tiles": {"2": {"objectgroup": SHAPE}}}
    layers = [tile_layer("a", ["123."]), tile_layer("b", ["...1"], properties={"solid": "true"})]
    document = tiled_map(4, 1, *layers, tilesets=[{"firstgid": 1, **tiles}])
    assert read(tmp_path / "old.json", document)["rows"] == [".#.#"]
    assert read(tmp_path / "old.json", document, "--walls", "shapes")["rows"] == ["..#."]


@pytest.mark.parametrize(
    ("shape", "rows"),
    [
        (box(16, 0, 32, 32), ".##. .##. ...."),
        (box(15, -1, 34, 34), ".##. .##. ...."),
        (box(0, 17, 999, 2), ".... #### ...."),
        (box(32, 0, 48, 16, rotation=90), ".#.. .#.. .#.."),
        (box(16, 32, 16, 16, gid=FLIPPED | 1), ".... .#.. ...."),
        (box(0, 0, 64, 48, ellipse=True), ".##. #### .##."),
        (box(0, 0, 0, 0, polygon=corners((0, 0), (52, 0), (0, 52))), "###. ##.. #..."),
        (box(8, 8, 0, 0, point=True), ".... .... ...."),
        (box(8, 8, 0, 0, polyline=corners((0, 0), (32, 32))), "#... .#.. ..#."),
        (box(32, 0, 0, 0, polyline=corners((0, 0), (0, 32), (32, 32))), "..#. ..#. ..##"),
        (box(2, 2, 0, 0, polyline=corners((0, 0), (60, 20))), "###. ..## ...."),
        (box(-900, 24, 0, 0, polyline=corners((0, 0), (9000, 0))), ".... #### ...."),
    ],
)
def test_objects_in_the_wall_layer_cover_cells(path, shape, rows):
    document = tiled_map(4, 3, object_layer("blocks", shape))
    assert read(path, document, "--walls", "blocks")["rows"] == rows.split()


def test_named_objects_are_points_and_routes_in_cells(path):
    template = f"chest{'.tx' if path.suffix == '.tmx' else '.tj'}"
    save(path.parent / "centred.tsx", tileset(objectalignment="center"))
    chest = {"name": "chest", "gid": 1, "width": 16, "height": 16}
    source = {"firstgid": 1, "source": "centred.tsx"}
    save(path.parent / template, {"type": "template", "tileset": source, "object": chest})
    objects = object_layer(
        "places",
        box(8, 24, 0, 0, name="門", point=True),
        box(16, 16, 32, 16, name="yard"),
        box(0, 0, 16, 16, name=""),
        box(16, 16, 16, 16, name="barrel", gid=FLIPPED | 1),
        box(16, 0, 0, 0, name="beat", rotation=90, polyline=corners((0, 0), (32, -8))),
        {"template": template, "x": 40, "y": 8},
        offsetx=-16,
    )
    assert read(path, tiled_map(4, 4, objects), "--walls", "none")["objects"] == [
        {"name": "門", "points": [[-0.5, 1.5]]},
        {"name": "yard", "points": [[1, 1.5]]},
        {"name": "barrel", "points": [[0.5, 0.5]]},
        {"name": "beat", "points": [[0, 0], [0.5, 2]]},
        {"name": "chest", "points": [[1.5, 0.5]]},
    ]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be"])
def test_a_map_saved_by_another_editor(path, encoding):
    save(path, tiled_map(2, 1, tile_layer("Mür", ["1."])))
    path.write_bytes(path.read_text(encoding="utf-8").replace("\n", "\r\n").encode(encoding))
    assert tickfray("map", path, "--walls", "Mür").stdout == "#.\n"


@pytest.mark.parametrize("orientation", ["staggered", "hexagonal"])
def test_other_orientations_are_refused_by_name(path, orientation):
    assert f"this map is {orientation}" in refusal(path, tiled_map(1, 1, orientation=orientation))


@pytest.mark.parametrize("encoding", ["csv", *COMPRESSORS])
@pytest.mark.parametrize(("count", "word"), [(3, "few"), (5, "many"), (9000, "many")])
def test_a_layer_of_the_wrong_length_is_refused(path, encoding, count, word):
    layer = {**tile_layer("walls", ["11", "11"]), "data": [1] * count}
    layer = encoded(layer, encoding) if encoding in COMPRESSORS else layer
    assert f"layer 'walls': it has too {word} tiles" in refusal(path, tiled_map(2, 2, layer))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"data": "A*AA"}, "not base64"),
        ({"compression": "gzip"}, "damaged"),
        ({"compression": "zstd"}, "damaged"),
        ({"compression": "lzma"}, "unknown compression 'lzma'"),
        ({"width": 1.5}, "'width' must be a whole number"),
        ({"width": 99999}, "over the limit"),
    ],
)
def test_a_damaged_layer_is_refused_with_its_place(path, change, cause):
    layer = {**encoded(tile_layer("walls", ["1"]), "base64"), **change}
    message = refusal(path, tiled_map(1, 1, layer))
    assert f"{path}:" in message
    assert cause in message


def test_layers_that_decompress_past_the_limit_are_refused(tmp_path):
    data = base64.b64encode(zlib.compress(bytes(4 * 2048 * 2048), 1)).decode()
    layer = {"type": "tilelayer", "encoding": "base64", "compression": "zlib", "data": data}
    document = tiled_map(2048, 2048, *[layer] * 17)
    assert "once decompressed" in refusal(tmp_path / "map.tmj", document)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("<map>\n<layer>", "2:8: the XML is cut short"),
        ("<map>\n</layer>", "2:3: bad XML: mismatched tag"),
        ("<group>" * 300, "over the limit of 256 levels"),
        ('<!DOCTYPE map [<!ENTITY a "b">]><map/>', "DOCTYPE"),
        ('<tileset tilewidth="8" tileheight="8"/>', "this is a Tiled tileset"),
        ('{"types": {}}', "this is not a Tiled map"),
    ],
)
def test_what_is_no_map_is_refused(tmp_path, text, cause):
    (tmp_path / "file").write_text(text)
    assert cause in tickfray("map", tmp_path / "file", status=2).stderr


def rows_of(path, document, *words):
    return " ".join(read(path, document, *words)["rows"])


def test_several_rules_add_up_and_objects_are_picked_by_name_or_class(path):
    things = object_layer(
        "things",
        box(16, 0, 16, 16, name="Wall"),
        box(32, 0, 16, 16, name="north", type="wall"),
        box(48, 0, 16, 16, name="start"),
        box(64, 16, 16, 16, gid=1),
    )
    tiles = tileset({"id": 0, "type": "crate"})
    document = tiled_map(5, 1, tile_layer("trees", ["2...."]), things, tilesets=[tiles])
    assert rows_of(path, document, "--walls", "object:wall") == "..#.."
    assert rows_of(path, document, "--walls", "object:WALL", "--walls", "trees") == "###.."
    assert rows_of(path, document, "--walls", "object:crate") == "....#"
    assert "did you mean 'start'?" in refusal(path, document, "--walls", "object:strat")
    assert "'tres' marks no" in refusal(path, document, "--walls", "trees", "--walls", "tres")


def test_a_property_is_picked_by_its_value(path):
    kinds = [{"id": i, "properties": properties(ground=v)} for i, v in enumerate(["mud", 7])]
    document = tiled_map(3, 1, tile_layer("a", ["123"]), tilesets=[tileset(*kinds)])
    assert rows_of(path, document, "--walls", "ground=mud") == "#.."
    assert rows_of(path, document, "--walls", "property:ground=7") == ".#."


@pytest.mark.parametrize(
    ("name", "blocks"),
    [(name, False) for name in ("noCollide", "non_solid", "isNotSolid", "colliderDisabled")]
    + [(name, True) for name in ("volcanoSolid", "issolid", "canCollide")],
)
def test_a_property_that_denies_collision_marks_no_wall(path, name, blocks):
    grass = tile_layer("grass", [".1"], properties=properties(**{name: True}))
    assert rows_of(path, tiled_map(2, 1, tile_layer("walls", ["1."]), grass)) == (
        ".#" if blocks else "#."
    )


def test_an_object_says_for_itself_whether_it_is_solid(path):
    solid, hollow = properties(solid=True), properties(solid=False)
    rock = object_layer("things", box(16, 0, 16, 16, properties=solid), box(32, 0, 16, 16))
    assert rows_of(path, tiled_map(3, 1, tile_layer("walls", ["1.."]), rock)) == "##."
    pair = [box(0, 0, 16, 16), box(16, 0, 16, 16, properties=hollow)]
    for layer in (object_layer("collision", *pair), object_layer("a", *pair, properties=solid)):
        assert rows_of(path, tiled_map(3, 1, layer)) == "#.."


def test_a_fence_is_added_to_the_walls_that_a_later_rule_finds(path):
    fence = object_layer("collision", box(40, 0, 0, 0, polyline=corners((0, 0), (0, 16))))
    assert rows_of(path, tiled_map(3, 1, tile_layer("walls", ["1.."]), fence)) == "#.#"


def member(name, value, **more):
    return {"name": name, "value": value, **more}


def test_classes_give_defaults_and_members(path):
    body = {"name": "Body", "type": "class", "members": [member("solid", True)]}
    inner = member("body", {}, type="class", propertyType="Body")
    rock = {"name": "Rock", "type": "class", "members": [inner]}
    save(path.parent / "game.tiled-project", {"propertyTypes": [body, rock]})
    path = path.parent / "maps" / path.name

    def holding(class_name, **values):
        given = {"properties": properties(**values)} if path.suffix == ".tmx" else {"value": values}
        return [{"name": "body", "type": "class", "propertytype": class_name, **given}]

    tiles = tileset(
        {"id": 0, "type": "Body"},
        {"id": 1, "class": "Body", "properties": properties(solid=False)},
        {"id": 2, "type": "Rock"},
        {"id": 3, "type": "Rock", "properties": holding("Body", solid=False)},
        {"id": 4, "properties": holding("Body")},
        {"id": 5, "properties": holding("Unknown", solid=True)},
    )
    crate = object_layer("things", box(96, 0, 16, 16, type="Body"))
    ledge = tile_layer("ledge", [".......9"], **{"class": "Body"})
    document = tiled_map(8, 1, tile_layer("a", ["123456.."]), crate, ledge, tilesets=[tiles])
    assert rows_of(path, document) == "#.#.####"
    assert rows_of(path, document, "--walls", "body.solid") == "..#.##.."


def test_a_class_that_holds_itself_is_refused_in_bounded_time(tmp_path):
    members = [member(name, {}, type="class", propertyType="Knot") for name in "abcd"]
    save(tmp_path / "a.tiled-project", {"propertyTypes": [{"name": "Knot", "members": members}]})
    document = tiled_map(1, 1, tile_layer("walls", ["1"], **{"class": "Knot"}))
    assert "over the limit of 4194304 properties" in refusal(tmp_path / "map.tmj", document)


TRUNK = {"id": 0, "objectgroup": {"objects": [box(2, 34, 12, 12)]}}


@pytest.mark.parametrize(
    ("flips", "more", "rule", "rows"),
    [
        (0, {}, "a", ".##. .##. .##."),
        (0, {}, "shapes", ".... .... .#.."),
        (0x80000000, {}, "shapes", ".... .... ..#."),
        (0x40000000, {}, "shapes", ".#.. .... ...."),
        (0x20000000, {}, "a", ".... .### .###"),
        (0x20000000, {}, "shapes", ".... ...# ...."),
        (0, {"tileoffset": {"x": -16, "y": 16}}, "a", ".... ##.. ##.."),
        (0, {"tilerendersize": "grid"}, "a", ".... .... .#.."),
        (0, {"tilewidth": 16, "tileheight": 24}, "shapes", ".... .... .#.."),
    ],
)
def test_a_large_tile_covers_the_cells_that_it_is_drawn_on(path, flips, more, rule, rows):
    trees = tileset(TRUNK, **{"tilewidth": 32, "tileheight": 48, **more})
    layer = tile_layer("a", [[0] * 4, [0] * 4, [0, flips | 1, 0, 0]])
    assert rows_of(path, tiled_map(4, 3, layer, tilesets=[trees]), "--walls", rule) == rows


@pytest.mark.parametrize(
    ("size", "rows"), [({}, ".... .##. .##."), ({"width": 16, "height": 16}, ".... .... #...")]
)
def test_a_tile_object_has_its_images_size_and_its_tilesets_offset(path, size, rows):
    sides = {"width": 32, "height": 32}
    image = {"image": sides} if path.suffix == ".tmx" else {"imagewidth": 32, "imageheight": 32}
    houses = tileset({"id": 0, **image}, tilewidth=64, tileheight=64, tileoffset={"x": 12, "y": 0})
    house = object_layer("collision", {"gid": 1, "x": 0, "y": 48, **size})
    assert rows_of(path, tiled_map(4, 3, house, tilesets=[houses])) == rows


def test_an_instance_has_its_own_shape_and_its_templates_properties(path):
    wedge = {"polygon": corners((0, 0), (64, 0), (0, 48)), "properties": properties(solid=True)}
    save(path.parent / "wedge.tx", {"type": "template", "object": wedge})
    line = {"template": "wedge.tx", "x": 8, "y": 40, "polyline": corners((0, 0), (16, 0))}
    assert rows_of(path, tiled_map(4, 3, object_layer("things", line))) == ".... .... ##.."


def test_an_isometric_map_is_the_same_grid(path):
    """Objects are measured in tile heights both ways; tall tiles and raised layers stay put."""
    objects = object_layer(
        "collision",
        box(32, 0, 16, 32),
        box(24, 40, 0, 0, name="well", point=True),
        box(64, 48, 32, 64, gid=1),
    )
    raised = tile_layer("collision", ["....", "1...", "...."], offsety=-32)
    blocks = tileset(tilewidth=32, tileheight=64)
    document = tiled_map(4, 3, objects, raised, tilesets=[blocks])
    found = read(path, {**document, "orientation": "isometric", "tilewidth": 32})
    assert found["rows"] == ["..#.", "#.#.", "...#"]
    assert found["objects"] == [{"name": "well", "points": [[1.5, 2.5]]}]


def test_what_a_usual_rule_leaves_out_is_reported_with_rules_that_take_it_in(path):
    tiles = tileset({"id": 0, "properties": properties(solid=True)}, TRUNK | {"id": 1})
    layers = [
        tile_layer("Collision", ["3......"]),
        tile_layer("ground", ["312...3"]),
        tile_layer("Outer Walls", ["3..3..."]),
        tile_layer("Wall paint", ["3......"]),
        tile_layer("swallows", ["......3"]),
        object_layer("things", box(64, 0, 16, 16, type="Obstacle")),
        object_layer("crates", box(80, 16, 16, 16, gid=1)),
    ]
    done = tickfray("map", save(path, tiled_map(7, 1, *layers, tilesets=[tiles])))
    assert done.stdout == "#......\n"
    assert "Wall paint" not in done.stderr
    advice = json.loads(re.search(r'give "walls": (\[.*?\])', done.stderr)[1])
    done = tickfray("map", path, *(word for rule in advice for word in ("--walls", rule)))
    assert done.stdout == "######.\n" and "warning" not in done.stderr
