"""Published figures beside ours. They reach this table and nothing else."""

from collections.abc import Mapping, Sequence
from typing import Self

import numpy as np
import pandas as pd
from pydantic import model_validator

from linksel.study.conclusions.findings import Finding, TableExhibit
from linksel.study.settings.base import StudySettings

INDEPENDENT, FITTED, PAPERS_FEATURES = "independent", "fitted", "paper's features"


class Published(StudySettings):
    """One published table. The figure of `experiment` named "row/column" stands beside each value."""

    source: str
    experiment: str
    columns: list[str]
    rows: dict[str, list[float]]
    note: str = ""
    """What is known about any miss."""
    tolerance: float | None = None
    """Met if ours is within this of the published value."""
    below: float | None = None
    """For p-values: met if ours falls on the same side of this. With neither key, the figure is not judged."""
    fitted: bool | list[str] = False
    """Whether a constant was fitted to these figures; or the parts of the names of the rows for which one was."""
    papers_features: bool | list[str] = False
    """The same for figures that are worked out on the features that the paper chose, and not on our own choice."""

    @model_validator(mode="after")
    def _rectangular(self) -> Self:
        for name, values in self.rows.items():
            if len(values) != len(self.columns):
                raise ValueError(f"the row {name!r} has {len(values)} values for {len(self.columns)} columns")
        return self

    def evidence(self, row: str) -> str:
        for kind, rows in ((FITTED, self.fitted), (PAPERS_FEATURES, self.papers_features)):
            if rows is True or any(part in row for part in rows or ()):
                return kind
        return INDEPENDENT

    def verdict(self, published: float, ours: float) -> str:
        if np.isnan(ours):
            return "not run"
        if self.tolerance is not None:
            return "met" if round(abs(ours - published), 12) <= self.tolerance else "missed"
        if self.below is not None:
            return "met" if (ours < self.below) == (published < self.below) else "missed"
        return "not judged"


def reproduce(published: Sequence[Published], figures: Mapping[str, Mapping[str, float]]) -> Finding:
    rows = []
    for source in published:
        for row, values in source.rows.items():
            for column, value in zip(source.columns, values, strict=True):
                ours = figures.get(source.experiment, {}).get(f"{row}/{column}", np.nan)
                verdict = source.verdict(value, ours)
                rows.append(
                    (
                        source.source,
                        f"{row}/{column}",
                        value,
                        ours,
                        ours - value,
                        source.tolerance,
                        verdict,
                        source.evidence(row),
                    )
                )
    table = pd.DataFrame(
        rows, columns=["source", "figure", "published", "ours", "difference", "tolerance", "verdict", "evidence"]
    )
    tally = pd.crosstab([table["source"], table["evidence"]], table["verdict"]).reindex(
        table["source"].unique(), level=0
    )
    misses = TableExhibit("misses", "Every miss.", table[table["verdict"] == "missed"].drop(columns="verdict"))
    return Finding(
        [
            _count(table),
            TableExhibit("summary", "Published figures met and missed, by source.", tally.reset_index()),
            *dict.fromkeys(source.note for source in published if source.note),
            *([misses] if len(misses.frame) else []),
            TableExhibit("all", "Every published figure beside ours.", table, folded=True),
        ],
    )


def _count(table: pd.DataFrame) -> str:
    """The independent figures come first, since only they test anything."""
    judged = table[table["verdict"].isin(["met", "missed"])]
    is_met = (judged["verdict"] == "met").groupby(judged["evidence"])
    met, total = is_met.sum(), is_met.size()
    others = {
        FITTED: "that a constant was fitted to",
        PAPERS_FEATURES: "that rest on the paper's own choice of features",
    }
    text = f"Of {total.get(INDEPENDENT, 0)} independent published figures, {met.get(INDEPENDENT, 0)} are met."
    text += "".join(f" So are {met[kind]} of {total[kind]} {words}." for kind, words in others.items() if kind in total)
    return f"{text} The report lists them."
