"""Variance inflation factors, and stepwise selection by them."""

from numbers import Real
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

from linksel._core import FloatArray
from linksel.errors import InputError


def variance_inflation(X: ArrayLike) -> FloatArray:
    """For each column, 1 / (1 - R²) of its regression on the others and an intercept.

    It is infinite for a constant column, and for one that the others give exactly.

    Parameters
    ----------
    X
        A row for each observation and a column for each feature.

    Returns
    -------
    numpy.ndarray
        A factor of 1 or more for each column.
    """
    return _inflation(_correlation(check_array(X, dtype=np.float64)))


class VIFSelector(SelectorMixin, BaseEstimator):
    """Drop the column with the largest variance inflation factor, again and again, while that is over `threshold`.

    Constant columns go first. Of columns that tie (infinite, or equal to nine digits) the last goes, so a
    measurement outlives what was derived from it and listed after it. One column is always kept.

    Parameters
    ----------
    threshold
        The largest factor that is kept.

    Attributes
    ----------
    initial_vif_
        Each column's factor before any is dropped.
    vif_
        Each column's factor among those kept or, if it was dropped, at that moment.
    dropped_
        The indices of the dropped columns, in the order in which they went.
    """

    def __init__(self, threshold: float = 5.0) -> None:
        self.threshold = threshold

    def fit(self, X: ArrayLike, y: Any = None) -> Self:
        if not (isinstance(self.threshold, Real) and self.threshold >= 1):
            raise InputError(f"threshold is {self.threshold!r}; a variance inflation factor is 1 or more")
        correlation = _correlation(validate_data(self, X, dtype=np.float64))
        self.initial_vif_ = _inflation(correlation)
        self.vif_ = self.initial_vif_.copy()
        kept, dropped = np.arange(len(correlation)), []
        while len(kept) > 1 and (worst := self.vif_[kept].max()) > self.threshold * (1 + 1e-9):
            constant = correlation[kept, kept] == 0
            dropped.append(kept[constant if constant.any() else self.vif_[kept] >= worst * (1 - 1e-9)][-1])
            kept = kept[kept != dropped[-1]]
            self.vif_[kept] = _inflation(correlation[np.ix_(kept, kept)])
        self.dropped_: NDArray[np.intp] = np.array(dropped, dtype=np.intp)
        return self

    def _get_support_mask(self) -> NDArray[np.bool_]:
        check_is_fitted(self)
        return ~np.isin(np.arange(self.n_features_in_), self.dropped_)


def standardize(rows: FloatArray) -> FloatArray:
    """Columns with mean 0 and variance 1. One that is constant to within rounding becomes 0."""
    means = rows.mean(axis=0)
    centred = rows - means
    centred -= centred.mean(axis=0)  # the first mean's rounding error would pass for variation
    spreads = np.sqrt(np.einsum("ij,ij->j", centred, centred) / len(rows))
    centred /= np.where(spreads > 1e-15 * np.abs(means), spreads, np.inf)
    return centred


def _correlation(rows: FloatArray) -> FloatArray:
    scores = standardize(rows)
    return scores.T @ scores / len(rows)


def _inflation(correlation: FloatArray) -> FloatArray:
    """The diagonal of the inverse, infinite for the columns that take part in an exact linear relation."""
    values, vectors = np.linalg.eigh(correlation)
    null = values <= 1e-14 * len(values)
    loadings = vectors**2
    return np.where(loadings[:, null].sum(axis=1) > 1e-10, np.inf, loadings[:, ~null] @ (1 / values[~null]))
