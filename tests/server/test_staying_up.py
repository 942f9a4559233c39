"""Limits, unruly clients, and ending."""

import contextlib
import itertools
import json
import os
import resource
import signal
import socket
import struct
import subprocess

import pytest

from support.program import SANITIZED, Recording, tickfray
from support.server import (
    ENDLESS_QUERY,
    FIELD,
    FOR_EVER,
    PATIENCE,
    Line,
    Server,
    eventually,
    request,
    score,
)

MIB = 1 << 20
CROWD = {**FIELD, "agents": [{"name": "one", "type": "hero", "count": 150, "at": "random"}]}


def test_a_line_at_the_limit_is_read_and_a_longer_one_is_skipped(rpc):
    limit = rpc("server.info")["limits"]["line_bytes"]
    text = json.dumps(request("world.list")).encode()
    assert "result" in rpc.exchange(text.ljust(limit) + b"\n")
    for length in (limit + 1, 3 * limit):
        error = rpc.exchange(text.ljust(length) + b"\n")["error"]
        assert (error["code"], str(limit) in error["message"]) == (-32005, True)
        assert rpc("server.info")["memory_bytes"] < MIB


def test_half_a_line_holds_nobody_up(server, rpc):
    text = json.dumps(request("world.list")).encode() + b"\n"
    halting, leaving = server.connect(), server.connect()
    halting.send(text[:20])
    leaving.send(text[:20])
    leaving.close()
    assert rpc("world.list") == {"worlds": []}
    assert halting.exchange(text[20:])["result"] == {"worlds": []}


def test_a_client_that_does_not_read_is_not_served_until_it_does(server, rpc):
    world, steps = rpc.create(CROWD), 1500  # each reply is over 15 kB
    deaf = server.connect(receive_buffer=4096)
    deaf.send(*[request("world.step", world=world, observe=True)] * steps)
    ticks = [0]

    def has_come_to_rest():
        ticks.append(rpc.tick(world))
        return ticks[-1] > 0 and len(set(ticks[-10:])) == 1

    eventually(has_come_to_rest)
    assert ticks[-1] < steps
    assert rpc("server.info")["memory_bytes"] < 20 * MIB
    for _ in range(steps):
        deaf.reader.readline()
    assert rpc.tick(world) == steps


def test_too_many_connections_are_refused_until_one_leaves(root):
    with Server(root, "--max-connections", 2) as server:
        first, second, third = server.connect(), server.connect(), server.connect()
        assert "--max-connections" in third.receive()["error"]["message"]
        assert third.receive() is None
        first.close()
        eventually(lambda: second("server.info")["connections"] == 1)
        assert server.connect()("world.list") == {"worlds": []}


def test_too_many_worlds_are_refused_until_one_is_closed(root):
    with Server(root, "--max-worlds", 2) as server:
        rpc = server.connect()
        rpc.refusal(-32002, "world.create", scenario={"wrong": 1})
        world, _ = rpc.create(), rpc.create()
        rpc.refusal(-32005, "world.create", scenario=FIELD, record="run.db")
        assert "--max-worlds" in rpc.refusal(-32005, "world.fork", world=world)
        rpc("world.close", world=world)
        rpc.create(record="run.db")


def test_forks_and_histories_count_toward_the_memory_limit(root):
    with Server(root, "--max-memory", 2) as server:
        rpc = server.connect()
        world = rpc.create(CROWD)
        replies = [rpc.exchange(request("world.fork", world=world)) for _ in range(200)]
        assert "--max-memory" in replies[-1]["error"]["message"]
        for reply in filter(lambda reply: "result" in reply, replies):
            rpc("world.close", world=reply["result"]["world"])

        commands = [{**score(1), "agent": "one_1"}] * 50
        step = request("world.step", world=world, commands=commands)
        assert any("error" in rpc.exchange(step) for _ in range(2 * MIB // (50 * 50)))
        rpc("world.reset", world=world)
        assert "result" in rpc.exchange(step)


def test_a_world_that_grows_past_the_memory_limit_stops(root):
    spawn = {"command": "spawn", "type": "hero", "count": 1000, "at": [1, 1]}
    timeline = [{"tick": tick, "name": f"wave{tick}", **spawn} for tick in range(1, 200)]
    types = {**FIELD["types"], "hero": {"solid": False}}
    with Server(root, "--max-memory", 4) as server:
        rpc = server.connect()
        world = rpc.create({**FIELD, "types": types, "timeline": timeline})
        assert "--max-memory" in rpc.refusal(-32005, "world.step", world=world, ticks=200)
        assert rpc.tick(world) < 200
        rpc("world.close", world=world)
        rpc.create()


def test_a_crowd_that_would_pass_the_memory_limit_is_refused_before_it_is_made(root):
    crowd = {"name": "one", "type": "hero", "count": 900_000, "at": [1, 1]}
    spawn = {"command": "spawn", **crowd}
    with Server(root, "--max-memory", 16) as server:
        rpc = server.connect()
        rpc.refusal(-32005, "world.create", scenario={**FIELD, "agents": [crowd]}, record="run.db")
        world = rpc.create({**FIELD, "timeline": [{"tick": 3, **spawn}]})
        rpc.refusal(-32005, "world.step", world=world, commands=[score(1), spawn])
        rpc.refusal(-32005, "world.command", world=world, command=spawn)
        rpc.refusal(-32005, "world.step", world=world, ticks=5)
        seen = rpc("world.eval", world=world, agent="hero", expression=["tick", "Score"])
        assert seen["value"] == [2, 0]
        assert SANITIZED or server.resident_bytes(peak=True) < 200 * MIB


def test_a_query_cannot_take_more_than_the_memory_limit_or_the_size_of_a_result(root):
    def wide(count):
        return "select " + ", ".join(f"zeroblob({40 * MIB + n}) || 'x'" for n in range(count))

    with Server(root, "--max-memory", 8) as server:
        rpc = server.connect()
        world = rpc.create(record="run.db")
        assert "--max-memory" in rpc.refusal(-32005, "world.sql", world=world, query=wide(20))
        assert rpc("world.step", world=world)["tick"] == 1
    with Server(root) as server:
        rpc = server.connect()
        query = f"select cast(zeroblob({65 * MIB}) as text)"  # six times that as JSON
        assert "over the limit" in rpc.refusal(-32009, "world.sql", world=rpc.create(), query=query)
        assert SANITIZED or server.resident_bytes(peak=True) < 300 * MIB


def test_long_lines_and_large_batches_count_toward_the_memory_limit(root):
    with Server(root, "--max-memory", 2) as server:
        rpc = server.connect()
        assert "--max-memory" in rpc.exchange(b" " * 6 * MIB + b"1\n")["error"]["message"]
        replies = rpc.exchange([request("world.observe", world=rpc.create(CROWD))] * 300)
        assert "result" in replies[0]
        assert "--max-memory" in replies[-1]["error"]["message"]
        assert rpc.tick(1) == 0


def test_a_query_has_a_time_limit(root):
    with Server(root, "--query-seconds", 1) as server:
        rpc = server.connect()
        world = rpc.create(record="run.db")
        assert "limit" in rpc.refusal(-32009, "world.sql", world=world, query=ENDLESS_QUERY)


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGINT, "server.shutdown"])
def test_ending_completes_every_recording(server, rpc, root, ending):
    idle, playing, stepping = (rpc.create(record=f"{n}.db") for n in range(3))
    rpc("world.step", world=idle, ticks=10)
    rpc("world.play", world=playing, speed=100)
    stepper = server.connect()
    stepper.send(request("world.step", world=stepping, ticks=FOR_EVER))
    eventually(lambda: rpc.tick(stepping) > 0)
    if ending == "server.shutdown":
        assert rpc(ending) == {}
    else:
        server.process.send_signal(ending)
    last = stepper.reply()["result"]
    assert server.process.wait(PATIENCE) == 0

    assert sorted(path.name for path in root.iterdir()) == ["0.db", "1.db", "2.db"]
    runs = [Recording(root / f"{n}.db") for n in range(3)]
    assert {run.value("select value from meta where key = 'status'") for run in runs} == {
        "complete"
    }
    assert runs[0].value("select max(tick) from ticks") == 10
    assert runs[2].value("select max(tick) from ticks") == last["tick"]


def test_a_client_that_does_not_read_cannot_keep_the_server_from_ending(server, rpc):
    world = rpc.create(CROWD)
    deaf = server.connect(receive_buffer=4096)
    deaf.send(*[request("world.step", world=world, observe=True)] * 1500)
    eventually(lambda: rpc("server.info")["memory_bytes"] > 4 * MIB)
    server.process.terminate()
    assert server.process.wait(PATIENCE) == 0


def test_a_full_disk_fails_one_world_and_not_the_server(root):
    def cap_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (MIB, MIB))

    with Server(root, preexec_fn=cap_files) as server:
        rpc = server.connect()
        world = rpc.create(record="run.db")
        assert "run.db" in rpc.refusal(-32603, "world.step", world=world, ticks=FOR_EVER)
        assert "reset or close" in rpc.refusal(-32008, "world.step", world=world)
        assert "incomplete" in rpc.refusal(-32603, "world.close", world=world)
        assert rpc("world.step", world=rpc.create())["tick"] == 1


def test_a_port_in_use_is_a_fault_of_the_machine_and_free_again_at_once(root):
    with Server(root) as server:
        server.connect()("world.list")
        assert "--port 0" in tickfray("serve", "--port", server.port, status=3).stderr
        server.process.terminate()
        server.process.wait(PATIENCE)
    with Server(root, port=server.port) as again:
        assert again.greeting == f"listening on 127.0.0.1:{server.port}\n"


def test_until_eof_ends_the_server_with_its_parent(root):
    with Server(root, "--until-eof", stdin=subprocess.PIPE) as server:
        server.connect().create(record="run.db")
        server.process.stdin.close()
        server.process.stdin = None
        assert server.process.wait(PATIENCE) == 0
    tickfray("replay", root / "run.db")


def soak_round(port, shared_world, clients):
    """Every client works with a world of its own, and then leaves in one of four ways."""
    lines = [Line(port) for _ in range(clients)]
    for line in lines:
        line.send(request("world.fork", world=shared_world))
    worlds = [line.reply()["result"]["world"] for line in lines]
    for line, world in zip(lines, worlds, strict=True):
        line.send(
            request("world.subscribe", world=shared_world, kinds=["key"]),
            request("world.step", world=world, ticks=20, commands=[score(1)], observe=True),
            request("world.eval", world=world, expression="tick"),
            b"{broken\n",
            request("world.close", world=world),
        )
    for index, line in enumerate(lines):
        assert ["result" in line.reply() for _ in range(5)] == [True, True, True, False, True]
        if index % 4 == 1:
            line.send(b'{"jsonrpc": "2.0", "me')
        elif index % 4 >= 2:
            line.send(request("world.step", world=shared_world, ticks=5))
        if index % 4 == 3:
            line.socket.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        with contextlib.suppress(OSError):
            line.close()


def test_two_hundred_clients_come_and_go_in_flat_memory(root):
    # ASan holds freed memory back on purpose, which would look like growth.
    options = os.environ.get("ASAN_OPTIONS", "") + ":quarantine_size_mb=1"
    options += ":thread_local_quarantine_size_kb=16"
    with Server(root, environment={"ASAN_OPTIONS": options}) as server:
        rpc = server.connect()
        world = rpc.create()
        counted, resident = [], []
        for _ in range(8):
            soak_round(server.port, world, clients=200)
            eventually(lambda: rpc("server.info")["connections"] == 1)
            rpc("world.reset", world=world)
            counted.append(rpc("server.info")["memory_bytes"])
            resident.append(server.resident_bytes())
    assert len(set(counted[1:])) == 1
    if "-fsanitize=thread" in os.environ.get("TICKFRAY_CFLAGS", ""):
        pytest.skip("not applicable: ThreadSanitizer's history of each thread grows")
    # The allocator's caches fill in fits and starts, but a leak would show in every round.
    growths = [after - before for before, after in itertools.pairwise(resident)]
    assert min(growths) < 200 * 2048, resident
    assert resident[-1] < 1.5 * resident[2], resident
