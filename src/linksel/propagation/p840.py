"""ITU-R P.840: attenuation of radio waves by fog."""

import math

import numpy as np
from numpy.typing import ArrayLike

from linksel._core import FloatArray
from linksel.propagation.p453 import ZERO_CELSIUS_K
from linksel.propagation.visibility import bounded_visibility_km
from linksel.quantities import checked
from linksel.results import keeps_index

FOG_BELOW_KM = 1.0
HAZE_BELOW_HUMIDITY_PCT = 80.0
DENSEST_FOG_G_M3 = 1.0
COLDEST_DROPLET_C = -40.0


@keeps_index
def fog_attenuation_db_km(
    frequency_ghz: ArrayLike, liquid_water_g_m3: ArrayLike, temperature_c: ArrayLike
) -> FloatArray:
    """Specific attenuation by droplets, from water's double-Debye permittivity. Up to 1000 GHz.

    References
    ----------
    ITU-R P.840-8.
    """
    f = checked(frequency_ghz, "frequency_ghz")
    droplet_c = np.maximum(checked(temperature_c, "temperature_c"), COLDEST_DROPLET_C)
    cooling = 300 / (droplet_c + ZERO_CELSIUS_K) - 1
    static = 77.66 + 103.3 * cooling
    middle, optical = 0.0671 * static, 3.52
    principal = f / (20.20 - 146 * cooling + 316 * cooling**2)  # over each relaxation frequency
    secondary = principal / 39.8
    first, second = (static - middle) / (1 + principal**2), (middle - optical) / (1 + secondary**2)
    real, imaginary = first + second + optical, first * principal + second * secondary
    return 0.819 * f * imaginary / (imaginary**2 + (2 + real) ** 2) * checked(liquid_water_g_m3, "liquid_water_g_m3")


@keeps_index
def fog_water_g_m3(visibility_km: ArrayLike, humidity_pct: ArrayLike = 100) -> FloatArray:
    """Liquid water in fog: the power law through P.840's two examples, 0.05 g/m³ at 300 m and 0.5 g/m³ at 50 m.

    It is zero from 1 km up, and in air drier than 80%, where poor visibility is haze, smoke or dust.

    References
    ----------
    ITU-R P.840-8.
    """
    visibility, humidity = bounded_visibility_km(visibility_km), checked(humidity_pct, "humidity_pct")
    water = np.minimum(0.05 * (0.3 / visibility) ** math.log(10, 6), DENSEST_FOG_G_M3)
    is_fog = (visibility < FOG_BELOW_KM) & (humidity >= HAZE_BELOW_HUMIDITY_PCT)
    return np.where(np.isnan(humidity), np.nan, water * is_fog)[()]
