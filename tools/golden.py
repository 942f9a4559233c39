"""Compares the final hash of every example scenario with tests/golden.txt, or writes that file.

usage: golden.py check|write PROGRAM [ARGUMENT...]
"""

import difflib
import json
import pathlib
import subprocess
import sys

ROOT = pathlib.Path(__file__).resolve().parents[1]
GOLDEN = ROOT / "tests" / "golden.txt"
ADVICE = """
If a scenario was edited, run `make golden`. If the simulation was changed on purpose, raise
TICKFRAY_RULES in src/base/version.h as well. If only some builds differ, determinism is broken."""


def outcome(program: list[str], path: pathlib.Path) -> str:
    command = [*program, "run", str(path), "--no-record", "--json"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode not in (0, 1):  # a failed expectation is for other tests to report
        sys.exit(f"{path}: exit {done.returncode}\n{done.stderr}")
    result = json.loads(done.stdout)
    return f"{result['hash']} {result['ticks']:>6} {path.relative_to(ROOT)}\n"


def main(action: str, program: list[str]) -> str | None:
    paths = sorted((ROOT / "scenarios").rglob("*.json"))
    lines = [outcome(program, path) for path in paths if path.parent.name != "library"]
    if action == "write":
        GOLDEN.write_text("".join(lines), encoding="utf-8")
        return None
    golden = GOLDEN.read_text(encoding="utf-8").splitlines(keepends=True)
    difference = "".join(difflib.unified_diff(golden, lines, GOLDEN.name, program[-1], n=0))
    return difference + ADVICE if difference else None


if __name__ == "__main__":
    if len(sys.argv) < 3 or sys.argv[1] not in ("check", "write"):
        sys.exit(__doc__)
    sys.exit(main(sys.argv[1], sys.argv[2:]))
