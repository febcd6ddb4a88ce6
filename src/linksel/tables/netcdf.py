"""Opening a NetCDF file. Needs the extra `netcdf`."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from linksel._core import PathLike
from linksel.errors import InputError, import_extra

SIGNATURES = (b"\x89HDF", b"CDF\x01", b"CDF\x02")


def is_netcdf(path: PathLike) -> bool:
    if not Path(path).is_file():
        return False
    with Path(path).open("rb") as file:
        return file.read(4) in SIGNATURES


@contextmanager
def open_netcdf(path: PathLike, what: str) -> Iterator[Any]:
    """The file as an xarray `Dataset`. Values are read on demand, so damage may show at any time until it is closed."""
    xarray = import_extra("xarray", "netcdf")
    try:
        with xarray.open_dataset(path) as data:
            yield data
    except InputError:
        raise
    except (OSError, ValueError, KeyError, RuntimeError) as error:
        raise InputError(f"{path} cannot be read as {what}: {error}") from error
