"""Spreading the rain of an interval into one-minute rates that keep its total.

The model is a bounded microcanonical cascade (Menabde and Sivapalan, Water Resources Research 36, 2000): an interval
is halved again and again, and each time the first half gets a Beta(a, a) share of the rain. The shape `a` grows as
the intervals shorten. It is fitted to the time for which gauges exceed 5 to 50 mm/h.
"""

import math
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from linksel._core import FloatArray
from linksel.errors import InputError
from linksel.tables import HOUR_US, MINUTE_US, SECOND_US, microseconds

SHAPE_AT_ONE_HOUR, SHAPE_EXPONENT = 0.5, 0.7  # fitted, by `python -m benchmarks.trials.rain_peaks`
MAX_WET_MINUTES = 10_000_000
_DRAWN_UP_TO, _DRAWN_MINUTES = 16.5 * MINUTE_US, 50_000
_PLACES = np.linspace(0, 1, 1025) ** 3


def spread_rain(record: pd.DataFrame, seed: int | np.random.Generator = 0) -> pd.DataFrame:
    """The record with each rainy row cut into minutes whose rates vary as real rain does, with the same total.

    Other rows, and the other columns, are as they were, so weight the result by `duration_s`. Where `wet_fraction`
    records how long it rained, the rain falls within that time. The same seed gives the same result.

    References
    ----------
    Menabde and Sivapalan, Water Resources Research 36, 2000. doi:10.1029/2000WR900197
    """
    rng = np.random.default_rng(seed)
    start = microseconds(record["time"])
    length = np.round(record["duration_s"].to_numpy(np.float64) * SECOND_US).astype(np.int64)
    rate = record["rain_mm_h"].to_numpy(np.float64, copy=True)
    wet = (rate > 0) & (length > 0)
    if not (wet & (length > MINUTE_US)).any():
        return record.copy()
    pieces = np.where(wet, -(-length // MINUTE_US), 1)
    if pieces[wet].sum() > MAX_WET_MINUTES:
        raise InputError(f"the record is over the limit of {MAX_WET_MINUTES:,} rainy minutes; split it")
    row = np.repeat(np.arange(len(record)), pieces)
    offset = (np.arange(len(row)) - np.repeat(np.cumsum(pieces) - pieces, pieces)) * MINUTE_US
    begin, span = start[row] + offset, np.where(wet[row], np.minimum(length[row] - offset, MINUTE_US), length[row])

    shower, first, duration, raining = _showers(record, np.flatnonzero(wet))
    onset = start[wet][first] + rng.random(len(first)) * (duration - raining)
    rainy = wet[row]
    own = np.repeat(shower, pieces[wet])
    since = begin[rainy] - onset[own]
    edges = np.clip(np.stack([since, since + span[rainy]]) / raining[own], 0, 1)
    rates = rate[row]
    rates[rainy] *= _shares(raining, own, edges, rng) * duration[own] / span[rainy]

    spread = record.take(row).reset_index(drop=True)
    spread["time"] = pd.DatetimeIndex(begin.view("datetime64[us]"), tz="UTC")
    spread["duration_s"], spread["rain_mm_h"] = span / SECOND_US, rates
    return spread


class Showers:
    """The spread of each rainy row's one-minute rates: what the mean of endless draws of `spread_rain` would be."""

    def __init__(self, record: pd.DataFrame) -> None:
        rate, duration_s = record["rain_mm_h"].to_numpy(), record["duration_s"].to_numpy()
        self.varied_rows = np.flatnonzero((rate > 0) & (duration_s > 0))
        if not len(self.varied_rows):
            return
        shower, _, duration, raining = _showers(record, self.varied_rows)
        is_long = duration[shower] > 1.1 * MINUTE_US
        self.varied_rows, shower = self.varied_rows[is_long], shower[is_long]
        self._fraction = (raining / duration)[shower]
        # Showers of the same whole minutes share a table, and so do long ones within a tenth of each other.
        minutes = np.maximum(np.round(raining[shower] / MINUTE_US), 1)
        minutes = np.where(minutes > 60, 60 * 2 ** (np.round(8 * np.log2(minutes / 60)) / 8), minutes)
        lengths, self._table = np.unique(minutes * MINUTE_US, return_inverse=True)
        self._tables = np.array([_multiples_exceeded(length) for length in lengths])

    def multiples(self, row: np.ndarray, exceeded: FloatArray) -> FloatArray:
        """For each of some rows, the multiple of its mean rate that is exceeded for that share of its time."""
        multiples = np.ones(len(row))
        own = np.searchsorted(self.varied_rows, row)
        is_varied = np.append(self.varied_rows, -1)[own] == row
        if not is_varied.any():
            return multiples
        own = own[is_varied]
        place = np.cbrt(np.minimum(exceeded[is_varied] / self._fraction[own], 1)) * (_PLACES.size - 1)
        cell, table = np.minimum(place.astype(np.intp), _PLACES.size - 2), self._table[own]
        before, after = self._tables[table, cell], self._tables[table, cell + 1]
        multiples[is_varied] = (before + (place - cell) * (after - before)) / self._fraction[own]
        return multiples


@lru_cache(maxsize=256)
def _multiples_exceeded(length: float) -> FloatArray:
    """The cascade's multiples at `_PLACES` of a shower. Their logarithm is a sum, so its density is a convolution.

    The last halvings do not line up with the minutes. They vary little, so they are taken from a fixed, large draw.
    """
    from scipy.special import betainc

    step, halvings = 0.01, math.ceil(math.log2(max(length / _DRAWN_UP_TO, 1)))
    part = length / 2**halvings
    whole = max(round(part / MINUTE_US), 1)
    own, minute = np.divmod(np.arange(_DRAWN_MINUTES // whole * whole), whole)
    edges = np.stack([minute, minute + 1]) / whole
    shares = _shares(np.full(own[-1] + 1, part), own, edges, np.random.default_rng(0))
    masses = np.bincount(np.minimum(-np.log(shares) / step, 1500).astype(np.intp)) / len(shares)
    for level in range(halvings):
        shape = _shape(length / 2**level)
        masses = np.convolve(masses, -np.diff(betainc(shape, shape, np.exp(-step * np.arange(1500)))))[:3000]
    multiples = whole * 2**halvings * np.exp(-step * (np.arange(masses.size) + (halvings + 1) / 2))
    is_met = masses > 0
    return np.append(np.interp(_PLACES[:-1], (np.cumsum(masses) - masses / 2)[is_met], multiples[is_met]), 0)


def _shape(length: Any) -> Any:
    # Above an hour nothing was measured, so the hour's shape is kept.
    return SHAPE_AT_ONE_HOUR * np.minimum(length / HOUR_US, 1) ** -SHAPE_EXPONENT


def _showers(record: pd.DataFrame, wet: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """The interval over which each rainy row's rain was measured; each one's first row, length and time of rain.

    Special reports cut a gauge's hour into several rows with one rate, and those are put together again.
    """
    start, rate = microseconds(record["time"])[wet], record["rain_mm_h"].to_numpy(np.float64)[wet]
    length = np.round(record["duration_s"].to_numpy(np.float64)[wet] * SECOND_US).astype(np.int64)
    is_new = np.append(True, (rate[1:] != rate[:-1]) | (start[1:] != start[:-1] + length[:-1]))
    run = np.cumsum(is_new) - 1
    run_length = np.bincount(run, length)
    was_cut = (run_length % HOUR_US == 0) & (run_length / np.bincount(run) > 5 * MINUTE_US)
    is_new |= ~was_cut[run] | ((start - start[is_new][run]) % HOUR_US == 0)
    shower = np.cumsum(is_new) - 1
    first, duration = np.flatnonzero(is_new), np.bincount(shower, length)
    fraction = record["wet_fraction"].to_numpy(np.float64)[wet[first]] if "wet_fraction" in record else 1.0
    return shower, first, duration, duration * np.where(fraction > 0, fraction, 1.0)


def _shares(raining: FloatArray, own: np.ndarray, edges: FloatArray, rng: np.random.Generator) -> FloatArray:
    """The share of its shower's rain that falls between each pair of edges, given as fractions of the shower."""
    levels = np.ceil(np.log2(np.maximum(raining / MINUTE_US, 1))).astype(int)
    shares = np.empty(len(own))
    for level in np.unique(levels):
        showers, members = levels == level, levels[own] == level
        fallen = _cascade(raining[showers], level, rng)
        index = (np.cumsum(showers) - 1)[own[members]]
        position = edges[:, members] * 2**level
        cell = np.minimum(position.astype(int), 2**level - 1)
        before, after = fallen[index, cell] + (position - cell) * (fallen[index, cell + 1] - fallen[index, cell])
        shares[members] = np.maximum(after - before, 0)
    return shares


def _cascade(length: FloatArray, levels: int, rng: np.random.Generator) -> FloatArray:
    """For each interval, the share of its rain that has fallen by each of 2**levels + 1 equally spaced instants."""
    shares = np.ones((len(length), 1))
    for level in range(levels):
        shape = _shape(length[:, None] / 2**level)
        first_half = shares * rng.beta(shape, shape, shares.shape)
        shares = np.stack([first_half, shares - first_half], axis=2).reshape(len(length), -1)
    return np.pad(np.cumsum(shares, axis=1), ((0, 0), (1, 0)))
