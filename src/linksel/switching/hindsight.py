"""The schedule with the least outage, found by dynamic programming once all the weather is known."""

import numpy as np
from numpy.typing import NDArray

from linksel._core import FloatArray, kernel
from linksel.policies import SWITCH_PRICE_S, SwitchedHop

HINDSIGHT = "hindsight"


class Hindsight:
    """Takes each step's true rates in order, and then gives the schedule. Of equal outages, it takes the most traffic.

    It pays the same delay for a switch as any policy does. Switching again within that delay never beats switching
    later, so only finished switches are searched.
    """

    def __init__(self, hop: SwitchedHop, step_s: float, steps: int) -> None:
        # Whole microseconds, so that equal outages compare as equal.
        self._step_us = round(step_s * 1e6)
        self._dead_steps, self._dead_us = divmod(round(hop.switch_delay_s * 1e6), self._step_us)
        self._price_bits = SWITCH_PRICE_S * hop.top_bps
        self._arrived, self._leader = np.zeros((steps, len(hop.links)), bool), np.zeros(steps, np.int8)
        # The best schedule that ends on each link, then the best of all at each of the last few steps.
        self._outage_us = np.zeros(len(hop.links) + self._dead_steps + 1, np.int64)
        self._bits = np.zeros(len(self._outage_us))
        self._done = 0

    def add(self, rates_bps: FloatArray) -> None:
        timing = self._step_us, self._dead_steps, self._dead_us
        tables = self._outage_us, self._bits, self._arrived, self._leader
        _extend(rates_bps, self._done, *timing, self._price_bits, *tables)
        self._done += len(rates_bps)

    def schedule(self) -> NDArray[np.int8]:
        return _trace_back(self._arrived, self._leader, self._dead_steps)


@kernel
def _extend(
    rates_bps: FloatArray,
    first: int,
    step_us: int,
    dead_steps: int,
    dead_us: int,
    price_bits: float,
    outage_us: NDArray[np.int64],
    bits: FloatArray,
    arrived: NDArray[np.bool_],
    leader: NDArray[np.int8],
) -> None:
    links = rates_bps.shape[1]
    for t in range(first, first + len(rates_bps)):
        # This place holds the best schedule up to just before a switch that would end in this step.
        ring = links + t % (dead_steps + 1)
        best = 0
        for j in range(links):
            rate_bps = rates_bps[t - first, j]
            outage_us[j] += 0 if rate_bps > 0 else step_us
            bits[j] += rate_bps * step_us * 1e-6
            if t > dead_steps:
                moved_us = outage_us[ring] + dead_steps * step_us + (dead_us if rate_bps > 0 else step_us)
                moved_bits = bits[ring] + rate_bps * (step_us - dead_us) * 1e-6 - price_bits
                if moved_us < outage_us[j] or (moved_us == outage_us[j] and moved_bits > bits[j]):
                    outage_us[j], bits[j], arrived[t, j] = moved_us, moved_bits, True
            if outage_us[j] < outage_us[best] or (outage_us[j] == outage_us[best] and bits[j] > bits[best]):
                best = j
        outage_us[ring], bits[ring], leader[t] = outage_us[best], bits[best], best


@kernel
def _trace_back(arrived: NDArray[np.bool_], leader: NDArray[np.int8], dead_steps: int) -> NDArray[np.int8]:
    link = np.empty(len(leader), np.int8)
    end = len(leader)
    while end > 0:
        t, j = end - 1, leader[end - 1]
        while t > 0 and not arrived[t, j]:
            t -= 1
        begin = max(t - dead_steps, 0)
        link[begin:end] = j
        end = begin
    return link
