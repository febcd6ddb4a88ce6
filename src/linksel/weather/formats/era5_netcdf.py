"""ERA5 and ERA5-Land as NetCDF, which hold the columns of their CSV form."""

from math import prod

from linksel._core import PathLike
from linksel.errors import InputError
from linksel.tables import Source, limits, open_netcdf
from linksel.weather.formats.layouts import ERA5
from linksel.weather.gathering import MAX_ROWS


def as_table(path: PathLike) -> Source:
    """A row for each time and point of the grid."""
    with open_netcdf(path, "weather") as data:
        if not (names := [name for name in ERA5.columns if name in data]):
            raise InputError(f"{path} has none of ERA5's variables, such as t2m or tp; save other weather as a table")
        limits.require_at_most(prod(data[names].sizes.values()), MAX_ROWS, "rows of weather", path)
        return Source(str(path), data[names].to_dataframe().reset_index().to_parquet())
