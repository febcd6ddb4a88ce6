"""What the readers of the formats share: named columns, stations and local time."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache, reduce
from typing import Any
from unicodedata import normalize

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from linksel._core import FloatArray
from linksel.errors import InputError
from linksel.tables import Sheet, in_zone, name_key, parse_times, place, to_numbers
from linksel.weather.airports import zero_below_bound
from linksel.weather.quantities import DAY_US, HOUR_US, MINUTE_US, convert, microseconds, stamp
from linksel.weather.reports import Options
from linksel.weather.stations import choose_station

TRACE = "0.00001"  # stands for a trace until totals are rounded, so that it shows the gauge to be working
WITH_UNIT = re.compile(r"(.*?)(?:\s*[(\[](.*)[)\]])?", re.DOTALL)


def find_header(sheet: Sheet, *names: str) -> int | None:
    """The first row with all these column names, ignoring case, spacing and any unit in brackets."""
    keys = set(map(name_key, names))
    word = re.split("[^a-z]", "".join(names[:1]).lower())[0][:4]  # a quick test that spares splitting every row
    for row, line in enumerate(sheet.lines):
        if word in line.lower() and any(sheet.head[row]) and keys <= {split_name(cell)[0] for cell in sheet.head[row]}:
            return row
    return None


class Fields:
    """The wanted columns below a header. One that the file lacks reads as missing throughout."""

    def __init__(
        self,
        sheet: Sheet,
        header: tuple[str, ...],
        wanted: Iterable[str],
        blank_after: str = "",
        missing: Sequence[str] = (),
    ) -> None:
        """A row without readings may end after the column `blank_after`. `missing` are codes for no value."""
        self.sheet, self.missing = sheet, missing
        row = find_header(sheet, *header)
        if row is None:
            raise InputError(f"{sheet} has no header with the columns {', '.join(header)}")
        self.row = row
        heading = sheet.head[self.row]
        found = {key: (index, unit) for index, (key, unit) in reversed(list(enumerate(map(split_name, heading))))}
        columns = {name: found[name_key(name)] for name in (*header, *wanted) if name_key(name) in found}
        self.units = {name: unit for name, (_, unit) in columns.items()}
        positions = {name: index for name, (index, _) in columns.items()}
        self.cells = sheet.cells(self.row + 1, positions, sheet.width(self.row), positions.get(blank_after, -1) + 1)

    def __contains__(self, name: str) -> bool:
        return name in self.cells

    def text(self, name: str) -> pd.Series:
        return self.cells[name] if name in self else pd.Series("", self.cells.index, "str", name)

    def number(self, name: str, noise: str = "") -> FloatArray:
        """A column of numbers, after removing whatever matches `noise`. T, a trace, counts as nearly 0."""
        if name not in self:
            return np.full(len(self.cells), np.nan)
        text = self.cells[name]
        if noise:
            text = text.str.replace(noise, "", regex=True)
            if (trace := text.isin(["T", "t"])).any():
                text = text.mask(trace, TRACE.replace(".", ",") if text.str.contains(",").any() else TRACE)
        return to_numbers(text, self.sheet, self.sheet.decimal_mark, self.missing)

    def visibility(self, name: str, reports: pd.Series, noise: str = "") -> FloatArray:
        """In the column's unit. A bound from above, in the cell (M0.25, <1/4) or in the METAR text, is 0."""
        if name in self:
            self.cells[name] = self.cells[name].str.replace(r"^[M<] ?[\d.,].*", "0", regex=True)
        return zero_below_bound(self.number(name, noise), reports)

    def measure(self, name: str, quantity: str) -> FloatArray:
        """A column whose heading states its unit, in ours."""
        values = self.number(name)
        try:
            return values if np.isnan(values).all() else convert(values, quantity, self.units[name])
        except InputError as error:
            raise InputError(f"{self.sheet}, column {name!r}: {error}") from error

    def first(self, name: str, noise: str = "") -> float | None:
        return first_known(self.number(name, noise)) if name in self else None

    def place(self, name: str, latitude: str, longitude: str, elevation: str, noise: str = "") -> dict[str, Any]:
        """The station's name and coordinates from these columns, as `Reports` takes them."""
        names = self.text(name)
        numbers = (self.first(column, noise) for column in (latitude, longitude, elevation))
        return place_of(next(iter(names[names != ""][:1]), None), *numbers)

    def choose_station(self, name: str, options: Options) -> str | None:
        """Keep the rows of one station."""
        if name not in self:
            return None
        station, rows = choose_station(self.cells[name], options, self.sheet)
        self.cells = self.cells[rows]
        return station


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


def as_utc(
    times: pd.Series, options: Options, source: object, notes: list[str], default_offset_h: float | None = None
) -> np.ndarray:
    """Microseconds of UTC. Times with no zone take the user's offset, or the format's, or the user's zone, or UTC."""
    stamps = microseconds(times)
    if (outside := (stamps < -270 * 365 * DAY_US) | (stamps > 330 * 365 * DAY_US)).any():
        first = int(np.argmax(outside))
        raise InputError(f"{source}, {place(times.index, first)}: the year of {stamp(stamps[first])} is impossible")
    offset_h = default_offset_h if options.utc_offset_h is None else options.utc_offset_h
    if times.dt.tz or (offset_h is None and options.time_zone == "UTC"):
        return stamps
    if offset_h is None and options.time_zone:
        notes.append(f"The times are taken as local, in the zone {options.time_zone}.")
        return microseconds(in_zone(times, options.time_zone, source))
    if offset_h is None:
        notes.append(
            "The times state no offset and are taken as UTC. If they are local, give `time_zone` or `utc_offset_h`."
        )
    elif offset_h or options.utc_offset_h is not None:
        notes.append(f"The times are taken as local, at UTC{offset_h:+g} h.")
    return stamps - round(offset_h * HOUR_US) if offset_h else stamps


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


@lru_cache(4096)
def split_name(cell: str) -> tuple[str, str]:
    """A heading such as "Temp (°C)" as its `name_key` and its unit, which may be empty."""
    name, unit = WITH_UNIT.fullmatch(normalize("NFKC", cell.lstrip("# ")[:200])).groups("")  # type: ignore[union-attr]
    return name_key(name), unit
