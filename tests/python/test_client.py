"""The Python package, as a script would use it."""

import concurrent.futures
import pathlib
import sqlite3
import subprocess
import sys

import pytest

import tickfray
from support.program import ROOT, SCENARIOS, tickfray_json
from support.server import FIELD, FOR_EVER, Server, eventually, score, walk


@pytest.fixture
def client():
    with tickfray.start() as started:
        yield started


def test_the_package_needs_only_the_standard_library():
    source = ROOT / "tools" / "python" / "src"
    code = f"import sys; sys.path.append({str(source)!r}); import tickfray"
    subprocess.run([sys.executable, "-I", "-S", "-B", "-c", code], check=True)


def test_a_started_server_steps_to_the_hash_of_run():
    guard = SCENARIOS / "guard.json"
    run = tickfray_json("run", guard, "--no-record", "--seed", 2**63, status=None)
    with tickfray.start(guard) as client, client.create(seed=2**63) as world:
        assert world.step(run["ticks"]).hash == world.hash == run["hash"]


def test_a_world_is_closed_with_its_block_even_after_an_exception(client):
    with pytest.raises(KeyError), client.create(FIELD, record=pathlib.Path("run.db")) as world:
        world.step(observe=True).agents["nobody"]
    assert client.worlds() == []
    world.close()
    with tickfray.Recording("run.db") as run:
        assert run.meta["status"] == "complete"
        assert run.sql("select x from agent_state where agent = ?", "hero") == [(1.5,), (1.5,)]


def test_each_method_reaches_the_server(client):
    world = client.create(FIELD, params={"pace": 10}, record="run.db")
    assert world.describe()["params"] == {"pace": 10}
    assert world.path("hero", (5.5, 1.5)) == [[5.5, 1.5]]
    world.command(walk(5.5, 1.5), score(3))
    world.set_breakpoints({"when": "position.x >= 5.5", "agent": "hero"})
    assert world.step(100).stopped["reason"] == "breakpoint"
    assert world.tick == 4
    assert world.observe(["hero"], ["x"]) == {"hero": {"x": 5.5}}
    assert world.eval({"twice": "2 * Score"}, "hero") == {"twice": 6}
    assert world.sql("select count(*) from commands") == [(2,)]
    assert world.why("walker", 2)["tick"] == 2
    hash_at_4 = world.hash
    assert world.fork().hash == hash_at_4
    world.reset(5)
    assert (world.tick, world.describe()["seed"]) == (0, 5)
    assert client.fork_recording("run.db", 4).hash == hash_at_4


def test_notifications_are_kept_until_they_are_asked_for(client):
    world = client.create(FIELD)
    world.subscribe(["key"], ["hero"])
    world.step(commands=[score(1)])
    world.unsubscribe()
    world.set_breakpoints("tick == 9")
    world.play(1000)
    heard = client.notifications(timeout=60)
    assert next(heard)["params"]["records"][0]["new"] == 1
    assert next(heard)["method"] == "world.stopped"
    assert list(client.notifications(timeout=0)) == []
    world.pause()
    assert world.tick == 9


def test_refusals_are_exceptions_of_their_kind(client):
    world = client.create(FIELD)
    with pytest.raises(tickfray.CommandError, match="did you mean 'Score'") as caught:
        world.step(commands=[score(1), {**score(1), "key": "Scroe"}])
    assert caught.value.data == {"index": 1}
    for kind, attempt in [
        (tickfray.ScenarioError, lambda: client.create({"wrong": 1})),
        (tickfray.FileError, lambda: client.create("../outside.json")),
        (tickfray.InvalidParamsError, lambda: world.eval("1 +")),
        (tickfray.QueryError, lambda: world.sql("select")),
        (tickfray.LimitError, lambda: client.create({"description": "x" * (9 << 20)})),
        (tickfray.UnknownWorldError, lambda: client.batch([("world.step", {"world": 99})])),
    ]:
        with pytest.raises(kind):
            attempt()
    assert world.step().tick == 1


def test_a_timeout_cancels_the_request_and_leaves_the_client_usable(client):
    world = client.create(FIELD)
    with tickfray.connect(port=client.port, token=client.token, timeout=0.2) as hasty:
        with pytest.raises(tickfray.ReplyTimeoutError):
            hasty.call("world.step", world=world.id, ticks=FOR_EVER)
        assert world.step().tick < FOR_EVER
        assert hasty.call("world.eval", world=world.id, expression="1")["value"] == 1


def test_a_started_server_lets_nobody_else_in(client):
    with pytest.raises(tickfray.AuthenticationError):
        tickfray.connect(port=client.port, token="guess")
    with tickfray.connect(port=client.port) as other, pytest.raises(tickfray.AuthenticationError):
        other.worlds()


def test_leaving_a_server_that_was_joined_leaves_it_running(tmp_path):
    with Server(tmp_path) as server:
        with tickfray.connect(port=server.port) as client:
            client.create(FIELD)
        with tickfray.connect(port=server.port) as client:
            (world,) = client.worlds()
            client.call("server.shutdown")
            with pytest.raises(tickfray.ConnectionFailedError):
                world.step()


def test_a_server_that_cannot_start_says_why():
    with pytest.raises(tickfray.StartError, match="TICKFRAY"):
        tickfray.start(program="absent-program")
    with pytest.raises(tickfray.StartError, match=r"absent\.json"):
        tickfray.start("absent.json")


def test_a_started_server_ends_when_its_script_dies():
    script = f"""
import os, tickfray
client = tickfray.start()
client.create({FIELD!r}, record="run.db").step(5)
os._exit(0)
"""
    subprocess.run([sys.executable, "-c", script], check=True)
    eventually(lambda: not pathlib.Path("run.db-wal").exists())
    with tickfray.Recording("run.db") as run:
        assert run.meta["status"] == "complete"


def test_other_files_are_not_opened_as_recordings():
    pathlib.Path("text.db").write_text("words " * 100)
    sqlite3.connect("foreign.db").execute("create table t(x)").connection.close()
    for name in ("absent.db", "text.db", "foreign.db"):
        with pytest.raises(tickfray.RecordingError, match=name):
            tickfray.Recording(name)


def test_a_second_client_can_watch_every_tick_of_a_step_and_cancel_it(client):
    world = client.create(FIELD)
    with tickfray.connect(port=client.port, token=client.token) as second:
        (watched,) = second.worlds()
        watched.subscribe([], every_tick=True)
        with concurrent.futures.ThreadPoolExecutor() as pool:
            stepping = pool.submit(world.step, FOR_EVER)
            first = next(second.notifications(timeout=60))
            watched.cancel()
    assert first["params"]["tick"] == 1
    assert (stepping.result().tick, stepping.result().stopped["reason"]) == (
        watched.tick,
        "cancelled",
    )


def test_a_rollout_has_its_own_seed_and_a_reset_its_own_params(client):
    world = client.create(FIELD, record="run.db")
    ends = [world.fork(seed=seed).step(200).hash for seed in (2**63, 2**63, None)]
    assert ends[0] == ends[1] != ends[2]
    world.reset(params={"pace": 7})
    assert client.fork_recording("run.db", seed=2**63).step(200).hash == ends[0]
    assert world.observe(fields=["stats"], teams=["player"])["hero"]["stats"]["speed"] == 7
    assert list(world.observe(["he*"], types=["walker"])) == ["hero", "walker"]
    assert world.map()["rows"] == ["." * 20] * 10
