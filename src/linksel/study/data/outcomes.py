"""What choosing each link would have given in each row, and so what a selector's choices lose."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from linksel._core import FloatArray
from linksel.links import OUTAGE, RULES, Budget, Equipment, select


def link_labels(equipment: Equipment) -> tuple[str, ...]:
    return (*equipment.names, OUTAGE)


def rule_codes(budget: Budget, rule: str, equipment: Equipment) -> NDArray[np.intp]:
    """A rule's choices as indices into `link_labels`."""
    choices = select(budget, rule)
    return np.where(choices < 0, link_labels(equipment).index(equipment.fallback or OUTAGE), choices)


@dataclass(frozen=True, eq=False)
class LinkOutcomes:
    """Arrays have a column for each of `link_labels`, and hold 0 where that choice carries nothing."""

    equipment: Equipment
    rule: str
    """The rule that labels the rows."""
    choices: dict[str, NDArray[np.intp]]
    capacity_bps: FloatArray
    energy_j_per_bit: FloatArray

    @classmethod
    def of(cls, budget: Budget, equipment: Equipment) -> "LinkOutcomes":
        def where_up(quantity: str) -> FloatArray:
            return np.pad(np.where(budget.stack("feasible"), budget.stack(quantity), 0), [(0, 0), (0, 1)])

        choices = {rule: rule_codes(budget, rule, equipment) for rule in RULES}
        return cls(equipment, budget.rule, choices, where_up("capacity_bps"), where_up("energy_j_per_bit"))

    def losses(self, rows: NDArray[Any], choices: NDArray[Any], weights: FloatArray | None) -> dict[str, float]:
        """What `choices` in `rows` lose against the labelling rule. A gain in one row offsets no loss in another."""
        weight = np.ones(len(rows)) if weights is None else weights[rows]
        best = self.choices[self.rule][rows]
        capacity, best_capacity = self.capacity_bps[rows, choices], self.capacity_bps[rows, best]
        energy, best_energy = self.energy_j_per_bit[rows, choices], self.energy_j_per_bit[rows, best]
        is_down = capacity == 0

        def percent(part: NDArray[Any], whole: NDArray[Any] | float = 1.0) -> float:
            total = (weight * whole).sum()
            return float(100 * (weight * part).sum() / total) if total else 0.0

        return {
            "outage_pct": percent(is_down),
            "outage_caused_pct": percent(is_down & (best_capacity > 0)),
            "capacity_lost_pct": percent(np.maximum(best_capacity - capacity, 0), best_capacity),
            "energy_lost_pct": percent(np.maximum(energy - best_energy, 0), best_energy * ~is_down),
        }
