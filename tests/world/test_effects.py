"""`affect`, timed effects, `on_hit`, unguided missiles and decoys."""

import pytest

from support.program import tickfray, write_scenario
from support.stage import agent, assign, command, events, node, once, play, put, state_at, wait


def affect(**fields):
    return {"type": "affect", **fields}


def on_b(**fields):
    return affect(target="agent('b')", **fields)


def cast(folder, *deeds, ticks=2, b=None, kind=None, **parts):
    """Senders s0, s1… each do one list of steps. `b` is the receiver."""
    types = {f"t{i}": {"tree": once(*steps)} for i, steps in enumerate(deeds)}
    types["victim"] = {"stats": {"armour": 10}, "blackboard": {"N": "number"}, **(kind or {})}
    agents = [agent(f"s{i}", f"t{i}", 0, 2 * i + 2) for i in range(len(deeds))]
    return play(folder, ticks, types, [*agents, agent("b", "victim", **(b or {}))], **parts)


def history(run, name, view="stat"):
    query = f"select tick, new from {view}_changes where {view} = ? and agent = 'b' and tick > 0"
    return run.rows(query + " order by tick, seq", name)


def test_sets_then_multiplies_then_adds_whoever_sends_them(tmp_path):
    deeds = [on_b(add={"N": 1})], [on_b(set={"N": 3})], [on_b(multiply={"N": 10}, set={"N": 5})]
    run = cast(tmp_path, *deeds, [on_b(add={"N": 2})])
    query = "select new, sender from blackboard_changes where key = 'N' order by seq"
    assert run.rows(query) == [(3, "s1"), (5, "s2"), (50, "s2"), (51, "s0"), (53, "s3")]


def test_senders_go_by_the_order_of_spawning_and_not_of_slots(tmp_path):
    types = {
        "gone": {},
        "setter": {"stats": {"mark": 1}, "tree": on_b(set={"N": "mark"})},
        "victim": {"blackboard": {"N": "number"}},
    }
    agents = [agent("gone", "gone"), agent("early", "setter", 2), agent("b", "victim", 4)]
    late = {**command(1, "spawn"), **agent("late", "setter", 6, stats={"mark": 2})}
    run = play(tmp_path, 1, types, agents, [command(0, "despawn", "gone"), late])
    assert run.value("select value from blackboard where tick = 1") == 2


def test_renewing_a_timed_max_hp_takes_no_hp(tmp_path):
    grow = on_b(multiply={"max_hp": 2}, add={"max_hp": 50}, seconds=1, label="giant")
    run = cast(tmp_path, [grow, on_b(add={"hp": 500}), wait("Later", 3), grow], ticks=20)
    assert history(run, "hp", "vital") == [(1, 300), (14, 100)]


@pytest.mark.parametrize(("label", "again"), [({}, 0.5), ({"label": "curse"}, 0.25)])
def test_hp_is_capped_by_the_max_hp_that_a_tick_leaves(tmp_path, label, again):
    # The second curse begins in the tick in which the first ends.
    first, second = (on_b(multiply={"max_hp": by}, seconds=0.3, **label) for by in (0.5, again))
    run = cast(tmp_path, [first], [wait("Later", 3), second], ticks=9)
    assert state_at(run, 4, "hp", "b") == 100 * again
    senders = run.rows("select sender from vital_changes where tick > 0 order by tick")
    assert senders == [("s0",), ("s1",)][: 1 + (again < 0.5)]


def test_an_unset_number_counts_as_zero_and_an_unset_amount_does_nothing(tmp_path):
    run = cast(tmp_path, [on_b(add={"N": 4, "armour": "candidate.N"})])
    assert run.column("select new from blackboard_changes") == [4]
    assert history(run, "armour") == []


@pytest.mark.parametrize(
    "harm",
    [
        on_b(add={"hp": -30}),
        {"type": "attack", "target": "agent('b')", "range": 9, "damage": 30},
    ],
)
@pytest.mark.parametrize(("hp", "left"), [(100, 70), (25, 15)])
def test_healing_lands_before_harm_and_stops_at_the_most(tmp_path, harm, hp, left):
    run = cast(tmp_path, [harm], [on_b(add={"hp": 20})], b={"stats": {"hp": hp}})
    assert state_at(run, 1, "hp", "b") == left
    assert events(run, "hit", "death") == [(1, "hit", "s0", "b")]


@pytest.mark.parametrize(
    "change", [{"add": {"hp": -100}}, {"set": {"hp": 0}}, {"multiply": {"hp": 0}}]
)
def test_taking_hp_is_a_hit_and_may_be_a_kill_by_another(tmp_path, change):
    run = cast(tmp_path, [on_b(by="agent('s1')", **change)], [wait("Idle", 1)])
    assert events(run, "hit", "death") == [(1, "hit", "s1", "b"), (1, "death", "b", "s1")]
    assert run.value("select data ->> 'damage' from events where kind = 'hit'") == 100
    assert run.value("select sender from vital_changes where tick = 1") == "s0"


def test_the_dead_are_not_healed(tmp_path):
    heal = [wait("Later", 1), affect(add={"hp": 50}), on_b(add={"hp": 50})]
    run = cast(tmp_path, heal, ticks=3, timeline=[command(1, "damage", "b", amount=100)])
    assert state_at(run, 3, "hp", "b") == 0
    assert (
        run.column("select reason from node_events where event = 'failure'")[0]
        == "no living target"
    )


def test_an_area_reaches_those_who_fit_with_values_of_their_own(tmp_path):
    blast = affect(
        around=[5, 0], radius=4, where="candidate.hp > 50", add={"hp": "-distance(candidate)"}
    )
    types = {"bomber": {"tree": once(blast)}, "man": {}, "ghost": {"body": "none"}}
    agents = [
        agent("bomber", "bomber", 1),
        agent("near", "man", 3),
        agent("edge", "man", 9),
        agent("far", "man", 9.5),
        agent("weak", "man", 5, stats={"hp": 50}),
        agent("ghost", "ghost", 5),
    ]
    run = play(tmp_path, 1, types, agents)
    assert dict(run.rows("select agent, hp from agent_state where tick = 1")) == {
        "bomber": 100, "near": 98, "edge": 92, "far": 100, "weak": 50, "ghost": 100,
    }  # fmt: skip
    assert [other for *_, other in events(run, "hit")] == ["near", "edge"]


def test_timed_effects_stack_and_end_exactly(tmp_path):
    run = cast(
        tmp_path,
        [on_b(multiply={"armour": 0.1}, seconds=0.5)],
        [wait("Later", 1), on_b(add={"armour": 20}, seconds=0.2)],
        ticks=8,
    )
    assert history(run, "armour") == [(1, 1), (2, 3), (4, 1), (6, 10)]


def test_a_label_replaces_all_of_the_earlier_effect(tmp_path):
    first = on_b(multiply={"speed": 2}, add={"armour": 5}, seconds=0.3, label="ward")
    second = on_b(multiply={"speed": 2}, add={"max_hp": 50, "hp": 50}, seconds=0.3, label="ward")
    run = cast(tmp_path, [first], [wait("Later", 1), second], ticks=8)
    assert history(run, "speed") == [(1, 6), (5, 3)]
    assert history(run, "armour") == [(1, 15), (2, 10)]
    assert history(run, "hp", "vital") == [(2, 150), (5, 100)]


def test_a_write_under_a_timed_effect_changes_the_stats_own_value(tmp_path):
    double = on_b(multiply={"armour": 2}, seconds=0.5)
    run = cast(
        tmp_path,
        [double, wait("Later", 1), on_b(add={"armour": 1})],
        ticks=8,
        kind={"tree": once(wait("Later", 3), assign("armour", 4))},
        timeline=[put(3, "armour", 7, "b")],
    )
    assert history(run, "armour") == [(1, 20), (2, 22), (3, 14), (4, 8), (6, 4)]


def test_a_slow_governs_as_many_moves_as_it_has_ticks(tmp_path):
    walker = {"stats": {"speed": 2}, "tree": node("move_to", "Go", to=[100, 0])}
    run = cast(tmp_path, [on_b(multiply={"speed": 0.5}, seconds=1)], ticks=30, kind=walker)
    assert state_at(run, 30, "x", "b") == pytest.approx(20 * 0.2 + 10 * 0.1, abs=0.001)


def test_too_many_timed_effects_are_refused(tmp_path):
    types = {"man": {"tree": affect(target="self", add={"speed": 0}, seconds=1000)}}
    path = write_scenario(tmp_path, {"duration": 100, "types": types, "agents": [{"type": "man"}]})
    assert "limit of 4096 timed effects" in tickfray("run", path, "--no-record", status=2).stderr


def test_negative_damage_fails_and_points_to_affect(tmp_path):
    blow = node("attack", "Blow", target="agent('b')", range=9, damage="0 - hp")
    run = cast(tmp_path, [blow], ticks=1)
    assert "use affect" in run.value(
        "select reason from node_events where node = 'Blow' and event = 'failure'"
    )
    assert events(run, "hit", "miss") == []


def shoot(folder, weapon, target, others, ticks=20, **parts):
    """`a`, at the origin, fires once in tick 1."""
    fire = {"type": "fire", "weapon": "arm", "target": target}
    types = {
        "archer": {"team": "blue", "stats": {"power": 7}, "weapons": ["arm"], "tree": once(fire)},
        "man": {"team": "red", "stats": {"radius": 0.5}},
    }
    agents = [agent("a", "archer", 0.5, 0.5), *others]
    return play(folder, ticks, types, agents, weapons={"arm": weapon}, **parts)


def outcomes(run):
    query = "select kind, other, data ->> 'reason' from events where kind in ('hit', 'miss')"
    return run.rows(query + " order by tick, seq")


ARROW = {"guidance": "none", "speed": 10, "damage": 10}


@pytest.mark.parametrize("speed", [10, 1000])
def test_an_arrow_hits_the_first_of_another_team_that_it_touches(tmp_path, speed):
    others = [
        agent("goal", "man", 9.5, 0.5),
        agent("between", "man", 6.5, 0.9),
        agent("beside", "man", 4.5, 1.1),
        agent("friend", "man", 2.5, 0.5, team="blue"),
    ]
    run = shoot(tmp_path, {**ARROW, "speed": speed}, "agent('goal')", others)
    assert outcomes(run) == [("hit", "between", None)]
    assert events(run, "lock", "unlock") == []


def test_a_grenade_bursts_at_its_point_even_after_its_thrower_has_gone(tmp_path):
    grenade = {**ARROW, "on_hit": {"radius": 2, "add": {"hp": "-power"}}}
    others = [agent("in", "man", 5, 2.5), agent("out", "man", 5, -1.6)]
    run = shoot(tmp_path, grenade, [5, 0.5], others, timeline=[command(3, "despawn", "a")])
    # 4.5 units at one a tick, from tick 2.
    assert events(run, "hit", "miss") == [(6, "miss", "a", None), (6, "hit", "a", "in")]
    assert state_at(run, 6, "x, y", "arm#1") == (5, 0.5)
    assert state_at(run, 6, "hp", "in") == 93


@pytest.mark.parametrize("weapon", [{"kind": "gun"}, {"speed": 30}, ARROW])
@pytest.mark.parametrize(("row", "outcome"), [("...#..", "miss"), ("......", "hit")])
def test_a_wall_stops_a_shot_that_needs_sight_and_so_its_on_hit(tmp_path, weapon, row, outcome):
    arm = {**weapon, "line_of_sight": True, "on_hit": {"add": {"speed": "power"}}}
    run = shoot(tmp_path, arm, "agent('b')", [agent("b", "man", 4.5, 0.5)], map={"rows": [row]})
    assert outcomes(run) == [(outcome, "b", "blocked" if outcome == "miss" else None)]
    assert [new for _, new in history(run, "speed")] == [10] * (outcome == "hit")


def test_a_blow_has_an_on_hit_and_can_be_blocked(tmp_path):
    blow = {
        "type": "attack",
        "target": "agent('b')",
        "range": 9,
        "damage": 1,
        "line_of_sight": True,
    }
    types = {"man": {"tree": once({**blow, "on_hit": {"multiply": {"hp": 0.5}}})}, "victim": {}}
    agents = [
        agent("b", "victim", 2.5, 0.5),
        agent("a", "man", 0.5, 0.5),
        agent("c", "man", 3.5, 0.5),
    ]
    run = play(tmp_path, 1, types, agents, map={"rows": [".#.."]})
    assert outcomes(run) == [("miss", "b", "blocked"), ("hit", "b", None), ("hit", "b", None)]
    assert state_at(run, 1, "hp", "b") == 49.5


@pytest.mark.parametrize(("decoy", "last"), [("agent('flare')", "hit"), (None, "miss")])
def test_a_missile_can_be_turned_to_a_decoy(tmp_path, decoy, last):
    turn = affect(target="nearest_missile", set={"locked_on": decoy})
    look = node("check", "Locked", **{"if": "nearest_missile.locked_on == self"})
    types = {
        "site": {
            "weapons": ["sam"],
            "tree": once({"type": "fire", "weapon": "sam", "target": "agent('b')"}),
        },
        "jet": {"tree": once(wait("Later", 2), look, turn)},
        "flare": {},
    }
    agents = [agent("a", "site"), agent("b", "jet", 10), agent("flare", "flare", 10, 3)]
    run = play(tmp_path, 30, types, agents, weapons={"sam": {"speed": 10, "lifetime": 2}})
    locks = run.rows("select kind, agent, data ->> 'reason' from events where kind like '%lock'")
    relocked = [("lock", "flare", None), ("unlock", "flare", "hit")] if decoy else []
    assert locks == [("lock", "b", None), ("unlock", "b", "decoyed"), *relocked]
    assert [kind for kind, *_ in outcomes(run)] == [last]
    assert state_at(run, 30, "hp", "b") == 100


def test_a_parent_hands_its_child_values_and_keeps_it_in_a_key(tmp_path):
    spawn = {
        "type": "spawn",
        "agent_type": "mine",
        "heading": 135,
        "stats": {"max_hp": "hp / 4"},
        "blackboard": {"Owner": "self"},
        "key": "Laid",
    }
    types = {
        "actor": {"blackboard": {"Laid": "agent"}, "tree": once(spawn)},
        "mine": {"blackboard": {"Owner": "agent"}},
    }
    run = play(tmp_path, 1, types)
    assert state_at(run, 1, "heading, hp", "mine#1") == (135, 25)
    assert dict(run.rows("select key, value from blackboard where tick = 1")) == {
        "Laid": "mine#1",
        "Owner": "a",
    }


def test_detect_finds_the_dead_only_if_asked(tmp_path):
    looks = [{"type": "detect", "key": "Dead", "dead": True}, {"type": "detect", "key": "Living"}]
    keys = {"Dead": "agent", "Living": "agent"}
    types = {"actor": {"team": "guards", "blackboard": keys, "tree": once(*looks)}, "man": {}}
    agents = [agent("a", "actor"), agent("near", "man", 2), agent("far", "man", 4)]
    run = play(tmp_path, 1, types, agents, [command(1, "damage", "near", amount=100)])
    assert dict(run.rows("select key, value from blackboard where tick = 1")) == {
        "Dead": "near",
        "Living": "far",
    }


def test_an_agent_with_no_body_has_no_place_and_is_in_no_team(tmp_path):
    asks = {
        "Placed": "is_set(agent('store').position) or distance(agent('store')) >= 0",
        "Counted": "count('blue') == 1 and count('store') == 1",
    }
    steps = [assign(key, text) for key, text in asks.items()]
    look = {"type": "detect", "key": "Seen", "team": "blue", "decorators": [{"type": "force"}]}
    order = {"type": "signal", "key": "Told", "to": True}
    keys = {"Placed": "bool", "Counted": "bool", "Told": "bool", "Seen": "agent"}
    types = {
        "store": {"body": "none", "team": "blue", "tree": once(order)},
        "actor": {"team": "blue", "blackboard": keys, "tree": once(*steps, look)},
    }
    run = play(tmp_path, 1, types, [{"type": "store"}, agent("a", "actor", 30)])
    assert dict(run.rows("select key, value from blackboard where tick = 1")) == {
        "Placed": 0, "Counted": 1, "Told": 1, "Seen": None,
    }  # fmt: skip


@pytest.mark.parametrize(
    ("action", "fault"),
    [
        (affect(target="self"), "changes nothing"),
        (affect(target="self", radius=2, add={"hp": 1}), "but not both"),
        (affect(set={"hp": 1}, seconds=2), "'seconds' needs"),
        (affect(add={"hp": -5}, seconds=2), "holds only on a stat"),
        (affect(multiply={"speed": 0.5}, label="slow"), "'label' needs 'seconds'"),
        (affect(add={"hpp": 1}), "did you mean 'hp'"),
        (affect(add={"Mood": 1}), "use 'set'"),
        (affect(set={"Mood": 1}), "text"),
        ({"type": "fire", "weapon": "sam", "target": [1, 1]}, "can be fired at a point"),
        ({"type": "spawn", "agent_type": "man", "stats": {"Mood": 1}}, "Mood"),
        (
            {
                "type": "attack",
                "target": "self",
                "range": 1,
                "damage": 1,
                "on_hit": {"target": "self"},
            },
            "unknown field",
        ),
    ],
)
def test_what_cannot_work_is_refused_at_load(tmp_path, action, fault):
    man = {"blackboard": {"Mood": "text"}, "weapons": ["sam"], "tree": action}
    path = write_scenario(
        tmp_path, {"weapons": {"sam": {"speed": 1}}, "types": {"man": man}, "agents": []}
    )
    done = tickfray("check", path, status=2)
    assert fault in done.stdout + done.stderr
