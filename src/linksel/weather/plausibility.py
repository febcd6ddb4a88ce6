"""Refusing a user's weather that cannot be true, with the likely cause."""

import numpy as np
import pandas as pd

from linksel._core import FloatArray
from linksel.errors import InputError
from linksel.propagation import saturation_pressure_hpa
from linksel.quantities import PLAUSIBLE
from linksel.tables import place
from linksel.weather.quantities import DAY_US, KINDS, SECOND_US, impossible, stamp, usual_step
from linksel.weather.reports import Values

CODES = (99, 99.9, 99.99, 255, 999, 999.9, 999.99, 9999, 9999.9)
HIGHEST_DEW_POINT_C = 35.0
HOTTEST_DAYS_C = 45.0  # above the mean of any month on record


def most_rain_mm(hours: FloatArray) -> FloatArray:
    """An envelope of the world's record falls: 30 mm in half a minute, 170 in ten minutes and 400 in an hour."""
    return np.minimum(KINDS["precipitation_mm"][1] * hours**0.475, KINDS["rain_mm_h"][1] * hours)


def require_possible(written: FloatArray, values: FloatArray, name: str, index: pd.Index, source: object) -> None:
    """One column, as it is written and in our unit."""
    low, high, units = KINDS[name]
    high = np.inf if name == "precipitation_mm" else high  # what is possible depends on the interval
    largest = float(np.fmax.reduce(written))
    if (wrong := impossible(values, name) & ((values < low) | (values > high))).any():
        first = int(np.argmax(wrong))
        raise InputError(
            f"{source}, {place(index, first)}: {name} is {values[first]:g}; it must be {low:g} to {KINDS[name][1]:g}. "
            f"Leave a missing value empty, or name its code, as in `missing={written[first]:g}`. "
            f'State another unit ({", ".join(units)}) with `units["{name}"]="UNIT"`.'
        )
    if name in ("rain_mm_h", "snow_mm_h", "precipitation_mm", "wind_m_s") and np.isclose(largest, CODES, 1e-7).any():
        others = written[written < largest]
        if largest >= 999 or (len(others) and largest > 5 * others.max()):
            raise _code(name, largest, index, int(np.argmax(written == largest)), source, "far above every other value")
    if name == "visibility_km" and largest in (99.9, 99.99) and 0 < np.fmax.reduce(written % largest) < 80:
        raise _code(name, largest, index, int(np.argmax(written == largest)), source, "far above every other value")
    if (
        name in ("temperature_c", "dew_point_c")
        and np.isclose(least := np.fmin.reduce(written), -np.array(CODES)).any()
    ):
        raise _code(name, least, index, int(np.argmax(written == least)), source, "colder than any air on Earth")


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
