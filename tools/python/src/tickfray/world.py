"""A world on a server."""

import contextlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from tickfray._connection import Json
from tickfray._process import Path
from tickfray.errors import ConnectionFailedError, UnknownWorldError

if TYPE_CHECKING:
    from tickfray.client import Client

Command = Mapping[str, Any]
Condition = str | Mapping[str, Any]


def seed_text(seed: int | None) -> str | None:
    """A seed as the protocol takes it, since a JSON number cannot hold every one."""
    return None if seed is None else str(seed)


@dataclass(frozen=True)
class Step:
    """What a step came to. `agents` is empty unless the step was asked to observe."""

    tick: int
    hash: str
    stopped: Json | None
    agents: dict[str, Json]


class World:
    """A world, which is closed when its `with` block ends.

    `tick` and `hash` are those of the latest reply to this object that held them.
    """

    def __init__(self, client: "Client", state: Json) -> None:
        self.client = client
        self.id: int = state["world"]
        self.tick: int = state["tick"]
        self.hash: str = state["hash"]

    def __repr__(self) -> str:
        return f"<World {self.id} at tick {self.tick}>"

    def __enter__(self) -> "World":
        return self

    def __exit__(self, *exception: object) -> None:
        # A world that is gone needs no closing, and saying so would hide the first exception.
        with contextlib.suppress(ConnectionFailedError):
            self.close()

    def close(self) -> None:
        """Frees the world and completes its recording. Closing it again does nothing."""
        with contextlib.suppress(UnknownWorldError):
            self._call("world.close")

    def step(
        self,
        ticks: int | None = None,
        *,
        commands: Sequence[Command] | None = None,
        until: Condition | Sequence[Condition] | None = None,
        observe: bool | Mapping[str, Sequence[str]] | None = None,
    ) -> Step:
        """Applies the commands and steps: one tick, or `ticks`, or until a condition is met."""
        result = self._call(
            "world.step", ticks=ticks, commands=commands, until=until, observe=observe
        )
        agents = result["observation"]["agents"] if result["observation"] else {}
        return Step(result["tick"], result["hash"], result["stopped"], agents)

    def observe(
        self,
        agents: Sequence[str] | None = None,
        fields: Sequence[str] | None = None,
        *,
        teams: Sequence[str] | None = None,
        types: Sequence[str] | None = None,
    ) -> dict[str, Json]:
        """Each agent's state and blackboard, by its name. `agents` may hold patterns: `guard_*`."""
        seen = self._call("world.observe", agents=agents, teams=teams, types=types, fields=fields)
        return dict(seen["agents"])

    def describe(self) -> Json:
        """The scenario's name, seed, tick rate, duration, params and environment."""
        return self._call("world.describe")

    def fork(
        self, *, seed: int | None = None, record: Path | None = None, overwrite: bool | None = None
    ) -> "World":
        """A new world that goes on as this one would, or with a `seed` by other random numbers."""
        forked = self.client.call(
            "world.fork", world=self.id, seed=seed_text(seed), record=record, overwrite=overwrite
        )
        return World(self.client, forked)

    def reset(
        self,
        seed: int | None = None,
        *,
        params: Mapping[str, Any] | None = None,
        record: Path | None = None,
        overwrite: bool | None = None,
    ) -> None:
        """Goes back to tick 0. This completes the recording; `record` starts another."""
        self._call(
            "world.reset", seed=seed_text(seed), params=params, record=record, overwrite=overwrite
        )

    def play(self, speed: float = 1) -> None:
        """Runs in real time, times `speed`, until it is paused or something stops it."""
        self._call("world.play", speed=speed)

    def pause(self) -> None:
        """Stops playing."""
        self._call("world.pause")

    def cancel(self) -> None:
        """Cancels the steps and queries that other clients have under way in this world."""
        self._call("world.cancel")

    def command(self, *commands: Command) -> None:
        """Queues commands for the next tick."""
        self._call("world.command", commands=commands)

    def subscribe(
        self,
        kinds: Sequence[str] | None = None,
        agents: Sequence[str] | None = None,
        *,
        every_tick: bool = False,
    ) -> int:
        """Has the journal sent to `Client.notifications`, and returns the subscription's number."""
        result = self._call("world.subscribe", kinds=kinds, agents=agents, every_tick=every_tick)
        return int(result["subscription"])

    def unsubscribe(self, subscription: int | None = None) -> None:
        """Ends one of this client's subscriptions to the world, or all of them."""
        self._call("world.unsubscribe", subscription=subscription)

    def set_breakpoints(self, *breakpoints: Condition) -> None:
        """Replaces the conditions that stop every step, and play."""
        self._call("world.set_breakpoints", breakpoints=breakpoints)

    def eval(
        self, expression: str | Sequence[str] | Mapping[str, str], agent: str | None = None
    ) -> Any:
        """The value of an expression, or the values of a list or dict of them, in that shape."""
        return self._call("world.eval", expression=expression, agent=agent)["value"]

    def path(
        self,
        start: Sequence[float] | str,
        goal: Sequence[float] | str,
        radius: float | None = None,
    ) -> list[list[float]] | None:
        """The corners of the way between two points or agents, or None if there is no way."""
        found = self._call("world.path", **{"from": start, "to": goal, "radius": radius})
        corners: list[list[float]] | None = found["path"]
        return corners

    def map(self) -> Json:
        """The cells as they stand: `rows`, `origin`, `cell_size` and `terrain`."""
        return self._call("world.map")

    def why(self, agent: str, tick: int | None = None) -> Json:
        """What an agent was doing at a tick, and why."""
        answer: Json = self.client.call("world.why", world=self.id, agent=agent, tick=tick)
        return answer

    def sql(self, query: str) -> list[tuple[Any, ...]]:
        """The rows of a query of the run so far."""
        return [tuple(row) for row in self._call("world.sql", query=query)["rows"]]

    def _call(self, method: str, **params: Any) -> Json:
        result: Json = self.client.call(method, world=self.id, **params)
        if "hash" in result:
            self.tick, self.hash = result["tick"], result["hash"]
        return result
