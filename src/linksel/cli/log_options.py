"""The options of every command that reads a log of levels."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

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
    """The hop to take from a NetCDF file with several."""
    sublink: str | None = None
    """The direction to take from a NetCDF file; the first unless given."""

    def read(self, files: Path | Iterable[Path], reading: WeatherOptions | None = None) -> "SignalLog":
        from linksel.logs import read_log

        reading = reading or WeatherOptions()
        columns = pairs([item for item in reading.column or [] if _is_for_a_log(item)], "column")
        times = {name: getattr(reading, name) for name in _TIMES}
        return read_log(files, columns=columns, missing=reading.missing or (), **times, **vars(self))


def read_log_and_record(
    logs: Sequence[Path] | None,
    weather: Sequence[Path] | None,
    options: LogOptions | None,
    reading: WeatherOptions | None,
) -> tuple["SignalLog | None", "pd.DataFrame | None"]:
    """Each of the two that is given, with the options that are for it."""
    if not logs:
        refuse_unused(options, "is for reading a log, and none is given")
        return None, read_record(weather, reading)
    reading = reading or WeatherOptions()
    log, own = (
        (options or LogOptions()).read(logs, reading),
        [item for item in reading.column or [] if not _is_for_a_log(item)],
    )
    if not weather:
        why = "is for reading a weather record, and only a log is given"
        refuse_unused(replace(reading, column=own), why, but=("missing", *_TIMES))
        return log, None
    # A mapped column of times is the weather's too, if other columns of the weather are mapped.
    times = [item for item in reading.column or [] if own and item.startswith("time=")]
    return log, replace(reading, column=[*own, *times]).read(weather)


def _is_for_a_log(item: str) -> bool:
    from linksel.logs import heading_of

    name = item.partition("=")[0].strip()
    return name == "time" or heading_of(name) is not None
