"""Kinds of cell, links and heights, as walkers, watchers and aircraft meet them."""

import json
import math
import random

import pytest

from support.program import record, tickfray, write_scenario
from support.stage import agent, changes, command, events, node, once, play, put, state_at

MUD = {"mud": {"mark": "~", "speed": 0.25}}
DOOR = {"door": {"mark": "D", "walk": False}}
KEYED = {"blackboard": {"Key": "bool"}, "terrain": {"door": {"walk": "Key"}}}


def going(x, y=0.5, **fields):
    return {"stats": {"speed": 2}, "tree": once(node("move_to", "Go", to=[x, y])), **fields}


def cast(name="a", kind="actor", x=0.5, y=0.5, **fields):
    return agent(name, kind, x, y, **fields)


def arrival(run, x, y=0.5, name="a"):
    """The first tick at the point, or None."""
    query = "select min(tick) from agent_state where agent = ? and abs(x - ?) + abs(y - ?) < 0.001"
    return run.value(query, name, x, y)


def holds(folder, ground, conditions, **parts):
    expect = [each if isinstance(each, dict) else {"at_end": each} for each in conditions]
    scenario = {"duration": 0.1, "tick_rate": 10, "map": ground, "expect": expect, **parts}
    tickfray("test", write_scenario(folder, scenario))


# Speed and cost


@pytest.mark.parametrize("tick_rate", [1, 10, 50])
@pytest.mark.parametrize("solid", [False, True])
def test_a_walk_takes_each_cells_own_time_at_any_tick_rate(tmp_path, tick_rate, solid):
    ground = {"rows": ["..~~~~..."], "terrain": MUD}
    types = {"actor": going(8.5, solid=solid)}
    run = play(tmp_path, 120, types, [cast()], map=ground, tick_rate=tick_rate)
    assert arrival(run, 8.5) == pytest.approx((4 / 2 + 4 / 0.5) * tick_rate, abs=1)


def test_a_walker_goes_round_what_is_dear_to_it_alone(tmp_path):
    ground = {"rows": ["..~~~~~~..", "..~~~~~~..", ".........."], "terrain": MUD}
    types = {
        "actor": going(9.5, solid=False),
        "frog": {"extends": "actor", "terrain": {"mud": {"speed": 1}}},
    }
    run = play(tmp_path, 80, types, [cast(), cast("f", "frog")], map=ground)
    assert arrival(run, 9.5, name="f") == 45
    assert arrival(run, 9.5) == math.ceil((5 + 4 * math.sqrt(2)) / 0.2)


def test_path_distance_is_the_cost_to_whoever_asks(tmp_path):
    terrain = {**MUD, "tar": {"mark": "t", "speed": 0.5, "cost": 3}}
    types = {
        "fast": {"terrain": {"mud": {"speed": 2}, "tar": {"speed": 2}}},
        "shy": {"extends": "fast", "terrain": {"mud": {"cost": "hp"}}, "stats": {"max_hp": 7}},
    }
    span = "path_distance(point(1, 1), point(7, 1))"
    holds(
        tmp_path,
        {"rows": [".~t."], "terrain": terrain, "cell_size": 2},
        [
            f"{span} == 2 * (1 + 4 + 3)",
            {"for": "fast", "always": f"{span} == 2 * (1 + if(type == 'shy', 7, 0.5) + 3)"},
        ],
        types=types,
        agents=[cast("a", "fast"), cast("b", "shy")],
    )


def test_terrain_of_one_cost_leaves_a_run_as_it_was(tmp_path):
    def final_hash(rows, **more):
        scenario = {
            "duration": 8,
            "map": {"rows": rows, **more},
            "types": {"actor": going(8.5)},
            "agents": [cast(), cast("b", y=2.5)],
        }
        return json.loads(
            tickfray("run", write_scenario(tmp_path, scenario), "--no-record", "--json").stdout
        )["hash"]

    kinds = {**MUD, "grass": {"mark": "g", "see": False}, "window": {"mark": "=", "walk": False}}
    assert final_hash(["....=..g.", ".g..#....", "...ggg..."], terrain=kinds) == final_hash(
        ["....#....", "....#....", "........."]
    )


# Who may walk where


def test_a_door_lets_through_only_whoever_has_the_key(tmp_path):
    types = {"actor": going(6.5, solid=False, **KEYED)}
    agents = [cast(blackboard={"Key": True}), cast("b")]
    ground = {"rows": ["...D..."], "terrain": DOOR}
    run = play(tmp_path, 60, types, agents, [put(20, "Key", True, "b")], map=ground)
    assert arrival(run, 6.5) == 30
    assert arrival(run, 6.5, name="b") == 20 + 30 - 1


def test_one_who_loses_the_key_in_the_doorway_steps_out(tmp_path):
    agents = [cast(x=3.9)]
    ground = {"rows": ["...D..."], "terrain": DOOR}
    run = play(tmp_path, 20, {"actor": going(6.5, **KEYED)}, agents, map=ground)
    assert arrival(run, 6.5) == 10


def test_a_ghost_walks_through_the_walls_of_a_plain_map(tmp_path):
    types = {"actor": going(4.5, terrain={"wall": {"walk": True, "speed": 0.5}})}
    run = play(tmp_path, 40, types, [cast()], map={"rows": ["..#.."]})
    assert arrival(run, 4.5) == 25


def test_one_placed_at_random_lands_where_its_type_can_walk(tmp_path):
    types = {"fish": {"terrain": {"floor": {"walk": False}, "door": {"walk": True}}}, "cat": {}}
    agents = [{"type": kind, "at": "random", "count": 4} for kind in ("cat", "fish")]
    run = play(tmp_path, 1, types, agents, map={"rows": ["....DDDD"], "terrain": DOOR})
    order = run.rows("select agent, x from agent_state where tick = 0 order by x")
    assert [(name[0], x) for name, x in order] == [("cf"[i // 4], i + 0.5) for i in range(8)]


# Links

JUMP = {"from": [2.5, 0.5], "to": [6.5, 0.5], "seconds": 2}


def test_a_link_takes_its_seconds_and_leads_one_way(tmp_path):
    types = {"actor": going(8.5), "back": going(0.5, solid=False)}
    agents = [cast(), cast("b", "back", 8.5)]
    run = play(tmp_path, 50, types, agents, map={"rows": ["...###..."], "links": [JUMP]})
    assert events(run, "link") == [(30, "link", "a", None)]
    assert (arrival(run, 6.5), arrival(run, 8.5), arrival(run, 0.5, name="b")) == (30, 40, None)


@pytest.mark.parametrize(("cost", "crossings"), [(3.9, 1), (4.1, 0)])
def test_a_link_is_taken_only_if_it_is_cheaper(tmp_path, cost, crossings):
    ground = {"rows": ["........."], "links": [{**JUMP, "cost": cost, "two_way": True}]}
    run = play(tmp_path, 50, {"actor": going(0.5)}, [cast(x=8.5)], map=ground)
    assert len(events(run, "link")) == crossings
    assert arrival(run, 0.5) == 40


def test_a_walk_that_is_called_off_on_a_link_stays_at_its_start(tmp_path):
    halt = command(20, "act", "a", action={"type": "idle"})
    ground = {"rows": ["...###..."], "links": [JUMP]}
    run = play(tmp_path, 50, {"actor": going(8.5)}, [cast()], [halt], map=ground)
    assert state_at(run, 50, "x") == 2.5
    assert not events(run, "link")


def test_a_follower_that_keeps_planning_still_gets_across(tmp_path):
    chase = {"stats": {"speed": 2}, "tree": node("move_to", "Go", to="agent('b')")}
    types = {"actor": chase, "prey": going(29.5)}
    ground = {"rows": ["...###" + "." * 24], "links": [JUMP]}
    run = play(tmp_path, 40, types, [cast(), cast("b", "prey", 8.5)], map=ground)
    # A walk that is planned again may lose a tick to rounding.
    assert [tick for tick, *_ in events(run, "link")] in ([30], [31])


def test_a_crowd_gets_over_one_link_past_one_who_stands_on_it(tmp_path):
    types = {"actor": going(17.5, 3.5), "idler": {}}
    agents = [cast(f"w{i}", x=0.5 + i % 4, y=0.5 + i // 4) for i in range(20)]
    link = {"from": [7.5, 3.5], "to": [10.5, 3.5], "seconds": 1}
    ground = {"rows": ["........##........"] * 7, "links": [link]}
    run = play(tmp_path, 400, types, [*agents, cast("i", "idler", 7.5, 3.5)], map=ground)
    assert len(events(run, "link")) == 20


# Changes


def test_an_agent_opens_a_door_at_the_end_of_the_tick(tmp_path):
    opening = node("set_terrain", "Open", at=[3.5, 0.5], to="floor", size=[1, 2])
    steps = [opening, {**opening, "name": "Again"}, node("wait", "Pause", seconds=0.1)]
    types = {"actor": {**going(6.5), "tree": once(*steps, node("move_to", "Go", to=[6.5, 0.5]))}}
    run = play(tmp_path, 50, types, [cast()], map={"rows": ["...D..."] * 2, "terrain": DOOR})
    ((tick, data),) = run.rows("select tick, data from events where kind = 'map_changed'")
    change = {"at": [3, 0], "size": [1, 2], "walkable": True, "terrain": "floor"}
    assert (tick, json.loads(data)) == (1, change)
    assert arrival(run, 6.5) is not None


def test_a_walker_goes_round_mud_that_is_laid_ahead_and_speeds_up_when_it_dries(tmp_path):
    laid = command(2, "set_cells", at=[4, 0], size=[2, 1], terrain="mud")
    ground = {"rows": ["." * 10] * 2, "terrain": MUD}
    run = play(tmp_path, 60, {"actor": going(9.5)}, [cast()], [laid], map=ground)
    assert arrival(run, 9.5) < 50
    dried = command(11, "set_cells", at=[0, 0], size=[10, 1], terrain="floor")
    ground = {"rows": ["~" * 10], "terrain": MUD}
    run = play(tmp_path, 60, {"actor": going(9, solid=False)}, [cast()], [dried], map=ground)
    assert arrival(run, 9) == 10 + 40


def test_a_recording_keeps_terrain_that_has_no_character_and_forks_with_it(tmp_path):
    (tmp_path / "level.txt").write_text("..≈≈..#..\n", encoding="utf-8")
    (tmp_path / "more.txt").write_text("≈≈\n", encoding="utf-8")
    terrain = {"water": {"mark": "≈", "speed": 0.5}, "ice": {"speed": 2}}
    link = {"from": [5.5, 0.5], "to": [7.5, 0.5], "seconds": 20}
    scenario = {
        "duration": 30,
        "map": {"file": "level.txt", "terrain": terrain, "links": [link]},
        "types": {"actor": going(10.5, terrain={"ice": {"speed": "hp / max_hp * 3"}})},
        "agents": [cast()],
        "timeline": [
            command(0, "add_stage", at=[9, 0], file="more.txt"),
            command(5, "set_cells", at=[8, 0], terrain="ice"),
        ],
    }
    run = record(tmp_path, scenario)
    for name in ("level.txt", "more.txt"):
        (tmp_path / name).unlink()
    tickfray("replay", run.path)
    tickfray("run", "--from", run.path, "--at", 1100, "-o", tmp_path / "fork.db")
    assert "same" in tickfray("diff", run.path, tmp_path / "fork.db").stdout
    seconds = (3 + 2 * 2 + 0.5 + 1 / 3 + 1.5 * 2) / 2 + 20
    assert arrival(run, 10.5) == pytest.approx(seconds * 60, abs=2)


# Sight


def sees(one, other):
    return f"can_see(point{one}, point{other})"


def test_windows_are_seen_through_and_grass_hides(tmp_path):
    terrain = {"window": {"mark": "=", "walk": False}, "grass": {"mark": "g", "see": False}}
    conditions = [
        sees((0.5, 0.5), (2.5, 0.5)),
        "path_distance(point(0.5, 0.5), point(2.5, 0.5)) > 1000",
        "not " + sees((2.5, 0.5), (3.5, 0.5)),
        "not " + sees((2.5, 0.5), (4.5, 0.5)),
        "not " + sees((2.5, 0.5, 1), (3.5, 0.5)),
        "path_distance(point(2.5, 0.5), point(4.5, 0.5)) == 2",
        "terrain(point(1, 0)) == 'window' and terrain(point(-1, 0)) == 'wall'",
    ]
    holds(tmp_path, {"rows": [".=.g."], "terrain": terrain}, conditions)


def test_a_wall_is_three_cells_high_and_not_there_under_one_who_looks_up(tmp_path):
    conditions = [
        "not " + sees((1, 1, 5.9), (9, 1, 5.9)),
        sees((1, 1, 6), (9, 1, 6)),
        sees((5, 1), (9, 1, 1)),
        "not " + sees((5, 1), (9, 1)),
        sees((-50, 1), (1, 1, 1)),
        "not " + sees((-1e8, 1, 1), (1e8, 1, 1)),
        "not " + sees((-50, 1), (1, 1)),
    ]
    holds(tmp_path, {"rows": ["..#.."], "cell_size": 2}, conditions)


def test_sight_agrees_with_clipping_the_line_to_every_cell(tmp_path):
    draw = random.Random(7)
    heights = {"a": 1, "b": 2.5, "c": 4}
    rows = ["".join(draw.choices(".abc", [9, 1, 1, 1], k=12)) for _ in range(12)]

    def blocked(one, other, x, y):
        low, high = 0, 1
        for start, end, edge in ((one[0], other[0], x), (one[1], other[1], y)):
            near, far = sorted((side - start) / (end - start) for side in (edge, edge + 1))
            low, high = max(low, near), min(high, far)
        lowest = min(one[2] + (other[2] - one[2]) * share for share in (low, high))
        return low < high and lowest < heights.get(rows[y][x], -1)

    conditions = []
    for _ in range(300):
        ends = [tuple(draw.uniform(*span) for span in ((-2, 14), (-2, 14), (0, 5))) for _ in "ab"]
        hidden = any(blocked(*ends, x, y) for x in range(12) for y in range(12))
        conditions.append(("not " if hidden else "") + sees(*ends))
    terrain = {mark: {"mark": mark, "see": False, "height": z} for mark, z in heights.items()}
    holds(tmp_path, {"rows": rows, "terrain": terrain}, conditions)


# Flight

RIDGE = {"ridge": {"mark": "^", "walk": False, "see": False, "height": 800}}
VALLEY = {"rows": ["........^......."] * 16, "cell_size": 500, "terrain": RIDGE}


def jet(tree=None, **stats):
    stats = {"speed": 250, "turn_rate": 20, **stats}
    return {"body": "aircraft", "stats": stats, **({"tree": tree} if tree else {})}


def flyer(x, z, heading=0, name="a"):
    return {"name": name, "type": "actor", "at": [x, 4000, z], "heading": heading}


@pytest.mark.parametrize("speed", [250, 20000])
def test_an_aircraft_that_flies_into_a_ridge_dies_with_no_killer(tmp_path, speed):
    agents = [flyer(10, 799), flyer(10, 800, name="b")]
    run = play(tmp_path, 200, {"actor": jet(speed=speed)}, agents, map=VALLEY)
    assert events(run, "death") == [(math.ceil(3990 / speed * 10), "death", "a", None)]
    assert "flew into the terrain at tick" in tickfray("why", run.path, "a", 200).stdout


def test_a_crash_shows_to_others_only_after_the_blows_of_its_tick(tmp_path):
    tell = {"set": {"Seen": "agent('a').hp"}}
    blow = node("attack", "Tap", target="agent('c')", range=9, damage=0.01, windup=0, recovery=0)
    types = {
        "actor": jet(),
        "tapper": {"body": "fixed", "tree": {**blow, "on_hit": tell}},
        "post": {"body": "fixed", "blackboard": {"Seen": "number"}},
    }
    agents = [flyer(3500, 100), agent("b", "tapper", 10, 10), agent("c", "post", 12, 10)]
    run = play(tmp_path, 60, types, agents, map=VALLEY)
    ((crash, *_),) = events(run, "death")
    assert changes(run, "Seen", "c") == [(1, 100), (crash + 1, 0)]


@pytest.mark.parametrize(
    ("start", "goal"),
    [
        (flyer(0, 100), [7900, 4000, 100]),
        (flyer(2800, 100), [7900, 4000, 100]),
        (flyer(2000, 3000), [4800, 4000, 100]),
        (flyer(2800, 300, 120), [7900, 4000, 300]),
        (flyer(3700, 100, 90), [7900, 4000, 100]),
        (flyer(0, 100), [4250, 4000, 100]),
        (flyer(0, 100), [3500, 4000, 100]),
    ],
)
def test_a_flying_action_pulls_up_in_time(tmp_path, start, goal):
    route = once(node("fly_route", "Fly", waypoints=[goal], then="end", within=150))
    run = play(tmp_path, 900, {"actor": jet(route)}, [start], map=VALLEY)
    there = run.value("select tick from node_events where node = 'Fly' and event = 'success'")
    assert all(tick > there for tick, *_ in events(run, "death"))


def test_one_that_may_not_climb_high_enough_crashes(tmp_path):
    route = node("fly_route", "Fly", waypoints=[[7900, 4000, 100]])
    run = play(tmp_path, 300, {"actor": jet(route, max_altitude=700)}, [flyer(0, 100)], map=VALLEY)
    assert len(events(run, "death")) == 1


@pytest.mark.parametrize(("x", "z", "outcome"), [(6000, 100, "terrain"), (6000, 1500, "hit"),
                                                 (3990, 100, "hit")])  # fmt: skip
def test_a_missile_misses_for_the_terrain_that_it_meets_first(tmp_path, x, z, outcome):
    firing = once(node("fire", "Fire", weapon="sam", target="agent('b')"))
    types = {
        "actor": {"body": "fixed", "weapons": ["sam"], "tree": firing},
        "mark": {"body": "fixed"},
    }
    agents = [flyer(0, 0), {"name": "b", "type": "mark", "at": [x, 4000, z]}]
    run = play(tmp_path, 100, types, agents, map=VALLEY, weapons={"sam": {"speed": 900}})
    assert run.column("select data ->> 'reason' from events where kind = 'unlock'") == [outcome]


# Faults


@pytest.mark.parametrize(
    ("ground", "own", "words"),
    [
        ({"terrain": {"mud": {"speed": 0}}}, {}, "map.terrain.mud.speed"),
        ({"terrain": {"mud": {"cost": -1}}}, {}, "map.terrain.mud.cost"),
        ({"terrain": {**MUD, "bog": {"mark": ["b", "~"]}}}, {}, "already the mark of 'mud'"),
        ({"terrain": {f"k{i}": {} for i in range(63)}}, {}, "64"),
        ({"terrain": MUD}, {"terrain": {"mudd": {}}}, "did you mean 'mud'"),
        ({"terrain": MUD}, {"terrain": {"mud": {"see": True}}}, "'see'"),
        ({"terrain": MUD}, {"terrain": {"mud": {"cost": "random()"}}}, "cannot be random"),
        ({"terrain": MUD}, {"terrain": {"mud": {"cost": "path_distance(self)"}}}, "cannot ask"),
        ({}, {"tree": node("set_terrain", "S", at="self", to="flor")}, "did you mean 'floor'"),
        ({"links": [{"from": [0, 0], "to": [9, 0]}]}, {}, "cell (9, 0) is off the map"),
        ({"rows": ["D."], "terrain": DOOR}, {}, "would start in door"),
    ],
)
def test_faults_are_named_at_load(tmp_path, ground, own, words):
    scenario = {"map": {"rows": [".."], **ground}, "types": {"actor": own}, "agents": [cast()]}
    result = tickfray("check", write_scenario(tmp_path, scenario), status=None)
    assert result.returncode != 0
    assert words in result.stdout + result.stderr


def test_comparing_with_a_kind_that_the_map_lacks_is_warned_of(tmp_path):
    conditions = ["terrain(point(0, 0)) == 'mud'", "'mudd' == terrain(point(0, 0))"]
    scenario = {
        "map": {"rows": ["."], "terrain": MUD},
        "expect": [{"never": c} for c in conditions],
    }
    result = tickfray("check", write_scenario(tmp_path, scenario))
    assert (result.stdout + result.stderr).count("the map has no terrain") == 1
    assert "'mudd'; did you mean 'mud'?" in result.stdout + result.stderr
