"""`check` warns of what loads but is probably a mistake, and of nothing else."""

import pytest

from support.checking import check, guard_with
from support.program import SCENARIOS, tickfray, write_scenario

IDLE = {"type": "idle", "name": "Rest"}
GATE = {"type": "condition", "if": "hp > 1"}


def scene(parts=None, **kind):
    return {"types": {"a": {"team": "red", **kind}}, "agents": [{"type": "a"}], **(parts or {})}


def composite(kind, *children):
    return scene(tree={"type": kind, "children": children})


def chart(states, *ways):
    transitions = [{"from": start, "to": end} for start, end in ways]
    return scene(machine={"initial": "A", "states": states, "transitions": transitions})


def nest(*names):
    return {"initial": names[0], "states": {name: {} for name in names}}


def looking(team):
    return {"type": "detect", "key": "Foe", "team": team, "where": "candidate != Foe"}


WARNINGS = [
    (scene(stats={"sped": 1}), "nothing reads the stat 'sped'; did you mean 'speed'?"),
    (scene(blackboard={"K": "bool"}, tree={"type": "clear", "key": "K"}), "reads the key 'K'"),
    (chart({"A": {}, "B": {}}, ("B", "A")), "nothing reaches the state 'B'"),
    (chart({"A": {}, "B": nest("C", "D")}), "nothing reaches the state 'B'"),
    (chart({"A": {}, "B": nest("C", "D")}, ("A", "D")), "nothing reaches the state 'C'"),
    (chart({"A": {"final": True}}, ("A", "A")), "'A' is final"),
    (composite("selector", IDLE, {"type": "fail"}), "'fail#2' is never tried, since 'Rest' cannot"),
    (composite("sequence", {"type": "fail"}, IDLE), "'fail#1' cannot succeed"),
    (composite("sequence", {"type": "succeed", "decorators": [{"type": "repeat"}]}, IDLE), "never"),
    (
        composite("parallel", {**IDLE, "decorators": [{**GATE, "aborts": "lower_priority"}]}),
        "never interrupts",
    ),
    (scene(tree={"type": "fly_route"}), 'is not "aircraft"'),
    (scene(blackboard={"Foe": "agent"}, tree=looking("rad")), "team 'rad'; did you mean 'red'?"),
    (scene({"stop_when": "agent('b').hp < 1"}), "no agent is called 'b'"),
    (scene({"stop_when": "count('reds') < 1"}), "no team or type 'reds'"),
    (
        scene({"agents": [{"type": "a", "count": 2}], "stop_when": "agent('a').hp < 1"}),
        "did you mean 'a_1'?",
    ),
    (scene({"metrics": {"m": {"count": "hit", "other": "blue"}}}), "no agent, team or type 'blue'"),
    (
        scene({"duration": 1, "timeline": [{"tick": 61, "command": "despawn", "agent": "a"}]}),
        "past the end of the run, which is tick 60",
    ),
    (
        scene(
            {
                "timeline": [
                    {"tick": 5, "command": "despawn", "agent": "b"},
                    {"tick": 9, "command": "spawn", "name": "b", "type": "a"},
                ]
            }
        ),
        "'b' does not spawn until tick 9",
    ),
    (scene({"weapons": {"w": {"kind": "gun", "lead": 1}}}), "a gun makes no use of 'lead'"),
]

SOUND = [
    scene(stats={"speed": 1}),
    scene({"metrics": {"m": "agent('a').luck"}}, stats={"luck": 1}),
    scene({"expect": [{"for": "a", "always": "luck > 0"}]}, stats={"luck": 1}),
    scene({"expect": [{"sql": "select 'Pose'", "rows": []}]}, blackboard={"Pose": "text"}),
    scene(blackboard={"Foe": "agent"}, tree=looking("red")),
    scene(blackboard={"Pose": "text"}, tree={"type": "set", "key": "Pose", "to": "'bow'"}),
    scene(
        blackboard={"Leg": "number"},
        tree={"type": "walk_route", "waypoints": [[1, 1]], "progress": "Leg"},
    ),
    chart({"A": {}, "B": nest("C", "D")}, ("*", "B"), ("C", "D")),
    composite("selector", {**IDLE, "decorators": [GATE]}, IDLE),
    composite("selector", {**IDLE, "weight": 1}, IDLE),
    composite("sequence", {"type": "fail", "decorators": [{"type": "invert"}]}, IDLE),
    {
        "types": {
            "base": {"stats": {"luck": 1}},
            "child": {"extends": "base", "tree": {"type": "wait", "seconds": "luck"}},
        }
    },
    {"types": {"library": {"tree": {"type": "move_to", "to": "agent('hero')"}}}},
]


@pytest.mark.parametrize(("scenario", "cause"), WARNINGS, ids=[cause for _, cause in WARNINGS])
def test_a_likely_mistake_gets_one_warning(tmp_path, scenario, cause):
    report = check(tmp_path, scenario)
    assert report["errors"] == []
    (warning,) = report["warnings"]
    assert cause in warning["message"]


@pytest.mark.parametrize("scenario", SOUND)
def test_what_is_sound_gets_none(tmp_path, scenario):
    report = check(tmp_path, scenario)
    assert report["errors"] + report["warnings"] == []


def test_a_warning_fails_only_a_strict_check(tmp_path):
    path = write_scenario(tmp_path, scene(stats={"luck": 1}))
    assert ": warning: types.a.stats.luck: " in tickfray("check", path).stderr
    tickfray("check", path, "--strict", status=1)


def test_the_examples_get_none():
    tickfray("check", "--strict", *SCENARIOS.rglob("*.json"))


def test_run_warns_of_a_name_that_is_nearly_right_and_of_nothing_else(tmp_path):
    scenario = guard_with({"type": "detect", "key": "Target", "team": "Town"}, duration=0)
    (warning,) = tickfray(
        "run", write_scenario(tmp_path, scenario), "--no-record"
    ).stderr.splitlines()
    assert warning.endswith("nobody is on the team 'Town'; did you mean 'town'?")


def test_a_warning_for_one_type_does_not_hide_the_same_name_as_an_error_for_another(tmp_path):
    library = {
        "types": {"a": {"tree": "t"}, "b": {"blackboard": {"Alarm": "bool"}, "tree": "t"}},
        "trees": {"t": {"type": "check", "if": "Alram"}},
    }
    report = check(tmp_path, library)
    assert "must define it" in report["warnings"][0]["message"]
    assert "did you mean 'Alarm'" in report["errors"][0]["message"]


def test_run_does_not_take_an_authors_words_for_a_suggestion(tmp_path):
    scenario = scene({"duration": 0}, stats={"luck": 1})
    scenario["types"]["a"]["tree"] = {
        "type": "sequence",
        "children": [IDLE, {"type": "idle", "name": "did you mean"}],
    }
    assert tickfray("run", write_scenario(tmp_path, scenario), "--no-record").stderr == ""
