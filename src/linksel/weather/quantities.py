"""The columns of a weather record, their possible values and the units they may come in."""

import re
from functools import lru_cache

import numpy as np
import pandas as pd

from linksel._core import FloatArray
from linksel.errors import InputError
from linksel.quantities import QUANTITY

QUANTITIES = (
    "temperature_c",
    "humidity_pct",
    "pressure_hpa",
    "rain_mm_h",
    "snow_mm_h",
    "visibility_km",
    "wind_m_s",
    "cn2",
)
COLUMNS = ("time", "duration_s", *QUANTITIES)
OPTIONAL = ("solar_hour", "wet_fraction", "precipitation_reported")
SYNTHETIC, TYPICAL_YEAR = "synthetic", "typical-year"
"""The values of the column `source`, which marks a record that is not a run of observations."""

SECOND_US = 1_000_000  # times are handled as whole microseconds since 1970, in UTC
MINUTE_US, HOUR_US, DAY_US = 60 * SECOND_US, 3600 * SECOND_US, 86_400 * SECOND_US
KM_PER_MILE = 1.609344

# Each unit, spelt as `_unit_key` leaves it, with the factor to ours.
TEMPERATURE = {"c": 1.0, "f": 5 / 9, "k": 1.0}
TEMPERATURE_ZERO = {"f": 32.0, "k": 273.15}
PRESSURE = {"hpa": 1.0, "mbar": 1.0, "mb": 1.0, "pa": 0.01, "kpa": 10.0, "inhg": 33.8639, "mmhg": 1.33322}
RATE = {"mm/h": 1.0, "mm/min": 60.0, "mm/s": 3600.0, "mm/day": 1 / 24, "in/h": 25.4}
DEPTH = {"mm": 1.0, "cm": 10.0, "m": 1000.0, "in": 25.4}
SPEED = {"m/s": 1.0, "km/h": 1 / 3.6, "kn": 1852 / 3600, "mph": 0.44704}
DISTANCE = {"km": 1.0, "m": 0.001, "dam": 0.01, "mi": KM_PER_MILE, "ft": 0.0003048, "1/km": 1.0}
# Other spellings of the words in a unit.
SPELLINGS = {
    "": "deg(?:rees?)?",
    "/": " per ",
    "c": "celsius|^oc$",
    "f": "fahrenheit|^of$",
    "k": "kelvin",
    "%": "percent|pct|% ?rh",
    "mm": "millimet(?:er|re)s?|^(?:l|kg) ?(?:/m2|m-2)$",
    "km": "kilomet(?:er|re)s?",
    "m": "met(?:er|re)s?",
    "in": "inch(?:es)?",
    "mi": "miles?|^sm$",
    "ft": "feet",
    "h": r"hours?|\bhrs?\b",
    "s": "sec(?:ond)?s?",
    "kn": "knots?|^kts?$",
    "mbar": "millibars?",
    "km/h": "^k(?:ph|mh|mph)$",
    "m/s": "^mps$",
    "mph": "^m[pi]/h$",
}
OPTICAL_RANGE = 3.0  # extinction times the distance at which 5% of the light is left, as WMO defines visibility
NOISE_MM = 0.01  # a model's packed totals may be below 0 by this much

# Quantity: lowest and highest possible value, and units. The ranges lie a little outside the world records.
KINDS: dict[str, tuple[float, float, dict[str, float]]] = {
    "duration_s": (1e-6, 31 * 86_400, {"s": 1.0, "min": 60.0, "h": 3600.0}),
    "temperature_c": (*QUANTITY["temperature_c"][:2], TEMPERATURE),
    "dew_point_c": (-100, 45, TEMPERATURE),
    "humidity_pct": (0, 105, {"%": 1.0, "fraction": 100.0}),  # a sensor in fog reads a little over 100
    "pressure_hpa": (*QUANTITY["pressure_hpa"][:2], PRESSURE),
    "sea_level_hpa": (850, 1100, PRESSURE),
    "rain_mm_h": (*QUANTITY["rain_mm_h"][:2], RATE),
    "snow_mm_h": (*QUANTITY["snow_mm_h"][:2], RATE),
    "precipitation_mm": (0, 400, DEPTH),
    "visibility_km": (*QUANTITY["visibility_km"][:2], DISTANCE),
    "wind_m_s": (*QUANTITY["wind_m_s"][:2], SPEED),
    "cn2": (*QUANTITY["cn2"][:2], {"m-2/3": 1.0}),
    "solar_hour": (0, 24, {"h": 1.0}),
    "wet_fraction": (0, 1, {"fraction": 1.0}),
    "precipitation_reported": (0, 1, {"fraction": 1.0}),
}


def convert(values: FloatArray, quantity: str, unit: str) -> FloatArray:
    """Values in `unit`, in the unit that the quantity's name states."""
    units, key = KINDS[quantity][2], _unit_key(unit)
    if key not in units:
        raise InputError(f"{unit!r} is not a unit for {quantity}; use one of {', '.join(units)}")
    if key == "1/km":
        return np.minimum(OPTICAL_RANGE / np.where(values > 0, values, np.nan), KINDS[quantity][1])
    if key in TEMPERATURE_ZERO or units[key] != 1:
        values = (values - TEMPERATURE_ZERO.get(key, 0.0)) * units[key]
    if quantity in ("precipitation_mm", "rain_mm_h", "snow_mm_h") and (values < 0).any():
        return np.where((values < 0) & (values > -NOISE_MM), 0, values)
    return values


def is_unit(unit: str, quantity: str) -> bool:
    return _unit_key(unit) in KINDS[quantity][2]


def impossible(values: FloatArray, quantity: str) -> np.ndarray:
    low, high, _ = KINDS[quantity]
    return (values < low) | (values > high)


def microseconds(times: pd.Series) -> np.ndarray:
    return (times if times.dt.unit == "us" else times.dt.as_unit("us")).array.asi8


def stamp(time: int) -> str:
    """An instant, for a message."""
    return str(np.datetime64(int(time) // SECOND_US, "s")).replace("T", " ")


def usual_step(time: np.ndarray) -> int:
    """The commonest interval between stamps; an hour if there is only one."""
    steps = np.diff(np.sort(time))
    lengths, counts = np.unique(steps[steps > 0], return_counts=True)
    return int(lengths[np.argmax(counts)]) if len(lengths) else HOUR_US


@lru_cache(1024)
def _unit_key(unit: str) -> str:
    unit = unit.lower().strip("()[] ")
    for ours, others in SPELLINGS.items():
        unit = re.sub(others, ours, unit)
    unit = re.sub(r"^(mm|km|m|in)[ .]?(h|s|min)\^?-1$", r"\1/\2", unit)
    return re.sub(r"[^a-z0-9%/-]", "", unit)
