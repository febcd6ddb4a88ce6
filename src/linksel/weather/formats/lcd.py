"""NOAA Local Climatological Data: version 1 in US units and version 2 in metric ones, under the same names."""

import numpy as np

from linksel.tables import Sheet
from linksel.weather import present_weather
from linksel.weather.airports import RUNNING_NOTE, miles_to_km, station_totals
from linksel.weather.fields import Fields, find_header, first_known, offsets_from_metar, read_times
from linksel.weather.precipitation import beyond
from linksel.weather.quantities import DAY_US, HOUR_US, convert
from linksel.weather.reports import DAILY_ONLY, LeftOut, Options, Reports, leave_out

# Each column has had several names. Those that end in F are older, and stand beside one in C.
KIND = ("REPORT_TYPE", "REPORTTPYE")
# Quantity: columns, and unit in version 1.
SOURCES = {
    "temperature_c": (("HourlyDryBulbTemperature", "HourlyDryBulbTemperatureF", "HourlyDryBulbTempF"), "F"),
    "dew_point_c": (("HourlyDewPointTemperature", "HourlyDewPointTemperatureF", "HourlyDewPointTempF"), "F"),
    "humidity_pct": (("HourlyRelativeHumidity",), "%"),
    "pressure_hpa": (("HourlyStationPressure",), "inHg"),
    "sea_level_hpa": (("HourlyAltimeterSetting",), "inHg"),
    "wind_m_s": (("HourlyWindSpeed",), "mph"),
    "precipitation_mm": (("HourlyPrecipitation", "HourlyPrecip"), "in"),
}
WEATHER = ("HourlyPresentWeatherType", "HourlyPrsentWeatherType")
DAILY, NAME = ("DailyPrecipitation", "DailyPrecip"), ("NAME", "STATION_NAME")
OTHERS = ["STATION", "LATITUDE", "LONGITUDE", "ELEVATION", "REM", "HourlyVisibility", *KIND, *WEATHER, *DAILY, *NAME]
FLAGS = r"[sSVv*]+$|^M$|^\d+\.\d+s?\d\.\d.*"  # suspect, variable, missing, and two values run together


def recognise(sheet: Sheet) -> bool:
    return _header(sheet) is not None


def read(sheet: Sheet, options: Options) -> Reports:
    wanted = [*OTHERS, *(name for names, _ in SOURCES.values() for name in names)]
    fields = Fields(sheet, _header(sheet) or (), wanted, missing=options.missing)
    station = fields.choose_station("STATION", options)

    def column(names: tuple[str, ...]) -> str:
        return next(filter(fields.__contains__, names), names[0])

    values = {quantity: fields.number(column(names), FLAGS) for quantity, (names, _) in SOURCES.items()}
    visibility = fields.visibility("HourlyVisibility", fields.text("REM"), FLAGS)
    daily = fields.number(column(DAILY), FLAGS)
    pressure = first_known(np.concatenate([values["pressure_hpa"], values["sea_level_hpa"]]))
    is_older = column(SOURCES["temperature_c"][0]).endswith("F")
    in_us_units = is_older or (pressure < 100 if pressure else not (station or "")[:1].isalpha())
    if in_us_units:
        values = {quantity: convert(numbers, quantity, SOURCES[quantity][1]) for quantity, numbers in values.items()}
        visibility, daily = miles_to_km(visibility), convert(daily, "precipitation_mm", "in")
    values["visibility_km"] = visibility
    notes = [f"The units are those of version {'1 (F, inch, mile)' if in_us_units else '2 (C, mm, km)'}.", RUNNING_NOTE]
    offset_h = _utc_offset_h(fields, options)
    time = read_times(fields.text("DATE"), options, sheet, notes, offset_h)
    values |= present_weather.as_values([present_weather.in_metar_code(fields.text(column(WEATHER)))])
    left_out: LeftOut = {}
    totals = station_totals(time, values.pop("precipitation_mm"), fields.text(column(KIND)), left_out)
    local = time + round((offset_h or 0) * HOUR_US)
    midnight = time + DAY_US - local % DAY_US  # a day's row is stamped at its start or at its last minute
    leave_out(left_out, beyond(totals, midnight, 24, daily), DAILY_ONLY)
    place = fields.place(column(NAME), "LATITUDE", "LONGITUDE", "ELEVATION")
    place["rough_longitude_deg"] = offset_h and 15 * offset_h
    return Reports(time, values, totals, station=station, **place, notes=notes, left_out=left_out, partial=True)


def _header(sheet: Sheet) -> tuple[str, str] | None:
    headers = ((name, "DATE") for name in SOURCES["temperature_c"][0])
    return next((header for header in headers if find_header(sheet, *header) is not None), None)


def _utc_offset_h(fields: Fields, options: Options) -> float | None:
    """The stamps are in local standard time, and the reports quoted in the remarks in UTC."""
    local = read_times(fields.text("DATE"), Options(date_order=options.date_order), fields.sheet, [])
    offsets = offsets_from_metar(local, fields.text("REM"))
    if not np.isnan(offsets).all():
        return round(float(np.nanmedian(offsets)) * 4) / 4
    longitude = fields.first("LONGITUDE")
    return round(longitude / 15) if longitude is not None and abs(longitude) <= 180 else None
