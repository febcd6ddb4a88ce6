"""What a check holds, and how it shows itself."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from linksel._display import percent_in_words, rate_in_words, span_in_words, time_in_words
from linksel.links import Equipment, Hop
from linksel.planning import ModeAvailability
from linksel.results import Result
from linksel.traces import LOWEST_MARGIN_SHOWN_DB, Trace

if TYPE_CHECKING:
    from matplotlib.axes import Axes

TOLERANCE_DB = 3.0
"""Data sheets, meters and alignment put a sound hop this far from its budget."""
SUSPECT_DB = 25.0
MAX_OUTAGES_LISTED = 10_000


@dataclass(frozen=True, eq=False)
class LinkCheck:
    """One link's log beside its budget."""

    availability_pct: float
    """The share of the logged time with the required rate. A lost signal is down; a lost poll is left out."""
    availability_at_most_pct: float | None
    """In a log of extremes, the same by each interval's highest level."""
    predicted_availability_pct: float | None
    """By the budget, in the recorded weather of the logged time."""
    compared_availability_pct: float | None
    """What was measured in the time that the weather covers."""
    planned_level_dbm: float
    """The budget's received level in clear air."""
    clear_air_level_dbm: float
    """The measured one, brought to the planned transmit power."""
    clear_air_gap_db: float
    """The planned level less the measured."""
    latest_gap_db: float
    """The same in the last 24 hours of clear air."""
    power_gap_db: float
    """The planned transmit power less the highest that was logged, if that is lower."""
    drift_db: float | None
    """The change in the clear-air level from the log's first days to its last; None under three days."""
    hours: float
    """The time for which the level is known."""
    lost_signal_min: float
    """The blanks that lie beside a deep fade."""
    lost_poll_min: float
    """The other blanks and the gaps."""
    modes: tuple[ModeAvailability, ...] = field(repr=False)
    """The measured fade margin and availability of each modulation."""
    fades: pd.DataFrame = field(repr=False)
    """For each `depth_db` below clear air: `measured_pct` and `predicted_pct` of the time, and the fades' lengths."""


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Check(Result):
    """The result of `check`."""

    hop: Hop
    """As planned, with the links that the log has."""
    start: pd.Timestamp
    """When the log begins."""
    end: pd.Timestamp
    """When it ends."""
    hours: float
    """The time for which some level is known."""
    availability_pct: float | None
    """Of those links together."""
    links: Mapping[str, LinkCheck]
    """Each link's figures, by name."""
    outages: pd.DataFrame
    """Each link's outages: `start`, `duration_min`, `depth_db` and, with weather, the likely `cause`."""
    calibrated: Equipment
    """The equipment with each link's losses set to give its measured clear-air level."""
    notes: tuple[str, ...]
    """What was assumed."""
    trace: Trace
    """The SNRs as they were received."""

    def headline(self) -> str:
        return " ".join(_level_in_words(name, link) for name, link in self.links.items())

    def answer(self) -> list[str]:
        """The conclusion as paragraphs; the first is the headline."""
        rate = rate_in_words(1e6 * self.hop.equipment.min_rate_mbps)
        paragraphs = [self.headline(), *(self._availability_in_words(name, rate) for name in self.links)]
        if len(self.links) > 1 and self.availability_pct is not None:
            paragraphs.append(
                f"Together the links carried at least {rate} for {percent_in_words(self.availability_pct)} of the time."
            )
        if self.hours < 360 * 24:
            paragraphs.append(
                f"The log covers {span_in_words(self.hours)}, so these are not yearly figures. For those, plan with "
                "the calibrated equipment on a long weather record."
            )
        return paragraphs

    def to_frame(self) -> pd.DataFrame:
        """Each link's level and availability."""
        rows = [
            {
                "Link": name,
                "Planned level (dBm)": round(link.planned_level_dbm, 1),
                "Clear-air level (dBm)": round(link.clear_air_level_dbm, 1),
                "Shortfall (dB)": round(link.clear_air_gap_db, 1),
                "Drift (dB)": np.nan if link.drift_db is None else round(link.drift_db, 1),
                "Availability (%)": link.availability_pct,
                "Predicted (%)": np.nan if link.predicted_availability_pct is None else link.predicted_availability_pct,
                "Outages": int((self.outages["link"] == name).sum()),
                "Lost polls (min)": round(link.lost_poll_min),
            }
            for name, link in self.links.items()
        ]
        return pd.DataFrame(rows).dropna(axis=1, how="all")

    def draw(self, axes: "Axes") -> None:
        from linksel._display.figures import INK, colours, legend_above, lowest_over_time, time_axis

        lines = []
        for name, colour in colours(self.links).items():
            margin_db = np.maximum(self.trace.margin_db(name), LOWEST_MARGIN_SHOWN_DB)
            lines += axes.plot(*lowest_over_time(self.trace.start_s, margin_db), color=colour, linewidth=0.8)
        axes.axhline(0, color=INK, linewidth=0.8)
        axes.set_ylabel(f"Margin (dB, cut at {LOWEST_MARGIN_SHOWN_DB})")
        legend_above(axes, lines, self.links)
        time_axis(axes)

    def summary(self) -> dict[str, Any]:
        """As in `results.json`, which lists the 10,000 longest outages at most."""
        shown = {name: value for name, value in vars(self).items() if name not in ("hop", "trace")}
        return shown | {
            "distance_m": self.hop.distance_m,
            "rate_mbps": self.hop.equipment.min_rate_mbps,
            "outages": self.outages.nlargest(MAX_OUTAGES_LISTED, "duration_min").sort_index(),
            "calibrated": self.calibrated.model_dump(exclude_defaults=True),
        }

    def _availability_in_words(self, name: str, rate: str) -> str:
        link, outages = self.links[name], self.outages[self.outages["link"] == name]
        text = f"{name} carried at least {rate} for {percent_in_words(link.availability_pct)} of the logged time"
        if link.availability_at_most_pct is not None:
            text += f" by its lowest levels, and {percent_in_words(link.availability_at_most_pct)} by its highest"
        if len(outages):
            text += f", and was down for {time_in_words(outages['duration_min'].sum())}"
            if len(by_cause := outages.groupby("cause")["duration_min"].sum()):
                text += {"no record": "", "unexplained": "; the recorded weather does not explain most of it"}.get(
                    cause := by_cause.idxmax(), f"; the main cause was {cause}"
                )
        if link.predicted_availability_pct is not None:
            text += f". The budget predicts {percent_in_words(link.predicted_availability_pct)} for that weather"
            if abs(link.availability_pct - (link.compared_availability_pct or 0)) > 1e-3:
                text += f", in which {percent_in_words(link.compared_availability_pct)} was measured"
        if link.lost_poll_min > 0.1 * outages["duration_min"].sum():
            least_pct = link.availability_pct * 60 * link.hours / (60 * link.hours + link.lost_poll_min)
            text += f". Its level is unknown for {time_in_words(link.lost_poll_min)}"
            text += f"; if it was down then, its availability was {percent_in_words(least_pct)}"
        return text + "."


def _level_in_words(name: str, link: LinkCheck) -> str:
    has_fallen = link.latest_gap_db > max(link.clear_air_gap_db, 0) + TOLERANCE_DB / 2
    gap_db = link.latest_gap_db if has_fallen else link.clear_air_gap_db
    text = f"In clear air, {name} is {'now ' if has_fallen else ''}{abs(gap_db):.1f} dB "
    text += f"{'below' if gap_db > 0 else 'above'} its planned level"
    if abs(gap_db) < 0.05:
        text = f"In clear air, {name} is at its planned level."
    elif abs(gap_db) <= TOLERANCE_DB:
        text += f", within the usual tolerance of {TOLERANCE_DB:g} dB."
    elif gap_db < 0:
        text += ": check the equipment's figures and the hop's length."
    elif gap_db > SUSPECT_DB:
        text += ": check the level's unit, the equipment's figures and the hop's length, and then the alignment."
    else:
        text += ": look for a misaligned antenna, an obstruction or a bad feeder."
    if link.drift_db is not None and abs(link.drift_db) >= TOLERANCE_DB / 2:
        text += f" It has {'risen' if link.drift_db > 0 else 'fallen'} by {abs(link.drift_db):.1f} dB during the log."
    if link.power_gap_db > TOLERANCE_DB:
        text += (
            f" That is at the planned power; its transmitter always stayed {link.power_gap_db:g} dB or more below it."
        )
    return text
