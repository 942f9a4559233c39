"""Goals that are regions, those who stand in the way, ways that open, and packs."""

import itertools
import math
import random

import pytest

from support.checking import only_error
from support.stage import agent, command, node, once, play, put, state_at

MOAT = ["." * 12 + "#" + "..."] * 5


def go(folder, rows, start, seconds=20, radius=0.4, others=(), timeline=(), rate=20, **order):
    """`a` does one `move_to`, among some who stand: `s0` and on, each an (x, y, radius)."""
    kind, stander = order.pop("kind", "move_to"), order.pop("stander", {})
    types = {
        "actor": {"stats": {"radius": radius}, "tree": once(node(kind, "Go", **order))},
        "stander": stander,
    }
    cast = [agent("a", "actor", *start)]
    cast += [
        agent(f"s{i}", "stander", x, y, stats={"radius": r}) for i, (x, y, r) in enumerate(others)
    ]
    ground = {"map": {"rows": rows}} if rows else {}
    return play(folder, 0, types, cast, timeline, tick_rate=rate, duration=seconds, **ground)


def ending(run, rate=20):
    """How the first attempt ended: when, how, why and where."""
    query = "select tick, event, reason from node_events where node = 'Go' and event <> 'enter'"
    tick, event, reason = run.rows(query + " order by tick limit 1")[0]
    return tick / rate, event, reason, state_at(run, tick, "x, y")


def track_of(run, name="a"):
    return run.rows("select x, y from agent_state where agent = ? order by tick", name)


@pytest.mark.parametrize("kind", ["move_to", "walk_route"])
@pytest.mark.parametrize("bridge", [False, True])
def test_an_archer_goes_to_the_bank(tmp_path, kind, bridge):
    rows = MOAT * 4 + ["." * 16] * bridge
    goal = {"to": [14.5, 2.5]} if kind == "move_to" else {"waypoints": [[14.5, 2.5]]}
    seconds, event, _, (x, y) = ending(go(tmp_path, rows, (0.5, 2.5), kind=kind, within=4, **goal))
    assert event == "success"
    assert (x, y) == pytest.approx((10.5, 2.5), abs=0.16)
    assert seconds < 10 / 3 + 0.2


@pytest.mark.parametrize("within", [1, 0.9, 0.7])
def test_a_woodcutter_goes_to_a_tree_that_is_a_wall(tmp_path, within):
    rows = ["......", "......", "....#.", "......"]
    _, event, _, place = ending(go(tmp_path, rows, (0.5, 0.5), to=[4.5, 2.5], within=within))
    assert event == "success"
    assert math.dist(place, (4.5, 2.5)) <= within


@pytest.mark.parametrize(("within", "result"), [(4.1, "success"), (3, "failure")])
def test_a_giant_goes_to_the_mouth_of_an_alcove(tmp_path, within, result):
    """The alcove is three deep, so a radius of 1.2 stays over 3.5 from its last cell's centre."""
    rows = ["." * 8 + ("..." if y == 6 else "###") for y in range(9)]
    run = go(tmp_path, rows, (2, 2), radius=1.2, to=[10.5, 6.5], within=within)
    assert ending(run)[1] == result


def test_no_floor_within_reach_is_refused_at_once(tmp_path):
    run = go(tmp_path, MOAT, (0.5, 2.5), to=[14.5, 2.5], within=2)
    assert ending(run)[:2] == (0.05, "failure")


@pytest.mark.parametrize(("radius", "to"), [(0.4, 14.5), (1, 14.5), (0.4, 1e6)])
def test_a_partial_walk_goes_as_near_as_it_can_and_fails(tmp_path, radius, to):
    run = go(tmp_path, MOAT, (1.5, 1.5), radius=radius, to=[to, 2.5], partial=True)
    _, event, reason, place = ending(run)
    assert (event, reason) == ("failure", "it is as near to the goal as it can get")
    assert place == pytest.approx((12 - radius, 2.5), abs=0.51)
    assert place[0] == pytest.approx(12 - radius, abs=0.001)


@pytest.mark.parametrize("to", [[6.5, 1.5], "agent('s0')"])
def test_in_range_behind_a_wall_is_not_there_until_it_sees(tmp_path, to):
    rows = [".....#....."] * 6 + ["." * 11]
    order = {"to": to, "within": 2.2, "line_of_sight": True}
    _, event, _, place = ending(go(tmp_path, rows, (4.5, 0.5), others=[(6.5, 1.5, 0.4)], **order))
    assert event == "success"
    assert place[0] > 6
    assert math.dist(place, (6.5, 1.5)) <= 2.2


TWO_DOORS = ["." * 6 + ("." if y in (2, 8) else "#") + "." * 6 for y in range(11)]


@pytest.mark.parametrize(("radius", "rate"), [(0.5, 20), (0.4, 30), (0.4, 120)])
def test_it_takes_the_other_door(tmp_path, radius, rate):
    """The slimmer one has first wedged itself between the stander and the doorpost."""
    run = go(
        tmp_path, TWO_DOORS, (1.5, 2.5), 10, radius, [(6.5, 2.5, 0.5)], rate=rate, to=[11.5, 2.5]
    )
    seconds, event, _, place = ending(run, rate)
    assert (event, place) == ("success", (11.5, 2.5))
    assert seconds < 10


@pytest.mark.parametrize("to", [[8, 2.5], "agent('s1')"])
def test_one_who_stands_in_a_door_by_the_goal_does_not_fill_it(tmp_path, to):
    others = [(6.5, 2.5, 0.5), (8, 2.5, 0.1)]
    _, event, _, place = ending(
        go(tmp_path, TWO_DOORS, (1.5, 2.5), 20, 0.5, others, to=to, within=1)
    )
    assert event == "success"
    assert math.dist(place, (8, 2.5)) <= 1


def test_it_does_not_go_round_and_round_a_goal_that_is_fenced_off(tmp_path):
    fence = [(10 + 3 * math.cos(i / 5), 3 * math.sin(i / 5), 0.4) for i in range(32)]
    seconds, event, _, _ = ending(go(tmp_path, None, (0, 0), others=fence, to=[10, 0]))
    assert event == "failure"
    assert seconds < 7


def test_a_follower_keeps_to_the_other_door_while_its_target_moves(tmp_path):
    pacing = {"type": "walk_route", "waypoints": [[11.5, 1.5], [11.5, 3.5]], "then": "loop"}
    others = [(6.5, 2.5, 0.5), (11.5, 2.5, 0.4)]
    timeline = [command(1, "act", "s1", action={**pacing, "speed": 1})]
    run = go(tmp_path, TWO_DOORS, (1.5, 2.5), 20, 0.5, others, timeline, to="agent('s1')", within=1)
    assert ending(run)[1] == "success"


def test_with_no_way_left_it_fails_soon_and_names_who_blocks_it(tmp_path):
    others = [(6.5, 8.5, 0.5), (6.5, 2.5, 0.5)]
    run = go(tmp_path, TWO_DOORS, (1.5, 2.5), radius=0.5, others=others, to=[11.5, 2.5])
    seconds, event, reason, _ = ending(run)
    assert (event, reason) == ("failure", "s1 stands in the way")
    assert seconds < 7


@pytest.mark.parametrize("doors", [1, 2])
@pytest.mark.parametrize("to", ["agent('s1')", [7.4, 2.5]])
def test_a_guard_in_a_door_before_the_goal_is_no_rival_to_wait_for(tmp_path, doors, to):
    rows = TWO_DOORS if doors == 2 else TWO_DOORS[:6]
    others = [(6.5, 2.5, 0.5), (8, 2.5, 0.4)]
    order = {"to": to, "within": 1}
    seconds, event, reason, _ = ending(go(tmp_path, rows, (1.5, 2.5), 20, 0.5, others, **order))
    assert (event, reason) == (("failure", "s0 stands in the way"), ("success", None))[doors - 1]
    assert seconds < 10


def test_all_in_a_queue_name_the_one_who_holds_the_door(tmp_path):
    rows = ["." * 10 + ("." if y == 2 else "#") + "..." for y in range(5)]
    tree = node(
        "selector", "Try", once(node("move_to", "Go", to=[12.5, 2.5])), node("idle", "Stay")
    )
    types = {"porter": {"stats": {"radius": 0.9}}, "actor": {"tree": tree}}
    cast = [agent(f"a{i}", "actor", 0.5 + 2 * i, 2.5) for i in range(4)]
    run = play(tmp_path, 150, types, [*cast, agent("pat", "porter", 10.5, 2.5)], map={"rows": rows})
    reasons = run.column("select reason from node_events where node = 'Go' and event <> 'enter'")
    assert reasons == ["pat stands in the way"] * 4


def test_one_who_is_stunned_in_a_door_counts_as_standing(tmp_path):
    stun = command(1, "act", "s0", action={"type": "move_to", "to": [0.5, 0.5], "speed": 0})
    run = go(tmp_path, TWO_DOORS, (1.5, 2.5), 20, 0.5, [(6.5, 2.5, 0.5)], [stun], to=[11.5, 2.5])
    assert ending(run)[1] == "success"


@pytest.mark.parametrize(("rows", "result"), [(11, "success"), (6, "failure")])
def test_one_who_shuffles_in_a_door_counts_as_standing(tmp_path, rows, result):
    steps = {"type": "walk_route", "waypoints": [[6.2, 2.5], [6.8, 2.5]], "then": "loop"}
    shuffle = command(1, "act", "s0", action=steps)
    others = [(6.5, 2.5, 0.9)]
    run = go(tmp_path, TWO_DOORS[:rows], (1.5, 2.5), 20, 0.5, others, [shuffle], to=[11.5, 2.5])
    assert ending(run)[1] == result


@pytest.mark.parametrize("rate", [10, 20, 30])
def test_it_is_not_sent_to_and_fro_between_two_held_doors_far_apart(tmp_path, rate):
    """Straight on to the third door takes 81 s, and going back to the first would add 32."""
    rows = ["." * 4 + ("." if y in (2, 50, 120) else "#") + "." * 4 for y in range(122)]
    others = [(4.5, 2.5, 0.9), (4.5, 50.5, 0.9)]
    run = go(tmp_path, rows, (1.5, 2.5), 90, others=others, rate=rate, to=[7.5, 2.5])
    assert ending(run)[1] == "success"


def test_it_backs_out_between_two_who_stand_on_the_centres_of_cells(tmp_path):
    rows = ["." * 6 + ("..." if y in (2, 8) else "###") + "." * 6 for y in range(12)]
    others = [(6.98, 2.47, 0.76), (5.58, 2.44, 0.4), (13.5, 3.8, 0.4)]
    order = {"to": "agent('s2')", "within": 1.5, "speed": 1.5}
    assert ending(go(tmp_path, rows, (1.5, 3.7), 20, 0.2, others, rate=60, **order))[1] == "success"


def test_a_way_round_one_who_stands_may_be_a_link_and_keeps_out_of_mud(tmp_path):
    ground = {
        "rows": ["......#...", "..........", "..~~~~#...", "..~~~~#...", "......#..."],
        "terrain": {"mud": {"mark": "~", "speed": 0.05}},
        "links": [{"from": [5.5, 4.5], "to": [7.5, 4.5], "seconds": 1, "cost": 5}],
    }
    types = {"actor": {"tree": once(node("move_to", "Go", to=[9.5, 1.5]))}, "porter": {}}
    cast = [agent("a", "actor", 0.5, 1.5), agent("s", "porter", 6.5, 1.5, stats={"radius": 0.9})]
    run = play(tmp_path, 150, types, cast, map=ground)
    assert ending(run)[1] == "success"
    assert run.value("select count(*) from events where kind = 'link'") == 1


@pytest.mark.parametrize("goal", [(12, 0), (1e5, 0)])
def test_it_backs_out_of_a_deep_pocket_on_open_ground(tmp_path, goal):
    sides = [(x / 2, y, 0.4) for x in range(-10, 11) for y in (-1.5, 1.5)]
    pocket = sides + [(5, y / 2, 0.4) for y in range(-2, 3)]
    run = go(tmp_path, None, (0, 0), 14, others=pocket, to=goal)
    assert track_of(run)[-1][0] >= 12


@pytest.mark.parametrize("solid", [True, None])
def test_only_a_fixed_body_that_says_so_is_walked_round(tmp_path, solid):
    types = {
        "actor": {"tree": once(node("move_to", "Go", to=[20, 0]))},
        "keep": {"body": "fixed", "stats": {"radius": 5}, **({"solid": True} if solid else {})},
    }
    run = play(tmp_path, 120, types, [agent("a", "actor"), agent("keep", "keep", 10, 0)])
    nearest = min(math.dist(place, (10, 0)) for place in track_of(run))
    assert track_of(run)[-1] == (20, 0)
    assert nearest >= 5.39 if solid else nearest < 0.2


@pytest.mark.parametrize("to", [[10, 0], "agent('keep')"])
def test_one_sent_to_a_solid_building_stops_at_its_side(tmp_path, to):
    types = {
        "actor": {"tree": once(node("move_to", "Go", to=to, within=1))},
        "keep": {"body": "fixed", "stats": {"radius": 3}, "solid": True},
    }
    run = play(tmp_path, 100, types, [agent("a", "actor"), agent("keep", "keep", 10, 0)])
    assert ending(run)[1] == "success"
    assert 3.39 <= math.dist(track_of(run)[-1], (10, 0)) < 4


@pytest.mark.parametrize(
    ("timeline", "tick"),
    [
        # It is within a step of the side from x = 20 - 15 - 0.4 - 0.8, which takes 5 steps.
        ([put(3, "radius", 15, "keep")], 6),
        ([put(1, "radius", 15, "keep"), put(1, "hp", 0, "keep"), put(3, "hp", 1, "keep")], 6),
        # At x = 17.1 a step of 0.8 is not enough, and at 17.9 it is.
        ([put(22, "speed", 3), put(23, "speed", 8)], 24),
    ],
    ids=["grows", "revives", "hurries"],
)
def test_one_that_seldom_replans_still_knows_when_it_is_at_a_building(tmp_path, timeline, tick):
    types = {
        "actor": {
            "stats": {"speed": 8},
            "blackboard": {"Keep": {"type": "agent", "initial": "agent('keep')"}},
            "tree": once(node("move_to", "Go", to="Keep", replan=100)),
        },
        "keep": {"body": "fixed", "stats": {"radius": 1}, "solid": True},
    }
    run = play(tmp_path, 40, types, [agent("a", "actor"), agent("keep", "keep", 20, 0)], timeline)
    assert ending(run, rate=1)[:2] == (tick, "success")


def test_one_that_steps_further_than_its_radius_does_not_orbit_a_building(tmp_path):
    building = {"others": [(10, 0, 4)], "stander": {"body": "fixed", "solid": True}}
    run = go(tmp_path, None, (0, 0), 5, rate=10, to=[10, 0], speed=30, **building)
    _, event, _, place = ending(run, 10)
    assert event == "success"
    assert 4.39 <= math.dist(place, (10, 0)) < 4.4 + 3


def test_a_gate_that_keeps_opening_and_shutting_does_not_keep_it_going_to_and_fro(tmp_path):
    """The long way takes 20 s, and the gate is never open for long enough to get through."""
    rows = [".....#....."] * 29 + ["." * 11]
    gate = [
        command(10 * i, "set_cells", at=[5, 0], size=[1, 3], walkable=i % 2 == 0)
        for i in range(2, 60)
    ]
    run = go(tmp_path, rows, (1.5, 1.5), 30, timeline=gate, to=[9.5, 1.5])
    assert ending(run)[1] == "success"


def test_a_gate_that_opens_is_taken_only_by_those_whom_it_helps(tmp_path):
    rows = [".....#....."] * 29 + ["." * 11]
    types = {"actor": {"tree": once(node("move_to", "Go", to="position + point(8, 0)"))}}
    cast = [agent("a", "actor", 1.5, 1.5), agent("b", "actor", 1.5, 24.5)]
    gate = command(3, "set_cells", at=[5, 0], size=[1, 3], walkable=True)
    run = play(tmp_path, 50, types, cast, [gate], map={"rows": rows})
    assert track_of(run)[40] == (9.5, 1.5)
    assert run.rows("select tick, agent from events where kind = 'path' and tick > 1") == [(3, "a")]


@pytest.mark.parametrize("seed", range(3))
def test_an_edit_does_the_same_however_many_came_before_it_in_its_tick(tmp_path, seed):
    """Only after a few edits are walkers looked up by where they are going."""
    dice = random.Random(seed)
    rows = ["".join(dice.choices(".#", (6, 1), k=60)) + "#" * 200 for _ in range(60)]
    steps = [node("find_point", "Pick", key="Goal", radius="far"), node("move_to", "Go", to="Goal")]
    tree = node("sequence", "Roam", *steps)
    types = {"actor": {"stats": {"far": 5}, "blackboard": {"Goal": "point"}, "tree": tree}}
    cast = [
        {"name": f"a{far}", "type": "actor", "count": 40, "at": "random", "stats": {"far": far}}
        for far in (4, 15, 50)
    ]
    cells = [[dice.randrange(58), dice.randrange(58)] for _ in range(40)]

    def tracks(idle_edits):
        timeline = []
        for tick, at in enumerate(cells, 2):
            timeline += [command(tick, "set_cells", at=[259, 0], walkable=False)] * idle_edits
            timeline.append(command(tick, "set_cells", at=at, size=[2, 2], walkable=tick % 2 == 0))
        folder = tmp_path / str(idle_edits)
        folder.mkdir()
        run = play(folder, 60, types, cast, timeline, map={"rows": rows})
        return run.rows("select tick, agent, x, y from agent_state order by 1, 2")

    assert tracks(0) == tracks(5)


@pytest.mark.parametrize("how", ["no floor", "placed"])
def test_one_at_rest_in_a_wall_steps_out_at_the_next_edit_however_far_off(tmp_path, how):
    def edit(tick, x, walkable):
        return command(tick, "set_cells", at=[x, 0], walkable=walkable)

    into_a_wall = {
        "no floor": edit(3, 0, False),
        "placed": command(3, "place", agent="a", at=[3.5, 0.5]),
    }
    timeline = [edit(1, 39, False), into_a_wall[how], edit(6, 39, True)]
    rows = ["." + "#" * 38 + "."]
    run = play(
        tmp_path, 8, {"actor": {}}, [agent("a", "actor", 0.5, 0.5)], timeline, map={"rows": rows}
    )
    before, after = {"no floor": (0.5, 39.5), "placed": (3.5, 0.5)}[how]
    assert run.rows("select x from agent_state where tick in (5, 6) order by tick") == [
        (before,),
        (after,),
    ]


@pytest.mark.parametrize(("count", "within", "fit"), [(8, 1.4, 8), (12, 2.5, 12), (20, 1.4, 8)])
def test_a_pack_surrounds_its_target_and_rests_without_overlap(tmp_path, count, within, fit):
    types = {"hero": {}, "orc": {"tree": node("move_to", "Go", to="agent('h')", within=within)}}
    cast = [agent(f"o{i}", "orc", i % 4, i // 4 - 1) for i in range(count)]
    run = play(tmp_path, 0, types, [*cast, agent("h", "hero", 15, 0)], tick_rate=30, duration=20)
    places = run.rows("select distinct x, y from agent_state where tick > 540")
    assert len(places) == count + 1
    assert min(itertools.starmap(math.dist, itertools.combinations(places, 2))) > 0.79
    assert sum(0 < math.dist(place, (15, 0)) <= within for place in places) >= fit


@pytest.mark.parametrize(("width", "past"), [(1, 2), (1, 2.5), (2, 1.5), (2, 2)])
def test_the_first_of_a_pack_do_not_plug_a_door_before_the_target(tmp_path, width, past):
    rows = ["." * 12 + ("." if 0 <= y - 5 < width else "#") + "." * 10 for y in range(11)]
    types = {"hero": {}, "orc": {"tree": node("move_to", "Go", to="agent('h')", within=1.4)}}
    cast = [agent(f"o{i}", "orc", 1 + i, 4) for i in range(5)]
    cast.append(agent("h", "hero", 12.5 + past, 5.5))
    run = play(tmp_path, 0, types, cast, map={"rows": rows}, tick_rate=30, duration=15)
    places = run.rows("select x, y from agent_state where tick = 450")
    assert all(math.dist(place, (12.5 + past, 5.5)) <= 1.4 for place in places)
    assert min(itertools.starmap(math.dist, itertools.combinations(places, 2))) > 0.79


@pytest.mark.parametrize("within", [0, 1])
def test_a_crowd_that_reaches_back_round_a_corner_comes_to_rest(tmp_path, within):
    rows = ["." * 10 + ("####" if y < 4 else "...." if y == 4 else "###.") for y in range(10)]
    types = {"actor": {"tree": once(node("move_to", "Go", to=[13.5, 5.5], within=within))}}
    cast = [agent(f"a{i}", "actor", 1 + i % 4, 2 + i // 4) for i in range(12)]
    run = play(tmp_path, 0, types, cast, map={"rows": rows}, tick_rate=20, duration=25)
    ends = run.column("select event from node_events where node = 'Go' and event <> 'enter'")
    assert ends == ["success"] * 12


def test_a_chaser_gets_past_others_as_fast_as_a_walker(tmp_path):
    fence = [(7, y * 0.95, 0.4) for y in range(-6, 7)]
    times = [
        ending(go(tmp_path, None, (0, 0.2), others=[(10, 0, 0.4), *fence], to=to, within=1))[:2]
        for to in ([10, 0], "agent('s0')")
    ]
    assert [event for _, event in times] == ["success"] * 2
    assert times[1][0] < times[0][0] * 1.2


def test_a_follower_keeps_its_station_on_the_nearest_floor(tmp_path):
    """The leader heads for +x, so its right is +y, where the corridor's wall is from x = 12."""
    rows = ["." * 20] * 2 + ["." * 12 + "#" * 8] * 3
    lead = command(1, "act", "s0", action={"type": "move_to", "to": [18.5, 0.5], "speed": 2})
    order = {"to": "agent('s0')", "offset": [-1, 2]}
    run = go(tmp_path, rows, (0.5, 4.5), 12, 0.4, [(2.5, 0.5, 0.4)], [lead], **order)
    assert state_at(run, 80, "x, y") == pytest.approx((9.5, 2.5), abs=0.3)
    assert track_of(run)[-1] == (17.5, 1.5)
    assert run.column("select event from node_events where node = 'Go'") == ["enter"]


def test_an_offset_from_a_point_is_refused(tmp_path):
    types = {"actor": {"tree": node("move_to", "Go", to=[1, 1], offset=[1, 0])}}
    assert "needs 'to' to be an agent" in only_error(tmp_path, {"types": types})["message"]


SIDE = 18


def block_is_free(rows, others, radius, x, y):
    """Whether the square of whole cells that holds the walker is clear of walls and of others."""
    side = math.ceil(2 * radius)
    return (
        0 <= x <= SIDE - side
        and 0 <= y <= SIDE - side
        and all("#" not in row[x : x + side] for row in rows[y : y + side])
        and all(
            math.dist((x + side / 2, y + side / 2), other[:2]) > math.hypot(radius + other[2], 0.6)
            for other in others
        )
    )


def flood(free, start):
    reached, todo = {start}, [start]
    for x, y in todo:
        beside = {(x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)} & free - reached
        reached |= beside
        todo += sorted(beside)
    return reached


def random_trip(seed):
    """Rooms with doors, some who stand in or near those, and whether a plain search finds room."""
    dice = random.Random(seed)
    radius = dice.uniform(0.2, 1.2)
    side = math.ceil(2 * radius)
    cells = [
        ["#" if dice.random() < 0.1 / side**3 else "." for _ in range(SIDE)] for _ in range(SIDE)
    ]
    others = [
        (dice.uniform(0, SIDE), dice.uniform(0, SIDE), dice.uniform(0.2, 1.2)) for _ in range(4)
    ]
    for x in (6, 12):
        doors = [(top + dice.randrange(2), side + dice.randrange(2)) for top in (0, 7, 13)]
        for y in range(SIDE):
            cells[y][x] = "." if any(0 <= y - top < width for top, width in doors) else "#"
        for top, width in dice.sample(doors, dice.choice([1, 2, 2, 2, 3])):
            others.append((x + 0.5, top + width * dice.uniform(0.4, 0.6), dice.uniform(0.4, 1.6)))
    rows = ["".join(row) for row in cells]
    others = [other for other in others if rows[int(other[1])][int(other[0])] == "."]
    blocks = itertools.product(range(SIDE), repeat=2)
    free = {block for block in blocks if block_is_free(rows, others, radius, *block)}
    start = dice.choice(sorted(free)[:20])
    goal = dice.choice(sorted(free)[-20:])
    ends = [(x + side / 2, y + side / 2) for x, y in (start, goal)]
    return rows, radius, others, ends, goal in flood(free, start)


@pytest.mark.parametrize("seed", [*range(30), 201])
def test_it_arrives_where_there_is_room_and_otherwise_ends_with_a_reason(tmp_path, seed):
    rows, radius, others, (start, goal), room = random_trip(seed)
    stander = {} if seed % 3 else {"body": "fixed", "solid": True}
    _, event, reason, place = ending(
        go(tmp_path, rows, start, 45, radius, others, to=goal, stander=stander)
    )
    if room or event == "success":
        assert (event, place) == ("success", goal)
    else:
        assert event == "failure"
        assert reason
