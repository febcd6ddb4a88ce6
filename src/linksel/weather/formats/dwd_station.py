"""The file in a DWD archive that gives the station's name and places, and no weather."""

from dataclasses import replace

import numpy as np

from linksel.tables import Sheet
from linksel.weather.fields import row_naming
from linksel.weather.formats.layout import Layout
from linksel.weather.reports import Options, Reports

LAYOUT = Layout(
    header=("Stationshoehe", "Stations_id", "Geogr.Breite", "Geogr.Laenge"),
    station="Stations_id",
    place=("Stationsname", "Geogr.Breite", "Geogr.Laenge", "Stationshoehe"),
)


def recognise(sheet: Sheet) -> bool:
    return LAYOUT.recognise(sheet) and row_naming(sheet, "Geraetetyp Name") is None


def read(sheet: Sheet, options: Options) -> Reports:
    cells = LAYOUT.cells(sheet, options)
    place = LAYOUT.place_in(replace(cells, frame=cells.frame.iloc[-1:]))  # where it stands now
    return Reports(np.empty(0, np.int64), {}, station=cells.station, **place)
