"""A user's query reads virtual tables, which must give what the file's own views give."""

import collections
import pathlib
import random
import re
import shutil

import pytest

from support.program import SCENARIOS, Recording, record, tickfray, tickfray_json
from support.recordings import GUARD, tamper

KEPT = sorted(pathlib.Path(__file__).parent.glob("format-*.db"))
LOGS = ["events", "transitions", "node_events", "blackboard_changes", "vital_changes", "commands"]


@pytest.fixture(
    scope="module", params=[*KEPT, GUARD, SCENARIOS / "air/dogfight.json"], ids=lambda p: p.stem
)
def run(request, tmp_path_factory):
    if request.param in KEPT:
        return Recording(request.param)
    return record(tmp_path_factory.mktemp("run"), request.param, "--ticks", 400)


def given(run, query):
    return [tuple(row) for row in tickfray_json("sql", run.path, query)["rows"]]


def check(run, query):
    """Python's SQLite has only the file's own views."""
    rows = given(run, query)
    assert collections.Counter(rows) == collections.Counter(run.rows(query)), query
    return rows


def plan(path, query):
    return tickfray("sql", path, f"explain query plan {query}").stdout


@pytest.mark.parametrize("view", ["agent_state", "blackboard", "events"])
def test_they_are_used_on_old_files_and_new(run, view):
    query = f"select * from agents left join {view} using (agent)"
    assert "VIRTUAL TABLE" in plan(run.path, query)


@pytest.mark.parametrize("view", ["agent_state", "blackboard"])
@pytest.mark.parametrize(
    "order", ["tick", "tick desc, agent", "agent, tick desc", "tick, agent, 3"]
)
def test_every_cell_is_the_views_in_every_order(run, view, order):
    rows = check(run, f"select *, typeof(tick) from {view} order by {order}")
    keys = f"select {'tick' if order == 'tick' else '*'} from {view} order by {order}"
    assert rows
    assert [row[:2] for row in given(run, keys)] == [row[:2] for row in run.rows(keys)]


def test_single_ticks_in_any_order_are_the_views(run):
    ticks = "(select tick * 37 % 401 as t from ticks limit 200)"
    assert check(run, f"select s.* from {ticks} cross join agent_state s on tick = t")
    assert check(run, f"select b.* from {ticks}, agents a cross join blackboard b "
                      "on tick = t and b.agent = a.agent")  # fmt: skip


def test_terms_of_any_type_choose_the_same_rows(run):
    chance = random.Random(1)
    ticks = ["0", "1", "127", "128", "129", "150", "400", "401", "-1", "12.5", "1e300", "-1e300"]
    ticks += ["'16'", "'1e2'", "'x'", "x'31'", "null"]
    agents = [f"'{name}'" for name in run.column("select agent from agents")]
    keys = [f"'{name}'" for name in run.column("select distinct key from blackboard")]

    def term(view):
        column = chance.choice(["agent", "key"] if view == "blackboard" else ["agent"])
        names = [*(agents if column == "agent" else keys), "null", "7", "''"]
        return chance.choice(
            [
                f"tick {chance.choice(['=', '<', '<=', '>', '>=', 'is'])} {chance.choice(ticks)}",
                f"tick between {chance.choice(ticks)} and {chance.choice(ticks)}",
                f"tick in ({', '.join(chance.sample(ticks, 3))})",
                f"{column} = {chance.choice(names)}",
                f"{column} = {chance.choice(names).upper()} collate nocase",
                f"{column} in ({', '.join(chance.sample(names, 2))})",
            ]
        )

    parts = []
    for number in range(120):
        view = chance.choice(["agent_state", "blackboard", "node_events"])
        where = f"{term(view)} {chance.choice(['and', 'or'])} {term(view)}"
        sums = "count(*), total(tick), max(agent)"
        parts.append(f"select {number}, {sums} from {view} where {where}")
    # A query with both words is left to the views.
    for word in [" collate ", " in "]:
        query = " union all ".join(part for part in parts if word not in part)
        assert "VIRTUAL TABLE" in plan(run.path, query)
        assert any(row[1] for row in check(run, query))


def test_a_collation_within_a_subquery_is_heeded(run):
    term = "(tick, agent) in (select spawn_tick, upper(agent) collate nocase from agents)"
    assert check(run, f"select tick, agent from agent_state where {term}")


@pytest.mark.parametrize("view", LOGS)
def test_a_log_is_the_same_before_and_after_it_is_indexed(run, view):
    column = "source" if view == "commands" else "agent"
    outer = f"(select distinct {column} from main.{view} union select 'nobody') cross join ticks t"
    check(run, f"select t.tick, v.* from {outer} left join {view} v using ({column}) "
               "where t.tick < 4")  # fmt: skip
    before = f"select count(*) from {view} v where v.tick < t.tick"
    check(run, f"select tick, ({before}) from ticks t where tick % 40 = 0")


@pytest.mark.parametrize(
    "query",
    [
        "select e.*, s.* from events e left join agent_state s using (tick, agent)",
        "select e.seq, b.* from events e left join blackboard b using (tick, agent)",
        "select agent from agents a where not exists "
        "(select 1 from events e where e.agent = a.agent and kind = 'hit')",
        "select tick, team, max(hp) from agent_state join agents using (agent) group by 1, 2",
        "select a.agent, b.agent, max(a.x - b.x) from agent_state a "
        "join agent_state b using (tick) group by 1, 2",
        "select a.*, b.tick, b.seq from events a join events b using (agent, kind)",
        "select (select max(tick) from agent_state), (select min(tick) from blackboard), "
        "(select max(tick) from events)",
        "select tick, (select x from agent_state s where s.agent = e.agent and s.tick < e.tick "
        "order by tick desc limit 1) from events e",
    ],
)
def test_joins_and_subqueries_give_the_same_rows(run, query):
    assert check(run, query)


def test_a_copy_for_one_kind_is_not_searched_for_another(run):
    kinds = "select tick as n, iif(tick < 9, 'despawn', 'spawn') as kind from ticks limit 20"
    query = f"with k as materialized ({kinds}) select n, agent from k left join events using (kind)"
    assert any(agent for n, agent in check(run, query) if n >= 9)


def test_a_name_that_is_a_number_is_compared_as_sql_would(tmp_path):
    run = record(tmp_path, GUARD, "--ticks", 2)
    tamper(run.path, "update raw_agents set name = '007' where name = 'hero'")
    assert not check(run, "select tick from agent_state where agent = 7")
    assert check(run, "select tick from agent_state where agent = cast(7 as integer)")


def test_a_view_that_the_program_does_not_know_is_left_to_answer(tmp_path):
    path = shutil.copy(KEPT[0], tmp_path)
    tamper(path, "drop view agent_state")
    tamper(path, "create view agent_state as select 5 as tick, 'later' as layout")
    assert tickfray_json("sql", path, "select * from agent_state")["rows"] == [[5, "later"]]


def test_a_left_join_computes_no_view_whole(run):
    query = "select * from events left join blackboard using (tick, agent)"
    assert not re.search("MATERIALIZE|AUTOMATIC", plan(run.path, query))


@pytest.mark.parametrize(
    ("rest", "stand_in"),
    [
        ("agent_state order by tick, x limit 1", False),
        ("agent_state order by tick desc, abs(x) limit 1", False),
        ("agent_state order by tick, agent limit 1", True),
        ("agent_state order by x limit 1", True),
        ("agents left join agent_state using (agent) order by tick, x limit 1", True),
        ("nodes left join agent_state using (node) limit 1", False),
        ("agents a left join blackboard on key = 'Target' and value = a.agent limit 1", False),
        ("agent_state left join json_each('[1]') limit 1", True),
    ],
)
def test_the_views_answer_where_they_read_less(rest, stand_in):
    version = tickfray_json("sql", KEPT[0], "select sqlite_version()")["rows"][0][0]
    if "left join" in rest and int(version.split(".")[1]) < 39:
        pytest.skip("this SQLite's plans do not show a left join")
    query = f"select (select count(*) from temp.sqlite_master) > 0 from {rest}"
    assert tickfray_json("sql", KEPT[0], query)["rows"] == [[stand_in]]


def test_a_pragma_takes_no_effect_while_a_query_is_outlined():
    result = tickfray("sql", KEPT[0], "pragma hard_heap_limit = 1 -- order limit", status=2)
    assert "may only read" in result.stderr


@pytest.mark.parametrize(
    ("query", "stand_in"),
    [
        ("agents where agent in (select agent from events)", False),
        ("events where tick > (select min(tick) from node_events)", False),
        ("events left join agents using (agent)", False),
        ("ticks t where exists (select 1 from events e where e.tick = t.tick)", False),
        ("agents a where exists (select 1 from events e where e.agent = a.agent)", True),
        ("events a join events b using (tick, other)", True),
    ],
)
def test_only_a_log_that_is_searched_again_and_again_has_a_stand_in(query, stand_in):
    assert ("VIRTUAL TABLE" in plan(KEPT[0], f"select * from {query}")) == stand_in
