"""Scoring a model's answers against the labels that a file already has."""

from collections import Counter
from collections.abc import Iterable, Mapping
from statistics import fmean

import pandas as pd

from linksel.deploy.saved.model import Model
from linksel.tables import find_column

Pairs = Counter[tuple[str, str | None]]
"""The rows with each true label and each answer. A row that was given no label has the answer None."""


def count_pairs(model: Model, chunk: pd.DataFrame, answers: pd.Series) -> Pairs:
    """Nothing, unless the rows have the column that the model was trained to predict or, for responses, `sight`."""
    names = [model.about.get("label_column"), "sight" if "responses" in model.about and _sights(model.labels) else None]
    found = (find_column(chunk, name) for name in names if isinstance(name, str))
    if not (column := next((each for each in found if each and chunk[each].notna().any()), None)):
        return Counter()
    counts = answers.groupby([chunk[column].array, answers.array], dropna=False, sort=False).size()
    pairs: Pairs = Counter()
    for (true, answer), rows in counts[counts.index.get_level_values(0).notna()].items():
        pairs[_name(true), None if pd.isna(answer) else _name(answer)] += int(rows)
    return pairs


def score(model: Model, pairs: Pairs) -> Mapping[str, float] | None:
    """The scores as fractions, and `rows`. A row with no answer is wrong. None if no label is one of the model's.

    Labels that differ from the model's, as `NDP NLOS` does from `InH-NLoS`, are compared as LoS against the rest.
    """
    own, true = {_name(label) for label in model.labels}, {label for label, _ in pairs}
    meaning = {} if true <= own else _sights(own | true)
    if not (meaning or own & true):
        return None
    rows, right = Counter[str](), Counter[str]()
    for (label, answer), count in pairs.items():
        kind = meaning.get(label, label)
        rows[kind] += count
        right[kind] += count * (kind == meaning.get(answer, answer))
    balanced = fmean(right[kind] / count for kind, count in rows.items())
    return {"rows": rows.total(), "accuracy": right.total() / rows.total(), "balanced_accuracy": balanced}


def _sights(labels: Iterable[object]) -> dict[object, str]:
    from linksel.channels import sights  # slow to import, and most models never need it

    return sights(labels)


def _name(label: object) -> str:
    """So that a label as a file spells it, such as `1.0` or `TRUE`, is the model's."""
    text = str(label).strip().casefold()
    return text.removesuffix(".0") if text.removesuffix(".0").lstrip("-").isdigit() else text
