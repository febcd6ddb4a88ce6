"""The view that puts together the words, tables and charts of a replay."""

from dataclasses import fields
from typing import TYPE_CHECKING, Any

from linksel._display import Document, Table
from linksel.report.switching import charts, words
from linksel.report.switching.document import document, main_scores
from linksel.results import View
from linksel.switching import Replay

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class ReplayView(View[Replay]):
    def headline(self) -> str:
        return self.answer()[0]

    def answer(self) -> list[str]:
        return words.answer(self.result)

    def table(self) -> Table:
        return Table.of("scores", "", main_scores(self.result, self.result.ranking))

    def draw(self, axes: "Axes") -> None:
        charts.outages(self.result, axes)

    def summary(self) -> dict[str, Any]:
        """The figures, for `--json` and `results.json`."""
        result = self.result
        figures = {item.name: getattr(result, item.name) for item in fields(result) if item.repr}
        return figures | {
            "hysteresis": result.hysteresis,
            "device": result.device.model_dump(),
            "equipment": result.hop.equipment.model_dump(mode="json"),
        }

    def document(self) -> Document:
        return document(self.result)
