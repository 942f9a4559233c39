"""Gymnasium and PettingZoo environments whose observations, actions and reward a scenario declares.

Importing this registers the id "tickfray/Scenario-v0". It needs the package's `gymnasium` extra.
"""

import copy
import difflib
import operator
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from tickfray._arrays import Layout, Move
from tickfray._connection import Json
from tickfray._picture import Camera
from tickfray._worlds import Source, Worlds
from tickfray.client import Client

if TYPE_CHECKING:
    ParallelEnv = object
else:
    try:
        from pettingzoo import ParallelEnv
    except ImportError:
        ParallelEnv = object

Observation = NDArray[np.float32]
Frame = NDArray[np.uint8]

_DRAWN_SEEDS, _WORLD_SEEDS = 1 << 53, 1 << 64
_RENDER_MODES = ["rgb_array"]
_OPTIONS = ("record", "overwrite", "params")


def _check_render_mode(render_mode: str | None) -> None:
    # Training libraries try a mode, and on a TypeError go on without one.
    if render_mode is not None and render_mode not in _RENDER_MODES:
        raise TypeError(
            "the only render_mode is 'rgb_array'; or record an episode, and use `tickfray view`"
        )


def _check_options(options: Json, known: Sequence[str]) -> None:
    if unknown := options.keys() - set(known):
        raise ValueError(f"unknown option {min(unknown)!r}; there are {', '.join(known)}")


def _world_seed(seed: int | None, generator: np.random.Generator) -> int:
    return int(generator.integers(_DRAWN_SEEDS)) if seed is None else seed % _WORLD_SEEDS


def _seed_stream(generator: np.random.Generator) -> Iterator[int]:
    """The seeds that `_world_seed` would draw one by one, which is slower."""
    while True:
        yield from generator.integers(_DRAWN_SEEDS, size=32).tolist()


def _whole(seed: int | None) -> int | None:
    return None if seed is None else operator.index(seed)


def _need_reset() -> gymnasium.error.ResetNeeded:
    return gymnasium.error.ResetNeeded("no episode is under way: call reset()")


def _spaces_of(layout: Layout, rows: tuple[int, ...]) -> tuple[spaces.Box, spaces.Space[Any]]:
    """The spaces of observations and of actions, of one learner or with `rows` of several."""
    observations, controls = (
        spaces.Box(np.tile(each.low, (*rows, 1)), np.tile(each.high, (*rows, 1)))
        for each in (layout.observations, layout.controls)
    )
    if not layout.actions:
        return observations, controls
    count = len(layout.actions)
    actions: spaces.Space[Any]
    actions = spaces.MultiDiscrete(np.full(rows, count)) if rows else spaces.Discrete(count)
    if not layout.controls.names:
        return observations, actions
    return observations, spaces.Dict({"action": actions, "controls": controls})


def _give(worlds: Worlds, where: Any, given: Any) -> None:
    """Checks an element of an action space, and puts it in those rows of the worlds' arrays."""
    layout, arrays = worlds.layout, worlds.arrays
    both = bool(layout.actions and layout.controls.names)
    if both and not (isinstance(given, Mapping) and given.keys() == {"action", "controls"}):
        raise ValueError("an action is a dict with 'action' and 'controls'")
    if layout.actions:
        actions = _shaped(given["action"] if both else given, arrays.actions[where], "actions")
        valid = (actions >= 0) & (actions < len(layout.actions))
        if not valid.all():
            raise ValueError(
                f"action {actions[~valid][0]} is not one of 0 to {len(layout.actions) - 1}"
            )
        arrays.actions[where] = actions
    if layout.controls.names:
        controls = _shaped(given["controls"] if both else given, arrays.controls[where], "controls")
        if not np.isfinite(controls).all():
            raise ValueError("a control is not finite")
        arrays.controls[where] = controls


def _shaped(given: Any, like: NDArray[Any], what: str) -> NDArray[Any]:
    array = np.asarray(given)
    if array.shape != like.shape and array.squeeze().shape != like.squeeze().shape:
        raise ValueError(f"expected {what} of shape {like.squeeze().shape}, not {array.shape}")
    return array.reshape(like.shape)


class _Teams:
    """The worlds as Gymnasium sees them: all the learners of a world act as one.

    Where there are several, observations, actions and info have a row for each.
    """

    def __init__(self, worlds: Worlds) -> None:
        self._worlds = worlds
        count = len(worlds.layout.learners)
        self._several = count > 1
        self._rows = slice(None) if self._several else 0
        self.spaces = _spaces_of(worlds.layout, (count,) if self._several else ())

    def observations(self) -> Observation:
        return self._worlds.arrays.observations[:, self._rows].copy()

    def outcomes(self) -> tuple[NDArray[np.float64], NDArray[np.bool_], NDArray[np.bool_]]:
        arrays = self._worlds.arrays
        if not self._several:
            return (
                arrays.rewards[:, 0].copy(),
                arrays.terminated[:, 0].copy(),
                arrays.truncated[:, 0].copy(),
            )
        truncated = np.logical_or.reduce(arrays.truncated, axis=1)
        return arrays.rewards.sum(axis=1), arrays.ended & ~truncated, truncated

    def columns(self) -> Json:
        """What `info` has but for the tick and the hash, each with a row for each world."""
        layout, arrays = self._worlds.layout, self._worlds.arrays
        found: Json = {
            name: arrays.infos[:, self._rows, i].copy() for i, name in enumerate(layout.infos)
        }
        if layout.actions:
            found["action_mask"] = arrays.masks[:, self._rows].copy()
        if self._several:
            found |= {"rewards": arrays.rewards.copy(), "active": arrays.active.copy()}
        return found


def _step(worlds: Worlds) -> None:
    worlds.arrays.moves[0] = Move.STEP
    worlds.move()


class ScenarioEnv(gymnasium.Env[Observation, Any]):
    """One world of a scenario that has an `environment`.

    It runs in this process, unless it is given a `client`. A seed given to `reset` is the world's.
    Of its `options`, `record` names a file for that episode, `overwrite` lets it replace a
    recording, and `params` hold from then on.
    """

    metadata = {"render_modes": _RENDER_MODES, "render_fps": 30}  # noqa: RUF012

    def __init__(
        self,
        scenario: Source,
        *,
        params: Mapping[str, Any] | None = None,
        client: Client | None = None,
        render_mode: str | None = None,
    ) -> None:
        _check_render_mode(render_mode)
        self._worlds = Worlds(scenario, 1, params, client)
        self._teams = _Teams(self._worlds)
        self._camera = Camera()
        self._under_way = False
        layout = self._worlds.layout
        self.render_mode = render_mode
        self.metadata = self.metadata | {"render_fps": layout.steps_per_second}
        (self.world,) = self._worlds.handles
        self.learner_names, self.control_names = layout.learners, layout.controls.names
        self.observation_names, self.action_names = layout.observations.names, layout.actions
        self.observation_space, self.action_space = self._teams.spaces

    def reset(
        self, *, seed: int | None = None, options: Json | None = None
    ) -> tuple[Observation, Json]:
        """Begins an episode."""
        _check_options(options or {}, _OPTIONS)
        super().reset(seed=_whole(seed))
        self._worlds.reset({0: _world_seed(_whole(seed), self.np_random)}, options or {})
        self._under_way = True
        return self._teams.observations()[0], self._info()

    def step(self, action: Any) -> tuple[Observation, float, bool, bool, Json]:
        """Takes the action, and steps `ticks_per_step` ticks or to the episode's end."""
        if not self._under_way:
            raise _need_reset()
        _give(self._worlds, 0, action)
        _step(self._worlds)
        rewards, terminations, truncations = self._teams.outcomes()
        reward, terminated, truncated = rewards.item(), terminations.item(), truncations.item()
        self._under_way = not (terminated or truncated)
        return self._teams.observations()[0], reward, terminated, truncated, self._info()

    def action_masks(self) -> NDArray[np.bool_]:
        """The mask, as sb3-contrib's MaskablePPO asks for it."""
        return self._worlds.arrays.masks.ravel().astype(np.bool_)

    def render(self) -> Any:
        """The world from above, in RGB; or None if there is no `render_mode`."""
        if self.render_mode is None:
            return None
        return self._camera.shoot(self._worlds.served(for_good=False)[0], self.learner_names)

    def close(self) -> None:
        """Frees the world, and completes its recording."""
        self._worlds.close()

    def _info(self) -> Json:
        columns = self._teams.columns().items()
        found = {name: rows[0] if rows.ndim > 1 else rows.item() for name, rows in columns}
        return {"tick": self.world.tick, "hash": self.world.hash, **found}


class ScenarioVectorEnv(VectorEnv[Observation, Any, NDArray[Any]]):
    """Many `ScenarioEnv`s, all stepped in one call: on `threads`, or with a `client` in one trip.

    By default, a world whose episode has ended is reset by the next step, which ignores its action.
    """

    metadata = ScenarioEnv.metadata | {"autoreset_mode": AutoresetMode.NEXT_STEP}
    closed = True  # until it has worlds, since Gymnasium closes even one that failed to start

    def __init__(
        self,
        scenario: Source,
        num_envs: int = 1,
        *,
        params: Mapping[str, Any] | None = None,
        client: Client | None = None,
        render_mode: str | None = None,
        max_episode_steps: int | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        threads: int | None = None,
    ) -> None:
        _check_render_mode(render_mode)
        counts = {"num_envs": num_envs, "max_episode_steps": max_episode_steps, "threads": threads}
        for name, count in counts.items():
            if count is not None and count < 1:
                raise ValueError(f"{name} must be at least 1")
        self.autoreset_mode = AutoresetMode(autoreset_mode)
        self._worlds = Worlds(scenario, operator.index(num_envs), params, client, threads)
        self.closed = False
        self._teams = _Teams(self._worlds)
        self._cameras = [Camera() for _ in range(num_envs)]
        self._streams: dict[int, Iterator[int]] = {}  # each world's seeds to come
        self._streams_from: np.random.Generator | None = None
        self._begun = np.zeros(num_envs, np.bool_)
        self._ended = np.zeros(num_envs, np.bool_)
        self._all = np.ones(num_envs, np.bool_)
        self._steps = np.zeros(num_envs, np.int64)
        layout = self._worlds.layout
        self.num_envs = num_envs
        self.max_episode_steps = max_episode_steps
        self.render_mode = render_mode
        self.metadata = self.metadata | {
            "autoreset_mode": self.autoreset_mode,
            "render_fps": layout.steps_per_second,
        }
        self.worlds = self._worlds.handles
        self.learner_names, self.control_names = layout.learners, layout.controls.names
        self.observation_names, self.action_names = layout.observations.names, layout.actions
        self.single_observation_space, self.single_action_space = self._teams.spaces
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: Json | None = None
    ) -> tuple[Observation, Json]:
        """Begins an episode in every world, or in those of the option `reset_mask`.

        World i gets `seed + i`, or the i-th of a list. The option `params` holds from then on.
        """
        options = dict(options or {})
        _check_options(options, ("reset_mask", "params"))
        mask = np.asarray(options.pop("reset_mask", self._all))
        if mask.shape != (self.num_envs,) or mask.dtype != np.bool_ or not mask.any():
            raise ValueError(f"reset_mask must be {self.num_envs} bools, and not all false")
        indexes = np.flatnonzero(mask).tolist()
        seeds = self._spread(seed)
        self._worlds.reset({i: self._choose_seed(i, seeds[i]) for i in indexes}, options)
        self._begun[mask], self._ended[mask], self._steps[mask] = True, False, 0
        return self._teams.observations(), self._infos(mask)

    def step(
        self, actions: Any
    ) -> tuple[Observation, NDArray[Any], NDArray[Any], NDArray[Any], Json]:
        """Gives each world its action."""
        restarting = self._ended
        if not self._begun.all() or (
            self.autoreset_mode == AutoresetMode.DISABLED and restarting.any()
        ):
            raise _need_reset()
        self._give(actions, restarting)
        self._move(restarting, Move.STEP)
        rewards, terminated, truncated = self._teams.outcomes()
        infos = self._infos(self._all)
        if self.max_episode_steps is not None:
            self._steps = np.where(restarting, 0, self._steps + 1)
            truncated |= self._steps >= self.max_episode_steps
        self._ended = terminated | truncated
        if self.autoreset_mode == AutoresetMode.SAME_STEP and self._ended.any():
            infos = self._restart_at_once()
        return self._teams.observations(), rewards, terminated, truncated, infos

    def render(self) -> Any:
        """Each world from above, in RGB; or None if there is no `render_mode`."""
        if self.render_mode is None:
            return None
        pairs = zip(self._cameras, self._worlds.served(for_good=False), strict=True)
        return tuple(camera.shoot(world, self.learner_names) for camera, world in pairs)

    def close_extras(self, **_: Any) -> None:
        """Frees the worlds."""
        self._worlds.close()

    def _spread(self, seed: int | Sequence[int | None] | None) -> list[int | None]:
        if isinstance(seed, Iterable):
            seeds = [_whole(each) for each in seed]
            if len(seeds) != self.num_envs:
                raise ValueError(f"there are {self.num_envs} worlds, but {len(seeds)} seeds")
            return seeds
        if seed is None:
            return [None] * self.num_envs
        super().reset(seed=_whole(seed))
        self._streams_from = self.np_random
        return [int(seed) + index for index in range(self.num_envs)]

    def _choose_seed(self, index: int, seed: int | None) -> int:
        """As a `ScenarioEnv` would, whose generator came from `np_random` if it had no seed."""
        if self._streams_from is not self.np_random:  # the user has set it
            self._streams, self._streams_from = {}, self.np_random
        if seed is not None or index not in self._streams:
            source = int(self.np_random.integers(_DRAWN_SEEDS)) if seed is None else seed
            self._streams[index] = _seed_stream(np.random.default_rng(source))
        return next(self._streams[index]) if seed is None else seed % _WORLD_SEEDS

    def _give(self, actions: Any, ignored: NDArray[np.bool_]) -> None:
        try:
            _give(self._worlds, slice(None), actions)
        except ValueError:
            parts = actions.values() if isinstance(actions, Mapping) else [actions]
            if not ignored.any() or any(np.shape(part)[:1] != ignored.shape for part in parts):
                raise
            if isinstance(actions, Mapping):
                wanted = {name: np.asarray(part)[~ignored] for name, part in actions.items()}
                _give(self._worlds, ~ignored, wanted)
            else:
                _give(self._worlds, ~ignored, np.asarray(actions)[~ignored])

    def _move(self, restarting: NDArray[np.bool_], otherwise: Move) -> None:
        moves, seeds = self._worlds.arrays.moves, self._worlds.arrays.seeds
        moves.fill(otherwise)
        for index in restarting.nonzero()[0].tolist():
            seeds[index] = self._choose_seed(index, None)
            moves[index] = Move.RESET
        self._worlds.move()

    def _restart_at_once(self) -> Json:
        ended, self._ended = self._ended, ~self._all
        last = np.full(self.num_envs, None, object)
        observations, final = self._teams.observations(), self._infos(ended)
        for index in ended.nonzero()[0]:
            last[index] = observations[index]
        self._move(ended, Move.HOLD)
        self._steps[ended] = 0
        finals = {"final_obs": last, "_final_obs": ended, "final_info": final}
        return self._infos(self._all) | finals | {"_final_info": ended.copy()}

    def _infos(self, mask: NDArray[np.bool_]) -> Json:
        arrays = self._worlds.arrays
        infos = {"tick": arrays.ticks.copy(), "hash": arrays.hash_texts(), **self._teams.columns()}
        if mask is not self._all:
            for rows in infos.values():
                rows[~mask] = rows.dtype.type()
        return infos | {f"_{name}": mask.copy() for name in infos}


class ScenarioParallelEnv(ParallelEnv):
    """One world with several learners, by PettingZoo's parallel API, which need not be installed.

    Its arguments, and those of `reset`, are as for a `ScenarioEnv`.
    """

    metadata: Json = ScenarioEnv.metadata | {"name": "tickfray_scenario_v0"}

    def __init__(
        self,
        scenario: Source,
        *,
        params: Mapping[str, Any] | None = None,
        client: Client | None = None,
        render_mode: str | None = None,
    ) -> None:
        _check_render_mode(render_mode)
        self._worlds = Worlds(scenario, 1, params, client)
        self._camera = Camera()
        layout = self._worlds.layout
        self._indexes = {name: index for index, name in enumerate(layout.learners)}
        self.render_mode = render_mode
        self.metadata = self.metadata | {"render_fps": layout.steps_per_second}
        self.np_random = np.random.default_rng()
        (self.world,) = self._worlds.handles
        self.possible_agents = list(layout.learners)
        self.agents: list[str] = []
        self.observation_names, self.action_names = layout.observations.names, layout.actions
        self.control_names = layout.controls.names
        observations, actions = _spaces_of(layout, ())
        self.observation_spaces = {name: copy.deepcopy(observations) for name in layout.learners}
        self.action_spaces = {name: copy.deepcopy(actions) for name in layout.learners}
        self.state_space = _spaces_of(layout, (len(layout.learners),))[0]

    def __enter__(self) -> "ScenarioParallelEnv":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    @property
    def unwrapped(self) -> "ScenarioParallelEnv":
        return self

    @property
    def num_agents(self) -> int:
        return len(self.agents)

    @property
    def max_num_agents(self) -> int:
        return len(self.possible_agents)

    def observation_space(self, agent: str) -> spaces.Box:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def reset(
        self, seed: int | None = None, options: Json | None = None
    ) -> tuple[dict[str, Observation], dict[str, Json]]:
        """Begins an episode. As PettingZoo asks, options that are not like ours are ignored."""
        options = {
            name: value
            for name, value in (options or {}).items()
            if difflib.get_close_matches(str(name), _OPTIONS)
        }
        _check_options(options, _OPTIONS)
        if seed is not None:
            self.np_random = np.random.default_rng(seed)
        self._worlds.reset({0: _world_seed(_whole(seed), self.np_random)}, options)
        self._find_agents()
        return self._observations(self.agents), self._infos(self.agents)

    def step(
        self, actions: Mapping[str, Any]
    ) -> tuple[
        dict[str, Observation], dict[str, float], dict[str, bool], dict[str, bool], dict[str, Json]
    ]:
        """Takes the action of each of `agents`. That of one who has gone is skipped."""
        if not self.agents:
            raise _need_reset()
        if strangers := actions.keys() - self._indexes.keys():
            raise ValueError(f"{min(strangers)!r} is not one of the learners")
        for name in self.agents:
            if name not in actions:
                raise ValueError(f"there is no action for {name!r}")
            _give(self._worlds, (0, self._indexes[name]), actions[name])
        _step(self._worlds)
        arrays, acted = self._worlds.arrays, self.agents
        earned = arrays.rewards[0].tolist()
        self._find_agents()
        names = list(dict.fromkeys(acted + self.agents))
        rewards, terminated, truncated = (
            {name: column[self._indexes[name]] for name in names}
            for column in (earned, arrays.terminated[0].tolist(), arrays.truncated[0].tolist())
        )
        return self._observations(names), rewards, terminated, truncated, self._infos(names)

    def state(self) -> Observation:
        """Every learner's observation, in the order of `possible_agents`."""
        state: Observation = self._worlds.arrays.observations[0].copy()
        return state

    def render(self) -> Frame | None:
        """The world from above, in RGB; or None if there is no `render_mode`."""
        if self.render_mode is None:
            return None
        return self._camera.shoot(self._worlds.served(for_good=False)[0], self.possible_agents)

    def close(self) -> None:
        """Frees the world, and completes its recording."""
        self._worlds.close()

    def _find_agents(self) -> None:
        """No `agents` means that the episode is over, so this waits for any yet to spawn."""
        arrays = self._worlds.arrays
        while not (arrays.active.any() or arrays.ended[0]):
            _step(self._worlds)
        self.agents = [name for name, index in self._indexes.items() if arrays.active[0, index]]

    def _observations(self, names: list[str]) -> dict[str, Observation]:
        rows = self.state()
        return {name: rows[self._indexes[name]] for name in names}

    def _infos(self, names: list[str]) -> dict[str, Json]:
        layout, arrays = self._worlds.layout, self._worlds.arrays
        shared = {"tick": self.world.tick, "hash": self.world.hash}
        infos: dict[str, Json] = {}
        for name in names:
            index = self._indexes[name]
            own = zip(layout.infos, arrays.infos[0, index].tolist(), strict=True)
            infos[name] = shared | dict(own)
            if layout.actions:
                infos[name]["action_mask"] = arrays.masks[0, index].copy()
        return infos


gymnasium.register(
    "tickfray/Scenario-v0",
    entry_point=f"{__name__}:ScenarioEnv",
    vector_entry_point=f"{__name__}:ScenarioVectorEnv",
)
