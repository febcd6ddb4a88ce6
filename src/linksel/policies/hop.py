"""What a device knows about its hop before it has measured anything."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from linksel._core import FloatArray, PathLike, kernel, require_within
from linksel.deploy import HEADROOM_DB, LOWEST_SNR_DB
from linksel.errors import InputError
from linksel.links import Equipment, Hop, Terminal, as_hop, link_budget

OUTAGE_WEIGHT = 100.0
SWITCH_PRICE_S = 1.0
"""What a switch costs apart from its delay, so that even an instant one is not made for nothing."""
LOWEST_MARGIN_DB = -10.0
CONFIDENCE_SCALE_DB = 1.0
TYPICAL_M, SHORTEST_M = 2000.0, 1.0
"""With no length known, links are ranked on the first, and no SNR is wild that the second allows."""
_CLEAREST_AIR = {"humidity_pct": 2, "temperature_c": -20, "visibility_km": 200, "rain_mm_h": 0, "cn2": 0}
_FOG_AND_DOWNPOUR = {"humidity_pct": 100, "temperature_c": 15, "visibility_km": [0.1, 1], "rain_mm_h": [0, 50]}


@dataclass(frozen=True, init=False, repr=False)
class SwitchedHop(Hop):
    """A hop, and what its operator cares about in switching it. Each policy wraps its `Hop` in one.

    Parameters
    ----------
    distance_m
        The length or a `Hop`; None if it is not known, as for a log.
    equipment
        A preset's name, a TOML file or an `Equipment`.
    safe_link
        Taken when no link reads as working. Unless given, the equipment's `fallback`, or else the link with most
        margin in the worse of dense fog and a downpour.
    switch_delay_s
        How long no traffic passes after a switch.
    outage_weight
        A second of outage costs as much as this many seconds of traffic at the top rate.
    clear_snr_db
        Each link's SNR in clear air, if it was measured. It sets the top rate.
    """

    safe_link: str | None
    switch_delay_s: float
    outage_weight: float
    clear_snr_db: tuple[float, ...] | None

    def __init__(
        self,
        distance_m: float | Hop | None,
        equipment: PathLike | Equipment | None = None,
        safe_link: str | None = None,
        switch_delay_s: float = 1.0,
        outage_weight: float = OUTAGE_WEIGHT,
        clear_snr_db: tuple[float, ...] | None = None,
    ) -> None:
        require_within(switch_delay_s, 0, 3600, "switch_delay_s")
        require_within(outage_weight, 0, 1e6, "`outage_weight`")
        vars(self).update(vars(as_hop(TYPICAL_M if distance_m is None else distance_m, equipment)))
        vars(self).update(distance_m=None if distance_m is None else self.distance_m, clear_snr_db=clear_snr_db)
        vars(self).update(safe_link=safe_link, switch_delay_s=switch_delay_s, outage_weight=outage_weight)
        if self.equipment.combine == "sum" and len(self.links) > 1:
            raise InputError(
                'the equipment has combine = "sum", so its links carry traffic together and there is none to choose. '
                'To switch between them, set combine = "select".'
            )
        if safe_link is not None:
            self.index(safe_link)

    def __repr__(self) -> str:
        return super().__repr__() if self.distance_m else f"<Hop with {', '.join(self.links)}>"

    def index(self, link: str) -> int:
        if link not in self.links:
            raise InputError(f"{link} is not a link; the links are {', '.join(self.links)}")
        return self.links.index(link)

    @cached_property
    def safe(self) -> int:
        if named := self.safe_link or self.equipment.fallback:
            return self.index(named)
        budget = link_budget(self.distance_m or TYPICAL_M, _FOG_AND_DOWNPOUR, equipment=self.equipment)
        return int(budget.stack("margin_db").min(axis=0).argmax())

    @cached_property
    def required_snr_db(self) -> FloatArray:
        rate_mbps = self.equipment.min_rate_mbps
        return np.array([link.required_snr_db(rate_mbps) for link in self.equipment.links.values()])

    @cached_property
    def top_bps(self) -> float:
        """The best link's rate in the clearest air."""
        snr_db = np.array([self.clear_snr_db]) if self.clear_snr_db else self._clearest_snr_db(TYPICAL_M)
        return max(float(self.rates_bps(snr_db).max()), 1.0)

    @cached_property
    def snr_ranges(self) -> dict[str, tuple[float, float]]:
        """The name of each link's SNR reading, and the values that a working receiver can give."""
        highest_db = np.maximum(self._clearest_snr_db(SHORTEST_M)[0], 0) + HEADROOM_DB
        return {f"{name}_snr_db": (LOWEST_SNR_DB, float(highest_db[at])) for at, name in enumerate(self.links)}

    @property
    def switch_cost_s(self) -> float:
        return self.cost_s(self.switch_delay_s, self.switch_delay_s, 0, 1)

    def cost_s(self, time_s: float, outage_s: float, bits: float, switches: float) -> float:
        """What policies are tuned to make least, in seconds of traffic at the top rate."""
        return time_s - bits / self.top_bps + self.outage_weight * outage_s + SWITCH_PRICE_S * switches

    def margins_db(self, snr_db: FloatArray) -> FloatArray:
        """For (steps, links). How far a link is beyond hope says nothing, so margins have a floor."""
        margins_db = snr_db - self.required_snr_db
        return np.maximum(margins_db, LOWEST_MARGIN_DB, out=margins_db)

    def rates_bps(self, snr_db: FloatArray) -> FloatArray:
        """For (steps, links); 0 where a link is down."""
        rates_bps = np.zeros(snr_db.shape, order="F")
        for at, name in enumerate(self.links):
            working_rate_bps(self.equipment, name, snr_db[:, at], rates_bps[:, at])
        return rates_bps

    def rate_shares(self, margins_db: FloatArray) -> FloatArray:
        """For (steps, links): the share of the top rate that each link carries, given that it is up."""
        snr_db = np.maximum(margins_db, 1e-6) + np.nan_to_num(self.required_snr_db, posinf=LOWEST_SNR_DB)
        return self.rates_bps(snr_db) / self.top_bps

    def _clearest_snr_db(self, otherwise_m: float) -> FloatArray:
        budget = link_budget(self.distance_m or otherwise_m, _CLEAREST_AIR, equipment=self.equipment)
        return budget.stack("rx_power_dbm") - [link.noise_dbm for link in self.equipment.links.values()]


def switched(hop: Hop | float | PathLike | Equipment, safe_link: str | None = None) -> SwitchedHop:
    """What a policy makes of its first argument."""
    if isinstance(hop, SwitchedHop):
        settings = hop.switch_delay_s, hop.outage_weight, hop.clear_snr_db
        return SwitchedHop(hop.distance_m and hop, hop.equipment, safe_link, *settings) if safe_link else hop
    return (
        SwitchedHop(None, hop, safe_link)
        if isinstance(hop, PathLike | Equipment)
        else SwitchedHop(hop, None, safe_link)
    )


def sturdiest_link(equipment: Equipment, snr_db: Mapping[str, FloatArray]) -> str:
    """The equipment's `fallback`, or else the link that is down at the fewest of its polls. NaN is a lost poll."""

    def frailty(name: str) -> tuple[float, float]:
        rates_bps = working_rate_bps(equipment, name, snr_db[name][~np.isnan(snr_db[name])])
        # Of links that are up equally often, the one with the least to gain from good weather is the sturdier.
        return (np.mean(rates_bps == 0), np.quantile(rates_bps, 0.9)) if len(rates_bps) else (1, 0)

    return equipment.fallback or min(equipment.links, key=frailty)


def working_rate_bps(equipment: Equipment, name: str, snr_db: FloatArray, out: FloatArray | None = None) -> FloatArray:
    """A link's rate at each SNR; 0 where it is under the equipment's `min_rate_mbps`. `out` must hold zeros."""
    link, out = equipment.links[name], np.zeros(len(snr_db)) if out is None else out
    if link.rates:
        _look_up(*rate_steps(link, equipment.min_rate_mbps), np.ascontiguousarray(snr_db, float), out)
    else:
        works = np.flatnonzero(snr_db >= link.required_snr_db(equipment.min_rate_mbps))
        out[works] = link.capacity_bps(snr_db[works])
    return out


@lru_cache(256)
def rate_steps(link: Terminal, min_rate_mbps: float) -> tuple[FloatArray, FloatArray]:
    """The rising SNRs of a rate table at which the link works, and its rate from each."""
    snr_db = np.unique([mode.snr_db for mode in link.modes(np.inf) if mode.rate_mbps >= min_rate_mbps])
    return snr_db, link.capacity_bps(snr_db)


@kernel
def _look_up(steps_db: FloatArray, rates_bps: FloatArray, snr_db: FloatArray, out: FloatArray) -> None:
    """With no branch to mispredict, this is five times as fast as a search."""
    for first in range(0, len(snr_db), 1024):
        levels, found = snr_db[first : first + 1024], out[first : first + 1024]
        for step in range(len(steps_db)):
            least_db, rate_bps = steps_db[step], rates_bps[step]
            for t in range(len(levels)):
                found[t] = rate_bps if levels[t] >= least_db else found[t]


def chance_up(margin_db: FloatArray) -> FloatArray:
    """A rough chance that a link is up, from one noisy reading of its margin."""
    return 1 / (1 + np.exp(-margin_db / CONFIDENCE_SCALE_DB))
