"""JSON-RPC over a socket, one message a line."""

import collections
import contextlib
import json
import os
import socket
import time
from collections.abc import Mapping
from typing import Any

from tickfray.errors import ConnectionFailedError, ReplyTimeoutError, error_from_reply

Json = dict[str, Any]

_READ_SIZE = 1 << 16


def _plain(value: Any) -> Any:
    """Lets paths, mappings and NumPy's values stand wherever their plain forms can."""
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, Mapping):
        return dict(value)
    if hasattr(value, "tolist"):
        return value.tolist()
    raise TypeError(f"a {type(value).__name__} cannot be sent as JSON")


encode = json.JSONEncoder(separators=(",", ":"), allow_nan=False, default=_plain).encode


class Connection:
    """Sends requests and matches replies to them; notifications are kept until asked for."""

    def __init__(self, host: str, port: int, timeout: float | None) -> None:
        try:
            self._socket = socket.create_connection((host, port), timeout)
        except OSError as error:
            raise ConnectionFailedError(
                f"cannot connect to {host}:{port} ({error}); is `tickfray serve` running there?"
            ) from error
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._timeout = timeout
        self._last_id = 0
        self._received = bytearray()
        self._notifications: collections.deque[Json] = collections.deque()

    @property
    def closed(self) -> bool:
        return self._socket.fileno() < 0

    def close(self) -> None:
        self._socket.close()

    def request(self, method: str, params: Mapping[str, Any]) -> Json:
        """A request with a new id. Params that are None are left out."""
        self._last_id += 1
        given = {name: value for name, value in params.items() if value is not None}
        return {"jsonrpc": "2.0", "id": self._last_id, "method": method, "params": given}

    def exchange(self, message: Json | list[Json]) -> Any:
        """Sends a request or a batch, and returns the reply."""
        first_id = _first_id(message)
        self._send(message)
        try:
            return self._await_reply(first_id)
        except (KeyboardInterrupt, ReplyTimeoutError):
            # Otherwise the next request would wait behind one that nobody wants.
            with contextlib.suppress(ConnectionFailedError):
                self._send({"jsonrpc": "2.0", "method": "rpc.cancel", "params": {"id": first_id}})
            raise

    def next_notification(self, timeout: float | None) -> Json | None:
        """The oldest notification not yet taken, or None if none comes within `timeout`."""
        deadline = _deadline(timeout)
        while not self._notifications:
            message = self._receive(deadline)
            if message is None:
                return None
            if "method" in message:
                self._notifications.append(message)
        return self._notifications.popleft()

    def _await_reply(self, first_id: int) -> Any:
        deadline = _deadline(self._timeout)
        while (message := self._receive(deadline)) is not None:
            if "method" in message:
                self._notifications.append(message)
            elif _first_id(message) == first_id:
                return message
            elif _first_id(message) is None:
                raise error_from_reply(message["error"])
        raise ReplyTimeoutError(f"the server did not answer within {self._timeout} seconds")

    def _send(self, message: Json | list[Json]) -> None:
        line = (encode(message) + "\n").encode()
        try:
            self._wait_at_most(self._timeout)
            self._socket.sendall(line)
        except OSError as error:
            raise self._ended(error) from error

    def _receive(self, deadline: float | None) -> Any:
        """The next message, or None once the deadline has passed."""
        searched = 0
        while (end := self._received.find(b"\n", searched)) < 0:
            searched = len(self._received)
            try:
                self._wait_at_most(deadline and max(deadline - time.monotonic(), 0))
                chunk = self._socket.recv(_READ_SIZE)
            except (TimeoutError, BlockingIOError):
                return None
            except OSError as error:
                raise self._ended(error) from error
            if not chunk:
                raise self._ended("the server closed it")
            self._received += chunk
        line = self._received[:end].decode()
        del self._received[: end + 1]
        return json.loads(line)

    def _wait_at_most(self, seconds: float | None) -> None:
        if seconds != self._socket.gettimeout():  # setting it costs a system call
            self._socket.settimeout(seconds)

    def _ended(self, cause: object) -> ConnectionFailedError:
        cause = "the client was closed" if self.closed else cause
        self.close()
        return ConnectionFailedError(f"the connection has ended: {cause}")


def _first_id(message: Json | list[Json]) -> Any:
    return (message[0] if isinstance(message, list) else message)["id"]


def _deadline(timeout: float | None) -> float | None:
    return None if timeout is None else time.monotonic() + timeout
