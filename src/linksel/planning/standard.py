"""A second opinion: a hop's figures by ITU-R P.530-17 alone. Every figure may be an array over hops."""

from typing import Any

import numpy as np

from linksel import propagation
from linksel._core import FloatArray
from linksel.links import Climate, Equipment, RadioLink, clear_air_snr_db
from linksel.propagation import p530
from linksel.traces import Names, Outages, TimeDown


def covered_links(equipment: Equipment) -> dict[str, RadioLink]:
    """The links that the standard covers: radios up to 100 GHz."""
    radios = {name: link for name, link in equipment.links.items() if isinstance(link, RadioLink)}
    return {name: link for name, link in radios.items() if link.frequency_ghz <= p530.RAIN_UP_TO_GHZ}


class Standard:
    """Rain and multipath come at different times, so their outages add.

    Its rain ends at 60 km. A longer hop has at least the rain of that length, which can still bar it from `meets`.

    References
    ----------
    ITU-R P.530-17, §2.3 and §2.4.1.
    """

    def __init__(self, equipment: Equipment, distance_m: Any, r001_mm_h: Any, multipath: Climate) -> None:
        self._links, self._distance_m, self._multipath = covered_links(equipment), distance_m, multipath
        self._equipment = equipment.only(self._links)
        self._clear_db = clear_air_snr_db(self._equipment, distance_m)
        within_m = np.minimum(distance_m, p530.RAIN_UP_TO_M)
        self.covers = distance_m <= p530.RAIN_UP_TO_M
        self._rain_db = {
            name: propagation.rain_fade_db(link.frequency_ghz, r001_mm_h, within_m, 1, link.tilt_deg)
            * (link.rain != "none")
            for name, link in self._links.items()
        }

    def time_down(self, names: Names, rate_mbps: float, extra_loss_db: Any = 0) -> TimeDown:
        def in_rain(name: str, snr_db: float) -> FloatArray:
            margin_db = self._clear_db[name] - extra_loss_db - snr_db
            return propagation.rain_outage_pct(self._links[name].frequency_ghz, self._rain_db[name], margin_db) / 100

        def in_multipath(name: str, snr_db: float) -> FloatArray:
            margin_db = self._clear_db[name] - extra_loss_db - snr_db
            chance = self._links[name].multipath_outage(margin_db, self._distance_m, self._multipath)
            return np.where(margin_db < 0, 1, chance)

        rain, multipath = (Outages(self._equipment, each).chance(names, rate_mbps) for each in (in_rain, in_multipath))
        multipath = np.minimum(multipath, 1 - rain)
        return TimeDown.without_luck(rain + multipath, multipath)
