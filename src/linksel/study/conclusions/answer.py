"""The main comparison in plain words: what to use, how good it is, what it costs, and whether it beats the rule."""

import numpy as np

from linksel._core import YEAR_MIN
from linksel._display import format_cell
from linksel.study.conclusions.groups import groups_in_words
from linksel.study.data.splits import Fold
from linksel.study.execution.cache import FitCache
from linksel.study.execution.cost import measure_costs
from linksel.study.execution.trials import ScoredTrial
from linksel.study.experiments.setup import ALWAYS, FIXED, METRIC_NAMES, RULE, Setup

LOSSES = ("outage_caused_pct", "capacity_lost_pct", "energy_lost_pct")
VERDICTS = {
    "worse": "{} is worse than",
    "practically equal": "{} is practically equal to",
    "undecided": "These data cannot tell it apart from",
}


def answer(setup: Setup, scored: list[ScoredTrial], store: FitCache, subject: str) -> list[str]:
    """Paragraphs. The second calls the best pipeline `subject`."""
    ranked = setup.ranked([score for score in scored if score.model != "majority"] or scored)
    return _over_time(setup, ranked[0], store) if setup.is_over_time else _over_rows(setup, ranked, store, subject)


def _over_rows(setup: Setup, ranked: list[ScoredTrial], store: FitCache, subject: str) -> list[str]:
    best = ranked[0]
    value, (low, high) = best.scores[setup.metric], best.interval(setup.metric)
    paragraphs = [
        f"The best pipeline is {best.model} on the {best.features} features: {value:.1%} "
        f"{METRIC_NAMES[setup.metric]} on {_held_out(setup)} (95% interval {low:.1%} to {high:.1%}).",
        _against_the_rule(setup, ranked, subject),
        _cost(best, store),
    ]
    if setup.has_named_groups:
        paragraphs.insert(2, groups_in_words(best.by_group()))
    if len(ranked) > 1:
        paragraphs.append(
            f"It is the best of {len(ranked)} scored on {setup.split.describe()}, so its score is slightly flattered."
        )
    return paragraphs


def _held_out(setup: Setup) -> str:
    has_drops = "drop" in setup.data.tags
    if has_drops and not setup.data.is_users and (setup.data.groups is None or setup.split.kind == "grouped"):
        return "unseen drops"
    return {"grouped": "unseen groups", "time": "later rows"}.get(setup.split.kind, "held-out rows")


def _against_the_rule(setup: Setup, ranked: list[ScoredTrial], subject: str) -> str:
    data = setup.data
    if data.links is None and (rules := setup.baselines()):
        plain = rules[0]
        name, advice = f"{plain.model} rule", "The rule needs neither training nor calibration."
    elif data.links is None:
        commonest = int(np.bincount(data.codes).argmax())
        plain = ScoredTrial.without_fit(RULE, "majority", np.full(len(data.codes), commonest), data, setup.folds)
        name, advice = f"rule of always answering {data.labels[commonest]}", "Nothing here shows that learning helps."
    else:
        plain = next(score for score in setup.baselines() if score.model == data.links.rule)
        name, advice = f"{plain.model} rule", "Where the link budget is known, use the rule."
    # The best is known only afterwards, so the correction covers every pipeline that might have been named.
    result = setup.compare([(score, plain) for score in ranked])[0]
    rule = f"the plain {name}, which scores {plain.scores[setup.metric]:.1%}."
    if result.verdict == "better":
        return f"{subject} beats {rule}"
    if result.verdict == "undecided" and result.low > 0:
        doubt = f"But these folds are too few to prove that for the best of {len(ranked)}."
        return f"{subject} seems to beat {rule} {doubt}"
    return f"{VERDICTS[result.verdict].format(subject)} {rule} {advice}"


def _over_time(setup: Setup, best: ScoredTrial, store: FitCache) -> list[str]:
    # What needs no training is judged on the whole record: the only fog may be in the period that is never tested.
    rows = np.arange(len(setup.data.codes))
    baselines = setup.ranked(setup.baselines([Fold(rows[:0], rows)]))
    rule = next(score for score in baselines if score.model == setup.data.require_links("this answer").rule)
    fixed = [score for score in baselines if score.features == FIXED]
    if rule.scores["outage_pct"] == 100:
        return ["No link is ever up in this record, so there is nothing to select."]
    if enough := [score for score in fixed if not any(score.scores[loss] for loss in LOSSES)]:
        return [f"No selector is needed: {enough[0].model} loses nothing against the rule. It is {_down(enough[0])}."]
    usual = min(fixed, key=lambda score: score.scores["capacity_lost_pct"])
    alone = " ".join(
        f"{score.model.removeprefix(ALWAYS)} alone is {_down(score)} and {_loses(score)}."
        for score in dict.fromkeys([usual, *fixed[:3]])
    )
    caused_pct = best.scores["outage_caused_pct"]
    return [
        f"Switch by the plain {rule.model} rule where the weather is known: the hop is then {_down(rule)}.",
        alone,
        f"If a trained selector must stand in for the rule, use {best.model} on the {best.features} features. On time "
        f"that it had not seen it {f'adds {_minutes(caused_pct)} of outage' if caused_pct else 'adds no outage'} and "
        f"{_loses(best)}. The tables cover only that time, which leaves out the record's first period. It cannot beat "
        "a rule that sees the true weather; linksel replay tests both with real sensors' faults.",
        _cost(best, store),
        "These figures set a fixed margin aside for fast fades. For the hop's availability, use linksel plan.",
    ]


def _down(score: ScoredTrial) -> str:
    outage_pct = score.scores["outage_pct"]
    if not outage_pct:
        return "never down in this record"
    return f"down {outage_pct:.3g}% of the record's time ({_minutes(outage_pct)})"


def _loses(score: ScoredTrial) -> str:
    capacity_pct, energy_pct = score.scores["capacity_lost_pct"], score.scores["energy_lost_pct"]
    if capacity_pct >= 0.001:
        return f"loses {capacity_pct:.3g}% of the rule's capacity"
    lost = "loses under 0.001% of the rule's capacity" if capacity_pct else "loses no capacity"
    return f"{lost}, but spends {_rounded(energy_pct)}% more energy a bit" if energy_pct else lost


def _minutes(share_pct: float) -> str:
    minutes = share_pct / 100 * YEAR_MIN
    if minutes < 1.5:
        return "about a minute a year" if minutes >= 0.5 else "under a minute a year"
    return f"{minutes / 60:,.0f} hours a year" if minutes >= 600 else f"{minutes:.0f} minutes a year"


def _cost(best: ScoredTrial, store: FitCache) -> str:
    assert best.trial is not None
    [cost] = measure_costs([best.trial], store)
    size = "" if np.isnan(cost["saved_kb"]) else f", and its saved file is {_rounded(cost['saved_kb'])} kB"
    return f"It trains in {_rounded(cost['train_s'])} s and decides in {_rounded(cost['single_row_us'])} µs{size}."


def _rounded(value: float) -> str:
    return format_cell(float(f"{value:.2g}"))
