"""The one rule that says whether a link is working, unknown or dead, and which link traffic may take.

Policies, saved models and the service call it. The C and ONNX exports are its translations, and are tested against it.
"""

from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from linksel._core import FloatArray, kernel

LOWEST_SNR_DB = -300.0
"""A finite value under this is a code, and no reading. Minus infinity is a link that is reported down."""
LOST_POLLS = 3
MAX_AGE_S = 3000.0
"""Enough for three lost polls at a quarter of an hour, the slowest usual interval."""
NEAR_DB = 5.0
"""A link with less margin than this is near its threshold. By default, hysteresis asks as much of a new link."""
NO_LINK = -1

# The three states in shades, from the worst to the best.
DEAD = 0  # it reads under its threshold, or is reported down
WAS_DEAD = 1  # its poll was lost, and its last reading, which still stands, was dead
UNKNOWN = 2  # it has no reading that stands
UNREAD = 3  # the client says that it is in use, and it has yet to be read
UNMETERED = 4  # no input gives its SNR
KEPT = 5  # its poll was lost, and its last reading, which still stands, was working
WORKING = 6
STRONG = 7  # it works, and is not near its threshold
STATE_NAMES = ("dead", *["unknown"] * 5, "working", "working")


class Meters(NamedTuple):
    """For each SNR input: its link's place, the range that is believed, and the SNR from which the link works."""

    link: NDArray[np.intp]
    low_db: FloatArray
    high_db: FloatArray
    works_db: FloatArray
    unmetered: NDArray[np.int8]
    """For each label, its state if no input gives one."""


def no_readings(inputs: int) -> FloatArray:
    """For each input: its last reading, the time of that, and the polls lost since. Infinity marks an `UNREAD` link."""
    return np.tile([np.nan, np.inf, 0.0], (inputs, 1))


def states_of_links(
    meters: Meters, snr_db: FloatArray, time_s: FloatArray, last: FloatArray, lost_polls: int, max_age_s: float
) -> tuple[NDArray[np.int8], FloatArray]:
    """Each link's state as (steps, labels), and the SNR that stands as (steps, inputs), which is NaN if none does.

    A reading stands through `lost_polls` lost polls, for at most `max_age_s`. One that was near the threshold does
    not stand while another link is well clear of its own, since the signal itself may be what was lost.
    """
    states = np.empty((len(time_s), len(meters.unmetered)), np.int8)
    states[:] = meters.unmetered
    standing_db = np.empty(snr_db.shape, order="F")
    _track(*meters[:4], snr_db, time_s, last, float(lost_polls), float(max_age_s), states, standing_db)
    return states, standing_db


@kernel
def _track(
    link: NDArray[np.intp],
    low_db: FloatArray,
    high_db: FloatArray,
    works_db: FloatArray,
    snr_db: FloatArray,
    time_s: FloatArray,
    last: FloatArray,
    lost_polls: float,
    max_age_s: float,
    states: NDArray[np.int8],
    standing_db: FloatArray,
) -> None:
    for t in range(len(time_s)):
        has_refuge = False
        for i in range(len(link)):
            read_db = snr_db[t, i]
            if low_db[i] <= read_db <= high_db[i] or LOWEST_SNR_DB <= read_db < works_db[i] or read_db == -np.inf:
                last[i, 0], last[i, 1], last[i, 2] = max(read_db, LOWEST_SNR_DB), time_s[t], 0
            else:
                last[i, 2] += 1
                if last[i, 2] > lost_polls or time_s[t] - last[i, 1] > max_age_s:
                    last[i, 0] = np.nan
            has_refuge |= works_db[i] + NEAR_DB <= last[i, 0] < np.inf
        for i in range(len(link)):
            level_db, is_lost = last[i, 0], last[i, 2] > 0
            is_near = level_db < works_db[i] + NEAR_DB
            if level_db < works_db[i]:
                state = WAS_DEAD if is_lost else DEAD
            elif not is_lost:
                state = WORKING if is_near else STRONG
            elif level_db == np.inf:
                state, level_db = UNREAD, np.nan
            elif np.isnan(level_db) or (is_near and has_refuge):
                state, level_db = UNKNOWN, np.nan
            else:
                state = KEPT
            states[t, link[i]], standing_db[t, i] = state, level_db


@partial(kernel, inline="always")
def permitted(wanted: int, current: int, states: NDArray[np.int8], merits: FloatArray, t: int, safe: int) -> int:
    """The link that traffic takes at step `t`, when `wanted` is asked for and `current` is in use.

    It is never a move to a dead link while another is working or unknown. `merits` ranks the links that work.
    """
    if current != NO_LINK and states[t, current] == UNREAD:
        return current
    if wanted == NO_LINK or states[t, wanted] >= WORKING or states[t, wanted] == UNMETERED:
        return wanted
    links, best = states.shape[1], DEAD
    for j in range(links):
        best = max(best, states[t, j])
    if states[t, wanted] == KEPT and best < STRONG:
        return wanted
    taken = NO_LINK
    if best >= KEPT:
        if current != NO_LINK and states[t, current] >= KEPT:
            return current
        for j in range(links):
            if states[t, j] >= min(best, WORKING) and (taken == NO_LINK or merits[t, j] > merits[t, taken]):
                taken = j
    elif best >= UNKNOWN:
        for j in range(links - 1, -1, -1):
            taken = j if states[t, j] >= UNKNOWN else taken
        taken = safe if safe != NO_LINK and states[t, safe] >= UNKNOWN else taken
        taken = current if current != NO_LINK and states[t, current] >= UNKNOWN else taken
        taken = wanted if states[t, wanted] >= UNKNOWN else taken
    else:
        taken = wanted if best == DEAD or current == NO_LINK else current
    return taken


@kernel
def permitted_links(
    wanted: NDArray[np.intp], current: int, states: NDArray[np.int8], merits: FloatArray, safe: int, remember: bool
) -> NDArray[np.intp]:
    """`permitted` at each step. With `remember`, each step's link is the one in use at the next."""
    taken = np.empty(len(wanted), np.intp)
    for t in range(len(wanted)):
        taken[t] = permitted(wanted[t], current, states, merits, t, safe)
        current = taken[t] if remember else current
    return taken
