"""Each mistake in a scenario is reported once, with its place and its cause."""

import json

import pytest

from support.checking import check, guard_with, only_error
from support.program import tickfray, write_scenario

IDLE = {"type": "idle"}
ROWS = {"rows": ["..", ".#"]}
TREE = "types.guard.tree"
MACHINE = "types.guard.machine"


def tree(kind, **fields):
    return guard_with({"type": kind, **fields})


def guard(**fields):
    return guard_with(guard=fields)


def machine(states, transitions=(), initial="A"):
    return guard(machine={"initial": initial, "states": states, "transitions": transitions})


def agents(*entries, **parts):
    return guard_with(agents=[{"type": "guard", **entry} for entry in entries], **parts)


def entry(command, **fields):
    return guard_with(timeline=[{"tick": 1, "command": command, **fields}])


def act(kind, **fields):
    return entry("act", agent="guard", action={"type": kind, **fields})


def environment(**fields):
    sound = {"agent": "guard", "observations": {"hp": "hp"}, "actions": {"rest": []}}
    given = {name: value for name, value in {**sound, **fields}.items() if value is not None}
    return guard_with(environment=given)


CHOOSE = {"command": "choose", "agent": "guard", "action": "rets"}


MISTAKES = [
    (guard_with(durration=3), "durration", "unknown field 'durration'; did you mean 'duration'?"),
    (guard_with(Seed=3), "Seed", "did you mean 'seed'?"),
    (guard_with(format=2, novelty=1), "format", "reads only format 1"),
    (guard_with(tick_rate=0), "tick_rate", "at least 0.001"),
    (guard_with(duration=1e12), "duration", "more ticks than the limit"),
    (guard_with(duration="pace / 0"), "duration", "divides by zero"),
    (guard_with(duration="tick"), "duration", "only params"),
    (guard_with(seed=-1), "seed", "whole number"),
    (guard_with(seed=2**64), "seed", "whole number"),
    (guard_with(agents={}), "agents", "expected a list, not an object"),
    (guard_with(params={"pace": [1]}, duration="pace"), "params.pace", "not a list"),
    (guard_with(stop_when="hp < 1"), "stop_when", "no agent"),
    (guard_with(map={"rows": ["..", "."]}), "map.rows[1]", ""),
    (guard_with(map={"width": 3}), "map.width", "needs 'height'"),
    (guard_with(map={**ROWS, "file": "x.map"}), "map.file", "not both"),
    (guard_with(map={"file": "absent.map"}), "map.file", "absent.map"),
    (guard_with(map={"file": "maps\town.map"}), "map.file", "backslash"),
    (guard(body="Walker"), "types.guard.body", "did you mean 'walker'?"),
    (guard(extends="guard"), "types.guard.extends", "cycle"),
    (
        guard(extends="sentry", tree={"type": "clear", "key": "Its"}),
        "types.guard.extends",
        "sentry",
    ),
    (guard(stats={"evasion_rate": 2}), "types.guard.stats.evasion_rate", "at most 1, not 2"),
    (guard(stats={"speed": "pase"}), "types.guard.stats.speed", "did you mean 'pace'?"),
    (guard(stats={"hp": 5}), "types.guard.stats.hp", "did you mean 'max_hp'?"),
    (guard(stats={"pace": 5}), "types.guard.stats.pace", "both a stat and a param"),
    (guard(blackboard={"sight": "bool"}), "types.guard.blackboard.sight", "both a key and a stat"),
    (
        guard(blackboard={"Foe": "Agent"}, tree={"type": "check", "if": "is_set(Foe)"}),
        "types.guard.blackboard.Foe",
        "did you mean 'agent'?",
    ),
    (
        guard(blackboard={"Mood": {"type": "text", "initial": "calm"}}),
        "types.guard.blackboard.Mood.initial",
        "single quotes",
    ),
    (guard(body="aircraft", stats={"min_speed": 9, "max_speed": 8}), "types.guard", "is above"),
    (guard(weapons=["bow"]), "types.guard.weapons[0]", "unknown weapon 'bow'"),
    (guard(tree=IDLE, machine="m"), MACHINE, "not both"),
    (guard_with("patrl", trees={"patrol": IDLE}), TREE, "did you mean 'patrol'?"),
    (guard_with(weapons={"dart": {"kind": "missile"}}), "weapons.dart", "needs 'speed'"),
    (tree("selecter", children=[IDLE]), f"{TREE}.type", "did you mean 'selector'?"),
    (guard_with({"Type": "idle"}), f"{TREE}.Type", "did you mean 'type'?"),
    (tree("sequence", children=[]), f"{TREE}.children", "at least one child"),
    (tree("idle", children=[IDLE]), f"{TREE}.children", "unknown field"),
    (tree("wait"), TREE, "this wait needs 'seconds'"),
    (tree("wait", secnds=1), f"{TREE}.secnds", "did you mean 'seconds'?"),
    (tree("wait", seconds=-1), f"{TREE}.seconds", "at least 0"),
    (tree("wait", seconds=True), f"{TREE}.seconds", "not true or false"),
    (tree("move_to", to=[1, 5, 2, 5]), f"{TREE}.to", "decimal comma"),
    (tree("move_to", to=[1, "sigth"]), f"{TREE}.to[1]", "did you mean 'sight'?"),
    (tree("detect", key="Home"), f"{TREE}.key", "'Home' is of type point"),
    (tree("clear", key="sight"), f"{TREE}.key", "is a stat, not a key"),
    (tree("set", key="Mood", to=3), f"{TREE}.to", "of type text"),
    (tree("fire", weapon="bow", target="Target"), f"{TREE}.weapon", "no 'bow'"),
    (tree("signal", key="Alarm", to=True), f"{TREE}.key", "no type has a key 'Alarm'"),
    (tree("walk_route", waypoints="rounds"), f"{TREE}.waypoints", "unknown place"),
    (tree("idle", services=[{"type": "wait"}]), f"{TREE}.services[0].type", "takes time"),
    (tree("sequence", children=[{**IDLE, "weight": 2}]), f"{TREE}.children[0].weight", "selector"),
    (
        tree("selector", children=[{**IDLE, "weight": 2}, {**IDLE, "score": 1}]),
        f"{TREE}.children[1].score",
        "chooses by score",
    ),
    (
        guard_with(trees={"a": {"type": "subtree", "tree": "a"}}),
        "trees.a.tree",
        "would contain itself",
    ),
    (guard_with(trees={"unused": {"type": "idel"}}), "trees.unused.type", "did you mean 'idle'?"),
    (machine({"A": {}}, initial="a"), f"{MACHINE}.initial", "did you mean 'A'?"),
    (machine({"A": {"states": {"B": {}}}}), f"{MACHINE}.states.A.states", "needs 'initial'"),
    (
        machine({"A": {"initial": "B", "states": {"B": {}}}}, initial="B"),
        f"{MACHINE}.initial",
        "not one of the states beside",
    ),
    (
        machine({"A": {"initial": "B", "states": {"B": {}}}, "B": {}}),
        f"{MACHINE}.states.B",
        "has a state 'B'",
    ),
    (
        machine({"A": {}}, [{"from": ["A", "C"], "to": "A"}]),
        f"{MACHINE}.transitions[0].from[1]",
        "C",
    ),
    (machine({"A": {"enter": [IDLE]}}), f"{MACHINE}.states.A.enter[0].type", "takes time"),
    (agents({"type": "gaurd"}), "agents[0].type", "did you mean 'guard'?"),
    (agents({"name": "a"}, {"name": "a"}), "agents[1].name", "'a' is used twice"),
    (agents({"name": "a", "count": 3}, {"name": "a_3"}), "agents[1].name", "'a_3' is used twice"),
    (agents({"name": "a_2"}, {"name": "a", "count": 3}), "agents[1].name", "'a_2' is used twice"),
    (agents({"name": "a#1"}), "agents[0].name", "'#'"),
    (agents({"name": ""}), "agents[0].name", "empty"),
    (agents({"count": 1.5}), "agents[0].count", "whole number"),
    (agents({"at": "random"}), "agents[0].at", "map"),
    (agents({"at": "Random"}, map=ROWS), "agents[0].at", "did you mean 'random'?"),
    (agents({"at": [1.5, 1.5]}, map=ROWS), "agents[0].at", "in a wall, at cell (1, 1)"),
    (agents({"at": [2, 0]}, map=ROWS), "agents[0].at", "off the map"),
    (agents({"stats": {"sigth": 1}}), "agents[0].stats.sigth", "did you mean 'sight'?"),
    (agents({"blackboard": {"Target": "nobody"}}), "agents[0].blackboard.Target", "unknown agent"),
    (entry("spawn", name="guard", type="guard"), "timeline[0].name", "used twice"),
    (entry("despawn"), "timeline[0]", "needs 'agent'"),
    (entry("despawn", agent="guard", when="true"), "timeline[0].when", "not both"),
    (entry("teleprot"), "timeline[0].command", "did you mean 'teleport'?"),
    (entry("damage", agent="gard", amount=1), "timeline[0].agent", "did you mean 'guard'?"),
    (entry("set", agent="guard", key="Mood", value=1), "timeline[0].value", "expected text"),
    (entry("set", agent="guard", key="hp", value=None), "timeline[0].value", "cannot be cleared"),
    (entry("set_cells", at=[0, 0], walkable=False), "timeline[0]", "map"),
    (act("move_to", to="Target"), "timeline[0].action.to", "unknown agent 'Target'"),
    (act("sequence", children=[IDLE]), "timeline[0].action.type", "unknown action type"),
    (guard_with(metrics={"m": {"count": "hits"}}), "metrics.m.count", "did you mean 'hit'?"),
    (guard_with(metrics={"m": {"sum": "1", "max": "1"}}), "metrics.m.max", "not both"),
    (guard_with(metrics={"m": {"sum": "1", "agent": "guard"}}), "metrics.m.agent", "'count'"),
    (guard_with(expect=[{"name": "x"}]), "expect[0]", "'at_end' or 'sql'"),
    (guard_with(expect=[{"never": "true", "within": 1}]), "expect[0].within", "'eventually'"),
    (guard_with(expect=[{"sql": "select 1"}]), "expect[0].sql", "needs 'rows'"),
    (guard_with(expect=[{"sql": "select 1", "rows": [1]}]), "expect[0].rows[0]", "a list"),
    (guard_with(expect=[{"never": "true", "rate": [0.6, 0.4]}]), "expect[0].rate", "higher"),
    (guard_with(expect=[{"never": "mana > 0", "for": "guard"}]), "expect[0].never", "'mana'"),
    (environment(observations={"home": "team"}), "environment.observations.home", "text"),
    (environment(actions={"go": [{"command": "teleport"}]}), "environment.actions.go[0]", "'to'"),
    (environment(actions={"go": {"when": "true"}}), "environment.actions.go", "'do'"),
    (environment(actions={"go": {"do": "patorl"}}), "environment.actions.go.do", "unknown tree"),
    (environment(actions={"on": [CHOOSE]}), "environment.actions.on[0]", "cannot choose another"),
    (environment(agents=["guard"]), "environment.agents", "'agents'"),
    (environment(agent=None, agents="gaurd"), "environment.agents", "did you mean 'guard'?"),
    (environment(agent=None, agents=["guard"] * 2), "environment.agents[1]", "twice"),
    (environment(actions=None), "environment", "'actions'"),
    (environment(controls={"Home": {}}), "environment.controls.Home", "of type point"),
    (environment(info={"tick": "tick"}), "environment.info.tick", "another name"),
    (guard_with(timeline=[{"tick": 1, **CHOOSE}]), "timeline[0]", "the scenario has none"),
    (environment() | {"timeline": [{"tick": 1, **CHOOSE}]}, "timeline[0].action", "'rest'?"),
]


@pytest.mark.parametrize(("scenario", "path", "cause"), MISTAKES, ids=[row[1] for row in MISTAKES])
def test_a_mistake_is_reported_once_at_its_path(tmp_path, scenario, path, cause):
    error = only_error(tmp_path, scenario)
    assert error["path"] == path
    assert cause in error["message"]


def test_an_error_points_at_the_character_inside_an_expression(tmp_path):
    line = (
        '    "tree": {"type": "check", "name": "Überblick", "if": "größe > 1 and is_set(Traget)"}'
    )
    lines = ['{"types": {"guard": {', '"stats": {"größe": 1}, "blackboard": {"Target": "agent"},']
    (tmp_path / "g.json").write_text("\n".join([*lines, line, "}}}"]), encoding="utf-8")
    done = tickfray("check", "g.json", cwd=tmp_path, status=2)
    assert done.stderr == (
        f"g.json:3:{line.index('Traget') + 1}: types.guard.tree.if: "
        "unknown name 'Traget'; did you mean 'Target'?\n"
    )
    assert done.stdout == "g.json: 1 error\n"


def test_all_errors_are_reported_at_once_in_the_order_of_the_file(tmp_path):
    scenario = guard_with(
        {"type": "sequence", "children": [{"type": "wiat"}, {"type": "check", "if": "sigth > 1"}]},
        agents=[{"type": "ghost"}],
        tick_rate="fast",
    )
    errors = check(tmp_path, json.dumps(scenario, indent=1))["errors"]
    assert [error["path"] for error in errors] == [
        f"{TREE}.children[0].type",
        f"{TREE}.children[1].if",
        "agents[0].type",
        "tick_rate",
    ]


def test_an_error_in_a_shared_tree_is_reported_once_with_the_type_that_met_it(tmp_path):
    types = {
        "knight": {"stats": {"reach": 1}, "tree": "fight"},
        "archer": {"tree": "fight"},
        "mage": {"tree": "fight"},
    }
    trees = {"fight": {"type": "check", "if": "reach > 0"}}
    error = only_error(tmp_path, {"types": types, "trees": trees, "agents": []})
    assert "'reach'" in error["message"]
    assert "archer" in error["message"]


@pytest.mark.parametrize("spawner", [None, "agents", "action"])
def test_a_base_type_may_use_its_childrens_names_unless_it_is_spawned(tmp_path, spawner):
    types = {
        "monster": {"tree": {"type": "wait", "seconds": "patience"}},
        "turtle": {"extends": "monster", "stats": {"patience": 3}},
    }
    if spawner == "action":
        types["nest"] = {"tree": {"type": "spawn", "agent_type": "monster"}}
    cast = [{"type": "monster" if spawner == "agents" else "turtle"}]
    expect = [{"for": "monster", "always": "hp > 0" if spawner else "patience > 0"}]
    errors = check(tmp_path, {"types": types, "agents": cast, "expect": expect})["errors"]
    assert [error["path"] for error in errors] == (
        ["types.monster.tree.seconds"] if spawner else []
    )


def test_check_goes_on_to_the_next_file_and_exits_with_the_worst_status(tmp_path):
    write_scenario(tmp_path, {}, "good.json")
    done = tickfray("check", "absent.json", "good.json", cwd=tmp_path, status=2)
    assert done.stdout == "absent.json: 1 error\ngood.json: ok\n"
    assert "absent.json: no such file" in done.stderr


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ("pase=1", "unknown param 'pase'; did you mean 'pace'?"),
        ("pace=fast", "param 'pace' is a number, not 'fast'"),
        ("pace=1,5", "decimal point"),
        ("pace=1e999", "is a number"),
    ],
)
def test_a_bad_setting_names_its_param(tmp_path, setting, cause):
    path = write_scenario(tmp_path, guard_with())
    assert cause in tickfray("run", path, "--no-record", "--set", setting, status=2).stderr


@pytest.mark.parametrize("ascii_only", [False, True])
def test_a_column_inside_an_expression_counts_escapes_as_written(tmp_path, ascii_only):
    scenario = guard_with({"type": "check", "if": "Mood == 'é😀\"' and\tTraget"})
    text = json.dumps(scenario, ensure_ascii=ascii_only)
    assert only_error(tmp_path, text)["column"] == text.index("Traget") + 1


def test_a_stat_set_from_a_param_of_its_own_name_says_what_to_rename(tmp_path):
    scenario = {"params": {"speed": 2}, "types": {"a": {"stats": {"speed": "speed"}}}}
    assert "rename the param, say to 'base_speed'" in only_error(tmp_path, scenario)["message"]


@pytest.mark.parametrize(
    "tree",
    [
        {"type": "check", "if": "courage > 1"},
        {"type": "check", "if": "self.courage > 1"},
        {"type": "clear", "key": "Quarry"},
        {"type": "signal", "key": "Quarry", "to": "self"},
    ],
)
def test_a_library_alone_may_use_names_that_it_leaves_to_its_includers(tmp_path, tree):
    library = {"types": {"base": {"tree": tree}}}
    report = check(tmp_path, library)
    assert report["ok"]
    assert ["must define it" in each["message"] for each in report["warnings"]] == [True]
    assert not check(tmp_path, {**library, "agents": [{"type": "base"}]})["ok"]
