"""How a plan is shown."""

from dataclasses import asdict, fields
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from linksel import __version__
from linksel._display import (
    Chart,
    Document,
    Heading,
    Note,
    Section,
    Table,
    caveats,
    listed,
    percent_in_words,
    rate_in_words,
    span_in_words,
    time_in_words,
)
from linksel._display.figures import (
    BLUE,
    GREY,
    INK,
    ORANGE,
    RED,
    colours,
    legend_above,
    log_scale,
    lowest_over_time,
    time_axis,
)
from linksel.planning import Plan
from linksel.report.planning import charts, tables, words
from linksel.report.planning.document import document
from linksel.results import View

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


class PlanView(View[Plan]):
    def headline(self) -> str:
        return words.headline(self.result)

    def answer(self) -> list[str]:
        return words.answer(self.result)

    def table(self) -> Table:
        return tables.availability(self.result)

    def terminal_tables(self) -> list[Table]:
        levels = [tables.levels(self.result)] if len(self.result.levels) > 1 else []
        return [*levels, self.table(), tables.modes(self.result)]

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
