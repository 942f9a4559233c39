"""Aircraft within their limits."""

import itertools
import math
import random

import pytest

from support.stage import command, events, node, play, state_at

RATE = 50
JET = {"speed": 150, "turn_rate": 45, "radius": 3}
TURN_RADIUS = 150 / math.radians(45)


def fly(folder, tree, seconds, others=(), timeline=(), seed=0, **stats):
    types = {
        "jet": {"body": "aircraft", "stats": {**JET, **stats}, **({"tree": tree} if tree else {})},
        "drone": {"body": "aircraft", "team": "red", "stats": {"speed": 100}},
    }
    agents = [{"name": "a", "type": "jet", "at": [0, 0, 2000]}, *others]
    return play(folder, 0, types, agents, timeline, tick_rate=RATE, duration=seconds, seed=seed)


def route(*waypoints, **fields):
    return node(
        "sequence",
        "Once",
        node("fly_route", "Route", waypoints=waypoints, **fields),
        node("idle", "After"),
    )


def track_of(run, name="a"):
    return run.rows("select x, y, z from agent_state where agent = ? order by tick", name)


def velocities(track):
    return [
        [(b - a) * RATE for a, b in zip(*pair, strict=False)] for pair in itertools.pairwise(track)
    ]


def degrees_between(a, b):
    cosine = sum(p * q for p, q in zip(a, b, strict=False)) / math.hypot(*a) / math.hypot(*b)
    return math.degrees(math.acos(min(cosine, 1)))


def waypoints_of(run):
    return run.rows(
        "select tick, json_extract(data, '$.point[0]'), json_extract(data, '$.point[1]'), "
        "json_extract(data, '$.point[2]') "
        "from events where kind = 'waypoint' order by tick"
    )


def test_with_no_orders_it_flies_straight_on(tmp_path):
    run = fly(tmp_path, None, 2)
    assert track_of(run) == [(3 * tick, 0, 2000) for tick in range(101)]


@pytest.mark.parametrize("seed", range(3))
def test_roaming_keeps_every_limit(tmp_path, seed):
    area = [[-2000, -2000, 0], [2000, 2000, 5000]]
    tree = node("fly_route", "Roam", then="roam", area=area, min_leg=700, max_leg=1000)
    limits = {"min_speed": 100, "max_speed": 220, "acceleration": 20}
    run = fly(tmp_path, tree, 120, seed=seed, min_altitude=1500, max_altitude=2500, **limits)
    track = track_of(run)
    moves = velocities(track)
    speeds = [math.hypot(*move) for move in moves]
    assert 100 - 0.01 < min(speeds) < max(speeds) - 20 < 200.01
    assert max(abs(b - a) for a, b in itertools.pairwise(speeds)) * RATE < 20.2
    assert max(itertools.starmap(degrees_between, itertools.pairwise(moves))) * RATE < 45.1
    assert all(1500 <= z <= 2500 for _, _, z in track)
    taken = waypoints_of(run)
    assert len(taken) > 8
    assert all(max(abs(x), abs(y)) <= 2000 for _, x, y, _ in taken)
    assert all(699 < math.dist(track[tick - 1], point) < 1001 for tick, *point in taken)


def test_it_banks_into_a_turn_and_pitches_into_a_climb(tmp_path):
    run = fly(tmp_path, route([0, 3000, 3000], [3000, 3000, 1000]), 28)
    pitch, bank = state_at(run, 40, "pitch, bank")
    assert pitch > 10 and bank > 30
    assert abs(state_at(run, 500, "bank")) < 1
    pitch, bank = state_at(run, waypoints_of(run)[1][0] + 75, "pitch, bank")
    assert pitch < 0 and bank < -30


AWKWARD = {
    "behind": (-500, 0, 0),
    "just behind": (-10, 0, 0),
    "above": (0, 0, 800),
    "just above": (0, 0, 30),
    "below": (0, 0, -800),
    "in the turning circle": (0, TURN_RADIUS, 0),
    "here": (0, 0, 0),
}


@pytest.mark.parametrize("name", AWKWARD)
def test_an_awkward_waypoint_is_reached(tmp_path, name):
    x, y, z = AWKWARD[name]
    run = fly(tmp_path, route([x, y, 2000 + z]), 30)
    assert run.column("select event from node_events where node = 'Route'") == ["enter", "success"]
    assert min(math.dist(point, (x, y, 2000 + z)) for point in track_of(run)) < 5
    assert (
        run.value(
            "select count(*) from agent_state where x + y + z + heading + pitch + bank is null"
        )
        == 0
    )


def test_waypoints_anywhere_near_are_flown_through_in_order(tmp_path):
    dice = random.Random(5)
    points = [
        [dice.uniform(-300, 300), dice.uniform(-300, 300), dice.uniform(1700, 2300)]
        for _ in range(30)
    ]
    run = fly(tmp_path, route(*points), 400)
    track, taken = track_of(run), waypoints_of(run)
    assert len(taken) == 30
    assert (
        max(
            math.dist(track[after[0] - 1], point)
            for after, point in zip(taken[1:], points, strict=False)
        )
        < 5
    )


def test_a_route_loops(tmp_path):
    run = fly(tmp_path, route([1000, 0, 2000], [0, 0, 2000], then="loop"), 40)
    assert [x for _, x, _, _ in waypoints_of(run)][:4] == [1000, 0, 1000, 0]


def test_one_that_starts_outside_its_altitudes_flies_into_them(tmp_path):
    run = fly(tmp_path, None, 30, min_altitude=2500, max_altitude=3000)
    assert all(2499.9 <= z <= 3000 for _, _, z in track_of(run)[500:])
    assert state_at(run, 1, "z") < 2001


def test_pursuit_catches_a_slower_aircraft(tmp_path):
    prey = {"name": "b", "type": "drone", "at": [1000, 0, 2000]}
    run = fly(tmp_path, node("pursue", "Chase", target="agent('b')", within=50.5), 19.1, [prey])
    assert run.value("select min(tick) from node_events where event = 'success'") == 951


def test_detect_measures_range_and_view_in_three_dimensions(tmp_path):
    places = {"high": [10, 0, 2300], "far": [400, 0, 2400], "ahead": [450, 0, 2100]}
    agents = [{"name": name, "type": "drone", "at": at} for name, at in places.items()]
    services = [
        {"type": "detect", "key": "Any", "range": 500},
        {"type": "detect", "key": "Ahead", "range": 500, "fov": 100},
    ]
    types = {
        "jet": {
            "body": "aircraft",
            "blackboard": {"Any": "agent", "Ahead": "agent"},
            "tree": node("idle", "Look", services=services),
        },
        "drone": {"body": "aircraft", "team": "red"},
    }
    run = play(tmp_path, 1, types, [{"name": "a", "type": "jet", "at": [0, 0, 2000]}, *agents])
    assert dict(run.rows("select key, value from blackboard where tick = 1")) == {
        "Any": "high",
        "Ahead": "ahead",
    }


def test_a_dead_aircraft_stops(tmp_path):
    run = fly(tmp_path, None, 1, timeline=[command(11, "damage", "a", amount=100)])
    assert events(run, "death") == [(11, "death", "a", None)]
    assert set(track_of(run)[10:]) == {(30, 0, 2000)}


def test_a_pursuer_turns_in_on_one_that_keeps_pace_alongside(tmp_path):
    prey = {"name": "b", "type": "drone", "at": [0, 150, 2000], "stats": {"speed": 150}}
    run = fly(tmp_path, node("pursue", "Chase", target="agent('b')"), 20, [prey])
    assert state_at(run, 20 * RATE, "y") == pytest.approx(150, abs=1)
