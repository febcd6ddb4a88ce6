"""The fading laws. Each is of received power, with mean 1."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import special

from linksel._core import FloatArray, require_within
from linksel.errors import InputError
from linksel.fading import gamma
from linksel.fading.base import FadingLaw
from linksel.fading.levels import SCORES, ClosedForm, Levels, Tabulated, product, product_with_power_law, stretched

_SHAPES = (0.1, np.inf)


@dataclass(frozen=True, eq=False, repr=False)
class _PowerOfGamma(FadingLaw):
    """A gamma variable raised to a power, and scaled to mean 1."""

    @property
    def _shape_and_power(self) -> tuple[Any, Any]:
        raise NotImplementedError

    def log_moment(self, s: ArrayLike) -> NDArray:
        shape, power = self._shape_and_power
        return gamma.log_moment(shape, power * np.asarray(s)) - np.asarray(s) * gamma.log_moment(shape, power)

    def _gamma_level(self, level: FloatArray) -> FloatArray:
        shape, power = self._shape_and_power
        return np.minimum((level + gamma.log_moment(shape, power)) / power, 300)

    def _cdf(self, level: FloatArray) -> FloatArray:
        shape, _ = self._shape_and_power
        return special.gammainc(shape, shape * np.exp(self._gamma_level(level)))

    def _sf(self, level: FloatArray) -> FloatArray:
        shape, _ = self._shape_and_power
        return special.gammaincc(shape, shape * np.exp(self._gamma_level(level)))

    def _log_pdf(self, level: FloatArray) -> FloatArray:
        shape, power = self._shape_and_power
        return gamma.level_log_pdf(shape, self._gamma_level(level)) - np.log(power)

    def _ppf(self, q: FloatArray) -> FloatArray:
        shape, power = self._shape_and_power
        return power * np.log(special.gammaincinv(shape, q) / shape) - gamma.log_moment(shape, power)

    def _levels(self) -> Levels:
        shape, power = self._shape_and_power
        return stretched(gamma.levels(shape), power, -float(gamma.log_moment(shape, power)))

    def _draw(self, size: tuple[int, ...], rng: np.random.Generator) -> FloatArray:
        shape, power = self._shape_and_power
        return gamma.draw(shape, size, rng) ** power * np.exp(-gamma.log_moment(shape, power))


@dataclass(frozen=True, eq=False, repr=False)
class Nakagami(_PowerOfGamma):
    """Nakagami-m fading, whose power has a gamma distribution.

    Parameters
    ----------
    m
        The fading figure, from 0.1 to 100,000. Rayleigh fading is `m = 1`, and a larger `m` fades less.

    References
    ----------
    Nakagami, in Statistical Methods in Radio Wave Propagation, 1960.

    Examples
    --------
    >>> round(float(Nakagami(1).cdf(0.1)), 4)
    0.0952
    """

    m: Any

    def __post_init__(self) -> None:
        self._require(m=(0.1, 1e5))

    @property
    def _shape_and_power(self) -> tuple[Any, Any]:
        return self.m, 1.0


@dataclass(frozen=True, eq=False, repr=False)
class AlphaMu(_PowerOfGamma):
    """The α-µ law, which is often fitted to terahertz links.

    Parameters
    ----------
    alpha
        The power of the envelope that has a gamma distribution, from 0.1 to 100. `alpha = 2` is Nakagami fading.
    mu
        That distribution's shape, from 0.1 to 100,000. `mu = 1` is Weibull fading.

    References
    ----------
    Yacoub, IEEE Trans. Veh. Technol. 56(1), 2007.
    """

    alpha: Any
    mu: Any

    def __post_init__(self) -> None:
        self._require(alpha=(0.1, 100), mu=(0.1, 1e5))

    @property
    def _shape_and_power(self) -> tuple[Any, Any]:
        return self.mu, 2 / self.alpha


@dataclass(frozen=True, eq=False, repr=False)
class LogNormal(FadingLaw):
    """Log-normal fading, as from weak turbulence or shadowing.

    Parameters
    ----------
    sigma
        The standard deviation of the power's natural logarithm, from 0 to 10. That is twice the log-amplitude's.

    References
    ----------
    Andrews and Phillips, Laser Beam Propagation through Random Media, 2nd ed., 2005. doi:10.1117/3.626196
    """

    sigma: Any

    def __post_init__(self) -> None:
        self._require(sigma=(0, 10))

    @classmethod
    def from_db(cls, sigma_db: ArrayLike) -> Self:
        """The law whose power has a standard deviation of `sigma_db` decibels."""
        return cls(require_within(sigma_db, 0, 40, "`sigma_db`") * np.log(10) / 10)

    def log_moment(self, s: ArrayLike) -> NDArray:
        order = np.asarray(s)
        return self.sigma**2 * order * (order - 1) / 2

    @property
    def _spread(self) -> Any:
        return np.maximum(self.sigma, gamma.STEADY**-0.5)

    def _score(self, level: FloatArray) -> FloatArray:
        return level / self._spread + self._spread / 2

    def _cdf(self, level: FloatArray) -> FloatArray:
        return special.ndtr(self._score(level))

    def _sf(self, level: FloatArray) -> FloatArray:
        return special.ndtr(-self._score(level))

    def _log_pdf(self, level: FloatArray) -> FloatArray:
        return -(self._score(level) ** 2) / 2 - np.log(self._spread * np.sqrt(2 * np.pi))

    def _ppf(self, q: FloatArray) -> FloatArray:
        return self._spread * (special.ndtri(q) - self._spread / 2)

    def _levels(self) -> Levels:
        return ClosedForm(self._spread * (SCORES - self._spread / 2), self._log_pdf, self._cdf)

    def _draw(self, size: tuple[int, ...], rng: np.random.Generator) -> FloatArray:
        return rng.lognormal(-(self.sigma**2) / 2, self.sigma, size)


@dataclass(frozen=True, eq=False, repr=False)
class Rician(FadingLaw):
    """Rician fading: a steady ray among scattered ones.

    Parameters
    ----------
    k
        The steady power over the scattered power, as a ratio from 0 to 1e6. `Rician.from_db` takes decibels.

    References
    ----------
    Rice, Bell System Technical Journal 27(1), 1948.
    """

    k: Any

    def __post_init__(self) -> None:
        self._require(k=(0, 1e6))

    @classmethod
    def from_db(cls, k_factor_db: ArrayLike) -> Self:
        """The law with a K-factor of `k_factor_db` decibels."""
        return cls(10 ** (require_within(k_factor_db, -np.inf, 60, "`k_factor_db`") / 10))

    def _log_pdf(self, level: FloatArray) -> FloatArray:
        steady, amplitude = np.sqrt(self.k), np.sqrt(self.k + 1) * np.exp(np.minimum(level, 300) / 2)
        return np.log1p(self.k) + level - (amplitude - steady) ** 2 + np.log(special.i0e(2 * steady * amplitude))

    def _levels(self) -> Levels:
        # SciPy's ncx2 is this law, but importing its distributions takes longer than a whole link budget.
        return Tabulated(self._log_pdf, _edges_like_gamma((self.k + 1) ** 2 / (2 * self.k + 1)))

    def _draw(self, size: tuple[int, ...], rng: np.random.Generator) -> FloatArray:
        return rng.noncentral_chisquare(2, 2 * self.k, size) / (2 * self.k + 2)


@dataclass(frozen=True, eq=False, repr=False)
class GammaGamma(FadingLaw):
    """Optical scintillation from weak to strong turbulence.

    Parameters
    ----------
    alpha, beta
        The effective numbers of large and small eddies, from 0.1 up. Still air has infinite ones.
        `linksel.propagation.gamma_gamma_shapes` gives them for a path.

    References
    ----------
    Al-Habash, Andrews and Phillips, Optical Engineering 40(8), 2001. doi:10.1117/1.1386641

    Examples
    --------
    >>> round(float(GammaGamma(4.2, 1.4).cdf(0.1)), 4)
    0.0697
    """

    alpha: Any
    beta: Any

    def __post_init__(self) -> None:
        self._require(alpha=_SHAPES, beta=_SHAPES)

    def log_moment(self, s: ArrayLike) -> NDArray:
        return gamma.log_moment(self.alpha, s) + gamma.log_moment(self.beta, s)

    def _levels(self) -> Levels:
        a, b = float(self.alpha), float(self.beta)
        if max(a, b) > 1e4 or abs(a - b) > 150:  # the Bessel function would overflow or cancel
            return product(gamma.levels(a), gamma.levels(b))
        constant = np.log(2) - special.gammaln(a) - special.gammaln(b)

        def log_pdf(level: FloatArray) -> FloatArray:
            log_root = (level + np.log(a * b)) / 2
            return constant + (a + b) * log_root + _log_bessel_k(abs(a - b), log_root)

        return Tabulated(log_pdf, gamma.knots(a) + gamma.knots(b))

    def _draw(self, size: tuple[int, ...], rng: np.random.Generator) -> FloatArray:
        return gamma.draw(self.alpha, size, rng) * gamma.draw(self.beta, size, rng)


@dataclass(frozen=True, eq=False, repr=False)
class Malaga(FadingLaw):
    """The Málaga law of optical turbulence, scaled to mean 1.

    Parameters
    ----------
    alpha
        The effective number of large eddies, from 0.1 up.
    beta
        The fading figure of the coherent part, from 0.1 to 50. It need not be whole.
    rho
        The share of the scattered power that is coupled to the line of sight. `rho = 1` is the gamma-gamma law.
    omega, b0
        The power in the line of sight, and half the scattered power. Only their ratio matters.
    phase_rad
        The phase between the line of sight and the scatter that is coupled to it.

    References
    ----------
    Jurado-Navas and others, in Numerical Simulations of Physical and Engineering Processes, 2011.
    """

    alpha: Any
    beta: Any
    rho: Any
    omega: Any = 0.5
    b0: Any = 0.25
    phase_rad: Any = np.pi / 2

    def __post_init__(self) -> None:
        self._require(alpha=_SHAPES, beta=(0.1, 50), rho=(0, 1), omega=(0, 1e9), b0=(0, 1e9), phase_rad=(-7, 7))
        if np.any(sum(self._powers) < 1e-12):
            raise InputError("`omega`, `b0`, `rho` and `phase_rad` leave the receiver with no power")

    @property
    def _powers(self) -> tuple[Any, Any]:
        """The coherent power, and the power that is scattered independently of it."""
        coherent = np.sqrt(self.omega) + np.sqrt(2 * self.b0 * self.rho) * np.exp(1j * self.phase_rad)
        return np.abs(coherent) ** 2, 2 * self.b0 * (1 - self.rho)

    def _levels(self) -> Levels:
        """The small eddies give Rician fading whose steady part itself has Nakagami fading."""
        b, (coherent, scattered) = self.beta, np.maximum(np.divide(self._powers, sum(self._powers)), 1e-100)
        scale = scattered + coherent / b

        def log_pdf(level: FloatArray) -> FloatArray:
            power = np.exp(level)
            z = power * coherent / (b * scale * scattered)
            with np.errstate(all="ignore"):
                series = np.log(special.hyp1f1(1 - b, 1, -np.minimum(z, 1e7)))
                asymptote = (b - 1) * np.log(z) - special.gammaln(b) + (b - 1) ** 2 / z
            kummer = np.where(z < 1e7, series, asymptote)
            return level + (b - 1) * np.log(scattered) - b * np.log(scale) - power / scale + kummer

        return product(gamma.levels(self.alpha), Tabulated(log_pdf, _edges_like_gamma(b)))

    def _draw(self, size: tuple[int, ...], rng: np.random.Generator) -> FloatArray:
        coherent, scattered = self._powers
        steady = np.sqrt(coherent * gamma.draw(self.beta, size, rng))
        real, imaginary = np.sqrt(scattered / 2) * rng.standard_normal((2, *size))
        return gamma.draw(self.alpha, size, rng) * ((steady + real) ** 2 + imaginary**2) / (coherent + scattered)


@dataclass(frozen=True, eq=False, repr=False)
class PointingError(FadingLaw):
    """The fades of a beam that sways about the receiver's centre.

    The loss multiplies the received power, as in optics. Multiply another law by it. The mean loss,
    `A0 * xi**2 / (1 + xi**2)` in the paper, belongs in the mean SNR.

    Parameters
    ----------
    xi
        The equivalent beam radius at the receiver over twice the jitter's standard deviation, from 0.1 up.

    References
    ----------
    Farid and Hranilovic, J. Lightwave Technol. 25(7), 2007. doi:10.1109/JLT.2007.899174

    Examples
    --------
    >>> GammaGamma(4.2, 1.4) * PointingError(1.1)
    GammaGamma(alpha=4.2, beta=1.4) * PointingError(xi=1.1)
    """

    xi: Any

    def __post_init__(self) -> None:
        self._require(xi=_SHAPES)

    def log_moment(self, s: ArrayLike) -> NDArray:
        order, inverse = np.asarray(s), 1 / self._exponent
        with np.errstate(all="ignore"):
            finite = order * np.log1p(inverse) - special.log1p(order * inverse)
        return np.where(order.real * inverse <= -1, np.inf, finite)

    @property
    def _exponent(self) -> Any:
        return np.minimum(self.xi**2, gamma.STEADY**0.5)

    def _log_cdf(self, level: FloatArray) -> FloatArray:
        return self._exponent * (level - np.log1p(1 / self._exponent))

    def _cdf(self, level: FloatArray) -> FloatArray:
        return np.exp(np.minimum(self._log_cdf(level), 0))

    def _sf(self, level: FloatArray) -> FloatArray:
        return -np.expm1(np.minimum(self._log_cdf(level), 0)) + 0.0

    def _log_pdf(self, level: FloatArray) -> FloatArray:
        log_cdf = self._log_cdf(level)
        return np.where(log_cdf > 0, -np.inf, np.log(self._exponent) + log_cdf)

    def _ppf(self, q: FloatArray) -> FloatArray:
        return np.log(q) / self._exponent + np.log1p(1 / self._exponent)

    def _levels(self) -> Levels:
        return ClosedForm(self._ppf(special.ndtr(SCORES)), self._log_pdf, self._cdf)

    def _levels_times(self, other: FadingLaw) -> Levels:
        return product_with_power_law(other.levels, self.levels, self._exponent)

    def _draw(self, size: tuple[int, ...], rng: np.random.Generator) -> FloatArray:
        return np.exp(self._ppf(1 - rng.random(size)))


class AmplitudePointingError(PointingError):
    """The same loss on the signal's amplitude, as terahertz papers have it. Its fades are twice as deep in decibels.

    References
    ----------
    Boulogeorgos, Papasotiriou and Alexiou, IEEE Access 7, 2019.
    """

    @property
    def _exponent(self) -> Any:
        return super()._exponent / 2


def _edges_like_gamma(shape: float) -> FloatArray:
    """Edges that span a law which is near a gamma law in its middle, and no wider than Rayleigh's in its tails."""
    own, rayleigh = gamma.knots(shape), gamma.knots(1.0)
    return np.concatenate([rayleigh[rayleigh < own[0]], own, rayleigh[rayleigh > own[-1]]])


def _log_bessel_k(order: float, log_half_z: FloatArray) -> FloatArray:
    z = 2 * np.exp(log_half_z)
    direct = np.log(special.kve(order, z)) - z
    if np.isfinite(direct).all():
        return direct
    small = special.gammaln(order) - np.log(2) - order * log_half_z - z**2 / (4 * max(order - 1, 1))
    return np.where(np.isfinite(direct), direct, small)
