"""A plan's tables, for the terminal, a notebook and the report."""

import math
from typing import Any

import numpy as np
import pandas as pd

from linksel import propagation
from linksel._core import YEAR_MIN
from linksel._display import Heading, Table, rate_in_words, span_in_words
from linksel.links import Hop, OpticalLink, RadioLink, link_budget
from linksel.planning import Availability, Plan
from linksel.report.links import power_rows

AVAILABILITY = Heading("Availability (%)", "availability")
AT_LEAST = Heading("At least (%)", "availability")
WORST_MONTH = Heading("Worst month (%)", "availability")
BY_STANDARD = Heading("By P.530 (%)", "availability")
SPARE = "Spare is the further loss at which the target is just met; a negative figure is what is lacking."
MEETS = "A verdict of “meets” needs the whole interval, which holds the model's error, and ITU-R P.530's figure too."
ALONG = (0.1, 0.25, 0.5)
LOW_K_FACTOR, LOW_K_SHARE = 2 / 3, 0.6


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
        "The longest hop is where availability falls to the target."
    )
    return Table.of("availability", caption, rows)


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
    caption = SPARE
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
            row |= {"Fade margin (dB)": floored_db(mode.fade_margin_db), AVAILABILITY: mode.availability_pct}
            row["Down (min a year)"] = rounded((1 - mode.availability_pct / 100) * YEAR_MIN)
            rows.append(row | ({BY_STANDARD: by_standard[mode.rate_mbps].availability_pct} if by_standard else {}))
    return Table.of("modulations", "The time for which each link carries each modulation or a faster one.", rows)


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
        ["Fade margin (dB)", *(floored_db(budget.links[name].snr_db - slowest[name].snr_db) for name in links)],
    ]
    frame = pd.DataFrame(rows, columns=["Item", *links]).astype(dict.fromkeys(links, float)).round(1)
    return Table("budget", "The budget in clear air, at 15 °C and 60% humidity.", frame)


def clearance(hop: Hop) -> Table:
    """How far the line of sight must pass above an obstacle on a flat profile (ITU-R P.530-17, §2.2.2).

    That is the whole first Fresnel zone in usual air, and 0.6 of it when the air bends the ray upward.
    """
    frequency_ghz = min(map(_frequency_ghz, hop.equipment.links.values()))
    radius_m = propagation.fresnel_radius_m(frequency_ghz, hop.distance_m, ALONG)
    bulge_m, low_k_bulge_m = (propagation.earth_bulge_m(hop.distance_m, ALONG, k) for k in (4 / 3, LOW_K_FACTOR))
    needed_m = np.maximum(radius_m + bulge_m, LOW_K_SHARE * radius_m + low_k_bulge_m)
    columns = {
        "From either end (m)": np.round(np.multiply(ALONG, hop.distance_m)),
        "First Fresnel radius (m)": radius_m.round(2),
        "Earth's bulge, k = 4/3 (m)": bulge_m.round(2),
        "Earth's bulge, k = 2/3 (m)": low_k_bulge_m.round(2),
        "Clearance needed (m)": np.ceil(needed_m * 10) / 10,
    }
    caption = (
        "The clearance that the path needs above any obstacle, on a profile drawn with a flat Earth: the whole first "
        "Fresnel zone of the lowest frequency at k = 4/3, and 0.6 of it at k = 2/3."
    )
    return Table.of("clearance", caption, columns)


def rounded(minutes: float | None) -> float | None:
    """Two digits, which is all that a propagation model supports; three from 100 up."""
    return minutes and min(round(float(f"{minutes:.{3 if minutes >= 100 else 2}g}"), 1), YEAR_MIN)


def floored_db(value_db: Any) -> float | None:
    return None if value_db is None else math.floor(value_db * 10 + 1e-9) / 10


def _frequency_ghz(link: RadioLink | OpticalLink) -> float:
    return link.frequency_ghz if isinstance(link, RadioLink) else propagation.SPEED_OF_LIGHT_M_S / link.wavelength_nm
