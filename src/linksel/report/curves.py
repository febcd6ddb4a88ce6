"""How outage, error-rate and capacity curves are shown."""

from dataclasses import replace
from functools import partial
from itertools import cycle
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from linksel._display import Chart, Document, Heading, Section, Table
from linksel._display.figures import GREY, colours, legend_above
from linksel.curves import Curves
from linksel.errors import InputError
from linksel.links import HYBRID
from linksel.quantities import QUANTITY, SENSED
from linksel.results import View

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


TITLES = {"outage": "Outage probability", "ber": "Bit error rate", "capacity": "Mean rate"}
METRICS = {
    "outage": Heading(TITLES["outage"], "probability"),
    "ber": Heading(TITLES["ber"], "probability"),
    "capacity": Heading("Mean rate (bit/s)"),
}
AXES = {"snr": ("snr_db", "Mean SNR in clear air (dB)"), "distance": ("distance_m", "Distance (m)")}
COLUMNS = {"outage": "outage_probability", "ber": "bit_error_rate", "capacity": "capacity_bps"}
LOWEST_SHOWN = 1e-9
_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
PANELS_IN_A_ROW = 3


class CurvesView(View[Curves]):
    def headline(self) -> str:
        last = self.result.at_distance.groupby("weather", sort=False).last()
        worded = last["outage_probability"].map(_chance)
        chances = ", ".join(f"{chance} ({name})" for name, chance in worded.items())
        if len(worded) > 1 and worded.nunique() == 1:
            chances = f"{worded.iloc[0]} in each weather"
        who = "the hybrid" if last["link"].iloc[0] == HYBRID else last["link"].iloc[0]
        return f"At {self.result.distance_m:,.0f} m the outage probability of {who} is {chances}."

    def draw(self, axes: "Axes", weather: str | None = None, *, metric: str = "outage", against: str = "snr") -> None:
        """Draw every weather in a line style of its own, or one `weather` alone."""
        from matplotlib.lines import Line2D

        result = self.result
        points, column, (axis, heading) = self._points(metric, against), COLUMNS[metric], AXES[against]
        colour = colours(points["link"].unique())
        dashes: list[Any] = ["-", "--", ":", "-.", (0, (6, 2)), (0, (3, 1, 1, 1, 1, 1))]
        styles = dict(zip(result.weathers if weather is None else [weather], cycle(dashes)))
        lines: dict[str, Line2D] = {}
        for (own, link), line in points[points["weather"].isin(styles)].groupby(["weather", "link"], sort=False):
            values = line[column] if metric == "capacity" else line[column].clip(LOWEST_SHOWN / 1e6)
            # The hybrid often follows its best link, so it lies beneath as a wide, pale line.
            look: dict[str, Any] = {"lw": 4.5, "alpha": 0.3, "zorder": 1.9} if link == HYBRID else {"lw": 1.3}
            [drawn] = axes.plot(line[axis], values, color=colour[link], ls=styles[own], **look)
            lines.setdefault(link, drawn)
            if against == "snr" and result.monte_carlo is not None:
                dots = result.monte_carlo.query("weather == @own and link == @link")
                axes.plot(dots[axis], dots[column], "o", ms=4, mfc="none", color=colour[link])
        axes.set(xlabel=heading, ylabel=METRICS[metric], xlim=(points[axis].min(), points[axis].max()))
        if metric == "capacity":
            axes.set_ylim(0, 1.05 * points[column].max() + 1e-3)
        else:
            axes.set(yscale="log", ylim=(LOWEST_SHOWN, 1.6))
            axes.set_yticks(
                [10.0**n for n in range(-9, 1)], [f"10{str(n).translate(_SUPERSCRIPTS)}" for n in range(-9, 1)]
            )
            axes.minorticks_off()
            if against == "snr":  # it ends soon after the last curve has left the figure
                shown_db = points[axis][points[column].between(LOWEST_SHOWN, 0.999)]
                axes.set_xlim(right=np.fmin(10 * (shown_db.max() // 10 + 1), points[axis].max()))
        axes.grid()
        keys = {name: Line2D([], [], color=GREY, ls=style) for name, style in styles.items() if len(styles) > 1}
        legend_above(axes, [*lines.values(), *keys.values()], [*lines, *keys], columns=7)

    def summary(self) -> dict[str, Any]:
        result = self.result
        figures = {"distance_m": result.distance_m, "at_distance": result.at_distance, "weathers": result.weathers}
        return {"answer": self.headline(), **figures, "notes": result.notes}

    def _points(self, metric: str, against: str) -> pd.DataFrame:
        for name, value, known in [("metric", metric, [*METRICS]), ("against", against, [*AXES])]:
            if value not in known:
                raise InputError(f"`{name}` is {value!r}; choose from {', '.join(known)}")
        return self.result.against_snr if against == "snr" else self.result.against_distance

    def table(self) -> Table:
        headings = {
            "weather": "Weather",
            "link": "Link",
            "mean_snr_db": "Mean SNR (dB)",
            "threshold_db": "Threshold (dB)",
        }
        headings |= {COLUMNS[metric]: heading for metric, heading in METRICS.items()}
        headings["capacity_bps_hz"] = "Shannon's bound (bit/s/Hz)"
        columns = {heading: self.result.at_distance[name] for name, heading in headings.items()}
        return Table.of("at-distance", f"Each link at {self.result.distance_m:,.0f} m.", columns)

    def curve_table(self, metric: str, against: str) -> Table:
        """One figure's numbers: its axis, then a column for each link in each weather."""
        points, (axis, label), title = self._points(metric, against), AXES[against], METRICS[metric]
        groups = points.set_index(axis).groupby(["weather", "link"], sort=False)[COLUMNS[metric]]
        columns: dict[str, Any] = {
            Heading(f"{title}: {link}, {own}", title.cells): values for (own, link), values in groups
        }
        table = Table.of(f"{metric}-{against}", f"{_title(metric, against)}, as a table.", columns, folded=True)
        return replace(table, frame=table.frame.reset_index(names=label))

    def document(self) -> Document:
        result = self.result
        sections = [Section("At the hop's length", [self.table(), *result.notes])]
        size_in = 7.0, 0.5 + 2.6 * -(-len(result.weathers) // PANELS_IN_A_ROW)
        for metric, title in TITLES.items():
            blocks: list[Table | Chart] = []
            for against in AXES:
                name, caption = f"{metric}-{against}", f"{_title(metric, against)}."
                marked = " Circles are Monte Carlo estimates." * (against == "snr" and result.monte_carlo is not None)
                panels = partial(self._panels, metric, against)
                blocks.append(Chart(name, caption + marked, panels, size_in))
                blocks.append(self.curve_table(metric, against))
            sections.append(Section(title, blocks))
        sections.append(Section("Assumptions", self._assumptions()))
        return Document("Outage, error rate and capacity", [self.headline()], sections, self.summary(), for_paper=True)

    def _panels(self, metric: str, against: str, figure: "Figure") -> None:
        """A panel for each weather, under one legend."""
        result = self.result
        columns = min(len(result.weathers), PANELS_IN_A_ROW)
        panels = figure.subplots(-(-len(result.weathers) // columns), columns, squeeze=False, sharey=True).ravel()
        for place, (axes, weather) in enumerate(zip(panels, result.weathers, strict=False)):
            self.draw(axes, weather, metric=metric, against=against)
            legend = axes.get_legend()
            legend.remove()
            axes.set(title=weather[:1].upper() + weather[1:30], ylabel="" if place % columns else axes.get_ylabel())
        for axes in panels[len(result.weathers) :]:
            axes.remove()
        labels = [text.get_text() for text in legend.get_texts()]
        figure.legend(legend.legend_handles, labels, loc="outside upper center", ncols=6)

    def _assumptions(self) -> list[Table]:
        result = self.result
        weathers = pd.DataFrame(result.weathers).T[list(SENSED)].rename(columns=lambda name: QUANTITY[name].heading)
        laws = result.at_distance.dropna(subset="law")[["weather", "link", "detection", "law"]].rename(
            columns=str.title
        )
        tables = [
            Table("weathers", "Each weather.", weathers.reset_index(names="Weather")),
            Table("laws", "Each link's fading law at the hop's length.", laws, folded=True),
        ]
        if result.monte_carlo is not None:
            estimates = CurvesView(replace(result, against_snr=result.monte_carlo))
            for metric, heading in METRICS.items():
                table = estimates.curve_table(metric, "snr")
                tables.append(replace(table, name=f"{metric}-monte-carlo", caption=f"{heading} by Monte Carlo."))
        return tables


def _title(metric: str, against: str) -> str:
    return f"{TITLES[metric]} against {'SNR' if against == 'snr' else against}"


def _chance(value: float) -> str:
    return f"{value:.2g}" if value >= LOWEST_SHOWN else f"under {LOWEST_SHOWN:g}"
