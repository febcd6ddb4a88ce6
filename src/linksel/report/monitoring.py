"""The report of a check."""

from functools import partial

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from linksel import __version__
from linksel._display import Note
from linksel._display.figures import colours, legend_above, log_scale
from linksel.monitoring import Check
from linksel.report.document import Chart, Document, Section, Table

CALIBRATED = "calibrated.toml"
SHOWN_OUTAGES = 20
FADE_HEADINGS = {
    "depth_db": "Deeper than (dB)",
    "measured_pct": "Measured time (%)",
    "predicted_pct": "Predicted time (%)",
    "fades": "Fades",
    "median_min": "Median (min)",
    "longest_min": "Longest (min)",
}


def document(result: Check) -> Document:
    modes = [
        {
            "Link": name,
            "Modulation": mode.name,
            "Rate (Mbit/s)": mode.rate_mbps,
            "Measured fade margin (dB)": round(mode.fade_margin_db, 1),
            "Measured availability (%)": mode.availability_pct,
        }
        for name, link in result.links.items()
        for mode in link.modes
    ]
    levels: list[Table | Chart] = [
        Table("links", "The levels are those of clear air, at the planned transmit power.", result.to_frame()),
        Chart(
            "margin",
            "The lowest margin at each time. A link is down below 0 dB.",
            lambda figure: result.draw(figure.subplots()),
        ),
        Table("modulations", "The time for which each link could carry each modulation.", pd.DataFrame(modes)),
    ]
    fades = pd.concat({name: link.fades for name, link in result.links.items()}, names=["Link"]).reset_index(0)
    depths: list[Table | Chart] = [
        Table("fades", "Fade depths and durations", fades.rename(columns=FADE_HEADINGS), folded=True)
    ]
    if fades["measured_pct"].any():
        caption = "The time below each depth of fade." + " Dashed lines are predicted from the weather." * (
            "predicted_pct" in fades
        )
        depths.insert(0, Chart("exceedance", caption, partial(_exceedance, result)))
    if len(result.outages):
        depths.append(
            Table("outages", f"The outages, longest first: {len(result.outages):,} in all.", _outages(result))
        )
    basis = [
        f"The log has {result.hours:,.0f} hours, from {result.start:%d %B %Y} to {result.end:%d %B %Y}. "
        "A blank beside a deep fade is a lost signal, and counts as time down. "
        "Any other is a lost poll, and is left out.",
        f"The file {CALIBRATED} is the equipment with each link's losses set to give its measured clear-air level.",
        Note.joined(result.notes),
    ]
    return Document(
        f"Check of a hop of {result.hop.distance_m:,.0f} m",
        result.answer(),
        [Section("Levels and availability", levels), Section("Fades", depths), Section("What this rests on", basis)],
        {"linksel": __version__} | result.summary(),
    )


def attachments(result: Check) -> dict[str, bytes]:
    origin = f"# Calibrated for one hop of {result.hop.distance_m:,.0f} m, on its log up to {result.end:%Y-%m-%d}.\n"
    return {CALIBRATED: (origin + result.calibrated.to_toml()).encode()}


def _outages(result: Check) -> pd.DataFrame:
    longest = result.outages.nlargest(SHOWN_OUTAGES, "duration_min")
    columns = {
        "Link": longest["link"],
        "Start (UTC)": longest["start"].dt.strftime("%Y-%m-%d %H:%M"),
        "Duration (min)": longest["duration_min"],
        "Deepest fade": longest["depth_db"].map(
            lambda depth_db: f"{depth_db:.0f} dB" if np.isfinite(depth_db) else "signal lost"
        ),
        "Likely cause": longest["cause"],
    }
    return pd.DataFrame(columns).dropna(axis=1, how="all")


def _exceedance(result: Check, figure: Figure) -> None:
    axes, lines = figure.subplots(), []
    for name, colour in colours(result.links).items():
        fades = result.links[name].fades.set_index("depth_db").filter(like="_pct")
        fades = fades.where(fades > 1e-5)
        lines += axes.plot(fades["measured_pct"], "o-", color=colour, markersize=3)
        if "predicted_pct" in fades:
            axes.plot(fades["predicted_pct"], "--", color=colour)
    axes.set(xlabel="Fade depth (dB)", ylabel="Time exceeded (%)", yscale="log")
    log_scale(axes, "y")
    axes.grid()
    legend_above(axes, lines, result.links)
