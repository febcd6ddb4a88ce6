"""A plan's conclusion in plain words, for the terminal and the report."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from linksel._display import listed, percent_in_words, rate_in_words, span_in_words, time_in_words
from linksel.links import CAUTIOUS_FACTOR, Hop, RadioLink
from linksel.planning.paths import MISPLACED
from linksel.planning.reach import SHORTEST_M
from linksel.propagation import maps, p530
from linksel.site import Site
from linksel.weather import lack_in_words

if TYPE_CHECKING:
    from linksel.planning.judge import Judge
    from linksel.planning.results import Availability, Level, Plan

FAR_STATION_M = 50_000
_REASONS = {
    "gas": "absorption by the air stops {}",
    "distance": "the hop is too long for {}",
    "rate": "{} cannot carry that rate",
}


def answer(plan: "Plan") -> list[str]:
    """A plan's conclusion as paragraphs; the first is the headline."""
    best = plan.assessed[-1]
    paragraphs = [headline(plan), _beside(plan), _lack(plan)]
    paragraphs += [_throughput(plan, best), _choice(plan, best), _trust(plan, best)]
    return [paragraph for paragraph in paragraphs if paragraph]


def doubts_in_words(doubts: tuple[str, ...]) -> str:
    """What a headline must end with."""
    return f" Outages are likely to be understated: {listed(list(doubts))}." if doubts else ""


def caveats(synthetic: bool, assumed: Mapping[str, float]) -> str:
    """What a headline must say first."""
    text = "SYNTHETIC WEATHER, not a real site. " if synthetic else ""
    if assumed:
        values = listed([f"{column} = {value:g}" for column, value in assumed.items()])
        text += f"ASSUMING {values} where the record has none. "
    return text


def headline(plan: "Plan") -> str:
    best, (first, *others) = plan.assessed[-1], plan.levels
    name = best.name if len(best.links) <= 4 else "the hop"
    text = caveats(plan.synthetic, plan.assumed)
    text += f"At {plan.distance_m:,.0f} m and {rate_in_words(plan.rate_mbps * 1e6)}, {name} {_verdict(first)}. "
    text += "In this record" if plan.basis == "record" else "In this climate"
    text += f", without {' or '.join(best.left_out)}," if best.left_out else ", even with no fog," * best.best_case
    if best.down_min_per_year:
        text += f" it is up {percent_in_words(best.availability_pct)} of the time, and down "
        text += f"{time_in_words(best.down_min_per_year)} a year{_reasons(best)}. "
        text += f"In the worst month it is up {percent_in_words(best.worst_month_availability_pct)}. "
    else:
        text += " it has no outage. "
    text += "".join(f"At {rate_in_words(level.rate_mbps * 1e6)} it {_verdict(level)}. " for level in others)
    return (text + _reach(plan, best)).strip() + (doubts_in_words(plan.doubts) if first.verdict == "misses" else "")


def notes(hop: Hop, judge: "Judge", station: Site | None, is_rain_stated: bool) -> tuple[str, ...]:
    """What a plan assumes."""
    placed, climate = hop.at(station), judge.paths.climate
    texts = list(judge.record.weather.notes) if judge.record else []
    if climate:
        origin = "as given" if is_rain_stated else "by the map of ITU-R P.837-7"
        texts.append(f"The rain rate that is exceeded for 0.01% of a year is {climate.r001_mm_h:.3g} mm/h, {origin}.")
        if not (placed.sites and maps.has_maps()):
            texts.append("With no map of the place, it rains for 5% of the year, and the air is tropical.")
    elif placed.sites:
        texts.append("The climate maps are not installed, so nothing checks the record's rain.")
    if hop.middle and station:
        apart_m = hop.middle.distance_m(station)
        far = ", so its weather may not be the hop's" if apart_m > FAR_STATION_M else ""
        texts.append(f"The station is {apart_m / 1000:,.0f} km from the hop{far}.")
    return (*texts, *_multipath_note(placed))


def _multipath_note(hop: Hop) -> list[str]:
    radios = [link for link in hop.equipment.links.values() if isinstance(link, RadioLink) and link.multipath != "none"]
    if not radios or hop.distance_m <= p530.MULTIPATH_ABOVE_M:
        return []
    cautious = (
        f"Multipath follows ITU-R P.530-17 in a cautious climate (K = {CAUTIOUS_FACTOR:g}, worse than 90% of land)"
    )
    if hop.middle is None:
        return [f"{cautious}, on a level path at sea level. Give `site` for the hop's own."]
    if not maps.has_maps():
        return [f"{cautious}, since the climate maps are not installed."]
    height = f"the lower antenna {hop.climate.lower_m:,.0f} m above sea level"
    return [f"Multipath follows ITU-R P.530-17, with K = {hop.climate.factor:.2g} from its maps and {height}."]


def _verdict(level: "Level") -> str:
    target = f"the {level.target_pct:.10g}% target"
    if level.verdict != "unproven":
        return f"{level.verdict} {target}" + f", but {level.reason}" * bool(level.reason)
    if (level.availability_pct or 0) < level.target_pct:
        return f"falls short of {target}, though that is unproven: {level.reason}"
    return f"leaves {target} unproven: {level.reason}"


def _reasons(figures: "Availability") -> str:
    stopped: dict[str, list[str]] = {}
    for name, cause in figures.main_cause_by_link.items():
        if cause != "rate" or not figures.availability_pct:  # a link that never carries it explains no outage
            stopped.setdefault(cause, []).append(name)
    reasons = [_REASONS.get(cause, cause + " stops {}").format(listed(names)) for cause, names in stopped.items()]
    return f", mostly because {listed(reasons)}" if reasons and (figures.down_min_per_year or 0) >= 0.1 else ""


def _reach(plan: "Plan", best: "Availability") -> str:
    """A reach that the evidence does not support would be read as advice, so it is left to the table."""
    if MISPLACED in best.reason or (best.left_out and not best.reach_m):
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


def _beside(plan: "Plan") -> str:
    text, climate_pct = "", plan.levels[0].climate_pct
    if plan.basis == "record" and climate_pct is not None:
        text = f"The climate of the place alone gives {percent_in_words(climate_pct)}. "
    if plan.standard:
        own = plan.standard.hybrid
        text += f"By ITU-R P.530, {own.name} is up {percent_in_words(own.availability_pct)} of the time, and down "
        text += f"{time_in_words(own.down_min_per_year)} a year."
    return text.strip()


def _lack(plan: "Plan") -> str:
    if light := [each for each in plan.links.values() if each.best_case]:
        at_best = listed([f"{each.name} is up {percent_in_words(each.availability_pct)}" for each in light])
        return f"No map gives fog. With none, {at_best} of the time. For a true figure, add an airport's record."
    missing = {name: each.missing for name, each in plan.links.items() if each.missing}
    return f"There are no figures for {' or '.join(missing)}. {lack_in_words(missing)}" if missing else ""


def _throughput(plan: "Plan", best: "Availability") -> str:
    if not best.mean_capacity_bps or best.best_case:
        return ""
    # Of two shares with the same rate, the later and larger one stays.
    held = {rate: share for share, rate in best.capacity_bps_exceeded.items() if share in (99, plan.target_pct)}
    rates = [f"at least {rate_in_words(rate)} for {share:.10g}% of the time" for rate, share in held.items() if rate]
    return "It carries " + "; ".join([f"{rate_in_words(best.mean_capacity_bps)} on average", *rates]) + "."


def _choice(plan: "Plan", best: "Availability") -> str:
    """The fewest links that meet the target, and what each link adds to the rest."""
    if len(best.links) == 1:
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


def _trust(plan: "Plan", best: "Availability") -> str:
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
