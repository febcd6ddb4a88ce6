"""The features of a channel, from the delays, powers and angles of its paths. Each array has one row a snapshot."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike

from linksel._core import FloatArray
from linksel.channels.rays import Rays

ANGLE_SPREADS = ("asa_deg", "asd_deg", "esa_deg", "esd_deg")
FEATURES = ("delay_spread_s", "path_loss_db", "k_factor_db", *ANGLE_SPREADS)
FIRST_PATH = ("first_path_db", "first_path_share_db", "energy_rise_s")
MAX_K_FACTOR_DB = 60
FIRST_PATH_S = 3e-9


def delay_moments_s(delay_s: np.ndarray, power: np.ndarray) -> tuple[FloatArray, FloatArray]:
    """The power-weighted mean and standard deviation of the delays."""
    weights = power / power.sum(axis=-1, keepdims=True, dtype=float)
    mean_s = (weights * delay_s).sum(axis=-1)
    return mean_s, np.sqrt(np.maximum((weights * (delay_s - mean_s[..., None]) ** 2).sum(axis=-1), 0))


def k_factor_db(power: np.ndarray) -> FloatArray:
    """The strongest tap over all the others, up to 60 dB. This is not the Rician K: it is negative out of sight."""
    strongest = power.max(axis=-1).astype(float)
    rest = power.sum(axis=-1, dtype=float) - strongest
    return -10 * np.log10(np.maximum(rest / strongest, 10 ** (-MAX_K_FACTOR_DB / 10)))


def first_path_features(delay_s: np.ndarray, power: np.ndarray, is_first: np.ndarray) -> dict[str, FloatArray]:
    """The power in the taps that `is_first` marks, its share of the whole, and the delay at a tenth of the energy."""
    whole = power.sum(axis=-1)
    first = np.minimum((power * is_first).sum(axis=-1), whole)
    at_tenth = (np.cumsum(power, axis=-1) >= whole[:, None] / 10).argmax(axis=-1, keepdims=True)
    rise_s = np.maximum(np.take_along_axis(delay_s, at_tenth, -1)[:, 0], 0)
    return dict(zip(FIRST_PATH, (10 * np.log10(first), 10 * np.log10(first / whole), rise_s), strict=True))


def angle_spread_deg(angles_deg: ArrayLike, power: ArrayLike) -> FloatArray:
    """The circular spread over the last axis (3GPP TR 38.901, equation A-1), so 359° is next to 1°.

    Parameters
    ----------
    angles_deg
        Each path's angle, in degrees.
    power
        Each path's linear power.

    Returns
    -------
    numpy.ndarray
        The spread in degrees.
    """
    angles, weights = np.broadcast_arrays(angles_deg, power)
    # In half angles from the strongest path, so that a narrow spread survives single precision.
    half = (angles - np.take_along_axis(angles, weights.argmax(axis=-1, keepdims=True), -1)) * (np.pi / 360)
    sine, total = np.sin(half), weights.sum(axis=-1, dtype=float)
    weighted = weights * sine
    short, across = 2 * np.vecdot(weighted, sine) / total, 2 * np.vecdot(weighted, np.cos(half)) / total
    return np.degrees(np.sqrt(np.abs(np.log(np.clip((1 - short) ** 2 + across**2, 1e-12, 1)))))


def path_features(
    delay_s: np.ndarray, power: np.ndarray, angles_deg: Mapping[str, np.ndarray]
) -> dict[str, FloatArray]:
    """The delay spread, the K-factor, and the spread of each set of angles under its name. Each path is a tap."""
    spreads = {name: angle_spread_deg(angles, power) for name, angles in angles_deg.items()}
    return {"delay_spread_s": delay_moments_s(delay_s, power)[1], "k_factor_db": k_factor_db(power), **spreads}


def ray_features(rays: Rays) -> dict[str, FloatArray]:
    """The seven features from the true rays: mean powers, with no fading, noise or limit on bandwidth."""
    tap_power = rays.per_tap(rays.power)
    spreads = [angle_spread_deg(angles, rays.power) for angles in rays.angles_deg]
    values = delay_moments_s(rays.tap_delay_s, tap_power)[1], rays.loss_db, k_factor_db(tap_power), *spreads
    return dict(zip(FEATURES, values, strict=True))
