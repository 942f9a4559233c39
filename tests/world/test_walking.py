"""One walker on the grid."""

import itertools
import math
import random

import pytest

from support.stage import agent, command, node, play, state_at


def go(tick, x, y, **fields):
    return command(tick, "act", "a", action={"type": "move_to", "to": [x, y], **fields})


def track_of(run, name="a"):
    return run.rows("select x, y from agent_state where agent = ? order by tick", name)


def ending(run):
    return run.rows("select tick, event from node_events where event <> 'enter' order by tick")


def wall_distance(rows, x, y):
    return min(
        math.hypot(max(column - x, 0, x - column - 1), max(row - y, 0, y - row - 1))
        for row in range(-1, len(rows) + 1)
        for column in range(-1, len(rows[0]) + 1)
        if not (0 <= row < len(rows) and 0 <= column < len(rows[0])) or rows[row][column] == "#"
    )


def test_it_moves_at_full_speed_at_once_and_turns_at_its_rate(tmp_path):
    types = {"actor": {"stats": {"speed": 5, "turn_rate": 200}}}
    run = play(tmp_path, 12, types, timeline=[go(1, 0, -5)])
    assert track_of(run) == [(0, -min(tick / 2, 5)) for tick in range(13)]
    headings = run.column("select heading from agent_state order by tick")
    assert headings[:7] == [0, 340, 320, 300, 280, 270, 270]
    assert ending(run) == [(11, "success")]


@pytest.mark.parametrize("seed", range(4))
def test_on_a_cluttered_map_it_keeps_its_speed_and_its_radius_from_walls(tmp_path, seed):
    dice = random.Random(seed)
    rows = [
        "".join("#" if 0 < x < 15 and y < 11 and dice.random() < 0.3 else "." for x in range(16))
        for y in range(12)
    ]
    run = play(
        tmp_path,
        150,
        {"actor": {}},
        [agent("a", "actor", 0.5, 0.5)],
        [go(1, 15.5, 0.5)],
        map={"rows": rows},
    )
    track = track_of(run)
    assert track[-1] == (15.5, 0.5)
    assert min(wall_distance(rows, *point) for point in set(track)) > 0.39
    assert max(itertools.starmap(math.dist, itertools.pairwise(track))) < 0.3001
    corners = run.rows(
        "select json_extract(value, '$[0]'), json_extract(value, '$[1]') "
        "from events, json_each(data, '$.corners') "
        "where kind = 'path'"
    )
    length = sum(itertools.starmap(math.dist, itertools.pairwise([track[0], *corners])))
    assert track.index(track[-1]) == math.ceil(length / 0.3 - 0.01)


def test_a_long_slow_walk_does_not_drift_off_its_line(tmp_path):
    types = {"actor": {"stats": {"speed": 0.1}}}
    run = play(tmp_path, 0, types, timeline=[go(1, 30, 1)], tick_rate=60, duration=302)
    assert run.value("select max(abs(y - x / 30)) from agent_state") < 0.005
    assert track_of(run)[-1] == (30, 1)


@pytest.mark.parametrize(("radius", "door"), [(0.4, {1}), (0.9, {6, 7}), (1.6, set())])
def test_a_walker_too_wide_for_a_door_takes_another_or_fails(tmp_path, radius, door):
    rows = ["." * 5 + ("." if y in (1, 6, 7) else "#") + "." * 5 for y in range(10)]
    types = {"actor": {"stats": {"radius": radius}}}
    run = play(tmp_path, 80, types, [agent("a", "actor", 2, 2)], [go(1, 9, 2)], map={"rows": rows})
    crossed = {int(y) for x, y in track_of(run) if 5 <= x < 6}
    assert crossed <= door
    assert [event for _, event in ending(run)] == ["success" if door else "failure"]


def test_a_goal_in_another_region_fails_in_the_same_tick(tmp_path):
    run = play(
        tmp_path,
        3,
        {"actor": {}},
        [agent("a", "actor", 0.5, 0.5)],
        [go(1, 2.5, 0.5)],
        map={"rows": [".#."]},
    )
    assert ending(run) == [(1, "failure")]


@pytest.mark.parametrize(("height", "result"), [(2, "success"), (3, "failure")])
def test_a_new_wall_makes_it_replan_or_fail(tmp_path, height, result):
    wall = command(5, "set_cells", at=[5, 0], size=[1, height], walkable=False)
    run = play(
        tmp_path,
        60,
        {"actor": {}},
        [agent("a", "actor", 0.5, 0.5)],
        [go(1, 9.5, 0.5), wall],
        map={"width": 10, "height": 3},
    )
    assert [event for _, event in ending(run)] == [result]
    assert not [x for x, y in track_of(run) if 5 <= x < 6 and y < height]


def test_one_who_is_built_over_steps_out(tmp_path):
    wall = command(2, "set_cells", at=[1, 0], size=[2, 1], walkable=False)
    run = play(
        tmp_path, 3, {"actor": {}}, [agent("a", "actor", 2.5, 0.5)], [wall], map={"rows": ["....."]}
    )
    assert track_of(run) == [(2.5, 0.5), (2.5, 0.5), (3.5, 0.5), (3.5, 0.5)]


def test_cell_size_scales_the_map(tmp_path):
    rows = [".#.", "..."]
    run = play(
        tmp_path,
        60,
        {"actor": {"stats": {"speed": 10, "radius": 4}}},
        [agent("a", "actor", 5, 5)],
        [go(1, 25, 5)],
        map={"rows": rows, "cell_size": 10},
    )
    track = track_of(run)
    assert track[-1] == (25, 5)
    assert min(wall_distance(rows, x / 10, y / 10) for x, y in track) > 0.39


def test_a_changed_speed_counts_from_that_tick(tmp_path):
    timeline = [go(1, 100, 0), command(5, "set", "a", key="speed", value=10)]
    run = play(tmp_path, 8, {"actor": {"stats": {"speed": 5}}}, timeline=timeline)
    assert state_at(run, 8, "x") == 4 * 0.5 + 4 * 1


def test_a_teleported_walker_goes_on_to_its_goal(tmp_path):
    timeline = [go(1, 3, 0), command(5, "teleport", "a", to=[3, 5])]
    run = play(tmp_path, 20, {"actor": {"stats": {"speed": 5}}}, timeline=timeline)
    assert state_at(run, 5, "x, y") == (3, 4.5)
    assert ending(run) == [(15, "success")]


def test_turn_to_wins_over_the_way_and_then_lets_go(tmp_path):
    look = node("turn_to", "Look", target=[0, -1000], speed=10)
    once = node("sequence", "Once", node("wait", "First", seconds=0.3), look, node("idle", "Rest"))
    tree = node("parallel", "Both", node("move_to", "Go", to=[50, 0]), once)
    run = play(tmp_path, 10, {"actor": {"tree": tree, "stats": {"turn_rate": 300}}})
    headings = run.column(
        "select round(heading) % 360 from agent_state where tick >= 3 order by tick"
    )
    assert headings[:5] == [0, 270, 300, 330, 0]


def test_a_flood_of_searches_is_served_in_order_over_several_ticks(tmp_path):
    dice = random.Random(1)
    rows = [
        "".join(
            "#" if 9 < x < 190 and y < 199 and dice.random() < 0.25 else "." for x in range(200)
        )
        for y in range(200)
    ]
    types = {"actor": {"solid": False, "tree": node("move_to", "Go", to=[199.5, 20.5])}}
    agents = [agent("a", "actor", 0.5, 20.5, count=300)]
    run = play(tmp_path, 150, types, agents, map={"rows": rows})
    served = run.rows("select tick, agent from events where kind = 'path' order by tick, seq")
    assert [name for _, name in served] == [f"a_{i}" for i in range(1, 301)]
    assert served[0][0] == 1 < served[-1][0]
