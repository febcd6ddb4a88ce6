"""A plan's tables, for the terminal, a notebook and the report."""

import math
from typing import Any

import numpy as np
import pandas as pd

from linksel._core import YEAR_MIN
from linksel._display import Heading, Table, rate_in_words, span_in_words
from linksel.links import Hop, RadioLink, link_budget
from linksel.planning import Availability, Plan
from linksel.report.links import power_rows

AVAILABILITY = Heading("Availability (%)", "availability")
AT_LEAST = Heading("At least (%)", "availability")
WORST_MONTH = Heading("Worst month (%)", "availability")
BY_STANDARD = Heading("By P.530 (%)", "availability")
SPARE = "Spare is the further loss at which the target is just met; a negative figure is what is lacking."
MEETS = "A verdict of “meets” needs the whole interval, which holds the model's error, and ITU-R P.530's figure too."
IF_CLEARED = " The path is blocked, so the figures are those that it would have if it were cleared."


def availability(plan: Plan) -> Table:
    """Each link and each combination at the first service level."""
    rate = rate_in_words(1e6 * plan.rate_mbps)
    by_standard = {each.links: each for each in plan.standard.assessed} if plan.standard else {}
    rows = [
        {"Links": each.name + qualifier(each), "Verdict": each.verdict or "no figure"}
        | _availabilities(each)
        | ({BY_STANDARD: getattr(by_standard.get(each.links), "availability_pct", None)} if by_standard else {})
        | {
            "Down (min a year)": None if each.too_slow else rounded(each.down_min_per_year),
            "Main cause": f"too slow for {rate}" if each.too_slow else next(iter(each.down_min_per_year_by_cause), ""),
            "Spare (dB)": floored_db(each.spare_db),
            "Mean rate (Mbit/s)": each.mean_capacity_bps and each.mean_capacity_bps / 1e6,
            "Longest hop (m)": each.reach_m,
        }
        for each in [*plan.links.values(), *plan.combinations]
    ]
    caption = (
        f"Each link and each combination, at {rate} against the target of {plan.target_pct:.10g}%. "
        "The longest hop is where availability falls to the target, whatever the terrain."
    )
    return Table.of("availability", caption + IF_CLEARED * plan.levels[0].blocked, rows)


def levels(plan: Plan) -> Table:
    """Each service level."""
    by_climate = Heading("Climate's availability (%)", "availability")
    rows = [
        {"Rate (Mbit/s)": level.rate_mbps, "Target": f"{level.target_pct:.10g}%", "Verdict": level.verdict}
        | _availabilities(level)
        | {"Spare (dB)": floored_db(level.spare_db)}
        | ({by_climate: level.climate_pct} if level.record and level.climate_pct is not None else {})
        | ({BY_STANDARD: level.standard.availability_pct} if level.standard else {})
        for level in plan.levels
    ]
    caption = IF_CLEARED.strip() if plan.levels[0].blocked else SPARE
    if plan.hours:
        caption += f" An availability of 100 means only that {span_in_words(plan.hours)} held no such outage."
    return Table.of("levels", f"{caption} {MEETS}", rows)


def _availabilities(figures: Availability) -> dict[str, Any]:
    return {
        AVAILABILITY: figures.availability_pct,
        AT_LEAST: (figures.availability_interval_pct or [None])[0],
        WORST_MONTH: figures.worst_month_availability_pct,
    }


def qualifier(figures: Availability) -> str:
    if figures.left_out:
        return f" (without {' or '.join(figures.left_out)})"
    return " (at best)" if figures.best_case else ""


def modes(plan: Plan) -> Table:
    """Each modulation of each link."""
    rows = []
    for name, each in plan.links.items():
        theirs = plan.standard.links.get(name) if plan.standard else None
        by_standard = {mode.rate_mbps: mode for mode in theirs.modes} if theirs else {}
        for mode in each.modes:
            row = {"Link": name + qualifier(each), "Modulation": mode.name, "Rate (Mbit/s)": mode.rate_mbps}
            row["Level (dBm)"] = mode.level_dbm and round(mode.level_dbm, 1)
            row |= {"Fade margin (dB)": floored_db(mode.fade_margin_db), AVAILABILITY: mode.availability_pct}
            row["Down (min a year)"] = rounded((1 - mode.availability_pct / 100) * YEAR_MIN)
            rows.append(row | ({BY_STANDARD: by_standard[mode.rate_mbps].availability_pct} if by_standard else {}))
    caption = "Each modulation's level in clear air, and the time for which the link carries it or a faster one."
    return Table.of("modulations", caption + IF_CLEARED * plan.levels[0].blocked, rows)


def clear_air(hop: Hop) -> Table:
    """The budget on a dry standard day, with nothing set aside for fades."""
    budget, links = link_budget(hop, allow_for_fades=False), hop.equipment.links
    rows = power_rows(budget, with_zeros=False)
    slowest = {name: link.modes(hop.equipment.min_rate_mbps)[0] for name, link in links.items()}
    rows += [
        [
            "Threshold of the slowest modulation (dBm)",
            *(slowest[name].snr_db + links[name].noise_dbm for name in links),
        ],
        [
            "Fade margin (dB)",
            *(
                floored_db(budget.links[name].rx_power_dbm - links[name].noise_dbm - slowest[name].snr_db)
                for name in links
            ),
        ],
    ]
    frame = pd.DataFrame(rows, columns=["Item", *links]).astype(dict.fromkeys(links, float)).round(1)
    return Table("budget", "The budget in clear air, at 15 °C and 60% humidity.", frame)


def links(hop: Hop) -> Table:
    """What a licence and an installer need of each link."""
    budget, columns = link_budget(hop, allow_for_fades=False), {}
    for name, link in hop.equipment.links.items():
        own = budget.links[name]
        if isinstance(link, RadioLink):
            gains_dbi = np.broadcast_to(link.antenna_gain_dbi, 2)
            facts = {
                "Frequency (GHz)": f"{link.frequency_ghz:.10g}",
                "Polarisation": link.polarisation,
                "Antenna gain, end A / end B (dBi)": " / ".join(f"{gain:g}" for gain in gains_dbi),
                "EIRP, end A / end B (dBm)": " / ".join(f"{link.tx_power_dbm + gain:.1f}" for gain in gains_dbi),
            }
        else:
            optics = {"Wavelength (nm)": link.wavelength_nm, "Divergence (mrad)": link.divergence_mrad}
            facts = {
                key: f"{value:g}" for key, value in (optics | {"Aperture (mm)": link.aperture_mm}).items() if value
            }
        facts |= {"Bandwidth (MHz)": f"{link.bandwidth_mhz:g}"} if link.bandwidth_mhz else {}
        facts |= {"Price": price_in_words(link.price)} if link.price is not None else {}
        columns[name] = facts | {
            "Level at full power (dBm)": f"{own.rx_power_dbm:.1f}",
            "Level at alignment (dBm)": f"{own.rx_power_dbm - link.back_off_db(own.snr_db):.1f}",
        }
    frame = pd.DataFrame(columns).fillna("").sort_index(key=lambda items: items.str.startswith("Level"), kind="stable")
    caption = (
        "Each link. The EIRP is at full power, before other losses. The level to expect at alignment is in clear air, "
        "at the power of the fastest modulation that holds."
    )
    return Table("links", caption, frame.reset_index(names="Item", allow_duplicates=True))


def offers(plan: Plan) -> Table:
    """The cheapest sets of a catalogue."""
    headings = [
        Heading(f"At least (%), for {level.target_pct:.10g}% at {rate_in_words(1e6 * level.rate_mbps)}", "availability")
        for level in plan.levels
    ]
    rows = [
        {"Links": " + ".join(offer.links), "Price": price_in_words(offer.price), "Verdict": offer.verdict}
        | dict(zip(headings, offer.at_least_pct, strict=True))
        for offer in plan.offers
    ]
    caption = "The cheapest sets that meet every level." if plan.cheapest else "The sets that come nearest."
    return Table.of("offers", f"{caption} A set that only adds links to an earlier one is left out.", rows)


def price_in_words(price: float) -> str:
    return f"{price:,.2f}".removesuffix(".00")


def rounded(minutes: float | None) -> float | None:
    """Two digits, which is all that a propagation model supports; three from 100 up."""
    return minutes and min(round(float(f"{minutes:.{3 if minutes >= 100 else 2}g}"), 1), YEAR_MIN)


def floored_db(value_db: Any) -> float | None:
    return None if value_db is None else math.floor(value_db * 10 + 1e-9) / 10
