"""Antenna arrays of isotropic elements. Positions are (elements, 3), in wavelengths, with z upward."""

import numpy as np
from scipy.fft import ifft

from linksel._core import FloatArray

ONE_ELEMENT = np.zeros((1, 3))


def cylinder(rings: int, per_ring: int, *, capped: bool = False) -> FloatArray:
    """Stacked rings, each turned half a place against the last, with all spacings half a wavelength.

    `capped` adds one element on the axis, above the top ring.
    """
    ring, place = np.divmod(np.arange(rings * per_ring), per_ring)
    azimuth, radius = 2 * np.pi * (place + ring / 2) / per_ring, 0.25 / np.sin(np.pi / per_ring)
    positions = np.column_stack([radius * np.cos(azimuth), radius * np.sin(azimuth), ring / 2])
    return np.vstack([positions, [0, 0, rings / 2]]) if capped else positions


BASE_STATION = cylinder(3, 10, capped=True)
TERMINAL = cylinder(2, 4)


def unit_vectors(azimuth_deg: np.ndarray, zenith_deg: np.ndarray) -> np.ndarray:
    azimuth, zenith = np.radians(azimuth_deg), np.radians(zenith_deg)
    return np.stack([np.sin(zenith) * np.cos(azimuth), np.sin(zenith) * np.sin(azimuth), np.cos(zenith)], axis=-1)


def angles_deg(vectors: FloatArray) -> tuple[FloatArray, FloatArray]:
    """The azimuth and the zenith angle of unit vectors."""
    x, y, z = np.moveaxis(vectors, -1, 0)
    return np.degrees(np.arctan2(y, x)), np.degrees(np.arctan2(np.hypot(x, y), z))


def phasors(phase_rad: np.ndarray) -> np.ndarray:
    """exp(j phase) in single precision; the real sine and cosine are many times quicker than the complex exp."""
    phase, result = phase_rad.astype(np.float32, copy=False), np.empty(phase_rad.shape, np.complex64)
    result.real, result.imag = np.cos(phase), np.sin(phase)
    return result


def steering(positions: FloatArray, directions: np.ndarray) -> np.ndarray:
    """Each element's response to plane waves along unit vectors: (..., elements)."""
    return phasors(directions @ (2 * np.pi * positions.T).astype(directions.dtype))


def dimensions(positions: FloatArray) -> tuple[int, FloatArray]:
    """How many dimensions the array spans, and the normal of the plane that fits it best."""
    spreads, axes = np.linalg.eigh(np.cov(positions.T, bias=True) if len(positions) > 1 else np.zeros((3, 3)))
    normal = axes[:, 0]
    return int((spreads > 0.01**2).sum()), normal * np.sign(normal[np.abs(normal).argmax()])


def pulses(delay_taps: FloatArray, taps: int) -> np.ndarray:
    """The taps of paths seen through a flat band as wide as the sample rate: (..., taps). Each has unit energy."""
    return ifft(delay_spectra(delay_taps, taps))


def delay_spectra(delay_taps: FloatArray, taps: int) -> np.ndarray:
    return phasors(-2 * np.pi * delay_taps[..., None] * np.fft.fftfreq(taps))
