"""The four figures of a plan."""

import calendar
import math
from typing import TYPE_CHECKING

import numpy as np

from linksel._display.figures import BLUE, INK, LOWEST_MARGIN_SHOWN_DB, colours, legend_above, log_scale, time_axis
from linksel.links import OUTAGE
from linksel.planning import BestLinkMap, Event, Plan
from linksel.report.planning.tables import qualifier
from linksel.report.traces import steps

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

MAX_MAPS = 8


def availability_by_distance(plan: Plan, axes: "Axes") -> None:
    """The vertical axis counts nines, so that 99.9% and 99.99% are as far apart as 90% and 99%.

    The hybrid often runs along its best link, so it is a wide, pale band beneath the links' own lines.
    """
    views, top = plan.views, math.ceil(-math.log10(1 - plan.target_pct / 100) - 1e-6) + 1
    shown = [each for each in plan.assessed if len(each.links) == 1 or each is plan.assessed[-1]]
    shown = [each for each in shown if views.availability_pct[each.name].any()]
    colour, lines = colours(plan.equipment.names), []
    for at, each in enumerate(shown):
        nines = -np.log10(np.maximum(1 - views.availability_pct[each.name] / 100, 10.0 ** -(top + 3)))
        if len(each.links) > 1:
            lines += axes.plot(views.distances_m, nines, color=INK, alpha=0.22, linewidth=6, zorder=1)
        else:
            lines += axes.plot(
                views.distances_m, nines, ["-", "--", "-."][at % 3], color=colour[each.name], linewidth=1.6
            )
    axes.axhline(-math.log10(1 - plan.target_pct / 100), color=INK, linestyle=":", linewidth=0.8)
    axes.axvline(plan.distance_m, color=INK, linestyle=":", linewidth=0.8)
    marks_m = [plan.distance_m, *(each.reach_m for each in shown if each.reach_m)]
    axes.set_xlim(max(views.distances_m[0], min(marks_m) / 2), min(views.distances_m[-1], max(10 * max(marks_m), 100)))
    log_scale(axes)
    axes.set_yticks(range(top + 1), [f"{100 - 10.0 ** (2 - nines):.10g}" for nines in range(top + 1)])
    axes.set(xlabel="Distance (m)", ylabel="Availability (%)", ylim=(-0.1, top + 0.1))
    axes.grid()
    legend_above(axes, lines, [each.name + qualifier(each) for each in shown])


def outage_maps_size_in(plan: Plan) -> tuple[float, float]:
    return 7.0, 0.5 + 1.9 * math.ceil(len(_maps(plan)) / 2)


def outage_maps(plan: Plan, figure: "Figure") -> None:
    from matplotlib import colormaps

    maps = _maps(plan)
    grid = figure.subplots(math.ceil(len(maps) / 2), min(len(maps), 2), squeeze=False).ravel()
    shades = colormaps["Reds"].with_extremes(bad="#cccccc", under="white")
    for axes, (name, down_pct) in zip(grid, maps.items(), strict=False):
        top = max(float(np.nanmax(down_pct)), 1e-5)
        image = axes.imshow(
            down_pct, cmap=shades, vmin=1e-6, vmax=top, aspect="auto", interpolation="none", extent=(0, 24, 12.5, 0.5)
        )
        axes.set(title=name, xticks=range(0, 25, 6), xlabel="Hour (UTC)")
        axes.set_yticks(range(1, 13, 3), calendar.month_abbr[1::3])
        if np.nanmax(down_pct) > 1e-6:
            figure.colorbar(image, label="Down (%)")
        else:
            axes.text(12, 6.5, "no outage", ha="center", va="center")
    for axes in grid[len(maps) :]:
        axes.remove()


def worst_event(event: Event, figure: "Figure") -> None:
    """Solid lines are the weather as it was recorded. The simulated worst minutes are dotted."""
    margins, rain, visibility = figure.subplots(3, sharex=True, height_ratios=(2.2, 1, 1))
    trace = event.recorded
    trace.draw(margins)
    if peak := event.worst_minute:
        for name, colour in colours(peak.snr_db).items():
            shown_db = np.maximum(peak.margin_db(name), LOWEST_MARGIN_SHOWN_DB)
            margins.plot(*steps(peak, shown_db), ":", color=colour, linewidth=1)
    last = trace.times[-1].tz_localize(None) + np.timedelta64(int(trace.span_s[-1]), "s")
    margins.axvspan(event.start.tz_localize(None), min(event.end.tz_localize(None), last), color="#eeeeee")
    margins.set_xlabel("")
    rain.plot(*steps(trace, trace.weather["rain_mm_h"] + trace.weather["snow_mm_h"]), color=BLUE, linewidth=1)
    rain.set(ylabel="Rain, snow\n(mm/h)", ylim=(0, None))
    visibility.plot(*steps(trace, trace.weather["visibility_km"]), color=INK, linewidth=1)
    visibility.set(ylabel="Visibility\n(km)", ylim=(0, None))
    time_axis(visibility)


def best_link(grid: BestLinkMap, figure: "Figure") -> None:
    from matplotlib.colors import ListedColormap
    from matplotlib.patches import Patch

    axes, colour = figure.subplots(), colours([*grid.links, OUTAGE])
    labels = [OUTAGE, *grid.links]
    shades = ListedColormap([colour[label] for label in labels])
    # The grid is even in the logarithms, so it is drawn as one small image over them.
    x, y = np.log10(grid.rain_mm_h), np.log10(grid.visibility_km)
    axes.imshow(
        grid.choice + 1,
        cmap=shades,
        vmin=-0.5,
        vmax=len(labels) - 0.5,
        origin="lower",
        aspect="auto",
        interpolation="none",
        extent=(1.5 * x[0] - 0.5 * x[1], 1.5 * x[-1] - 0.5 * x[-2], 1.5 * y[0] - 0.5 * y[1], 1.5 * y[-1] - 0.5 * y[-2]),
    )
    rows, columns = np.nonzero(grid.seen)
    axes.plot(x[columns], y[rows], ".", color="white", markersize=2)
    ticks = np.array([0.03, 0.1, 0.3, 1, 3, 10, 30, 100])
    axes.set_xticks(np.log10(ticks[1:]), [f"{tick:g}" for tick in ticks[1:]])
    axes.set_yticks(np.log10(ticks[:-1]), [f"{tick:g}" for tick in ticks[:-1]])
    axes.set(xlabel="Rain (mm/h)", ylabel="Visibility (km)")
    present = [labels[index] for index in np.unique(grid.choice + 1)]
    figure.legend([Patch(color=colour[label]) for label in present], present, loc="outside upper center", ncols=6)


def _maps(plan: Plan) -> dict[str, np.ndarray]:
    """The last ones, so that the hybrid's is always among them."""
    return dict(list(plan.views.down_pct.items())[-MAX_MAPS:])
