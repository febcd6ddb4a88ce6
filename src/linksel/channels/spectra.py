"""From frequency responses, such as subcarriers or a network analyser's sweep, to impulse responses."""

import numpy as np

from linksel.errors import InputError

LEAST_POINTS = 8
TAPERED_SHARE = 0.5
GUARD_LEVEL = 0.05
"""A stretch of the band with less than this share of the power at the band's centre carries no signal."""


def impulse_responses(spectra: np.ndarray, taper: bool) -> np.ndarray:
    """The inverse FFT along the last axis, with the energy that it has untapered.

    Without a taper, a path between two taps leaks into all the others, and that leak would set the delay spread.
    """
    if spectra.dtype.kind != "c":
        raise InputError("a frequency response needs its phase: give complex values, or real and imaginary parts")
    if spectra.shape[-1] < LEAST_POINTS:
        raise InputError(f"a frequency response needs {LEAST_POINTS} or more points, and has {spectra.shape[-1]}")
    for place in np.argwhere(~np.isfinite(spectra))[:1]:
        raise InputError(f"the frequency responses have no finite value at {tuple(place.tolist())} (counted from 0)")
    rows = spectra.reshape(-1, spectra.shape[-1]).astype(complex)
    energy = np.linalg.norm(rows, axis=1, keepdims=True)
    if taper and energy.any():
        rows = _tapered(_in_order(rows))
        rows *= energy / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), np.finfo(float).tiny)
    return _uncut(np.fft.ifft(rows).reshape(spectra.shape))


def _in_order(rows: np.ndarray) -> np.ndarray:
    """An FFT's own order has the carrier first, and so the empty edges of the band in its middle."""
    power, reach = (np.abs(rows) ** 2).sum(axis=0), max(rows.shape[1] // 32, 1)
    ends, middle = (np.roll(each, reach)[: 2 * reach].mean() for each in (power, np.fft.fftshift(power)))
    return np.fft.fftshift(rows, axes=1) if middle < GUARD_LEVEL * ends else rows


def _tapered(rows: np.ndarray) -> np.ndarray:
    """A Tukey taper across the subcarriers in use. An unused one among them is filled in from its neighbours."""
    from scipy.signal.windows import tukey

    used = np.flatnonzero(rows.any(axis=0))
    band = np.arange(used[0], used[-1] + 1)
    for gap in np.setdiff1d(band, used):
        after = np.searchsorted(used, gap)
        rows[:, gap] = (rows[:, used[after - 1]] + rows[:, used[after]]) / 2
    rows[:, band] *= tukey(len(band) + 2, TAPERED_SHARE)[1:-1]
    return rows


def _uncut(taps: np.ndarray) -> np.ndarray:
    """Delay is circular here. A response whose peak is near either end is turned, so that its rise stays before it."""
    looks = taps.reshape(len(taps) if taps.ndim > 1 else 1, -1, taps.shape[-1])
    count, margin = taps.shape[-1], taps.shape[-1] // 4
    peak = (np.abs(looks) ** 2).sum(axis=1).argmax(axis=1)
    turn = np.where((peak + margin) % count < 2 * margin, margin - peak, 0)
    return np.take_along_axis(looks, (np.arange(count) - turn[:, None, None]) % count, 2).reshape(taps.shape)
