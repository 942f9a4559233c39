"""The control server, from a Python client on the same machine."""

import contextlib
import json
import socket
import statistics
import subprocess
import threading
import time
from collections.abc import Iterator
from typing import Any

from harness import PROGRAM, ROOT, SCENARIOS, Row, built, duration, figure, times

ROUNDS, TRIPS = 15, 400
PIPELINED_STEPS = 200_000
FORKS = 300


def encode(method: str, **params: Any) -> bytes:
    request = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
    return json.dumps(request).encode() + b"\n"


class Line:
    """A plain blocking client."""

    def __init__(self, connection: socket.socket) -> None:
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.send = connection.sendall
        self.receive = connection.makefile("rb").readline

    def call(self, method: str, **params: Any) -> Any:
        self.send(encode(method, **params))
        return json.loads(self.receive())["result"]

    def time_trip(self, request: bytes) -> tuple[float, bytes]:
        """From sending a line to having the reply's, which is not parsed."""
        before = time.perf_counter()
        self.send(request)
        reply = self.receive()
        return time.perf_counter() - before, reply


@contextlib.contextmanager
def serving(*command: object) -> Iterator[Line]:
    words = [str(word) for word in command]
    with subprocess.Popen(words, stdout=subprocess.PIPE, text=True, cwd=ROOT) as process:
        try:
            assert process.stdout is not None
            port = int(process.stdout.readline().rpartition(":")[2])
            with socket.create_connection(("127.0.0.1", port)) as connection:
                yield Line(connection)
        finally:
            process.terminate()


def patrolling_guards(server: Line, count: int, side: int) -> int:
    """A world of the guard example's agents, ten seconds into their patrols."""
    types_and_trees = json.loads(
        "".join(
            line
            for line in (SCENARIOS / "guard.json").read_text(encoding="utf-8").splitlines()
            if not line.lstrip().startswith("//")
        )
    )
    scenario = {key: types_and_trees[key] for key in ("params", "types", "trees")}
    scenario["map"] = {"width": side, "height": side}
    scenario["agents"] = [{"name": "guard", "type": "guard", "count": count, "at": "random"}]
    world: int = server.call("world.create", scenario=scenario)["world"]
    server.call("world.step", world=world, ticks=600)
    return world


def round_trip(server: Line, echo: Line, world: int) -> Row:
    request = encode("world.step", world=world, observe=True)
    ours, theirs = [], []
    for _ in range(ROUNDS):  # in turns, so that the machine's mood is the same for both
        ours += [server.time_trip(request)[0] for _ in range(TRIPS)]
        theirs += [echo.time_trip(request)[0] for _ in range(TRIPS)]
    observed = json.loads(server.time_trip(request)[1])["result"]["observation"]["agents"]
    assert len(observed) == 10
    step, floor = statistics.median(ours), statistics.median(theirs)
    return Row(
        "server: step and observe 10 guards, round trip",
        f"{duration(step)}, {times(step / floor)} the echo",
        f"bare libuv echo: {duration(floor)}",
        f"within {times(2)}",
        step <= 2 * floor,
    )


def pipelined(server: Line, world: int) -> Row:
    first = server.call("world.step", world=world)["tick"]
    requests = encode("world.step", world=world) * PIPELINED_STEPS
    sender = threading.Thread(target=server.send, args=(requests,))
    before = time.perf_counter()
    sender.start()
    for _ in range(PIPELINED_STEPS):
        reply = server.receive()
    rate = PIPELINED_STEPS / (time.perf_counter() - before)
    sender.join()
    assert json.loads(reply)["result"]["tick"] == first + PIPELINED_STEPS
    work = "server: pipelined steps of 10 guards"
    return Row(work, f"{figure(rate)} a second", target="50,000 a second", met=rate >= 50_000)


def forking(server: Line, world: int, keep: bool) -> Row:
    """A fork that is kept makes the next one find fresh memory, which is most of its cost."""
    trips = []
    for _ in range(FORKS):
        seconds, reply = server.time_trip(encode("world.fork", world=world))
        trips.append(seconds)
        fork = json.loads(reply)["result"]["world"]
        if not keep:
            server.call("world.close", world=fork)
    seconds = statistics.median(trips)
    work = f"server: fork of 1,000 guards, {'all kept' if keep else 'each then closed'}"
    return Row(work, duration(seconds), target="under 1 ms", met=seconds < 1e-3)


def rows() -> Iterator[Row]:
    with serving(PROGRAM, "serve", "--port", 0) as server, serving(built("echo")) as echo:
        few = patrolling_guards(server, 10, side=30)
        yield round_trip(server, echo, few)
        yield pipelined(server, few)
        many = patrolling_guards(server, 1000, side=256)
        yield forking(server, many, keep=False)
        yield forking(server, many, keep=True)
