"""The commands of a timeline."""

import json

import pytest

from support.stage import (
    agent,
    change_ticks,
    changes,
    command,
    events,
    keys,
    node,
    play,
    put,
    state_at,
    story,
    wait,
)


@pytest.fixture
def order(tmp_path):
    def run(ticks, *timeline, **brain):
        board = {"Friend": "agent", "Spot": "point", "Name": "text", **keys(Count=1)}
        types = {"actor": {"blackboard": board, "stats": {"speed": 5}, **brain}}
        cast = [agent("a", "actor", 0.5, 0.5)]
        return play(tmp_path, ticks, types, cast, timeline, map={"width": 12, "height": 5})

    return run


def walk(tick, x, y=0.5):
    return command(tick, "act", "a", action=node("move_to", "Go", to=[x, y]))


def test_set_takes_literals_of_every_type_and_null_clears(order):
    values = {"Friend": "a", "Spot": [1, 2], "Name": "1 + 'x'", "Count": None}
    run = order(2, *(put(2, key, value) for key, value in values.items()))
    board = dict(run.rows("select key, value from blackboard where tick = 2"))
    assert {**board, "Spot": json.loads(board["Spot"])} == {**values, "Spot": [1, 2, 0]}


def test_a_new_speed_applies_to_a_walk_under_way(order):
    run = order(4, walk(1, 9.5), put(3, "speed", 10))
    assert [state_at(run, tick, "x") for tick in (2, 3, 4)] == [1.5, 2.5, 3.5]
    query = "select tick, stat, old, new from stat_changes where tick > 0"
    assert run.rows(query) == [(3, "speed", 5, 10)]


def test_commands_of_one_tick_apply_in_order_each_with_its_whole_effect(order):
    run = order(2, put(2, "Count", 5), put(2, "Count", 7), command(2, "damage", "a", amount=100))
    assert changes(run, "Count") == [(2, 5), (2, 7)]
    assert events(run, "death") == [(2, "death", "a", None)]
    recorded = run.column("select command from commands where tick = 2 order by seq")
    assert [json.loads(text)["command"] for text in recorded] == ["set", "set", "damage"]


def test_an_act_suspends_the_brain_until_it_ends(order):
    tree = node("set", "Think", key="Count", to="tick")
    run = order(9, command(3, "act", "a", action=wait("Pause", 4)), tree=tree)
    assert change_ticks(run, "Count") == [2, 7, 8, 9]
    assert state_at(run, 4, "node") == "Pause"


def test_cancel_stops_an_act_where_it_is(order):
    run = order(8, walk(1, 9.5), command(4, "cancel", "a"))
    assert story(run) == "1: Go enter; 4: Go abort"
    assert state_at(run, 8, "x") == 2


def test_a_later_act_replaces_an_earlier_one(order):
    run = order(20, walk(1, 9.5), walk(3, 1.5, 3.5))
    assert story(run, 2).startswith("3: Go abort, Go enter")
    assert state_at(run, 20, "x, y") == (1.5, 3.5)


def test_the_brains_walk_goes_on_after_an_act(order):
    run = order(40, walk(3, 1.5, 3.5), tree=node("move_to", "Own", to=[9.5, 0.5]))
    assert state_at(run, 8, "y") == 3.5
    assert state_at(run, 40, "x, y") == (9.5, 0.5)


def test_a_teleported_walker_goes_on_from_where_it_lands(order):
    run = order(30, walk(1, 9.5), command(3, "teleport", "a", to=[9.5, 4.5]))
    assert state_at(run, 3, "x, y") == (9.5, 4)
    assert state_at(run, 30, "x, y") == (9.5, 0.5)


def test_a_spawned_agent_thinks_in_that_tick_and_lives_until_its_despawn(order):
    newcomer = agent("b", "actor", 4.5, 2.5, team="red", blackboard={"Count": 9})
    timeline = [{**command(3, "spawn"), **newcomer}, command(6, "despawn", "b")]
    run = order(9, *timeline, tree=node("idle", "Root"))
    assert story(run, name="b") == "3: Root enter; 6: Root abort"
    query = "select team, spawn_tick, despawn_tick from agents where agent = 'b'"
    assert run.rows(query) == [("red", 3, 6)]
    query = "select tick, value from blackboard where agent = 'b' and key = 'Count' order by tick"
    assert run.rows(query) == [(3, 9), (4, 9), (5, 9), (6, 9)]


def test_a_new_wall_makes_a_walker_go_round_or_fail(order):
    def run_with_wall(height):
        wall = command(3, "set_cells", at=[5, 0], size=[1, height], walkable=False)
        return order(40, walk(1, 9.5), wall)

    run = run_with_wall(4)
    assert run.value("select min(y) from agent_state where x between 5 and 6") > 4
    assert state_at(run, 40, "x, y") == (9.5, 0.5)
    assert story(run_with_wall(5), 2).endswith("Go failure")


def test_a_stage_grows_the_grid_below_zero_too(order):
    stage = command(3, "add_stage", at=[-3, -2], rows=["...", ".##", "..."])
    run = order(40, walk(1, -0.5, -1.5), stage, walk(4, -0.5, -1.5))
    assert story(run).startswith("1: Go enter, Go failure; 4: Go enter")
    assert state_at(run, 40, "x, y") == (-0.5, -1.5)
    assert [tick for tick, *_ in events(run, "map_changed")] == [3]


def test_an_entry_with_when_applies_once_in_the_tick_after_it_first_holds(order):
    trap = {"when": "agent('a').position.x >= 2", "command": "damage", "agent": "a", "amount": 10}
    run = order(9, walk(1, 9.5), trap)
    assert [state_at(run, tick, "hp") for tick in (3, 4, 9)] == [100, 90, 90]
