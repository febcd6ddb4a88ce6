"""How far the time down may be off: by the luck of a record, and by the model's error. No seed enters it."""

from typing import Any, NamedTuple

import numpy as np

from linksel._core import FloatArray
from linksel.propagation import model_error

INTERVAL = (0.025, 0.975)
MIN_BLOCKS = 8
UNSEEN_OUTAGES = 3
"""The rule of three: an event that a record does not show may still, at 95% confidence, be due three times in it."""


class TimeDown(NamedTuple):
    """Shares of the time without a rate, for one hop or as arrays for many."""

    share: Any
    multipath: Any
    """The part of that which is P.530's multipath."""
    least: Any
    """With `most`, the range that the luck of a record leaves open."""
    most: Any

    @classmethod
    def without_luck(cls, share: Any, multipath: Any) -> "TimeDown":
        return cls(share, multipath, share, share)

    def interval(self, distance_m: Any) -> tuple[Any, Any]:
        """That range with the model's error. The two are independent, so their logarithms add in quadrature."""
        factor = model_error.weather_factor(distance_m)
        weather, least, most = (np.maximum(each - self.multipath, 1e-300) for each in (self.share, *self[2:]))
        low = weather * np.exp(-np.hypot(np.log(model_error.LOW_FACTOR), np.log(weather / least)))
        high = weather * np.exp(np.hypot(np.log(factor), np.log(most / weather)))
        low = low + model_error.MULTIPATH_LOW_FACTOR * self.multipath
        high = high + model_error.MULTIPATH_FACTOR * self.multipath
        # The time up is no less certain than the time down.
        return np.maximum(low, 1 - factor * (1 - self.least)), np.minimum(high, 1)


def blocks_of(hour: np.ndarray) -> np.ndarray:
    """For rising hours, the number of each one's week; of its day or hour, in a record with too few of those."""
    hours = hour - hour[0]
    block_h = next((length for length in (168, 24) if hours[-1] >= MIN_BLOCKS * length), 1)
    return np.cumsum(np.diff(hours // block_h, prepend=0) > 0)


def down_share_interval(down_s: FloatArray, time_s: FloatArray) -> tuple[FloatArray, FloatArray]:
    """The share of time down, from each block's seconds down (along the last axis) and its length.

    Bad weather comes in spells, and a few storms make most of an outage, so the upper end allows for one more block as
    bad as the worst. Resampling the blocks gives intervals that are too narrow.

    References
    ----------
    Fay and Feuer, "Confidence intervals for directly standardized rates", Statistics in Medicine 16, 1997.
    """
    from scipy.special import gammaincinv

    def quantile(level: float, mean: FloatArray, variance: FloatArray) -> FloatArray:
        shape = np.clip(mean**2 / np.maximum(variance, 1e-200), 1e-9, 1e12)
        return mean * gammaincinv(shape, level) / shape

    total_s, blocks = down_s.sum(axis=-1), len(time_s)
    excess_s = down_s - total_s[..., None] * (time_s / time_s.sum())
    variance, worst_s = (excess_s**2).sum(axis=-1) * blocks / max(blocks - 1, 1), np.maximum(excess_s.max(axis=-1), 0)
    low_s, high_s = (
        quantile(INTERVAL[0], total_s, variance),
        quantile(INTERVAL[1], total_s + worst_s, variance + worst_s**2),
    )
    return low_s / time_s.sum(), np.minimum(high_s / time_s.sum(), 1)
