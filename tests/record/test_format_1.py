"""A recording of format 1 stays readable, whatever the rules have become since."""

import json
import pathlib
import shutil

import pytest

from support.program import Recording, tickfray, tickfray_json
from support.recordings import tamper

OLD = pathlib.Path(__file__).with_name("format-1.db")
STEPS, LAYERS = OLD.with_name("format-1-steps.db"), OLD.with_name("format-1-layers.db")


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


@pytest.mark.parametrize("path", [STEPS, LAYERS])
def test_the_later_layouts_answer(path):
    def rows(query):
        return tickfray_json("sql", path, query)["rows"]

    walk = rows("select x, y from agent_state where agent = 'runner' order by tick")
    assert walk == [[0.5 + tick / 8, 0.5] for tick in range(161)]
    health = rows("select hp from agent_state where agent = 'tower' order by tick")
    assert health == [[100]] * 70 + [[75]] * 91
    [[data]] = rows("select data from events where agent = 'runner' and kind = 'path'")
    assert json.loads(data) == {"corners": [[40.25, 0.5]]}


@pytest.mark.parametrize("path", [STEPS, LAYERS])
@pytest.mark.parametrize("view", ["agent_state", "blackboard"])
def test_the_later_layouts_are_read_directly_and_give_the_rows_of_the_views(path, view):
    query = f"select * from {view} order by 1, 2, 3"
    assert "VIRTUAL TABLE" in tickfray("sql", path, f"explain query plan {query}").stdout
    wanted = Recording(STEPS).rows(query)
    assert Recording(path).rows(query) == wanted
    assert list(map(tuple, tickfray_json("sql", path, query)["rows"])) == wanted


def test_the_later_layouts_are_compared_and_shown_alike(tmp_path):
    assert tickfray_json("diff", STEPS, LAYERS)["same"]
    for words in (["view"], ["export", "--to", "acmi"]):
        for path in (STEPS, LAYERS):
            tickfray(*words, path, "-o", tmp_path / path.stem)
        assert (tmp_path / STEPS.stem).read_bytes() == (tmp_path / LAYERS.stem).read_bytes()
