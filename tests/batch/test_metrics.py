"""Metrics, which need no recording."""

import pytest

from support.batch import bleeding, rows
from support.program import SCENARIOS, tickfray, tickfray_json, write_scenario
from support.stage import command

HP = "agent('a').hp"
HP_BY_TICK = [100, 100, 90, 90, 80, 80, 80, 80, 80, 80, 70]


def measure(folder, metrics, **parts):
    path = write_scenario(folder, bleeding(metrics=metrics, **parts))
    return tickfray_json("run", path, "--no-record")["metrics"]


def test_every_tick_counts_from_the_first_to_the_last(tmp_path):
    found = measure(tmp_path, {kind: {kind: HP} for kind in ("end", "sum", "min", "max", "mean")})
    total = sum(HP_BY_TICK)
    assert found == {"end": 70, "sum": total, "min": 70, "max": 100, "mean": total / 11}


def test_first_is_a_time_and_unset_if_it_never_comes(tmp_path):
    metrics = {f"below_{hp}": {"first": f"{HP} < {hp}"} for hp in (101, 90, 80, 70)}
    assert list(measure(tmp_path, metrics).values()) == [0, 0.4, 1, None]


def test_ticks_without_a_value_are_left_out(tmp_path):
    metrics = {"mean": {"mean": "agent('late').hp"}, "least": {"min": "agent('late').hp"}}
    timeline = [command(6, "spawn", type="victim", at=[20, 0]) | {"name": "late"}]
    assert measure(tmp_path, metrics, timeline=timeline) == {"mean": 100, "least": 100}


def test_events_are_counted_by_name_type_or_team(tmp_path):
    metrics = {f"of_{who}": {"count": "spawn", "agent": who} for who in ("a", "victim", "blue")}
    metrics |= {"spawns": {"count": "spawn"}, "deaths": {"count": "death"}}
    metrics |= {"hits": {"count": "hit", "other": "c"}}
    found = measure(tmp_path, metrics, params={"blow": 34})
    assert found == {"of_a": 1, "of_victim": 2, "of_blue": 1, "spawns": 3, "deaths": 1, "hits": 0}


@pytest.mark.parametrize("kind", ["hit", "path", "map_changed"])
def test_a_count_without_a_recording_is_that_of_the_events_view(tmp_path, kind):
    text = (SCENARIOS / "guard.json").read_text()
    path = tmp_path / "guard.json"
    path.write_text(text.replace('"metrics": {', f'"metrics": {{"n": {{"count": "{kind}"}},'))
    tickfray("run", path, "-o", tmp_path / "run.db")
    [(count,)] = rows(tmp_path / "run.db", f"select count(*) from events where kind = '{kind}'")
    assert tickfray_json("run", path, "--no-record")["metrics"]["n"] == count > 0


def test_an_end_value_may_be_of_any_type(tmp_path):
    metrics = {"who": "agent('c')", "where": "agent('c').position", "what": "'007'"}
    metrics |= {"lives": "agent('c').alive", "none": "1 / (tick - 10)"}
    wanted = {"who": "c", "where": [9, 0, 0], "what": "007", "lives": True, "none": None}
    assert measure(tmp_path, metrics) == wanted
    tickfray("sweep", tmp_path / "scenario.json", "-o", tmp_path / "sweep.db")
    assert rows(tmp_path / "sweep.db")[0][5:] == ("c", "[9,0,0]", "007", 1, None)
