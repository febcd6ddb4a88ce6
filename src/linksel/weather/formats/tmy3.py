"""Typical meteorological years of the US National Renewable Energy Laboratory, version 3."""

import numpy as np

from linksel.errors import InputError
from linksel.tables import Sheet
from linksel.weather.fields import digits, extract
from linksel.weather.formats.layout import Layout
from linksel.weather.formats.typical_year import one_year, site
from linksel.weather.quantities import TYPICAL_YEAR
from linksel.weather.reports import LeftOut, Options, Reports, leave_out

LAYOUT = Layout(
    header=("Dry-bulb", "Date", "Time", "RHum"),
    columns={
        "Dry-bulb": ("temperature_c", "C"),
        "RHum": ("humidity_pct", "%"),
        "Pressure": ("pressure_hpa", "mbar"),
        "Wspd": ("wind_m_s", "m/s"),
        "Hvis": ("visibility_km", "m"),
    },
    others=("Date", "Time", "Lprecip depth"),
    missing=("-9900",),
)
RAIN_NOTE = "TMY3's precipitation column is ignored: its unit is not the one stated, and whole months of it read 0."
recognise = LAYOUT.recognise


def read(sheet: Sheet, options: Options) -> Reports:
    cells = LAYOUT.cells(sheet, options)
    above = [row for row in range(cells.header_row) if sum(map(bool, sheet.head[row])) >= 7]
    if not above:
        raise InputError(f"{sheet} lacks the line above the header that gives a TMY3 file's site and time zone")
    offset_h, place = site(sheet, above[-1], (3, 4, 5, 6))
    dates = cells.text("Date").str.replace(r"^(\d{4})-(\d\d)-(\d\d).*", r"\2/\3/\1", regex=True)
    month, day = map(digits, extract(dates, r"^(?P<month>\d\d?)/(?P<day>\d\d?)/\d+$").values())
    hour = digits(extract(cells.text("Time"), r"^(?P<hour>\d\d?):00(?::00)?$")["hour"])
    # Midnight as 00:00 belongs to the next date, unless a spreadsheet rewrote 24:00 and left the date alone.
    moved = (hour == 0) & (day != np.roll(day, 1))
    month, day = np.where(moved, np.roll(month, 1), month), np.where(moved, np.roll(day, 1), day)
    time = one_year(month, day, (np.where(hour == 0, 24, hour) - 1) * 60, offset_h, sheet, cells.frame.index)
    left_out: LeftOut = {}
    leave_out(left_out, cells.number("Lprecip depth"), "the column, as it is written, cannot be trusted")
    return Reports(
        time,
        LAYOUT.values(cells),
        station=sheet.head[above[-1]][0],
        **place,
        source=TYPICAL_YEAR,
        notes=[RAIN_NOTE],
        left_out=left_out,
    )
