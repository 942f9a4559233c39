"""Missiles and aircraft that must fly out before they can turn in, and those that keep station."""

import itertools
import math
import random

import pytest

from support.checking import check
from support.stage import assign, command, condition, events, node, play, put

PURSUE = node("pursue", "Chase", target="agent('mark')")


@pytest.mark.parametrize("guidance", ["pursuit", "lead", "proportional"])
@pytest.mark.parametrize("speed", [0, 20])
def test_a_missile_hits_a_slow_target_inside_its_turning_circle(tmp_path, guidance, speed):
    """The circle's radius is 191, about (0, 191) or (0, -191)."""
    places = [(0, 150), (100, -200), (-90, 120), (20, 40)]
    types = {
        "mark": {"body": "aircraft" if speed else "fixed", "stats": {"speed": speed, "radius": 3}},
        "jet": {"body": "aircraft", "weapons": ["w"]},
    }
    cast = [{"name": f"m{i}", "type": "mark", "at": [*at, 500]} for i, at in enumerate(places)]
    cast.append({"name": "jet", "type": "jet", "at": [0, 0, 500]})
    shots = [
        command(1 + i, "act", "jet", action={"type": "fire", "weapon": "w", "target": f"m{i}"})
        for i in range(len(places))
    ]
    weapon = {"kind": "missile", "speed": 200, "turn_rate": 60, "damage": 1, "lifetime": 12}
    weapons = {"w": {**weapon, "guidance": guidance}}
    run = play(tmp_path, 0, types, cast, shots, weapons=weapons, tick_rate=30, duration=13)
    assert sorted(other for *_, other in events(run, "hit")) == ["m0", "m1", "m2", "m3"]


@pytest.mark.parametrize(
    ("floor", "reach", "turn_rate"),
    [(50, 600, 30), (150, 700, 30), (50, None, 30), (100, 300, 60), (100, 350, 30)],
)
def test_a_strafer_lines_up_again_and_again(tmp_path, floor, reach, turn_rate):
    gun = {
        "kind": "gun",
        "damage": 0.01,
        "lock_cone": 10,
        **({"lock_range": reach} if reach else {}),
    }
    shoot = node("fire", "Shoot", weapon="g", target="agent('mark')")
    types = {
        "mark": {"body": "fixed", "stats": {"radius": 3}},
        "jet": {
            "body": "aircraft",
            "stats": {"speed": 100, "turn_rate": turn_rate, "min_altitude": floor},
            "weapons": ["g"],
            "tree": node("parallel", "Both", PURSUE, shoot),
        },
    }
    cast = [
        {"name": "mark", "type": "mark", "at": [1500, 0, 0]},
        {"name": "jet", "type": "jet", "at": [0, 0, 500]},
    ]
    run = play(tmp_path, 1200, types, cast, weapons={"g": gun})
    hits = [tick for tick, *_ in events(run, "hit")]
    assert 1 + sum(b - a > 50 for a, b in itertools.pairwise(hits)) >= 4
    assert run.value("select min(z) from agent_state where agent = 'jet'") >= floor


def random_mark(rng, name, speed, at, radius):
    """The type and the agent of a target that stands, holds its course or goes round a square."""
    kind = {"body": "aircraft" if speed else "fixed", "stats": {"speed": speed, "radius": radius}}
    if speed and rng.random() < 0.3:
        side = speed * rng.uniform(10, 40)
        square = [[at[0] + x * side, at[1] + y * side, at[2]] for x, y in [(1, 0), (1, 1), (0, 1)]]
        kind["tree"] = node("fly_route", "Lap", waypoints=[*square, at], then="loop")
    return kind, {"name": name, "type": name, "at": at, "heading": rng.uniform(0, 360)}


@pytest.mark.parametrize(("seed", "tick_rate"), [(1, 10), (2, 30), (3, 60)])
def test_every_missile_hits_a_slow_target_however_small(tmp_path, seed, tick_rate):
    rng = random.Random(seed)
    types, weapons, cast, shots = {}, {}, [], []
    for i in range(200):
        speed, turn_rate = rng.uniform(50, 400), rng.uniform(60, 240)
        circle = speed / math.radians(turn_rate)
        at = [rng.uniform(-2.5, 2.5) * circle for _ in range(2)] + [rng.choice([0, circle / 2])]
        pace = rng.choice([0, rng.uniform(0, 0.24), rng.uniform(0.15, 0.24)]) * speed
        types[f"m{i}"], mark = random_mark(rng, f"m{i}", pace, at, rng.choice([0.4, 0.4, 3]))
        weapons[f"w{i}"] = {
            "kind": "missile",
            "speed": speed,
            "turn_rate": turn_rate,
            "damage": 1,
            "lifetime": 5 * 360 / turn_rate,
            "guidance": rng.choice(["pursuit", "pursuit", "lead", "proportional"]),
        }
        types[f"j{i}"] = {"body": "aircraft", "weapons": [f"w{i}"]}
        cast += [mark, {"name": f"j{i}", "type": f"j{i}", "at": [0, 0, 0]}]
        fire = {"type": "fire", "weapon": f"w{i}", "target": f"m{i}"}
        shots.append(command(1, "act", f"j{i}", action=fire))
    run = play(tmp_path, 0, types, cast, shots, weapons=weapons, tick_rate=tick_rate, duration=31)
    assert {other for *_, other in events(run, "hit")} == {f"m{i}" for i in range(200)}


@pytest.mark.parametrize(("boresight", "hits"), [(60, 0), (100, 0), (120, 1), (170, 1)])
def test_a_missile_makes_room_without_losing_its_lock(tmp_path, boresight, hits):
    """The target is 41 from the centre of a circle of 191: at most 102 degrees off the nose."""
    types = {"mark": {"body": "fixed"}, "jet": {"body": "aircraft", "weapons": ["w"]}}
    cast = [
        {"name": "mark", "type": "mark", "at": [0, 150]},
        {"name": "jet", "type": "jet", "at": [0, 0]},
    ]
    weapon = {"kind": "missile", "speed": 200, "turn_rate": 60, "damage": 1, "lifetime": 12}
    shot = command(1, "act", "jet", action={"type": "fire", "weapon": "w", "target": "mark"})
    weapons = {"w": {**weapon, "boresight": boresight}}
    run = play(tmp_path, 0, types, cast, [shot], weapons=weapons, tick_rate=30, duration=13)
    assert len(events(run, "hit")) == hits
    # One that is going to lose its lock turns as hard as it can until then, 2 degrees a tick.
    ((lost, *_),) = events(run, "unlock")
    heading = run.value(
        "select heading from agent_state where agent = 'w#1' and tick = ?", lost - 1
    )
    assert hits or heading == pytest.approx(2 * (lost - 2), abs=0.01)


def random_strafer(rng, i):
    """A jet, its gun and its target, such that docs/air.md says it can get that into its cone."""
    while True:
        speed, turn_rate = rng.uniform(60, 250), rng.uniform(15, 60)
        circle, reach = speed / math.radians(turn_rate), rng.uniform(250, 1500)
        cone, height = rng.choice([2, 5, 10, 30]), rng.uniform(0, 0.6) * reach
        spare, sine = reach * 0.8, math.sin(math.radians(cone))
        if spare * (spare + 4 * circle * sine) > height * (height + 4 * circle):
            break
    ground, side = rng.uniform(0, 300), rng.choice([1, 1, 1, -1])
    limits = ["min_altitude", "max_altitude"][::side]
    stats = {"speed": speed, "turn_rate": turn_rate, limits[0]: ground + side * height}
    if rng.random() < 0.3:
        stats[limits[1]] = ground + side * reach
    target = f"agent('m{i}')"
    chase = node("pursue", "Chase", target=target, lead=rng.choice([0, 0, 1]))
    shoot = node("fire", "Shoot", weapon=f"g{i}", target=target)
    tree = node(rng.choice(["parallel", "selector"]), "Both", chase, shoot)
    if tree["type"] == "selector":
        aimed = condition(f"can_fire('g{i}', {target})", "lower_priority")
        tree["children"] = [{**shoot, "decorators": [aimed]}, chase]
    pace = rng.choice([0, rng.uniform(0, 0.1), rng.uniform(0, 0.3)]) * speed
    kind, mark = random_mark(rng, f"m{i}", pace, [rng.uniform(0, 2000), 0, ground], 3)
    start = [0, 0, ground + side * rng.uniform(height, reach)]
    gun = {"kind": "gun", "damage": 0, "lock_cone": cone, "lock_range": reach, "reload": 0.5}
    types = {f"m{i}": kind, f"j{i}": {"body": "aircraft", "stats": stats, "tree": tree}}
    types[f"j{i}"]["weapons"] = [f"g{i}"]
    cast = [mark, {"name": f"j{i}", "type": f"j{i}", "at": start, "heading": rng.uniform(0, 360)}]
    # Out to its range and back, with a lap and a half of turning and nosing over.
    return types, cast, gun, (2 * reach + 3 * math.pi * circle) / (speed - pace)


@pytest.mark.parametrize("seed", [1, 2])
def test_every_strafer_that_can_hit_does_so_on_pass_after_pass(tmp_path, seed):
    rng = random.Random(seed)
    types, cast, weapons, cycles = {}, [], {}, {}
    for i in range(40):
        pair, agents, weapons[f"g{i}"], cycles[f"j{i}"] = random_strafer(rng, i)
        types |= pair
        cast += agents
    run = play(tmp_path, 3000, types, cast, weapons=weapons)
    hits = events(run, "hit")
    for jet, cycle in cycles.items():
        # The first pass, from wherever it began, may come to nothing.
        first = 2000 / types[jet]["stats"]["speed"] + cycle
        times = [first, *(tick / 10 for tick, _, by, _ in hits if by == jet and tick > first * 10)]
        assert max(b - a for a, b in itertools.pairwise([*times, 300])) < 2 * cycle, jet


def test_check_warns_of_a_pursuer_with_no_floor(tmp_path):
    def warnings(**stats):
        types = {"jet": {"body": "aircraft", "stats": stats, "tree": PURSUE}}
        cast = [{"name": "mark", "type": "jet", "at": [0, 0, 500]}]
        return check(tmp_path, {"types": types, "agents": cast})["warnings"]

    (warning,) = warnings()
    assert "type 'jet' has no min_altitude" in warning["message"]
    assert warnings(min_altitude=0) == []


FLOOR = {"stats": {"min_altitude": 50}}
LAUNCH = {"type": "spawn", "agent_type": "jet"}
ORDER = command(1, "act", "a", action={"type": "pursue", "target": "mark"})


def jet(name="a", **fields):
    return {"name": name, "type": "jet", "at": [0, 0, 500], **fields}


@pytest.mark.parametrize(
    ("kind", "cast", "timeline", "warns"),
    [
        ({"tree": PURSUE}, [jet(**FLOOR)], [], False),
        ({"tree": PURSUE}, [jet(**FLOOR), jet("b")], [], True),
        ({"tree": PURSUE, **FLOOR}, [jet(stats={"min_altitude": None})], [], True),
        ({"tree": PURSUE}, [], [command(1, "spawn") | jet(**FLOOR)], False),
        ({"tree": PURSUE}, [], [command(1, "act", "mark", action=LAUNCH | FLOOR)], False),
        ({"tree": PURSUE}, [jet(**FLOOR)], [command(1, "act", "mark", action=LAUNCH)], True),
        ({"tree": PURSUE}, [jet()], [put(0, "min_altitude", 50)], False),
        ({"tree": node("sequence", "S", assign("min_altitude", 50), PURSUE)}, [jet()], [], False),
        ({}, [jet(**FLOOR), jet("b")], [ORDER], False),
        ({}, [jet(), jet("b", **FLOOR)], [ORDER], True),
    ],
)
def test_the_warning_goes_by_each_agents_own_stats(tmp_path, kind, cast, timeline, warns):
    types = {"jet": {"body": "aircraft", **kind}, "mark": {"body": "fixed"}}
    agents = [{"name": "mark", "type": "mark", "at": [0, 0]}, *cast]
    report = check(tmp_path, {"types": types, "agents": agents, "timeline": timeline})
    assert report["errors"] == []
    assert ["no min_altitude" in each["message"] for each in report["warnings"]] == [True] * warns


@pytest.mark.parametrize("start", [(-200, 200), (300, -100)], ids=["behind", "ahead"])
def test_a_wingman_keeps_station_through_turns(tmp_path, start):
    limits = {"speed": 150, "min_speed": 100, "max_speed": 220, "acceleration": 20}
    square = [[4000, 0, 2500], [4000, 4000, 2500], [0, 4000, 2500]]
    types = {
        "lead": {
            "body": "aircraft",
            "stats": {**limits, "turn_rate": 15},
            "tree": node("fly_route", "Lap", waypoints=square, then="loop"),
        },
        "wing": {
            "body": "aircraft",
            "stats": {**limits, "turn_rate": 60},
            "tree": {**PURSUE, "offset": [-40, 30, 10]},
        },
    }
    cast = [
        {"name": "mark", "type": "lead", "at": [0, 0, 2500]},
        {"name": "wing", "type": "wing", "at": [*start, 2500]},
    ]
    run = play(tmp_path, 700, types, cast)
    track = "select x, y, z, heading from agent_state where agent = ? and tick > 150 order by tick"
    for (x, y, z, heading), wing in zip(
        run.rows(track, "mark"), run.rows(track, "wing"), strict=True
    ):
        cos, sin = math.cos(math.radians(heading)), math.sin(math.radians(heading))
        assert math.dist(wing[:3], (x - 40 * cos - 30 * sin, y - 40 * sin + 30 * cos, z + 10)) < 10
    assert run.column("select event from node_events where agent = 'wing'") == ["enter"]
