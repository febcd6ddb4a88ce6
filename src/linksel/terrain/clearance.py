"""How far a line of sight clears the ground (ITU-R P.530-17, §2.2.2). Every figure may be an array over hops."""

from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np

from linksel._core import FloatArray
from linksel.propagation import earth_bulge_m, fresnel_radius_m

K_FACTOR = 4 / 3
LOW_K_FACTOR, LOW_K_SHARE = 2 / 3, 0.6
"""When the air bends the ray upward, this share of the first Fresnel zone must still be clear."""
NEAREST_M = 0.5
"""The zone has no width at an antenna, so it is taken to be at least as wide as it is this far away."""


@dataclass(frozen=True)
class Clearance:
    """Of one path, at k = 4/3 and for the lowest frequency. The figures are None if the state is unknown."""

    state: Literal["clear", "grazing", "blocked", "unknown"]
    least_fresnel_radii: float | None
    """The least height of the line of sight above the ground, in radii of the first Fresnel zone."""
    clearance_m: float | None
    """That height. It is negative under the ground."""
    at_m: float | None
    """Where it is, from end a."""
    least_mast_m: float | None
    """The lowest mast that, at both ends, would make the path clear; above the sea if there is no terrain."""


class Sight(NamedTuple):
    """What is known of a line of sight. A Fresnel radius scales with the wavelength alike everywhere, so one survey
    serves every link."""

    has_terrain: Any = False
    """Without it, the figures are over a smooth Earth."""
    is_whole: Any = False
    """Whether the ground is known all the way."""
    radii_at_1_ghz: Any = np.nan
    low_k_radii_at_1_ghz: Any = np.nan
    clearance_m: Any = np.nan
    at_m: Any = np.nan
    least_mast_m: Any = np.nan
    """For the frequency of the survey."""
    ground_a_m: Any = np.nan
    ground_b_m: Any = np.nan
    height_a_m: Any = np.nan
    """Of the antenna, above the sea."""
    height_b_m: Any = np.nan

    def take(self, hops: Any) -> "Sight":
        return Sight(*(each[hops] if np.ndim(each) else each for each in self))

    @property
    def is_blocked(self) -> Any:
        """Masts on unknown ground may stand on hills, so the bulge alone does not block them."""
        return np.less(self.clearance_m, 0) & ~np.isnan(self.height_a_m + self.height_b_m)

    def grazes(self, frequency_ghz: Any) -> Any:
        radii = np.minimum(self.radii_at_1_ghz, self.low_k_radii_at_1_ghz / LOW_K_SHARE)
        return radii * np.sqrt(frequency_ghz) < 1

    def state(self, frequency_ghz: Any) -> Any:
        cases = np.broadcast_arrays(
            self.is_blocked, np.logical_not(self.is_whole) | np.isnan(self.clearance_m), self.grazes(frequency_ghz)
        )
        return np.select(cases, ["blocked", "unknown", "grazing"], "clear")

    def doubt(self, frequency_ghz: Any) -> Any:
        """Why a link of that frequency cannot meet a target on this path; empty if it can."""
        causes = {
            "the path is blocked": self.is_blocked,
            "the terrain is not known along the whole path": self.has_terrain & np.logical_not(self.is_whole),
            "the clearance needs the heights of both antennas": self.has_terrain & np.isnan(self.clearance_m),
            "the path grazes the ground": self.has_terrain & self.grazes(frequency_ghz),
            "on level ground, these masts would not see over the Earth's bulge": np.less(self.clearance_m, 0),
            "even with no hills, the path would graze the ground": self.grazes(frequency_ghz),
        }
        return np.select(np.broadcast_arrays(*causes.values()), np.array(list(causes), object), "")

    def figures(self, frequency_ghz: Any) -> dict[str, Any]:
        """The fields of `Clearance`, with NaN for None."""
        state = self.state(frequency_ghz)
        least = {"least_fresnel_radii": self.radii_at_1_ghz * np.sqrt(frequency_ghz)}
        least |= {"clearance_m": self.clearance_m, "at_m": self.at_m}
        has_masts = self.is_whole | (self.is_blocked & np.logical_not(self.has_terrain))
        return {
            "state": state,
            **{name: np.where(state == "unknown", np.nan, values) for name, values in least.items()},
            "least_mast_m": np.where(has_masts, np.ceil(self.least_mast_m * 10) / 10, np.nan),
        }


def sight_over(
    along: FloatArray,
    top_m: FloatArray,
    rows: np.ndarray,
    distance_m: FloatArray,
    grounds_m: FloatArray,
    heights_m: FloatArray,
    frequency_ghz: FloatArray,
) -> Sight:
    """From rows of samples, each a share `along` of the way. Each hop has the next `rows` of them.

    `grounds_m` and `heights_m` are at the ends, shaped (2, hops).
    """
    firsts, hop = np.cumsum(rows) - rows, np.repeat(np.arange(len(rows)), rows)[:, None]

    def line_m(ends_m: FloatArray) -> FloatArray:
        return ends_m[0][hop] + (ends_m[1] - ends_m[0])[hop] * along

    def least(values: FloatArray) -> FloatArray:
        return np.fmin.reduceat(np.fmin.reduce(values, axis=1), firsts)

    length_m = distance_m[hop]
    radius_m = fresnel_radius_m(1, length_m, np.clip(along, NEAREST_M / length_m, 1 - NEAREST_M / length_m))
    bulge_m = earth_bulge_m(length_m, along, K_FACTOR)
    further_m = bulge_m * (K_FACTOR / LOW_K_FACTOR - 1)
    clearance_m = line_m(heights_m) - top_m - bulge_m
    radii, own_radius_m = clearance_m / radius_m, radius_m / np.sqrt(frequency_ghz)[hop]
    needed_m = top_m + bulge_m + np.maximum(own_radius_m, LOW_K_SHARE * own_radius_m + further_m)

    ranked = np.where(np.isnan(radii), np.inf, radii)
    row = np.lexsort([ranked.min(axis=1), hop[:, 0]])[firsts]
    worst = row, ranked[row].argmin(axis=1)
    return Sight(
        np.ones(len(rows), bool),
        ~np.logical_or.reduceat(np.isnan(top_m).any(axis=1), firsts),
        radii[worst],
        least((clearance_m - further_m) / radius_m),
        clearance_m[worst],
        along[worst] * distance_m,
        -least(line_m(grounds_m) - needed_m),
        *grounds_m,
        *heights_m,
    )
