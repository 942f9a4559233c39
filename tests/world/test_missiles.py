"""Missiles, guns and warnings."""

import itertools
import math

import pytest

from support.program import tickfray_json, write_scenario
from support.stage import agent, changes, command, condition, events, node, play, state_at

MISSILE = {
    "kind": "missile",
    "speed": 300,
    "turn_rate": 3600,
    "boresight": 150,
    "lifetime": 30,
    "damage": 10,
}


def fire(tick, shooter="site", target="jet"):
    return command(tick, "act", shooter, action={"type": "fire", "weapon": "w", "target": target})


def engage(
    folder,
    seconds,
    timeline=None,
    *,
    weapon=None,
    jet=None,
    site=None,
    rate=50,
    heading=0,
    agents=(),
):
    """A jet at 150 a second, and a launcher 1,000 behind where it starts."""
    types = {
        "jet": {"body": "aircraft", **(jet or {})},
        "site": {"body": "fixed", "weapons": ["w"], **(site or {})},
    }
    types["jet"]["stats"] = {"speed": 150, "radius": 3, **types["jet"].get("stats", {})}
    cast = [
        {"name": "jet", "type": "jet", "at": [0, 0, 2000], "heading": heading},
        {"name": "site", "type": "site", "at": [-1000, 0, 2000]},
        *agents,
    ]
    weapon = weapon if weapon and "kind" in weapon else {**MISSILE, **(weapon or {})}
    timeline = [fire(1)] if timeline is None else timeline
    return play(
        folder, 0, types, cast, timeline, weapons={"w": weapon}, tick_rate=rate, duration=seconds
    )


def unlocks(run):
    return run.rows(
        "select tick, json_extract(data, '$.reason') from events where kind = 'unlock' order by 1"
    )


def failures(run):
    return run.column("select reason from node_events where event = 'failure' order by tick")


def pursuit_time(distance, angle):
    return distance * (300 + 150 * math.cos(angle)) / (300**2 - 150**2)


def lead_time(distance, angle):
    return distance / (math.sqrt(300**2 - (150 * math.sin(angle)) ** 2) - 150 * math.cos(angle))


@pytest.mark.parametrize("rate", [10, 30, 50, 120])
@pytest.mark.parametrize(
    ("guidance", "closed_form"),
    [({"guidance": "pursuit"}, pursuit_time), ({"guidance": "lead", "lead": 1}, lead_time)],
)
def test_intercept_times_agree_with_the_closed_forms(tmp_path, rate, guidance, closed_form):
    # Each jet is placed so that it is 1,000 from its launcher as the missile leaves, after tick 1.
    headings = range(0, 181, 15)
    agents, timeline = [], []
    for heading in headings:
        back = [-150 / rate * f(math.radians(heading)) for f in (math.cos, math.sin)]
        agents.append(
            {"name": f"j{heading}", "type": "jet", "at": [*back, 2000], "heading": heading}
        )
        agents.append({"name": f"s{heading}", "type": "site", "at": [-1000, 0, 2000]})
        timeline.append(fire(1, f"s{heading}", f"j{heading}"))
    small = {"stats": {"radius": 0.4}}
    run = engage(tmp_path, 8, timeline, weapon=guidance, jet=small, rate=rate, agents=agents)
    hits = dict(run.rows("select other, tick - 1 from events where kind = 'hit'"))
    for heading in headings:
        wanted = closed_form(1000, math.radians(heading)) * rate
        assert hits[f"j{heading}"] == pytest.approx(wanted, abs=3), heading


@pytest.mark.parametrize("heading", [30, 90, 150])
def test_proportional_guidance_is_between_a_full_lead_and_pursuit(tmp_path, heading):
    run = engage(tmp_path, 8, weapon={"guidance": "proportional", "turn_rate": 90}, heading=heading)
    ((tick, reason),) = unlocks(run)
    angle = math.radians(heading)
    assert reason == "hit"
    assert lead_time(1000, angle) * 50 - 2 <= tick < pursuit_time(1000, angle) * 50


def test_a_missile_accelerates_from_its_shooters_speed(tmp_path):
    weapon = {"acceleration": 100, "launch_speed": 15}
    run = engage(tmp_path, 2, weapon=weapon, site={"body": "aircraft", "stats": {"speed": 135}})
    xs = run.column("select x from agent_state where agent = 'w#1' order by tick")
    speeds = [(b - a) * 50 for a, b in itertools.pairwise(xs)]
    assert speeds == pytest.approx([min(150 + 2 * i, 300) for i in range(1, 100)], abs=0.01)


@pytest.mark.parametrize(
    ("weapon", "second_shot", "reason"),
    [
        ({"lock_range": 1010}, 10, "out of lock range"),
        ({"ammo": 1}, 10, "out of ammo"),
        ({"reload": 1}, 50, "reloading"),
        ({"reload": 1}, 51, None),
    ],
)
def test_fire_says_why_it_fails(tmp_path, weapon, second_shot, reason):
    run = engage(tmp_path, 2, [fire(1), fire(second_shot)], weapon=weapon)
    assert failures(run) == ([reason] if reason else [])
    assert len(events(run, "launch")) == (1 if reason else 2)


def test_fire_needs_the_target_in_the_cone(tmp_path):
    # The jet crosses the launcher's nose, and is 10 degrees off it after 176.3 units.
    run = engage(tmp_path, 2, [fire(59), fire(60)], weapon={"lock_cone": 10}, heading=90)
    assert [tick for tick, *_ in events(run, "launch")] == [59]
    assert failures(run) == ["outside the lock cone"]


@pytest.mark.parametrize(
    "end", [command(50, "despawn", "jet"), command(50, "damage", "jet", amount=100)]
)
def test_a_missile_whose_target_goes_misses_once_and_flies_on(tmp_path, end):
    run = engage(tmp_path, 3, [fire(1), end], weapon={"lifetime": 2})
    assert unlocks(run) == [(50, "target_gone")]
    assert events(run, "hit", "miss") == [(50, "miss", "site", "jet")]
    assert run.value("select despawn_tick from agents where agent = 'w#1'") == 101


def test_a_missile_outlives_its_shooter_and_keeps_its_name(tmp_path):
    newcomer = command(20, "spawn", type="site", at=[0, 0]) | {"name": "newcomer"}
    run = engage(
        tmp_path, 8, [fire(1), command(10, "despawn", "site"), newcomer], weapon={"damage": 100}
    )
    assert [row[1:] for row in events(run, "hit", "death")] == [
        ("hit", "site", "jet"),
        ("death", "jet", "site"),
    ]


def test_a_despawned_missile_unlocks_once(tmp_path):
    run = engage(tmp_path, 1, [fire(1), command(10, "despawn", "w#1")])
    assert unlocks(run) == [(10, "expired")]


def test_two_that_arrive_in_one_tick_both_hit_and_kill_once(tmp_path):
    twin = {"name": "twin", "type": "site", "at": [-1000, 0, 2000]}
    run = engage(tmp_path, 8, [fire(1), fire(1, "twin")], weapon={"damage": 100}, agents=[twin])
    outcome = events(run, "hit", "miss", "death")
    assert [row[1] for row in outcome] == ["hit", "hit", "death"]
    assert len({row[0] for row in outcome}) == 1


def test_a_missile_fired_from_where_its_target_is_hits(tmp_path):
    timeline = [command(1, "teleport", "site", to=[3, 0, 2000]), fire(1)]
    run = engage(tmp_path, 1, timeline)
    assert unlocks(run) == [(2, "hit")]


def test_one_that_crosses_the_whole_warning_distance_in_a_tick_still_warns(tmp_path):
    run = engage(tmp_path, 3, jet={"stats": {"warning_distance": 4}}, heading=180, rate=10)
    assert [row[1] for row in events(run, "missile_warning", "hit")] == ["missile_warning", "hit"]


def test_the_dead_are_not_locked_on_and_missiles_are_not_detected_or_counted(tmp_path):
    services = [
        {"type": "detect", "key": "Seen", "range": 900},
        {"type": "set", "key": "Reds", "to": "count('red')"},
    ]
    jet = {
        "blackboard": {"Seen": "agent", "Reds": "number"},
        "tree": node("idle", "Look", services=services),
    }
    run = engage(
        tmp_path, 9, [fire(1), fire(400)], weapon={"damage": 100}, jet=jet, site={"team": "red"}
    )
    assert run.rows("select distinct key, value from blackboard where tick > 0 order by 1") == [
        ("Reds", 1),
        ("Seen", None),
    ]
    assert failures(run) == ["no living target"]


def test_a_missile_in_a_despawned_agents_slot_is_not_detected(tmp_path):
    look = node("detect", "Look", key="Seen", team="red", range=5)
    site = {"body": "fixed", "team": "red", "weapons": ["w"], "blackboard": {"Seen": "agent"}}
    types = {"site": {**site, "tree": look}, "other": {"body": "fixed"}}
    cast = [agent("site", "site"), agent("friend", "other", team="red"), agent("jet", "other", 50)]
    timeline = [command(2, "despawn", "friend"), fire(4)]
    run = play(tmp_path, 8, types, cast, timeline, weapons={"w": {**MISSILE, "speed": 0.01}})
    assert changes(run, "Seen", "site") == [(1, "friend"), (2, None)]


def test_an_evade_takes_the_next_waypoint_on_the_next_tick(tmp_path):
    tree = node("fly_route", "Route", waypoints=[[9000, 0, 2000], [0, 9000, 2000]])
    run = engage(
        tmp_path, 6, jet={"tree": tree, "stats": {"warning_distance": 200, "evasion_rate": 1}}
    )
    ((evaded, *_),) = events(run, "evade")
    assert [tick for tick, *_ in events(run, "waypoint")] == [1, evaded + 1]


@pytest.mark.parametrize("then", ["end", "loop"])
def test_an_evade_with_no_other_waypoint_jinks_and_comes_back(tmp_path, then):
    tree = node("fly_route", "Route", waypoints=[[9000, 0, 2000]], then=then)
    jet = {"tree": tree, "stats": {"warning_distance": 200, "evasion_rate": 1}}
    run = engage(tmp_path, 9, jet=jet)
    ((evaded, *_),) = events(run, "evade")
    first, aside, back = run.rows(
        "select tick, abs(json_extract(data, '$.point[1]')) from events "
        "where kind = 'waypoint' order by tick"
    )
    assert (first, aside, back[1]) == ((1, 0), (evaded + 1, 150), 0)
    assert run.column("select event from node_events where node = 'Route'") == ["enter"]


@pytest.mark.parametrize(("angle", "wanted"), [(180, 0), (90, 90)])
def test_a_break_turn_puts_the_missile_where_it_says(tmp_path, angle, wanted):
    near = [condition("missile_alert", "lower_priority")]
    tree = node(
        "selector",
        "Root",
        node("break_turn", "Break", angle=angle, decorators=near),
        node("idle", "Cruise"),
    )
    weapon = {"speed": 1, "lifetime": 1}
    run = engage(
        tmp_path, 1.2, weapon=weapon, jet={"tree": tree, "stats": {"speed": 1}}, heading=45
    )
    assert (state_at(run, 50, "heading", "jet") - wanted + 180) % 360 == pytest.approx(180, abs=0.2)
    assert (
        run.value("select tick from node_events where node = 'Break' and event = 'success'") == 52
    )


GUNNER = {"tree": node("fire", "Fire", weapon="w", target="agent('jet')")}
HOVERING = {"stats": {"speed": 0, "max_hp": 1e6, "radius": 10}}


@pytest.mark.parametrize("rate", [10, 50])
def test_a_gun_keeps_its_rate_of_fire_at_any_tick_rate(tmp_path, rate):
    gun = {"kind": "gun", "rounds_per_minute": 700, "damage": 1}
    run = engage(tmp_path, 60, [], weapon=gun, jet=HOVERING, site=GUNNER, rate=rate)
    assert state_at(run, 60 * rate, "hp", "jet") == 1e6 - 700


def test_spread_hits_the_share_of_its_disc_that_the_target_covers(tmp_path):
    gun = {"kind": "gun", "damage": 1, "spread": 1}
    run = engage(tmp_path, 60, [], weapon=gun, jet=HOVERING, site=GUNNER)
    share = math.degrees(math.atan(10 / 1000)) ** 2
    hits, misses = len(events(run, "hit")), len(events(run, "miss"))
    assert hits + misses == 3000
    assert hits == pytest.approx(3000 * share, abs=3 * math.sqrt(3000 * share * (1 - share)))


@pytest.mark.parametrize("evasion", [0, 0.35, 0.8, 1])
def test_the_share_of_evasions_matches_the_rate(tmp_path, evasion):
    scenario = {
        "tick_rate": 50,
        "duration": 40,
        "weapons": {"w": {**MISSILE, "damage": 0, "ammo": 1000}},
        "types": {
            "jet": {"body": "aircraft", "stats": {"warning_distance": 50, "evasion_rate": evasion}},
            "site": {"body": "fixed", "weapons": ["w"], **GUNNER},
        },
        "agents": [
            {"name": "jet", "type": "jet", "at": [0, 0, 100]},
            {"name": "site", "type": "site", "at": [0, 0]},
        ],
        "metrics": {
            kind: {"count": kind} for kind in ("missile_warning", "evade", "evade_skipped")
        },
    }
    path = write_scenario(tmp_path, scenario)
    evasions = []
    for seed in range(20):
        counts = tickfray_json("run", path, "--no-record", "--seed", seed)["metrics"]
        assert counts["missile_warning"] == counts["evade"] + counts["evade_skipped"] == 1000
        evasions.append(counts["evade"])
    deviation = math.sqrt(1000 * evasion * (1 - evasion))
    # One run in twenty is expected outside the 95% interval; more than four has a chance of 0.3%.
    assert sum(abs(count - 1000 * evasion) > 1.96 * deviation for count in evasions) <= 4
    assert sum(evasions) == pytest.approx(20000 * evasion, abs=3 * deviation * math.sqrt(20))
