"""environment.step, as a client in another language uses it."""

import socket
import struct

import pytest

from support.server import FIELD, FOR_EVER, eventually, request

STAY, WALK = [0], [1]
# The hero walks 0.2 a tick from x = 1.5, and so passes 2 in tick 3.
ENVIRONMENT = {
    "agent": "hero",
    "ticks_per_step": 2,
    "observations": {"tick": "tick", "since": "time_since_hit"},
    "actions": {
        "stay": [],
        "walk": {"when": "tick < 2", "do": {"type": "move_to", "to": [9, 1.5]}},
    },
    "reward": "-tick",
    "terminated": "position.x > 2",
}
TRACK = FIELD | {"environment": ENVIRONMENT}


def test_it_steps_each_world_and_resets_those_that_have_ended(rpc):
    worlds = [rpc.create(TRACK), rpc.create(TRACK)]

    def step(**params):
        return rpc("environment.step", worlds=worlds, actions=[WALK, STAY], **params)["worlds"]

    first = step()[0]
    assert first["observations"] == [[2, float("inf")]]
    assert (first["rewards"], first["masks"], first["ended"]) == ([-2], [[True, False]], False)
    assert [(each["tick"], each["terminated"]) for each in step()] == [(3, [True]), (4, [False])]
    assert [each["tick"] for each in step(moves=["step", "hold"])] == [3, 4]
    assert [each["tick"] for each in step()] == [0, 6]
    step(moves=[None, "reset"], seeds=[None, "18446744073709551615"])
    seeds = [int(rpc("world.describe", world=world)["seed"]) for world in worlds]
    assert seeds == [FIELD["seed"] + 2, 2**64 - 1]


def test_a_request_that_is_refused_moves_no_world(rpc):
    worlds = [rpc.create(TRACK), rpc.create(TRACK)]
    wider = rpc.create(FIELD | {"environment": ENVIRONMENT | {"info": {"hp": "hp"}}})
    for code, cause, params in [
        (-32602, "actions[1][0]", {"actions": [WALK, [2]]}),
        (-32602, "one for each world", {"actions": [WALK]}),
        (-32602, "one for each learner", {"actions": [WALK, []]}),
        (-32602, "needs actions", {"actions": [WALK, None]}),
        (-32602, "step, reset or hold", {"moves": ["step", "wait"]}),
        (-32602, "seeds[0]", {"seeds": ["x", 1]}),
        (-32602, "no `environment`", {"worlds": [worlds[0], rpc.create()]}),
        (-32602, "1 infos", {"worlds": [worlds[0], wider]}),
        (-32001, "no world 99", {"worlds": [worlds[0], 99]}),
    ]:
        params = {"worlds": worlds, "actions": [WALK, WALK]} | params  # noqa: PLW2901
        assert cause in rpc.refusal(code, "environment.step", **params)
    assert [rpc.tick(world) for world in worlds] == [0, 0]
    assert rpc("environment.step", worlds=[]) == {"worlds": []}


def test_a_breakpoint_stops_a_step_short(rpc):
    world = rpc.create(TRACK)
    rpc("world.set_breakpoints", world=world, breakpoints=["tick == 1"])
    (result,) = rpc("environment.step", worlds=[world], actions=[STAY])["worlds"]
    assert (result["stopped"]["reason"], result["observations"][0][0]) == ("breakpoint", 1)


@pytest.mark.parametrize("ending", ["rpc.cancel", "world.cancel", "world.close", "hanging up"])
def test_a_long_step_can_be_ended(server, rpc, ending):
    endless = ENVIRONMENT | {"ticks_per_step": FOR_EVER}
    scenario = FIELD | {"duration": FOR_EVER / 10, "environment": endless}
    worlds, stepper = [rpc.create(scenario), rpc.create(scenario)], server.connect()
    stepper.send(request("environment.step", 7, worlds=worlds, actions=[STAY, STAY]))
    eventually(lambda: all(rpc.tick(world) > 0 for world in worlds))
    if ending == "hanging up":
        stepper.socket.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        stepper.close()
    else:
        if ending == "rpc.cancel":
            stepper.send({"jsonrpc": "2.0", "method": ending, "params": {"id": 7}})
        else:
            rpc(ending, world=worlds[0])
        results = stepper.reply()["result"]["worlds"]
        assert [each["stopped"]["reason"] for each in results] == ["cancelled"] * 2
    assert rpc("world.step", world=worlds[1])["tick"] < FOR_EVER


@pytest.mark.parametrize("options", [{}, {"record": "fork.db"}])
def test_a_learner_who_is_done_stays_so_in_a_fork(rpc, options):
    scenario = {
        "types": {"scout": {}},
        "agents": [{"type": "scout"}, {"type": "scout", "name": "far", "at": [5, 0]}],
        "environment": {
            "agents": "scout",
            "ticks_per_step": 2,
            "observations": {"tick": "tick"},
            "actions": {"wait": []},
            "terminated": "tick == 1 and position.x > 1",
        },
    }
    world = rpc("world.create", scenario=scenario)["world"]
    rpc("environment.step", worlds=[world], actions=[[0, 0]])
    fork = rpc("world.fork", world=world, **options)["world"]
    (result,) = rpc("environment.step", worlds=[fork], actions=[[0, 0]])["worlds"]
    assert (result["terminated"], result["observations"]) == ([False, True], [[4], [1]])
