"""Past each of loading's limits there is a refusal that names it."""

import base64
import json
import resource
import zlib

import pytest

from support import tiled
from support.checking import check, only_error
from support.program import SANITIZED, tickfray, write_scenario

IDLE = {"type": "idle"}


def cap_memory():
    if not SANITIZED:
        resource.setrlimit(resource.RLIMIT_AS, (2 * 10**9, 2 * 10**9))


def refusal(*words):
    return tickfray(*words, status=2, preexec_fn=cap_memory).stderr


def numbered(count, make):
    return {f"n{i}": make(i) for i in range(count)}


def subtrees(levels, uses):
    def level(i):
        below = {"type": "subtree", "tree": f"n{i + 1}"}
        return {"type": "parallel", "children": [below] * uses} if i < levels else IDLE

    return {"trees": numbered(levels + 1, level), "types": {"a": {"tree": "n0"}}}


def machine(states):
    return {"machines": {"m": {"initial": "n0", "states": numbered(states, lambda _: {})}}}


EXCESSES = {
    "nesting is deeper than the limit of 256": lambda: "[" * 100_000,
    "nodes in one brain than the limit of 100000": lambda: subtrees(40, 2),
    "levels of nesting in one brain than the limit of 200": lambda: subtrees(500, 1),
    "states in one machine than the limit of 10000": lambda: machine(10_001),
    "params than the limit of 10000": lambda: {"params": numbered(10_001, int)},
    "types than the limit of 10000": lambda: {"types": numbered(10_001, lambda _: {})},
    "places than the limit of 10000": lambda: {
        "map": {"places": numbered(10_001, lambda i: [i, 0])}
    },
    "stats and keys in a type than the limit of 4096": lambda: {
        "types": {"a": {"stats": numbered(4097, int)}}
    },
    "levels of 'extends' than the limit of 64": lambda: {
        "types": numbered(66, lambda i: {"extends": f"n{i - 1}"} if i else {})
    },
    "agents than the limit of 1000000": lambda: {
        "types": {"a": {}},
        "agents": [{"name": name, "type": "a", "count": 600_000} for name in "xy"],
    },
    "over the limit of 67108864 cells": lambda: {"map": {"width": 30_000, "height": 30_000}},
    "longer than the limit of 4096 bytes": lambda: {"stop_when": "1 + " * 1024 + "1 > 0"},
    "nested more than 64 deep": lambda: {"stop_when": "(" * 99 + "true" + ")" * 99},
    "more values than the limit of 8000000": lambda: "[" + "0," * 8_000_000 + "0]",
    "more memory than the limit of 512 MiB": lambda: {
        **subtrees(13, 2),
        "types": numbered(5000, lambda _: {"tree": "n0"}),
    },
    "over the limit of 200 bytes": lambda: {"types": {"a" * 201: {}}},
}


@pytest.mark.parametrize("cause", EXCESSES)
def test_an_excess_is_refused(tmp_path, cause):
    excess = EXCESSES[cause]()
    path = tmp_path / "excess.json"
    path.write_text(excess if isinstance(excess, str) else json.dumps(excess))
    (message,) = refusal("check", path).splitlines()
    assert cause in message


def test_many_agents_with_large_brains_are_refused(tmp_path):
    scenario = {**subtrees(13, 2), "agents": [{"type": "a", "count": 1_000_000}]}
    message = refusal("run", write_scenario(tmp_path, scenario), "--no-record")
    assert "one more of type 'a' would pass the limit of 768 MiB" in message


def test_agents_that_double_in_each_tick_are_stopped(tmp_path):
    breeder = {"body": "fixed", "tree": {"type": "spawn", "agent_type": "a"}}
    scenario = {"types": {"a": breeder}, "agents": [{"type": "a"}]}
    message = refusal("run", write_scenario(tmp_path, scenario), "--no-record")
    assert (
        message == "tickfray: tick 20: a spawn would pass the limit of 1000000 agents in a world\n"
    )


def test_a_flood_of_signals_is_stopped(tmp_path):
    shout = {"type": "signal", "key": "Heard", "to": "self"}
    crier = {"body": "fixed", "blackboard": {"Heard": "agent"}, "tree": shout}
    scenario = {"types": {"a": crier}, "agents": [{"type": "a", "count": 20_000}]}
    message = refusal("run", write_scenario(tmp_path, scenario), "--no-record")
    assert "tick 1: signals would pass the limit of 12000000 changes in a tick" in message


@pytest.mark.parametrize(("side", "cause"), [(4, "too many tiles"), (30_000, "limit")])
def test_a_small_layer_that_decompresses_to_gigabytes_is_refused(tmp_path, side, cause):
    packer = zlib.compressobj()
    start, piece = (packer.compress(bytes(1 << 22)) + packer.flush(zlib.Z_FULL_FLUSH) for _ in "12")
    data = base64.b64encode(start + piece * 900).decode()
    size = {"width": side, "height": side}
    layer = tiled.tile_layer(
        "walls", ["."], **size, data=data, encoding="base64", compression="zlib"
    )
    assert cause in refusal("map", tiled.save(tmp_path / "map.tmx", tiled.tiled_map(4, 4, layer)))


@pytest.mark.parametrize("count", [10_000, 10_001])
def test_no_named_object_of_a_map_is_dropped(tmp_path, count):
    objects = [{"name": f"n{i}", "x": 8, "y": 8, "point": True} for i in range(count)]
    layers = tiled.tile_layer("walls", [".1"]), tiled.object_layer("marks", *objects)
    tiled.save(tmp_path / "map.tmj", tiled.tiled_map(2, 1, *layers))
    agents = [{"type": "a", "at": "n9999"}]
    errors = check(tmp_path, {"map": {"file": "map.tmj"}, "types": {"a": {}}, "agents": agents})
    wanted = ["there are more places and named objects than the limit of 10000"][: count - 10_000]
    assert [error["message"] for error in errors["errors"]] == wanted


def test_many_types_may_each_have_names_of_their_own(tmp_path):
    types = numbered(10_000, lambda i: {"stats": {f"own{i}": i}})
    agents = [{"type": "n7"}, {"type": "n9000"}]
    claim = "agent('n9000').own9000 == 9000 and not is_set(agent('n7').own9000)"
    scenario = {"duration": 0, "types": types, "agents": agents, "expect": [{"at_end": claim}]}
    tickfray("test", write_scenario(tmp_path, scenario), preexec_fn=cap_memory)


def test_a_file_that_is_too_large_is_refused_unread(tmp_path):
    with open(tmp_path / "vast.json", "wb") as file:
        file.truncate(1 << 36)
    assert "limit of 64 MiB" in refusal("check", tmp_path / "vast.json")


def test_includes_that_go_too_deep_are_refused(tmp_path):
    for i in range(40):
        write_scenario(tmp_path, {"include": f"{i + 1}.json"}, f"{i}.json")
    assert "limit of 32" in only_error(tmp_path, {"include": "0.json"})["message"]


def test_a_flood_of_errors_is_cut_short(tmp_path):
    assert len(check(tmp_path, {"agents": [{"type": "none"}] * 5000})["errors"]) == 1000


def test_the_deepest_brain_runs(tmp_path):
    scenario = {**subtrees(99, 1), "agents": [{"type": "a"}], "duration": 0.1}
    tickfray("run", write_scenario(tmp_path, scenario), "--no-record")
