"""Features of measured power-delay profiles: the noise floor, the first path, and a window that starts there."""

import numpy as np
from pydantic import Field
from scipy.ndimage import maximum_filter1d, uniform_filter1d

from linksel._core import FloatArray
from linksel.channels.features import FIRST_PATH_S, delay_moments_s, first_path_features, k_factor_db
from linksel.channels.scenarios import TableEntry

LEAST_NOISY_TAPS = 32
"""A shorter response has no room to show its noise, and is taken to have none."""
SMOOTHING_TAPS = 15
LEAST_EXCESS = 2
"""The floor is only an estimate, so nothing under this multiple of it counts as signal."""


class Window(TableEntry):
    window_taps: int | None = Field(default=None, ge=2)
    """The taps to use, with those of `lead_taps`. By default, all until the response sinks into the noise."""
    lead_taps: int = Field(default=5, ge=0)
    """How many taps before the first path the window starts, to hold that pulse's rising edge."""
    first_path_db: float = Field(default=20, gt=0, le=100)
    """The first path is no further than this below the strongest; pulses have side lobes that come before them."""
    noise_free: bool = False
    """Take the responses to have no noise."""


class Profiles:
    """Powers of shape (responses, taps), each the mean of `looks` complex samples; a real one counts half."""

    def __init__(self, power: FloatArray, window: Window, looks: float = 1) -> None:
        taps = power.shape[1]
        self.noise = np.zeros((len(power), 1)) if window.noise_free else _noise_floor(power)
        # Levels that noise alone passes in about one response in a million, in one tap and in a run of taps.
        surprise = np.log(taps) + 12
        in_one, in_run = (self.noise * _excess(surprise, count) for count in (looks, looks * SMOOTHING_TAPS))
        self.turn = _wrapped_taps(power, in_run)
        self.power = np.take_along_axis(power, (np.arange(taps) - self.turn) % taps, 1) if self.turn.any() else power
        peak = self.power.max(axis=1, keepdims=True)
        self.is_signal = maximum_filter1d(self.power > in_one, 3, mode="constant")
        self.is_signal |= uniform_filter1d(self.power, SMOOTHING_TAPS, mode="constant") > in_run
        self.has_path = (peak > in_one)[:, 0]
        level = np.minimum(np.maximum(in_one, peak * 10 ** (-window.first_path_db / 10)), peak)
        self.onset = (self.power >= level).argmax(axis=1)
        self.first = _next_peak(self.power, self.onset)
        self.start = self.first - window.lead_taps
        self.stop = self._end_of_signal() if window.window_taps is None else self.start + window.window_taps

    def _end_of_signal(self) -> np.ndarray:
        """Past the last tap above the noise, for as long as the tail's mean stays clear of the floor."""
        taps = np.arange(self.power.shape[1])
        last = len(taps) - self.is_signal[:, ::-1].argmax(axis=1, keepdims=True)
        gathered = np.cumsum((self.power - LEAST_EXCESS * self.noise) * (taps >= last), axis=1)
        return np.maximum(last[:, 0], gathered.argmax(axis=1) + 1)

    def holds(self, taps: np.ndarray) -> np.ndarray:
        return (taps >= self.start[:, None]) & (taps < self.stop[:, None])

    def features(self, tap_spacing_s: float) -> dict[str, np.ndarray]:
        taps = np.arange(self.power.shape[1])
        inside = self.holds(taps)
        delay_s = (taps - self.first[:, None]) * tap_spacing_s
        signal = self._without_noise(inside, delay_s)
        mean_s, spread_s = delay_moments_s(delay_s, signal)
        amplitude = np.sqrt(self.power) * inside
        amplitude /= amplitude.max(axis=1, keepdims=True)
        since_onset_s = (taps - self.onset[:, None]) * tap_spacing_s
        # A pulse that is wider than the first path's span is taken up to the tap after its peak.
        is_first = (since_onset_s >= 0) & ((since_onset_s < FIRST_PATH_S) | (taps <= self.first[:, None] + 1))
        return {
            "delay_spread_s": spread_s,
            "path_loss_db": -10 * np.log10(signal.sum(axis=1)),
            "k_factor_db": k_factor_db(signal),
            "kurtosis": _kurtosis(amplitude, inside),
            "rise_time_s": ((amplitude >= 0.9).argmax(axis=1) - (amplitude >= 0.1).argmax(axis=1)) * tap_spacing_s,
            "mean_excess_delay_s": mean_s,
            "first_path_index": (self.first - self.turn[:, 0]) % len(taps),
            **first_path_features(since_onset_s, signal, is_first),
        }

    def _without_noise(self, inside: np.ndarray, delay_s: FloatArray) -> FloatArray:
        """Each tap less the noise's mean. A threshold would lose the weak, late energy that sets the delay spread.

        Where the weak taps sum to less than nothing, they are noise, and only the taps above it count.
        """
        excess = (self.power - self.noise) * inside
        weak = excess * ~self.is_signal
        holds_energy = (weak.sum(axis=1) > 0) & (np.vecdot(weak, delay_s**2) > 0)
        return excess - weak * ~holds_energy[:, None]


def _noise_floor(power: FloatArray) -> FloatArray:
    """The mean power of the quiet stretches of each response. Zeros that only pad its ends are passed over."""
    size = max(power.shape[1] // 16, 8)
    if power.shape[1] < LEAST_NOISY_TAPS:
        return np.zeros((len(power), 1))
    is_used = (
        np.logical_or.accumulate(power > 0, axis=1) & np.logical_or.accumulate(power[:, ::-1] > 0, axis=1)[:, ::-1]
    )
    means, used = (x[:, x.shape[1] % size :].reshape(len(x), -1, size).mean(axis=2) for x in (power, is_used))
    is_whole = used == 1
    quietest = np.where(is_whole, means, np.inf).min(axis=1, keepdims=True)
    is_quiet = is_whole & (means <= quietest * (1 + 8 / np.sqrt(size)))
    floor = (means * is_quiet).sum(axis=1) / np.maximum(is_quiet.sum(axis=1), 1)
    span = is_used.sum(axis=1)
    is_noisy = (span >= LEAST_NOISY_TAPS) & (np.count_nonzero(power, axis=1) > span / 2)  # noise leaves few zeros
    return (floor * is_noisy)[:, None]


def _excess(surprise: float, count: float) -> float:
    """A multiple of the mean that the mean of `count` noise powers passes with probability under exp(-surprise)."""
    return max(1 + np.sqrt(2 * surprise / count) + surprise / count, LEAST_EXCESS) if count > 1 else surprise / count


def _wrapped_taps(power: FloatArray, level: FloatArray) -> np.ndarray:
    """How many of the last taps belong before the first. An inverse FFT puts the rising edge of an early path there."""
    if power.shape[1] < LEAST_NOISY_TAPS:
        return np.zeros((len(power), 1), int)
    is_loud = uniform_filter1d(power, SMOOTHING_TAPS, mode="nearest") > level
    run = is_loud[:, ::-1].argmin(axis=1, keepdims=True)
    before, after = (np.median(edge, axis=1, keepdims=True) for edge in (power[:, -3:], power[:, :3]))
    return run * ((before > level / 2) & (after > level / 2) & (run < power.shape[1] / 2))


def _next_peak(power: FloatArray, start: np.ndarray) -> np.ndarray:
    is_falling = np.diff(power, append=0) <= 0
    return (is_falling & (np.arange(power.shape[1]) >= start[:, None])).argmax(axis=1)


def _kurtosis(amplitude: FloatArray, inside: np.ndarray) -> FloatArray:
    """3 for a Gaussian. Where all amplitudes are equal it is 1, the least that it can be."""
    count = inside.sum(axis=1)
    squares = ((amplitude - (amplitude.sum(axis=1) / count)[:, None]) * inside) ** 2
    variance, fourth = squares.sum(axis=1) / count, np.vecdot(squares, squares) / count
    return np.divide(fourth, variance**2, out=np.ones(len(count)), where=variance > 1e-20)
