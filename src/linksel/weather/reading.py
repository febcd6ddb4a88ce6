"""Reading weather files of any format, and checking a user's own frame."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from os import PathLike as OsPath
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from linksel._core import PathLike
from linksel.errors import EmptyTableError, InputError
from linksel.tables import HOUR_US, DateOrder, Sheet, Source, is_netcdf, limits, open_sources, read_worksheets
from linksel.weather.formats import FORMATS, era5_netcdf, table
from linksel.weather.gathering import MAX_ROWS
from linksel.weather.record import build_record
from linksel.weather.reports import PLACE, Options, OtherStationError, RainTotals, Reports, leave_out
from linksel.weather.stations import of_one_station, require_continuity
from linksel.weather.timeline import report_ends

Paths: TypeAlias = PathLike | Iterable[PathLike]
FROM_GAUGE = ("rain_mm_h", "snow_mm_h", "wet_fraction")


def read_weather(
    paths: Paths,
    *,
    format: str | None = None,
    station: str | None = None,
    one_station: bool = False,
    utc_offset_h: float | None = None,
    time_zone: str | None = None,
    longitude_deg: float | None = None,
    elevation_m: float | None = None,
    month: str | None = None,
    date_order: DateOrder | None = None,
    columns: Mapping[str, str] | None = None,
    units: Mapping[str, str] | None = None,
    missing: str | float | Iterable[str | float] | None = None,
    rain_totals: RainTotals | None = None,
    rain_from: Paths | None = None,
) -> pd.DataFrame:
    """Read one station's files, in any order, into one record. The format is told from the content.

    Parameters
    ----------
    paths
        One file or several, perhaps in gzip or zip.
    format
        The name of the format, such as "era5", for a file that could be in two. "table" is a table of your own.
    station
        The station to take from a file with several.
    one_station
        Says that files which do not name their station are all from one.
    utc_offset_h
        Local time minus UTC, in hours, for a clock that keeps one offset and does not state it.
    time_zone
        The zone of a clock that follows summer time, such as "Europe/Berlin".
    longitude_deg
        Degrees east, to tell day from night.
    elevation_m
        The station's height, to turn sea-level pressure into station pressure.
    month
        The month of the first report, such as "2024-03", for METAR without dates.
    date_order
        "dmy" or "mdy", for dates such as 01/02/2024.
    columns
        For any other table, its name for each of our columns, such as {"temperature_c": "Temp"}.
    units
        The units of those columns where they are not ours, such as {"temperature_c": "F"}.
    missing
        One or more codes that stand for a missing value, such as -999 or "M".
    rain_totals
        "running" if a logger's precipitation counts up from row to row, or "interval" if each row has its own.
    rain_from
        A gauge's files. The precipitation then comes from these, and all else from `paths`.

    Returns
    -------
    pandas.DataFrame
        All of `COLUMNS`, with NaN for what was not recorded. Rows are in order and do not overlap; each covers
        `duration_s` from its `time` (UTC). `attrs` holds the station's name and coordinates, and `audit` tells what was
        assumed or left out.

    Examples
    --------
    >>> from pathlib import Path
    >>> _ = Path("roof.csv").write_text("time,Rain amount (mm)\\n2024-06-01 12:10,0.5\\n2024-06-01 12:20,2\\n")
    >>> read_weather("roof.csv", time_zone="Europe/Berlin")["rain_mm_h"].tolist()
    [3.0, 12.0]
    """
    options = _options(
        format=format,
        station=station,
        one_station=one_station,
        utc_offset_h=utc_offset_h,
        time_zone=time_zone,
        longitude_deg=longitude_deg,
        elevation_m=elevation_m,
        month=month,
        date_order=date_order,
        columns=columns,
        units=units,
        missing=missing,
        rain_totals=rain_totals,
    )
    notes: list[str] = []
    sheets: Iterable[Sheet] = _sheets(paths, options, notes)
    gauges: Iterable[Sheet] = _sheets(rain_from or [], options, notes)
    lenient = False
    if options.columns or options.units:  # with several files, a mapping may be meant for only some of them
        sheets, gauges = list(sheets), list(gauges)
        lenient = len(sheets + gauges) > 1 and table.has_mapped(sheets + gauges, options)
    files = _read(sheets, options, lenient, notes)
    if rain_from:
        files = _with_gauge(files, _read(gauges, replace(options, station=None, format=None), lenient, notes))
    del sheets, gauges
    if any(file.station for file in files):
        options.used.add("station")
    files[0].notes.extend([*sorted(notes), *options.unused("station", "month")])
    return build_record(files, options)


def as_record(weather: pd.DataFrame | Paths, **options: Any) -> pd.DataFrame:
    """A checked record from a frame with our columns, or from files.

    Parameters
    ----------
    weather
        A frame with a `time` column or index, or the files that `read_weather` takes.
    **options
        Those of `read_weather`.

    Returns
    -------
    pandas.DataFrame
        As from `read_weather`.

    Examples
    --------
    >>> frame = pd.DataFrame({"Visibility (m)": [800, 5000]}, pd.date_range("2024-01-01", periods=2, freq="h"))
    >>> as_record(frame)["visibility_km"].tolist()
    [0.8, 5.0]
    """
    if not isinstance(weather, pd.DataFrame):
        return read_weather(weather, **options)
    gauge_paths, settings = options.pop("rain_from", None), _options(**options)
    if settings.format not in (None, "table"):
        raise InputError("`format` is for files, and a data frame is read as a table; leave it out")
    if isinstance(weather.index, pd.DatetimeIndex) and "time" not in weather:  # so that its times are tracked too
        weather = weather.rename_axis("time").reset_index()
    reports = table.read_frame(weather, settings)
    known = {name: value for name, value in weather.attrs.items() if value is not None}
    files = [replace(reports, **{name: known[name] for name in PLACE if name in known and not getattr(reports, name)})]
    if gauge_paths:
        gauges = _sheets(gauge_paths, settings, reports.notes)
        files = _with_gauge(files, _read(gauges, replace(settings, station=None, format=None), True, reports.notes))
    record = build_record(files, settings).copy()  # or it would share arrays with the caller's frame
    notes = list(dict.fromkeys([*known.get("notes", []), *record.attrs["notes"]]))
    left_out = known.get("left_out_mm", {}) | record.attrs["left_out_mm"]
    kept = {name: value for name, value in known.items() if name not in PLACE}
    record.attrs = {**record.attrs, **kept, "notes": notes, "left_out_mm": left_out}
    return record


def _options(**given: Any) -> Options:
    return Options(**{name: value for name, value in given.items() if value is not None})


def _sheets(paths: Paths, options: Options, notes: list[str]) -> Iterator[Sheet]:
    """Every file, member of an archive and worksheet, less the members and worksheets that hold no weather."""
    paths = [paths] if isinstance(paths, str | OsPath) else list(paths)
    for path in paths:
        sources, found = [era5_netcdf.as_table(path)] if is_netcdf(path) else open_sources(path), {}
        for source in sources:
            source.require_fits_in_memory()
            if source.is_packed:
                raise InputError(f"{source} is an archive within an archive; unpack it")
            try:
                worksheets = read_worksheets(source) if source.is_spreadsheet else {"": None}
                for name, rows in worksheets.items():
                    named = Source(f"{source}, sheet {name}", source.content) if len(worksheets) > 1 else source
                    found[named.name] = Sheet(named, rows) if rows is None or any(map(any, rows)) else None
            except InputError as error:
                if isinstance(error, EmptyTableError) and len(paths) > 1:
                    notes.append(f"{error}, so it is passed over.")
                    continue
                if len(sources) == 1 or source.is_spreadsheet or source.is_parquet:
                    raise
                found[source.name] = None
        if not found:
            continue
        tables = [sheet for sheet in found.values() if sheet]
        weather = [sheet for sheet in tables if len(found) == 1 or _format(sheet) or table.has_weather(sheet, options)]
        if not tables:
            raise InputError(f"{path} holds no table")
        if others := [name.removeprefix(str(path)).strip(":, ") for name in found if found[name] not in weather]:
            notes.append(f"These parts of {path} hold no weather that is known by name: {', '.join(others[:20])}.")
        yield from weather or [max(tables, key=lambda sheet: sheet.source.size)]


def _format(sheet: Sheet) -> str | None:
    return next((name for name, reader in FORMATS.items() if reader.recognise(sheet)), None)


def _reader(sheet: Sheet, options: Options, lenient: bool) -> str | None:
    """The format to read a sheet in, or None for a user's table. A download's other files may be in other formats."""
    if options.format == "table":
        return None
    if options.format and FORMATS[options.format].recognise(sheet):
        return options.format
    is_mapped = (options.columns or options.units) and (not lenient or table.is_mapped(sheet, options))
    return None if is_mapped and not FORMATS["davis"].recognise(sheet) else _format(sheet)


def _require_format(options: Options) -> None:
    if options.format not in (None, "table", *FORMATS):
        raise InputError(f"`format` is {options.format!r}; it must be one of {', '.join(FORMATS)} or table")
    if options.format not in (None, "table", "davis") and (options.columns or options.units):
        raise InputError(f"the format {options.format} has its own columns and units; leave out `columns` and `units`")


def _read(sheets: Iterable[Sheet], options: Options, lenient: bool, notes: list[str]) -> list[Reports]:
    _require_format(options)
    files, refusal = [], InputError("no weather file was given")
    for sheet in sheets:
        try:
            if name := _reader(sheet, options, lenient):
                files.append(replace(FORMATS[name].read(sheet, options), file=str(sheet), format=name))
            else:
                files.append(table.read(sheet, options, lenient))
        except OtherStationError as error:
            refusal = error
        except EmptyTableError as error:
            refusal = error
            notes.append(f"{error}, so it is passed over.")
        limits.require_at_most(
            sum(len(file.time) for file in files), MAX_ROWS, "rows of weather, with the files before it", sheet
        )
    if not files:
        raise refusal
    if options.format in FORMATS and all(file.format != options.format for file in files):
        raise InputError(f"{files[0].file} is not in the format {options.format}, but in {files[0].format}")
    files = of_one_station(files, options.station)
    if not options.one_station:
        require_continuity(files, notes)
    return files


def _with_gauge(files: list[Reports], gauges: list[Reports]) -> list[Reports]:
    """The station's files without their precipitation, and the gauge's with nothing else."""
    station = next((file.station for file in files if file.station), "")
    if not any(gauge.totals or "rain_mm_h" in gauge.values for gauge in gauges):
        raise InputError(f"{gauges[0].file} is given as `rain_from`, but has no precipitation")
    for file in files:
        depth_mm = float(np.nansum(file.totals.depth_mm)) if file.totals else 0.0
        if rates := [file.values.pop(name) for name in FROM_GAUGE[:2] if name in file.values]:
            time, rows = np.unique(file.time, return_index=True)
            stated = file.values["duration_s"][rows] if "duration_s" in file.values else None
            depth_mm += (
                np.nansum(np.array(rates)[:, rows] * (report_ends(time, stated, HOUR_US, file.file) - time)) / HOUR_US
            )
        file.values.pop("wet_fraction", None)
        leave_out(file.left_out, depth_mm, "the gauge's precipitation is taken in place of the station's")
    unplaced: dict[str, Any] = dict.fromkeys(PLACE) | {"station": station}
    return [replace(file, totals=None) for file in files] + [
        replace(
            gauge,
            values={
                name: gauge.values[name] for name in (*FROM_GAUGE, "duration_s", "snow_share") if name in gauge.values
            },
            **unplaced,
        )
        for gauge in gauges
    ]
