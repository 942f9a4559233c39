"""Starts a server or connects to one, and makes its worlds."""

import os
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from tickfray._connection import Connection, Json
from tickfray._process import Path, ServerProcess
from tickfray.errors import error_from_reply
from tickfray.world import World, seed_text

DEFAULT_PORT = 7447


class Client:
    """One connection to a server; make it with `start` or `connect`. Use one in each thread."""

    def __init__(self, host: str, port: int, token: str | None, timeout: float | None) -> None:
        self.host = host
        self.port = port
        self.token = token
        self._process: ServerProcess | None = None
        self._connection = Connection(host, port, timeout)
        if token is not None:
            try:
                self.call("server.authenticate", token=token)
            except BaseException:
                self._connection.close()
                raise

    def __enter__(self) -> "Client":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    @property
    def closed(self) -> bool:
        """Whether the connection has ended, from either side."""
        return self._connection.closed

    def close(self) -> None:
        """Disconnects. A server that `start` started ends too, closing its recordings."""
        self._connection.close()
        if self._process is not None:
            self._process.stop()

    def call(self, method: str, /, **params: Any) -> Any:
        """The result of any method of the protocol. Params that are None are left out."""
        return _result(self._connection.exchange(self._connection.request(method, params)))

    def batch(
        self, calls: Iterable[tuple[str, Mapping[str, Any]]], *, return_exceptions: bool = False
    ) -> list[Any]:
        """The results of (method, params) pairs, carried out in order in one round trip.

        All are carried out even if one fails. The first failure is then raised, or with
        `return_exceptions` each stands in the place of its result.
        """
        requests = [self._connection.request(method, params) for method, params in calls]
        replies = self._connection.exchange(requests) if requests else []
        return [_result(reply, return_exceptions) for reply in replies]

    def create(
        self,
        scenario: Path | Mapping[str, Any] | None = None,
        *,
        seed: int | None = None,
        params: Mapping[str, Any] | None = None,
        record: Path | None = None,
        overwrite: bool | None = None,
    ) -> World:
        """A world at tick 0, from a path under the server's root or from a scenario itself."""
        created = self.call(
            "world.create",
            scenario=scenario,
            seed=seed_text(seed),
            params=params,
            record=record,
            overwrite=overwrite,
        )
        return World(self, created)

    def fork_recording(
        self,
        recording: Path,
        tick: int | None = None,
        *,
        seed: int | None = None,
        record: Path | None = None,
        overwrite: bool | None = None,
    ) -> World:
        """A world as it was at `tick` of a recording, by default the last."""
        forked = self.call(
            "world.fork",
            recording=recording,
            tick=tick,
            seed=seed_text(seed),
            record=record,
            overwrite=overwrite,
        )
        return World(self, forked)

    def worlds(self) -> list[World]:
        """Every world of the server, whoever made it."""
        return [World(self, listed) for listed in self.call("world.list")["worlds"]]

    def notifications(self, timeout: float | None = None) -> Iterator[Json]:
        """Yields each notification's `method` and `params`, until none comes for `timeout`."""
        while (notification := self._connection.next_notification(timeout)) is not None:
            yield {"method": notification["method"], "params": notification["params"]}


def _result(reply: Json, return_exception: bool = False) -> Any:
    if "error" not in reply:
        return reply["result"]
    if return_exception:
        return error_from_reply(reply["error"])
    raise error_from_reply(reply["error"])


def connect(
    host: str = "127.0.0.1",
    port: int = DEFAULT_PORT,
    *,
    token: str | None = None,
    timeout: float | None = None,
) -> Client:
    """Connects to a running server. The token is by default $TICKFRAY_TOKEN, if that is set."""
    return Client(host, port, token or os.environ.get("TICKFRAY_TOKEN") or None, timeout)


def start(
    scenario: Path | None = None,
    *,
    root: Path | None = None,
    program: Path | None = None,
    timeout: float | None = None,
) -> Client:
    """Starts a server of one's own, which ends when the client is closed or Python exits.

    `scenario` is what `create` uses when it is given none. The server reads and writes only under
    `root`, by default the working directory.
    """
    process = ServerProcess(scenario, root, program)
    client = Client(process.host, process.port, process.token, timeout)
    client._process = process
    return client
