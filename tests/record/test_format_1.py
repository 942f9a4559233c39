"""A recording of format 1 stays readable, whatever the rules have become since."""

import pathlib
import shutil

import pytest

from support.program import tickfray, tickfray_json
from support.recordings import tamper

OLD = pathlib.Path(__file__).with_name("format-1.db")


@pytest.mark.parametrize(
    ("query", "rows"),
    [
        ("select value from meta where key in ('format', 'seed') order by key", [[1], [7]]),
        ("select count(*), max(time) from ticks", [[161, 20]]),
        ("select * from agents where agent = 'lamp'", [["lamp", "lamp", None, 0, 150]]),
        ("select count(*) from nodes", [[3]]),
        ("select x, node from agent_state where agent = 'runner' and tick = 16", [[2.5, "Run"]]),
        ("select x, hp from agent_state where tick = 140", [[5.5, 100], [11.5, 75]]),
        ("select value from blackboard where tick = 160 order by key", [[1], ["[10.5,0.5,0]"]]),
        ("select tick, writer from blackboard_changes where key = 'Alarm'", [[41, "command"]]),
        ("select tick, stat, old, new from stat_changes", [[50, "speed", 1, 2]]),
        ("select tick, new from vital_changes where tick > 0", [[130, 75]]),
        ("select tick, inputs from transitions where to_state = 'On'", [[130, '{"hp":75}']]),
        ("select state, from_tick, to_tick from state_spans", [["Off", 1, 129], ["On", 130, 150]]),
        ("select tick, node from node_events where event = 'abort'", [[41, "Run"]]),
        ("select tick, agent from events where kind = 'despawn'", [[150, "lamp"]]),
        ("select json_extract(command, '$.amount') from commands where tick = 130", [[25]]),
    ],
)
def test_every_view_answers(query, rows):
    assert tickfray_json("sql", OLD, query)["rows"] == rows


def test_why_answers_from_its_rows():
    assert "Run was aborted, as `Alarm` became true" in tickfray("why", OLD, "runner", 45).stdout


def test_its_scenario_still_loads_and_replays_or_says_where_it_differs():
    result = tickfray_json("replay", OLD, status=None)
    assert result["recorded_rules"] == 1
    assert result["ticks"] == (160 if result["same"] else result["first"]["tick"])


def test_replay_finds_an_edited_row_of_its_state(tmp_path):
    path = shutil.copy(OLD, tmp_path / "edited.db")
    tamper(path, "update raw_vitals set mp = 77 where id = (select min(id) from raw_vitals)")
    first = tickfray_json("replay", path, "--to", 1, status=1)["first"]
    assert (first["tick"], first["field"], first["a"]) == (0, "mp", 77)


def test_it_can_be_compared_and_viewed(tmp_path):
    assert tickfray_json("diff", OLD, OLD)["same"]
    tickfray("view", OLD, "-o", tmp_path / "page.html")
    assert (tmp_path / "page.html").stat().st_size > 0
