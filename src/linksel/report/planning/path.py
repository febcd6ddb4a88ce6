"""How a plan's path is shown: its ends, its clearance and its profile."""

from typing import TYPE_CHECKING, Any

import numpy as np

from linksel._display import Note, Table
from linksel._display.figures import BLUE, INK, RED, legend_above
from linksel.planning import Plan
from linksel.propagation import earth_bulge_m, fresnel_radius_m
from linksel.terrain import K_FACTOR, LOW_K_FACTOR, LOW_K_SHARE, Profile

if TYPE_CHECKING:
    from matplotlib.figure import Figure

ASSUMED = "The line of sight is assumed."
RULE = "A clear path has one Fresnel radius at k = 4/3, and 0.6 of one at k = 2/3, for the lowest frequency."
MOST_POINTS = 1500


def in_words(plan: Plan) -> str:
    clearance, sight, frequency_ghz = plan.clearance, plan.views.sight, plan.equipment.lowest_frequency_ghz()
    if clearance.clearance_m is None:
        if sight.has_terrain:
            return f"The clearance is unknown, since {sight.doubt(frequency_ghz)}. {_least_masts(plan)}".strip()
        tight = " Even over a smooth Earth, part of its Fresnel zone is cut." if sight.grazes(frequency_ghz) else ""
        return Note(ASSUMED + tight, "Give `terrain` or `profile` to check it.")
    ground = "the ground" if sight.has_terrain else "the Earth's bulge"
    text = f"The path is {clearance.state}. At {clearance.at_m:,.0f} m from end A, the line of sight is "
    text += f"{abs(clearance.clearance_m):,.1f} m {'under' if clearance.clearance_m < 0 else 'above'} {ground}"
    text += " or what stands on it" if (own := plan.views.profile) and (own.top_m > own.ground_m).any() else ""
    if clearance.state != "blocked":
        text += f", which is {np.floor(100 * (clearance.least_fresnel_radii or 0)) / 100:,.2f} Fresnel radii"
    if clearance.state == "grazing" and (clearance.least_fresnel_radii or 0) >= 1:
        text += f", but under {LOW_K_SHARE:g} of one is left at k = 2/3"
    return f"{text}. {_least_masts(plan)}".strip()


def _least_masts(plan: Plan) -> str:
    if (mast_m := plan.clearance.least_mast_m) is None:
        return ""
    if not plan.views.sight.has_terrain:
        return f"Even with no hills, a clear path needs both antennas {mast_m:,.1f} m above the sea."
    return f"The lowest masts that clear it are {mast_m:,.1f} m at both ends."


def question(plan: Plan) -> str:
    text = "An antenna's height above sea level is under the ground there. Is it the height of a mast?"
    return Note(text, "If so, give it as `mast_m`.") if plan.underground else ""


def ends(plan: Plan) -> Table | None:
    """What is known of each end. A single site may be anywhere on the hop, so it is neither."""
    sites = plan.hop.sites if len(plan.hop.sites) == 2 else ()
    rows = {
        "Name": [site.name for site in sites],
        "Latitude (°N)": [f"{site.latitude_deg:.6f}" for site in sites],
        "Longitude (°E)": [f"{site.longitude_deg:.6f}" for site in sites],
    }
    for name, label, digits in [
        ("ground_m", "Ground, above sea level (m)", 1),
        ("mast_m", "Antenna, above the ground (m)", 1),
        ("height_m", "Antenna, above sea level (m)", 1),
        ("azimuth_deg", "Azimuth, from true north (°)", 2),
        ("tilt_deg", "Tilt, upward (°)", 2),
    ]:
        rows[label] = ["" if (own := getattr(end, name)) is None else f"{own:z,.{digits}f}" for end in plan.ends]
    known = [{"Item": label, "End A": own[0], "End B": own[1]} for label, own in rows.items() if any(own)]
    return Table.of("ends", "The two ends.", known) if known else None


def caption(plan: Plan) -> str:
    if plan.views.profile is None:
        return f"The path over a smooth Earth at sea level, since no terrain is given. {RULE}"
    return f"The path's profile, with the ground raised by the Earth's bulge. A gap is unknown ground. {RULE}"


def draw(plan: Plan, figure: "Figure") -> None:
    axes, length_m, sight = figure.subplots(), plan.distance_m, plan.views.sight
    level_m = np.zeros(201)
    profile = plan.views.profile or Profile(np.linspace(0, length_m, len(level_m)), level_m, level_m)
    firsts = np.arange(0, len(profile.top_m), -(-len(profile.top_m) // MOST_POINTS))
    ground_m, top_m = (np.maximum.reduceat(each, firsts) for each in (profile.ground_m, profile.top_m))  # keep crests
    along = profile.distance_m[firsts] / profile.distance_m[-1]
    at_m, radius_m = along * length_m, fresnel_radius_m(plan.equipment.lowest_frequency_ghz(), length_m, along)
    bulge_m, low_k_m = (earth_bulge_m(length_m, along, k) for k in (K_FACTOR, LOW_K_FACTOR))
    line_m = sight.height_a_m + (sight.height_b_m - sight.height_a_m) * along
    floor_m = np.fmin.reduce([*ground_m, *(line_m - radius_m)]) - 0.05 * np.nan_to_num(np.ptp(ground_m))
    ground = "Ground, k = 4/3" if plan.views.profile else "Earth's bulge, k = 4/3"
    shown: dict[str, Any] = {ground: axes.fill_between(at_m, floor_m, ground_m + bulge_m, color="#c9bda5", linewidth=0)}
    if (is_covered := top_m > ground_m).any():
        shown["Obstacles"] = axes.vlines(
            *(each[is_covered] for each in (at_m, ground_m + bulge_m, top_m + bulge_m)), color="#3b7d4f"
        )
    (shown["k = 2/3"],) = axes.plot(at_m, top_m + low_k_m, ":", color=INK, linewidth=0.7)
    if not np.isnan(line_m[0]):
        (shown["Line of sight"],) = axes.plot(at_m, line_m, color=BLUE, linewidth=1)
        shown["Fresnel zone"] = axes.fill_between(at_m, line_m - radius_m, line_m + radius_m, color=BLUE, alpha=0.2)
        axes.vlines([0, length_m], [sight.ground_a_m, sight.ground_b_m], line_m[[0, -1]], color=INK, linewidth=2)
    elif plan.views.profile is None:
        needed_m = np.maximum(bulge_m + radius_m, low_k_m + LOW_K_SHARE * radius_m)
        (shown["Needed above any obstacle"],) = axes.plot(at_m, needed_m, color=BLUE)
    if (least_m := plan.clearance.at_m) is not None:
        shown["Least clearance"] = axes.axvline(least_m, color=RED, linestyle="--", linewidth=0.8)
    axes.set(xlabel="From end A (m)", ylabel="Height (m)")
    axes.margins(x=0.01)
    legend_above(axes, list(shown.values()), list(shown))
