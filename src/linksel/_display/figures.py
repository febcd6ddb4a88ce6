"""One look for every figure: the Okabe-Ito colours, which stay distinct under colour blindness.

Matplotlib is slow to import, so nothing imports it until it draws.
"""

import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import cycle
from typing import Any

import numpy as np

BLUE, ORANGE, GREEN, PINK, SKY, RED, YELLOW = (
    "#0072B2",
    "#E69F00",
    "#009E73",
    "#CC79A7",
    "#56B4E9",
    "#D55E00",
    "#F0E442",
)
INK, GREY = "#222222", "#888888"
PALETTE = [BLUE, ORANGE, GREEN, PINK, SKY, RED, INK, YELLOW]
FIXED_COLOURS = {"RF": BLUE, "FSO": ORANGE, "THz": GREEN, "outage": GREY, "hybrid": INK}
LOWEST_MARGIN_SHOWN_DB = -40
WIDE_FONTS = {"Arial Unicode MS", "Droid Sans Fallback", "Malgun Gothic", "Microsoft YaHei", "Noto Sans CJK JP"}

RC: Any = {
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "figure.constrained_layout.use": True,
    "font.size": 9,
    "grid.color": "#e4e4e4",
    "image.cmap": "cividis",
    "legend.frameon": False,
    "pdf.fonttype": 42,
    "savefig.dpi": 150,
    "svg.fonttype": "none",
    "svg.hashsalt": "linksel",
    "text.parse_math": False,  # a user's $ is a dollar sign
    "axes.formatter.use_mathtext": False,
}


@contextmanager
def style() -> Iterator[None]:
    """Draw in this look, with Matplotlib's own font and then any installed one that has the scripts it lacks."""
    from matplotlib import rc_context
    from matplotlib.font_manager import get_font_names
    from matplotlib.rcsetup import cycler

    families = ["DejaVu Sans", *sorted(WIDE_FONTS.intersection(get_font_names())), "sans-serif"]
    with (
        rc_context(RC | {"font.family": families, "axes.prop_cycle": cycler(color=PALETTE)}),
        warnings.catch_warnings(),
    ):
        warnings.filterwarnings("ignore", "Glyph .* missing")  # an SVG keeps the text, and a browser finds a font
        yield


def legend_above(axes: Any, handles: Iterable[Any], labels: Iterable[str], columns: int = 4) -> None:
    """A legend that hides no curve. Labels are given, since Matplotlib drops those that begin with an underscore."""
    axes.legend(list(handles), list(labels), loc="lower center", bbox_to_anchor=(0.5, 1), ncols=columns)


def colours(names: Iterable[str]) -> dict[str, str]:
    """A colour for each link or class. RF, FSO, THz and outage keep theirs in every figure."""
    names = list(names)
    taken = {FIXED_COLOURS[name] for name in names if name in FIXED_COLOURS}
    free = cycle([colour for colour in PALETTE if colour not in taken])
    return {name: FIXED_COLOURS.get(name) or next(free) for name in names}


def log_scale(axes: Any, which: str = "x") -> None:
    """A logarithmic axis with plain tick labels; Matplotlib's own are mathematical markup, which is turned off."""
    from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

    getattr(axes, f"set_{which}scale")("log")
    axis = getattr(axes, f"{which}axis")
    low, high = sorted(axis.get_view_interval())
    axis.set_major_locator(LogLocator(subs=(1, 2, 5) if high < 300 * low else (1,)))
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
    axis.set_minor_formatter(NullFormatter())


def time_axis(axes: Any) -> None:
    from matplotlib.dates import AutoDateLocator, ConciseDateFormatter

    locator = AutoDateLocator(minticks=3, maxticks=9)
    axes.xaxis.set(major_locator=locator, major_formatter=ConciseDateFormatter(locator))
    axes.set_xlabel("Time (UTC)")


def lowest_over_time(time_s: np.ndarray, values: np.ndarray, points: int = 1200) -> tuple[np.ndarray, np.ndarray]:
    """A long series as the lowest value in each of some even stretches of time, with NaN in those that have none."""
    if len(values) <= points:
        return time_s.astype("datetime64[s]"), values
    edges_s = np.linspace(time_s[0], time_s[-1], points, endpoint=False)
    firsts = np.searchsorted(time_s, edges_s)
    is_empty = np.diff(firsts, append=len(values)) == 0
    return edges_s.astype("datetime64[s]"), np.where(is_empty, np.nan, np.fmin.reduceat(values, firsts))
