"""What every result can do in a notebook."""

import html
import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from functools import wraps
from typing import TYPE_CHECKING, Any, ParamSpec, TypeVar

from linksel._display import text_rows

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

MAX_HTML_ROWS = 20
Arguments = ParamSpec("Arguments")
Returned = TypeVar("Returned")


class Result(ABC):
    """A result with a conclusion in words, a main table and a main figure. As a dataclass, give it `repr=False`."""

    @abstractmethod
    def headline(self) -> str:
        """The conclusion, in a few sentences."""

    @abstractmethod
    def to_frame(self) -> "pd.DataFrame":
        """The main table, with headings in words."""

    @abstractmethod
    def draw(self, axes: "Axes") -> None:
        """Draw the main figure on these axes, in their own style."""

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw the main figure on `ax` or else on a new figure, and return the axes."""
        from linksel._display.figures import style

        with style():
            if ax is None:
                from matplotlib import pyplot

                ax = pyplot.figure(figsize=(7, 3.6)).subplots()
            self.draw(ax)
        return ax

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {self.headline()}>"

    def _repr_html_(self) -> str:
        import pandas as pd

        frame = self.to_frame()
        shown = frame.head(MAX_HTML_ROWS)
        table = pd.DataFrame(text_rows(shown), shown.index, shown.columns).to_html(
            index=not isinstance(frame.index, pd.RangeIndex), border=0
        )
        if len(frame) > len(shown):
            table += f"\n<p>The first {len(shown)} of {len(frame):,} rows.</p>"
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
