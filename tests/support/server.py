"""Starts servers and speaks to them with nothing but a socket, as another client would."""

import contextlib
import json
import os
import socket
import subprocess
import time

from support.program import PROGRAM

PATIENCE = 120  # seconds before a test gives up on something that must happen

# Ten ticks a second. The walker ambles about for ever; the hero moves only when told to.
FIELD = {
    "name": "field",
    "seed": 3,
    "tick_rate": 10,
    "duration": 5,
    "params": {"pace": 2},
    "map": {"width": 20, "height": 10},
    "types": {
        "hero": {
            "team": "player",
            "stats": {"speed": "pace"},
            "blackboard": {"Score": {"type": "number", "initial": 0}, "Motto": "text"},
        },
        "walker": {
            "blackboard": {"Goal": "point"},
            "tree": {
                "type": "sequence",
                "name": "Amble",
                "children": [
                    {"type": "find_point", "key": "Goal", "around": [14, 5], "radius": 4},
                    {"type": "move_to", "name": "Walk", "to": "Goal"},
                ],
            },
        },
    },
    "agents": [
        {"name": "hero", "type": "hero", "at": [1.5, 1.5]},
        {"name": "walker", "type": "walker", "at": [14.5, 5.5]},
    ],
}

FOR_EVER = 2_000_000_000
ENDLESS_QUERY = (
    "with recursive n(i) as (select 1 union all select i + 1 from n) select max(i) from n"
)


def score(value):
    return {"command": "set", "agent": "hero", "key": "Score", "value": value}


def walk(x, y):
    return {"command": "act", "agent": "hero", "action": {"type": "move_to", "to": [x, y]}}


def request(method, identifier=1, /, **params):
    return {"jsonrpc": "2.0", "id": identifier, "method": method, "params": params}


def eventually(check):
    """Polls until `check()` is true, and returns its value."""
    deadline = time.monotonic() + PATIENCE
    while not (value := check()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)
    return value


class Line:
    """One connection. Notifications that come while a reply is awaited are kept in `heard`."""

    def __init__(self, port, receive_buffer=None):
        self.socket = socket.socket()
        if receive_buffer:
            self.socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, receive_buffer)
        self.socket.settimeout(PATIENCE)
        self.socket.connect(("127.0.0.1", port))
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.reader = self.socket.makefile("rb")
        self.heard = []

    def close(self):
        self.reader.close()
        self.socket.close()

    def send(self, *messages):
        """Sends bytes as they are, and anything else as a line of JSON, all in one piece."""
        pieces = [m if isinstance(m, bytes) else json.dumps(m).encode() + b"\n" for m in messages]
        self.socket.sendall(b"".join(pieces))

    def receive(self):
        """The next message, or None once the server has closed the connection."""
        with contextlib.suppress(ConnectionResetError):
            line = self.reader.readline()
            return json.loads(line) if line.strip() else None
        return None

    def reply(self):
        while "method" in (message := self.receive()):
            self.heard.append(message)
        return message

    def hear(self, method):
        """The params of the next notification of that method."""
        while True:
            message = self.heard.pop(0) if self.heard else self.receive()
            if message["method"] == method:
                return message["params"]

    def exchange(self, message):
        self.send(message)
        return self.reply()

    def __call__(self, method, /, **params):
        reply = self.exchange(request(method, **params))
        assert "result" in reply, reply
        return reply["result"]

    def refusal(self, code, method, /, **params):
        """The message of the error, which must have that code."""
        reply = self.exchange(request(method, **params))
        assert reply.get("error", {}).get("code") == code, reply
        return reply["error"]["message"]

    def create(self, scenario=FIELD, **params):
        return self("world.create", scenario=scenario, **params)["world"]

    def tick(self, world):
        return self("world.observe", world=world, agents=[])["tick"]


class Server:
    """`tickfray serve` on a free loopback port. It must exit cleanly, with nothing leaked."""

    def __init__(self, root, *words, port=0, environment=None, **options):
        inherited = {key: value for key, value in os.environ.items() if key != "TICKFRAY_TOKEN"}
        self.process = subprocess.Popen(
            [PROGRAM, "serve", "--port", str(port), "--root", root, *map(str, words)],
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            env={**inherited, **(environment or {})},
            **options,
        )
        self.greeting = self.process.stdout.readline()
        assert self.greeting.startswith("listening on "), self.process.communicate()
        self.port = int(self.greeting.rpartition(":")[2])
        self.lines = []

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.process.terminate()
        for line in self.lines:
            line.close()
        try:
            _, errors = self.process.communicate(timeout=PATIENCE)
        finally:
            self.process.kill()
        assert self.process.returncode == 0, errors

    def connect(self, **options):
        self.lines.append(Line(self.port, **options))
        return self.lines[-1]

    def resident_bytes(self, peak=False):
        with open(f"/proc/{self.process.pid}/status", encoding="ascii") as status:
            figures = dict(line.split(":", 1) for line in status)
        return int(figures["VmHWM" if peak else "VmRSS"].split()[0]) * 1024
