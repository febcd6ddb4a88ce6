"""What an experiment found: sentences, tables and the data of figures."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

import pandas as pd

from linksel._core import FloatArray


@dataclass(frozen=True)
class Exhibit:
    name: str
    caption: str
    frame: pd.DataFrame


@dataclass(frozen=True)
class TableExhibit(Exhibit):
    """A table."""

    folded: bool = False
    own_names: Collection[str] = ()
    """Columns that are named after the user's classes or features."""


@dataclass(frozen=True)
class Dots(Exhibit):
    """A row of dots for each index entry, coloured by column."""

    axis: str
    intervals: tuple[pd.DataFrame, pd.DataFrame] | None = None
    """The low and the high end for each dot."""


@dataclass(frozen=True)
class Bars(Exhibit):
    """A bar for each index entry, from the only column."""


@dataclass(frozen=True)
class Lines(Exhibit):
    """A line for each column against the index, whose name labels the axis."""

    axis: str
    log_x: bool = False


@dataclass(frozen=True)
class Heatmap(Exhibit):
    signed: bool = False
    """Values from -1 to 1; otherwise percentages."""


@dataclass(frozen=True)
class Scatter(Exhibit):
    """The first two columns as points coloured by `class`, over the class code predicted on a grid."""

    regions: tuple[FloatArray, FloatArray, FloatArray] | None = None
    """The grid's x values, y values and codes, which index the categories of `class`."""


@dataclass(frozen=True)
class Ranks(Exhibit):
    """A critical-difference diagram of the only column."""

    critical_difference: float


@dataclass(frozen=True)
class Front(Exhibit):
    """The second column against the first, coloured by `features`, with the rows `on_front` joined and named."""


@dataclass(frozen=True)
class Finding:
    blocks: Sequence[str | Exhibit]
    figures: Mapping[str, float] = field(default_factory=dict)
    """Named numbers, for `results.json` and for comparison with published ones."""
    opening: Sequence[str] = ()
    """Sentences that the report must say before anything else."""

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        return {block.name: block.frame for block in self.blocks if isinstance(block, TableExhibit)}
