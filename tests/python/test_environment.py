"""The Gymnasium and PettingZoo environments."""

import contextlib
import json
import pathlib
import re
import shutil
import warnings

import pytest

import tickfray
from support.program import PROGRAM, SANITIZED, SCENARIOS
from support.program import tickfray as program
from support.server import FIELD, score

gymnasium = pytest.importorskip("gymnasium")
environment = pytest.importorskip("tickfray.environment")
np = pytest.importorskip("numpy")
check_env = pytest.importorskip("gymnasium.utils.env_checker").check_env

DODGE = SCENARIOS / "air" / "dodge.json"
ARCHERS = SCENARIOS / "archers.json"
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

# Each scout is hurt by its own throttle, and the third comes only in tick 7.
SCOUTS = {
    "tick_rate": 10,
    "duration": 2,
    "params": {"scouts": 2},
    "types": {"scout": {"team": "blue", "blackboard": {"Throttle": "number"}}},
    "agents": [{"type": "scout", "count": "scouts"}],
    "timeline": [{"tick": 7, "command": "spawn", "type": "scout", "name": "late"}],
    "environment": {
        "agents": "blue",
        "ticks_per_step": 2,
        "observations": {"throttle": {"value": "Throttle", "low": -9, "high": 9}},
        "actions": {
            "wait": [],
            "fall": [{"command": "damage", "amount": 100}],
            "oust": {"when": "tick < 4", "commands": [{"command": "despawn", "agent": "scout_2"}]},
        },
        "controls": {"Throttle": {"low": -1, "high": 1}},
        "reward": "1 - damage_taken",
        "terminated": "not alive",
        "info": {"friends": "count('blue')"},
    },
}
WAIT, FALL, OUST = ({"action": index, "controls": [0.5]} for index in range(3))

in_process = pytest.mark.skipif(SANITIZED, reason="not applicable: Python cannot load the library")


def vector(scenario, count, **options):
    return contextlib.closing(environment.ScenarioVectorEnv(scenario, count, **options))


def assert_same(got, wanted):
    """To the bit, and in type."""
    if isinstance(wanted, dict):
        assert got.keys() == wanted.keys()
        assert_same([got[key] for key in wanted], list(wanted.values()))
    elif isinstance(wanted, np.ndarray) and wanted.dtype != object:
        assert (got.dtype, got.shape, got.tobytes()) == (
            wanted.dtype,
            wanted.shape,
            wanted.tobytes(),
        )
    elif isinstance(wanted, tuple | list | np.ndarray):
        for mine, theirs in zip(got, wanted, strict=True):
            assert_same(mine, theirs)
    else:
        assert (got or None) == (wanted or None)  # Gymnasium pads with None, and we with ""


def play_alike(first, second, steps, **reset):
    """Returns how many episodes ended."""
    assert_same(first.reset(**reset), second.reset(**reset))
    first.action_space.seed(1)
    endings = 0
    for _ in range(steps):
        actions = first.action_space.sample()
        got = first.step(actions)
        assert_same(got, second.step(actions))
        ended = got[2] | got[3]
        endings += ended.sum()
        if ended.any() and first.metadata["autoreset_mode"].value == "Disabled":
            with pytest.raises(gymnasium.error.ResetNeeded):
                first.step(actions)
            assert_same(*(each.reset(options={"reset_mask": ended}) for each in (first, second)))
    return endings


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


@pytest.mark.parametrize("options", [{"record": "taken.db"}, {"params": {"unheard_of": 1}}])
def test_a_reset_that_is_refused_leaves_the_episode_as_it_was(options):
    pathlib.Path("taken.db").write_text("notes")
    with environment.ScenarioEnv(ARCHERS) as env, environment.ScenarioEnv(ARCHERS) as twin:
        for each in (env, twin):
            each.reset(seed=1)
            each.step([1, 1, 1])
        with pytest.raises(tickfray.TickfrayError):
            env.reset(seed=2, options=options)
        assert_same(env.step([2, 2, 2]), twin.step([2, 2, 2]))
        assert env.world.describe()["seed"] == 1


def test_the_vector_form_takes_a_seed_for_each_world():
    with contextlib.closing(environment.ScenarioVectorEnv(CORRIDOR, 2, render_mode=None)) as envs:
        envs.reset(seed=envs.action_space.nvec + 4)
        assert [world.describe()["seed"] for world in envs.worlds] == [7, 7]
        with pytest.raises(ValueError, match="2 worlds"):
            envs.reset(seed=[1])


@pytest.mark.filterwarnings("error")
def test_a_vector_form_that_cannot_start_raises_only_the_cause():
    with pytest.raises(TypeError, match="tickfray view"):
        environment.ScenarioVectorEnv(CORRIDOR, render_mode="human")


@pytest.mark.parametrize("mode", ["NextStep", "SameStep", "Disabled"])
@pytest.mark.parametrize(("scenario", "limit"), [(DODGE, None), (ARCHERS, 25), (SCOUTS, 3)])
def test_the_vector_form_does_as_gymnasiums_own_over_separate_environments(scenario, limit, mode):
    def make(how, **options):
        options |= {"scenario": scenario, "max_episode_steps": limit}
        return contextlib.closing(gymnasium.make_vec("tickfray/Scenario-v0", 3, how, **options))

    with (
        make("vector_entry_point", autoreset_mode=mode) as ours,
        make("sync", vector_kwargs={"autoreset_mode": mode}) as separate,
    ):
        assert play_alike(ours, separate, 70, seed=5) >= 3


@pytest.mark.parametrize("scenario", [DODGE, ARCHERS, SCOUTS])
def test_a_client_gets_the_same_bits_in_one_round_trip_a_step(scenario, monkeypatch):
    with (
        tickfray.start(root=SCENARIOS) as client,
        vector(scenario, 3, client=client) as remote,
        vector(scenario, 3, threads=2) as local,
    ):
        trips, exchange = [], client._connection.exchange
        monkeypatch.setattr(
            client._connection, "exchange", lambda sent: trips.append(1) or exchange(sent)
        )
        assert play_alike(remote, local, 70, seed=2) >= 3
        assert len(trips) == 2 + 70
        assert remote.worlds[2].client is client


@in_process
def test_training_needs_no_server(monkeypatch):
    monkeypatch.setattr("subprocess.Popen", None)
    with vector(CORRIDOR, 2) as envs:
        envs.reset(seed=1, options={"params": {"pace": 1}})
        *_, info = envs.step([WALK, STAY])
        assert [(world.tick, world.hash) for world in envs.worlds] == [(3, h) for h in info["hash"]]


@in_process
def test_the_library_is_found_in_the_lib_of_the_program_or_else_a_server_is_used(
    tmp_path, monkeypatch
):
    for folder in ("bin", "lib"):
        (tmp_path / folder).mkdir()
    monkeypatch.setenv("TICKFRAY", shutil.copy(PROGRAM, tmp_path / "bin"))
    monkeypatch.setattr("tickfray._library._SONAME", "libtickfray-moved.so")
    with pytest.warns(UserWarning, match="slower"), environment.ScenarioEnv(CORRIDOR) as env:
        assert env.reset()[0][0] == 1.5
    shutil.copy(PROGRAM.parent / "libtickfray.so", tmp_path / "lib" / "libtickfray-moved.so")
    monkeypatch.setattr("subprocess.Popen", None)
    with environment.ScenarioEnv(CORRIDOR) as env:
        assert env.reset()[0][0] == 1.5


def test_a_world_can_be_asked_and_commanded_in_the_middle_of_an_episode():
    scored = CORRIDOR | {"environment": CORRIDOR["environment"] | {"reward": "Score"}}
    with environment.ScenarioEnv(scored) as env:
        env.reset(seed=4)
        env.step(WALK)
        assert env.world.observe()["hero"]["x"] == pytest.approx(2.1, abs=1e-3)
        env.world.command(score(7))
        assert env.step(STAY)[1] == 7
        env.reset()
        env.world.command(score(8))
        assert (env.step(STAY)[1], env.world.tick) == (8, 3)


@in_process
def test_worlds_move_to_a_server_whichever_episode_each_is_in():
    with vector(ARCHERS, 40) as moved, vector(ARCHERS, 40) as unmoved:
        options = {"params": {"brute_speed": 3}}
        assert play_alike(moved, unmoved, 150, seed=1, options=options) > 80
        assert moved.worlds[0].describe()["params"]["brute_speed"] == 3
        actions = moved.action_space.sample()
        assert_same(moved.step(actions), unmoved.step(actions))


@in_process
def test_a_scenario_that_changes_under_an_episode_is_noticed(tmp_path):
    (tmp_path / "corridor.json").write_text(json.dumps(CORRIDOR))
    with environment.ScenarioEnv(tmp_path / "corridor.json") as env:
        env.reset()
        env.step(WALK)
        (tmp_path / "corridor.json").write_text(json.dumps(CORRIDOR | {"params": {"pace": 1}}))
        with pytest.raises(tickfray.TickfrayError, match="files have changed"):
            env.world.observe()
        assert env.step(STAY)[4]["tick"] == 6


@pytest.mark.parametrize("remote", [False, True])
def test_params_of_a_reset_hold_from_then_on_for_the_worlds_that_it_resets(remote):
    with contextlib.ExitStack() as stack:
        client = stack.enter_context(tickfray.start()) if remote else None
        envs = stack.enter_context(vector(CORRIDOR, 2, client=client, params={"pace": 1}))
        envs.reset()
        envs.reset(options={"params": {"pace": 3}, "reset_mask": np.array([False, True])})
        with pytest.raises(tickfray.ScenarioError, match="pcae"):
            envs.reset(options={"params": {"pcae": 3}})
        envs.reset()
        assert envs.step([WALK, WALK])[0][:, 0] == pytest.approx([1.8, 2.4], abs=1e-3)
        scouts = stack.enter_context(environment.ScenarioEnv(SCOUTS, client=client))
        with pytest.raises(ValueError, match="learners"):
            scouts.reset(options={"params": {"scouts": 3}})
        assert scouts.reset()[0].shape == (3, 1)


def test_any_seed_that_gymnasium_gives_is_taken(corridor):
    for seed in (gymnasium.utils.seeding.np_random()[1], 1 << 64, (1 << 64) - 1, np.int64(3)):
        assert corridor.reset(seed=seed)[1]["hash"] == corridor.reset(seed=seed)[1]["hash"]
        with vector(ARCHERS, 2) as envs:
            assert len(set(envs.reset(seed=seed)[1]["hash"])) == 2
            assert envs.np_random_seed == seed


def test_the_vector_forms_np_random_decides_unseeded_episodes():
    with vector(ARCHERS, 2) as envs:
        hashes = []
        for seed in (1, 2, 1):
            envs.np_random = np.random.default_rng(seed)
            hashes.append(list(envs.reset()[1]["hash"]))
        assert hashes[0] == hashes[2] != hashes[1]


def test_a_bad_action_moves_no_world_unless_its_world_ignores_it():
    with vector(CORRIDOR, 2) as envs:
        envs.reset()
        for actions in ([STAY, 3], [STAY], [STAY, 1 << 32]):
            with pytest.raises(ValueError, match=r"0 to 2|shape"):
                envs.step(actions)
        assert list(envs.step([LEAVE, STAY])[4]["tick"]) == [1, 3]
        assert list(envs.step([-1, STAY])[4]["tick"]) == [0, 6]


def test_a_closed_environment_refuses_to_step(corridor):
    corridor.close()
    with pytest.raises(tickfray.StateError, match="closed"):
        corridor.step(STAY)


def test_several_learners_are_one_team_to_gymnasium():
    with environment.ScenarioEnv(SCOUTS) as env:
        env.reset()
        seen, reward, terminated, _, info = env.step({"action": [1, 0, 0], "controls": [[-3]] * 3})
        assert (seen.tolist(), reward, terminated) == ([[-1], [-1], [0]], -98, False)
        assert (list(info["rewards"]), list(info["active"])) == ([-99, 1, 0], [False, True, False])
    with gymnasium.make("tickfray/Scenario-v0", scenario=ARCHERS) as env:
        check_env(env.unwrapped)


def test_with_controls_alone_an_action_is_a_box():
    declared = {key: value for key, value in SCOUTS["environment"].items() if key != "actions"}
    with environment.ScenarioEnv(
        SCOUTS | {"environment": declared | {"agents": ["scout_1"]}}
    ) as env:
        assert env.action_space == gymnasium.spaces.Box(-1, 1, (1,))
        env.reset()
        assert list(env.step(np.array([0.25], np.float32))[0]) == [0.25]
        with pytest.raises(ValueError, match="finite"):
            env.step([np.nan])


def test_parallel_learners_come_and_go():
    with environment.ScenarioParallelEnv(SCOUTS) as env:
        seen, infos = env.reset(seed=0, options={"another's": 1})
        assert env.possible_agents == ["scout_1", "scout_2", "late"]
        assert env.agents == list(seen) == list(infos) == ["scout_1", "scout_2"]
        assert env.action_space("late") is env.action_space("late")
        with pytest.raises(ValueError, match="no action for 'scout_2'"):
            env.step({"scout_1": WAIT})
        seen, rewards, terminated, _, infos = env.step({"scout_1": OUST, "scout_2": WAIT})
        assert rewards == {"scout_1": 1, "scout_2": 0}
        assert (terminated, env.agents) == ({"scout_1": False, "scout_2": True}, ["scout_1"])
        assert env.observation_space("scout_1").contains(seen["scout_1"])
        infos = env.step({"scout_1": OUST, "scout_2": WAIT})[4]
        assert (list(infos["scout_1"]["action_mask"]), infos["scout_1"]["friends"]) == (
            [1, 1, 0],
            1,
        )
        _, rewards, _, _, infos = env.step({"scout_1": FALL})
        assert (rewards["scout_1"], env.agents, infos["late"]["tick"]) == (-99, ["late"], 8)
        while env.agents:
            _, _, terminated, truncated, infos = env.step({"late": WAIT})
        assert (terminated, truncated) == ({"late": False}, {"late": True})


def test_an_episode_is_its_choices_and_why_names_them():
    with environment.ScenarioParallelEnv(ARCHERS) as env:
        env.reset(seed=3, options={"record": "episode.db"})
        for _ in range(2):
            infos = env.step(dict.fromkeys(env.agents, env.action_names.index("east")))[4]
    with tickfray.Recording("episode.db") as run:
        chosen = [json.loads(text) for (text,) in run.sql("select command from commands")]
    assert chosen == 2 * [{"command": "choose", "agent": name, "action": "east"} for name in infos]
    assert infos["archer_1"]["hash"] in program("replay", "episode.db").stdout
    assert re.search("east .* by a choose", program("why", "episode.db", "archer_1", 2).stdout)


def test_a_frame_shows_the_walls_and_the_learner_where_they_are():
    scenario = CORRIDOR | {"map": {"rows": ["#" * 20] + ["." * 20] * 9}}
    with environment.ScenarioEnv(scenario, render_mode="rgb_array") as env:
        env.reset(seed=1)
        before = env.render()
        env.step(WALK)
        after = env.render()
    assert (after.shape, after.dtype) == ((480, 640, 3), np.uint8)
    unit = 0.94 * 640 / 20

    def at(frame, x, y):
        return frame[round(240 + (y - 5) * unit), round(320 + (x - 10) * unit)].tolist()

    floor, wall, hero = at(before, 9, 9), at(before, 9, 0.5), at(before, 1.4, 1.5)
    assert len({tuple(floor), tuple(wall), tuple(hero)}) == 3
    assert (at(after, 1.4, 1.5), at(after, 2.0, 1.5)) == (floor, hero)


def test_a_frame_leaves_out_an_agent_that_has_no_body():
    haunted = SCOUTS | {"types": SCOUTS["types"] | {"ghost": {"body": "none"}}}
    scouts = {"type": "scout", "count": 2, "at": [50, 50]}
    frames = []
    for agents in ([scouts], [scouts, {"type": "ghost"}]):
        with environment.ScenarioEnv(haunted | {"agents": agents}, render_mode="rgb_array") as env:
            env.reset(seed=1)
            frames.append(env.render())
    assert_same(*frames)
