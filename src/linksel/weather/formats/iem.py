"""ASOS and METAR downloads of the Iowa Environmental Mesonet."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from linksel._core import FloatArray
from linksel.tables import Sheet, limits
from linksel.weather import present_weather
from linksel.weather.airports import RUNNING_NOTE, hourly_totals, miles_to_km
from linksel.weather.fields import Fields, find_header, first_of, offsets_from_metar, read_times
from linksel.weather.formats import metar
from linksel.weather.quantities import DAY_US, HOUR_US, convert
from linksel.weather.reports import LeftOut, Options, Reports, leave_out

HEADER = ("valid", "station")
MISSING = "^[Mm]$"
# The columns are chosen at download, so each quantity has alternatives, best first.
SOURCES = {
    "temperature_c": {"tmpc": "C", "tmpf": "F"},
    "dew_point_c": {"dwpc": "C", "dwpf": "F"},
    "humidity_pct": {"relh": "%"},
    "sea_level_hpa": {"alti": "inHg", "mslp": "hPa"},
    "wind_m_s": {"sknt": "kn", "sped": "mph"},
    "precipitation_mm": {"p01m": "mm", "p01i": "in"},
}
MEASURED = ["vsby", *(name for names in SOURCES.values() for name in names)]
ONE_MINUTE = ("precip", "ptype", "vis1_coeff", "pres1")
US_STATION = re.compile(r"[A-Z0-9]{3}|[KP][A-Z0-9]{3}|T[IJ][A-Z]{2}", re.IGNORECASE)


def recognise(sheet: Sheet) -> bool:
    row = find_header(sheet, *HEADER)
    names = set() if row is None else {cell.lower() for cell in sheet.head[row]}
    return not names.isdisjoint([*MEASURED, "metar"]) and names.isdisjoint(ONE_MINUTE)


def read(sheet: Sheet, options: Options) -> Reports:
    fields = Fields(sheet, HEADER, [*MEASURED, "wxcodes", "metar", "lat", "lon", "elevation"], missing=options.missing)
    station = fields.choose_station("station", options)
    notes: list[str] = []
    time = _utc(fields, options, notes)
    if any(name in fields for name in MEASURED):
        reports = _from_columns(time, fields, station or "")
    else:
        limits.require_at_most(
            int(fields.text("metar").str.len().sum()), limits.MAX_UNPACKED_BYTES, "bytes of METAR", sheet
        )
        reports = metar.decode(time, fields.text("metar").str.replace(r"^.*?\d{6}Z", "", regex=True))
    place = fields.place("name", "lat", "lon", "elevation", MISSING)
    notes += reports.notes
    return replace(reports, station=station, **place, notes=notes, partial=True)


def _from_columns(time: np.ndarray, fields: Fields, station: str) -> Reports:
    values = {
        quantity: first_of(convert(fields.number(name, MISSING), quantity, unit) for name, unit in units.items())
        for quantity, units in SOURCES.items()
    }
    running = values.pop("precipitation_mm")
    if not np.isnan(running).all():  # a download may write a trace as missing; the report itself says P0000
        running[np.isnan(running) & fields.text("metar").str.contains(r" P0000\b").to_numpy(bool)] = 0
    values["visibility_km"] = miles_to_km(fields.visibility("vsby", fields.text("metar"), MISSING))
    values |= present_weather.as_values([present_weather.in_metar_code(fields.text("wxcodes"))])
    left_out: LeftOut = {}
    if _has_gauge(running, time, station, fields.text("wxcodes")):
        totals = hourly_totals(time, np.where(running < 0.01, 0, running), left_out)  # a trace may be 0.0001 inch
        return Reports(time, values, totals, notes=[RUNNING_NOTE], left_out=left_out)
    leave_out(left_out, running[running > 0.01], "the station seems to have no gauge")
    ignored = "The precipitation column reads 0 whatever the weather, as it does outside the US; it is ignored."
    return Reports(time, values, notes=[] if np.isnan(running).all() else [ignored], left_out=left_out)


def _utc(fields: Fields, options: Options, notes: list[str]) -> np.ndarray:
    """The stamps are in whichever zone was ordered, summer time included; the reports' own text is in UTC."""
    stamps = read_times(fields.text("valid"), Options(date_order=options.date_order), fields.sheet, [])
    offsets = offsets_from_metar(stamps, fields.text("metar"))
    if not np.isnan(offsets).all():
        if np.nanquantile(np.abs(offsets), 0.9) == 0:  # the rest are typing errors
            return stamps
        notes.append("The times are local; each is moved to the UTC time in its METAR text.")
        return stamps - (pd.Series(offsets).ffill().bfill().to_numpy() * HOUR_US).astype(np.int64)
    if zone := _stated_zone(fields):
        notes.append(f"The times are in the zone that the file states, {zone}.")
        return read_times(
            fields.text("valid"), Options(date_order=options.date_order, time_zone=zone), fields.sheet, []
        )
    return read_times(fields.text("valid"), options, fields.sheet, notes)


def _stated_zone(fields: Fields) -> str | None:
    """From the line "#DEBUG: Time Zone -> America/Chicago", or the heading "valid (America/Chicago timezone)"."""
    top = "\n".join(fields.sheet.lines[: fields.row + 1])
    found = re.search(r"(?:Time Zone +-> +|valid ?\()([A-Za-z][\w/+-]*)", top)
    return found[1] if found else None


def _has_gauge(running_mm: FloatArray, time: np.ndarray, station: str, weather: pd.Series) -> bool:
    """Stations without a gauge are given zeros, which only a short record from the US can mean."""
    pouring = weather.str.contains(r"(?:^| )\+?(?:TS|SH)?RA").to_numpy(bool) & ~np.isnan(running_mm)
    if pouring.sum() >= 10 and np.mean(running_mm[pouring] > 0) < 0.1:
        return False
    could_be_dry = US_STATION.fullmatch(station) and np.ptp(time) < 180 * DAY_US and (running_mm == 0).any()
    return bool((running_mm > 0).any() or could_be_dry)
