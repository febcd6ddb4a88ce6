"""What multipath on a hop depends on, apart from its length and frequency."""

from typing import Any, NamedTuple

import numpy as np

from linksel import propagation
from linksel._core import FloatArray
from linksel.propagation import maps

CAUTIOUS_FACTOR = 3.2e-5
"""The geoclimatic factor that P.530-17's maps exceed on 10% of the land between 56° S and 70° N."""


class Climate(NamedTuple):
    """For one hop, or as arrays for many. The defaults are cautious: a level path at sea level on the equator."""

    factor: Any = CAUTIOUS_FACTOR
    latitude_deg: Any = 0.0
    lower_m: Any = 0.0
    """The lower antenna's height above sea level."""
    rise_m: Any = 0.0
    """How much higher the other antenna is."""

    @classmethod
    def at(cls, latitude_deg: Any, longitude_deg: Any, height_a_m: Any, height_b_m: Any) -> "Climate":
        """Around the middle of a path. Unless both heights are known, it is level and at sea level."""
        factor = maps.multipath_factor(latitude_deg, longitude_deg) if maps.has_maps() else CAUTIOUS_FACTOR
        lower_m, rise_m = np.nan_to_num([np.minimum(height_a_m, height_b_m), np.subtract(height_a_m, height_b_m)])
        return cls(factor, latitude_deg, lower_m, np.abs(rise_m))

    def multipath_outage(self, frequency_ghz: float, distance_m: Any, margin_db: Any) -> FloatArray:
        """The share of the year for which multipath exceeds a margin (ITU-R P.530-17, §2.3)."""
        slope_mrad = 1000 * self.rise_m / distance_m
        p0_pct = propagation.multipath_occurrence_pct(frequency_ghz, distance_m, self.factor, self.lower_m, slope_mrad)
        return propagation.multipath_outage_pct(p0_pct, margin_db, self.worst_month_db(distance_m)) / 100

    def worst_month_db(self, distance_m: Any) -> FloatArray:
        """By how much multipath is commoner in the worst month than over the year."""
        return propagation.worst_month_excess_db(distance_m, self.latitude_deg, 1000 * self.rise_m / distance_m)
