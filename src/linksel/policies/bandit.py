"""A contextual bandit, which learns on line which readings come before an outage."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from linksel._core import FloatArray, kernel
from linksel.policies.base import Decisions, HopMemory, SnrPolicy
from linksel.policies.readings import NO_LINK, Flags, Indices, Readings
from linksel.policies.regret import REGRET_REASONS, follow_steps, resume_regret, start_regret
from linksel.policies.trends import start_trends, trends

MARGIN_EDGES_DB = (0, 1, 2, 3, 4, 5, 6, 8, 11, 15)
RMS_EDGES_DB = (2, 3.5)
CONTEXTS = (len(MARGIN_EDGES_DB) + 1) * (len(RMS_EDGES_DB) + 1)
PATIENCE = 2


class BanditState(NamedTuple):
    counts: FloatArray
    """Tries and failures of each link in each context."""
    last: Indices
    """The link last chosen, and its context then."""
    trends: FloatArray
    regret: FloatArray


@dataclass(frozen=True)
class Bandit(SnrPolicy):
    """Counts how often the link in use reads as down one step later, for each level of margin and of its scatter.

    It learns nothing of the links that it is not using. It explores by optimism: a link's risk is taken as one
    standard deviation below what the counts say.
    """

    own_reasons = REGRET_REASONS
    is_learned = True

    def describe(self) -> str:
        return "learn each link's risk on line, from nothing, by using it"

    def start(self) -> HopMemory:
        links = len(self.links)
        counts, last = np.zeros((links, CONTEXTS, 2)), np.full(2, NO_LINK)
        return self.remembering(BanditState(counts, last, start_trends(links), start_regret(links)))

    def choose(self, readings: Readings, valid: Flags, state: BanditState) -> Decisions:
        snr_db = self.snr_db(readings)
        margins_db = self.hop.margins_db(snr_db)
        past = trends(readings.time_s, valid, margins_db, state.trends)
        context = np.digitize(margins_db, MARGIN_EDGES_DB) * (len(RMS_EDGES_DB) + 1)
        context += np.digitize(past.rms, RMS_EDGES_DB)
        seen = readings.time_s, valid, readings.states, context, margins_db < 0, self.hop.rate_shares(past.fast)
        prices = float(self.hop.outage_weight), float(PATIENCE * self.hop.switch_cost_s)
        return Decisions(
            *_play(*seen, *prices, self.safe, state.counts, state.last, resume_regret(state.regret, readings.in_use))
        )


@kernel
def _play(
    time_s: FloatArray,
    valid: Flags,
    states: NDArray[np.int8],
    context: Indices,
    down: Flags,
    rate_share: FloatArray,
    outage_weight: float,
    threshold_s: float,
    safe: int,
    counts: FloatArray,
    last: Indices,
    regret: FloatArray,
) -> tuple[Indices, FloatArray, Indices]:
    steps, links = context.shape
    decisions, confidence, risk = np.empty((2, steps), np.intp), np.empty(steps), np.empty((steps, links))
    prices, cost = (outage_weight, threshold_s), np.empty(links)
    for t in range(steps):
        if valid[t] and last[0] != NO_LINK:
            counts[last[0], last[1], 0] += 1
            counts[last[0], last[1], 1] += down[t, last[0]]
        for j in range(links):
            tries, failures = counts[j, context[t, j], 0], counts[j, context[t, j], 1]
            risk[t, j] = 1.0 if down[t, j] else (failures - np.sqrt(failures)) / (tries + 1)
        follow_steps(t, t + 1, time_s, valid, states, risk, rate_share, prices, safe, regret, cost, decisions)
        j = decisions[0, t]
        tries, failures = counts[j, context[t, j], 0], counts[j, context[t, j], 1]
        confidence[t] = 0.0 if down[t, j] else (tries - failures + 1) / (tries + 2)
        last[0], last[1] = j if valid[t] else NO_LINK, context[t, j]
    return decisions[0], confidence, decisions[1]
