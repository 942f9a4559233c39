"""tickfray why."""

import pytest

from support.program import Recording, tickfray, tickfray_json
from support.recordings import EXAMPLES, tamper
from support.stage import agent, assign, command, condition, keys, node, play, put, wait


def why(run, tick, *words, name="a"):
    words = ["why", run.path, name, tick, *words]
    return tickfray_json(*words), " ".join(tickfray(*words).stdout.split())


def reading(inputs):
    return {each["name"]: (each["value"], *(each["written"] or {}).values()) for each in inputs}


def checks(answer):
    return {
        choice.get("branch") or choice["transition_to"]: [
            (check["tick"], check["event"], check["false_part"]) for check in choice["checks"]
        ]
        for choice in answer["not_taken"]
    }


@pytest.fixture
def sentry(tmp_path):
    """Noise rises to 6 at tick 10, the service notices at 11, and Brave is set at 20."""
    tree = node(
        "selector",
        "Root",
        node("idle", "Charge", decorators=[condition("Brave")]),
        node("idle", "Flee", decorators=[condition("Alert and hp < 50", "lower_priority")]),
        node("idle", "Watch", decorators=[condition("Alert", "both")]),
        node("sequence", "Patrol", wait("Rest", 99)),
        services=[assign("Alert", "Noise > 5", interval=0.5)],
    )
    actor = {"blackboard": keys(Noise=0, Alert=False, Brave=False), "tree": tree}
    timeline = [put(10, "Noise", 6), command(15, "damage", "a", amount=20), put(20, "Brave", True)]
    return play(tmp_path, 40, {"actor": actor}, timeline=[*timeline, put(30, "Noise", 0)])


def test_it_gives_the_branch_the_abort_and_who_wrote_the_inputs(sentry):
    answer, text = why(sentry, 14)
    running = [(each["node"], each["since"], each["depth"]) for each in answer["running"]]
    assert running == [("Root", 1, 0), ("Watch", 11, 1)]
    abort = answer["abort"]
    assert (abort["tick"], abort["node"], abort["with"]) == (11, "Patrol", ["Rest"])
    assert reading(abort["inputs"]) == {"Alert": (True, 11, "Root/set")}
    assert reading(answer["blackboard"])["Noise"] == (6, 10, "command")
    assert "tick 11: Patrol was aborted (with Rest), as `Alert` became true" in text
    assert "Alert = true written at tick 11 by Root/set" in text
    assert "Watch was aborted, as `Alert` became false" in why(sentry, 31)[1]


def test_each_higher_branch_has_the_part_that_was_false_with_the_numbers(sentry):
    assert checks(why(sentry, 5)[0]) == {
        "Charge": [(1, "blocked", "Brave"), (5, "unwatched", "Brave")],
        "Flee": [(1, "blocked", "Alert"), (5, "watched", "Alert")],
        "Watch": [(1, "blocked", "Alert"), (5, "watched", "Alert")],
    }
    answer, text = why(sentry, 16)
    assert list(checks(answer)) == ["Charge", "Flee"]
    assert "`hp < 50` is false, in `Alert and hp < 50`" in text
    assert "hp = 80 written at tick 15 by command" in text


def test_a_true_condition_that_nothing_watches_is_pointed_out(sentry):
    assert "`Brave` holds, but it is not being watched" in why(sentry, 25)[1]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ("update raw_ticks set hash = '0' where tick = 3", "differently from tick 3"),
        ("insert into raw_meta values ('host_names', '[\"howl\"]')", "howl"),
        ("update raw_meta set value = '{\"later\": 1}' where key = 'scenario'", "later"),
    ],
)
def test_the_rows_answer_even_if_the_run_cannot_be_simulated(sentry, change, cause):
    whole = why(sentry, 14)[0]
    tamper(sentry.path, change)
    answer, text = why(sentry, 14)
    assert answer == whole | {"not_taken": [], "not_simulated": answer["not_simulated"]}
    assert cause in text


def test_a_machine_has_its_state_its_transition_and_those_not_taken(tmp_path):
    machine = {
        "initial": "Calm",
        "states": {"Calm": {"exit": [assign("Rage", 0)]}, "Angry": {}, "Dead": {}},
        "transitions": [
            {"from": "*", "to": "Dead", "when": "hp <= 0"},
            {"from": "Calm", "to": "Angry", "when": "Rage > 3 and agent('b').Rage > 0"},
            {"from": "Angry", "to": "Calm", "when": "time_in_state >= 2"},
        ],
    }
    actor = {"blackboard": keys(Rage=0), "machine": machine}
    timeline = [put(2, "Rage", 1, "b"), put(5, "Rage", 4)]
    run = play(tmp_path, 20, {"actor": actor}, [agent("a", "actor"), agent("b", "actor")], timeline)
    answer, text = why(run, 15)
    assert answer["state"] == {"name": "Angry", "since": 5}
    assert reading(answer["transition"]["inputs"]) == {
        "Rage": (4, 5, "command"),
        "agent('b').Rage": (1, 2, "command"),
    }
    assert checks(answer) == {
        "Dead": [(15, "watched", "hp <= 0")],
        "Calm": [(15, "watched", "time_in_state >= 2")],
    }
    assert "tick 5: Calm -> Angry" in text
    assert "time_in_state = 1 " in text


def test_a_branch_that_failed_names_the_leaf_and_its_reason(tmp_path):
    far = "path_distance(Goal) < 5"
    tree = node(
        "selector",
        "Root",
        node("sequence", "Leave", node("succeed", "Pack"), node("move_to", "Go", to="Goal")),
        node("idle", "Near", decorators=[condition(far)]),
        node("idle", "Stay"),
    )
    goal = {"Goal": "point"}
    agents = [agent("a", "actor", 0.5, 0.5, blackboard={"Goal": [2.5, 0.5]})]
    run = play(
        tmp_path, 5, {"actor": {"blackboard": goal, "tree": tree}}, agents, map={"rows": [".#."]}
    )
    reason = run.value("select reason from node_events where node = 'Go' and event = 'failure'")
    text = why(run, 3)[1]
    assert f"Leave tick 1: Go failed: {reason}" in text
    assert "path_distance(Goal) = infinite" in text


@pytest.mark.parametrize(("rate", "verdict"), [(1, "evades"), (0, "does not evade")])
def test_missile_warnings_and_evasion_rolls(tmp_path, rate, verdict):
    types = {
        "jet": {
            "body": "aircraft",
            "stats": {"speed": 50, "warning_distance": 200, "evasion_rate": rate},
        },
        "site": {
            "body": "fixed",
            "weapons": ["dart"],
            "tree": node("fire", "Fire", weapon="dart", target="agent('a')"),
        },
    }
    agents = [agent("a", "jet", 500), agent("site", "site")]
    dart = {"kind": "missile", "speed": 200, "damage": 10, "ammo": 1, "lifetime": 9}
    run = play(tmp_path, 60, types, agents, weapons={"dart": dart})
    tick, missile = run.rows("select tick, other from events where kind = 'missile_warning'")[0]
    answer, text = why(run, tick)
    kinds = ["lock", "missile_warning", "evade" if rate else "evade_skipped"]
    assert [each["kind"] for each in answer["missiles"]] == kinds
    assert "is under warning_distance 200" in text
    assert f"{verdict} {missile}: rolled 0." in text
    assert f"under evasion_rate {rate}" in text
    text = why(run, tick, name=missile)[1]
    assert "flying, launched by site since tick 1" in text
    assert f"{missile} locked on to a" in text
    assert f"a {verdict} {missile}" in text


def test_a_wrong_agent_or_tick_says_what_there_is(tmp_path):
    agents = [agent("guard", "actor")]
    run = play(tmp_path, 9, {"actor": {}}, agents, [command(5, "despawn", "guard")])
    for name, tick, part in (
        ("gaurd", 1, "did you mean 'guard'"),
        ("guard", 10, "ticks are 0 to 9"),
        ("guard", 6, "its life is ticks 0 to 5"),
        ("guard", "soon", "TICK"),
    ):
        assert part in tickfray("why", run.path, name, tick, status=2).stderr


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda path: path.stem)
def test_the_running_branch_agrees_with_agent_state_in_every_example(tmp_path, example):
    tickfray("run", example, "--ticks", 500, "-o", tmp_path / "run.db", status=None)
    run = Recording(tmp_path / "run.db")
    query = "select tick, agent, state, node from agent_state order by (tick * 7919) % 499 limit 3"
    for tick, name, state, leaf in run.rows(query + " offset 40"):
        answer, _ = why(run, tick, name=name)
        assert answer["not_simulated"] is None
        assert (answer["state"] or {}).get("name") == state
        assert leaf is None or leaf in [each["node"] for each in answer["running"]]


def test_a_key_under_a_subtrees_own_name_has_its_writer(tmp_path):
    gate = condition("Level > 5 and hp > 0", "both")
    react = node("selector", "React", node("idle", "Act", decorators=[gate]), node("idle", "Lie"))
    states = {"Off": {}, "On": {}}
    lamp = {"initial": "Off", "states": states}
    lamp["transitions"] = [{"from": "Off", "to": "On", "when": "Level > 5"}]
    uses = [
        node("subtree", "See", tree="react", keys={"Level": "Light"}),
        node("subtree", "Hear", tree="react", keys={"Level": "Noise"}),
        node("subtree", "Glow", tree="glow", keys={"Level": "Noise"}),
    ]
    actor = {"blackboard": keys(Light=0, Noise=0), "tree": node("parallel", "Root", *uses)}
    trees = {"react": react, "glow": node("machine", "Lamp", machine=lamp)}
    timeline = [put(3, "Light", 1), put(5, "Noise", 6)]
    run = play(tmp_path, 9, {"actor": actor}, timeline=timeline, trees=trees)
    answer, text = why(run, 7)
    for part in ("abort", "transition"):
        assert reading(answer[part]["inputs"])["Level"] == (6, 5, "command")
    assert [each["stands_for"] for each in answer["abort"]["inputs"]] == ["Noise", None]
    assert "Level (Noise) = 6 written at tick 5 by command" in text
    assert "Level (Light) = 1 written at tick 3 by command" in text


def test_in_the_tick_of_its_death_it_says_that_the_blow_came_after_the_thinking(tmp_path):
    blow = node("attack", "Hit", target="agent('a')", range=9, damage=100, windup=0.3)
    types = {"actor": {}, "foe": {"tree": blow}}
    run = play(tmp_path, 9, types, [agent("a", "actor"), agent("b", "foe", 1)])
    tick = run.value("select tick from events where kind = 'death'")
    assert "killed by b in this tick, after it had thought" in why(run, tick)[1]
    assert f"killed by b at tick {tick}" in why(run, tick + 1)[1]


def test_two_running_uses_of_a_subtree_are_told_apart(tmp_path):
    steps = node("sequence", "Steps", wait("One", 10), wait("Two", 10))
    early = node("subtree", "Early", tree="steps")
    late = node("sequence", "Later", wait("Delay", 3), node("subtree", "Late", tree="steps"))
    types = {"actor": {"tree": node("parallel", "Root", early, late)}}
    run = play(tmp_path, 12, types, trees={"steps": steps})
    running = tickfray_json("why", run.path, "a", 12)["running"]
    assert [(each["node"], each["depth"], each["since"]) for each in running] == [
        ("Root", 0, 1),
        ("Early", 1, 1),
        ("Steps", 2, 1),
        ("Two", 3, 11),
        ("Later", 1, 1),
        ("Late", 2, 4),
        ("Steps", 3, 4),
        ("One", 4, 4),
    ]
