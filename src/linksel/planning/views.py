"""The data behind the figures of a plan from a record."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from linksel._core import HOUR_S, FloatArray
from linksel.links import Hop, link_budget, select
from linksel.planning.from_record import RecordBasis
from linksel.planning.judge import Judge
from linksel.planning.results import Availability, BestLinkMap, Event
from linksel.quantities import STANDARD_DAY
from linksel.traces import Names, Trace, model_trace

CONTEXT_S = 4 * HOUR_S
LONGEST_SHOWN_S = 72 * HOUR_S
WORST_MINUTE = 1 / 120  # the middle of the worst sixtieth of an hour
MAP_HUMIDITY_PCT = 95.0
MAP_RAIN_MM_H = np.geomspace(0.1, 200, 80)
MAP_VISIBILITY_KM = np.geomspace(0.02, 30, 80)


def of_record(hop: Hop, judge: Judge, figures: Sequence[Availability], rule: str) -> dict[str, Any]:
    """The fields of `Views` that only a record has."""
    if not (record := judge.record):
        return {}
    hop = hop.at(record.weather.site).with_equipment(record.sample.equipment)
    best_link = _best_link_map(hop, record.sample, rule)
    if record.weather.rain_from_climate:
        return {"best_link": best_link}
    shown = [each for each in figures if len(each.links) in (1, len(hop.links)) and each.availability_pct]
    down_pct = {each.name: _down_by_month_and_hour_pct(record, each.links) for each in shown}
    return {"down_pct": down_pct, "worst_event": _worst_event(hop, record, figures), "best_link": best_link}


def _down_by_month_and_hour_pct(record: RecordBasis, names: Names) -> FloatArray:
    """12 months by 24 hours (UTC); NaN where the record has nothing."""
    cell, by_hour_s = (
        record.month % 12 * 24 + record.hour % 24,
        record.hourly_down_s(names, record.sample.equipment.min_rate_mbps),
    )
    down_s, time_s = (np.bincount(cell, seconds, 12 * 24) for seconds in (by_hour_s, record.time_s))
    with np.errstate(invalid="ignore"):
        return (100 * down_s / time_s).reshape(12, 24)


def _worst_event(hop: Hop, record: RecordBasis, figures: Sequence[Availability]) -> Event:
    """The longest outage of the sturdiest set of links that the weather ever stops."""
    if failing := [each for each in figures if each.outages and each.availability_pct]:
        names = max(failing, key=lambda each: (each.availability_pct or 0, len(each.links))).links
        spells = record.spells[names].outages()
        start_s, end_s, down_s = (float(values[spells[2].argmax()]) for values in spells)
    else:
        names, down_s, sample = hop.links, 0.0, record.sample
        start_s = end_s = sample.start_s[np.maximum.reduce([sample.margin_db(name) for name in names]).argmin()]
    window_s = (start_s - CONTEXT_S, min(end_s, start_s + LONGEST_SHOWN_S) + CONTEXT_S)
    able = [name for name in hop.links if np.isfinite(record.sample.margin_db(name)).any()]
    hop = hop.with_equipment(hop.equipment.only(able or hop.links))
    return Event(
        names,
        pd.Timestamp(start_s, unit="s", tz="UTC"),
        pd.Timestamp(end_s, unit="s", tz="UTC"),
        down_s / 60,
        record.weather.peaks,
        model_trace(hop, record.weather.rows(*window_s)),
        model_trace(hop, record.weather.rows(*window_s, WORST_MINUTE)) if record.weather.peaks else None,
    )


def _best_link_map(hop: Hop, sample: Trace, rule: str) -> BestLinkMap:
    """The rule's choice over rain and visibility, in damp air at the site's median temperature and pressure."""
    air = {"humidity_pct": MAP_HUMIDITY_PCT}
    for name in ("temperature_c", "pressure_hpa"):
        values = np.nan_to_num(sample.weather[name], nan=STANDARD_DAY[name])
        air[name] = float(np.quantile(values, 0.5, weights=sample.duration_s, method="inverted_cdf"))
    budget = link_budget(
        hop, air | {"rain_mm_h": MAP_RAIN_MM_H, "visibility_km": MAP_VISIBILITY_KM[:, None]}, rule=rule
    )
    pairs = np.stack([sample.weather["visibility_km"], sample.weather["rain_mm_h"]])
    axes, seen = (MAP_VISIBILITY_KM, MAP_RAIN_MM_H), np.zeros(budget.shape, bool)
    known = pairs[:, ~np.isnan(pairs).any(axis=0)]
    seen[tuple(np.searchsorted(axis[:-1], values) for axis, values in zip(axes, known, strict=True))] = True
    return BestLinkMap(
        budget.names,
        MAP_RAIN_MM_H,
        MAP_VISIBILITY_KM,
        select(budget, rule),
        seen,
        air["temperature_c"],
        MAP_HUMIDITY_PCT,
    )
