"""The National Solar Radiation Database of the US National Renewable Energy Laboratory, in SAM's CSV form."""

from dataclasses import replace

import numpy as np
import pandas as pd

from linksel.errors import InputError
from linksel.tables import DAY_US, HOUR_US, Sheet, name_key
from linksel.weather.fields import number_in, place_of, row_naming
from linksel.weather.formats.layouts import NSRDB
from linksel.weather.formats.typical_year import one_year
from linksel.weather.quantities import TYPICAL_YEAR
from linksel.weather.reports import Options, Reports

SITE = ("Location ID", "Latitude", "Longitude", "Time Zone")


def recognise(sheet: Sheet) -> bool:
    return row_naming(sheet, *SITE) is not None and row_naming(sheet, *NSRDB.header) is not None


def read(sheet: Sheet, options: Options) -> Reports:
    row = row_naming(sheet, *SITE) or 0
    site = dict(zip(map(name_key, sheet.head[row]), next(filter(any, sheet.head[row + 1 :])), strict=False))
    offset_h, *coordinates = (
        number_in(site.get(key, "")) for key in ("timezone", "latitude", "longitude", "elevation")
    )
    if offset_h is None or not -12 <= offset_h <= 14:
        raise InputError(f"{sheet}, line {row + 2} does not give the time zone")
    reports = NSRDB.read(sheet, options)
    time, source = reports.time - round(offset_h * HOUR_US), None
    local = pd.DatetimeIndex(reports.time.view("datetime64[us]"))
    # In a typical year the months come in order, each from a year of its own.
    if (np.abs(np.diff(time)) > 300 * DAY_US).any() and (np.diff(local.month) >= 0).all():
        month, day, minute = (
            np.asarray(part, float) for part in (local.month, local.day, local.hour * 60 + local.minute)
        )
        time, source = one_year(month, day, minute, offset_h, sheet, local), TYPICAL_YEAR
    place = place_of(site.get("city", "").strip("-"), *coordinates)
    return replace(reports, time=time, station=site.get("locationid"), **place, source=source)
