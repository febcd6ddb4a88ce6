"""From schedules to scores with intervals, and to a recommendation."""

from collections.abc import Collection, Mapping

import numpy as np

from linksel._core import DAY_S, HOUR_S, FloatArray
from linksel.policies import Fixed, Hysteresis, Policy, TrafficCounter
from linksel.switching.candidates import TARGET_RATIO
from linksel.switching.results import Interval, LearningComparison, Score
from linksel.switching.simulation import SimulatedHop, Stretch
from linksel.traces import INTERVAL, MIN_BLOCKS, Blocks, down_share_interval

BOUND_IN_WORDS = "the least outage possible with the future known; no device can run it"


class Periods:
    """The scored steps in periods of about an hour, which are what is summed and resampled."""

    def __init__(self, simulated: SimulatedHop, steps: range) -> None:
        self.steps, self.length = steps, round(HOUR_S / simulated.step_s)
        firsts = np.array(steps[:: self.length])
        self.seconds = np.diff(firsts, append=steps.stop) * simulated.step_s
        self._blocks = Blocks(
            (simulated.clock.utc_s(firsts * simulated.step_s) // HOUR_S).astype(np.int64), simulated.seed
        )

    def ratio(self, above: FloatArray, below: FloatArray) -> tuple[float | None, Interval]:
        """The ratio of two sums, and its interval. Every ratio uses the same resamples, so differences are paired."""
        if below.sum() <= 0:
            return None, None
        value = float(above.sum() / below.sum())
        tops, bottoms = self._blocks.totals(above), self._blocks.totals(below)
        if self._blocks.count < MIN_BLOCKS or np.mean(bottoms <= 0) > INTERVAL[0]:
            return value, None
        low, high = np.quantile(tops[bottoms > 0] / bottoms[bottoms > 0], INTERVAL)
        return value, (min(float(low), value), max(float(high), value))

    def share_pct(self, down_s: FloatArray) -> tuple[float, Interval]:
        """A share of the time. A few storms make most of an outage, so its interval is a plan's, not a resampling."""
        value = float(100 * down_s.sum() / self.seconds.sum())
        if self._blocks.count < MIN_BLOCKS:
            return value, None
        low, high = down_share_interval(self._blocks.sums(down_s), self._blocks.sums(self.seconds))
        return value, (100 * float(low), 100 * float(high))

    def mean(self, totals: FloatArray) -> tuple[float, Interval]:
        value, interval = self.ratio(totals, self.seconds)
        return value or 0.0, interval


class ScheduleTotals:
    """One schedule, and what it delivers in each period."""

    def __init__(self, simulated: SimulatedHop, periods: Periods) -> None:
        self._simulated, self._periods, self._counter = (
            simulated,
            periods,
            TrafficCounter(simulated.hop, simulated.step_s),
        )
        self._totals = np.zeros((3, len(periods.seconds)))
        self.outage_s, self.bits, self.switches = self._totals
        self.joules = np.zeros(len(periods.seconds))
        self.schedule = np.zeros(len(periods.steps), np.int8)
        self.reasons: dict[str, int] = {}
        self._power_w = np.array([simulated.hop.equipment.power_w(name) for name in simulated.hop.links])
        self._in_use = np.zeros(len(self._power_w))

    def add(self, stretch: Stretch, link: np.ndarray) -> None:
        first = stretch.first - self._periods.steps.start
        self.schedule[first : first + len(link)] = link
        length = self._periods.length
        own = slice(first // length, (first + len(link) - 1) // length + 1)
        ends = np.minimum(length * np.arange(own.start + 1, own.stop + 1) - first, len(link))
        totals = self._counter.carry(link, stretch.rates_bps, ends)
        self._totals[:, own] += totals
        self.joules[own] += np.add.reduceat(self._power_w[link], np.append(0, ends[:-1])) * self._simulated.step_s
        self.joules[own] += totals[2] * self._simulated.device.switch_energy_j
        self._in_use += np.bincount(link, minlength=len(self._in_use))

    def add_reasons(self, names: tuple[str, ...], reason: np.ndarray) -> None:
        for name, count in zip(names, np.bincount(reason).tolist(), strict=False):
            self.reasons[name] = self.reasons.get(name, 0) + count

    @property
    def cost_pct(self) -> float:
        total_s = float(self._periods.seconds.sum())
        return 100 * self._simulated.hop.cost_s(total_s, *self._totals.sum(axis=1).tolist()) / total_s

    def score(self, bound: "ScheduleTotals", policy: Policy | None = None, seen_in_training: bool = False) -> Score:
        """With no policy, this is the bound's own schedule."""
        periods, hop, steps = self._periods, self._simulated.hop, len(self.schedule)
        return Score(
            *periods.share_pct(self.outage_s),
            *periods.share_pct((self.outage_s - bound.outage_s).round(6)),
            int(self.switches.sum()),
            *periods.mean(DAY_S * self.switches),
            *periods.mean(self.bits),
            *periods.ratio(self.joules, self.bits),
            cost_pct=self.cost_pct,
            in_use_pct=dict(zip(hop.links, (100 * self._in_use / steps).tolist(), strict=True)),
            reasons_pct={name: 100 * count / steps for name, count in self.reasons.items() if count},
            settings=policy.describe() if policy else BOUND_IN_WORDS,
            parameters=policy.parameters() if policy else {},
            seen_in_training=seen_in_training,
        )


def learning_against_hysteresis(
    policies: Mapping[str, Policy],
    scores: Mapping[str, Score],
    totals: Mapping[str, ScheduleTotals],
    bound: ScheduleTotals,
    periods: Periods,
) -> LearningComparison | None:
    """Of the learned policies, one that meets the target against hysteresis, or else the one that costs least."""
    rules = [name for name, policy in policies.items() if isinstance(policy, Hysteresis)]
    learned = [name for name, policy in policies.items() if policy.is_learned and not scores[name].seen_in_training]
    if not (rules and learned):
        return None
    rule = _cheapest(rules, scores)

    def against_rule(name: str) -> LearningComparison:
        own_s, rule_s = ((totals[each].outage_s - bound.outage_s).round(6) for each in (name, rule))
        outage, throughput = periods.ratio(own_s, rule_s), periods.ratio(totals[name].bits, totals[rule].bits)
        met = outage[0] is not None and outage[0] <= TARGET_RATIO and (throughput[0] or 0) >= 1
        return LearningComparison(name, rule, *outage, *throughput, met)

    return min(map(against_rule, learned), key=lambda each: (not each.target_met, scores[each.learned].cost_pct))


def recommend(
    policies: Mapping[str, Policy], scores: Mapping[str, Score], comparison: LearningComparison | None
) -> str | None:
    """The cheapest policy that needs no learning, unless a learned one meets the target and surely has less outage."""
    fair = [name for name in policies if not scores[name].seen_in_training]
    candidates = [name for name in fair if not policies[name].is_learned] or fair
    # A link that never failed in the record can still fail, so staying on it is advised only if it is the safe one.
    candidates = [name for name in candidates if not _has_no_way_out(policies[name])] or candidates
    if comparison and comparison.target_met and (comparison.avoidable_outage_ratio_interval or (0, 1))[1] < 1:
        candidates.append(comparison.learned)
    return _cheapest(candidates, scores) if candidates else None


def _has_no_way_out(policy: Policy) -> bool:
    return isinstance(policy, Fixed) and policy.link != policy.links[policy.safe]


def _cheapest(names: Collection[str], scores: Mapping[str, Score]) -> str:
    return min(names, key=lambda name: round(scores[name].cost_pct, 9))
