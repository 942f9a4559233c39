"""Gymnasium environments whose observations, actions and reward a scenario declares.

Importing this registers the id "tickfray/Scenario-v0". It needs the package's `gymnasium` extra.
"""

import json
import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from tickfray._connection import Json
from tickfray._process import Path
from tickfray.client import Client, start
from tickfray.errors import InvalidParamsError, TickfrayError
from tickfray.world import World

Observation = NDArray[np.float32]
Source = Path | Mapping[str, Any]

_SEEDS = 1 << 53


class _Outcome(NamedTuple):
    observation: Observation
    reward: float
    terminated: bool
    truncated: bool
    info: Json


class _Move(NamedTuple):
    """What one world does next: an action, or else a new episode from a seed."""

    action: int | None = None
    seed: int | None = None
    record: Path | None = None
    overwrite: bool | None = None


def _expression(declared: str | float | bool) -> str:
    return declared if isinstance(declared, str) else json.dumps(declared)


def _refuse_rendering(render_mode: str | None) -> None:
    # Training libraries try a mode, and on a TypeError go on without one.
    if render_mode is not None:
        raise TypeError("there is no render_mode: record an episode, and use `tickfray view`")


class _Worlds:
    """Copies of one scenario's world, which all make a move in one round trip."""

    def __init__(
        self, scenario: Source, count: int, params: Mapping[str, Any] | None, client: Client | None
    ) -> None:
        # A server of our own is given the path itself, since that need not lie under its root.
        inline = scenario if isinstance(scenario, Mapping) else None
        self._own_client = client is None
        self.client = client or start(None if isinstance(scenario, Mapping) else scenario)
        self.worlds: list[World] = []
        try:
            first = self.client.create(inline if self._own_client else scenario, params=params)
            self.worlds.append(first)
            self._read_declaration(first.describe())
            self.worlds.extend(first.fork() for _ in range(count - 1))
        except BaseException:
            self.close()
            raise
        self._latest = [np.zeros_like(self.space.low) for _ in self.worlds]

    def close(self) -> None:
        while self.worlds:
            self.worlds.pop().__exit__()
        if self._own_client:
            self.client.close()

    def _read_declaration(self, described: Json) -> None:
        declared = described["environment"]
        if declared is None:
            raise TickfrayError(f"the scenario {described['scenario']!r} has no `environment`")
        self._agent: str = declared["agent"]
        self._duration: int = described["duration_ticks"]
        self._ticks_per_step: int = declared.get("ticks_per_step", 1)
        self.action_names = tuple(declared["actions"])
        self._commands = list(declared["actions"].values())
        self.observation_names = tuple(declared["observations"])
        parts = [
            part if isinstance(part, dict) else {"value": part}
            for part in declared["observations"].values()
        ]
        self.space = gymnasium.spaces.Box(
            np.array([part.get("low", -math.inf) for part in parts], np.float32),
            np.array([part.get("high", math.inf) for part in parts], np.float32),
        )
        terminated = _expression(declared.get("terminated", False))
        observed = [_expression(part["value"]) for part in parts]
        self._expressions = [_expression(declared.get("reward", 0)), terminated, observed]
        self._until = [
            {"when": terminated, "agent": self._agent},
            {"event": "despawn", "agent": self._agent},
        ]

    def move(self, moves: Sequence[_Move]) -> list[_Outcome]:
        calls = []
        for world, move in zip(self.worlds, moves, strict=True):
            evaluation = {"world": world.id, "agent": self._agent, "expression": self._expressions}
            calls += [self._request(world, move), ("world.eval", evaluation)]
        results = self.client.batch(calls, return_exceptions=True)
        return [self._outcome(i, *results[2 * i : 2 * i + 2]) for i in range(len(moves))]

    def _request(self, world: World, move: _Move) -> tuple[str, Json]:
        if move.action is None:
            return "world.reset", {
                "world": world.id,
                "seed": str(move.seed),
                "record": move.record,
                "overwrite": move.overwrite,
            }
        if not 0 <= move.action < len(self._commands):
            raise ValueError(f"action {move.action} is not one of 0 to {len(self._commands) - 1}")
        return "world.step", {
            "world": world.id,
            "ticks": max(min(self._ticks_per_step, self._duration - world.tick), 1),
            "commands": self._commands[move.action],
            "until": self._until,
        }

    def _outcome(self, index: int, moved: Json | Exception, values: Json | Exception) -> _Outcome:
        if isinstance(moved, Exception):
            raise moved
        world = self.worlds[index]
        world.tick, world.hash = moved["tick"], moved["hash"]
        info = {"tick": world.tick, "hash": world.hash}
        stopped = moved.get("stopped") or {}
        if isinstance(values, InvalidParamsError) and stopped:  # the agent has despawned
            return _Outcome(self._latest[index].copy(), 0.0, True, False, info)
        if isinstance(values, Exception):
            raise values
        reward, ended, observed = values["value"]
        numbers = np.array([value or 0 for value in observed], np.float32)
        self._latest[index] = numbers.clip(self.space.low, self.space.high)
        terminated = bool(ended) or stopped.get("reason") == "stop_when"
        truncated = not terminated and world.tick >= self._duration
        return _Outcome(self._latest[index].copy(), float(reward or 0), terminated, truncated, info)


class ScenarioEnv(gymnasium.Env[Observation, np.int64]):
    """One agent of a scenario that has an `environment`.

    It starts a server of its own unless it is given a `client`. A seed given to `reset` is the
    world's, and `options={"record": path}` records that episode; `"overwrite": True` lets it
    replace a recording.
    """

    def __init__(
        self,
        scenario: Source,
        *,
        params: Mapping[str, Any] | None = None,
        client: Client | None = None,
        render_mode: None = None,
    ) -> None:
        _refuse_rendering(render_mode)
        self._worlds = _Worlds(scenario, 1, params, client)
        self._under_way = False
        self.world = self._worlds.worlds[0]
        self.observation_names = self._worlds.observation_names
        self.action_names = self._worlds.action_names
        self.observation_space = self._worlds.space
        self.action_space = gymnasium.spaces.Discrete(len(self.action_names))

    def reset(
        self, *, seed: int | None = None, options: Json | None = None
    ) -> tuple[Observation, Json]:
        """Begins an episode."""
        options = options or {}
        if unknown := options.keys() - {"record", "overwrite"}:
            raise ValueError(f"unknown option {min(unknown)!r}; there are 'record' and 'overwrite'")
        super().reset(seed=seed)
        seed = int(self.np_random.integers(_SEEDS)) if seed is None else seed
        (outcome,) = self._worlds.move([_Move(seed=seed, **options)])
        self._under_way = True
        return outcome.observation, outcome.info

    def step(self, action: int | np.int64) -> tuple[Observation, float, bool, bool, Json]:
        """Gives the action's commands, and steps `ticks_per_step` ticks or to the episode's end."""
        if not self._under_way:
            raise gymnasium.error.ResetNeeded("no episode is under way: call reset()")
        (outcome,) = self._worlds.move([_Move(int(action))])
        self._under_way = not (outcome.terminated or outcome.truncated)
        return (*outcome,)

    def close(self) -> None:
        """Closes the world, and the server if it is the environment's own."""
        self._worlds.close()


class ScenarioVectorEnv(VectorEnv[Observation, NDArray[np.int64], NDArray[Any]]):
    """Many `ScenarioEnv`s on one server, all stepped in one round trip.

    A world whose episode has ended is reset by the next step, which ignores its action.
    """

    metadata = {"autoreset_mode": AutoresetMode.NEXT_STEP}  # noqa: RUF012
    closed = True  # until it has worlds, since Gymnasium closes even one that failed to start

    def __init__(
        self,
        scenario: Source,
        num_envs: int = 1,
        *,
        params: Mapping[str, Any] | None = None,
        client: Client | None = None,
        render_mode: None = None,
    ) -> None:
        _refuse_rendering(render_mode)
        if num_envs < 1:
            raise ValueError("num_envs must be at least 1")
        self._worlds = _Worlds(scenario, num_envs, params, client)
        self.closed = False
        self._generators = [np.random.default_rng() for _ in range(num_envs)]
        self._ended: list[bool] | None = None
        self.num_envs = num_envs
        self.worlds = tuple(self._worlds.worlds)
        self.observation_names = self._worlds.observation_names
        self.action_names = self._worlds.action_names
        self.single_observation_space = self._worlds.space
        self.single_action_space = gymnasium.spaces.Discrete(len(self.action_names))
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: Json | None = None
    ) -> tuple[Observation, Json]:
        """Begins an episode in every world. World i gets `seed + i`, or the i-th of a list."""
        if options:
            raise ValueError("the vector environment takes no options")
        if isinstance(seed, Iterable):
            seeds = list(seed)
        else:
            seeds = [None if seed is None else int(seed) + i for i in range(self.num_envs)]
        if len(seeds) != self.num_envs:
            raise ValueError(f"there are {self.num_envs} worlds, but {len(seeds)} seeds")
        moves = [self._new_episode(i, each) for i, each in enumerate(seeds)]
        observations, _, _, _, infos = self._stack(self._worlds.move(moves))
        self._ended = [False] * self.num_envs
        return observations, infos

    def step(
        self, actions: NDArray[np.int64]
    ) -> tuple[Observation, NDArray[Any], NDArray[Any], NDArray[Any], Json]:
        """Gives each world its action."""
        if self._ended is None:
            raise gymnasium.error.ResetNeeded("no episode is under way: call reset()")
        moves = [
            self._new_episode(i, None) if ended else _Move(int(action))
            for i, (action, ended) in enumerate(zip(actions, self._ended, strict=True))
        ]
        outcomes = [
            outcome._replace(reward=0.0, terminated=False, truncated=False) if ended else outcome
            for outcome, ended in zip(self._worlds.move(moves), self._ended, strict=True)
        ]
        self._ended = [outcome.terminated or outcome.truncated for outcome in outcomes]
        return self._stack(outcomes)

    def close_extras(self, **_: Any) -> None:
        """Closes the worlds, and the server if it is the environment's own."""
        self._worlds.close()

    def _new_episode(self, index: int, seed: int | None) -> _Move:
        if seed is None:
            return _Move(seed=int(self._generators[index].integers(_SEEDS)))
        self._generators[index] = np.random.default_rng(seed)
        return _Move(seed=seed)

    def _stack(
        self, outcomes: Sequence[_Outcome]
    ) -> tuple[Observation, NDArray[Any], NDArray[Any], NDArray[Any], Json]:
        observations, rewards, terminated, truncated, infos = zip(*outcomes, strict=True)
        merged: Json = {}
        for key in infos[0]:
            merged[key] = np.array([info[key] for info in infos])
            merged[f"_{key}"] = np.ones(self.num_envs, bool)
        return (
            np.stack(observations),
            np.array(rewards),
            np.array(terminated),
            np.array(truncated),
            merged,
        )


gymnasium.register(
    "tickfray/Scenario-v0",
    entry_point=f"{__name__}:ScenarioEnv",
    vector_entry_point=f"{__name__}:ScenarioVectorEnv",
)
