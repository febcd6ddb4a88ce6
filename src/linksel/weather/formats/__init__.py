"""The known formats. Each is a `Layout` or a module, with `recognise(sheet)` and `read(sheet, options) -> Reports`.

A file that none of them recognises is read as a user's own table.
"""

from typing import Any

from linksel.weather.formats import (
    davis,
    dwd_station,
    eccc,
    epw,
    ghcnh,
    iem,
    isd,
    isd_csv,
    knmi,
    layouts,
    lcd,
    metar,
    midas,
    nsrdb,
    open_meteo,
    rain_gauge,
    tmy3,
)

FORMATS: dict[str, Any] = {
    "epw": epw,
    "tmy3": tmy3,
    "nsrdb": nsrdb,
    "iem": iem,
    "iem-1min": layouts.IEM_ONE_MINUTE,
    "knmi": knmi,
    "ghcnh": ghcnh,
    "lcd": lcd,
    "isd-csv": isd_csv,
    "isd": isd,
    "open-meteo": open_meteo,
    "eccc": eccc,
    "dwd": layouts.DWD,
    "dwd-station": dwd_station,
    "midas": midas,
    "meteostat": layouts.METEOSTAT,
    "era5": layouts.ERA5,
    "davis": davis,
    "metar": metar,
    "rain-5min": rain_gauge,
}
