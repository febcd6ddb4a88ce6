"""What a study returns."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import pandas as pd

from linksel._core import PathLike
from linksel.errors import InputError
from linksel.results import Result
from linksel.study.conclusions.findings import Exhibit, Finding, TableExhibit
from linksel.study.execution.keys import versions
from linksel.study.execution.runner import FitCounts
from linksel.study.execution.trials import ScoredTrial
from linksel.study.settings.definition import Study

if TYPE_CHECKING:
    from matplotlib.axes import Axes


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

    def headline(self) -> str:
        sentences = [*self.finding.opening, *(block for block in self.finding.blocks if isinstance(block, str))]
        return " ".join([f"{self.title}.", *sentences[:1]])

    def to_frame(self) -> pd.DataFrame:
        """The section's first table, with headings in words."""
        tables = (block for block in self.finding.blocks if isinstance(block, TableExhibit))
        return next((table.readable() for table in tables), pd.DataFrame())

    def draw(self, axes: "Axes") -> None:
        """Draw the section's first figure."""
        from linksel.study.conclusions.charts import draw

        if not self._charts:
            raise InputError(f"the section {self.title!r} has no figure; to_frame() gives its table")
        draw(self._charts[0], axes)

    @property
    def _charts(self) -> list[Exhibit]:
        return [block for block in self.finding.blocks if not isinstance(block, str | TableExhibit)]


@dataclass(frozen=True, repr=False)
class StudyResult(Result):
    """The outcome of `run_study`. Its table and its figure are those of the main comparison."""

    study: Study
    """The settings that were run."""
    answer: Sequence[str]
    """The conclusion, in plain words."""
    experiments: Mapping[str, ExperimentResult]
    """Each experiment's result, by its name or else its kind."""
    quick: bool
    fits: FitCounts
    inputs: Sequence[PathLike]
    """The files that were read."""

    @property
    def scores(self) -> pd.DataFrame:
        """One row for each experiment, feature space, model and variant."""
        return pd.DataFrame(self._score_rows())

    @property
    def main_comparison(self) -> ExperimentResult | None:
        """The first comparison that ran, which is the one that the answer speaks of."""
        names = (each.key for each in self.study.experiments if each.kind == "comparison")
        return next((self.experiments[name] for name in names if name in self.experiments), None)

    def headline(self) -> str:
        return self.answer[0] if self.answer else f"{self.study.title}: {', '.join(self.experiments)}."

    def to_frame(self) -> pd.DataFrame:
        """The best pipelines beside the baselines, with headings in words. `scores` has every pipeline."""
        return next((each.to_frame() for each in self._main_first() if each.tables), pd.DataFrame())

    def draw(self, axes: "Axes") -> None:
        if (drawn := next((each for each in self._main_first() if each._charts), None)) is None:
            raise InputError("this study has no figure; to_frame() gives its table")
        drawn.draw(axes)

    def summary(self) -> dict[str, Any]:
        return {"answer": self.answer, "scores": self._score_rows(), "quick": self.quick, "fits": self.fits}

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

    def _main_first(self) -> list[ExperimentResult]:
        return [*filter(None, [self.main_comparison]), *self.experiments.values()]

    def _score_rows(self) -> list[dict[str, Any]]:
        return [{"experiment": name, **row} for name, result in self.experiments.items() for row in result.scores]


def _described(settings: Any) -> Any:
    """Settings in which a data frame is named, not copied."""
    if isinstance(settings, dict):
        return {key: _described(value) for key, value in settings.items()}
    if isinstance(settings, pd.DataFrame):
        return settings.attrs.get("files") or f"a data frame of {len(settings)} rows"
    return settings
