"""A plan's tables, for the terminal, a notebook and the report."""

import math
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from linksel import propagation
from linksel._core import YEAR_MIN
from linksel.links import Hop, OpticalLink, RadioLink, link_budget

if TYPE_CHECKING:
    from linksel.planning.results import Availability, Plan

ALONG = (0.1, 0.25, 0.5)
LOW_K_FACTOR, LOW_K_SHARE = 2 / 3, 0.6


def availability(plan: "Plan") -> pd.DataFrame:
    """Each link and each combination at the first service level."""
    by_standard = {each.links: each for each in plan.standard.assessed} if plan.standard else {}
    rows = [
        {"Links": each.name + qualifier(each), "Verdict": each.verdict or "no figure"}
        | _availabilities(each)
        | ({"By P.530 (%)": getattr(by_standard.get(each.links), "availability_pct", None)} if by_standard else {})
        | {
            "Down (min a year)": rounded(each.down_min_per_year),
            "Main cause": next(iter(each.down_min_per_year_by_cause), ""),
            "Spare (dB)": floored_db(each.spare_db),
            "Mean rate (Mbit/s)": each.mean_capacity_bps and each.mean_capacity_bps / 1e6,
            "Longest hop (m)": each.reach_m,
        }
        for each in [*plan.links.values(), *plan.combinations]
    ]
    return _frame(rows)


def levels(plan: "Plan") -> pd.DataFrame:
    """Each service level."""
    rows = [
        {"Rate (Mbit/s)": level.rate_mbps, "Target": f"{level.target_pct:.10g}%", "Verdict": level.verdict}
        | _availabilities(level)
        | {"Spare (dB)": floored_db(level.spare_db)}
        | ({"Climate's availability (%)": level.climate_pct} if level.record and level.climate_pct is not None else {})
        | ({"By P.530 (%)": level.standard.availability_pct} if level.standard else {})
        for level in plan.levels
    ]
    return _frame(rows)


def _availabilities(figures: "Availability") -> dict[str, Any]:
    return {
        "Availability (%)": figures.availability_pct,
        "At least (%)": (figures.availability_interval_pct or [None])[0],
        "Worst month (%)": figures.worst_month_availability_pct,
    }


def qualifier(figures: "Availability") -> str:
    if figures.left_out:
        return f" (without {' or '.join(figures.left_out)})"
    return " (at best)" if figures.best_case else ""


def modes(plan: "Plan") -> pd.DataFrame:
    """Each modulation of each link."""
    rows = []
    for name, each in plan.links.items():
        theirs = plan.standard.links.get(name) if plan.standard else None
        by_standard = {mode.rate_mbps: mode for mode in theirs.modes} if theirs else {}
        for mode in each.modes:
            row = {"Link": name + qualifier(each), "Modulation": mode.name, "Rate (Mbit/s)": mode.rate_mbps}
            row |= {"Fade margin (dB)": floored_db(mode.fade_margin_db), "Availability (%)": mode.availability_pct}
            row["Down (min a year)"] = rounded((1 - mode.availability_pct / 100) * YEAR_MIN)
            rows.append(row | ({"By P.530 (%)": by_standard[mode.rate_mbps].availability_pct} if by_standard else {}))
    return _frame(rows)


def clear_air(hop: Hop) -> pd.DataFrame:
    """The budget on a dry standard day, with nothing set aside for fades."""
    budget, links = link_budget(hop, allow_for_fades=False), hop.equipment.links
    rows = [row for row in budget.items() if row[0].endswith("(dBm)") or (row[0].endswith("(dB)") and any(row[1:]))]
    rows = [row for row in rows if not row[0].startswith(("SNR", "Margin"))]
    slowest = {name: link.modes(hop.equipment.min_rate_mbps)[0] for name, link in links.items()}
    rows += [
        [
            "Threshold of the slowest modulation (dBm)",
            *(slowest[name].snr_db + links[name].noise_dbm for name in links),
        ],
        ["Fade margin (dB)", *(floored_db(budget.links[name].snr_db - slowest[name].snr_db) for name in links)],
    ]
    return pd.DataFrame(rows, columns=["Item", *links]).astype(dict.fromkeys(links, float)).round(1)


def clearance(hop: Hop) -> pd.DataFrame:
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
    return pd.DataFrame(columns)


def rounded(minutes: float | None) -> float | None:
    """Two digits, which is all that a propagation model supports; three from 100 up."""
    return minutes and min(round(float(f"{minutes:.{3 if minutes >= 100 else 2}g}"), 1), YEAR_MIN)


def floored_db(value_db: Any) -> float | None:
    return None if value_db is None else math.floor(value_db * 10 + 1e-9) / 10


def _frequency_ghz(link: RadioLink | OpticalLink) -> float:
    return link.frequency_ghz if isinstance(link, RadioLink) else propagation.SPEED_OF_LIGHT_M_S / link.wavelength_nm


def _frame(rows: list[dict[str, Any]]) -> pd.DataFrame:
    frame = pd.DataFrame(rows)
    return frame.astype({name: float for name in frame if name.endswith(")")})
