"""The rules of behaviour trees, seen through a recording."""

import json
from itertools import pairwise

import pytest

from support.stage import (
    agent,
    assign,
    change_ticks,
    changes,
    condition,
    keys,
    node,
    play,
    put,
    state_at,
    story,
    wait,
)

COUNT = assign("Runs", "Runs + 1", name="Count")


@pytest.fixture
def grow(tmp_path):
    def run(tree, ticks, *timeline, **parts):
        actor = {"blackboard": keys(A=False, B=True, Runs=0, Prey=1), "tree": tree}
        return play(tmp_path, ticks, {"actor": actor}, timeline=timeline, **parts)

    return run


def gated(name, *conditions, **fields):
    return node("idle", name, decorators=conditions, **fields)


def then_rest(first, kind="selector"):
    return node(kind, "Root", first, node("idle", "Rest"))


def test_the_next_child_starts_in_the_tick_in_which_the_last_ended(grow):
    tree = node("sequence", "Root", wait("One", 2), node("fail", "Two"), node("idle", "Never"))
    assert story(grow(tree, 4)) == (
        "1: Root enter, One enter; 3: One success, Two enter, Two failure, Root failure; "
        "4: Root enter, One enter"
    )


def test_an_abort_has_its_inputs_where_it_starts_and_its_reason_all_the_way_down(grow):
    patrol = node("sequence", "Patrol", node("idle", "Walk"))
    run = grow(
        node("selector", "Root", gated("Fight", condition("A", "both")), patrol),
        5,
        put(3, "A", True),
    )
    query = "select node, reason, inputs from node_events where event = 'abort' order by seq"
    walk, patrol = run.rows(query)
    assert walk == ("Walk", "A", None)
    assert patrol[:2] == ("Patrol", "A")
    assert json.loads(patrol[2]) == {"A": True}


@pytest.mark.parametrize(
    ("notify", "tries"),
    [("result_change", [1, 6]), ("value_change", [1, 3, 6]), ("every_tick", [1, 2, 3, 4, 6, 7])],
)
def test_notify_says_when_a_true_observer_fires(grow, notify, tries):
    gate = condition("Prey > 0", "lower_priority", notify=notify)
    tree = then_rest(node("fail", "Try", decorators=[gate]))
    run = grow(tree, 7, put(3, "Prey", 2), put(5, "Prey", 0), put(6, "Prey", 1))
    assert (
        run.column("select tick from node_events where node = 'Try' and event = 'enter'") == tries
    )


def test_value_change_watches_keys_but_not_hp(grow):
    tree = gated("Chase", condition("Prey > 0 and hp > 0", "self", notify="value_change"))
    run = grow(tree, 6, put(3, "hp", 50), put(5, "Prey", 2))
    assert story(run) == "1: Chase enter; 5: Chase abort, Chase enter"


def test_an_observer_in_a_sequence_sends_it_back(grow):
    first = node("succeed", "First", decorators=[condition("B", "lower_priority")])
    run = grow(then_rest(first, "sequence"), 6, put(3, "B", False), put(5, "B", True))
    assert story(run, 2) == "5: Rest abort, First enter, First success, Rest enter"


def test_an_observer_beneath_a_blocked_node_is_forgotten(grow):
    inner = node(
        "sequence", "Outer", gated("Inner", condition("A", "both")), decorators=[condition("not B")]
    )
    run = grow(then_rest(inner), 5, put(2, "B", False), put(3, "A", True))
    assert story(run) == "1: Root enter, Outer blocked, Rest enter"


def test_an_observer_in_a_parallel_reaches_only_its_own_branch(grow):
    branch = node("selector", "Branch", gated("Inner", condition("A", "both")), wait("Slow", 3))
    tree = then_rest(node("parallel", "Both", branch, node("idle", "Side")), "sequence")
    assert story(grow(tree, 2, put(2, "A", True)), 2) == "2: Slow abort, Inner enter"
    assert story(grow(tree, 8, put(6, "A", True)), 5) == ""


def test_an_observer_fires_when_the_cooldown_in_its_way_runs_out(grow):
    gates = [condition("B", "both"), {"type": "cooldown", "seconds": 1}]
    run = grow(then_rest(gated("Roar", *gates)), 20, put(3, "B", False), put(5, "B", True))
    assert story(run, 2) == "3: Roar abort, Rest enter; 13: Rest abort, Roar enter"


@pytest.mark.parametrize(
    ("finish", "first", "ending"),
    [
        ("main", "succeed", "3: One success, Two abort, Both success"),
        ("main_delayed", "fail", "3: One failure; 5: Two success, Both failure"),
        ("all", "succeed", "3: One success; 5: Two success, Both success"),
        ("all", "fail", "3: One failure, Two abort, Both failure"),
        ("any", "succeed", "3: One success, Two abort, Both success"),
        ("any", "fail", "3: One failure; 5: Two success, Both success"),
    ],
)
def test_a_parallel_ends_as_its_finish_says(grow, finish, first, ending):
    one = node("sequence", "One", wait("Pause", 2), node(first, "End"))
    run = grow(
        node("parallel", "Both", one, wait("Two", 4), finish=finish), int(ending.split("; ")[-1][0])
    )
    result = "success" if first == "succeed" else "failure"
    assert story(run, 2).replace(f"Pause success, End enter, End {result}, ", "") == ending


def test_repeat_starts_each_round_on_the_next_tick_and_ends_once(grow):
    counted = {**COUNT, "decorators": [{"type": "repeat", "times": 3}]}
    run = grow(then_rest(counted, "sequence"), 6)
    assert change_ticks(run, "Runs") == [1, 2, 3]
    assert story(run) == "1: Root enter, Count enter; 3: Count success, Rest enter"


@pytest.mark.parametrize(
    ("loop", "test", "result"),
    [("repeat", "Runs < 3", "failure"), ("retry", "Runs == 3", "success")],
)
def test_an_endless_loop_ends_with_the_other_result(grow, loop, test, result):
    check = node("check", "Check", **{"if": test})
    run = grow(node("sequence", "Loop", COUNT, check, decorators=[{"type": loop}]), 3)
    assert story(run, 3).endswith(f"Check {result}, Loop {result}")


def test_no_rounds_run_nothing(grow):
    run = grow(then_rest({**COUNT, "decorators": [{"type": "repeat", "times": 0}]}, "sequence"), 3)
    assert changes(run, "Runs") == []
    assert state_at(run, 1, "node") == "Rest"


def test_a_time_limit_spans_the_rounds_of_an_endless_retry(grow):
    limits = [{"type": "retry"}, {"type": "time_limit", "seconds": 0.5}]
    run = grow(then_rest(node("fail", "Try", decorators=limits)), 9)
    assert story(run, 2) == "6: Try abort, Rest enter"


def test_invert_and_force_change_only_what_the_parent_sees(grow):
    inverted = node("fail", "No", decorators=[{"type": "invert"}])
    optional = gated("Maybe", condition("A"), {"type": "force", "result": "success"})
    assert story(grow(node("sequence", "Root", inverted, optional), 1)) == (
        "1: Root enter, No enter, No failure, Maybe blocked, Root success"
    )


def test_services_run_before_the_conditions_that_read_them(grow):
    tree = then_rest(gated("Late", condition("Runs >= 3", "both")))
    run = grow({**tree, "services": [assign("Runs", "Runs + 1", interval=0.2)]}, 6)
    assert story(run, 2) == "5: Rest abort, Late enter"


def test_on_enter_runs_a_service_on_every_entry_too(grow):
    service = assign("Runs", "Runs + 1", interval=1, on_enter=True)
    assert change_ticks(grow(wait("Root", 3, services=[service]), 10), "Runs") == [1, 5, 9]


def test_a_deviation_spreads_a_services_interval_both_ways(grow):
    service = assign("Runs", "Runs + 1", interval=1, deviation=0.3)
    ticks = change_ticks(grow(node("idle", "Root", services=[service]), 3000), "Runs")
    assert {b - a for a, b in pairwise(ticks)} == set(range(7, 14))


def test_two_uses_of_a_subtree_share_nothing_and_keys_map_through_nested_ones(grow):
    cooled = assign("N", "N + 1", decorators=[{"type": "cooldown", "seconds": 10}])
    trees = {"inner": cooled, "outer": {"type": "subtree", "tree": "inner", "keys": {"N": "M"}}}
    uses = [node("subtree", key, tree="outer", keys={"M": key}) for key in ("Runs", "Prey")]
    run = grow(node("sequence", "Root", *uses), 3, trees=trees)
    assert (changes(run, "Runs"), changes(run, "Prey")) == ([(1, 1)], [(1, 2)])


def test_a_selector_by_score_tries_the_highest_first_and_ties_in_order(grow):
    scores = {"Low": -1, "First": 2, "Unset": "1 / Runs", "Second": "Prey + 1", "High": 3}
    run = grow(node("selector", "Root", *(node("fail", n, score=s) for n, s in scores.items())), 1)
    entered = run.column("select node from node_events where event = 'enter' order by seq")
    assert entered == ["Root", "High", "First", "Second", "Low"]


def test_under_a_score_only_the_children_tried_earlier_observe(grow):
    low = gated("Low", condition("A", "both"), score=1)
    high = gated("High", condition("Prey > 1", "both"), score=3)
    tree = node("selector", "Root", low, node("idle", "Middle", score=2), high)
    run = grow(tree, 6, put(2, "A", True), put(4, "Prey", 2), put(6, "Prey", 1))
    assert story(run, 2) == "4: Middle abort, High enter; 6: High abort, Middle enter"


def test_a_selector_by_weight_chooses_in_proportion(grow):
    weights = {"Rare": 1, "Never": 0, "Common": 3}
    tree = node("selector", "Root", *(node("succeed", n, weight=w) for n, w in weights.items()))
    run = grow(tree, 400, agents=[agent("a", "actor", count=10)])
    counts = dict(
        run.rows("select node, count(*) from node_events where event = 'enter' group by 1")
    )
    assert "Never" not in counts
    assert counts["Rare"] == pytest.approx(1000, abs=4 * (4000 * 0.25 * 0.75) ** 0.5)


def test_a_selector_by_weight_tries_each_child_at_most_once(grow):
    run = grow(node("selector", "Root", *(node("fail", n, weight=1) for n in "XYZ")), 100)
    orders = {}
    query = "select tick, node from node_events where event = 'enter' and node <> 'Root'"
    for tick, name in run.rows(query + " order by tick, seq"):
        orders[tick] = orders.get(tick, "") + name
    assert set(orders.values()) == {"XYZ", "XZY", "YXZ", "YZX", "ZXY", "ZYX"}
