"""Heights from elevation files: SRTM tiles and GeoTIFF, in any projection."""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import groupby
from os import PathLike as OsPath
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from linksel._core import FloatArray, PathLike
from linksel.errors import InputError, import_extra
from linksel.propagation import maps
from linksel.quantities import QUANTITY
from linksel.tables import name_key
from linksel.terrain.profile import STEP_M

TerrainLike: TypeAlias = PathLike | Sequence[PathLike]
NO_CLUTTER = "Elevation files lack most trees and buildings, so survey a path before you build."
SAMPLES_A_STRETCH = 65
"""A stretch of a path is so short that it is straight in any projection."""
_ALONG = np.linspace(0, 1, SAMPLES_A_STRETCH)
MAX_CELLS_READ = 16_000_000
LEAST_STEP_M = 0.1
COARSE_M = 100.0
CLIFF_M = 50.0
"""Land this high, beside a height of zero or on the ITU's map, shows that the zero is not the sea."""
_METRES = dict.fromkeys(["m", "metre", "meter", "metres", "meters"], 1.0)
_METRES |= dict.fromkeys(["ft", "foot", "feet", "ussurveyfoot", "usfoot", "footus", "ftus", "usft"], 0.3048)


class Elevation:
    """Some files as one surface. Where they overlap, the finest counts, and of equally fine ones the highest."""

    def __init__(self, terrain: TerrainLike) -> None:
        paths = [terrain] if isinstance(terrain, str | OsPath) else list(terrain)
        self._files = sorted((_File(Path(path)) for path in paths), key=lambda file: file.coarseness)
        self.step_m = max(min(STEP_M, *(file.cell_m / 4 for file in self._files)), LEAST_STEP_M)
        self.notes = [NO_CLUTTER]
        if (cell_m := max(file.cell_m for file in self._files)) > COARSE_M:
            self.notes.append(f"An elevation file has cells of {cell_m:,.0f} m, which smooth the crests away.")

    def along(self, longitude_deg: FloatArray, latitude_deg: FloatArray) -> FloatArray:
        """The heights along stretches whose two ends are given in rows; NaN in a void and off the map."""
        ground_m = np.full((len(latitude_deg), SAMPLES_A_STRETCH), np.nan)
        for _, files in groupby(self._files, lambda file: file.coarseness):
            own_m = np.full(ground_m.shape, np.nan)
            for file in files:
                for rows, heights_m in file.along(longitude_deg, latitude_deg):
                    own_m[rows] = np.fmax(own_m[rows], heights_m)
            ground_m = np.where(np.isnan(ground_m), own_m, ground_m)
        return ground_m


class _File:
    def __init__(self, path: Path) -> None:
        from pyproj import CRS, Geod, Transformer

        self._path = path
        with self._opened() as raster:
            if not raster.crs or raster.transform.is_identity:
                raise InputError(f"{path} does not say where it lies; save it as a GeoTIFF with its projection")
            if raster.count != 1 or raster.dtypes[0] == "uint8":
                raise InputError(f"{path} is a picture, not a map of heights, which has one band of 16 bits or more")
            crs, self._size = CRS(raster.crs.to_wkt(version="WKT2_2019")), np.array([raster.width, raster.height])
            if not (crs.is_geographic or crs.is_projected):
                raise InputError(f"{path} is on a local grid; save it as a GeoTIFF in a map projection")
            unit_m = self._unit_m(raster.units[0], crs)
            self._scale, self._offset_m = raster.scales[0] * unit_m, raster.offsets[0] * unit_m
            self._grid = grid = np.reshape(raster.transform[:6], (2, 3))
        self._to_cells, self._corner = np.linalg.inv(grid[:, :2]), grid[:, 2]
        self._project = Transformer.from_crs("EPSG:4326", crs.to_2d(), always_xy=True).transform
        x, y = (grid[:, :2] @ (self._size / 2 + [[0, 0], [1, 0], [0, 1]]).T) + self._corner[:, None]
        self._middle_deg = x[0] if crs.is_geographic else None
        east, north = self._project(x, y, direction="INVERSE")
        sides_m = Geod(ellps="WGS84").inv(east[[0, 0]], north[[0, 0]], east[1:], north[1:])[2]
        if not np.all(sides_m > 0):
            raise InputError(f"{path} lies outside the projection that it states")
        self.cell_m, self.coarseness = float(sides_m.min()), round(2 * float(np.log2(sides_m[1])))

    def along(self, longitude_deg: FloatArray, latitude_deg: FloatArray) -> Iterator[tuple[np.ndarray, FloatArray]]:
        """The stretches that touch the file, with their heights, read a window at a time."""
        x, y = self._project(longitude_deg, latitude_deg)
        if self._middle_deg is not None:  # a file may count longitude from 0 to 360
            x = (x - self._middle_deg + 180) % 360 + self._middle_deg - 180
        with np.errstate(invalid="ignore"):
            ends = (np.stack([x, y], axis=-1) - self._corner) @ self._to_cells.T
            low, high = ends.min(axis=1), ends.max(axis=1)
            # A stretch across the seam of a projection would seem to cross the whole map.
            touches = ((high >= 0) & (low <= self._size) & (high - low < 4 * SAMPLES_A_STRETCH)).all(axis=1)
        waiting = [np.flatnonzero(touches)] if touches.any() else []
        while waiting:
            rows = waiting.pop()
            first = np.maximum(low[rows].min(axis=0) - 2, 0).astype(int)
            last = np.minimum(high[rows].max(axis=0) + 3, self._size).astype(int)
            if np.prod(last - first) > MAX_CELLS_READ:
                waiting += np.array_split(rows[np.argsort(low[rows, np.argmax(last - first)])], 2)
            else:
                yield rows, self._interpolated(ends[rows], first, last)

    def _interpolated(self, ends: FloatArray, first: np.ndarray, last: np.ndarray) -> FloatArray:
        from scipy.ndimage import map_coordinates

        x, y = (ends[:, :1, axis] + np.diff(ends[..., axis]) * _ALONG for axis in (0, 1))
        cells = [y - (first[1] + 0.5), x - (first[0] + 0.5)]  # a cell's height is that of its middle
        heights_m = map_coordinates(self._window_m(first, last), cells, float, order=1, mode="nearest")
        return np.where((x >= 0) & (y >= 0) & (x <= self._size[0]) & (y <= self._size[1]), heights_m, np.nan)

    def _window_m(self, first: np.ndarray, last: np.ndarray) -> np.ndarray:
        """A void is what the file marks as one, an impossible height, or the zeros that fill an unmarked one."""
        from scipy.ndimage import binary_dilation

        with self._opened() as raster:
            stored = raster.read(1, window=((first[1], last[1]), (first[0], last[0])), masked=True)
            marks_voids = raster.nodata is not None
        with np.errstate(over="ignore"):
            heights_m = stored.astype(np.float32).filled(np.nan) * self._scale + self._offset_m
        heights_m[(heights_m < QUANTITY["height_m"].low) | (heights_m > QUANTITY["height_m"].high)] = np.nan
        if not marks_voids and (is_zero := heights_m == 0).any():
            x, y = self._grid @ [*(first + last) / 2, 1]
            east, north = self._project(x, y, direction="INVERSE")
            is_inland = maps.has_maps() and maps.lowest_ground_m(north, (east + 180) % 360 - 180) > CLIFF_M
            if is_inland or (heights_m[binary_dilation(is_zero)] > CLIFF_M).any():
                heights_m[is_zero] = np.nan
        return heights_m

    def _unit_m(self, stated: str | None, crs: Any) -> float:
        """Of the heights. A grid in feet is as likely to hold feet as metres, so it has to say which."""
        if stated and name_key(stated) in _METRES:
            return _METRES[name_key(stated)]
        if not stated and crs.axis_info[-1].direction == "up":
            return crs.axis_info[-1].unit_conversion_factor
        if not stated and (crs.is_geographic or crs.axis_info[0].unit_conversion_factor == 1):
            return 1.0
        cause = f"its heights in {stated!r}" if stated else "a grid in feet, and no unit for its heights"
        raise InputError(f"{self._path} has {cause}. State m or ft, as with: gdal_edit -units ft FILE")

    @contextmanager
    def _opened(self) -> Iterator[Any]:
        """Only these two formats, since others can name further files and addresses."""
        rasterio = import_extra("rasterio", "terrain")
        if not self._path.is_file():
            raise InputError(f"{self._path} is not a file")
        driver = "SRTMHGT" if ".hgt" in self._path.name.lower() and "tif" not in self._path.suffix.lower() else "GTiff"
        try:
            with (
                warnings.catch_warnings(action="ignore", category=rasterio.errors.NotGeoreferencedWarning),
                rasterio.Env(GTIFF_REPORT_COMPD_CS=True),
                rasterio.open(self._path.resolve(), driver=driver) as raster,
            ):
                yield raster
        except rasterio.errors.RasterioError as error:
            raise InputError(
                f"{self._path} is neither a whole GeoTIFF nor a whole SRTM tile under its own name, such as N44W072.hgt"
            ) from error
