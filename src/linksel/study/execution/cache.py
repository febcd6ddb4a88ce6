"""Finished fits, kept so that a run that was stopped can resume."""

import json
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from linksel._core import PathLike
from linksel.errors import InputError
from linksel.study.data.dataset import Codes


@dataclass(frozen=True, eq=False)
class Prediction:
    """What one fit predicted on one set of test rows, and facts about the fit."""

    codes: Codes
    details: dict[str, Any]


class FitCache:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection
        connection.execute("PRAGMA synchronous = NORMAL")
        connection.execute("CREATE TABLE IF NOT EXISTS fits (key TEXT PRIMARY KEY, codes BLOB, details TEXT)")

    def get(self, key: str) -> Prediction | None:
        row = self._connection.execute("SELECT codes, details FROM fits WHERE key = ?", (key,)).fetchone()
        return row and Prediction(np.frombuffer(row[0], "<i2"), json.loads(row[1]))

    def put(self, predictions: Mapping[str, Prediction]) -> None:
        rows = [(key, p.codes.astype("<i2").tobytes(), json.dumps(p.details)) for key, p in predictions.items()]
        with self._connection:
            self._connection.executemany("INSERT OR REPLACE INTO fits VALUES (?, ?, ?)", rows)


@contextmanager
def open_cache(path: PathLike | None) -> Iterator[FitCache]:
    """The store in the file `path`, or in memory. A first run that ends in bad input leaves no file behind."""
    created = [] if path is None else [place for place in (Path(path), *Path(path).parents) if not place.exists()]
    if path is not None:
        Path(path).parent.mkdir(parents=True, exist_ok=True)
    try:
        with closing(sqlite3.connect(path or ":memory:", timeout=60)) as connection:
            yield FitCache(connection)
    except sqlite3.Error as error:
        raise InputError(f"{path}: {error}. It only holds finished fits, and is safe to delete") from error
    except InputError:
        for place in created:
            if place.is_file():
                place.unlink()
            elif not any(place.iterdir()):
                place.rmdir()
        raise
