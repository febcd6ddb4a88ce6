"""What a report consists of, whatever it reports on."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

from linksel._display.tabulating import Format, Heading, column_texts

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure


@dataclass(frozen=True)
class Table:
    name: str
    caption: str
    frame: "pd.DataFrame"
    folded: bool = False
    """Shown on request, for tables that would bury the answer."""
    source: "pd.DataFrame | None" = None
    """The same table under the column names that programs use, for its CSV file."""
    formats: Mapping[str, Format] = field(default_factory=dict)
    """By heading, for the columns that are not ordinary numbers."""

    @classmethod
    def of(
        cls, name: str, caption: str, cells: Mapping[str, Any] | Sequence[Mapping[str, Any]], folded: bool = False
    ) -> "Table":
        """From columns by heading, or from rows of cells by heading. A `Heading` declares its column's format."""
        import pandas as pd

        headings = cells if isinstance(cells, Mapping) else [heading for row in cells for heading in row]
        formats = {str(heading): heading.cells for heading in headings if isinstance(heading, Heading)}
        frame = pd.DataFrame(cells).rename(columns=str)
        empty = {heading: float for heading in frame if frame[heading].dtype == object and frame[heading].isna().all()}
        return cls(name, caption, frame.astype(empty), folded, formats=formats)

    def head(self, rows: int) -> "Table":
        return replace(self, frame=self.frame.head(rows))

    def text_rows(self) -> list[list[str]]:
        columns = (column_texts(cells, self.formats.get(str(name), "number")) for name, cells in self.frame.items())
        return [list(row) for row in zip(*columns, strict=True)]


@dataclass(frozen=True)
class Chart:
    name: str
    caption: str
    draw: Callable[["Figure"], object]
    size_in: tuple[float, float] = (7.0, 3.6)


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence[str | Table | Chart]
    """Paragraphs of plain text, tables and charts, in reading order."""


@dataclass(frozen=True)
class Document:
    title: str
    answer: Sequence[str]
    """The conclusion in plain words. The first paragraph is the headline."""
    sections: Sequence[Section]
    results: Mapping[str, Any]
    """The content of `results.json`."""
    for_paper: bool = False
    """Also write tables as LaTeX and figures as PDF."""
    attachments: Mapping[str, bytes] = field(default_factory=dict)
    """Further files for the folder, by name."""
