"""EnergyPlus weather files."""

import numpy as np

from linksel._core import FloatArray
from linksel.errors import InputError
from linksel.tables import MINUTE_US, Sheet, to_numbers
from linksel.weather.formats.typical_year import one_year, site
from linksel.weather.quantities import TYPICAL_YEAR
from linksel.weather.reports import TOO_LONG, LeftOut, Options, Reports, Totals, leave_out

# Field: position, and the value from which it means missing.
FIELDS = {
    "month": (1, np.inf),
    "day": (2, np.inf),
    "hour": (3, np.inf),
    "minute": (4, np.inf),
    "temperature_c": (6, 99.9),
    "dew_point_c": (7, 99.9),
    "humidity_pct": (8, 999),
    "pressure_pa": (9, 999_999),
    "wind_m_s": (21, 999),
    "visibility": (24, np.inf),
    "depth_mm": (33, 999),
    "depth_hours": (34, 99),
}


def recognise(sheet: Sheet) -> bool:
    return _row(sheet, "LOCATION") is not None and _row(sheet, "DATA PERIODS") is not None


def read(sheet: Sheet, options: Options) -> Reports:
    location, periods = _row(sheet, "LOCATION") or 0, _row(sheet, "DATA PERIODS") or 0
    offset_h, place = site(sheet, location, (8, 6, 7, 9))
    first = next((row for row in sheet.head[periods + 1 :] if any(row)), [])
    width = max(min(len(first), 35), 25)  # early files end before the precipitation fields
    cells = sheet.cells(periods + 1, {name: at for name, (at, _) in FIELDS.items() if at < width}, width)
    data = {name: np.full(len(cells), np.nan) for name in FIELDS}
    for name in cells:
        column = to_numbers(cells[name], sheet, sheet.decimal_mark, options.missing)
        data[name] = np.where(column >= FIELDS[name][1], np.nan, column)
    step = _step_minutes(sheet, periods)
    end_minute = 60 if step == 60 else np.where(data["minute"] == 0, 60, data["minute"])
    time = one_year(
        data["month"], data["day"], (data["hour"] - 1) * 60 + end_minute - step, offset_h, sheet, cells.index
    )
    notes: list[str] = []
    values = {name: data[name] for name in ("temperature_c", "dew_point_c", "humidity_pct", "wind_m_s")}
    values |= {"pressure_hpa": data["pressure_pa"] / 100, "visibility_km": _visibility_km(data["visibility"], notes)}
    values["duration_s"] = np.full(len(time), step * 60.0)
    totals, left_out = None, LeftOut()
    if _has_rain(data["depth_mm"], data["depth_hours"]):
        totals = Totals(time, time + step * MINUTE_US, np.where(data["depth_hours"] > 1, np.nan, data["depth_mm"]))
        leave_out(left_out, data["depth_mm"][data["depth_hours"] > 1], TOO_LONG)
    elif not np.isnan(data["depth_mm"]).all():
        notes.append("The precipitation field is ignored: it is all 0, mostly missing, not hourly, or not in mm.")
        leave_out(left_out, data["depth_mm"], "the precipitation field cannot be trusted")
    return Reports(
        time,
        values,
        totals,
        station=sheet.head[location][1],
        **place,
        source=TYPICAL_YEAR,
        notes=notes,
        left_out=left_out,
    )


def _row(sheet: Sheet, label: str) -> int | None:
    return next((index for index, row in enumerate(sheet.head[:30]) if row and row[0].upper() == label), None)


def _step_minutes(sheet: Sheet, periods: int) -> int:
    per_hour = "".join(sheet.head[periods][2:3])
    if per_hour not in ("1", "2", "3", "4", "5", "6", "10", "12", "15", "20", "30", "60"):
        raise InputError(f"{sheet}, line {periods + 1}: {per_hour!r} is not a number of records an hour")
    return 60 // int(per_hour)


def _visibility_km(field: FloatArray, notes: list[str]) -> FloatArray:
    """The field is in km, but some writers fill it with metres, or with one value throughout."""
    field = np.where(np.isin(field, [999, 9999, 99_999, 999_999]), np.nan, field)
    known = field[~np.isnan(field)]
    if len(known) > 24 * 28 and np.ptp(known) == 0:
        notes.append(f"Visibility reads {known[0]:g} throughout, so it is ignored.")
        return np.full(len(field), np.nan)
    if len(known) and np.median(known) > 1000:
        notes.append("Visibility is far too large for km, so it is taken as metres.")
        return field / 1000
    unlimited = field == 777.7  # TMY's code for it, divided by ten
    return np.where(unlimited, field[~unlimited & ~np.isnan(field)].max(initial=10), field)


def _has_rain(depth_mm: FloatArray, hours: FloatArray) -> bool:
    hourly = depth_mm[~np.isnan(depth_mm) & ~(hours > 1)]
    # Hundredths of an inch written as tenths of a millimetre step 3, 5, 8: ten times too much, as in TMY3.
    in_tenths = np.isin(hourly, [3, 5, 8]).sum() > max(2 * np.isin(hourly, [1, 2, 4, 6, 7]).sum(), 10)
    return bool(len(hourly) >= len(depth_mm) / 2 and (hourly > 0).any() and not in_tenths)
