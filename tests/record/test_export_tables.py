"""`export --to sqlite`."""

import collections
import pathlib
import shutil

import pytest

from support.batch import dice
from support.program import Recording, record, tickfray, tickfray_json, write_scenario
from support.recordings import GUARD

OLD = pathlib.Path(__file__).with_name("format-1.db")


def export(source, folder, *words):
    path = folder / "tables.sqlite"
    assert tickfray_json("export", source, "-o", path, *words)["bytes"] == path.stat().st_size
    return Recording(path)


@pytest.mark.parametrize("age", ["old", "new", "sweep"])
def test_every_view_becomes_a_table_with_its_rows(tmp_path, age):
    source = OLD if age == "old" else tmp_path / "run.db"
    if age == "new":
        record(tmp_path, GUARD, "--ticks", 500)
    elif age == "sweep":
        tickfray("sweep", write_scenario(tmp_path, dice()), "--seeds", 3, "-o", source)
    views = {"meta", *(name for name, _ in tickfray_json("sql", source)["rows"])}
    tables = export(source, tmp_path)
    made = "select name from sqlite_master where type <> 'index' and name not like 'sqlite%'"
    assert set(tables.column(made)) == views
    for view in views:
        query = f"select * from {view}"
        given, wanted = tables.rows(query), Recording(source).rows(query)
        assert collections.Counter(map(repr, given)) == collections.Counter(map(repr, wanted))


def test_the_tables_are_typed_and_indexed_even_from_an_old_file(tmp_path):
    tables = export(OLD, tmp_path)
    assert tables.column("select agent from agent_state where tick = '0' and x < '5'") == ["runner"]
    for where in ("tick = 3", "agent = 'lamp'"):
        (step,) = tables.rows(f"explain query plan select * from agent_state where {where}")
        assert "INDEX" in step[-1]
    first = "select c.name from pragma_index_list(?) i, pragma_index_info(i.name) c where seqno = 0"
    for view in ("blackboard", "events"):
        assert sorted(tables.column(first, view)) == ["agent", "tick"]


def test_a_part_can_be_chosen_and_replaces_an_earlier_export(tmp_path):
    export(OLD, tmp_path).database.close()
    tables = export(OLD, tmp_path, "--ticks", "5:6", "--agents", "lamp")
    assert tables.rows("select tick, agent from agent_state") == [(5, "lamp"), (6, "lamp")]
    assert [path.name for path in tmp_path.iterdir()] == ["tables.sqlite"]


def test_it_replaces_no_other_database_and_is_not_printed(tmp_path):
    other = pathlib.Path(shutil.copy(OLD, tmp_path))
    refused = tickfray("export", OLD, "--to", "sqlite", "-o", other, status=2)
    assert "will not be replaced" in refused.stderr
    assert other.read_bytes() == OLD.read_bytes()
    assert "give -o" in tickfray("export", OLD, "--to", "sqlite", status=2).stderr


def test_an_export_is_told_from_a_recording(tmp_path):
    path = tmp_path / "tables.sqlite"
    tickfray("export", record(tmp_path, GUARD, "--ticks", 2).path, "--to", "sqlite", "-o", path)
    assert "it is an export" in tickfray("sql", path, "select 1", status=2).stderr
