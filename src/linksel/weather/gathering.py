"""Taking the wanted columns from a table that comes in chunks, without ever holding its text."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from linksel.errors import InputError
from linksel.tables import (
    find_date_order,
    is_year_last,
    join_times,
    limits,
    parse_times,
    place,
    refuse_clock_change,
    to_numbers,
)
from linksel.weather.quantities import DAY_US, HOUR_US, microseconds
from linksel.weather.reports import Options, Values
from linksel.weather.stations import choose_station
from linksel.weather.timeline import is_rising, rows_where

MAX_ROWS = 12_000_000


class Gathered(NamedTuple):
    """One station's rows."""

    times: pd.Series
    """Indexed by line. They have a zone only if the table states one."""
    numbers: Values
    labels: dict[str, pd.Series]
    station: str | None


class Growing:
    """An array that grows without being copied, and that takes no room while all its values are the same."""

    def __init__(self) -> None:
        self.first, self.rows, self.content = np.empty(0), 0, bytearray()

    def add(self, part: np.ndarray) -> None:
        if not self.rows:
            self.first = part
        elif self.content or not (self._is_constant(self.first) and self._is_constant(part)):
            if not self.content:
                self.content = bytearray(np.ascontiguousarray(self.array()).data)
            self.content += np.ascontiguousarray(part).data
        self.rows += len(part)

    def array(self) -> np.ndarray:
        if self.content:
            return np.frombuffer(self.content, self.first.dtype)
        return self.first if self.rows == len(self.first) else np.broadcast_to(self.first[0], self.rows)

    def _is_constant(self, part: np.ndarray) -> bool:
        return bool((np.isnan(part) if np.isnan(self.first[0]) else part == self.first[0]).all())


def gather(
    chunks: Iterable[pd.DataFrame],
    time: Sequence[str],
    numbers: Sequence[str],
    labels: Mapping[str, Sequence[str]],
    options: Options,
    source: object,
) -> Gathered:
    """`labels` gives the columns that together make each label. One named `station` chooses the rows."""
    stamps, columns = Growing(), {name: Growing() for name in numbers}
    words: dict[str, tuple[Growing, dict[str, int]]] = {name: (Growing(), {}) for name in labels}
    waiting: list[pd.Series] = []
    indexes, zones, order = [], set(), options.date_order

    def parse_waiting() -> None:
        while waiting:
            times = parse_times(waiting.pop(0), source, order)
            zones.add(times.dt.tz is not None)
            stamps.add(microseconds(times))

    rows = 0
    for chunk in chunks:
        marks, chunk = chunk.attrs.get("decimal_marks", {}), chunk.copy(deep=False)
        chunk.attrs = {}
        limits.require_at_most(rows := rows + len(chunk), MAX_ROWS, "rows of weather", source)
        indexes.append(chunk.index)
        waiting.append(join_times(chunk[list(time)], source))
        order = order or find_date_order(waiting[-1])
        if order or not is_year_last(waiting[0]):  # otherwise later rows may yet tell the day from the month
            parse_waiting()
        for name, column in columns.items():
            column.add(to_numbers(chunk[name], source, marks.get(name), options.missing))
        for name, (codes, known) in words.items():
            codes.add(_codes(chunk[list(labels[name])], known))
    parse_waiting()
    del chunk
    pa.default_memory_pool().release_unused()
    if len(zones) > 1:
        raise InputError(f"{source}: some times in {'+'.join(time)} have no UTC offset, though others have one")
    index = indexes[0].append(indexes[1:])
    text = {
        name: pd.Series(pd.Categorical.from_codes(codes.array(), list(known)), index)
        for name, (codes, known) in words.items()
    }
    station, own = choose_station(text["station"], options, source) if "station" in text else (None, np.ones(1, bool))
    kept, kind = rows_where(own), "datetime64[us, UTC]" if zones.pop() else "datetime64[us]"
    return Gathered(
        pd.Series(stamps.array()[kept], index[kept], kind, "+".join(time), copy=False),
        {name: columns.pop(name).array()[kept] for name in list(columns)},
        {name: label.iloc[kept] for name, label in text.items()},
        station or None,
    )


def check_repeats(
    written: pd.Series,
    time: np.ndarray,
    values: Values,
    options: Options,
    source: object,
    notes: list[str],
) -> None:
    """A few repeated stamps are corrections. Many are several stations, or times without their hour or minute.

    Dry rows are alike everywhere, so they do not count.
    """
    if is_rising(time):
        return
    rows = np.flatnonzero(pd.Index(time).duplicated(keep=False))
    rows = rows[np.any([np.zeros(len(rows), bool), *(~np.isnan(column[rows]) for column in values.values())], axis=0)]
    copies = pd.DataFrame({"time": time[rows], **{name: column[rows] for name, column in values.items()}}).duplicated()
    conflicts = rows[pd.Index(time[rows]).duplicated() & ~copies.to_numpy()]
    telling = np.any([np.zeros(len(time), bool), *(abs(column) > 0 for column in values.values())], axis=0)
    if len(conflicts) > max(0.2 * telling.sum(), 2) and not _within_an_hour(time[conflicts]):
        raise InputError(
            f"{source}, {place(written.index, conflicts[0])}: this and {len(conflicts) - 1} more rows repeat a time "
            "with other values, as several stations would. "
            'Map the column of the station or of the hour, as in `columns["time"]="Date+Hour"`.'
        )
    if written.dt.tz is None and options.time_zone is None:
        matters = np.ones(len(time), bool)
        is_wet = any((values[name][rows] > 0).any() for name in ("precipitation_mm", "rain_mm_h") if name in values)
        if not (is_wet and _within_an_hour(time[rows])):  # copies come from downloads that overlap
            matters[rows[copies.to_numpy()]] = False
        refuse_clock_change(written, matters, source)
    if len(conflicts):
        notes.append(f"Of two rows with the same time the later is kept ({len(conflicts)} in all).")


def _within_an_hour(time: np.ndarray) -> bool:
    """Whether these stamps keep to one hour in a year, as those that a change of the clock repeats do."""
    stamps = np.unique(time)
    years = np.split(stamps, 1 + np.flatnonzero(np.diff(stamps) > 300 * DAY_US))
    return 0 < len(time) <= 2 * len(stamps) and all(np.ptp(year) <= HOUR_US for year in years)


def _codes(parts: pd.DataFrame, known: dict[str, int]) -> np.ndarray:
    """The number of each row's label among those known, to which new ones are added."""
    first, *rest = (column for _, column in parts.items())
    if rest:
        first = first.astype("str").str.cat([column.astype("str") for column in rest], "/")
    codes, distinct = first.factorize(use_na_sentinel=False)
    names = ("" if pd.isna(name) else str(name) for name in distinct)
    return np.array([known.setdefault(name, len(known)) for name in names], np.int32)[codes]
