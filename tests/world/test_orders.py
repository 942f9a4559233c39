"""Commands with `for`, routes named by a key, and `wall_distance`."""

import math
import random

import pytest

from support.program import tickfray, write_scenario
from support.stage import agent, assign, changes, command, events, keys, node, once, play, state_at

FAMILY = {
    "man": {"blackboard": {"Mood": "text"}, "stats": {"radius": 0}},
    "chief": {"extends": "man", "blackboard": keys(Aim=0)},
    "dog": {"blackboard": {"Mood": "text"}},
}
FOLK = [agent("m", "man"), agent("c", "chief", 5), agent("d", "dog", 9), agent("n", "man", 3)]


def order(folder, *timeline, types=FAMILY):
    return play(folder, 20, types, FOLK, timeline)


def for_men(kind, tick=2, **fields):
    return command(tick, kind, **{"for": "man"}, **fields)


def test_for_reaches_a_type_and_its_kin_in_the_order_of_spawning(tmp_path):
    run = order(tmp_path, for_men("set", key="Mood", value="angry"))
    told = run.rows("select agent, new from blackboard_changes where tick = 2 order by seq")
    assert told == [("m", "angry"), ("c", "angry"), ("n", "angry")]


def test_for_reaches_those_who_are_there_at_the_time(tmp_path):
    run = order(
        tmp_path,
        command(1, "despawn", "m"),
        command(3, "spawn", type="man") | {"name": "late", "at": [1, 1]},
        for_men("despawn", 5),
        for_men("damage", 6, amount=1),
    )
    gone = run.rows("select agent from agents where despawn_tick = 5")
    assert sorted(gone) == [("c",), ("late",), ("n",)]
    assert events(run, "refused") == []


def test_each_acts_for_itself(tmp_path):
    run = order(tmp_path, for_men("act", action={"type": "move_to", "to": [4, 0], "speed": 5}))
    assert [state_at(run, 20, "x", name) for name in "mcdn"] == [4, 4, 9, 4]


def test_for_passes_over_those_to_whom_it_does_not_apply(tmp_path):
    types = FAMILY | {"chief": {"extends": "man", "tree": once(node("remote", "Ask", task="t"))}}
    run = order(
        tmp_path, for_men("finish_task", task="t"), for_men("finish_task", 9, task="t"), types=types
    )
    assert state_at(run, 5, "node", "c") == "After"
    assert [event[0] for event in events(run, "refused")] == [9]


@pytest.mark.parametrize(
    "fields, words",
    [
        ({"for": "mann"}, "unknown type 'mann'"),
        ({"for": "man", "agent": "m"}, "'for'"),
        ({"for": "man", "key": "Aim"}, "unknown key or stat 'Aim'"),
    ],
)
def test_a_bad_for_is_refused_at_load(tmp_path, fields, words):
    entry = command(1, "set", key="Mood", value="sad") | fields
    path = write_scenario(tmp_path, {"types": FAMILY, "agents": FOLK, "timeline": [entry]})
    done = tickfray("check", path, status=2)
    assert words in done.stderr


ROUTES = {"rows": ["." * 9] * 9, "places": {"east": [[7.5, 0.5]], "south": [[0.5, 7.5]]}}


def patrol(folder, key, *names):
    tree = once(node("walk_route", "Go", waypoints=key))
    kind = {"blackboard": {key: "text"}, "stats": {"speed": 10, "radius": 0}, "tree": tree}
    agents = [agent(f"g{i}", "g", 0.5, 0.5, blackboard={key: n}) for i, n in enumerate(names)]
    return play(folder, 20, {"g": kind}, agents, map=ROUTES)


def test_a_text_key_names_each_agents_route(tmp_path):
    run = patrol(tmp_path, "Beat", "east", "south", "west", None)
    assert [state_at(run, 20, "x, y", f"g{i}") for i in range(2)] == [(7.5, 0.5), (0.5, 7.5)]
    assert run.rows(
        "select distinct agent, reason from node_events where node = 'Go' and event = 'failure'"
    ) == [("g2", "the map has no route of that name"), ("g3", "the route is unset")]


def test_a_route_of_the_keys_own_name_wins(tmp_path):
    assert state_at(patrol(tmp_path, "east", "south"), 20, "x, y", "g0") == (7.5, 0.5)


def clearance(rows, x, y):
    return min(
        math.hypot(x - min(max(x, i), i + 1), y - min(max(y, j), j + 1))
        for j, row in enumerate(rows)
        for i, mark in enumerate(row)
        if mark == "#"
    )


def march(rows, x, y, angle, radius, most):
    """Steps on by the clearance, which can never overshoot."""
    gone = 0
    while gone < most:
        way = math.radians(angle)
        room = clearance(rows, x + gone * math.cos(way), y + gone * math.sin(way)) - radius
        if room < 1e-6:
            return gone
        gone += room
    return most


@pytest.mark.parametrize("radius", [0, 0.3, 0.45])
def test_wall_distance_agrees_with_marching(tmp_path, radius):
    chance = random.Random(5)
    inside = ["#" + "".join(chance.choices(".#", [6, 1], k=10)) + "#" for _ in range(10)]
    rows = ["#" * 12, *inside, "#" * 12]
    floor = [(i + 0.5, j + 0.5) for j in range(12) for i in range(12) if rows[j][i] == "."]
    cases = [(*at, chance.randrange(360), chance.uniform(-400, 400)) for at in floor[:50]]
    kind = {
        "blackboard": {"Room": "number", "Way": "number"},
        "stats": {"radius": radius * 2},
        "tree": once(assign("Room", "wall_distance(Way, 9)")),
    }
    agents = [
        agent(f"a{i}", "a", 2 * x, 2 * y, heading=heading, blackboard={"Way": way})
        for i, (x, y, heading, way) in enumerate(cases)
    ]
    run = play(tmp_path, 1, {"a": kind}, agents, map={"rows": rows, "cell_size": 2})
    for i, (x, y, heading, way) in enumerate(cases):
        expected = 2 * march(rows, x, y, heading + way, radius, 4.5)
        assert changes(run, "Room", f"a{i}") == [(1, pytest.approx(expected, abs=0.01))]


def test_wall_distance_runs_along_a_wall_that_it_touches(tmp_path):
    looks = [assign(f"R{way}", f"wall_distance({way}, 99)") for way in (0, 90, 270)]
    kind = {"blackboard": keys(R0=-1, R90=-1, R270=-1), "stats": {"radius": 0.5}}
    run = play(
        tmp_path,
        1,
        {"actor": kind | {"tree": once(*looks)}},
        [agent("a", "actor", 0.5, 0.5)],
        map={"rows": ["......", "......"]},
    )
    assert [changes(run, f"R{way}")[0][1] for way in (0, 90, 270)] == [5, 1, 0]
