"""Draws a world from above, for `render_mode="rgb_array"`."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from tickfray._connection import Json
from tickfray.world import World

WIDTH, HEIGHT = 640, 480
_LEAST_RADIUS = 5  # pixels
_OUTSIDE, _FLOOR, _WALL = (30, 32, 38), (236, 234, 228), (84, 88, 98)
_INK, _DEAD, _HEALTH = (20, 20, 24), (170, 170, 170), (40, 160, 70)
_TERRAIN = ((196, 218, 176), (178, 206, 228), (222, 200, 164), (208, 190, 220))
_NAMED_TEAMS = {"blue": (40, 110, 220), "red": (215, 55, 50), "green": (40, 150, 80)}
_OTHER_TEAMS = ((230, 140, 20), (140, 80, 190), (0, 150, 160), (200, 80, 150))
_FIELDS = ("x", "y", "heading", "hp", "stats", "team", "body")

Colour = tuple[int, int, int]


class Camera:
    """It shows the whole map and every body. Its view only ever widens, so a film is steady."""

    def __init__(self) -> None:
        self._low, self._high = np.full(2, math.inf), np.full(2, -math.inf)
        self._teams: dict[str | None, Colour] = {}

    def shoot(self, world: World, learners: Sequence[str]) -> NDArray[np.uint8]:
        """An agent is a disc of its team's colour, with its heading and hp; a learner is ringed."""
        ground = world.map()
        seen = world.observe(fields=_FIELDS)
        agents = {name: agent for name, agent in seen.items() if agent["body"] != "none"}
        self._widen(ground, agents)
        scale = min((WIDTH, HEIGHT) / np.maximum(self._high - self._low, 1)) * 0.94
        corner = (self._low + self._high - np.array([WIDTH, HEIGHT]) / scale) / 2
        frame = _draw_ground(ground, corner, scale)
        for name, agent in sorted(agents.items(), key=lambda pair: pair[1]["hp"] > 0):
            centre = (np.array([agent["x"], agent["y"]]) - corner) * scale
            radius = max(agent["stats"]["radius"] * scale, _LEAST_RADIUS)
            colour = self._colour(agent["team"]) if agent["hp"] > 0 else _DEAD
            _draw_agent(frame, agent, centre, radius, colour, ringed=name in learners)
        return frame

    def _widen(self, ground: Json, agents: dict[str, Json]) -> None:
        points = [[agent["x"], agent["y"]] for agent in agents.values()]
        if rows := ground["rows"]:
            corners = np.add(ground["origin"], [[0, 0], [len(rows[0]), len(rows)]])
            points += (corners * ground["cell_size"]).tolist()
        self._low = np.minimum(self._low, np.min(points or [[0, 0]], axis=0))
        self._high = np.maximum(self._high, np.max(points or [[0, 0]], axis=0))

    def _colour(self, team: str | None) -> Colour:
        if team in _NAMED_TEAMS:
            return _NAMED_TEAMS[team]
        return self._teams.setdefault(team, _OTHER_TEAMS[len(self._teams) % len(_OTHER_TEAMS)])


def _draw_ground(ground: Json, corner: NDArray[np.float64], scale: float) -> NDArray[np.uint8]:
    rows = ground["rows"]
    if not rows:
        return np.full((HEIGHT, WIDTH, 3), _FLOOR, np.uint8)
    marks = np.pad(np.array(rows).view(np.uint32).reshape(len(rows), -1), 1)
    across, down = (
        np.floor((corner[axis] + (np.arange(pixels) + 0.5) / scale) / ground["cell_size"])
        - ground["origin"][axis]
        for axis, pixels in enumerate((WIDTH, HEIGHT))
    )
    seen = marks[
        (down + 1).clip(0, marks.shape[0] - 1).astype(int)[:, None],
        (across + 1).clip(0, marks.shape[1] - 1).astype(int),
    ]
    palette = np.array([_TERRAIN[code % len(_TERRAIN)] for code in range(256)], np.uint8)
    palette[[0, ord("."), ord("#")]] = _OUTSIDE, _FLOOR, _WALL
    frame: NDArray[np.uint8] = palette[seen % 256]
    return frame


def _draw_agent(
    frame: NDArray[np.uint8],
    agent: Json,
    centre: NDArray[np.float64],
    radius: float,
    colour: Colour,
    *,
    ringed: bool,
) -> None:
    reach = radius + 8
    left, top = np.maximum(centre - reach, 0).astype(int)
    patch = frame[top : int(centre[1] + reach) + 1, left : int(centre[0] + reach) + 1]
    x = np.arange(patch.shape[1]) + left + 0.5 - centre[0]
    y = np.arange(patch.shape[0])[:, None] + top + 0.5 - centre[1]
    distance = np.hypot(x, y)
    if ringed:
        patch[distance <= radius + 2] = _INK
    patch[distance <= radius] = colour
    if agent["hp"] <= 0:
        return
    cosine, sine = (turn(math.radians(agent["heading"])) for turn in (math.cos, math.sin))
    patch[(distance <= radius) & (x * cosine + y * sine > 0) & (abs(y * cosine - x * sine) < 1)] = (
        _INK
    )
    share = agent["hp"] / agent["stats"]["max_hp"]
    patch[(abs(y + radius + 5) < 1.5) & (x > -radius) & (x < radius * (2 * share - 1))] = _HEALTH
