"""Features from impulse responses, with angles from SAGE where the arrays are known."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from linksel._core import require_within
from linksel.channels.arrays import ONE_ELEMENT, dimensions
from linksel.channels.features import ANGLE_SPREADS, FEATURES, path_features
from linksel.channels.profiles import Profiles, Window
from linksel.channels.sage import BATCH_SAMPLES, estimate_paths
from linksel.errors import InputError

MAX_TAPS = 1_000_000
DEFAULT_WINDOW = Window()


def response_features(
    responses: ArrayLike,
    tap_spacing_s: float,
    window: Window = DEFAULT_WINDOW,
    *,
    receiver: ArrayLike | None = None,
    sender: ArrayLike | None = None,
) -> pd.DataFrame:
    """The features of impulse responses.

    Parameters
    ----------
    responses
        Amplitudes, real or complex: (taps,), (responses, taps) or (responses, antennas..., taps). Power is averaged
        over the antennas.
    tap_spacing_s
        The time between two taps, in seconds.
    window
        Which taps count.
    receiver, sender
        The positions of an array's elements, (elements, 3), in wavelengths. The responses must then be complex and of
        the shape (responses, receiving, sending, taps). SAGE's paths give the delay spread, the K-factor and the angle
        spreads at each end whose elements are not all in a line.

    Returns
    -------
    pandas.DataFrame
        A row for each response. `path_loss_db` takes a tap of 1 to be a channel with no loss.
    """
    data = np.atleast_2d(responses)
    if data.dtype.kind not in "iufc":
        raise InputError(f"the responses hold {data.dtype}; they must be numbers")
    if data.ndim > 4 or not data.size or not 2 <= data.shape[-1] <= MAX_TAPS:
        shapes = f"(responses, taps) or (responses, antennas..., taps), with 2 to {MAX_TAPS:,} taps"
        raise InputError(f"the responses have the shape {data.shape}; it must be {shapes}")
    require_within(tap_spacing_s, 1e-13, 1e-3, "tap_spacing_s", hint="Is it in the right unit?")
    if window.window_taps is not None and window.window_taps <= window.lead_taps:
        raise InputError(f"a window of {window.window_taps} taps ends before the first path; lower lead_taps")
    ends = [ONE_ELEMENT if end is None else np.asarray(end) for end in (receiver, sender)]
    size, parts = max(1, BATCH_SAMPLES // data[0].size), []
    for start in range(0, len(data), size):
        batch = data[start : start + size]
        profiles = _profiles(batch, start, window)
        features = profiles.features(tap_spacing_s)
        if receiver is not None or sender is not None:
            features |= _from_sage(batch, tap_spacing_s, ends, profiles)
        parts.append(pd.DataFrame(features))
    table = pd.concat(parts, ignore_index=True)
    return table[list(dict.fromkeys([*(name for name in FEATURES if name in table), *table]))]


def _profiles(batch: np.ndarray, first: int, window: Window) -> Profiles:
    looks = batch.reshape(len(batch), -1, batch.shape[-1])
    with np.errstate(over="ignore"):
        magnitude = np.abs(looks if looks.dtype.kind in "fc" else looks.astype(float))
        power = np.einsum("rlt,rlt->rt", magnitude, magnitude, dtype=float) / looks.shape[1]
    for index, tap in np.argwhere(~(power < 1e100))[:1]:
        raise InputError(f"response {first + index} has no finite value at tap {tap} (both counted from 0)")
    for index in np.flatnonzero(~power.any(axis=1))[:1]:
        raise InputError(f"response {first + index} (counted from 0) is all zero")
    is_real = looks.dtype.kind != "c" and looks.min() < 0  # and not magnitudes
    profiles = Profiles(power, window, looks.shape[1] / (1 + is_real))
    for index in np.flatnonzero(~profiles.has_path)[:1]:
        raise InputError(
            f"response {first + index} (counted from 0) has no path above its noise. If the taps run along another "
            "axis, state the tap axis; if there is no noise, say that the responses are noise-free"
        )
    return profiles


def _from_sage(
    batch: np.ndarray, tap_spacing_s: float, ends: list[np.ndarray], profiles: Profiles
) -> dict[str, np.ndarray]:
    paths = estimate_paths(batch, 1.0, ends[0], ends[1])
    delay_taps = (paths.delay_s + profiles.turn + 0.5) % batch.shape[-1] - 0.5
    power = paths.power * profiles.holds(np.rint(delay_taps))
    if not power.any(axis=1).all():
        raise InputError("a response has no path in its window that fits these arrays; check their positions")
    each = zip(ANGLE_SPREADS, paths.angles_deg, ends * 2, strict=True)
    angles_deg = {name: angles for name, angles, end in each if dimensions(end)[0] >= 2}
    return path_features(delay_taps * tap_spacing_s, power, angles_deg)
