"""What a channel sounder would record: band-limited, noisy impulse responses, with one antenna or with arrays."""

import numpy as np
from pydantic import Field

from linksel._core import FloatArray
from linksel.channels.arrays import ONE_ELEMENT, phasors, pulses, steering, unit_vectors
from linksel.channels.rays import Rays
from linksel.channels.scenarios import TableEntry

FIRST_PATH_TAP = 16


class Sounder(TableEntry):
    bandwidth_mhz: float = Field(default=50, ge=1, le=2000)
    """Also the rate of the taps."""
    taps: int = Field(default=256, ge=64, le=8192)
    snr_db: float = Field(default=20, ge=-10, le=100)
    """Mean received power over noise power, across the band, for each pair of elements."""

    @property
    def tap_spacing_s(self) -> float:
        return 1e-6 / self.bandwidth_mhz

    def record(self, rays: Rays, gains: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """From `tap_gains` to responses, (rows, receiving, sending, taps). What arrives after the last tap is lost."""
        delay_taps = FIRST_PATH_TAP + rays.tap_delay_s / self.tap_spacing_s
        shapes = pulses(delay_taps, self.taps) * (delay_taps < self.taps - FIRST_PATH_TAP)[:, :, None]
        responses = gains.reshape(len(gains), -1, gains.shape[-1]) @ shapes
        noise = rng.standard_normal((*responses.shape[:2], 2 * self.taps), np.float32).view(np.complex64)
        noise *= np.sqrt(10 ** (-(rays.loss_db + self.snr_db) / 10) / self.taps / 2, dtype=np.float32)[:, None, None]
        responses += noise
        return responses.reshape(*gains.shape[:3], self.taps)


def tap_gains(
    rays: Rays, phases_rad: np.ndarray, receiver: FloatArray = ONE_ELEMENT, sender: FloatArray = ONE_ELEMENT
) -> np.ndarray:
    """Complex gains at `rays.tap_delay_s`, (rows, receiving, sending, taps): 3GPP TR 38.901, 7.5, steps 11 and 12."""
    gains = phasors(phases_rad) * np.sqrt(rays.power * 10 ** (-rays.loss_db[:, None] / 10), dtype=np.float32)
    gains = gains[:, :, None, None]
    if len(receiver) > 1:
        gains = gains * steering(receiver, unit_vectors(*rays.angles_deg[::2]))[:, :, :, None]
    if len(sender) > 1:
        gains = gains * steering(sender, unit_vectors(*rays.angles_deg[1::2]))[:, :, None, :]
    return np.moveaxis(rays.per_tap(gains), 1, -1)
