"""ITU-R P.676-13, Annex 1: absorption by oxygen and water vapour, line by line."""

from collections.abc import Callable
from functools import cache
from math import sqrt

import numpy as np
from numpy.typing import ArrayLike

from linksel._core import FloatArray, kernel
from linksel.propagation.p453 import VAPOUR_G_K_PER_M3_HPA, ZERO_CELSIUS_K
from linksel.propagation.p676_lines import OXYGEN, WATER_VAPOUR
from linksel.quantities import checked
from linksel.results import keeps_index

_BLOCK = 512  # states that stay in the processor's cache while every line passes over them
_INTERPRET_UP_TO = 4  # for so few values, starting Numba costs far more than it saves


@keeps_index
def gas_attenuation_db_km(
    frequency_ghz: ArrayLike, dry_pressure_hpa: ArrayLike, temperature_c: ArrayLike, vapour_density_g_m3: ArrayLike
) -> FloatArray:
    """Specific attenuation by dry air and water vapour. Valid from 1 to 1000 GHz.

    `dry_pressure_hpa` is the barometric pressure less that of the vapour.

    References
    ----------
    ITU-R P.676-13, Annex 1.
    """
    frequency = checked(frequency_ghz, "frequency_ghz")
    dry = checked(dry_pressure_hpa, "dry_pressure_hpa")
    kelvin = checked(temperature_c, "temperature_c") + ZERO_CELSIUS_K
    vapour = checked(vapour_density_g_m3, "vapour_density_g_m3") * kelvin / VAPOUR_G_K_PER_M3_HPA
    air = np.broadcast(dry, kelvin, vapour)
    shape = np.broadcast_shapes(frequency.shape, air.shape)

    def flat(values: FloatArray, spread: bool) -> FloatArray:
        return np.full(shape, values).ravel() if spread else np.array(values).ravel()

    p, e, theta = (flat(values, air.size != 1) for values in (dry, vapour, 300 / kelvin))
    f = flat(frequency, True)
    add_up = _attenuation if f.size <= _INTERPRET_UP_TO else _compiled()
    return add_up(f, p, e, theta, np.log(theta), OXYGEN, WATER_VAPOUR).reshape(shape)[()]


@cache
def _compiled() -> Callable[..., FloatArray]:
    return kernel(_attenuation, fastmath={"contract"})


def _attenuation(
    frequencies: FloatArray,
    dry: FloatArray,
    vapour: FloatArray,
    thetas: FloatArray,
    log_thetas: FloatArray,
    oxygen: FloatArray,
    water: FloatArray,
) -> FloatArray:
    """Equations 1 to 9, for one state of the air or for one state a frequency. Numba inlines the inner functions."""

    def exp(x: float) -> float:
        # The library's exp would stop the loops from using vector instructions. Within 1e-10 for |x| < 8.
        x *= 1 / 16
        y = 1 / 720 + x * (1 / 5040 + x * (1 / 40320 + x * (1 / 362880 + x * (1 / 3628800))))
        y = 1 + x * (1 + x * (1 / 2 + x * (1 / 6 + x * (1 / 24 + x * (1 / 120 + x * y)))))
        y *= y
        y *= y
        y *= y
        return y * y

    def oxygen_line(a: tuple[float, ...], p: float, e: float, theta: float, theta_08: float) -> tuple[float, ...]:
        strength = a[1] * 1e-7 * p * theta * theta * theta * exp(a[2] * (1 - theta))
        width = a[3] * 1e-4 * (p * theta_08 + 1.1 * e * theta)  # a4 is zero for every line
        return strength, sqrt(width * width + 2.25e-6), (a[5] + a[6] * theta) * 1e-4 * (p + e) * theta_08

    def water_line(b: tuple[float, ...], p: float, e: float, theta: float, log: float) -> tuple[float, ...]:
        strength = b[1] * 0.1 * e * exp(3.5 * log + b[2] * (1 - theta))
        width = b[3] * 1e-4 * (p * exp(b[4] * log) + b[5] * e * exp(b[6] * log))
        return strength, 0.535 * width + sqrt(0.217 * width * width + 2.1316e-12 * b[0] * b[0] / theta), 0.0

    def absorption(f: float, centre: float, line: tuple[float, ...]) -> float:
        strength, width, interference = line
        near, far = centre - f, centre + f
        near_2, far_2 = near * near + width * width, far * far + width * width
        shape = (width - interference * near) * far_2 + (width - interference * far) * near_2
        return strength * shape / (centre * near_2 * far_2)

    def dry_continuum(f: float, p: float, e: float, theta: float, theta_08: float) -> float:
        width = 5.6e-4 * (p + e) * theta_08
        nitrogen = 1.4e-12 * p * theta * sqrt(theta) / (1 + 1.9e-5 * f * sqrt(f))
        return p * theta * theta * (6.14e-5 * width / (width * width + f * f) + nitrogen)

    result = np.zeros(frequencies.size)
    one_state = dry.size == 1
    for start in range(0, frequencies.size, _BLOCK):
        f, total = frequencies[start : start + _BLOCK], result[start : start + _BLOCK]
        states = slice(0, 1) if one_state else slice(start, start + _BLOCK)
        p, e, theta, log = dry[states], vapour[states], thetas[states], log_thetas[states]
        theta_08 = np.exp(0.8 * log)
        for row in oxygen:
            a = (row[0], row[1], row[2], row[3], row[4], row[5], row[6])
            if one_state:
                line = oxygen_line(a, p[0], e[0], theta[0], theta_08[0])
                for i in range(f.size):
                    total[i] += absorption(f[i], a[0], line)
            else:
                for i in range(f.size):
                    total[i] += absorption(f[i], a[0], oxygen_line(a, p[i], e[i], theta[i], theta_08[i]))
        for row in water:
            b = (row[0], row[1], row[2], row[3], row[4], row[5], row[6])
            if one_state:
                line = water_line(b, p[0], e[0], theta[0], log[0])
                for i in range(f.size):
                    total[i] += absorption(f[i], b[0], line)
            else:
                for i in range(f.size):
                    total[i] += absorption(f[i], b[0], water_line(b, p[i], e[i], theta[i], log[i]))
        for i in range(f.size):
            j = 0 if one_state else i
            total[i] = 0.1820 * f[i] * f[i] * (total[i] + dry_continuum(f[i], p[j], e[j], theta[j], theta_08[j]))
    return result
