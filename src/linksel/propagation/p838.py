"""ITU-R P.838-3: attenuation by rain."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from linksel._core import FloatArray, require_within
from linksel.quantities import checked
from linksel.results import keeps_index


class _Fit(NamedTuple):
    """A sum of Gaussians and a line, in log frequency (equations 2 and 3)."""

    a: tuple[float, ...]
    b: tuple[float, ...]
    c: tuple[float, ...]
    slope: float
    offset: float

    def at(self, log_ghz: FloatArray) -> FloatArray:
        bumps = np.exp(-(((log_ghz[..., None] - self.b) / self.c) ** 2))
        return bumps @ np.array(self.a) + self.slope * log_ghz + self.offset


# Tables 1 to 4.
_LOG_K_HORIZONTAL = _Fit(
    (-5.33980, -0.35351, -0.23789, -0.94158),
    (-0.10008, 1.26970, 0.86036, 0.64552),
    (1.13098, 0.45400, 0.15354, 0.16817),
    -0.18961,
    0.71147,
)
_LOG_K_VERTICAL = _Fit(
    (-3.80595, -3.44965, -0.39902, 0.50167),
    (0.56934, -0.22911, 0.73042, 1.07319),
    (0.81061, 0.51059, 0.11899, 0.27195),
    -0.16398,
    0.63297,
)
_ALPHA_HORIZONTAL = _Fit(
    (-0.14318, 0.29591, 0.32177, -5.37610, 16.1721),
    (1.82442, 0.77564, 0.63773, -0.96230, -3.29980),
    (-0.55187, 0.19822, 0.13164, 1.47828, 3.43990),
    0.67849,
    -1.95537,
)
_ALPHA_VERTICAL = _Fit(
    (-0.07771, 0.56727, -0.20238, -48.2991, 48.5833),
    (2.33840, 0.95545, 1.14520, 0.791669, 0.791459),
    (-0.76284, 0.54039, 0.26809, 0.116226, 0.116479),
    -0.053739,
    0.83433,
)


@keeps_index
def rain_attenuation_db_km(
    frequency_ghz: ArrayLike, rain_mm_h: ArrayLike, tilt_deg: ArrayLike = 0, elevation_deg: ArrayLike = 0
) -> FloatArray:
    """Specific attenuation by rain. Valid from 1 to 1000 GHz.

    The polarisation's tilt is 0° for horizontal, 90° for vertical and 45° for circular.

    References
    ----------
    ITU-R P.838-3, equation 1.
    """
    k, alpha = rain_power_law(frequency_ghz, tilt_deg, elevation_deg)
    return k * checked(rain_mm_h, "rain_mm_h") ** alpha


def rain_power_law(
    frequency_ghz: ArrayLike, tilt_deg: ArrayLike = 0, elevation_deg: ArrayLike = 0
) -> tuple[FloatArray, FloatArray]:
    """The coefficients k and α of the law k·R^α in dB/km. Valid from 1 to 1000 GHz.

    References
    ----------
    ITU-R P.838-3, equations 4 and 5.
    """
    log_ghz = np.log10(checked(frequency_ghz, "frequency_ghz"))
    tilt = np.radians(require_within(tilt_deg, -180, 180, "tilt_deg"))
    elevation = np.radians(require_within(elevation_deg, -90, 90, "elevation_deg"))
    horizontal_share = (1 + np.cos(elevation) ** 2 * np.cos(2 * tilt)) / 2
    horizontal = horizontal_share * 10 ** _LOG_K_HORIZONTAL.at(log_ghz)
    vertical = (1 - horizontal_share) * 10 ** _LOG_K_VERTICAL.at(log_ghz)
    k = horizontal + vertical
    return k, (horizontal * _ALPHA_HORIZONTAL.at(log_ghz) + vertical * _ALPHA_VERTICAL.at(log_ghz)) / k
