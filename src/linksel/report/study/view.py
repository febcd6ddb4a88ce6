"""How a study is shown. Each experiment words its own finding, since that takes the fits."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

import pandas as pd

from linksel._display import Chart, Document, Note, Section, Table
from linksel.errors import InputError
from linksel.report.study.headings import readable
from linksel.results import View
from linksel.study import Exhibit, ExperimentResult, StudyResult, TableExhibit

if TYPE_CHECKING:
    from matplotlib.axes import Axes


MAX_OPEN_ROWS = 12


class ExperimentView(View[ExperimentResult]):
    def headline(self) -> str:
        finding = self.result.finding
        sentences = [*finding.opening, *(block for block in finding.blocks if isinstance(block, str))]
        return Note.joined([f"{self.result.title}.", *sentences[:1]])

    def table(self) -> Table:
        return _first_table([self.result])

    def draw(self, axes: "Axes") -> None:
        _draw_first([self.result], axes, f"the section {self.result.title!r}")


class StudyView(View[StudyResult]):
    """Its table and its figure are those of the main comparison."""

    def headline(self) -> str:
        result = self.result
        return result.answer[0] if result.answer else f"{result.study.title}: {', '.join(result.experiments)}."

    def answer(self) -> list[str]:
        return self.result.answer

    def table(self) -> Table:
        return _first_table(self._main_first())

    def terminal_tables(self) -> list[Table]:
        return [self.table()] if self.result.main_comparison else []

    def draw(self, axes: "Axes") -> None:
        _draw_first(self._main_first(), axes, "this study")

    def summary(self) -> dict[str, Any]:
        result = self.result
        summary = {"answer": result.answer, "scores": result.score_rows(), "quick": result.quick, "fits": result.fits}
        if result.main_comparison and (groups := result.main_comparison.tables.get("groups")) is not None:
            summary["groups"] = groups.to_dict("records")
        return summary

    def document(self) -> Document:
        sections = [
            Section(experiment.title, [_block(name, block) for block in experiment.finding.blocks])
            for name, experiment in self.result.experiments.items()
        ]
        return Document(self.result.study.title, self.answer(), sections, self.result.record(), for_paper=True)

    def _main_first(self) -> list[ExperimentResult]:
        return [*filter(None, [self.result.main_comparison]), *self.result.experiments.values()]


def _first_table(experiments: list[ExperimentResult]) -> Table:
    tables = (block for each in experiments for block in each.finding.blocks if isinstance(block, TableExhibit))
    return next(map(readable, tables), Table("table", "", pd.DataFrame()))


def _draw_first(experiments: list[ExperimentResult], axes: "Axes", owner: str) -> None:
    from linksel.report.study.charts import draw

    charts = [
        block for each in experiments for block in each.finding.blocks if not isinstance(block, str | TableExhibit)
    ]
    if not charts:
        raise InputError(f"{owner} has no figure; to_frame() gives its table")
    draw(charts[0], axes)


def _block(experiment: str, block: str | Exhibit) -> str | Table | Chart:
    from linksel.report.study.charts import draw, size_in

    if isinstance(block, str):
        return block
    name = f"{experiment}-{block.name}"
    if isinstance(block, TableExhibit):
        return replace(readable(block), name=name, folded=block.folded or len(block.frame) > MAX_OPEN_ROWS)
    return Chart(name, block.caption, lambda figure: draw(block, figure.subplots()), size_in(block))
