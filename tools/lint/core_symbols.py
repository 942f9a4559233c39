"""Checks that the simulation calls nothing whose result can differ between machines.

usage: core_symbols.py OBJECT...
"""

import re
import subprocess
import sys
from collections.abc import Iterator

ALLOWED = {
    # IEEE 754 fixes every bit of these. It does not for sin, atan2, hypot, pow and the rest.
    *("sqrt", "sqrtf", "floor", "fmod", "fabs", "copysign"),
    *("malloc", "calloc", "realloc", "aligned_alloc", "free"),
    *("memchr", "memcmp", "bcmp", "memcpy", "memmove", "memset"),
    *("strchr", "strrchr", "strcmp", "strncmp", "strlen", "strnlen", "strspn", "strcspn", "strstr"),
    # Correctly rounded; base/number.c keeps the locale out of them.
    *("snprintf", "vsnprintf", "strtod", "strtol"),
    # The order of ties differs between C libraries, so every comparison is a total order.
    *("qsort", "bsearch"),
    # Put there by the compiler and by assert.
    *("_GLOBAL_OFFSET_TABLE_", "__stack_chk_fail", "__stack_chk_guard", "__assert_fail"),
    # Chooses between two functions that give the same bits: see nav/simd.h.
    "__cpu_model",
    *("__popcountdi2", "__clzdi2", "__ctzdi2"),
}
# Hardened builds call __memcpy_chk for memcpy, and newer C libraries __isoc23_strtol for strtol.
VARIANT = re.compile(r"__(?:isoc\d+_(\w+)|(\w+)_chk)")


def symbols(objects: list[str], which: str) -> Iterator[tuple[str, str]]:
    """Pairs of an object file and a name."""
    command = ["nm", "--print-file-name", "--extern-only", which, *objects]
    listing = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    for line in listing.splitlines():
        yield line.rpartition(":")[0], line.split()[-1]


def faults(objects: list[str]) -> Iterator[str]:
    known = ALLOWED | {name for _, name in symbols(objects, "--defined-only")}
    for path, name in symbols(objects, "--undefined-only"):
        variant = VARIANT.fullmatch(name)
        if (variant[1] or variant[2] if variant else name) not in known:
            yield f"{path}: {name} is not on the allow-list in tools/lint/core_symbols.py"


if __name__ == "__main__":
    sys.exit("\n".join(faults(sys.argv[1:])) or None)
