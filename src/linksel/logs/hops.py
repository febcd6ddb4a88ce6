"""Keeping hops and directions apart in a table that has a row for each."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from linksel.errors import InputError
from linksel.tables import DATE_PARTS, evenness, first_few, name_key, split_name

HOP_NAMES = ("hop", "cml", "link", "path", "circuit", "site", "ne", "node", "device", "host", "radio", "measurement")
DIRECTION_NAMES = ("direction", "dir", "sublink", "channel", "port", "interface", "polarisation", "polarization")
FEWEST_ROWS = 10


def chosen_rows(
    count: int, labels: Mapping[str, pd.Series], cml: str | None, sublink: str | None, source: object
) -> tuple[np.ndarray, list[str]]:
    """The rows that `cml` and `sublink` choose, and the columns that they choose by.

    `labels` are the columns that hold neither times nor levels.
    """
    rows, columns = np.ones(count, bool), []
    for wanted, argument, names in ((cml, "cml", HOP_NAMES), (sublink, "sublink", DIRECTION_NAMES)):
        if wanted is not None:
            having = [column for column, label in labels.items() if str(wanted) in label.cat.categories]
            if len(named := [column for column in having if _is_named(column, names)] or having) != 1:
                found = f"the columns {first_few(named)} each have" if named else "no column has"
                raise InputError(f"{source}: `{argument}` is {wanted!r}, but {found} that value")
            rows &= (labels[named[0]] == str(wanted)).to_numpy()
            columns += named
    if not rows.any():
        raise InputError(f"{source} has no row for the hop {cml!r} in the direction {sublink!r}")
    return rows, columns


def require_one_hop(time: np.ndarray, labels: Mapping[str, pd.Series], source: object) -> None:
    """Refuse rows that a column tells apart, by its name or because each of its values keeps a clock of its own."""
    for column, label in labels.items():
        values = label[label != ""].unique()
        is_direction = _is_named(column, DIRECTION_NAMES)
        if len(values) > 1 and (is_direction or _is_named(column, HOP_NAMES) or _keep_own_clocks(time, label, column)):
            raise InputError(
                f"{source} holds more than one hop or direction: its column {column!r} has {len(values):,} values "
                f"({first_few(values[:12])}). Choose one of them with `{'sublink' if is_direction else 'cml'}`."
            )


def names_of_hop(labels: Mapping[str, pd.Series]) -> dict[str, str]:
    """What the columns of hops and directions say, in rows that are of one hop."""
    return {name: max(label.unique()) for name, label in labels.items() if _is_named(name, HOP_NAMES + DIRECTION_NAMES)}


def _is_named(column: str, names: tuple[str, ...]) -> bool:
    return split_name(column)[0].removesuffix("id").removesuffix("name") in names


def _keep_own_clocks(time: np.ndarray, label: pd.Series, column: str) -> bool:
    """Series that run side by side cover the same time twice. The states of one, such as its modulation, do not."""
    counts = label.value_counts()
    commonest = counts.index[counts >= FEWEST_ROWS][:20]
    if len(commonest) < 2 or any(name_key(column) in part for part in DATE_PARTS):
        return False
    steps = [each[each > 0] for each in (np.diff(np.sort(time[(label == value).to_numpy()])) for value in commonest)]
    covered = sum(np.median(each) * len(each) * evenness(each) for each in steps if evenness(each) > 0.7)
    return bool(covered > 1.2 * np.ptp(time))
