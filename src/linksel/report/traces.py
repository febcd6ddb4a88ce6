"""How a trace is shown."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from linksel._core import FloatArray
from linksel._display import Table, span_in_words
from linksel._display.figures import INK, LOWEST_MARGIN_SHOWN_DB, colours, legend_above, time_axis
from linksel.results import View
from linksel.traces import Trace

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class TraceView(View[Trace]):
    def headline(self) -> str:
        result = self.result
        span = span_in_words(result.duration_s.sum() / 3600)
        return f"{span} of {', '.join(result.snr_db)}, in {len(result):,} samples."

    def table(self) -> Table:
        """Each sample's time, weight and SNRs."""
        result = self.result
        snr_db = {f"{name} SNR (dB)": values for name, values in result.snr_db.items()}
        return Table("table", "", pd.DataFrame({"Time": result.times, "Duration (s)": result.duration_s, **snr_db}))

    def draw(self, axes: "Axes") -> None:
        draw_margins(self.result, axes, partial(steps, self.result))


def draw_margins(trace: Trace, axes: "Axes", points: Callable[[FloatArray], tuple[np.ndarray, np.ndarray]]) -> None:
    """Each link's margin over time. `points` makes the times and values of a line from one value a row."""
    lines = []
    for name, colour in colours(trace.snr_db).items():
        lines += axes.plot(*points(np.maximum(trace.margin_db(name), LOWEST_MARGIN_SHOWN_DB)), color=colour, lw=1)
    axes.axhline(0, color=INK, linewidth=0.8)
    axes.set_ylabel(f"Margin (dB, cut at {LOWEST_MARGIN_SHOWN_DB})")
    legend_above(axes, lines, trace.snr_db, columns=6)
    time_axis(axes)


def steps(trace: Trace, values: FloatArray) -> tuple[np.ndarray, FloatArray]:
    """Times and values that draw each row as a level line, broken where the trace has a gap."""
    end_s = trace.start_s + trace.span_s
    before_gap = np.append(trace.start_s[1:] > end_s[:-1] + 1, False)
    times = np.column_stack([trace.start_s, end_s, end_s]).ravel().astype("datetime64[s]")
    return times, np.column_stack([values, values, np.where(before_gap, np.nan, values)]).ravel()
