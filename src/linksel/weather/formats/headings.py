"""Which column of a user's table holds what, and in which unit."""

import re
from collections.abc import Iterable, Mapping

from linksel.errors import InputError
from linksel.tables import DATE, name_key
from linksel.weather.fields import split_name
from linksel.weather.quantities import KINDS, is_unit
from linksel.weather.reports import PLACE, Options

NAMES = ("time", *PLACE, *KINDS)
MEASURED = set(KINDS) - {"duration_s", "solar_hour", "wet_fraction", "precipitation_reported"}
TIME_NAMES = ("time", "timestamp", "datetime", "date/time", "validtime", "timeutc", "datetimeutc", "date")
DATE_PARTS = (
    ("year", "yr", "yyyy"),
    ("month", "mo", "mon"),
    ("day", "dy", "dd"),
    ("hour", "hr", "hh"),
    ("minute", "mi", "min", "mn"),
    ("second", "sec"),
)
LABELS = {
    "station": (
        "station",
        "stationid",
        "stn",
        "site",
        "siteid",
        "stationname",
        "sitename",
        "location",
        "city",
        "gaugeid",
    ),
    "station_name": ("stationname",),
    "latitude_deg": ("latitudedeg", "latitude", "lat"),
    "longitude_deg": ("longitudedeg", "longitude", "lon"),
    "elevation_m": ("elevationm",),
    "source": ("source",),
    "visibility_method": ("visibilitymethod",),
}
# What a heading that states its unit, such as "Visibility (m)" or "Rain_mm_Tot", may call each quantity.
WORDS = {
    "duration_s": "duration",
    "temperature_c": "(?:air|outdoor|outside)?temp(?:erature)?|airt|tair",
    "dew_point_c": "dewp(?:oin)?t(?:temp(?:erature)?)?",
    "humidity_pct": "(?:rel(?:ative)?)?hum(?:idity)?|rh",
    "pressure_hpa": "(?:air|station)?press(?:ure)?|bp",
    "rain_mm_h": "(?:rain(?:fall)?|precip(?:itation)?)(?:rate|intensity)?",
    "snow_mm_h": "snow(?:rate)?",
    "precipitation_mm": "(?:total)?(?:rain(?:fall)?|precip(?:itation)?|prcp)(?:amount)?",
    "visibility_km": "vis(?:ibility)?|mor",
    "wind_m_s": "wind(?:speed)?|ws|wspeed",
}
STATISTIC = r"(?:avg|mean|smp|tot|total|sum|swvt)?"


class Headings:
    """A table's columns, sorted into times, numbers and labels."""

    def __init__(
        self, units: Mapping[str, str], options: Options, source: object, lenient: bool, first: Mapping[str, str]
    ) -> None:
        """`units` has every column, with what a row of units says of it. `first` is the first row of data."""
        if unknown := [name for name in (*options.columns, *options.units) if name not in NAMES]:
            raise InputError(f"{unknown[0]!r} is not a weather column; they are {', '.join(NAMES)}")
        self.units = {column: unit or split_name(column)[1] for column, unit in units.items()}
        self.options, self.source = options, source
        mapped = {name: self._find(column) for name, column in options.columns.items() if name != "time"}
        free = [column for column in units if column not in mapped.values()]
        found = {name: mapped.get(name) or self._by_name(name, free) for name in (*KINDS, *LABELS)}
        for name in () if lenient else (*options.columns, *options.units):
            if name != "time" and (mapped if name in mapped else found)[name] is None:
                raise self._no_column(options.columns.get(name, name))
        self.numbers = {name: column for name in KINDS if (column := found[name])}
        self.labels = {name: column for name in LABELS if (column := found[name])}
        if MEASURED.isdisjoint(self.numbers):
            raise InputError(
                f"{source} is in no known weather format and has none of our columns, such as rain_mm_h or "
                f'visibility_km. Map its own ({first_few(units)}), as in `columns["visibility_km"]="NAME"` with '
                '`units["visibility_km"]="m"`.'
            )
        self.spare_totals = []
        if {"precipitation_mm", "rain_mm_h"} <= self.numbers.keys():
            # A console's rate is that of the moment, so its totals stand unless the rate is named as ours.
            is_ours = "rain_mm_h" in mapped or name_key(self.numbers["rain_mm_h"]) == "rainmmh"
            if is_ours and "precipitation_mm" not in mapped:
                self.spare_totals = [self.numbers.pop("precipitation_mm")]
            else:
                del self.numbers["rain_mm_h"]
        self.time = self._time(first, lenient)
        self.in_utc = any(
            re.search(r"(?i)(\b|_)(utc|gmt)\)?$", f"{column} {self.units[column]}".strip()) for column in self.time
        )
        self.used = {*self.time, *self.numbers.values(), *self.labels.values(), *self.spare_totals}
        self.unread = [column for column in units if column not in self.used]

    def unit_of(self, column: str, name: str) -> str:
        """The unit that the user gives, or the one that the table states, or else ours."""
        unit = self.options.units.get(name) or _stated_unit(column, self.units[column], name)
        stated = self.units[column]
        if not unit and is_unit(stated, name):
            return stated
        if not unit and (re.search(r"[\d/]", stated) or any(is_unit(stated, other) for other in KINDS)):
            raise InputError(
                f"{self.source}: the column {column!r} is in {stated!r}, which is not a unit for {name}. "
                f'Map it to another quantity, or state its unit with `units["{name}"]="UNIT"`.'
            )
        return unit or next(iter(KINDS[name][2]))

    def _find(self, name: str) -> str | None:
        """By its whole heading, or by the part before its unit."""
        key = name_key(name)
        for matches in (
            [column for column in self.units if column == name],
            [column for column in self.units if name_key(column) == key],
            [column for column in self.units if split_name(column)[0] == key],
        ):
            if matches:
                return self._only(matches, repr(name))
        return None

    def _by_name(self, name: str, free: list[str]) -> str | None:
        for spelling in LABELS.get(name, (name,)):
            if (column := self._find(spelling)) in free:
                return column
        matches = [column for column in free if _stated_unit(column, self.units[column], name)]
        return self._only([column for column in matches if self.units[column]] or matches, name) if matches else None

    def _only(self, matches: list[str], name: str) -> str:
        if len(matches) > 1:
            raise InputError(f"{self.source}: {first_few(matches)} could each be {name}. Choose one with `columns`.")
        return matches[0]

    def _time(self, first: Mapping[str, str], lenient: bool) -> list[str]:
        """One column, a date and a time of day, or a column for each part. A mapping joins their names with +."""
        if name := self.options.columns.get("time"):
            names = [name] if self._find(name) else name.split("+")
            if not (absent := [part for part in names if not self._find(part)]):
                return [str(self._find(part)) for part in names]
            if not lenient:
                raise self._no_column(absent[0])
        parts = [next(filter(None, map(self._find, spellings)), None) for spellings in DATE_PARTS]
        date, whole = self._find("date"), next(filter(None, map(self._find, TIME_NAMES)), None)
        if whole and whole != date and len(first.get(whole, "2024-01-01 0")) >= len("2024-01-01 0"):
            return [whole]
        if date and whole and whole != date:
            return [date, whole]
        if date and parts[3] and not re.search(r"\d:\d\d(?<!00:00)", first.get(date, "")):
            return [date, *filter(None, parts[3:5])]
        if all(parts[:3]) and not date:
            clock = [whole] if whole else parts[3 : [*parts, None].index(None)]
            return [*filter(None, [*parts[:3], *clock])]
        if whole is None and DATE.match(first.get("column_1", "")):  # pandas leaves an index unnamed
            return ["column_1"]
        if whole is None:
            raise self._no_column("time")
        return [whole]

    def _no_column(self, name: str) -> InputError:
        return InputError(
            f"{self.source} has no column {name!r}; its columns are {first_few(self.units)}. Map one with `columns`."
        )


def named_quantity(heading: str, unit_below: str) -> bool:
    key, unit = split_name(heading)
    units = (unit, unit_below.strip("()[]"))
    return any(key == name_key(name) or any(_stated_unit(heading, one, name) for one in units) for name in MEASURED)


def first_few(columns: Iterable[str]) -> str:
    return ", ".join(str(name)[:40] for name in list(columns)[:30])


def _stated_unit(heading: str, unit: str, name: str) -> str | None:
    """The column's unit, if its heading names this quantity and a unit of it is in brackets, below or in the name."""
    if name not in WORDS:
        return None
    key = re.sub(r"[^a-z0-9%]", "", split_name(heading)[0])
    units = {re.sub("[^a-z0-9%]", "", known): known for known in KINDS[name][2]} if name != "duration_s" else {}
    units |= {"pct": "%"} if "%" in units else {}
    in_name = "|".join(map(re.escape, units))
    found = re.fullmatch(rf"(?:{WORDS[name]}){STATISTIC}(?:deg)?({in_name}|){STATISTIC}", key)
    if not found:
        return None
    return (unit if is_unit(unit, name) else None) if unit else units.get(found[1])
