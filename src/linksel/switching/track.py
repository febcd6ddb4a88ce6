"""A terminal that moves: the hop's length at each time."""

from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from linksel._core import FloatArray, PathLike
from linksel._display import Note
from linksel.errors import InputError
from linksel.quantities import QUANTITY, unit_key
from linksel.tables import SECOND_US, SeriesOptions, TimeTable, as_utc, first_few, microseconds, place, stamp
from linksel.weather import WeatherLike

MAX_POINTS = 10_000_000
COLUMN, KM_COLUMN = "distance_m", "distance_km"
LONG_GAP_S = 900.0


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

    def during(self, record: pd.DataFrame) -> "Track":
        """The part that has weather, so that an answer names no distance that was never replayed."""
        covered = self.covered(record)
        start_s = microseconds(covered["time"]) / SECOND_US
        ends_s = start_s[0], start_s[-1] + covered["duration_s"].iloc[-1]
        time_s = np.unique(np.clip(self.time_s, *ends_s))
        notes = self.notes
        if (lost_s := np.ptp(self.time_s) - np.ptp(time_s)) >= 1:
            share_pct = 100 * lost_s / np.ptp(self.time_s)
            notes += (f"The weather misses {share_pct:.3g}% of the track's time, and that part is not replayed.",)
        return replace(self, time_s=time_s, distance_m=self.at(time_s), notes=notes)


TrackTable: TypeAlias = pd.DataFrame | pd.Series | PathLike
TrackLike: TypeAlias = Track | TrackTable


def read_track(track: TrackLike, **clock: Any) -> Track:
    """From a table with times and `distance_m` or `distance_km`, or a series of metres with an index of times.

    `clock` may give `time_zone`, `utc_offset_h` and `date_order`, as for `read_weather`.
    """
    if isinstance(track, Track):
        return track
    table, options, notes = _table(track), SeriesOptions(**clock), list[str]()
    if (column := table.find(COLUMN) or table.find(KM_COLUMN)) is None:
        raise InputError(f"{table.source} needs a column {COLUMN} or {KM_COLUMN}; it has {first_few(table.units)}")
    rows = table.read(table.time_columns(), [column], {}, options, MAX_POINTS)
    time_s, distance_m = as_utc(rows.times, options, table.source, notes) / SECOND_US, rows.numbers[column]
    distance_m = distance_m * _metres_per_unit(table, column)
    low, high = QUANTITY[COLUMN].low, QUANTITY[COLUMN].high
    for is_wrong, cause in (
        (~((distance_m >= low) & (distance_m <= high)), f"{COLUMN} must be from {low:g} to {high:,.0f} metres"),
        (np.diff(time_s, prepend=-np.inf) <= 0, "the time is not later than the one before"),
    ):
        if is_wrong.any():
            raise InputError(f"{table.source}, {place(rows.times.index, int(np.argmax(is_wrong)))}: {cause}")
    notes += _doubts(time_s, distance_m)
    return Track(time_s, distance_m, tuple(Note.joined(["In the track:", note]) for note in notes))


def _metres_per_unit(table: TimeTable, column: str) -> float:
    unit = unit_key(table.units[column]) or ("m" if table.find(COLUMN) else "km")
    if unit not in ("m", "km"):
        raise InputError(f"{table.source}: {column} is in {unit}; give metres or kilometres")
    return 1000 if unit == "km" else 1


def _doubts(time_s: FloatArray, distance_m: FloatArray) -> list[str]:
    doubts, gaps_s = [], np.diff(time_s)
    if distance_m.max() <= QUANTITY[COLUMN].high / 1000:
        doubts.append(f"No distance is over {distance_m.max():g} m. If they are kilometres, name them {KM_COLUMN}.")
    if len(gaps_s) and gaps_s.max() > max(LONG_GAP_S, 10 * np.median(gaps_s)):
        doubts.append(
            f"There is no point for {gaps_s.max() / 3600:.3g} h. The distance is taken to change steadily in that "
            "time, so a trip farther out is missed."
        )
    return doubts


def track_in(weather: WeatherLike) -> TrackLike | None:
    """The weather itself, if it is one table that has a column of distances."""
    tables = [weather] if isinstance(weather, pd.DataFrame | PathLike) else list(weather)
    with suppress(InputError):  # a weather service's own format, which the weather's reader explains
        if len(tables) == 1 and _table(tables[0]).find(COLUMN):
            return tables[0]
    return None


def _table(track: TrackTable) -> TimeTable:
    if isinstance(track, pd.Series):
        track = track.to_frame(KM_COLUMN if str(track.name).lower().endswith(("_km", "(km)")) else COLUMN)
    return TimeTable.of_frame(track, "the track") if isinstance(track, pd.DataFrame) else TimeTable.of_file(track)
