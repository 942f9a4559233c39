"""A file's own SQL cannot hang a reader, and what users add to a file is left alone."""

import contextlib
import shutil
import signal
import sqlite3
import time

import pytest

from support.program import record, tickfray, tickfray_json
from support.recordings import GUARD, tamper
from support.server import Server, request

FOR_EVER = "(with recursive n(i) as (select 1 union all select i + 1 from n) select i from n)"
FOR_YEARS = "(select a.tick i from " + ", ".join(f"raw_ticks {name}" for name in "abcdefgh") + ")"


def recorded(folder, ticks):
    """On the smallest pages, since the limit grows with the file."""
    path = record(folder, GUARD, "--ticks", ticks).path
    tamper(path, "pragma page_size = 512; vacuum")
    return path


def slow_down(path, view, source):
    with contextlib.closing(sqlite3.connect(path)) as database:
        (text,) = database.execute(
            "select sql from sqlite_master where name = ?", [view]
        ).fetchone()
        database.executescript(
            f"drop view {view}; {text.replace(view, 'sound', 1)}; create view slow as select * from"
            f" {source}; create view {view} as select * from sound where (select sum(i) from slow)"
        )


def rewrite(path, view, old, new):
    with contextlib.closing(sqlite3.connect(path)) as database, database:
        database.execute("pragma writable_schema = on")
        database.execute(
            "update sqlite_master set sql = replace(sql, ?, ?) where name = ?", [old, new, view]
        )


@pytest.mark.parametrize(
    ("view", "source", "refusal"),
    [
        ("ticks", FOR_EVER, "is damaged: its view ticks is recursive"),
        ("events", FOR_EVER, "is damaged: its view events is recursive"),
        ("ticks", FOR_YEARS, "seems damaged: its views work far longer"),
    ],
)
def test_no_reader_waits_for_a_view_that_does_not_end(tmp_path, view, source, refusal):
    path = recorded(tmp_path, 100)
    slow_down(path, view, source)
    readers = [["sql", path, f"select count(*) from {view}"], ["replay", path]]
    if source == FOR_EVER:
        readers += [["why", path, "guard", 5], ["view", path], ["diff", path, path]]
        readers += [["export", path, "--to", "trace"], ["run", "--from", path, "--at", 5]]
    for words in readers:
        assert refusal in tickfray(*words, status=2, cwd=tmp_path).stderr
    with Server(tmp_path) as server, pytest.raises(Exception, match=refusal):
        server.connect()("world.fork", recording=path.name)


def test_nor_for_one_whose_few_steps_each_take_long(tmp_path):
    path = recorded(tmp_path, 100)
    for size, refusal in ((10**6, "seems damaged: its views work"), (10**8, "too big")):
        copy = shutil.copy(path, tmp_path / f"{size}.db")
        source = f"(select length(randomblob({size} + i)) i from {FOR_YEARS})"
        slow_down(copy, "ticks", source)
        assert refusal in tickfray("sql", copy, "select 1", status=2).stderr


def test_an_edited_view_that_opening_does_not_read_limits_every_query(tmp_path):
    path = recorded(tmp_path, 2)
    cubes = ", ".join(f"raw_kinds {name}" for name in "abcdefgh")
    slow_down(path, "agent_state", f"(select a.id i from {cubes})")
    export = tickfray("export", path, "--to", "csv", "-o", tmp_path / "states.csv", status=2)
    assert "its definition of agent_state was edited" in export.stderr
    assert (
        "its definition of agent_state has been edited" in tickfray("replay", path, status=2).stderr
    )


@pytest.mark.parametrize(
    ("size", "query"),
    [
        # Each row takes long, in fewer steps than lie between two checks.
        (10**6, "select * from events"),
        # Each search of another epoch starts statements of its own.
        (1, "select sum(x) from events e cross join agent_state s on s.tick = e.tick"),
    ],
)
def test_the_limit_holds_for_a_query_as_a_whole(tmp_path, size, query):
    path = recorded(tmp_path, 200)
    tamper(
        path,
        "drop view events; create view events as"
        f" select (i + random()) & 255 tick, length(randomblob({size} + i)) data from {FOR_YEARS}",
    )
    assert (
        "its definition of events was edited"
        in tickfray("sql", path, query, "--csv", status=2).stderr
    )


def test_a_generated_column_is_a_files_own_sql_too(tmp_path):
    path = recorded(tmp_path, 2)
    tamper(
        path,
        "create table old as select * from raw_meta; drop table raw_meta;"
        " create table raw_meta (key, kept, value as (iif(zeroblob(1e8) || key = '', 0, kept)));"
        " insert into raw_meta select * from old",
    )
    assert "too big" in tickfray("sql", path, "select 1", status=2).stderr


def test_an_edited_view_may_not_match_a_long_pattern(tmp_path):
    path = recorded(tmp_path, 2)
    slow_down(path, "ticks", "(select printf('%.*c', 1e6, 'a') like printf('%%%.*cb', 4e4, 'a') i)")
    assert "pattern too complex" in tickfray("sql", path, "select 1", status=2).stderr


def test_a_file_cannot_claim_a_larger_budget(tmp_path):
    path = recorded(tmp_path, 100)
    slow_down(path, "events", FOR_YEARS)
    tamper(path, "create table pragma_page_count as select 1e9 page_count")
    refusal = tickfray("sql", path, "select * from events", status=2).stderr
    assert "its definition of events was edited" in refusal


def test_replay_says_which_view_of_a_later_release_it_could_not_check(tmp_path):
    path = recorded(tmp_path, 2)
    rewrite(path, "agent_state", "SELECT", "SELECT ALL")
    tamper(path, "pragma writable_schema = on; update sqlite_master set type = upper(type)")
    assert (
        "its definition of agent_state has been edited" in tickfray("replay", path, status=2).stderr
    )
    tamper(path, "update raw_meta set value = '99.0.0' where key = 'version'")
    said = tickfray("replay", path).stdout
    assert "replays the same" in said and "that of agent_state, are a later release's" in said


def test_replay_refuses_a_table_that_stands_in_for_a_view(tmp_path):
    path = recorded(tmp_path, 2)
    tamper(
        path,
        "create table copy as select * from agent_state; drop view agent_state;"
        " alter table copy rename to agent_state; update agent_state set x = 999",
    )
    assert "agent_state has been edited" in tickfray("replay", path, status=2).stderr


LARGE_VALUE = "select length(zeroblob(100000000) || '') >= 0 as fine"


@pytest.mark.parametrize("name", ["track_speed", "raw_speed", "agent"])
def test_a_view_of_the_users_own_changes_nothing(tmp_path, name):
    path = recorded(tmp_path, 2)
    tamper(path, f"create view {name} as {LARGE_VALUE}")
    assert tickfray_json("sql", path, f"select * from {name}")["rows"] == [[1]]
    assert "replays the same" in tickfray("replay", path).stdout


@pytest.mark.parametrize("name", ["kept_best", "notes", "agents"])
def test_nor_does_one_in_a_sweeps_file(tmp_path, name):
    path = tmp_path / "sweep.db"
    tickfray("sweep", GUARD, "--seeds", 2, "--ticks", 1, "--keep", "events", "-o", path)
    tamper(path, f"create table kept_notes (note); create view {name} as {LARGE_VALUE}")
    assert tickfray_json("sql", path, f"select * from {name}")["rows"] == [[1]]
    rewrite(path, "events", "SELECT", "SELECT ALL")
    assert "over the limit" in tickfray("sql", path, f"select * from {name}", status=2).stderr


def test_a_sweeps_file_cannot_hang_its_readers_or_its_writer(tmp_path):
    path, words = tmp_path / "sweep.db", ["sweep", GUARD, "--seeds", 2, "--ticks", 1]
    tickfray(*words, "--plan", "-o", path)
    tamper(
        path, f"create trigger t after insert on results begin select sum(i) from {FOR_EVER}; end"
    )
    tickfray(*words, "-o", path, timeout=60)
    slow_down(path, "runs", FOR_EVER)
    for reader in (["view", path], ["merge", path, "-o", "all.db"], [*words, "-o", path]):
        assert "runs is recursive" in tickfray(*reader, status=2, cwd=tmp_path).stderr


def test_a_recursive_view_that_the_user_added_is_welcome(tmp_path):
    path = recorded(tmp_path, 1)
    counting = "n(i) as (select 1 union all select i + 1 from n where i < 3)"
    tamper(path, f"create view three as with recursive {counting} select i from n")
    assert tickfray_json("sql", path, "select sum(i) from three")["rows"] == [[6]]


def test_a_signal_reaches_a_fork_that_is_within_a_files_view(tmp_path):
    path = recorded(tmp_path, 100)
    slow_down(path, "commands", FOR_YEARS)
    tamper(path, "insert into raw_commands values (0, 0, 'client', '{}')")
    tamper(path, "create table ballast as select zeroblob(20e6)")  # which buys it minutes
    with Server(tmp_path) as server:
        rpc = server.connect()
        rpc.send(request("world.fork", recording=path.name))
        time.sleep(0.1)
        server.process.send_signal(signal.SIGTERM)
        server.process.wait(timeout=30)
