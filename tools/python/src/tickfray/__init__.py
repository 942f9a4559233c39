"""Client for tickfray, a deterministic simulation server for game AI."""

from tickfray.errors import StartError, TickfrayError

__all__ = ["StartError", "TickfrayError"]
