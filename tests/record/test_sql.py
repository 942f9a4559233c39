"""tickfray sql."""

import csv
import io
import os

import pytest

from support.program import record, tickfray, tickfray_json
from support.recordings import GUARD


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return record(tmp_path_factory.mktemp("guard"), GUARD).path


def test_a_table_aligns_text_left_and_numbers_right(path):
    query = "select 'é' as name, 1.5 as n, null as gap union all select 'a' || char(10), 100, 'x'"
    assert tickfray("sql", path, query).stdout.splitlines() == [
        "name    n  gap",
        "----  ---  ----",
        "é     1.5  NULL",
        "a\\n   100  x",
    ]


def test_json_has_every_value_exactly(path):
    query = "select 0.1 + 0.2 as a, 9007199254740993 as b, 'x\"' as c, null as d, x'0aff' as e"
    assert tickfray_json("sql", path, query) == {
        "columns": ["a", "b", "c", "d", "e"],
        "rows": [[0.1 + 0.2, 2**53 + 1, 'x"', None, "0aff"]],
    }


def test_csv_keeps_text_as_text_in_a_spreadsheet(path):
    query = "select '=1+1' as '@a', -2 as b, 'x,\"y\"' || char(10) as c, null as d"
    text = tickfray("sql", path, query, "--csv").stdout
    assert list(csv.reader(io.StringIO(text))) == [
        ["'@a", "b", "c", "d"],
        ["'=1+1", "-2", 'x,"y"\n', ""],
    ]


def test_a_long_result_streams_whole_in_every_form(path):
    query = "select tick, printf('%700s', agent) from agent_state"
    assert len(tickfray_json("sql", path, query)["rows"]) == 3 * 1801
    assert tickfray("sql", path, query, "--csv").stdout.count("\n") == 3 * 1801 + 1
    assert tickfray("sql", path, query).stdout.count("\n") == 3 * 1801 + 2


def test_no_rows_still_have_columns(path):
    query = "select tick from ticks where tick < 0"
    assert tickfray_json("sql", path, query) == {"columns": ["tick"], "rows": []}
    assert tickfray("sql", path, query).stdout == "tick\n----\n"


def test_with_no_query_the_public_views_are_listed(path):
    views = dict(tickfray_json("sql", path)["rows"])
    assert views["ticks"] == "tick, time, hash"
    assert not [name for name in views if name.startswith(("raw_", "track_"))]


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_a_query_may_be_piped_in_and_use_table_functions(path, end):
    query = f"\ufeff-- sums{end}select sum(value) from json_each('[1, 2]'); -- done{end}"
    assert tickfray_json("sql", path, "-", input=query)["rows"] == [[3]]


@pytest.mark.parametrize(
    ("query", "parts"),
    [
        ("select * from agent_states", ["did you mean 'agent_state'", "blackboard_changes"]),
        ("select s.headng from agent_state s", ["did you mean 'heading'", "tick, agent, x"]),
        ("select\u00a01", ["no-break space"]),
        ("select \u2018a\u2019", ["curly quote"]),
        ("selec 1", ["syntax error"]),
        (" ; ", ["empty"]),
        ("select 1; select 2", ["one statement"]),
        ("select json('{')", ["malformed JSON"]),
    ],
)
def test_a_slip_is_explained(path, query, parts):
    complaint = tickfray("sql", path, query, status=2).stderr
    assert all(part in complaint for part in parts), complaint


@pytest.mark.parametrize(
    "query",
    [
        "delete from raw_ticks",
        "delete from ticks",
        "update raw_meta set value = 1 returning key",
        "create temp table t (a)",
        "vacuum into 'copy.db'",
        "attach 'other.db' as other",
        "pragma user_version = 5",
        "pragma journal_mode = wal",
        "select load_extension('none')",
    ],
)
def test_a_query_can_only_read(path, query):
    before = path.read_bytes()
    assert "only read" in tickfray("sql", path, query, status=2, cwd=path.parent).stderr
    assert os.listdir(path.parent) == ["run.db"]
    assert path.read_bytes() == before


def test_a_sweep_is_queried_like_a_recording(tmp_path):
    sweep = tmp_path / "sweep.db"
    tickfray("sweep", GUARD, "--seeds", 3, "-o", sweep)
    assert tickfray_json("sql", sweep, "select count(*) from runs")["rows"] == [[3]]
    assert "a sweep's file, not a recording" in tickfray("replay", sweep, status=2).stderr
