"""linksel network"""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from linksel.cli.assumptions import Assumptions
from linksel.cli.output import JsonFlag, flagged_answer, print_result
from linksel.cli.weather_options import WeatherOptions, pairs, read_record


def network(
    hops: Path,
    *,
    weather: Annotated[list[Path] | None, Parameter(consume_multiple=True)] = None,
    terrain: list[Path] | None = None,
    equipment: str | None = None,
    rate_mbps: float | None = None,
    target_pct: float | None = None,
    level: list[str] | None = None,
    out: Path | None = None,
    assumptions: Assumptions | None = None,
    reading: WeatherOptions | None = None,
    json: JsonFlag = False,
) -> None:
    """Plan every hop in a spreadsheet, and list the worst first.

    Parameters
    ----------
    hops
        A table with the columns hop, lat_a, lon_a, lat_b, lon_b and equipment. It may also have height_a_m,
        height_b_m, mast_a_m, mast_b_m, rate_mbps, target_pct, levels, r001_mm_h and equipment keys such as
        frequency_ghz. For other headings, give --column lat_a=NearLat and so on.
    weather
        One record for all the hops, in one file or several. Without it, each hop has its own climate.
    terrain
        An elevation file, SRTM .hgt or GeoTIFF, for the clearance. Repeat it for several.
    equipment
        For the rows that name none: a preset, or a TOML file such as a catalogue with prices.
    rate_mbps
        For the rows that state no rate; the equipment's min_rate_mbps unless given.
    target_pct
        For the rows that state no target; 99.99 unless given.
    level
        A service level for every hop, as RATE_MBPS:TARGET_PCT. Repeat it for several.
    out
        A folder for the report, the table, and the map as GeoJSON and KML.
    """
    from linksel.hops import is_hop_column
    from linksel.links import as_level
    from linksel.network import plan_network
    from linksel.report import require_replaceable, write_report

    if out:
        require_replaceable(out)
    reading = reading or WeatherOptions()
    columns = {name: heading for name, heading in pairs(reading.column, "column").items() if is_hop_column(name)}
    others = [item for item in reading.column or [] if item.partition("=")[0].strip() not in columns]
    record = read_record(weather, replace(reading, column=others))
    assume = (assumptions or Assumptions()).stated()
    result = plan_network(
        hops,
        record,
        rate_mbps=rate_mbps,
        target_pct=target_pct,
        assume=assume,
        columns=columns,
        equipment=equipment,
        levels=list(map(as_level, level or [])),
        terrain=terrain,
    )
    report = write_report(result, out, inputs=[*result.files, *(weather or []), *(terrain or [])]) if out else None
    closing = f"Wrote {report}" if report else "Add --out DIR for every hop, as a report, a table, GeoJSON and KML."
    print_result(result, json, closing, answer=flagged_answer(result), report=report)
