"""Learns to dodge the missiles of scenarios/air/dodge.json, by the cross-entropy method.

A policy is a table: an action for each band of distance to the missile. Each generation flies a
population of random tables in a vector environment, and moves the odds toward the best of them.

usage: python3 tools/examples/learn_to_dodge.py [SEED]
"""

import pathlib
import sys
from collections.abc import Callable
from contextlib import closing

import numpy as np
from numpy.typing import NDArray

from tickfray.environment import Observation, ScenarioVectorEnv

SCENARIO = pathlib.Path(__file__).resolve().parents[2] / "scenarios" / "air" / "dodge.json"
BAND_EDGES = [1, 400, 800, 1400]  # the first band is "no missile"
POPULATION, ELITE, GENERATIONS = 48, 8, 4
UNSEEN_SEED = 1 << 32  # training's are far below it

Actions = NDArray[np.int64]


def fly(
    env: ScenarioVectorEnv, policy: Callable[[Observation], Actions], seed: int
) -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
    """One episode in each world: its total reward, and whether the jet survived it."""
    observations, _ = env.reset(seed=seed)
    returns = np.zeros(env.num_envs)
    flying, survived = np.ones(env.num_envs, bool), np.zeros(env.num_envs, bool)
    while flying.any():
        observations, rewards, terminated, truncated, _ = env.step(policy(observations))
        returns += rewards * flying
        survived |= truncated & flying
        flying &= ~(terminated | truncated)
    return returns, survived


def by_table(env: ScenarioVectorEnv, tables: Actions) -> Callable[[Observation], Actions]:
    """The policy in which world i follows table i."""
    distance = env.observation_names.index("missile_distance")
    return lambda seen: tables[np.arange(env.num_envs), np.digitize(seen[:, distance], BAND_EDGES)]


def learn(env: ScenarioVectorEnv, generator: np.random.Generator) -> Actions:
    choices = len(env.action_names)
    odds = np.full((len(BAND_EDGES) + 1, choices), 1 / choices)
    for generation in range(GENERATIONS):
        tables = np.stack([generator.choice(choices, POPULATION, p=row) for row in odds], axis=1)
        returns, _ = fly(env, by_table(env, tables), int(generator.integers(1 << 31)))
        elite = tables[np.argsort(returns)[-ELITE:]]
        odds = (odds + np.eye(choices)[elite].mean(axis=0)) / 2
        print(f"generation {generation + 1}: mean return {returns.mean():.1f}")
    # One episode may be luck, so the last elite each fly several before one is chosen.
    finalists = elite.repeat(POPULATION // ELITE, axis=0)
    returns, _ = fly(env, by_table(env, finalists), int(generator.integers(1 << 31)))
    best: Actions = elite[returns.reshape(ELITE, -1).mean(axis=1).argmax()]
    return best


def main(seed: str = "0") -> None:
    generator = np.random.default_rng(int(seed))
    with closing(ScenarioVectorEnv(SCENARIO, POPULATION)) as env:
        table = learn(env, generator)
        print("policy:", ", ".join(env.action_names[action] for action in table))
        policies = {
            "random": lambda _: generator.integers(len(env.action_names), size=POPULATION),
            "learned": by_table(env, np.tile(table, (POPULATION, 1))),
        }
        for name, policy in policies.items():
            _, survived = fly(env, policy, UNSEEN_SEED)
            print(f"{name}: survived {survived.sum()} of {POPULATION}")


if __name__ == "__main__":
    main(*sys.argv[1:])
