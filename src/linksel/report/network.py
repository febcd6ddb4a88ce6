"""How a network's plan is shown."""

import json
from collections.abc import Container, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from linksel._display import Chart, Document, Note, Section, Table, caveats
from linksel._display.figures import BLUE, ORANGE, RED, legend_above
from linksel.network import CLEARANCE, ENDS, NetworkPlan
from linksel.planning import VERDICTS
from linksel.report.kml import kml_bytes
from linksel.report.planning.document import LEFT_OUT
from linksel.report.planning.path import RULE
from linksel.report.planning.tables import (
    AT_LEAST,
    AVAILABILITY,
    BY_STANDARD,
    MEETS,
    SPARE,
    WORST_MONTH,
    price_in_words,
    rounded,
)
from linksel.results import View
from linksel.tables import csv_bytes

if TYPE_CHECKING:
    from matplotlib.axes import Axes


HOPS_IN_A_REPORT = 500
HOPS_IN_A_TERMINAL = 20
DRAWN_AS_LINES = 2000
STATES = ("clear", "grazing", "blocked", "unknown")
NAMED_ON_THE_MAP = 30
COLOURS: dict[str, str] = dict(zip(VERDICTS, (BLUE, ORANGE, RED), strict=True))


class NetworkView(View[NetworkPlan]):
    def headline(self) -> str:
        result = self.result
        counts, worst = result.hops["verdict"].value_counts(), result.worst_first.iloc[0]
        text = caveats(result.synthetic, result.assumed)
        text += f"Hops that meet their target: {counts.get('meets', 0):,} of {len(result.hops):,}. "
        text += f"Unproven: {counts.get('unproven', 0):,}. Missing it: {counts.get('misses', 0):,}."
        if np.isnan(spare_db := np.floor(worst["spare_db"] * 10) / 10):
            return text
        side = "short" if spare_db < 0 else "to spare"
        return f"{text} The worst is {worst['hop']} ({worst['verdict']}), {abs(spare_db):.1f} dB {side}."

    def answer(self) -> list[str]:
        hops, states = self.result.hops, self.result.hops["clearance"].value_counts()
        paths = ", ".join(f"{states[state]:,} {state}" for state in STATES if state in states)
        sight = f"Paths: {paths}."
        if not self.result.has_terrain:
            blocked = f"Paths that the Earth's bulge blocks: {states['blocked']:,}. " if "blocked" in states else ""
            assumed = "Otherwise the" if blocked else "The"
            sight = Note(f"{blocked}{assumed} line of sight is assumed.", "Give `terrain` to check it.")
        paragraphs = [self.headline(), sight]
        if len(low := hops.loc[hops["underground"], "hop"]):
            named = ", ".join(low[:5]) + (f" and {len(low) - 5:,} more" if len(low) > 5 else "")
            paragraphs.append(
                f"A height above sea level is under the ground on {named}. Is it the height of a mast? If so, put it "
                "in the column mast_a_m or mast_b_m."
            )
        if priced := int(hops["price"].notna().sum()):
            found = hops.loc[hops["cheapest"].notna(), "price"]
            paragraphs.append(
                f"Hops for which a set of the catalogue meets every level: {len(found):,} of {priced:,}."
                + (f" Their cheapest sets cost {price_in_words(found.sum())} in all." if len(found) else "")
            )
        return paragraphs

    def table(self) -> Table:
        """Each hop's verdict, the worst first."""
        hops = self.result.worst_first.reset_index(drop=True)
        has_figures = ~hops["too_slow"] & (hops["clearance"] != "blocked")
        slow = np.where(hops["too_slow"], np.where(hops["reason"] == "", "too slow", "too slow, and "), "")
        columns = {
            "Hop": hops["hop"],
            "Verdict": hops["verdict"],
            "Spare (dB)": np.floor(hops["spare_db"] * 10) / 10,
            "Length (m)": hops["distance_m"].round(),
            "Rate (Mbit/s)": hops["rate_mbps"],
            "Target": hops["target_pct"].map("{:.10g}%".format),
            AVAILABILITY: hops["availability_pct"].where(has_figures),
            AT_LEAST: hops["at_least_pct"].where(has_figures),
            WORST_MONTH: hops["worst_month_availability_pct"].where(has_figures),
            BY_STANDARD: hops["standard_pct"].where(has_figures),
            "Down (min a year)": hops["down_min_per_year"].where(has_figures).map(rounded, na_action="ignore"),
            "Links": hops["links"] + np.where(hops["best_case"], " (at best)", ""),
            **({"Price": hops["price"].map(price_in_words, na_action="ignore")} if hops["price"].notna().any() else {}),
            "Reason": hops["reason"].radd(slow.astype(object)),
        }
        caption = f"The worst first. {SPARE} The figures are for the links named"
        caption += ", at each hop's worst service level." if len(self.result.levels) > len(hops) else "."
        return Table.of("worst-first", caption, columns)

    def _paths(self) -> Table:
        hops = self.result.worst_first.head(HOPS_IN_A_REPORT)
        columns = {
            "Hop": hops["hop"],
            "Path": hops["clearance"],
            "Least clearance (Fresnel radii)": np.floor(hops["least_fresnel_radii"] * 100) / 100,
            "Clearance there (m)": hops["clearance_m"].round(1),
            "From end A (m)": hops["at_m"].round(),
            "Lowest masts (m)" if self.result.has_terrain else "Lowest heights (m)": hops["least_mast_m"],
        }
        return Table.of("clearance", f"{RULE} The lowest masts would clear the path if both ends had one.", columns)

    def draw(self, axes: "Axes") -> None:
        hops = self.result.hops
        named = hops["hop"] if len(hops) <= NAMED_ON_THE_MAP else ()
        styles = dict(zip(COLOURS, zip(COLOURS.values(), "o^X", strict=True), strict=True))
        draw_hops(axes, hops, hops["verdict"], styles, set(named))

    def summary(self) -> dict[str, Any]:
        """As in `results.json`."""
        result = self.result
        interval_pct = result.hops[["at_least_pct", "at_most_pct"]].to_numpy().tolist()
        clearance = result.hops[["clearance", *CLEARANCE]].rename(columns={"clearance": "state"}).to_dict("records")
        nested = {"availability_interval_pct": interval_pct, "clearance": clearance}
        return {
            "basis": result.basis,
            "hops": result.hops.drop(columns=list(CLEARANCE)).assign(**nested),
            "levels": result.levels,
            "notes": result.notes,
        }

    def terminal_tables(self) -> list[Table]:
        return [self.table().head(HOPS_IN_A_TERMINAL)]

    def document(self) -> Document:
        result, table, geojson = self.result, self.table(), self.result.to_geojson()
        if len(result.hops) > HOPS_IN_A_REPORT:
            caption = f"{table.caption} These are the worst {HOPS_IN_A_REPORT}; plan.csv has them all."
            table = replace(table.head(HOPS_IN_A_REPORT), caption=caption)
        # One table of every column is wider than a page.
        verdicts = [each for each in table.frame if each in ("Hop", "Verdict", "Links", "Price", "Reason")]
        figures = [each for each in table.frame if each == "Hop" or each not in verdicts]
        priced = " Where no set of a catalogue meets, the links and the price are those of the nearest." * (
            "Price" in verdicts
        )
        hops = [
            Table("verdicts", f"The worst first.{priced}", table.frame[verdicts]),
            replace(table, frame=table.frame[figures], source=table.frame),
        ]
        paths = (
            [Section("Paths", [self._paths()])]
            if result.has_terrain or "blocked" in set(result.hops["clearance"])
            else []
        )
        chart = Chart("map", "The hops by verdict.", lambda figure: self.draw(figure.subplots()), (7, 5))
        weather = "the weather record" if result.basis == "record" else "each hop's own climate, by the ITU's maps"
        basis = [f"The figures come from the link budget in {weather}. {MEETS}", LEFT_OUT, Note.joined(result.notes)]
        return Document(
            f"Plan for a network of {len(result.hops):,} hop{'s' * (len(result.hops) > 1)}",
            self.answer(),
            [Section("Hops", [chart, *hops]), *paths, Section("What this rests on", basis)],
            self.summary(),
            attachments={
                "plan.csv": csv_bytes(result.flat),
                "plan.geojson": json.dumps(geojson, allow_nan=False).encode(),
                "plan.kml": kml_bytes(geojson, "hop", "verdict", COLOURS),
            },
        )


def draw_hops(
    axes: "Axes", hops: pd.DataFrame, states: pd.Series, styles: Mapping[str, tuple[str, str]], named: Container[str]
) -> None:
    """A map of the hops, each in its state's colour and marker."""
    from matplotlib.collections import LineCollection

    handles, is_image = [], len(hops) > DRAWN_AS_LINES
    ends = hops[list(ENDS)].to_numpy(copy=True).reshape(-1, 2, 2)
    if np.ptp(ends[..., 0] % 360) < np.ptp(ends[..., 0]) - 1:  # a network around 180°
        ends[..., 0] %= 360
    ends[..., 0] = np.unwrap(ends[..., 0], period=360)
    for name, middle in zip(hops["hop"], ends.mean(axis=1), strict=True):
        if name in named:
            axes.annotate(name[:24], middle, (4, 4), textcoords="offset points", fontsize=7, parse_math=False)
    for state, (colour, marker) in styles.items():
        lines = ends[states == state]
        axes.add_collection(LineCollection(list(lines), colors=colour, linewidths=1.2, rasterized=is_image))
        handles += axes.plot(*lines.mean(axis=1).T, marker, color=colour, markersize=4, rasterized=is_image)
    axes.set_aspect(1 / max(np.cos(np.radians(hops["lat_a"].mean())), 0.1), adjustable="datalim")
    axes.ticklabel_format(useOffset=False)
    axes.xaxis.set_major_formatter(lambda east, _: f"{east - 360 * (east > 180) + 360 * (east < -180):z.8g}")
    axes.set(xlabel="Longitude (°E)", ylabel="Latitude (°N)")
    legend_above(axes, handles, [state.capitalize() for state in styles])
