"""The page of a sweep in a real browser, held against SciPy."""

# The fixtures are imported, and then named as parameters.
# ruff: noqa: F401, F811

import re
import shlex
import statistics

import pytest

from support.browser import AWKWARD, NARROW, chromium, page
from support.program import Recording, tickfray, tickfray_json, write_scenario

numpy = pytest.importorskip("numpy")
stats = pytest.importorskip("scipy.stats")

SCENARIO = {
    "name": AWKWARD,
    "duration": 0.1,
    "params": {"gain": 1, "bias": 0, "crowd": 1},
    "types": {
        "die": {"blackboard": {"Roll": {"type": "number", "initial": "random() * gain + bias"}}}
    },
    "agents": [
        {"name": "a", "type": "die", "at": [0, 0]},
        {"name": "extra", "type": "die", "at": [5, 5], "count": "crowd"},
    ],
    "metrics": {"roll": "agent('a').Roll", "high": "agent('a').Roll > 1.5", "who": "agent('a')"},
}


def sweep(folder, *words, status=0):
    path = folder / "my sweep.db"
    tickfray("sweep", write_scenario(folder, SCENARIO), "-o", path, *words, status=status)
    return Recording(path)


def tooltips(page, metric, figure):
    """Each point's setting, and its mean, its interval and its count."""
    titles = page.script(
        "return [...document.querySelectorAll(arguments[0])].map((title) => title.textContent)",
        f"[data-metric={metric}] {figure} title",
    )
    pairs = [title.split(": ") for title in titles]
    return {where: [float(n) for n in re.findall(r"-?[\d.]+", rest)] for where, rest in pairs}


def estimate(runs, metric, where):
    """The mean of the runs, with an interval that counts each seed once."""
    chosen = f"from runs where {where.replace(',', ' and')}"
    means = runs.column(f"select avg({metric}) {chosen} group by seed")
    count, mean, seeds = runs.value(f"select count(*) {chosen}"), statistics.mean(means), len(means)
    if metric == "roll":
        interval = stats.t.interval(0.95, seeds - 1, mean, stats.sem(means))
        return pytest.approx([mean, *interval, count], rel=1e-3)
    # Wilson's ends are the shares p for which (mean - p)² = z² p (1 - p) / n.
    reach = stats.norm.ppf(0.975) ** 2 / seeds
    ends = sorted(numpy.roots([1 + reach, -2 * mean - reach, mean**2]).real)
    return pytest.approx([100 * mean, *(100 * end for end in ends), count], abs=0.06)


def test_plots_and_heat_maps_show_the_runs_statistics(page, tmp_path):
    runs = sweep(tmp_path, "--vary", "gain=1,2,4", "--vary", "bias=0,1", "--seeds", 12)
    page.view(runs.path)
    assert page.texts("h1") == [AWKWARD]
    assert len(page.texts("[data-metric]")) == 2, "an agent cannot be plotted"
    for metric in ("roll", "high"):
        split, cells = tooltips(page, metric, ".plot"), tooltips(page, metric, ".heat-map")
        for plot in (1, 2):
            page.fill(f"[data-metric={metric}] .plot:nth-child({plot}) select", "pooled")
        pooled = tooltips(page, metric, ".plot")
        assert (len(split), len(pooled), len(cells)) == (2 * 3 * 2, 3 + 2, 3 * 2)
        for where, shown in [*split.items(), *pooled.items(), *cells.items()]:
            assert shown == estimate(runs, metric, where), (metric, where)
    page.resize(NARROW)
    page.settle()
    assert not page.overflows()


def test_the_furthest_run_comes_first_with_a_command_that_reproduces_it(page, tmp_path):
    runs = sweep(tmp_path, "--seeds", 30)
    rolls = dict(runs.rows("select run, roll from runs"))
    furthest = max(rolls, key=lambda run: abs(rolls[run] - statistics.mean(rolls.values())))
    page.view(runs.path)
    assert page.texts("[data-metric=roll] .runs td")[0] == str(furthest)
    _, *words = shlex.split(page.texts("[data-metric=roll] .command code")[0])
    again = tickfray_json(*words, cwd=tmp_path)
    assert again["hash"] == runs.value("select hash from runs where run = ?", furthest)


def test_failed_and_missing_runs_are_told(page, tmp_path):
    runs = sweep(tmp_path, "--vary", "crowd=1,-1", "--seeds", 4, "--shard", "1/2", status=None)
    page.view(runs.path)
    assert page.texts(".facts .warning") == ["4 not run", "2 failed"]
    assert runs.value("select min(status) from runs where crowd < 0") in page.texts(".failures td")


def test_a_sweep_has_no_ticks_to_choose(tmp_path):
    runs = sweep(tmp_path, "--seeds", 1)
    assert "for recordings" in tickfray("view", runs.path, "--ticks", "0:1", status=2).stderr
    assert "not a recording" in tickfray("export", runs.path, "--to", "acmi", status=2).stderr
    assert tickfray("export", runs.path, "--to", "csv").stdout.startswith("run,seed,ticks,hash")
