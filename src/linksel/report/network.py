"""The report of a network's plan."""

import json

from linksel import __version__
from linksel._display import Note
from linksel.network import NetworkPlan
from linksel.report.document import Chart, Document, Section, Table
from linksel.report.planning import LEFT_OUT, MEETS
from linksel.tables import csv_bytes

SHOWN_HOPS = 500


def document(result: NetworkPlan) -> Document:
    caption = (
        "The worst first. Spare is the further loss at which the target is just met; a negative figure is what is "
        "lacking. The figures are for the links named."
    )
    if len(result.hops) > SHOWN_HOPS:
        caption += f" These are the worst {SHOWN_HOPS}; plan.csv has them all."
    weather = "the weather record" if result.basis == "record" else "each hop's own climate, by the ITU's maps"
    basis = f"The figures come from the link budget in {weather}. {MEETS}"
    hops: list[Table | Chart] = [
        Table("worst-first", caption, result.to_frame().head(SHOWN_HOPS)),
        Chart("map", "The hops by verdict.", lambda figure: result.draw(figure.subplots()), (7, 5)),
    ]
    return Document(
        f"Plan for a network of {len(result.hops):,} hop{'s' * (len(result.hops) > 1)}",
        [result.headline()],
        [Section("Hops", hops), Section("What this rests on", [basis, LEFT_OUT, Note.joined(result.notes)])],
        {"linksel": __version__} | result.summary(),
    )


def attachments(result: NetworkPlan) -> dict[str, bytes]:
    return {
        "plan.csv": csv_bytes(result.hops),
        "plan.geojson": json.dumps(result.to_geojson(), allow_nan=False).encode(),
    }
