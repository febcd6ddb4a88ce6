"""The lines of sight of hops: over elevation files, over a profile, or over a smooth Earth.

Each function takes arrays over hops. `heights_m` are above the sea and `masts_m` above the ground; both are shaped
(2, hops), and NaN where they are not stated.
"""

from collections.abc import Sequence

import numpy as np

from linksel._core import FloatArray
from linksel.propagation import earth_bulge_m, fresnel_radius_m, maps
from linksel.quantities import QUANTITY
from linksel.terrain.clearance import LOW_K_FACTOR, Sight, sight_over
from linksel.terrain.elevation import SAMPLES_A_STRETCH, Elevation
from linksel.terrain.profile import Profile

STRETCHES_AT_ONCE = 4000
SMOOTH_SAMPLES = 65


def over_terrain(
    elevation: Elevation, ends: FloatArray, heights_m: FloatArray, masts_m: FloatArray, frequency_ghz: FloatArray
) -> tuple[Sight, Profile]:
    """Along geodesics between `ends`, whose rows are lat_a, lon_a, lat_b and lon_b. With the last one's profile."""
    from pyproj import Geod

    earth, (lat_a, lon_a, lat_b, lon_b) = Geod(ellps="WGS84"), ends
    azimuth_deg, _, distance_m = earth.inv(lon_a, lat_a, lon_b, lat_b)
    stretches = np.ceil(distance_m / elevation.step_m / (SAMPLES_A_STRETCH - 1)).astype(int)
    batch, sights = np.cumsum(stretches) // STRETCHES_AT_ONCE, []
    for hops in np.split(np.arange(len(batch)), np.flatnonzero(np.diff(batch)) + 1):
        rows = stretches[hops]
        hop, firsts = np.repeat(hops, rows), np.cumsum(rows) - rows
        number = np.arange(len(hop)) - np.repeat(firsts, rows)
        along = (number[:, None] + np.linspace(0, 1, SAMPLES_A_STRETCH)) / stretches[hop, None]
        both = np.stack([hop, hop], axis=1)
        knots = earth.fwd(lon_a[both], lat_a[both], azimuth_deg[both], along[:, [0, -1]] * distance_m[both])
        ground_m = elevation.along(*knots[:2])
        grounds_m = np.array([ground_m[firsts, 0], ground_m[firsts + rows - 1, -1]])
        own_m = _above_sea_m(grounds_m, heights_m[:, hops], masts_m[:, hops])
        sights.append(sight_over(along, ground_m, rows, distance_m[hops], grounds_m, own_m, frequency_ghz[hops]))
    last_m = ground_m[firsts[-1] :].ravel()
    return _joined(sights), Profile(along[firsts[-1] :].ravel() * distance_m[-1], last_m, last_m)


def over_profile(profile: Profile, heights_m: FloatArray, masts_m: FloatArray, frequency_ghz: FloatArray) -> Sight:
    """For one hop."""
    length_m, grounds_m = profile.distance_m[-1:], profile.ground_m[[0, -1], None]
    own_m = _above_sea_m(grounds_m, heights_m, masts_m)
    along = profile.distance_m[None] / length_m
    return sight_over(along, profile.top_m[None], np.ones(1, int), length_m, grounds_m, own_m, frequency_ghz)


def without_terrain(
    distance_m: FloatArray, middle: FloatArray, heights_m: FloatArray, masts_m: FloatArray, frequency_ghz: FloatArray
) -> Sight:
    """Between two heights, over the sea or any lower land; between two masts, over level ground."""
    has_heights = ~np.isnan(heights_m).any(axis=0)
    figures = np.full((5, len(distance_m)), np.nan)
    stated_m = np.where(has_heights, heights_m, masts_m)
    # Antennas that are both above the bulge and the zone at their widest leave nothing to find.
    widest_m = earth_bulge_m(distance_m, 0.5, LOW_K_FACTOR) + fresnel_radius_m(frequency_ghz, distance_m)
    if (hops := np.flatnonzero(stated_m.min(axis=0) < widest_m)).size:
        floor_m, stated = np.zeros(len(distance_m)), np.flatnonzero(has_heights)
        if maps.has_maps() and stated.size:
            floor_m[stated] = np.clip(np.ceil(maps.lowest_ground_m(*middle[:, stated])), QUANTITY["height_m"].low, 0)
        floor_m[heights_m.min(axis=0) < floor_m] = QUANTITY["height_m"].low
        top_m, along = np.broadcast_arrays(floor_m[hops, None], np.linspace(0, 1, SMOOTH_SAMPLES))
        ends_m = np.zeros((2, len(hops))), stated_m[:, hops]
        smooth = sight_over(along, top_m, np.ones(len(hops), int), distance_m[hops], *ends_m, frequency_ghz[hops])
        figures[:, hops] = smooth[2:7]
    return Sight(False, False, *figures)._replace(height_a_m=heights_m[0], height_b_m=heights_m[1])


def _above_sea_m(grounds_m: FloatArray, heights_m: FloatArray, masts_m: FloatArray) -> FloatArray:
    return np.where(np.isnan(heights_m), grounds_m + masts_m, heights_m)


def _joined(sights: Sequence[Sight]) -> Sight:
    return Sight(*map(np.concatenate, zip(*sights, strict=True)))
