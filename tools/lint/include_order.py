"""Checks that each folder of the source includes only itself and the folders before it.

usage: include_order.py SOURCE_FOLDER
"""

import pathlib
import re
import sys
from collections.abc import Iterator

PORTABLE_ROOMS = ["base", "nav", "expr", "brain", "world"]
ROOMS = [*PORTABLE_ROOMS, "json", "maps", "scenario", "run"]
ROOMS += ["platform", "record", "explain", "export", "api", "batch", "hunt"]
ROOMS += ["server", "web", "cli"]
# The rooms whose sub-folders have an order too. A room's own files come after all of those.
INNER_ROOMS = {
    "world": ["journal", "state", "sense", "motion", "combat", "actions"],
    "server": ["base", "transport", "worlds", "rpc", "methods"],
}
# JSON, SQLite, libuv, threads, files and the clock, of which the portable rooms know nothing.
OUTSIDE_WORLD = re.compile(
    r"(cjson/)?cJSON\.h|sys/.*|(sqlite3|uv|p?threads?|time|unistd|fcntl)\.h", re.IGNORECASE
)
INCLUDE = re.compile(r'\s*#\s*include\s*([<"])([^">]+)')

ORDER: list[str] = []
for outer in ROOMS:
    ORDER += [*(f"{outer}/{inner}" for inner in INNER_ROOMS.get(outer, [])), outer]


def room_of(path: str) -> str:
    """The room of a file, given by its path inside the source folder."""
    parts = path.split("/")
    return "/".join(parts[:2]) if parts[0] in INNER_ROOMS and len(parts) > 2 else parts[0]


def fault_of(room: str, bracket: str, header: str) -> str | None:
    other = room_of(header)
    if other in ORDER and ".." not in header:
        return "that folder comes later" if ORDER.index(other) > ORDER.index(room) else None
    if header == "tickfray.h":
        return "the public header belongs to api" if room in ORDER[: ORDER.index("api")] else None
    if bracket == '"':
        return 'write it as "folder/file.h"'
    if room.split("/", maxsplit=1)[0] in PORTABLE_ROOMS and OUTSIDE_WORLD.fullmatch(header):
        return "the simulation must not depend on the outside world"
    return None


def faults(source: pathlib.Path) -> Iterator[str]:
    for path in sorted(source.rglob("*.[ch]")):
        room = room_of(path.relative_to(source).as_posix())
        if room not in ORDER:
            yield f"{path}: '{room}' has no place in the order of folders"
            continue
        for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
            include = INCLUDE.match(line)
            if include and (fault := fault_of(room, include[1], include[2])):
                yield f"{path}:{number}: {room} may not include {include[2]}: {fault}"


if __name__ == "__main__":
    sys.exit("\n".join(faults(pathlib.Path(sys.argv[1]))) or None)
