"""Checkpoints are a cache: they save time, take a tenth at most, and change no answer."""

import json
import shutil

import pytest

from support.program import Recording, record, tickfray, tickfray_json
from support.recordings import hashes, tamper
from support.server import Server
from support.stage import agent, assign, command, condition, keys, node, wait

TICKS = 6000
ACT = {"command": "act", "agent": "guard_2", "action": {"type": "wait", "seconds": 450}}


def scenario():
    """Each agent has things in its past that lie several checkpoints back."""
    moods = {
        "initial": "Calm",
        "states": {"Calm": {"update": wait("Doze", 9000)}, "Cross": {"update": wait("Fume", 9000)}},
        "transitions": [{"from": "Calm", "to": "Cross", "when": "Anger > 2 and hp > 0"}],
    }
    choice = node(
        "selector",
        "Choose",
        wait("Flee", 20, decorators=[condition("hp < 50 and Anger > 9")]),
        node("sequence", "Try", assign("Anger", "Anger + 1"), node("fail", "GiveUp")),
        wait("Hold", 2500, decorators=[condition("tick % 2000 != 1500", "self")]),
    )
    fidget = node("sequence", "Fidget", assign("Noise", "random()"), wait("Pause", 5))
    fidget["decorators"] = [{"type": "repeat"}]
    tree = node("parallel", "Root", choice, node("machine", "Mood", machine="moods"), fidget)
    fire = node("sequence", "Fire", node("fire", "Launch", weapon="sam", target="agent('jet')"))
    fire["children"] += (wait("Reload", 400),)
    return {
        "tick_rate": 10,
        "duration": TICKS / 10,
        "machines": {"moods": moods},
        "weapons": {"sam": {"kind": "missile", "speed": 2, "damage": 1, "lifetime": 200}},
        "types": {
            "guard": {"blackboard": keys(Anger=0, Noise=0.0, Motto="'hold'"), "tree": tree},
            "post": {"body": "fixed", "weapons": ["sam"], "tree": fire},
            "jet": {"body": "fixed", "stats": {"warning_distance": 50}},
        },
        "agents": [
            {"name": "guard", "type": "guard", "count": 200, "at": "random"},
            agent("post", "post", 0, 0),
            agent("jet", "jet", 180, 0),
        ],
        "map": {"width": 200, "height": 20},
        "timeline": [
            command(100, "damage", "guard_3", amount=1000),
            command(4000, "despawn", "guard_4"),
        ],
    }


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """Recorded by the server, so that it has a client's commands, one of them long running."""
    root = tmp_path_factory.mktemp("checkpoints")
    with Server(root) as server:
        rpc = server.connect()
        world = rpc.create(scenario(), record="run.db")
        rpc("world.step", world=world, ticks=900)
        rpc("world.step", world=world, ticks=100, commands=[ACT])
        rpc("world.step", world=world, ticks=TICKS - 1000)
        rpc("world.close", world=world)
    return Recording(root / "run.db")


def checkpoints(run):
    return run.column("select tick from raw_checkpoints")


def copy(run, folder, statement, *values):
    path = shutil.copy(run.path, folder / "copy.db")
    tamper(path, statement, *values)
    return path


def test_they_take_a_tenth_more_bytes_at_most(run):
    assert len(checkpoints(run)) >= 3
    spent = run.value("select sum(pgsize) from dbstat where name = 'raw_checkpoints'")
    assert spent <= (run.path.stat().st_size - spent) / 10


def test_which_ticks_get_one_does_not_depend_on_when_rows_are_committed(run, tmp_path):
    with Server(tmp_path) as server:
        rpc = server.connect()
        world = rpc.create(scenario(), record="paced.db")
        for tick in range(0, TICKS, 100):
            rpc("world.step", world=world, ticks=100, commands=[ACT] * (tick == 900))
            rpc("world.sql", world=world, query="select 1")  # which commits
        rpc("world.close", world=world)
    everything = "select tick || ' ' || seal from raw_checkpoints"
    assert Recording(tmp_path / "paced.db").column(everything) == run.column(everything)


def test_a_world_that_hardly_changes_is_stored_once(tmp_path):
    idlers = {
        "types": {"idler": {"tree": wait("Idle", 9000)}},
        "agents": [{"name": "idler", "type": "idler", "count": 1000, "at": "random"}],
        "map": {"width": 100, "height": 100},
    }
    sizes = "select length(world) + length(landmarks) from raw_checkpoints"
    first, *later = record(tmp_path, idlers, "--ticks", 4200).column(sizes)
    assert len(later) > 5 and max(later) < first / 10


def test_a_damaged_base_takes_those_that_lean_on_it_along(run, tmp_path):
    tick = run.value("select min(tick) from raw_checkpoints where base > 0") + 1
    path = copy(run, tmp_path, "delete from raw_checkpoints where base = 0")
    question = ("guard_1", tick)
    assert tickfray_json("why", path, *question) == tickfray_json("why", run.path, *question)


def test_why_answers_the_same_without_them(run, tmp_path):
    bare = copy(run, tmp_path, "drop table raw_checkpoints")
    middle, last = checkpoints(run)[1], checkpoints(run)[-1]
    launches = "select other from events where kind = 'launch' and tick < ? order by tick"
    flying = run.column(launches, last)[-1]
    questions = [("guard_1", tick) for tick in (middle, middle + 1, TICKS)]
    questions += [("guard_2", 5000), ("guard_3", TICKS), ("guard_4", 4000)]
    questions += [("jet", TICKS), (flying, last + 1)]
    seen = set()
    for name, tick in questions:
        answer = tickfray_json("why", run.path, name, tick)
        assert answer == tickfray_json("why", bare, name, tick)
        seen |= {key for key, value in answer.items() if value}
    assert seen >= {"death", "state", "transition", "missiles", "abort", "running", "not_taken"}
    assert "not_simulated" not in seen


SPOIL_TICK_1 = "update raw_ticks set hash = '0000000000000000' where tick = 1"


def test_why_and_forks_skip_the_ticks_before_one_and_replay_does_not(run, tmp_path):
    path = copy(run, tmp_path, SPOIL_TICK_1)
    assert tickfray_json("why", path, "jet", TICKS)["not_simulated"] is None
    with Server(tmp_path) as server:
        assert server.connect()("world.fork", recording=path.name)["hash"] == hashes(run)[-1]
    fork = ("run", "--from", path, "--at", TICKS - 1)
    assert tickfray_json(*fork, "--ticks", TICKS, "--no-record")["hash"] == hashes(run)[-1]
    assert "from tick 1 " in tickfray(*fork, "-o", tmp_path / "fork.db", status=2).stderr
    assert "differently from tick 1\n" in tickfray("replay", path, status=1).stdout


def flipped(column):
    """With other bytes in its middle."""
    half = f"length({column}) / 2"
    return f"cast(substr({column}, 1, {half}) || 'oops' || substr({column}, {half} + 5) as blob)"


@pytest.mark.parametrize(
    "damage",
    [
        f"world = {flipped('world')}",
        f"landmarks = {flipped('landmarks')}",
        "world = substr(world, 1, 100)",
        "world = landmarks",
        "landmarks = world",
        "landmarks = (select landmarks from raw_checkpoints order by tick desc)",
        "landmarks = null",
        "base = tick",
        "seal = seal + 1",
        "tick = tick + 1",
    ],
)
def test_a_damaged_one_means_simulating_from_tick_0(run, tmp_path, damage):
    tick = checkpoints(run)[0] + 9
    path = copy(run, tmp_path, f"update raw_checkpoints set {damage}")
    question = ("guard_1", tick)
    assert tickfray_json("why", path, *question) == tickfray_json("why", run.path, *question)
    tamper(path, SPOIL_TICK_1)
    assert "from tick 1 " in tickfray_json("why", path, "jet", tick)["not_simulated"]


def test_a_fork_from_one_goes_on_alike_and_records_its_whole_past(run, tmp_path):
    tick = checkpoints(run)[1] + 1
    assert tick < 5400, "the client's act is still running"
    shutil.copy(run.path, tmp_path / "run.db")
    with Server(tmp_path) as server:
        rpc = server.connect()
        world = rpc("world.fork", recording="run.db", tick=tick)["world"]
        assert rpc("world.step", world=world, ticks=TICKS - tick)["hash"] == hashes(run)[-1]
        again = rpc("world.fork", recording="run.db", tick=tick, record="again.db")["world"]
        rpc("world.close", world=again)
    assert hashes(Recording(tmp_path / "again.db")) == hashes(run)[: tick + 1]


def test_a_fork_that_is_not_recorded_still_has_the_metrics_of_the_whole_run(tmp_path):
    counted = scenario() | {"metrics": {"ticks": {"sum": "1"}}}
    whole = record(tmp_path, counted, "--ticks", 2000)
    assert checkpoints(whole)
    fork = tickfray_json("run", "--from", whole.path, "--at", 1999, "--no-record")
    assert fork["metrics"] == json.loads(
        whole.value("select value from meta where key = 'metrics'")
    )


def test_a_short_run_has_none(tmp_path):
    assert checkpoints(record(tmp_path, scenario(), "--ticks", 300)) == []
