"""Every example in tools/examples does what it says."""

import json
import re
import shutil
import subprocess
import sys

import pytest

from support.program import ROOT, SCENARIOS, Recording, tickfray, tickfray_json
from support.server import PATIENCE, Server

EXAMPLES = ROOT / "tools" / "examples"
GUARD = SCENARIOS / "guard.json"


def output_of(interpreter, name, *words):
    command = [interpreter, EXAMPLES / name, *map(str, words)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE, check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout


def numbers(pattern, text):
    return [int(number) for number in re.findall(pattern, text)]


def test_the_scripted_hero_makes_every_blow_miss(tmp_path):
    still, dodging = numbers(r"(\d+) hp", output_of(sys.executable, "dodge_the_guard.py", "run.db"))
    assert still < dodging == 100
    blows = "select kind from events where kind in ('hit', 'miss')"
    assert set(Recording(tmp_path / "run.db").column(blows)) == {"miss"}
    tickfray("replay", "run.db")


def test_looking_ahead_saves_a_jet_that_would_be_shot_down():
    straight, looking_ahead = numbers(r"(\d+) hp", output_of(sys.executable, "look_ahead.py"))
    assert straight == 0 < looking_ahead


def test_the_learner_survives_more_often_than_a_random_policy():
    pytest.importorskip("gymnasium")
    stats = pytest.importorskip("scipy.stats")
    text = output_of(sys.executable, "learn_to_dodge.py")
    by_chance, learned = numbers(r"survived (\d+)", text)
    episodes, _ = numbers(r"of (\d+)", text)
    table = [[learned, episodes - learned], [by_chance, episodes - by_chance]]
    assert stats.fisher_exact(table, alternative="greater")[1] < 0.001


@pytest.mark.skipif(not shutil.which("nc"), reason="nc is not installed")
def test_three_lines_of_nc_step_a_world(tmp_path):
    with Server(tmp_path, GUARD) as server:
        lines = output_of("sh", "three_lines.sh", server.port).splitlines()
    _, stepped, observed = (json.loads(line)["result"] for line in lines)
    run = tickfray_json("run", GUARD, "--ticks", 300, "--no-record", status=None)
    assert (stepped["hash"], list(observed["agents"])) == (run["hash"], ["guard"])


def test_jayson_steps_a_world(tmp_path):
    probe = ["node", "-e", "require('jayson')"]
    if not shutil.which("node") or subprocess.run(probe, check=False).returncode != 0:
        pytest.skip("node or jayson is not installed")
    with Server(tmp_path, GUARD) as server:
        text = output_of("node", "jayson.cjs", server.port)
    tickfray("run", GUARD, "-o", "run.db")
    first_blow = "select tick, hash from events join ticks using (tick) where kind = 'hit' limit 1"
    tick, hash_then = Recording(tmp_path / "run.db").rows(first_blow)[0]
    assert text == f"first blow at tick {tick}, hash {hash_then}: the hero has 90 hp\n"
