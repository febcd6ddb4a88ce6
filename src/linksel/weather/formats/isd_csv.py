"""NOAA's Integrated Surface Database, in its CSV form (Global Hourly)."""

from dataclasses import replace

from linksel.tables import Sheet
from linksel.weather.fields import read_times
from linksel.weather.formats.isd import GROUPS, decode
from linksel.weather.formats.layout import Layout
from linksel.weather.reports import Options, Reports

ADDITIONAL = ["AA1", "AA2", "AA3", "AA4", "AU1", "AU2", "AW1", "AW2", "AW3", "MA1", "MW1", "MW2", "MW3"]
LAYOUT = Layout(
    header=("REPORT_TYPE", "DATE", "TMP"),
    others=("REPORT_TYPE", "DATE", "REM", *GROUPS, *ADDITIONAL),
    noise=r"^[-+]?999+([.,]9*0*)?$",
    station="STATION",
    place=("NAME", "LATITUDE", "LONGITUDE", "ELEVATION"),
)
recognise = LAYOUT.recognise


def read(sheet: Sheet, options: Options) -> Reports:
    cells = LAYOUT.cells(sheet, options)
    time = read_times(cells.text("DATE"), Options(date_order=options.date_order), sheet, [], default_offset_h=0)
    additional = cells.text("additional")
    for name in filter(cells.__contains__, ADDITIONAL):
        additional = additional + f" {name}" + cells.text(name)
    groups = {name: cells.text(name).str.replace(",", "") for name in (*GROUPS, "REM")}
    reports = decode(time, cells.text("REPORT_TYPE"), groups, additional.str.replace(",", ""))
    return replace(reports, station=cells.station, **LAYOUT.place_in(cells))
