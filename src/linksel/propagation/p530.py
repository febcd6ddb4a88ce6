"""ITU-R P.530-17: the yearly statistics of rain and multipath on a line-of-sight hop, and its clearance."""

import numpy as np
from numpy.typing import ArrayLike

from linksel._core import FloatArray, require_within
from linksel.propagation.p525 import SPEED_OF_LIGHT_M_S
from linksel.propagation.p838 import rain_power_law
from linksel.quantities import checked
from linksel.results import keeps_index

RAIN_UP_TO_GHZ = 100.0
RAIN_UP_TO_M = 60_000.0
RAIN_DOWN_TO_PCT = 0.001
MULTIPATH_ABOVE_M = 5000.0
EARTH_RADIUS_M = 6_371_000.0


@keeps_index
def rain_path_factor(
    frequency_ghz: ArrayLike, r001_mm_h: ArrayLike, distance_m: ArrayLike, tilt_deg: ArrayLike = 0
) -> FloatArray:
    """The effective length of a hop over its true length, at most 2.5. Up to 100 GHz and 60 km.

    It holds for the rain rate of 0.01% of a year. On the rate of each minute it is optimistic.

    References
    ----------
    ITU-R P.530-17, equation 32.
    """
    hint = "P.530's rain method holds no further."
    frequency = require_within(frequency_ghz, 1, RAIN_UP_TO_GHZ, "frequency_ghz", hint=hint)
    km = require_within(distance_m, 1, RAIN_UP_TO_M, "distance_m", hint=hint) / 1000
    _, alpha = rain_power_law(frequency, tilt_deg)
    growth = 0.477 * km**0.633 * checked(r001_mm_h, "rain_mm_h") ** (0.073 * alpha) * frequency**0.123
    return 1 / np.maximum(growth - 10.579 * (1 - np.exp(-0.024 * km)), 0.4)


@keeps_index
def rain_fade_db(
    frequency_ghz: ArrayLike,
    r001_mm_h: ArrayLike,
    distance_m: ArrayLike,
    time_pct: ArrayLike = 0.01,
    tilt_deg: ArrayLike = 0,
) -> FloatArray:
    """The rain loss that is exceeded for `time_pct` of a year, from 0.001 to 1%.

    `r001_mm_h` is the one-minute rain rate that is exceeded for 0.01% of a year.

    References
    ----------
    ITU-R P.530-17, §2.4.1.
    """
    k, alpha = rain_power_law(frequency_ghz, tilt_deg)
    effective_km = rain_path_factor(frequency_ghz, r001_mm_h, distance_m, tilt_deg) * np.divide(distance_m, 1000)
    time = require_within(time_pct, RAIN_DOWN_TO_PCT, 1, "time_pct", hint="P.530's rain method holds no further.")
    c1, c2, c3 = _rain_shape(frequency_ghz)
    return k * np.power(r001_mm_h, alpha) * effective_km * c1 * time ** -(c2 + c3 * np.log10(time))


@keeps_index
def rain_outage_pct(frequency_ghz: ArrayLike, fade_at_1_pct_db: ArrayLike, margin_db: ArrayLike) -> FloatArray:
    """The share of a year for which rain loss exceeds a margin: the inverse of `rain_fade_db`.

    Beyond 0.001% the standard's curve bends over and would promise no outage at all, so its slope there is kept.

    References
    ----------
    ITU-R P.530-17, §2.4.1.
    """
    _, c2, c3 = _rain_shape(frequency_ghz)
    with np.errstate(divide="ignore", invalid="ignore"):
        depth = np.log10(np.maximum(margin_db, 0) / np.maximum(fade_at_1_pct_db, 1e-12))
        end = np.log10(RAIN_DOWN_TO_PCT)
        deepest = -end * (c2 + c3 * end)
        within = (np.sqrt(c2**2 - 4 * c3 * np.minimum(depth, deepest)) - c2) / (2 * c3)
        return 10 ** np.minimum(within - np.maximum(depth - deepest, 0) / (c2 + 2 * c3 * end), 2)


def _rain_shape(frequency_ghz: ArrayLike) -> tuple[FloatArray, FloatArray, FloatArray]:
    """Equations 35 and 36."""
    c0 = 0.12 + 0.4 * np.log10(np.maximum(frequency_ghz, 10) / 10) ** 0.8
    return 0.07**c0 * 0.12 ** (1 - c0), 0.855 * c0 + 0.546 * (1 - c0), 0.139 * c0 + 0.043 * (1 - c0)


def geoclimatic_factor(gradient_n_km: ArrayLike, roughness_m: ArrayLike) -> FloatArray:
    """K, from the refractivity gradient dN1 and the deviation of the terrain's height.

    References
    ----------
    ITU-R P.530-17, equation 4.
    """
    return 10 ** (-4.4 - 0.0027 * np.asarray(gradient_n_km)) * (10 + np.asarray(roughness_m)) ** -0.46


@keeps_index
def multipath_occurrence_pct(
    frequency_ghz: ArrayLike, distance_m: ArrayLike, factor: ArrayLike, lower_m: ArrayLike, slope_mrad: ArrayLike = 0
) -> FloatArray:
    """The multipath occurrence factor p0, from K, the lower antenna's height above the sea and the slope.

    References
    ----------
    ITU-R P.530-17, equation 10.
    """
    km, frequency = checked(distance_m, "distance_m") / 1000, checked(frequency_ghz, "frequency_ghz")
    return (
        np.multiply(factor, km**3.4)
        * (1 + np.abs(slope_mrad)) ** -1.03
        * frequency**0.8
        * 10 ** np.multiply(-0.00076, lower_m)
    )


@keeps_index
def worst_month_excess_db(distance_m: ArrayLike, latitude_deg: ArrayLike, slope_mrad: ArrayLike = 0) -> FloatArray:
    """ΔG, by which multipath is rarer over the year than in the worst month.

    References
    ----------
    ITU-R P.530-17, equation 24.
    """
    season = np.where(np.abs(latitude_deg) <= 45, 1, -1) * np.abs(np.cos(2 * np.radians(latitude_deg))) ** 0.7
    length = 2.7 * np.log10(checked(distance_m, "distance_m") / 1000)
    return np.minimum(10.5 - 5.6 * np.log10(1.1 + season) - length + 1.7 * np.log10(1 + np.abs(slope_mrad)), 10.8)


@keeps_index
def multipath_outage_pct(occurrence_pct: ArrayLike, margin_db: ArrayLike, excess_db: ArrayLike = 0) -> FloatArray:
    """The share of the worst month for which multipath exceeds a margin, shallow or deep.

    With `excess_db` from `worst_month_excess_db`, it is the share of the year (§2.3.4).

    References
    ----------
    ITU-R P.530-17, §2.3.2 and §2.3.4.
    """
    transition_db = np.maximum(25 + 1.2 * np.log10(occurrence_pct), 1)
    occurrence = np.multiply(occurrence_pct, 10 ** np.divide(excess_db, -10)) / 100
    at_transition = np.minimum(occurrence * 10 ** (transition_db / -10), 0.6)
    scale, offset = _shallow_shape(transition_db)
    q_t = (-20 * np.log10(-np.log1p(-at_transition)) / transition_db - 2) / scale - offset
    depth_db = np.clip(margin_db, 0, 100)
    scale, offset = _shallow_shape(depth_db)
    shallow = -np.expm1(-np.exp(np.minimum((2 + scale * (q_t + offset)) * (depth_db * np.log(10) / -20), 10)))
    deep = np.minimum(occurrence * 10 ** (np.maximum(margin_db, 0) / -10), 1)
    return 100 * np.where(np.less(margin_db, transition_db), np.maximum(shallow, at_transition), deep)[()]


def _shallow_shape(depth_db: FloatArray) -> tuple[FloatArray, FloatArray]:
    """The two terms that equations 16 and 17 share."""
    amplitude = 10 ** (depth_db / -20)
    return (1 + 0.3 * amplitude) * 10 ** (-0.016 * depth_db), 4.3 * (amplitude + depth_db / 800)


@keeps_index
def fresnel_radius_m(frequency_ghz: ArrayLike, distance_m: ArrayLike, along: ArrayLike = 0.5) -> FloatArray:
    """The radius of the first Fresnel zone, a share `along` of the way from one end.

    References
    ----------
    ITU-R P.530-17, equation 3.
    """
    wavelength_m = SPEED_OF_LIGHT_M_S / 1e9 / np.asarray(frequency_ghz)
    return np.sqrt(wavelength_m * checked(distance_m, "distance_m") * np.multiply(along, np.subtract(1, along)))


@keeps_index
def earth_bulge_m(distance_m: ArrayLike, along: ArrayLike = 0.5, k_factor: float = 4 / 3) -> FloatArray:
    """How far the Earth rises above the chord between the ends, for an effective radius `k_factor` times the true.

    References
    ----------
    ITU-R P.530-17, §2.2.
    """
    return (
        checked(distance_m, "distance_m") ** 2
        * np.multiply(along, np.subtract(1, along))
        / (2 * k_factor * EARTH_RADIUS_M)
    )
