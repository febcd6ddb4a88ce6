"""Filling the gaps in weather: with the user's assumptions, and with the few defaults that are safe."""

from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
import pandas as pd

from linksel._core import HOUR_S, FloatArray, require_within, weighted_sum
from linksel._display import Note
from linksel.errors import InputError
from linksel.quantities import QUANTITY, SENSED, STANDARD_DAY, Defaults
from linksel.tables import SECOND_US, microseconds
from linksel.weather import visibility
from linksel.weather.derived import longitude_from_temperature

ASSUMABLE = ("rain_mm_h", "visibility_km", "humidity_pct", "temperature_c", "pressure_hpa", "cn2")


def fill_gaps(
    frame: pd.DataFrame,
    defaults: Defaults,
    assume: Mapping[str, float] | None = None,
    needs: Collection[str] = SENSED,
    *,
    with_shares: bool = True,
) -> tuple[pd.DataFrame, list[str]]:
    """Fill what a table of weather lacks, keeping its rows. Rain, visibility, humidity and temperature have no default.

    Parameters
    ----------
    frame
        Numeric columns under our names. Night is told from `solar_hour`, or from `time` and the temperature.
    defaults
        Those of the equipment, as `Equipment.defaults` gives them.
    assume
        The user's values for what is missing, such as `{"visibility_km": 10}`.
    needs
        The quantities that the caller uses. Only those get a note.
    with_shares
        Whether a note says for how much of the time a value is assumed. That would mislead for one piece of a file.

    Returns
    -------
    tuple
        The table with pressure, snow, Cn², its spread and the visibility's contrast in every row; and what was filled.
    """
    filler = GapFiller(frame, defaults, assume or {})
    given = {name: _column(frame, name) for name in (*SENSED, "contrast") if name in frame or name in filler.fills}
    start_s = _start_s(frame)
    middle_s = start_s + np.nan_to_num(_column(frame, "duration_s")) / 2
    is_timed = not np.isnan(start_s).any()
    solar_hour = filler.solar_hour(middle_s) if is_timed else _column(frame, "solar_hour")
    return frame.assign(**filler.fill(given, solar_hour)), filler.notes(needs, with_shares)


class GapFiller:
    """What a whole table says about its own gaps, so that it can be filled piece by piece."""

    def __init__(self, frame: pd.DataFrame, defaults: Defaults, assume: Mapping[str, float]) -> None:
        for name, value in assume.items():
            if name not in ASSUMABLE:
                raise InputError(f"{name} cannot be assumed; choose from {', '.join(ASSUMABLE)}")
            require_within(value, *QUANTITY[name][:2], f'`assume["{name}"]`', hint=QUANTITY[name].hint)
        self._frame, self._defaults = frame, defaults
        self.assumed = {name: value for name, value in assume.items() if self._lacks(name)}
        self.fills = {"pressure_hpa": self._usual_pressure_hpa(), "snow_mm_h": 0.0, "cn2": np.nan} | self.assumed
        self.method = visibility.measuring_method(frame)
        self._sun_ahead_h = _sun_ahead_h(frame)

    def solar_hour(self, time_s: FloatArray) -> FloatArray:
        """One value a clock hour, so that how a record is cut into rows does not move dawn and dusk."""
        return (time_s // HOUR_S + self._sun_ahead_h + 0.5) % 24

    def fill(self, columns: Mapping[str, FloatArray], solar_hour: FloatArray) -> dict[str, Any]:
        """Columns with their gaps filled. Where the hour is unknown, turbulence is the day's and fog the night's."""
        defaults, filled = self._defaults, dict(columns)
        is_day, is_night = (solar_hour >= 6) & (solar_hour < 18), (solar_hour < 6) | (solar_hour >= 18)
        filled["cn2_spread_decades"] = defaults.cn2_spread_decades * np.isnan(columns["cn2"])
        usual = {"cn2": np.where(is_night, defaults.cn2_night, defaults.cn2_day)}
        for name, value in (self.fills | usual | self.assumed).items():
            filled[name] = np.where(np.isnan(columns[name]), value, columns[name])
        if "visibility_km" in filled:
            contrast = defaults.contrast or visibility.contrast(filled["visibility_km"], self.method, is_day)
            stated = columns.get("contrast", np.full(len(solar_hour), np.nan))
            filled["contrast"] = np.where(np.isnan(stated), contrast, stated)
        return filled

    def notes(self, needs: Collection[str], with_shares: bool = True) -> list[str]:
        defaults = self._defaults
        night = f"and {defaults.cn2_night:g} by night"
        if np.isnan(self._sun_ahead_h) and "solar_hour" not in self._frame:
            night = "and by night, which the record does not tell apart"
        usual = {
            "pressure_hpa": f"Where pressure is not recorded, {self.fills['pressure_hpa']:.0f} hPa is used.",
            "snow_mm_h": "Where snow is not recorded apart from rain, all precipitation counts as rain.",
            "cn2": f"Where turbulence is not recorded, the median Cn² is {defaults.cn2_day:g} m^(-2/3) by day {night}.",
        }
        notes = [
            note for name, note in usual.items() if name in needs and name not in self.assumed and self._lacks(name)
        ]
        for name, value in self.assumed.items():
            share = time_share(self._frame, np.isnan(_column(self._frame, name)))
            time = f"{share:.1%} of the time" if with_shares else "time"
            notes.append(Note(f"As you asked, {name} is taken as {value:g} for the {time} that lacks it.", about=name))
        return notes

    def visibility_note(self) -> list[str]:
        return [] if self._defaults.contrast else [visibility.METHOD_NOTES[self.method]]

    def _lacks(self, name: str) -> bool:
        return bool(np.isnan(_column(self._frame, name)).any())

    def _usual_pressure_hpa(self) -> float:
        """The site's own mean, which reflects its height; sea level if it has no reading."""
        pressure_hpa = _column(self._frame, "pressure_hpa")
        known = time_share(self._frame, ~np.isnan(pressure_hpa))
        return time_share(self._frame, np.nan_to_num(pressure_hpa)) / known if known else STANDARD_DAY["pressure_hpa"]


def time_share(frame: pd.DataFrame, values: np.ndarray) -> float:
    """The mean over time, since stations report more often in bad weather."""
    duration_s = _column(frame, "duration_s")
    if total_s := np.nan_to_num(duration_s.sum()):
        return weighted_sum(duration_s, values) / float(total_s)
    return float(np.mean(values)) if len(values) else 0.0


def _column(frame: pd.DataFrame, name: str) -> FloatArray:
    if name not in frame:
        return np.broadcast_to(np.nan, len(frame))
    try:
        return frame[name].to_numpy(float, na_value=np.nan) if frame[name].dtype != float else frame[name].to_numpy()
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must be a number: {error}") from error


def _start_s(frame: pd.DataFrame) -> FloatArray:
    times = frame["time"] if "time" in frame else frame.index.to_series()
    if times.dtype.kind != "M" or times.hasnans:
        return _column(frame, "")
    return microseconds(times) / SECOND_US


def _sun_ahead_h(frame: pd.DataFrame) -> float:
    """Solar time less UTC, in whole hours; NaN if the table does not tell."""
    ahead_h = _column(frame[:1], "solar_hour") - _start_s(frame[:1]) % 86_400 / HOUR_S
    if np.isnan(ahead_h).all() and "temperature_c" in frame and not np.isnan(start_s := _start_s(frame)).any():
        longitude_deg = longitude_from_temperature(
            (start_s * SECOND_US).astype(np.int64), _column(frame, "temperature_c")
        )
        return np.nan if longitude_deg is None else round(longitude_deg / 15)
    return float(np.round(ahead_h[0] + 1e-6)) if len(ahead_h) else np.nan
