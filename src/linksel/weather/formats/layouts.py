"""The formats that are columns and units, as data."""

from dataclasses import replace

import numpy as np
import pandas as pd

from linksel.errors import InputError
from linksel.quantities import QUANTITY, impossible
from linksel.tables import DAY_US, HOUR_US
from linksel.weather.formats.layout import Layout
from linksel.weather.gauge_log import NOISE_MM
from linksel.weather.present_weather import MANUAL, Falling, in_code, in_words
from linksel.weather.quantities import KINDS
from linksel.weather.reports import MODEL_NOTE, Logged, Reports, Totals


def _asos_type(codes: pd.Series) -> Falling:
    return in_words(codes, r"^(?:F?Z?R|L|ZL|A|GR)", r"^(?:S|IP|PL)", r"^(?:P\??$|UP)")


IEM_ONE_MINUTE = Layout(
    header=("valid", "station"),
    time=("valid",),
    columns={
        "tmpf": ("temperature_c", "F"),
        "dwpf": ("dew_point_c", "F"),
        "sknt": ("wind_m_s", "kn"),
        "precip": ("precipitation_mm", "in"),
        **{f"pres{sensor}": ("pressure_hpa", "inHg") for sensor in "123"},
        **{f"vis{sensor}_coeff": ("visibility_km", "1/km") for sensor in "123"},
    },
    minutes={"precip": 1},
    missing=("M",),
    station="station",
    place=("station_name", "lat", "lon", ""),
    present_weather={"ptype": _asos_type},
    in_utc=False,
    notes=("Visibility is the meteorological optical range, 3 km divided by the extinction coefficient.",),
)


def _finish_dwd(reports: Reports) -> Reports:
    """Ten-minute values are stamped in Central European Time up to 1999, and in UTC since."""
    if "wet_minutes" in reports.values:
        reports.values["wet_fraction"] = reports.values.pop("wet_minutes") / 10
    if not (reports.time % HOUR_US).any():
        return reports
    shift = (reports.time < np.datetime64("2000-01-01", "us").astype(np.int64)) * HOUR_US
    totals = reports.totals
    if isinstance(totals, Totals):
        totals = Totals(totals.start - shift, totals.end - shift, totals.depth_mm)
    return replace(reports, time=reports.time - shift, totals=totals)


# The Climate Data Center of the Deutscher Wetterdienst has a file for each group of quantities. The long names are
# those of older downloads. RSK is a day's rain, listed so that its file is refused for the right reason.
DWD = Layout(
    header=("MESS_DATUM", "STATIONS_ID"),
    time=("MESS_DATUM",),
    columns={
        **dict.fromkeys(("TT_TU", "TT_10", "TT_STD", "TT", "LUFTTEMPERATUR"), ("temperature_c", "C")),
        **dict.fromkeys(("TD", "TD_10", "TD_STD"), ("dew_point_c", "C")),
        **dict.fromkeys(("RF_TU", "RF_10", "RF_STD", "REL_FEUCHTE"), ("humidity_pct", "%")),
        **dict.fromkeys(("P0", "PP_10", "P_STD", "LUFTDRUCK_STATIONSHOEHE"), ("pressure_hpa", "hPa")),
        **dict.fromkeys(("F", "FF", "FF_10", "WINDGESCHWINDIGKEIT"), ("wind_m_s", "m/s")),
        **dict.fromkeys(("R1", "RWS_10", "RS_05", "RS_01", "NIEDERSCHLAGSHOEHE", "RSK"), ("precipitation_mm", "mm")),
        **dict.fromkeys(("P", "LUFTDRUCK_REDUZIERT"), ("sea_level_hpa", "hPa")),
        "V_VV": ("visibility_km", "m"),
        "RWS_DAU_10": ("wet_minutes", ""),
    },
    minutes={"R1": 60, "RWS_10": 10, "RS_05": 5, "RS_01": 1},
    missing=("-999",),
    aliases={"niederschlagsform": "WRTR"},
    station="STATIONS_ID",
    present_weather={"WRTR": in_code(([1, 6, 8], [7], [4]))},
    finish=_finish_dwd,
)

METEOSTAT = Layout(
    header=("rhum", "temp"),
    time=("time", "year+month+day+hour", "date+hour"),
    columns={
        "temp": ("temperature_c", "C"),
        "dwpt": ("dew_point_c", "C"),
        "rhum": ("humidity_pct", "%"),
        "prcp": ("precipitation_mm", "mm"),
        "wspd": ("wind_m_s", "km/h"),
        "pres": ("sea_level_hpa", "hPa"),
    },
    minutes={"prcp": 60},
    station="station",
    present_weather={"coco": in_code(([7, 8, 9, 10, 11, 12, 13, 17, 18, 19, 20, 24], [14, 15, 16, 21, 22], []))},
    in_utc=False,
    unnamed=("date", "hour", "temp", "dwpt", "rhum", "prcp", "snow", "wdir", "wspd", "wpgt", "pres", "tsun", "coco"),
    notes=("Meteostat fills gaps in a station's record with model output, whose peaks of rain are smoothed.",),
)


def _is_summed_by_day(log: Logged) -> bool:
    """ERA5-Land has ERA5's names, but sums each day from 00 UTC, so that its totals fall at 01 UTC and only then."""
    order = np.argsort(log.time)
    time, depth_mm = log.time[order], log.depth_mm[order]
    falls = time[1:][np.diff(depth_mm) < -NOISE_MM]
    return bool(len(falls) and (falls % DAY_US == HOUR_US).all() and np.sum(depth_mm > NOISE_MM) >= 24)


def _finish_era5(reports: Reports) -> Reports:
    values = reports.values
    if (rate := values.pop("mm_per_s", None)) is not None and reports.totals is None:  # the mean of the hour before
        reports = replace(reports, totals=Totals(reports.time - HOUR_US, reports.time, np.maximum(rate, 0) * 3600))
    if isinstance(reports.totals, Logged) and _is_summed_by_day(reports.totals):
        reports = replace(reports, totals=reports.totals._replace(kind="running"))
    depth_mm = reports.totals.depth_mm if reports.totals else np.zeros(1)
    converted = any(impossible(column, name).mean() > 0.5 for name, column in values.items() if name in KINDS)
    if converted or (depth_mm > QUANTITY["precipitation_mm"].high).any():
        raise InputError(
            f"{reports.file} has ERA5's names, but not its units (K, Pa and m). Map them with `columns` and `units`."
        )
    east, north, snow_m = (values.pop(name, None) for name in ("east", "north", "snow_m"))
    if east is not None and north is not None:
        values["wind_m_s"] = np.hypot(east, north).round(3)
    if snow_m is not None:
        values["snow_share"] = np.clip(1000 * snow_m / np.where(depth_mm > 0, depth_mm, np.nan), 0, 1)
    return reports


ERA5 = Layout(
    header=(),
    time=("valid_time", "time", "date"),
    columns={
        "t2m": ("temperature_c", "K"),
        "d2m": ("dew_point_c", "K"),
        "sp": ("pressure_hpa", "Pa"),
        "msl": ("sea_level_hpa", "Pa"),
        "tp": ("precipitation_mm", "m"),
        "sf": ("snow_m", ""),
        **dict.fromkeys(("avg_tprate", "mtpr"), ("mm_per_s", "")),
        "u10": ("east", ""),
        "v10": ("north", ""),
    },
    aliases={"lat": "latitude", "lon": "longitude"},
    station="latitude+longitude",
    place=("", "latitude", "longitude", ""),
    notes=(MODEL_NOTE,),
    finish=_finish_era5,
)

# The next two have more to them, which midas.py and nsrdb.py add.
MIDAS = Layout(
    header=("src_id", "met_domain_name"),
    time=("ob_end_time", "ob_time"),
    columns={
        "air_temperature": ("temperature_c", "C"),
        "dewpoint": ("dew_point_c", "C"),
        "rltv_hum": ("humidity_pct", "%"),
        "stn_pres": ("pressure_hpa", "hPa"),
        "msl_pressure": ("sea_level_hpa", "hPa"),
        "visibility": ("visibility_km", "dam"),
        **dict.fromkeys(("wind_speed", "mean_wind_speed"), ("wind_m_s", "kn")),
        "prcp_amt": ("precipitation_mm", "mm"),
        **{name: (name, "") for name in ("wind_speed_unit_id", "ob_hour_count", "version_num")},
    },
    station="src_id",
    repeats=True,
    present_weather={"prst_wx_id": in_code(MANUAL, automatic_from=100)},
)
NSRDB = Layout(
    header=("Month", "Year", "Day", "Hour"),
    time=("Year+Month+Day+Hour+Minute", "Year+Month+Day+Hour"),
    columns={
        **dict.fromkeys(("Temperature", "Tdry"), ("temperature_c", "C")),
        **dict.fromkeys(("Dew Point", "Tdew"), ("dew_point_c", "C")),
        **dict.fromkeys(("Relative Humidity", "RH"), ("humidity_pct", "%")),
        **dict.fromkeys(("Pressure", "Pres"), ("pressure_hpa", "mbar")),
        **dict.fromkeys(("Wind Speed", "Wspd"), ("wind_m_s", "m/s")),
    },
    missing=("-9999",),
    notes=(MODEL_NOTE,),
)
