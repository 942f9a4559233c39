"""A `group by` that is tallied in a hash table gives what SQLite's own sort gives."""

import pathlib
import random

import pytest

from support.program import Recording, tickfray, tickfray_json

RUN = Recording(pathlib.Path(__file__).parent / "format-1.db")
# Keys that are equal but of two types, and values of every type.
MIXED = """with t (n, k, v) as materialized (values
    (1, 1, 2), (2, 1.0, 0.1), (3, '1', '7'), (4, null, null), (5, 1, '2.5'), (6, x'31', 'word'),
    (7, '', x'32'), (8, null, null), (9, 0.0, -4), (10, -0.0, 9007199254740992), (11, '1', 3),
    (12, 0.0, 9007199254740993), (13, '', 1e308), (14, 1.0, -8), (15, 0.0, 9007199254740992))"""


def is_tallied(query):
    return "tickfray_tally" in tickfray("sql", RUN.path, f"explain query plan {query}").stdout


def check(query):
    given = tickfray_json("sql", RUN.path, query)
    cursor = RUN.database.execute(query)
    assert given["columns"] == [column[0] for column in cursor.description], query
    rows = cursor.fetchall()
    assert rows, query
    assert len(given["rows"]) == len(rows), query
    for ours, theirs in zip(given["rows"], rows, strict=True):
        assert ours == pytest.approx(list(theirs), rel=1e-12), query


@pytest.mark.parametrize(
    "query",
    [
        'select cast(x/2 as int) cx, cast(y/2 as int) "c y", count(*) from agent_state '
        "group by 1,2",
        "select tick / 9 AS t, team, avg(x), Sum(hp) from agent_state join agents using(agent) "
        "group by t, team having count() > 3 order by total(y) desc, 1, 2 limit 20;",
        "select(count(node)) /* ) , */ , 'group by (' -- from\nfrom agent_state group by node --",
        "select s.agent, tick, max(x + tick) from agent_state s group by +s.agent",
        "select node, count(*) * 1.0 / sum(count(*)) over () from agent_state group by node",
        "select kind, count(x), max(min(e.tick, 5)) from events e left join agent_state s "
        "on s.tick = e.tick + 1 and s.agent = e.agent and x > 3 group by kind",
        "select node, count(*) from agent_state s where tick % 2 "
        "and (select count(*) from events e where e.tick = s.tick) = 0 group by node",
        "select distinct count(*) > 5 from node_events group by event, node order by 1",
        'select node, "count"(*) "a""b" from agent_state group by node',
        "select event, tick, max(reason) from node_events group by event",
        "select key, writer, count(old) from blackboard_changes group by 1, 2",
        "select value is null from blackboard group by 1",
        "select node, count(*) over from agent_state group by node",
        f"{MIXED} select quote(k), count(*), count(v), sum(v), typeof(sum(v)), total(v), avg(v), "
        "quote(min(v)), quote(max(v)) from t group by k",
        f"{MIXED} select n, quote(max(v)) from t where v not null group by k",
        f"{MIXED} select quote(v), sum(v) from t group by v",
        "with t as (select iif(tick % 2, 'a', 'A') collate nocase as k from ticks) "
        "select lower(k), count(*) from t group by k",
    ],
)
def test_tallies_give_the_same_rows_and_names(query):
    assert is_tallied(query)
    check(query)


@pytest.mark.parametrize(
    "query",
    [
        "select node, count(distinct agent) from agent_state group by node",
        "select node, count(*) filter (where x > 3) from agent_state group by node",
        "select node, count(*), length(group_concat(1)) from agent_state group by node",
        'select node, length("group_concat"(1)) from agent_state group by node',
        "select node, count(*) from agent_state group by 0x1",
        "select node, count(*) from agent_state group by (1)",
        "select node, count(*) from agent_state group by likely(1)",
        "select node, count(*) from agent_state group by 1 collate nocase",
        "select *, count(*) from (select node from agent_state) group by 1",
        "select node, (select count(s.x)) from agent_state s group by node",
        "select node, count(*) from agent_state group by 1 union all select 'all', 0",
        "select tick, count(*) from agent_state group by tick",
        f"select node, {', '.join(f'sum(tick + {i})' for i in range(16))} from agent_state "
        "group by node",
    ],
)
def test_other_queries_are_left_to_sqlite(query):
    assert not is_tallied(query)
    check(query)


@pytest.mark.parametrize(
    "query",
    [
        'select event = "enter" as enter, count(*) from node_events group by 1',
        'select node, event "Enter", sum(event = "enter") from node_events group by node',
        'select "rowid" % 3, count(*) from raw_ticks group by 1',
        "select tick > 3 = true as true, count(*) from node_events group by 1",
        'select node, count(*) from node_events group by 1 having "count(*)" > 1000',
        "select [count(*)], count(*) from (select count(*) from agent_state group by x) "
        "group by 1 order by [COUNT(*)]",
        'select node, count("x") from agent_state group by 1 order by "count(""x"")"',
    ],
)
def test_a_name_keeps_its_meaning(query):
    check(query)


@pytest.mark.parametrize("results", ["agent, tick", "agent, tick, count(*)"])
@pytest.mark.parametrize("ending", ["", "order by 1"])
def test_a_column_that_is_not_grouped_follows_the_order_of_a_subquery(results, ending):
    latest_first = "select * from node_events order by tick desc"
    check(f"select {results} from ({latest_first}) group by agent {ending}")


def test_random_keys_are_drawn_once():
    assert not is_tallied("select random() % 2, count(*) from agent_state group by 1")


def test_random_queries_give_the_same_rows():
    chance = random.Random(1)
    terms = ["node", "state", "team", "hp", "round(x)", "y > 4", "tick % 7", "nullif(tick % 3, 0)"]
    for _ in range(30):
        keys = chance.sample(terms, chance.randint(1, 3))
        functions = chance.choices(["count", "sum", "total", "avg", "min", "max"], k=4)
        results = [*keys, *(f"{name}({chance.choice(terms)})" for name in functions)]
        by = [chance.choice([key, str(place + 1)]) for place, key in enumerate(keys)]
        check(
            f"select {', '.join(results)} from agent_state join agents using (agent) "
            f"where tick > {chance.randrange(20)} group by {', '.join(by)}"
        )


def test_groups_beyond_the_tables_room_are_whole():
    """Forty keys of half a megabyte, each three times."""
    query = (
        "with recursive t (n) as (select 0 union all select n + 1 from t where n < 119) "
        "select n % 40, count(*), sum(n), max(n) from t group by 1, zeroblob(500000)"
    )
    assert is_tallied(query)
    rows = tickfray_json("sql", RUN.path, query)["rows"]
    assert rows == [[n, 3, 3 * n + 120, n + 80] for n in range(40)]


def test_a_sum_of_integers_that_overflows_is_an_error():
    query = "select sum(9223372036854775807) from agent_state group by node"
    assert is_tallied(query)
    assert "integer overflow" in tickfray("sql", RUN.path, query, status=2).stderr
