"""Which columns of a user's table are fit to learn from."""

import re

import numpy as np
import pandas as pd
from sklearn.metrics import recall_score
from sklearn.tree import DecisionTreeClassifier

from linksel._display import Note
from linksel.study.data.dataset import Codes
from linksel.study.pipelines.fitting import sample_rows

_IDENTIFIER = re.compile(r"(?i:(^|[\W_])(id|serial|unnamed: \d+)$|^(idx|index|row|record|sample)$)|[a-z]I[dD]$")
_INDEX = re.compile(r"[\W_](idx|index|row|record|sample)$", re.IGNORECASE)
_COUNTED = re.compile(
    r"(row|record|sample|snapshot|file|run|trial|frame|packet|measurement)[\W_]*\w{3,6}$", re.IGNORECASE
)
_UNIT = re.compile(r"_(k?m|m?s|ns|h|dbm?|deg|pct|c|hpa|[kmg]?hz|bps)$", re.IGNORECASE)
# Dates such as 31.01.2024, and versions, have marks where no thousands separator could stand.
_NUMBER = r"\s*[-+−]?(\d+([.,]\d{3})*([.,]\d*)?|[.,]\d+)([eE][-+]?\d+)?\s*"
_UNIT_IN_CELL = r"( [A-Za-zµ°/]{1,6}|%|°[CF]?|dB[mi]?|k?m)"  # a few values such as "18 GHz" are still a category
MAX_CATEGORIES = 50
SCREENED_ROWS = 4000
GIVEAWAY_RECALL = 0.995


def holds_numbers(column: pd.Series) -> bool:
    """True also for numbers with units, or with a few words among them, which must be refused and not passed over."""
    cells = column.dropna()
    if cells.empty or column.dtype.kind in "biufmM":
        return not cells.empty and column.dtype.kind in "biuf"
    text = cells.astype("str")
    has_unit = text.str.fullmatch(_NUMBER + _UNIT_IN_CELL).mean() >= 0.5 and not _is_category(column)
    return bool(has_unit or text.str.fullmatch(_NUMBER).mean() >= 0.5)


def screen(numbers: pd.DataFrame, text: pd.DataFrame, codes: Codes, is_grouped: bool) -> tuple[list[str], list[str]]:
    """The columns to learn from, and warnings that name all the others and any that looks too good."""
    kept, warnings, unusable = [], [], []
    sample = sample_rows(codes, SCREENED_ROWS, seed=0)
    has_other_features = numbers.shape[1] + text.shape[1] > 1
    for name, column in [*numbers.items(), *text.items()]:
        is_number = name in numbers
        values, distinct = pd.factorize(column, use_na_sentinel=False)
        is_name = not is_number or _is_counter(str(name), column, len(distinct))
        fixes_label = len(np.unique(values * (codes.max() + 1) + codes)) == len(distinct)
        if is_name and len(distinct) == len(column):
            warnings.append(f"The column {name} identifies the row, so it was left out.")
        elif fixes_label and len(distinct) == len(np.unique(codes)) and has_other_features:
            warnings.append(f"The column {name} gives the label away under other names, so it was left out.")
        elif is_name and fixes_label and len(distinct) <= len(column) / 2:
            warning, hint = f"The column {name} gives the label away, so it was left out.", ""
            if not is_grouped:
                warning += f" If rows with the same {name} are near copies, these scores are too high."
                hint = f'Run again with `group="{name}"`.'
            warnings.append(Note(warning, hint))
        elif is_name and (is_number or not _is_category(column)):
            unusable.append(str(name))
        else:
            kept.append(str(name))
            if _predicts_alone((column.to_numpy() if is_number else values)[sample], codes[sample]):
                warning = (
                    f"The column {name} gives the label away: it predicts it almost perfectly alone. If it would not "
                    f"be known in use, these scores mean nothing."
                )
                warnings.append(Note(warning, f"Leave it out with `ignore={name}`."))
    if unusable:
        warnings.append(
            f"Columns that hold serial numbers, dates, one value or more than {MAX_CATEGORIES} different texts were "
            f"left out: {', '.join(unusable)}."
        )
    return kept, warnings


def _is_counter(name: str, column: pd.Series, distinct: int) -> bool:
    if _UNIT.search(name) or (column % 1 > 0).any() or distinct < 3:
        return False
    is_run = distinct == len(column) == column.max() - column.min() + 1
    if is_run or _IDENTIFIER.search(name):
        return True
    # An index may be measured, as that of a first path or a beam is. One that numbers the rows names them, or counts.
    counts = column.dropna().is_monotonic_increasing or (column.diff() == 1).mean() >= 0.8
    return bool(_INDEX.search(name) and (counts or _COUNTED.match(name)))


def _is_category(column: pd.Series) -> bool:
    is_varied = column.nunique(dropna=False) > 1
    return column.dtype.kind not in "mM" and is_varied and column.nunique() <= min(MAX_CATEGORIES, len(column) / 2)


def _predicts_alone(values: np.ndarray, codes: Codes) -> bool:
    ranks = np.unique(values, return_inverse=True)[1][:, None]  # so that no scale is too small to split
    tree = DecisionTreeClassifier(max_leaf_nodes=2 * codes.max() + 2, random_state=0).fit(ranks[::2], codes[::2])
    tested = np.unique(codes[1::2])
    recall = recall_score(codes[1::2], tree.predict(ranks[1::2]), labels=tested, average="macro")
    return len(tested) > 1 and recall >= GIVEAWAY_RECALL
