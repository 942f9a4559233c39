"""The page of a sweep in a real browser, held against SciPy."""

# The fixtures are imported, and then named as parameters.
# ruff: noqa: F401, F811

import re
import shlex
import statistics

import pytest

from support.browser import AWKWARD, NARROW, browser, page
from support.program import Recording, tickfray, tickfray_json, write_scenario

numpy = pytest.importorskip("numpy")
stats = pytest.importorskip("scipy.stats")

SCENARIO = {
    "name": AWKWARD,
    "duration": 0.1,
    "params": {"gain": 1, "bias": 0, "crowd": 1, "mode": "plain"},
    "types": {
        "die": {"blackboard": {"Roll": {"type": "number", "initial": "random() * gain + bias"}}}
    },
    "agents": [
        {"name": "a", "type": "die", "at": [0, 0]},
        {"name": "extra", "type": "die", "at": [5, 5], "count": "crowd"},
    ],
    "metrics": {"roll": "agent('a').Roll", "high": "agent('a').Roll > 1.5", "who": "agent('a')"},
}


def sweep(folder, *words, status=0, scenario=SCENARIO):
    path = folder / "my sweep.db"
    tickfray("sweep", write_scenario(folder, scenario), "-o", path, *words, status=status)
    return Recording(path)


def tooltips(page, metric, figure):
    """Each point's setting, and its mean, its interval and its count."""
    titles = page.script(
        "return [...document.querySelectorAll(arguments[0])].map((title) => title.textContent)",
        f"[data-metric={metric}] {figure} desc",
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
    rare = {**SCENARIO, "metrics": {**SCENARIO["metrics"], "rare": "1 / (agent('a').Roll + 0.01)"}}
    runs = sweep(tmp_path, "--seeds", 30, scenario=rare)
    rolls = dict(runs.rows("select run, rare from runs"))
    furthest = max(rolls, key=lambda run: abs(rolls[run] - statistics.mean(rolls.values())))
    page.view(runs.path)
    assert page.texts("[data-metric=rare] .outliers td")[0] == str(furthest)
    far = sum(abs(stats.zscore(list(rolls.values()), ddof=1)) >= 2)
    assert len(page.texts("[data-metric=rare] .command")) == far < 5
    _, *words = shlex.split(page.texts("[data-metric=rare] .command code")[0])
    again = tickfray_json(*words, cwd=tmp_path)
    assert again["hash"] == runs.value("select hash from runs where run = ?", furthest)


def test_failed_and_missing_runs_are_told(page, tmp_path):
    runs = sweep(tmp_path, "--vary", "crowd=1,-1", "--seeds", 4, "--shard", "1/2", status=None)
    page.view(runs.path)
    assert page.texts(".facts .warning") == ["4 not run", "2 failed"]
    assert runs.value("select min(status) from runs where crowd < 0") in page.texts(".failures td")


def test_when_all_runs_failed_the_page_is_their_reasons(page, tmp_path):
    runs = sweep(tmp_path, "--vary", "crowd=-1", "--seeds", 3, status=None)
    page.view(runs.path)
    assert page.texts(".failures td")[3:5] == ["3", runs.value("select min(status) from runs")]
    assert page.texts("[data-metric]") == []


def test_the_table_of_settings_has_the_paired_differences(page, tmp_path):
    runs = sweep(
        tmp_path, "--vary", "gain=1,1.05", "--seeds", 10, "--set", "bias=0.25", "--ticks", 2
    )
    first, second = (
        runs.column(f"select roll from runs where gain = {g} order by seed") for g in (1, 1.05)
    )
    gaps = numpy.subtract(second, first)
    page.view(runs.path)
    shown = " ".join(page.texts("[data-metric=roll] .real .versus")).replace(" to", "")
    interval = stats.t.interval(0.95, 9, gaps.mean(), stats.sem(gaps))
    assert [float(n) for n in shown.split()] == pytest.approx([gaps.mean(), *interval], rel=1e-3)
    assert page.texts(".conditions") == [
        "Seeds 0 to 9. Each run ends by tick 2. Held: bias = 0.25, crowd = 1, mode = plain."
    ]


def test_the_pointer_and_a_finger_read_the_nearest_point(page, tmp_path):
    runs = sweep(tmp_path, "--vary", "gain=1,2", "--vary", "bias=0,0.01,0.02", "--seeds", 3)
    page.view(runs.path)
    for line, bias in enumerate(["0", "0.01", "0.02"], 1):
        circle = f".plot :nth-child({line} of .line) circle"
        middle = [side / 2 for side in page.box(circle)[2:]]
        page.hover(circle, middle) if line > 1 else page.touch(circle, [middle])
        assert page.texts(".readout")[0].startswith(f"gain = 1, bias = {bias}: ")


def test_axes_spell_out_texts_and_put_numbers_in_order(page, tmp_path):
    modes = [f"a very long name for mode {letter}" for letter in "abcdefgh"]
    runs = sweep(
        tmp_path, "--vary", f"mode={','.join(modes)}", "--vary", "gain=4,1,2", "--seeds", 1
    )
    page.view(runs.path)
    figure = "[data-metric=roll] .heat-map"
    numbers = [f"#{i}" for i in range(1, 9)]
    assert page.texts(f"{figure} svg > g > text:not(.title)") == ["1", "2", "4", *numbers]
    assert page.texts(f"{figure} .key li")[1:] == [
        n + mode for n, mode in zip(numbers, modes, strict=True)
    ]
    assert [where[-1] for where in tooltips(page, "roll", ".heat-map")][:3] == ["1", "2", "4"]
    # One seed gives no interval, which is drawn as one that has no end.
    assert page.box(".plot .point path")[3] > 0.75 * page.box(".plot svg")[3]


def test_a_sweep_has_no_ticks_to_choose(tmp_path):
    runs = sweep(tmp_path, "--seeds", 1)
    assert "for recordings" in tickfray("view", runs.path, "--ticks", "0:1", status=2).stderr
    assert "not a recording" in tickfray("export", runs.path, "--to", "acmi", status=2).stderr
    assert tickfray("export", runs.path, "--to", "csv").stdout.startswith("run,seed,ticks,hash")
