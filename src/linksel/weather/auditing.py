"""What a record covers, what it lacks and what was assumed in reading it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from linksel._core import FloatArray
from linksel._display import Note
from linksel.results import Result
from linksel.tables import HOUR_US, microseconds
from linksel.weather.quantities import QUANTITIES, SYNTHETIC, TYPICAL_YEAR
from linksel.weather.reports import PLACE
from linksel.weather.timeline import rows_where

SOURCE_NOTES = {
    SYNTHETIC: "This weather is synthetic. It describes no real place.",
    TYPICAL_YEAR: "This is a typical year: it leaves out extremes, so rare outages are understated.",
}
NEEDED = {"rain_mm_h": "Precipitation", "visibility_km": "Visibility"}
CEILING_SHARE = 0.05  # a largest visibility that holds this much of the time is the limit of reporting


@dataclass(frozen=True, repr=False)
class Audit(Result):
    """A summary of a record, weighted by time. None means not recorded."""

    format: str
    station: str | None
    station_name: str | None
    latitude_deg: float | None
    longitude_deg: float | None
    elevation_m: float | None
    synthetic: bool
    rows: int
    start: pd.Timestamp | None
    """The first stamp with a temperature or visibility; None for a typical year."""
    end: pd.Timestamp | None
    hours: float
    """The time covered by those reports, gaps excluded."""
    precipitation_mm: float | None
    """Rain and snow, as water."""
    snow_mm: float | None
    left_out_mm: dict[str, float]
    """Precipitation that the files give and the record does not hold, by the reason."""
    visibility_below_1km_pct: float | None
    mean_temperature_c: float | None
    coverage_pct: dict[str, float]
    """For each quantity, the share of `hours` in which it is known."""
    gaps: int
    gap_hours: float
    longest_gap_hours: float
    visibility_ceiling_km: float | None
    """The reading that means "at least this far"."""
    visibility_at_ceiling_pct: float | None
    notes: tuple[str, ...]

    view_name = "linksel.report.weather:AuditView"


def audit(record: pd.DataFrame) -> Audit:
    """Summarise a record, with what was assumed or left out in reading it.

    Parameters
    ----------
    record
        From `read_weather`, `as_record` or `simulate_weather`.

    Returns
    -------
    Audit
        Totals and shares, each weighted by time and not by rows.

    Examples
    --------
    >>> from linksel import simulate_weather
    >>> audit(simulate_weather(48)).hours
    48.0
    """
    values = {name: record[name].to_numpy(np.float64) for name in QUANTITIES}
    hours = record["duration_s"].to_numpy(np.float64) / 3600
    visibility = values["visibility_km"]
    observed = ~(np.isnan(values["temperature_c"]) & np.isnan(visibility))
    rows = rows_where(observed | (not observed.any()))
    time, covered = microseconds(record["time"])[rows], hours[rows]
    gaps = np.subtract(time[1:], time[:-1], out=np.empty(len(time) - 1), dtype=np.int64, casting="unsafe")
    gaps /= HOUR_US
    gaps -= covered[:-1]
    gaps = gaps[gaps > 1e-6]
    coverage = {name: _percent(~np.isnan(column)[rows], True, covered) or 0.0 for name, column in values.items()}
    rain, snow = (_total(values[name], hours) for name in ("rain_mm_h", "snow_mm_h"))
    source = record["source"].iloc[0] if "source" in record else None
    start, end = (None if source == TYPICAL_YEAR else pd.Timestamp(time[i], unit="us", tz="UTC") for i in (0, -1))
    ceiling, at_ceiling = _ceiling(visibility, hours)
    notes = [SOURCE_NOTES[source]] if source in SOURCE_NOTES else []
    left_out = dict(record.attrs.get("left_out_mm", {}))
    notes += [f"{mm:,g} mm of precipitation is left out, because {reason}." for reason, mm in left_out.items()]
    notes += [*record.attrs.get("notes", []), *_coverage_notes(values, coverage)]
    if gaps.sum() > 0.01 * covered.sum():
        notes.append(f"Gaps of {gaps.sum():,.0f} h in all are left out; the weather in them is unknown.")
    return Audit(
        format=record.attrs.get("format", "table"),
        **{name: record.attrs.get(name) for name in PLACE},
        synthetic=source == SYNTHETIC,
        rows=len(record),
        start=start,
        end=end,
        hours=round(float(covered.sum()), 6),
        precipitation_mm=None if rain is None else round(rain + (snow or 0), 6),
        snow_mm=snow,
        left_out_mm=left_out,
        visibility_below_1km_pct=_share_pct(visibility < 1, visibility, hours),
        mean_temperature_c=_mean(values["temperature_c"], hours),
        coverage_pct=coverage,
        gaps=len(gaps),
        gap_hours=round(float(gaps.sum()), 6),
        longest_gap_hours=round(float(gaps.max(initial=0)), 6),
        visibility_ceiling_km=ceiling,
        visibility_at_ceiling_pct=at_ceiling,
        notes=tuple(notes),
    )


def _percent(part: np.ndarray, whole: np.ndarray | bool, hours: FloatArray) -> float | None:
    total = hours.sum(where=whole)
    return round(float(100 * hours.sum(where=part) / total), 6) if total else None


def _mean(values: FloatArray, hours: FloatArray) -> float | None:
    known = ~np.isnan(values)
    return round(float(np.sum(values * hours, where=known) / hours.sum(where=known)), 6) if known.any() else None


def _share_pct(condition: np.ndarray, values: FloatArray, hours: FloatArray) -> float | None:
    return _percent(condition, ~np.isnan(values), hours)


def _total(rate: FloatArray, hours: FloatArray) -> float | None:
    return None if np.isnan(rate).all() else round(float(np.sum(rate * hours, where=~np.isnan(rate))), 6)


def _ceiling(visibility: FloatArray, hours: FloatArray) -> tuple[float | None, float | None]:
    largest = float(np.fmax.reduce(visibility))
    # Reports in miles and in metres round the same ceiling differently.
    share = _share_pct(visibility >= 0.99 * largest, visibility, hours)
    return (largest, share) if share is not None and share >= 100 * CEILING_SHARE else (None, None)


def _coverage_notes(values: dict[str, FloatArray], coverage: dict[str, float]) -> list[str]:
    notes: list[str] = []
    for name, word in NEEDED.items():
        if np.isnan(values[name]).all():
            text = f"{word} is not recorded, so links that depend on it need it from another source."
            notes.append(Note(text, about=name))
        elif coverage[name] < 90:
            text = f"{word} is known for only {coverage[name]:.0f}% of the time; the rest stays missing."
            notes.append(Note(text, about=name))
    falling = values["rain_mm_h"] + values["snow_mm_h"]
    if np.count_nonzero(falling > 0) > 10 and not (falling == 0).any() and coverage["rain_mm_h"] < 90:
        notes.append("Only wet hours have a precipitation value, so dry hours cannot be told from a failed gauge.")
    return notes
