"""Distributions of a level, the natural logarithm of a power, and the quadrature that combines them.

Every sum here is of positive terms, so a probability of 1e-20 has as many good digits as one of 0.1.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np
from numpy.polynomial import chebyshev, legendre
from scipy import special

from linksel._core import FloatArray

LevelFunction = Callable[[FloatArray], FloatArray]

_HALF = np.array([11.5, 10.8, 10, 9.2, 8.3, 7.3, 6.3, 5.3, 4.3, 3.3, 2.3, 1.2])
SCORES = np.concatenate([-_HALF, [0], _HALF[::-1]])
"""Normal scores of the quantiles that serve as knots. They reach 1e-30, and a density is smooth between two."""
TAILS = special.ndtr(-np.abs(SCORES))

_GAUSS = legendre.leggauss(10)
_SHORT_GAUSS = legendre.leggauss(5)
_ORDER = 14
_TOLERANCE = 2e-9
_STEEPEST = 16
_NEGLIGIBLE = -80
_FLOOR = -700.0
_MAX_PANELS = 300


class Levels(Protocol):
    """The distribution of a level."""

    @property
    def knots(self) -> FloatArray:
        """Its quantiles at `SCORES`."""

    def __hash__(self) -> int: ...

    def log_pdf(self, level: FloatArray) -> FloatArray: ...

    def cdf(self, level: FloatArray) -> FloatArray: ...


@dataclass(frozen=True, eq=False)
class ClosedForm:
    """The distribution of a level, from formulas."""

    knots: FloatArray
    log_pdf: LevelFunction
    cdf: LevelFunction


def stretched(levels: Levels, factor: float, shift: float) -> Levels:
    """The distribution of `factor * level + shift`."""
    return ClosedForm(
        factor * levels.knots + shift,
        lambda level: levels.log_pdf((level - shift) / factor) - np.log(factor),
        lambda level: levels.cdf((level - shift) / factor),
    )


def quadrature(*edges: FloatArray, rule: tuple[FloatArray, FloatArray] = _GAUSS) -> tuple[FloatArray, FloatArray]:
    """Gauss nodes and weights between all these edges, which lie along the last axis in any order."""
    rows = np.broadcast_shapes(*(each.shape[:-1] for each in edges))
    joined = np.sort(np.concatenate([np.broadcast_to(each, (*rows, each.shape[-1])) for each in edges], axis=-1))
    half = np.diff(joined)[..., None] / 2
    nodes = joined[..., :-1, None] + half * (rule[0] + 1)
    return nodes.reshape(*rows, -1), (half * rule[1]).reshape(*rows, -1)


def _log_integral(log_values: FloatArray, weights: FloatArray) -> FloatArray:
    log_values = np.where(weights > 0, log_values, -np.inf)
    peak = np.maximum(log_values.max(axis=-1, keepdims=True), _FLOOR)
    with np.errstate(divide="ignore", under="ignore"):
        return peak[..., 0] + np.log((weights * np.exp(log_values - peak)).sum(axis=-1))


_NODES = chebyshev.chebpts1(_ORDER)
_TO_COEFFICIENTS = np.linalg.inv(chebyshev.chebvander(_NODES, _ORDER - 1)).T
_FINE_NODES, _FINE_WEIGHTS = quadrature(np.concatenate([[-1], _NODES, [1]]), rule=_SHORT_GAUSS)
_AT_FINE_NODES = chebyshev.chebvander(_FINE_NODES, _ORDER - 1).T
_TO_MASSES = np.repeat(np.eye(_ORDER + 1), 5, axis=0) * _FINE_WEIGHTS[:, None]
_TO_POWERS = np.array([np.pad(chebyshev.cheb2poly(row), (0, _ORDER - 1 - n)) for n, row in enumerate(np.eye(_ORDER))])


def _series(coefficients: FloatArray, panel: np.ndarray, position: FloatArray) -> FloatArray:
    """Chebyshev series, by Horner's rule in place, which takes a third of `chebval`'s time."""
    highest, *others = (coefficients @ _TO_POWERS).T[::-1].swapaxes(1, -1).take(panel, axis=-1)
    for term in others:
        highest *= position
        highest += term
    return highest


class Tabulated:
    """The distribution of a level from its density alone, as Chebyshev series of logarithms on adaptive panels.

    `edges` must span the distribution. Beyond the last panels, which hold under 1e-30, each tail is an exponential.
    """

    def __init__(self, log_pdf: LevelFunction, edges: FloatArray) -> None:
        self._left, self._half, values = _panels(log_pdf, np.unique(edges))
        self._nodes = self._left[:, None] + self._half[:, None] * (_NODES + 1)
        self._ends = self._left[0], self._left[-1] + 2 * self._half[-1]
        self._density = values @ _TO_COEFFICIENTS
        # A tail is never taken to fall more slowly than by a factor of e in its last panel.
        self._rise = max(values[0, -1] - values[0, 0], 1) / (self._nodes[0, -1] - self._nodes[0, 0])
        self._fall = max(values[-1, 0] - values[-1, -1], 1) / (self._nodes[-1, -1] - self._nodes[-1, 0])
        fine = np.exp(np.maximum(self._density @ _AT_FINE_NODES, _FLOOR)) * self._half[:, None]
        masses = (fine @ _TO_MASSES).ravel()
        below = (fine[0, 0] / self._half[0] / self._rise + masses.cumsum()).reshape(len(values), -1)[:, :-1]
        above = (fine[-1, -1] / self._half[-1] / self._fall + masses[::-1].cumsum()[::-1]).reshape(len(values), -1)[
            :, 1:
        ]
        self._is_upper = below[:, 0] > above[:, -1]
        self._odds = below / above
        # The nearer tail over the density is smooth even beside a sharp edge, where the tail's logarithm is not.
        ratio = np.where(self._is_upper[:, None], above, below) * np.exp(-values)
        self._both = np.array([self._density, ratio @ _TO_COEFFICIENTS])

    def _locate(self, level: FloatArray) -> tuple[np.ndarray, FloatArray, FloatArray]:
        """Each level's panel, its position there from -1 to 1, and how far the density has fallen beyond the ends."""
        inside = np.minimum(np.maximum(level, self._ends[0]), self._ends[1])
        panel, outside = self._left.searchsorted(inside, side="right") - 1, level - inside
        fallen = np.minimum(outside * self._rise, -outside * self._fall)
        return panel, (inside - self._left[panel]) / self._half[panel] - 1, fallen

    def _log_tail(self, level: FloatArray) -> tuple[FloatArray, np.ndarray]:
        panel, position, fallen = self._locate(level)
        log_pdf, ratio = _series(self._both, panel, position)
        return log_pdf + np.log(np.maximum(ratio, 1e-300)) + fallen, self._is_upper[panel]

    def log_pdf(self, level: FloatArray) -> FloatArray:
        panel, position, fallen = self._locate(level)
        return _series(self._density, panel, position) + fallen

    def cdf(self, level: FloatArray) -> FloatArray:
        log_tail, is_upper = self._log_tail(level)
        return np.where(is_upper, -np.expm1(log_tail), np.exp(log_tail))

    def sf(self, level: FloatArray) -> FloatArray:
        log_tail, is_upper = self._log_tail(level)
        return np.where(is_upper, np.exp(log_tail), -np.expm1(log_tail))

    def ppf(self, probability: FloatArray) -> FloatArray:
        """Newton's method on the logarithm of the nearer tail, from the nearest node."""
        wanted = np.clip(probability, 1e-320, 1 - 1e-16)
        level = np.interp(special.logit(wanted), np.log(self._odds.ravel()), self._nodes.ravel())
        for _ in range(4):
            log_tail, is_upper = self._log_tail(level)
            excess = np.where(is_upper, np.log1p(-wanted) - log_tail, log_tail - np.log(wanted))
            level = level - excess * np.exp(log_tail - self.log_pdf(level))
        return np.where(probability == 0, -np.inf, np.where(probability == 1, np.inf, level))

    @cached_property
    def knots(self) -> FloatArray:
        return np.interp(np.sign(SCORES) * -special.logit(TAILS), np.log(self._odds.ravel()), self._nodes.ravel())


def _panels(log_pdf: LevelFunction, edges: FloatArray) -> tuple[FloatArray, FloatArray, FloatArray]:
    """Left edges, half widths and values at the nodes. A panel is halved until its series fits, or it holds nothing."""
    left, half = edges[:-1], (edges[1:] - edges[:-1]) / 2
    finished: list[tuple[FloatArray, ...]] = []
    count = len(left)
    while len(left):
        values = np.maximum(log_pdf(left[:, None] + half[:, None] * (_NODES + 1)), _FLOOR)
        highest = values.max(axis=1)
        log_mass = highest + np.log(2 * half)
        misfit = np.abs(values @ _TO_COEFFICIENTS[:, -2:]).sum(axis=1)
        allowed = _TOLERANCE * np.exp(np.maximum(-log_mass - 40, 0) / 3)  # less is asked below 1e-17
        is_rough = (misfit > allowed) | (highest - values.min(axis=1) > _STEEPEST)
        is_split = is_rough & (log_mass > _NEGLIGIBLE) & (half > 1e-10) & (count < _MAX_PANELS)
        if not finished and not is_split.any():
            return _holding_mass(left, half, values, log_mass)
        is_kept = ~is_split
        finished.append((left[is_kept], half[is_kept], values[is_kept], log_mass[is_kept]))
        count += int(is_split.sum())
        left, half = np.concatenate([left[is_split], (left + half)[is_split]]), np.concatenate([half[is_split] / 2] * 2)
    left, half, values, log_mass = (np.concatenate(parts) for parts in zip(*finished, strict=True))
    order = left.argsort()
    return _holding_mass(left[order], half[order], values[order], log_mass[order])


def _holding_mass(
    left: FloatArray, half: FloatArray, values: FloatArray, log_mass: FloatArray
) -> tuple[FloatArray, FloatArray, FloatArray]:
    [holding] = (log_mass > _NEGLIGIBLE).nonzero()
    kept = slice(holding[0], holding[-1] + 1)
    return left[kept], half[kept], values[kept]


def product(first: Levels, second: Levels) -> Tabulated:
    """The level of the product of two independent powers."""
    narrow, wide = sorted([first, second], key=lambda each: np.ptp(each.knots))

    def log_pdf(level: FloatArray) -> FloatArray:
        part, weights = quadrature(narrow.knots, level[..., None] - wide.knots)
        return _log_integral(narrow.log_pdf(part) + wide.log_pdf(level[..., None] - part), weights)

    return Tabulated(log_pdf, first.knots + second.knots)


def product_with_power_law(other: Levels, power_law: Levels, exponent: float) -> Tabulated:
    """`product`, some twenty times as fast, where one density is exp(exponent * level) up to an edge.

    Every level's density is then the tail of one and the same integral.
    """
    edge, lowest = power_law.knots[-1], other.knots[0] + power_law.knots[0] - power_law.knots[-1]
    if (steps := (other.knots[-1] - lowest) * exponent / 2) > 20_000:
        return product(other, power_law)
    quarters = np.interp(np.arange(0, len(SCORES), 0.25), np.arange(len(SCORES)), other.knots)
    beyond = 2 * other.knots[-1] - quarters[-9:]  # or the density would end in a cliff, which takes many panels
    grid = np.unique(np.concatenate([quarters, beyond, np.linspace(lowest, beyond[0], 2 + int(steps))]))

    def log_integral(start: FloatArray, end: FloatArray) -> FloatArray:
        half = (end - start) / 2
        level = start + np.multiply.outer(_SHORT_GAUSS[0] + 1, half)
        log_values = other.log_pdf(level) - exponent * level
        peak = np.maximum(log_values.max(axis=0), -1e300)
        return peak + np.log(half * (_SHORT_GAUSS[1] @ np.exp(log_values - peak)) + 1e-300)

    tails = np.logaddexp.accumulate(np.append(log_integral(grid[:-1], grid[1:]), -np.inf)[::-1])[::-1]

    def log_pdf(level: FloatArray) -> FloatArray:
        start = np.minimum(level.ravel() - edge, grid[-1])
        after = grid.searchsorted(start)
        tail = np.logaddexp(log_integral(start, grid[after]), tails[after])
        return (np.log(exponent) + exponent * start + tail).reshape(level.shape)

    return Tabulated(log_pdf, other.knots + power_law.knots)


def total(first: Levels, second: Levels) -> Tabulated:
    """The level of the sum of two independent powers."""
    # Shares of the sum, as levels. The lesser term has at most half, and the greater changes fastest near there.
    shares = np.log(0.5) - np.array([0, 0.3, 0.7, 1.5, 3, 5, 8, 12, 17])

    def with_lesser(lesser: Levels, greater: Levels, level: FloatArray) -> FloatArray:
        with np.errstate(divide="ignore"):
            left_over = np.log(-np.expm1(np.minimum(greater.knots - level, 0)))
        own = lesser.knots - level
        lowest = np.minimum(own[..., :1], shares[-1])
        share, weights = quadrature(*(np.clip(each, lowest, shares[0]) for each in (own, left_over, shares)))
        rest = np.log1p(-np.exp(share))
        return _log_integral(lesser.log_pdf(level + share) + greater.log_pdf(level + rest) - rest, weights)

    def log_pdf(level: FloatArray) -> FloatArray:
        return np.logaddexp(with_lesser(first, second, level[..., None]), with_lesser(second, first, level[..., None]))

    return Tabulated(log_pdf, np.logaddexp(first.knots, second.knots))
