"""What a report consists of, whatever it reports on."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from linksel._display import text_rows


@dataclass(frozen=True)
class Table:
    name: str
    caption: str
    frame: pd.DataFrame
    folded: bool = False
    """Shown on request, for tables that would bury the answer."""
    source: pd.DataFrame | None = None
    """The same table under the column names that programs use, for its CSV file."""

    def text_rows(self) -> list[list[str]]:
        return text_rows(self.frame)


@dataclass(frozen=True)
class Chart:
    name: str
    caption: str
    draw: Callable[[Figure], object]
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
