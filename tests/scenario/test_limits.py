"""Past each of loading's limits there is a refusal that names it."""

import pytest

from support.checking import check, only_error
from support.program import tickfray, write_scenario

IDLE = {"type": "idle"}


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
    "over the limit of 200 bytes": lambda: {"types": {"a" * 201: {}}},
}


@pytest.mark.parametrize("cause", EXCESSES)
def test_an_excess_is_refused(tmp_path, cause):
    assert cause in only_error(tmp_path, EXCESSES[cause]())["message"]


def test_a_file_that_is_too_large_is_refused_unread(tmp_path):
    with open(tmp_path / "vast.json", "wb") as file:
        file.truncate(1 << 36)
    assert "limit of 64 MiB" in tickfray("check", tmp_path / "vast.json", status=2).stderr


def test_includes_that_go_too_deep_are_refused(tmp_path):
    for i in range(40):
        write_scenario(tmp_path, {"include": f"{i + 1}.json"}, f"{i}.json")
    assert "limit of 32" in only_error(tmp_path, {"include": "0.json"})["message"]


def test_a_flood_of_errors_is_cut_short(tmp_path):
    assert len(check(tmp_path, {"agents": [{"type": "none"}] * 5000})["errors"]) == 1000


def test_the_deepest_brain_runs(tmp_path):
    scenario = {**subtrees(99, 1), "agents": [{"type": "a"}], "duration": 0.1}
    tickfray("run", write_scenario(tmp_path, scenario), "--no-record")
