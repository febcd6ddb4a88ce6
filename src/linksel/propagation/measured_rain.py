"""Rain loss as working links show it: averaged along the path, with water on the antennas.

The constants marked as fitted come from `python -m benchmarks.trials.working_links --fit`.
"""

import numpy as np
from numpy.typing import ArrayLike

from linksel._core import FloatArray
from linksel.quantities import checked
from linksel.results import keeps_index

AVERAGING_AT_10_KM = 0.432  # fitted to the time down
AVERAGING_EXPONENT = 0.75  # of the length; chosen from 1/2, 3/4 and 1
LEAST_AVERAGING = 1 / 3  # the measured fades go no lower, and P.530 is near it for long hops in tropical rain
WET_CEILING_DB = 14.0  # Pastorek et al.
WET_AT_1_MM_H, WET_EXPONENT = 0.0636, 0.584  # fitted to the median fade above P.838 on hops of up to 2 km
DOWNPOUR_MM_H = 47.7  # fitted to the time down
WIDEST_SPREAD_DB = 30.0  # the deepest margin that was scored; the scores are much the same from 16 to 40 dB
WETTING_MM_H = 2.0  # assumed: the rain in which a surface is mostly wet
# The loss of Leijnse's water film at 10 mm/h, over its value at 23 GHz.
_FILM_GHZ = (1, 2, 5, 6, 8, 10, 13, 15, 18, 23)
_FILM_SHARE = (0.01, 0.04, 0.24, 0.32, 0.48, 0.63, 0.81, 0.89, 0.97, 1)
WINDOW_CEILING_DB = 3.0  # assumed: no optical link was measured


@keeps_index
def rain_averaging(rain_mm_h: ArrayLike, distance_m: ArrayLike) -> FloatArray:
    """The loss of a hop over what it would be if one point's rain fell on all of it. Heavy showers are small.

    References
    ----------
    The law is linksel's own. The manual's page "Against working links" has its fit.
    """
    by_length = AVERAGING_AT_10_KM * (checked(distance_m, "distance_m") / 10_000) ** AVERAGING_EXPONENT
    return np.maximum(1 / (1 + by_length * np.sqrt(checked(rain_mm_h, "rain_mm_h") / 10)), LEAST_AVERAGING)


@keeps_index
def wet_antenna_loss_db(frequency_ghz: float, rain_mm_h: ArrayLike, ceiling_db: float | None = None) -> FloatArray:
    """The typical loss in the water on both antennas: 1 dB in 1 mm/h of rain, and 6 dB in 40 mm/h.

    It tends to 14 dB from 23 GHz up, and to less below, or to the ceiling that is given.

    References
    ----------
    Leijnse, Uijlenhoet and Stricker, Adv. Water Resour. 31, 2008. doi:10.1016/j.advwatres.2008.03.004

    Pastorek and others, IEEE Trans. Geosci. Remote Sens. 60, 2022. doi:10.1109/TGRS.2021.3110004
    """
    grown = -np.expm1(-WET_AT_1_MM_H * checked(rain_mm_h, "rain_mm_h") ** WET_EXPONENT)
    return WET_CEILING_DB * _share(frequency_ghz, ceiling_db) * grown


@keeps_index
def wet_antenna_spread_db(frequency_ghz: float, rain_mm_h: ArrayLike, ceiling_db: float | None = None) -> FloatArray:
    """How far the loss may exceed `wet_antenna_loss_db`. Half of the minutes lie evenly over that range.

    It is next to nothing in light rain, and tens of decibels in a downpour. A ceiling that is given bounds it.

    References
    ----------
    The law is linksel's own. The manual's page "Against working links" has its fit.
    """
    downpour = -np.expm1(-((checked(rain_mm_h, "rain_mm_h") / DOWNPOUR_MM_H) ** 4))
    spread_db = WIDEST_SPREAD_DB * _share(frequency_ghz, ceiling_db) * downpour
    if ceiling_db is None:
        return spread_db
    return np.minimum(spread_db, ceiling_db - wet_antenna_loss_db(frequency_ghz, rain_mm_h, ceiling_db))


def _share(frequency_ghz: float, ceiling_db: float | None) -> float:
    """These antennas' wet loss over that of the measured ones."""
    if ceiling_db is None:
        return float(np.interp(checked(frequency_ghz, "frequency_ghz"), _FILM_GHZ, _FILM_SHARE))
    return ceiling_db / WET_CEILING_DB


@keeps_index
def wet_window_loss_db(rain_mm_h: ArrayLike, ceiling_db: float | None = None) -> FloatArray:
    """The loss in the drops on both windows of an optical link. The ceiling is 3 dB unless given.

    References
    ----------
    None was found, so the law and its ceiling are assumed.
    """
    return (WINDOW_CEILING_DB if ceiling_db is None else ceiling_db) * wetness(rain_mm_h)


def wetness(rain_mm_h: ArrayLike) -> FloatArray:
    """How wet a surface is, from 0 to 1."""
    return -np.expm1(-checked(rain_mm_h, "rain_mm_h") / WETTING_MM_H)
