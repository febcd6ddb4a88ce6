"""ITU-R P.1814: attenuation of light by rain and snow."""

import numpy as np
from numpy.typing import ArrayLike

from linksel._core import FloatArray
from linksel.quantities import checked
from linksel.results import keeps_index


@keeps_index
def optical_rain_db_km(rain_mm_h: ArrayLike, edition: int = 1) -> FloatArray:
    """Specific attenuation by rain, at any optical wavelength.

    Edition 1 (2025) is taken for drops of exponential sizes, and edition 0 (2007) with its fit for France.

    References
    ----------
    ITU-R P.1814.
    """
    k, alpha = (1.2924, 0.6436) if edition else (1.076, 0.67)
    return k * checked(rain_mm_h, "rain_mm_h") ** alpha


@keeps_index
def optical_snow_db_km(wavelength_nm: ArrayLike, snow_mm_h: ArrayLike, wet: ArrayLike = False) -> FloatArray:
    """Specific attenuation by dry or wet snow, taking the rate as water. From 600 to 1700 nm.

    References
    ----------
    ITU-R P.1814.
    """
    wavelength, snow = checked(wavelength_nm, "wavelength_nm"), checked(snow_mm_h, "snow_mm_h")
    scale = np.where(wet, 1.02e-4 * wavelength + 3.79, 5.42e-5 * wavelength + 5.50)
    return scale * snow ** np.where(wet, 0.72, 1.38)
