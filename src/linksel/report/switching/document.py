"""The report of a replay."""

from functools import partial
from typing import Any

import pandas as pd

from linksel._core import YEAR_MIN
from linksel._display import Chart, Document, Heading, Section, Table
from linksel.report.switching import charts
from linksel.report.switching.words import PLAIN_RULE, answer, length
from linksel.switching import Replay

SHOWN = 3


def document(result: Replay) -> Document:
    title = "Switching on a measured hop" if result.basis == "log" else f"Switching on a hop of {length(result)}"
    title += " in synthetic weather" if result.synthetic else ""
    sections = [_scores(result), _events(result), _decisions(result), _basis(result)]
    return Document(title, answer(result), sections, result.summary())


def main_scores(result: Replay, names: list[str]) -> dict[str, Any]:
    """The columns of the main table, for these policies."""
    span, minutes = ("min a year", YEAR_MIN) if result.spans_a_season else ("min", 60 * result.hours)
    scores = [result.policies[name] for name in names]
    return {
        "Policy": names,
        Heading("Outage (%)", "percent"): [score.outage_pct for score in scores],
        f"Outage ({span})": [score.outage_pct / 100 * minutes for score in scores],
        "Mean throughput (Mbit/s)": [score.mean_capacity_bps / 1e6 for score in scores],
        "Switches a day": [score.switches_per_day for score in scores],
    }


def _scores(result: Replay) -> Section:
    ranked = [(name, result.policies[name]) for name in result.ranking]
    usual = [*result.ranking[:SHOWN], result.hysteresis, "hysteresis", PLAIN_RULE]
    every_score = main_scores(result, result.ranking) | {
        Heading("Avoidable outage (%)", "percent"): [score.gap_to_bound_pct for _, score in ranked],
        "Energy (nJ/bit)": [score.energy_j_per_bit and score.energy_j_per_bit * 1e9 for _, score in ranked],
        Heading("Cost (%)", "percent"): [score.cost_pct for _, score in ranked],
    }
    intervals = [
        {
            "Policy": name,
            "Score": label,
            "95% interval, from": interval[0] * scale,
            "95% interval, to": interval[1] * scale,
        }
        for name, score in ranked
        for label, interval, scale in [
            ("Outage (%)", score.outage_interval_pct, 1),
            ("Avoidable outage (%)", score.gap_to_bound_interval_pct, 1),
            ("Mean throughput (Mbit/s)", score.mean_capacity_interval_bps, 1e-6),
            ("Switches a day", score.switches_per_day_interval, 1),
            ("Energy (nJ/bit)", score.energy_interval_j_per_bit, 1e9),
        ]
        if interval
    ]
    caption = "The recommended policy, the next best, and the usual rules. Outage includes the time lost in switching."
    blocks: list[Table | Chart] = [
        Table.of("main-scores", caption, main_scores(result, [name for name in result.ranking if name in usual])),
        Chart(
            "outage-and-throughput",
            "Outage and throughput, with 95% intervals. The recommended policy is in blue.",
            partial(charts.scores, result),
            (7, 0.9 + 0.26 * len(ranked)),
        ),
        Table.of("scores", "Every policy, with its avoidable outage, energy and cost", every_score, folded=True),
    ]
    if intervals:
        blocks.append(Table.of("intervals", "95% intervals of every score", intervals, folded=True))
    return Section("Scores", blocks)


def _events(result: Replay) -> Section:
    story = (
        "The upper panels show each link's margin, cut at -40 dB; a link is down below 0 dB. The bars show the link "
        "that each policy used, with a black mark wherever that link was down."
    )
    return Section(
        "The worst events",
        [
            story,
            *(
                Chart(
                    f"event-{rank}",
                    f"From {event.start:%d %B %Y, %H:%M} UTC.",
                    partial(charts.event, result, event),
                    (7, 2.2 + 0.8 * min(len(result.hop.links), charts.MAX_PANELS) + 1.1 * bool(event.weather)),
                )
                for rank, event in enumerate(result.events, 1)
            ),
        ],
    )


def _decisions(result: Replay) -> Section:
    use = [
        {"Policy": name} | {Heading(f"{link} (%)", "percent"): share for link, share in score.in_use_pct.items()}
        for name, score in result.policies.items()
    ]
    settings = [{"Policy": name, "What it does": score.settings} for name, score in result.policies.items()]
    reasons = [
        {"Policy": name, "Reason": reason, Heading("Decisions (%)", "percent"): share}
        for name, score in result.policies.items()
        for reason, share in score.reasons_pct.items()
    ]
    tables = [
        Table.of("use", "The share of the time on each link", use, folded=True),
        Table.of("settings", "Each policy's settings, as tuned", settings, folded=True),
        Table.of("reasons", "The reasons that decisions gave", reasons, folded=True),
    ]
    return Section("What the policies did", [table for table in tables if len(table.frame)])


def _basis(result: Replay) -> Section:
    device, equipment = result.device, result.hop.equipment
    settings = pd.DataFrame(list(device.model_dump().items()), columns=["Key in a device file", "Value"])
    origin = (
        "The levels are measured." if result.basis == "log" else "The default imperfections are assumed, not measured."
    )
    return Section(
        "What this rests on",
        [
            f"The device is simulated. It reads each link's SNR with {device.snr_noise_db:g} dB of noise and "
            f"{device.snr_delay_s:g} s of delay, rounded up to whole steps, and passes nothing for "
            f"{device.switch_delay_s:g} s after a switch. {origin} Gaps in the record are skipped. The intervals "
            "come from the record itself, so they do not allow for weather that it lacks.",
            "Avoidable outage is that above the best schedule in hindsight. Cost is the throughput lost against the "
            "top rate, plus the weighted outage and the switches; it ranks the policies.",
            *result.notes,
            f"Equipment: {equipment.description or ', '.join(equipment.names)}.",
            Table("device", "The device's imperfections", settings, folded=True),
        ],
    )
