"""The report of outage, error-rate and capacity curves."""

from dataclasses import replace
from functools import partial

import pandas as pd
from matplotlib.figure import Figure

from linksel.curves import AXES, METRICS, Curves
from linksel.quantities import QUANTITY, SENSED
from linksel.report.document import Chart, Document, Section, Table

PANELS_IN_A_ROW = 3


def document(result: Curves) -> Document:
    at_distance = Table("at-distance", f"Each link at {result.distance_m:,.0f} m.", result.to_frame())
    sections = [Section("At the hop's length", [at_distance, *result.notes])]
    size_in = 7.0, 0.5 + 2.6 * -(-len(result.weathers) // PANELS_IN_A_ROW)
    for metric, heading in METRICS.items():
        title, blocks = heading.partition(" (")[0], list[Table | Chart]()
        for against in AXES:
            name, caption = f"{metric}-{against}", f"{title} against {'SNR' if against == 'snr' else against}."
            marked = " Circles are Monte Carlo estimates." * (against == "snr" and result.monte_carlo is not None)
            panels = partial(_panels, replace(result, shown=(metric, against)))
            blocks.append(Chart(name, caption + marked, panels, size_in))
            blocks.append(Table(name, f"{caption[:-1]}, as a table.", result.table(metric, against), folded=True))
        sections.append(Section(title, blocks))
    sections.append(Section("Assumptions", _assumptions(result)))
    return Document("Outage, error rate and capacity", [result.headline()], sections, result.summary(), for_paper=True)


def _panels(result: Curves, figure: Figure) -> None:
    """A panel for each weather, under one legend."""
    columns = min(len(result.weathers), PANELS_IN_A_ROW)
    panels = figure.subplots(-(-len(result.weathers) // columns), columns, squeeze=False, sharey=True).ravel()
    for place, (axes, weather) in enumerate(zip(panels, result.weathers, strict=False)):
        result.draw(axes, weather)
        legend = axes.get_legend()
        legend.remove()
        axes.set(title=weather[:1].upper() + weather[1:30], ylabel="" if place % columns else axes.get_ylabel())
    for axes in panels[len(result.weathers) :]:
        axes.remove()
    labels = [text.get_text() for text in legend.get_texts()]
    figure.legend(legend.legend_handles, labels, loc="outside upper center", ncols=6)


def _assumptions(result: Curves) -> list[Table]:
    weathers = pd.DataFrame(result.weathers).T[list(SENSED)].rename(columns=lambda name: QUANTITY[name].heading)
    laws = result.at_distance.dropna(subset="law")[["weather", "link", "detection", "law"]].rename(columns=str.title)
    tables = [
        Table("weathers", "Each weather.", weathers.reset_index(names="Weather")),
        Table("laws", "Each link's fading law at the hop's length.", laws, folded=True),
    ]
    if result.monte_carlo is not None:
        estimates = replace(result, against_snr=result.monte_carlo)
        for metric, heading in METRICS.items():
            tables.append(Table(f"{metric}-monte-carlo", f"{heading} by Monte Carlo.", estimates.table(metric), True))
    return tables
