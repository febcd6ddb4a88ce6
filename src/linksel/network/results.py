"""What a network's plan holds."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd

from linksel.planning import VERDICTS
from linksel.results import Result

ENDS = ("lon_a", "lat_a", "lon_b", "lat_b")
COLUMNS = (
    *("hop", "distance_m", "availability_pct", "at_least_pct", "at_most_pct", "verdict", "spare_db", "reason"),
    *("down_min_per_year", "worst_month_availability_pct", "best_case", "record_pct", "climate_pct", "standard_pct"),
    *("rate_mbps", "target_pct", "equipment", "links", "r001_mm_h", *ENDS),
)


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
    synthetic: bool = False
    """Whether the weather is made up."""
    assumed: Mapping[str, float] = field(default_factory=dict)
    """The values that the user gave for what the record lacks."""

    view_name = "linksel.report.network:NetworkView"

    @property
    def worst_first(self) -> pd.DataFrame:
        """`hops` by verdict, and then by the decibels to spare."""
        rank = -self.hops["verdict"].map(VERDICTS.index)
        return self.hops.iloc[np.lexsort([self.hops["spare_db"].fillna(-np.inf), rank])]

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
