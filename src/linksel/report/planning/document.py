"""The report of a plan, for a customer."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import pandas as pd

from linksel._display import Chart, Document, Heading, Note, Section, Table, rate_in_words, time_in_words
from linksel.links import RadioLink, Terminal
from linksel.planning import Availability, Event, Plan
from linksel.report.planning import charts, path, tables
from linksel.report.planning.words import answer
from linksel.terrain import NO_CLUTTER

LEFT_OUT = (
    "Switching is taken as instant, and equipment as never breaking. Diffraction, interference, ducting, ice and "
    "frequency-selective fading are left out."
)


def document(result: Plan) -> Document:
    names = " to ".join(site.name for site in result.hop.sites if site.name)
    title = f"Plan for a hop of {result.distance_m:,.0f} m" + (f": {names}" if names else "")
    sections = [each(result) for each in (_hop, _path, _budget, _availability, _outages, _basis, _signatures)]
    return Document(
        title + (" in synthetic weather" if result.synthetic else ""),
        answer(result),
        [section for section in sections if section.blocks],
        result.summary(),
    )


def _hop(plan: Plan) -> Section:
    facts = {"Length": f"{plan.distance_m:,.0f} m"}
    for site in plan.hop.sites if len(plan.hop.sites) == 1 else ():
        facts["Site"] = str(site) + ("" if site.height_m is None else f", antenna {site.height_m:g} m above sea level")
    facts["Equipment"] = plan.equipment.description or ", ".join(plan.equipment.names)
    if plan.equipment.combine == "sum":
        facts["Traffic"] = "The links add their rates"
    if plan.basis == "record":
        facts["Weather station"] = plan.station or "Not named in the record"
        facts["Weather record"] = f"{plan.hours:,.0f} hours, from {plan.start:%d %B %Y} to {plan.end:%d %B %Y}"
    if plan.r001_mm_h is not None:
        facts["Climate"] = f"{plan.r001_mm_h:.3g} mm/h of rain for 0.01% of the year"
    return Section(
        "Service levels and the hop",
        [
            tables.levels(plan),
            *([tables.offers(plan)] if plan.offers else []),
            Table("hop", "", pd.DataFrame(facts.items(), columns=["Item", "Value"])),
        ],
    )


def _path(plan: Plan) -> Section:
    chart = Chart("profile", path.caption(plan), partial(path.draw, plan), (7, 3))
    blocks: list[Any] = [path.ends(plan), path.in_words(plan), chart]
    blocks += [NO_CLUTTER] if NO_CLUTTER in plan.notes else []
    return Section("The path", [block for block in blocks if block is not None])


def _budget(plan: Plan) -> Section:
    return Section("Links and their budgets", [tables.links(plan.hop), tables.clear_air(plan.hop)])


def _signatures(plan: Plan) -> Section:
    blanks = {"Name": "_" * 28, "Date": "_" * 14, "Signature": "_" * 28}
    rows = [{"Role": role} | blanks for role in ("Planned by", "Approved by")]
    return Section("Signatures", [Table.of("signatures", "", rows)])


def _availability(plan: Plan) -> Section:
    def detail(each: Availability) -> dict[str, Any]:
        low_pct, high_pct = each.availability_interval_pct or (None, None)
        low_m, high_m = each.reach_interval_m or (None, None)
        return {
            Heading("Availability, at least (%)", "availability"): low_pct,
            Heading("Availability, at most (%)", "availability"): high_pct,
            "Longest hop, at least (m)": low_m,
            "Longest hop, at most (m)": high_m,
        }

    def rates(each: Availability) -> dict[str, Any]:
        held = {f"Held for {share:.10g}% (Mbit/s)": rate / 1e6 for share, rate in each.capacity_bps_exceeded.items()}
        return held | ({"Energy (nJ/bit)": each.energy_j_per_bit * 1e9} if each.energy_j_per_bit else {})

    curves = f"Availability at {rate_in_words(1e6 * plan.rate_mbps)}. The dotted lines mark the target and this hop."
    blocks: list[Table | Chart] = [
        tables.modes(plan),
        tables.availability(plan),
        Chart("availability-by-distance", curves, lambda figure: plan.draw(figure.subplots())),
        _table("throughput", "The rate that is held for each share of the time", plan.assessed, rates),
        _table("intervals", "Intervals, from the model's error and the luck of any record", plan.assessed, detail),
    ]
    return Section("Availability", blocks)


def _outages(plan: Plan) -> Section:
    working = [each for each in plan.assessed if each.availability_pct]
    minutes = {each.name: each.down_min_per_year_by_cause for each in working}
    causes = dict.fromkeys(cause for own in minutes.values() for cause in own if own[cause] >= 0.05)

    def by_cause(each: Availability) -> dict[str, Any]:
        return {
            f"{cause.capitalize()} (min a year)": tables.rounded(minutes[each.name].get(cause, 0.0)) for cause in causes
        }

    def spells(each: Availability) -> dict[str, Any]:
        return {
            "Outages in the record": each.outages,
            "Median (min)": tables.rounded(each.median_outage_min),
            "Longest (min)": tables.rounded(each.longest_outage_min),
            "Worst month": each.worst_month,
            Heading("Worst-month availability (%)", "availability"): each.worst_month_availability_pct,
        }

    blocks: list[Table | Chart] = []
    if causes:
        caption = "Time down by cause. A joint outage counts under the cause of the link that came closest to working."
        blocks.append(_table("causes", caption, working, by_cause, folded=False))
    if working and (event := plan.views.worst_event):
        maps = "The share of time down, by month and hour. Grey cells have no record."
        blocks += [
            _table("outages", "How many outages the weather causes, and how long they last", working, spells),
            Chart("outage-map", maps, partial(charts.outage_maps, plan), charts.outage_maps_size_in(plan)),
            Chart("worst-event", _story(event), partial(charts.worst_event, event), (7, 4.4)),
        ]
    if working and (grid := plan.views.best_link) and len(grid.links) > 1 and plan.equipment.combine == "select":
        picture = (
            f"The link that the rule {plan.rule} picks at {grid.temperature_c:.0f} °C and {grid.humidity_pct:.0f}% "
            "humidity. Dots mark the record's weather with its simulated peaks; dry weather is on the left edge."
        )
        blocks.append(Chart("best-link", picture, partial(charts.best_link, grid)))
    return Section("Outages", blocks)


def _story(event: Event) -> str:
    when, links = f"{event.start:%d %B %Y, %H:%M} UTC", " + ".join(event.links)
    story = f"The lowest margin in the record, on {when}."
    if event.duration_min:
        expected = "an expected " if event.simulated else ""
        story = f"The worst spell for {links}, from {when}, with {expected}{time_in_words(event.duration_min)} down."
    lines = " Solid lines are for the weather as recorded; dotted ones are for each hour's simulated worst minute."
    return f"{story} A link is down below 0 dB.{lines if event.simulated else ''}"


def _settings(link: Terminal) -> dict[str, object]:
    settings = link.model_dump(exclude_defaults=True)
    for at, rate in enumerate(settings.pop("rates", ()), 1):
        settings[f"rate {at}"] = ", ".join(f"{key} = {value}" for key, value in rate.items())
    return settings


def _basis(plan: Plan) -> Section:
    settings = [
        {"Link": name, "Setting": key, "Value": str(value)}
        for name, link in plan.equipment.links.items()
        for key, value in _settings(link).items()
    ]
    links = plan.equipment.links.items()
    untested = [name for name, link in links if not isinstance(link, RadioLink) or link.frequency_ghz > 40]
    tested = "The rain loss of radio links is fitted to working links of 6 to 39 GHz."
    if untested:
        tested += f" No link like {' or '.join(untested)} has been checked against measurements."
    return Section(
        "What this rests on",
        [
            *filter(None, [LEFT_OUT, tested.strip(), Note.joined(plan.notes)]),
            Table("equipment", "Equipment settings that differ from the defaults", pd.DataFrame(settings), folded=True),
        ],
    )


def _table(
    name: str,
    caption: str,
    sets: Sequence[Availability],
    row: Callable[[Availability], Mapping[str, Any]],
    folded: bool = True,
) -> Table:
    return Table.of(name, caption, [{"Links": each.name, **row(each)} for each in sets], folded)
