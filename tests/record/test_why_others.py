"""What `why` and `run` say of looks, senders, timed effects, claims, blockers and failures."""

import json

import pytest

from support.program import tickfray, tickfray_json, write_scenario
from support.stage import agent, command, keys, node, once, play, put, wait


def ask(run, name, tick, *flags):
    answer = json.loads(tickfray("why", run.path, name, tick, "--json", *flags).stdout)
    return answer, tickfray("why", run.path, name, tick, *flags).stdout


def watch(folder, others, ticks=3, rows=("." * 20,) * 9, **fields):
    look = {"type": "detect", "key": "Foe", "range": 8, "fov": 90, "line_of_sight": True} | fields
    types = {
        "guard": {"team": "law", "blackboard": {"Foe": "agent"}, "services": [look]},
        "thief": {"team": "crime", "blackboard": keys(Disguised=False)},
    }
    ground = {"rows": rows, "terrain": {"grass": {"mark": "g", "see": False}}}
    return play(folder, ticks, types, [agent("g", "guard", 5.5, 4.5), *others], map=ground)


def test_each_who_was_passed_over_has_the_test_that_it_failed(tmp_path):
    rows = ["." * 20] * 9
    rows[5] = "........g" + "." * 11
    others = [
        agent("far", "thief", 15.5, 4.5),
        agent("behind", "thief", 5.5, 1.5),
        agent("hidden", "thief", 11.5, 6.5),
        agent("masked", "thief", 7.5, 4.5, blackboard={"Disguised": True}),
        agent("mate", "guard", 6.5, 3.5),
    ]
    answer, text = ask(watch(tmp_path, others, rows=rows, where="not candidate.Disguised"), "g", 2)
    (look,) = answer["looks"]
    assert (look["tick"], look["found"]) == (2, None)
    assert look["passed_over"][0].pop("inputs")["candidate.Disguised"] is True
    assert look["passed_over"] == [
        {
            "agent": "masked",
            "test": "where",
            "distance": 2,
            "false_part": "not candidate.Disguised",
        },
        {"agent": "behind", "test": "cone", "distance": 3, "angle": 90, "half_fov": 45},
        {
            "agent": "hidden",
            "test": "wall",
            "distance": pytest.approx(40**0.5),
            "cell": [8, 5],
            "terrain": "grass",
        },
        {"agent": "far", "test": "range", "distance": 10, "range": 8},
        {"agent": "mate", "test": "team", "distance": pytest.approx(2**0.5), "team": "law"},
    ]
    assert "hidden by grass in cell (8, 5)" in text
    assert "far, 10 away, is out of range, which is 8" in text


def test_only_the_nearest_few_are_listed_and_not_the_one_found(tmp_path):
    others = [agent(f"t{i}", "thief", 12.5 - i, 4.5) for i in range(7)]
    (look,) = ask(watch(tmp_path, others), "g", 1)[0]["looks"]
    assert look["found"] == "t6"
    assert [(one["agent"], one["test"]) for one in look["passed_over"]] == [
        (f"t{i}", "outdone") for i in (5, 4, 3, 2)
    ]


def test_a_look_from_some_ticks_ago_is_still_told(tmp_path):
    run = watch(tmp_path, [agent("t", "thief", 18.5, 4.5)], ticks=700, interval=5)
    assert [look["tick"] for look in ask(run, "g", 690)[0]["looks"]] == [651]
    assert ask(run, "g", 690, "--quick")[0]["looks"] == []


def test_timed_effects_and_sent_values_name_their_senders(tmp_path):
    def affect(name, **fields):
        return node("affect", name, target="agent('v')", **fields)

    spells = once(
        affect("Slow", multiply={"speed": 0.5}, seconds=1, label="slow"),
        affect("Boots", add={"speed": 2}, seconds=2),
        affect("Pay", add={"Gold": 3}),
    )
    types = {"mage": {"tree": spells}, "man": {"stats": {"speed": 4}, "blackboard": keys(Gold=0)}}
    run = play(tmp_path, 30, types, [agent("m", "mage"), agent("v", "man", 3)])
    answer, text = ask(run, "v", 5)
    (stat,) = answer["stats"]
    assert (stat["stat"], stat["value"], stat["own"]) == ("speed", 3, 4)
    assert stat["effects"] == [
        {"multiply": 0.5, "label": "slow", "sender": "m", "until": 11},
        {"add": 2, "label": None, "sender": "m", "until": 21},
    ]
    assert answer["blackboard"][0]["written"] == {"tick": 1, "writer": "Pay", "sender": "m"}
    assert "by Pay, sent by m" in text
    assert "times 0.5 (slow)" in text
    assert ask(run, "v", 25)[0]["stats"] == []


def test_one_who_waits_is_told_who_holds_the_claim(tmp_path):
    claim = {"type": "claim", "of": "'door'", "limit": 2, "wait": True}
    types = {"man": {"tree": wait("Use", 50, decorators=[claim])}}
    run = play(tmp_path, 5, types, [agent(f"m{i}", "man", 2 * i) for i in range(4)])
    answer, text = ask(run, "m3", 4)
    assert answer["claims"] == [
        {
            "of": "door",
            "label": None,
            "held": False,
            "limit": 2,
            "holders": ["m0", "m1"],
            "ahead": 1,
        }
    ]
    assert "waits for the claim on door, held by m0, m1; 1 ahead in the queue" in text
    assert "holds the claim on door" in ask(run, "m0", 4)[1]


def test_a_claim_on_one_who_has_despawned_names_nobody_else(tmp_path):
    claim = {"type": "claim", "of": "agent('ore')"}
    types = {"man": {"tree": wait("Dig", 50, decorators=[claim])}, "thing": {}}
    timeline = [command(2, "despawn", "ore"), command(4, "spawn") | agent("tree", "thing", 5)]
    run = play(tmp_path, 5, types, [agent("m", "man"), agent("ore", "thing", 3)], timeline)
    answer, text = ask(run, "m", 5)
    assert [claim["of"] for claim in answer["claims"]] == [None]
    assert "holds the claim on one who has despawned" in text


def test_a_stuck_walker_is_told_who_is_in_its_way(tmp_path):
    types = {
        "man": {"stats": {"speed": 2, "radius": 0.4}, "tree": node("move_to", "Go", to=[7.5, 1.5])},
        "post": {"body": "fixed", "solid": True, "stats": {"radius": 0.45}},
    }
    agents = [agent("m", "man", 0.5, 1.5), agent("p", "post", 3.5, 1.5)]
    run = play(tmp_path, 25, types, agents, map={"rows": ["#" * 8, "." * 8, "#" * 8]})
    assert ask(run, "m", 2)[0]["blocker"] is None
    answer, text = ask(run, "m", 25)
    assert answer["blocker"] == {"agent": "p", "at": [3.5, 1.5, 0]}
    assert "p is in the way" in text


@pytest.mark.parametrize("flags", [["--no-record"], ["-o", "run.db"]])
def test_run_gives_the_commonest_reasons_of_an_action_that_keeps_failing(tmp_path, flags):
    asking = node("check", "Ask", **{"if": "tick < 0"})
    tree = node("selector", "Root", asking, node("move_to", "Go", to="Goal"))
    scenario = {
        "tick_rate": 10,
        "duration": 3,
        "map": {"rows": [".#."]},
        "types": {"man": {"blackboard": {"Goal": "point"}, "tree": tree}},
        "agents": [agent("m", "man", 0.5, 0.5)],
        "timeline": [put(6, "Goal", [2.5, 0.5], "m")],
    }
    path = write_scenario(tmp_path, scenario)
    text = tickfray("run", path, *flags, cwd=tmp_path).stdout
    summary = json.loads(tickfray("run", path, "--no-record", "--json").stdout)
    (found,) = summary["repeated_failures"]
    assert (found["node"], found["failures"], found["agent"], found["tick"]) == ("Go", 30, "m", 10)
    assert [reason["failures"] for reason in found["reasons"]] == [25, 5]
    assert f"    25: {found['reasons'][0]['reason']}\n" in text
    assert "unset" in found["reasons"][1]["reason"]


def test_run_counts_a_node_that_starts_to_fail_after_thousands_of_other_reasons(tmp_path):
    # Each of 4,200 pairs has a claim of its own, so each loser fails with another's name.
    claim = {"type": "claim", "of": "position"}
    late = {"type": "move_to", "name": "Late", "to": "Spot"}
    types = {
        "rival": {"body": "fixed", "tree": {"type": "idle", "decorators": [claim]}},
        "straggler": {"blackboard": {"Spot": "point"}, "tree": late},
    }
    agents = [{"type": "rival", "name": f"p{i}", "count": 2, "at": [i, 0]} for i in range(4200)]
    spawn = {"tick": 3, "command": "spawn", "name": "s", "type": "straggler", "at": [0, 5]}
    path = write_scenario(tmp_path, {"types": types, "agents": agents, "timeline": [spawn]})
    found = tickfray_json("run", path, "--ticks", 14, "--no-record")["repeated_failures"]
    assert [(one["type"], one["failures"]) for one in found] == [
        ("rival", 7 * 4200),
        ("straggler", 12),
    ]


def test_an_agent_with_no_body_is_given_no_place(tmp_path):
    answer, text = ask(play(tmp_path, 2, {"actor": {"body": "none"}}), "a", 1)
    assert answer["body"]["x"] is None
    assert "  with no body, hp 100\n" in text
