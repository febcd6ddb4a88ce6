"""What a link budget holds, and how it shows itself."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from linksel._core import FloatArray
from linksel._display import rate_in_words
from linksel.links.equipment import OUTAGE, Equipment
from linksel.links.rules import select
from linksel.results import Result, index_of, indexed_like

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

LOSS_NAMES = {
    "free_space": "Free-space loss",
    "geometric": "Beam spreading",
    "gas": "Gases",
    "wet": "Wet antennas or windows",
    "fog": "Fog and haze",
    "fading": "Allowance for multipath",
    "pointing": "Allowance for sway",
    "turbulence": "Allowance for scintillation",
    "other": "Other losses",
}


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
    """The signal-to-noise ratio."""
    margin_db: FloatArray
    """Above the SNR that the required rate needs; minus infinity if the link cannot reach that rate."""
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

    def headline(self) -> str:
        if self.shape:
            counts = np.bincount(select(self, self.rule).ravel() + 1, minlength=len(self.links) + 1)
            shares = [
                f"{name} in {count:,}" for name, count in zip([OUTAGE, *self.links], counts, strict=True) if count
            ]
            return f"Of {counts.sum():,} rows, the rule {self.rule} gives {', '.join(shares) or 'nothing'}."
        if self.equipment.combine == "sum" and self.capacity_bps:
            return f"Together the links carry {rate_in_words(float(self.capacity_bps))}."
        return f"Selected by {self.rule}: {self.selected}" if self.selected else "Outage: no link is feasible."

    def items(self) -> list[list[Any]]:
        """For one weather, the rows of the itemised table: a heading, then a figure for each link."""
        links = list(self.links.values())
        terms = dict.fromkeys(term for link in links for term in link.losses_db)
        rate = rate_in_words(1e6 * self.equipment.min_rate_mbps)
        return [
            ["Transmit power (dBm)", *(self.equipment.links[name].tx_power_dbm for name in self.links)],
            ["Antenna gains (dB)", *(link.gain_db for link in links)],
            *(
                [f"{LOSS_NAMES.get(term, term.capitalize())} (dB)", *(link.losses_db.get(term) for link in links)]
                for term in sorted(terms, key=lambda term: (term not in ("free_space", "geometric"), term == "other"))
            ),
            ["Received level (dBm)", *(link.rx_power_dbm for link in links)],
            ["SNR (dB)", *(link.snr_db for link in links)],
            [f"Margin at {rate} (dB)", *(link.margin_db for link in links)],
            ["Capacity (Mbit/s)", *(link.capacity_bps / 1e6 for link in links)],
            ["Energy (nJ/bit)", *(link.energy_j_per_bit * 1e9 if link.capacity_bps else None for link in links)],
        ]

    def to_frame(self) -> "pd.DataFrame":
        """For one weather, the itemised budget. For many, each link's margin and rate in each row."""
        import pandas as pd

        if not self.shape:
            return pd.DataFrame(self.items(), columns=["Item", *self.links])
        columns: dict[str, Any] = {"Selected": self.selected}
        for name, link in self.links.items():
            columns[f"{name} level (dBm)"], columns[f"{name} margin (dB)"] = link.rx_power_dbm, link.margin_db
            columns[f"{name} rate (Mbit/s)"] = link.capacity_bps / 1e6
        flat = {heading: np.ravel(values) for heading, values in columns.items()}
        return pd.DataFrame(flat, index=index_of([self._first_snr_db]))

    def draw(self, axes: "Axes") -> None:
        from linksel._display.figures import INK, colours, legend_above

        colour, margins_db = colours(self.links), self.stack("margin_db").reshape(-1, len(self.links)).T
        margins_db = np.where(np.isfinite(margins_db), margins_db, np.nan)
        if not self.shape:
            axes.bar(self.names, margins_db[:, 0], color=list(colour.values()))
        else:
            along, label = index_of([self._first_snr_db]), "Row"
            if (
                len(self.shape) == 1
                and np.shape(self.distance_m) == self.shape
                and (np.diff(self.distance_m) > 0).all()
            ):
                along, label = self.distance_m, "Distance (m)"
            along = np.arange(margins_db.shape[1]) if along is None else along
            lines = [
                axes.plot(along, own, color=colour[name])[0] for name, own in zip(self.links, margins_db, strict=True)
            ]
            legend_above(axes, lines, self.names)
            axes.set_xlabel(label)
        axes.axhline(0, color=INK, linewidth=0.8)
        axes.set(ylabel="Margin (dB)", ylim=(max(axes.get_ylim()[0], -60), None))

    @property
    def _first_snr_db(self) -> Any:
        return next(iter(self.links.values())).snr_db
