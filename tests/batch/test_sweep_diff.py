"""`diff` of two sweeps, or of two scenarios over many seeds."""

import math
import pathlib
import statistics

import pytest

from support.batch import dice, rows, shell
from support.program import tickfray, tickfray_json, write_scenario
from support.recordings import tamper
from support.stage import agent, assign, condition

SEEDS = 21
STUDENT = 2.085963447  # for 20 degrees of freedom, from a table
EXPECT = [
    {"name": "low", "at_end": "agent('a').Roll < 0.5", "rate": [0.4, 1]},
    {"name": "lasting", "always": "agent('a').alive"},
]


def rerolled(to):
    """`dice`, in which a roll between 0.2 and 0.6 becomes `to`."""
    middling = condition("Roll > 0.2 and Roll < 0.6")
    scenario = dice(expect=EXPECT)
    scenario["types"]["die"]["tree"] = assign("Roll", to, decorators=[middling])
    return scenario


FAIR, LOADED = rerolled("Roll"), rerolled("Roll + 0.4")


def sweep(folder, scenario, name, *words):
    tickfray("sweep", write_scenario(folder, scenario), *words, "-o", folder / name)
    return name


def diff(folder, *words, status=1):
    return tickfray_json("diff", *words, cwd=folder, status=status)


@pytest.fixture(params=["scenarios", "sweeps", "sweeps with verdicts"])
def operands(request, tmp_path):
    if request.param == "scenarios":
        write_scenario(tmp_path, FAIR, "a b.json")
        write_scenario(tmp_path, LOADED, "c.json")
        return ["a b.json", "c.json", "--seeds", SEEDS]
    words = ["--seeds", SEEDS, *(["--keep", "verdicts"] if "verdicts" in request.param else [])]
    return [sweep(tmp_path, FAIR, "a b.db", *words), sweep(tmp_path, LOADED, "c.db", *words)]


def test_it_tells_what_a_change_did(tmp_path, operands):
    sweep(tmp_path, dice(), "rolls.db", "--seeds", SEEDS)
    rolls = dict(rows(tmp_path / "rolls.db", "select seed, score from runs"))
    moved = [seed for seed, roll in rolls.items() if 0.2 < roll < 0.6]
    broken = [seed for seed in moved if rolls[seed] < 0.5]
    low = sum(roll < 0.5 for roll in rolls.values())

    report = diff(tmp_path, *operands)
    assert (report["same"], report["pairs"], report["differ"]) == (False, SEEDS, len(moved))
    assert [one["b"] for one in report["inputs"]] == ["Roll + 0.4"]
    (setting,) = report["settings"]
    differences = [0.4 * (seed in moved) for seed in rolls]
    mean = statistics.mean(differences)
    margin = STUDENT * statistics.stdev(differences) / math.sqrt(SEEDS)
    score = setting["metrics"]["score"]
    wanted = {"n": SEEDS, "mean": mean, "low": mean - margin, "high": mean + margin}
    assert score["difference"] == pytest.approx(wanted)
    assert score["changed"] == len(moved)
    assert score["a"] == pytest.approx(statistics.mean(rolls.values()))
    assert setting["expectations"] == [
        {
            "expectation": "low",
            "a": {"status": "passed", "runs": SEEDS, "held": low},
            "b": {"status": "failed", "runs": SEEDS, "held": low - len(broken)},
            "broke": len(broken),
            "mended": 0,
        }
    ]
    first = setting["moved"][0]
    assert first["seed"] in broken
    assert first["broke"] == ["low"]
    assert first["metrics"]["score"]["a"] == rolls[first["seed"]]

    shown = shell(first["command"], tmp_path)
    assert shown.returncode == 1
    assert "The runs part at tick 1" in shown.stdout
    assert f"{rolls[first['seed']]:.7g}" in shown.stdout
    text = tickfray("diff", *operands, cwd=tmp_path, status=1).stdout
    assert f"{len(moved)} of {SEEDS} pairs of runs differ" in text
    assert f"{len(broken)} broke, 0 mended" in text
    assert first["command"] in text


def test_the_same_runs_exit_with_0(tmp_path, operands):
    report = diff(tmp_path, operands[0], operands[0], *operands[2:], status=0)
    assert (report["same"], report["differ"], report["settings"][0]["moved"]) == (True, 0, [])


def test_the_seeds_are_ranked_by_how_far_they_moved_whatever_the_jobs(tmp_path):
    doubled = dice(metrics={"score": "2 * gain * agent('a').Roll"})
    words = [write_scenario(tmp_path, dice(), "a.json"), write_scenario(tmp_path, doubled)]
    words += ["--seeds", 30, "--set", "gain=3"]
    report = diff(tmp_path, *words, "--jobs", 1)
    assert report == diff(tmp_path, *words, "--jobs", 3)
    sweep(tmp_path, dice(), "rolls.db", "--seeds", 30)
    highest = rows(tmp_path / "rolls.db", "select seed from runs order by score desc limit 5")
    moved = report["settings"][0]["moved"]
    assert [(one["seed"],) for one in moved] == highest
    assert "--set gain=3" in moved[0]["command"]
    assert report["differ"] == 0


def test_runs_are_paired_by_their_values_and_seeds_in_any_order(tmp_path):
    a = sweep(tmp_path, dice(), "a.db", "--vary=gain=1,2,3", "--vary=extras=1,2", "--seeds=5")
    words = ["--vary=extras=2,1", "--vary=gain=3,7,1.0", "--seed=43", "--seeds=4"]
    b = sweep(tmp_path, dice(), "b.db", *words)
    for first, second in ((a, b), (b, a)):
        report = diff(tmp_path, first, second, status=0)
        assert [one["pairs"] for one in report["settings"]] == [2] * 4
    assert "22 with no pair" in tickfray("diff", a, b, cwd=tmp_path).stdout
    assert diff(tmp_path, a, b, "--run", 30, status=0)["same"]
    assert "has no run with" in tickfray("diff", a, b, "--run", 1, cwd=tmp_path, status=2).stderr


def test_a_run_that_comes_to_fail_is_told(tmp_path):
    words = ["--vary", "extras=-1", "--seeds", 2]
    well = sweep(tmp_path, dice(agents=[agent("a", "die")]), "a.db", *words)
    report = diff(tmp_path, well, sweep(tmp_path, dice(), "b.db", *words))
    assert (report["differ"], report["a"]["failed"], report["b"]["failed"]) == (2, 0, 2)
    assert report["settings"][0]["moved"][0]["status"]["a"] == "ok"


def test_runs_that_no_longer_come_out_the_same_are_not_judged_again(tmp_path):
    a, b = (sweep(tmp_path, FAIR, name, "--seeds", 2) for name in ("a.db", "b.db"))
    tamper(tmp_path / b, "update results set hash = '0' where run = 2")
    report = diff(tmp_path, a, b)
    assert (report["a"]["judged"], report["b"]["judged"]) == (True, False)
    assert report["settings"][0]["expectations"] == []
    assert "--keep verdicts" in tickfray("diff", a, b, cwd=tmp_path, status=1).stdout
    assert "comes out otherwise" in tickfray("diff", a, b, "--run=2", cwd=tmp_path, status=2).stderr


def test_a_sweep_of_format_1_is_compared(tmp_path):
    old = pathlib.Path(__file__).with_name("format-1.sweep")
    report = diff(tmp_path, old, old, status=0)
    assert [one["params"] for one in report["settings"]] == [{"gain": 1}, {"gain": 2}]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["a.db", "scenario.json"], "two of one kind"),
        (["a.db", "varied.db"], "vary different params"),
        (["a.db", "later.db"], "no run of a.db has the values and the seed"),
        (["a.db", "a.db", "--seeds", 3], "--seeds is for scenarios"),
        (["scenario.json", "scenario.json", "--run", 1], "--run is for sweeps"),
        (["scenario.json", "missing.json", "--seeds", 3], "missing.json"),
    ],
)
def test_what_cannot_be_compared_is_refused(tmp_path, words, message):
    sweep(tmp_path, dice(), "a.db")
    sweep(tmp_path, dice(), "varied.db", "--vary", "gain=1,2")
    sweep(tmp_path, dice(), "later.db", "--seed", 900)
    assert message in tickfray("diff", *words, cwd=tmp_path, status=2).stderr
