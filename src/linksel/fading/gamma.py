"""The gamma law of mean 1, which most fading laws are built from, in forms that stay exact for any shape."""

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import special

from linksel._core import FloatArray
from linksel.fading.levels import SCORES, TAILS, ClosedForm, Levels, Tabulated

STEADY = 1e12
"""A larger shape is taken as this one, whose fades are some millionths of a decibel."""
_BELOW, _ABOVE = TAILS[SCORES <= 0], TAILS[SCORES > 0]
_STIRLING_FROM = 100
_SCIPY_UP_TO = 1e5  # beyond it, SciPy's incomplete gamma function loses digits in the tails


def _stirling_remainder(z: NDArray) -> NDArray:
    inverse = 1 / z
    return inverse * (1 / 12 - inverse**2 * (1 / 360 - inverse**2 / 1260))


def log_moment(shape: ArrayLike, s: ArrayLike) -> NDArray:
    """log E[X^s]. A difference of two log-gammas would lose every digit for a large shape."""
    a, order = np.minimum(shape, 1e100), np.asarray(s)
    is_large = (a > _STIRLING_FROM) & ((a + order).real > _STIRLING_FROM)
    with np.errstate(all="ignore"):
        stirling = (a + order - 0.5) * special.log1p(order / a) - order
        stirling = stirling + _stirling_remainder(a + order) - _stirling_remainder(a)
        direct = special.loggamma(a + order) - special.gammaln(a) - order * np.log(a)
    return np.where((a + order).real <= 0, np.inf, np.where(is_large, stirling, direct))


def log_peak(shape: ArrayLike) -> FloatArray:
    """The logarithm of the level's density at 0, where it is highest."""
    a = np.asarray(shape)
    stirling = np.log(a / (2 * np.pi)) / 2 - _stirling_remainder(a)
    return np.where(a > _STIRLING_FROM, stirling, a * np.log(a) - a - special.gammaln(a))


def level_log_pdf(shape: ArrayLike, level: FloatArray) -> FloatArray:
    a, level = np.minimum(shape, STEADY), np.minimum(level, 300)
    return log_peak(a) + a * (level - np.expm1(level))


def knots(shape: float) -> FloatArray:
    a = min(shape, STEADY)
    if a > _SCIPY_UP_TO:
        return 3 * np.log1p(SCORES / (3 * np.sqrt(a)) - 1 / (9 * a))  # Wilson and Hilferty's approximation
    return np.log(np.concatenate([special.gammaincinv(a, _BELOW), special.gammainccinv(a, _ABOVE)]) / a)


def levels(shape: float) -> Levels:
    if shape > _SCIPY_UP_TO:
        return Tabulated(lambda level: level_log_pdf(shape, level), knots(shape))
    return ClosedForm(
        knots(shape),
        lambda level: level_log_pdf(shape, level),
        lambda level: special.gammainc(shape, shape * np.exp(np.minimum(level, 300))),
    )


def draw(shape: ArrayLike, size: tuple[int, ...], rng: np.random.Generator) -> FloatArray:
    a = np.minimum(shape, 1e100)
    return rng.gamma(a, 1 / a, size)
