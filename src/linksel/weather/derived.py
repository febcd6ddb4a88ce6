"""Quantities that a station does not report but that follow from those it does."""

import numpy as np

from linksel._core import FloatArray
from linksel._display import Note
from linksel.propagation import saturation_pressure_hpa
from linksel.tables import DAY_US, HOUR_US
from linksel.weather.visibility import ZERO_KM

WARMEST_SOLAR_HOUR = 14.5


def derive(values: dict[str, FloatArray], elevation_m: float | None, notes: list[str]) -> None:
    """Fill humidity from dew point and station pressure from sea-level pressure, and turn bounds into values."""
    if "dew_point_c" in values and "temperature_c" in values:
        humidity = 100 * np.minimum(_saturation(values["dew_point_c"]) / _saturation(values["temperature_c"]), 1)
        if _fill(values, "humidity_pct", humidity):
            notes.append("Where humidity is not reported, it comes from the dew point.")
    if "sea_level_hpa" in values:
        ratio = (1 - 0.0065 * (elevation_m or 0) / 288.15) ** 5.2559  # the standard atmosphere
        if _fill(values, "pressure_hpa", values["sea_level_hpa"] * ratio):
            notes.append(
                Note("The station's height is unknown, so pressure is that at sea level.", "Give it as `elevation_m`.")
                if elevation_m is None
                else f"Where station pressure is not reported, it comes from sea-level pressure and {elevation_m:g} m."
            )
    if "humidity_pct" in values and (values["humidity_pct"] > 100).any():
        values["humidity_pct"] = np.minimum(values["humidity_pct"], 100)
    if "visibility_km" in values and (zero := values["visibility_km"] == 0).any():
        values["visibility_km"] = np.where(zero, ZERO_KM, values["visibility_km"])
        notes.append(f"Visibility 0 means less than the smallest step; it is taken as {ZERO_KM * 1000:g} m.")


def solar_hour(time: np.ndarray, longitude_deg: float) -> FloatArray:
    """Local mean solar time, 0 to 24."""
    hours = time % DAY_US / HOUR_US
    hours += longitude_deg / 15
    hours %= 24
    return np.round(hours, 2, out=hours)


def longitude_from_temperature(time: np.ndarray, temperature_c: FloatArray) -> float | None:
    """The longitude at which the record's daily temperature wave peaks in mid-afternoon, if it has a clear one."""
    known = ~np.isnan(temperature_c)
    hour = time[known] % DAY_US // HOUR_US
    counts = np.bincount(hour, minlength=24)
    if counts.min() < 14:
        return None
    means = np.bincount(hour, temperature_c[known]) / counts
    clock = np.bincount(hour, time[known] % DAY_US / DAY_US) / counts
    wave = np.mean((means - means.mean()) * np.exp(2j * np.pi * clock))
    if 2 * abs(wave) < 0.5:
        return None
    return float((15 * WARMEST_SOLAR_HOUR - np.degrees(np.angle(wave)) + 180) % 360 - 180)


def _saturation(temperature_c: FloatArray) -> FloatArray:
    return saturation_pressure_hpa(temperature_c, 1013.25)  # the pressure all but cancels in a ratio


def _fill(values: dict[str, FloatArray], name: str, estimate: FloatArray) -> bool:
    reported = values.get(name, np.full(len(estimate), np.nan))
    wanted = np.isnan(reported) & ~np.isnan(estimate)
    values[name] = np.where(wanted, np.round(estimate, 2), reported)
    return bool(wanted.any())
