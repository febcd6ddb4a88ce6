"""Rain loss as working links show it: averaged along the path, with water on the antennas.

The constants marked as fitted come from `python -m benchmarks.trials.working_links --fit`.
"""

import numpy as np
from numpy.typing import ArrayLike

from linksel._core import FloatArray
from linksel.quantities import checked
from linksel.results import keeps_index

AVERAGING_PER_KM = 0.0385  # fitted
LEAST_AVERAGING = 1 / 3  # the measured fades go no lower, and P.530 is near it for long hops in tropical rain
WET_SCALE_MM_H = 27.7  # fitted
WET_EXPONENT = 3.23  # fitted
WET_CEILING_DB = 14.0  # Pastorek et al., IEEE Trans. Geosci. Remote Sens. 60, 2022
FILM_DB = 1.3  # the water film of Leijnse et al. (Adv. Water Resour. 31, 2008) at 23 GHz and 1 mm/h
WETTING_MM_H = 2.0  # assumed: the rain in which a surface is mostly wet
# That film's loss at 10 mm/h, over its value at 23 GHz.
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
    per_m = AVERAGING_PER_KM / 1000 * np.sqrt(checked(rain_mm_h, "rain_mm_h") / 10)
    return np.maximum(1 / (1 + per_m * checked(distance_m, "distance_m")), LEAST_AVERAGING)


@keeps_index
def wet_antenna_loss_db(frequency_ghz: float, rain_mm_h: ArrayLike, ceiling_db: float | None = None) -> FloatArray:
    """The loss in the water on both antennas: a thin film in any rain, and much more in a downpour.

    The ceiling is 14 dB from 23 GHz up, and less below, unless it is given.

    References
    ----------
    Leijnse, Uijlenhoet and Stricker, Adv. Water Resour. 31, 2008. doi:10.1016/j.advwatres.2008.03.004

    Pastorek and others, IEEE Trans. Geosci. Remote Sens. 60, 2022. doi:10.1109/TGRS.2021.3110004
    """
    if ceiling_db is None:
        ceiling_db = WET_CEILING_DB * float(np.interp(checked(frequency_ghz, "frequency_ghz"), _FILM_GHZ, _FILM_SHARE))
    heavy = -np.expm1(-((checked(rain_mm_h, "rain_mm_h") / WET_SCALE_MM_H) ** WET_EXPONENT))
    return ceiling_db / WET_CEILING_DB * (FILM_DB * wetness(rain_mm_h) + (WET_CEILING_DB - FILM_DB) * heavy)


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
