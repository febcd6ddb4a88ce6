"""The figures of a replay."""

from typing import TYPE_CHECKING

import numpy as np

from linksel._display.figures import BLUE, GREY, INK, LOWEST_MARGIN_SHOWN_DB, colours, log_scale
from linksel.switching import Replay, ReplayEvent

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

MAX_STRIPS = 6
MAX_PANELS = 4


def outages(result: Replay, axes: "Axes") -> None:
    """Each policy's outage, with its 95% interval."""
    from matplotlib.ticker import LogLocator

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


def scores(result: Replay, figure: "Figure") -> None:
    outage, rate = figure.subplots(1, 2, sharey=True, width_ratios=(3, 2))
    outages(result, outage)
    for row, name in enumerate(result.ranking):
        score = result.policies[name]
        rate.barh(row, score.mean_capacity_bps / 1e6, 0.6, color=BLUE if name == result.recommended else GREY)
        if score.mean_capacity_interval_bps:
            rate.hlines(row, *np.divide(score.mean_capacity_interval_bps, 1e6), color=INK)
    rate.locator_params(axis="x", nbins=4)
    rate.set(xlabel="Mean throughput (Mbit/s)", xlim=(0, None))


def event(result: Replay, shown: ReplayEvent, figure: "Figure") -> None:
    from matplotlib.colors import ListedColormap
    from matplotlib.patches import Patch

    links, colour = result.hop.links, colours(result.hop.links)
    minutes = np.arange(len(shown.margins_db)) * result.step_s / 60
    end_min = minutes[-1] + result.step_s / 60
    # Each link has its own panel, so that no curve hides another.
    panels = min(len(links), MAX_PANELS)
    heights = [1.2] * panels + [0.8] * (2 if shown.weather else 0) + [2]
    *upper, strips = figure.subplots(len(heights), sharex=True, height_ratios=heights)
    most_used = np.argsort([-sum(score.in_use_pct[name] for score in result.policies.values()) for name in links])
    for axes, at in zip(upper, sorted(most_used[:panels]), strict=False):
        margin_db = np.maximum(shown.margins_db[:, at], LOWEST_MARGIN_SHOWN_DB)
        axes.plot(minutes, margin_db, color=colour[links[at]], linewidth=1)
        axes.axhline(0, color=INK, linewidth=0.8)
        axes.set_ylabel(f"{links[at]}\nmargin (dB)")
    figure.legend([Patch(color=colour[name]) for name in links], links, loc="outside upper center", ncols=6)
    if shown.weather:
        rain, visibility = upper[panels:]
        rain.plot(minutes, shown.weather["rain_mm_h"] + shown.weather["snow_mm_h"], color=INK, linewidth=1)
        rain.set(ylabel="Rain\n(mm/h)", ylim=(0, None))
        visibility.plot(minutes, shown.weather["visibility_km"], color=INK, linewidth=1)
        visibility.set(ylabel="Visibility\n(km)", ylim=(0, None))

    names = _worth_showing(result)
    shades = ListedColormap([colour[name] for name in links])
    for row, name in enumerate(names):
        link = result.schedules[name][shown.steps]
        extent = (0, end_min, row + 0.35, row - 0.35)
        strips.imshow(link[None], shades, vmin=-0.5, vmax=len(links) - 0.5, extent=extent, interpolation="none")
        down = shown.margins_db[np.arange(len(link)), link] < 0
        strips.plot(minutes[down], np.full(down.sum(), row), "|", color="black", markersize=6)
    strips.set(aspect="auto", xlim=(0, end_min), ylim=(len(names) - 0.5, -0.5), xlabel="Minutes")
    strips.set_yticks(range(len(names)), names)


def _worth_showing(result: Replay) -> list[str]:
    """The recommended policy, the cheapest of the others that switch, and the bound, which is the last schedule."""
    *names, bound = result.schedules
    scores = result.policies
    names.sort(key=lambda name: (name != result.recommended, scores[name].switches_per_day < 1, scores[name].cost_pct))
    return [*names[: MAX_STRIPS - 1], bound]
