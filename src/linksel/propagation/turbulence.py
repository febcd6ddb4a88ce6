"""Scintillation of light, from weak to strong turbulence, after Andrews and Phillips (2005)."""

from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from linksel._core import FloatArray, require_within
from linksel.propagation.visibility import DB_PER_NEPER
from linksel.quantities import checked
from linksel.results import keeps_index

# The margin is tabulated over the spread, sqrt(1/α + 1/β), and the lesser term's share of its square.
_SPREADS = np.linspace(1e-4, 1.25, 26)
_SHARES = np.linspace(1e-9, 0.5, 17)


@keeps_index
def rytov_variance(wavelength_nm: ArrayLike, distance_m: ArrayLike, cn2: ArrayLike) -> FloatArray:
    """The Rytov variance of a plane wave, for Cn² in m^(-2/3). Turbulence is weak where it is below 1.

    References
    ----------
    Andrews and Phillips, Laser Beam Propagation through Random Media, 2nd ed., 2005. doi:10.1117/3.626196
    """
    distance = checked(distance_m, "distance_m")
    return 1.23 * _wavenumber(wavelength_nm) ** (7 / 6) * distance ** (11 / 6) * checked(cn2, "cn2")


def gamma_gamma_shapes(
    wavelength_nm: ArrayLike, distance_m: ArrayLike, cn2: ArrayLike, aperture_mm: ArrayLike = 0
) -> tuple[FloatArray, FloatArray]:
    """The shapes α and β of the gamma-gamma law for a spherical wave, averaged over an aperture of that diameter.

    References
    ----------
    Andrews and Phillips, Laser Beam Propagation through Random Media, 2nd ed., 2005. doi:10.1117/3.626196
    """
    variance = 0.4 * rytov_variance(wavelength_nm, distance_m, cn2)
    saturation = variance**1.2
    aperture_m = require_within(aperture_mm, 0, 2000, "aperture_mm") / 1000
    averaging = _wavenumber(wavelength_nm) * aperture_m**2 / (4 * np.asarray(distance_m))
    large = 0.49 * variance / (1 + 0.18 * averaging + 0.56 * saturation) ** (7 / 6)
    small = 0.51 * variance / (1 + 0.69 * saturation) ** (5 / 6) / (1 + averaging * (0.90 + 0.62 * saturation))
    with np.errstate(divide="ignore", over="ignore"):  # still air has infinite shapes
        return 1 / np.expm1(large), 1 / np.expm1(small)


@keeps_index
def gamma_gamma_margin_db(alpha: ArrayLike, beta: ArrayLike, outage_pct: float) -> FloatArray:
    """The fade below the mean power that is exceeded for `outage_pct` of the time. For 1/α + 1/β up to 1.56.

    References
    ----------
    Al-Habash, Andrews and Phillips, Optical Engineering 40(8), 2001. doi:10.1117/1.1386641
    """
    large, small = 1 / np.asarray(alpha, dtype=float), 1 / np.asarray(beta, dtype=float)
    variance = require_within(large + small, 0, _SPREADS[-1] ** 2, "1/alpha + 1/beta", missing_ok=True)
    spread = np.sqrt(variance)
    row, down = _cell(spread, _SPREADS)
    column, across = _cell(np.minimum(large, small) / (variance + 1e-300), _SHARES)
    table = _fades_in_spreads(float(checked(outage_pct, "outage_pct"))).ravel()
    corner = row * _SHARES.size + column
    upper, lower = (table[at] * (1 - across) + table[at + 1] * across for at in (corner, corner + _SHARES.size))
    return DB_PER_NEPER * spread * (upper + down * (lower - upper))


def _wavenumber(wavelength_nm: ArrayLike) -> FloatArray:
    return 2e9 * np.pi / checked(wavelength_nm, "wavelength_nm")


def _cell(values: FloatArray, grid: FloatArray) -> tuple[np.ndarray, FloatArray]:
    """The step of an even grid that each value lies in, and how far along it. NaN gets the last step."""
    position = (values - grid[0]) / (grid[1] - grid[0])
    index = np.fmin(position, grid.size - 2).astype(np.intp)
    return index, position - index


@lru_cache(maxsize=16)
def _fades_in_spreads(outage_pct: float) -> FloatArray:
    """Quantiles of log intensity, by the Fourier transform of the law's moments. One law at a time is far slower."""
    from linksel.fading import GammaGamma

    step = 0.1
    grid, spread = step * np.arange(-320, 64), _SPREADS[:, None, None]
    law = GammaGamma(*(1 / (share * spread**2) for share in (_SHARES[:, None], 1 - _SHARES[:, None])))
    frequency = 2 * np.pi * np.fft.rfftfreq(grid.size, step)
    mass = np.fft.irfft(np.exp(law.log_moment(-1j * frequency / spread) + 1j * frequency * grid[0]))
    log_cumulative = np.log(np.maximum(mass.cumsum(axis=-1), 1e-12)).reshape(-1, grid.size)
    fades = [-np.interp(np.log(outage_pct / 100), curve, grid + step / 2) for curve in log_cumulative]
    return np.reshape(fades, (_SPREADS.size, _SHARES.size))
