"""Attenuation of light by fog and haze, from the visibility."""

import math
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from linksel._core import FloatArray, require_within
from linksel.quantities import checked
from linksel.results import keeps_index

DB_PER_NEPER = 10 / math.log(10)
LOWEST_VISIBILITY_KM = 0.01


def bounded_visibility_km(visibility_km: ArrayLike) -> FloatArray:
    """A reading of zero means "below the lowest step of the scale", and is taken as 10 m."""
    return np.maximum(checked(visibility_km, "visibility_km"), LOWEST_VISIBILITY_KM)


@keeps_index
def visibility_at_2_pct_km(visibility_km: ArrayLike, contrast: ArrayLike) -> FloatArray:
    """From a visibility that was measured at another threshold of contrast, to the 2% that the fog models assume.

    References
    ----------
    Rasmussen and others, J. Appl. Meteor. 38, 1999.
    """
    return np.minimum(
        bounded_visibility_km(visibility_km) * (math.log(0.02) / np.log(checked(contrast, "contrast"))), 300
    )


@keeps_index
def kim_db_km(wavelength_nm: ArrayLike, visibility_km: ArrayLike) -> FloatArray:
    """Kim's model, in which dense fog stops every wavelength alike. From 600 to 1700 nm, at any visibility.

    References
    ----------
    Kim, McArthur and Korevaar, Proc. SPIE 4214, 2001. doi:10.1117/12.417512
    """
    visibility = bounded_visibility_km(visibility_km)
    exponent = np.where(visibility > 50, 1.6, np.interp(visibility, [0.5, 1, 6], [0, 0.5, 1.3]))
    return _scaled_from_green(wavelength_nm, visibility, exponent)


@keeps_index
def kruse_db_km(wavelength_nm: ArrayLike, visibility_km: ArrayLike) -> FloatArray:
    """Kruse's model, which is optimistic for infrared in fog. From 600 to 1700 nm, at any visibility.

    References
    ----------
    Kruse, McGlauchlin and McQuistan, Elements of Infrared Technology, 1962.
    """
    visibility = bounded_visibility_km(visibility_km)
    exponent = np.select([visibility > 50, visibility > 6], [1.6, 1.3], 0.585 * np.cbrt(visibility))
    return _scaled_from_green(wavelength_nm, visibility, exponent)


@keeps_index
def al_naboulsi_db_km(
    wavelength_nm: ArrayLike, visibility_km: ArrayLike, fog: Literal["advection", "radiation"] = "advection"
) -> FloatArray:
    """Al Naboulsi's model of sea (advection) or ground (radiation) fog. From 690 to 1550 nm.

    It holds from 50 m to 1 km of visibility. Kim's model takes over outside that range.

    References
    ----------
    Al Naboulsi, Sizun and de Fornel, Optical Engineering 43(2), 2004.
    """
    microns = require_within(wavelength_nm, 690, 1550, "wavelength_nm", hint="Al Naboulsi's fit ends there.") / 1000
    visibility = bounded_visibility_km(visibility_km)
    coefficients = {"advection": [0.11478, 3.8367], "radiation": [0.18126, 0.13709, 3.7502]}[fog]
    in_fog = DB_PER_NEPER * np.polyval(coefficients, microns) / np.maximum(visibility, 0.05)
    return np.maximum(in_fog * (visibility <= 1), kim_db_km(wavelength_nm, visibility))


@keeps_index
def extinction_db_km(visibility_km: ArrayLike) -> FloatArray:
    """The loss of green light, of which 2% is left at the visibility. In falling snow it holds for infrared too.

    References
    ----------
    Rasmussen and others, J. Appl. Meteor. 38, 1999.
    """
    return DB_PER_NEPER * 3.912 / bounded_visibility_km(visibility_km)


def _scaled_from_green(wavelength_nm: ArrayLike, visibility_km: FloatArray, exponent: FloatArray) -> FloatArray:
    return extinction_db_km(visibility_km) * np.exp(-exponent * np.log(checked(wavelength_nm, "wavelength_nm") / 550))
