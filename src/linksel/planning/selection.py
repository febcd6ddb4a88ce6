"""The cheapest set of a catalogue's links that meets every service level."""

from collections.abc import Callable, Sequence
from functools import cache
from itertools import combinations
from typing import NamedTuple

import numpy as np

from linksel.links import Equipment
from linksel.planning.bounds import least_high
from linksel.planning.from_record import RecordedWeather
from linksel.planning.judge import Judge
from linksel.planning.paths import Paths
from linksel.planning.results import VERDICTS, Offer, Priced
from linksel.planning.throughput import allowed_share
from linksel.traces import Names

MOST_LINKS = 3
OFFERS = 5
SETS_A_PASS = 24
"""Over a weather record."""
MOST_JUDGED_FOR_THE_REST = 48
"""Once the cheapest is known, the search for the next few ends after this many sets."""
AS_NEAR = 1.1
"""Misses whose time down is within this factor count as equally near, and the cheapest of them is shown."""


class Selection(NamedTuple):
    offers: tuple[Offer, ...]
    """Those that meet, the cheapest first; or else the nearest misses, the nearest first."""
    unjudged: Names
    """The links for which the weather or the climate gives no true figure."""

    @property
    def cheapest(self) -> Priced | None:
        first = self.offers[0]
        return Priced(first.links, first.price) if first.verdict == "meets" else None


def select_by_price(
    equipment: Equipment,
    paths: Paths,
    recorded: Callable[[Equipment], RecordedWeather] | None,
    levels: Sequence[tuple[float, float]],
) -> Selection:
    """Bounds rule most sets out, and the judge takes the others in the order of their prices."""
    prices, rates_mbps = equipment.prices, [rate for rate, _ in levels]
    names = tuple(sorted(recorded(equipment).equipment.names if recorded else equipment.names))
    sets = _sets(len(names))
    price = np.array([*(prices[name] for name in names), 0])[sets].sum(axis=1).round(6)
    sets, price = sets[np.argsort(price, kind="stable")], np.sort(price)

    def links_of(rows: np.ndarray) -> Names:
        chosen = {names[at] for at in np.unique(sets[rows]) if at >= 0}
        return tuple(name for name in equipment.names if name in chosen)

    def judge_of(rows: np.ndarray, counted: Sequence[Names]) -> Judge:
        own = equipment.only(links_of(rows))
        return Judge(own, paths, recorded(own) if recorded else None, counted, rates_mbps)

    # A record leaves out the time that lacks what a link needs, so only sets with the same needs can share a judge.
    needs = sorted(equipment.needs) if recorded else []
    bits = [sum(1 << at for at, need in enumerate(needs) if need in equipment.links[name].needs) for name in names]
    group = np.bitwise_or.reduce(np.array([*bits, 0])[sets], axis=1)
    frequency_ghz = np.array([*(equipment.lowest_frequency_ghz([name]) for name in names), np.inf])[sets].min(axis=1)
    shortfall, is_open = np.zeros(len(sets)), (paths.sight.doubt(frequency_ghz) == "") & ~np.bool_(paths.is_misplaced)
    for rows in (np.flatnonzero(group == each) for each in np.unique(group)):
        judge, own = judge_of(rows, []), np.unique(np.append(sets[rows], -1))
        places = np.searchsorted(own, sets[rows]) - 1
        for rate_mbps, target_pct in levels:
            high = least_high(judge, tuple(names[at] for at in own[1:]), places, rate_mbps)
            shortfall[rows] += _shortfall(high, target_pct)
        is_open[rows] &= (shortfall[rows] == 0) & (not judge.doubts)

    judged: dict[int, tuple[float, Offer]] = {}

    def assess(rows: np.ndarray) -> None:
        for alike in (rows[group[rows] == each] for each in np.unique(group[rows])):
            link_sets = list(map(links_of, alike))
            own = judge_of(alike, link_sets) if recorded else judge
            judged.update(
                {row: _offer(own, each, price[row], levels) for row, each in zip(alike, link_sets, strict=True)}
            )

    offers: list[Offer] = []
    waiting, most = np.flatnonzero(is_open), np.inf
    while len(waiting) and len(offers) < OFFERS and len(judged) < most:
        row = waiting[0]
        if row not in judged:
            assess(waiting[: SETS_A_PASS if recorded else 1])
        if recorded and judged[row][1].verdict == "meets":
            assess(waiting[:1])  # alone, as its own plan will be: the sample of a record depends on every link in it
        waiting = waiting[1:]
        if (offer := judged[row][1]).verdict == "meets":
            offers.append(offer)
            most = min(most, len(judged) + MOST_JUDGED_FOR_THE_REST)
            waiting = waiting[np.isin(sets[waiting], sets[row][sets[row] >= 0]).sum(axis=1) < len(offer.links)]
    if not offers:
        nearest = [row for row in np.argsort(shortfall, kind="stable")[:SETS_A_PASS] if row not in judged]
        assess(np.array(nearest, int))
        ranked = sorted(judged, key=lambda row: (judged[row][0], VERDICTS.index(judged[row][1].verdict), row))
        for offer in (judged[row][1] for row in ranked):
            if len(offers) < OFFERS and not any(set(each.links) <= set(offer.links) for each in offers):
                offers.append(offer)
    counted = names if recorded else judge.radios(names)
    return Selection(tuple(offers), tuple(name for name in equipment.names if name not in counted))


@cache
def _sets(links: int) -> np.ndarray:
    """The smallest first, as rows of places that are filled with -1."""
    sizes = range(1, MOST_LINKS + 1)
    return np.array([each + (-1,) * (MOST_LINKS - n) for n in sizes for each in combinations(range(links), n)])


def _shortfall(high: np.ndarray, target_pct: float) -> np.ndarray:
    """In steps of `AS_NEAR`; 0 where the target is reached."""
    return np.ceil(np.log(np.maximum(high / allowed_share(target_pct), 1)) / np.log(AS_NEAR))


def _offer(judge: Judge, links: Names, price: float, levels: Sequence[tuple[float, float]]) -> tuple[float, Offer]:
    verdicts, shortfall, at_least_pct = [], 0.0, []
    for rate_mbps, target_pct in levels:
        estimate = judge.estimate(links, rate_mbps)
        verdicts.append(str(judge.verdict(links, rate_mbps, target_pct, estimate)[0]))
        shortfall += float(_shortfall(estimate.high, target_pct))
        at_least_pct.append(0.0 if judge.paths.sight.is_blocked else float(100 - 100 * estimate.high))
    return shortfall, Offer(links, float(price), VERDICTS[max(map(VERDICTS.index, verdicts))], tuple(at_least_pct))
