"""`read_log`: from a hop's files to its levels over time."""

from collections.abc import Iterable, Mapping, Sequence
from os import PathLike as OsPath
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from linksel._core import FloatArray, PathLike
from linksel._display import Note
from linksel.errors import EmptyTableError, InputError
from linksel.logs.columns import Heading, as_levels, level_columns
from linksel.logs.hops import chosen_rows, names_of_hop, require_one_hop
from linksel.logs.opensense import read_netcdf
from linksel.logs.signal_log import LinkLevels, SignalLog
from linksel.tables import (
    LATE,
    MOST_ABOVE_USUAL_DB,
    SECOND_US,
    DateOrder,
    SeriesOptions,
    TimeTable,
    as_utc,
    containing,
    first_few,
    held_for,
    is_netcdf,
    refuse_clock_change,
    require_our_units,
    unset_clock,
)

LogLike: TypeAlias = SignalLog | pd.DataFrame | PathLike | Sequence[PathLike]

MAX_ROWS = 6_000_000
MAX_LEVELS = 40_000_000
FIXED_ABOVE_LOWEST_DB = 10


class _File(NamedTuple):
    levels: pd.DataFrame
    """As they are written, by `Heading`, and indexed by microseconds of UTC."""
    names: dict[str, str]
    """What its columns of hops and directions call it."""
    length_m: float | None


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
        In a file with several, the hop to take, and one direction of it.

    Returns
    -------
    SignalLog

    Examples
    --------
    >>> times = pd.date_range("2026-05-01", periods=120, freq="min", tz="UTC")
    >>> read_log(pd.DataFrame({"time": times, "radio_rsl_dbm": -45.0}))
    <SignalLog: 2 h of radio from 01 May 2026, with a row every 60 s.>
    """
    codes: Any = missing
    options = SeriesOptions(
        columns=columns or {}, missing=codes, date_order=date_order, time_zone=time_zone, utc_offset_h=utc_offset_h
    )
    paths = paths.to_frame() if isinstance(paths, pd.Series) else paths
    sources: list[Any] = [paths] if isinstance(paths, str | OsPath | pd.DataFrame) else list(paths)
    if not sources:
        raise InputError("no log was given")
    notes: list[str] = []
    files = []
    for each in sources:
        try:
            files.append(_read(each, options, cml, sublink, notes))
        except EmptyTableError as error:
            if len(sources) == 1:
                raise
            notes.append(f"{error}, so it is passed over.")
    source = ", ".join(map(_name, sources[:3]))
    if not files:
        raise InputError(f"{source}: every file is empty")
    notes += options.unused()
    _require_one_hop_in_all(files, source)
    start, end, written = _on_one_clock(_joined([file.levels for file in files], source))
    links = _by_link({heading: as_levels(values, heading) for heading, values in written.items()}, source, notes)
    if any(levels.best_db is not None for levels in links.values()):
        notes.append(
            "Each row's extremes are those of the interval that ends at its time. The lowest counts for all of it."
        )
    return SignalLog(
        start / SECOND_US, (end - start) / SECOND_US, links, files[0].length_m, tuple(dict.fromkeys(notes))
    )


def as_log(log: LogLike) -> SignalLog:
    """A log from itself, a data frame or files."""
    return log if isinstance(log, SignalLog) else read_log(log)


def _name(given: Any) -> str:
    return "the log" if isinstance(given, pd.DataFrame) else str(given)


def _read(given: Any, options: SeriesOptions, cml: str | None, sublink: str | None, notes: list[str]) -> _File:
    source, length_m = _name(given), None
    if has_directions := not isinstance(given, pd.DataFrame) and is_netcdf(given):
        given, length_m = read_netcdf(Path(given), cml, sublink, MAX_ROWS)
        cml = sublink = None
    table = TimeTable.of_frame(given, source) if isinstance(given, pd.DataFrame) else TimeTable.of_file(given)
    clock, columns = table.time_columns(options.columns.get("time")), level_columns(table, options.columns)
    if has_directions and not options.columns:
        first, *others = dict.fromkeys(heading.link for heading in columns)
        columns = {heading._replace(link=""): name for heading, name in columns.items() if heading.link == first}
        notes += [Note(f"The levels are those of the direction {first}.", "Choose another with `sublink`.")] * bool(
            others
        )
    rest = [] if has_directions else [name for name in table.units if name not in (*clock, *columns.values())]
    rows = table.read(clock, list(dict.fromkeys(columns.values())), {name: name for name in rest}, options, MAX_ROWS)
    time = as_utc(rows.times, options, source, notes, table.stated_offset_h(clock))
    is_unset, unset = unset_clock(time, rows.times.index)
    notes += [f"Rows of {source} are left out: {unset}."] * bool(unset)
    is_chosen, chosen_by = chosen_rows(len(time), rows.labels, cml, sublink, source)
    if not (is_kept := is_chosen & ~is_unset).any():
        raise InputError(f"{source} has no row of that hop whose time is known")
    kept = slice(None) if is_kept.all() else is_kept  # a slice copies nothing
    times, time = rows.times.iloc[kept], time[kept]
    labels = {name: label.iloc[kept] for name, label in rows.labels.items() if name not in chosen_by}
    levels = pd.DataFrame({at: rows.numbers[name][kept] for at, name in enumerate(columns.values())}, time, copy=False)
    for at, (heading, name) in enumerate(columns.items()):  # in each file, since among many it would pass for blanks
        require_our_units({heading.quantity: levels[at].to_numpy()}, source, name)
    levels = levels.set_axis(pd.Index(columns, tupleize_cols=False), axis=1)
    links = None if any(heading.link for heading in columns) else labels.pop(table.find("link") or "", None)
    require_one_hop(time, labels, source)
    if not (times.dt.tz or options.time_zone or options.utc_offset_h is not None) and not times.is_monotonic_increasing:
        refuse_clock_change(times, np.ones(len(times), bool), source)
    if labels:
        notes.append(
            Note(f"These columns are not read: {first_few(labels)}.", "Map any that should be with `columns`.")
        )
    if links is not None:
        by_link = levels.groupby(links.to_numpy())
        levels = _joined(
            [own.rename(columns=lambda heading, link=link: heading._replace(link=link)) for link, own in by_link],
            source,
        )
    return _File(levels, names_of_hop(labels), length_m)


def _require_one_hop_in_all(files: Sequence[_File], source: object) -> None:
    names = pd.DataFrame([file.names for file in files]).fillna("")
    require_one_hop(np.zeros(len(files), np.int64), dict(names.items()), source)


def _on_one_clock(table: pd.DataFrame) -> tuple[np.ndarray, np.ndarray, dict[Heading, FloatArray]]:
    """The start and end of each row, and its levels.

    Links that are polled in turn are blank in each other's rows. Each level then holds by its own link's clock, and the
    rows are cut wherever any link's level begins or ends.
    """
    time, columns = table.index.to_numpy(), {heading: values.to_numpy() for heading, values in table.items()}
    polled: dict[str, np.ndarray] = {}
    for heading, values in columns.items():
        polled[heading.link] = polled.get(heading.link, False) | ~np.isnan(values)
    is_extreme = any(heading.extreme == "min" and heading.quantity != "tsl" for heading in columns)

    def spans(stamps: np.ndarray, longest: float = np.inf) -> tuple[np.ndarray, np.ndarray]:
        held = held_for(-stamps[::-1])[::-1] if is_extreme else held_for(stamps)
        held = np.where(held > LATE * longest, longest, held).astype(np.int64)
        return (stamps - held, stamps) if is_extreme else (stamps, stamps + held)

    steps = {link: _own_step(time, rows) for link, rows in polled.items()} if len(polled) > 1 else {}
    if not any(steps.values()):
        return *spans(time), columns
    own = {link: spans(time[rows], steps[link] or np.inf) for link, rows in polled.items() if rows.any()}
    edges = np.unique(np.concatenate([edge for span in own.values() for edge in span]))
    places = {link: containing(*span, edges[:-1]) for link, span in own.items()}
    is_covered = np.any([place >= 0 for place in places.values()], axis=0)
    for heading, values in columns.items():
        place = places.get(heading.link, np.full(len(is_covered), -1))[is_covered]
        columns[heading] = np.append(values[polled[heading.link]], np.nan)[place]
    return edges[:-1][is_covered], edges[1:][is_covered], columns


def _own_step(time: np.ndarray, is_polled: np.ndarray) -> float | None:
    """A link's interval, if other rows often come between two of its polls that are only that far apart."""
    rows = np.flatnonzero(is_polled)
    if len(rows) < 3:
        return None
    steps = np.diff(time[rows])
    step = float(np.median(steps))
    return step if np.mean((np.diff(rows) > 1) & (steps <= LATE * step)) > 0.5 else None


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


def _by_link(columns: Mapping[Heading, FloatArray], source: object, notes: list[str]) -> dict[str, LinkLevels]:
    links, empty = {}, []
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
            empty.append(link or "its link")
            continue
        if best is not None:
            _require_highest_level(worst, best, link or "its link", source)
        links[link] = LinkLevels(
            quantity == "snr", worst, powers[0], worst if is_extreme and best is None else best, powers[1]
        )
    if not links:
        raise InputError(f"{source}: every level of {first_few(empty)} is missing")
    notes += [f"Every level of {link} is missing, so nothing is known of it." for link in empty]
    return links


def _require_highest_level(worst_db: FloatArray, best_db: FloatArray, link: str, source: object) -> None:
    """In clear air, which is most of the time, an interval's extremes are close. A transmit power is far above both."""
    if (is_known := np.isfinite(worst_db) & np.isfinite(best_db)).any():
        above_db = np.median(best_db[is_known] - worst_db[is_known])
        is_fixed = np.ptp(best_db[is_known]) == 0 < np.ptp(worst_db[is_known])
        if not 0 <= above_db <= (FIXED_ABOVE_LOWEST_DB if is_fixed else MOST_ABOVE_USUAL_DB):
            raise InputError(
                f"{source}: the highest level of {link} is usually {above_db:+.0f} dB from its lowest, so that column "
                "holds something else, such as the transmit power. Map the right columns with `columns`."
            )
