"""Writes levels as LDtk, Godot and paint programs save them."""

import base64
import struct
import zlib

ADAM7 = [(0, 0, 8, 8), (4, 0, 8, 8), (0, 4, 4, 8), (2, 0, 4, 4), (0, 2, 2, 4), (1, 0, 2, 2)]
ADAM7 += [(0, 1, 1, 2)]
GREY, RGB, PALETTE, GREY_ALPHA, RGBA = 0, 2, 3, 4, 6


def png_chunk(name, data):
    return struct.pack(">I", len(data)) + name + data + struct.pack(">I", zlib.crc32(name + data))


def png(rows, colour_type=RGB, depth=8, interlaced=False, **chunks):
    """A pixel of `rows` is a tuple of samples."""
    data = b""
    for left, top, across, down in ADAM7 if interlaced else [(0, 0, 1, 1)]:
        for row in rows[top::down]:
            bits = "".join(f"{sample:0{depth}b}" for pixel in row[left::across] for sample in pixel)
            bits += "0" * (-len(bits) % 8)
            data += b"\0" + int(bits, 2).to_bytes(len(bits) // 8, "big") if bits else b""
    header = struct.pack(">IIBBBBB", len(rows[0]), len(rows), depth, colour_type, 0, 0, interlaced)
    parts = {"IHDR": header, **chunks, "IDAT": zlib.compress(data), "IEND": b""}
    return b"\x89PNG\r\n\x1a\n" + b"".join(png_chunk(k.encode(), v) for k, v in parts.items())


def ldtk_layer(name, kind, width, height, size=16, **more):
    sides = {"__cWid": width, "__cHei": height, "__gridSize": size}
    return {"__identifier": name, "__type": kind, **sides, **more}


def int_grid(name, rows, **more):
    """In `rows` a digit is a value, and a dot is 0."""
    values = [int(cell.replace(".", "0")) for row in rows for cell in row]
    return ldtk_layer(name, "IntGrid", len(rows[0]), len(rows), intGridCsv=values, **more)


def entity(name, x, y, **more):
    return {"__identifier": name, "px": [x, y], "width": 16, "height": 16, **more}


def ldtk_level(name, *layers):
    return {"identifier": name, "worldX": 512, "worldY": -256, "layerInstances": list(layers)}


def ldtk_project(*levels, **more):
    return {"jsonVersion": "1.5.3", "levels": list(levels), **more}


def tile_data(rows, left=0, top=0, as_numbers=False):
    """In `rows` a digit is a tile's column in the atlas of source 0, and a dot is no tile."""
    data = bytes(2) + b"".join(
        struct.pack("<hhHHHH", left + x, top + y, 0, int(cell), 0, 0x1000 * (x % 2))
        for y, row in enumerate(rows)
        for x, cell in enumerate(row)
        if cell != "."
    )
    listed = ", ".join(map(str, data)) if as_numbers else f'"{base64.b64encode(data).decode()}"'
    return f"PackedByteArray({listed})"


def node(name, kind, parent=".", **values):
    lines = "".join(f"{key} = {value}\n" for key, value in values.items())
    return f'[node name="{name}" type="{kind}" parent="{parent}" groups=["a b"]]\n{lines}\n'


def godot_layer(name, rows, left=0, top=0, **more):
    return node(name, "TileMapLayer", tile_map_data=tile_data(rows, left, top), **more)


def godot_scene(*nodes, resources=""):
    root = '[node name="Level" type="Node2D"]\n\n'
    return f"[gd_scene load_steps=2 format=4]\n\n{resources}\n{root}{''.join(nodes)}"


ATLAS = """[sub_resource type="TileSetAtlasSource" id="Atlas_1"]
0:0/0 = 0
0:0/0/physics_layer_0/linear_velocity = Vector2(0, 0)
1:0/0 = 0
1:0/0/physics_layer_0/polygon_0/points = PackedVector2Array(-8, -8, 8, -8, 8, 8)
2:0/0/custom_data_0 = true
2:0/0/custom_data_1 = &"mud"
3:0/0/terrain_set = 0
3:0/0/terrain = 1
"""
TILE_SET = """terrain_set_0/terrain_1/name = "Deep water"
custom_data_layer_0/name = "hot"
custom_data_layer_1/name = "ground"
sources/0 = SubResource("Atlas_1")
"""


def inner_tile_set(more=""):
    """For a layer whose `tile_set` is SubResource("Set")."""
    return f'{ATLAS}\n[sub_resource type="TileSet" id="Set"]\n{more}\n{TILE_SET}'
