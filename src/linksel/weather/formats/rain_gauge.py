"""A rain gauge's log with no header: the start of each interval, and the millimetres that fell in it."""

import re

from linksel.errors import InputError
from linksel.tables import HOUR_US, Sheet, as_utc, parse_times, refuse_clock_change, to_numbers, usual_step
from linksel.weather.extremes import require_possible
from linksel.weather.reports import Logged, Options, Reports

STAMP = r"\d+[-/. ]\w+[-/. ]\d+[ T]\d"


def recognise(sheet: Sheet) -> bool:
    rows = [row for row in sheet.head[_title_rows(sheet) :] if any(row)]
    return len(rows) > 1 and all(len(row) > 1 and not any(row[2:]) and re.match(STAMP, row[0]) for row in rows)


def read(sheet: Sheet, options: Options) -> Reports:
    cells = sheet.cells(_title_rows(sheet), {"time": 0, "mm": 1}, 2)
    notes: list[str] = []
    times = parse_times(cells["time"], sheet, options.date_order)
    time = as_utc(times, options, sheet, notes)
    if times.dt.tz is None and options.time_zone is None:
        refuse_clock_change(times, ~cells.duplicated().to_numpy(), sheet)
    if usual_step(time) > HOUR_US:
        raise InputError(f"{sheet} has no header, and its rows are too far apart to be a rain gauge's log")
    depth = to_numbers(cells["mm"], sheet, sheet.decimal_mark, options.missing)
    if (depth < 0).any() or (len(depth) > 100 and (depth > 0).mean() > 0.9 and options.rain_totals is None):
        raise InputError(f"{sheet} has no header, and its values do not look like rain; name its columns")
    require_possible(depth, depth, "precipitation_mm", cells.index, sheet)
    notes.append("With no header, the values are taken as millimetres of rain.")
    return Reports(time, {}, Logged(time, depth, stamped_at_start=True), notes=notes)


def _title_rows(sheet: Sheet) -> int:
    """A title is one cell. Two would be a header, which says what the values are."""
    return next((at for at, row in enumerate(sheet.head) if any(row[1:]) or re.match(STAMP, "".join(row))), 0)
