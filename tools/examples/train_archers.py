"""Trains the archers of scenarios/archers.json with Stable-Baselines3's PPO.

All archers share one policy, so each archer of each world is one of PPO's environments. Afterwards
the policy and random play meet the same unseen seeds, and one episode is recorded.

usage: python3 tools/examples/train_archers.py [STEPS [RECORDING]]
"""

import pathlib
import sys
from collections.abc import Callable
from contextlib import closing
from typing import Any

import gymnasium
import numpy as np
import torch
from numpy.typing import NDArray
from stable_baselines3 import PPO
from stable_baselines3.common.vec_env import VecEnv

from tickfray.environment import Observation, ScenarioEnv, ScenarioVectorEnv

SCENARIO = pathlib.Path(__file__).resolve().parents[2] / "scenarios" / "archers.json"
WORLDS, TRIALS = 64, 1000
UNSEEN_SEED = 1 << 60  # training's are all below 2^53

Policy = Callable[[Observation, NDArray[np.int8]], NDArray[np.int64]]


class EachLearner(VecEnv):  # type: ignore[misc]
    """Presents every learner of every world as an environment of its own.

    One who has fallen sees nothing and earns nothing, until its world begins again.
    """

    def __init__(self, envs: ScenarioVectorEnv) -> None:
        self.envs = envs
        self.learners = len(envs.learner_names)
        space = envs.single_observation_space
        assert isinstance(space, gymnasium.spaces.Box)
        super().__init__(
            envs.num_envs * self.learners,
            gymnasium.spaces.Box(space.low[0], space.high[0]),
            gymnasium.spaces.Discrete(len(envs.action_names)),
        )

    def reset(self) -> Observation:
        return self.envs.reset(seed=0)[0].reshape(self.num_envs, -1)

    def step_async(self, actions: NDArray[np.int64]) -> None:
        self.actions = actions.reshape(-1, self.learners)

    def step_wait(self) -> tuple[Observation, NDArray[Any], NDArray[Any], list[dict[str, Any]]]:
        observations, _, terminated, truncated, info = self.envs.step(self.actions)
        ended = terminated | truncated
        rewards = info["rewards"]
        if ended.any():
            rewards[ended] = info["final_info"]["rewards"][ended]
        seen = (observations * info["active"][..., None]).reshape(self.num_envs, -1)
        return seen, rewards.ravel(), ended.repeat(self.learners), [{} for _ in seen]

    def close(self) -> None:
        self.envs.close()

    def get_attr(self, attr_name: str, indices: Any = None) -> list[Any]:
        return [getattr(self.envs, attr_name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, _indices: Any = None) -> None:
        setattr(self.envs, attr_name, value)

    def env_method(self, method_name: str, *_arguments: Any, **_options: Any) -> list[Any]:
        raise AttributeError(f"a learner is no environment, and has no {method_name}")

    def env_is_wrapped(self, _wrapper_class: type, indices: Any = None) -> list[bool]:
        return [False for _ in self._get_indices(indices)]


def train(steps: int) -> Policy:
    torch.set_num_threads(1)
    envs = ScenarioVectorEnv(SCENARIO, WORLDS, autoreset_mode="SameStep", threads=1)
    with closing(EachLearner(envs)) as learners:
        settings = {"n_steps": 64, "batch_size": 1024, "n_epochs": 4, "learning_rate": 1e-3}
        model = PPO("MlpPolicy", learners, gamma=0.97, ent_coef=0.01, seed=0, **settings)
        model.learn(steps)

    def policy(seen: Observation, _masks: NDArray[np.int8]) -> NDArray[np.int64]:
        actions = model.predict(seen.reshape(-1, seen.shape[-1]), deterministic=True)[0]
        return np.reshape(actions, seen.shape[:-1])

    return policy


def at_random(generator: np.random.Generator) -> Policy:
    """Each action that is not masked is as likely as another."""
    return lambda _seen, masks: (generator.random(masks.shape) * masks).argmax(axis=-1)


def score(name: str, policy: Policy) -> None:
    returns, won, playing = np.zeros(TRIALS), np.zeros(TRIALS, bool), np.ones(TRIALS, bool)
    with closing(ScenarioVectorEnv(SCENARIO, TRIALS)) as envs:
        seen, info = envs.reset(seed=UNSEEN_SEED)
        while playing.any():
            seen, rewards, terminated, truncated, info = envs.step(
                policy(seen, info["action_mask"])
            )
            returns += rewards * playing
            won |= playing & info["won"].any(axis=1)
            playing &= ~(terminated | truncated)
    print(f"{name}: won {won.sum()} of {TRIALS}, with a mean return of {returns.mean():.1f}")


def record(policy: Policy, path: str) -> None:
    with ScenarioEnv(SCENARIO) as env:
        seen, info = env.reset(seed=UNSEEN_SEED, options={"record": path, "overwrite": True})
        terminated = truncated = False
        while not (terminated or truncated):
            seen, _, terminated, truncated, info = env.step(policy(seen, info["action_mask"]))
    print(f"try `tickfray view {path}`, and `tickfray why {path} archer_1 {info['tick'] // 2}`")


def main(steps: str = "1000000", recording: str = "archers.db") -> None:
    policy = train(int(steps))
    score("random", at_random(np.random.default_rng(0)))
    score("trained", policy)
    record(policy, recording)


if __name__ == "__main__":
    main(*sys.argv[1:])
