"""A large world is stored otherwise, and reads the same. Its oracle is the same run with no
bystanders, who change nothing for the others."""

import pytest

from support.program import Recording, tickfray_json
from support.server import Server
from support.stage import agent, assign, command, keys, node, wait

TICKS, LARGE = 200, 20_000
WATCHED = "agent not glob 'stone*' and agent not glob 'clock*'"


def scenario(stones):
    """Walkers jostle, a tower follows one, a jet flies too fast for steps, and moths come and go.
    The clocks write enough to fill a layer."""
    pick = node("find_point", "Pick", key="Goal", around="point(5, 5)", radius=3)
    wander = node("sequence", "Wander", pick, node("move_to", "Go", to="Goal"))
    hatch = node("sequence", "Hatch", node("spawn", "Lay", agent_type="moth"), wait("Rest", 0.3))
    flit = node("sequence", "Flit", pick, wait("Sit", 0.7), node("despawn", "Die"))
    follow = node("turn_to", "Follow", target="agent('walker_1')", speed=2)
    fly = node("fly_route", "Fly", waypoints=[[3000, -4000, 900]])
    return {
        "tick_rate": 60,
        "duration": 10,
        "types": {
            "walker": {"blackboard": {"Goal": "point"}, "tree": wander},
            "moth": {"blackboard": {"Goal": "point"}, "tree": flit},
            "nest": {"body": "fixed", "tree": hatch},
            "tower": {"body": "fixed", "tree": follow},
            "jet": {"body": "aircraft", "tree": fly},
            "clock": {"body": "none", "blackboard": keys(Now=0), "tree": assign("Now", "tick")},
            "stone": {"body": "none"},
        },
        "agents": [
            *(agent(f"walker_{i}", "walker", 3 + i % 4, 3 + i // 4) for i in range(12)),
            agent("nest", "nest", -4, -4),
            agent("tower", "tower", 12, 5),
            {"name": "jet", "type": "jet", "at": [0, 0, 500]},
            {"name": "clock", "type": "clock", "count": 300 if stones else 1},
            {"name": "stone", "type": "stone", "count": stones + 1},
        ],
        "timeline": [command(70, "damage", "tower", amount=5)],
    }


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    root = tmp_path_factory.mktemp("large")
    with Server(root) as server:
        rpc = server.connect()
        for name, stones in (("small.db", 0), ("large.db", LARGE)):
            world = rpc.create(scenario(stones), record=name)
            for ticks in (5, 25, 30, 7, 33, 50, 50):
                rpc("world.step", world=world, ticks=ticks)
                rpc("world.sql", world=world, query="select 1")  # which commits
            rpc("world.close", world=world)
    return Recording(root / "small.db"), Recording(root / "large.db")


def test_only_the_large_one_has_layers_and_steps(runs):
    small, large = runs
    facts = [
        "select count(*) - 2 from raw_layers",
        "select count(times) from raw_motions",
        "select count(turns) from raw_headings",
    ]
    assert [small.value(query) for query in facts] == [0, 0, 0]
    assert min(large.value(query) for query in facts) >= 3


def test_the_jet_climbs_and_banks(runs):
    flown = "select max(z) > 500, max(abs(bank)) > 0 from agent_state where agent = 'jet'"
    assert runs[1].rows(flown) == [(1, 1)]


@pytest.mark.parametrize("view", ["agent_state", "blackboard"])
def test_every_cell_is_the_same_by_the_views_and_without_them(runs, view):
    small, large = runs
    query = (
        f"with a as materialized (select agent from agents where {WATCHED}) "
        f"select v.* from a cross join {view} v on v.agent = a.agent"
    )
    wanted = set(small.rows(query))
    assert len(wanted) > 12 * TICKS
    assert set(large.rows(query)) == wanted
    assert set(map(tuple, tickfray_json("sql", large.path, query)["rows"])) == wanted
    plan = tickfray_json("sql", large.path, f"explain query plan {query}")
    assert "VIRTUAL TABLE" in str(plan)
    for tick in (29, 31, 67, 127, 160):  # one tick alone is read in another way
        one = tickfray_json("sql", large.path, f"{query} and tick = {tick}")["rows"]
        assert set(map(tuple, one)) == {row for row in wanted if row[0] == tick}


@pytest.mark.parametrize("track", ["motions", "headings", "climbs", "attitudes", "activities"])
def test_the_tracks_are_the_same_and_in_the_same_order(runs, track):
    small, large = (run.rows(f"select * from track_{track} where {WATCHED}") for run in runs)
    assert small and large == small


def test_it_replays_row_for_row(runs):
    assert tickfray_json("replay", runs[1].path, "--to", 70)["same"]
