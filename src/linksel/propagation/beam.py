"""A Gaussian beam on a round aperture: spreading and pointing error, after Farid and Hranilovic (2007)."""

import numpy as np
from numpy.typing import ArrayLike

from linksel._core import FloatArray, require_within
from linksel.quantities import checked
from linksel.results import keeps_index

LARGEST_LOSS_DB = 300.0
_RADII = 4000


@keeps_index
def beam_spread_loss_db(distance_m: ArrayLike, divergence_mrad: ArrayLike, aperture_mm: ArrayLike) -> FloatArray:
    """Light that misses the receiver when the beam is centred on it. Never below 0 dB.

    The divergence is the full angle at 1/e² of the peak, and the aperture is a diameter.

    References
    ----------
    Farid and Hranilovic, J. Lightwave Technol. 25(7), 2007. doi:10.1109/JLT.2007.899174
    """
    return -10 * np.log10(-np.expm1(-_fill(distance_m, divergence_mrad, aperture_mm))) + 0.0  # no negative zero


@keeps_index
def pointing_loss_db(
    distance_m: ArrayLike, divergence_mrad: float, aperture_mm: ArrayLike, jitter_mrad: float, outage_pct: float
) -> FloatArray:
    """The further loss that sway exceeds for `outage_pct` of the time; `jitter_mrad` is its deviation on each axis.

    The displaced beam is integrated over the aperture. Farid and Hranilovic's closed form agrees where the beam is
    much wider than the aperture, but gives almost no loss for a narrow beam that sways right off it.

    References
    ----------
    Farid and Hranilovic, J. Lightwave Technol. 25(7), 2007. doi:10.1109/JLT.2007.899174
    """
    radius = _radius(distance_m, divergence_mrad, aperture_mm)
    deviations = np.sqrt(-2 * np.log(checked(outage_pct, "outage_pct") / 100))  # the offset is Rayleigh distributed
    offset = float(4 * deviations * require_within(jitter_mrad, 0, 100, "jitter_mrad") / divergence_mrad)
    if radius.size < _RADII:
        return _offset_loss_db(radius, offset)
    radii = np.geomspace(radius.min(), radius.max(), _RADII)  # Marcum's Q is slow, and the loss is smooth
    return np.interp(radius, radii, _offset_loss_db(radii, offset))


@keeps_index
def sway_outage(
    distance_m: float, divergence_mrad: float, aperture_mm: float, jitter_mrad: float, margin_db: FloatArray
) -> FloatArray:
    """The chance that the loss from sway exceeds each margin: the inverse of `pointing_loss_db`.

    References
    ----------
    Farid and Hranilovic, J. Lightwave Technol. 25(7), 2007. doi:10.1109/JLT.2007.899174
    """
    deviations = np.linspace(0, 8, 400)
    losses_db = _offset_loss_db(
        _radius(distance_m, divergence_mrad, aperture_mm), 4 * deviations * jitter_mrad / divergence_mrad
    )
    # A beam well inside the aperture loses nothing, and the rounding of that nothing must not run backwards.
    rising_db = np.maximum.accumulate(losses_db) + 1e-9 * deviations
    return np.exp(-np.interp(margin_db, rising_db, deviations**2 / 2))


def _offset_loss_db(radius: FloatArray, offset: FloatArray | float) -> FloatArray:
    """For a beam `offset` from the centre of an aperture. The unit of both is half the beam's radius."""
    from scipy.special import chndtr

    share = chndtr(radius**2, 2, np.square(offset)) / -np.expm1(-(radius**2) / 2)
    return -10 * np.log10(np.clip(share, 10 ** (-LARGEST_LOSS_DB / 10), 1)) + 0.0


def _radius(distance_m: ArrayLike, divergence_mrad: ArrayLike, aperture_mm: ArrayLike) -> FloatArray:
    return np.asarray(np.sqrt(2 * _fill(distance_m, divergence_mrad, aperture_mm)))


def _fill(distance_m: ArrayLike, divergence_mrad: ArrayLike, aperture_mm: ArrayLike) -> FloatArray:
    """2a²/w², for an aperture of radius a and a beam of radius w."""
    beam_mm = checked(distance_m, "distance_m") * require_within(divergence_mrad, 0.005, 200, "divergence_mrad")
    return 2 * (require_within(aperture_mm, 1, 2000, "aperture_mm", hint="Give millimetres.") / beam_mm) ** 2
