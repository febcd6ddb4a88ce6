"""The options of every command that reads a log of levels."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cyclopts import Parameter

from linksel.cli.unused import refuse_unused
from linksel.cli.weather_options import WeatherOptions, pairs, read_record

if TYPE_CHECKING:
    import pandas as pd

    from linksel.logs import SignalLog

_TIMES = ("time_zone", "utc_offset_h", "date_order")


@Parameter(name="*", group="Reading a log (--column, --missing and the options for times also apply)")
@dataclass(frozen=True, kw_only=True)
class LogOptions:
    cml: str | None = None
    """The hop to take from a log with several."""
    sublink: str | None = None
    """The only direction to take; all count unless it is given."""

    def read(self, files: Path | Iterable[Path], reading: WeatherOptions | None = None) -> "SignalLog":
        from linksel.logs import read_log

        return read_log(files, **_for_a_log(reading or WeatherOptions()), **vars(self))


def for_hop_table(reading: WeatherOptions | None) -> tuple[dict[str, str], WeatherOptions]:
    """The mapped columns of the table of hops, and the options without them. Its own `hop` is `hops.hop`."""
    from linksel.hops import is_hop_column

    reading = reading or WeatherOptions()
    own = [
        item
        for item in reading.column or []
        if not _is_for_a_log(item) and (item.startswith("hops.hop=") or is_hop_column(item.partition("=")[0].strip()))
    ]
    rest = [item for item in reading.column or [] if item not in own]
    return pairs([item.removeprefix("hops.") for item in own], "column"), replace(reading, column=rest or None)


def read_log_and_record(
    logs: Sequence[Path] | None,
    weather: Sequence[Path] | None,
    options: LogOptions | None,
    reading: WeatherOptions | None,
    fleet_progress: Callable[[int, int], None] | None = None,
) -> tuple[Any, "pd.DataFrame | None"]:
    """Each of the two that is given, with the options that are for it. With `fleet_progress`, the log is a fleet's."""
    if not logs:
        refuse_unused(options, "is for reading a log, and none is given")
        return None, read_record(weather, reading)
    reading = reading or WeatherOptions()
    own = [item for item in reading.column or [] if not _is_for_a_log(item)]
    if fleet_progress:
        from linksel.logs import read_fleet_log

        refuse_unused(options, "chooses one hop or direction, and `hops` checks them all")
        log: Any = read_fleet_log(logs, **_for_a_log(reading), progress=fleet_progress)
    else:
        log = (options or LogOptions()).read(logs, reading)
    if not weather:
        why = "is for reading a weather record, and only a log is given"
        refuse_unused(replace(reading, column=own), why, but=("missing", *_TIMES))
        return log, None
    # A mapped column of times is the weather's too, if other columns of the weather are mapped.
    times = [item for item in reading.column or [] if own and item.startswith("time=")]
    return log, replace(reading, column=[*own, *times]).read(weather)


def _for_a_log(reading: WeatherOptions) -> dict[str, Any]:
    columns = pairs([item for item in reading.column or [] if _is_for_a_log(item)], "column")
    return {"columns": columns, "missing": reading.missing or (), **{name: getattr(reading, name) for name in _TIMES}}


def _is_for_a_log(item: str) -> bool:
    from linksel.logs import KEY_COLUMNS, heading_of

    name = item.partition("=")[0].strip()
    return name in KEY_COLUMNS or heading_of(name) is not None
