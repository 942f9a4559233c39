"""Finds the `tickfray` program."""

import os
import shutil

from tickfray.errors import StartError


def find_program(program: str | os.PathLike[str] | None = None) -> str:
    """The full path of `program`, or else of $TICKFRAY, or else of `tickfray` on the PATH."""
    name = os.fspath(program or os.environ.get("TICKFRAY") or "tickfray")
    found = shutil.which(name)
    if found is None:
        raise StartError(
            f"cannot find the program {name!r}: put tickfray on the PATH, or set TICKFRAY to its "
            "path, which is build/tickfray after `make`"
        )
    return os.path.abspath(found)
