"""CSV exports of Open-Meteo: a block of locations, then blocks of current, hourly or daily values."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from linksel._core import FloatArray
from linksel.errors import InputError
from linksel.tables import HOUR_US, Sheet, Source, name_key, split_name, to_numbers, usual_step
from linksel.weather.fields import first_known, place_of, read_times, row_naming
from linksel.weather.formats.cells import Cells
from linksel.weather.formats.layout import Layout
from linksel.weather.reports import MODEL_NOTE, Options, Reports, Totals

LOCATION = ("utc_offset_seconds", "latitude", "longitude", "elevation")
FALLING = ("precipitation", "rain", "showers", "snowfall")
LAYOUT = Layout(
    header=("time",),
    columns={
        "temperature_2m": ("temperature_c", ""),
        "dew_point_2m": ("dew_point_c", ""),
        "relative_humidity_2m": ("humidity_pct", ""),
        "surface_pressure": ("pressure_hpa", ""),
        "pressure_msl": ("sea_level_hpa", ""),
        "visibility": ("visibility_km", ""),
        "wind_speed_10m": ("wind_m_s", ""),
    },
    others=("time", *FALLING),
    station="location_id",
)
SNOW_PER_WATER = 7  # Open-Meteo gives 7 cm of snowfall for 10 mm of water


def recognise(sheet: Sheet) -> bool:
    """People often delete the block of locations, which leaves the names of the columns to go by."""
    row = row_naming(sheet, "time")
    return row is not None and (row_naming(sheet, *LOCATION) is not None or "_2m (" in sheet.lines[row])


def read(sheet: Sheet, options: Options) -> Reports:
    cells = LAYOUT.cells(_richest_block(sheet), options)
    location = cells.station
    place, latitude, longitude, elevation = None, None, None, None
    if row_naming(sheet, *LOCATION) is not None:
        offset_s, latitude, longitude, elevation = _location(sheet, location)
        place, options = f"{latitude:.1f}/{longitude:.1f}", replace(options, utc_offset_h=offset_s / 3600)
    notes = [MODEL_NOTE]
    time = read_times(cells.text("time"), options, sheet, notes)
    if (step := usual_step(time)) > HOUR_US:
        raise InputError(
            f"{sheet} holds values for {step / HOUR_US:g} h each, which hide rain and fog; export hourly ones"
        )
    if not any(name in cells for name in (*LAYOUT.columns, *FALLING)):
        raise InputError(f"{sheet} has no column such as precipitation or visibility; export those, from one model")
    values = LAYOUT.values(cells)
    depth, values["snow_share"] = _precipitation(cells, notes)
    coordinates = place_of(None, latitude, longitude, elevation)
    return Reports(
        time,
        values,
        Totals(time - step, time, depth),
        station=location or place,
        **coordinates,
        notes=notes,
        is_log=True,
    )


def _precipitation(cells: Cells, notes: list[str]) -> tuple[FloatArray, FloatArray]:
    """The millimetres of water, and the share of them that is snow."""
    depth, rain, showers, snowfall = (cells.measure(name, "precipitation_mm") for name in FALLING)
    snow = snowfall / SNOW_PER_WATER
    if "precipitation" not in cells and "rain" in cells:
        snow = np.nan_to_num(snow)
        depth = rain + np.nan_to_num(showers) + snow
        exported = " and ".join(name for name in FALLING if name in cells)
        notes.append(f"Precipitation is only the exported {exported}; the column precipitation would hold all of it.")
    return depth, np.clip(snow / np.where(depth > 0, depth, np.nan), 0, 1)


def _location(sheet: Sheet, location: str | None) -> tuple[float, float, float, float | None]:
    """The numbers of `LOCATION`."""
    top = row_naming(sheet, *LOCATION) or 0
    for row in range(top + 1, row_naming(sheet, "time") or 0):
        cells = dict(zip(map(name_key, sheet.head[top]), sheet.head[row], strict=False))
        if any(cells.values()) and cells.get("locationid", location) == location:
            text = pd.Series([cells.get(name_key(name), "") for name in LOCATION], pd.Index([row + 1] * 4, name="line"))
            numbers = to_numbers(text.rename("location").str.replace(",", "."), sheet)
            offset_s, latitude, longitude = numbers[:3].tolist()
            if abs(offset_s) <= 14 * 3600 and abs(longitude) <= 180:
                return offset_s, latitude, longitude, first_known(numbers[3:])
    raise InputError(f"{sheet} does not give its UTC offset and longitude below line {top + 1}")


def _richest_block(sheet: Sheet) -> Sheet:
    """Of the series by the hour or finer, the one with the most of our quantities, and then the most rows."""
    lines = sheet.text_lines()
    number = lines.str.match(r'(?i)"?(location_id"?.)?"?time\b').cumsum()
    if number.max() <= 1:
        return sheet

    def richness(block: pd.Series) -> tuple[bool, int, int]:
        names = {split_name(cell.strip('"'))[0] for cell in block.iloc[0].split(sheet.separator)}
        is_current = len(block) <= (number == 0).sum()  # no longer than the block of locations
        is_daily = re.search(r"\d{4}-\d\d-\d\d[^T ]", block.iloc[-1]) is not None
        wanted = [*LAYOUT.columns, "precipitation" if "precipitation" in names else "rain"]
        return not (is_current or is_daily), len(names & set(map(name_key, wanted))), len(block)

    richest = max((block for count, block in lines.groupby(number) if count), key=richness)
    text = richest.reindex(range(1, richest.index[-1] + 1), fill_value="")
    if richest.index[0] > 100:  # the header must stay near the top, at the price of the line numbers
        text = richest
    return Sheet(Source(str(sheet), "\n".join(text).encode("utf-8-sig")))
