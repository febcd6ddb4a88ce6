"""linksel check"""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from linksel.cli.assumptions import Assumptions
from linksel.cli.log_options import LogOptions, read_log_and_record
from linksel.cli.output import JsonFlag, flagged_answer, print_result
from linksel.cli.weather_options import WeatherOptions


def check(
    *logs: Path,
    equipment: str,
    distance_m: float | None = None,
    weather: Annotated[list[Path] | None, Parameter(consume_multiple=True)] = None,
    rate_mbps: float | None = None,
    site: Annotated[list[str] | None, Parameter(allow_leading_hyphen=True)] = None,
    out: Path | None = None,
    log_options: LogOptions | None = None,
    assumptions: Assumptions | None = None,
    reading: WeatherOptions | None = None,
    json: JsonFlag = False,
) -> None:
    """Compare a working hop's log of levels with its budget, and calibrate its equipment file.

    Parameters
    ----------
    logs
        CSV, XLSX or Parquet with time and LINK_rsl_dbm (perhaps with LINK_tsl_dbm) or LINK_snr_db; or OpenSense NetCDF.
    equipment
        What was planned: a TOML file or a preset.
    distance_m
        Length of the hop, unless two sites or the NetCDF file give it.
    weather
        A record of the same dates, for the predicted availability and each outage's likely cause.
    rate_mbps
        The rate below which a link counts as down; the equipment's min_rate_mbps unless given.
    site
        LAT,LON or LAT,LON,HEIGHT_M, for multipath. Repeat it for the other end.
    out
        A folder for the report and calibrated.toml.
    """
    from linksel import monitoring
    from linksel.report import require_replaceable, write_report

    if out:
        require_replaceable(out)
    log, record = read_log_and_record(logs, weather, log_options, reading)
    result = monitoring.check(
        distance_m,
        log,
        equipment=equipment,
        weather=record,
        rate_mbps=rate_mbps,
        site=site,
        assume=(assumptions or Assumptions()).stated(),
    )
    report = write_report(result, out, inputs=[*logs, *(weather or []), equipment]) if out else None
    calibrated_file = out and out / "calibrated.toml"
    closing = (
        f"Wrote {report} and {calibrated_file}" if out else "Add --out DIR for the report and the calibrated equipment."
    )
    print_result(result, json, closing, answer=flagged_answer(result), report=report, calibrated_file=calibrated_file)
