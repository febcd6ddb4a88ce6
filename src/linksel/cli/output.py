"""What commands print: JSON or tables on stdout, progress on stderr."""

import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import Parameter

from linksel._display import format_cell, strict_json, with_flags

if TYPE_CHECKING:
    from linksel.results import Result

JsonFlag = Annotated[bool, Parameter(name="--json", help="Print one JSON object and nothing else.")]


def print_result(result: "Result", json: bool, closing: str = "", **further: Any) -> None:
    """Print the answer, the tables, the notes and the `closing` words; or, as JSON, the summary with `further` keys."""
    view = result.view
    if json:
        print_json(view.summary() | further)
        return
    say(*view.answer(), between="\n\n")
    for table in view.terminal_tables():
        _print(list(map(str, table.frame)), table.text_rows(), [kind.kind not in "fiu" for kind in table.frame.dtypes])
    say(*view.notes())
    if closing:
        print(closing)


def flagged_answer(result: "Result") -> list[str]:
    """The answer for JSON, as the terminal words it."""
    return list(map(with_flags, result.answer()))


def print_json(summary: Mapping[str, Any]) -> None:
    print(strict_json(summary))


def say(*paragraphs: str, between: str = "\n") -> None:
    """Print notes or conclusions, with the arguments that they name as flags."""
    if any(paragraphs):
        print(between.join(map(with_flags, filter(None, paragraphs))))


def print_table(columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    rows = list(rows)
    texts = [[format_cell(cell) for cell in row] for row in rows]
    _print(columns, texts, [all(isinstance(row[at], str) for row in rows) for at in range(len(columns))])


def _print(columns: Sequence[str], rows: list[list[str]], are_words: list[bool]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=box.SIMPLE_HEAD, pad_edge=False)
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
