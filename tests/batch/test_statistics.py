"""A sweep's summary, against SciPy."""

import pytest

from support.batch import dice, rows
from support.program import tickfray, tickfray_json, write_scenario

stats = pytest.importorskip("scipy.stats")


def summarize(folder, *words, **parts):
    path = write_scenario(folder, dice(**parts))
    return tickfray_json("sweep", path, *words, "-o", folder / "sweep.db")["settings"]


def column(folder, name, where):
    query = f"select {name} from runs where {where} order by seed"
    return [value for (value,) in rows(folder / "sweep.db", query)]


def assert_interval(found, values, test):
    # Older releases of SciPy find a quantile of t only to about eight digits.
    wanted = [len(values), sum(values) / len(values), *test.confidence_interval()]
    assert [found[key] for key in ("n", "mean", "low", "high")] == pytest.approx(wanted, rel=1e-6)


@pytest.mark.parametrize("seeds", [2, 3, 4, 5, 30, 500, 501, 3000])
def test_means_and_paired_differences_have_t_intervals(tmp_path, seeds):
    settings = summarize(tmp_path, "--vary", "gain=1,3,-2", "--seeds", seeds)
    first = column(tmp_path, "score", "gain = 1")
    assert settings[0]["metrics"]["score"]["difference"] is None
    for setting in settings[1:]:
        found = setting["metrics"]["score"]
        values = column(tmp_path, "score", f"gain = {setting['params']['gain']}")
        assert_interval(found, values, stats.ttest_1samp(values, 0))
        differences = [a - b for a, b in zip(values, first, strict=True)]
        assert_interval(found["difference"], differences, stats.ttest_rel(values, first))


@pytest.mark.parametrize("seeds", [1, 7, 200])
def test_shares_have_wilson_intervals(tmp_path, seeds):
    for setting in summarize(tmp_path, "--vary", "chance=0,0.1,0.5,1", "--seeds", seeds):
        found = setting["metrics"]["lucky"]
        ones = sum(column(tmp_path, "lucky", f"chance = {setting['params']['chance']}"))
        wanted = [ones / seeds, *stats.binomtest(ones, seeds).proportion_ci(method="wilson")]
        assert [found[key] for key in ("mean", "low", "high")] == pytest.approx(wanted, abs=1e-12)


def test_only_seeds_with_both_values_are_paired(tmp_path):
    metrics = {"when": {"first": "tick == 1 and agent('a').Roll < chance"}}
    settings = summarize(tmp_path, "--vary", "chance=0.3,0.8,0", "--seeds", 50, metrics=metrics)
    counts = [sum(column(tmp_path, '"when" notnull', f"chance = {c}")) for c in (0.3, 0.8)]
    _, more, none = (setting["metrics"]["when"] for setting in settings)
    assert (more["difference"]["n"], more["n"]) == tuple(counts)
    assert 0 < counts[0] < counts[1] < 50
    assert (none["n"], none["mean"], none["low"]) == (0, None, None)


def test_a_large_offset_does_not_swamp_the_spread(tmp_path):
    [setting] = summarize(tmp_path, "--seeds", 50, metrics={"far": "1e9 + agent('a').Roll"})
    near = [value - 1e9 for value in column(tmp_path, "far", "true")]
    low, high = stats.ttest_1samp(near, 0).confidence_interval()
    found = setting["metrics"]["far"]
    assert found["high"] - found["low"] == pytest.approx(high - low, rel=1e-4)


def test_the_table_shows_the_same_figures(tmp_path):
    words = ["--vary", "gain=2,3", "--seeds", 10]
    found = summarize(tmp_path, *words)[1]["metrics"]["score"]
    printed = tickfray("sweep", "scenario.json", *words, "-o", "sweep.db", cwd=tmp_path).stdout
    lines = printed.splitlines()
    shown = [float(word) for word in lines[lines.index("score") + 3].split() if word != "to"]
    figures = [
        part[key] for part in (found, found["difference"]) for key in ("mean", "low", "high")
    ]
    assert shown == pytest.approx([3, 10, *figures], rel=5e-3)
