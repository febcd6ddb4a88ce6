"""The time down of a hop, or of an array of hops, in the average year of its place."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from linksel.links import Climate, Equipment
from linksel.traces import Names, TimeDown, climate_trace_by_distance
from linksel.weather import SiteClimate


class ClimateBasis:
    """A climate has no luck, and its few samples are the whole of it."""

    def __init__(self, equipment: Equipment, climate: SiteClimate, distance_m: Any, multipath: Climate) -> None:
        self._trace_at, self._multipath = climate_trace_by_distance(equipment, climate), multipath
        self.sample = self._trace_at(distance_m, multipath)
        self._outages = self.sample.outages()

    def share(self, names: Names, rate_mbps: float) -> Any:
        return self.sample.share(self._outages.chance(names, rate_mbps))

    def time_down(self, names: Names, rate_mbps: float) -> TimeDown:
        return TimeDown.without_luck(
            self.share(names, rate_mbps), self.sample.multipath_share(names, rate_mbps, self._outages)
        )

    def share_at(self, distance_m: float, names: Names, rate_mbps: float) -> float:
        trace = self._trace_at(distance_m, self._multipath, names)
        return trace.share(trace.outages().chance(names, rate_mbps))

    def by_distance(self, grid_m: np.ndarray, link_sets: Sequence[Names], rate_mbps: float) -> dict[Names, TimeDown]:
        trace = self._trace_at(grid_m, self._multipath, {name for names in link_sets for name in names})
        outages = trace.outages()
        shares = {names: trace.share(outages.chance(names, rate_mbps)) for names in link_sets}
        return {
            names: TimeDown.without_luck(shares[names], trace.multipath_share(names, rate_mbps, outages))
            for names in shares
        }
