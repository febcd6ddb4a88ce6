"""The survey of a table of hops, given as its columns of numbers."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from linksel.terrain.clearance import Sight
from linksel.terrain.elevation import Elevation
from linksel.terrain.ends import is_underground
from linksel.terrain.survey import over_terrain, without_terrain


def survey_table(numbers: Mapping[str, np.ndarray], elevation: Elevation | None, frequency_ghz: np.ndarray) -> Sight:
    def stacked(*names: str) -> np.ndarray:
        return np.array([numbers[name] for name in names])

    antennas = stacked("height_a_m", "height_b_m"), stacked("mast_a_m", "mast_b_m"), frequency_ghz
    if elevation:
        return over_terrain(elevation, stacked("lat_a", "lon_a", "lat_b", "lon_b"), *antennas)[0]
    return without_terrain(numbers["distance_m"], stacked("latitude_deg", "longitude_deg"), *antennas)


def clearance_columns(numbers: Mapping[str, np.ndarray], sight: Sight, frequency_ghz: np.ndarray) -> dict[str, Any]:
    figures = sight.figures(frequency_ghz)
    underground = [
        is_underground(numbers[f"lat_{end}"], numbers[f"lon_{end}"], numbers[f"height_{end}_m"], ground_m)
        for end, ground_m in zip("ab", (sight.ground_a_m, sight.ground_b_m), strict=True)
    ]
    return figures | {"clearance": figures["state"], "underground": np.any(underground, axis=0)}
