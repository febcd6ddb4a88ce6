"""The exact bit error rate of each modulation in Gaussian noise, with Gray coding, against the SNR of a symbol."""

from collections.abc import Callable
from functools import partial

import numpy as np
from scipy import special

from linksel._core import FloatArray
from linksel.errors import InputError


def _q(x: FloatArray) -> FloatArray:
    return special.ndtr(-x)


def _psk(order: int, snr: FloatArray) -> FloatArray:
    """Each decision boundary that the phase crosses changes the mean number of wrong bits (Lassing, 2003)."""
    gray = np.arange(order) ^ (np.arange(order) >> 1)
    wrong_bits = [np.bitwise_count(gray ^ np.roll(gray, step)).mean() for step in range(order // 2 + 1)]
    total = np.zeros(np.shape(snr))
    for step, added in enumerate(np.diff(wrong_bits)):
        angle = (2 * step + 1) * np.pi / order
        distance = np.sqrt(2 * snr) * np.sin(angle)
        beyond = _q(distance) / 2 + special.owens_t(distance, 1 / np.tan(angle))
        total += 2 * added * beyond
    return total / np.log2(order)


def _qam(order: int, snr: FloatArray) -> FloatArray:
    """Square constellations (Cho and Yoon, 2002)."""
    side = round(np.sqrt(order))
    weights = np.zeros(side)
    for bit in range(round(np.log2(side))):
        steps = np.arange(side - (side >> (bit + 1)))
        ratio = steps * 2**bit / side
        weights[steps] += (-1) ** np.floor(ratio) * (2**bit - np.floor(ratio + 0.5))
    distance = np.sqrt(3 * snr / (order - 1))
    total = sum(weight * _q((2 * step + 1) * distance) for step, weight in enumerate(weights) if weight)
    return 2 * total / (side * np.log2(side))


_ERROR_RATES: dict[str, Callable[[FloatArray], FloatArray]] = {
    "ook": lambda snr: _q(np.sqrt(snr)),
    "bpsk": lambda snr: _q(np.sqrt(2 * snr)),
    "dbpsk": lambda snr: np.exp(-snr) / 2,
    "qpsk": partial(_qam, 4),
    **{f"{order}psk": partial(_psk, order) for order in (8, 16, 32)},
    **{f"{order}qam": partial(_qam, order) for order in (4, 16, 64, 256, 1024, 4096)},
}
MODULATIONS = tuple(_ERROR_RATES)
"""The names that `bit_error_rate` takes."""


def error_rate_in_noise(modulation: str) -> Callable[[FloatArray], FloatArray]:
    """The bit error rate as a function of the linear SNR. `16-QAM`, `16qam` and `qam16` are one name."""
    letters, digits = ("".join(filter(kind, str(modulation).lower())) for kind in (str.isalpha, str.isdigit))
    name = {"2psk": "bpsk", "4psk": "qpsk", "dpsk": "dbpsk"}.get(digits + letters, digits + letters)
    if name not in _ERROR_RATES:
        raise InputError(f"`modulation` is {modulation!r}; choose from {', '.join(MODULATIONS)}")
    return _ERROR_RATES[name]
