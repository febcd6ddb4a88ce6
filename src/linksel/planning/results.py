"""What a plan holds."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, Self, TypeAlias

import numpy as np
import pandas as pd

from linksel._core import FloatArray
from linksel._display import percent_in_words, time_in_words
from linksel.links import Equipment, Hop
from linksel.results import Result
from linksel.terrain import Clearance, End, Profile, Sight
from linksel.traces import Trace

Verdict: TypeAlias = Literal["meets", "unproven", "misses"]
VERDICTS: tuple[Verdict, ...] = ("meets", "unproven", "misses")
"""From the best to the worst."""


@dataclass(frozen=True)
class ModeAvailability:
    """One modulation of one link."""

    name: str
    """As the equipment file gives it, or else the rate."""
    rate_mbps: float
    """What the modulation carries."""
    fade_margin_db: float
    """The clear-air level above this modulation's threshold, with nothing set aside for fades."""
    availability_pct: float
    """The share of the time for which the link carries this rate or more."""
    level_dbm: float | None = None
    """In a plan, the received level in clear air at this modulation's own transmit power."""


@dataclass(frozen=True, repr=False)
class Availability:
    """What one link, or one set of links, gives. A figure that the plan's basis cannot give is None."""

    links: tuple[str, ...]
    """The names of the links."""
    missing: tuple[str, ...] = ()
    """The recorded quantities for lack of which there are no figures."""
    availability_pct: float | None = None
    """The share of the time with the required rate."""
    availability_interval_pct: tuple[float, float] | None = None
    """The range that the model's error and the luck of the record leave open."""
    verdict: Verdict | None = None
    """`meets` needs the whole interval, and P.530's figure too. `misses` needs the availability to fall short."""
    reason: str = ""
    """Why the verdict is worse than the availability alone would make it, or why a miss is in doubt."""
    down_min_per_year: float | None = None
    """The time without the required rate."""
    spare_db: float | None = None
    """The further loss at which the target is just met; negative if that much is lacking."""
    blocked: bool = False
    """Whether the line of sight is cut. The figures are then those of a path that has been cleared."""
    left_out: tuple[str, ...] = ()
    """The optical links that these figures do not count, since a climate has no fog."""
    best_case: bool = False
    """Whether the figures are for optical links in a climate, and so without fog."""
    modes: tuple[ModeAvailability, ...] = ()
    """For one link, each modulation, slowest first."""
    down_min_per_year_by_cause: Mapping[str, float] = field(default_factory=dict)
    """The largest first. A joint outage counts under the cause of the link that came closest to working."""
    main_cause_by_link: Mapping[str, str] = field(default_factory=dict)
    """What most often stops each link while all of them are down."""
    worst_month: str | None = None
    """The worst single month with a week of data, if the rain is a record's."""
    worst_month_availability_pct: float | None = None
    """The availability in that month, or else in the average worst month of ITU-R P.841."""
    outages: int | None = None
    """The spells of weather in which the link is expected to be down for half a minute or more. No fast fade counts."""
    median_outage_min: float | None = None
    """The median of the time down in those spells."""
    longest_outage_min: float | None = None
    """The most time down in one of them."""
    mean_capacity_bps: float | None = None
    """The mean rate, with nothing carried in an outage."""
    capacity_bps_exceeded: Mapping[float, float] = field(default_factory=dict)
    """For each percentage of the time, the rate that is carried for at least that long."""
    energy_j_per_bit: float | None = None
    """Of the link in use, with the others off."""
    in_use_pct: Mapping[str, float] = field(default_factory=dict)
    """Each link's share of the time."""
    reach_m: float | None = None
    """The longest hop whose availability is at the target, from 10 m to 50 km; 0 means none."""
    reach_interval_m: tuple[float, float] | None = None
    """Where each end of the availability's interval reaches the target."""

    @classmethod
    def of(cls, links: tuple[str, ...], **figures: Any) -> Self:
        """From figures that may be NumPy's, in which NaN means none."""
        return cls(links, **{name: native(value) for name, value in figures.items()})

    @property
    def name(self) -> str:
        """The links' names, joined by plus signs."""
        return " + ".join(self.links)

    @property
    def too_slow(self) -> bool:
        """Whether the links cannot carry the required rate in any weather."""
        return self.availability_pct == 0 and set(self.main_cause_by_link.values()) == {"rate"}

    def __repr__(self) -> str:
        if self.missing:
            return f"<Availability of {self.name}: no figure without a record of {', '.join(self.missing)}>"
        if self.too_slow:
            return f"<Availability of {self.name}: too slow for the required rate; {self.verdict}>"
        if self.blocked:
            return f"<Availability of {self.name}: the path is blocked; {self.verdict}>"
        down = time_in_words(self.down_min_per_year)
        share = percent_in_words(self.availability_pct)
        return f"<Availability of {self.name}: {share}, down {down} a year; {self.verdict}>"


def native(value: Any) -> Any:
    if isinstance(value, tuple):
        return tuple(map(native, value))
    value = value.item() if isinstance(value, np.ndarray | np.generic) else value
    return None if value != value else value


@dataclass(frozen=True)
class LinkSets:
    """The figures of each link and each combination."""

    hybrid: Availability
    """Of all the links together."""
    links: Mapping[str, Availability]
    """Of each link alone, by name."""
    combinations: tuple[Availability, ...]
    """Of the sets of two or more links, the hybrid of all being the last."""

    @property
    def assessed(self) -> list[Availability]:
        """The links and combinations that have figures, the largest last."""
        return [each for each in [*self.links.values(), *self.combinations] if not each.missing]


@dataclass(frozen=True, repr=False, kw_only=True)
class Level(Availability):
    """A service level, and how the largest set of links that has figures does against it."""

    rate_mbps: float
    """The required rate."""
    target_pct: float
    """The share of the time for which it is required."""
    record: Availability | None
    """The same figures, if they are from a weather record."""
    climate_pct: float | None
    """The availability in the place's climate, if that is known."""
    standard: Availability | None
    """By ITU-R P.530, if the climate is known."""


@dataclass(frozen=True)
class Priced:
    """A set of links from a catalogue, and the sum of their prices."""

    links: tuple[str, ...]
    price: float


@dataclass(frozen=True)
class Offer(Priced):
    """Such a set on one hop."""

    verdict: Verdict
    """The worst of any service level."""
    at_least_pct: tuple[float, ...]
    """The lower end of the availability's interval, for each service level."""


@dataclass(frozen=True)
class Event:
    """The recorded weather around the longest outage of `links`, or around the lowest margin if there is none."""

    links: tuple[str, ...]
    start: pd.Timestamp
    end: pd.Timestamp
    duration_min: float
    """The time down between the two. It is an expectation if `simulated`."""
    simulated: bool
    """Whether that time comes from simulated peaks, and is therefore no history."""
    recorded: Trace
    """The margins in the weather as it was recorded."""
    worst_minute: Trace | None
    """The margins in the simulated worst minute of each hour."""


@dataclass(frozen=True)
class BestLinkMap:
    """The index of the chosen link (-1 in an outage) by visibility and rain, and the pairs that the record holds."""

    links: tuple[str, ...]
    rain_mm_h: FloatArray
    visibility_km: FloatArray
    choice: np.ndarray
    seen: np.ndarray
    temperature_c: float
    humidity_pct: float


@dataclass(frozen=True, repr=False)
class Views:
    """The data behind the report's figures."""

    distances_m: FloatArray
    availability_pct: Mapping[str, FloatArray]
    """At each of the distances, by the name of the set of links."""
    down_pct: Mapping[str, FloatArray] = field(default_factory=dict)
    """Months by hours of the day in UTC, by the name of the set of links."""
    worst_event: Event | None = None
    best_link: BestLinkMap | None = None
    profile: Profile | None = None
    sight: Sight = field(default_factory=Sight)


@dataclass(frozen=True, repr=False, kw_only=True)
class Plan(Result, LinkSets):
    """The result of `plan`. Its `hybrid`, `links` and `combinations` are for the first service level."""

    basis: Literal["record", "climate"]
    """What those figures come from."""
    hop: Hop
    """The length, the sites and the equipment."""
    target_pct: float
    """Of the first service level."""
    rule: str
    """Which working link carries the traffic."""
    levels: tuple[Level, ...]
    """Every service level that was asked for."""
    clearance: Clearance
    """Of the line of sight."""
    ends: tuple[End, ...]
    """Each antenna's heights, azimuth and tilt."""
    underground: bool = False
    """Whether a stated height above the sea is under the ground, as if it were that of a mast."""
    cheapest: Priced | None = None
    """Of a catalogue, the cheapest set that meets every level. The plan is of that set, or else of the nearest miss."""
    offers: tuple[Offer, ...] = ()
    """That set, and the next few."""
    standard: LinkSets | None = None
    """The figures of ITU-R P.530-17, for the links that it covers, wherever the place or its rain is known."""
    r001_mm_h: float | None = None
    """The climate's rain rate of 0.01% of the year."""
    station: str | None = None
    """Whose record it is."""
    start: pd.Timestamp | None = None
    """When the record begins."""
    end: pd.Timestamp | None = None
    """When it ends."""
    hours: float | None = None
    """Of the record that the figures rest on."""
    hours_needed: float | None = None
    """For a record with no outage to show that the target is met."""
    too_short: bool = False
    """Whether the record has fewer hours than that, or lacks a month of the year."""
    months_missing: int = 0
    """The months of the year of which the record has under two days, or under half of their share."""
    doubts: tuple[str, ...] = ()
    """Why the record is likely to understate outages."""
    synthetic: bool = False
    """Whether the weather is made up."""
    typical_year: bool = False
    """Whether the record is a typical year, which leaves out extremes."""
    misplaced: bool = False
    """Whether the coordinates are on ice or at sea, as if latitude and longitude were swapped."""
    assumed: Mapping[str, float] = field(default_factory=dict)
    """The values that the user gave for what the record lacks."""
    notes: tuple[str, ...] = ()
    """Everything else that was assumed."""
    views: Views

    view_name = "linksel.report.planning:PlanView"

    @property
    def verdict(self) -> Verdict:
        """The worst verdict of any service level."""
        return max((level.verdict or "unproven" for level in self.levels), key=VERDICTS.index)

    @property
    def distance_m(self) -> float:
        return self.hop.distance_m

    @property
    def equipment(self) -> Equipment:
        return self.hop.equipment

    @property
    def rate_mbps(self) -> float:
        """Of the first service level."""
        return self.equipment.min_rate_mbps

    @property
    def longest_searched_m(self) -> float:
        return float(self.views.distances_m[-1])
