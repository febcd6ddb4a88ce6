"""ITU-R P.837: the distribution of one-minute rain."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from linksel._core import FloatArray, require_within
from linksel.propagation import maps
from linksel.quantities import checked

MONTH_DAYS = np.array([31, 28.25, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31])
MONTH_SHARE = MONTH_DAYS / MONTH_DAYS.sum()
LOG_SPREAD = 1.26
"""The standard deviation of the natural logarithm of the rate, while it rains."""
_MEAN_OVER_MEDIAN_LOG = LOG_SPREAD**2 / 2
_WETTEST_SHARE = 0.7
_TYPICAL_SHARE, _TYPICAL_MM_H = 0.05, 1.5
_SCALABLE_FROM_SHARE = 0.001


@dataclass(frozen=True, eq=False)
class RainClimate:
    """The one-minute rain of an average year, at one place or many. In each month, the rate is lognormal.

    Attributes
    ----------
    raining_share
        The share of the whole year in which it rains in each month, along a last axis from January.
    mean_mm_h
        The mean rate while it rains, in the same shape.

    References
    ----------
    ITU-R P.837-7, Annex 1.
    """

    raining_share: FloatArray
    mean_mm_h: FloatArray

    @classmethod
    def at(cls, latitude_deg: ArrayLike, longitude_deg: ArrayLike) -> Self:
        """The climate of some places, from the monthly maps of rainfall and temperature."""
        overall_mm_h = maps.monthly_rain_mm(latitude_deg, longitude_deg) / (24 * MONTH_DAYS)
        warmth_c = np.maximum(maps.monthly_temperature_c(latitude_deg, longitude_deg), 0)
        mean_mm_h = np.maximum(0.5874 * np.exp(0.0883 * warmth_c), overall_mm_h / _WETTEST_SHARE)
        return cls(MONTH_SHARE * overall_mm_h / mean_mm_h, mean_mm_h)

    @classmethod
    def typical(cls) -> Self:
        """A climate for no place in particular: it rains for 5% of every month, at a mean of 1.5 mm/h."""
        return cls(_TYPICAL_SHARE * MONTH_SHARE, np.full(12, _TYPICAL_MM_H))

    def scaled_to(self, r001_mm_h: ArrayLike) -> Self:
        """This climate with its rates multiplied, so that `r001_mm_h` is exceeded for 0.01% of the year.

        NaN leaves a place as it is. Where it rains for under 0.1% of the year there is too little to scale, so the
        typical climate is scaled instead.
        """
        stated_mm_h = np.asarray(r001_mm_h, float)
        is_stated = ~np.isnan(stated_mm_h)
        checked(stated_mm_h[is_stated], "r001_mm_h")
        if not is_stated.any():
            return type(self)(*np.broadcast_arrays(self.raining_share, self.mean_mm_h, stated_mm_h[..., None])[:2])
        is_replaced = (is_stated & (self.raining_share.sum(axis=-1) < _SCALABLE_FROM_SHARE))[..., None]
        typical = self.typical()
        share = np.where(is_replaced, typical.raining_share, self.raining_share)
        mean_mm_h = np.where(is_replaced, typical.mean_mm_h, self.mean_mm_h)
        factor = np.where(is_stated, stated_mm_h / RainClimate(share, mean_mm_h).rate_mm_h(0.01), 1)
        return type(self)(share, mean_mm_h * factor[..., None])

    def exceeded_by_month(self, rain_mm_h: ArrayLike) -> FloatArray:
        """The share of the whole year with more rain than each of some rates, in the shape (..., month, rate)."""
        from scipy.special import ndtr

        with np.errstate(divide="ignore"):
            log_rate = np.log(np.atleast_1d(require_within(rain_mm_h, 0, np.inf, "rain_mm_h")))
        exceeded = np.subtract.outer(self._log_median / LOG_SPREAD, log_rate / LOG_SPREAD)
        ndtr(exceeded, out=exceeded)
        exceeded *= self.raining_share[..., None]
        return exceeded

    def rate_mm_h(self, time_pct: ArrayLike) -> FloatArray:
        """The rate that is exceeded for `time_pct` of the year, which is 0 if it rains for less time than that."""
        from scipy.special import ndtr, ndtri

        share = require_within(time_pct, 1e-10, 100, "time_pct") / 100
        total, log_median = self.raining_share.sum(axis=-1), self._log_median
        is_raining = share < total
        with np.errstate(divide="ignore", invalid="ignore"):
            weight, wanted = self.raining_share / total[..., None], ndtri(share / total)
            log_rate = (weight * log_median).sum(axis=-1) - LOG_SPREAD * wanted
            for _ in range(10):  # the year is so nearly lognormal that each step gains about a digit
                found = ndtri((weight * ndtr((log_median - log_rate[..., None]) / LOG_SPREAD)).sum(axis=-1))
                log_rate = log_rate + LOG_SPREAD * (found - wanted)
        return np.where(is_raining, np.exp(log_rate), 0)[()]

    @property
    def _log_median(self) -> FloatArray:
        return np.log(self.mean_mm_h) - _MEAN_OVER_MEDIAN_LOG
