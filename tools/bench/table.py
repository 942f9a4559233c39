"""Runs the benchmarks and prints one table."""

import argparse
import importlib
import os
import pathlib
import platform
import re
import sqlite3
import sys
import time

from harness import Row, Skipped

HEADINGS = ("work", "tickfray", "peer", "target", "met")
VERDICTS = {True: "yes", False: "NO", None: ""}
TABLE = re.compile(r"(?<=<!-- table -->\n).*(?=<!-- end of table -->)", re.DOTALL)


def bench_names() -> list[str]:
    files = pathlib.Path(__file__).parent.glob("bench_*.py")
    return sorted(file.stem.removeprefix("bench_") for file in files)


def measure(name: str) -> tuple[list[Row], bool]:
    """The rows of one benchmark, and whether it broke. One that breaks does not stop the rest."""
    print(f"{name} ...", end=" ", file=sys.stderr, flush=True)
    started, broke = time.monotonic(), False
    rows: list[Row] = []
    try:
        rows.extend(importlib.import_module(f"bench_{name}").rows())
    except Skipped as reason:
        rows.append(Row(f"{name} (the rest)" if rows else name, f"skipped: {reason}"))
    except (RuntimeError, OSError, sqlite3.Error) as error:
        print(error, file=sys.stderr)
        rows.append(Row(name, "failed: see above", met=False))
        broke = True
    print(f"{time.monotonic() - started:.0f} s", file=sys.stderr)
    return rows, broke


def machine() -> str:
    info = pathlib.Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", info.read_text() if info.exists() else "")
    processor = model[1] if model else platform.machine()
    return f"Measured on {processor}, {os.cpu_count()} cores, {platform.system()}."


def cells(row: Row) -> tuple[str, ...]:
    return row.work, row.ours, row.peer, row.target, VERDICTS[row.met]


def as_text(rows: list[Row]) -> str:
    lines = [HEADINGS, *map(cells, rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    padded = ("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines)
    return "\n".join([*padded, "", machine(), ""])


def as_markdown(rows: list[Row]) -> str:
    lines = [HEADINGS, ("---",) * len(HEADINGS), *map(cells, rows)]
    return "\n".join([*(f"| {' | '.join(line)} |" for line in lines), "", machine(), ""])


def write_page(page: pathlib.Path, table: str) -> None:
    """Replaces the page's marked table, or else adds one at its end."""
    text = page.read_text(encoding="utf-8") if page.exists() else ""
    if not TABLE.search(text):
        text += "<!-- table -->\n<!-- end of table -->\n"
    page.write_text(TABLE.sub(lambda _: table, text), encoding="utf-8")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help=f"any of {', '.join(bench_names())}")
    parser.add_argument("--page", type=pathlib.Path, help="a Markdown file to put the table in")
    options = parser.parse_args()
    for name in set(options.names) - set(bench_names()):
        parser.error(f"there is no benchmark '{name}'; there are {', '.join(bench_names())}")
    results = []
    try:
        for name in options.names or bench_names():
            results.append(measure(name))
    except KeyboardInterrupt:
        results.append(([Row("the rest", "interrupted")], True))
    rows = [row for measured, _ in results for row in measured]
    print(as_text(rows), end="")
    if options.page:
        write_page(options.page, as_markdown(rows))
    return int(any(broke for _, broke in results))


if __name__ == "__main__":
    sys.exit(main())
