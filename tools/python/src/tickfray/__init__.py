"""Client for tickfray, a deterministic simulation server for game AI.

`start` runs a server and `connect` joins one; either gives a `Client`, which makes `World`s.
`Recording` opens a run's file for SQL. The Gymnasium environment is in `tickfray.environment`.
"""

from tickfray.client import Client, connect, start
from tickfray.errors import (
    AuthenticationError,
    CancelledError,
    CommandError,
    ConnectionFailedError,
    FileError,
    InvalidParamsError,
    LimitError,
    QueryError,
    RecordingError,
    ReplyTimeoutError,
    RpcError,
    ScenarioError,
    StartError,
    StateError,
    TickfrayError,
    UnknownWorldError,
)
from tickfray.recording import Recording
from tickfray.world import Step, World

__all__ = [
    "AuthenticationError",
    "CancelledError",
    "Client",
    "CommandError",
    "ConnectionFailedError",
    "FileError",
    "InvalidParamsError",
    "LimitError",
    "QueryError",
    "Recording",
    "RecordingError",
    "ReplyTimeoutError",
    "RpcError",
    "ScenarioError",
    "StartError",
    "StateError",
    "Step",
    "TickfrayError",
    "UnknownWorldError",
    "World",
    "connect",
    "start",
]
