"""How a link budget is shown."""

from typing import TYPE_CHECKING, Any

import numpy as np

from linksel._display import Table, rate_in_words
from linksel._display.figures import INK, colours, legend_above
from linksel.links import OUTAGE, Budget, select
from linksel.results import View, index_of

if TYPE_CHECKING:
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


class BudgetView(View[Budget]):
    def headline(self) -> str:
        result = self.result
        if result.shape:
            counts = np.bincount(select(result, result.rule).ravel() + 1, minlength=len(result.links) + 1)
            shares = [
                f"{name} in {count:,}" for name, count in zip([OUTAGE, *result.links], counts, strict=True) if count
            ]
            return f"Of {counts.sum():,} rows, the rule {result.rule} gives {', '.join(shares) or 'nothing'}."
        if result.equipment.combine == "sum" and result.capacity_bps:
            return f"Together the links carry {rate_in_words(float(result.capacity_bps))}."
        return f"Selected by {result.rule}: {result.selected}" if result.selected else "Outage: no link is feasible."

    def table(self) -> Table:
        """For one weather, the itemised budget. For many, each link's margin and rate in each row."""
        import pandas as pd

        result = self.result
        if not result.shape:
            return Table("table", "", pd.DataFrame(self.rows(), columns=["Item", *result.links]))
        columns: dict[str, Any] = {"Selected": result.selected}
        for name, link in result.links.items():
            columns[f"{name} level (dBm)"], columns[f"{name} margin (dB)"] = link.rx_power_dbm, link.margin_db
            columns[f"{name} rate (Mbit/s)"] = link.capacity_bps / 1e6
        flat = {heading: np.ravel(values) for heading, values in columns.items()}
        return Table("table", "", pd.DataFrame(flat, index=self._index()))

    def draw(self, axes: "Axes") -> None:
        result = self.result
        colour, margins_db = colours(result.links), result.stack("margin_db").reshape(-1, len(result.links)).T
        margins_db = np.where(np.isfinite(margins_db), margins_db, np.nan)
        if not result.shape:
            axes.bar(result.names, margins_db[:, 0], color=list(colour.values()))
        else:
            along, label = self._index(), "Row"
            if (
                len(result.shape) == 1
                and np.shape(result.distance_m) == result.shape
                and (np.diff(result.distance_m) > 0).all()
            ):
                along, label = result.distance_m, "Distance (m)"
            along = np.arange(margins_db.shape[1]) if along is None else along
            lines = [
                axes.plot(along, own, color=colour[name])[0] for name, own in zip(result.links, margins_db, strict=True)
            ]
            legend_above(axes, lines, result.names)
            axes.set_xlabel(label)
        axes.axhline(0, color=INK, linewidth=0.8)
        axes.set(ylabel="Margin (dB)", ylim=(max(axes.get_ylim()[0], -60), None))

    def rows(self) -> list[list[Any]]:
        """The itemised table of one weather, without the wait for pandas."""
        links, rate = self.result.links.values(), rate_in_words(1e6 * self.result.equipment.min_rate_mbps)
        return [
            *power_rows(self.result),
            ["SNR (dB)", *(link.snr_db for link in links)],
            [f"Margin at {rate} (dB)", *(link.margin_db for link in links)],
            ["Capacity (Mbit/s)", *(link.capacity_bps / 1e6 for link in links)],
            ["Energy (nJ/bit)", *(link.energy_j_per_bit * 1e9 if link.capacity_bps else None for link in links)],
        ]

    def _index(self) -> Any:
        return index_of(link.snr_db for link in self.result.links.values())


def power_rows(budget: Budget, with_zeros: bool = True) -> list[list[Any]]:
    """From the transmit power to the received level: a heading, then a figure for each link."""
    links = budget.links.values()
    terms = dict.fromkeys(term for link in links for term in link.losses_db)
    gains_and_losses: list[list[Any]] = [
        ["Antenna gains (dB)", *(link.gain_db for link in links)],
        *(
            [f"{LOSS_NAMES.get(term, term.capitalize())} (dB)", *(link.losses_db.get(term) for link in links)]
            for term in sorted(terms, key=lambda term: (term not in ("free_space", "geometric"), term == "other"))
        ),
    ]
    return [
        ["Transmit power (dBm)", *(budget.equipment.links[name].tx_power_dbm for name in budget.links)],
        *(row for row in gains_and_losses if with_zeros or any(row[1:])),
        ["Received level (dBm)", *(link.rx_power_dbm for link in links)],
    ]
