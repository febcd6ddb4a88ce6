"""Exports of Davis WeatherLink, in aligned columns or with tabs. Each heading takes two lines, and states no unit."""

import re
from dataclasses import replace

from linksel.errors import InputError
from linksel.tables import Sheet, Source
from linksel.weather.formats import table
from linksel.weather.reports import Options, Reports

COLUMNS = {
    "precipitation_mm": "Rain",
    "temperature_c": "Temp Out",
    "humidity_pct": "Out Hum",
    "wind_m_s": "Wind Speed",
    "sea_level_hpa": "Bar",
}
MISSING = ("---", "------")


def recognise(sheet: Sheet) -> bool:
    return _header_row(sheet) is not None


def read(sheet: Sheet, options: Options) -> Reports:
    """The console's owner chooses the units, so a column is read only if the user states its unit."""
    row = _header_row(sheet) or 1
    headings = _headings(sheet, row)
    present = {name: heading for name, heading in COLUMNS.items() if heading in headings}
    if "precipitation_mm" in present and "precipitation_mm" not in options.units:
        raise InputError(
            f'{sheet} is from Davis WeatherLink, which states no units. Give `units["precipitation_mm"]="mm"` or "in", '
            f"and likewise the unit of each other quantity to read: {', '.join(_with_units(present)[1:]) or 'none'}."
        )
    columns = {name: heading for name, heading in present.items() if name in (*options.units, "humidity_pct")}
    options = replace(
        options,
        columns={"time": "Date+Time", **columns, **options.columns},
        missing=(*options.missing, *MISSING),
        rain_totals=options.rain_totals or "interval",
    )
    return replace(table.read(_as_table(sheet, row, headings), options, lenient=False), looks_back=True)


def _with_units(names: dict[str, str]) -> list[str]:
    return [name for name in names if name != "humidity_pct"]


def _header_row(sheet: Sheet) -> int | None:
    """The lower line of the headings, where Out, of Temp Out, follows the time."""
    rows = enumerate(sheet.lines[1:10], 1)
    return next((row for row, line in rows if re.match(r"\s*Date[\s,;]+Time[\s,;]+Out[\s,;]", line)), None)


def _is_aligned(sheet: Sheet, row: int) -> bool:
    return len(sheet.head[row]) == 1


def _headings(sheet: Sheet, row: int) -> list[str]:
    """In aligned columns, a word of the upper line belongs to the word below whose middle is nearest."""
    if not _is_aligned(sheet, row):
        above = [*sheet.head[row - 1], *[""] * len(sheet.head[row])]
        return [f"{upper} {lower}".strip() for upper, lower in zip(above, sheet.head[row], strict=False)]
    upper, lower = (list(re.finditer(r"\S+", line)) for line in sheet.lines[row - 1 : row + 1])
    words: list[list[str]] = [[] for _ in lower]
    for word in upper:
        distances = [abs(sum(word.span()) - sum(below.span())) for below in lower]
        words[distances.index(min(distances))].append(word[0])
    return [" ".join([*above, below[0]]) for above, below in zip(words, lower, strict=True)]


def _as_table(sheet: Sheet, row: int, headings: list[str]) -> Sheet:
    """The same lines under a header of one line, with times such as 1:30p as 1:30 PM."""
    lines = sheet.text_lines().loc[row + 2 :]
    lines = lines[~lines.str.fullmatch("-+")]
    separator = sheet.separator
    if _is_aligned(sheet, row):
        lines, separator = lines.str.replace(r"(:\d\d) ([ap])\b", r"\1\2", regex=True), "\t"
        lines = lines.str.replace(r"\s+", separator, regex=True)
    for letter, half in (("a", "AM"), ("p", "PM")):
        lines = lines.str.replace(rf"(:\d\d) ?{letter}\b", rf"\1 {half}", regex=True)
    below = lines.reindex(range(2, max(lines.index, default=1) + 1), fill_value="")
    return Sheet(Source(str(sheet), "\n".join([separator.join(headings), *below]).encode("utf-8-sig")))
