"""How a network's plan is shown."""

import json
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from linksel._display import Chart, Document, Note, Section, Table, caveats
from linksel._display.figures import BLUE, ORANGE, RED, legend_above
from linksel.network import ENDS, NetworkPlan
from linksel.planning import VERDICTS
from linksel.report.planning.document import LEFT_OUT
from linksel.report.planning.tables import AT_LEAST, AVAILABILITY, BY_STANDARD, MEETS, SPARE, WORST_MONTH, rounded
from linksel.results import View
from linksel.tables import csv_bytes

if TYPE_CHECKING:
    from matplotlib.axes import Axes


HOPS_IN_A_REPORT = 500
HOPS_IN_A_TERMINAL = 20
DRAWN_AS_LINES = 2000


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

    def table(self) -> Table:
        """Each hop's verdict, the worst first."""
        hops = self.result.worst_first.reset_index(drop=True)
        columns = {
            "Hop": hops["hop"],
            "Verdict": hops["verdict"],
            "Spare (dB)": np.floor(hops["spare_db"] * 10) / 10,
            "Length (m)": hops["distance_m"].round(),
            "Rate (Mbit/s)": hops["rate_mbps"],
            "Target": hops["target_pct"].map("{:.10g}%".format),
            AVAILABILITY: hops["availability_pct"],
            AT_LEAST: hops["at_least_pct"],
            WORST_MONTH: hops["worst_month_availability_pct"],
            BY_STANDARD: hops["standard_pct"],
            "Down (min a year)": hops["down_min_per_year"].map(rounded, na_action="ignore"),
            "Links": hops["links"] + np.where(hops["best_case"], " (at best)", ""),
            "Reason": hops["reason"],
        }
        return Table.of("worst-first", f"The worst first. {SPARE} The figures are for the links named.", columns)

    def draw(self, axes: "Axes") -> None:
        from matplotlib.collections import LineCollection

        result = self.result
        handles = []
        for verdict, colour, marker in zip(VERDICTS, (BLUE, ORANGE, RED), "o^X", strict=True):
            lines = result.hops.loc[result.hops["verdict"] == verdict, list(ENDS)].to_numpy().reshape(-1, 2, 2)
            is_image = len(result.hops) > DRAWN_AS_LINES
            axes.add_collection(LineCollection(list(lines), colors=colour, linewidths=1.2, rasterized=is_image))
            handles += axes.plot(*lines.mean(axis=1).T, marker, color=colour, markersize=4, rasterized=is_image)
        axes.set_aspect(1 / max(np.cos(np.radians(result.hops["lat_a"].mean())), 0.1), adjustable="datalim")
        axes.ticklabel_format(useOffset=False)
        axes.set(xlabel="Longitude (°E)", ylabel="Latitude (°N)")
        legend_above(axes, handles, [verdict.capitalize() for verdict in VERDICTS])

    def summary(self) -> dict[str, Any]:
        """As in `results.json`."""
        result = self.result
        interval_pct = result.hops[["at_least_pct", "at_most_pct"]].to_numpy().tolist()
        return {
            "basis": result.basis,
            "hops": result.hops.assign(availability_interval_pct=interval_pct),
            "notes": result.notes,
        }

    def terminal_tables(self) -> list[Table]:
        return [self.table().head(HOPS_IN_A_TERMINAL)]

    def document(self) -> Document:
        result, table = self.result, self.table()
        if len(result.hops) > HOPS_IN_A_REPORT:
            caption = f"{table.caption} These are the worst {HOPS_IN_A_REPORT}; plan.csv has them all."
            table = replace(table.head(HOPS_IN_A_REPORT), caption=caption)
        chart = Chart("map", "The hops by verdict.", lambda figure: self.draw(figure.subplots()), (7, 5))
        weather = "the weather record" if result.basis == "record" else "each hop's own climate, by the ITU's maps"
        basis = [f"The figures come from the link budget in {weather}. {MEETS}", LEFT_OUT, Note.joined(result.notes)]
        return Document(
            f"Plan for a network of {len(result.hops):,} hop{'s' * (len(result.hops) > 1)}",
            self.answer(),
            [Section("Hops", [table, chart]), Section("What this rests on", basis)],
            self.summary(),
            attachments={
                "plan.csv": csv_bytes(result.hops),
                "plan.geojson": json.dumps(result.to_geojson(), allow_nan=False).encode(),
            },
        )
