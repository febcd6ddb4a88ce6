"""The ground along a path, and a surveyor's table of it."""

import re
from typing import NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from linksel._core import FloatArray, PathLike
from linksel.errors import InputError
from linksel.quantities import QUANTITY
from linksel.tables import find_column, numeric_columns, place, read_table

ProfileLike: TypeAlias = PathLike | pd.DataFrame
STEP_M = 5.0
"""Between samples. Half a cell of SRTM can miss a crest by half a Fresnel radius."""
MAX_POINTS = 1_000_000
_RANGES = {
    "distance_m": (0, QUANTITY["distance_m"].high),
    "ground_m": QUANTITY["height_m"][:2],
    "obstacle_m": (0, 1000),
}
_LIKE_AN_OBSTACLE = r"obst|tree|clutter|build|canopy|veget|height"


class Profile(NamedTuple):
    """One path, from end a to end b. Heights are above sea level, and NaN where they are unknown."""

    distance_m: FloatArray
    ground_m: FloatArray
    top_m: FloatArray
    """Of what stands on the ground, or else of the ground."""
    unread: tuple[str, ...] = ()
    """The other columns of its table."""


def read_profile(profile: ProfileLike) -> Profile:
    """From a table of `distance_m`, `ground_m` and perhaps `obstacle_m`, which is a height above the ground.

    The ground runs straight from row to row, and so does the top of obstacles in neighbouring rows.
    """
    table, source = (profile, "the profile") if isinstance(profile, pd.DataFrame) else (read_table(profile), profile)
    if not 2 <= len(table) <= MAX_POINTS:
        raise InputError(f"{source} has {len(table):,} rows; a profile has from 2 to {MAX_POINTS:,}")
    names = [name for name in _RANGES if name != "obstacle_m" or find_column(table, name)]
    columns = dict(zip(names, numeric_columns(table, names, source).T, strict=True))
    unread = tuple(str(each) for each in table if each not in [find_column(table, name) for name in names])
    if near := [each for each in unread if re.search(_LIKE_AN_OBSTACLE, each, re.IGNORECASE)]:
        raise InputError(f"{source} has a column {near[0]!r}; give obstacles as obstacle_m, in metres above the ground")
    for name, values in columns.items():
        low, high = _RANGES[name]
        if len(bad := np.flatnonzero((values < low) | (values > high) | (np.isnan(values) & (name == "distance_m")))):
            cause = f"{name} is {values[bad[0]]:g}; it must be from {low:g} to {high:g}"
            raise InputError(f"{source}, {place(table.index, bad[0])}: {cause}")
    columns["obstacle_m"] = np.nan_to_num(columns.get("obstacle_m", np.zeros(len(table))))
    at_m, ground_m, obstacle_m = (columns[name][np.argsort(columns["distance_m"], kind="stable")] for name in _RANGES)
    if at_m[0] != 0 or at_m[-1] < QUANTITY["distance_m"].low:
        raise InputError(f"{source} runs from {at_m[0]:g} to {at_m[-1]:g} m; it must run from 0 to the hop's length")

    between_m = np.setdiff1d(np.linspace(0, at_m[-1], max(int(at_m[-1] / STEP_M), 200)), at_m)
    after = np.searchsorted(at_m, between_m)
    is_covered = (obstacle_m[after - 1] > 0) & (obstacle_m[after] > 0)
    order = np.argsort(np.append(at_m, between_m), kind="stable")
    filled_m = np.append(ground_m, np.interp(between_m, at_m, ground_m))[order]
    standing_m = np.append(obstacle_m, is_covered * np.interp(between_m, at_m, obstacle_m))[order]
    return Profile(np.append(at_m, between_m)[order], filled_m, filled_m + standing_m, unread)
