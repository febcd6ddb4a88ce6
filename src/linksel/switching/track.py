"""A terminal that moves: the hop's length at each time."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from linksel._core import FloatArray, PathLike
from linksel._display import Note
from linksel.errors import InputError
from linksel.quantities import QUANTITY
from linksel.tables import SECOND_US, SeriesOptions, TimeTable, as_utc, microseconds, place, stamp
from linksel.weather import WeatherLike

MAX_POINTS = 10_000_000
COLUMN = "distance_m"


@dataclass(frozen=True)
class Track:
    """Distances at rising times, in seconds since 1970. Between two of them the terminal moves at a steady speed."""

    time_s: FloatArray
    distance_m: FloatArray
    notes: tuple[str, ...] = ()

    def at(self, utc_s: FloatArray) -> FloatArray:
        return np.interp(utc_s, self.time_s, self.distance_m)

    def covered(self, record: pd.DataFrame) -> pd.DataFrame:
        """The part of a weather record that the track covers. A track that ends on a row's time covers that row."""
        start_s = microseconds(record["time"]) / SECOND_US
        end_s = start_s + record["duration_s"].to_numpy(float)
        first_s = np.maximum(start_s, self.time_s[0])
        last_s = end_s if self.time_s[-1] == start_s[-1] else np.minimum(end_s, self.time_s[-1])
        if not (is_covered := last_s > first_s).any():
            track, weather = (
                " to ".join(stamp(each * SECOND_US) for each in span)
                for span in (self.time_s[[0, -1]], (start_s[0], end_s[-1]))
            )
            raise InputError(f"the track runs from {track} UTC, and the weather from {weather}; they share no time")
        late = pd.to_timedelta(first_s - start_s, "s").as_unit("us")
        return record.assign(time=record["time"] + late, duration_s=last_s - first_s)[is_covered]


TrackTable: TypeAlias = pd.DataFrame | pd.Series | PathLike
TrackLike: TypeAlias = Track | TrackTable


def read_track(track: TrackLike, **clock: Any) -> Track:
    """From a table with times and `distance_m`, or a series of metres with an index of times.

    `clock` may give `time_zone`, `utc_offset_h` and `date_order`, as for `read_weather`.
    """
    if isinstance(track, Track):
        return track
    table, options, notes = _table(track), SeriesOptions(**clock), list[str]()
    column = table.required(COLUMN)
    rows = table.read(table.time_columns(), [column], {}, options, MAX_POINTS)
    time_s, distance_m = as_utc(rows.times, options, table.source, notes) / SECOND_US, rows.numbers[column]
    low, high = QUANTITY[COLUMN].low, QUANTITY[COLUMN].high
    for is_wrong, cause in (
        (~((distance_m >= low) & (distance_m <= high)), f"{COLUMN} must be from {low:g} to {high:,.0f} metres"),
        (np.diff(time_s, prepend=-np.inf) <= 0, "the time is not later than the one before"),
    ):
        if is_wrong.any():
            raise InputError(f"{table.source}, {place(rows.times.index, int(np.argmax(is_wrong)))}: {cause}")
    return Track(time_s, distance_m, tuple(Note.joined(["In the track:", note]) for note in notes))


def track_in(weather: WeatherLike) -> TrackLike | None:
    """The weather itself, if it is one table that has a column of distances."""
    tables = [weather] if isinstance(weather, pd.DataFrame | PathLike) else list(weather)
    with suppress(InputError):  # a weather service's own format, which the weather's reader explains
        if len(tables) == 1 and _table(tables[0]).find(COLUMN):
            return tables[0]
    return None


def _table(track: TrackTable) -> TimeTable:
    if isinstance(track, pd.Series):
        track = track.to_frame(COLUMN)
    return TimeTable.of_frame(track, "the track") if isinstance(track, pd.DataFrame) else TimeTable.of_file(track)
