"""The `place` command, and types that are moved by their host."""

import math

import pytest

from support.program import tickfray, write_scenario
from support.server import Server
from support.stage import agent, command, events, node, once, play, state_at

WALLED = {"rows": ["....#....", "....#....", "....#....", "........."]}
FLIGHT = node("fly_route", "Go", waypoints=[[-9, 20, 8]], within=1, then="end")


def hosted(tree=None, **more):
    return {"moved_by": "host", "stats": {"speed": 2}, **({"tree": tree} if tree else {}), **more}


def place(tick, x, y, name="a", **fields):
    return command(tick, "place", name, at=[x, y], **fields)


def go(x, y):
    return once(node("move_to", "Go", to=[x, y]))


@pytest.mark.parametrize("kind", [{}, {"body": "fixed"}, hosted(), hosted(go(8.5, 0.5))])
def test_a_placed_agent_ends_the_tick_there_and_goes_on_through_walls(tmp_path, kind):
    timeline = [place(2, 4.5, 1, heading=-90, velocity=[0, -5]), place(6, 20, 20)]
    run = play(tmp_path, 8, {"actor": kind}, timeline=timeline, map=WALLED)
    poses = [state_at(run, tick, "x, y, heading") for tick in (1, 2, 3, 5, 6, 8)]
    assert poses == [
        (0, 0, 0),
        (4.5, 1, 270),
        (4.5, 0.5, 270),
        (4.5, -0.5, 270),
        *[(20, 20, 270)] * 2,
    ]
    assert events(run, "refused") == []
    tickfray("replay", run.path)


def test_a_walker_that_the_world_moves_walks_on_from_where_it_was_placed(tmp_path):
    walker = {"stats": {"speed": 10}, "tree": go(10, 0)}
    run = play(tmp_path, 12, {"actor": walker}, timeline=[place(2, 10, 5)])
    assert [state_at(run, tick, "x, y") for tick in (1, 2, 3, 7)] == [
        (1, 0),
        (10, 5),
        (10, 4),
        (10, 0),
    ]


@pytest.mark.parametrize("kind", [{}, hosted()])
def test_it_stops_at_the_edge_of_the_world(tmp_path, kind):
    run = play(tmp_path, 6, {"actor": kind}, timeline=[place(1, 1e9 - 25, 0, velocity=[100, 0])])
    assert state_at(run, 6, "x") == 1e9 - 5


def test_nothing_else_moves_or_turns_a_hosted_body(tmp_path):
    types = {
        "actor": hosted(once(node("turn_to", "Turn", target=[0.5, 9]))),
        "jet": hosted(body="aircraft"),
    }
    timeline = [
        command(1, "set_cells", at=[0, 0], walkable=False),
        command(2, "teleport", "a", to=[2, 2]),
    ]
    agents = [agent("a", "actor", 0.5, 0.5), agent("j", "jet", 1, 1)]
    expect = [
        {"at_end": "agent('a').desired_heading == 90"},
        {"at_end": "abs(agent('j').desired_velocity.x - 2) < 0.001"},
    ]
    run = play(tmp_path, 5, types, agents, timeline, map=WALLED, expect=expect)
    assert [state_at(run, 5, "x, y, heading", name) for name in "aj"] == [(0.5, 0.5, 0), (1, 1, 0)]
    assert "use 'place'" in run.value("select data from events where kind = 'refused'")
    tickfray("test", tmp_path / "scenario.json")


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"agent": "a"}, "'at'"),
        ({"at": [0, 0]}, "'agent'"),
        ({"agent": "a", "at": [0, 0], "velocity": [2e6, 0]}, "at most 1000000"),
        ({"agent": "a", "at": "random"}, "only a new agent"),
        ({"packed": "BAAA"}, "not placements"),
        ({"packed": "BAAA", "at": [0, 0]}, "not both"),
    ],
)
def test_a_bad_placement_is_refused_at_load(tmp_path, fields, words):
    timeline = [{"tick": 1, "command": "place", **fields}]
    scenario = {"types": {"t": {}}, "agents": [agent("a", "t")], "timeline": timeline}
    assert (
        words in tickfray("run", write_scenario(tmp_path, scenario), "--no-record", status=2).stderr
    )


def follow(folder, kind, start, ticks, physics, **parts):
    """A host at ten ticks a second. Yields the position and the running leaf after each tick."""
    scenario = {"tick_rate": 10, "types": {"t": kind}, "agents": [agent("a", "t", *start)], **parts}
    fields = {"fields": ["node", "desired_velocity", "desired_heading"]}
    with Server(folder) as server:
        rpc = server.connect()
        world, at, wish = rpc.create(scenario), [*start, 0], {}
        for tick in range(ticks):
            placed = {"command": "place", "agent": "a", "at": at, **wish}
            seen = rpc("world.step", world=world, commands=[placed], observe=fields)
            seen = seen["observation"]["agents"]["a"]
            wish = {"velocity": seen["desired_velocity"], "heading": seen["desired_heading"]}
            at = physics(tick, [p + v / 10 for p, v in zip(at, wish["velocity"], strict=True)])
            yield at, seen["node"]


@pytest.mark.parametrize(
    ("kind", "parts"),
    [
        ({"stats": {"speed": 2}, "tree": go(7.5, 0.5)}, {"map": WALLED}),
        ({"body": "aircraft", "stats": {"speed": 5, "turn_rate": 90}, "tree": once(FLIGHT)}, {}),
    ],
)
def test_a_host_that_obeys_takes_the_way_that_the_world_would(tmp_path, kind, parts):
    run = play(tmp_path, 70, {"actor": kind}, [agent("a", "actor", 0.5, 0.5)], **parts)
    trip = follow(tmp_path, {**kind, "moved_by": "host"}, (0.5, 0.5), 70, lambda _, at: at, **parts)
    for tick, (at, leaf) in enumerate(trip, 1):
        assert math.dist(at, state_at(run, tick, "x, y, z")) < 0.05, tick
        assert leaf == state_at(run, tick, "node")
    assert leaf == "After"


@pytest.mark.parametrize("thrown_to", [[3.5, 0.5, 0], [4.2, 1.5, 0], [-0.3, 1.5, 0]])
@pytest.mark.parametrize("when", [0, 30])
def test_one_thrown_off_its_way_into_a_wall_or_off_the_map_still_gets_there(
    tmp_path, thrown_to, when
):
    def physics(tick, at):
        return thrown_to if tick == when else at

    tree = once(node("wait", "Wait", seconds=0.2), node("move_to", "Go", to=[7.5, 0.5]))
    trip = list(follow(tmp_path, hosted(tree), (0.5, 0.5), 110, physics, map=WALLED))
    assert trip[-1] == (pytest.approx([7.5, 0.5, 0], abs=2**-16), "After")
    assert not any(4 < x < 5 and y < 3 for (x, y, _), _ in trip[when + 6 :])


def test_those_who_rest_see_a_placed_agent_come(tmp_path):
    near = {"type": "condition", "if": "distance(agent('a')) < 3", "aborts": "both"}
    tree = node("selector", "Root", node("idle", "Alert", decorators=[near]), node("idle", "Rest"))
    types = {"actor": hosted(), "watcher": {"tree": tree}}
    agents = [agent("a", "actor", 10), agent("w", "watcher"), agent("far", "watcher", -50)]
    steps = [place(tick, 10 - tick / 2, 0) for tick in range(1, 20)]
    run = play(tmp_path, 22, types, agents, [*steps, place(21, -49, 0)])
    query = "select agent, min(tick) from agent_state where node = 'Alert' group by 1 order by 2"
    assert run.rows(query) == [("w", 15), ("far", 21)]
