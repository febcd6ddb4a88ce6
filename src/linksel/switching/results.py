"""What a replay finds."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from linksel._core import FloatArray
from linksel.policies import Hysteresis, Policy, SwitchedHop
from linksel.results import Result
from linksel.switching.candidates import GIVEN
from linksel.switching.device import Device

Interval: TypeAlias = tuple[float, float] | None
"""95%, from the scatter between whole weeks; None if the record is too short for one."""
SEASON_H = 90 * 24


@dataclass(frozen=True)
class Score:
    """One policy's figures over the scored time. Outage includes the time lost in switching."""

    outage_pct: float
    outage_interval_pct: Interval
    gap_to_bound_pct: float
    """The avoidable outage: percentage points above the schedule with the least."""
    gap_to_bound_interval_pct: Interval
    switches: int
    switches_per_day: float
    switches_per_day_interval: Interval
    mean_capacity_bps: float
    mean_capacity_interval_bps: Interval
    energy_j_per_bit: float | None
    energy_interval_j_per_bit: Interval
    cost_pct: float
    """Lost throughput, weighted outage and switches together, as a share of traffic at the top rate."""
    in_use_pct: Mapping[str, float]
    reasons_pct: Mapping[str, float]
    settings: str
    parameters: Mapping[str, float]
    """The numbers in `settings`, for a program to read."""
    seen_in_training: bool
    """A saved model whose training covered the scored dates. It is never recommended."""


@dataclass(frozen=True)
class LearningComparison:
    """The best learned policy over hysteresis. A ratio is None where hysteresis has nothing to divide by."""

    learned: str
    rule: str
    avoidable_outage_ratio: float | None
    avoidable_outage_ratio_interval: Interval
    throughput_ratio: float | None
    throughput_ratio_interval: Interval
    target_met: bool
    """At most half the avoidable outage, at no less throughput."""


@dataclass(frozen=True)
class ReplayEvent:
    """One of the worst hours and the time around it. `steps` are its places in `Replay.schedules`."""

    start: pd.Timestamp
    steps: slice
    margins_db: FloatArray
    weather: Mapping[str, FloatArray]


@dataclass(frozen=True, repr=False)
class Replay(Result):
    """The result of `replay`. Scores cover `start` to `end`; `training_hours` came before that."""

    distance_m: float | None
    """The hop's length; on a track, the farthest."""
    nearest_m: float | None
    step_s: float
    seed: int
    basis: str
    """What was replayed: `weather` or `log`."""
    start: pd.Timestamp
    end: pd.Timestamp
    hours: float
    training_hours: float
    synthetic: bool
    assumed: Mapping[str, float]
    doubts: tuple[str, ...]
    left_out: str
    """The outage that the scores do not count, in words."""
    safe_link: str
    outage_weight: float
    recommended: str | None
    comparison: LearningComparison | None
    policies: Mapping[str, Score]
    bound: Score
    capacity_ceiling_bps: float
    """The mean rate of whichever link is fastest, with free switches. No policy carries more."""
    notes: tuple[str, ...]
    device: Device
    hop: SwitchedHop = field(repr=False)
    fitted: Mapping[str, Policy] = field(repr=False)
    """Each policy as it was tuned, ready for `linksel.service`."""
    schedules: Mapping[str, NDArray[np.int8]] = field(repr=False)
    """Each policy's link at each scored step, as a place in `hop.links`."""
    events: tuple[ReplayEvent, ...] = field(repr=False)

    view_name = "linksel.report.switching:ReplayView"

    @property
    def spans_a_season(self) -> bool:
        """A shorter record says nothing about a year."""
        return self.hours >= SEASON_H

    @property
    def ranking(self) -> list[str]:
        """The recommended policy, then the rest by cost."""
        return sorted(self.policies, key=lambda name: (name != self.recommended, self.policies[name].cost_pct))

    @property
    def hysteresis(self) -> str | None:
        """The hysteresis for a C header or the service: the one whose thresholds were given, or else the cheapest."""
        names = [name for name in self.ranking if isinstance(self.fitted.get(name), Hysteresis)]
        return GIVEN if GIVEN in names else next(iter(names), None)
