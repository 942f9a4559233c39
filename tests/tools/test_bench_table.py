"""The table of `make bench`, on benchmarks that measure nothing."""

import shutil
import subprocess
import sys

import pytest

from support.program import ROOT

BENCHMARKS = {
    "plain": "yield Row('walking', duration(0.0025), 'none', times(20), False)",
    "absent": "yield Row(str(shared('no such file')), '')",
    "released": "import release; yield release.speed_row('running', 2, len, 3, duration)",
    "lost": "yield Row(str(cpu_seconds_in_turns(['sleep', 1000], ['false'])), '')",
    "broken": "yield Row(timed('false').output, '')",
}


@pytest.fixture
def table(tmp_path):
    folder = tmp_path / "project" / "tools" / "bench"
    folder.mkdir(parents=True)
    for name in ("table.py", "harness.py", "release.py"):
        shutil.copy(ROOT / "tools" / "bench" / name, folder)
    for name, line in BENCHMARKS.items():
        (folder / f"bench_{name}.py").write_text(f"from harness import *\ndef rows(): {line}\n")

    def run(*words):
        command = [sys.executable, folder / "table.py", *words]
        return subprocess.run(command, capture_output=True, text=True, check=False)

    return run


def test_a_missed_target_and_an_absent_file_are_shown_and_are_not_failures(table):
    done = table("plain", "absent")
    assert done.returncode == 0
    assert done.stdout.splitlines()[1].split() == ["walking", "2.5", "ms", "none", "20×", "NO"]
    assert "skipped: ../shared/no such file is absent" in done.stdout


def test_without_the_history_a_row_keeps_our_figure_and_skips_the_release(table):
    done = table("released")
    assert done.returncode == 0
    row = " ".join(done.stdout.splitlines()[1].split())
    assert row == "running 2 s skipped: the release is not in this copy's history 3× the release"


def test_a_benchmark_that_breaks_fails_the_run_but_not_the_others(table):
    done = table()
    assert done.returncode == 1
    assert "false exited with 1" in done.stderr
    assert "['false'] exited with 1" in done.stderr  # without waiting for the other in its race
    assert "walking" in done.stdout


def test_a_page_keeps_its_text_and_gets_a_new_table(table, tmp_path):
    page = tmp_path / "page.md"
    page.write_text("before\n<!-- table -->\nstale\n<!-- end of table -->\nafter\n")
    table("plain", "--page", page)
    text = page.read_text(encoding="utf-8")
    assert text.startswith("before\n<!-- table -->\n| work |")
    assert text.endswith("<!-- end of table -->\nafter\n")
    assert "| walking | 2.5 ms |" in text
    assert "stale" not in text
