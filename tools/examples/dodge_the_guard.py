"""A scripted hero who lets the guard wind up, and steps out of reach before each blow lands.

usage: python3 tools/examples/dodge_the_guard.py [RECORDING]
"""

import math
import pathlib
import sys

import tickfray

SCENARIO = pathlib.Path(__file__).resolve().parents[2] / "scenarios" / "guard.json"
TICKS = 530  # after this, the scenario's own timeline leads the hero away
WIND_UP = {"event": "node", "agent": "guard", "where": {"node": "Attack", "event": "enter"}}


def step_away(world: tickfray.World) -> dict[str, object]:
    """The command that takes the hero to the open spot nearby that is furthest from the guard."""
    agents = world.observe(["hero", "guard"], ["x", "y"])
    hero, guard = ((agents[name]["x"], agents[name]["y"]) for name in ("hero", "guard"))
    angles = [turn * math.pi / 4 for turn in range(8)]
    spots = [(hero[0] + 2 * math.cos(angle), hero[1] + 2 * math.sin(angle)) for angle in angles]
    in_plain_sight = [spot for spot in spots if len(world.path("hero", spot) or []) == 1]
    best = max(in_plain_sight, key=lambda spot: math.dist(spot, guard))
    return {"command": "act", "agent": "hero", "action": {"type": "move_to", "to": best}}


def dodge(world: tickfray.World) -> int:
    """Plays the hero, and returns the number of dodges."""
    dodges = 0
    while world.step(TICKS - world.tick, until=WIND_UP).stopped:
        world.command(step_away(world))
        dodges += 1
    return dodges


def main(recording: str | None = None) -> None:
    with tickfray.start(SCENARIO) as server:
        with server.create() as world:
            world.step(TICKS)
            print(f"standing still: {world.eval('hp', 'hero')} hp left")
        with server.create(record=recording) as world:
            dodges = dodge(world)
            print(f"dodging {dodges} blows: {world.eval('hp', 'hero')} hp left")


if __name__ == "__main__":
    main(*sys.argv[1:])
