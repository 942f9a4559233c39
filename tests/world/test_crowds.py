"""Solid walkers among each other."""

import itertools
import math
import random

import pytest

from support.stage import agent, command, node, play

RADIUS = 0.4


def walk(folder, trips, seconds, rows=None, rate=60, standing=(), **stats):
    """Sends a walker on each trip, from a point to a point, and returns everybody's track."""
    walkers = [agent(f"w{i}", "walker", *start) for i, (start, _) in enumerate(trips)]
    walkers += [agent(f"s{i}", "walker", *place) for i, place in enumerate(standing)]
    orders = [
        command(1, "act", f"w{i}", action={"type": "move_to", "to": goal})
        for i, (_, goal) in enumerate(trips)
    ]
    parts = {"tick_rate": rate, "duration": seconds, **({"map": {"rows": rows}} if rows else {})}
    run = play(folder, 0, {"walker": {"stats": stats}}, walkers, orders, **parts)
    tracks = {walker["name"]: [] for walker in walkers}
    for name, x, y in run.rows("select agent, x, y from agent_state order by tick"):
        tracks[name].append((x, y))
    return run, list(tracks.values())


def closest(tracks):
    return min(min(map(math.dist, a, b)) for a, b in itertools.combinations(tracks, 2))


def in_a_wall(tracks, rows):
    return any(rows[int(y)][int(x)] == "#" for track in tracks for x, y in set(track))


def outcomes(run):
    return set(run.column("select event from node_events where event <> 'enter'"))


def doorway(thickness):
    return ["." * 10 + ("." if y == 5 else "#") * thickness + "." * 10 for y in range(11)]


@pytest.mark.parametrize(
    ("rate", "thickness", "seed"), [(60, 1, 0), (60, 3, 1), (20, 1, 2), (10, 1, 3)]
)
def test_twenty_cross_a_one_cell_door_from_both_sides(tmp_path, rate, thickness, seed):
    shuffle = random.Random(seed)
    left = [(x + 0.5, y + 0.5) for x in range(1, 8) for y in range(1, 10)]
    right = [(20 + thickness - x, y) for x, y in left]
    trips = [
        *zip(shuffle.sample(left, 10), shuffle.sample(right, 10), strict=True),
        *zip(shuffle.sample(right, 10), shuffle.sample(left, 10), strict=True),
    ]
    rows = doorway(thickness)
    run, tracks = walk(tmp_path, trips, 30, rows, rate)
    assert outcomes(run) == {"success"}
    assert all(
        math.dist(track[-1], goal) < 1e-4 for track, (_, goal) in zip(tracks, trips, strict=True)
    )
    assert closest(tracks) >= RADIUS
    assert not in_a_wall(tracks, rows)


def test_two_who_meet_head_on_pass_without_touching(tmp_path):
    _, tracks = walk(tmp_path, [((0, 0), (10, 0)), ((10, 0), (0, 0))], 4)
    assert [track[-1] for track in tracks] == [(10, 0), (0, 0)]
    assert closest(tracks) > 1.9 * RADIUS


def test_two_who_meet_in_a_corridor_both_get_through(tmp_path):
    rows = ["#" * 12, "." * 12, "#" * 12]
    trips = [((0.5, 1.5), (11.5, 1.5)), ((11.5, 1.5), (0.5, 1.5))]
    run, tracks = walk(tmp_path, trips, 10, rows)
    assert outcomes(run) == {"success"}
    assert closest(tracks) >= RADIUS
    assert not in_a_wall(tracks, rows)


def test_one_who_stands_is_walked_round_and_not_moved(tmp_path):
    _, (walker, bystander) = walk(tmp_path, [((0, 0), (10, 0))], 4, standing=[(5, 0)])
    assert walker[-1] == (10, 0)
    assert set(bystander) == {(5, 0)}
    assert closest([walker, bystander]) > 1.99 * RADIUS


def test_one_who_stands_in_the_door_is_squeezed_past(tmp_path):
    rows = doorway(1)
    run, tracks = walk(tmp_path, [((5.5, 5.5), (15.5, 5.5))], 15, rows, standing=[(10.5, 5.5)])
    assert outcomes(run) == {"success"}
    assert closest(tracks) >= RADIUS
    assert not in_a_wall(tracks, rows)


@pytest.mark.parametrize("rows", [None, ["." * 12] * 9], ids=["open", "up_to_a_wall"])
def test_a_tight_row_of_those_who_stand_is_walked_round(tmp_path, rows):
    row = [(6, 8.8 - 0.7 * i) for i in range(9)]
    _, tracks = walk(tmp_path, [((1, 6), (11, 6))], 30, rows, rate=20, standing=row)
    assert tracks[0][-1] == (11, 6)
    assert closest(tracks[:1] + tracks[1::4]) >= RADIUS


def test_a_walker_that_is_fenced_in_gives_up_and_says_why(tmp_path):
    fence = [(2 * math.cos(i * math.tau / 24), 2 * math.sin(i * math.tau / 24)) for i in range(24)]
    run, _ = walk(tmp_path, [((0, 0), (10, 0))], 20, standing=fence, rate=20)
    ((event, reason),) = run.rows("select event, reason from node_events where event <> 'enter'")
    assert event == "failure"
    assert reason in {f"s{i} stands in the way" for i in (22, 23, 0, 1, 2)}


def test_a_crowd_with_one_goal_comes_to_rest_round_it(tmp_path):
    starts = [(8 * math.cos(i * math.tau / 25), 8 * math.sin(i * math.tau / 25)) for i in range(25)]
    run, tracks = walk(tmp_path, [(start, (0, 0)) for start in starts], 12, rate=30)
    assert outcomes(run) == {"success"}
    assert all(len(set(track[-90:])) == 1 for track in tracks)
    assert max(math.hypot(*track[-1]) for track in tracks) < 4
    assert closest(tracks) >= RADIUS


def test_a_crowd_with_one_goal_does_not_settle_back_through_a_door(tmp_path):
    trips = [((5.5 + i % 5, 4.5 + i // 5), (13.5, 5.5)) for i in range(12)]
    run, tracks = walk(tmp_path, trips, 30, doorway(1), rate=20)
    assert outcomes(run) == {"success"}
    assert min(track[-1][0] for track in tracks) > 11


def throng(folder, order, timeline=()):
    """Sixteen whose tree gives one order over and over, and a hero who stands at (6.5, 2.5)."""
    rows = ["." * 14] * 5
    types = {"hero": {"solid": False}, "walker": {"tree": node("move_to", "Go", **order)}}
    cast = [agent(f"w{i}", "walker", 0.5 + i % 4, 0.5 + i // 4) for i in range(16)]
    cast.append(agent("hero", "hero", 6.5, 2.5))
    return play(folder, 400, types, cast, timeline, map={"rows": rows})


def places_since(run, tick):
    return run.rows("select distinct agent, x, y from agent_state where tick >= ?", tick)


@pytest.mark.parametrize("to", [[6.5, 2.5], "agent('hero')"], ids=["point", "agent"])
@pytest.mark.parametrize("within", [0, 1])
def test_those_for_whom_a_goal_has_no_room_come_to_rest(tmp_path, to, within):
    run = throng(tmp_path, {"to": to, "within": within})
    assert len(places_since(run, 250)) == 17
    assert "failure" not in outcomes(run)


def test_followers_who_wait_for_a_place_go_on_with_their_target(tmp_path):
    jump = command(200, "teleport", "hero", to=[12.5, 2.5])
    run = throng(tmp_path, {"to": "agent('hero')", "within": 1}, [jump])
    assert min(x for _, x, _ in places_since(run, 400)) > 8


def test_two_who_are_barred_from_one_goal_both_give_up(tmp_path):
    plug = [(5.5, 0.25), (5.5, 0.75)]
    trips = [((3.5, 0.5), (9.5, 0.5)), ((0.5, 0.5), (9.5, 0.5))]
    run, _ = walk(tmp_path, trips, 90, ["." * 10], rate=10, standing=plug)
    assert run.column("select event from node_events where event <> 'enter'") == ["failure"] * 2


def test_a_ring_changes_sides_through_its_centre(tmp_path):
    starts = [(8 * math.cos(i * math.tau / 24), 8 * math.sin(i * math.tau / 24)) for i in range(24)]
    run, tracks = walk(tmp_path, [((x, y), (-x, -y)) for x, y in starts], 15, rate=30)
    assert outcomes(run) == {"success"}
    assert closest(tracks) >= RADIUS


def test_walkers_that_start_in_one_place_part(tmp_path):
    goals = [(5 * math.cos(i), 5 * math.sin(i)) for i in range(6)]
    _, tracks = walk(tmp_path, [((0, 0), goal) for goal in goals], 6)
    assert all(math.dist(track[-1], goal) < 1e-4 for track, goal in zip(tracks, goals, strict=True))


def test_a_pile_walks_out_through_itself_at_full_speed(tmp_path):
    goals = [(5 * math.cos(i), 5 * math.sin(i)) for i in range(40)]
    _, tracks = walk(tmp_path, [((0, 0), goal) for goal in goals], 0.1)
    assert [math.hypot(*track[6]) for track in tracks] == pytest.approx([0.3] * 40, abs=1e-3)


def test_a_walker_with_nobody_near_holds_one_velocity(tmp_path):
    _, (track, _) = walk(tmp_path, [((0, 0), (9, 5))], 4, standing=[(0, 6)])
    steps = [(b[0] - a[0], b[1] - a[1]) for a, b in itertools.pairwise(track)]
    ticks = math.ceil(math.hypot(9, 5) / 3 * 60)
    assert len(set(steps[: ticks - 1])) == 1
    assert track.index((9, 5)) == ticks


def test_those_who_are_not_solid_walk_through_each_other(tmp_path):
    types = {"ghost": {"solid": False}, "walker": {}}
    agents = [agent("a", "walker", 0, 0), agent("b", "ghost", 6, 0)]
    orders = [
        command(1, "act", name, action={"type": "move_to", "to": [x, 0]})
        for name, x in (("a", 6), ("b", 0))
    ]
    run = play(tmp_path, 25, types, agents, orders)
    assert run.column("select distinct y from agent_state") == [0]
