"""`plan_network`: a verdict for every row of a table of hops."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from linksel._core import PathLike
from linksel._display import caveats
from linksel.hops import read_hops
from linksel.links import Equipment
from linksel.network.results import COLUMNS, NetworkPlan
from linksel.planning import FAR_STATION_M, TARGET_PCT, Judge, Paths, RecordedWeather, locate, require_climate
from linksel.propagation import maps
from linksel.quantities import checked
from linksel.site import geodesic
from linksel.weather import PreparedWeather, WeatherLike, as_record

HOPS_AT_ONCE = 2000  # their samples then stay in the processor's cache


def plan_network(
    hops: PathLike | pd.DataFrame,
    weather: WeatherLike | None = None,
    *,
    rate_mbps: float | None = None,
    target_pct: float = TARGET_PCT,
    assume: Mapping[str, float] | None = None,
    columns: Mapping[str, str] | None = None,
) -> NetworkPlan:
    """Plan every hop in a table, in its own climate or in one weather record.

    Each hop is planned alone, as `plan` would: terrain, interference and routing stay out.

    Parameters
    ----------
    hops
        A file or a data frame with the columns `hop`, `lat_a`, `lon_a`, `lat_b`, `lon_b` and `equipment`, and perhaps
        `height_a_m`, `height_b_m`, `rate_mbps`, `target_pct` and `r001_mm_h`. Equipment is a preset, or a file that
        is looked for beside the table first.
    weather
        One record for all the hops.
    rate_mbps, target_pct
        The service level of the rows that state none. The rate is otherwise the equipment's `min_rate_mbps`.
    assume
        Values for what the record lacks, as for `plan`.
    columns
        The table's own headings for our columns, such as `{"lat_a": "NearLat"}`.

    Returns
    -------
    NetworkPlan

    Examples
    --------
    >>> row = {"hop": "A-B", "lat_a": 52, "lon_a": 4, "lat_b": 52, "lon_b": 4.01, "equipment": "starter"}
    >>> plan_network(pd.DataFrame([row | {"r001_mm_h": 30}])).hops["verdict"][0]
    'meets'
    """
    table, equipment, files, notes = read_hops(hops, columns or {})
    table["target_pct"] = table["target_pct"].fillna(float(checked(target_pct, "target_pct")))
    usual_mbps = {name: each.at_rate(rate_mbps).min_rate_mbps for name, each in equipment.items()}
    table["rate_mbps"] = table["rate_mbps"].fillna(table["equipment"].map(usual_mbps))
    record, parts = None if weather is None else as_record(weather), []
    numbers = {name: table[name].to_numpy() for name in table.select_dtypes("number")}
    paths = _located(numbers, slice(None))
    if record is None:
        require_climate(paths.climate is not None, True, assume)
    if paths.climate:
        table["r001_mm_h"] = paths.climate.r001_mm_h
    synthetic, assumed = False, dict[str, float]()
    for (name, rate), rows in table.groupby(["equipment", "rate_mbps"], sort=False).indices.items():
        own = equipment[name].at_rate(rate)
        for at, judge in _judges(own, paths, numbers, rows, record, assume):
            parts.append(pd.DataFrame(_figures(judge, numbers["target_pct"][at]), np.atleast_1d(at)))
        if judge.record:
            notes += _record_notes(table, judge.record.weather)
            synthetic, assumed = judge.record.weather.synthetic, assumed | dict(judge.record.weather.assumed)
    if not maps.has_maps():
        notes.append("The climate maps are not installed, so multipath and the air are those of a cautious climate.")
    planned = table.join(pd.concat(parts))[list(COLUMNS)]
    basis: Any = "climate" if record is None else "record"
    return NetworkPlan(planned, basis, tuple(filter(None, dict.fromkeys(notes))), tuple(files), synthetic, assumed)


def _located(numbers: Mapping[str, np.ndarray], rows: Any) -> Paths:
    own = {name: values[rows] for name, values in numbers.items()}
    heights_m = own["height_a_m"], own["height_b_m"]
    return locate(own["distance_m"], own["latitude_deg"], own["longitude_deg"], heights_m, own["r001_mm_h"])


def _judges(
    equipment: Equipment,
    paths: Paths,
    numbers: Mapping[str, np.ndarray],
    rows: np.ndarray,
    record: pd.DataFrame | None,
    assume: Mapping[str, float] | None,
) -> Iterator[tuple[Any, Judge]]:
    """Each judge with its rows: many at once in their climates, and one at a time in a record."""
    rates_mbps, recorded = [equipment.min_rate_mbps], None
    if record is None:
        for at in np.split(rows, range(HOPS_AT_ONCE, len(rows), HOPS_AT_ONCE)):
            yield at, Judge(equipment, paths.take(at), None, [equipment.names], rates_mbps)
        return
    for at in rows:
        own = _located(numbers, at)  # without the maps, only some rows may have a climate
        if recorded is None or recorded.weather.rain_from_climate:
            recorded = RecordedWeather(record, equipment, assume, own.rain, reused=True)
        yield at, Judge(equipment, own, recorded, [recorded.equipment.names], rates_mbps)


def _figures(judge: Judge, target_pct: Any) -> dict[str, Any]:
    rate_mbps, covered = judge.equipment.min_rate_mbps, judge.microwaves(judge.equipment.names)
    figures = judge.of_hop(rate_mbps, target_pct)
    figures["at_least_pct"], figures["at_most_pct"] = figures["availability_interval_pct"]
    figures["links"] = " + ".join(judge.counted(figures["links"]))
    figures["record_pct"] = figures["availability_pct"] if judge.record else np.nan
    figures["standard_pct"] = np.nan
    if (standard := judge.standard) and covered:
        by_standard_pct = 100 - 100 * standard.time_down(covered, rate_mbps).share
        figures["standard_pct"] = np.where(standard.covers, by_standard_pct, np.nan)
    return {name: np.asarray(figures[name])[()] for name in COLUMNS if name in figures}


def _record_notes(table: pd.DataFrame, weather: PreparedWeather) -> list[str]:
    start, end = weather.period
    notes = [
        caveats(weather.synthetic, weather.assumed).strip(),
        f"The weather is that of {weather.site or weather.station or 'the record'}, from {start:%B %Y} to {end:%B %Y}.",
    ]
    if site := weather.site:
        station = np.full((len(table), 2), [site.latitude_deg, site.longitude_deg]).T
        apart_m = geodesic(table["latitude_deg"].to_numpy(), table["longitude_deg"].to_numpy(), *station)[0]
        if far := int((apart_m > FAR_STATION_M).sum()):
            notes.append(f"{far:,} of the hops are over {FAR_STATION_M / 1000:g} km from that station.")
    return [*notes, *weather.notes]
