"""linksel plan"""

from dataclasses import replace
from itertools import zip_longest
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from linksel.cli.assumptions import Assumptions
from linksel.cli.output import JsonFlag, flagged_answer, print_result
from linksel.cli.weather_options import WeatherOptions, read_record
from linksel.errors import InputError


def plan(
    *files: Path,
    distance_m: float | None = None,
    site: Annotated[list[str] | None, Parameter(allow_leading_hyphen=True)] = None,
    site_name: list[str] | None = None,
    mast_m: list[float] | None = None,
    terrain: list[Path] | None = None,
    profile: Path | None = None,
    target_pct: float | None = None,
    rate_mbps: float | None = None,
    level: list[str] | None = None,
    equipment: str = "itu",
    r001_mm_h: Annotated[float | None, Parameter(name="--r001-mm-h")] = None,
    rule: str = "highest-capacity",
    peaks: Annotated[bool, Parameter(negative="--no-peaks")] = True,
    out: Path | None = None,
    assumptions: Assumptions | None = None,
    reading: WeatherOptions | None = None,
    json: JsonFlag = False,
) -> None:
    """Availability, throughput and longest hop, from a weather record, from coordinates, or from both.

    Parameters
    ----------
    files
        One station's weather files, in any known format. With none, the site's climate is the weather.
    distance_m
        Length of the hop. Two sites give it too.
    site
        LAT,LON or LAT,LON,HEIGHT_M, the height being the antenna's above sea level. Repeat it for the other end.
    site_name
        What the report calls a site. Repeat it for the other end.
    mast_m
        An antenna's height above the ground, in place of its height above sea level. Repeat it for the other end.
    terrain
        An elevation file, SRTM .hgt or GeoTIFF, for the clearance. Repeat it for several.
    profile
        In place of --terrain, a table of distance_m, ground_m and perhaps obstacle_m.
    target_pct
        The share of the time that the hop must be up; 99.99 unless given.
    rate_mbps
        The rate below which the hop counts as down; the equipment's min_rate_mbps unless given.
    level
        A service level as RATE_MBPS:TARGET_PCT, such as 1000:99.99. Repeat it for several.
    equipment
        A preset or a TOML file. If its links have prices, the plan is of the cheapest set that meets every level.
    r001_mm_h
        The one-minute rain rate of 0.01% of a year, in place of the map's.
    rule
        Which working link carries the traffic: highest-capacity, least-energy or highest-snr.
    peaks
        Spread each interval's rain into one-minute rates, and each visibility over its step.
    out
        A folder for the report.
    """
    from linksel import planning
    from linksel.links import as_level
    from linksel.report import require_replaceable, write_report
    from linksel.site import as_site

    if out:
        require_replaceable(out)
    if len(site_name or []) > len(site or []):
        raise InputError("there are more of --site-name than of --site")
    result = planning.plan(
        distance_m,
        read_record(files, reading),
        site=[
            replace(as_site(place), name=name) for place, name in zip_longest(site or [], site_name or [], fillvalue="")
        ],
        equipment=equipment,
        target_pct=target_pct,
        rate_mbps=rate_mbps,
        levels=list(map(as_level, level or [])),
        r001_mm_h=r001_mm_h,
        rule=rule,
        assume=(assumptions or Assumptions()).stated(),
        peaks=peaks,
        terrain=terrain,
        profile=profile,
        mast_m=mast_m,
    )
    report = write_report(result, out, inputs=[*files, equipment, *(terrain or []), profile]) if out else None
    closing = f"Wrote {report}" if report else "Add --out DIR for the full report."
    print_result(result, json, closing, answer=flagged_answer(result), report=report)
