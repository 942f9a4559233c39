"""The worlds behind an environment, which are in this process whenever they can be.

Only a server can answer all that a `World` may be asked, record under its rules, or be drawn. So
when one of those is wanted, the worlds move to a server of their own: each episode is played again
there, from its seed and the moves that were kept. They come back with the next reset of all of
them, unless the user has had a world's `client` or `id`, and so may have changed it.
"""

import json
import os
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from tickfray._arrays import Arrays, Layout, Move
from tickfray._connection import Json, encode
from tickfray._library import LocalWorlds, find_library
from tickfray._process import Path
from tickfray.client import Client, start
from tickfray.errors import InvalidParamsError, StateError, TickfrayError
from tickfray.world import World

Source = Path | Mapping[str, Any]

_MOVE_NAMES = tuple(move.name.lower() for move in Move)
_REPLAYED_AT_ONCE = 4096  # worlds' moves, in a round trip


class _ServedWorlds:
    """Worlds on a server, which all make a move in one round trip."""

    def __init__(
        self, client: Client, scenario: Source | None, params: Mapping[str, Any], count: int
    ) -> None:
        self.client, self._scenario = client, scenario
        self._params = [params] * count
        self.worlds = [client.create(scenario, params=params)]
        try:
            described = self.worlds[0].describe()
            if described["layout"] is None:
                raise TickfrayError(f"the scenario {described['scenario']!r} has no `environment`")
            self.worlds.extend(self.worlds[0].fork() for _ in range(count - 1))
        except BaseException:
            self.close()
            raise
        self.layout = Layout(described["layout"])

    def close(self) -> None:
        for world in self.worlds:
            world.__exit__()

    def request(self, order: Any, seeds: Sequence[int] | None = None) -> tuple[str, Json]:
        return "environment.step", {
            "worlds": [world.id for world in self.worlds],
            "actions": order["actions"] if self.layout.actions else None,
            "controls": order["controls"] if self.layout.controls.names else None,
            "moves": [_MOVE_NAMES[move] for move in order["moves"].tolist()],
            "seeds": None if seeds is None else [str(seed) for seed in seeds],
        }

    def move(self, arrays: Arrays) -> None:
        method, params = self.request(arrays.order, arrays.seeds.tolist())
        results = self.client.call(method, **params)["worlds"]
        for name in set(Arrays.OUTPUTS) - {"ticks", "hashes"}:
            getattr(arrays, name)[:] = [result[name] for result in results]
        arrays.ticks[:] = [result["tick"] for result in results]
        arrays.hashes[:] = [int(result["hash"], 16) for result in results]

    def adopt(self, params: Mapping[str, Any], indexes: list[int]) -> None:
        """Gives those worlds, which are about to be reset, these params from now on."""
        indexes = [index for index in indexes if self._params[index] != params]
        if not indexes:
            return
        with self.client.create(self._scenario, params=params) as model:
            wanted, got = len(self.layout.learners), len(model.describe()["layout"]["learners"])
            if got != wanted:
                raise InvalidParamsError.saying(
                    f"with those params, its environment has {got} learners, where {wanted} are "
                    "needed"
                )
            for index in indexes:
                old, self.worlds[index] = self.worlds[index], model.fork()
                self._params[index] = params
                old.close()

    def begin(self, indexes: list[int], seeds: list[int], options: Json) -> None:
        self.client.batch(
            ("world.reset", {"world": self.worlds[i].id, "seed": str(seeds[i]), **options})
            for i in indexes
        )


def _adopt(worlds: LocalWorlds | _ServedWorlds, params: dict[int, Json]) -> None:
    """Loads the scenario once for all the worlds that are to have the same params."""
    for each in {repr(each): each for each in params.values()}.values():
        worlds.adopt(each, [index for index, own in params.items() if own == each])


class Worlds:
    """Copies of one scenario's world. Their user fills in `arrays`, and calls `move` or `reset`."""

    def __init__(
        self,
        scenario: Source,
        count: int,
        params: Mapping[str, Any] | None,
        client: Client | None,
        threads: int | None = None,
    ) -> None:
        self._scenario: str | Json = (
            json.loads(encode(scenario))  # a copy, since it may be loaded again
            if isinstance(scenario, Mapping)
            else os.path.abspath(scenario)
        )
        self._root = os.getcwd()
        self._first_params = dict(params or {})
        self._params = [self._first_params] * count
        self._own_client: Client | None = None
        self._local: LocalWorlds | None = None
        self._served: _ServedWorlds | None = None
        self._closed = False
        if client is not None:
            self._served = _ServedWorlds(client, scenario, self._first_params, count)
        elif (library := find_library()) is not None:
            self._local = LocalWorlds(library, self._scenario, self._first_params, count, threads)
        self.layout: Layout = (self._local or self._server()).layout
        self.arrays: Arrays = self._local.arrays if self._local else Arrays(self.layout, count)
        self._is_served = self._stays_served = self._local is None
        self._log = bytearray()  # the orders since the oldest episode began, while in this process
        self._log_limit = 0
        self.handles = tuple(_Handle(self, index) for index in range(count))
        self.arrays.moves[:] = Move.HOLD
        self.move()

    def close(self) -> None:
        self._closed = True
        if self._local is not None:
            self._local.close()
        if self._served is not None:
            self._served.close()
        if self._own_client is not None:
            self._own_client.close()

    def move(self) -> None:
        """Makes each world's move."""
        self._check_open()
        if self._is_served or self._local is None:
            self._server().move(self.arrays)
            return
        self._log += self.arrays.order.tobytes()
        self._local.move()
        if len(self._log) > self._log_limit:
            del self._log[: self._beginnings().min() * self.arrays.order.nbytes]
            self._log_limit = 2 * len(self._log) + (1 << 16)

    def reset(self, seeds: dict[int, int], options: Json) -> None:
        """Begins an episode in those worlds. If the options are refused, the old ones go on."""
        self._check_open()
        before = self._is_served, self.arrays.seeds.copy()
        self.arrays.seeds[list(seeds)] = np.array(list(seeds.values()), np.uint64)
        try:
            self._prepare_reset(list(seeds), options)
        except BaseException:
            self._is_served, self.arrays.seeds[:] = before
            raise
        self.move()

    def served(self, *, for_good: bool) -> list[World]:
        """The worlds as a server holds them."""
        if not self._closed:
            if not self._is_served:
                self._replay(self._server())
            self._is_served = True
            self._stays_served |= for_good
        elif self._served is None:
            self._check_open()
        return self._server().worlds

    def _check_open(self) -> None:
        if self._closed:
            raise StateError.saying("the environment has been closed")

    def _prepare_reset(self, indexes: list[int], options: Json) -> None:
        moves, seeds = self.arrays.moves, self.arrays.seeds.tolist()
        everywhere = len(indexes) == len(moves)
        recorded = options.get("record") is not None
        assert everywhere or not recorded  # so no episode needs to be played again
        self._is_served |= recorded
        params = {i: self._params[i] | dict(options.get("params") or {}) for i in indexes}
        moves[:] = Move.HOLD
        if self._is_served:
            _adopt(self._server(), params)
            self._server().begin(indexes, seeds, options | {"params": None})
            self._is_served = self._stays_served or recorded or not everywhere
        if not self._is_served and self._local is not None:
            moves[indexes] = Move.RESET
            _adopt(self._local, params)
        for index in indexes:
            self._params[index] = params[index]

    def _server(self) -> _ServedWorlds:
        if self._served is None:
            # It is given the path itself, since that need not lie under its root.
            path = self._scenario if isinstance(self._scenario, str) else None
            client = start(path, root=self._root)
            inline = None if path else self._scenario
            try:
                self._served = _ServedWorlds(client, inline, self._first_params, len(self._params))
            except BaseException:
                client.close()
                raise
            self._own_client = client
        return self._served

    def _orders(self) -> Any:
        return np.frombuffer(bytes(self._log), self.arrays.order.dtype)

    def _beginnings(self) -> Any:
        """For each world, the place in the log of its latest reset, or 0."""
        resets = self._orders()["moves"] == Move.RESET
        return (resets * np.arange(len(resets))[:, None]).max(axis=0)

    def _replay(self, server: _ServedWorlds) -> None:
        orders, beginnings = self._orders().copy(), self._beginnings()
        begun = np.flatnonzero((orders["moves"] == Move.RESET).any(axis=0)).tolist()
        orders["moves"][np.arange(len(orders))[:, None] <= beginnings] = Move.HOLD
        seeds = self.arrays.seeds.tolist()
        _adopt(server, dict(enumerate(self._params)))
        server.begin(begun, seeds, {})
        size = max(_REPLAYED_AT_ONCE // self.arrays.actions.size, 1)
        for first in range(beginnings.min(), len(orders), size):
            replies = server.client.batch(map(server.request, orders[first : first + size]))
        if any(replies[-1]["worlds"][i]["hash"] != self.handles[i].hash for i in begun):
            raise TickfrayError(
                "the episode went otherwise on a server: the scenario's files have changed, or the "
                "program and libtickfray are of different releases"
            )


class _Handle(World):
    """One of an environment's worlds. Whatever needs its `client` or `id` moves it to a server."""

    def __init__(self, worlds: Worlds, index: int) -> None:
        self._worlds, self._index = worlds, index

    def __repr__(self) -> str:
        return f"<World of an environment at tick {self.tick}>"

    def __getattr__(self, name: str) -> Any:
        if name not in {"client", "id"}:
            raise AttributeError(f"'World' object has no attribute {name!r}")
        return getattr(self._worlds.served(for_good=True)[self._index], name)

    @property
    def tick(self) -> int:
        return int(self._worlds.arrays.ticks[self._index])

    @tick.setter
    def tick(self, tick: int) -> None:
        self._worlds.arrays.ticks[self._index] = tick

    @property
    def hash(self) -> str:
        return f"{self._worlds.arrays.hashes[self._index]:016x}"

    @hash.setter
    def hash(self, digits: str) -> None:
        self._worlds.arrays.hashes[self._index] = int(digits, 16)
