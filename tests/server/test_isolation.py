"""One world never harms another. Nothing here is timed: a tick of minutes counts as endless."""

import base64
import json
import os
import resource
import subprocess
import zlib

import pytest

from support.program import PROGRAM, SANITIZED, Recording, tickfray
from support.server import FIELD, FOR_EVER, PATIENCE, Server, eventually, request, score, walk

MIB = 1 << 20


def on_cue(tree, **more):
    """A type that does nothing until the hero's Score is 1."""
    cued = {**tree, "decorators": [{"type": "condition", "if": "agent('hero').Score == 1"}]}
    children = [cued, {"type": "succeed"}]
    return {"solid": False, "tree": {"type": "selector", "children": children}, **more}


def field_with(kind, count):
    return {
        **FIELD,
        "metrics": {"score": "agent('hero').Score"},
        "types": {**FIELD["types"], "mob": kind},
        "agents": [*FIELD["agents"], {"type": "mob", "count": count, "at": "random"}],
    }


# In one tick, each of 4,000 takes 1,000 sums over all the others. Each sum needs the one before,
# and each term both agents, so there is no short cut.
SUM = {"type": "set", "key": "Gap", "to": "sum('mob', (distance(other) + Gap) % 1)"}
SUMS = {"type": "sequence", "children": [SUM] * 1000}
GAP = {"Gap": {"type": "number", "initial": 0}}
STORM = field_with(on_cue(SUMS, team="mob", blackboard=GAP), 4000)
BREEDER = field_with(on_cue({"type": "spawn", "agent_type": "mob", "count": 900}), 1)


def processor_time(server):
    with open(f"/proc/{server.process.pid}/stat", encoding="ascii") as stat:
        user, system = stat.read().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def begin_endless_tick(server, world, method="world.step", **params):
    """Returns the connection that waits for it, once it is well under way."""
    line, before = server.connect(), processor_time(server)
    line("world.command", world=world, command=score(1))
    line.send(request(method, world=world, **params))
    eventually(lambda: processor_time(server) > before + 0.1)
    return line


def test_a_world_that_was_quick_holds_nobody_up_with_a_slow_tick(server, rpc):
    storms, small = [rpc.create(STORM) for _ in range(3)], rpc.create()
    for storm in storms:
        rpc("world.step", world=storm, ticks=3)
        rpc("world.step", world=storm)
        begin_endless_tick(server, storm)
    assert rpc("world.step", world=small, ticks=1000)["tick"] == 1000
    assert rpc.create()
    assert [world["tick"] for world in rpc("world.list")["worlds"]][:3] == [4, 4, 4]


def test_replies_are_not_held_back_behind_a_slow_tick(server, rpc):
    storm = rpc.create(STORM)
    rpc("world.step", world=storm, ticks=3)
    rpc.send(
        request("world.step", world=storm), request("world.step", world=storm, commands=[score(1)])
    )
    assert rpc.reply()["result"]["tick"] == 4


def test_a_short_step_passes_any_number_of_long_ones(server, rpc):
    """Served in order of arrival, every one of them would have a slice before the short one."""
    big = rpc.create(field_with({}, 20000))  # too large to be tried on the loop
    first = rpc.create()
    worlds = [rpc("world.fork", world=first)["world"] for _ in range(300)]
    lines = [server.connect() for _ in worlds]
    for line, world in zip(lines, worlds, strict=True):
        line.send(request("world.step", world=world, ticks=FOR_EVER))
    eventually(lambda: all(world["tick"] for world in rpc("world.list")["worlds"][2:]))
    listing = request("world.list")
    before, _, after = rpc.exchange([listing, request("world.step", world=big), listing])
    moved = sum(
        a != b for a, b in zip(*(r["result"]["worlds"] for r in (before, after)), strict=True)
    )
    if SANITIZED:
        pytest.skip("not applicable: under a sanitizer the short step lasts for many slices")
    assert moved < len(worlds) / 2


def test_more_slow_ticks_than_there_are_workers_leave_room_for_a_short_request(server, rpc):
    first = rpc.create(field_with(STORM["types"]["mob"], 500))
    rpc("world.command", world=first, command=score(1))
    worlds = [rpc("world.fork", world=first)["world"] for _ in range(300)]
    lines, before = [server.connect() for _ in worlds], processor_time(server)
    for line, world in zip(lines, worlds, strict=True):
        line.send(request("world.step", world=world))
    eventually(lambda: processor_time(server) > before + 0.3)
    assert rpc.create()
    assert not any(world["tick"] for world in rpc("world.list")["worlds"])


@pytest.mark.parametrize("record", [None, "run.db"])
def test_a_cancelled_tick_is_undone_and_keeps_its_commands(server, rpc, root, record):
    world, twin = rpc.create(STORM, record=record), rpc.create(STORM)
    for each in world, twin:
        rpc("world.step", world=each, ticks=4, commands=[walk(9, 9)])
        state = rpc("world.step", world=each, ticks=3, commands=[score(7)])
    seen = {"agents": ["hero", "walker"]}
    stepper = begin_endless_tick(server, world, observe=seen)
    assert rpc("world.cancel", world=world) == {"world": world, "tick": 7, "hash": state["hash"]}
    result = stepper.reply()["result"]
    assert (result["tick"], result["stopped"]) == (7, {"reason": "cancelled"})
    assert rpc("world.observe", world=world, **seen) == rpc("world.observe", world=twin, **seen)

    assert rpc("world.command", world=world, command=score(2))["queued"] == 2
    ahead = rpc("world.step", world=twin, ticks=30, commands=[score(1), score(2)])
    assert rpc("world.step", world=world, ticks=30)["hash"] == ahead["hash"]
    query = "select * from node_events where agent in ('hero', 'walker') order by tick, seq"
    assert rpc("world.sql", world=world, query=query) == rpc("world.sql", world=twin, query=query)
    if record:
        rpc("world.close", world=world)
        tickfray("replay", root / record)


def test_a_fork_of_a_long_run_is_set_back_to_the_same_tick(root):
    """It has had time to make savepoints, with commands on either side of each."""
    with Server(root, "--max-memory", 16) as server:
        rpc = server.connect()
        world, began = rpc.create(BREEDER), processor_time(server)
        while processor_time(server) < began + 0.3:
            rpc("world.step", world=world, ticks=2000, commands=[walk(rpc.tick(world) % 7 + 1, 1)])
        rpc("world.step", world=world, commands=[score(1)])
        fork = rpc("world.fork", world=world)["world"]
        rpc.refusal(-32005, "world.step", world=fork)
        ends = [rpc("world.step", world=w, ticks=9, commands=[score(0)]) for w in (world, fork)]
        assert ends[0]["hash"] == ends[1]["hash"]


@pytest.mark.parametrize("ending", ["world.pause", "world.close"])
def test_pausing_and_closing_reach_into_a_tick_of_play(server, rpc, ending):
    world = rpc.create(STORM)
    begin_endless_tick(server, world, "world.play", speed=100)
    assert rpc(ending, world=world)["tick"] == 0


def test_sigterm_reaches_into_a_tick_and_the_recording_is_whole(server, rpc, root):
    world = rpc.create(STORM, record="run.db")
    rpc("world.step", world=world, ticks=5, commands=[score(7)])
    stepper = begin_endless_tick(server, world)
    server.process.terminate()
    assert stepper.reply()["result"]["tick"] == 5
    assert server.process.wait(PATIENCE) == 0
    meta = "select value from meta where key = '{}'".format
    run = Recording(root / "run.db")
    assert (run.value(meta("status")), run.value(meta("metrics"))) == ("complete", '{"score":7}')


def test_only_the_world_that_outgrows_the_memory_stops(root):
    with Server(root, "--max-memory", 64) as server:
        rpc = server.connect()
        other, breeder = rpc.create(), rpc.create(BREEDER)
        rpc("world.step", world=breeder, ticks=10)
        message = rpc.refusal(-32005, "world.step", world=breeder, ticks=9, commands=[score(1)])
        assert "--max-memory" in message
        assert "1 tick ran, and the world stands at tick 11" in message
        assert rpc("world.step", world=other, ticks=100, commands=[walk(9, 9)])["tick"] == 100
        assert rpc("world.eval", world=breeder, expression="count('mob')")["value"] == 901
        assert rpc("world.step", world=breeder, commands=[score(0)])["tick"] == 12
        assert SANITIZED or server.resident_bytes(peak=True) < 2 * 64 * MIB


def greedy_requests(root, world):
    """Each is small, or its file is, and would take over 100 MiB for a moment."""
    trees = {"t0": {"type": "wait", "seconds": 1}}
    for level in range(4):
        children = [{"type": "subtree", "tree": f"t{level}"}] * 12
        trees[f"t{level + 1}"] = {"type": "sequence", "children": children}
    (root / "ones.json").write_text(json.dumps({"description": [1] * 1_000_000}))
    (root / "ones.tmx").write_text(f"<map>{'<a/>' * 1_000_000}</map>")
    size = {"width": 4096, "height": 8192}
    data = base64.b64encode(zlib.compress(bytes(4 * 4096 * 8192), 1)).decode()
    layer = {"type": "tilelayer", "encoding": "base64", "compression": "zlib", "data": data, **size}
    level = {"tilewidth": 8, "tileheight": 8, "layers": [layer], **size}
    (root / "bare.tmj").write_text(json.dumps(level))
    for scenario in (
        {"map": {"width": 8192, "height": 8192}},
        {"map": {"file": "ones.tmx"}},
        {"trees": trees, "types": {f"t{i}": {"tree": "t4"} for i in range(100)}},
        {"include": ["ones.json"]},
        "ones.json",
    ):
        yield request("world.create", scenario=scenario)
    stage = {"command": "add_stage", "at": [0, 0], "file": "bare.tmj"}
    yield request("world.command", world=world, command=stage)
    yield request("world.eval", world=world, agent="hero", expression=["Motto"] * 30000)
    yield request("world.step", world=world, until=["tick" + "<1 or tick" * 400 + "<1"] * 1000)
    yield [1] * 1_000_000


def test_what_a_request_takes_for_a_moment_counts_too(root):
    with Server(root, "--max-memory", 16) as server:
        rpc = server.connect()
        world = rpc.create()
        rpc("world.step", world=world, commands=[{**score("x" * 4000), "key": "Motto"}])
        idle = server.resident_bytes()
        for greedy in greedy_requests(root, world):
            error = rpc.exchange(greedy)["error"]
            assert error["code"] == -32005 and "--max-memory" in error["message"], error
            assert SANITIZED or server.resident_bytes(peak=True) < idle + 2 * 16 * MIB, error
        assert rpc("world.step", world=world)["tick"] == 2


def test_small_worlds_go_on_when_forks_have_filled_the_memory(root):
    with Server(root, "--max-memory", 2) as server:
        rpc = server.connect()
        world = rpc.create()
        while "result" in rpc.exchange(request("world.fork", world=world)):
            pass
        for fork in range(world, world + 10):
            rpc("world.step", world=fork, ticks=100, commands=[walk(9, 9)])
        assert rpc("server.info")["memory_bytes"] > 2 * MIB
        rpc("world.reset", world=world)


def test_a_recorded_world_is_charged_for_its_checkpoints(rpc):
    def cost(**params):
        before = rpc("server.info")["memory_bytes"]
        rpc.create(field_with({}, 20000), **params)
        return rpc("server.info")["memory_bytes"] - before

    assert cost(record="run.db") > 1.9 * cost()


@pytest.mark.parametrize("heard", [True, False])
def test_a_reset_after_a_full_disk_either_resets_or_gives_an_error(server, rpc, root, heard):
    world = rpc.create(record="run.db")
    rpc("world.step", world=world, ticks=5)
    rpc("world.sql", world=world, query="select 1")
    resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (1, resource.RLIM_INFINITY))
    if heard:
        rpc.refusal(-32603, "world.step", world=world, ticks=FOR_EVER)
    else:
        assert "was not reset" in rpc.refusal(-32603, "world.reset", world=world)
        assert rpc.tick(world) == 5
    assert rpc("world.reset", world=world)["tick"] == 0
    assert rpc("world.step", world=world)["tick"] == 1


@pytest.mark.parametrize("closed", [[0], [2], [0, 2]])
def test_a_closed_standard_stream_does_no_harm(root, closed):
    with Server(root, preexec_fn=lambda: [os.close(stream) for stream in closed]) as server:
        assert server.connect()("world.list") == {"worlds": []}


def test_a_server_whose_output_is_closed_ends_cleanly(root):
    command = [PROGRAM, "serve", "--port", "0", "--root", root, "--until-eof"]
    subprocess.run(command, input=b"", preexec_fn=lambda: os.close(1), check=True, timeout=PATIENCE)
