"""What the client raises. Every exception here is a `TickfrayError`."""

from typing import Any, TypeVar

_Refusal = TypeVar("_Refusal", bound="RpcError")


class TickfrayError(Exception):
    """The base of the package's exceptions."""


class StartError(TickfrayError):
    """The `tickfray` program could not be found or started."""


class ConnectionFailedError(TickfrayError, ConnectionError):
    """The server could not be reached, or the connection to it has ended."""


class ReplyTimeoutError(TickfrayError, TimeoutError):
    """The server did not answer within the client's `timeout`, and was asked to cancel."""


class RecordingError(TickfrayError):
    """A file is not a readable recording, or a query of it failed."""


class RpcError(TickfrayError):
    """The server refused a request. `code`, `message` and `data` are its JSON-RPC error."""

    def __init__(self, code: int, message: str, data: Any = None) -> None:
        super().__init__(code, message, data)
        self.code = code
        self.message = message
        self.data = data

    def __str__(self) -> str:
        return self.message

    @classmethod
    def saying(cls: type[_Refusal], message: str) -> _Refusal:
        """The error that a server would give, for a world that is in this process."""
        return cls(next(code for code, kind in _BY_CODE.items() if issubclass(cls, kind)), message)


class InvalidParamsError(RpcError, ValueError):
    """A param is missing, unknown or wrong; so is an expression that does not compile."""


class UnknownWorldError(RpcError):
    """The world has been closed, or never was."""


class ScenarioError(RpcError):
    """The scenario does not load."""


class CommandError(RpcError):
    """A command cannot apply, and so none was applied. `data["index"]` tells which."""


class FileError(RpcError):
    """A path leads outside the server's root, or the file cannot be used as asked."""


class LimitError(RpcError):
    """The request would pass one of the server's limits."""


class AuthenticationError(RpcError):
    """The server wants a token, or another one."""


class CancelledError(RpcError):
    """The request was cancelled before it had a result."""


class StateError(RpcError):
    """The world cannot do that now: it is playing, or has failed."""


class QueryError(RpcError):
    """A query, or a `why`, could not be answered."""


_BY_CODE: dict[int, type[RpcError]] = {
    -32602: InvalidParamsError,
    -32001: UnknownWorldError,
    -32002: ScenarioError,
    -32003: CommandError,
    -32004: FileError,
    -32005: LimitError,
    -32006: AuthenticationError,
    -32007: CancelledError,
    -32008: StateError,
    -32009: QueryError,
}


def error_from_reply(error: dict[str, Any]) -> RpcError:
    """The exception for a JSON-RPC error object."""
    kind = _BY_CODE.get(error["code"], RpcError)
    return kind(error["code"], error["message"], error.get("data"))
