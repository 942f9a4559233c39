"""What `detect`, `can_see` and `path_distance` tell an agent."""

import math
import random

import pytest

from support.stage import agent, assign, change_ticks, changes, command, node, play, put

HERO = {"team": "player"}


def sensing(board, *services, **fields):
    return {"blackboard": board, "tree": node("idle", "Root", services=services), **fields}


def seer(**fields):
    service = {"type": "detect", "key": "Target", "range": 5, **fields}
    return sensing({"Target": "agent"}, service, team="town")


@pytest.fixture
def watch(tmp_path):
    """The changes of Target, for an agent at (0.5, 0.5) that faces +x."""

    def run(others, *timeline, ticks=1, rows=None, **fields):
        types = {"seer": seer(**fields), "hero": HERO}
        parts = {"map": {"rows": rows}} if rows else {}
        cast = [agent("a", "seer", 0.5, 0.5), *others]
        return changes(play(tmp_path, ticks, types, cast, timeline, **parts), "Target")

    return run


def hero(name, dx, dy=0, **fields):
    return agent(name, "hero", 0.5 + dx, 0.5 + dy, **fields)


def test_detect_takes_the_nearest_living_agent_of_another_team(watch):
    cast = [hero("far", 4), hero("friend", 1, team="town"), hero("near", -2)]
    deaths = [command(3, "damage", "near", amount=100), command(5, "damage", "far", amount=100)]
    assert watch(cast, *deaths, ticks=6) == [(1, "near"), (3, "far"), (5, None)]


def test_detect_can_name_a_team_even_its_own(watch):
    assert watch([hero("foe", 1), hero("friend", 2, team="town")], team="town") == [(1, "friend")]


@pytest.mark.parametrize(("dy", "seen"), [(4, True), (4.01, False)])
def test_the_range_includes_its_edge(watch, dy, seen):
    assert bool(watch([hero("h", 3, dy)])) == seen


def test_detect_runs_only_on_its_interval(watch):
    arrival = command(3, "teleport", "h", to=[2, 0])
    assert watch([hero("h", 20)], arrival, ticks=12, interval=1) == [(11, "h")]


@pytest.mark.parametrize(("degrees", "seen"), [(44, True), (-44, True), (46, False), (180, False)])
def test_fov_is_the_whole_angle(watch, degrees, seen):
    angle = math.radians(degrees)
    assert bool(watch([hero("h", 3 * math.cos(angle), 3 * math.sin(angle))], fov=90)) == seen


def test_a_wall_hides_the_nearer_one_only_with_line_of_sight(watch):
    cast, rows = [hero("hidden", 2), hero("open", 0, 3)], [".#.", "...", "...", "..."]
    assert watch(cast, rows=rows) == [(1, "hidden")]
    assert watch(cast, rows=rows, line_of_sight=True) == [(1, "open")]


def test_nothing_is_seen_through_a_diagonal_crack(watch):
    assert watch([hero("h", 1, 1)], rows=[".#", "#."], line_of_sight=True) == []


def test_memory_keeps_a_lost_target_for_that_long_and_starts_over(watch):
    moves = [command(tick, "teleport", "h", to=[x, 0]) for tick, x in [(3, 50), (8, 2), (10, 50)]]
    assert watch([hero("h", 2)], *moves, ticks=30, memory=1) == [(1, "h"), (10 + 10, None)]


def test_memory_does_not_keep_the_dead(watch):
    death = command(3, "damage", "h", amount=100)
    assert watch([hero("h", 2)], death, ticks=5, memory=10) == [(1, "h"), (3, None)]


def test_where_and_best_choose_among_the_candidates(watch):
    cast = [hero(name, x, stats={"max_hp": 130 - 40 * x}) for x, name in enumerate("pqr", 1)]
    assert watch(cast, best="-candidate.hp") == [(1, "r")]
    assert watch(cast, where="candidate.hp < 60") == [(1, "q")]
    assert watch(cast, where="candidate.hp > 20", best="distance(candidate)") == [(1, "q")]
    assert watch(cast, where="false") == []


def test_detect_in_a_crowd_agrees_with_looking_at_everyone(tmp_path):
    draw = random.Random(1)
    places = {f"n{i}": [draw.randrange(-4000, 4000) / 64 for _ in "xy"] for i in range(400)}
    heroes = list(places)[::2]
    cast = [agent(name, "hero" if name in heroes else "seer", *at) for name, at in places.items()]
    run = play(tmp_path, 1, {"seer": seer(range=6), "hero": HERO}, cast)
    found = dict(run.rows("select agent, value from blackboard where tick = 1"))
    for name, target in found.items():
        gap, nearest = min((math.dist(places[name], places[other]), other) for other in heroes)
        assert target == (nearest if gap <= 6 else None)
    assert 20 < sum(target is None for target in found.values()) < 180


def test_sight_is_the_same_from_both_ends(tmp_path):
    draw = random.Random(2)
    rows = ["".join(draw.choices(".#", [9, 1], k=12)) for _ in range(12)]
    spot = "point(floor(random(48)) / 4, floor(random(48)) / 4)"
    values = {"P": spot, "Q": spot, "Out": "can_see(P, Q)", "Back": "can_see(Q, P)"}
    board = {"P": "point", "Q": "point", "Out": "bool", "Back": "bool"}
    actor = sensing(board, *(assign(key, to) for key, to in values.items()), body="fixed")
    run = play(tmp_path, 2000, {"actor": actor}, map={"rows": rows})
    assert changes(run, "Out") == changes(run, "Back")
    assert len(change_ticks(run, "Out")) > 200


def test_path_distance_follows_the_map_as_it_changes(tmp_path):
    actor = sensing({"Way": "number"}, assign("Way", "min(path_distance(point(2.5, 0.5)), 999)"))
    timeline = [
        command(3, "set_cells", at=[1, 2], walkable=False),
        command(5, "set_cells", at=[1, 0], size=[1, 3], walkable=True),
        command(7, "teleport", "a", to=[1.5, 1.5]),
    ]
    cast = [agent("a", "actor", 0.5, 0.5)]
    run = play(tmp_path, 8, {"actor": actor}, cast, timeline, map={"rows": [".#.", ".#.", "..."]})
    assert changes(run, "Way") == [(1, 6), (3, 999), (5, 2), (7, pytest.approx(math.sqrt(2)))]


def test_others_are_seen_as_they_stood_before_anyone_thought(tmp_path):
    board = {"Own": "number", "Theirs": "number", "Peer": "agent"}
    actor = sensing(board, assign("Own", "tick"), assign("Theirs", "Peer.Own"))
    cast = [agent("a", "actor"), agent("b", "actor", 5)]
    run = play(tmp_path, 3, {"actor": actor}, cast, [put(1, "Peer", "b"), put(1, "Peer", "a", "b")])
    assert changes(run, "Theirs", "a") == changes(run, "Theirs", "b") == [(2, 1), (3, 2)]
