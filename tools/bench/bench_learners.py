"""The vector environment from Python, beside the same worlds stepped from C and not observed."""

import os
import pathlib
import sys
import time
from collections.abc import Iterator

from harness import BUILD_NAME, PROGRAM, SCENARIOS, Row, built, figure, make, shared, timed, times

WORLDS, STEPS, THREADS, ROUNDS = 256, 600, 2, 3
DODGE_TARGET = 220_000  # ten times what release 0.1.0 does on two cores
AGENT_STEPS_AIM = 1_000_000


class Trial:
    """The best of several rounds of random actions, in steps a second."""

    def __init__(self, scenario: pathlib.Path, threads: int) -> None:
        from tickfray.environment import ScenarioVectorEnv  # Gymnasium may be absent

        envs = ScenarioVectorEnv(scenario, WORLDS, threads=threads)
        envs.action_space.seed(1)
        actions = [envs.action_space.sample() for _ in range(STEPS)]
        bare = [built("bare_worlds"), scenario, WORLDS, STEPS, threads]
        self.rate = self.bare_rate = 0.0
        for _ in range(ROUNDS):  # in turns, so that the machine's mood is the same for both
            envs.reset(seed=1)
            before = time.perf_counter()
            for action in actions:
                envs.step(action)
            self.rate = max(self.rate, WORLDS * STEPS / (time.perf_counter() - before))
            self.bare_rate = max(self.bare_rate, WORLDS * STEPS / float(timed(*bare).output))
        self.learners = len(envs.learner_names)
        envs.close()


def against_bare_worlds(scenario: pathlib.Path) -> Iterator[Row]:
    trial = Trial(scenario, THREADS)
    yield Row(
        f"learners: {WORLDS} worlds of `{scenario.name}` from Python, {THREADS} threads",
        f"{figure(trial.rate)} steps a second, {times(trial.rate / trial.bare_rate)} the rate of C",
        f"from C, with no observations: {figure(trial.bare_rate)}",
        "half of that",
        trial.rate >= trial.bare_rate / 2,
    )
    alone = Trial(scenario, 1)
    rate = alone.rate * alone.learners
    yield Row(
        "learners: the same on one thread",
        f"{figure(rate)} agent-steps a second",
        f"from C, with no observations: {figure(alone.bare_rate * alone.learners)}",
        f"the aim is {figure(AGENT_STEPS_AIM)}",
        rate >= AGENT_STEPS_AIM,
    )


def rows() -> Iterator[Row]:
    make(f"{BUILD_NAME}/libtickfray.so")
    sys.path.append(str(make("build/tools/python")))
    os.environ["TICKFRAY"] = str(PROGRAM)
    rate = Trial(SCENARIOS / "air" / "dodge.json", THREADS).rate
    yield Row(
        f"learners: {WORLDS} worlds of `dodge.json` from Python, {THREADS} threads",
        f"{figure(rate)} steps a second",
        target=f"{figure(DODGE_TARGET)} a second",
        met=rate >= DODGE_TARGET,
    )
    yield from against_bare_worlds(shared("wanted/learning/arena.json"))
