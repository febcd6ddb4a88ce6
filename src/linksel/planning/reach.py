"""Availability against distance, and the longest hop that meets a target."""

import math
from collections.abc import Callable

import numpy as np

from linksel._core import FloatArray, last_true
from linksel.planning.throughput import allowed_share

SHORTEST_M = 10.0
LONGEST_M = 50_000.0
_STEPS, _HALVINGS = 56, 6


def distance_grid_m(distance_m: float) -> FloatArray:
    grid_m = np.geomspace(SHORTEST_M, LONGEST_M, _STEPS)
    return np.append(grid_m, distance_m) if distance_m > LONGEST_M else grid_m


def reach_m(grid_m: FloatArray, down: FloatArray, down_at: Callable[[float], float], target_pct: float) -> float:
    """From the share of time down on the grid, which rises with distance, and between its points. 0 means none."""
    allowed = allowed_share(target_pct)
    met = int(np.argmax(np.append(down > allowed, True)))
    if met in (0, len(grid_m)):
        return float(math.floor(grid_m[-1])) if met else 0.0
    return float(math.floor(last_true(lambda at_m: down_at(at_m) <= allowed, grid_m[met - 1], grid_m[met], _HALVINGS)))


def crossing_m(grid_m: FloatArray, down: FloatArray, target_pct: float) -> float:
    """Where a curve on the grid crosses the target, by its logarithm."""
    log_down = np.maximum.accumulate(np.log(np.maximum(down, 1e-12))) + 1e-12 * np.arange(len(down))
    return float(
        np.floor(np.exp(np.interp(math.log(allowed_share(target_pct)), log_down, np.log(grid_m), left=-np.inf)) + 1e-6)
    )
