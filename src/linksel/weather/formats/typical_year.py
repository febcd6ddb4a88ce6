"""What TMY3 and EPW share: months from different years, in local standard time, with hours from 1 to 24."""

from typing import Any

import numpy as np
import pandas as pd

from linksel._core import FloatArray
from linksel.errors import InputError
from linksel.tables import DAY_US, HOUR_US, MINUTE_US, Sheet, place, to_numbers
from linksel.weather.fields import place_of


def site(sheet: Sheet, row: int, positions: tuple[int, int, int, int]) -> tuple[float, dict[str, Any]]:
    """The UTC offset in hours and the place, from those cells of the row: offset, latitude, longitude and elevation."""
    cells = [*sheet.head[row], *[""] * max(positions)]
    text = pd.Series([cells[position] for position in positions], pd.Index([row + 1] * 4, name="line"), name="site")
    offset_h, latitude, longitude, elevation = to_numbers(text.str.replace(",", "."), sheet)
    if not (-12 <= offset_h <= 14 and abs(longitude) <= 180 and -1000 <= elevation <= 9999):
        raise InputError(f"{sheet}, line {row + 1} does not give a time zone, longitude and elevation")
    return float(offset_h), place_of(cells[1], latitude, longitude, elevation)


def one_year(
    month: FloatArray, day: FloatArray, start_minute: FloatArray, offset_h: float, sheet: Sheet, index: pd.Index
) -> np.ndarray:
    """The UTC start of each row's interval within one continuous year, which is a leap year only if it must be."""
    january = np.datetime64("2004-01" if ((month == 2) & (day == 29)).any() else "2001-01")
    edges = (january + np.arange(13)).astype("datetime64[us]").astype(np.int64)
    valid = np.isin(month, np.arange(1, 13)) & (day >= 1) & (day <= 31) & (start_minute >= 0) & (start_minute < 1440)
    number = np.where(valid, month, 1).astype(int)
    time = edges[number - 1] + np.where(valid, (day - 1) * DAY_US + start_minute * MINUTE_US, 0).astype(np.int64)
    valid &= time < edges[number]
    if not valid.all():
        raise InputError(f"{sheet}, {place(index, int(np.argmin(valid)))} has no valid date with an hour from 1 to 24")
    if (repeated := pd.Index(time).duplicated()).any():
        raise InputError(f"{sheet}, {place(index, int(np.argmax(repeated)))} repeats an hour; give one year in a file")
    return time - round(offset_h * HOUR_US)
