"""The clearance of many hops on one tile, beside rasterio's `sample` hop by hop."""

import tempfile
from pathlib import Path

import numpy as np
from scipy.ndimage import gaussian_filter

from benchmarks.harness import Race
from linksel.terrain import Elevation, over_terrain

HOPS = 10_000
PEER_STEP_M = 45
"""Half a cell. linksel samples every 5 m."""


def races(peer_hops=HOPS):
    import rasterio
    from pyproj import Geod

    rng, earth, tile = np.random.default_rng(7), Geod(ellps="WGS84"), Path(tempfile.mkdtemp(), "N44W072.hgt")
    (600 + 6000 * gaussian_filter(rng.normal(size=(1201, 1201)), 12)).astype(">i2").tofile(tile)
    lat, lon = rng.uniform(44.2, 44.8, HOPS), rng.uniform(-71.7, -71.3, HOPS)
    length_m = rng.uniform(1000, 20_000, HOPS)
    far_lon, far_lat, _ = earth.fwd(lon, lat, rng.uniform(0, 360, HOPS), length_m)
    antennas = np.full((2, HOPS), np.nan), np.full((2, HOPS), 30.0), np.full(HOPS, 18.0)

    def ours():
        return over_terrain(Elevation(tile), np.array([lat, lon, far_lat, far_lon]), *antennas)[0]

    def hop_by_hop():
        """The least height of the line of sight above the ground."""
        least_m = []
        with rasterio.open(tile) as raster:
            for *ends, apart_m in list(zip(lon, lat, far_lon, far_lat, length_m, strict=True))[:peer_hops]:
                points = earth.npts(*ends, int(apart_m / PEER_STEP_M), initial_idx=0, terminus_idx=0)
                ground_m, along = np.concatenate(list(raster.sample(points))), np.linspace(0, 1, len(points))
                line_m = 30 + ground_m[0] + (ground_m[-1] - ground_m[0]) * along
                least_m.append((line_m - ground_m - apart_m**2 * along * (1 - along) / (8 / 3 * 6_371_000)).min())
        return np.array(least_m)

    def agree(sight, least_m):
        is_decided = np.abs(least_m) > 15  # the nearest cell's height is some metres off
        return np.array_equal(sight.is_blocked[: len(least_m)][is_decided], least_m[is_decided] < 0)

    job = "The clearance of 10,000 hops on one tile"
    yield Race(job, ours, {"rasterio": hop_by_hop}, agree, 10, rounds=1, memory=False)
