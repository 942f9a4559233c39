"""The views of a recording, read with no extension."""

import json
import shutil
import subprocess

import pytest

from support.program import record
from support.recordings import EXAMPLES, GUARD, meta
from support.stage import agent, command, condition, keys, node, play, put, wait

VIEWS = {
    "meta": "key value",
    "ticks": "tick time hash",
    "agents": "agent type team spawn_tick despawn_tick",
    "nodes": "type tree node kind parent state",
    "agent_state": "tick agent x y z heading hp mp state node pitch bank",
    "blackboard": "tick agent key value",
    "blackboard_changes": "tick seq agent key old new writer sender",
    "stat_changes": "tick seq agent stat old new writer sender",
    "vital_changes": "tick seq agent vital old new writer sender",
    "transitions": "tick seq agent machine from_state to_state reason inputs",
    "state_spans": "agent state from_tick to_tick",
    "node_events": "tick seq agent tree node event reason inputs",
    "events": "tick seq kind agent other data",
    "commands": "tick seq source command",
}


@pytest.fixture(scope="module")
def guard(tmp_path_factory):
    return record(tmp_path_factory.mktemp("guard"), GUARD)


@pytest.mark.parametrize("view", VIEWS)
def test_a_view_has_its_columns_and_needs_no_trusted_schema(guard, view):
    guard.rows("pragma trusted_schema = off")
    cursor = guard.database.execute(f"select * from {view}")
    assert " ".join(column[0] for column in cursor.description) == VIEWS[view]
    cursor.fetchall()


@pytest.mark.parametrize("view", VIEWS)
def test_a_column_has_the_affinity_of_what_it_holds(guard, view):
    guard.rows(f"create temp table like_{view} as select * from {view} limit 0")
    for name, affinity in guard.rows(f"select name, type from pragma_table_info('like_{view}')"):
        if name == "value" or (view == "blackboard_changes" and name in ("old", "new")):
            assert affinity == "", name
        elif name == "seq" or name.endswith("tick"):
            assert affinity == "INT", name
        elif name in ("time", "x", "y", "z", "heading", "hp", "mp", "pitch", "bank", "old", "new"):
            assert affinity == "REAL", name
        else:
            assert affinity == "TEXT", name


def test_a_number_that_is_bound_as_text_compares_as_a_number(guard):
    query = "select agent from agent_state where tick = ? and x < ?"
    assert guard.rows(query, "0", "10.5") == [("hero",)]


@pytest.mark.skipif(not shutil.which("sqlite3"), reason="the sqlite3 shell is not installed")
def test_the_stock_shell_reads_any_agent_at_any_tick(guard):
    query = "select x, y from agent_state where agent = 'hero' and tick = 100"
    shell = ["sqlite3", "-readonly", guard.path, query]
    assert subprocess.check_output(shell, text=True) == "2.5|2.5\n"


def test_the_file_says_what_it_is(guard):
    assert guard.value("pragma application_id") == int.from_bytes(b"FRAY", "big")
    assert guard.value("pragma user_version") == meta(guard, "format") == 1
    facts = [meta(guard, key) for key in ("name", "seed", "tick_rate", "status")]
    assert facts == ["guard", 1, 60, "complete"]
    assert json.loads(meta(guard, "scenario"))["params"]["sight"] == 6
    assert guard.rows("select count(*), max(time) from ticks") == [(1801, 30)]


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda path: path.stem)
def test_seq_orders_all_rows_of_a_tick_and_json_columns_hold_json(tmp_path, example):
    run = record(tmp_path, example, "--ticks", 600, "--seed", 1)
    logs = [view for view, columns in VIEWS.items() if columns.startswith("tick seq")]
    places = run.rows(" union all ".join(f"select tick, seq from {view}" for view in logs))
    assert len(places) == len(set(places)) > 0
    for text in run.column(
        "select data from events union all select command from commands"
        " union all select inputs from transitions where inputs is not null"
        " union all select inputs from node_events where inputs is not null"
    ):
        assert isinstance(json.loads(text), dict)


def test_each_type_of_value_keeps_its_form(tmp_path):
    kinds = {"B": "bool", "N": "number", "T": "text", "P": "point", "A": "agent", "U": "text"}
    values = {"B": True, "N": 0.1, "T": "007", "P": [1.5, -2], "A": "a"}
    timeline = [put(1, key, value) for key, value in values.items()]
    run = play(tmp_path, 300, {"actor": {"blackboard": kinds}}, timeline=timeline)
    wanted = {"B": 1, "N": 0.1, "T": "007", "P": "[1.5,-2,0]", "A": "a", "U": None}
    for tick in (1, 127, 128, 300):
        assert dict(run.rows("select key, value from blackboard where tick = ?", tick)) == wanted
    assert run.column("select distinct value from blackboard where tick = 0") == [None]


def test_changes_show_the_first_value_and_no_keyframes(tmp_path):
    actor = {"blackboard": keys(N=1)}
    timeline = [put(128, "N", 2), put(128, "N", 3), put(200, "N", 3), put(260, "N", None)]
    timeline += [put(5, "speed", 4), command(6, "damage", "a", amount=30)]
    run = play(tmp_path, 400, {"actor": actor}, timeline=timeline)
    assert run.rows("select tick, old, new, writer from blackboard_changes") == [
        (0, None, 1, "spawn"),
        (128, 1, 2, "command"),
        (128, 2, 3, "command"),
        (260, 3, None, "command"),
    ]
    assert run.value("select value from blackboard where tick = 128") == 3
    assert run.rows("select tick, stat, old, new from stat_changes") == [(5, "speed", 3, 4)]
    assert run.rows("select vital, old, new from vital_changes where tick > 0") == [("hp", 100, 70)]


@pytest.mark.parametrize(("first", "last"), [(127, 128), (128, 128), (128, 255), (129, 256)])
def test_a_life_includes_both_its_ticks(tmp_path, first, last):
    timeline = [
        command(first, "spawn", type="actor", at=[3, 4]) | {"name": "b"},
        command(last, "despawn", "b"),
    ]
    run = play(tmp_path, 300, {"actor": {"blackboard": keys(N=7)}}, timeline=timeline)
    life = list(range(first, last + 1))
    assert run.rows("select spawn_tick, despawn_tick from agents") == [(0, None), (first, last)]
    assert run.column("select tick from agent_state where agent = 'b' and x = 3") == life
    assert run.column("select tick from blackboard where agent = 'b' and value = 7") == life


def test_spans_end_where_the_next_begins_or_with_the_life(tmp_path):
    machine = {
        "initial": "A",
        "states": {"A": {}, "B": {}},
        "transitions": [
            {"from": "A", "to": "B", "when": "tick == 10"},
            {"from": "B", "to": "B", "when": "tick == 200", "reenter": True},
        ],
    }
    agents = [agent("a", "actor"), agent("b", "actor", 5)]
    run = play(
        tmp_path, 300, {"actor": {"machine": machine}}, agents, [command(50, "despawn", "b")]
    )
    assert run.rows("select * from state_spans order by agent, from_tick") == [
        ("a", "A", 1, 9),
        ("a", "B", 10, 199),
        ("a", "B", 200, 300),
        ("b", "A", 1, 9),
        ("b", "B", 10, 50),
    ]


def test_only_the_node_that_an_abort_starts_from_has_inputs(tmp_path):
    guarded = [condition("N < 5", "self")]
    tree = node("sequence", "Outer", wait("Inner", 99), decorators=guarded)
    actor = {"blackboard": keys(N=1), "tree": tree}
    run = play(tmp_path, 5, {"actor": actor}, timeline=[put(4, "N", 8)])
    assert run.rows("select node, event, reason, inputs from node_events where tick >= 4") == [
        ("Inner", "abort", "N < 5", None),
        ("Outer", "abort", "N < 5", '{"N":8}'),
        ("Outer", "blocked", "N < 5", None),
    ]


def test_a_long_burst_of_node_events_keeps_its_order(tmp_path):
    leaves = [node("succeed", f"L{i}") for i in range(60)]
    run = play(tmp_path, 2, {"actor": {"tree": node("sequence", "All", *leaves)}})
    names = run.column("select node from node_events where tick = 2 order by seq")
    assert names == ["All", *(f"L{i}" for i in range(60) for _ in range(2)), "All"]


def steps(run, query):
    """The work that SQLite does for a query, in hundreds of instructions."""
    count = []
    run.database.set_progress_handler(lambda: count.append(1), 100)
    run.rows(query)
    run.database.set_progress_handler(None, 0)
    return len(count) + 1


def test_a_query_of_one_tick_costs_the_same_however_many_have_come_and_gone(tmp_path):
    types = {
        "actor": {"tree": node("spawn", "Lay", agent_type="moth")},
        "moth": {"blackboard": keys(N=1), "tree": node("despawn", "Go")},
    }
    short, long = (tmp_path / name for name in ("short", "long"))
    runs = []
    for folder, ticks in ((short, 400), (long, 10_000)):
        folder.mkdir()
        runs.append(play(folder, ticks, types))
    assert runs[1].value("select count(*) from agents") > 10_000
    for view in ("agent_state", "blackboard", "events", "node_events", "blackboard_changes"):
        for where in ("tick = 300", "tick between 290 and 300 and agent = 'a'"):
            few, many = (steps(run, f"select * from {view} where {where}") for run in runs)
            assert many <= few + 1, (view, where)


def test_a_join_of_two_views_costs_about_a_reading_of_their_logs(tmp_path):
    tree = node("sequence", "Root", node("log", "Say", text="'hi'"), node("wait", "Nap", seconds=9))
    actor = {"blackboard": keys(N=1), "tree": tree}
    run = play(tmp_path, 500, {"actor": actor}, [agent("a", "actor", count=300)])
    reading = sum(steps(run, f"select * from {view}") for view in ("events", "node_events"))
    for join in (
        "agent_state join events using (agent, tick) where kind = 'log'",
        "events join agent_state using (agent, tick) where kind = 'log'",
        "agent_state join node_events using (agent, tick) where event = 'success'",
        "events a join events b using (agent) where a.kind = 'log' and b.kind = 'spawn'",
        "events join blackboard_changes using (agent) where kind = 'log'",
    ):
        assert steps(run, f"select count(*) from {join}") < 3 * reading, join


def test_agents_come_in_the_order_in_which_they_spawned_whichever_columns_are_read(tmp_path):
    run = play(tmp_path, 1, {"actor": {}}, [agent(name, "actor") for name in "bca"])
    for columns in ("agent", "*"):
        assert run.column(f"select {columns} from agents") == list("bca")


def test_a_leaf_is_not_taken_for_a_service_with_the_same_label(tmp_path):
    service = {"type": "set", "name": "look", "key": "Seen", "to": "tick"}
    tree = node("sequence", "guard", wait("look", 5), services=[service])
    types = {"actor": {"blackboard": keys(Seen=0), "tree": "guard"}}
    run = play(tmp_path, 3, types, trees={"guard": tree})
    assert set(run.column("select node from agent_state where tick > 0")) == {"look"}
    assert set(run.column("select writer from blackboard_changes where tick > 0")) == {"guard/look"}


def test_nodes_are_told_apart_wherever_the_slash_falls(tmp_path):
    trees = {"a/b": wait("c", 5), "a": wait("b/c", 5)}
    types = {"one": {"tree": "a/b"}, "two": {"tree": "a"}}
    run = play(tmp_path, 1, types, [agent("x", "one"), agent("y", "two", 5)], trees=trees)
    assert run.rows("select tree, node from node_events") == [("a/b", "c"), ("a", "b/c")]
    assert run.column("select node from agent_state where tick = 1") == ["c", "b/c"]


def test_a_span_is_not_cut_by_another_machines_state_of_the_same_name(tmp_path):
    def machine(when):
        again = {"from": "Idle", "to": "Idle", "when": when, "reenter": True}
        return {"initial": "Idle", "states": {"Idle": {}}, "transitions": [again]}

    both = [node("machine", name, machine=name) for name in ("first", "second")]
    types = {"actor": {"tree": node("parallel", "Root", *both)}}
    machines = {"first": machine("false"), "second": machine("tick == 4")}
    run = play(tmp_path, 8, types, machines=machines)
    assert run.column("select tick from transitions where from_state = 'Idle'") == [4]
    assert run.rows("select state, from_tick, to_tick from state_spans") == [("Idle", 1, 8)]


def test_a_straight_path_has_its_goal_to_the_last_digit(tmp_path):
    goals = [[10, 1], [0.5, 100 + 1 / 65536], [0.1, 7], [2 - 1 / 65536, 20.5]]
    legs = [{"type": "move_to", "to": goal} for goal in goals]
    walker = {"stats": {"speed": 200, "radius": 0}, "tree": {"type": "sequence", "children": legs}}
    scenario = {
        "map": {"width": 20, "height": 110},
        "types": {"walker": walker},
        "agents": [{"type": "walker", "at": [1, 1]}],
    }
    run = record(tmp_path, scenario, "--ticks", 130)
    texts = run.column("select data from events where kind = 'path' order by tick limit 4")
    assert texts == [
        '{"corners":[[10,1]]}',
        '{"corners":[[0.5,100.0000152587890625]]}',
        '{"corners":[[0.100006103515625,7]]}',  # the nearest 65536th
        '{"corners":[[1.9999847412109375,20.5]]}',
    ]
