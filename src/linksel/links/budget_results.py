"""What a link budget holds."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from linksel._core import FloatArray
from linksel.links.equipment import Equipment
from linksel.links.rules import select
from linksel.results import Result, indexed_like


@dataclass(frozen=True)
class LinkBudget:
    """One link's figures: scalars for one weather, otherwise arrays of one shape. NaN where its weather is missing."""

    losses_db: Mapping[str, FloatArray]
    """Each loss by its name, such as `rain` or `wet`, with the allowances for fast fades."""
    gain_db: float
    """Of both antennas."""
    rx_power_dbm: FloatArray
    """The received level."""
    snr_db: FloatArray
    """The signal over the noise, any interference and any error of the hardware."""
    margin_db: FloatArray
    """The further loss that the link can bear at the required rate; minus infinity if it cannot reach that rate."""
    capacity_bps: FloatArray
    """The rate that the link carries."""
    energy_j_per_bit: FloatArray
    """Power over capacity, the capacity being taken as at least 1 bit/s."""
    feasible: NDArray[np.bool_]
    """Whether the link carries the required rate."""


@dataclass(frozen=True, repr=False)
class Budget(Result):
    """The result of `link_budget`."""

    links: Mapping[str, LinkBudget]
    """The budget of every link, by name."""
    rule: str
    equipment: Equipment
    distance_m: Any = None
    weather: Mapping[str, FloatArray] = field(default_factory=dict)
    """The weather that was used, with its defaults."""

    view_name = "linksel.report.links:BudgetView"

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(self.links)

    @property
    def shape(self) -> tuple[int, ...]:
        return np.shape(self._first_snr_db)

    @property
    def selected(self) -> Any:
        """The name of the link that the rule picks, or None in an outage; an array of those for many rows."""
        names = np.array([*self.links, None], dtype=object)[select(self, self.rule)].reshape(self.shape)[()]
        return indexed_like(names, self._first_snr_db)

    @property
    def known(self) -> NDArray[np.bool_]:
        """The rows in which every link has the weather that it needs."""
        return indexed_like(~np.isnan(self.stack("snr_db")).any(axis=-1), self._first_snr_db)

    @property
    def capacity_bps(self) -> FloatArray:
        """What the hop carries: the selected link's rate, or the sum if the equipment adds them; 0 in an outage."""
        rates_bps = np.nan_to_num(self.stack("capacity_bps"))
        if self.equipment.combine == "sum":
            carried_bps = rates_bps.sum(axis=-1)
            carried_bps *= carried_bps >= 1e6 * self.equipment.min_rate_mbps
        else:
            choice = select(self, self.rule)
            carried_bps = np.take_along_axis(rates_bps, choice[..., None], -1)[..., 0] * (choice >= 0)
        return indexed_like(carried_bps.reshape(self.shape)[()], self._first_snr_db)

    def stack(self, quantity: str) -> NDArray[Any]:
        """One field of `LinkBudget` as an array of (rows, links)."""
        return np.stack([np.atleast_1d(getattr(link, quantity)) for link in self.links.values()], axis=-1)

    def items(self) -> list[list[Any]]:
        """For one weather, the rows of the itemised table: a heading, then a figure for each link."""
        return cast("Any", self.view).rows()

    @property
    def _first_snr_db(self) -> Any:
        return next(iter(self.links.values())).snr_db
