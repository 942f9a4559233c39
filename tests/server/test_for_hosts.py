"""What a game or a planner asks of the server: rollouts, new params, groups, and held motion."""

import json

import pytest

from support.program import Recording, tickfray
from support.server import FIELD, walk

HERD = {
    **FIELD,
    "agents": [
        *FIELD["agents"],
        {"name": "ox", "type": "walker", "count": 11, "at": "random", "team": "herd"},
        {"name": "ox*", "type": "hero", "at": [3, 3]},
    ],
}


def test_forks_with_one_seed_agree_and_with_another_differ(rpc):
    world = rpc.create()
    state = rpc("world.step", world=world, ticks=20)

    def rollout(**params):
        fork = rpc("world.fork", world=world, **params)
        assert fork["hash"] == state["hash"]
        return rpc("world.step", world=fork["world"], ticks=200)["hash"]

    first, again, other = rollout(seed=1), rollout(seed="1"), rollout(seed=str(2**64 - 1))
    assert first == again
    assert len({first, other, rollout()}) == 3


def test_a_fork_seeded_at_tick_0_moves_as_a_world_of_that_seed(rpc):
    seeded = rpc("world.fork", world=rpc.create(), seed=77)["world"]
    ends = [rpc("world.step", world=w, ticks=200)["hash"] for w in (seeded, rpc.create(seed=77))]
    assert ends[0] == ends[1]


def test_a_seeded_fork_is_recorded_and_replays(rpc, root):
    world = rpc.create(record="first.db")
    rpc("world.step", world=world, ticks=30)
    direct = rpc("world.fork", world=world, seed=9)["world"]
    rpc("world.close", world=world)
    fork = rpc("world.fork", recording="first.db", seed=9, record="second.db")["world"]
    end = rpc("world.step", world=fork, ticks=200)
    assert end["hash"] == rpc("world.step", world=direct, ticks=200)["hash"]
    rpc("world.close", world=fork)
    tickfray("replay", root / "second.db")
    assert Recording(root / "second.db").column("select tick from commands") == [31]


def test_a_reset_with_params_is_a_new_world_with_them_and_keeps_its_breakpoints(rpc, root):
    scenario = {**FIELD, "params": {"pace": 2, "line": 5}}
    del scenario["name"]
    (root / "meadow.json").write_text(json.dumps(scenario))
    world = rpc.create("meadow.json", params={"line": 4})
    twin = rpc.create("meadow.json", params={"line": 4, "pace": 5})
    (root / "meadow.json").unlink()
    crossed = {"when": "position.x >= line + pace", "agent": "hero"}
    rpc("world.set_breakpoints", world=world, breakpoints=[crossed])
    rpc("world.step", world=world, ticks=3)
    assert "'pace'" in rpc.refusal(-32002, "world.reset", world=world, params={"pase": 5})
    assert rpc.tick(world) == 3

    for params in {"pace": 5}, None:
        rpc("world.reset", world=world, params=params)
        described = rpc("world.describe", world=world)
        assert (described["scenario"], described["params"]) == ("meadow", {"pace": 5, "line": 4})
        end = rpc("world.step", world=world, ticks=99, commands=[walk(19, 1.5)])
        assert (end["tick"], end["stopped"]["reason"]) == (15, "breakpoint")  # 7.5 at 0.5 a tick
    assert end["hash"] == rpc("world.step", world=twin, ticks=15, commands=[walk(19, 1.5)])["hash"]


@pytest.mark.parametrize(
    ("choice", "names"),
    [
        ({"teams": ["player"]}, {"hero", "ox*"}),
        ({"types": ["walker"]}, {"walker", *(f"ox_{n}" for n in range(1, 12))}),
        ({"agents": ["ox_1?", "w*", "walker"]}, {"ox_10", "ox_11", "walker"}),
        ({"agents": ["ox_[23]", "hero"], "teams": ["player"]}, {"ox_2", "ox_3", "hero", "ox*"}),
        ({"agents": ["ox*"]}, {"ox*"}),
        ({"agents": ["elk*"]}, set()),
        ({"teams": []}, set()),
    ],
)
def test_agents_are_observed_by_team_type_and_pattern(rpc, choice, names):
    world = rpc.create(HERD)
    rpc.send(
        {"jsonrpc": "2.0", "id": 1, "method": "world.observe", "params": {"world": world, **choice}}
    )
    reply = json.loads(rpc.reader.readline(), object_pairs_hook=list)
    assert sorted(name for name, _ in dict(dict(reply)["result"])["agents"]) == sorted(names)
    assert set(rpc("world.step", world=world, observe=choice)["observation"]["agents"]) == names


def test_a_misspelled_team_or_type_is_an_error(rpc):
    world = rpc.create(HERD)
    assert "'walker'" in rpc.refusal(-32602, "world.observe", world=world, types=["walkr"])
    assert "teams[0]" in rpc.refusal(-32602, "world.observe", world=world, teams=["hurd"])
    assert "limit" in rpc.refusal(-32602, "world.observe", world=world, agents=["*"] * 101)


def test_the_records_of_held_motion_are_as_described(rpc):
    jsonschema = pytest.importorskip("jsonschema")
    schemas = rpc("rpc.discover")["components"]["schemas"]
    route = {"type": "fly_route", "waypoints": [[9, 9, 9], [0, 9, 0]], "within": 2}
    jet = {"body": "aircraft", "stats": {"speed": 5, "turn_rate": 90}, "tree": route}
    slow = {**FIELD["types"]["walker"], "stats": {"turn_rate": 40}}
    agents = [*FIELD["agents"], {"type": "jet", "at": [0, 0, 5]}]
    world = rpc.create(
        {**FIELD, "types": {**FIELD["types"], "jet": jet, "walker": slow}, "agents": agents}
    )
    rpc("world.subscribe", world=world, kinds=list(schemas), every_tick=True)
    held = {}
    for tick in range(1, 100):
        seen = rpc("world.step", world=world, observe=True)["observation"]["agents"]
        for record in rpc.hear("world.journal")["records"]:
            if (record["agent"], record["kind"]) not in held:
                jsonschema.validate(
                    record, {**schemas[record["kind"]], "additionalProperties": False}
                )
            held[record["agent"], record["kind"]] = record
        for (name, kind), record in held.items():
            agent, ticks = seen[name], tick - record["tick"]
            if kind == "motion":
                moved = [
                    p + ticks * s for p, s in zip(record["position"], record["step"], strict=True)
                ]
                assert moved == [agent["x"], agent["y"], agent["z"]]
            elif kind == "heading":
                most = ticks * record["step"]
                assert (record["heading"] + max(-most, min(most, record["turn"]))) % 360 == agent[
                    "heading"
                ]
            else:
                keys = ("pitch", "bank") if kind == "attitude" else ("state", "node")
                assert [record[key] for key in keys] == [agent[key] for key in keys]
    assert {kind for _, kind in held} == {"motion", "heading", "attitude", "activity"}
