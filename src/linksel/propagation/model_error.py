"""How far the true time down may lie from the model's, as factors on the central figure."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

SHORT_HOP_FACTOR = 3.0
LONG_HOP_M = 30_000.0
LONG_HOP_EXPONENT = 2.0
LOW_FACTOR = 0.4
"""The lower end over the central time down, for outage caused by weather."""
MULTIPATH_FACTOR, MULTIPATH_LOW_FACTOR = 10.7, 0.4
"""The range of P.530-19's yearly outage by multipath over P.530-17's, at ten places on land."""


def weather_factor(distance_m: ArrayLike) -> NDArray[np.float64]:
    """The upper end over the central time down, for outage caused by weather. It never falls with distance."""
    beyond = np.maximum(np.asarray(distance_m, dtype=float) / LONG_HOP_M, 1)
    return SHORT_HOP_FACTOR * beyond**LONG_HOP_EXPONENT
