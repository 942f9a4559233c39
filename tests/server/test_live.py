"""Real time, subscriptions, and many clients at once."""

import signal
import threading
import time

import pytest

from support.program import Recording, tickfray
from support.server import (
    ENDLESS_QUERY,
    FIELD,
    FOR_EVER,
    PATIENCE,
    Server,
    eventually,
    request,
    score,
)


def begin_endless_step(server, world):
    stepper, watcher = server.connect(), server.connect()
    before = watcher.tick(world)
    stepper.send(request("world.step", "long", world=world, ticks=FOR_EVER - before))
    eventually(lambda: watcher.tick(world) > before)
    return stepper


def test_play_is_never_ahead_of_the_clock_and_makes_up_for_lateness(server, rpc):
    world = rpc.create()
    rate = 10 * 777  # a tick is no whole number of milliseconds
    earliest = time.monotonic()
    rpc("world.play", world=world, speed=777)
    latest = time.monotonic()
    for _ in range(10):
        time.sleep(0.02)
        assert rpc.tick(world) <= (time.monotonic() - earliest) * rate

    server.process.send_signal(signal.SIGSTOP)
    time.sleep(0.2)
    server.process.send_signal(signal.SIGCONT)
    # Play that had lost the pause for good would never get within half of it.
    eventually(lambda: rpc.tick(world) >= (time.monotonic() - latest - 0.1) * rate)


def test_a_paused_world_stands_still_and_a_playing_one_refuses_steps(rpc):
    world = rpc.create()
    rpc("world.play", world=world, speed=1e9)
    assert "world.pause" in rpc.refusal(-32008, "world.step", world=world)
    eventually(lambda: rpc.tick(world) > 100)
    assert rpc("world.list")["worlds"][0]["playing"]
    paused = rpc("world.pause", world=world)
    time.sleep(0.02)
    assert rpc("world.step", world=world)["tick"] == paused["tick"] + 1


def test_a_command_to_a_playing_world_applies_in_the_next_tick_and_replays(rpc, root):
    world = rpc.create(record="run.db")
    rpc("world.play", world=world, speed=200)
    ticks = [rpc("world.command", world=world, commands=[score(n)])["tick"] + 1 for n in range(9)]
    eventually(lambda: rpc.tick(world) >= ticks[-1])
    rpc("world.close", world=world)
    assert Recording(root / "run.db").column("select tick from commands") == ticks
    tickfray("replay", root / "run.db")


def test_a_breakpoint_stops_play_and_tells_the_player(rpc):
    world = rpc.create()
    rpc("world.set_breakpoints", world=world, breakpoints=["tick == 40"])
    rpc("world.play", world=world, speed=1000)
    stopped = rpc.hear("world.stopped")
    assert (stopped["tick"], stopped["stopped"]["reason"]) == (40, "breakpoint")
    assert rpc("world.step", world=world)["tick"] == 41


def test_a_subscriber_hears_the_records_that_it_asked_for(server, rpc):
    world = rpc.create()
    listener = server.connect()
    number = listener("world.subscribe", world=world, kinds=["key"], agents=["hero"])[
        "subscription"
    ]
    rpc("world.step", world=world, ticks=5)
    stepped = rpc("world.step", world=world, commands=[score(4)])
    heard = listener.hear("world.journal")
    (record,) = heard.pop("records")
    assert heard == {"subscription": number, "world": world, "tick": 6, "hash": stepped["hash"]}
    assert (record["kind"], record["agent"], record["new"]) == ("key", "hero", 4)

    assert listener("world.unsubscribe", world=world, subscription=number) == {"ended": 1}
    rpc("world.step", world=world, commands=[score(5)])
    listener("world.list")
    assert listener.heard == []


def test_a_subscriber_hears_of_a_reset_and_of_the_end(server, rpc):
    world = rpc.create()
    listener = server.connect()
    listener("world.subscribe", world=world, kinds=["spawn"])
    rpc("world.reset", world=world)
    rpc("world.close", world=world)
    assert [r["agent"] for r in listener.hear("world.journal")["records"]] == ["hero", "walker"]
    assert listener.hear("world.closed")["world"] == world


def test_a_slow_subscriber_holds_nobody_up_and_is_told_exactly_what_it_missed(server, rpc):
    world, ticks = rpc.create(), 100_000
    sleeper = server.connect(receive_buffer=4096)
    sleeper("world.subscribe", world=world, kinds=[], every_tick=True)
    assert rpc("world.step", world=world, ticks=ticks)["tick"] == ticks
    assert rpc("server.info")["memory_bytes"] < 16 << 20

    expected, gaps = 1, 0
    while expected <= ticks:
        message = sleeper.receive()
        params = message["params"]
        gaps += message["method"] == "world.missed"
        assert params.get("tick", params.get("from_tick")) == expected
        expected = params.get("tick", params.get("to_tick")) + 1
    assert gaps > 0


def test_each_step_of_several_clients_is_exactly_one_step(server, rpc):
    world = rpc.create()
    lines, ticks = [server.connect() for _ in range(4)], []

    def step_often(line):
        ticks.extend([line("world.step", world=world, ticks=500)["tick"] for _ in range(25)])

    threads = [threading.Thread(target=step_often, args=(line,)) for line in lines]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert sorted(ticks) == list(range(500, 50_001, 500))


@pytest.fixture
def patient_server(root):
    with Server(root, "--query-seconds", PATIENCE) as started:
        yield started


def test_long_steps_and_queries_stall_nobody_and_can_be_cancelled(patient_server):
    server, rpc = patient_server, patient_server.connect()
    stepped, queried = rpc.create(), rpc.create(record="run.db")
    stepper = begin_endless_step(server, stepped)
    askers = [server.connect() for _ in range(6)]
    for asker in askers:
        asker.send(request("world.sql", world=queried, query=ENDLESS_QUERY))

    assert rpc("world.step", world=rpc.create())["tick"] == 1
    assert rpc("world.step", world=queried)["tick"] == 1
    assert rpc("world.fork", world=stepped)["tick"] > 0

    for asker in askers:
        asker.send(request("rpc.cancel", 2, id=1))
    assert [asker.reply()["error"]["code"] for asker in askers] == [-32007] * 6
    cancelled = rpc("world.cancel", world=stepped)
    result = stepper.reply()["result"]
    assert (result["tick"], result["stopped"]) == (cancelled["tick"], {"reason": "cancelled"})


def test_a_client_can_cancel_its_own_step_and_replies_keep_their_order(server, rpc):
    world = rpc.create()
    for cancel in (request("rpc.cancel", 2, id="long"), request("world.cancel", 2, world=world)):
        stepper = begin_endless_step(server, world)
        stepper.send(request("world.list", 1), cancel)
        replies = [stepper.reply() for _ in range(3)]
        assert [reply["id"] for reply in replies] == ["long", 1, 2]
        assert replies[0]["result"]["stopped"] == {"reason": "cancelled"}

    endless = request("world.step", "long", world=world, ticks=FOR_EVER // 2)
    rpc.send([endless, request("world.close", world=world)], request("rpc.cancel", id="long"))
    assert rpc.reply()[1]["error"]["code"] == -32007


def test_a_long_batch_of_short_steps_can_be_cancelled(rpc):
    world = rpc.create()
    batch = [request("world.step", n, world=world, ticks=2000) for n in range(5000)]
    rpc.send(batch, request("rpc.cancel", id=0))
    assert rpc.reply()[-1]["error"]["code"] == -32007


def test_pausing_or_closing_ends_another_clients_step(server, rpc):
    world = rpc.create()
    for method in ("world.pause", "world.close"):
        stepper = begin_endless_step(server, world)
        assert rpc(method, world=world)["tick"] == stepper.reply()["result"]["tick"]


def test_a_step_that_waits_for_its_turn_can_be_cancelled(server, rpc):
    world = rpc.create()
    stepper = begin_endless_step(server, world)
    rpc.send(request("world.step", world=world, commands=[score(1)]), request("rpc.cancel", id=1))
    assert rpc.reply()["error"]["code"] == -32007
    stepper.send(request("rpc.cancel", id="long"))
    stepper.reply()
    assert stepper.reply()["result"] == {}
    assert stepper("world.eval", world=world, agent="hero", expression="Score")["value"] == 0


def test_a_client_that_vanishes_mid_step_leaves_the_world_usable(server, rpc):
    world = rpc.create(FIELD)
    begin_endless_step(server, world).close()
    assert rpc("world.step", world=world)["tick"] < FOR_EVER
