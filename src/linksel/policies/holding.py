"""The state machine of hysteresis, which also holds a saved model's choice."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from linksel._core import FloatArray, kernel
from linksel.deploy import permitted
from linksel.policies.readings import NO_LINK, Flags, Indices

HOLD_REASONS: tuple[str, ...] = ("best link", "holding", "failed over", "returned", "no link is usable")
BEST, HOLDING, FAILED_OVER, RETURNED, NONE_USABLE = range(len(HOLD_REASONS))
MAX_HOLD_S = 86_400
FASTER_BY = 1.00001
"""Rates that differ only by rounding are equal."""
TIE_DB = 0.001
"""Modems report in steps, so a level often equals a threshold. With this added, no rounding takes it under."""
FLAP_HOLDS, MOST_HOLDS = 5, 8
"""A link that fails within the first number of holds of being moved to has its hold doubled, up to the second."""
BLOCK = 32


class HoldInputs(NamedTuple):
    """What `hold` judges by, as (steps, links)."""

    time_s: FloatArray
    valid: Flags
    states: NDArray[np.int8]
    margin: FloatArray
    """A link works if this is 0 or more."""
    level: FloatArray
    """What the thresholds apply to: the margin, or a forecast of it."""
    rate: FloatArray
    wary_rate: FloatArray
    """The rate with the band taken off the SNR."""
    unrivalled: FloatArray
    """For each block of steps and each link: its lowest level, or minus infinity if another link is ever faster."""

    @classmethod
    def of(cls, *arrays: np.ndarray) -> "HoldInputs":
        """From all the fields but the last."""
        return cls._make([*arrays, _unrivalled(arrays[1], *arrays[4:])])


def start_holding(links: int) -> FloatArray:
    """Since when each link has been the better one; how many holds each must wait; the last switch; the link in use."""
    return np.concatenate([np.full(links, np.inf), np.ones(links), [-np.inf, NO_LINK]])


def resume_holding(state: FloatArray, in_use: int) -> FloatArray:
    """The state, told which link is in use. If traffic was moved from outside, every hold starts afresh."""
    if in_use != state[-1]:
        state[: len(state) // 2 - 1], state[-1] = np.inf, in_use
    return state


def hold(
    levels: HoldInputs, leave: float, band: float, hold_s: float, safe: int, state: FloatArray
) -> tuple[Indices, Indices]:
    """Each step's link and its place in `HOLD_REASONS`."""
    kind = np.int8 if len(state) < 128 else np.intp  # tuning is bound by memory
    chosen, reasons = np.empty(len(levels.time_s), kind), np.zeros(len(levels.time_s), np.int8)
    _hold(*levels, float(leave), float(band), float(hold_s), safe, state, chosen, reasons)
    return chosen, reasons  # type: ignore[return-value]


@kernel
def _unrivalled(valid: Flags, level: FloatArray, rate: FloatArray, wary_rate: FloatArray) -> FloatArray:
    steps, links = level.shape
    unrivalled = np.empty(((steps + BLOCK - 1) // BLOCK, links))
    for block in range(len(unrivalled)):
        for own in range(links):
            lowest, is_best = np.inf, True
            for t in range(block * BLOCK, min(block * BLOCK + BLOCK, steps)):
                lowest = min(lowest, level[t, own])
                is_best &= valid[t]
                for j in range(links):
                    is_best &= wary_rate[t, j] <= FASTER_BY * rate[t, own]
                if not is_best:
                    break
            unrivalled[block, own] = lowest if is_best else -np.inf
    return unrivalled


@kernel
def _hold(
    time_s: FloatArray,
    valid: Flags,
    states: NDArray[np.int8],
    margin: FloatArray,
    level: FloatArray,
    rate: FloatArray,
    wary_rate: FloatArray,
    unrivalled: FloatArray,
    leave: float,
    band: float,
    hold_s: float,
    safe: int,
    state: FloatArray,
    chosen: Indices,
    reasons: Indices,
) -> None:
    steps, links = rate.shape
    current, back, holds = int(state[-1]), leave + band, state[links : 2 * links]
    for block in range(len(unrivalled)):
        first, end = block * BLOCK, min(block * BLOCK + BLOCK, steps)
        if current != NO_LINK and unrivalled[block, current] >= leave:
            chosen[first:end] = current  # as in most blocks, the link in use is strong and has no rival
            state[:links] = np.inf
            continue
        for t in range(first, end):
            target, reason = current, BEST
            is_weak = current == NO_LINK or level[t, current] < leave
            if not valid[t]:
                target = safe
            elif is_weak:
                # The fastest link with the band to spare. Failing that, a link that still works is left only for one
                # that is better by the band, and a link that is down for any that works.
                works = current != NO_LINK and margin[t, current] >= 0
                target = NO_LINK
                for tier in range(2 if works else 3):
                    need = back if tier == 0 else max(leave, level[t, current] + band - TIE_DB) if works else leave
                    for j in range(links):
                        enough = margin[t, j] >= 0 if tier == 2 else level[t, j] >= need
                        # A link that flaps sits out its hold while the one in use still works.
                        enough &= (
                            not (works and holds[j] > 1 and time_s[t] - state[-2] < hold_s * holds[j]) or j == current
                        )
                        if enough and (target == NO_LINK or rate[t, j] > rate[t, target]):
                            target = j
                    if target != NO_LINK:
                        break
                if target != NO_LINK:
                    reason = BEST if current == NO_LINK else FAILED_OVER
                elif works:
                    target, reason = current, HOLDING
                else:
                    target, reason = safe, NONE_USABLE
            else:
                for j in range(links):
                    faster = wary_rate[t, j] > FASTER_BY * rate[t, current]
                    state[j] = min(state[j], time_s[t]) if faster and level[t, j] >= back else np.inf
                    if time_s[t] - state[j] >= hold_s * holds[j] and rate[t, j] > rate[t, target]:
                        target, reason = j, RETURNED
                    elif faster and reason == BEST:
                        reason = HOLDING
            taken = permitted(target, current, states, rate, t, safe)
            if taken != target:
                target, reason = taken, HOLDING if taken == current else FAILED_OVER
            if target != current and current != NO_LINK:
                if is_weak:
                    has_flapped = time_s[t] - state[-2] < FLAP_HOLDS * hold_s
                    holds[current] = min(2 * holds[current], MOST_HOLDS) if has_flapped else 1
                state[-2] = time_s[t]
            if target != current or is_weak or not valid[t]:
                for j in range(links):
                    state[j] = np.inf
            chosen[t] = current = target
            reasons[t] = reason
    state[-1] = current
