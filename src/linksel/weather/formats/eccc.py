"""Hourly climate data of Environment and Climate Change Canada."""

from dataclasses import replace

from linksel.errors import InputError
from linksel.tables import HOUR_US, Sheet, name_key
from linksel.weather import present_weather
from linksel.weather.fields import place_above, read_times
from linksel.weather.formats.layout import Layout
from linksel.weather.reports import Options, Reports, Totals

HEADER = ("Date/Time", "Year", "Month", "Day")
LAYOUT = Layout(
    header=(*HEADER, "Temp Flag"),
    other_headers=((*HEADER, "Max Temp Flag"), (*HEADER, "Climate ID")),
    columns={
        "Temp": ("temperature_c", ""),
        "Dew Point Temp": ("dew_point_c", ""),
        "Rel Hum": ("humidity_pct", ""),
        "Stn Press": ("pressure_hpa", ""),
        "Visibility": ("visibility_km", ""),
        "Wind Spd": ("wind_m_s", ""),
        "Precip. Amount": ("precipitation_mm", ""),
    },
    others=("Date/Time", "Time", "Weather"),
    blank_after="Time",
    station="Climate ID",
    place=("Station Name", "Latitude", "Longitude", "Elevation"),
)
# A climate identifier starts with its province. Each has the standard time of most of its stations.
OFFSETS_H = {"1": -8, "21": -8, "22": -7, "3": -7, "4": -6, "5": -6, "6": -5, "7": -5, "84": -3.5, "8": -4}
recognise = LAYOUT.recognise


def read(sheet: Sheet, options: Options) -> Reports:
    cells = LAYOUT.cells(sheet, options)
    if "Time" not in cells:
        raise InputError(f"{sheet} holds daily values, which hide rain and fog; download the hourly data")
    # Older downloads describe the station above the header.
    about = {name_key(row[0]): row[1] for row in sheet.head[: cells.header_row] if len(row) > 1}
    station = cells.station or about.get("climateidentifier")
    place = LAYOUT.place_in(cells) if "Longitude" in cells else place_above(sheet, cells.header_row, LAYOUT.place)
    longitude = place["longitude_deg"]
    notes: list[str] = []
    if cells.units["Date/Time"].upper() == "UTC":
        options = replace(options, utc_offset_h=0)
    time = read_times(cells.text("Date/Time"), options, sheet, notes, _utc_offset_h(station or "", longitude))
    values = LAYOUT.values(cells)
    words = (r"\bRAIN|DRIZZLE|HAIL", "SNOW|ICE P", "PRECIPITATION", "(?:BLOWING|DRIFTING) SNOW")
    values |= present_weather.as_values([present_weather.in_words(cells.text("Weather"), *words)])
    totals = Totals(time - HOUR_US, time, values.pop("precipitation_mm"))
    return Reports(time, values, totals, station=station, **place, notes=notes)


def _utc_offset_h(station: str, longitude: float | None) -> float | None:
    if station.startswith("6") and longitude is not None and longitude < -90:  # north-western Ontario
        return -6
    by_longitude = round(longitude / 15) if longitude is not None and abs(longitude) <= 180 else None
    return next((offset for start, offset in OFFSETS_H.items() if station.startswith(start)), by_longitude)
