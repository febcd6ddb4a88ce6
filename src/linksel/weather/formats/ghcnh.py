"""NOAA's Global Historical Climatology Network hourly (GHCNh), by station or by year, as PSV or Parquet."""

from collections.abc import Iterator

import numpy as np

from linksel._core import FloatArray
from linksel.tables import Sheet, join_times
from linksel.weather import present_weather
from linksel.weather.airports import RUNNING_NOTE, dry_where_unremarked, station_totals, zero_below_bound
from linksel.weather.fields import Fields, find_header, first_of, read_times
from linksel.weather.precipitation import beyond
from linksel.weather.quantities import MINUTE_US
from linksel.weather.reports import TOO_LONG, LeftOut, Options, Reports, Totals, leave_out

# The elements are chosen at download, and each comes with its codes.
HEADERS = [
    ("Station_name", "temperature", "dew_point_temperature"),
    *((f"{name}_Quality_Code", name) for name in ("temperature", "precipitation", "visibility")),
]
# All are in our units already. Where two give one quantity, the first that has a value stands.
SOURCES = {
    "temperature_c": ["temperature"],
    "dew_point_c": ["dew_point_temperature"],
    "humidity_pct": ["relative_humidity"],
    "pressure_hpa": ["station_level_pressure"],
    "sea_level_hpa": ["altimeter", "sea_level_pressure"],
    "wind_m_s": ["wind_speed"],
    "visibility_km": ["visibility"],
}
LONGER = {f"precipitation_{hours}_hour": hours for hours in range(3, 25, 3)}
SHORTER = {f"precipitation_{minutes}_minute": minutes for minutes in (5, 15)}
TIME = ["Year", "Month", "Day", "Hour", "Minute"]
PLACE = ("Station_name", "Latitude", "Longitude", "Elevation")
CODED = [f"pres_wx_{kind}{number}" for kind in ("MW", "AW", "AU") for number in "123"]
# The older sources' codes for erroneous, and the letters of failed checks that no source uses for a good value.
FAILED = r"(?:^|[;,] ?)(?:[37]\b|[LoFDdWKTShVwNEpHXYZ]+(?:$|[;,]))"
NOT_HOURLY = r"(?i)^[145678]\b|accum"  # measurement codes: impossible, or part of a longer or deleted period


def recognise(sheet: Sheet) -> bool:
    return _header(sheet) is not None


def read(sheet: Sheet, options: Options) -> Reports:
    measured = [*(name for names in SOURCES.values() for name in names), "precipitation", *SHORTER]
    about = ["precipitation_Measurement_Code", "precipitation_Report_Type", "temperature_Report_Type", "remarks", "REM"]
    flags = ["precipitation_Source_Code", *(f"{name}_Quality_Code" for name in measured)]
    wanted = ["Station_ID", "STATION", "DATE", *TIME, *PLACE, *measured, *flags, *about, *LONGER, *CODED]
    fields = Fields(sheet, _header(sheet) or (), wanted, missing=(*options.missing, "-9999"))
    station = fields.choose_station("Station_ID" if "Station_ID" in fields else "STATION", options)
    stamps = (
        fields.text("DATE") if "DATE" in fields or "Minute" not in fields else join_times(fields.cells[TIME], sheet)
    )
    time = read_times(stamps, Options(date_order=options.date_order), sheet, [], default_offset_h=0)
    remarks = fields.text("remarks" if "remarks" in fields else "REM") + " "
    values = {quantity: first_of(_checked(fields, name) for name in names) for quantity, names in SOURCES.items()}
    values["wind_m_s"] = np.where(values["wind_m_s"] == 999.9, np.nan, values["wind_m_s"])
    values["visibility_km"] = zero_below_bound(values["visibility_km"], remarks)
    values |= present_weather.as_values(_falling(fields))

    left_out: LeftOut = {}
    running = _checked(fields, "precipitation")
    running[fields.text("precipitation_Measurement_Code").str.contains(NOT_HOURLY).to_numpy(bool)] = np.nan
    is_network_gauge = fields.text("precipitation_Source_Code").str.startswith("382")  # its A is for "accumulated"
    running[(is_network_gauge & (fields.text("precipitation_Quality_Code") == "A")).to_numpy(bool)] = np.nan
    written = fields.number("precipitation")
    leave_out(left_out, written[np.isnan(running)], "the file marks it as wrong, or as the total of a longer period")
    filled = dry_where_unremarked(running, remarks, values.get("precipitation_reported", written * 0) == 1)
    kind = fields.text("precipitation_Report_Type")
    kind = kind.where(kind != "", fields.text("temperature_Report_Type"))
    totals = station_totals(time, np.where(np.isnan(written), filled, running), kind, left_out)
    notes = [RUNNING_NOTE] if totals else []
    for name, minutes in SHORTER.items():
        depth_mm = _checked(fields, name)
        if totals is None and not np.isnan(depth_mm).all():
            totals = Totals(time - minutes * MINUTE_US, time, depth_mm)
        else:
            extra = beyond(totals, time, minutes / 60, depth_mm)
            leave_out(left_out, extra, f"it is in {minutes}-minute totals, and not in those that are read")
    longer = max(beyond(totals, time, hours, fields.number(name)) for name, hours in LONGER.items())
    leave_out(left_out, longer, TOO_LONG)
    place = fields.place(*PLACE)
    return Reports(time, values, totals, station=station, **place, notes=notes, left_out=left_out, partial=True)


def _header(sheet: Sheet) -> tuple[str, ...] | None:
    return next((header for header in HEADERS if find_header(sheet, *header) is not None), None)


def _checked(fields: Fields, name: str) -> FloatArray:
    return np.where(fields.text(f"{name}_Quality_Code").str.contains(FAILED), np.nan, fields.number(name))


def _falling(fields: Fields) -> Iterator[present_weather.Falling]:
    """Cells such as RA:61 or -SN:03. The number is a WMO code, except in the AU columns, whose letters are METAR's."""
    decoders = {
        "MW": present_weather.in_code(present_weather.MANUAL),
        "AW": present_weather.in_code(present_weather.AUTOMATIC),
        "AU": present_weather.in_metar_code,
    }
    return (decoders[name[-3:-1]](fields.text(name)) for name in CODED)
