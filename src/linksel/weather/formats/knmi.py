"""Hourly data (uurgegevens) of the Royal Netherlands Meteorological Institute."""

import re
from typing import Any

import numpy as np

from linksel._core import FloatArray
from linksel.errors import InputError
from linksel.tables import HOUR_US, Sheet, microseconds, parse_times, place
from linksel.weather import present_weather
from linksel.weather.fields import place_of
from linksel.weather.formats.cells import Cells
from linksel.weather.formats.layout import Layout
from linksel.weather.reports import Options, Reports, Totals

LAYOUT = Layout(
    header=("YYYYMMDD", "STN"),
    others=("YYYYMMDD", "HH", "T", "TD", "U", "P", "FF", "VV", "RH", "DR", "R", "S"),  # in tenths, or codes
    aliases={"H": "HH", "FH": "FF"},
    station="STN",
)
LONGITUDE_DEG = 5.2  # the whole country is within eight minutes of this solar time
recognise = LAYOUT.recognise


def read(sheet: Sheet, options: Options) -> Reports:
    cells = LAYOUT.cells(sheet, options)
    station = cells.station
    time = _hour_ends(cells, options)
    values = {
        "temperature_c": cells.number("T") / 10,
        "dew_point_c": cells.number("TD") / 10,
        "humidity_pct": cells.number("U"),
        "sea_level_hpa": cells.number("P") / 10,
        "wind_m_s": cells.number("FF") / 10,
        "visibility_km": visibility_km(cells.number("VV")),
    }
    values |= present_weather.as_values([(cells.number("R") == 1, cells.number("S") == 1, np.zeros(len(time), bool))])
    if "DR" in cells:
        values["wet_fraction"] = cells.number("DR") / 10
    depth = cells.number("RH")
    totals = Totals(time - HOUR_US, time, np.where(depth == -1, 0, depth) / 10)
    notes = ["Visibility is the middle of its reported class; a trace of precipitation counts as 0."]
    place = _place(sheet, station)
    return Reports(time, values, totals, station=station, **place, rough_longitude_deg=LONGITUDE_DEG, notes=notes)


def visibility_km(code: FloatArray) -> FloatArray:
    """The middle of each VV class; 70 km for the open class 89."""
    return np.select(
        [(code >= 0) & (code < 50), code == 50, (code > 55) & (code < 80), (code >= 80) & (code < 88), code >= 88],
        [(code + 0.5) / 10, 5.5, code - 49.5, 32.5 + 5 * (code - 80), np.where(code <= 89, 70, np.nan)],
        np.nan,
    )


def _hour_ends(cells: Cells, options: Options) -> np.ndarray:
    if "HH" not in cells:
        raise InputError(f"{cells.sheet} holds daily values, which hide rain and fog; download the hourly data")
    hour = cells.number("HH")
    if (wrong := ~np.isin(hour, np.arange(1, 25))).any():
        raise InputError(f"{cells.sheet}, {place(cells.frame.index, int(np.argmax(wrong)))}: the hour must be 1 to 24")
    dates = cells.text("YYYYMMDD")
    distinct = ~dates.duplicated().to_numpy()
    midnights = microseconds(parse_times(dates[distinct], cells.sheet, options.date_order))
    return midnights[dates.factorize()[0]] + hour.astype(np.int64) * HOUR_US


def _place(sheet: Sheet, station: str | None) -> dict[str, Any]:
    """Downloads by script list each station's longitude, latitude, height and name above the legend."""
    pattern = rf"(?m)^# *{re.escape(station or '')}:?" + r" +(-?\d+\.?\d*)" * 3 + r" +([^,;\n]*)"
    row = re.search(pattern, "\n".join(sheet.lines))
    return place_of(row[4].strip(), float(row[2]), float(row[1]), float(row[3])) if row else {}
