"""What every result can do, and the view that it does it through."""

import html
import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import wraps
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, ClassVar, Generic, ParamSpec, TypeVar

from linksel._display import Chart, Document, Section, Table, text_of

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

MAX_HTML_ROWS = 20
MAX_REPORT_ROWS = 1000
Shown = TypeVar("Shown", bound="Result")
Arguments = ParamSpec("Arguments")
Returned = TypeVar("Returned")


class View(ABC, Generic[Shown]):
    """How one kind of result is shown: its sentences, tables and charts. The subclasses are in `linksel.report`."""

    def __init__(self, result: Shown) -> None:
        self.result = result

    @abstractmethod
    def headline(self) -> str:
        """The conclusion, in a few sentences."""

    @abstractmethod
    def table(self) -> Table:
        """The main table, with headings in words."""

    @abstractmethod
    def draw(self, axes: "Axes") -> None:
        """Draw the main figure."""

    def answer(self) -> list[str]:
        """The conclusion as paragraphs; the first is the headline."""
        return [self.headline()]

    def terminal_tables(self) -> list[Table]:
        """What a command prints after the answer."""
        return [self.table()]

    def notes(self) -> Sequence[str]:
        """What was assumed."""
        return getattr(self.result, "notes", ())

    def summary(self) -> dict[str, Any]:
        """The figures, for `--json` and `results.json`."""
        return {"headline": self.headline(), "table": self.table().frame.head(MAX_REPORT_ROWS)}

    def document(self) -> Document:
        """The report. Unless a view lays out its own, it is the answer, the main table and the main figure."""
        table = self.table()
        if len(table.frame) > MAX_REPORT_ROWS:
            caption = f"The first {MAX_REPORT_ROWS:,} of {len(table.frame):,} rows"
            table = replace(table.head(MAX_REPORT_ROWS), caption=caption)
        figure = Chart("figure", "", lambda figure: self.draw(figure.subplots()))
        sections = [Section("Figures", [table, figure, *self.notes()])]
        return Document(type(self.result).__name__, self.answer(), sections, self.summary())


class Result:
    """Figures that can show themselves in words, as a table and as a chart. As a dataclass, give it `repr=False`."""

    view_name: ClassVar[str]
    """The entry-point name of its `View`, which is imported on first use, so that computing never needs it."""

    @property
    def view(self) -> View[Any]:
        return resolve_name(self.view_name)(self)

    def headline(self) -> str:
        """The conclusion, in a few sentences."""
        return text_of(self.view.headline())

    def answer(self) -> list[str]:
        """The conclusion as paragraphs; the first is the headline."""
        return self.view.answer()

    def to_frame(self) -> "pd.DataFrame":
        """The main table, with headings in words."""
        return self.view.table().frame

    def summary(self) -> dict[str, Any]:
        """The figures, as `--json` gives them."""
        return self.view.summary()

    def draw(self, axes: "Axes", *arguments: Any, **options: Any) -> None:
        """Draw the main figure on these axes, in their own style."""
        self.view.draw(axes, *arguments, **options)

    def plot(self, ax: "Axes | None" = None, **options: Any) -> "Axes":
        """Draw the main figure on `ax` or else on a new figure, and return the axes."""
        from linksel._display.figures import style

        with style():
            if ax is None:
                from matplotlib import pyplot

                ax = pyplot.figure(figsize=(7, 3.6)).subplots()
            self.draw(ax, **options)
        return ax

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {self.headline()}>"

    def _repr_html_(self) -> str:
        import pandas as pd

        whole = self.view.table()
        shown = whole.head(MAX_HTML_ROWS)
        table = pd.DataFrame(shown.text_rows(), shown.frame.index, shown.frame.columns).to_html(
            index=not isinstance(whole.frame.index, pd.RangeIndex), border=0
        )
        if len(whole.frame) > MAX_HTML_ROWS:
            table += f"\n<p>The first {MAX_HTML_ROWS} of {len(whole.frame):,} rows.</p>"
        return f"<p>{html.escape(self.headline())}</p>\n{table}"


def index_of(arguments: Iterable[Any]) -> "pd.Index | None":
    """The index of the first Series or data frame among the arguments."""
    pandas = sys.modules.get("pandas")  # if it is not loaded, no argument is one of its objects
    labelled = (item for item in arguments if pandas and isinstance(item, pandas.Series | pandas.DataFrame))
    return next((item.index for item in labelled), None)


def indexed_like(values: Any, *arguments: Any) -> Any:
    """`values` as a Series, if one of the arguments that they came from is a Series or a frame of that length."""
    index = index_of(arguments)
    if index is None or getattr(values, "shape", None) != (len(index),):
        return values
    return sys.modules["pandas"].Series(values, index=index, dtype=values.dtype)


def keeps_index(function: Callable[Arguments, Returned]) -> Callable[Arguments, Returned]:
    """Make a function on arrays give a Series, with its index, for a Series."""

    @wraps(function)
    def wrapped(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Returned:
        given = [*arguments, *keywords.values()]
        if index_of(given) is None:
            return function(*arguments, **keywords)
        plain: Any = [item.to_numpy() if hasattr(item, "to_numpy") else item for item in given]
        return indexed_like(
            function(*plain[: len(arguments)], **dict(zip(keywords, plain[len(arguments) :], strict=True))), *given
        )

    return wrapped
