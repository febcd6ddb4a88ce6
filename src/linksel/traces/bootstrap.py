"""Intervals by resampling whole weeks, since bad weather comes in spells."""

import numpy as np

from linksel._core import FloatArray
from linksel.traces.intervals import blocks_of

RESAMPLES = 1000


class Blocks:
    """Rows in time order, grouped into weeks, and how often each week is drawn in each resample."""

    def __init__(self, hour: np.ndarray, seed: int) -> None:
        self.of_row = blocks_of(hour)
        self.count = int(self.of_row[-1]) + 1
        chances = np.full(self.count, 1 / self.count)
        self.draws = np.random.default_rng(seed).multinomial(self.count, chances, RESAMPLES).astype(float)

    def sums(self, by_row: FloatArray) -> FloatArray:
        """The sum of a quantity in each block."""
        return np.bincount(self.of_row, by_row, self.count).astype(float)

    def totals(self, by_row: FloatArray) -> FloatArray:
        """The sum of a quantity in each resample."""
        return self.draws @ self.sums(by_row)
