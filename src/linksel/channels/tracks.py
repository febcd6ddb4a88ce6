"""Where terminals are, and random values that change smoothly as they move (3GPP TR 38.901, 7.6.3.1)."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from linksel._core import FloatArray


@dataclass(frozen=True, eq=False)
class Tracks:
    """Straight walks, each around a base station of its own. An independent drop is a track of one snapshot."""

    position_m: np.ndarray
    """(tracks, snapshots): east + j north, from the base station."""
    heading_rad: FloatArray
    step_m: float

    @classmethod
    def draw(
        cls, count: int, snapshots: int, step_m: float, distance_m: tuple[float, float], rng: np.random.Generator
    ) -> Self:
        """Starts are uniform in distance. No track comes closer to its base station than the least distance."""
        start_m, bearing = rng.uniform(*distance_m, count), rng.uniform(-np.pi, np.pi, count)
        heading = bearing + rng.uniform(-1, 1, count) * (np.pi - np.arcsin(distance_m[0] / np.maximum(start_m, 1e-9)))
        walked_m = step_m * np.arange(snapshots) * np.exp(1j * heading)[:, None]
        return cls((start_m * np.exp(1j * bearing))[:, None] + walked_m, heading, step_m)

    def field(self, correlation_m: ArrayLike, width: int, rng: np.random.Generator) -> FloatArray:
        """Standard normal values, (rows, width), whose correlation along a track is exp(-distance / correlation_m)."""
        values = rng.standard_normal((*self.position_m.shape, width))
        memory = np.exp(-self.step_m / np.asarray(correlation_m))
        values[:, 1:] *= np.sqrt(1 - memory**2)
        for snapshot in range(1, values.shape[1]):
            values[:, snapshot] += memory * values[:, snapshot - 1]
        return values.reshape(-1, width)

    def held(self, values: np.ndarray) -> np.ndarray:
        """One value a track as one a row."""
        snapshots = self.position_m.shape[1]
        return values if snapshots == 1 else np.repeat(values, snapshots, axis=0)
