"""Missiles and aircraft that must fly out before they can turn in, and those that keep station."""

import itertools
import math

import pytest

from support.checking import check
from support.stage import command, events, node, play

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


def test_check_warns_of_a_pursuer_with_no_floor(tmp_path):
    def warnings(**stats):
        types = {"jet": {"body": "aircraft", "stats": stats, "tree": PURSUE}}
        cast = [{"name": "mark", "type": "jet", "at": [0, 0, 500]}]
        return check(tmp_path, {"types": types, "agents": cast})["warnings"]

    (warning,) = warnings()
    assert "type 'jet' has no min_altitude" in warning["message"]
    assert warnings(min_altitude=0) == []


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
