"""The rules of state machines, seen through a recording."""

import json

import pytest

from support.stage import assign, command, condition, keys, node, play, put, state_at, story, wait


@pytest.fixture
def start(tmp_path):
    def run(states, transitions, ticks, *timeline, tree=None):
        machine = {"initial": next(iter(states)), "states": states, "transitions": transitions}
        brain = {"tree": tree} if tree else {"machine": "m"}
        actor = {"blackboard": keys(Go=0), **brain}
        return play(tmp_path, ticks, {"actor": actor}, timeline=timeline, machines={"m": machine})

    return run


def logged(name, **fields):
    enter, leave = ([{"type": "log", "text": f"'{sign}{name}'"}] for sign in "+-")
    return {"enter": enter, "exit": leave, **fields}


def nest(name, states, **fields):
    return logged(name, initial=next(iter(states)), states=states, **fields)


def way(source, to, when, **fields):
    return {"from": source, "to": to, "when": when, **fields}


def visited(run):
    return run.rows("select tick, to_state from transitions order by tick, seq")


def log(run):
    query = "select json_extract(data, '$.text') from events where kind = 'log' order by tick, seq"
    return " ".join(run.column(query))


def deep(**fields):
    inner = nest("Inner", {"One": logged("One"), "Two": logged("Two")})
    return {"Outer": nest("Outer", {"Inner": inner}, **fields), "Away": logged("Away")}


TOUR = [
    way("One", "Two", "tick == 2"),
    way("Outer", "Away", "tick == 3"),
    way("Away", "Outer", "true"),
]


def test_states_are_left_innermost_first_and_entered_outermost_first(start):
    run = start(deep(), TOUR, 4)
    assert (
        log(run) == "+Outer +Inner +One -One +Two -Two -Inner -Outer +Away -Away +Outer +Inner +One"
    )
    assert visited(run) == [(1, "One"), (2, "Two"), (3, "Away"), (4, "One")]


def test_history_is_deep(start):
    assert visited(start(deep(history=True), TOUR, 4))[-1] == (4, "Two")


def test_there_is_at_most_one_transition_a_tick(start):
    run = start({"A": {}, "B": {}, "C": {}}, [way("A", "B", "true"), way("B", "C", "true")], 5)
    assert visited(run) == [(1, "A"), (2, "B"), (3, "C")]


def test_a_transition_to_an_active_state_does_nothing_and_hides_later_ones(start):
    run = start(deep(), [way("*", "Outer", "tick < 5"), way("*", "Away", "true")], 6)
    assert visited(run) == [(1, "One"), (5, "Away")]


def test_reenter_leaves_and_enters_only_its_target(start):
    run = start(deep(), [way("*", "Inner", "tick == 3", reenter=True)], 4)
    assert log(run) == "+Outer +Inner +One -One -Inner +Inner +One"


@pytest.mark.parametrize(
    ("source", "tick"), [("Outer", 6), ("Two", 7), ("*", 7), (["Away", "Outer"], 6)]
)
def test_time_in_state_belongs_to_the_state_that_matched(start, source, tick):
    run = start(deep(), [TOUR[0], way(source, "Away", "time_in_state >= 0.5")], 9)
    assert visited(run)[-1] == (tick, "Away")


@pytest.mark.parametrize(("last", "state"), [("succeed", "Won"), ("fail", "Lost")])
def test_done_and_failed_tell_how_the_update_ended(start, last, state):
    states = {"Try": {"update": node("sequence", "Go", wait("Pause", 2), node(last, "End"))}}
    transitions = [way("*", "Won", "done"), way("*", "Lost", "failed")]
    assert visited(start({**states, "Won": {}, "Lost": {}}, transitions, 8)) == [
        (1, "Try"),
        (4, state),
    ]


def test_an_update_is_aborted_before_its_exit_and_the_next_starts_in_that_tick(start):
    states = {"A": logged("A", update=node("idle", "Old")), "B": {"update": node("idle", "New")}}
    run = start(states, [way("A", "B", "Go > 1")], 4, put(3, "Go", 2))
    assert story(run) == "1: Old enter; 3: Old abort, New enter"
    aborted = run.value("select seq from node_events where event = 'abort'")
    assert aborted < run.value("select seq from events where kind = 'log' and tick = 3")
    ((reason, inputs),) = run.rows("select reason, inputs from transitions where tick = 3")
    assert (reason, json.loads(inputs)) == ("Go > 1", {"Go": 2})


def test_updates_get_their_tick_outermost_first(start):
    states = {"Outer": nest("Outer", {"Inner": {"update": wait("Low", 2)}}, update=wait("High", 2))}
    assert story(start(states, [], 3)) == "1: High enter, Low enter; 3: High success, Low success"


def test_an_updates_services_run_after_that_ticks_transition(start):
    watch = node("idle", "Watch", services=[assign("Go", "tick")])
    run = start({"A": {"update": watch}, "B": {}}, [way("A", "B", "Go == 4")], 6)
    assert visited(run)[-1] == (5, "B")
    assert run.value("select max(new) from blackboard_changes where key = 'Go'") == 4


def test_nothing_leaves_a_final_state_and_its_update_goes_on(start):
    states = {"A": {}, "End": {"final": True, "update": wait("Lie", 1)}}
    run = start(states, [way("A", "End", "true"), way("*", "A", "true")], 4)
    assert visited(run) == [(1, "A"), (2, "End")]
    assert story(run) == "2: Lie enter; 3: Lie success; 4: Lie enter"


def test_a_machine_leaf_succeeds_at_a_final_state(start):
    tree = node("sequence", "Root", node("machine", "Leaf", machine="m"), node("idle", "After"))
    states = {"A": logged("A"), "End": logged("End", final=True)}
    run = start(states, [way("A", "End", "tick == 3")], 4, tree=tree)
    assert log(run) == "+A -A +End -End"
    assert story(run, 2) == "3: Leaf success, After enter"
    assert [state_at(run, tick, "state, node") for tick in (2, 3)] == [
        ("A", "Leaf"),
        (None, "After"),
    ]


def test_an_aborted_machine_leaf_exits_its_states_and_starts_afresh(start):
    tree = node("machine", "Leaf", machine="m", decorators=[condition("Go == 0", "self")])
    run = start(deep(history=True), TOUR[:1], 4, put(3, "Go", 1), put(4, "Go", 0), tree=tree)
    assert log(run).endswith("+Two -Two -Inner -Outer +Outer +Inner +One")


def test_a_machine_goes_on_after_death(start):
    states = {"Alive": {}, "Dead": {"update": node("despawn", "Vanish")}}
    run = start(states, [way("*", "Dead", "not alive")], 5, command(3, "damage", "a", amount=500))
    assert state_at(run, 3, "state, hp") == ("Dead", 0)
    assert run.value("select despawn_tick from agents") == 3
