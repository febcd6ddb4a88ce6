"""Text columns and gaps, turned into numbers that any classifier takes."""

from collections.abc import Mapping, Sequence
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from linksel._core import FloatArray


class TableEncoder(TransformerMixin, BaseEstimator):
    """Fill gaps with the training rows' median, and give each category of a text column a column of 0 and 1.

    In the input a text column holds the index of its category, or NaN for a gap or an unknown category, which sets
    none of its columns. The output is the numeric columns in order, and then the categories in order.

    Parameters
    ----------
    categories
        The categories of each text column, by the column's index.
    gaps
        The indices of columns that may have gaps although the training rows have none, as in one fold of a table.

    Attributes
    ----------
    fill_
        For each column, the value that stands for a gap: the median of a numeric column, and -1, which is no
        category, for text. It is NaN for a column without gaps, in which a gap is still an error.
    """

    def __init__(self, categories: Mapping[int, tuple[str, ...]] | None = None, gaps: Sequence[int] = ()) -> None:
        self.categories = categories
        self.gaps = gaps

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        rows = validate_data(self, X, dtype=np.float64, ensure_all_finite="allow-nan")
        self.fill_ = np.full(rows.shape[1], np.nan)
        for index in {*self.gaps, *np.flatnonzero(np.isnan(rows).any(axis=0))}:
            known = rows[~np.isnan(rows[:, index]), index]
            self.fill_[index] = -1 if index in (self.categories or {}) else np.median(known) if len(known) else 0
        return self

    def transform(self, X: ArrayLike) -> FloatArray:
        check_is_fitted(self)
        rows = validate_data(self, X, reset=False, dtype=np.float64, ensure_all_finite="allow-nan")
        text = sorted((self.categories or {}).items())
        numbers = np.delete(np.where(np.isnan(rows), self.fill_, rows), [index for index, _ in text], axis=1)
        return np.hstack([numbers, *(rows[:, [index]] == np.arange(len(names)) for index, names in text)])

    def get_feature_names_out(self, input_features: Sequence[str] | None = None) -> NDArray[np.object_]:
        """The output's names, in which a category is `column=category`."""
        columns = [f"x{n}" for n in range(self.n_features_in_)] if input_features is None else input_features
        text = self.categories or {}
        numbers = [name for index, name in enumerate(columns) if index not in text]
        return np.array([*numbers, *(f"{columns[n]}={name}" for n in sorted(text) for name in text[n])], object)
