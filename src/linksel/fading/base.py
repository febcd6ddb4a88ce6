"""What every fading law can do, and the law of two independent fades together."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from linksel._core import FloatArray, require_within
from linksel.errors import InputError
from linksel.fading.levels import SCORES, TAILS, ClosedForm, Levels, Tabulated, product, quadrature
from linksel.results import indexed_like

Seed = int | np.random.Generator | None

AMPLITUDE_LAWS = {"rayleigh": "Nakagami(1)", "nakagami": "Nakagami(m)", "rice": "Rician(k), with k = b²/2"}
"""SciPy's names for the laws of an envelope, and the law of power that each stands for."""


@dataclass(frozen=True, eq=False, repr=False)
class FadingLaw:
    """The distribution of received power over its mean.

    Parameters may be arrays, which broadcast against each other and against the argument of each method.
    `first * second` is the law of two independent fades together, such as turbulence and pointing error.
    """

    def cdf(self, x: ArrayLike) -> Any:
        """The probability that the power is at most `x` times its mean."""
        return indexed_like(self._cdf(_level(x))[()], x)

    def sf(self, x: ArrayLike) -> Any:
        """The probability that the power is over `x` times its mean."""
        return indexed_like(self._sf(_level(x))[()], x)

    def pdf(self, x: ArrayLike) -> Any:
        """The probability density at `x` times the mean power."""
        level = np.clip(_level(x), -700, 700)
        with np.errstate(under="ignore"):
            density = np.exp(self._log_pdf(level) - level)
        return indexed_like(np.where(np.asarray(x) < 0, 0.0, density)[()], x)

    def ppf(self, q: ArrayLike) -> Any:
        """The power, over its mean, that the signal is at or below with probability `q`."""
        with np.errstate(divide="ignore", under="ignore"):
            return indexed_like(np.exp(self._ppf(require_within(q, 0, 1, "q", missing_ok=True)))[()], q)

    def rvs(self, size: int | Sequence[int] | None = None, random_state: Seed = None, *, seed: Seed = None) -> Any:
        """Independent samples of the power. `seed` and SciPy's `random_state` mean the same."""
        shape = self.shape if size is None else tuple(np.atleast_1d(size))
        return np.asarray(self._draw(shape, np.random.default_rng(random_state if seed is None else seed)))[()]

    def log_moment(self, s: ArrayLike) -> NDArray:
        """log E[X^s], for real or complex `s`. Laws with no formula for it integrate their density."""
        return for_each_element([self], [np.asarray(s) * 1.0], lambda laws, order: _log_moment(laws[0].levels, order))

    def moment(self, order: ArrayLike) -> Any:
        """E[X^order]."""
        return np.exp(self.log_moment(np.asarray(order, dtype=float)))[()]

    def mean(self) -> Any:
        """The mean power, which is 1."""
        return np.ones(self.shape)[()]

    def var(self) -> Any:
        """The variance of the power, which in optics is called the scintillation index."""
        return np.expm1(self.log_moment(2.0))[()]

    def fade_margin_db(self, outage_pct: ArrayLike) -> Any:
        """The fade below the mean power that is exceeded for `outage_pct` of the time."""
        probability = require_within(outage_pct, 0, 100, "outage_pct") / 100
        with np.errstate(divide="ignore"):
            return indexed_like(-10 * np.log10(self.ppf(probability)), outage_pct)

    def __mul__(self, other: Any) -> "ProductLaw":
        return (
            ProductLaw(self, as_law(other))
            if isinstance(other, FadingLaw) or hasattr(other, "dist")
            else NotImplemented
        )

    __rmul__ = __mul__

    def __repr__(self) -> str:
        with np.printoptions(precision=4, threshold=6):
            shown = [f"{k}={v:.6g}" if np.ndim(v) == 0 else f"{k}={v}" for k, v in self._parameters().items()]
        return f"{type(self).__name__}({', '.join(shown)})"

    @cached_property
    def shape(self) -> tuple[int, ...]:
        """The shape that the parameters broadcast to."""
        return np.broadcast_shapes(*{value.shape for value in self._parameters().values()})

    def element(self, shape: tuple[int, ...], index: int) -> Self:
        """The single law at a flat index, once the parameters are broadcast to `shape`."""
        if not self.shape:
            return self
        return replace(self, **{k: np.broadcast_to(v, shape).flat[index] for k, v in self._parameters().items()})

    @cached_property
    def levels(self) -> Levels:
        """The distribution of the power's natural logarithm, for a law whose parameters are single numbers."""
        return self._levels()

    def _parameters(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def _require(self, **ranges: tuple[float, float]) -> None:
        for name, (low, high) in ranges.items():
            object.__setattr__(self, name, require_within(getattr(self, name), low, high, f"`{name}`")[()])
        try:
            _ = self.shape
        except ValueError as error:
            raise InputError(f"the parameters of {type(self).__name__} do not broadcast: {error}") from error

    def _levels(self) -> Levels:
        raise NotImplementedError

    def _draw(self, size: tuple[int, ...], rng: np.random.Generator) -> FloatArray:
        raise NotImplementedError

    def _levels_times(self, other: "FadingLaw") -> Levels:
        return product(other.levels, self.levels)

    # A law with closed forms replaces these four. All work on levels.
    def _cdf(self, level: FloatArray) -> FloatArray:
        return self._from_table(Tabulated.cdf, level)

    def _sf(self, level: FloatArray) -> FloatArray:
        return self._from_table(Tabulated.sf, level)

    def _log_pdf(self, level: FloatArray) -> FloatArray:
        return self._from_table(Tabulated.log_pdf, level)

    def _ppf(self, q: FloatArray) -> FloatArray:
        return self._from_table(Tabulated.ppf, q)

    def _from_table(self, method: Callable[[Any, FloatArray], FloatArray], values: FloatArray) -> FloatArray:
        return for_each_element([self], [values], lambda laws, part: method(laws[0].levels, part))


@dataclass(frozen=True, eq=False, repr=False)
class ProductLaw(FadingLaw):
    """Two independent fades together, as made by `first * second`."""

    first: FadingLaw
    second: FadingLaw

    def __post_init__(self) -> None:
        self._require()

    def log_moment(self, s: ArrayLike) -> NDArray:
        return self.first.log_moment(s) + self.second.log_moment(s)

    def element(self, shape: tuple[int, ...], index: int) -> Self:
        if not self.shape:
            return self
        return replace(self, first=self.first.element(shape, index), second=self.second.element(shape, index))

    def __repr__(self) -> str:
        return f"{self.first!r} * {self.second!r}"

    def _levels(self) -> Levels:
        return self.second._levels_times(self.first)

    def _draw(self, size: tuple[int, ...], rng: np.random.Generator) -> FloatArray:
        return self.first._draw(size, rng) * self.second._draw(size, rng)


@dataclass(frozen=True, eq=False, repr=False)
class ScipyLaw(FadingLaw):
    """A frozen SciPy distribution of power, scaled to mean 1."""

    frozen: Any

    def __post_init__(self) -> None:
        if np.ndim(self._mean) or not 0 < self._mean < np.inf or self.frozen.support()[0] < 0:
            raise InputError(
                f"{self!r} cannot be a law of power: it needs single parameters, no negative values and a mean"
            )
        if own := AMPLITUDE_LAWS.get(self.frozen.dist.name):
            raise InputError(
                f"{self!r} describes an amplitude, and as a law of power its fades would be half as deep in decibels. "
                f"Use linksel's {own}."
            )

    def __repr__(self) -> str:
        settings = [*map(str, self.frozen.args), *(f"{key}={value}" for key, value in self.frozen.kwds.items())]
        return f"scipy.stats.{self.frozen.dist.name}({', '.join(settings)})"

    def log_moment(self, s: ArrayLike) -> NDArray:
        if np.ndim(s) == 0 and s == 2:  # a heavy tail may have none, which a quadrature cannot tell
            return np.log1p(np.nan_to_num(self.frozen.var(), nan=np.inf, posinf=np.inf) / self._mean**2)
        return super().log_moment(s)

    @cached_property
    def _mean(self) -> Any:
        return self.frozen.mean()

    def _parameters(self) -> dict[str, Any]:
        return {}

    def _power(self, level: FloatArray) -> FloatArray:
        return self._mean * np.exp(np.clip(level, -300, 300))

    def _cdf(self, level: FloatArray) -> FloatArray:
        with np.errstate(all="ignore"):
            return np.asarray(self.frozen.cdf(self._power(level)))

    def _sf(self, level: FloatArray) -> FloatArray:
        return np.asarray(self.frozen.sf(self._power(level)))

    def _log_pdf(self, level: FloatArray) -> FloatArray:
        with np.errstate(all="ignore"):
            return np.fmax(self.frozen.logpdf(self._power(level)) + np.log(self._power(level)), -np.inf)

    def _ppf(self, q: FloatArray) -> FloatArray:
        return np.log(np.maximum(self.frozen.ppf(q) / self._mean, 1e-300))

    def _levels(self) -> Levels:
        with np.errstate(all="ignore"):  # some of SciPy's quantiles fail far out, and their neighbours stand in
            knots = np.log(np.where(SCORES < 0, self.frozen.ppf(TAILS), self.frozen.isf(TAILS)) / self._mean)
        is_found = np.abs(knots) < 300
        return ClosedForm(np.sort(np.interp(SCORES, SCORES[is_found], knots[is_found])), self._log_pdf, self._cdf)

    def _draw(self, size: tuple[int, ...], rng: np.random.Generator) -> FloatArray:
        return self.frozen.rvs(size, random_state=rng) / self._mean


def as_law(law: Any) -> FadingLaw:
    """One of linksel's laws, or a frozen SciPy distribution as one."""
    if not isinstance(law, FadingLaw) and not (hasattr(law, "dist") and hasattr(law, "logpdf")):
        raise InputError(
            f"a link needs a fading law such as Nakagami(2) or scipy.stats.f(4, 20), and was given {law!r}"
        )
    return law if isinstance(law, FadingLaw) else ScipyLaw(law)


def for_each_element(
    laws: Sequence[FadingLaw], arrays: Sequence[NDArray], function: Callable[..., NDArray], chunk: int = 100_000
) -> NDArray:
    """Broadcast laws and arrays together, and call `function(single_laws, *flat_arrays)` for each set of parameters."""
    # The usual call, with single laws and one short array, needs none of the sorting below.
    first, *others = arrays
    is_single = not any(law.shape for law in laws) and not any(each.ndim for each in others)
    if is_single and first.ndim == 1 and 0 < len(first) <= chunk:
        with np.errstate(under="ignore"):
            return function(laws, first, *(each.repeat(len(first)) for each in others))
    try:
        shape = np.broadcast_shapes(*(law.shape for law in laws))
        indices, *arrays = np.broadcast_arrays(np.arange(math.prod(shape)).reshape(shape), *arrays)
    except ValueError as error:
        raise InputError(f"the arguments and the law's parameters do not broadcast: {error}") from error
    result, flat = np.empty(indices.size, arrays[0].dtype), [array.ravel() for array in arrays]
    if indices.size:
        for index, rows in enumerate(np.argsort(indices, axis=None, kind="stable").reshape(math.prod(shape), -1)):
            single = [law.element(shape, index) for law in laws]
            for start in range(0, len(rows), chunk):
                part = rows[start : start + chunk]
                with np.errstate(under="ignore"):
                    result[part] = function(single, *(array[part] for array in flat))
    return result.reshape(indices.shape)


def _level(x: ArrayLike) -> FloatArray:
    with np.errstate(divide="ignore"):
        return np.log(np.maximum(require_within(x, -np.inf, np.inf, "`x`", missing_ok=True), 0))


def _log_moment(levels: Levels, orders: NDArray) -> NDArray:
    def one(order: complex) -> Any:
        even = np.linspace(levels.knots[0], levels.knots[-1], 2 + int(min(abs(order) * np.ptp(levels.knots) / 4, 1e5)))
        level, weights = quadrature(levels.knots, even)
        # Below the lowest knot the density is an exponential, which a negative order can outgrow.
        (lowest, second), (log_pdf, next_log_pdf) = levels.knots[:2], levels.log_pdf(levels.knots[:2])
        rise = (next_log_pdf - log_pdf) / (second - lowest) + order
        if rise.real < 1e-5:
            return np.inf
        deepest = np.exp(log_pdf + order * lowest) / rise
        return np.log(deepest + weights @ np.exp(levels.log_pdf(level) + order * level))

    return np.array([one(order) for order in orders])
