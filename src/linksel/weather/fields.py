"""What the readers of the formats share: headings, places and local time."""

import re
from collections.abc import Iterable
from functools import reduce
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from linksel._core import FloatArray
from linksel.tables import (
    DAY_US,
    HOUR_US,
    MINUTE_US,
    Sheet,
    as_utc,
    name_key,
    parse_times,
    split_name,
)
from linksel.weather.reports import Options


def row_naming(sheet: Sheet, *names: str) -> int | None:
    """The first row with all these column names, ignoring case, spacing and any unit in brackets."""
    keys = set(map(name_key, names))
    word = re.split("[^a-z]", "".join(names[:1]).lower())[0][:4]  # a quick test that spares splitting every row
    for row, line in enumerate(sheet.lines):
        if word in line.lower() and any(sheet.head[row]) and keys <= {split_name(cell)[0] for cell in sheet.head[row]}:
            return row
    return None


def place_of(
    name: str | None, latitude_deg: float | None, longitude_deg: float | None, elevation_m: float | None
) -> dict[str, Any]:
    """Keywords for `Reports`. A number out of range is a code for unknown."""

    def within(value: float | None, low: float, high: float) -> float | None:
        return float(value) if value is not None and low <= value <= high else None

    longitude_deg = within(longitude_deg, -180, 360)
    return {
        "station_name": name or None,
        "latitude_deg": within(latitude_deg, -90, 90),
        "longitude_deg": round(longitude_deg - 360, 6) if longitude_deg and longitude_deg > 180 else longitude_deg,
        "elevation_m": within(elevation_m, -500, 9000),
    }


def place_above(sheet: Sheet, header: int, labels: Iterable[str]) -> dict[str, Any]:
    """`place_of` from rows of a label and a value above the header."""
    about = {name_key(row[0]): row[1] for row in sheet.head[:header] if len(row) > 1}
    name, *numbers = (about.get(name_key(label), "") for label in labels)
    return place_of(name, *map(number_in, numbers))


def number_in(cell: str) -> float | None:
    """A number in a file's heading, such as a latitude."""
    return float(cell.replace(",", ".")) if re.fullmatch(r"[-+]?\d+([.,]\d*)?(e-\d+)?", cell) else None


def first_of(columns: Iterable[FloatArray]) -> FloatArray:
    """For each row, the value of the first column that has one."""
    return reduce(lambda best, other: np.where(np.isnan(best), other, best), columns)


def first_known(values: FloatArray) -> float | None:
    known = values[np.isfinite(values)]
    return float(known[0]) if len(known) else None


def read_times(
    column: pd.Series, options: Options, source: object, notes: list[str], default_offset_h: float | None = None
) -> np.ndarray:
    """`as_utc` of a column of text."""
    return as_utc(parse_times(column, source, options.date_order), options, source, notes, default_offset_h)


def offsets_from_metar(time: np.ndarray, reports: pd.Series) -> FloatArray:
    """Each stamp's lead over the UTC time in its METAR text, in hours; NaN where there is none."""
    groups = extract(reports, r"(?:^| )(?P<day>[0-3]\d)(?P<hour>[0-2]\d)(?P<minute>[0-5]\d)Z ")
    day, hour, minute = (digits(groups[name]) for name in ("day", "hour", "minute"))
    dates = time.view("datetime64[us]").astype("datetime64[D]")
    days_ahead = (dates - dates.astype("datetime64[M]")).astype(int) + 1 - day
    days_ahead = np.where(np.abs(days_ahead) > 1, -np.sign(days_ahead), days_ahead)  # across the end of a month
    return np.round((days_ahead * 24 + (time % DAY_US - minute * MINUTE_US) / HOUR_US - hour) * 4) / 4


def extract(text: pd.Series, pattern: str) -> dict[str, pa.Array]:
    """The named groups of each row's first match; null where there is no match."""
    matches = pc.extract_regex(pa.array(text), pattern)
    return {field.name: pc.struct_field(matches, field.name) for field in matches.type}


def digits(group: pa.Array) -> FloatArray:
    """A matched group as numbers; NaN where it is empty."""
    return np.asarray(pc.if_else(pc.equal(group, ""), pa.scalar(None, group.type), group).cast(pa.float64()))
