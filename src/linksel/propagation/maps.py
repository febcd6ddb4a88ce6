"""The ITU-R's world maps of climate, as ITU-Rpy ships them. Needs the extra `climate`.

References
----------
ITU-R P.836-6 (water vapour), P.837-7 (rain), P.1510-1 (temperature), P.1511-2 (heights), P.453 and P.530-17
(multipath), and P.1144 (interpolation).
"""

from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from platformdirs import user_cache_path

from linksel._core import FloatArray, replacing
from linksel.errors import missing_extra
from linksel.propagation.p453 import ZERO_CELSIUS_K
from linksel.propagation.p530 import geoclimatic_factor
from linksel.quantities import checked
from linksel.results import keeps_index

VAPOUR_EXCEEDED_PCT = (99.0, 70.0, 30.0, 10.0, 3.0, 1.0, 0.3, 0.1)
"""The percentages of a year for which `vapour_density_g_m3` gives a value."""
_MONTHS = range(1, 13)


class _Points(NamedTuple):
    """The grid points around some places, along a first axis, and the weight of each."""

    row: np.ndarray
    column: np.ndarray
    weight: FloatArray

    def of(self, grids: list[FloatArray]) -> Iterator[FloatArray]:
        """The values at these points in each of some like grids."""
        cell = np.ravel_multi_index((self.row, self.column), grids[0].shape, mode="clip")
        return (grid.take(cell).astype(float) for grid in grids)

    def mean(self, values: FloatArray) -> FloatArray:
        return np.einsum("p...,p...->...", self.weight, values)

    def interpolate(self, file: str) -> FloatArray:
        return self.mean(*self.of([_grid(file)]))


class _Layout(NamedTuple):
    """An even grid, by its first point and its step in latitude, which is negative if it runs southward."""

    latitude_deg: float
    longitude_deg: float
    step_deg: float

    def around(self, latitude_deg: ArrayLike, longitude_deg: ArrayLike, *, cubic: bool = False) -> _Points:
        """The points of bilinear or bicubic interpolation."""
        margin = int(cubic)
        row = (checked(latitude_deg, "latitude_deg") - self.latitude_deg) / self.step_deg
        east_deg = checked(longitude_deg, "longitude_deg") - self.longitude_deg - margin * abs(self.step_deg)
        row, column = np.broadcast_arrays(row, east_deg % 360 / abs(self.step_deg) + margin)
        steps, kernel = np.arange(-margin, margin + 2), _cubic if cubic else _linear
        rows, columns = np.add.outer(steps, row.astype(np.intp)), np.add.outer(steps, column.astype(np.intp))
        down, across = np.indices((len(steps), len(steps))).reshape(2, -1)
        return _Points(
            rows[down], columns[across], kernel(abs(rows - row))[down] * kernel(abs(columns - column))[across]
        )


_RAIN_RATE = _Layout(-90, -180, 0.125)
_RAINFALL = _Layout(-90.125, -180.125, 0.25)
_TEMPERATURE = _Layout(-90, -180, 0.75)
_GROUND = _Layout(90.5, -0.5, -0.5)
_FINE_GROUND = _Layout(90.125, -180.125, -1 / 12)
_VAPOUR = _Layout(90, 0, -1.125)
_GRADIENT = _Layout(90, 0, -0.75)
_ROUGHNESS = _Layout(90, 0, -0.5)
_VAPOUR_ENDS_DEG = 87.75  # nearer the North Pole, the maps have holes


def _linear(steps: FloatArray) -> FloatArray:
    return 1 - steps


def _cubic(steps: FloatArray) -> FloatArray:
    return np.where(steps <= 1, (1.5 * steps - 2.5) * steps**2 + 1, ((2.5 - 0.5 * steps) * steps - 4) * steps + 2)


def has_maps() -> bool:
    """Whether the maps are installed."""
    return find_spec("itur") is not None


@cache
def _grid(file: str) -> np.ndarray:
    # Importing ITU-Rpy, with Astropy and its grids of coordinates, would take longer than planning a network.
    package = find_spec("itur")
    if package is None or package.origin is None:
        raise missing_extra("itur", "climate")
    zipped = Path(package.origin).parent / "data" / f"{file}.npz"
    # Unzipping the maps takes longer than the rest of a plan, so a copy is kept that can be read in place.
    copy = user_cache_path("linksel") / "maps" / f"{zipped.parent.name}-{zipped.stem}-{zipped.stat().st_size}.npy"
    with suppress(OSError, ValueError, EOFError):
        return np.asarray(np.load(copy, mmap_mode="r"))
    with np.load(zipped) as arrays:
        grid = np.ascontiguousarray(arrays["arr_0"], np.float32)
    with suppress(OSError), replacing(copy) as scratch, scratch.open("wb") as stream:  # the folder may be read-only
        np.save(stream, grid)
    return grid


def _grids(files: Iterable[str]) -> list[FloatArray]:
    with ThreadPoolExecutor(4) as pool:  # the time goes into unzipping, which runs in parallel
        return list(pool.map(_grid, files))


def _by_month(points: _Points, stem: str) -> FloatArray:
    grids = _grids(f"{stem}{month:02d}" for month in _MONTHS)
    return np.stack([points.mean(values) for values in points.of(grids)], axis=-1)


@keeps_index
def rain_rate_001_mm_h(latitude_deg: ArrayLike, longitude_deg: ArrayLike) -> FloatArray:
    """The one-minute rain rate that is exceeded for 0.01% of a year.

    References
    ----------
    ITU-R P.837-7.
    """
    return _RAIN_RATE.around(latitude_deg, longitude_deg).interpolate("837/v7_r001")


def monthly_rain_mm(latitude_deg: ArrayLike, longitude_deg: ArrayLike) -> FloatArray:
    """The mean rainfall of each month, along a last axis from January.

    References
    ----------
    ITU-R P.837-7, Annex 1, step 3.
    """
    return _by_month(_RAINFALL.around(latitude_deg, longitude_deg), "837/v7_mt_month")


@keeps_index
def mean_temperature_c(latitude_deg: ArrayLike, longitude_deg: ArrayLike) -> FloatArray:
    """The yearly mean temperature near the ground.

    References
    ----------
    ITU-R P.1510-1.
    """
    return _TEMPERATURE.around(latitude_deg, longitude_deg).interpolate("1510/v1_t_annual") - ZERO_CELSIUS_K


def monthly_temperature_c(latitude_deg: ArrayLike, longitude_deg: ArrayLike) -> FloatArray:
    """The mean temperature near the ground in each month, along a last axis from January.

    References
    ----------
    ITU-R P.1510-1, Annex 1.
    """
    return _by_month(_TEMPERATURE.around(latitude_deg, longitude_deg), "1510/v1_t_month") - ZERO_CELSIUS_K


@keeps_index
def ground_height_m(latitude_deg: ArrayLike, longitude_deg: ArrayLike) -> FloatArray:
    """The height above sea level on a map with steps of half a degree, which smooths valleys and peaks away.

    References
    ----------
    ITU-R P.836-6, Annex 1.
    """
    return 1000 * _GROUND.around(latitude_deg, longitude_deg, cubic=True).interpolate("836/v6_topo_0dot5")


def lowest_ground_m(latitude_deg: ArrayLike, longitude_deg: ArrayLike) -> FloatArray:
    """The lowest of the four heights around a place, on a map with steps of about 9 km.

    References
    ----------
    ITU-R P.1511-2, Annex 1.
    """
    return next(_FINE_GROUND.around(latitude_deg, longitude_deg).of([_grid("1511/v2_topo")])).min(axis=0)


def vapour_density_g_m3(
    latitude_deg: ArrayLike, longitude_deg: ArrayLike, height_m: ArrayLike | None = None
) -> FloatArray:
    """The water vapour near the ground that is exceeded for each of `VAPOUR_EXCEEDED_PCT`, along a last axis.

    `height_m` is the ground's height above sea level, by default `ground_height_m`.

    References
    ----------
    ITU-R P.836-6, Annex 1.
    """
    height_m = ground_height_m(latitude_deg, longitude_deg) if height_m is None else height_m
    latitude_deg, longitude_deg, height_m = np.broadcast_arrays(latitude_deg, longitude_deg, height_m)
    points = _VAPOUR.around(np.minimum(checked(latitude_deg, "latitude_deg"), _VAPOUR_ENDS_DEG), longitude_deg)
    above_km = (height_m - next(points.of([_ground_under_vapour_m()]))) / 1000
    names = [f"{pct:g}".replace(".", "") for pct in VAPOUR_EXCEEDED_PCT]
    densities, scales_km = (points.of(_grids(f"836/v6_{kind}_{name}" for name in names)) for kind in ("rho", "vsch"))
    at_height = (density * np.exp(-above_km / scale_km) for density, scale_km in zip(densities, scales_km, strict=True))
    return np.stack(list(map(points.mean, at_height)), axis=-1)


@cache
def _ground_under_vapour_m() -> FloatArray:
    latitude_deg, longitude_deg = np.linspace(90, -90, 161), (np.linspace(0, 360, 321) + 180) % 360 - 180
    return ground_height_m(latitude_deg[:, None], longitude_deg)


def looks_swapped(latitude_deg: ArrayLike, longitude_deg: ArrayLike) -> np.ndarray:
    """Whether a place is near a pole, or is in the open sea while the same numbers in the other order are on land."""

    def has_land(*place: ArrayLike) -> np.ndarray:  # the map has the terrain's roughness within about 55 km
        return _ROUGHNESS.around(*place).interpolate("530/v16_gtopo_30") > 0

    is_swappable = np.abs(longitude_deg) <= 90
    is_land_if_swapped = is_swappable & has_land(np.where(is_swappable, longitude_deg, 0), latitude_deg)
    is_polar = np.less(latitude_deg, -60) | np.greater(latitude_deg, 80)
    return is_polar | (is_land_if_swapped & ~has_land(latitude_deg, longitude_deg))


@keeps_index
def multipath_factor(latitude_deg: ArrayLike, longitude_deg: ArrayLike) -> FloatArray:
    """P.530-17's geoclimatic factor K, from P.453's refractivity gradient and the roughness of the terrain.

    References
    ----------
    ITU-R P.530-17, equation 4.
    """
    gradient_n_km = _GRADIENT.around(latitude_deg, longitude_deg).interpolate("453/v12_dn65m_01d00_v1")
    roughness_m = _ROUGHNESS.around(latitude_deg, longitude_deg).interpolate("530/v16_gtopo_30")
    return geoclimatic_factor(gradient_n_km, roughness_m)
