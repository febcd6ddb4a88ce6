"""The plain rules that choose among the feasible links."""

from collections.abc import Mapping
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from linksel.errors import InputError

# The quantity that each rule makes least, after multiplying by the sign.
_COSTS = {
    "least-energy": ("energy_j_per_bit", 1),
    "highest-snr": ("snr_db", -1),
    "highest-capacity": ("capacity_bps", -1),
}
RULES = tuple(_COSTS)


class Candidates(Protocol):
    """What a rule reads of a `Budget`."""

    @property
    def links(self) -> Mapping[str, Any]: ...

    @property
    def shape(self) -> tuple[int, ...]: ...


def require_rule(rule: str) -> str:
    if rule not in RULES:
        raise InputError(f"{rule} is not a rule; choose from {', '.join(RULES)}")
    return rule


def select(budget: Candidates, rule: str) -> NDArray[np.intp]:
    """The index of the link that a rule picks in each row; -1 where none is feasible. The first link wins a tie.

    A link whose weather is missing is never picked; `Budget.known` marks the rows that have no such link.
    """
    quantity, sign = _COSTS[require_rule(rule)]
    choice, least = np.full(budget.shape or 1, -1), np.full(budget.shape or 1, np.inf)
    any_feasible = np.logical_or.reduce([link.feasible for link in budget.links.values()])
    for index, (name, link) in enumerate(budget.links.items()):
        cost = sign * getattr(link, quantity) if len(budget.links) > 1 else np.zeros(np.shape(link.feasible))
        if rule == "least-energy" and np.any(link.feasible & np.isnan(cost)):
            raise InputError(f"the rule {rule} needs links.{name}.power_draw_w. State it, or choose another `rule`.")
        # The fastest link is a feasible one, except with `shannon_below_threshold`; there the paper picks it anyway.
        better = (any_feasible if quantity == "capacity_bps" else link.feasible) & (cost < least)
        choice, least = np.where(better, index, choice), np.where(better, cost, least)
    return choice
