"""A server that this program starts, and that ends with it."""

import os
import secrets
import subprocess
import tempfile
import weakref
from typing import IO

from tickfray._program import find_program
from tickfray.errors import StartError, TickfrayError

Path = str | os.PathLike[str]

_GREETING = "listening on "


class ServerProcess:
    """`tickfray serve` on a free loopback port, with a token that only this process knows."""

    def __init__(self, scenario: Path | None, root: Path | None, program: Path | None) -> None:
        command = [find_program(program), "serve", "--port", "0", "--until-eof"]
        if root is not None:
            command += ["--root", os.fspath(root)]
        if scenario is not None:
            command.append(os.path.abspath(scenario))
        self.token = secrets.token_hex(16)
        errors = tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace")  # noqa: SIM115
        process = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=errors,
            text=True,
            env={**os.environ, "TICKFRAY_TOKEN": self.token},
            start_new_session=True,  # Ctrl-C is for the script, which may wish to go on
        )
        self._stop = weakref.finalize(self, _stop, process, errors, os.getpid())
        assert process.stdout is not None
        greeting = process.stdout.readline()
        if not greeting.startswith(_GREETING):
            raise StartError(self._stop() or "the server ended without listening")
        host, _, port = greeting.removeprefix(_GREETING).rpartition(":")
        self.host, self.port = host, int(port)

    def stop(self) -> None:
        """Returns once the server has closed its recordings and ended."""
        if fault := self._stop():
            raise TickfrayError(fault)


def _stop(process: "subprocess.Popen[str]", errors: IO[str], parent: int) -> str | None:
    """Ends the server, and says what went wrong with it, if anything did."""
    if os.getpid() != parent:
        return None
    with errors, process:
        process.terminate()
        if process.wait() == 0:
            return None
        errors.seek(0)
        return errors.read().strip() or f"the server ended with status {process.returncode}"
