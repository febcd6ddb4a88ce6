"""The rate that a set of links carries, and the energy that it takes."""

from dataclasses import replace
from typing import Any

import numpy as np

from linksel._core import FloatArray, weighted_sum
from linksel.links import Budget, Equipment, select
from linksel.traces import Names, Outages, Trace

TIME_SHARES_PCT = (50.0, 90.0, 99.0, 99.9)
SHANNON_STEPS, MAX_RATES = 16, 64
ROUNDING = 1 + 1e-9


def rate_ladder_mbps(equipment: Equipment) -> FloatArray:
    """The rates at which availability is worked out, rising from the required one."""
    required_mbps = equipment.min_rate_mbps
    rates = [[mode.rate_mbps for mode in link.modes(required_mbps, SHANNON_STEPS)] for link in equipment.links.values()]
    if equipment.combine == "sum":
        rates.append(list(np.linspace(0, sum(max(own, default=0) for own in rates), SHANNON_STEPS + 1)))
    ladder = np.unique([required_mbps, *(rate for own in rates for rate in own if rate >= required_mbps)])
    return np.unique(ladder[np.linspace(0, len(ladder) - 1, MAX_RATES).round().astype(int)])


def allowed_share(target_pct: Any) -> Any:
    """The share of the time that a target leaves for outages."""
    return (1 - target_pct / 100) * ROUNDING


class Throughput:
    """Gathers one set's traffic piece by piece. The rule's link carries it, and only that link draws power."""

    def __init__(self, equipment: Equipment, names: Names, rule: str) -> None:
        self._equipment, self._names, self._rule = equipment.only(names), names, rule
        self._bits, self._in_use_s = 0.0, np.zeros(len(names))

    def add(self, budget: Budget, duration_s: FloatArray) -> None:
        own = self._own(budget)
        self._bits += weighted_sum(duration_s, own.capacity_bps)
        if self._equipment.combine == "sum":
            self._in_use_s += [weighted_sum(duration_s, link.capacity_bps > 0) for link in own.links.values()]
        else:
            self._in_use_s += np.bincount(select(own, own.rule) + 1, duration_s, len(self._names) + 1)[1:]

    def figures(self, sample: Trace, budget: Budget, outages: Outages, target_pct: float) -> dict[str, Any]:
        """The sample says how much fast fades take from that traffic, and how the rate is spread over the time."""
        own, total_s = self._own(budget), sample.duration_s.sum()
        carried_bps, fastest_bps = own.capacity_bps, np.max([link.capacity_bps for link in own.links.values()], axis=0)

        def shortfall(rate_mbps: float) -> tuple[float, float]:
            """The share of the time below a rate: in the weather alone, and further in fades."""
            is_short, could_carry = carried_bps * ROUNDING < 1e6 * rate_mbps, fastest_bps >= 1e6 * rate_mbps
            in_all = sample.share(np.maximum(outages.chance(self._names, rate_mbps), is_short & could_carry))
            return sample.share(is_short), in_all - sample.share(is_short)

        ladder_mbps = rate_ladder_mbps(sample.equipment)
        weather, fading = np.array([shortfall(rate) for rate in ladder_mbps]).T
        mean_bps = max(self._bits / total_s - 1e6 * float(np.diff(ladder_mbps, prepend=0) @ fading), 0)
        shares_pct, held_bps = sorted({*TIME_SHARES_PCT, target_pct}), {}
        allowed = allowed_share(np.array(shares_pct))
        unfaded_bps = np.quantile(carried_bps, allowed, weights=sample.duration_s, method="inverted_cdf")
        for share_pct, most, rate_bps in zip(shares_pct, allowed, unfaded_bps, strict=True):
            rates_mbps = np.append(ladder_mbps, rate_bps / 1e6)
            short = np.append(weather + fading, sum(shortfall(rate_bps / 1e6 / ROUNDING)) if rate_bps else 0)
            held_bps[share_pct] = 1e6 * float(rates_mbps[short <= most].max(initial=0))
        joules = self._in_use_s @ [self._equipment.power_w(name) for name in self._names]
        return {
            "mean_capacity_bps": float(mean_bps),
            "capacity_bps_exceeded": held_bps,
            "energy_j_per_bit": float(joules / total_s / mean_bps) if mean_bps else None,
            "in_use_pct": dict(zip(self._names, (100 * self._in_use_s / total_s).tolist(), strict=True)),
        }

    def _own(self, budget: Budget) -> Budget:
        return replace(budget, links={name: budget.links[name] for name in self._names}, rule=self._rule)
