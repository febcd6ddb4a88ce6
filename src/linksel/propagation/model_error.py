"""How far the true time down may lie from the model's, as factors on the central figure.

The constants marked as fitted come from `python -m benchmarks.trials.working_links --interval`, and
`python -m benchmarks.trials.long_hops` checks the growth with distance. Run both whenever the rain loss changes.
"""

import numpy as np
from numpy.typing import ArrayLike

from linksel._core import FloatArray

# 3.8 holds nine working links in ten, in each country and at each margin. The rest is for the maps' rain, which is
# milder than the stations'.
SHORT_HOP_FACTOR = 4.3
LOW_FACTOR = 0.3  # fitted: nine working links in ten lie above it, in each country with the margins pooled
LONG_HOP_M = 30_000.0  # no measured link is longer, and here the path factor of P.530-19 stops falling
MOST_GROWTH = 2.0  # further on, that edition's loss and ours both grow in proportion to the length
# The range of P.530-19's yearly outage by multipath over P.530-17's, at ten places on land.
MULTIPATH_FACTOR = 10.7
MULTIPATH_LOW_FACTOR = 0.4


def weather_factor(distance_m: ArrayLike) -> FloatArray:
    """The upper end over the central time down, for outage caused by weather. It never falls with distance."""
    return SHORT_HOP_FACTOR * np.clip(np.divide(distance_m, LONG_HOP_M), 1, MOST_GROWTH)
