"""What `view` and `export` refuse, and what they do to files that exist."""

import os
import resource
import signal
import subprocess
import time

import pytest

from support.program import PROGRAM, tickfray, tickfray_json
from support.stage import agent, node, play

WRITERS = [["view"], ["export", "--to", "csv"]]


@pytest.fixture
def run(tmp_path):
    return play(tmp_path, 10, {"actor": {"team": "town"}})


@pytest.mark.parametrize("writer", WRITERS)
def test_an_output_is_replaced_but_a_recording_never_is(run, tmp_path, writer):
    output = tmp_path / "out"
    output.write_text("old")
    report = tickfray_json(*writer, run.path, "-o", output)
    assert report == {"output": str(output), "bytes": output.stat().st_size}
    assert report["bytes"] > 100

    recorded = run.path.read_bytes()
    other, link = tmp_path / "other.html", tmp_path / "link.html"
    other.write_bytes(recorded)
    link.symlink_to(run.path)
    for path in (run.path, other, link):
        tickfray(*writer, run.path, "-o", path, status=2)
        assert path.read_bytes() == recorded


def test_a_failed_write_leaves_the_old_page_and_nothing_else(run, tmp_path):
    (tmp_path / "run.html").write_text("old")
    before = sorted(os.listdir(tmp_path))

    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

    assert "run.html" in tickfray("view", run.path, status=3, preexec_fn=small_disk).stderr
    assert (tmp_path / "run.html").read_text() == "old"
    assert sorted(os.listdir(tmp_path)) == before


def test_a_signal_leaves_no_half_written_export(tmp_path):
    crowd = [{**agent("a", "actor"), "count": 2000}]
    run = play(tmp_path, 5000, {"actor": {"solid": False}}, crowd)
    folder = tmp_path / "out"
    folder.mkdir()
    with subprocess.Popen([PROGRAM, "export", run.path, "-o", folder / "all.csv"]) as export:
        while not os.listdir(folder) and export.poll() is None:
            time.sleep(0.01)
        export.send_signal(signal.SIGTERM)
    assert (export.returncode, os.listdir(folder)) == (128 + signal.SIGTERM, [])


def test_a_page_goes_beside_its_recording_and_is_the_same_each_time(run):
    tickfray("view", run.path)
    assert run.path.with_suffix(".html").read_text() == tickfray("view", run.path, "-o", "-").stdout


def test_the_ending_of_an_output_tells_its_format(run, tmp_path):
    tickfray("export", run.path, "-o", tmp_path / "run.txt.ACMI")
    assert (tmp_path / "run.txt.ACMI").read_text().startswith("FileType=")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("view --ticks 5", "as in 600:1200"),
        ("view --ticks 5:4", "from 5 to"),
        ("view --ticks x:4", "not 'x'"),
        ("view --ticks 11:", "its ticks are 0 to 10"),
        ("view --agents a,twon", "no agent, type or team 'twon'; did you mean 'town'?"),
        ("view -o no/such/folder.html", "no such file or directory"),
        ("view -o .", "directory"),
        ("export", "needs --to"),
        ("export --to amci", "did you mean 'acmi'?"),
        ("export --to trace --view events", "only for --to csv"),
        ("export --to csv --view evnts", "did you mean 'events'?"),
        ("export --to csv --json", "needs -o"),
    ],
)
def test_a_slip_is_named(run, tmp_path, words, message):
    subcommand, *options = words.split()
    assert message in tickfray(subcommand, run.path, *options, status=2, cwd=tmp_path).stderr


def test_too_much_for_a_page_is_refused_with_the_way_to_cut_it(tmp_path):
    """Each of 200 agents fails a check on every tick, and each row of that repeats its text."""
    chatter = node("check", "Ask", **{"if": "hp < 0" + " " * 4000 + "+ 0"})
    crowd = [{**agent("a", "actor"), "count": 200}]
    run = play(tmp_path, 200, {"actor": {"solid": False, "tree": chatter}}, crowd)
    refusal = tickfray("view", run.path, status=2).stderr
    assert "128 MB" in refusal and "--ticks A:B" in refusal and "--agents" in refusal
    assert not run.path.with_suffix(".html").exists()
    tickfray("view", run.path, "--ticks", "190:", "--agents", "a_1?")
