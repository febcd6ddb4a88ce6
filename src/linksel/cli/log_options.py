"""The options of every command that reads a log of levels."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from cyclopts import Parameter

from linksel.cli.weather_options import WeatherOptions, pairs

if TYPE_CHECKING:
    from linksel.logs import SignalLog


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
        times = {name: getattr(reading, name) for name in ("time_zone", "utc_offset_h", "date_order")}
        return read_log(files, columns=columns, missing=reading.missing or (), **times, **vars(self))

    @staticmethod
    def for_the_weather(reading: WeatherOptions | None) -> WeatherOptions:
        """Those options without a log's columns. A mapped column of times stays only beside other mapped columns."""
        reading = reading or WeatherOptions()
        own = [item for item in reading.column or [] if not _is_for_a_log(item)]
        times = [item for item in reading.column or [] if own and item.startswith("time=")]
        return replace(reading, column=[*own, *times])


def _is_for_a_log(item: str) -> bool:
    from linksel.logs import heading_of

    name = item.partition("=")[0].strip()
    return name == "time" or heading_of(name) is not None
