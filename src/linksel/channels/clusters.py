"""Large-scale parameters and clusters: steps 3 to 7 of 3GPP TR 38.901, 7.5."""

from dataclasses import dataclass

import numpy as np
from numpy.polynomial.polynomial import polyval
from scipy.special import log_ndtr

from linksel._core import FloatArray
from linksel.channels.path_loss import breakpoint_m, ground_range_m, path_loss_db
from linksel.channels.scenarios import LARGE_SCALE, ChannelScenario, Normal
from linksel.channels.tracks import Tracks

WEAKEST_CLUSTER = 10**-2.5
SPREAD_CAPS_DEG = np.array([104, 104, 52, 52])
# Polynomials in K (dB) that undo the direct ray's effect on each spread: equations 7.5-3, 7.5-10 and 7.5-15.
DELAY_CORRECTION = (0.7705, -0.0433, 0.0002, 0.000017)
AZIMUTH_CORRECTION = (1.1035, -0.028, -0.002, 0.0001)
ZENITH_CORRECTION = (1.3086, 0.0339, -0.0077, 0.0002)


@dataclass(frozen=True, eq=False)
class Clusters:
    """One row a snapshot. Axes of length 4 are the azimuths of arrival and departure, then the zeniths of both."""

    loss_db: FloatArray
    delay_s: FloatArray
    power: FloatArray
    angles_deg: FloatArray
    """(4, rows, clusters)"""
    widths_deg: FloatArray
    """(4, rows): the spread of the rays within a cluster."""
    direct_power: FloatArray
    direct_angles_deg: FloatArray
    """(4, rows)"""


def draw_clusters(
    scenario: ChannelScenario, frequency_ghz: float, tracks: Tracks, rng: np.random.Generator
) -> Clusters:
    position_m = tracks.position_m.ravel()
    distance_m = np.clip(np.abs(position_m), *ground_range_m(scenario))  # against rounding
    means, drawn = _large_scale(scenario, frequency_ghz, tracks, distance_m, rng)
    k_db = drawn["K"][:, None]
    direct = 1 / (1 + 10 ** (-k_db / 10)) * scenario.line_of_sight
    delay, power = _delays_and_powers(scenario, tracks, rng)
    if scenario.line_of_sight:
        delay /= polyval(k_db, DELAY_CORRECTION)
    power *= 1 - direct
    is_first = delay == 0

    spreads_deg = np.minimum(10 ** np.array([drawn[name] for name in ("ASA", "ASD", "ZSA", "ZSD")]).T, SPREAD_CAPS_DEG)
    offsets_deg = spreads_deg.T[:, :, None] * _offsets(scenario, power + direct * is_first, k_db, tracks, rng)
    if scenario.line_of_sight:  # the first cluster lies along the direct ray
        offsets_deg -= (offsets_deg * is_first).sum(axis=2, keepdims=True)
    offsets_deg[3] += _zod_offset_deg(scenario, frequency_ghz, distance_m)[:, None]
    bearing_deg = np.angle(position_m, deg=True)
    tilt_deg = np.degrees(np.arctan2(scenario.bs_height_m - scenario.ue_height_m, distance_m))
    direct_deg = np.array([bearing_deg + 180, bearing_deg, 90 - tilt_deg, 90 + tilt_deg])
    widths = scenario.cluster_asa_deg, scenario.cluster_asd_deg, scenario.cluster_zsa_deg, 3 / 8 * 10 ** means["ZSD"]
    return Clusters(
        loss_db=path_loss_db(scenario, frequency_ghz, distance_m) - drawn["SF"],  # positive shadowing is a gain
        delay_s=delay * 10 ** drawn["DS"][:, None],
        power=power,
        angles_deg=direct_deg[:, :, None] + offsets_deg,
        widths_deg=np.array(np.broadcast_arrays(*widths)),
        direct_power=direct[:, 0],
        direct_angles_deg=direct_deg,
    )


def _large_scale(
    scenario: ChannelScenario, frequency_ghz: float, tracks: Tracks, distance_m: FloatArray, rng: np.random.Generator
) -> tuple[dict[str, FloatArray], dict[str, FloatArray]]:
    """Step 4: each parameter's mean, and its value."""
    laws: list[Normal] = [getattr(scenario, name) for name in LARGE_SCALE]
    independent = tracks.field([law.correlation_m for law in laws], len(laws), rng)
    normals = np.linalg.cholesky(scenario.correlation_matrix()) @ independent.T
    is_far = distance_m > breakpoint_m(scenario, frequency_ghz, scenario.bs_height_m, scenario.ue_height_m)
    means, values = {}, {}
    for name, law, normal in zip(LARGE_SCALE, laws, normals, strict=True):
        std = scenario.at(law.std, frequency_ghz)
        means[name] = np.maximum(scenario.at(law.mean, frequency_ghz) + law.per_km * distance_m / 1000, law.least_mean)
        values[name] = means[name] + np.where(is_far, law.std_past_breakpoint or std, std) * normal
    return means, values


def _delays_and_powers(
    scenario: ChannelScenario, tracks: Tracks, rng: np.random.Generator
) -> tuple[FloatArray, FloatArray]:
    """Steps 5 and 6, with delays in units of the delay spread. Left unsorted, a cluster keeps its place on a track."""
    scaling, field = scenario.delay_scaling, (scenario.cluster_correlation_m, scenario.clusters, rng)
    delay = -scaling * log_ndtr(tracks.field(*field))
    delay -= delay.min(axis=1, keepdims=True)
    shadowing_db = scenario.cluster_shadowing_db * tracks.field(*field)
    power = np.exp(-delay * (scaling - 1) / scaling - shadowing_db * np.log(10) / 10)
    power /= power.sum(axis=1, keepdims=True)
    return delay, power * (power >= WEAKEST_CLUSTER * power.max(axis=1, keepdims=True))


def _offsets(
    scenario: ChannelScenario, power: FloatArray, k_db: FloatArray, tracks: Tracks, rng: np.random.Generator
) -> FloatArray:
    """Step 7: each cluster's four angles from the direct ray, in units of their spread. The weak lie further out."""
    weakness = -np.log(np.maximum(power / power.max(axis=1, keepdims=True), 1e-30))
    azimuth = 2 / 1.4 * np.sqrt(weakness) / scenario.azimuth_scaling
    zenith = weakness / scenario.zenith_scaling
    if scenario.line_of_sight:
        azimuth, zenith = azimuth / polyval(k_db, AZIMUTH_CORRECTION), zenith / polyval(k_db, ZENITH_CORRECTION)
    count = scenario.clusters
    offsets = []
    for reach in (azimuth, azimuth, zenith, zenith):
        side = tracks.held(2 * rng.integers(2, size=(len(tracks.position_m), count)) - 1)
        offsets.append(side * reach + tracks.field(scenario.cluster_correlation_m, count, rng) / 7)
    return np.array(offsets)


def _zod_offset_deg(scenario: ChannelScenario, frequency_ghz: float, distance_m: FloatArray) -> FloatArray:
    """Tables 7.5-7 to 7.5-9, for a terminal 1.5 m high."""
    if scenario.zod_offset == "rural":
        return np.degrees(np.arctan(31.5 / distance_m) - np.arctan(33.5 / distance_m))
    if scenario.zod_offset == "urban":
        a, c, e = (scenario.at(pair, frequency_ghz) for pair in [(-0.782, 0.208), (2.03, -0.13), (-5.96, 7.66)])
        return e - 10 ** (a * np.log10(np.maximum(25, distance_m)) + c)
    if scenario.zod_offset == "street":
        return -(10 ** (3.3 - 1.5 * np.log10(np.maximum(10, distance_m))))
    return np.zeros_like(distance_m)
