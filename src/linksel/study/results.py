"""What a study returns."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from linksel._core import PathLike
from linksel.results import Result
from linksel.study.conclusions.findings import Finding
from linksel.study.execution.keys import versions
from linksel.study.execution.runner import FitCounts
from linksel.study.execution.trials import ScoredTrial
from linksel.study.settings.definition import Study


class Paragraphs(list[str]):
    """A study's `answer` is a list. Calling it works too, so that `answer()` is the same on every result."""

    def __call__(self) -> list[str]:
        return list(self)


@dataclass(frozen=True, repr=False)
class ExperimentResult(Result):
    """One section of a study's report."""

    title: str
    finding: Finding
    """Its sentences, tables and figures, in reading order."""
    scores: Sequence[Mapping[str, Any]]
    """One mapping for each feature space, model and variant."""
    figures: Mapping[str, float]
    """Every number by name: `[variant/]features/model/score`, and the experiment's own."""

    view_name = "linksel.report.study:ExperimentView"

    @classmethod
    def of(cls, title: str, finding: Finding, scored: Sequence[ScoredTrial]) -> "ExperimentResult":
        figures = {
            "/".join(filter(None, [score.variant, score.features, score.model, name])): value
            for score in scored
            for name, value in score.scores.items()
        }
        return cls(title, finding, [score.row() for score in scored], figures | dict(finding.figures))

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        """Each table by name, with column names for programs and scores from 0 to 1."""
        return self.finding.tables


@dataclass(frozen=True, repr=False)
class StudyResult(Result):
    """The outcome of `run_study`. Its table and its figure are those of the main comparison."""

    study: Study
    """The settings that were run."""
    answer: Paragraphs = field()
    """The conclusion, in plain words."""
    experiments: Mapping[str, ExperimentResult]
    """Each experiment's result, by its name or else its kind."""
    quick: bool
    fits: FitCounts
    inputs: Sequence[PathLike]
    """The files that were read."""

    view_name = "linksel.report.study:StudyView"

    @property
    def scores(self) -> pd.DataFrame:
        """One row for each experiment, feature space, model and variant."""
        return pd.DataFrame(self.score_rows())

    @property
    def main_comparison(self) -> ExperimentResult | None:
        """The first comparison that ran, which is the one that the answer speaks of."""
        names = (each.key for each in self.study.experiments if each.kind == "comparison")
        return next((self.experiments[name] for name in names if name in self.experiments), None)

    def record(self) -> dict[str, Any]:
        """The summary, with every table and all that is needed to run the study again."""
        experiments = {
            name: {"title": result.title, "figures": result.finding.figures, "tables": result.tables}
            for name, result in self.experiments.items()
        }
        study = _described(self.study.model_dump(exclude={"published"}))
        return self.summary() | {
            "study": study,
            "seed": self.study.seed,
            "versions": versions(),
            "experiments": experiments,
        }

    def score_rows(self) -> list[dict[str, Any]]:
        return [{"experiment": name, **row} for name, result in self.experiments.items() for row in result.scores]


def _described(settings: Any) -> Any:
    """Settings in which a data frame is named, not copied."""
    if isinstance(settings, dict):
        return {key: _described(value) for key, value in settings.items()}
    if isinstance(settings, pd.DataFrame):
        return settings.attrs.get("files") or f"a data frame of {len(settings)} rows"
    return settings
