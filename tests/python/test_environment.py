"""The Gymnasium environments."""

import contextlib
import warnings

import pytest

import tickfray
from support.program import SCENARIOS
from support.program import tickfray as program
from support.server import FIELD

gymnasium = pytest.importorskip("gymnasium")
environment = pytest.importorskip("tickfray.environment")
check_env = pytest.importorskip("gymnasium.utils.env_checker").check_env

DODGE = SCENARIOS / "air" / "dodge.json"
STAY, WALK, LEAVE = range(3)
# The hero walks 0.2 a tick from x = 1.5, and so passes 3 in tick 8. The duration is 50 ticks.
CORRIDOR = {
    **FIELD,
    "environment": {
        "agent": "hero",
        "ticks_per_step": 3,
        "observations": {
            "x": "position.x",
            "capped": {"value": "tick", "low": 0, "high": 4},
            "alive": "alive",
            "unset": "1 / 0",
        },
        "actions": {
            "stay": [],
            "walk": [{"command": "act", "action": {"type": "move_to", "to": [9.5, 1.5]}}],
            "leave": [{"command": "despawn"}],
        },
        "reward": "-tick",
        "terminated": "position.x > 3",
    },
}


@pytest.fixture
def corridor():
    with environment.ScenarioEnv(CORRIDOR) as env:
        env.reset(seed=0)
        yield env


def test_it_passes_the_checker_of_gymnasium_with_no_warning():
    with gymnasium.make("tickfray/Scenario-v0", scenario=DODGE) as env, warnings.catch_warnings():
        warnings.simplefilter("error")
        check_env(env.unwrapped)


def test_a_step_gives_what_the_scenario_declares(corridor):
    corridor.step(WALK)
    observation, reward, terminated, truncated, info = corridor.step(STAY)
    assert corridor.observation_names == ("x", "capped", "alive", "unset")
    assert list(observation) == pytest.approx([1.5 + 6 * 0.2, 4, 1, 0], abs=1e-3)
    assert (reward, terminated, truncated, info["tick"]) == (-6, False, False, 6)


def test_an_episode_terminates_in_the_very_tick_of_its_condition(corridor):
    *_, (observation, _, terminated, truncated, info) = (corridor.step(WALK) for _ in range(3))
    assert (terminated, truncated, info["tick"]) == (True, False, 8)
    assert observation[0] == pytest.approx(3.1, abs=1e-3)
    with pytest.raises(gymnasium.error.ResetNeeded):
        corridor.step(STAY)


def test_an_episode_is_truncated_at_the_scenarios_duration(corridor):
    steps = [corridor.step(STAY) for _ in range(17)]
    assert [step[2:4] for step in steps] == [(False, False)] * 16 + [(False, True)]
    assert steps[-1][4]["tick"] == 50


def test_an_episode_terminates_when_its_agent_despawns(corridor):
    assert corridor.step(LEAVE)[2:4] == (True, False)
    assert corridor.reset()[0][0] == 1.5


def test_literals_and_infinities_are_values_like_any_other():
    observations = {"since": {"value": "time_since_hit", "low": 0, "high": 9}}
    declared = {**CORRIDOR["environment"], "observations": observations, "reward": 2}
    del declared["terminated"]
    with environment.ScenarioEnv({**FIELD, "environment": declared}) as env:
        assert list(env.reset()[0]) == [9]
        assert env.step(STAY)[1:4] == (2, False, False)


def test_an_action_out_of_range_is_refused(corridor):
    for action in (-1, 3):
        with pytest.raises(ValueError, match="0 to 2"):
            corridor.step(action)


def test_an_episode_can_be_recorded_and_replayed(corridor):
    corridor.reset(options={"record": "episode.db"})
    corridor.step(WALK)
    corridor.close()
    program("replay", "episode.db")


def test_a_scenario_with_no_environment_is_refused_and_leaves_no_world():
    with tickfray.start() as client:
        with pytest.raises(tickfray.TickfrayError, match="no `environment`"):
            environment.ScenarioEnv(FIELD, client=client)
        assert client.worlds() == []


def test_the_vector_form_equals_separate_environments_in_one_round_trip_a_step(monkeypatch):
    def make(mode):
        envs = gymnasium.make_vec("tickfray/Scenario-v0", 3, mode, scenario=DODGE)
        return contextlib.closing(envs)

    with make("vector_entry_point") as ours, make("sync") as separate:
        connection = ours.worlds[0].client._connection
        trips, exchange = [], connection.exchange
        monkeypatch.setattr(connection, "exchange", lambda sent: trips.append(1) or exchange(sent))
        assert (ours.reset(seed=5)[0] == separate.reset(seed=5)[0]).all()
        ours.action_space.seed(1)
        endings = 0
        for _ in range(130):
            actions = ours.action_space.sample()
            *got, got_info = ours.step(actions)
            *wanted, wanted_info = separate.step(actions)
            assert [part.tolist() for part in got] == [part.tolist() for part in wanted]
            assert list(got_info["hash"]) == list(wanted_info["hash"])
            endings += (got[2] | got[3]).sum()
        assert len(trips) == 131
        assert endings >= 6


def test_a_recorded_episode_is_replaced_only_when_asked():
    with contextlib.closing(environment.ScenarioEnv(CORRIDOR, render_mode=None)) as env:
        env.reset(seed=1, options={"record": "episode.db"})
        with pytest.raises(tickfray.FileError, match="overwrite"):
            env.reset(seed=2, options={"record": "episode.db"})
        with pytest.raises(ValueError, match="recrod"):
            env.reset(options={"recrod": "episode.db"})
        env.reset(seed=2, options={"record": "episode.db", "overwrite": True})
    with tickfray.Recording("episode.db") as run:
        assert int(run.meta["seed"]) == 2


def test_the_vector_form_takes_a_seed_for_each_world():
    with contextlib.closing(environment.ScenarioVectorEnv(CORRIDOR, 2, render_mode=None)) as envs:
        envs.reset(seed=envs.action_space.nvec + 4)
        assert [world.describe()["seed"] for world in envs.worlds] == [7, 7]
        with pytest.raises(ValueError, match="2 worlds"):
            envs.reset(seed=[1])


@pytest.mark.filterwarnings("error")
def test_a_vector_form_that_cannot_start_raises_only_the_cause():
    with pytest.raises(TypeError, match="tickfray view"):
        environment.ScenarioVectorEnv(CORRIDOR, render_mode="rgb_array")
