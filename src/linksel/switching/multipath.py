"""P.530's clear-air multipath as fades in time, for a replay."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from linksel._core import FloatArray
from linksel.links import DEPTHS_DB, Hop, RadioLink

CORRELATION_TIME_S = 600.0
"""Assumed. With it, a deep fade lasts some tens of seconds."""


@dataclass(frozen=True)
class Multipath:
    """One radio's fades, as a function of a standard normal level, with P.530's time at each depth."""

    levels: FloatArray
    """The level above which the fade is deeper than each of `DEPTHS_DB`."""
    allowance_db: float
    """What the trace's SNR already allows for the link's own fading law."""
    precipitation_db: FloatArray
    """In each sample of the trace. Multipath needs layered air, so it does not come on top of this loss."""

    @staticmethod
    def of_links(hop: Hop, samples: int) -> dict[str, "Multipath"]:
        """For the links that have some, with `precipitation_db` still to be filled in."""
        found = {}
        for name, link in hop.equipment.links.items():
            if isinstance(link, RadioLink) and np.any(
                chance := link.p530_outage(DEPTHS_DB, hop.distance_m, hop.climate)
            ):
                levels = -ndtri(np.minimum.accumulate(chance).clip(1e-15))
                allowance_db = sum(link.allowances_db(np.array(hop.distance_m), {}).values())
                found[name] = Multipath(levels, allowance_db, np.empty(samples, np.float32))
        return found

    def loss_db(self, level: FloatArray, sample: np.ndarray) -> FloatArray:
        depth_db = np.interp(level, self.levels, DEPTHS_DB)
        return np.maximum(depth_db - self.allowance_db - self.precipitation_db[sample], 0)
