"""Each path's delay, directions and gain from an array response, by SAGE.

Space-alternating generalised expectation-maximisation: paths are found one at a time, strongest first. Then each in
turn is fitted again to the response less all the others, one parameter after another.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.fft import fft
from threadpoolctl import threadpool_limits

from linksel._core import FloatArray, require_within
from linksel.channels.arrays import angles_deg, delay_spectra, dimensions, pulses, steering, unit_vectors
from linksel.errors import InputError

MAX_PATHS = 200
MAX_RADIUS_WAVELENGTHS = 15
SWEEPS = 2
BATCH_SAMPLES = 2_000_000
WEAKEST_PATH = 1e-5
"""As a share of the response's energy."""
LARGEST_STEP_RAD = 0.5
"""In root-mean-square phase, so that a step stays within the main lobe."""


@dataclass(frozen=True, eq=False)
class Paths:
    """Arrays of (responses, paths). Places beyond the paths found have no power."""

    delay_s: FloatArray
    power: FloatArray
    angles_deg: FloatArray
    """(4, responses, paths): the azimuths of arrival and departure, then the zeniths of both."""


def estimate_paths(
    responses: ArrayLike, tap_spacing_s: float, receiver: ArrayLike, sender: ArrayLike, max_paths: int = 20
) -> Paths:
    """Estimate the paths in array responses by SAGE.

    Waves are taken to be plane, and the band flat and as wide as the sample rate. A flat array cannot tell front from
    back, so all its paths are put on one side. A line gives only the angle from its axis, so its azimuths and zeniths
    mean nothing apart.

    Parameters
    ----------
    responses
        Complex amplitudes of shape (responses, receiving elements, sending elements, taps).
    tap_spacing_s
        The time between two taps, in seconds.
    receiver, sender
        The positions of each array's isotropic elements, (elements, 3), in wavelengths.
    max_paths
        The most paths to look for in a response.

    Returns
    -------
    Paths
        Each path's delay, power and angles.

    References
    ----------
    Fleury and others, IEEE J. Sel. Areas Commun. 17(3), 1999. doi:10.1109/49.753729
    """
    data, ends = np.asarray(responses), [_End(receiver, "the receiver"), _End(sender, "the sender")]
    require_within(max_paths, 1, MAX_PATHS, "max_paths")
    elements = tuple(len(end.positions) for end in ends)
    if data.ndim != 4 or data.shape[1:3] != elements or not data.size or data.dtype.kind != "c":
        needed = f"(responses, {elements[0]}, {elements[1]}, taps)"
        raise InputError(f"these arrays need complex responses of shape {needed}, not {data.dtype} of {data.shape}")
    size = max(1, BATCH_SAMPLES // data[0].size)
    with threadpool_limits(1):  # the matrices are small, and on a busy machine BLAS threads make this 15 times slower
        fits = [_PathFit(data[at : at + size], at, ends, max_paths).run() for at in range(0, len(data), size)]
    delay, power, arrival, departure = (np.concatenate(parts) for parts in zip(*fits, strict=True))
    (aoa, zoa), (aod, zod) = ends[0].angles_deg(arrival), ends[1].angles_deg(departure)
    return Paths(delay * tap_spacing_s, power, np.array([aoa, aod, zoa, zod]))


class _End:
    """One array, with a grid of directions fine enough to land in any path's main lobe."""

    def __init__(self, positions: ArrayLike, name: str) -> None:
        given = require_within(positions, -1e9, 1e9, f"a position of {name}")
        if given.ndim != 2 or given.shape[1] != 3 or not len(given):
            raise InputError(f"the positions of {name} have the shape {given.shape}; it must be (elements, 3)")
        self.positions = given - given.mean(axis=0)
        radius = np.linalg.norm(self.positions, axis=1).max()
        require_within(radius, 0, MAX_RADIUS_WAVELENGTHS, f"the radius of {name} in wavelengths")
        points = np.arange(int(400 * max(radius, 0.7) ** 2))  # on a Fibonacci spiral
        self.grid = unit_vectors(137.50776 * points, np.degrees(np.arccos(1 - (2 * points + 1) / len(points))))
        self.beams = steering(self.positions, self.grid).conj()

    def search(self, signals: np.ndarray) -> FloatArray:
        """The direction that holds most of the power of (responses, elements, looks)."""
        beams = (self.beams @ signals).view(np.float32)
        return self.grid[np.vecdot(beams, beams).argmax(axis=1)]

    def refine(self, directions: FloatArray, signals: np.ndarray) -> FloatArray:
        along = directions @ self.positions.T
        slopes = 2 * np.pi * (self.positions - along[:, :, None] * directions[:, None, :])
        moved = directions + _step(signals * steering(self.positions, directions).conj(), slopes)
        return moved / np.linalg.norm(moved, axis=1, keepdims=True)

    def angles_deg(self, directions: FloatArray) -> tuple[FloatArray, FloatArray]:
        count, normal = dimensions(self.positions)
        if count == 2:
            directions = directions - 2 * np.minimum(directions @ normal, 0)[..., None] * normal
        return angles_deg(directions)


def _step(aligned: np.ndarray, slopes: FloatArray) -> FloatArray:
    """A Gauss-Newton step towards the largest |sum of aligned|.

    `aligned` is the signal with the model's phases taken out, (responses, samples). `slopes` holds the derivatives of
    those phases, (responses or 1, samples, parameters), with a mean of zero.
    """
    mean = aligned.mean(axis=1, keepdims=True, dtype=complex)
    errors_rad = (aligned * mean.conj()).imag / np.maximum(np.abs(mean) ** 2, 1e-30)
    normal = slopes.mT @ slopes + 1e-6 * np.eye(slopes.shape[2])
    step = np.linalg.solve(normal, slopes.mT @ errors_rad[:, :, None])
    size_rad = np.sqrt((step.mT @ normal @ step)[:, 0] / aligned.shape[1])
    return step[:, :, 0] / np.maximum(size_rad / LARGEST_STEP_RAD, 1)


class _PathFit:
    """A batch of responses and their paths. The residual is never formed: each path is an outer product, so its
    share of any projection costs next to nothing."""

    def __init__(self, responses: np.ndarray, first: int, ends: list[_End], paths: int) -> None:
        count, receiving, sending, self.taps = responses.shape
        self.peak = np.abs(responses).max(axis=(1, 2, 3)).astype(float)
        for index in np.flatnonzero(~np.isfinite(self.peak) | (self.peak == 0))[:1]:
            raise InputError(f"response {first + index} is all zero, or has a tap that is not a number")
        scaled = responses * (1 / self.peak).astype(responses.real.dtype)[:, None, None, None]
        self.data = scaled.astype(np.complex64, copy=False).reshape(count, -1, self.taps)
        self.ends, self.shape = ends, (count, receiving, sending)
        self.delay = np.zeros((count, paths))
        self.arrival, self.departure = np.tile([1.0, 0, 0], (2, count, paths, 1))
        self.gain = np.zeros((count, paths), np.complex64)
        self.pulse = np.zeros((count, paths, self.taps), np.complex64)
        self.pattern = np.zeros((count, paths, receiving * sending), np.complex64)

    def run(self) -> tuple[FloatArray, FloatArray, FloatArray, FloatArray]:
        found, least_power = self._find_paths()
        for _ in range(SWEEPS):
            for path in range(found):
                self._update(path, steps=1)
                self.gain[:, path] *= np.abs(self.gain[:, path]) ** 2 > least_power
        return self.delay, np.abs(self.gain * self.peak[:, None]) ** 2, self.arrival, self.departure

    def _find_paths(self) -> tuple[int, FloatArray]:
        """Successive cancellation. Returns how many places are used, and the power that noise alone would not reach."""
        pairs, samples = self.data.shape[1], self.data[0].size
        profile = (self.data.real**2 + self.data.imag**2).sum(axis=1, dtype=float)
        energy = profile.sum(axis=1)
        for path in range(self.gain.shape[1]):
            self.delay[:, path] = tap = profile.argmax(axis=1)
            rows = np.arange(len(tap))
            others = (self.gain * self.pulse[rows, :, tap])[:, None, :] @ self.pattern
            self._point(path, (self.data[rows, :, tap] - others[:, 0]).reshape(self.shape))
            self._update(path, steps=3)
            noise = np.maximum(profile.sum(axis=1) - pairs * np.abs(self.gain[:, path]) ** 2, 0) / samples
            least_power = np.maximum(noise * (np.log(samples) + 12), WEAKEST_PATH * energy) / pairs
            self.gain[:, path] *= np.abs(self.gain[:, path]) ** 2 > least_power
            if not self.gain[:, path].any():
                break
            own = self.gain[:, path, None] * self.pulse[:, path]
            profile -= 2 * (own.conj() * self._beam(self.pattern[:, path])).real + pairs * np.abs(own) ** 2
        return path + 1, least_power

    def _point(self, path: int, matrix: np.ndarray) -> None:
        receiver, sender = self.ends
        self.arrival[:, path] = receiver.search(matrix)
        sent = steering(receiver.positions, self.arrival[:, path]).conj()[:, None, :] @ matrix
        self.departure[:, path] = sender.search(sent.mT)
        self._aim(path, matrix, steps=1)

    def _update(self, path: int, steps: int) -> None:
        self.gain[:, path] = 0  # so that the projections hold this path and leave out the others
        spectrum, frequencies = fft(self._beam(self.pattern[:, path])), np.fft.fftfreq(self.taps)
        slopes = -2 * np.pi * (frequencies - frequencies.mean())[None, :, None]
        for _ in range(steps):
            self.delay[:, path] += _step(spectrum * delay_spectra(self.delay[:, path], self.taps).conj(), slopes)[:, 0]
        self.pulse[:, path] = pulses(self.delay[:, path], self.taps)
        matrix = self._gate(self.pulse[:, path])
        self._aim(path, matrix.reshape(self.shape), steps)
        self.gain[:, path] = np.vecdot(self.pattern[:, path], matrix) / matrix.shape[1]

    def _aim(self, path: int, matrix: np.ndarray, steps: int) -> None:
        (receiver, sender), arrival, departure = self.ends, self.arrival[:, path], self.departure[:, path]
        sending = steering(sender.positions, departure)
        for _ in range(steps):
            arrival[:] = receiver.refine(arrival, np.vecdot(sending[:, None, :], matrix))
            receiving = steering(receiver.positions, arrival)
            departure[:] = sender.refine(departure, np.vecdot(receiving[:, None, :], matrix.mT))
            sending = steering(sender.positions, departure)
        self.pattern[:, path] = (receiving[:, :, None] * sending[:, None, :]).reshape(len(matrix), -1)

    def _beam(self, pattern: np.ndarray) -> np.ndarray:
        """The residual seen through one pair of beams: (responses, taps)."""
        overlap = self.gain * np.vecdot(pattern[:, None, :], self.pattern)
        return (pattern.conj()[:, None, :] @ self.data - overlap[:, None, :] @ self.pulse)[:, 0]

    def _gate(self, pulse: np.ndarray) -> np.ndarray:
        """The residual at one delay: (responses, pairs of elements)."""
        overlap = self.gain * np.vecdot(pulse[:, None, :], self.pulse)
        return (self.data @ pulse.conj()[:, :, None])[:, :, 0] - (overlap[:, None, :] @ self.pattern)[:, 0]
