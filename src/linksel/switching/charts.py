"""The main figure of a replay."""

from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator

from linksel._display.figures import BLUE, GREY, log_scale

if TYPE_CHECKING:
    from linksel.switching.results import Replay


def outages(result: "Replay", axes: Axes) -> None:
    names = result.ranking
    outages_pct = [score.outage_pct for score in result.policies.values() if score.outage_pct] or [1.0]
    least_pct = min(outages_pct) / 20
    for row, name in enumerate(names):
        score, colour = result.policies[name], BLUE if name == result.recommended else GREY
        if not score.outage_pct:
            axes.text(1.3 * least_pct, row, "no outage", color=colour, va="center")
            continue
        axes.plot(score.outage_pct, row, "o", color=colour)
        if score.outage_interval_pct:
            axes.hlines(row, *np.maximum(score.outage_interval_pct, least_pct), color=colour)
    axes.set(xlim=(least_pct, min(max(outages_pct) * 5, 130)), ylim=(len(names) - 0.5, -0.5), xlabel="Outage (%)")
    log_scale(axes)
    axes.xaxis.set_major_locator(LogLocator(numticks=6))
    axes.set_yticks(range(len(names)), names)
    axes.grid(axis="x")
