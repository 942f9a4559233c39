"""What goes into a step of many worlds, and what comes out, as NumPy arrays."""

import enum
import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tickfray._connection import Json


class Move(enum.IntEnum):
    """What one world does next, numbered as in tickfray.h."""

    STEP = 0
    RESET = 1
    HOLD = 2


class Dimensions(NamedTuple):
    names: tuple[str, ...]
    low: NDArray[np.float32]
    high: NDArray[np.float32]


def _dimensions(listed: list[Json]) -> Dimensions:
    def bounds(end: str, absent: float) -> NDArray[np.float32]:
        return np.array([absent if each[end] is None else each[end] for each in listed], np.float32)

    names = tuple(each["name"] for each in listed)
    return Dimensions(names, bounds("low", -math.inf), bounds("high", math.inf))


class Layout:
    """The names and bounds of the arrays' columns."""

    def __init__(self, described: Json) -> None:
        self.learners: tuple[str, ...] = tuple(described["learners"])
        self.observations = _dimensions(described["observations"])
        self.actions: tuple[str, ...] = tuple(described["actions"])
        self.controls = _dimensions(described["controls"])
        self.infos: tuple[str, ...] = tuple(described["infos"])
        self.steps_per_second: float = described["steps_per_second"]


class Arrays:
    """The members of tickfray.h's FrayStep. They are written in place, and never replaced."""

    INPUTS = ("actions", "controls", "moves", "seeds")
    OUTPUTS = (
        *("observations", "rewards", "terminated", "truncated", "active", "masks", "infos"),
        *("ended", "ticks", "hashes"),
    )

    def __init__(self, layout: Layout, worlds: int) -> None:
        each = (worlds, len(layout.learners))
        # One record, so that a move is remembered by copying its bytes.
        self.order: NDArray[Any] = np.zeros(
            (),
            [
                ("controls", np.float64, (*each, len(layout.controls.names))),
                ("actions", np.int32, each),
                ("moves", np.uint8, (worlds,)),
            ],
        )
        self.controls: NDArray[np.float64] = self.order["controls"]
        self.actions: NDArray[np.int32] = self.order["actions"]
        self.moves: NDArray[np.uint8] = self.order["moves"]
        self.seeds = np.zeros(worlds, np.uint64)
        self.observations = np.zeros((*each, len(layout.observations.names)), np.float32)
        self.rewards = np.zeros(each)
        self.terminated = np.zeros(each, np.bool_)
        self.truncated = np.zeros(each, np.bool_)
        self.active = np.zeros(each, np.bool_)
        self.masks = np.zeros((*each, len(layout.actions)), np.int8)
        self.infos = np.zeros((*each, len(layout.infos)))
        self.ended = np.zeros(worlds, np.bool_)
        self.ticks = np.zeros(worlds, np.int64)
        self.hashes = np.zeros(worlds, np.uint64)

    def hash_texts(self) -> NDArray[np.str_]:
        """Each world's hash as 16 hex digits."""
        digits = self.hashes.astype(">u8").tobytes().hex()
        return np.frombuffer(bytearray(digits, "utf-32-le"), "<U16")
