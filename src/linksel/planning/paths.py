"""Where hops are, and the climate that follows from it."""

from typing import Any, NamedTuple

import numpy as np

from linksel.links import Climate, Hop
from linksel.propagation import RainClimate, maps
from linksel.quantities import checked
from linksel.site import Site
from linksel.terrain import Sight
from linksel.weather import SiteClimate

MISPLACED = "the place is on ice or at sea, as if latitude and longitude were swapped"


class Paths(NamedTuple):
    """One hop, or an array of hops with the same equipment."""

    distance_m: Any
    multipath: Climate
    climate: SiteClimate | None
    latitude_deg: Any = np.nan
    longitude_deg: Any = np.nan
    is_misplaced: Any = False
    """Whether the climate rests on coordinates that look swapped."""
    sight: Sight = Sight()

    @property
    def rain(self) -> RainClimate | None:
        return self.climate.rain if self.climate else None

    def take(self, hops: Any) -> "Paths":
        multipath = Climate(*(np.broadcast_to(each, self.distance_m.shape)[hops] for each in self.multipath))
        climate = self.climate and self.climate.take(hops)
        place = (each[hops] for each in self[3:-1])
        return Paths(self.distance_m[hops], multipath, climate, *place)._replace(sight=self.sight.take(hops))


def locate(distance_m: Any, latitude_deg: Any, longitude_deg: Any, heights_m: Any, r001_mm_h: Any) -> Paths:
    """Paths by their middles, both antennas' heights above the sea and their stated rain rates, which may be NaN."""
    place, is_mapped = (latitude_deg, longitude_deg), np.isnan(r001_mm_h)
    return Paths(
        distance_m,
        Climate.at(*place, *heights_m),
        SiteClimate.at(*place, r001_mm_h, np.fmin(*heights_m)) if maps.has_maps() or not np.any(is_mapped) else None,
        *place,
        is_mapped & (maps.has_maps() and maps.looks_swapped(*place)),
    )


def paths_of(hop: Hop, station: Site | None, r001_mm_h: float | None) -> Paths:
    """One hop. With no place of its own, it is taken to be at the weather station."""
    stated_mm_h, placed = np.nan if r001_mm_h is None else float(checked(r001_mm_h, "r001_mm_h")), hop.at(station)
    if placed.middle is None:
        return Paths(hop.distance_m, hop.climate, None if r001_mm_h is None else SiteClimate.of_rain_rate(stated_mm_h))
    heights_m = np.array([placed.sites[0].height_m, placed.sites[-1].height_m], float)
    paths = locate(hop.distance_m, placed.middle.latitude_deg, placed.middle.longitude_deg, heights_m, stated_mm_h)
    return paths if hop.sites else paths._replace(is_misplaced=False)
