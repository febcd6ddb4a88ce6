"""What a network's plan holds."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd

from linksel.planning import VERDICTS
from linksel.results import Result
from linksel.site import geojson_line

ENDS = ("lon_a", "lat_a", "lon_b", "lat_b")
CLEARANCE = ("least_fresnel_radii", "clearance_m", "at_m", "least_mast_m")
COLUMNS = (
    *("hop", "distance_m", "availability_pct", "at_least_pct", "at_most_pct", "verdict", "spare_db", "reason"),
    *("down_min_per_year", "worst_month_availability_pct", "best_case", "record_pct", "climate_pct", "standard_pct"),
    *("rate_mbps", "target_pct", "equipment", "links", "r001_mm_h", *ENDS),
    *("too_slow", "clearance", *CLEARANCE, "underground", "cheapest", "price"),
)
LEVEL_COLUMNS = ("hop", "rate_mbps", "target_pct", "verdict", "reason", "availability_pct", "at_least_pct", "spare_db")


def worst_first(rows: pd.DataFrame) -> pd.DataFrame:
    """By verdict, and then by the decibels to spare."""
    return rows.iloc[np.lexsort([rows["spare_db"].fillna(-np.inf), -rows["verdict"].map(VERDICTS.index)])]


@dataclass(frozen=True, eq=False, repr=False)
class NetworkPlan(Result):
    """The result of `plan_network`."""

    hops: pd.DataFrame
    """A row for each hop, in the table's order, with the columns `COLUMNS`. Its figures are those of the hop's
    worst service level, for the `links` that they count. `at_least_pct` and `at_most_pct` are the interval, and
    `clearance` is the state. From a catalogue, `price` is that of `cheapest`, or else of the nearest miss."""
    basis: Literal["record", "climate"]
    """Whether a weather record was used, or the climate alone."""
    notes: tuple[str, ...]
    """What was assumed."""
    files: tuple[Path, ...]
    """The table and the equipment files that were read."""
    synthetic: bool = False
    """Whether the weather is made up."""
    assumed: Mapping[str, float] = field(default_factory=dict)
    """The values that the user gave for what the record lacks."""
    levels: pd.DataFrame = field(default_factory=pd.DataFrame)
    """A row for each service level of each hop, with the columns `LEVEL_COLUMNS`."""
    has_terrain: bool = False
    """Whether elevation files were given."""

    view_name = "linksel.report.network:NetworkView"

    @property
    def worst_first(self) -> pd.DataFrame:
        """`hops` by verdict, and then by the decibels to spare."""
        return worst_first(self.hops)

    @property
    def flat(self) -> pd.DataFrame:
        """`hops` with the cheapest set as text, for a file."""
        return self.hops.assign(cheapest=[each and " + ".join(each.links) for each in self.hops["cheapest"]])

    def to_geojson(self) -> dict[str, Any]:
        """A line for each hop, with its figures as properties."""
        figures = self.flat.drop(columns=list(ENDS)).astype(object)
        lines, rows = self.hops[list(ENDS)].to_numpy().tolist(), figures.where(figures.notna(), None).to_dict("records")
        features = [
            {"type": "Feature", "geometry": geojson_line(*line), "properties": properties}
            for line, properties in zip(lines, rows, strict=True)
        ]
        return {"type": "FeatureCollection", "features": features}
