"""Worlds in this process, through libtickfray."""

import ctypes
import functools
import json
import os
import pathlib
import warnings
import weakref
from collections.abc import Iterator, Mapping
from ctypes import POINTER, c_bool, c_char_p, c_size_t, c_uint, c_uint64, c_void_p
from typing import Any

from tickfray._arrays import Arrays, Layout
from tickfray._connection import encode
from tickfray._program import find_program
from tickfray.errors import InvalidParamsError, LimitError, ScenarioError, StartError

_SONAME = "libtickfray.so.0"


class _Error(ctypes.Structure):
    _fields_ = (("kind", ctypes.c_int), ("message", ctypes.c_char * 1024))

    def __str__(self) -> str:
        return str(self.message.decode(errors="replace"))


class _Layout(ctypes.Structure):
    _fields_ = (("counts", c_size_t * 5), ("json", c_char_p))


class _UnloadableError(ScenarioError, StartError):
    """It is both, since a server that is given such a scenario cannot start."""


_SIGNATURES: dict[str, tuple[Any, ...]] = {
    "model_load": (c_void_p, c_char_p, c_char_p, c_void_p, POINTER(_Error)),
    "model_parse": (c_void_p, c_char_p, c_char_p, c_void_p, POINTER(_Error)),
    "model_free": (None, c_void_p),
    "world_create": (c_void_p, c_void_p, c_uint64, c_char_p, c_uint, POINTER(_Error)),
    "environment_create": (c_void_p, c_void_p, c_size_t, c_uint, POINTER(_Error)),
    "environment_free": (None, c_void_p),
    "environment_layout": (_Layout, c_void_p),
    "environment_step": (c_bool, c_void_p, c_void_p, POINTER(_Error)),
    "environment_replace": (c_bool, c_void_p, c_size_t, c_void_p, POINTER(_Error)),
}


def _places() -> Iterator[str]:
    try:
        folder = pathlib.Path(find_program()).resolve().parent
    except StartError:
        pass
    else:
        yield str(folder / _SONAME)
        yield str(folder.parent / "lib" / _SONAME)
    yield _SONAME


@functools.cache
def _open(place: str) -> ctypes.CDLL:
    library = ctypes.CDLL(place)
    for name, (result, *parameters) in _SIGNATURES.items():
        function = getattr(library, f"fray_{name}")
        function.restype, function.argtypes = result, parameters
    return library


def find_library() -> ctypes.CDLL | None:
    """The library beside the program, in its ../lib, or where the system's loader looks.

    None, with a warning, if there is none; and without one if $TICKFRAY_IN_PROCESS is 0.
    """
    if os.environ.get("TICKFRAY_IN_PROCESS") == "0":
        return None
    for place in _places():
        try:
            return _open(place)
        except (OSError, AttributeError):  # it is absent, or too old
            continue
    warnings.warn(
        f"{_SONAME} is not beside the program, in its ../lib or known to the system's loader, so "
        "the worlds are on a server, which is much slower",
        stacklevel=4,
    )
    return None


def _free(library: ctypes.CDLL, handle: int, owner: int) -> None:
    if os.getpid() == owner:  # a forked child lacks the threads that this waits for
        library.fray_environment_free(handle)


class LocalWorlds:
    """A FrayEnvironment, and the arrays that it reads and fills."""

    def __init__(
        self,
        library: ctypes.CDLL,
        scenario: str | Mapping[str, Any],
        params: Mapping[str, Any],
        count: int,
        threads: int | None,
    ) -> None:
        self._library, self._scenario, self._error = library, scenario, _Error()
        self._params = [params] * count
        model = self._load(params)
        self._handle = library.fray_environment_create(model, count, threads or 0, self._error)
        library.fray_model_free(model)
        if not self._handle:
            raise ScenarioError.saying(str(self._error))
        self.close = weakref.finalize(self, _free, library, self._handle, os.getpid())
        self.layout = Layout(json.loads(library.fray_environment_layout(self._handle).json))
        self.arrays = Arrays(self.layout, count)
        members = [getattr(self.arrays, name) for name in Arrays.INPUTS + Arrays.OUTPUTS]
        self._step = (c_void_p * len(members))(*(member.ctypes.data for member in members))

    def move(self) -> None:
        """Makes the moves that the arrays hold."""
        if not self._library.fray_environment_step(self._handle, self._step, self._error):
            raise LimitError.saying(str(self._error))

    def adopt(self, params: Mapping[str, Any], indexes: list[int]) -> None:
        """Gives those worlds, which are about to be reset, these params from now on."""
        indexes = [index for index in indexes if self._params[index] != params]
        if not indexes:
            return
        library, error = self._library, self._error
        model = self._load(params)
        try:
            for index in indexes:
                seed = int(self.arrays.seeds[index])
                world = library.fray_world_create(model, seed, None, 0, error)
                if not world:
                    raise ScenarioError.saying(str(error))
                if not library.fray_environment_replace(self._handle, index, world, error):
                    raise InvalidParamsError.saying(f"with those params, {error}")
                self._params[index] = params
        finally:
            library.fray_model_free(model)

    def _load(self, params: Mapping[str, Any]) -> int:
        given = (encode(params).encode(), None, self._error)
        model: int | None
        if isinstance(self._scenario, str):
            model = self._library.fray_model_load(os.fsencode(self._scenario), *given)
        else:
            model = self._library.fray_model_parse(encode(self._scenario).encode(), *given)
        if not model:
            raise _UnloadableError.saying(str(self._error))
        return model
