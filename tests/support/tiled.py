"""Writes one description of a map in each of the forms that Tiled saves."""

import base64
import gzip
import json
import struct
import subprocess
import zlib
from xml.etree.ElementTree import Element, SubElement, indent, tostring

TILE = 16
COMPRESSORS = {
    "base64": bytes,
    "zlib": zlib.compress,
    "gzip": gzip.compress,
    "zstd": lambda data: subprocess.check_output(["zstd", "-q"], input=data),
}
TAGS = {"tilelayer": "layer", "objectgroup": "objectgroup", "group": "group"}


def tile_layer(name, rows, **more):
    """`rows` are lists of ids, or texts in which a digit is an id and a dot is no tile."""
    ids = [int(0 if tile == "." else tile) for row in rows for tile in row]
    size = {"width": len(rows[0]), "height": len(rows)}
    return {"type": "tilelayer", "name": name, **size, "data": ids, **more}


def object_layer(name, *objects, **more):
    return {"type": "objectgroup", "name": name, "objects": list(objects), **more}


def group(name, *layers, **more):
    return {"type": "group", "name": name, "layers": list(layers), **more}


def properties(**values):
    return [{"name": name, "value": value} for name, value in values.items()]


def tiled_map(width, height, *layers, **more):
    header = {"type": "map", "orientation": "orthogonal", "tilewidth": TILE, "tileheight": TILE}
    return {**header, "width": width, "height": height, "layers": list(layers), **more}


def encoded(layer, encoding):
    """The layer with its tiles, or its chunks' tiles, as base64."""

    def pack(holder):
        raw = struct.pack(f"<{len(holder['data'])}I", *holder["data"])
        return {**holder, "data": base64.b64encode(COMPRESSORS[encoding](raw)).decode()}

    packed = (
        {**layer, "chunks": [*map(pack, layer["chunks"])]} if "chunks" in layer else pack(layer)
    )
    return {**packed, "encoding": "base64", "compression": "" if encoding == "base64" else encoding}


def add_tiles(element, data, encoding):
    if encoding == "elements":
        for tile in data:
            SubElement(element, "tile", {"gid": str(tile)} if tile else {})
    else:
        element.text = f"\n{data if encoding == 'base64' else ','.join(map(str, data))}\n"


def add_data(element, layer):
    encoding = layer.get("encoding", "csv")
    names = {"encoding": encoding, "compression": layer.get("compression")}
    data = SubElement(element, "data", {k: v for k, v in names.items() if v and v != "elements"})
    for chunk in layer.get("chunks", []):
        place = {key: str(chunk[key]) for key in ("x", "y", "width", "height")}
        add_tiles(SubElement(data, "chunk", place), chunk["data"], encoding)
    if "data" in layer:
        add_tiles(data, layer["data"], encoding)


def as_xml(tag, value):
    element = Element(tag)
    if tag == "layer":
        add_data(element, value)
    for key, item in value.items():
        if key == "type" and tag in ("tile", "object", "property"):
            element.set(key, item)
        if key in ("type", "data", "chunks", "encoding", "compression"):
            continue
        if key == "layers":
            element.extend([as_xml(TAGS[layer["type"]], layer) for layer in item])
        elif key == "properties":
            SubElement(element, key).extend([as_xml("property", each) for each in item])
        elif key in ("tilesets", "tiles", "objects"):
            element.extend([as_xml(key[:-1], each) for each in item])
        elif key in ("polygon", "polyline"):
            SubElement(element, key, points=" ".join(f"{p['x']},{p['y']}" for p in item))
        elif key in ("point", "ellipse"):
            SubElement(element, key)
        elif isinstance(item, dict):
            element.append(as_xml(key, item))
        else:
            text = item if isinstance(item, str) else json.dumps(item)
            element.set(key, str(int(item)) if key == "infinite" else text)
    return element


def save(path, document):
    """Writes a map, tileset or template, as XML if the file's ending is one that ends in x."""
    path.parent.mkdir(exist_ok=True)
    if path.suffix.endswith("x"):
        element = as_xml(document["type"], document)
        indent(element)
        path.write_bytes(tostring(element, "UTF-8", xml_declaration=True))
    else:
        path.write_text(json.dumps(document, indent=1), encoding="utf-8")
    return path
