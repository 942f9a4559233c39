"""Reads a recording, or a sweep's file, with no server."""

import pathlib
import sqlite3
from typing import Any

from tickfray._process import Path
from tickfray.errors import RecordingError

_APPLICATION_IDS = (int.from_bytes(b"FRAY", "big"), int.from_bytes(b"FRSW", "big"))
_NEWEST_FORMAT = 1


class Recording:
    """A file opened read-only. `connection` is its `sqlite3.Connection`, for pandas and others."""

    def __init__(self, path: Path) -> None:
        self.path = pathlib.Path(path)
        if not self.path.is_file():
            raise RecordingError(f"{self.path}: no such file")
        try:
            self.connection = sqlite3.connect(f"{self.path.resolve().as_uri()}?mode=ro", uri=True)
        except sqlite3.Error as error:
            raise RecordingError(f"{self.path}: {error}") from error
        try:
            self._check_format()
        except RecordingError:
            self.close()
            raise

    def __enter__(self) -> "Recording":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """Closes the file."""
        self.connection.close()

    @property
    def meta(self) -> dict[str, Any]:
        """The `meta` view: the scenario's name, the seed, the status and so on."""
        return dict(self.sql("select key, value from meta"))

    def sql(self, query: str, *values: Any) -> list[tuple[Any, ...]]:
        """The rows of a query, with `values` bound to its question marks."""
        try:
            return self.connection.execute(query, values).fetchall()
        except sqlite3.Error as error:
            raise RecordingError(f"{self.path}: {error}") from error

    def _check_format(self) -> None:
        if self.sql("pragma application_id")[0][0] not in _APPLICATION_IDS:
            raise RecordingError(f"{self.path}: not a file that tickfray wrote")
        if self.sql("pragma user_version")[0][0] > _NEWEST_FORMAT:
            raise RecordingError(f"{self.path}: written by a newer tickfray; upgrade this package")
