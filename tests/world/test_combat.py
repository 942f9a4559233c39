"""Attacks, turning, and death."""

import pytest

from support.stage import (
    agent,
    assign,
    changes,
    command,
    condition,
    events,
    keys,
    node,
    once,
    play,
    put,
    state_at,
    story,
    wait,
)


def attack(name="Attack", **fields):
    usual = {"target": "Foe", "range": 2, "damage": 10, "windup": 0.3, "recovery": 0.2}
    return node("attack", name, **{**usual, **fields})


@pytest.fixture
def duel(tmp_path):
    """`a`, at the origin and facing +x, runs the tree against `b`."""

    def run(tree, ticks, *timeline, at=(2, 0), both=False, **stats):
        board = {"Foe": "agent", "Seen": "agent", "Since": "number", **keys(Stop=False)}
        types = {
            "base": {"blackboard": board, "stats": stats},
            "actor": {"extends": "base", "tree": tree},
        }
        cast = [
            agent("a", "actor", blackboard={"Foe": "b"}),
            agent("b", "actor" if both else "base", *at, blackboard={"Foe": "a"}),
        ]
        return play(tmp_path, ticks, types, cast, timeline)

    return run


def blows(run):
    return [(tick, kind) for tick, kind, *_ in events(run, "hit", "miss")]


def test_a_blow_lands_after_the_windup_and_the_attack_ends_after_the_recovery(duel):
    run = duel(once(attack()), 8)
    assert events(run, "hit") == [(4, "hit", "a", "b")]
    assert run.value("select json_extract(data, '$.damage') from events where kind = 'hit'") == 10
    assert [state_at(run, tick, "hp", "b") for tick in (3, 4)] == [100, 90]
    assert story(run, 2) == "6: Attack success, After enter"


def test_each_blow_of_a_combo_can_be_dodged(duel):
    steps = [command(5, "teleport", "b", to=[2.01, 0]), command(10, "teleport", "b", to=[1, 0])]
    run = duel(once(attack(combo=3)), 20, *steps)
    assert blows(run) == [(4, "hit"), (9, "miss"), (14, "hit")]
    assert story(run, 2) == "16: Attack success, After enter"


@pytest.mark.parametrize(
    ("at", "kind"), [((1, 0.9), "hit"), ((1, -0.9), "hit"), ((1, 1.1), "miss"), ((-1, 0), "miss")]
)
def test_the_arc_is_the_whole_angle_in_front(duel, at, kind):
    assert blows(duel(once(attack(arc=90)), 5, at=at)) == [(4, kind)]


def test_an_attack_costs_mp_and_fails_without_it(duel):
    run = duel(attack(mp=20), 13, max_mp=50)
    assert [state_at(run, tick, "mp") for tick in (0, 1, 7, 13)] == [50, 30, 10, 10]
    assert story(run, 13) == "13: Attack enter, Attack failure"
    assert "mp" in run.value("select reason from node_events where event = 'failure'")


def test_an_aborted_attack_never_lands(duel):
    run = duel(attack(decorators=[condition("not Stop", "self")]), 8, put(4, "Stop", True))
    assert blows(run) == []


def test_aborting_the_next_attack_does_not_undo_a_finished_one(duel):
    pair = node("sequence", "Pair", attack("First", recovery=0), attack("Second"))
    run = duel(once(node("parallel", "Race", pair, wait("Timer", 3), finish="any")), 9)
    assert "4: First success, Second enter, Timer success, Second abort" in story(run)
    assert blows(run) == [(4, "hit")]


def test_two_who_kill_each_other_in_one_tick_both_die(duel):
    run = duel(attack(damage=100), 6, both=True)
    assert sorted(events(run, "death")) == [(4, "death", "a", "b"), (4, "death", "b", "a")]


def test_hp_stops_at_zero_and_an_agent_dies_once(duel):
    run = duel(attack(damage=70), 30)
    assert events(run, "death") == [(10, "death", "b", "a")]
    assert state_at(run, 30, "hp", "b") == 0
    assert len(events(run, "hit")) == 2


def test_death_aborts_a_tree_for_good(duel):
    run = duel(once(attack()), 9, command(4, "damage", "a", amount=100))
    assert story(run, 2) == "4: Attack abort, Root abort"
    assert blows(run) == []


def test_the_dead_stop_and_are_walked_through(duel):
    walk = node("move_to", "Walk", to=[30, 0])
    run = duel(walk, 9, command(3, "damage", "a", amount=100), at=(0, 9), speed=5)
    assert state_at(run, 9, "x") == 1
    run = duel(walk, 20, command(1, "damage", "b", amount=100), speed=5)
    assert state_at(run, 20, "x, y") == (10, 0)


def test_a_key_that_names_a_despawned_agent_is_unset_and_never_names_its_successor(duel):
    arrival = {**command(5, "spawn"), **agent("c", "base", 2, 0)}
    run = duel(attack(windup=0.6), 12, command(3, "despawn", "b"), arrival)
    assert changes(run, "Foe") == [(3, None)]
    assert state_at(run, 12, "hp", "c") == 100


def test_an_agent_knows_who_hit_it_and_when(duel):
    services = [assign("Seen", "Foe.last_attacker"), assign("Since", "Foe.time_since_hit")]
    run = duel({**once(attack()), "services": services}, 7)
    assert changes(run, "Seen") == [(5, "a")]
    assert changes(run, "Since") == [(5, 0.1), (6, 0.2), (7, 0.3)]


@pytest.mark.parametrize(("y", "headings"), [(2, [45, 67.5, 78.75]), (-2, [315, 292.5, 281.25])])
def test_turn_to_closes_a_share_of_the_angle_the_short_way_round(duel, y, headings):
    run = duel(once(node("turn_to", "Turn", target="Foe", speed=5)), 9, at=(0, y))
    assert [state_at(run, tick, "heading") for tick in (1, 2, 3)] == headings
    assert story(run, 2) == "7: Turn success, After enter"  # 90 / 2^7 is the first within a degree


def test_a_blow_does_not_land_if_its_attack_is_aborted_first(tmp_path):
    # The missile is launched in tick 1. It expires in tick 6, before blows land.
    rocket = {"kind": "missile", "speed": 1, "damage": 1, "ammo": 1, "lifetime": 0.5}
    fire = {"type": "fire", "weapon": "rocket", "target": "agent('t')"}
    types = {"target": {}, "site": {"weapons": ["rocket"], "tree": fire}}
    blow = {"type": "attack", "target": "t", "range": 99, "damage": 7, "recovery": 1}
    for tick, hp in ((5, 93), (6, 100)):
        order = [command(tick, "act", "rocket#1", action=blow)]
        agents = [agent("s", "site"), agent("t", "target", 10)]
        run = play(tmp_path, 8, types, agents, order, weapons={"rocket": rocket})
        assert state_at(run, 8, "hp", "t") == hp
