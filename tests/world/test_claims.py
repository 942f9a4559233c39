"""The `claim` decorator, and a type's own services."""

import random

import pytest

from support.program import tickfray, write_scenario
from support.stage import (
    agent,
    assign,
    change_ticks,
    changes,
    command,
    condition,
    keys,
    node,
    once,
    play,
    put,
    story,
    wait,
)


def claim(of="'token'", **fields):
    return {"type": "claim", "of": of, **fields}


def work(ticks, *decorators):
    return wait("Work", ticks, decorators=list(decorators))


def crew(folder, tree, count=3, ticks=20, timeline=(), **kind):
    agents = [agent(f"m{i}", "man", 2 * i) for i in range(count)]
    return play(folder, ticks, {"man": {"tree": tree, **kind}}, agents, timeline)


def tenures(run):
    return run.rows(
        "select tick, kind, agent from events where kind in ('claim', 'release') order by tick, seq"
    )


def test_a_node_runs_from_the_tick_after_its_claim_and_the_rest_fail_then(tmp_path):
    run = crew(
        tmp_path, node("selector", "Root", once(work(3, claim(limit=2))), node("idle", "Else"))
    )
    assert story(run, name="m1").endswith("Work enter; 5: Work success, After enter")
    assert "Work enter; 2: Work failure" in story(run, name="m2")
    reason = run.value("select reason from node_events where node = 'Work' and event = 'failure'")
    assert reason == "the claim is held by m0, m1"
    assert tenures(run) == [
        (1, "claim", "m0"),
        (1, "claim", "m1"),
        (5, "release", "m0"),
        (5, "release", "m1"),
    ]


def test_those_who_wait_are_served_as_they_asked(tmp_path):
    delay = node("wait", "Delay", seconds="if(position.x == 2, 0.2, if(position.x == 4, 0.1, 0))")
    run = crew(tmp_path, once(delay, work(3, claim(wait=True))))
    assert [row for row in tenures(run) if row[1] == "claim"] == [
        (1, "claim", "m0"),
        (5, "claim", "m2"),
        (9, "claim", "m1"),
    ]


@pytest.mark.parametrize(
    "ending",
    [
        command(4, "despawn", "m0"),
        command(4, "damage", "m0", amount=100),
        put(4, "Keen", False, "m0"),
    ],
)
def test_a_claim_ends_however_its_node_does(tmp_path, ending):
    tree = work(50, condition("Keen", "self"), claim(wait=True))
    run = crew(tmp_path, tree, count=2, timeline=[ending], blackboard=keys(Keen=True))
    assert tenures(run) == [(1, "claim", "m0"), (4, "release", "m0"), (4, "claim", "m1")]


def test_one_who_gives_up_waiting_leaves_the_queue(tmp_path):
    limit = {"type": "time_limit", "seconds": "if(position.x == 2, 0.2, 9)"}
    tree = node("selector", "Root", once(work(5, claim(wait=True), limit)), node("idle", "Else"))
    assert [name for _, kind, name in tenures(crew(tmp_path, tree)) if kind == "claim"] == [
        "m0",
        "m2",
    ]


@pytest.mark.parametrize("seed", range(3))
def test_each_in_a_long_queue_is_answered_by_its_own_limit(tmp_path, seed):
    rng = random.Random(seed)
    men = [
        {"delay": rng.randint(1, 60), "room": rng.randint(0, 3), "patient": int(rng.random() < 0.7)}
        for _ in range(80)
    ]
    forced = {"type": "force", "result": "success"}
    asking = work(2, claim(limit="room", wait="patient > 0"), forced)
    tree = once(node("wait", "Delay", seconds="delay / 10"), asking)
    cast = [agent(f"m{i}", "man", 2 * i, stats=stats) for i, stats in enumerate(men)]
    seen = tenures(play(tmp_path, 200, {"man": {"tree": tree, "stats": men[0]}}, cast))
    holders, queue, granted = 0, [], []
    for tick in range(1, 201):
        holders -= sum(at == tick and kind == "release" for at, kind, _ in seen)
        queue += [i for i, man in enumerate(men) if man["delay"] + 1 == tick]
        for i in queue.copy():
            has_room = holders < men[i]["room"]
            holders += has_room
            granted += [(tick, "claim", f"m{i}")] * has_room
            if has_room or not men[i]["patient"]:
                queue.remove(i)
    assert len(granted) > 30
    assert [event for event in seen if event[1] == "claim"] == granted


def test_things_and_labels_are_claimed_apart_and_counted(tmp_path):
    tree = node(
        "parallel",
        "Root",
        node("idle", "A", decorators=[claim("point(floor(position.x / 4), 0)", wait=True)]),
        node("idle", "B", decorators=[claim("agent('m0')", label="melee", limit=2, wait=True)]),
        node("idle", "C", decorators=[claim("agent('m0')", wait=True)]),
        services=[
            assign(
                "Held",
                "claims(agent('m0'), 'melee') * 100 + claims(agent('m0')) * 10"
                " + claims(point(1, 0))",
            )
        ],
    )
    run = crew(tmp_path, tree, ticks=3, blackboard={"Held": "number"})
    assert changes(run, "Held", "m0") == [(1, 0), (2, 211)]
    query = "select agent from events where kind = 'claim' and data ->> 'of' like '[%' order by 1"
    assert run.column(query) == ["m0", "m2"]


def test_a_claim_lasts_through_all_rounds_of_a_repeat(tmp_path):
    run = crew(tmp_path, once(work(1, claim(wait=True), {"type": "repeat", "times": 3})), count=2)
    assert tenures(run)[:3] == [(1, "claim", "m0"), (7, "release", "m0"), (7, "claim", "m1")]


def test_an_interrupt_stops_at_a_claim_on_its_way(tmp_path):
    both_at_first = claim(limit="if(tick == 1, 2, 1)")  # or the second would never try Inner
    inner = node("idle", "Inner", decorators=[condition("Go", "lower_priority")])
    tree = node(
        "selector",
        "Root",
        node("selector", "Held", inner, decorators=[both_at_first]),
        node("idle", "Else"),
    )
    timeline = [put(5, "Go", True, "m0"), put(8, "Go", True, "m1")]
    run = crew(tmp_path, tree, count=2, timeline=timeline, blackboard=keys(Go=False))
    assert story(run, 5, "m0") == "5: Else abort, Held enter; 6: Inner enter"
    assert story(run, 8, "m1") == "8: Else abort, Held enter; 9: Held failure, Else enter"


def test_a_claim_on_nothing_fails_at_once(tmp_path):
    run = crew(tmp_path, work(1, claim("Foe")), count=1, ticks=1, blackboard={"Foe": "agent"})
    assert story(run, name="m0") == "1: Work enter, Work failure"


def counting(**fields):
    return assign("N", "N + 1", interval=0.3, **fields)


def test_a_types_services_run_under_an_act_and_not_in_death(tmp_path):
    timeline = [
        command(1, "act", "a", action={"type": "idle"}),
        command(8, "damage", "a", amount=100),
        put(15, "hp", 1),
    ]
    run = play(
        tmp_path, 19, {"actor": {"blackboard": keys(N=0), "services": [counting()]}}, None, timeline
    )
    assert change_ticks(run, "N") == [1, 4, 7, 15, 18]
    assert run.column("select distinct writer from blackboard_changes where tick > 0") == [
        "actor/set"
    ]


def test_inherited_services_run_first_and_all_before_the_brain(tmp_path):
    types = {
        "base": {"blackboard": keys(N=0), "services": [assign("N", "N * 10 + 1", interval=9)]},
        "actor": {
            "extends": "base",
            "services": [assign("N", "N * 10 + 2", interval=9)],
            "tree": once(assign("N", "N * 10 + 3")),
        },
    }
    assert changes(play(tmp_path, 2, types), "N")[-1] == (1, 123)


def test_a_false_if_still_uses_up_the_interval(tmp_path):
    tree = node(
        "idle", "Rest", services=[counting(**{"if": "tick > 4"}), {"type": "check", "if": "false"}]
    )
    run = play(tmp_path, 10, {"actor": {"blackboard": keys(N=0), "tree": tree}})
    assert change_ticks(run, "N") == [7, 10]


SHARE = {"type": "signal", "key": "Foe", "to": "Foe"}


@pytest.mark.parametrize(
    ("kind", "warns"),
    [
        ({"services": [SHARE]}, True),
        ({"tree": node("idle", "Rest", services=[SHARE])}, True),
        ({"services": [{**SHARE, "if": "is_set(Foe)"}]}, False),
        (
            {
                "tree": node(
                    "idle", "Rest", services=[SHARE], decorators=[condition("Foe.alive", "self")]
                )
            },
            False,
        ),
        ({"services": [{**SHARE, "to": "if(is_set(Foe), Foe, self)"}]}, False),
    ],
)
def test_check_warns_of_a_service_that_signals_an_unset_key(tmp_path, kind, warns):
    path = write_scenario(tmp_path, {"types": {"scout": {"blackboard": {"Foe": "agent"}, **kind}}})
    done = tickfray("check", path)
    assert ("erases what others know" in done.stdout + done.stderr) == warns
