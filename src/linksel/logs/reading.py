"""`read_log`: from a hop's files to its levels over time."""

from collections.abc import Iterable, Mapping, Sequence
from os import PathLike as OsPath
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from linksel._core import FloatArray, PathLike
from linksel.errors import InputError
from linksel.logs.columns import Heading, levels_of, times_of
from linksel.logs.opensense import is_netcdf, read_netcdf
from linksel.logs.signal_log import LinkLevels, SignalLog
from linksel.tables import DateOrder, find_column, read_table, refuse_clock_change
from linksel.weather import SECOND_US, Options, as_utc

LogLike: TypeAlias = SignalLog | pd.DataFrame | PathLike | Sequence[PathLike]

MAX_ROWS = 6_000_000
MAX_LEVELS = 40_000_000
NEARBY_ROWS = 9


def read_log(
    paths: PathLike | Iterable[PathLike] | pd.DataFrame,
    *,
    columns: Mapping[str, str] | None = None,
    missing: Sequence[str | float] = (),
    time_zone: str | None = None,
    utc_offset_h: float | None = None,
    date_order: DateOrder | None = None,
    cml: str | None = None,
    sublink: str | None = None,
) -> SignalLog:
    """Read one hop's log of levels, from CSV, XLSX, Parquet or OpenSense NetCDF files in any order.

    A table has `time` and, for each link, `LINK_rsl_dbm` (with `LINK_tsl_dbm` if the transmit power varies) or
    `LINK_snr_db`. A log of each interval's extremes has `LINK_rsl_min_dbm` and `LINK_rsl_max_dbm`.

    Parameters
    ----------
    paths
        The files, or a data frame.
    columns
        The table's own name for each of ours, such as `{"radio_rsl_dbm": "RX level"}`.
    missing
        Codes for a missing value, apart from -99.9 and those that no modem could measure, such as 255.
    time_zone, utc_offset_h, date_order
        As for `read_weather`.
    cml, sublink
        In a NetCDF file, the hop to take, and one direction of it.

    Returns
    -------
    SignalLog

    Examples
    --------
    >>> times = pd.date_range("2026-05-01", periods=120, freq="min", tz="UTC")
    >>> read_log(pd.DataFrame({"time": times, "radio_rsl_dbm": -45.0}))
    <SignalLog: 2 h of radio from 01 May 2026, with a row every 60 s.>
    """
    options = Options(utc_offset_h=utc_offset_h, date_order=date_order, missing=missing, time_zone=time_zone)  # type: ignore[arg-type]
    paths = paths.to_frame() if isinstance(paths, pd.Series) else paths
    sources: list[Any] = [paths] if isinstance(paths, str | OsPath | pd.DataFrame) else list(paths)
    if not sources:
        raise InputError("no log was given")
    notes: list[str] = []
    tables, lengths_m = zip(
        *(_read(each, columns or {}, options, cml, sublink, notes) for each in sources), strict=True
    )
    source = "the log" if isinstance(paths, pd.DataFrame) else ", ".join(map(str, sources[:3]))
    table = _joined(tables, source)
    time_s = table.index.to_numpy() / SECOND_US
    links = _by_link({heading: values.to_numpy() for heading, values in table.items()}, source)
    duration_s = _durations_s(time_s)
    if any(levels.best_db is not None for levels in links.values()):
        duration_s = _durations_s(-time_s[::-1])[::-1]
        time_s = time_s - duration_s
        notes.append(
            "Each row's extremes are those of the interval that ends at its time. The lowest counts for all of it."
        )
    return SignalLog(time_s, duration_s, links, lengths_m[0], tuple(dict.fromkeys(notes)))


def as_log(log: LogLike) -> SignalLog:
    """A log from itself, a data frame or files."""
    return log if isinstance(log, SignalLog) else read_log(log)


def _read(
    given: Any, mapping: Mapping[str, str], options: Options, cml: str | None, sublink: str | None, notes: list[str]
) -> tuple[pd.DataFrame, float | None]:
    """A table of levels by `Heading`, indexed by microseconds of UTC; and the hop's length, if the file has it."""
    source, length_m = "the log" if isinstance(given, pd.DataFrame) else given, None
    if isinstance(given, pd.DataFrame):
        has_index = isinstance(given.index, pd.DatetimeIndex) and not find_column(given, "time")
        frame = given.rename_axis("time").reset_index() if has_index else given
    elif Path(given).is_file() and is_netcdf(Path(given)):
        frame, length_m = read_netcdf(Path(given), cml, sublink, MAX_ROWS)
        frame.attrs["directions"] = True
    else:
        frame = read_table(given)
    if any(str(cell).strip("()[] ").lower() in ("dbm", "db") for row in frame[:1].to_numpy() for cell in row):
        frame = frame[1:]  # a row of units
    if not 1 <= len(frame) <= MAX_ROWS:
        raise InputError(f"{source} has {len(frame):,} rows; a log has from 1 to {MAX_ROWS:,}")
    times, levels = (
        times_of(frame, mapping, options.date_order, source),
        levels_of(frame, mapping, options.missing, source),
    )
    time = as_utc(times, options, source, notes)
    if not (times.dt.tz or options.time_zone or options.utc_offset_h is not None) and not times.is_monotonic_increasing:
        refuse_clock_change(times, np.ones(len(times), bool), source)
    if frame.attrs.get("directions") and not mapping:
        first, *others = dict.fromkeys(heading.link for heading in levels)
        levels = {heading._replace(link=""): values for heading, values in levels.items() if heading.link == first}
        notes += [f"The levels are those of the direction {first}. Choose another with `sublink`."] * bool(others)
    table = pd.DataFrame(dict(enumerate(levels.values())), time, copy=False).set_axis(
        pd.Index(levels, tupleize_cols=False), axis=1
    )
    if (names := find_column(frame, "link")) and not any(heading.link for heading in levels):
        by_link = table.groupby(frame[names].astype("str").str.strip().to_numpy())
        return _joined(
            [rows.rename(columns=lambda heading, link=link: heading._replace(link=link)) for link, rows in by_link],
            source,
        ), None
    return table, length_m


def _joined(tables: Sequence[pd.DataFrame], source: object) -> pd.DataFrame:
    """In order of time, with one row for each. Rows that share a time may fill each other's blanks, but not differ."""
    headings = dict.fromkeys(heading for table in tables for heading in table.columns)
    rows = sum(map(len, tables))
    if rows > MAX_ROWS or rows * len(headings) > MAX_LEVELS:
        raise InputError(f"{source} is over the limit of {MAX_ROWS:,} rows or {MAX_LEVELS:,} levels; split it")
    table = pd.concat(tables) if len(tables) > 1 else tables[0]
    if (np.diff(table.index) > 0).all():
        return table
    at_each_time = table.groupby(level=0)
    lowest = at_each_time.min()
    if (differs := ((at_each_time.max() - lowest) > 0).any(axis=1)).sum() > max(0.01 * len(lowest), 2):
        first = pd.Timestamp(differs.idxmax(), unit="us")
        raise InputError(f"{source} has different levels for the same times, such as {first}; give one hop's log only")
    return lowest


def _by_link(columns: Mapping[Heading, FloatArray], source: object) -> dict[str, LinkLevels]:
    links = {}
    for link in dict.fromkeys(heading.link for heading in columns):
        own = {heading[1:]: values for heading, values in columns.items() if heading.link == link}
        quantity = next((name for name in ("rsl", "snr") if (name, "") in own or (name, "min") in own), None)
        if quantity is None:
            raise InputError(f"{source} has no received level or SNR for {link or 'its link'}, or only the highest")
        is_extreme = (quantity, "min") in own
        worst, best = (
            own[quantity, "min" * is_extreme],
            own.get((quantity, "max"), own.get((quantity, ""))) if is_extreme else None,
        )
        powers = (
            [own.get(("tsl", extreme), own.get(("tsl", ""))) for extreme in ("max", "min")]
            if quantity == "rsl"
            else [None] * 2
        )
        powers = [None if power is None or np.isnan(power).all() else power for power in powers]
        if best is not None:  # the poll worked, so a lowest level that is blank is a lost signal
            worst = np.where(np.isnan(worst) & ~np.isnan(best), -np.inf, worst)
        if not np.isfinite(worst).any():
            raise InputError(f"{source}: every level of {link or 'its link'} is missing")
        links[link] = LinkLevels(
            quantity == "snr", worst, powers[0], worst if is_extreme and best is None else best, powers[1]
        )
    return links


def _durations_s(time_s: FloatArray) -> FloatArray:
    """A row holds until the next, unless that is much later than the log's interval there; the rest is then a gap."""
    steps_s = pd.Series(np.diff(time_s))
    if steps_s.empty:
        return np.array([60.0])
    if steps_s.max() <= 1.5 * steps_s.min():
        return np.append(steps_s, steps_s.iloc[-1])
    # The interval may change, so it is that of the rows just before or just after, whichever is the longer.
    before_s = steps_s.rolling(NEARBY_ROWS, min_periods=min(NEARBY_ROWS, len(steps_s))).median()
    interval_s = np.fmax(before_s, before_s.shift(1 - NEARBY_ROWS)).fillna(steps_s.median())
    held_s = steps_s.where(steps_s <= 1.5 * interval_s, interval_s)
    return np.append(held_s, held_s.iloc[-1])
