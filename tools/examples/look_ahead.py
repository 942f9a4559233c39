"""Flies the jet of scenarios/air/dodge.json by trying its moves in forks of the world first.

usage: python3 tools/examples/look_ahead.py
"""

import pathlib
from collections.abc import Sequence

import tickfray
from tickfray.world import Command

SCENARIO = pathlib.Path(__file__).resolve().parents[2] / "scenarios" / "air" / "dodge.json"
MOVE_TICKS = 25
DEPTH = 3

Move = Sequence[Command]


def search(world: tickfray.World, moves: Sequence[Move], depth: int) -> tuple[float, Move]:
    """The most hp that the jet can have after `depth` more moves, and the first of them."""
    hp: float = world.eval("hp", "jet")
    best: tuple[float, Move] = (0, moves[0])
    if depth == 0 or hp == 0:
        return hp, moves[0]
    for move in moves:
        with world.fork() as future:
            future.step(MOVE_TICKS, commands=move)
            outcome, _ = search(future, moves, depth - 1)
        if outcome > best[0]:
            best = outcome, move
        if outcome == hp:  # nothing could be better
            break
    return best


def main() -> None:
    with tickfray.start(SCENARIO) as server, server.create() as world:
        described = world.describe()
        moves = list(described["environment"]["actions"].values())
        with world.fork() as unpiloted:
            unpiloted.step(described["duration_ticks"])
            print(f"flying straight: {unpiloted.eval('hp', 'jet')} hp left")
        while world.tick < described["duration_ticks"] and world.eval("alive", "jet"):
            world.step(MOVE_TICKS, commands=search(world, moves, DEPTH)[1])
        print(f"looking {DEPTH} moves ahead: {world.eval('hp', 'jet')} hp left")


if __name__ == "__main__":
    main()
