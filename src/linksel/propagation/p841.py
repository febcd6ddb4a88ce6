"""ITU-R P.841: the worst month, from the year."""

import numpy as np
from numpy.typing import ArrayLike

from linksel._core import FloatArray, require_within
from linksel.results import keeps_index

_Q1, _BETA = 2.85, 0.13


@keeps_index
def worst_month_pct(year_pct: ArrayLike) -> FloatArray:
    """The percentage of the average worst month that goes with a percentage of the year, from 0 to 100.

    References
    ----------
    ITU-R P.841, Annex 1, equations 1 and 2, with the constants for global planning.
    """
    year = require_within(year_pct, 0, 100, "year_pct", missing_ok=True)
    factor = _Q1 * np.clip(year, (_Q1 / 12) ** (1 / _BETA), 3) ** -_BETA
    return np.minimum(year * factor * (np.maximum(year, 30) / 30) ** (np.log(factor) / np.log(0.3)), 100)
