"""A user's own table: our columns, headings that state their units, or any others with a mapping.

A Campbell Scientific logger's TOA5 file is such a table, with a line above its header and two below.
"""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from linksel._core import FloatArray
from linksel.errors import InputError
from linksel.tables import NUMBER, Region, Sheet, find_region, iter_region, name_key, parquet_chunks
from linksel.weather import plausibility
from linksel.weather.fields import as_utc, number_in, place_of, split_name
from linksel.weather.formats.headings import MEASURED, Headings, first_few, named_quantity
from linksel.weather.gathering import Gathered, check_repeats, gather
from linksel.weather.gauge_log import refuse_running
from linksel.weather.quantities import HOUR_US, KINDS, SECOND_US, SYNTHETIC, TYPICAL_YEAR, convert, is_unit, usual_step
from linksel.weather.reports import PLACE, LeftOut, Logged, Options, Reports, Totals, Values, leave_out
from linksel.weather.stations import require_one_place
from linksel.weather.visibility import METHOD_NOTES


def read(sheet: Sheet, options: Options, lenient: bool) -> Reports:
    """With `lenient`, the parts of the mapping that this table has no column for are passed over."""
    if sheet.source.is_parquet:
        headings = _frame_headings(next(parquet_chunks(sheet.source, False)), options, sheet, lenient)
        return _read(parquet_chunks(sheet.source, False, headings.used), headings, options, sheet)
    logger = next((row for row in range(10) if _row(sheet, row)[:1] == ["TOA5"]), None)
    region, units = _region(sheet, logger)
    if logger is not None:  # what the logger stores for a reading out of range
        options = replace(options, missing=(*options.missing, "-7999", "-6999"))
    first = [*next(filter(any, sheet.head[region.start :]), []), *[""] * region.width]
    headings = Headings(units, options, sheet, lenient, {name: first[at] for name, at in region.columns.items()})
    if sheet.separator == ",":  # otherwise any column may show which mark is the decimal one
        region = region._replace(columns={name: at for name, at in region.columns.items() if name in headings.used})
    reports = _read(iter_region(sheet, region, as_written=True), headings, options, sheet)
    if logger is None:
        return reports
    return replace(reports, format="toa5", station=reports.station or _row(sheet, logger, 2)[1] or None)


def read_frame(frame: pd.DataFrame, options: Options) -> Reports:
    frame = frame.rename(columns=str)
    headings = _frame_headings(frame, options, "the weather", False)
    if frame.empty:
        raise InputError("the weather has no rows")
    return _read([frame], headings, options, "the weather")


def has_weather(sheet: Sheet, options: Options) -> bool:
    """Whether some heading above numbers names a quantity, as in no file of notes or metadata."""
    mapped = {name_key(column) for name, column in options.columns.items() if name in MEASURED}
    for number, row in enumerate(sheet.head):
        for at, cell in enumerate(row if len(row) > 1 else []):
            below = [other[at] for other in sheet.head[number + 1 :] if at < len(other) and other[at]]
            is_named = {name_key(cell), split_name(cell)[0]} & mapped or named_quantity(cell, "".join(below[:1]))
            if is_named and (sheet.source.is_parquet or any(map(NUMBER.fullmatch, below))):
                return True
        if number > 30:
            break
    return False


def has_mapped(sheets: Iterable[Sheet], options: Options) -> bool:
    """Whether every column of the mapping is in one of the sheets."""
    cells = {cell for sheet in sheets for row in sheet.head for cell in row if not NUMBER.match(cell)}
    keys = {key for cell in cells for key in (name_key(cell), split_name(cell)[0])}
    return all(
        name_key(column) in keys or keys.issuperset(map(name_key, column.split("+")))
        for column in options.columns.values()
    )


def is_mapped(sheet: Sheet, options: Options) -> bool:
    return bool(options.columns) and has_mapped([sheet], options)


def _frame_headings(frame: pd.DataFrame, options: Options, source: object, lenient: bool) -> Headings:
    first = {name: str(column.iloc[0]) for name, column in frame.items()} if len(frame) else {}
    return Headings(dict.fromkeys(frame.columns, ""), options, source, lenient, first)


def _row(sheet: Sheet, number: int, width: int = 0) -> list[str]:
    return [*(sheet.head[number] if number < len(sheet.head) else []), *[""] * width]


def _region(sheet: Sheet, logger: int | None) -> tuple[Region, dict[str, str]]:
    """Where the data are, and each column's unit if a row below the header gives them."""
    filled = [number for number, row in enumerate(sheet.head) if any(row)]
    top = next(
        (number for number in filled if logger is not None and number > logger and any(sheet.head[number][1:])), None
    )
    region = find_region(sheet, None, top)
    below = [number for number in filled if number >= region.start][:4]
    wordy = [not any(re.match(r"[-+]?\d+([-.,/: ]\d|$)", cell) for cell in sheet.head[number]) for number in below]
    row = _row(sheet, below[0], region.width) if wordy[:1] == [True] else []
    if not any(is_unit(cell, name) for cell in row for name in KINDS):
        return region, dict.fromkeys(region.columns, "")
    extra = below[: [*wordy, False].index(False)]
    return region._replace(start=extra[-1] + 1), {name: row[at].strip("()[] ") for name, at in region.columns.items()}


def _read(chunks: Iterable[pd.DataFrame], headings: Headings, options: Options, source: object) -> Reports:
    labels = {name: [column] for name, column in headings.labels.items()}
    numbers = list(dict.fromkeys([*headings.numbers.values(), *headings.spare_totals]))
    table = gather(chunks, headings.time, numbers, labels, options, source)
    notes: list[str] = []
    index, left_out = table.times.index, LeftOut()
    values = {name: _quantity(table, column, name, headings, source) for name, column in headings.numbers.items()}
    for column in headings.spare_totals:
        depth_mm = convert(table.numbers[column], "precipitation_mm", headings.unit_of(column, "precipitation_mm"))
        leave_out(left_out, depth_mm, f"the rain is read from its rate, and not from the column {column}")
    table.numbers.clear()
    time = as_utc(table.times, options, source, notes, 0 if headings.in_utc else None)
    check_repeats(table.times, time, values, options, source, notes)
    if not table.station:
        require_one_place(time, values, table.labels, source)
    plausibility.require_possible_rates(time, values, index, source)
    plausibility.require_possible_heat(time, values, source)
    totals = _totals(time, values, headings, options, source, notes)
    if unread := headings.unread:
        notes.append(f"These columns are not read: {first_few(unread)}. Map any that should be with `columns`.")
    first = {name: label.iloc[0] for name, label in table.labels.items()}
    marks = [name for name in (SYNTHETIC, TYPICAL_YEAR) if "source" in first and (table.labels["source"] == name).any()]
    return Reports(
        time,
        values,
        totals,
        station=table.station,
        **place_of(first.get("station_name"), *(number_in(first.get(name, "")) for name in PLACE[2:])),
        rough_longitude_deg=_zone_longitude_deg(table.times, time),
        visibility_method=_visibility_method(table.labels, source),
        source=marks[0] if marks else None,
        notes=notes,
        left_out=left_out,
        is_log=True,
        file=str(source),
    )


def _visibility_method(labels: Mapping[str, pd.Series], source: object) -> str | None:
    """The one that every row states."""
    stated = {name.lower() for name in labels["visibility_method"].unique()} if "visibility_method" in labels else {""}
    if unknown := sorted(stated - {"", *METHOD_NOTES}):
        raise InputError(f"{source}: visibility_method is {unknown[0]!r}; it must be one of {', '.join(METHOD_NOTES)}")
    return (stated.pop() or None) if len(stated) == 1 else None


def _zone_longitude_deg(times: pd.Series, utc: np.ndarray) -> float | None:
    """From a local clock's offset. A table in UTC may be from anywhere."""
    some = slice(None, None, len(utc) // 100 + 1)
    return float(15 * (times.iloc[some].array.asi8 - utc[some]).min() / HOUR_US) or None


def _quantity(table: Gathered, column: str, name: str, headings: Headings, source: object) -> FloatArray:
    written, unit = table.numbers[column], headings.unit_of(column, name)
    values = convert(written, name, unit)
    plausibility.require_possible(written, values, name, table.times.index, source)
    if name == "humidity_pct" and name not in headings.options.units and 0 < np.fmax.reduce(values) <= 1.05:
        raise InputError(
            f"{source}: humidity_pct is never above 1, so it looks like a fraction. "
            'Multiply it by 100, or give `units["humidity_pct"]="fraction"`.'
        )
    return values


def _totals(
    time: np.ndarray, values: Values, headings: Headings, options: Options, source: object, notes: list[str]
) -> Totals | Logged | None:
    has_snow = "snow_mm_h" in values and not np.isnan(values["snow_mm_h"]).all()
    if "precipitation_mm" not in values:
        if "rain_mm_h" in values and not has_snow and not np.isnan(rain := values["rain_mm_h"]).all():
            values["snow_mm_h"] = rain * 0 if np.isnan(rain).any() else np.broadcast_to(0.0, len(rain))
            notes.append("Snow is not recorded, so all precipitation is taken as rain.")
        return None
    depth_mm, duration_s = values.pop("precipitation_mm"), values.get("duration_s")
    is_stated = duration_s is not None and not np.isnan(duration_s).any() and options.rain_totals != "running"
    if has_snow:
        values["snow_share"] = np.broadcast_to(0.0, len(time))
        if "rain" not in headings.numbers["precipitation_mm"].lower() and options.rain_totals != "running":
            seconds = values["duration_s"] if is_stated else min(usual_step(time), HOUR_US) / SECOND_US
            depth_mm = np.maximum(depth_mm - np.nan_to_num(values["snow_mm_h"]) * seconds / 3600, 0)
            notes.append("The rain is the precipitation less the snow, which has a column of its own.")
    if not is_stated:
        return Logged(time, depth_mm)
    if options.rain_totals is None:
        stamps, rows = np.unique(time, return_index=True)
        refuse_running(stamps, depth_mm[rows], source)
    return Totals(time, time + np.round(values["duration_s"] * SECOND_US).astype(np.int64), depth_mm)
