"""`plan`: from a hop, and a weather record or a climate, to the figures of every link and combination."""

from collections.abc import Mapping, Sequence
from functools import partial
from itertools import combinations
from typing import Any

from linksel._core import HOUR_S, PathLike
from linksel.errors import InputError, missing_extra
from linksel.links import Equipment, HopLike, SiteLike, as_hop, as_sites, require_rule, service_levels, takes_a_hop
from linksel.planning import details, views
from linksel.planning.from_record import RecordBasis, RecordedWeather
from linksel.planning.judge import Judge
from linksel.planning.notes import plan_notes, unjudged_note
from linksel.planning.paths import paths_of
from linksel.planning.reach import distance_grid_m
from linksel.planning.results import Availability, Level, LinkSets, Plan, Views, native
from linksel.planning.selection import select_by_price
from linksel.terrain import Clearance, ProfileLike, Survey, TerrainLike, read_profile
from linksel.traces import Names
from linksel.weather import WeatherLike, as_record, station_of

EVERY_COMBINATION_UP_TO = 6


@takes_a_hop("weather")
def plan(
    hop: HopLike | None = None,
    weather: WeatherLike | None = None,
    *,
    site: SiteLike | Sequence[SiteLike] | None = None,
    equipment: PathLike | Equipment | None = None,
    target_pct: float | None = None,
    rate_mbps: float | None = None,
    levels: Sequence[tuple[float, float]] = (),
    r001_mm_h: float | None = None,
    rule: str = "highest-capacity",
    assume: Mapping[str, float] | None = None,
    peaks: bool = True,
    terrain: TerrainLike | None = None,
    profile: ProfileLike | None = None,
    mast_m: float | Sequence[float] | None = None,
) -> Plan:
    """Work out the availability, throughput and reach of a hop, for each link and each combination.

    The figures come from the link budget: in the weather record if there is one, and otherwise in the climate of the
    site. Where the place is known, its climate checks the record, and the figures of ITU-R P.530-17 stand beside ours.

    Parameters
    ----------
    hop
        A `Hop`, or its length in metres. `distance_m` is another name for it. Two sites give the length too.
    weather
        A record from `read_weather`, or the paths to read. It may also come before the hop.
    site
        A `Site` or (latitude, longitude[, height_m]), or a list of both ends.
    equipment
        A preset's name, a TOML file or an `Equipment`; the hop's own, or else `"itu"`. If its links have prices, the
        plan is of the cheapest set of up to three that meets every level.
    target_pct, rate_mbps
        The service level: 99.99% and the equipment's `min_rate_mbps` unless given.
    levels
        Service levels as (rate_mbps, target_pct). They follow that one if it is given, and otherwise replace it.
    r001_mm_h
        The one-minute rain rate of 0.01% of a year, in place of the map's.
    rule
        Which working link carries the traffic. It sets throughput and energy, but not availability.
    assume
        Values for what the record lacks, such as `{"visibility_km": 10}`.
    peaks
        Whether rain varies within its interval, and visibility within its reported step.
    terrain
        Elevation files, SRTM or GeoTIFF, for the clearance between two sites.
    profile
        In their place, a table of `distance_m`, `ground_m` and perhaps `obstacle_m`. It gives the length too.
    mast_m
        The antennas' heights above the ground, in place of the sites' heights above the sea.

    Returns
    -------
    Plan

    Examples
    --------
    >>> result = plan(3000, r001_mm_h=42, equipment="starter", rate_mbps=1000)
    >>> result.links["radio"].verdict
    'misses'
    """
    ground = None if profile is None else read_profile(profile)
    if ground and hop is None and (site is None or len(as_sites(site)) < 2):
        hop = float(ground.distance_m[-1])
    hop, record = as_hop(hop, equipment, site), None if weather is None else as_record(weather)
    require_rule(rule)
    wanted = service_levels(hop.equipment, rate_mbps, target_pct, levels)
    (rate_mbps, target_pct), hop = wanted[0], hop.with_equipment(hop.equipment.at_rate(wanted[0][0]))

    station = None if record is None else station_of(record)
    survey = Survey(hop, terrain, ground, mast_m)
    paths = paths_of(survey.hop, station, r001_mm_h)._replace(sight=survey.sight)
    if record is None:
        require_climate(paths.climate is not None, bool(hop.sites), assume)
        if not peaks:
            raise InputError("`peaks=False` is for a weather record, and none is given")
    in_record = (
        None if record is None else partial(RecordedWeather, record, assume=assume, rain=paths.rain, peaks=peaks)
    )
    selection = select_by_price(hop.equipment, paths, in_record, wanted) if hop.equipment.is_catalogue else None
    if selection:  # the lowest frequency may now be another
        survey = Survey(hop.with_equipment(hop.equipment.only(selection.offers[0].links)), terrain, ground, mast_m)
    hop = survey.hop
    recorded = in_record(hop.equipment) if in_record else None
    missing = recorded.weather.missing if recorded else dict.fromkeys(hop.links, ())
    every_set = _link_sets(hop.links, tuple(name for name in hop.links if not missing[name]))
    link_sets = [names for names in every_set if not any(missing[name] for name in names)]

    judge = Judge(hop.equipment, paths, recorded, link_sets, [rate for rate, _ in wanted], rule)
    figures, curves = details.in_full(judge, link_sets, target_pct, rule)
    lacking = [
        Availability(names, tuple(dict.fromkeys(sum((missing[name] for name in names), ())))) for names in every_set
    ]
    sets = _as_sets([*({each.links: each for each in [*lacking, *figures]}).values()])
    clearance = survey.sight.figures(hop.equipment.lowest_frequency_ghz())
    notes = [*plan_notes(hop, judge, station, r001_mm_h is not None)]
    notes += survey.notes
    notes += unjudged_note(selection.unjudged, bool(recorded)) if selection else []
    of_path: Any = {"profile": survey.profile, "sight": survey.sight}
    return Plan(
        **vars(sets),
        basis="record" if recorded else "climate",
        hop=hop,
        target_pct=target_pct,
        rule=rule,
        levels=tuple(_level(judge, *each) for each in wanted),
        clearance=Clearance(**{name: native(value) for name, value in clearance.items()}),
        ends=survey.ends,
        underground=survey.underground,
        cheapest=selection.cheapest if selection else None,
        offers=selection.offers if selection else (),
        standard=_by_standard(judge, rate_mbps, target_pct),
        r001_mm_h=float(paths.climate.r001_mm_h) if paths.climate else None,
        doubts=judge.doubts,
        misplaced=bool(paths.is_misplaced),
        notes=tuple(notes),
        views=Views(distance_grid_m(hop.distance_m), curves, **of_path, **views.of_record(hop, judge, figures, rule)),
        **(_about(judge.record, target_pct) if judge.record else {}),
    )


def require_climate(has_climate: bool, has_place: bool, assume: Mapping[str, float] | None) -> None:
    """What a plan with no record needs."""
    if not has_climate and has_place:
        raise missing_extra("itur", "climate")
    if not has_climate:
        raise InputError("a plan needs weather or a climate. Give a weather record, `site` or `r001_mm_h`.")
    if assume:
        raise InputError("`assume` fills the gaps in a weather record, and none is given")


def _level(judge: Judge, rate_mbps: float, target_pct: float) -> Level:
    figures = judge.of_hop(rate_mbps, target_pct)
    climate_pct = figures.pop("climate_pct")
    return Level.of(
        **figures,
        rate_mbps=rate_mbps,
        target_pct=target_pct,
        record=judge.record and Availability.of(**figures),
        climate_pct=climate_pct,
        standard=details.by_standard(judge, judge.equipment.names, rate_mbps, target_pct),
    )


def _by_standard(judge: Judge, rate_mbps: float, target_pct: float) -> LinkSets | None:
    covered = judge.microwaves(judge.equipment.names)
    figures = [details.by_standard(judge, names, rate_mbps, target_pct) for names in _link_sets(covered, covered)]
    return _as_sets(list(filter(None, figures))) if any(figures) else None


def _about(record: RecordBasis, target_pct: float) -> dict[str, Any]:
    weather, hours = record.weather, round(record.total_s / HOUR_S, 6)
    hours_needed = round(record.unseen * hours / (1 - target_pct / 100))
    return {
        "station": str(weather.site or weather.station or "") or None,
        "start": weather.period[0],
        "end": weather.period[1],
        "hours": hours,
        "hours_needed": hours_needed,
        "too_short": hours < hours_needed or record.months_missing > 0,
        "months_missing": record.months_missing,
        "synthetic": weather.synthetic,
        "typical_year": weather.typical_year,
        "assumed": weather.assumed,
    }


def _as_sets(figures: list[Availability]) -> LinkSets:
    singles = {each.name: each for each in figures if len(each.links) == 1}
    return LinkSets(figures[-1], singles, tuple(each for each in figures if len(each.links) > 1))


def _link_sets(names: Names, usable: Names) -> list[Names]:
    """Every set of links, the smallest first; of many links, each alone, all but each, and all."""
    count = len(names)
    sizes = range(1, count + 1) if count <= EVERY_COMBINATION_UP_TO else (1, count - 1, count)
    sets = [subset for size in sizes for subset in combinations(names, size)]
    return sorted(filter(None, dict.fromkeys([*sets, usable])), key=len)
