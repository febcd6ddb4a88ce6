"""Which rows a model should not be trusted on: those with an input that is missing, or far from its training."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from linksel._core import FloatArray
from linksel.deploy.inference.step import Call, IntArray, Step, floats, index, integers, loop, require
from linksel.quantities import PLAUSIBLE

REASONS = ("model", "missing", "out-of-range", "dead")
LARGEST = 1e38
"""A value beyond this is no measurement, and counts as missing, as an infinite one does."""

# A model cannot know which links fail in weather much worse, or on a hop longer, than any that it was trained on.
HARSHER_WHEN_HIGHER = ("rain_mm_h", "snow_mm_h", "humidity_pct", "cn2")
HARSHER_FACTOR = 2
WARMER_C = 10
DISTANCE_SLACK = 0.02


@dataclass(frozen=True, eq=False)
class Guard(Step):
    """Each input's accepted range, ends included, and its quantiles in training, from which sample rows are drawn."""

    low: FloatArray = floats("inputs")
    high: FloatArray = floats("inputs")
    quantiles: FloatArray = floats("inputs", "levels")

    def outputs(self, inputs: int) -> int:
        require((self.low >= -LARGEST) & (self.low <= self.high) & (self.high <= LARGEST), "a range is out of order")
        require(np.abs(self.quantiles) <= LARGEST, "a quantile is too large")
        return inputs

    def bind(self, x: FloatArray, faults: IntArray) -> Call:
        """The call says whether any row has a fault, and only then fills `faults`.

        A fault is 0 for none, 1 + i if input i is the first missing, or else 1 + inputs + i if it is the first out
        of range.
        """
        return partial(_find_faults, x, faults, self.low, self.high)


@dataclass(frozen=True, eq=False)
class FillingGuard(Guard):
    """A guard that first puts `fills` in place of NaN in the inputs `columns`, as training did for its own gaps."""

    columns: IntArray = integers("filled")
    fills: FloatArray = floats("filled")

    def outputs(self, inputs: int) -> int:
        require((self.columns >= 0) & (self.columns < inputs), "FillingGuard names an input that is not there")
        return super().outputs(inputs)

    def bind(self, x: FloatArray, faults: IntArray) -> Call:
        return partial(_fill_and_find_faults, x, faults, self.low, self.high, self.columns, self.fills)


def learn_guard(inputs: Sequence[str], rows: FloatArray, floors: FloatArray) -> Guard:
    """`floors` is above 0 for the inputs that the model takes the logarithm of."""
    ranges = [_accepted(*column) for column in zip(inputs, rows.T, floors, strict=True)]
    low, high = np.clip(np.transpose(ranges), -LARGEST, LARGEST)
    return Guard(low, high, np.quantile(rows, np.linspace(0, 1, 17), axis=0).T)


def _accepted(name: str, values: FloatArray, floor: float) -> tuple[float, float]:
    least, mean, most = values.min(), values.mean(), values.max()
    if name == "distance_m" and least > 0:
        return max(least - DISTANCE_SLACK * most, least / 2), most + DISTANCE_SLACK * most
    near = least - 0.1 * abs(least), most + 0.1 * abs(most)
    if least == most:  # the model has learned nothing about this input, so it holds only close to that value
        return near
    if name in PLAUSIBLE and PLAUSIBLE[name][0] <= np.median(values) <= PLAUSIBLE[name][1]:
        return _accepted_weather(name, least, most)
    if floor > 0:
        return least / 100 if least > floor else min(near[0], 0), max(most, floor) * 100
    # A long tail reaches further in the next sample than a short one does.
    below, above = mean - least, most - mean
    reach_below, reach_above = (100 if side > 10 * other else 4 for side, other in [(below, above), (above, below)])
    return min(least - reach_below * below, near[0]), max(most + reach_above * above, near[1])


def _accepted_weather(name: str, least: float, most: float) -> tuple[float, float]:
    """Any weather that is milder than in training, and a little that is harsher."""
    low, high = PLAUSIBLE[name]
    if name in HARSHER_WHEN_HIGHER:
        high = min(high, most * HARSHER_FACTOR)
    elif name == "visibility_km":
        low = least / HARSHER_FACTOR
    elif name == "temperature_c":  # warm air holds more of the vapour that absorbs millimetre waves
        high = min(high, most + WARMER_C)
    return min(low, least), max(high, most)


@loop
def _find_faults(x: FloatArray, faults: IntArray, low: FloatArray, high: FloatArray, rows: int) -> bool:
    valid = True
    for i in range(len(x)):
        least, most = low[i], high[i]
        for r in range(rows):
            valid &= (x[i, r] >= least) & (x[i, r] <= most)
    if valid:
        return False
    for r in range(rows):
        fault = 0
        for i in range(len(x)):
            if not abs(x[i, r]) <= LARGEST:
                fault = 1 + i
                break
            if not fault and not low[i] <= x[i, r] <= high[i]:
                fault = 1 + len(x) + i
        faults[r] = fault
    return True


@loop
def _fill_and_find_faults(
    x: FloatArray, faults: IntArray, low: FloatArray, high: FloatArray, columns: IntArray, fills: FloatArray, rows: int
) -> bool:
    for k in range(len(columns)):
        values, fill = x[index(columns[k])], fills[k]
        for r in range(rows):
            values[r] = values[r] if values[r] == values[r] else fill
    return _find_faults(x, faults, low, high, rows)
