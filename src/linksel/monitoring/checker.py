"""`check`: working hops' logs beside their budgets."""

from collections.abc import Callable, Mapping, Sequence

import pandas as pd

from linksel._core import PathLike
from linksel.errors import InputError
from linksel.links import Equipment, HopLike, SiteLike, as_hop, takes_a_hop
from linksel.logs import FleetLog, LogLike, SignalLog, as_log, read_fleet_log
from linksel.monitoring.fleet import check_fleet
from linksel.monitoring.hop import CheckedHop
from linksel.monitoring.results import Check, FleetCheck
from linksel.weather import WeatherLike, as_record


@takes_a_hop("log")
def check(
    hop: HopLike | None = None,
    log: LogLike | FleetLog | None = None,
    *,
    hops: PathLike | pd.DataFrame | None = None,
    equipment: PathLike | Equipment | None = None,
    weather: WeatherLike | None = None,
    rate_mbps: float | None = None,
    site: SiteLike | Sequence[SiteLike] | None = None,
    assume: Mapping[str, float] | None = None,
    columns: Mapping[str, str] | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> Check | FleetCheck:
    """Compare a working hop's log, or a whole fleet's, with the budget: the faults, the level and the availability.

    Parameters
    ----------
    hop
        A `Hop`, or its length in metres. `distance_m` is another name for it. Two sites give the length too,
        and so may a NetCDF file.
    log
        From `read_log` or `read_fleet_log`, or the files or data frame to read. It may also come before the hop.
    hops
        The table of hops that `plan_network` takes, in place of `hop` and `site`. `equipment` is then for the rows
        that name none.
    equipment
        What was planned: a preset's name, a TOML file or an `Equipment`. Its links' names are those of the log.
    weather
        A record of the same dates, for the predicted availability and each outage's likely cause.
    rate_mbps
        The rate below which a link counts as down; the equipment's `min_rate_mbps` unless given.
    site, assume
        As for `plan`.
    columns
        The table of hops' own headings, as for `plan_network`.
    progress
        Is called with the number of a fleet's hops that are checked, and their total.

    Returns
    -------
    Check or FleetCheck
        A hop's `calibrated` is the equipment with its present levels, for `plan`. A fleet's `hops` are worst first.

    Examples
    --------
    >>> times = pd.date_range("2026-05-01", periods=1440, freq="min", tz="UTC")
    >>> result = check(pd.DataFrame({"time": times, "radio_rsl_dbm": -41.0}), 1000, equipment="starter")
    >>> round(result.links["radio"].clear_air_gap_db)
    6
    """
    if log is None:
        raise InputError("a check needs the hop's log of levels")
    if assume and weather is None:
        raise InputError("`assume` fills the gaps in a weather record, and none is given")
    record = None if weather is None else as_record(weather)
    if hops is not None:
        if hop is not None or site is not None:
            name = "site" if hop is None else "distance_m"
            raise InputError(f"`{name}` is for one hop, and the table `hops` states it for each")
        if isinstance(log, SignalLog):
            raise InputError(
                "`read_log` gives one hop. With `hops`, give the files, or read them with `read_fleet_log`."
            )
        fleet = log if isinstance(log, FleetLog) else read_fleet_log(log)
        return check_fleet(fleet, hops, columns or {}, equipment, record, rate_mbps, assume, progress)
    if columns or isinstance(log, FleetLog):
        raise InputError("`columns` and a fleet's log need the table `hops`. Map one hop's columns with `read_log`.")
    log = as_log(log)
    planned = as_hop(hop if hop is not None or site else log.distance_m, equipment, site)
    return CheckedHop(planned, log, record, rate_mbps, assume).result()
