"""The stamps of a time series as microseconds of UTC, and those that cannot be right."""

from typing import Protocol

import numpy as np
import pandas as pd

from linksel._display import Note
from linksel.errors import InputError
from linksel.tables.columns import place
from linksel.tables.times import in_zone

SECOND_US = 1_000_000  # times are handled as whole microseconds since 1970, in UTC
MINUTE_US, HOUR_US, DAY_US = 60 * SECOND_US, 3600 * SECOND_US, 86_400 * SECOND_US
YEAR_US = 365 * DAY_US


class Zone(Protocol):
    """What the user says of a clock that states no offset."""

    @property
    def utc_offset_h(self) -> float | None: ...
    @property
    def time_zone(self) -> str | None: ...
    @property
    def used(self) -> set[str]: ...


def microseconds(times: pd.Series) -> np.ndarray:
    return (times if times.dt.unit == "us" else times.dt.as_unit("us")).array.asi8


def stamp(time: int) -> str:
    """An instant, for a message."""
    return str(np.datetime64(int(time) // SECOND_US, "s")).replace("T", " ")


def as_utc(
    times: pd.Series, options: Zone, source: object, notes: list[str], default_offset_h: float | None = None
) -> np.ndarray:
    """Microseconds of UTC. Times with no zone take the user's offset, or the format's, or the user's zone, or UTC."""
    stamps = microseconds(times)
    if (outside := (stamps < -270 * YEAR_US) | (stamps > 330 * YEAR_US)).any():
        first = int(np.argmax(outside))
        raise InputError(f"{source}, {place(times.index, first)}: the year of {stamp(stamps[first])} is impossible")
    offset_h = default_offset_h if options.utc_offset_h is None else options.utc_offset_h
    if not times.dt.tz:
        options.used.add("time_zone" if offset_h is None else "utc_offset_h")
    if times.dt.tz or (offset_h is None and options.time_zone == "UTC"):
        return stamps
    if offset_h is None and options.time_zone:
        notes.append(f"The times are taken as local, in the zone {options.time_zone}.")
        return microseconds(in_zone(times, options.time_zone, source))
    if offset_h is None:
        hint = "If they are local, give `time_zone` or `utc_offset_h`."
        notes.append(Note("The times state no offset and are taken as UTC.", hint))
    elif offset_h or options.utc_offset_h is not None:
        notes.append(f"The times are taken as local, at UTC{offset_h:+g} h.")
    return stamps - round(offset_h * HOUR_US) if offset_h else stamps


def unset_clock(time: np.ndarray, index: pd.Index) -> tuple[np.ndarray, str]:
    """The rows that a clock stamped before it was set, as after a restart, and words that name them.

    They span less than a week, over a year from the rest. Either they are from the start of 1970, or they interrupt
    rows that are otherwise in order.
    """
    is_unset = np.zeros(len(time), bool)
    if np.ptp(time) > YEAR_US and (jumps := np.flatnonzero(np.abs(np.diff(time)) > YEAR_US)).size:
        is_far = np.abs(time - np.median(time)) > YEAR_US
        is_unset = np.abs(time) < 7 * DAY_US
        if is_unset.all() or (np.abs(time[~is_unset]) < YEAR_US).any():  # a record that really is from 1970
            is_unset[:] = False
        first, last = jumps[:-1] + 1, jumps[1:]
        resumes = np.abs(time[last + 1] - time[first - 1]) < 7 * DAY_US
        is_short = np.abs(time[last] - time[first]) < 7 * DAY_US
        if len(jumps) <= max(2, len(time) / 100):  # more, and the rows are in no order
            for start, end in zip(first[resumes & is_short], last[resumes & is_short], strict=True):
                is_unset[start : end + 1] |= 2 * (end + 1 - start) < len(time) and is_far[start]
    if not (rows := np.flatnonzero(is_unset)).size:
        return is_unset, ""
    where = " to ".join(dict.fromkeys(place(index, row) for row in rows[[0, -1]]))
    return is_unset, f"{where} ({len(rows):,} in all), stamped from {stamp(time[rows[0]])} by a clock that was not set"
