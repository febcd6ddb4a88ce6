"""From each link's chance of falling below an SNR, to the chance that a set of them falls short of a rate."""

import math
from collections.abc import Callable
from functools import lru_cache, reduce
from itertools import product
from typing import TypeAlias

import numpy as np

from linksel._core import FloatArray
from linksel.links import Equipment

SHANNON_STEPS = 16

Names: TypeAlias = tuple[str, ...]
"""A set of links."""


class Outages:
    """Links of one kind fade together, since they share the air and the mast. Radio and light fade independently.

    `below` gives the chance that the link of that name is under an SNR, for each sample of a trace or each hop.
    """

    def __init__(self, equipment: Equipment, below: Callable[[str, float], FloatArray]) -> None:
        self._equipment, self.below = equipment, lru_cache(maxsize=128)(below)

    def chance(self, names: Names, rate_mbps: float) -> FloatArray:
        """The chance that these links, as the equipment combines them, carry less than the rate."""
        links, is_sum = self._equipment.links, self._equipment.combine == "sum" and len(names) > 1
        if is_sum:  # a link with no rate table goes last, where its rate is exact and not in steps
            names = tuple(sorted(names, key=lambda name: (not links[name].rates, links[name].model_dump_json())))
        kinds = sorted({links[name].kind for name in names})
        groups = [tuple(name for name in names if links[name].kind == kind) for kind in kinds]
        chance = reduce(np.multiply, (self._together(group, rate_mbps) for group in groups))
        if not is_sum or len(groups) == 1:
            return chance
        stepped, exact = sorted(groups, key=lambda group: names.index(group[-1]))
        totals = {round(sum(rates), 6) for rates in product(*([0, *self._steps(name)] for name in stepped))}
        steps_mbps = [*sorted(total for total in totals if total < rate_mbps), rate_mbps]
        at_step = np.diff([self._together(stepped, step) for step in steps_mbps[1:]], axis=0, prepend=0)
        falls_short = (self._together(exact, round(rate_mbps - step, 6)) for step in steps_mbps[:-1])
        return np.minimum(chance, sum(map(np.multiply, at_step, falls_short)))

    def _together(self, names: Names, rate_mbps: float) -> FloatArray:
        """For links that fade together, the best of the ways in which the first can share the rate with the rest."""
        first, rest = names[0], names[1:]
        chance = self.below(first, self._equipment.links[first].required_snr_db(rate_mbps))
        if not rest:
            return chance
        chance = np.minimum(chance, self._together(rest, rate_mbps))
        for step_mbps, snr_db in self._steps(first).items() if self._equipment.combine == "sum" else ():
            if (left_mbps := round(rate_mbps - step_mbps, 6)) > 0:
                chance = np.minimum(chance, np.maximum(self.below(first, snr_db), self._together(rest, left_mbps)))
        return chance

    def _steps(self, name: str) -> dict[float, float]:
        return {mode.rate_mbps: mode.snr_db for mode in self._equipment.links[name].modes(math.inf, SHANNON_STEPS)}
