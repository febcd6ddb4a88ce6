"""What the recent past says about each link's margin."""

from typing import NamedTuple

import numpy as np

from linksel._core import FloatArray, kernel
from linksel.policies.readings import Flags

FAST_S, SLOW_S = 20.0, 300.0


class Trends(NamedTuple):
    """Each as (steps, links), in dB."""

    fast: FloatArray
    slow: FloatArray
    rms: FloatArray
    """The root mean square of the margin's departure from its fast mean."""


def start_trends(links: int) -> FloatArray:
    """For each link: the two means, the mean square, and the time of the last reading."""
    return np.tile([0.0, 0.0, 0.0, -np.inf], (links, 1))


def trends(time_s: FloatArray, valid: Flags, margins_db: FloatArray, state: FloatArray) -> Trends:
    """Exponential means that skip invalid readings, and that forget by the clock, not by the count."""
    return Trends(*_running_means(time_s, valid, margins_db, state))


@kernel
def _running_means(time_s: FloatArray, valid: Flags, margins_db: FloatArray, state: FloatArray) -> FloatArray:
    steps, links = margins_db.shape
    means = np.empty((3, links, steps)).transpose(0, 2, 1)
    age_s = fast = slow = 0.0
    for t in range(steps):
        if time_s[t] - state[0, 3] != age_s:
            age_s = time_s[t] - state[0, 3]
            fast, slow = -np.expm1(-age_s / FAST_S), -np.expm1(-age_s / SLOW_S)
        for j in range(links):
            if valid[t]:
                surprise = margins_db[t, j] - state[j, 0]
                state[j, 0] += fast * surprise
                state[j, 1] += slow * (margins_db[t, j] - state[j, 1])
                state[j, 2] += slow * ((surprise**2 if age_s < SLOW_S else 1.0) - state[j, 2])
                state[j, 3] = time_s[t]
            means[0, t, j], means[1, t, j], means[2, t, j] = state[j, 0], state[j, 1], np.sqrt(state[j, 2])
    return means
