"""A policy that forecasts each link's chance of failing, and switches when that is worth the cost."""

from dataclasses import dataclass, field, replace
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from linksel._core import FloatArray
from linksel.policies.base import Decisions, HopMemory, SnrPolicy, of_chosen
from linksel.policies.history import History, on_all_cores
from linksel.policies.hop import chance_up
from linksel.policies.hysteresis import Hysteresis
from linksel.policies.readings import Flags, Indices, Readings, as_columns
from linksel.policies.regret import REGRET_REASONS, follow, resume_regret, start_regret
from linksel.policies.trends import Trends, start_trends, trends

MIN_FAILURES = 20
EXAMPLES = 150_000
CAUTION = (0.125, 0.25, 0.5, 1, 2, 4, 8)
PATIENCE = (0.25, 0.5, 1, 2, 3, 5, 8, 13)


@dataclass(frozen=True)
class Forecaster(SnrPolicy):
    """Forecasts each link's chance of being down in the coming step, from its margin, trend and scatter.

    It switches once staying has cost `patience` times what a switch does, with outage weighted by `caution` times
    the hop's weight. Untrained, it judges the chance from the margin alone. Whichever of the two is not given is tuned.
    """

    classifier: Any = field(default=None, repr=False)
    caution: float | None = None
    patience: float | None = None
    own_reasons = REGRET_REASONS
    is_learned = True

    @property
    def needs_training(self) -> bool:  # type: ignore[override]
        return self.classifier is None

    def describe(self) -> str:
        if self.classifier is None:
            return f"not trained, which takes {MIN_FAILURES} failures of a link; it judges risk by the margin alone"
        return f"forecast each link's risk, with a caution of {self.caution} and a patience of {self.patience}"

    def start(self) -> HopMemory:
        return self.remembering((start_trends(len(self.links)), start_regret(len(self.links))))

    def choose(self, readings: Readings, valid: Flags, state: tuple[FloatArray, FloatArray]) -> Decisions:
        risk, rate_share = self._forecast(readings, valid, state[0])
        link, reason = self._follow(
            readings.time_s, valid, readings.states, risk, rate_share, resume_regret(state[1], readings.in_use)
        )
        return Decisions(link, 1 - of_chosen(risk, link), reason)

    def fit(self, history: History) -> "Forecaster":
        """Learn the risk; then choose caution and patience by what their mistakes would have cost."""
        down = history.rates_bps == 0
        if np.count_nonzero(down[1:] & ~down[:-1]) < MIN_FAILURES:
            return self
        readings, valid, _ = self.screen(history.readings)
        trained = replace(self, classifier=self._learn(readings, valid, down))
        return trained._tuned(history, readings, valid)

    def new_classifier(self) -> Any:
        """Any scikit-learn classifier that takes sample weights. One serves all links, since failures are few."""
        from sklearn.linear_model import LogisticRegression

        return LogisticRegression(solver="newton-cholesky")

    def features(self, readings: Readings, margins_db: FloatArray, past: Trends) -> list[FloatArray]:
        """Each as (steps, links)."""
        rms = past.rms + 0.5
        # Rain or fog that disturbs one link is about to disturb the others.
        roughest = np.broadcast_to(np.log(rms.max(axis=1, keepdims=True)), rms.shape)
        levels = [margins_db, past.fast, past.slow]
        scaled = [np.arcsinh(level / rms) for level in levels]
        return [*(np.minimum(level, 15) for level in levels), *scaled, np.log(rms), roughest]

    def _learn(self, readings: Readings, valid: Flags, down: Flags) -> Any:
        """From an even sample of the steps with a link down, with a link near it, and with the rest, each weighted."""
        margins_db = self.hop.margins_db(self.snr_db(readings))
        past = trends(readings.time_s, valid, margins_db, start_trends(len(self.links)))
        kind = np.where(valid[:, None], 2 * down + (abs(margins_db) < 6), -1).ravel()
        groups = [np.flatnonzero(kind == each) for each in range(4)]
        strides = [1 + len(group) * len(groups) // EXAMPLES for group in groups]
        rows = np.concatenate([group[::stride] for group, stride in zip(groups, strides, strict=True)])
        step, link = np.divmod(rows, len(self.links))
        features = self.features(readings[step], margins_db[step], Trends(*(means[step] for means in past)))
        examples = np.stack([of_chosen(feature, link) for feature in features], axis=1)
        return self.new_classifier().fit(examples, down[step, link], sample_weight=np.take(strides, kind[rows]))

    def _tuned(self, history: History, readings: Readings, valid: Flags) -> "Forecaster":
        """The least outage at no less throughput than tuned hysteresis; failing that, the least cost."""
        rival = history.fitted(Hysteresis(self.hop))
        bits_to_beat = history.outcome(rival.decide(history.readings, rival.start()).link).bits
        memory = start_trends(len(self.links))
        pieces = [self._forecast(readings[steps], valid[steps], memory) for steps in history.pieces()]
        risk, rate_share = (np.hstack([piece.T for piece in each]).T for each in zip(*pieces, strict=True))
        del pieces
        seen = readings.time_s, valid, readings.states, risk, rate_share

        def rank(policy: Forecaster) -> tuple[bool, float]:
            link, _ = policy._follow(*seen, start_regret(len(self.links)))
            outcome = history.outcome(link)
            slower = outcome.bits < bits_to_beat
            return slower, outcome.cost_s if slower else outcome.outage_s

        cautions = CAUTION if self.caution is None else [self.caution]
        patiences = PATIENCE if self.patience is None else [self.patience]
        policies = [replace(self, caution=c, patience=p) for c, p in product(cautions, patiences)]
        ranks = on_all_cores(rank, policies)
        return policies[ranks.index(min(ranks))]

    def _forecast(self, readings: Readings, valid: Flags, memory: FloatArray) -> tuple[FloatArray, FloatArray]:
        """Each link's chance of being down, and its share of the top rate if it is up."""
        margins_db = self.hop.margins_db(self.snr_db(readings))
        past = trends(readings.time_s, valid, margins_db, memory)
        if self.classifier is None:
            risk = 1 - chance_up(margins_db)
        else:
            examples = as_columns([feature.ravel("F") for feature in self.features(readings, margins_db, past)])
            risk = np.array(self.classifier.predict_proba(examples)[:, 1], float).reshape(margins_db.shape, order="F")
        return risk, self.hop.rate_shares(past.slow)  # a passing gain does not repay a switch

    def _follow(
        self,
        time_s: FloatArray,
        valid: Flags,
        states: NDArray[np.int8],
        risk: FloatArray,
        rate_share: FloatArray,
        state: FloatArray,
    ) -> tuple[Indices, Indices]:
        caution, patience = 1 if self.caution is None else self.caution, 2 if self.patience is None else self.patience
        weight, threshold_s = caution * self.hop.outage_weight, patience * self.hop.switch_cost_s
        return follow(time_s, valid, states, risk, rate_share, float(weight), float(threshold_s), self.safe, state)
