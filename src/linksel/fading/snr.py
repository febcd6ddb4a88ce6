"""The distribution of an SNR's level at each point of a curve, and the ways in which several make one.

Every array has the points along its second-last axis. Axes before that are those of an integral further out.
"""

from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np
from scipy import special

from linksel._core import FloatArray, last_true
from linksel.fading.levels import SCORES, LevelFunction, Levels, quadrature

Nodes = tuple[FloatArray, FloatArray]
Operation = Callable[[FloatArray, FloatArray], FloatArray]
NEAR = np.exp(-np.arange(0.5, 34, 1.5))
"""Shares of a level by which to approach it, where an integrand has a pole there."""


class Snr:
    """Subclasses give `knots`, between which the density is smooth, and the two methods."""

    knots: FloatArray
    cdf_integrals, mean_integrals = 0, 1
    """How many nested integrals each method takes."""

    def cdf(self, level: FloatArray) -> FloatArray:
        raise NotImplementedError

    def nodes(self, *bends: FloatArray) -> Nodes:
        """Levels and weights that give the mean of any function that is smooth between the `bends`."""
        return _joined(self.nodes_by_link(*bends))

    def nodes_by_link(self, *bends: FloatArray) -> list[Nodes]:
        """The same, apart for each link that may be the one in use."""
        return [self.nodes(*bends)]

    def ppf(self, probability: FloatArray) -> FloatArray:
        raise NotImplementedError


class Faded(Snr):
    """One fading law around a mean."""

    def __init__(self, levels: Levels, mean: FloatArray, ppf: LevelFunction | None = None) -> None:
        self.levels, self.mean, self._ppf = levels, mean, ppf

    @cached_property
    def knots(self) -> FloatArray:  # type: ignore[override]
        return self.levels.knots + self.mean

    def cdf(self, level: FloatArray) -> FloatArray:
        return self.levels.cdf(level - self.mean)

    def nodes(self, *bends: FloatArray) -> Nodes:
        knots = self.levels.knots
        level, weights = quadrature(knots, *(np.clip(each - self.mean, knots[0], knots[-1]) for each in bends))
        return level + self.mean, weights * np.exp(self.levels.log_pdf(level))

    def ppf(self, probability: FloatArray) -> FloatArray:
        assert self._ppf
        return self._ppf(np.clip(probability, 1e-30, 1 - 1e-15)) + self.mean


class Distorted(Snr):
    """An SNR s, as s / (e s + 1) for a transmitter whose error has the share e of the signal's power."""

    def __init__(self, snr: Snr, error_level: float) -> None:
        self._snr, self._error = snr, error_level
        self.knots = self._after(snr.knots)

    def _after(self, level: FloatArray) -> FloatArray:
        return -np.logaddexp(-level, self._error)

    def _before(self, level: FloatArray) -> FloatArray:
        return level - np.log(np.maximum(-np.expm1(np.minimum(level + self._error, 0)), 1e-200))

    def cdf(self, level: FloatArray) -> FloatArray:
        return self._snr.cdf(self._before(level))

    def nodes(self, *bends: FloatArray) -> Nodes:
        level, weights = self._snr.nodes(*map(self._before, bends), np.arange(-4.0, 12, 2) - self._error)
        return self._after(level), weights

    def ppf(self, probability: FloatArray) -> FloatArray:
        return self._after(self._snr.ppf(probability))


class SumTogether(Snr):
    """The sum of SNRs that fade together, which is a function of the one normal score that they share."""

    def __init__(self, snrs: Sequence[Snr]) -> None:
        self._snrs = snrs
        self.knots = self._at(SCORES)

    def _at(self, score: FloatArray) -> FloatArray:
        return np.logaddexp.reduce([each.ppf(special.ndtr(score)) for each in self._snrs])

    def _score(self, level: FloatArray) -> FloatArray:
        return last_true(lambda score: self._at(score) < level, 0 * level + SCORES[0], SCORES[-1], steps=32)

    def cdf(self, level: FloatArray) -> FloatArray:
        return special.ndtr(self._score(level))

    def nodes(self, *bends: FloatArray) -> Nodes:
        score, weights = quadrature(SCORES, *map(self._score, bends))
        return self._at(score), weights * np.exp(-(score**2) / 2) / np.sqrt(2 * np.pi)


class Paired(Snr):
    """A rising, symmetric function of two independent SNRs.

    `needed(level, one)` is what the other must be to give that level. It has a pole where `one` is the level itself,
    which it approaches from the `side` of +1 or -1.
    """

    def __init__(self, first: Snr, second: Snr, combined: Operation, needed: Operation, side: int) -> None:
        self._outer, self._inner = sorted([first, second], key=lambda each: each.mean_integrals - each.cdf_integrals)
        self._combined, self._needed, self._near = combined, needed, np.log1p(side * NEAR)
        self.cdf_integrals = self._outer.mean_integrals + self._inner.cdf_integrals
        self.mean_integrals = first.mean_integrals + second.mean_integrals
        middles = [np.median(each.knots, axis=-1, keepdims=True) for each in (first, second)]
        self.knots = np.hstack([combined(first.knots, middles[1]), combined(middles[0], second.knots)])

    def cdf(self, level: FloatArray) -> FloatArray:
        level = _one_at_a_time(level + 0 * self.knots[:, :1])
        outer, weights = self._outer.nodes(level, level + self._near, self._needed(level, self._inner.knots))
        return np.moveaxis((weights * self._inner.cdf(self._needed(level, outer))).sum(axis=-1), 0, -1)

    def nodes(self, *bends: FloatArray) -> Nodes:
        steps = [each[..., [at]] for each in bends if each.shape[-1] <= 2 for at in range(each.shape[-1])]
        outer, outer_weights = map(_one_at_a_time, self._outer.nodes(*bends, *(each + self._near for each in steps)))
        inner, weights = self._inner.nodes(*(self._needed(each, outer) for each in bends))
        by_outer = self._combined(outer, inner), outer_weights * weights
        level, weights = (np.moveaxis(each, 0, -1).reshape(*each.shape[1:-1], -1) for each in by_outer)
        return level, weights


class OneOf(Snr):
    """The SNR of whichever link is in use."""

    def __init__(self, snrs: list[Snr]) -> None:
        self.snrs = snrs
        self.cdf_integrals = max(each.cdf_integrals for each in snrs)
        self.mean_integrals = max(self.cdf_integrals + 1, *(each.mean_integrals for each in snrs))

    @cached_property
    def knots(self) -> FloatArray:  # type: ignore[override]
        return np.hstack([each.knots for each in self.snrs])


def _one_at_a_time(level: FloatArray) -> FloatArray:
    """The last axis as the first, so that each of its levels gets an integral of its own."""
    return np.moveaxis(level, -1, 0)[..., None]


def _joined(parts: Sequence[Nodes]) -> Nodes:
    levels, weights = zip(*parts, strict=True)
    return np.concatenate(levels, axis=-1), np.concatenate(weights, axis=-1)
