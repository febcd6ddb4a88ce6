"""linksel check"""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from linksel.cli.assumptions import Assumptions
from linksel.cli.log_options import LogOptions, for_hop_table, read_log_and_record
from linksel.cli.output import JsonFlag, flagged_answer, print_result, progress_bar
from linksel.cli.weather_options import WeatherOptions
from linksel.errors import InputError


def check(
    *logs: Path,
    hops: Path | None = None,
    equipment: str | None = None,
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
    """Find the faults in a working hop's log of levels, or a whole fleet's, and compare it with the budget.

    Parameters
    ----------
    logs
        CSV, XLSX or Parquet with time and LINK_rsl_dbm (perhaps with LINK_tsl_dbm) or LINK_snr_db; or OpenSense NetCDF.
    hops
        The table of hops that `network` takes, to check every hop in the log.
    equipment
        What was planned: a TOML file or a preset. With a table of hops, it is for the rows that name none.
    distance_m
        Length of the hop, unless two sites or the NetCDF file give it.
    weather
        A record of the same dates, for the predicted availability and each outage's likely cause.
    rate_mbps
        The rate below which a link counts as down; the equipment's min_rate_mbps unless given.
    site
        LAT,LON or LAT,LON,HEIGHT_M, for multipath. Repeat it for the other end.
    out
        A folder for the report, with calibrated.toml for one hop or check.csv for a fleet.
    """
    from linksel import monitoring
    from linksel.report import require_replaceable, write_report

    if hops is None and equipment is None:
        raise InputError("give `equipment` for one hop, or the table `hops` for a fleet")
    if out:
        require_replaceable(out)
    columns, reading = for_hop_table(reading) if hops else (None, reading)
    with progress_bar("Reading") as progress:
        log, record = read_log_and_record(logs, weather, log_options, reading, progress if hops else None)
    with progress_bar("Checking") as progress:
        result = monitoring.check(
            distance_m,
            log,
            hops=hops,
            equipment=equipment,
            weather=record,
            rate_mbps=rate_mbps,
            site=site,
            assume=(assumptions or Assumptions()).stated(),
            columns=columns,
            progress=progress,
        )
    inputs = [*logs, *(weather or []), *(result.files if isinstance(result, monitoring.FleetCheck) else [equipment])]
    report = write_report(result, out, inputs=inputs) if out else None
    key, name = ("table_file", "check.csv") if hops else ("calibrated_file", "calibrated.toml")
    closing = f"Wrote {report} and {out / name}" if out else f"Add --out DIR for the report and {name}."
    print_result(result, json, closing, answer=flagged_answer(result), report=report, **{key: out and out / name})
