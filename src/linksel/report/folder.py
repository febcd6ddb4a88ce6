"""A document as files: report.html, results.json, tables/ and figures/."""

import base64
import io
import re
from collections.abc import Iterable
from itertools import chain, count
from pathlib import Path

from jinja2 import Environment, PackageLoader
from matplotlib.figure import Figure
from pandas.api.types import is_numeric_dtype

from linksel import __version__
from linksel._core import PathLike, refuse_overwriting
from linksel._display import Chart, Document, Table, strict_json, text_of
from linksel._display.figures import style
from linksel.report.latex import latex_table
from linksel.report.ledger import replace_report
from linksel.tables import csv_bytes


def write_folder(document: Document, out: Path, inputs: Iterable[PathLike | None], jobs: int = 1) -> Path:
    files = dict(document.attachments)
    images: dict[int, str] = {}
    blocks = [block for section in document.sections for block in section.blocks]
    charts = [(place, block, document.for_paper) for place, block in enumerate(blocks) if isinstance(block, Chart)]
    if jobs == 1:
        drawn = dict(map(_drawn, charts))
    else:
        from joblib import effective_n_jobs

        from linksel.study import on_this_machine

        drawn = dict(on_this_machine(_drawn, charts, effective_n_jobs(jobs)))
    for place, block in enumerate(blocks):
        if isinstance(block, str):
            continue
        if isinstance(block, Chart):
            folder, contents = "figures", drawn[place]
            images[id(block)] = base64.b64encode(contents["svg"]).decode()
        else:
            folder, contents = "tables", _table_files(block, document.for_paper)
        stem = _free_stem(folder, block.name, files)
        files |= {f"{stem}.{extension}": content for extension, content in contents.items()}

    environment = Environment(loader=PackageLoader("linksel.report"), autoescape=True, trim_blocks=True)
    environment.filters["text_of"] = text_of
    page = environment.get_template("report.html").render(
        document=document, image=lambda chart: images[id(chart)], is_number=is_numeric_dtype, version=__version__
    )
    files |= {
        "report.html": page.encode(),
        "results.json": strict_json({"linksel": __version__, **document.results}).encode(),
    }
    refuse_overwriting([out / name for name in files], inputs)
    replace_report(out, files)
    return out / "report.html"


def _free_stem(folder: str, name: str, files: Iterable[str]) -> str:
    """A file name made only of safe characters, since names can come from the user."""
    stem = f"{folder}/{re.sub('[^a-z0-9]+', '-', name.lower()).strip('-')[:80] or 'unnamed'}"
    taken = {file.partition(".")[0] for file in files}
    return next(free for free in chain([stem], (f"{stem}-{number}" for number in count(2))) if free not in taken)


def _table_files(table: Table, for_paper: bool) -> dict[str, bytes]:
    return {"csv": csv_bytes(table.frame if table.source is None else table.source)} | (
        {"tex": latex_table(table).encode()} if for_paper else {}
    )


def _drawn(job: tuple[int, Chart, bool]) -> tuple[int, dict[str, bytes]]:
    return job[0], _chart_files(*job[1:])


def _chart_files(chart: Chart, for_paper: bool) -> dict[str, bytes]:
    contents = {}
    with style():
        figure = Figure(figsize=chart.size_in)
        chart.draw(figure)
        for extension, date_key in [("svg", "Date"), ("pdf", "CreationDate")][: 1 + for_paper]:
            buffer = io.BytesIO()
            figure.savefig(buffer, format=extension, metadata={date_key: None})
            figure.set_layout_engine("none")  # laying out is half the cost, and once is enough
            contents[extension] = buffer.getvalue()
    return contents
