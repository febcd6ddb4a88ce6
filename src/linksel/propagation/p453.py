"""ITU-R P.453: from relative humidity to water vapour."""

import numpy as np
from numpy.typing import ArrayLike

from linksel._core import FloatArray
from linksel.quantities import checked
from linksel.results import keeps_index

ZERO_CELSIUS_K = 273.15
VAPOUR_G_K_PER_M3_HPA = 216.7


@keeps_index
def saturation_pressure_hpa(temperature_c: ArrayLike, pressure_hpa: ArrayLike) -> FloatArray:
    """Saturation vapour pressure over water, to which stations refer humidity even in frost.

    The fit is stated for -40 to 50 °C. It is used from -100 to 65 °C; below -40 °C it gives under 0.2 hPa.

    References
    ----------
    ITU-R P.453-13.
    """
    t, pressure = checked(temperature_c, "temperature_c"), checked(pressure_hpa, "pressure_hpa")
    enhancement = 1 + 1e-4 * (7.2 + pressure * (0.0320 + 5.9e-6 * t * t))
    return enhancement * 6.1121 * np.exp((18.678 - t / 234.5) * t / (t + 257.14))


@keeps_index
def vapour_pressure_hpa(humidity_pct: ArrayLike, temperature_c: ArrayLike, pressure_hpa: ArrayLike) -> FloatArray:
    """Partial pressure of water vapour at a relative humidity of 0 to 100%.

    References
    ----------
    ITU-R P.453-13.
    """
    return checked(humidity_pct, "humidity_pct") / 100 * saturation_pressure_hpa(temperature_c, pressure_hpa)


@keeps_index
def vapour_density_g_m3(vapour_hpa: ArrayLike, temperature_c: ArrayLike) -> FloatArray:
    """Density of water vapour from its partial pressure.

    References
    ----------
    ITU-R P.453-13.
    """
    return VAPOUR_G_K_PER_M3_HPA * np.asarray(vapour_hpa) / (checked(temperature_c, "temperature_c") + ZERO_CELSIUS_K)
