"""The curves, and how they show themselves."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import cycle
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from linksel.errors import InputError
from linksel.links import HYBRID
from linksel.results import Result

if TYPE_CHECKING:
    from matplotlib.axes import Axes

METRICS = {"outage": "Outage probability", "ber": "Bit error rate", "capacity": "Ergodic capacity (bit/s/Hz)"}
AXES = {"snr": ("snr_db", "Mean SNR in clear air (dB)"), "distance": ("distance_m", "Distance (m)")}
COLUMNS = {"outage": "outage_probability", "ber": "bit_error_rate", "capacity": "capacity_bps_hz"}
LOWEST_SHOWN = 1e-9
_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


@dataclass(frozen=True, repr=False)
class Curves(Result):
    """The result of `curves`.

    Each table has the columns `weather`, `link`, `outage_probability`, `bit_error_rate` and `capacity_bps_hz`. With
    several links, the last `link` is `hybrid`.
    """

    distance_m: float
    against_snr: pd.DataFrame
    """At each `snr_db`, the mean SNR that every link would have in clear air."""
    against_distance: pd.DataFrame
    """At each `distance_m`, with the SNRs of the link budget."""
    at_distance: pd.DataFrame
    """At the hop's own length, with each link's `mean_snr_db`, `threshold_db`, `detection` and `law`."""
    monte_carlo: pd.DataFrame | None
    """Estimates at some of the points of `against_snr`, if they were asked for."""
    weathers: Mapping[str, Mapping[str, float]]
    """The quantities of each weather."""
    notes: Sequence[str]
    """How the figures were reached."""
    shown: tuple[str, str] = ("outage", "snr")
    """The metric and the axis that `draw` draws."""

    def headline(self) -> str:
        last = self.at_distance.groupby("weather", sort=False).last()
        worded = last["outage_probability"].map(_chance)
        chances = ", ".join(f"{chance} ({name})" for name, chance in worded.items())
        if len(worded) > 1 and worded.nunique() == 1:
            chances = f"{worded.iloc[0]} in each weather"
        who = "the hybrid" if last["link"].iloc[0] == HYBRID else last["link"].iloc[0]
        return f"At {self.distance_m:,.0f} m the outage probability of {who} is {chances}."

    def to_frame(self) -> pd.DataFrame:
        """Each link in each weather at the hop's own length."""
        headings = {
            "weather": "Weather",
            "link": "Link",
            "mean_snr_db": "Mean SNR (dB)",
            "threshold_db": "Threshold (dB)",
        }
        headings |= {COLUMNS[metric]: heading for metric, heading in METRICS.items()}
        return self.at_distance[list(headings)].rename(columns=headings)

    def table(self, metric: str = "outage", against: str = "snr") -> pd.DataFrame:
        """One figure's numbers: its axis, then a column for each link in each weather."""
        points, (axis, heading) = self._points(metric, against), AXES[against]
        groups = points.set_index(axis).groupby(["weather", "link"], sort=False)[COLUMNS[metric]]
        columns = {f"{METRICS[metric]}: {link}, {weather}": values for (weather, link), values in groups}
        return pd.DataFrame(columns).reset_index(names=heading)

    def plot(self, ax: "Axes | None" = None, *, metric: str = "outage", against: str = "snr") -> "Axes":
        """Draw `metric` (`outage`, `ber` or `capacity`) against `snr` or `distance`, and return the axes."""
        return Result.plot(replace(self, shown=(metric, against)), ax)

    def draw(self, axes: "Axes", weather: str | None = None) -> None:
        """Draw every weather in a line style of its own, or one `weather` alone."""
        from matplotlib.lines import Line2D

        from linksel._display.figures import GREY, colours, legend_above

        metric, against = self.shown
        points, column, (axis, heading) = self._points(metric, against), COLUMNS[metric], AXES[against]
        colour = colours(points["link"].unique())
        dashes: list[Any] = ["-", "--", ":", "-.", (0, (6, 2)), (0, (3, 1, 1, 1, 1, 1))]
        styles = dict(zip(self.weathers if weather is None else [weather], cycle(dashes)))
        lines: dict[str, Line2D] = {}
        for (own, link), line in points[points["weather"].isin(styles)].groupby(["weather", "link"], sort=False):
            values = line[column] if metric == "capacity" else line[column].clip(LOWEST_SHOWN / 1e6)
            # The hybrid often follows its best link, so it lies beneath as a wide, pale line.
            look: dict[str, Any] = {"lw": 4.5, "alpha": 0.3, "zorder": 1.9} if link == HYBRID else {"lw": 1.3}
            [drawn] = axes.plot(line[axis], values, color=colour[link], ls=styles[own], **look)
            lines.setdefault(link, drawn)
            if against == "snr" and self.monte_carlo is not None:
                dots = self.monte_carlo.query("weather == @own and link == @link")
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
        figures = {"distance_m": self.distance_m, "at_distance": self.at_distance, "weathers": self.weathers}
        return {"answer": self.headline(), **figures, "notes": self.notes}

    def _points(self, metric: str, against: str) -> pd.DataFrame:
        for name, value, known in [("metric", metric, [*METRICS]), ("against", against, [*AXES])]:
            if value not in known:
                raise InputError(f"`{name}` is {value!r}; choose from {', '.join(known)}")
        return self.against_snr if against == "snr" else self.against_distance


def _chance(value: float) -> str:
    return f"{value:.2g}" if value >= LOWEST_SHOWN else f"under {LOWEST_SHOWN:g}"
