"""Logs of commercial microwave links in NetCDF, by the OpenSense convention. Needs the extra `netcdf`."""

from pathlib import Path
from typing import Any

import pandas as pd

from linksel.errors import InputError
from linksel.site import geodesic
from linksel.tables import open_netcdf

VARIABLES = ("rsl", "tsl", "rsl_min", "rsl_max", "tsl_min", "tsl_max")
_ENDS = (
    ("site_0_lat", "site_0_lon", "site_1_lat", "site_1_lon"),
    ("site_a_latitude", "site_a_longitude", "site_b_latitude", "site_b_longitude"),
)


def read_netcdf(path: Path, cml: str | None, sublink: str | None, max_rows: int) -> tuple[pd.DataFrame, float | None]:
    """One hop as a table with a column for each direction and quantity, and the hop's length in metres."""
    with open_netcdf(path, "an OpenSense log") as whole:
        if not (names := [name for name in VARIABLES if name in whole]) or "time" not in whole.dims:
            raise InputError(f"{path} is no log by the OpenSense convention: it needs rsl or rsl_min over time")
        if whole.sizes["time"] > max_rows:
            raise InputError(f"{path} is over the limit of {max_rows:,} times; split it")
        hop = _one(whole, "cml_id", cml, "`cml`", path)
        direction = next((name for name in ("sublink_id", "channel_id") if name in hop.coords), None)
        if direction and (sublink or direction not in hop.dims):
            hop = _one(hop, direction, sublink, "`sublink`", path).expand_dims(direction)
        parts = {str(each): hop.sel({direction: each}) for each in hop[direction].values} if direction else {"": hop}
        columns = {f"{link} {name}".strip(): part[name].values for link, part in parts.items() for name in names}
        return pd.DataFrame({"time": pd.DatetimeIndex(hop["time"].values, tz="UTC"), **columns}), _length_m(hop)


def _one(data: Any, dimension: str, wanted: str | None, argument: str, path: Path) -> Any:
    if dimension not in data.dims:
        return data
    names = [str(name) for name in data[dimension].values]
    if wanted is None and len(names) == 1:
        return data.isel({dimension: 0})
    if str(wanted) not in names:
        some = ", ".join(names[:12]) + (", …" if len(names) > 12 else "")
        raise InputError(
            f"{path} has {len(names):,} values of {dimension} ({some}). Choose one of them with {argument}."
        )
    return data.isel({dimension: names.index(str(wanted))})


def _length_m(hop: Any) -> float | None:
    """The convention has metres, but older files have kilometres and no unit. The coordinates tell which."""
    ends = next((names for names in _ENDS if all(name in hop.variables for name in names)), None)
    if "length" not in hop.variables:
        return ends and float(geodesic(*(float(hop[name]) for name in ends))[0])
    length, unit = float(hop["length"]), hop["length"].attrs.get("units")
    if unit not in ("m", "km") and ends:
        unit = "km" if geodesic(*(float(hop[name]) for name in ends))[0] > 30 * length else "m"
    return {"m": length, "km": 1000 * length}.get(unit)
