"""What a network's plan holds."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import pandas as pd

from linksel.planning import VERDICTS, rounded
from linksel.results import Result

if TYPE_CHECKING:
    from matplotlib.axes import Axes

ENDS = ("lon_a", "lat_a", "lon_b", "lat_b")
COLUMNS = (
    *("hop", "distance_m", "availability_pct", "at_least_pct", "at_most_pct", "verdict", "spare_db", "reason"),
    *("down_min_per_year", "worst_month_availability_pct", "best_case", "record_pct", "climate_pct", "standard_pct"),
    *("rate_mbps", "target_pct", "equipment", "links", "r001_mm_h", *ENDS),
)
DRAWN_AS_LINES = 2000


@dataclass(frozen=True, eq=False, repr=False)
class NetworkPlan(Result):
    """The result of `plan_network`."""

    hops: pd.DataFrame
    """A row for each hop, in the table's order, with the columns `COLUMNS`. Its figures are those of a plan's
    service level, for the `links` that they count. `at_least_pct` and `at_most_pct` are the interval."""
    basis: Literal["record", "climate"]
    """Whether a weather record was used, or the climate alone."""
    notes: tuple[str, ...]
    """What was assumed."""
    files: tuple[Path, ...]
    """The table and the equipment files that were read."""

    @property
    def worst_first(self) -> pd.DataFrame:
        """`hops` by verdict, and then by the decibels to spare."""
        rank = -self.hops["verdict"].map(VERDICTS.index)
        return self.hops.iloc[np.lexsort([self.hops["spare_db"].fillna(-np.inf), rank])]

    def headline(self) -> str:
        counts, worst = self.hops["verdict"].value_counts(), self.worst_first.iloc[0]
        text = "".join(f"{note} " for note in self.notes if note.startswith(("SYNTHETIC", "ASSUMING")))
        text += f"Hops that meet their target: {counts.get('meets', 0):,} of {len(self.hops):,}. "
        text += f"Unproven: {counts.get('unproven', 0):,}. Missing it: {counts.get('misses', 0):,}."
        if np.isnan(spare_db := np.floor(worst["spare_db"] * 10) / 10):
            return text
        side = "short" if spare_db < 0 else "to spare"
        return f"{text} The worst is {worst['hop']} ({worst['verdict']}), {abs(spare_db):.1f} dB {side}."

    def to_frame(self) -> pd.DataFrame:
        """Each hop's verdict, the worst first."""
        hops = self.worst_first
        columns = {
            "Hop": hops["hop"],
            "Verdict": hops["verdict"],
            "Spare (dB)": np.floor(hops["spare_db"] * 10) / 10,
            "Length (m)": hops["distance_m"].round(),
            "Rate (Mbit/s)": hops["rate_mbps"],
            "Target": hops["target_pct"].map("{:.10g}%".format),
            "Availability (%)": hops["availability_pct"],
            "At least (%)": hops["at_least_pct"],
            "Worst month (%)": hops["worst_month_availability_pct"],
            "By P.530 (%)": hops["standard_pct"],
            "Down (min a year)": hops["down_min_per_year"].map(rounded, na_action="ignore"),
            "Links": hops["links"] + np.where(hops["best_case"], " (at best)", ""),
            "Reason": hops["reason"],
        }
        return pd.DataFrame(columns).reset_index(drop=True)

    def draw(self, axes: "Axes") -> None:
        from matplotlib.collections import LineCollection

        from linksel._display.figures import BLUE, ORANGE, RED, legend_above

        handles = []
        for verdict, colour, marker in zip(VERDICTS, (BLUE, ORANGE, RED), "o^X", strict=True):
            lines = self.hops.loc[self.hops["verdict"] == verdict, list(ENDS)].to_numpy().reshape(-1, 2, 2)
            is_image = len(self.hops) > DRAWN_AS_LINES
            axes.add_collection(LineCollection(list(lines), colors=colour, linewidths=1.2, rasterized=is_image))
            handles += axes.plot(*lines.mean(axis=1).T, marker, color=colour, markersize=4, rasterized=is_image)
        axes.set_aspect(1 / max(np.cos(np.radians(self.hops["lat_a"].mean())), 0.1), adjustable="datalim")
        axes.ticklabel_format(useOffset=False)
        axes.set(xlabel="Longitude (°E)", ylabel="Latitude (°N)")
        legend_above(axes, handles, [verdict.capitalize() for verdict in VERDICTS])

    def to_geojson(self) -> dict[str, Any]:
        """A line for each hop, with its figures as properties."""
        ends = self.hops[list(ENDS)].to_numpy(copy=True).reshape(-1, 2, 2)
        ends[..., 0] = np.unwrap(ends[..., 0], period=360)  # or a hop across the date line would circle the globe
        lines = ends.tolist()
        figures = self.hops.drop(columns=list(ENDS)).astype(object)
        features = [
            {"type": "Feature", "geometry": {"type": "LineString", "coordinates": line}, "properties": properties}
            for line, properties in zip(lines, figures.where(figures.notna(), None).to_dict("records"), strict=True)
        ]
        return {"type": "FeatureCollection", "features": features}

    def summary(self) -> dict[str, Any]:
        """As in `results.json`."""
        interval_pct = self.hops[["at_least_pct", "at_most_pct"]].to_numpy().tolist()
        return {
            "basis": self.basis,
            "hops": self.hops.assign(availability_interval_pct=interval_pct),
            "notes": self.notes,
        }
