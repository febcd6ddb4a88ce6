"""Simulated link budgets in weather scenarios."""

from typing import Any

import numpy as np
import pandas as pd
from pydantic import Field

from linksel.links import SCENARIOS, Budget, budget_columns, draw_links, feature_groups, link_budget
from linksel.quantities import QUANTITY
from linksel.study.data.dataset import Dataset
from linksel.study.data.outcomes import LinkOutcomes, link_labels
from linksel.study.sources.base import EquippedSource

MAX_ROWS = 1_000_000  # a study holds several copies of their forty columns


class LinkSource(EquippedSource):
    rows: int = Field(5000, ge=20, le=MAX_ROWS)
    max_rows: int = Field(MAX_ROWS, ge=100)
    distance_m: float | tuple[float, float] = (10, 4000)
    scenarios: dict[str, dict[str, Any]] = {}
    """Ranges that replace those of a built-in scenario, or define a further one."""
    estimation_error_db: float = Field(0, ge=0, le=30)
    """The standard deviation of the error in each link's measured level. The labels stay true."""
    moved_m: float = Field(0, ge=0, le=10_000)
    """The standard deviation of the change in distance between the readings and the use of the chosen link."""

    def load(self, seed: int) -> Dataset:
        equipment, rows = self.changed_equipment(), min(self.rows, self.max_rows)
        scenarios = {
            name: {**SCENARIOS.get(name, {}), **self.scenarios.get(name, {})}
            for name in {**SCENARIOS, **self.scenarios}
        }
        draw = draw_links(
            rows, equipment=equipment, seed=seed, rule=self.rule, distance_m=self.distance_m, scenarios=scenarios
        )
        frame, labels = draw.table.drop(columns=["scenario", "link"]), link_labels(equipment)
        if self.estimation_error_db or self.moved_m:
            frame = self._as_read(frame, draw.budget, seed)
        by_link = {name: [column for column in frame if column.startswith(f"{name}_")] for name in equipment.names}
        label = f"the fallback, {equipment.fallback}" if equipment.fallback else "outage"
        notes = [f"No link is feasible in {draw.outage_rows:,} rows, which are labelled {label}."]
        if equipment.label_noise:
            notes.append(f"The labels carry noise (sigma {equipment.label_noise:g}), so even the rule misses a few.")
        if rows < self.rows:
            notes.append(f"Only {rows:,} of the {self.rows:,} rows were drawn, since max_rows is {self.max_rows:,}.")
        return Dataset(
            f"{rows:,} simulated rows of {frame.shape[1]} features, labelled by the {self.rule} rule",
            frame,
            labels,
            pd.Index(labels).get_indexer(draw.table["link"]),
            tags=draw.table[["scenario"]],
            column_groups=by_link | feature_groups(frame),
            links=LinkOutcomes.of(draw.budget, equipment),
            notes=(*filter(None, [equipment.description and f"Equipment: {equipment.description}."]), *notes),
        )

    def _as_read(self, frame: pd.DataFrame, true: Budget, seed: int) -> pd.DataFrame:
        """The features as a terminal saw them: a moment earlier, and through its estimator."""
        rng = np.random.default_rng([seed, 1])
        distance_m = np.clip(frame["distance_m"] + rng.normal(0, self.moved_m, len(frame)), *QUANTITY["distance_m"][:2])
        errors_db = {
            name: link.losses_db.get("shadowing", 0) + rng.normal(0, self.estimation_error_db, len(frame))
            for name, link in true.links.items()
        }
        read = link_budget(distance_m.to_numpy(), true.weather, equipment=true.equipment, shadowing_db=errors_db)
        return frame.assign(distance_m=distance_m, **budget_columns(read, true.equipment))[list(frame)]
