"""Making, stepping, forking and inspecting worlds."""

import json
import math

import pytest

from support.program import SHARED, Recording, needs_shared, record, tickfray, tickfray_json
from support.program import write_scenario as write
from support.server import FIELD, Server, request, score, walk


def hash_of_run(folder, scenario, ticks, *words):
    return tickfray_json("run", write(folder, scenario), "--ticks", ticks, "--no-record", *words)[
        "hash"
    ]


def test_stepping_in_any_strides_gives_the_hash_of_run(rpc, tmp_path):
    world = rpc.create(seed=11, params={"pace": 4})
    for ticks in (1, 0, 7, 292):
        stepped = rpc("world.step", world=world, ticks=ticks)
    wanted = hash_of_run(tmp_path, FIELD, 300, "--seed", 11, "--set", "pace=4")
    assert (stepped["tick"], stepped["hash"], stepped["stopped"]) == (300, wanted, None)


@needs_shared
def test_the_dungeon_gives_the_hash_of_run(root):
    dungeon = SHARED / "cases" / "guard" / "dungeon.json"
    run = tickfray_json("run", dungeon, "--no-record")
    with Server(root, dungeon) as server:
        rpc = server.connect()
        world = rpc("world.create")["world"]
        assert rpc("world.step", world=world, ticks=run["ticks"])["hash"] == run["hash"]


def test_a_seed_above_two_to_the_53_keeps_every_bit(rpc, tmp_path):
    seed = str(2**64 - 1)
    world = rpc.create(seed=seed)
    assert rpc("world.list")["worlds"][0]["seed"] == seed
    wanted = hash_of_run(tmp_path, FIELD, 5, "--seed", seed)
    assert rpc("world.step", world=world, ticks=5)["hash"] == wanted


def test_a_command_for_a_type_outlives_its_request_a_fork_and_a_replay(rpc, root):
    action = {"type": "move_to", "to": [9.5, 5.5], "within": 2}
    order = {"command": "act", "for": "walker", "action": action}
    world = rpc.create(record="run.db")
    rpc("world.step", world=world, ticks=3, commands=[order])
    fork = rpc("world.fork", world=world)["world"]
    wanted = hash_of_run(root, {**FIELD, "timeline": [{"tick": 1, **order}]}, 50)
    assert wanted != hash_of_run(root, FIELD, 50)
    for each in (world, fork):
        assert rpc("world.step", world=each, ticks=47)["hash"] == wanted
        rpc("world.close", world=each)
    tickfray("replay", root / "run.db")


def test_a_clients_commands_give_the_hash_of_a_timeline_and_replay_without_it(rpc, root):
    spawn = {"command": "spawn", "name": "late", "type": "hero", "at": [3.5, 8.5]}
    script = {1: [walk(9.1, 0.7 + 0.1)], 4: [score(1 / 3), spawn, {**score(2), "agent": "late"}]}
    world = rpc.create(record="run.db")
    rpc("world.step", world=world, ticks=3, commands=script[1])
    rpc("world.command", world=world, commands=script[4][:2])
    stepped = rpc("world.step", world=world, ticks=47, commands=script[4][2:])
    rpc("world.close", world=world)

    timeline = [{"tick": tick, **command} for tick in script for command in script[tick]]
    assert stepped["hash"] == hash_of_run(root, {**FIELD, "timeline": timeline}, 50)
    tickfray("replay", root / "run.db")
    run = Recording(root / "run.db")
    assert run.rows("select tick, source from commands") == [(1, "client")] + [(4, "client")] * 3
    assert run.value("select value from meta where key = 'status'") == "complete"


@pytest.mark.parametrize(
    "bad", [{"command": "explode"}, {**score(1), "key": "Scroe"}, score("text"), score(2), 5]
)
def test_one_invalid_command_applies_none_and_steps_nothing(rpc, bad):
    world, twin = rpc.create(), rpc.create()
    commands = [score(9), {"command": "despawn", "agent": "hero"}, bad]
    error = rpc.exchange(request("world.step", world=world, commands=commands))["error"]
    assert (error["code"], error["data"]) == (-32003, {"index": 2})
    assert "params.commands[2]" in error["message"]
    assert rpc("world.step", world=world)["hash"] == rpc("world.step", world=twin)["hash"]


def test_an_observation_is_the_recordings_row(rpc, root):
    world = rpc.create()
    stepped = rpc("world.step", world=world, ticks=5, commands=[walk(9.5, 1.5)], observe=True)
    assert stepped["observation"] == rpc("world.observe", world=world)
    agents = stepped["observation"]["agents"]
    assert agents["hero"]["x"] == pytest.approx(1.5 + 2 * 0.5, abs=1e-3)
    assert agents["hero"]["blackboard"] == {"Score": 0, "Motto": None}

    run = record(root, {**FIELD, "timeline": [{"tick": 1, **walk(9.5, 1.5)}]})
    columns = ["x", "y", "z", "heading", "hp", "mp", "state", "node"]
    for name, *row in run.rows(
        f"select agent, {','.join(columns)} from agent_state where tick = 5"
    ):
        assert [agents[name][column] for column in columns] == row


def test_an_observation_holds_only_what_was_asked_for_and_is_there(rpc):
    world = rpc.create()
    wanted = {"agents": ["hero", "hero"], "fields": ["hp", "team"]}
    leave = [{"command": "despawn", "agent": "hero"}]
    last = rpc("world.step", world=world, commands=leave, observe=wanted)["observation"]
    assert last == {"tick": 1, "agents": {"hero": {"hp": 100, "team": "player"}}}
    assert rpc("world.step", world=world, observe=wanted)["observation"]["agents"] == {}


def test_until_stops_after_the_first_tick_that_meets_it(rpc):
    world = rpc.create()
    far = {"when": "position.x > 3.4", "agent": "hero"}  # 0.2 a tick, from 1.5
    stepped = rpc("world.step", world=world, commands=[walk(9.5, 1.5)], until=["false", far])
    assert (stepped["tick"], stepped["stopped"]["reason"]) == (10, "until")
    assert stepped["stopped"]["index"] == 1
    missed = rpc("world.step", world=world, ticks=4, until="tick == 100")
    assert (missed["tick"], missed["stopped"]) == (14, None)


def test_until_takes_patterns_of_the_journal(rpc):
    timeline = [{"tick": n, **score(n)} for n in (3, 6)]
    timeline += [{"tick": 9, "command": "damage", "agent": "hero", "amount": 100}]
    world = rpc.create({**FIELD, "timeline": timeline})
    sixth = {"event": "key", "agent": "hero", "where": {"key": "Score", "new": 6}}
    (met,) = rpc("world.step", world=world, until=sixth)["stopped"]["records"]
    assert (met["tick"], met["old"], met["new"]) == (6, 3, 6)
    deaths = [{"event": "death", "agent": "walker"}, {"event": ["hit", "death"]}]
    stepped = rpc("world.step", world=world, until=deaths)
    assert (stepped["tick"], stepped["stopped"]["index"]) == (9, 1)


def test_a_breakpoint_can_hit_in_the_first_tick_and_then_only_when_it_comes_true_again(rpc):
    world = rpc.create()
    rpc("world.set_breakpoints", world=world, breakpoints=["tick % 10 < 3"])
    stops = [rpc("world.step", world=world, ticks=100) for _ in range(3)]
    assert [(s["tick"], s["stopped"]["reason"]) for s in stops] == [
        (tick, "breakpoint") for tick in (1, 10, 20)
    ]
    rpc("world.set_breakpoints", world=world, breakpoints=[])
    assert rpc("world.step", world=world, ticks=100)["tick"] == 120


def test_a_breakpoint_on_a_node_needs_no_recording(rpc):
    world = rpc.create()
    entered = {"event": "node", "where": {"node": "Walk", "event": "enter"}}
    rpc("world.set_breakpoints", world=world, breakpoints=[entered])
    assert rpc("world.step", world=world, ticks=100)["tick"] == 1


def test_stop_when_stops_a_step_and_the_duration_does_not(rpc):
    world = rpc.create({**FIELD, "stop_when": "time >= 8"})
    stepped = rpc("world.step", world=world, ticks=1000)
    assert (stepped["tick"], stepped["stopped"]) == (80, {"reason": "stop_when"})


def test_a_fork_goes_on_as_its_original_and_is_a_snapshot_if_left_alone(rpc):
    world = rpc.create()
    before = rpc("world.step", world=world, ticks=7, commands=[walk(18.5, 8.5)])
    rpc("world.command", world=world, command=score(5))
    fork = rpc("world.fork", world=world)
    assert (fork["tick"], fork["hash"]) == (7, before["hash"])
    after = rpc("world.step", world=world, ticks=90)
    rpc("world.close", world=world)
    assert rpc.tick(fork["world"]) == 7
    assert rpc("world.step", world=fork["world"], ticks=90)["hash"] == after["hash"]


def test_a_recorded_fork_stands_alone_from_tick_0(rpc, root):
    world = rpc.create()
    rpc("world.step", world=world, ticks=7, commands=[walk(18.5, 8.5)])
    child = rpc("world.fork", world=world)["world"]
    rpc("world.step", world=world, commands=[score(-1)])
    rpc("world.close", world=world)
    rpc("world.step", world=child, ticks=3, commands=[score(1)])
    grandchild = rpc("world.fork", world=child, record="fork.db")["world"]
    last = rpc("world.step", world=grandchild, ticks=5, commands=[score(2)])
    rpc("world.close", world=grandchild)

    tickfray("replay", root / "fork.db")
    run = Recording(root / "fork.db")
    assert run.column("select tick from commands") == [1, 8, 11]
    assert run.column("select tick from ticks") == list(range(16))
    assert run.value("select hash from ticks where tick = 15") == last["hash"]


def test_a_recording_can_be_forked_at_any_tick(rpc, root):
    world = rpc.create(record="first.db")
    middle = rpc("world.step", world=world, ticks=6, commands=[walk(18.5, 8.5)])
    end = rpc("world.step", world=world, ticks=6, commands=[score(1)])
    rpc("world.close", world=world)
    assert rpc("world.fork", recording="first.db")["hash"] == end["hash"]
    assert "12" in rpc.refusal(-32602, "world.fork", recording="first.db", tick=13)

    fork = rpc("world.fork", recording="first.db", tick=6, record="second.db")
    assert fork["hash"] == middle["hash"]
    assert rpc("world.step", world=fork["world"], ticks=6)["hash"] != end["hash"]
    rpc("world.close", world=fork["world"])
    tickfray("replay", root / "second.db")
    assert Recording(root / "second.db").column("select tick from commands") == [1]


def test_a_reset_world_is_as_a_new_one(rpc, root):
    world = rpc.create(record="first.db")
    rpc("world.step", world=world, ticks=9, commands=[score(1)])
    rpc("world.command", world=world, commands=[score(2)])
    assert rpc("world.reset", world=world, seed=8, record="second.db")["tick"] == 0
    fresh = rpc("world.step", world=rpc.create(seed=8), ticks=30)
    assert rpc("world.step", world=world, ticks=30)["hash"] == fresh["hash"]
    rpc("world.reset", world=world)
    assert rpc("world.step", world=world, ticks=30)["hash"] == fresh["hash"]
    for name, last in (("first.db", 9), ("second.db", 30)):
        assert Recording(root / name).value("select max(tick) from ticks") == last
        tickfray("replay", root / name)


def test_a_refused_reset_loses_nothing(rpc):
    world = rpc.create(record="run.db")
    rpc("world.step", world=world, ticks=9)
    assert "overwrite" in rpc.refusal(-32004, "world.reset", world=world, record="run.db")
    assert rpc("world.sql", world=world, query="select max(tick) from ticks")["rows"] == [[9]]
    rpc("world.reset", world=world, record="run.db", overwrite=True)
    assert rpc("world.sql", world=world, query="select max(tick) from ticks")["rows"] == [[0]]


@pytest.mark.parametrize("name", ["run.db", "other.db"])
def test_a_refused_reset_leaves_the_file_that_it_would_have_replaced(rpc, root, name):
    scenario = {**FIELD, "params": {"pace": 2, "crowd": 2}}
    scenario["agents"] = [{"name": "ox", "type": "hero", "count": "crowd", "at": "random"}]
    world, other = (rpc.create(scenario, record=each) for each in ("run.db", "other.db"))
    rpc("world.set_breakpoints", world=world, breakpoints=[{"when": "hp < 1", "agent": "ox_2"}])
    for each in world, other:
        rpc("world.step", world=each, ticks=9)
    rpc("world.close", world=other)
    replacing = {"world": world, "record": name, "overwrite": True}
    assert "breakpoints" in rpc.refusal(-32602, "world.reset", params={"crowd": 1}, **replacing)
    assert Recording(root / "other.db").value("select max(tick) from ticks") == 9
    rpc("world.step", world=world)
    assert rpc("world.sql", world=world, query="select max(tick) from ticks")["rows"] == [[10]]


def test_a_reset_onto_its_own_file_is_refused_while_that_is_read_and_loses_nothing(rpc, root):
    world = rpc.create(record="run.db")
    reader = Recording(root / "run.db")
    assert reader.value("select max(tick) from ticks") == 0
    replacing = {"world": world, "record": "run.db", "overwrite": True, "params": {"pace": 3}}
    assert "another program" in rpc.refusal(-32004, "world.reset", **replacing)
    rpc("world.step", world=world, ticks=9)
    rpc("world.sql", world=world, query="select 1")
    assert reader.value("select max(tick) from ticks") == 9
    reader.database.close()
    assert rpc("world.reset", **replacing)["tick"] == 0


def test_worlds_outlive_connections_until_they_are_closed(server):
    first = server.connect()
    kept, closed = first.create(record="run.db"), first.create()
    first("world.close", world=closed)
    stepped = first("world.step", world=kept)
    first.close()
    second = server.connect()
    listed = {"world": kept, "tick": 1, "hash": stepped["hash"], "scenario": "field", "seed": 3}
    assert second("world.list")["worlds"] == [{**listed, "record": "run.db", "playing": False}]
    assert "closed" in second.refusal(-32001, "world.step", world=closed)


def test_eval_gives_values_in_the_shape_of_its_expressions(rpc):
    world = rpc.create()
    asked = {
        "place": "position",
        "more": ["Score + pace", "'new text'", "Motto", "self", "time_since_hit"],
    }
    assert rpc("world.eval", world=world, agent="hero", expression=asked)["value"] == {
        "place": [1.5, 1.5, 0],
        "more": [2, "new text", None, "hero", math.inf],
    }
    assert "params.expression[1]" in rpc.refusal(
        -32602, "world.eval", world=world, expression=["1", "1 +"]
    )


def test_path_goes_round_walls_or_is_null(rpc):
    world = rpc.create({"map": {"rows": [".#.#.", "...#."]}})
    way = rpc("world.path", world=world, to=[2.5, 0.5], **{"from": [0.5, 0.5]})
    assert way["path"][-1] == [2.5, 0.5]
    assert 2 * math.sqrt(2) <= way["length"] <= 4
    none = rpc("world.path", world=world, to=[4.5, 0.5], **{"from": [0.5, 0.5]})
    assert none == {"path": None, "length": None}


def test_looking_at_a_world_never_changes_it(rpc):
    watched, left_alone = rpc.create(record="run.db"), rpc.create()
    rpc("world.subscribe", world=watched)
    rpc("world.set_breakpoints", world=watched, breakpoints=["random() > 2"])
    for _ in range(5):
        rpc("world.step", world=watched, ticks=8, until={"when": "random() > 2", "agent": "walker"})
        rpc("world.eval", world=watched, agent="walker", expression="random()")
        rpc("world.path", world=watched, to="hero", **{"from": "walker"})
        rpc("world.why", world=watched, agent="walker")
        rpc("world.sql", world=watched, query="select count(*) from agent_state")
    wanted = rpc("world.step", world=left_alone, ticks=41)["hash"]
    assert rpc("world.step", world=watched)["hash"] == wanted


def test_why_answers_as_the_command_line_does(rpc, root):
    world = rpc.create(record="run.db")
    rpc("world.step", world=world, ticks=20)
    answer = rpc("world.why", world=world, agent="walker", tick=12)
    assert "walker" in rpc.refusal(-32009, "world.why", world=world, agent="wlaker")
    rpc("world.close", world=world)
    assert answer == tickfray_json("why", root / "run.db", "walker", 12)


def test_a_world_that_is_not_recorded_answers_as_one_that_is(rpc, root):
    answers = []
    for world in (rpc.create(), rpc.create(record="run.db")):
        rpc("world.step", world=world, ticks=20, commands=[walk(9.5, 1.5)])
        rows = rpc("world.sql", world=world, query="select * from agent_state order by 1, 2")[
            "rows"
        ]
        answers.append((rows, rpc("world.why", world=world, agent="hero")))
    assert answers[0] == answers[1]
    assert len(answers[0][0]) == 2 * 21
    assert {path.name.partition("-")[0] for path in root.iterdir()} == {"run.db"}


def test_a_client_carries_out_a_remote_leaf(rpc, root):
    steps = [
        {"type": "remote", "task": "greet"},
        {"type": "set", "key": "Done", "to": "tick"},
        {"type": "idle"},
    ]
    types = {
        "host": {"blackboard": {"Done": "number"}, "tree": {"type": "sequence", "children": steps}}
    }
    agents = [{"name": "host", "type": "host", "at": [0, 0]}]
    world = rpc.create({"types": types, "agents": agents}, record="run.db")
    (task,) = rpc("world.step", world=world, until={"event": "task"})["stopped"]["records"]
    rpc("world.step", world=world, ticks=5)
    finish = {"command": "finish_task", "agent": task["agent"], "task": task["data"]["task"]}
    rpc("world.step", world=world, commands=[{**finish, "result": "success"}])
    assert rpc("world.eval", world=world, agent="host", expression="Done")["value"] == 7
    rpc("world.close", world=world)
    tickfray("replay", root / "run.db")


def test_a_recording_holds_the_metrics_of_its_whole_run_and_so_does_a_forks(rpc, root):
    metrics = {"last": "agent('hero').Score", "best": {"max": "agent('hero').Score"}}
    world = rpc.create({**FIELD, "metrics": metrics}, record="run.db")
    for value in (7, 2):
        rpc("world.step", world=world, commands=[score(value)])
    fork = rpc("world.fork", world=world, record="fork.db")["world"]
    rpc("world.step", world=fork, commands=[score(3)])
    rpc("world.reset", world=world)
    rpc("world.close", world=fork)
    for name, last in (("run.db", 2), ("fork.db", 3)):
        noted = Recording(root / name).value("select value from meta where key = 'metrics'")
        assert json.loads(noted) == {"last": last, "best": 7}


def test_questions_about_a_crowd_do_not_get_each_others_answers(rpc):
    """Each is compiled where the one before was, while the world stands still."""
    crowd = {"type": "post", "count": 100, "at": [0, 0]}
    world = rpc.create({"types": {"post": {"body": "fixed"}}, "agents": [crowd]})
    for sign, count in [(">", 100), ("<", 0)] * 5:
        question = f"count('post', other.hp {sign} 50)"
        assert rpc("world.eval", world=world, expression=question)["value"] == count
