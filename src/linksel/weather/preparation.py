"""The one preparation of a record, for planning, replay and training."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cached_property
from typing import TypeAlias

import numpy as np
import pandas as pd

from linksel._core import HOUR_S, FloatArray, PathLike, weighted_sum
from linksel._display import Note
from linksel.errors import InputError
from linksel.propagation import RainClimate
from linksel.quantities import QUANTITY, SENSED, Defaults
from linksel.site import Site
from linksel.tables import SECOND_US, microseconds
from linksel.weather import evidence
from linksel.weather.auditing import audit
from linksel.weather.gaps import GapFiller
from linksel.weather.mapped_rain import MappedRain
from linksel.weather.peaks import Showers, spread_rain
from linksel.weather.quantities import TYPICAL_YEAR
from linksel.weather.reading import as_record
from linksel.weather.visibility import FOGGY_KM, step_ends_km

WeatherLike: TypeAlias = pd.DataFrame | PathLike | Sequence[PathLike]
Samples: TypeAlias = dict[str, FloatArray]
"""Columns of weather in time order. A sample stands for `duration_s` of the `span_s` that begin at `start_s`."""

MAX_HOURS = 1_000_000
FARTHEST_STATION_M = 200_000
SAMPLES_A_ROW = 32
SAMPLES_AT_ONCE = 131_072
_GOLDEN_RATIO = (5**0.5 - 1) / 2
PEAKS_NOTE = (
    "Each interval's rain is spread into simulated one-minute peaks that keep its total, and each reported visibility "
    "over its step; the bottom of the scale is taken as a bound."
)
STEPS_NOTE = "Each reported visibility is spread over its step; the bottom of the scale is taken as a bound."


def lacks_rain(record: pd.DataFrame, assume: Mapping[str, float] | None = None) -> bool:
    """Whether the gauge covers under half of the record's time, and no rain is assumed for the rest."""
    return "rain_mm_h" not in (assume or {}) and bool(evidence.lacking(record, ["rain_mm_h"]))


def station_of(record: pd.DataFrame) -> Site | None:
    """Where the station is, if the record says."""
    place = [record.attrs.get(key) for key in ("latitude_deg", "longitude_deg", "elevation_m")]
    return None if None in place[:2] else Site(*place, name=_station_name(record))  # type: ignore[misc]


class PreparedWeather:
    """A record as some links can be judged on it.

    Time that lacks a quantity which an assessed link needs is left out for all of them. The rest is cut at clock hours
    and has its gaps filled. With `peaks`, rain varies within its interval, and visibility within its reported step.
    A record that `lacks_rain` takes it from the climate `rain`, if one is given; only `samples` holds that rain.

    Attributes
    ----------
    missing
        For each link, the quantities for lack of which it cannot be assessed.
    assumed
        Those of the user's values that filled a gap.
    rain_from_climate
        Whether the rain is the climate's and not the record's.
    step_s
        The shortest spell of weather that counts as one observation: an hour, or the record's step if longer.
    """

    def __init__(
        self,
        weather: WeatherLike,
        needs: Mapping[str, Collection[str]],
        defaults: Defaults,
        *,
        assume: Mapping[str, float] | None = None,
        peaks: bool = True,
        rain: RainClimate | None = None,
    ) -> None:
        self.record = record = as_record(weather)
        self._duration_s = record["duration_s"].to_numpy(float)
        if self._duration_s.sum() > MAX_HOURS * HOUR_S:
            raise InputError(f"the record is over the limit of {MAX_HOURS:,} hours; split it")
        self.peaks, self._filler = peaks, GapFiller(record, defaults, assume or {})
        climate = rain if rain and lacks_rain(record, assume) else None
        supplied = {*self._filler.assumed, *(["rain_mm_h"] if climate else [])}
        unstated = {link: [name for name in names if name not in supplied] for link, names in needs.items()}
        self.missing = {link: evidence.lacking(record, names) for link, names in unstated.items()}
        if all(self.missing.values()):
            raise InputError(f"no link has the weather that it needs. {evidence.lack_in_words(self.missing)}")
        self.needs = list(dict.fromkeys(name for link in needs if not self.missing[link] for name in needs[link]))
        self.assumed = {name: value for name, value in self._filler.assumed.items() if name in self.needs}
        self._usable = evidence.usable_rows(record, [name for name in self.needs if name not in supplied])
        self._mapped = MappedRain(record, self._usable, climate) if climate and "rain_mm_h" in self.needs else None
        self.rain_from_climate = self._mapped is not None
        self._is_gauged = "rain_mm_h" in self.needs and not self.rain_from_climate
        self._time = microseconds(record["time"])
        self.total_s = weighted_sum(self._duration_s, self._usable)
        self.step_s = max(HOUR_S, _median_by_time(self._duration_s))
        self._used = record.assign(rain_mm_h=0.0) if self.rain_from_climate else record
        self._audit, (self._gap_notes, self._gap_doubts) = audit(record), evidence.left_out(self._used, self._usable)

    def require_every_link(self, purpose: str) -> None:
        if any(self.missing.values()):
            raise InputError(f"{purpose} needs the weather of every link. {evidence.lack_in_words(self.missing)}")

    @property
    def synthetic(self) -> bool:
        return self._audit.synthetic

    @property
    def typical_year(self) -> bool:
        return "source" in self.record and bool((self.record["source"] == TYPICAL_YEAR).any())

    @property
    def period(self) -> tuple[pd.Timestamp, pd.Timestamp]:
        """When the time that can be judged begins and ends."""
        first, last = self._usable.argmax(), len(self._usable) - 1 - self._usable[::-1].argmax()
        times = self.record["time"]
        return times.iloc[first], times.iloc[last] + pd.Timedelta(seconds=self._duration_s[last])

    @property
    def station(self) -> str | None:
        """The station's name and code, as far as the record has them."""
        return _station_name(self.record) or None

    @property
    def site(self) -> Site | None:
        """Where the station is, if the record says."""
        return station_of(self.record)

    @property
    def notes(self) -> tuple[str, ...]:
        """What was assumed in reading and preparing the record."""
        fog = self._filler.visibility_note() if "visibility_km" in self.needs else []
        mapped = [self._mapped.note] if self._mapped else []
        spread = [STEPS_NOTE if self._mapped else PEAKS_NOTE] if self.peaks else []
        of_visibility = [Note(text, about="visibility_km") for text in [*fog, *spread]]
        return (*self._audit.notes, *mapped, *self._gap_notes, *self._filler.notes(self.needs), *of_visibility)

    def doubts(self, site: Site | None = None) -> tuple[str, ...]:
        """Why outages are likely to be understated, so that the record cannot prove a target at this site."""
        doubts = [*self._gap_doubts, *self._own_doubts]
        if self._is_gauged:
            doubts += evidence.hides_storms(self.record)
            doubts += evidence.too_dry(self.record, site or self.site)
        if site and self.site and (apart_m := site.distance_m(self.site)) > FARTHEST_STATION_M:
            doubts.append(f"the station is {apart_m / 1000:,.0f} km from the hop")
        return tuple(doubts)

    @cached_property
    def fog_doubts(self) -> tuple[str, ...]:
        """Why the outages in fog are likely to be understated."""
        if "visibility_km" not in self.needs:
            return ()
        return (
            *evidence.hides_fog(self.record, self._filler.method),
            *evidence.gaps_in_bad_weather(self.record, self._usable, "visibility_km"),
        )

    def samples(self) -> Iterator[Samples]:
        """Weighted samples that cover what each row may have held, in pieces. No seed enters them.

        A row of rain or fog gets many, closest together in its worst moments. Their places move from row to row by the
        golden ratio, so that what one row misses the next makes up.
        """
        samples_a_row = self._samples_a_row()
        cost = np.cumsum((self._duration_s // HOUR_S + 1) * samples_a_row * self._usable)
        edges = np.searchsorted(cost, np.arange(0, cost[-1], SAMPLES_AT_ONCE), side="right")
        del cost
        for first, end in zip(edges, [*edges[1:], len(self.record)], strict=True):
            row, start_s, span_s = self._cut_at_hours(first + np.flatnonzero(self._usable[first:end]))
            counts = samples_a_row[row].astype(np.intp)
            piece, rank = _repeated(counts)
            low, high = (((rank + side) / counts[piece]) ** 3 for side in (0, 1))
            within = (start_s[piece] // HOUR_S * _GOLDEN_RATIO + start_s[piece] % HOUR_S * _GOLDEN_RATIO / 61) % 1
            place = low + within * (high - low)
            columns = self._at(row[piece], place if self.peaks else None)
            if self._mapped:
                columns |= self._mapped.falling(row[piece], place, columns["humidity_pct"])
            if len(row):
                yield self._filled(columns, start_s[piece], span_s[piece]) | {
                    "duration_s": span_s[piece] * (high - low)
                }

    def rows(self, from_s: float = -np.inf, to_s: float = np.inf, place: float | None = None) -> Samples:
        """The rows that begin between two times: as recorded, or at the moment that a share `place` of each outdoes."""
        first, end = np.searchsorted(self._time, [from_s * SECOND_US, to_s * SECOND_US])
        first = max(first - 1, 0)
        row, start_s, span_s = self._cut_at_hours(first + np.flatnonzero(self._usable[first:end]))
        shown = (start_s >= from_s) & (start_s < to_s)
        columns = self._at(row[shown], None if place is None else np.full(shown.sum(), place))
        return self._filled(columns, start_s[shown], span_s[shown])

    def series(self, seed: int) -> Samples:
        """One way that the weather may have gone, minute by minute where it rains."""
        if self.rain_from_climate:
            raise InputError("a series needs a record with rain, since a climate does not say when the rain falls")
        if not self.peaks:
            return self.rows()
        rng, kept = np.random.default_rng(seed), np.flatnonzero(self._usable)
        drawn = spread_rain(self.record.iloc[kept].assign(row=kept), rng)
        piece, start_s, span_s = _cut_at_hours(microseconds(drawn["time"]) / SECOND_US, drawn["duration_s"].to_numpy())
        row = drawn["row"].to_numpy()[piece]
        columns = self._columns(row)
        columns["rain_mm_h"] = np.minimum(drawn["rain_mm_h"].to_numpy()[piece], QUANTITY["rain_mm_h"].high)
        columns["visibility_km"] = self._visibility_km(row, rng.random(len(self.record))[row])
        return self._filled(columns, start_s, span_s)

    def _at(self, row: np.ndarray, place: FloatArray | None) -> Samples:
        columns = self._columns(row)
        if place is not None:
            peak_mm_h = columns["rain_mm_h"] * self._showers.multiples(row, place)
            columns["rain_mm_h"] = np.minimum(peak_mm_h, QUANTITY["rain_mm_h"].high)  # above any minute on record
            columns["visibility_km"] = self._visibility_km(row, place)
        return columns

    def _columns(self, row: np.ndarray) -> Samples:
        return {name: self._used[name].to_numpy()[row] for name in SENSED}

    def _filled(self, columns: Samples, start_s: FloatArray, span_s: FloatArray) -> Samples:
        # Filled last, so that a value which the user assumes stays steady.
        filled = self._filler.fill(columns, self._filler.solar_hour(start_s))
        return filled | {"start_s": start_s, "span_s": span_s, "duration_s": span_s}

    def _visibility_km(self, row: np.ndarray, place: FloatArray) -> FloatArray:
        low_km, high_km = step_ends_km(self.record["visibility_km"].to_numpy()[row], self._filler.method)
        return low_km + place * (high_km - low_km)

    def _samples_a_row(self) -> np.ndarray:
        counts = np.ones(len(self.record), np.int16)
        if self.peaks:
            counts[self._is_varied()] = SAMPLES_A_ROW
        if self._mapped:
            counts[self._mapped.carries] = np.maximum(counts[self._mapped.carries], self._mapped.samples_a_row)
        return counts

    def _is_varied(self) -> np.ndarray:
        is_varied = np.zeros(len(self.record), bool)
        is_varied[self._showers.varied_rows] = True
        if "visibility_km" in self.needs:
            visibility_km = self.record["visibility_km"].to_numpy()
            foggy = np.flatnonzero((visibility_km < FOGGY_KM) & (self._duration_s > 60))
            low_km, high_km = step_ends_km(visibility_km[foggy], self._filler.method)
            is_varied[foggy[high_km > 1.02 * low_km]] = True
        return is_varied

    def _cut_at_hours(self, rows: np.ndarray) -> tuple[np.ndarray, FloatArray, FloatArray]:
        piece, start_s, span_s = _cut_at_hours(self._time[rows] / SECOND_US, self._duration_s[rows])
        return rows[piece], start_s, span_s

    @cached_property
    def _showers(self) -> Showers:
        return Showers(self._used)

    @cached_property
    def _own_doubts(self) -> list[str]:
        typical = ["a typical year leaves out extremes"] if self.typical_year else []
        gaps = evidence.gaps_in_bad_weather(self.record, self._usable, "rain_mm_h") if self._is_gauged else []
        return [*typical, *gaps, *evidence.too_coarse(self.record), *evidence.contradictions(self.record, self.assumed)]


def _station_name(record: pd.DataFrame) -> str:
    known = [str(value) for key in ("station_name", "station") if (value := record.attrs.get(key))]
    return ", ".join(dict.fromkeys(known))


def _cut_at_hours(start_s: FloatArray, duration_s: FloatArray) -> tuple[np.ndarray, FloatArray, FloatArray]:
    """Rows that cross a clock hour are split there, so that each falls in one hour, month and week."""
    end_s, first = start_s + duration_s, start_s // HOUR_S
    row, rank = _repeated(np.maximum(np.ceil((end_s - 1e-3) / HOUR_S) - first, 1).astype(np.intp))
    hour_s = HOUR_S * (first[row] + rank)
    begin_s = np.maximum(start_s[row], hour_s)
    return row, begin_s, np.minimum(end_s[row], hour_s + HOUR_S) - begin_s


def _repeated(counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each position repeated by its count, and each repeat's rank from 0."""
    position = np.repeat(np.arange(len(counts)), counts)
    return position, np.arange(len(position)) - (np.cumsum(counts) - counts)[position]


def _median_by_time(duration_s: FloatArray) -> float:
    """Only a median above an hour matters, and most records have no row that long."""
    if duration_s.max() <= HOUR_S:
        return HOUR_S
    return float(np.quantile(duration_s, 0.5, weights=duration_s, method="inverted_cdf"))
