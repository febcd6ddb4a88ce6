"""What one hop's plan adds to the judge's figures: modulations, causes, spells, traffic and the longest hop."""

from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import Any

import numpy as np

from linksel._core import YEAR_MIN, FloatArray
from linksel.links import clear_air_snr_db
from linksel.planning.causes import joint_causes, link_causes
from linksel.planning.judge import RAREST_MAPPED, Judge, spare_db
from linksel.planning.reach import crossing_m, distance_grid_m, reach_m
from linksel.planning.results import Availability, ModeAvailability
from linksel.planning.throughput import Throughput, allowed_share
from linksel.traces import Names


def in_full(
    judge: Judge, link_sets: Sequence[Names], target_pct: float, rule: str
) -> tuple[list[Availability], dict[str, FloatArray]]:
    """Each set's figures at the equipment's rate, and its availability on the grid of distances."""
    rate_mbps, sample, grid_m = (
        judge.equipment.min_rate_mbps,
        judge.basis.sample,
        distance_grid_m(judge.paths.distance_m),
    )
    budget, outages, causes_of = sample.budget(), sample.outages(), cache(partial(link_causes, sample))
    figures, curves = [], {}
    for names, by_distance in zip(link_sets, judge.by_distance(grid_m, link_sets, rate_mbps), strict=True):
        counted, own = judge.counted(names), judge.figures(names, rate_mbps, target_pct)
        is_sum = judge.equipment.combine == "sum" and len(counted) > 1
        down_s = sample.duration_s * outages.chance(counted, rate_mbps)
        by_cause_s, own["main_cause_by_link"] = joint_causes(
            {name: causes_of(name, is_sum) for name in counted}, down_s, is_sum
        )
        to_min_per_year = own["down_min_per_year"] / (down_s.sum() or 1)
        own["down_min_per_year_by_cause"] = {cause: float(each * to_min_per_year) for cause, each in by_cause_s.items()}
        if judge.record:
            traffic = judge.record.traffic[names]
        else:
            traffic = Throughput(judge.equipment, counted, rule)
            traffic.add(budget, sample.duration_s)
        own |= traffic.figures(sample, budget, outages, target_pct) | _spells(judge, names)
        share_at = partial(judge.basis.share_at, names=counted, rate_mbps=rate_mbps)
        longest_m = reach_m(grid_m, by_distance.central.share, share_at, target_pct)
        near_m, far_m = (crossing_m(grid_m, down, target_pct) for down in (by_distance.high, by_distance.low))
        own |= {"reach_m": longest_m, "reach_interval_m": (min(near_m, longest_m), max(far_m, longest_m))}
        figures.append(Availability.of(names, **own, modes=_modes(judge, names, judge.basis.share)))
        curves[figures[-1].name] = 100 - 100 * by_distance.central.share
    return figures, curves


def by_standard(judge: Judge, names: Names, rate_mbps: float, target_pct: float) -> Availability | None:
    """P.530's own figures for those of the links that it covers."""
    names, standard, allowed = judge.microwaves(names), judge.standard, allowed_share(target_pct)
    if not standard or not names or not standard.covers:
        return None
    down = standard.time_down(names, rate_mbps)
    by_cause = {"rain": down.share - down.multipath, "multipath": down.multipath} if down.share < 1 else {}
    in_weather = "misses" if down.share > allowed else "unproven" if allowed < RAREST_MAPPED else "meets"
    verdict, reason = judge.in_sight(names, in_weather, "")
    return Availability.of(
        names,
        **judge.stated(down),
        verdict=verdict,
        reason=reason,
        blocked=judge.paths.sight.is_blocked,
        spare_db=spare_db(lambda loss_db: standard.time_down(names, rate_mbps, loss_db).share, allowed),
        modes=_modes(judge, names, lambda *link_and_rate: standard.time_down(*link_and_rate).share),
        down_min_per_year_by_cause={
            cause: float(share) * YEAR_MIN
            for cause, share in sorted(by_cause.items(), key=lambda item: -item[1])
            if share
        },
    )


def _modes(judge: Judge, names: Names, share: Callable[[Names, float], Any]) -> tuple[ModeAvailability, ...]:
    if len(names) > 1:
        return ()
    equipment = judge.equipment.only(names)
    clear_db = float(clear_air_snr_db(equipment, judge.paths.distance_m)[names[0]])
    link = equipment.links[names[0]]
    return tuple(
        ModeAvailability(
            label,
            rate_mbps,
            clear_db - snr_db,
            float(100 - 100 * share(names, rate_mbps)),
            clear_db + link.noise_dbm - float(link.back_off_db(np.array(snr_db + 1e-6))),
        )
        for label, rate_mbps, snr_db in link.modes(equipment.min_rate_mbps)
    )


def _spells(judge: Judge, names: Names) -> dict[str, Any]:
    """Only recorded weather has an order."""
    if not judge.record or judge.record.weather.rain_from_climate:
        return {}
    *_, lengths_s = judge.record.spells[names].outages()
    return {
        "outages": lengths_s.size,
        "median_outage_min": float(np.median(lengths_s)) / 60 if lengths_s.size else None,
        "longest_outage_min": float(lengths_s.max(initial=0)) / 60,
    }
