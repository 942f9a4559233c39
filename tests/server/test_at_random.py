"""Clients that do anything to the same few worlds, at once, and hang up when they like."""

import random
from concurrent.futures import ThreadPoolExecutor

from support.program import tickfray
from support.server import ENDLESS_QUERY, FIELD, Line, Server, eventually, request, score, walk

CLIENTS = 6
ROUNDS = 12
EXPECTED_ERRORS = {-32001, -32005, -32007, -32008}  # closed, too many, cancelled, playing


def any_request(dice, worlds):
    world = dice.choice(worlds or [1])
    record = dice.choice([None, None, f"{dice.getrandbits(64)}.db"])
    commands = dice.choice([[], [score(dice.random())], [walk(dice.uniform(1, 19), 8)]])
    method, params = dice.choice(
        [
            ("world.create", {"scenario": FIELD, "record": record}),
            ("world.step", {"ticks": dice.choice([1, 3000]), "commands": commands}),
            ("world.step", {"until": {"event": "path"}, "observe": True}),
            ("world.command", {"commands": commands}),
            ("world.fork", {"record": record}),
            ("world.reset", {"record": record}),
            ("world.play", {"speed": dice.choice([1, 2000])}),
            ("world.subscribe", {"kinds": ["command"]}),
            ("world.set_breakpoints", {"breakpoints": ["tick % 2000 == 0"]}),
            ("world.eval", {"expression": "tick"}),
            ("world.why", {"agent": "walker", "tick": 0}),
            ("world.sql", {"query": ENDLESS_QUERY}),
            *[(f"world.{name}", {}) for name in ("pause", "cancel", "close", "unsubscribe")],
        ]
    )
    return method, params if method == "world.create" else {"world": world, **params}


def misbehave(port, seed):
    dice = random.Random(seed)
    for _ in range(ROUNDS):
        line = Line(port)
        worlds = [listed["world"] for listed in line("world.list")["worlds"]]
        script = []
        for number in range(0, 8, 2):
            method, params = any_request(dice, worlds)
            script.append(request(method, number, **params))
            if method == "world.sql" or dice.random() < 0.2:
                script.append(request("rpc.cancel", number + 1, id=number))
        line.send(*script)
        for sent in script[: dice.choice([1, len(script), len(script)])]:
            reply = line.reply()
            assert reply["id"] == sent["id"]
            assert "result" in reply or reply["error"]["code"] in EXPECTED_ERRORS, reply
        line.close()


def test_every_request_is_answered_and_every_recording_replays(root):
    with Server(root, "--max-worlds", 4, "--query-seconds", 600) as server:
        with ThreadPoolExecutor(CLIENTS) as pool:
            list(pool.map(misbehave, [server.port] * CLIENTS, range(CLIENTS)))
        rpc = server.connect()
        eventually(lambda: rpc("server.info")["connections"] == 1)
    recordings = list(root.glob("*.db"))
    assert recordings
    for recording in recordings:
        tickfray("replay", recording)
