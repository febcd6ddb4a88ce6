"""ITU-R P.525: free-space loss."""

import numpy as np
from numpy.typing import ArrayLike

from linksel._core import FloatArray, require_within
from linksel.quantities import checked
from linksel.results import keeps_index

SPEED_OF_LIGHT_M_S = 299_792_458.0


@keeps_index
def free_space_loss_db(frequency_ghz: ArrayLike, distance_m: ArrayLike) -> FloatArray:
    """Loss between isotropic antennas, 20 log(4πd/λ). From 1 GHz to visible light, 1 m to 100 km.

    References
    ----------
    ITU-R P.525.
    """
    frequency_hz = 1e9 * require_within(frequency_ghz, 1, 1e6, "frequency_ghz", hint="Give GHz, not Hz.")
    return 20 * np.log10(4 * np.pi * frequency_hz / SPEED_OF_LIGHT_M_S * checked(distance_m, "distance_m"))
