"""Learns to dodge the missiles of scenarios/air/dodge.json, by the cross-entropy method.

A policy is a table: an action for each band of distance to the missile. Each generation flies a
population of random tables in a vector environment, and moves the odds toward the best of them.

usage: python3 tools/examples/learn_to_dodge.py [SEED]
"""

import pathlib
import sys
from collections.abc import Callable, Sequence
from contextlib import closing

import numpy as np
from numpy.typing import NDArray

from tickfray.environment import Observation, ScenarioVectorEnv

SCENARIO = pathlib.Path(__file__).resolve().parents[2] / "scenarios" / "air" / "dodge.json"
BAND_EDGES = [1, 400, 800, 1400]  # the first band is "no missile"
POPULATION, ELITE, GENERATIONS = 32, 6, 6
UNSEEN_SEEDS = range(1 << 32, (1 << 32) + POPULATION)

Actions = NDArray[np.int64]


def fly(
    env: ScenarioVectorEnv, policy: Callable[[Observation], Actions], seeds: Sequence[int]
) -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
    """One episode in each world: its total reward, and whether the jet survived it."""
    observations, _ = env.reset(seed=seeds)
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
        # All meet the same missiles, so that it is the tables which differ, and not their luck.
        seeds = [int(generator.integers(1 << 32))] * POPULATION
        returns, _ = fly(env, by_table(env, tables), seeds)
        elite = tables[np.argsort(returns)[-ELITE:]]
        odds = 0.3 * odds + 0.7 * np.eye(choices)[elite].mean(axis=0)
        print(f"generation {generation + 1}: mean return {returns.mean():.1f}")
    best: Actions = odds.argmax(axis=1)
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
            _, survived = fly(env, policy, UNSEEN_SEEDS)
            print(f"{name}: survived {survived.sum()} of {POPULATION}")


if __name__ == "__main__":
    main(*sys.argv[1:])
