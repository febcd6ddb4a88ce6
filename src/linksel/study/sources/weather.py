"""A weather record, with each row labelled by the best link in that weather."""

from dataclasses import replace
from typing import ClassVar

import numpy as np
import pandas as pd

from linksel._core import PathLike
from linksel._display import caveats, doubts_in_words
from linksel.errors import InputError
from linksel.links import Equipment
from linksel.quantities import checked
from linksel.study.data.dataset import Dataset
from linksel.study.data.outcomes import LinkOutcomes, link_labels
from linksel.study.sources.base import EquippedSource
from linksel.traces import Trace, prepare_weather, thinned, trace_by_distance
from linksel.weather import PreparedWeather, as_record

# Pressure is left out: it hardly moves a budget, and would tie a selector to one altitude.
SENSORS = ("rain_mm_h", "snow_mm_h", "visibility_km", "humidity_pct", "temperature_c", "cn2")
ENOUGH_ROWS = 5000
SHORT_RECORD_DAYS = 330


class WeatherSource(EquippedSource):
    quick_rows: ClassVar[int] = 4000

    file: PathLike | list[PathLike] | pd.DataFrame
    distance_m: float | tuple[float, float]
    station: str | None = None
    utc_offset_h: float | None = None
    assume: dict[str, float] = {}
    peaks: bool = True

    def files(self) -> list[PathLike]:
        own = [] if isinstance(self.file, pd.DataFrame) else self.file if isinstance(self.file, list) else [self.file]
        return [*super().files(), *own]

    def load(self, seed: int) -> Dataset:
        low, high = np.broadcast_to(checked(self.distance_m, "distance_m"), 2)
        if low > high:
            raise InputError(f"the range of distances runs backwards, from {low:g} to {high:g} m")
        equipment, rng = self.changed_equipment(), np.random.default_rng(seed)
        record = as_record(self.file, station=self.station, utc_offset_h=self.utc_offset_h)
        weather = prepare_weather(record, equipment, self.assume, self.peaks)
        weather.require_every_link("a selector")
        trace, warnings = self._trace(weather, equipment, (low, high), rng), _caveats(weather)
        if len(record) > self.max_rows:
            warnings.append(
                f"For speed, {len(trace):,} rows stand for the {len(record):,} reports; the worst are all kept."
            )
        columns = ["distance_m", *(name for name in SENSORS if name in equipment.needs)]
        outcomes, times = LinkOutcomes.of(trace.budget(self.rule), equipment), trace.times
        hop = f"{low:,.0f} m" if low == high else f"distances drawn from {low:,.0f} to {high:,.0f} m"
        return Dataset(
            f"{len(trace):,} rows of weather from {times[0]:%Y-%m-%d} to {times[-1]:%Y-%m-%d}, at {hop}, "
            f"labelled by the {self.rule} rule",
            pd.DataFrame({name: trace.weather[name] for name in columns}),
            link_labels(equipment),
            outcomes.choices[self.rule],
            times=times,
            durations_s=trace.duration_s,
            column_groups={"environment": columns, "distance": columns[:1], "weather": columns[1:]},
            links=outcomes,
            warnings=tuple(warnings),
            notes=(f"Equipment: {equipment.description or ', '.join(equipment.names)}.", *weather.notes),
        )

    def _trace(
        self, weather: PreparedWeather, equipment: Equipment, range_m: tuple[float, float], rng: np.random.Generator
    ) -> Trace:
        """The samples that a plan sees, thinned to about as many rows as the record has."""
        reports = len(weather.record)
        size = min(max(reports, ENOUGH_ROWS), self.max_rows)
        # A short record meets each weather at several distances.
        repeats = max(size // reports, 1) if range_m[0] < range_m[1] else 1
        pieces = []
        for once in weather.samples():
            samples = {name: values.repeat(repeats) for name, values in once.items()}
            samples["duration_s"] /= repeats
            distance_m = rng.uniform(*range_m, len(samples["start_s"]))
            trace = trace_by_distance(equipment, samples, allow_for_fades=True)(distance_m)
            pieces.append(thinned(replace(trace, weather={**trace.weather, "distance_m": distance_m}), size))
        return thinned(Trace.joined(pieces), size)


def _caveats(weather: PreparedWeather) -> list[str]:
    warnings = [
        caveats(weather.synthetic, weather.assumed).strip(),
        doubts_in_words((*weather.doubts(), *weather.fog_doubts)).strip(),
    ]
    if (days := weather.total_s / 86_400) < SHORT_RECORD_DAYS:
        warnings.append(
            f"The record covers only {days:.3g} of a year's 365 days. A figure for a year assumes that the rest "
            "are like them."
        )
    return list(filter(None, warnings))
