"""What the client raises. Every exception here is a `TickfrayError`."""


class TickfrayError(Exception):
    """The base of the package's exceptions."""


class StartError(TickfrayError):
    """The `tickfray` program could not be found or started."""
