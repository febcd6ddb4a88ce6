"""The time down of a hop in a weather record, sample by sample, so that links fail together as the weather says."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from linksel._core import HOUR_S, FloatArray, weighted_sum
from linksel.links import Climate, Equipment
from linksel.planning.throughput import Throughput
from linksel.propagation import RainClimate
from linksel.quantities import DEFAULTED
from linksel.traces import (
    UNSEEN_OUTAGES,
    Names,
    Spells,
    TimeDown,
    Trace,
    blocks_of,
    down_share_interval,
    prepare_weather,
    thinned,
    trace_by_distance,
)
from linksel.weather import WeatherLike, evidence

SAMPLE_SIZE, MAX_SAMPLES_HELD = 16_000, 10
LEAST_SEASON_SHARE = 0.5
# What is tried in place of an assumed value, to see whether that value decides the verdict.
HARSH = {"rain_mm_h": 100.0, "visibility_km": 0.02, "humidity_pct": 100.0, "temperature_c": 40.0}
MILD = {"rain_mm_h": 0.0, "visibility_km": 50.0, "humidity_pct": 20.0, "temperature_c": 0.0}


class RecordedWeather:
    """Equipment in one record's weather, for any hop. With `reused`, the weather's losses are kept for the next hop."""

    def __init__(
        self,
        weather: WeatherLike,
        equipment: Equipment,
        assume: Mapping[str, float] | None,
        rain: RainClimate | None,
        peaks: bool = True,
        reused: bool = False,
    ) -> None:
        self.weather, self._rain, self._reused = prepare_weather(weather, equipment, assume, peaks, rain), rain, reused
        self.equipment = equipment.only(name for name in equipment.links if not self.weather.missing[name])
        """Without the links that the record cannot judge."""

    def traces(self, distance_m: float, multipath: Climate) -> Iterable[Trace]:
        """The hop's trace, in consecutive pieces."""
        return (at(distance_m, multipath) for at in (self._kept if self._reused else self._by_distance()))

    @cached_property
    def extremes(self) -> list["RecordedWeather"]:
        """The same with harsh and with mild values for what is assumed, unless the record has enough of its own."""
        record, peaks = self.weather.record, self.weather.peaks
        lacking = evidence.lacking(record, set(self.weather.assumed) - set(DEFAULTED))
        values = [{name: each[name] for name in lacking} for each in (HARSH, MILD)]
        return [RecordedWeather(record, self.equipment, each, self._rain, peaks, self._reused) for each in values]

    def _by_distance(self) -> Iterable[Callable[..., Trace]]:
        return (trace_by_distance(self.equipment, samples) for samples in self.weather.samples())

    @cached_property
    def _kept(self) -> list[Callable[..., Trace]]:
        return list(self._by_distance())


class RecordBasis:
    """Counts some sets of links at some rates, piece by piece. With a `rule`, also their spells, modes and traffic."""

    def __init__(
        self,
        recorded: RecordedWeather,
        distance_m: float,
        multipath: Climate,
        link_sets: Sequence[Names],
        rates_mbps: Sequence[float],
        rule: str | None = None,
    ) -> None:
        self.weather, self._multipath, equipment = recorded.weather, multipath, recorded.equipment
        self._hourly: dict[Any, list[Any]] = defaultdict(list)
        self._down_s: dict[tuple[Names, float], float] = defaultdict(float)
        self.spells = {names: Spells() for names in link_sets if rule}
        self.traffic = {names: Throughput(equipment, names, rule) for names in link_sets if rule}
        by_hour = [(names, rate_mbps) for names in link_sets for rate_mbps in dict.fromkeys(rates_mbps)]
        modes: Any = [
            ((name,), mode.rate_mbps) for name, own in equipment.links.items() for mode in own.modes(rates_mbps[0])
        ]
        samples: list[Trace] = []
        for trace in recorded.traces(distance_m, multipath):
            self._count(trace, by_hour, set(modes if rule else ()) - set(by_hour))
            samples.append(thinned(trace, SAMPLE_SIZE))
            if len(samples) == MAX_SAMPLES_HELD:
                samples = [thinned(Trace.joined(samples), 2 * SAMPLE_SIZE)]
        self.sample = thinned(Trace.joined(samples), SAMPLE_SIZE) if len(samples) > 1 else samples[0]
        """Stands for the whole trace wherever a search must visit it many times."""
        self.hour, self.time_s = (np.concatenate(self._hourly[key]) for key in ("hour", "time"))
        self.total_s = float(self.time_s.sum())
        self.month = self.hour.astype("datetime64[h]").astype("datetime64[M]").astype(np.int64)
        self._season_s = np.bincount(self.month % 12, self.time_s, 12)
        self.months_missing = int((self._season_s < max(48 * HOUR_S, self.total_s / 12 * LEAST_SEASON_SHARE)).sum())
        """Months of the year of which the trace has under two days, or under half of their share."""
        self.unseen = UNSEEN_OUTAGES * self.weather.step_s / self.total_s
        """The share of time down that a record of this length may never have met."""

    def hourly_down_s(self, names: Names, rate_mbps: float) -> FloatArray:
        """In each of `hour`."""
        return np.concatenate(self._hourly[names, rate_mbps])

    def share(self, names: Names, rate_mbps: float) -> float:
        return min(self._down_s[names, rate_mbps] / self.total_s, 1)

    def time_down(self, names: Names, rate_mbps: float) -> TimeDown:
        down_s, share = self.hourly_down_s(names, rate_mbps), self.share(names, rate_mbps)
        by_block: Any = [np.bincount(self._block, seconds) for seconds in (down_s, self.time_s)]
        least, most = down_share_interval(*by_block)
        if share and not self.months_missing:  # the stormy months may be the ones that the trace has less of
            most *= max(float(np.mean(np.bincount(self.month % 12, down_s, 12) / self._season_s)) / share, 1)
        multipath = min(self.sample.multipath_share(names, rate_mbps, self.sample.outages()), share)
        return TimeDown(share, multipath, min(least, share), max(most, share + self.unseen))

    def share_at(self, distance_m: float, names: Names, rate_mbps: float) -> float:
        trace = self._sample_at(distance_m, self._multipath, names)
        return trace.share(trace.outages().chance(names, rate_mbps))

    def by_distance(self, grid_m: np.ndarray, link_sets: Sequence[Names], rate_mbps: float) -> dict[Names, TimeDown]:
        duration_s, block = self.sample.duration_s, blocks_of((self.sample.start_s // HOUR_S).astype(np.int64))
        firsts = np.flatnonzero(np.diff(block, prepend=-1))
        time_s = np.add.reduceat(duration_s, firsts)
        down_s, multipath = np.tile(time_s, (len(link_sets), len(grid_m), 1)), np.zeros((len(link_sets), len(grid_m)))
        for at, distance_m in enumerate(grid_m):
            trace = self._sample_at(distance_m, self._multipath)
            outages = trace.outages()
            down_s[:, at] = [
                np.add.reduceat(duration_s * outages.chance(each, rate_mbps), firsts) for each in link_sets
            ]
            multipath[:, at] = [trace.multipath_share(names, rate_mbps, outages) for names in link_sets]
            if (down_s[:, at] >= time_s).all():
                break
        share, (least, most) = down_s.sum(axis=-1) / time_s.sum(), down_share_interval(down_s, time_s)
        by_set = map(TimeDown, share, multipath, np.minimum(least, share), np.maximum(most, share + self.unseen))
        return dict(zip(link_sets, by_set, strict=True))

    def _count(self, trace: Trace, by_hour: list[tuple[Names, float]], in_all: set[tuple[Names, float]]) -> None:
        hour, outages = (trace.start_s // HOUR_S).astype(np.int64), trace.outages()
        firsts = np.flatnonzero(np.diff(hour, prepend=hour[0] - 1))
        self._hourly["hour"].append(hour[firsts])
        self._hourly["time"].append(np.add.reduceat(trace.duration_s, firsts))
        for key in by_hour:
            self._hourly[key].append(np.add.reduceat(trace.duration_s * outages.chance(*key), firsts))
            self._down_s[key] += float(self._hourly[key][-1].sum())
        for key in in_all:
            self._down_s[key] += weighted_sum(trace.duration_s, outages.chance(*key))
        if self.traffic:
            budget, in_weather = trace.budget(), trace.outages(with_fades=False)
            for names, traffic in self.traffic.items():
                self.spells[names].add(trace, in_weather.chance(names, trace.equipment.min_rate_mbps))
                traffic.add(budget, trace.duration_s)

    @cached_property
    def _block(self) -> np.ndarray:
        return blocks_of(self.hour)

    @cached_property
    def _sample_at(self) -> Callable[..., Trace]:
        times = {name: getattr(self.sample, name) for name in ("start_s", "span_s", "duration_s")}
        return trace_by_distance(self.sample.equipment, {**self.sample.weather, **times})
