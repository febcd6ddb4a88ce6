"""A plan's conclusion in plain words, for the terminal and the report."""

from linksel._display import (
    Note,
    caveats,
    doubts_in_words,
    listed,
    percent_in_words,
    rate_in_words,
    span_in_words,
    time_in_words,
)
from linksel.planning import SHORTEST_M, Availability, Level, Plan
from linksel.report.planning import path
from linksel.report.planning.tables import price_in_words
from linksel.weather import lack_in_words

_REASONS = {
    "gas": "absorption by the air stops {}",
    "distance": "the hop is too long for {}",
    "rate": "{} cannot carry that rate",
}


def answer(plan: Plan) -> list[str]:
    """A plan's conclusion as paragraphs; the first is the headline."""
    best = plan.assessed[-1]
    paragraphs = [headline(plan), path.question(plan)]
    is_assumed = plan.clearance.state == "unknown" and not plan.views.sight.has_terrain
    paragraphs += [] if is_assumed else [path.in_words(plan)]
    if best.too_slow or best.blocked:
        paragraphs.append(_lack(plan))
    else:
        paragraphs += [_beside(plan), _lack(plan), _throughput(plan, best), _choice(plan, best), _trust(plan, best)]
    paragraphs += [path.in_words(plan)] if is_assumed and not best.too_slow else []
    return [paragraph for paragraph in paragraphs if paragraph]


def headline(plan: Plan) -> str:
    best, (first, *others) = plan.assessed[-1], plan.levels
    name = best.name if len(best.links) <= 4 else "the hop"
    text = caveats(plan.synthetic, plan.assumed) + _cheapest(plan)
    if best.blocked:
        return f"{text}At {plan.distance_m:,.0f} m the path is blocked, so {name} misses every target."
    text += f"At {plan.distance_m:,.0f} m and {rate_in_words(plan.rate_mbps * 1e6)}, {name} {_verdict(first)}. "
    text += _time_up(plan, best)
    text += "".join(f"At {rate_in_words(level.rate_mbps * 1e6)} it {_verdict(level)}. " for level in others)
    text += f"{path.ASSUMED} " if plan.verdict == "meets" and plan.clearance.state == "unknown" else ""
    return (text + _reach(plan, best)).strip() + (doubts_in_words(plan.doubts) if first.verdict == "misses" else "")


def _cheapest(plan: Plan) -> str:
    if not plan.offers:
        return ""
    offer = f"{' + '.join(plan.offers[0].links)}, at a price of {price_in_words(plan.offers[0].price)}. "
    if plan.cheapest:
        return f"The cheapest set that meets every level is {offer}"
    return f"No set of up to three links meets every level. The nearest is {offer}"


def _time_up(plan: Plan, best: Availability) -> str:
    if best.too_slow:
        subject = f"Without {' or '.join(best.left_out)}, it" if best.left_out else "It"
        return f"{subject} is too slow for {rate_in_words(plan.rate_mbps * 1e6)}. "
    text = "In this record" if plan.basis == "record" else "In this climate"
    text += " and on a clear path" if plan.views.sight.doubt(plan.equipment.lowest_frequency_ghz()) != "" else ""
    text += f", without {' or '.join(best.left_out)}," if best.left_out else ", even with no fog," * best.best_case
    if best.down_min_per_year:
        text += f" it is up {percent_in_words(best.availability_pct)} of the time, and down "
        text += f"{time_in_words(best.down_min_per_year)} a year{_reasons(best)}. "
        text += f"In the worst month it is up {percent_in_words(best.worst_month_availability_pct)}. "
    else:
        text += " it has no outage. "
    return text


def _verdict(level: Level) -> str:
    target = f"the {level.target_pct:.10g}% target"
    if level.verdict != "unproven":
        return f"{level.verdict} {target}" + f", but {level.reason}" * bool(level.reason)
    if (level.availability_pct or 0) < level.target_pct:
        return f"falls short of {target}, though that is unproven: {level.reason}"
    return f"leaves {target} unproven: {level.reason}"


def _reasons(figures: Availability) -> str:
    stopped: dict[str, list[str]] = {}
    for name, cause in figures.main_cause_by_link.items():
        if cause != "rate" or not figures.availability_pct:  # a link that never carries it explains no outage
            stopped.setdefault(cause, []).append(name)
    reasons = [_REASONS.get(cause, cause + " stops {}").format(listed(names)) for cause, names in stopped.items()]
    return f", mostly because {listed(reasons)}" if reasons and (figures.down_min_per_year or 0) >= 0.1 else ""


def _reach(plan: Plan, best: Availability) -> str:
    """A reach that the evidence does not support would be read as advice, so it is left to the table."""
    if plan.views.sight.has_terrain:  # the ground of a longer or shorter hop is another
        return ""
    if plan.misplaced or best.too_slow or (best.left_out and not best.reach_m):
        return ""
    if not best.reach_m:
        return f"No hop of {SHORTEST_M:g} m or more reaches {plan.target_pct:.10g}% at this rate."
    if plan.doubts or plan.assumed or plan.months_missing or best.best_case or not best.reach_interval_m:
        return ""
    text, sure_m = f"Availability falls to {plan.target_pct:.10g}% at ", best.reach_interval_m[0]
    if best.reach_m >= int(plan.longest_searched_m):
        text += f"more than {_metres(best.reach_m)} m, where the search stops"
    else:
        text += f"{_metres(best.reach_m)} m"
    return f"{text}, and its whole interval holds " + (f"up to {_metres(sure_m)} m." if sure_m else "at no length.")


def _metres(distance_m: float) -> str:
    """Three digits, rounded down."""
    unit = 10 ** max(len(f"{distance_m:.0f}") - 3, 0)
    return f"{distance_m // unit * unit:,.0f}"


def _beside(plan: Plan) -> str:
    text, climate_pct = "", plan.levels[0].climate_pct
    if plan.basis == "record" and climate_pct is not None:
        text = f"The climate of the place alone gives {percent_in_words(climate_pct)}. "
    if plan.standard and not plan.standard.hybrid.too_slow:
        own = plan.standard.hybrid
        text += f"By ITU-R P.530, {own.name} is up {percent_in_words(own.availability_pct)} of the time, and down "
        text += f"{time_in_words(own.down_min_per_year)} a year."
    return text.strip()


def _lack(plan: Plan) -> str:
    if light := [each for each in plan.links.values() if each.best_case and not (each.too_slow or each.blocked)]:
        at_best = listed([f"{each.name} is up {percent_in_words(each.availability_pct)}" for each in light])
        return f"No map gives fog. With none, {at_best} of the time. For a true figure, add an airport's record."
    missing = {name: each.missing for name, each in plan.links.items() if each.missing}
    return Note.joined([f"There are no figures for {' or '.join(missing)}.", lack_in_words(missing)]) if missing else ""


def _throughput(plan: Plan, best: Availability) -> str:
    if not best.mean_capacity_bps or best.best_case:
        return ""
    # Of two shares with the same rate, the later and larger one stays.
    held = {rate: share for share, rate in best.capacity_bps_exceeded.items() if share in (99, plan.target_pct)}
    rates = [f"at least {rate_in_words(rate)} for {share:.10g}% of the time" for rate, share in held.items() if rate]
    return "It carries " + "; ".join([f"{rate_in_words(best.mean_capacity_bps)} on average", *rates]) + "."


def _choice(plan: Plan, best: Availability) -> str:
    """The fewest links that meet the target, and what each link adds to the rest."""
    if len(best.links) == 1 or plan.cheapest:  # the cheapest set needs all its links, if only for a later level
        return ""
    sentences = []
    if len(plan.levels) == 1 and (enough := [each for each in plan.assessed if each.verdict == "meets"]):
        least = min(enough, key=lambda each: (len(each.links), -(each.mean_capacity_bps or 0)))
        sentences.append(
            "The target needs every link."
            if least is best
            else f"{least.name} is enough for the target, at {rate_in_words(least.mean_capacity_bps)} on average."
        )
    for rest in plan.assessed:
        if len(rest.links) == len(best.links) - 1 and not rest.best_case:
            (name,) = set(best.links) - set(rest.links)
            if name in best.left_out:
                continue
            saved_min = (rest.down_min_per_year or 0) - (best.down_min_per_year or 0)
            added_bps = (best.mean_capacity_bps or 0) - (rest.mean_capacity_bps or 0)
            gains = [f"saves the hop {time_in_words(saved_min)} of outage a year"] if saved_min > 0.05 else []
            if not rest.availability_pct and gains:
                sentences.append(f"The hop cannot carry this rate without {name}.")
                continue
            if added_bps > 0.001 * (best.mean_capacity_bps or 0):
                gains.append(f"adds {rate_in_words(added_bps)} on average")
            sentences.append(f"{name} {' and '.join(gains) or 'adds next to nothing at this rate'}.")
    return " ".join(sentences)


def _trust(plan: Plan, best: Availability) -> str:
    low, high = map(percent_in_words, best.availability_interval_pct or (0, 100))
    if plan.hours is None or plan.hours_needed is None:
        return "" if best.best_case else f"With the model's error, availability is between {low} and {high}."
    text = f"The record covers {span_in_words(plan.hours)}. With its luck and the model's error, availability is "
    text += f"between {low} and {high}."
    if plan.hours < plan.hours_needed:
        needed = span_in_words(plan.hours_needed)
        text += f" Alone, the record is too short to prove {plan.target_pct:.10g}%, which takes at least {needed}."
    if plan.months_missing:
        text += " It does not cover the seasons evenly, so its yearly figures may not hold for a whole year."
    return text
