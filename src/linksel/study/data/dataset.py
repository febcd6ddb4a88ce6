"""The rows that a study learns from, and what is known about them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from linksel._core import FloatArray
from linksel.channels import FEATURES, FIRST_PATH
from linksel.errors import InputError
from linksel.links import feature_groups
from linksel.models import TableEncoder
from linksel.study.data.outcomes import LinkOutcomes

Codes: TypeAlias = NDArray[np.integer[Any]]


@dataclass(frozen=True, eq=False)
class Dataset:
    description: str
    frame: pd.DataFrame
    """The feature columns. In a user's table a gap is NaN, and a text column holds the index of its category."""
    labels: tuple[Any, ...]
    codes: Codes
    """Each row's class, as an index into `labels`."""
    groups: Codes | None = None
    """Rows that share a group never straddle a split."""
    times: pd.DatetimeIndex | None = None
    durations_s: FloatArray | None = None
    """Where given, scores are weighted by time and not by rows."""
    tags: pd.DataFrame = field(default_factory=pd.DataFrame)
    """Columns that describe rows but are not features, such as `scenario`."""
    column_groups: Mapping[str, list[str]] = field(default_factory=dict)
    links: LinkOutcomes | None = None
    is_users: bool = False
    """The user's own labels, in which a very rare class is a mistake and not an outcome of the physics."""
    warnings: tuple[str, ...] = ()
    """What a reader must know before trusting any score."""
    notes: tuple[str, ...] = ()
    categories: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """The categories of each text column."""
    group_names: Sequence[str] = ()
    """What to call each group of a user's table."""
    independent: Codes | None = None
    """For groups that were found and not named: a number for each part of them that is independent of the others."""
    label_column: str | None = None
    response_settings: Mapping[str, Any] | None = None
    """For a table that `read_features` made, its settings."""

    def columns(self, names: list[str]) -> list[str]:
        """Expand column names and names of column groups, in the frame's order."""
        wanted = set()
        for name in names:
            if name not in self.frame and name not in self.column_groups:
                known = ", ".join([*self.column_groups, *self.frame.columns[:40]])
                raise InputError(f"the data has no feature column or group {name!r}; it has {known}")
            wanted.update([name] if name in self.frame else self.column_groups[name])
        return [name for name in self.frame.columns if name in wanted]

    def matrix(self, columns: tuple[str, ...]) -> FloatArray:
        return np.ascontiguousarray(self.frame[list(columns)].to_numpy(dtype=float))

    def encoder(self, columns: Sequence[str]) -> TableEncoder | None:
        """The unfitted step that these columns need first, if any has text or gaps."""
        text = {index: self.categories[name] for index, name in enumerate(columns) if name in self.categories}
        gaps = tuple(index for index, name in enumerate(columns) if self.frame[name].hasnans)
        return TableEncoder(text, gaps) if text or gaps else None

    def encoded_names(self, columns: Sequence[str]) -> list[str]:
        encoder = self.encoder(columns)
        return list(columns if encoder is None else encoder.get_feature_names_out(columns))

    def encoded(self, columns: Sequence[str] | None = None) -> pd.DataFrame:
        """The columns as plain numbers, to describe them. It is fitted on all rows, so no score may come from it."""
        names = tuple(self.frame if columns is None else columns)
        if (encoder := self.encoder(names)) is None:
            return self.frame[list(names)]
        return pd.DataFrame(encoder.fit_transform(self.matrix(names)), columns=self.encoded_names(names))

    def names(self) -> list[str]:
        return [str(label) for label in self.labels]

    def shares_pct(self) -> pd.Series:
        """How much of the data each class makes up, by time where that is known."""
        amounts = np.bincount(self.codes, self.durations_s, len(self.labels))
        return pd.Series(100 * amounts / amounts.sum(), index=self.names())

    def require_links(self, purpose: str) -> LinkOutcomes:
        if self.links is None:
            raise InputError(f"{purpose} needs link budgets: use data of kind 'links' or 'weather'")
        return self.links


def column_groups(columns: Sequence[str]) -> dict[str, list[str]]:
    """The groups of a table that has a link table's or a channel table's columns.

    Nothing in a channel table is worked out from its label, so all of its channel features are its environment.
    """
    link_groups = feature_groups(columns)
    if link_groups["distance"] and link_groups["weather"]:
        return link_groups
    groups = {"environment": FEATURES, "first-path": FIRST_PATH}
    return {group: found for group, names in groups.items() if (found := [name for name in columns if name in names])}
