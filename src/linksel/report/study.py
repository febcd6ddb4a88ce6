"""The report of a study."""

from linksel.report.document import Chart, Document, Section, Table
from linksel.study import Exhibit, StudyResult, TableExhibit, draw, size_in

MAX_OPEN_ROWS = 12


def document(result: StudyResult) -> Document:
    sections = [
        Section(experiment.title, [_block(name, block) for block in experiment.finding.blocks])
        for name, experiment in result.experiments.items()
    ]
    return Document(result.study.title, result.answer, sections, result.record(), for_paper=True)


def _block(experiment: str, block: str | Exhibit) -> str | Table | Chart:
    if isinstance(block, str):
        return block
    name = f"{experiment}-{block.name}"
    if isinstance(block, TableExhibit):
        folded = block.folded or len(block.frame) > MAX_OPEN_ROWS
        return Table(name, block.caption, block.readable(), folded, source=block.frame)
    return Chart(name, block.caption, lambda figure: draw(block, figure.subplots()), size_in(block))
