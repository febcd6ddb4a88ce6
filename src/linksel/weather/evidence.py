"""What a record can prove: the time and the links that it covers, and the reasons to doubt it."""

from collections.abc import Collection, Mapping
from itertools import pairwise

import numpy as np
import pandas as pd

from linksel._core import HOUR_S, YEAR_MIN, FloatArray
from linksel._display import Note
from linksel.errors import InputError
from linksel.propagation import maps
from linksel.quantities import DEFAULTED, QUANTITY
from linksel.site import Site
from linksel.tables import SECOND_US, microseconds
from linksel.weather.gaps import time_share
from linksel.weather.reports import UNTIMED
from linksel.weather.visibility import FOGGY_KM, ZERO_KM, Method, step_ends_km

MIN_COVERAGE = 0.5
MAX_EXCESS_LOST = 0.05  # of the bad weather, beyond the share of time that is left out with it
COARSE_FROM_H = 1.5
DRY_YEAR_MM = 150.0
"""A rainy year that was written in inches, or that a failing gauge measured, has less than this."""
DRY_SPELL_MONTHS = 3
WHOLE_MONTH_S = 20 * 86_400
CLIMATE_FACTOR, CLIMATE_SLACK_MM = 3, 50.0
"""Real spells fall this far short of the climate's mean."""
UNGAUGED_H = 24
RARE = 0.003
"""A pattern that a sound record shows more seldom than this is a doubt."""
TAIL_DAYS, TAIL_VALUES = 100, 10
"""The tail of a record's weather holds at least this many days, and this many different readings."""
MURKIEST_SHARE = 0.05
"""Of the rows. It stands for fog where the record has less, or has lost it all."""
MAX_UNTIMED_SHARE = 0.25


def lacking(record: pd.DataFrame, needs: Collection[str]) -> tuple[str, ...]:
    """The quantities that have no default, and that the record has for under half of its time."""
    needed = [name for name in needs if name not in DEFAULTED]
    return tuple(name for name in needed if time_share(record, record[name].notna().to_numpy()) < MIN_COVERAGE)


def lack_in_words(missing: Mapping[str, tuple[str, ...]]) -> str:
    """Which quantities the record lacks, and how to supply them."""
    columns = list(dict.fromkeys(column for each in missing.values() for column in each))
    arguments = ", ".join(f'`assume["{column}"]`' for column in columns)
    return Note(
        f"The record lacks {', '.join(columns)} for most of its time, so a fuller one is needed.",
        f"You can state a value for the gaps with {arguments}, but a verdict that rests on it is unproven.",
    )


def usable_rows(record: pd.DataFrame, needed: Collection[str]) -> np.ndarray:
    known = np.ones(len(record), bool)
    for name in set(needed) - set(DEFAULTED):
        known &= record[name].notna().to_numpy()
    if not known.any():
        raise InputError(f"no row of the record has all of {', '.join(needed)}")
    return known


def left_out(record: pd.DataFrame, known: np.ndarray) -> tuple[list[str], list[str]]:
    """A note on how much time is dropped, and a doubt for each kind of bad weather that it held too much of."""
    if known.all():
        return [], []
    time_lost = time_share(record, ~known)
    note, doubts = f"{time_lost:.2%} of the recorded time lacks a quantity that a link needs, and is left out.", []
    amounts = {"rain": record["rain_mm_h"], "snow": record["snow_mm_h"], "fog": record["visibility_km"] < 1}
    if "precipitation_reported" in record:
        amounts["reports of precipitation"] = record["precipitation_reported"]
    for name, column in amounts.items():
        amount = column.fillna(0).to_numpy(float)
        lost = time_share(record, amount * ~known) / (time_share(record, amount) or 1)
        if lost >= 0.001:
            note += f" It holds {lost:.1%} of the {name}."
        if lost > time_lost + MAX_EXCESS_LOST:
            doubts.append(f"the {time_lost:.2%} of the time that is left out holds {lost:.0%} of the {name}")
    return [note], doubts


def gaps_in_bad_weather(record: pd.DataFrame, known: np.ndarray, name: str) -> list[str]:
    """A doubt if the weather beside the gaps is worse than chance allows."""
    is_rain = name == "rain_mm_h"
    values = record[name].to_numpy(float)[known]
    if not is_rain:
        values = max(FOGGY_KM, np.nanquantile(np.append(values, 0), MURKIEST_SHARE)) - values
    severity = np.fmax(values, 0)
    time, duration_s = microseconds(record["time"])[known], record["duration_s"].to_numpy()[known]
    before = np.flatnonzero(np.diff(time) / SECOND_US > 1.5 * duration_s[:-1])
    if _chance_of_gaps(severity, before) > RARE:
        return []
    beside, weather = np.count_nonzero(severity[before] + severity[before + 1]), "rain" if is_rain else "fog"
    found = f"{beside:,} of the record's {len(before):,} gaps lie beside {weather}"
    return [f"{found}, which is more or worse than chance allows, so they may hide the worst of it"]


def _chance_of_gaps(severity: FloatArray, before: np.ndarray) -> float:
    """How seldom gaps at random have such bad weather on one side, or on both, at the level where that is rarest.

    Every level is tried (Berk and Jones, 1979), so a few gaps in storms stand out among many ordinary ones. The sides
    of a gap are at least independent, and at most as alike as adjacent rows; each count takes its safe bound.
    """
    from scipy.special import bdtrc

    sides = severity[before], severity[before + 1]
    one, both = (np.sort(side[side > 0]) for side in (np.maximum(*sides), np.minimum(*sides)))
    if not len(one):
        return 1.0
    share_one = 1 - (1 - _share_at_least(severity, one)) ** 2
    share_both = _share_at_least(np.append(np.minimum(severity[:-1], severity[1:]), both), both)
    return min(bdtrc(np.arange(len(each))[::-1], len(before), each).min(initial=1) for each in (share_one, share_both))


def _share_at_least(values: FloatArray, levels: FloatArray) -> FloatArray:
    bad = np.sort(values[values > 0])
    return (len(bad) - np.searchsorted(bad, levels)) / len(values)


def hides_storms(record: pd.DataFrame) -> list[str]:
    """A doubt if the heaviest rows or hours of rain stop short, as when the worst were capped, zeroed or taken out."""
    time, rain_mm_h = microseconds(record["time"]), record["rain_mm_h"].to_numpy(float)
    wet = np.flatnonzero(rain_mm_h > 0)
    if not len(wet):
        return []
    hourly = _by_hour(time[wet] / SECOND_US, record["duration_s"].to_numpy()[wet], rain_mm_h[wet])
    for (start, rate_mm_h), unit in (((time, rain_mm_h), "mm/h"), (hourly, "mm in an hour")):
        rates = rate_mm_h[rate_mm_h > 0]
        if len(rates) and _chance_of_end(_worst_by_day(start, rate_mm_h), step=rates.min()) <= RARE:
            return [f"the rain often nears {rates.max():.3g} {unit} but never passes it, as if storms had been cut off"]
    return []


def _by_hour(start_s: FloatArray, duration_s: FloatArray, rain_mm_h: FloatArray) -> tuple[np.ndarray, FloatArray]:
    """The start, in microseconds, and the depth of each clock hour in which one of these rows begins or ends."""
    edges_s = np.column_stack([start_s, start_s + duration_s]).ravel()
    fallen_mm = np.append(0, np.repeat(np.cumsum(rain_mm_h * duration_s / HOUR_S), 2)[:-1])
    hour_s = np.unique(edges_s // HOUR_S) * HOUR_S
    depth_mm = np.interp(hour_s + HOUR_S, edges_s, fallen_mm) - np.interp(hour_s, edges_s, fallen_mm)
    return hour_s.astype(np.int64) * SECOND_US, depth_mm.round(6)


def hides_fog(record: pd.DataFrame, method: Method) -> list[str]:
    """A doubt if visibility stops short of the bottom of its scale, as from a stuck sensor or one with a floor."""
    counts = record["visibility_km"].value_counts().sort_index()
    values_km = counts.index.to_numpy(float)
    if counts.empty or step_ends_km(values_km[:1], method)[0][0] < ZERO_KM:
        return []
    is_piled = counts.iloc[0] > 24 + 3 * counts.iloc[1:4].sum()
    worst = _worst_by_day(microseconds(record["time"]), 1 / record["visibility_km"].to_numpy(float))
    if not is_piled and _chance_of_end(worst, np.ptp(1 / values_km[:2])) > RARE:
        return []
    return [f"the visibility often nears {values_km[0]:g} km but is never less, as if the fog had been cut off"]


def _worst_by_day(time: np.ndarray, severity: FloatArray) -> FloatArray:
    """Rows of one storm are alike, but days are nearly independent. A reading that lasts past midnight counts once."""
    fresh = np.flatnonzero((severity > 0) & np.append(True, severity[1:] != severity[:-1]))
    day = time[fresh] // (86_400 * SECOND_US)
    return np.maximum.reduceat(severity[fresh], np.flatnonzero(np.diff(day, prepend=day[0] - 1)))


def _chance_of_end(worst: FloatArray, step: float) -> float:
    """How seldom an exponential tail has its highest values this close together, beside those that follow them.

    In such a tail the spacings, each times its rank, are alike and independent (Rényi, 1953), so the share that the
    first few hold has a beta distribution. Real tails are longer still. Readings are rounded to a `step`.
    """
    from scipy.special import betainc

    ranked = np.sort(worst)[::-1]
    top = ranked[ranked >= min(ranked[:TAIL_DAYS][-1], np.unique(worst)[-TAIL_VALUES:][0])]
    if top[0] == top[-1] or len(top) < 3:
        return 1.0
    rank = np.arange(1, len(top))
    spread = np.cumsum(rank * -np.diff(top)) + rank * step / 2
    return betainc(rank[:-1], rank[-1] - rank[:-1], spread[:-1] / spread[-1]).min()


def too_coarse(record: pd.DataFrame) -> list[str]:
    spacing_h = np.diff(record["time"][:100_000].to_numpy("datetime64[ms]")) / np.timedelta64(1, "h")
    step_h = np.median(spacing_h) if len(spacing_h) else record["duration_s"].iloc[0] / HOUR_S
    return [f"rows {step_h:g} h apart hide showers and fog"] if step_h >= COARSE_FROM_H else []


def contradictions(record: pd.DataFrame, assumed: Mapping[str, float]) -> list[str]:
    """A steady rain is never true where the station says that it rained: real rain comes in peaks."""
    if "rain_mm_h" not in assumed or "precipitation_reported" not in record:
        return []
    reported = record["rain_mm_h"].isna() & (record["precipitation_reported"] > 0)
    if not reported.any():
        return []
    rate = f"{assumed['rain_mm_h']:g} {QUANTITY['rain_mm_h'].unit}"
    return [f"the station reports precipitation {reported.sum():,} times where rain is assumed to be {rate}"]


def too_dry(record: pd.DataFrame, site: Site | None) -> list[str]:
    """Doubts about the gauge."""
    first, (covered_s, depth_mm, reported_s) = _by_month(record)
    left_out_mm = record.attrs.get("left_out_mm", {})
    untimed_mm = sum(left_out_mm.get(reason, 0) for reason in UNTIMED)
    if untimed_mm > MAX_UNTIMED_SHARE * depth_mm.sum() > 0:
        return [f"{untimed_mm:,.0f} mm of rain have no rate and are left out, beside the {depth_mm.sum():,.0f} that do"]
    if len(dead := np.flatnonzero((reported_s > UNGAUGED_H * HOUR_S) & (depth_mm == 0))):
        return [f"the gauge shows nothing in {np.datetime64(first + int(dead[0]), 'M')}, when the station reports rain"]
    for months in _dry_spells(depth_mm, covered_s):
        span = f"{np.datetime64(first + months[0], 'M')} to {np.datetime64(first + months[-1], 'M')}"
        found = f"the record has only {depth_mm[months].sum():.0f} mm of rain from {span}"
        if site is None or not maps.has_maps():
            return [f"{found}, and no known climate confirms that"]
        usual_mm = sum(
            maps.monthly_rain_mm(site.latitude_deg, site.longitude_deg)[(first + at) % 12] * covered_s[at]
            for at in months
        ) / (30.44 * 86_400)
        if usual_mm > CLIMATE_FACTOR * depth_mm[months].sum() + CLIMATE_SLACK_MM:
            return [f"{found}, where the climate has {usual_mm:.0f} mm"]
    return []


def _by_month(record: pd.DataFrame) -> tuple[int, np.ndarray]:
    """The first month from 1970; and each one's seconds with a gauge, millimetres, and seconds of reported rain."""
    time = microseconds(record["time"]).view("datetime64[us]")
    first, last = time[[0, -1]].astype("datetime64[M]").astype(np.int64)
    months = np.arange(first, last + 2).astype("datetime64[M]")
    names = ("duration_s", "rain_mm_h", "snow_mm_h", "precipitation_reported")
    columns = [record[name].to_numpy() if name in record else np.broadcast_to(0, len(record)) for name in names]
    totals = []
    for first, end in pairwise(np.searchsorted(time, months.astype(time.dtype))):
        duration_s, rain_mm_h, snow_mm_h, reported = (column[first:end] for column in columns)
        gauged_s, rate_mm_h = duration_s * ~np.isnan(rain_mm_h), np.nan_to_num([rain_mm_h, snow_mm_h]).sum(axis=0)
        totals.append([gauged_s.sum(), (gauged_s * rate_mm_h).sum() / HOUR_S, gauged_s[reported > 0].sum()])
    return int(months[0].astype(int)), np.transpose(totals)


def _dry_spells(depth_mm: np.ndarray, covered_s: np.ndarray) -> list[list[int]]:
    """The years with almost no rain, then the runs of whole months with none."""
    months = np.flatnonzero(covered_s).tolist()
    years = [months[at : at + 12] for at in (*range(0, len(months) - 12, 12), max(len(months) - 12, 0))]
    spells = [year for year in years if len(year) == 12 and _a_year_mm(depth_mm[year], covered_s[year]) < DRY_YEAR_MM]
    whole = np.flatnonzero(covered_s >= WHOLE_MONTH_S)
    runs = [run[depth_mm[run] == 0].tolist() for run in np.split(whole, np.flatnonzero(depth_mm[whole] > 0))]
    return spells + [run for run in runs if len(run) >= DRY_SPELL_MONTHS]


def _a_year_mm(depth_mm: np.ndarray, covered_s: np.ndarray) -> float:
    return depth_mm.sum() / covered_s.sum() * 60 * YEAR_MIN
