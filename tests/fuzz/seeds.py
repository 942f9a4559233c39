"""Each fuzz target's first inputs, and its dictionary, made from the examples and the fixtures."""

import json
import random
import re
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from support import levels, tiled
from support.program import tickfray, tickfray_json

FIXTURES = Path(__file__).parent / "fixtures"
EXAMPLES = Path(__file__).parents[2] / "scenarios"
YARD = FIXTURES / "yard.json"
MARSH = FIXTURES / "marsh.json"


def with_extremes(text, count):
    """Copies of a text, in each of which a few numbers are at the edge of what may be allowed."""
    edges = [
        "0",
        "0",
        "5e-324",
        "1e-160",
        "1e-9",
        "0.001",
        "1",
        "360",
        "1e5",
        "1e6",
        "1e9",
        "1e308",
    ]
    parts = re.split(r"(?<=[ \[(])(\d[\d.]*)", text)
    generator = random.Random(0)
    for _ in range(count):
        changed = list(parts)
        for place in generator.sample(range(1, len(parts), 2), 3):
            changed[place] = generator.choice(["", "", "", "-"]) + generator.choice(edges)
        yield "".join(changed)


def scenario_seeds():
    yard = YARD.read_text()
    yield from (path.read_bytes() for path in sorted(EXAMPLES.rglob("*.json")))
    yield yard
    yield yard.encode("utf-16")
    whole = json.loads(re.sub(r"//.*", "", yard))
    for key, value in json.loads(
        re.sub(r"//.*", "", (FIXTURES / "parts.json").read_text())
    ).items():
        whole[key] = {**value, **whole.get(key, {})}
    del whole["include"]
    yield from with_extremes(json.dumps(whole), 1200)
    yield MARSH.read_text()
    yield from with_extremes(MARSH.read_text(), 1200)
    whole["map"] = {"places": whole["map"]["places"]}
    whole["timeline"] = [
        entry for entry in whole["timeline"] if "at" not in entry or "type" in entry
    ]
    yield from with_extremes(json.dumps(whole).replace('"random"', "[2, 2]"), 600)


def expression_seeds():
    yard = [YARD, MARSH, FIXTURES / "parts.json"]
    for path in [*yard, *sorted(EXAMPLES.rglob("*.json"))]:
        yield from re.findall(r'"([^"\n]*(?:\(| [<>=*+-]=? )[^"\n]*)"', path.read_text())
    yield "if(Alarm or not bold, point(1, 2, 3) * nerve, Spot - Target.position).x % 2"
    yield "clamp(floor(sqrt(abs(-hp))), min(1, 2, 3), max(reach, 1e3)) / angle_to(Target)"
    yield "path_distance(point(9, 4, 0), point(0, 0, 0)) + distance(nearest_missile)"
    yield "can_see(point(9, 4, 0), self) and Word != 'halt' and last_attacker.team == team"


def tiled_maps():
    rows = ["1..2", ".11.", "...1"]
    ring = [{"x": x, "y": y} for x, y in [(0, 0), (30, 4), (12, 28)]]
    objects = [
        {"name": "gate", "x": 8, "y": 8, "point": True},
        {"name": "beat", "x": 4, "y": 4, "polyline": ring},
        {"name": "pond", "x": 16, "y": 16, "width": 30, "height": 20, "ellipse": True},
        {"x": 20, "y": 2, "rotation": 30, "polygon": ring},
        {"x": 32, "y": 32, "width": 16, "height": 16, "gid": 1},
        {"x": 48, "y": 0, "template": "post.tx"},
    ]
    external = [{"firstgid": 1, "source": "tiles.tsx"}]
    inline = [{"firstgid": 1, "tiles": [{"id": 0, "properties": tiled.properties(rock=True)}]}]
    layer = tiled.tile_layer("rock", rows, properties=tiled.properties(collides=True))
    chunks = [{"x": x, "y": -2, "width": 2, "height": 2, "data": [1, 0, 2, 1]} for x in (-2, 2)]
    endless = {"type": "tilelayer", "name": "Walls", "chunks": chunks}
    grouped = tiled.group("rock", tiled.object_layer("Collision", *objects), layer, offsetx=8)
    yield tiled.tiled_map(4, 3, grouped)
    trunk = {"id": 0, "type": "Tree", "objectgroup": {"objects": objects[1:4]}}
    large = {"tilewidth": 48, "tileheight": 32, "tileoffset": {"x": 4, "y": 8}, "tiles": [trunk]}
    forest = [tiled.tile_layer("ground", rows), tiled.object_layer("things", *objects)]
    yield tiled.tiled_map(4, 3, *forest, tilesets=[large])
    yield tiled.tiled_map(4, 3, grouped, tilesets=[large], orientation="isometric")
    yield tiled.tiled_map(4, 3, tiled.tile_layer("ground", rows), tilesets=external)
    yield tiled.tiled_map(4, 3, tiled.tile_layer("ground", rows), tilesets=inline)
    yield tiled.tiled_map(4, 3, {**layer, "encoding": "elements"})
    yield tiled.tiled_map(4, 3, endless, tiled.object_layer("rock", *objects), infinite=True)
    for encoding in tiled.COMPRESSORS:
        yield tiled.tiled_map(4, 3, tiled.encoded(layer, encoding))
    yield tiled.tiled_map(4, 3, tiled.encoded(endless, "zlib"), infinite=True)


def text_seeds():
    rows = (FIXTURES / "stage.txt").read_text()
    yield rows
    yield rows.replace("\n", "\r\n").encode("utf-16")
    yield "<@ #~\n  #≈g\n\n#\n"
    yield "type octile\nheight 2\nwidth 4\nmap\n.@T.\nGSW.\n"
    yield (FIXTURES / "cave.txt").read_bytes()


def tiled_seeds():
    yield (FIXTURES / "field.tmx").read_bytes()
    with tempfile.TemporaryDirectory() as folder:
        for document in tiled_maps():
            for name in ("map.tmx", "map.tmj"):
                yield tiled.save(Path(folder, name), document).read_bytes()


def csv_seeds():
    yield (FIXTURES / "field.csv").read_bytes()
    yield "-1,7,-1\n2,-1,-1\n"
    yield "0,1,2,\r\n0,0,1,\r\n1,,0"
    yield 'sep=;\n"0"; 1.0e0\n2;0\n'
    yield "0\t1\n2\t0\n".encode("utf-16")


def png_seeds():
    yield (FIXTURES / "field.png").read_bytes()
    for interlaced in (False, True):
        yield levels.png([[(0, 0, 0), (255, 0, 0), (9, 200, 9)]] * 9, interlaced=interlaced)
        yield levels.png([[(0, 65535), (60000, 0)]] * 3, levels.GREY_ALPHA, 16, interlaced)
        yield levels.png(
            [[(0,), (1,)] * 5], levels.PALETTE, 2, interlaced, PLTE=bytes(6), tRNS=b"0"
        )


def ldtk_seeds():
    yield (FIXTURES / "field.ldtk").read_bytes()
    fields = [{"__identifier": "name", "__value": "rock"}]
    door = levels.entity("Door", 16, 0, __pivot=[0.5, 1], __tags=["rock"], fieldInstances=fields)
    level = levels.ldtk_level(
        "Yard",
        levels.ldtk_layer("Things", "Entities", 3, 2, entityInstances=[door], __pxTotalOffsetX=4),
        levels.ldtk_layer("rock", "Tiles", 6, 4, size=8, gridTiles=[{"px": [8, 8]}]),
        levels.int_grid("Walls", ["12.", "..1"], layerDefUid=1),
    )
    values = [{"value": 1, "identifier": "rock", "groupUid": 2}]
    groups = [{"uid": 2, "identifier": "hard"}]
    defs = {"layers": [{"uid": 1, "intGridValues": values, "intGridValuesGroups": groups}]}
    yield json.dumps(level)
    yield json.dumps(levels.ldtk_project(level, level, defs=defs))
    yield json.dumps(levels.ldtk_project(worlds=[{"levels": [{"externalRelPath": "input"}]}]))


def godot_seeds():
    yield (FIXTURES / "field.tscn").read_bytes()
    inner = {"tile_set": 'SubResource("Set")'}
    nodes = [
        levels.node("Map", "Node2D", position="Vector2(8, 0)", scale="Vector2(2, 2)", rotation=0.5),
        levels.godot_layer("Walls", ["01", "23"], -1, -1, parent="Map", **inner),
        levels.node("rock", "TileMapLayer", tile_map_data=levels.tile_data(["1"], as_numbers=True)),
        levels.node("Gate", "Marker2D", "Map/Walls", position="Vector2(24, 8)"),
    ]
    for grid in ("tile_size = Vector2i(8, 8)", "tile_shape = 1\ntile_layout = 5"):
        yield levels.godot_scene(*nodes, resources=levels.inner_tile_set(grid))
    link = '[ext_resource type="TileSet" path="res://input" id="1"]\n'
    own = f"{link}{levels.ATLAS}[resource]\n{levels.TILE_SET}"
    yield levels.godot_scene(
        levels.godot_layer("A", ["12"], tile_set='ExtResource("1")'), resources=own
    )


def timeline_of(path):
    return json.loads(re.sub(r"//.*", "", path.read_text()))["timeline"]


def commands_seeds():
    for path in (YARD, MARSH):
        timeline = [entry for entry in timeline_of(path) if "tick" in entry]
        text = json.dumps(timeline).replace("relief", "second")
        yield text
        yield from with_extremes(text, 300)
        yield from (json.dumps([{**entry, "tick": 1}]) for entry in timeline)
    for name in ("cave.txt", *(path.name for path in sorted(FIXTURES.glob("field.*")))):
        yield json.dumps({"tick": "reach / 2", "command": "add_stage", "at": [9, 0], "file": name})
    for path, agent in ((YARD, "guard_1"), (MARSH, "warden_1")):
        for action in re.findall(r'{"type": "\w+"(?:[^{}]|{[^{}]*})*}', path.read_text()):
            yield f'[{{"tick": 1, "command": "act", "agent": "{agent}", "action": {action}}}]'


def checkpoint_seeds():
    generator = random.Random(0)
    for moment in range(48):
        yield bytes([moment])
        yield from (bytes([moment]) + generator.randbytes(3) for _ in range(200))


def request(method, **params):
    return {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}


def on_world(method, **params):
    return request(f"world.{method}", world=1, **params)


def conversations():
    small = {
        "map": {"width": 4, "height": 4},
        "types": {"cat": {"tree": {"type": "move_to", "to": [3, 3]}}},
        "agents": [{"type": "cat", "at": [1, 1]}],
    }
    create = request("world.create", scenario="yard.json", seed="7", params={"reach": 4})
    record = request("world.create", record="run.db", overwrite=True)
    step = on_world("step", ticks=8, observe=True)
    stops = [
        "tick > 5",
        {"when": "hp < 9", "agent": "hero"},
        {"event": "hit", "where": {"damage": 1}},
    ]
    yield [request("server.info"), request("rpc.discover"), request("rpc.cancel", id=1)]
    yield [request("server.authenticate", token="word"), request("server.shutdown")]
    yield [
        request("world.create", scenario=small),
        [step, on_world("describe")],
        on_world("cancel"),
    ]
    yield [create, on_world("subscribe", kinds=["hit"], agents=["hero"], every_tick=True), step]
    yield [create, on_world("subscribe"), step, on_world("reset", seed=2), on_world("unsubscribe")]
    yield [create, on_world("set_breakpoints", breakpoints=stops), on_world("step", until=stops)]
    yield [create, on_world("play", speed=100), request("world.list"), on_world("pause")]
    yield [create, step, on_world("fork"), on_world("close"), request("world.step", world=2)]
    yield [create, on_world("observe", agents=["hero"], fields=["x", "stats", "blackboard"])]
    yield [create, on_world("eval", agent="guard_1", expression={"a": ["hp", "Target.position"]})]
    yield [create, on_world("path", to=[9.5, 4.5], radius=0.3, **{"from": "hero"})]
    yield [record, step, on_world("why", agent="tower", tick=3), on_world("sql", query="select 1")]
    yield [record, step, on_world("close"), request("world.fork", recording="run.db", tick=4)]
    yield [create, step, on_world("fork", record="fork.db"), on_world("reset", record="again.db")]
    yield [create, step, on_world("reset", params={"bold": False}, record="run.db"), step]
    marsh = request("world.create", scenario="marsh.json")
    choices = {"actions": [[0, 1], [1, 0]], "controls": [[[0.5], [-1]]] * 2}
    learn = request("environment.step", worlds=[1, 2], **choices)
    moves = request("environment.step", worlds=[2, 1], moves=["reset", "hold"], seeds=["4", None])
    yield [marsh, marsh, learn, moves, learn, on_world("history", after=1, scenario=True)]
    yield [marsh, step, on_world("map"), on_world("path", to=[9.5, 0.5], **{"from": "ann"})]
    for path, start in ((YARD, create), (MARSH, marsh)):
        for entry in timeline_of(path):
            command = {key: value for key, value in entry.items() if key not in ("tick", "when")}
            if command.get("agent") == "relief":
                command["agent"] = "hero"
            yield [
                start,
                on_world("command", command=command),
                on_world("step", ticks=3, commands=[command]),
            ]


def rpc_seeds():
    for messages in conversations():
        yield "".join(json.dumps(message) + "\n" for message in messages)


def web_seeds():
    def post(name, **body):
        return f"POST {name} {json.dumps(body)}"

    def call(method, **params):
        return post("call", method=f"world.{method}", params={"world": 1, **params})

    settle = post("settings", seed="7", params={"reach": "4", "bold": "false", "cry": "'ho'"})
    why = post("why", world=1, agent="guard_1", tick=3)
    ticks = post("ticks", world=1, stay=True, had={"resets": 0, "last": 2})
    stop = call("set_breakpoints", breakpoints=["tick > 2"])
    hurt = call("command", command={"command": "damage", "agent": "hero", "amount": 1})
    for lines in (
        ["watch", "GET  ", "GET news ", post("news", seen=0), why],
        ["watch", settle, post("news", seen=0), why],
        ["watch", settle, post("settings", seed=None, params={}), post("news", seen=1)],
        ["live", "GET  ", post("call", method="world.list", params={}), call("describe")],
        ["live", hurt, call("step", ticks=4), why, post("ticks", world=1)],
        ["live", stop, call("step", ticks=5), ticks],
        ["live", call("play", speed=2), call("pause"), post("ticks", world=2)],
    ):
        yield "\n".join(lines)


def row_edits(*command):
    """For each column of the file that the command writes, an edit that writes its own value."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "run.db")
        tickfray(*command, "-o", path)
        with closing(sqlite3.connect(path)) as database:
            tables = database.execute("select name from sqlite_master where type = 'table'")
            for (table,) in tables.fetchall():
                cursor = database.execute(f"select * from {table}")
                rows = cursor.fetchall()
                for number in range(0, len(rows), 1 if "meta" in table else len(rows) // 2 + 1):
                    for (column, *_), value in zip(cursor.description, rows[number], strict=True):
                        if isinstance(value, (str, int, float)):
                            yield {"table": table, "row": number, "column": column, "value": value}
                yield {"table": table, "row": 1}


def damaged(readers, *command):
    edits = [*row_edits(*command), {"offset": 4100, "value": 255}, {"offset": 90000}]
    extremes = [None, -1, 0, 2**31, 2**32 - 1, 1999999999, 9e18, -9e18, 1e308, "", "[1]", "{}", "{"]
    generator = random.Random(0)
    for edit in edits:
        yield json.dumps({**generator.choice(readers), "edits": [edit]})
        for reader in readers:
            for value in generator.sample(extremes, 3):
                yield json.dumps({**reader, "edits": [{**edit, "value": value}]})


def recording_seeds():
    query = "select * from agent_state join blackboard using (tick, agent) where tick < 9"
    readers = [
        {"read": "why", "agent": "guard_1", "tick": 12},
        {"read": "page", "tick": 0},
        {"read": "replay"},
        {"read": "acmi", "agent": "jet,town", "tick": 0},
        {"read": "why", "agent": "tower", "tick": 20},
        {"read": "trace", "tick": 0},
        {"read": "diff"},
        {"read": "sql", "query": query, "tick": 1},
        {"read": "events", "agent": "guard_*", "tick": 2},
    ]
    return damaged(readers, "run", YARD, "--seed", "1")


def sweep_seeds():
    readers = [{"read": name} for name in ("summary", "page", "diff", "merge", "resume")]
    readers.append({"read": "sql", "query": "select * from runs join verdicts using (run)"})
    plan = "--vary reach=2,6 --vary bold=true,false --seeds 2 --ticks 10 --keep verdicts,agents"
    return damaged(readers, "sweep", YARD, *plan.split())


SEEDS = {
    "scenario": scenario_seeds,
    "rpc": rpc_seeds,
    "web": web_seeds,
    "commands": commands_seeds,
    "recording": recording_seeds,
    "sweep": sweep_seeds,
    "checkpoint": checkpoint_seeds,
    "tiled": tiled_seeds,
    "ldtk": ldtk_seeds,
    "godot": godot_seeds,
    "text": text_seeds,
    "csv": csv_seeds,
    "png": png_seeds,
    "expression": expression_seeds,
}


def write(target, folder, dictionary):
    """The dictionary has the seeds' words, and for a scenario those of its schema too."""
    seeds = [seed if isinstance(seed, bytes) else seed.encode() for seed in SEEDS[target]()]
    folder.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(seeds):
        (folder / f"seed-{number}").write_bytes(seed)
    words = set(re.findall(r"[a-z_][\w.]{1,24}", b" ".join(seeds).decode("ascii", "ignore")))
    if target == "scenario":
        words |= set(re.findall(r'"([a-z_]{2,24})"', json.dumps(tickfray_json("schema"))))
    dictionary.write_text("".join(f'"{word}"\n' for word in sorted(words)))
