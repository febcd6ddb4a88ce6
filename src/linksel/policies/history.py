"""What a schedule of links delivers, and the stretch of the past on which policies are tuned."""

import os
from bisect import bisect_left
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from linksel._core import FloatArray, kernel
from linksel.policies.hop import SwitchedHop
from linksel.policies.readings import NO_LINK, Indices, Readings

PIECE_STEPS = 2**16
MAX_THREADS = 4


class TrafficCounter:
    """Counts what a schedule of links carries. After a switch, nothing passes for the hop's delay."""

    def __init__(self, hop: SwitchedHop, step_s: float) -> None:
        self._timing = float(step_s), float(hop.switch_delay_s)
        self._state = np.array([NO_LINK, 0.0])

    def carry(self, link: Indices, rates_bps: FloatArray, ends: Indices | None = None) -> FloatArray:
        """Rows of outage seconds, bits and switches, summed up to each of the steps `ends`, or else over all."""
        ends = np.array([len(link)]) if ends is None else ends
        return _carry(link.astype(np.int8, copy=False), rates_bps, ends, *self._timing, self._state).T


@partial(kernel, fastmath={"reassoc"})  # so that the sums use vector instructions
def _carry(
    link: Indices, rates_bps: FloatArray, ends: Indices, step_s: float, delay_s: float, state: FloatArray
) -> FloatArray:
    totals = np.zeros((len(ends), 3))
    current, wait_s, first = int(state[0]), state[1], 0
    for period, end in enumerate(ends):
        outage_s = bits = switches = 0.0
        while first < end:
            if link[first] != current and current != NO_LINK:
                wait_s = delay_s
                switches += 1
            current, stop = link[first], first + 1
            while not wait_s and stop < end and link[stop] == current:
                stop += 1
            run_bps, sum_bps, down, lost_s = rates_bps[first:stop, current], 0.0, 0, min(wait_s, step_s)
            for t in range(len(run_bps)):
                sum_bps += run_bps[t]
                down += run_bps[t] <= 0
            outage_s += down * step_s if down else lost_s
            bits += sum_bps * (step_s - lost_s)
            first, wait_s = stop, wait_s - lost_s
        totals[period, 0], totals[period, 1], totals[period, 2] = outage_s, bits, switches
    state[0], state[1] = current, wait_s
    return totals


class Outcome(NamedTuple):
    cost_s: float
    outage_s: float
    bits: float


@dataclass(frozen=True)
class History:
    """A device's readings at even steps, and what each link could truly carry then, as (steps, links)."""

    hop: SwitchedHop
    step_s: float
    readings: Readings
    rates_bps: FloatArray
    _fitted: list[tuple[Any, Any]] = field(default_factory=list, init=False, repr=False)

    def fitted(self, policy: Any) -> Any:
        """`policy.fit`, done once for equal policies."""
        for known, result in self._fitted:
            if known == policy:
                return result
        self._fitted.append((policy, policy.fit(self)))
        return self._fitted[-1][1]

    def pieces(self) -> list[slice]:
        """The steps in pieces, for work that takes much memory."""
        return [slice(first, first + PIECE_STEPS) for first in range(0, len(self.rates_bps), PIECE_STEPS)]

    def outcome(self, link: Indices) -> Outcome:
        outage_s, bits, switches = TrafficCounter(self.hop, self.step_s).carry(link, self.rates_bps)[:, 0]
        return Outcome(self.hop.cost_s(len(link) * self.step_s, outage_s, bits, switches), outage_s, bits)


def descend(
    cost: Callable[..., float], axes: Sequence[Sequence[float]], starts: Sequence[tuple[float, ...]]
) -> tuple[float, ...]:
    """The cheapest point found by trying each setting's rising values in turn, and then the points next door.

    Of equals, the first found stays.
    """
    costs: dict[tuple[float, ...], float] = {}

    def cheapest(points: list[tuple[float, ...]]) -> tuple[float, ...]:
        new = [point for point in dict.fromkeys(points) if point not in costs]
        costs.update(zip(new, on_all_cores(lambda point: cost(*point), new), strict=True))
        return min(points, key=costs.__getitem__)

    for point in starts:
        before = None
        while point != before:
            before = point
            for at, axis in enumerate(axes):
                point = cheapest([point, *((*point[:at], value, *point[at + 1 :]) for value in axis)])
            point = cheapest([point, *product(*map(_nearest, axes, point))])
    return cheapest(list(costs))


def on_all_cores(function: Callable[[Any], Any], items: Iterable[Any]) -> list[Any]:
    """The function of each item, in order. Threads are enough, since the work is in compiled loops."""
    with ThreadPoolExecutor(min(os.cpu_count() or 1, MAX_THREADS)) as pool:
        return list(pool.map(function, items))


def _nearest(axis: Sequence[float], value: float) -> Sequence[float]:
    at = bisect_left(axis, value)
    return axis[max(at - 1, 0) : at + 2]
