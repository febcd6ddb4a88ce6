"""Hourly climate data of Environment and Climate Change Canada."""

from dataclasses import replace

from linksel.errors import InputError
from linksel.tables import Sheet, name_key
from linksel.weather import present_weather
from linksel.weather.fields import Fields, find_header, place_above, read_times
from linksel.weather.quantities import HOUR_US
from linksel.weather.reports import Options, Reports, Totals

HEADER = ("Date/Time", "Year", "Month", "Day")
SOURCES = {
    "temperature_c": "Temp",
    "dew_point_c": "Dew Point Temp",
    "humidity_pct": "Rel Hum",
    "pressure_hpa": "Stn Press",
    "visibility_km": "Visibility",
    "wind_m_s": "Wind Spd",
}
PLACE = ("Station Name", "Latitude", "Longitude", "Elevation")
# A climate identifier starts with its province. Each has the standard time of most of its stations.
OFFSETS_H = {"1": -8, "21": -8, "22": -7, "3": -7, "4": -6, "5": -6, "6": -5, "7": -5, "84": -3.5, "8": -4}


def recognise(sheet: Sheet) -> bool:
    return any(find_header(sheet, *HEADER, flag) is not None for flag in ("Temp Flag", "Max Temp Flag", "Climate ID"))


def read(sheet: Sheet, options: Options) -> Reports:
    wanted = [*SOURCES.values(), "Time", "Climate ID", *PLACE, "Precip. Amount", "Weather"]
    fields = Fields(sheet, HEADER, wanted, blank_after="Time", missing=options.missing)
    if "Time" not in fields:
        raise InputError(f"{sheet} holds daily values, which hide rain and fog; download the hourly data")
    # Older downloads describe the station above the header.
    about = {name_key(row[0]): row[1] for row in sheet.head[: fields.row] if len(row) > 1}
    station = fields.choose_station("Climate ID", options) or about.get("climateidentifier")
    place = fields.place(*PLACE) if "Longitude" in fields else place_above(sheet, fields.row, PLACE)
    longitude = place["longitude_deg"]
    notes: list[str] = []
    if fields.units["Date/Time"].upper() == "UTC":
        options = replace(options, utc_offset_h=0)
    time = read_times(fields.text("Date/Time"), options, sheet, notes, _utc_offset_h(station or "", longitude))
    values = {quantity: fields.measure(name, quantity) for quantity, name in SOURCES.items()}
    words = (r"\bRAIN|DRIZZLE|HAIL", "SNOW|ICE P", "PRECIPITATION", "(?:BLOWING|DRIFTING) SNOW")
    values |= present_weather.as_values([present_weather.in_words(fields.text("Weather"), *words)])
    totals = Totals(time - HOUR_US, time, fields.measure("Precip. Amount", "precipitation_mm"))
    return Reports(time, values, totals, station=station, **place, notes=notes)


def _utc_offset_h(station: str, longitude: float | None) -> float | None:
    if station.startswith("6") and longitude is not None and longitude < -90:  # north-western Ontario
        return -6
    by_longitude = round(longitude / 15) if longitude is not None and abs(longitude) <= 180 else None
    return next((offset for start, offset in OFFSETS_H.items() if station.startswith(start)), by_longitude)
