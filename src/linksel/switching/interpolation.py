"""The true weather at any instant of a record."""

import math
from collections.abc import Iterable

import numpy as np

from linksel._core import FloatArray
from linksel.quantities import QUANTITY
from linksel.switching.clock import RecordClock
from linksel.weather import Samples

RAIN_RAMP_S = 60.0
LEAST_VISIBILITY_KM = 1e-3


class WeatherInterpolator:
    """Weather at any time of a `RecordClock`.

    Each value is the mean of the last `ramp_s` (of the last minute at most, for rain). So the weather moves toward a
    report only after the report's time, and nothing is interpolated from a later one.
    """

    def __init__(self, series: Samples, ramp_s: float) -> None:
        self._series, self._ramp_s = series, ramp_s
        self.clock = RecordClock(series["start_s"], series["duration_s"])
        self._integrals: dict[str, FloatArray] = {}

    def at(self, clock_s: FloatArray, names: Iterable[str]) -> dict[str, FloatArray]:
        clock_s = np.maximum(clock_s, 0)
        return {name: self._quantity(name, clock_s) for name in names}

    def changes_s(self, tick_s: float) -> FloatArray:
        """Those multiples of `tick_s` at which the weather may differ from that at the one before."""
        edges_s = self.clock.edges_s
        ticks = math.ceil(edges_s[-1] / tick_s - 1e-9)
        first = np.ceil(edges_s[:-1] / tick_s).astype(np.intp)
        end = np.ceil((edges_s[:-1] + self._ramp_s) / tick_s).astype(np.intp) + 1
        first[1:] = np.maximum(first[1:], end[:-1])
        counts = np.maximum(np.minimum(end, ticks) - first, 0)
        return tick_s * (np.arange(counts.sum()) + np.repeat(first - np.cumsum(counts) + counts, counts))

    def _quantity(self, name: str, clock_s: FloatArray) -> FloatArray:
        values = self._series[name]
        if name not in self._integrals and (not self._ramp_s or np.isnan(values).any()):
            return values[self.clock.row(clock_s)]
        ramp_s = min(self._ramp_s, RAIN_RAMP_S) if name == "rain_mm_h" else self._ramp_s
        # Visibility spans decades, so it moves evenly in its logarithm.
        in_logs = name == "visibility_km"
        if name not in self._integrals:
            values = np.log(np.maximum(values, LEAST_VISIBILITY_KM)) if in_logs else values
            self._integrals[name] = np.append([-values[0] * ramp_s, 0], np.cumsum(values * self._series["duration_s"]))
        # Only the rows near these times, since a long record is asked for in many pieces.
        first, last = self.clock.row(np.array([clock_s.min() - ramp_s, clock_s.max()]))
        edges_s, integral = self.clock.edges_s[first : last + 2], self._integrals[name][first + 1 : last + 3]
        if not first:
            edges_s, integral = np.append(-ramp_s, edges_s), self._integrals[name][: last + 3]
        mean = (np.interp(clock_s, edges_s, integral) - np.interp(clock_s - ramp_s, edges_s, integral)) / ramp_s
        return np.clip(np.exp(mean) if in_logs else mean, QUANTITY[name].low, QUANTITY[name].high)
