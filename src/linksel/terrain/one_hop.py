"""The survey of one hop, from the arguments of `plan`."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from linksel._core import FloatArray
from linksel.errors import InputError
from linksel.links import LENGTH_TOLERANCE, Hop
from linksel.quantities import checked
from linksel.terrain.clearance import Sight
from linksel.terrain.elevation import Elevation, TerrainLike
from linksel.terrain.ends import ends_of, is_underground
from linksel.terrain.profile import Profile
from linksel.terrain.survey import over_profile, over_terrain, without_terrain


class Survey:
    """Its `hop` has the antennas' heights above the sea, where the ground and the masts give them."""

    def __init__(
        self, hop: Hop, terrain: TerrainLike | None, profile: Profile | None, mast_m: float | Sequence[float] | None
    ) -> None:
        if terrain and profile:
            raise InputError("give `terrain` or `profile`, not both")
        if terrain and len(hop.sites) < 2:
            raise InputError("`terrain` needs both ends of the hop. Give `site` twice.")
        places = np.array([[site.latitude_deg, site.longitude_deg, site.height_m] for site in hop.sites], float)
        # One site may be anywhere on the hop, so its height is that of neither end.
        heights_m = places[:, 2:] if len(places) == 2 else np.full((2, 1), np.nan)
        masts_m = _masts_m(hop, heights_m, mast_m)
        arguments = heights_m, masts_m, np.array([hop.equipment.lowest_frequency_ghz()])
        self.notes: list[str] = []
        if terrain:
            elevation = Elevation(terrain)
            self.notes += elevation.notes
            sight, profile = over_terrain(elevation, places[:, :2].reshape(4, 1), *arguments)
        elif profile:
            if abs((length_m := profile.distance_m[-1]) - hop.distance_m) > LENGTH_TOLERANCE * hop.distance_m:
                raise InputError(f"`profile` is {length_m:,.10g} m long, but the hop is {hop.distance_m:,.0f} m")
            hop = Hop(max(hop.distance_m, length_m), hop.equipment, sites=hop.sites)
            profile = profile._replace(distance_m=profile.distance_m * (hop.distance_m / length_m))
            sight = over_profile(profile, *arguments)
            if profile.unread:
                self.notes.append(f"These columns of the profile are not read: {', '.join(profile.unread)}.")
        else:
            middle = [[hop.middle.latitude_deg], [hop.middle.longitude_deg]] if hop.middle else [[0], [0]]
            sight = without_terrain(np.array([hop.distance_m]), np.array(middle), *arguments)
        self.sight: Sight = sight.take(0)
        self.profile, self.ends = profile, ends_of(hop.sites, hop.distance_m, self.sight, masts_m[:, 0])
        grounds_m = np.array([self.sight.ground_a_m, self.sight.ground_b_m] if len(places) == 2 else np.nan)
        north, east, stated_m = places.reshape(-1, 3).T
        self.underground = bool(np.any(is_underground(north, east, stated_m, grounds_m)))
        """Whether a stated height is under the ground."""
        if len(hop.sites) == 2:
            sites = [replace(site, height_m=end.height_m) for site, end in zip(hop.sites, self.ends, strict=True)]
            hop = Hop(hop.distance_m, hop.equipment, sites=sites)
        self.hop = hop


def _masts_m(hop: Hop, heights_m: FloatArray, mast_m: float | Sequence[float] | None) -> FloatArray:
    """The masts go, in order, to the ends that have no height above the sea."""
    masts_m, is_open = np.full((2, 1), np.nan), np.isnan(heights_m)
    if mast_m is None or not np.size(mast_m):
        return masts_m
    given_m, has_height = np.ravel(checked(mast_m, "mast_m")), any(site.height_m is not None for site in hop.sites)
    if has_height and (len(hop.sites) == 1 or len(given_m) > is_open.sum()):
        raise InputError("give an antenna's height above the sea in `site`, or above the ground as `mast_m`; not both")
    if len(given_m) > 2 or (len(hop.sites) == 2 and len(given_m) < is_open.sum()):
        raise InputError(f"a hop has two ends, but `mast_m` gives {len(given_m)}; give one for each")
    masts_m[np.flatnonzero(is_open)[: len(given_m)], 0] = given_m
    return masts_m
