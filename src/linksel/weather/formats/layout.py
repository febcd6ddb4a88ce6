"""The description of a weather format that has named columns, and the reader that follows it."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from linksel._core import FloatArray
from linksel.errors import InputError
from linksel.quantities import convert
from linksel.tables import HOUR_US, MINUTE_US, Region, Sheet, as_utc, iter_region, name_key, split_name
from linksel.weather.fields import first_of, number_in, place_of, row_naming
from linksel.weather.formats.cells import Cells
from linksel.weather.formats.headings import named_quantity
from linksel.weather.gathering import check_repeats, gather
from linksel.weather.present_weather import Falling, as_values
from linksel.weather.reports import PLACE, Logged, Options, Reports, Totals, Values, too_long
from linksel.weather.stations import choose_station


@dataclass(frozen=True, kw_only=True)
class Layout:
    """A format's columns and units. Names are matched without regard to letter case, spacing or a unit in brackets.

    A layout with a `time` is all that `read` needs. A format with more to it has a module, which asks for the `cells`.
    """

    header: tuple[str, ...]
    """Names that tell the format, with a `time` and any one of `columns` if it has a `time`."""
    other_headers: tuple[tuple[str, ...], ...] = ()
    time: tuple[str, ...] = ()
    """The alternatives, best first. The parts of a time in several columns are joined by +."""
    columns: Mapping[str, tuple[str, str]] = field(default_factory=dict)
    """Each column's quantity and unit. Where two give one quantity, the first that has a value stands.

    Without a unit, `values` takes the one in the heading, and `read` leaves the numbers as written, for `finish`.
    """
    others: tuple[str, ...] = ()
    """Further columns that the format's module reads."""
    minutes: Mapping[str, int] = field(default_factory=dict)
    """The interval before its stamp that each column of precipitation covers, if it is not that between rows."""
    missing: tuple[str, ...] = ()
    noise: str = ""
    """A pattern for flags that are written beside the numbers, or in place of them."""
    blank_after: str = ""
    """The column after which a row without readings may end."""
    aliases: Mapping[str, str] = field(default_factory=dict)
    """Other names that a column goes by, each with the name used here."""
    station: str = ""
    place: tuple[str, str, str, str] = ("", "", "", "")
    """The columns of the station's name, latitude, longitude and elevation."""
    present_weather: Mapping[str, Callable[[pd.Series], Falling]] = field(default_factory=dict)
    in_utc: bool = True
    """Otherwise the times are in the zone that their heading or the user names."""
    repeats: bool = False
    """Several kinds of report may share a stamp."""
    unnamed: tuple[str, ...] = ()
    """The columns, in order, of a form with no header."""
    notes: tuple[str, ...] = ()
    finish: Callable[[Reports], Reports] = lambda reports: reports
    """For what is more than a change of unit."""

    def recognise(self, sheet: Sheet) -> bool:
        return self._locate(sheet) is not None

    def cells(self, sheet: Sheet, options: Options) -> Cells:
        region, headings, _ = self._find(sheet)
        frame, station = sheet.cells(*region), None
        if self.station in frame:
            station, rows = choose_station(frame[self.station], options, sheet)
            frame = frame[rows]
        units = {name: split_name(headings[at])[1] for name, at in region.columns.items()}
        return Cells(sheet, region.start - 1, frame, units, station, (*options.missing, *self.missing), self.noise)

    def values(self, cells: Cells, number: Callable[[str], FloatArray] | None = None) -> Values:
        """Every quantity of `columns`, in our units. `number` reads a column, if `Cells.number` is not enough."""

        def stated(name: str) -> FloatArray:
            quantity, unit = self.columns[name]
            return cells.number(name) if unit else cells.measure(name, quantity)

        return self._values(self.columns, number or stated)

    def place_in(self, cells: Cells) -> dict[str, Any]:
        """The station's name and coordinates, as `Reports` takes them."""
        names = cells.text(self.place[0])
        return place_of(next(iter(names[names != ""][:1]), None), *map(cells.first, self.place[1:]))

    def read(self, sheet: Sheet, options: Options) -> Reports:
        region, heading, time = self._find(sheet)
        found = region.columns
        labels = {role: [name] for role, name in zip(PLACE[1:], self.place, strict=True) if name in found}
        labels |= {name: [name] for name in self.present_weather if name in found}
        if all(name in found for name in self.station.split("+")):
            labels["station"] = self.station.split("+")
        numbers = [name for name in self.columns if name in found]
        options = replace(options, missing=(*options.missing, *self.missing))
        table = gather(iter_region(sheet, region, as_written=True), time, numbers, labels, options, sheet)
        notes = list(self.notes)
        zone = "UTC" if self.in_utc else split_name(heading[found[time[0]]])[1]
        clock = Options(time_zone=zone) if zone else options
        stamps = as_utc(table.times, clock, sheet, [] if zone else notes)
        values = self._values(numbers, table.numbers.pop)
        if not self.repeats:
            check_repeats(table.times, stamps, values, clock, sheet, notes)
        if reported := [name for name in self.present_weather if name in found]:
            values |= as_values(self.present_weather[name](table.labels[name]) for name in reported)
        totals: Totals | Logged | None = None
        if (depth_mm := values.pop("precipitation_mm", None)) is not None:
            minutes = next((self.minutes[name] for name in numbers if name in self.minutes), None)
            if minutes:
                _require_hourly(stamps[~np.isnan(depth_mm)], sheet)
            totals = Totals(stamps - minutes * MINUTE_US, stamps, depth_mm) if minutes else Logged(stamps, depth_mm)
        name, *coordinates = (table.labels[role].iloc[0] if role in labels else "" for role in PLACE[1:])
        place = place_of(name, *map(number_in, coordinates))
        return self.finish(
            Reports(stamps, values, totals, station=table.station, **place, notes=notes, is_log=True, file=str(sheet))
        )

    def _values(self, names: Iterable[str], number: Callable[[str], FloatArray]) -> Values:
        values: Values = {}
        for name in names:
            quantity, unit = self.columns[name]
            column = convert(number(name), quantity, unit) if unit else number(name)
            values[quantity] = first_of([values[quantity], column]) if quantity in values else column
        return values

    def _find(self, sheet: Sheet) -> tuple[Region, list[str], list[str]]:
        """Where the layout's columns are, the file's headings, and the columns of the time."""
        if (located := self._locate(sheet)) is None:
            raise InputError(f"{sheet} has no header with the columns {', '.join(self.header)} and any weather")
        start, heading, time = located
        places = {split_name(cell)[0]: at for at, cell in reversed(list(enumerate(heading)))}
        places = {
            name_key(name): places[name_key(key)] for key, name in self.aliases.items() if name_key(key) in places
        } | places
        wanted = [*time, *self.columns, *self.others, *self.station.split("+"), *self.place, *self.present_weather]
        found = {name: places[name_key(name)] for name in wanted if name and name_key(name) in places}
        width = len(heading) if heading == list(self.unnamed) else sheet.width(start - 1)
        return Region(start, found, width, found.get(self.blank_after, -1) + 1), heading, time

    def _locate(self, sheet: Sheet) -> tuple[int, list[str], list[str]] | None:
        """The number of rows above the data, the columns' names, and those of the time."""
        firsts = [time.split("+")[:1] for time in self.time] or [[]]
        rows = (row_naming(sheet, *names, *first) for names in (self.header, *self.other_headers) for first in firsts)
        if (row := next((row for row in rows if row is not None), None)) is not None:
            start, heading = row + 1, sheet.head[row]
        elif self.unnamed and (row := self._first_unnamed(sheet)) is not None:
            return row, list(self.unnamed), list(self.unnamed[:2])
        else:
            return None
        if not self.time:
            return start, heading, []
        keys = {split_name(cell)[0] for cell in heading}
        times = [names for names in (time.split("+") for time in self.time) if keys.issuperset(map(name_key, names))]
        own = [cell for cell in heading if split_name(cell)[0] in set(map(name_key, self.columns))]
        # A table that states units of its own is a user's, whatever else it calls its columns.
        is_known = (
            own
            and not any(split_name(cell)[1] for cell in own)
            and not any(named_quantity(cell, "") for cell in heading)
        )
        return (start, heading, times[0]) if times and is_known else None

    def _first_unnamed(self, sheet: Sheet) -> int | None:
        """Where rows of the right width begin that start with a date and an hour. Only a title may be above them."""
        width, rows = len(self.unnamed), {at: row for at, row in enumerate(sheet.head) if any(row[2:])}
        starts = (",".join(row[:2]) if len(row) >= width and not any(row[width:]) else "" for row in rows.values())
        fits = all(re.fullmatch(r"\d+[-/.]\d+[-/.]\d+,[012]?\d", start) for start in starts)
        return min(rows, default=None) if fits else None


def _require_hourly(stamps: np.ndarray, source: object) -> None:
    """Daily files, and sums that a user made, keep the names of the hourly columns."""
    steps = np.diff(np.sort(stamps))
    if len(steps := steps[steps > 0]) > 1 and steps.min() > HOUR_US:
        raise too_long(steps.min() / HOUR_US, source)
