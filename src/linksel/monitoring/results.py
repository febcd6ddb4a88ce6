"""What a check holds."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import pandas as pd

from linksel.links import Equipment, Hop
from linksel.planning import ModeAvailability
from linksel.results import Result
from linksel.traces import Trace


@dataclass(frozen=True, eq=False)
class LinkCheck:
    """One link's log beside its budget."""

    availability_pct: float
    """The share of the logged time with the required rate. A lost signal is down; a lost poll is left out."""
    availability_at_most_pct: float | None
    """In a log of extremes, the same by each interval's highest level."""
    predicted_availability_pct: float | None
    """By the budget, in the recorded weather of the logged time."""
    compared_availability_pct: float | None
    """What was measured in the time that the weather covers."""
    planned_level_dbm: float
    """The budget's received level in clear air."""
    clear_air_level_dbm: float
    """The measured one, brought to the planned transmit power."""
    clear_air_gap_db: float
    """The planned level less the measured."""
    latest_gap_db: float
    """The same in the last 24 hours of clear air."""
    power_gap_db: float
    """The planned transmit power less the highest that was logged, if that is lower."""
    drift_db: float | None
    """The change in the clear-air level from the log's first days to its last; None under three days."""
    hours: float
    """The time for which the level is known."""
    lost_signal_min: float
    """The blanks that lie beside a deep fade."""
    lost_poll_min: float
    """The other blanks and the gaps."""
    modes: tuple[ModeAvailability, ...] = field(repr=False)
    """The measured fade margin and availability of each modulation."""
    fades: pd.DataFrame = field(repr=False)
    """For each `depth_db` below clear air: `measured_pct` and `predicted_pct` of the time, and the fades' lengths."""


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Check(Result):
    """The result of `check`."""

    hop: Hop
    """As planned, with the links that the log has."""
    start: pd.Timestamp
    """When the log begins."""
    end: pd.Timestamp
    """When it ends."""
    hours: float
    """The time for which some level is known."""
    availability_pct: float | None
    """Of those links together."""
    links: Mapping[str, LinkCheck]
    """Each link's figures, by name."""
    outages: pd.DataFrame
    """Each link's outages: `start`, `duration_min`, `depth_db` and, with weather, the likely `cause`."""
    calibrated: Equipment
    """The equipment with each link's losses set to give its measured clear-air level."""
    notes: tuple[str, ...]
    """What was assumed."""
    trace: Trace
    """The SNRs as they were received."""

    view_name = "linksel.report.monitoring:CheckView"
