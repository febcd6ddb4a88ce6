"""What an installer needs at each end of a hop."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from linksel.propagation import earth_bulge_m, maps
from linksel.site import Site
from linksel.terrain.clearance import K_FACTOR, Sight

DEEPEST_VALLEY_M = 200.0
"""How far under the lowest ground of the ITU's coarse map an antenna may be without a question."""


@dataclass(frozen=True)
class End:
    """One antenna. What is not known is None."""

    ground_m: float | None
    """Above sea level."""
    mast_m: float | None
    """The antenna's height above the ground."""
    height_m: float | None
    """Its height above sea level."""
    azimuth_deg: float | None
    """Towards the other end, clockwise from true north."""
    tilt_deg: float | None
    """Above the horizontal, at k = 4/3."""


def ends_of(sites: Sequence[Site], distance_m: float, sight: Sight, masts_m: Any) -> tuple[End, ...]:
    from pyproj import Geod

    grounds_m, heights_m = np.array([[sight.ground_a_m, sight.ground_b_m], [sight.height_a_m, sight.height_b_m]])
    azimuths_deg = np.full(2, np.nan)
    if len(sites) == 2:
        places = [degrees for site in sites for degrees in (site.longitude_deg, site.latitude_deg)]
        azimuths_deg = np.mod(Geod(ellps="WGS84").inv(*places)[:2], 360)  # type: ignore[arg-type]
    # The far end lies below the near end's horizon by four times the bulge at the middle.
    rises_m = heights_m[::-1] - heights_m - 4 * earth_bulge_m(distance_m, 0.5, K_FACTOR)
    masts_m = np.where(np.isnan(masts_m), heights_m - grounds_m, masts_m)
    figures = np.array([grounds_m, masts_m, heights_m, azimuths_deg, np.degrees(np.arctan(rises_m / distance_m))])
    return tuple(End(*(None if np.isnan(value) else value for value in end)) for end in figures.T.tolist())


def is_underground(latitude_deg: Any, longitude_deg: Any, height_m: Any, ground_m: Any) -> Any:
    """Whether a height above the sea looks like that of a mast. Where `ground_m` is NaN, the ITU's map stands in."""
    if maps.has_maps() and np.any(np.isnan(ground_m) & ~np.isnan(height_m)):
        mapped_m = maps.lowest_ground_m(latitude_deg, longitude_deg) - DEEPEST_VALLEY_M
        ground_m = np.where(np.isnan(ground_m), mapped_m, ground_m)
    return np.less(height_m, ground_m)
