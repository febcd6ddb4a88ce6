"""Rays and the taps that they fall in: steps 7 to 11 of 3GPP TR 38.901, 7.5, for one polarisation."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csc_array

from linksel._core import FloatArray
from linksel.channels.clusters import Clusters, draw_clusters
from linksel.channels.path_loss import LIGHT_M_PER_NS
from linksel.channels.scenarios import ChannelScenario
from linksel.channels.tracks import Tracks

# Table 7.5-3, and the sub-cluster of each ray in Table 7.5-5.
_OFFSETS = [0.0447, 0.1413, 0.2492, 0.3715, 2.1551, 0.5129, 0.6797, 1.5195, 0.8844, 1.1481]
RAY_OFFSETS = np.outer(_OFFSETS, [1, -1]).ravel().astype(np.float32)
SUB_CLUSTER = np.repeat(np.arange(3, dtype=np.int32), [10, 6, 4])
SUB_CLUSTER_DELAYS = np.array([1.28, 2.56])
LEAST_CLUSTER_DS_NS = 0.25
PER_CLUSTER = len(RAY_OFFSETS)


@dataclass(frozen=True, eq=False)
class Rays:
    """One row a snapshot. The last ray is the direct one, which has no power out of sight."""

    loss_db: FloatArray
    """Path loss with shadowing."""
    power: np.ndarray
    """(rows, rays): shares of the mean power."""
    angles_deg: np.ndarray
    """(4, rows, rays): the azimuths of arrival and departure, not wrapped, then the zeniths of both."""
    tap: np.ndarray
    """(rows, rays): each ray's place in `tap_delay_s`."""
    tap_delay_s: FloatArray
    """(rows, taps): from the first arrival, in no order."""

    def __getitem__(self, rows: slice) -> "Rays":
        angles_deg = self.angles_deg[:, rows]
        return Rays(self.loss_db[rows], self.power[rows], angles_deg, self.tap[rows], self.tap_delay_s[rows])

    def per_tap(self, values: np.ndarray) -> np.ndarray:
        """Sum (rows, rays, ...) over the rays of each tap."""
        (rows, taps), count = self.tap_delay_s.shape, self.tap.size
        places = (self.tap + taps * np.arange(rows, dtype=np.int32)[:, None]).ravel()
        members = np.ones(count, np.float32), places, np.arange(count + 1, dtype=np.int32)
        sums = csc_array(members, (rows * taps, count)) @ values.reshape(count, -1)
        return sums.reshape(rows, taps, *values.shape[2:])


def draw_rays(scenario: ChannelScenario, frequency_ghz: float, tracks: Tracks, rng: np.random.Generator) -> Rays:
    """A downlink channel for each snapshot of each track: arrival is at the terminal."""
    clusters = draw_clusters(scenario, frequency_ghz, tracks, rng)
    rows, count = clusters.power.shape
    each_row = np.arange(rows)[:, None]
    strongest = np.argpartition(clusters.power, -2, axis=1)[:, -2:]

    # The two strongest clusters spread over three taps each. Their later taps stand after all the others.
    tap = np.tile(np.arange(count, dtype=np.int32)[:, None], (rows, 1, PER_CLUSTER))
    later = count + 2 * np.arange(2)[:, None] + SUB_CLUSTER - 1
    tap[each_row, strongest] = np.where(SUB_CLUSTER > 0, later, strongest[:, :, None])
    lag_s = SUB_CLUSTER_DELAYS * max(scenario.at(scenario.cluster_ds_ns, frequency_ghz), LEAST_CLUSTER_DS_NS) * 1e-9
    later_s = clusters.delay_s[each_row, strongest][:, :, None] + lag_s
    power = np.repeat((clusters.power / PER_CLUSTER).astype(np.float32), PER_CLUSTER, axis=1)
    return Rays(
        clusters.loss_db,
        np.column_stack([power, clusters.direct_power.astype(np.float32)]),
        _ray_angles_deg(clusters, strongest, tracks, rng),
        np.column_stack([tap.reshape(rows, -1), clusters.delay_s.argmin(axis=1).astype(np.int32)]),
        np.column_stack([clusters.delay_s, later_s.reshape(rows, -1)]),
    )


def _ray_angles_deg(clusters: Clusters, strongest: np.ndarray, tracks: Tracks, rng: np.random.Generator) -> np.ndarray:
    """Step 8: a cluster's rays take their four offsets in unrelated orders, in a split one within the sub-cluster."""
    rows, count = clusters.power.shape
    angles = np.empty((4, rows, count * PER_CLUSTER + 1), np.float32)
    angles[:, :, -1] = clusters.direct_angles_deg
    for which, (centres, widths) in enumerate(zip(clusters.angles_deg, clusters.widths_deg, strict=True)):
        offsets = RAY_OFFSETS
        if which:
            # Sorting numbers that hold sub-cluster, random bits and ray, in that order, is quicker than an argsort.
            keys = tracks.held(rng.integers(2**24, size=(len(tracks.position_m), count, PER_CLUSTER), dtype=np.int32))
            keys = keys << 5 | np.arange(PER_CLUSTER, dtype=np.int32)
            keys[np.arange(rows)[:, None], strongest] |= SUB_CLUSTER << 29
            keys.sort(axis=2)
            offsets = RAY_OFFSETS.take(keys & 31)
        spread = centres.astype(np.float32)[:, :, None] + widths.astype(np.float32)[:, None, None] * offsets
        angles[which, :, :-1] = spread.reshape(rows, -1)
    zeniths = angles[2:]
    zeniths -= 360 * np.rint(zeniths / 360)
    np.abs(zeniths, out=zeniths)
    return angles


def draw_phases(rays: Rays, frequency_ghz: float, tracks: Tracks, rng: np.random.Generator) -> np.ndarray:
    """Step 10: each ray's phase in radians, random at the start of a track and advanced by the walk along it."""
    count, snapshots = tracks.position_m.shape
    start = 2 * np.pi * rng.random((count, rays.power.shape[1]), np.float32)
    if snapshots == 1:
        return start
    azimuth, zenith = np.radians(rays.angles_deg[::2], dtype=float).reshape(2, count, snapshots, -1)
    closing_m = tracks.step_m * np.sin(zenith) * np.cos(azimuth - tracks.heading_rad[:, None, None])
    turns = np.cumsum(closing_m, axis=1) * frequency_ghz / LIGHT_M_PER_NS % 1
    return (start[:, None] + 2 * np.pi * turns).reshape(rays.power.shape).astype(np.float32)
