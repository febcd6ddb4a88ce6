"""What commands print: JSON or tables on stdout, progress on stderr."""

import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Annotated, Any

from cyclopts import Parameter

from linksel._display import format_cell, strict_json, with_flags

JsonFlag = Annotated[bool, Parameter(name="--json", help="Print one JSON object and nothing else.")]


def print_json(summary: Mapping[str, Any]) -> None:
    print(strict_json(summary))


def say(*paragraphs: str, between: str = "\n") -> None:
    """Print notes or conclusions, with the arguments that they name as flags."""
    if any(paragraphs):
        print(between.join(map(with_flags, filter(None, paragraphs))))


def print_frame(frame: Any, title: str | None = None) -> None:
    from linksel._display import text_rows

    _print(list(map(str, frame.columns)), text_rows(frame), [kind.kind not in "fiu" for kind in frame.dtypes], title)


def print_table(columns: Sequence[str], rows: Iterable[Sequence[Any]], title: str | None = None) -> None:
    rows = list(rows)
    texts = [[format_cell(cell, name) for cell, name in zip(row, columns, strict=True)] for row in rows]
    _print(columns, texts, [all(isinstance(row[at], str) for row in rows) for at in range(len(columns))], title)


def _print(columns: Sequence[str], rows: list[list[str]], are_words: list[bool], title: str | None) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(title=Text(title) if title else None, title_justify="left", box=box.SIMPLE_HEAD, pad_edge=False)
    for name, is_words in zip(columns, are_words, strict=True):
        table.add_column(Text(name), justify="left" if is_words else "right", overflow="fold")
    for row in rows:
        table.add_row(*map(Text, row))
    Console(width=None if sys.stdout.isatty() else 200).print(table)


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[int, int], None]]:
    """Give a function of (done, total) that draws a bar on stderr, if that is a terminal."""
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, disable=not sys.stderr.isatty()) as bar:
        task = bar.add_task(label, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)
