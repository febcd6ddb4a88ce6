"""The view that puts together the words, tables and charts of a plan."""

from dataclasses import fields
from typing import TYPE_CHECKING, Any

from linksel._display import Document, Table
from linksel.planning import Plan
from linksel.report.planning import charts, tables, words
from linksel.report.planning.document import document
from linksel.results import View

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class PlanView(View[Plan]):
    def headline(self) -> str:
        return words.headline(self.result)

    def answer(self) -> list[str]:
        return words.answer(self.result)

    def table(self) -> Table:
        return tables.availability(self.result)

    def terminal_tables(self) -> list[Table]:
        levels = [tables.levels(self.result)] if len(self.result.levels) > 1 else []
        offers = [tables.offers(self.result)] if self.result.offers else []
        return [*offers, *levels, self.table(), tables.modes(self.result)]

    def draw(self, axes: "Axes") -> None:
        charts.availability_by_distance(self.result, axes)

    def summary(self) -> dict[str, Any]:
        """Everything but the data of the figures, as in `results.json`."""
        result = self.result
        names = ["verdict", "distance_m", "rate_mbps", "longest_searched_m", *(item.name for item in fields(result))]
        shown = {name: getattr(result, name) for name in names if name not in ("views", "hop")}
        return shown | {"sites": result.hop.sites, "equipment": result.equipment.model_dump(exclude_none=True)}

    def document(self) -> Document:
        return document(self.result)
