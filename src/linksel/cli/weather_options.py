"""The options of every command that reads a weather file."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from cyclopts import Parameter

from linksel.cli.unused import refuse_unused
from linksel.errors import InputError

if TYPE_CHECKING:
    import pandas as pd


@Parameter(name="*", group="Reading the weather")
@dataclass(frozen=True, kw_only=True)
class WeatherOptions:
    format: str | None = None
    """The name of the weather's format, such as era5, for a file that could be in two."""
    station: str | None = None
    """The station to take from a file with several."""
    one_station: bool = False
    """Say that files which do not name their station are all from one."""
    utc_offset_h: float | None = None
    """Local time minus UTC, for a clock that keeps one offset all year and does not state it."""
    time_zone: str | None = None
    """The zone of a clock that follows summer time, such as Europe/Berlin."""
    longitude_deg: float | None = None
    """Degrees east, to tell day from night."""
    elevation_m: float | None = None
    """The station's height, to turn sea-level pressure into station pressure."""
    month: str | None = None
    """The month of the first report, such as 2024-03, for METAR without dates."""
    date_order: Literal["dmy", "mdy"] | None = None
    """How to read dates such as 01/02/2024."""
    column: list[str] | None = None
    """For any other table, its name for one of our columns, such as temperature_c=Temp. Repeat for each."""
    unit: list[str] | None = None
    """The unit of one of those columns, such as temperature_c=F. Repeat for each."""
    missing: Annotated[list[str] | None, Parameter(allow_leading_hyphen=True)] = None
    """A code that stands for a missing value, such as -999 or M. Repeat for each."""
    rain_totals: Literal["interval", "running"] | None = None
    """Whether each row of a logger has its own amount of precipitation, or a total that counts up."""
    rain_from: list[Path] | None = None
    """A gauge's file, whose precipitation replaces the station's. Repeat for each."""

    def read(self, files: Path | Iterable[Path]) -> "pd.DataFrame":
        from linksel.weather import read_weather

        options = asdict(self)
        columns, units = (pairs(options.pop(name), name) for name in ("column", "unit"))
        return read_weather(files, columns=columns, units=units, **options)


def read_record(files: Sequence[Path] | None, options: WeatherOptions | None) -> "pd.DataFrame | None":
    """The record in these files, if there are any."""
    if not files:
        refuse_unused(options, "is for reading a weather record, and none is given")
        return None
    return (options or WeatherOptions()).read(files)


def pairs(items: list[str] | None, option: str) -> dict[str, str]:
    split = [item.partition("=") for item in items or []]
    for name, _, value in split:
        if not value:
            raise InputError(f"--{option} {name} must have the form QUANTITY={option.upper()}")
    return {name.strip(): value.strip() for name, _, value in split}
