"""How a log of levels is shown."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from linksel._display import Table, listed, span_in_words
from linksel._display.figures import colours, legend_above, lowest_over_time, time_axis
from linksel.logs import SignalLog
from linksel.results import View

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class LogView(View[SignalLog]):
    def headline(self) -> str:
        result = self.result
        names, first = listed([name or "one link" for name in result.levels]), pd.Timestamp(result.start_s[0], unit="s")
        span = span_in_words(result.duration_s.sum() / 3600)
        return f"{span} of {names} from {first:%d %B %Y}, with a row every {np.median(result.duration_s):g} s."

    def table(self) -> Table:
        """Each row's levels."""
        columns = {"Time": pd.to_datetime(np.round(self.result.start_s * 1000).astype(np.int64), unit="ms", utc=True)}
        for name, own in self.result.levels.items():
            columns[f"{name} {'SNR (dB)' if own.is_snr else 'level (dBm)'}".strip()] = own.level_db
            if own.tsl_dbm is not None:
                columns[f"{name} transmit power (dBm)".strip()] = own.tsl_dbm
        return Table("table", "", pd.DataFrame(columns))

    def draw(self, axes: "Axes") -> None:
        result = self.result
        lines = [
            axes.plot(*lowest_over_time(result.start_s, result.levels[name].level_db), color=colour, linewidth=0.8)[0]
            for name, colour in colours(result.levels).items()
        ]
        axes.set_ylabel(" or ".join({"SNR (dB)" if own.is_snr else "Level (dBm)": 0 for own in result.levels.values()}))
        legend_above(axes, lines, result.levels)
        time_axis(axes)
