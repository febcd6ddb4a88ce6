"""The curves."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, cast

import pandas as pd

from linksel.results import Result


@dataclass(frozen=True, repr=False)
class Curves(Result):
    """The result of `curves`.

    `plot` takes `metric` (`outage`, `ber` or `capacity`) and `against` (`snr` or `distance`).

    Each table has the columns `weather`, `link`, `outage_probability`, `bit_error_rate`, `capacity_bps` and
    `capacity_bps_hz`. The first capacity is the mean rate that the equipment carries, and the second is Shannon's
    bound for the link in use. With several links, the last `link` is `hybrid`.
    """

    distance_m: float
    against_snr: pd.DataFrame
    """At each `snr_db`, the mean SNR that every link would have in clear air."""
    against_distance: pd.DataFrame
    """At each `distance_m`, with the SNRs of the link budget."""
    at_distance: pd.DataFrame
    """At the hop's own length, with each link's `mean_snr_db`, `threshold_db`, `detection`, `modulation` and `law`."""
    monte_carlo: pd.DataFrame | None
    """Estimates at some of the points of `against_snr`, if they were asked for."""
    weathers: Mapping[str, Mapping[str, float]]
    """The quantities of each weather."""
    notes: Sequence[str]
    """How the figures were reached."""

    view_name = "linksel.report.curves:CurvesView"

    def table(self, metric: str = "outage", against: str = "snr") -> pd.DataFrame:
        """One figure's numbers: its axis, then a column for each link in each weather."""
        return cast("Any", self.view).curve_table(metric, against).frame
