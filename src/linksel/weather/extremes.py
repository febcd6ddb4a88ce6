"""Refusing a user's weather that is beyond the world's records, with the likely cause."""

import numpy as np
import pandas as pd

from linksel._core import FloatArray
from linksel.errors import InputError
from linksel.propagation import saturation_pressure_hpa
from linksel.quantities import PLAUSIBLE, QUANTITY, impossible
from linksel.tables import DAY_US, SECOND_US, is_code, place, stamp, usual_step
from linksel.weather.reports import Values

HIGHEST_DEW_POINT_C = 35.0
HOTTEST_DAYS_C = 45.0  # above the mean of any month on record


def most_rain_mm(hours: FloatArray) -> FloatArray:
    """An envelope of the world's record falls: 30 mm in half a minute, 170 in ten minutes and 400 in an hour."""
    return np.minimum(QUANTITY["precipitation_mm"].high * hours**0.475, QUANTITY["rain_mm_h"].high * hours)


def require_possible(written: FloatArray, values: FloatArray, name: str, index: pd.Index, source: object) -> None:
    """One column, as it is written and in our unit."""
    quantity = QUANTITY[name]
    # What is possible of a total depends on its interval.
    if (wrong := values < 0 if name == "precipitation_mm" else impossible(values, name)).any():
        first = int(np.argmax(wrong))
        raise InputError(
            f"{source}, {place(index, first)}: {name} is {values[first]:g}; it must be {quantity.low:g} to "
            f"{quantity.highest_read:g}. Leave a missing value empty, or name its code, as in "
            f"`missing={written[first]:g}`. "
            f'State another unit ({", ".join(quantity.units)}) with `units["{name}"]="UNIT"`.'
        )
    for first in np.flatnonzero(is_code(written, name))[:1]:
        raise _code(name, written[first], index, first, source, "far from every other value")


def require_possible_rates(time: np.ndarray, values: Values, index: pd.Index, source: object) -> None:
    """A rate that a cloudburst reaches for a minute is a code for missing if it lasts an hour."""
    for name in ("rain_mm_h", "snow_mm_h"):
        high = PLAUSIBLE[name][1]
        if name in values and len(rows := np.flatnonzero(values[name] > high)):
            seconds = values["duration_s"][rows] if "duration_s" in values else usual_step(time) / SECOND_US
            hours = np.fmin(np.broadcast_to(seconds / 3600, len(rows)), 1)
            most_mm = most_rain_mm(hours) * high / PLAUSIBLE["rain_mm_h"][1]
            for first in rows[values[name][rows] * hours > 1.001 * most_mm][:1]:
                raise _code(name, values[name][first], index, first, source, "more than has ever fallen for so long")


def require_possible_heat(time: np.ndarray, values: Values, source: object) -> None:
    """Degrees Fahrenheit in winter pass for Celsius one by one, but no air stays so hot and so damp."""
    if "temperature_c" not in values or not len(hot := np.flatnonzero(values["temperature_c"] > HIGHEST_DEW_POINT_C)):
        return
    temperature, dew_point = values["temperature_c"][hot], values.get("dew_point_c")
    humidity = values["humidity_pct"][hot] if "humidity_pct" in values else np.nan
    vapour_hpa = saturation_pressure_hpa(temperature, 1013.25) * humidity / 100
    damp = vapour_hpa > saturation_pressure_hpa(np.array(HIGHEST_DEW_POINT_C), 1013.25)
    damp |= dew_point is not None and dew_point[hot] > HIGHEST_DEW_POINT_C
    first = time.min()
    month = (time - first) // (30 * DAY_US)
    rows, step_s = np.bincount(month), min(usual_step(time[:10_000]) / SECOND_US, 86_400)
    for flags, least_share, least_h, what in [
        (damp, 0.1, 12, f"so hot and damp that its dew point is above {HIGHEST_DEW_POINT_C:g} °C"),
        (temperature > HOTTEST_DAYS_C, 0.6, 72, f"above {HOTTEST_DAYS_C:g} °C by day and by night"),
    ]:
        counts = np.bincount(month[hot[flags]], minlength=len(rows))
        for at in np.flatnonzero((counts >= least_share * rows) & (counts * step_s >= least_h * 3600))[:1]:
            raise InputError(
                f"{source}: in the month from {stamp(first + at * 30 * DAY_US)[:10]} the air is {what}, which no place "
                'on Earth is. The temperature is probably in Fahrenheit; if so, give `units["temperature_c"]="F"`.'
            )


def _code(name: str, value: float, index: pd.Index, row: int, source: object, why: str) -> InputError:
    return InputError(
        f"{source}, {place(index, row)}: {name} is {value:g}, which is {why}. It is probably a code for a missing "
        f"value; leave such cells empty, or give `missing={value:g}`."
    )
