"""When a forecast is worth a switch: once staying has cost more than switching would."""

from functools import partial

import numpy as np
from numpy.typing import NDArray

from linksel._core import FloatArray, kernel
from linksel.deploy import permitted
from linksel.policies.readings import NO_LINK, Flags, Indices

REGRET_REASONS = ("least expected cost", "not worth a switch", "avoiding an outage", "faster link")
CHEAPEST, NOT_WORTH_IT, AVOIDING, FASTER = range(len(REGRET_REASONS))
LONGEST_STEP_S = 60.0
"""A reading speaks for no longer than this, however late the next one comes."""


def start_regret(links: int) -> FloatArray:
    """What staying has cost against each link; then the link in use, and the time of the last reading."""
    return np.append(np.zeros(links), [NO_LINK, np.inf])


def resume_regret(state: FloatArray, in_use: int) -> FloatArray:
    """The state, told which link is in use."""
    if in_use != state[-2]:
        state[:-2], state[-2] = 0, in_use
    return state


def follow(
    time_s: FloatArray,
    valid: Flags,
    states: NDArray[np.int8],
    risk: FloatArray,
    rate_share: FloatArray,
    outage_weight: float,
    threshold_s: float,
    safe: int,
    state: FloatArray,
) -> tuple[Indices, Indices]:
    """Each step's link and its place in `REGRET_REASONS`, from each link's chance of outage and share of the top rate.

    Regret adds up as in a CUSUM test, so a grave risk switches at once, and a small gain only if it lasts.
    """
    steps, links = risk.shape
    decisions = np.empty((2, steps), np.int8)
    prices = outage_weight, threshold_s
    follow_steps(0, steps, time_s, valid, states, risk, rate_share, prices, safe, state, np.empty(links), decisions)
    return decisions[0], decisions[1]


@partial(kernel, inline="always")
def follow_steps(
    first: int,
    end: int,
    time_s: FloatArray,
    valid: Flags,
    states: NDArray[np.int8],
    risk: FloatArray,
    rate_share: FloatArray,
    prices: tuple[float, float],
    safe: int,
    state: FloatArray,
    cost: FloatArray,
    decisions: Indices,
) -> None:
    """`follow` for some steps, into the two rows of `decisions`. `cost` is room to work in."""
    (outage_weight, threshold_s), links = prices, len(cost)
    current, before_s, has_regret = int(state[links]), state[links + 1], True
    for t in range(first, end):
        cheapest, least = 0, np.inf
        for j in range(links):
            own = outage_weight * risk[t, j] - (1 - risk[t, j]) * rate_share[t, j]
            cost[j] = own
            if own < least:
                cheapest, least = j, own
        target, reason = current, CHEAPEST
        if not valid[t]:
            target = safe
        elif current == NO_LINK:
            target = cheapest
        elif has_regret or cheapest != current:
            elapsed_s, has_regret = min(max(time_s[t] - before_s, 0.0), LONGEST_STEP_S), False
            for j in range(links):
                state[j] = max(state[j] + (cost[current] - cost[j]) * elapsed_s, 0.0)
                has_regret |= state[j] > 0
                if state[j] > threshold_s and cost[j] < cost[target]:
                    target = j
            if target != current:
                is_faster = rate_share[t, target] > rate_share[t, current] and risk[t, current] < 0.5
                reason = FASTER if is_faster else AVOIDING
            elif least < cost[current]:
                reason = NOT_WORTH_IT
        taken = permitted(target, current, states, rate_share, t, safe)
        if taken != target:
            target, reason = taken, NOT_WORTH_IT if taken == current else AVOIDING
        if target != current or not valid[t]:
            for j in range(links):
                state[j] = 0.0
        decisions[0, t] = current = target
        decisions[1, t], before_s = reason, time_s[t]
    state[links], state[links + 1] = current, before_s
