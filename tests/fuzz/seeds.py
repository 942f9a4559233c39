"""Each fuzz target's first inputs, and its dictionary, made from the examples and the fixtures."""

import json
import random
import re
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from support import tiled
from support.program import tickfray, tickfray_json

FIXTURES = Path(__file__).parent / "fixtures"
EXAMPLES = Path(__file__).parents[2] / "scenarios"
YARD = FIXTURES / "yard.json"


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
    yield from with_extremes(json.dumps(whole), 6000)
    whole["map"] = {"places": whole["map"]["places"]}
    whole["timeline"] = [
        entry for entry in whole["timeline"] if "at" not in entry or "type" in entry
    ]
    yield from with_extremes(json.dumps(whole).replace('"random"', "[2, 2]"), 3000)


def expression_seeds():
    yard = [YARD, FIXTURES / "parts.json"]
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
    yield tiled.tiled_map(4, 3, tiled.tile_layer("ground", rows), tilesets=external)
    yield tiled.tiled_map(4, 3, tiled.tile_layer("ground", rows), tilesets=inline)
    yield tiled.tiled_map(4, 3, {**layer, "encoding": "elements"})
    yield tiled.tiled_map(4, 3, endless, tiled.object_layer("rock", *objects), infinite=True)
    for encoding in tiled.COMPRESSORS:
        yield tiled.tiled_map(4, 3, tiled.encoded(layer, encoding))
    yield tiled.tiled_map(4, 3, tiled.encoded(endless, "zlib"), infinite=True)


def map_seeds():
    rows = (FIXTURES / "stage.txt").read_text()
    yield rows
    yield rows.replace("\n", "\r\n").encode("utf-16")
    yield "type octile\nheight 2\nwidth 4\nmap\n.@T.\nGSW.\n"
    with tempfile.TemporaryDirectory() as folder:
        for document in tiled_maps():
            for name in ("map.tmx", "map.tmj"):
                yield tiled.save(Path(folder, name), document).read_bytes()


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
    for line in re.findall(r'{"tick": \d+, (.*}),', YARD.read_text()):
        command = json.loads("{" + line.replace('"agent": "relief"', '"agent": "hero"'))
        yield [
            create,
            on_world("command", command=command),
            on_world("step", ticks=3, commands=[command]),
        ]


def rpc_seeds():
    for messages in conversations():
        yield "".join(json.dumps(message) + "\n" for message in messages)


def row_edits():
    """For each column of a recording, an edit that writes one of its own values in a nearby row."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "run.db")
        tickfray("run", YARD, "--seed", "1", "-o", path)
        with closing(sqlite3.connect(path)) as database:
            tables = database.execute("select name from sqlite_master where type = 'table'")
            for (table,) in tables.fetchall():
                cursor = database.execute(f"select * from {table}")
                rows = cursor.fetchall()
                for number in range(0, len(rows), 1 if table == "raw_meta" else len(rows) // 2 + 1):
                    for (column, *_), value in zip(cursor.description, rows[number], strict=True):
                        if isinstance(value, (str, int, float)):
                            yield {"table": table, "row": number, "column": column, "value": value}
                yield {"table": table, "row": 1}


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
    edits = [*row_edits(), {"offset": 4100, "value": 255}, {"offset": 90000}]
    extremes = [None, -1, 0, 2**31, 2**32 - 1, 1999999999, 9e18, -9e18, 1e308, "", "[1]", "{}", "{"]
    generator = random.Random(0)
    for edit in edits:
        yield json.dumps({**generator.choice(readers), "edits": [edit]})
        for reader in readers:
            for value in generator.sample(extremes, 3):
                yield json.dumps({**reader, "edits": [{**edit, "value": value}]})


SEEDS = {
    "scenario": scenario_seeds,
    "rpc": rpc_seeds,
    "recording": recording_seeds,
    "map": map_seeds,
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
