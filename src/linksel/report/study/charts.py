"""Drawing each kind of figure that a study's experiments ask for."""

from collections.abc import Iterable, Mapping
from functools import singledispatch
from itertools import cycle
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.lines import Line2D

from linksel._display.figures import GREY, INK, colours, legend_above, log_scale
from linksel.report.study.headings import heading, is_share
from linksel.study import Bars, Dots, Exhibit, Front, Heatmap, Lines, Ranks, Scatter

MARKERS = "osD^vP*X"
WIDTH_IN = 7.0
LEGEND_LETTERS = 90


def size_in(block: Exhibit) -> tuple[float, float]:
    rows, columns = block.frame.shape
    match block:
        case Dots():
            return WIDTH_IN, min(1.2 + rows * max(0.25, 0.085 * columns), 20)
        case Bars() | Ranks():
            return WIDTH_IN, min(1.0 + 0.25 * rows, 20)
        case Heatmap():
            return WIDTH_IN, min(2.2 + 0.14 * rows, 7)
    return WIDTH_IN, 3.8


def _short(names: Iterable[object], most: int = 48) -> list[str]:
    """Names on one line that leaves room for the plot. The tables have them whole."""
    lines = ["".join(letter if letter.isprintable() else " " for letter in str(name)) for name in names]
    return [line if len(line) <= most else f"{line[: most // 2]}…{line[1 - most // 2 :]}" for line in lines]


def _legend(axes: Axes, handles: Mapping[Any, Any]) -> None:
    names = _short(handles)
    legend_above(axes, handles.values(), names, max(1, min(5, LEGEND_LETTERS // (max(map(len, names)) + 8))))


def _scale(axis: str) -> float:
    """What to multiply by, so that a score is drawn in per cent."""
    return 100 if is_share(axis) else 1


@singledispatch
def draw(block: Exhibit, axes: Axes) -> None:
    raise TypeError(f"no drawing is registered for {type(block).__name__}")


@draw.register
def _dots(block: Dots, axes: Axes) -> None:
    frame, scale = block.frame, _scale(block.axis)
    offsets = 0.7 * (np.arange(frame.shape[1]) + 0.5) / frame.shape[1] - 0.35
    handles = {}
    for (name, colour), offset, marker in zip(colours(frame).items(), offsets, cycle(MARKERS)):
        errors = None
        if block.intervals is not None:
            errors = scale * np.abs([end[name] - frame[name] for end in block.intervals])
        places = np.arange(len(frame)) + offset
        handles[name] = axes.errorbar(
            scale * frame[name], places, xerr=errors, fmt=marker, color=colour, markersize=4, lw=1
        )
    for row in range(1, len(frame), 2):
        axes.axhspan(row - 0.5, row + 0.5, color="#f3f3f3", zorder=0, lw=0)
    axes.set_yticks(range(len(frame)), _short(frame.index))
    axes.set(xlabel=heading(block.axis), ylim=(len(frame) - 0.5, -0.5))
    axes.grid(axis="x")
    _legend(axes, handles)


@draw.register
def _bars(block: Bars, axes: Axes) -> None:
    values = block.frame.iloc[:, 0]
    bars = axes.barh(range(len(values)), values, color=list(colours(values.index).values()))
    axes.set_yticks(range(len(values)), _short(values.index))
    axes.bar_label(bars, fmt="%.4g", padding=3)
    axes.margins(x=0.1)
    axes.invert_yaxis()
    axes.set_xlabel(values.name)


@draw.register
def _lines(block: Lines, axes: Axes) -> None:
    frame = block.frame
    handles, size = {}, 4 if len(frame) < 50 else 0
    for (name, colour), marker in zip(colours(frame).items(), cycle(MARKERS)):
        [handles[name]] = axes.plot(
            frame.index, _scale(block.axis) * frame[name], marker=marker, markersize=size, color=colour
        )
    if block.log_x:
        log_scale(axes)
    elif len(frame) < 20:
        axes.set_xticks(frame.index)
    axes.set(xlabel=heading(frame.index.name or ""), ylabel=heading(block.axis))
    axes.grid()
    _legend(axes, handles)


@draw.register
def _heatmap(block: Heatmap, axes: Axes) -> None:
    frame = block.frame
    colour_map, low, high = ("RdBu_r", -1, 1) if block.signed else ("Blues", 0, 100)
    image = axes.imshow(frame, cmap=colour_map, vmin=low, vmax=high, aspect="auto", interpolation="none")
    size = 9 if len(frame) < 15 else 6.5
    across = _short(frame.columns, 24)
    is_crowded = len(across) > 6 or len(across) * max(map(len, across)) > 70
    axes.set_xticks(range(len(across)), across, rotation=90 if is_crowded else 0, fontsize=size)
    axes.set_yticks(range(len(frame)), _short(frame.index), fontsize=size)
    axes.set(xlabel=frame.columns.name, ylabel=frame.index.name)
    if frame.size > 100:
        axes.figure.colorbar(image, ax=axes, aspect=40)
        return
    for (row, column), value in np.ndenumerate(frame):
        text = "" if np.isnan(value) else f"{value:.2f}" if block.signed else f"{value:.1f}"
        axes.text(column, row, text, ha="center", va="center", color="white" if abs(value) > 0.6 * high else INK)


@draw.register
def _scatter(block: Scatter, axes: Axes) -> None:
    frame = block.frame
    palette = colours(frame["class"].cat.categories)
    groups = sorted(frame.groupby("class", observed=True), key=lambda group: -len(group[1]))  # rare classes on top
    handles = {}
    for (name, points), marker in zip(groups, cycle(MARKERS)):
        [handles[name]] = axes.plot(*points.iloc[:, :2].to_numpy().T, marker, ms=2.5, mew=0, color=palette[name])
    if block.regions is not None:
        x, y, codes = block.regions
        shades = {"cmap": ListedColormap(list(palette.values())), "vmin": -0.5, "vmax": len(palette) - 0.5}
        extent = x[0], x[-1], y[0], y[-1]
        axes.imshow(codes, extent=extent, origin="lower", aspect="auto", alpha=0.2, interpolation="none", **shades)  # type: ignore[arg-type]
        axes.axis(extent)
    axes.set(xlabel=frame.columns[0], ylabel=frame.columns[1])
    _legend(
        axes,
        {name: Line2D([], [], marker=dots.get_marker(), ls="", color=palette[name]) for name, dots in handles.items()},
    )


@draw.register
def _ranks(block: Ranks, axes: Axes) -> None:
    ranks = block.frame.iloc[:, 0]
    count, values = len(ranks), ranks.to_numpy()
    reaches = np.searchsorted(values, values + block.critical_difference) - 1
    joined = [(first, last) for first, last in enumerate(reaches) if last > max(first, *reaches[:first], -1)]
    for level, (first, last) in enumerate(joined):
        axes.plot([values[first] - 0.03, values[last] + 0.03], [0.5 + 0.45 * level] * 2, color=INK, lw=3)
    top = 0.8 + 0.45 * len(joined)
    for place, (name, rank) in enumerate(ranks.items()):
        is_left = place < count / 2
        height, edge = top + 1.3 * (place if is_left else count - 1 - place), 0.9 if is_left else count + 0.1
        axes.plot([rank, rank, edge], [0, height, height], color=GREY, lw=1, zorder=1)
        axes.text(edge, height, f" {name} ({rank:.2f}) ", ha="right" if is_left else "left", va="center")
    axes.xaxis.tick_top()
    axes.set(xlim=(0.9, count + 0.1), xticks=range(1, count + 1), yticks=[], ylim=(top + 0.65 * count, 0))
    axes.spines[["left", "bottom"]].set_visible(False)
    axes.spines["top"].set_visible(True)
    axes.set_title(f"Mean rank; critical difference {block.critical_difference:.2f}", fontsize=9)


@draw.register
def _front(block: Front, axes: Axes) -> None:
    frame = block.frame
    x, y = frame.columns[:2]
    frame = frame.assign(**{y: _scale(y) * frame[y]})
    front = frame[frame["on_front"]].sort_values(x)
    axes.step(front[x], front[y], where="post", color=GREY, lw=1)
    handles = {}
    for (name, colour), marker in zip(colours(frame["features"].unique()).items(), cycle(MARKERS)):
        points = frame[frame["features"] == name]
        [handles[name]] = axes.plot(points[x], points[y], marker, markersize=5, color=colour)
    # Points on a front crowd together, so their names stand in a column of their own.
    for place, (_, point) in enumerate(front[::-1].iterrows()):
        name, spot = f"{point['model']}\non {point['features']}", (1.02, 0.95 - place / max(len(front), 7))
        leader = {"arrowstyle": "-", "color": GREY, "lw": 0.4, "relpos": (0, 0.5)}
        axes.annotate(
            name, (point[x], point[y]), spot, textcoords="axes fraction", arrowprops=leader, size=8, va="center"
        )
    log_scale(axes)
    axes.set(xlabel="Latency for one row (µs)", ylabel=heading(y))
    _legend(axes, handles)
