"""A made-up hourly record of a temperate, maritime place, for examples and tests."""

from statistics import NormalDist

import numpy as np
import pandas as pd

from linksel._core import FloatArray, require_within
from linksel.tables import HOUR_US
from linksel.weather.derived import solar_hour
from linksel.weather.quantities import SYNTHETIC
from linksel.weather.record import as_frame
from linksel.weather.reports import PLACE

MAX_ROWS = 2_000_000
START = np.datetime64("2025-01-01", "us").astype(np.int64)
WET_SHARE = 0.11


def simulate_weather(rows: int = 8760, seed: int = 0) -> pd.DataFrame:
    """Hourly weather from 1 January, with seasons, rain and fog that last for hours, summer showers and some snow.

    The column `source` marks it as synthetic. Cn² is left missing, as in a station's record.

    Parameters
    ----------
    rows
        The number of hours, up to 2,000,000.
    seed
        The same seed gives the same weather.

    Returns
    -------
    pandas.DataFrame
        A record, as from `read_weather`.

    Examples
    --------
    >>> len(simulate_weather(48))
    48
    """
    require_within(rows, 1, MAX_ROWS, "rows")
    require_within(seed, 0, np.inf, "seed")
    rng = np.random.default_rng(seed)
    hours = np.arange(rows)
    summer = -np.cos(2 * np.pi * (hours / 24 - 20) / 365.25)
    afternoon = np.cos(2 * np.pi * (hours - 14.5) / 24)
    storminess = _lasting_noise(rng, rows, 6)
    temperature = 10 + 7.5 * summer + (3 + summer) * afternoon + 3.2 * _lasting_noise(rng, rows, 60)
    precipitation = _precipitation(rng, storminess, summer)
    rain, snow = np.where(temperature > 0.5, precipitation, 0), np.where(temperature > 0.5, 0, precipitation)
    # Fog forms on cold, calm, dry nights.
    fogginess = _lasting_noise(rng, rows, 12) - 0.4 * summer - 0.4 * afternoon - 0.2 * storminess - 2.2
    fog = (fogginess > 0) & (precipitation == 0)
    humidity = np.clip(80 - 7 * summer - 11 * afternoon + 8 * _lasting_noise(rng, rows, 12), 20, 97)
    humidity = np.where(fog, 99, np.where(precipitation > 0, 85 + humidity / 8, humidity))
    haze_km = np.exp(3.0 - 0.045 * (humidity - 80) + 0.45 * _lasting_noise(rng, rows, 12))
    air_km = np.where(fog, 0.05 + 0.9 * np.exp(-3 * np.maximum(fogginess, 0)), haze_km)
    # Extinction adds. Rain of 1, 10 and 50 mm/h alone leaves about 16, 3.4 and 1.1 km; snow of 1 mm/h about 1 km.
    visibility = 1 / (1 / air_km + 0.063 * rain**0.67 + snow**0.75)
    values = {
        "temperature_c": temperature.round(1),
        "humidity_pct": humidity.round(),
        "pressure_hpa": (1014 - 3 * storminess + 8 * _lasting_noise(rng, rows, 72)).round(1),
        "rain_mm_h": rain,
        "snow_mm_h": snow,
        "visibility_km": np.minimum(visibility, 50).round(3),
        "wind_m_s": (np.exp(1.2 + 0.2 * storminess + 0.4 * _lasting_noise(rng, rows, 10)) / (1 + 2 * fog)).round(1),
    }
    time = START + hours * HOUR_US
    record = as_frame(time, time + HOUR_US, values | {"solar_hour": solar_hour(time, 0)}, SYNTHETIC)
    record.attrs = {"format": "table", **dict.fromkeys(PLACE), "notes": [], "left_out_mm": {}}
    return record


def _precipitation(rng: np.random.Generator, storminess: FloatArray, summer: FloatArray) -> FloatArray:
    """Hourly depths in mm: mostly steady rain, with a few heavy showers in the warm half of the year."""
    excess = storminess - NormalDist().inv_cdf(1 - WET_SHARE)
    steady = 0.1 + 1.2 * np.maximum(excess, 0) * rng.lognormal(0, 0.6, len(excess))
    is_shower = rng.random(len(excess)) < 0.025 * (1 + summer)
    showers = np.minimum(rng.lognormal(1.7, 0.7, len(excess)), 60) * is_shower
    return np.where(excess > 0, steady + showers, 0).round(1)


def _lasting_noise(rng: np.random.Generator, rows: int, memory_h: int) -> FloatArray:
    """Smooth standard normal noise whose correlation falls to about 0.4 in `memory_h` hours."""
    age = np.arange(1, 5 * memory_h) / (memory_h / 2)
    weights = age * np.exp(-age)
    return np.convolve(rng.standard_normal(rows + len(weights) - 1), weights / np.linalg.norm(weights), "valid")
