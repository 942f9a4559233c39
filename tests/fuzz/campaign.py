"""Runs each fuzz target for some seconds of CPU, and reports what it did. `make fuzz` starts it."""

import argparse
import os
import re
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from fuzz import seeds

MOST_FAULTS = 20  # a target starts again after each, up to this many
DEADLOCK_SECONDS = 600  # of wall time, for one input; the fuzzer limits its processor time itself


def run_once(fuzzer, target, home, seconds, log):
    """Returns whether it ended well, and the processor time that it took."""
    options = {
        "max_len": 16384,
        "timeout": DEADLOCK_SECONDS,
        "report_slow_units": DEADLOCK_SECONDS,
        "rss_limit_mb": 2048,
        "dict": home / "words",
        "artifact_prefix": f"{home}/faults/",
        "print_final_stats": 1,
    }
    words = [fuzzer, f"--target={target}", f"--seconds={seconds}"]
    words += [f"-{key}={value}" for key, value in options.items()]
    with tempfile.TemporaryDirectory() as scratch:
        # A forged checkpoint may hold absurd numbers, so long as they lead to no stray address.
        halting = (
            f"{os.environ.get('UBSAN_OPTIONS', '')}:halt_on_error={int(target != 'checkpoint')}"
        )
        environment = {**os.environ, "TMPDIR": scratch}
        environment["UBSAN_OPTIONS"] = f"{os.environ.get('UBSAN_OPTIONS', '')}:{halting}"
        process = subprocess.Popen([*words, home / "corpus"], stderr=log, env=environment)
        _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    return process.returncode == 0, usage.ru_utime + usage.ru_stime


def run_target(fuzzer, target, seconds):
    home = fuzzer.parent / "runs" / target
    seeds.write(target, home / "corpus", home / "words")
    (home / "faults").mkdir(exist_ok=True)
    start, processor, faults = time.monotonic(), 0, 0
    with (home / "log").open("w") as log:
        while (left := seconds - processor) > 0 and faults < MOST_FAULTS:
            fine, spent = run_once(fuzzer, target, home, int(left) + 1, log)
            processor += spent
            faults += not fine
    report = (home / "log").read_text(errors="replace")
    runs = sum(map(int, re.findall(r"number_of_executed_units: (\d+)", report)))
    outcome = f"{faults} FAULTS, in {home}/faults and {home}/log" if faults else "no faults"
    wall = time.monotonic() - start
    print(f"{target}: {processor:.0f} s of CPU in {wall:.0f} s, {runs} runs, {outcome}", flush=True)
    return faults


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("fuzzer", type=Path)
    parser.add_argument("targets", nargs="*", default=list(seeds.SEEDS))
    parser.add_argument("--seconds", type=int, required=True)
    parser.add_argument("--jobs", type=int, required=True)
    options = parser.parse_intermixed_args()
    if not set(options.targets) <= set(seeds.SEEDS):
        parser.error(f"the targets are {', '.join(seeds.SEEDS)}")
    with ThreadPoolExecutor(options.jobs) as pool:
        faults = pool.map(
            lambda target: run_target(options.fuzzer, target, options.seconds), options.targets
        )
        sys.exit(1 if sum(faults) else 0)


if __name__ == "__main__":
    main()
