"""Waiting, finding points, routes, signals, spawning, and an agent's own stats."""

import json
import math
from itertools import pairwise

import pytest

from support.stage import (
    agent,
    assign,
    changes,
    command,
    condition,
    events,
    keys,
    node,
    once,
    play,
    put,
    state_at,
    story,
    wait,
)

YARD = [
    "....#....",
    "....#....",
    "..#.#....",
    "....#....",
    "....#....",
]
ROUTE = [[2.5, 2.5], [2.5, 4.5], [0.5, 4.5]]
UNTIL_STOPPED = [condition("not Stop", "self")]


@pytest.fixture
def act(tmp_path):
    def run(tree, ticks, *timeline, rows=None, others=(), **stats):
        board = {"Spot": "point", "Leg": "number", "Caller": "agent", **keys(Stop=False)}
        types = {
            "base": {"team": "town", "blackboard": board, "stats": {"speed": 5, **stats}},
            "actor": {"extends": "base", "tree": tree},
            "plain": {"team": "town"},
            "imp": {"team": "wild", "tree": node("idle", "Lurk")},
        }
        parts = {"map": {"rows": rows}} if rows else {}
        cast = [agent("a", "actor", 0.5, 2.5), *others]
        return play(tmp_path, ticks, types, cast, timeline, **parts)

    return run


def spots(run):
    return [tuple(json.loads(text)[:2]) for _, text in changes(run, "Spot")]


def find(**fields):
    return node("find_point", "Find", key="Spot", **fields)


@pytest.mark.parametrize(("seconds", "tick"), [(0, 1), (0.001, 2), (0.24, 3), (0.26, 4)])
def test_a_wait_is_the_nearest_number_of_ticks_and_at_least_one(act, seconds, tick):
    run = act(once(node("wait", "Wait", seconds=seconds)), 5)
    assert run.value("select tick from node_events where event = 'success'") == tick


def test_a_waits_deviation_goes_both_ways(act):
    run = act(wait("Wait", 10, deviation=0.3), 3000)
    ticks = run.column("select tick from node_events order by tick, seq")
    lengths = {end - start for start, end in zip(ticks[::2], ticks[1::2], strict=False)}
    assert lengths == set(range(7, 14))


def test_a_bystander_changes_nobodys_rolls(act):
    alone = spots(act(find(radius=3), 20))
    assert len(set(alone)) == 20
    assert spots(act(find(radius=3), 20, others=[agent("b", "actor", 50, 50)])) == alone


def test_find_point_picks_all_the_reachable_cells_in_its_radius_and_no_other(act):
    found = spots(act(find(around=[3.5, 2.5], radius=10), 600, rows=YARD))
    reachable = {(x, y) for x in range(4) for y in range(5)} - {(2, 2)}
    assert {(int(x), int(y)) for x, y in found} == reachable
    found = spots(act(find(around=[3.5, 2.5], radius=2), 200, rows=YARD))
    assert 1.8 < max(math.dist(spot, (3.5, 2.5)) for spot in found) <= 2


def test_find_point_fails_if_nothing_in_its_radius_is_reachable(act):
    run = act(find(around=[7.5, 2.5], radius=2), 1, rows=YARD)
    assert story(run) == "1: Find enter, Find failure"


def test_find_point_finds_cover_with_where_and_best(act):
    tree = find(radius=6, where="not can_see(candidate)", best="-distance(candidate)")
    assert spots(act(tree, 1, rows=YARD)) == [(3.5, 2.5)]


def test_find_point_flees_on_open_ground(act):
    (spot,) = spots(act(find(radius=4, best="distance(candidate, point(-10, 2.5))"), 1))
    assert spot[0] > 0.5 + 3


def test_move_to_fails_at_once_if_there_is_no_way(act):
    run = act(node("move_to", "Go", to=[7.5, 2.5]), 1, rows=YARD)
    assert story(run) == "1: Go enter, Go failure"


def test_move_to_follows_an_agent_that_moves(act):
    flight = command(1, "act", "b", action={"type": "move_to", "to": [6, 12], "speed": 3})
    chase = once(node("move_to", "Go", to="agent('b')", within=1))
    run = act(chase, 40, flight, others=[agent("b", "base", 6, 2)])
    caught = run.value("select tick from node_events where agent = 'a' and event = 'success'")
    here, there = (state_at(run, caught - 1, "x, y", name) for name in "ab")
    assert math.dist(here, there) <= 1
    assert there[1] > 4


def test_an_aborted_walker_stops(act):
    run = act(
        node("move_to", "Go", to=[20, 2.5], decorators=UNTIL_STOPPED), 9, put(4, "Stop", True)
    )
    assert state_at(run, 9, "x") == 2


def corners(run):
    """The waypoints at which it arrived, by their indexes."""
    places = [list(place) for place in run.rows("select x, y from agent_state order by tick")]
    steps = pairwise(places)
    return [ROUTE.index(place) for before, place in steps if place in ROUTE and place != before]


def test_walk_route_takes_its_waypoints_in_order_and_ends_or_loops(act):
    run = act(once(node("walk_route", "Route", waypoints=ROUTE, then="end")), 30)
    assert (corners(run), state_at(run, 30, "node")) == ([0, 1, 2], "After")
    run = act(once(node("walk_route", "Route", waypoints=ROUTE, then="loop")), 30)
    assert corners(run)[:5] == [0, 1, 2, 0, 1]


def test_walk_route_resumes_from_its_progress_key(act):
    route = node("walk_route", "Route", waypoints=ROUTE, progress="Leg", decorators=UNTIL_STOPPED)
    assert corners(act(once(route), 30, put(7, "Stop", True), put(9, "Stop", False))) == [0, 1, 2]


def test_a_signal_reaches_the_team_within_its_radius(act):
    others = [
        agent("near", "base", 5.5, 2.5),
        agent("far", "base", 5.6, 4),
        agent("foe", "base", 2, 2, team="wild"),
        agent("keyless", "plain", 3, 3),
    ]

    def hearers(**fields):
        shout = node("signal", "Shout", key="Caller", to="self", **fields)
        query = "select agent from blackboard where tick = 2 and value = 'a' order by 1"
        return act(once(shout), 2, others=others).column(query)

    assert hearers(radius=5) == ["near"]
    assert hearers() == ["far", "near"]
    assert hearers(team="wild") == ["foe"]


def test_a_signal_is_acted_on_in_the_next_tick_whoever_thinks_first(act):
    cue = condition("tick == 3 and self == agent('b')", "both")
    shout = node("signal", "Shout", key="Stop", to=True, decorators=[cue])
    heard = node("idle", "Heard", decorators=[condition("Stop", "both")])
    tree = node("selector", "Root", heard, shout, node("idle", "Rest"))
    run = act(tree, 5, others=[agent("b", "actor", 3, 3), agent("c", "actor", 6, 6)])
    query = "select agent, tick from node_events where node = 'Heard' and event = 'enter'"
    assert sorted(run.rows(query)) == [("a", 4), ("c", 4)]


def test_spawned_agents_appear_on_the_floor_and_think_from_the_next_tick(act):
    summon = node("spawn", "Summon", agent_type="imp", count=6, at=[3.5, 1.5])
    run = act(once(wait("Wait", 2), summon), 6, rows=YARD)
    imps = run.rows("select agent, team, spawn_tick from agents where type = 'imp'")
    assert [row[1:] for row in imps] == [("wild", 3)] * 6
    for name, *_ in imps:
        x, y = state_at(run, 6, "x, y", name)
        assert min(x, y) >= 0
        assert x < 4
        assert YARD[int(y)][int(x)] == "."
        assert story(run, name=name) == "4: Lurk enter"


def test_an_agent_sets_its_own_stats_and_its_vitals_stay_in_range(act):
    first = [assign("hp", "hp - 30"), assign("mp", 500), wait("One", 1)]
    second = [assign("hp", "hp + 50"), assign("speed", "speed * 2")]
    run = act(once(*first, *second, node("move_to", "Go", to=[20, 2.5])), 2, max_mp=20)
    assert [state_at(run, tick, "hp, mp, x") for tick in (1, 2)] == [(70, 20, 0.5), (100, 20, 1.5)]


def test_an_agent_that_sets_its_hp_to_zero_dies(act):
    run = act(once(assign("hp", -5)), 3)
    assert [row[:3] for row in events(run, "death")] == [(1, "death", "a")]


def test_points_are_computed_and_a_number_that_is_not_finite_is_stored_as_unset(act):
    infinite = [assign("Leg", 1), assign("Leg", "time_since_hit")]
    run = act(once(assign("Spot", "position + point(1, 2) * 2"), *infinite), 1)
    assert spots(run) == [(2.5, 6.5)]
    assert changes(run, "Leg") == [(1, 1), (1, None)]
