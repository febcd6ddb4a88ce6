"""A replay's conclusion in plain words, for the terminal and the report."""

from linksel._core import YEAR_MIN
from linksel._display import Note, caveats, doubts_in_words, rate_in_words, span_in_words, time_in_words
from linksel.switching import GIVEN, TARGET_RATIO, Interval, Replay, Score

PLAIN_RULE = "highest-capacity"


def answer(result: Replay) -> list[str]:
    """Paragraphs; the first says what to do."""
    headline = caveats(result.synthetic, result.assumed) + _advice(result) + doubts_in_words(result.doubts)
    if not result.capacity_ceiling_bps:
        return [headline, _basis(result)]
    paragraphs = [
        f"{headline} {result.left_out}",
        _given(result),
        _learning(result),
        _alternatives(result),
        _basis(result),
    ]
    return [paragraph for paragraph in paragraphs if paragraph]


def length(result: Replay) -> str:
    nearest = f"{result.nearest_m:,.0f} to " * (result.nearest_m != result.distance_m)
    return f"{nearest}{result.distance_m:,.0f} m"


def _advice(result: Replay) -> str:
    hop = "On this log" if result.basis == "log" else f"At {length(result)}"
    if not result.capacity_ceiling_bps:
        return f"{hop} no link ever works, so no policy helps. Check the equipment, or shorten the hop."
    if result.recommended is None:
        return f"{hop} no policy that a device can run was given a fair test, so none is recommended."
    name, score = result.recommended, result.policies[result.recommended]
    alone = len(result.fitted) == 1
    text = f"{hop}, {'' if alone else 'use '}{name}" + (f": {score.settings}. " if score.settings else ". ")
    if (policy := result.fitted[name]).ranges:
        safe = policy.links[policy.safe] if policy.safe >= 0 else result.safe_link
        lost = (
            "Keep a link through a few lost polls, and if all are down," if policy.snr_inputs else "If a sensor fails,"
        )
        text += f"{lost} take {safe}. "
    text += f"In the replay it {_performance(result, score)}."
    if not result.spans_a_season:
        kind = "levels" if result.basis == "log" else "weather"
        text += f" That is from only {span_in_words(result.hours)} of {kind}; replay a year before relying on it."
    return text


def _given(result: Replay) -> str:
    if GIVEN not in result.policies or result.recommended == GIVEN:
        return ""
    return f"With the thresholds as given, the hop {_performance(result, result.policies[GIVEN])}."


def _performance(result: Replay, score: Score) -> str:
    switches = "never switches"
    if score.switches:
        count = f"{score.switches_per_day:,.0f}" if score.switches_per_day >= 10 else f"{score.switches_per_day:.2g}"
        switches = f"switches {count} times a day"
    return f"is {_down(result, score)}, carries {rate_in_words(score.mean_capacity_bps)} on average, and {switches}"


def _down(result: Replay, score: Score) -> str:
    if not score.outage_pct:
        return "never down"
    yearly = result.spans_a_season
    minutes = score.outage_pct / 100 * (YEAR_MIN if yearly else result.hours * 60)
    span = "a year" if yearly else f"in {span_in_words(result.hours)}"
    return f"down {score.outage_pct:.3g}% of the time ({time_in_words(minutes)} {span})"


def _learning(result: Replay) -> str:
    if (found := result.comparison) is None:
        return ""
    if found.avoidable_outage_ratio is None or found.throughput_ratio is None:
        return f"There is nothing to learn here: {found.rule} has no avoidable outage."
    figures = (
        f"The best learned policy, {found.learned}, has {found.avoidable_outage_ratio:.2f} times the avoidable outage "
        f"of {found.rule}{_between(found.avoidable_outage_ratio_interval, 2)} at {found.throughput_ratio:.3f} times "
        f"its throughput{_between(found.throughput_ratio_interval, 3)}."
    )
    target = f"the target of {TARGET_RATIO:g} times the avoidable outage at no less throughput"
    if not found.target_met:
        return f"Machine learning does not pay here: it misses {target}. {figures}"
    if result.recommended != found.learned:
        return f"Learning meets {target}, but too unsurely or by too little to replace a plain rule. {figures}"
    return f"Learning meets {target}. {figures} Without it, {result.policies[found.rule].settings}."


def _between(interval: Interval, digits: int) -> str:
    return f" (95%: {interval[0]:.{digits}f} to {interval[1]:.{digits}f})" if interval else ""


def _alternatives(result: Replay) -> str:
    sentences = []
    if PLAIN_RULE in result.policies and result.recommended != PLAIN_RULE:
        sentences.append(f"The plain {PLAIN_RULE} rule {_performance(result, result.policies[PLAIN_RULE])}.")
    bound, ceiling = result.bound, rate_in_words(result.capacity_ceiling_bps)
    sentences.append(
        f"The schedule with the least outage in hindsight is {_down(result, bound)}, and carries "
        f"{rate_in_words(bound.mean_capacity_bps)}; no schedule carries over {ceiling}."
    )
    return " ".join(sentences)


def _basis(result: Replay) -> str:
    text = f"Scores cover {span_in_words(result.hours)}, from {result.start:%d %B %Y} to {result.end:%d %B %Y}"
    if result.training_hours:
        text += f"; the {span_in_words(result.training_hours)} before that served only for tuning. "
    else:
        text += "; nothing was tuned on this record. "
    if result.bound.outage_interval_pct is None:
        text += "That is too short for intervals. "
    cost = f"{result.outage_weight:g} seconds of traffic at the top rate"
    text += f"Policies are ranked as if a second of outage cost {cost}."
    device = f"The device is simulated, and decides every {result.step_s:g} s."
    return Note.joined([Note(text, "Change that with `outage_weight`."), device])
