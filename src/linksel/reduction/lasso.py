"""Feature selection for classification by the LASSO or the elastic net."""

import warnings
from numbers import Integral, Real
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_selection import SelectorMixin
from sklearn.linear_model import enet_path
from sklearn.model_selection import KFold
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from linksel._core import FloatArray
from linksel.errors import InputError
from linksel.reduction.vif import standardize


class LassoSelector(SelectorMixin, BaseEstimator):
    """Keep the features that a sparse regression of the classes on the standardised features uses.

    If it uses none, the feature most correlated with the classes is kept.

    Parameters
    ----------
    l1_ratio
        1 for the LASSO; above 0 and below 1 for the elastic net.
    alpha
        The penalty, lambda. None chooses the one with the least squared error in cross-validation.
    cv
        The number of inner folds.
    target
        `indicators` regresses one 0/1 column a class, jointly, so neither the classes' names nor their
        order matter. `codes` regresses the class's number in sorted order, and depends on that order.

    Attributes
    ----------
    alpha_
        The penalty used.
    alphas_
        The penalties tried, largest first.
    coef_
        One row for each of `classes_` (one row in all for `codes`), one column a feature.
    importances_
        The length of each feature's column of `coef_`.
    """

    def __init__(
        self, l1_ratio: float = 1.0, alpha: float | None = None, cv: int = 5, target: str = "indicators"
    ) -> None:
        self.l1_ratio = l1_ratio
        self.alpha = alpha
        self.cv = cv
        self.target = target

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        self._check_settings()
        rows, labels = validate_data(self, X, y, dtype=np.float64, ensure_min_samples=2)
        check_classification_targets(labels)
        self.classes_, first_rows, codes = np.unique(labels, return_index=True, return_inverse=True)
        # Indicators stand in order of first appearance, so that renaming the classes changes not even the rounding.
        order = np.argsort(first_rows) if self.target == "indicators" else np.array([0])
        targets = (codes[:, None] == order if self.target == "indicators" else codes[:, None]).astype(np.float64)
        rows = standardize(rows)

        pulls = np.linalg.norm(rows.T @ (targets - targets.mean(axis=0)), axis=1) / len(rows)
        if self.alpha is None:
            self.alphas_ = max(pulls.max(), 1e-12) / self.l1_ratio * np.geomspace(1, 1e-3, 100)
            best = int(self._held_out_errors(rows, targets).argmin())
        else:
            self.alphas_, best = np.array([float(self.alpha)]), 0
        self.alpha_ = float(self.alphas_[best])
        self.coef_ = self._path(rows, targets, self.alphas_[: best + 1])[np.argsort(order), :, -1]
        self.importances_ = np.linalg.norm(self.coef_, axis=0)
        self.support_ = self.importances_ > 1e-10
        if not self.support_.any():
            self.support_[pulls.argmax()] = True
        return self

    def _check_settings(self) -> None:
        if self.target not in ("indicators", "codes"):
            raise InputError(f"target is {self.target!r}; it must be indicators or codes")
        if not (isinstance(self.l1_ratio, Real) and 0 < self.l1_ratio <= 1):
            raise InputError(f"l1_ratio is {self.l1_ratio!r}; it must be above 0 and at most 1")
        if self.alpha is not None and not (isinstance(self.alpha, Real) and 0 < self.alpha < np.inf):
            raise InputError(f"alpha is {self.alpha!r}; it must be a number above 0, or None")
        if not (isinstance(self.cv, Integral) and self.cv >= 2):
            raise InputError(f"cv is {self.cv!r}; it must be a whole number of 2 or more")

    def _held_out_errors(self, rows: FloatArray, targets: FloatArray) -> FloatArray:
        errors = np.zeros(len(self.alphas_))
        for train, test in KFold(min(self.cv, len(rows)), shuffle=True, random_state=0).split(rows):
            path = self._path(rows[train], targets[train], self.alphas_)
            x, y = rows[test] - rows[train].mean(axis=0), targets[test] - targets[train].mean(axis=0)
            x, y = _compress(x, y)
            errors += ((x @ path - y.T[:, :, None]) ** 2).sum(axis=(0, 1))
        return errors

    def _path(self, rows: FloatArray, targets: FloatArray, alphas: FloatArray) -> FloatArray:
        """Coefficients by target, feature and penalty."""
        x, y = _compress(rows - rows.mean(axis=0), targets - targets.mean(axis=0))
        with warnings.catch_warnings():
            # Collinear features leave the smallest penalties with no unique solution; any of them predicts alike.
            warnings.simplefilter("ignore", ConvergenceWarning)
            return enet_path(x, y, l1_ratio=self.l1_ratio, alphas=alphas * len(rows) / len(x))[1]

    def _get_support_mask(self) -> NDArray[np.bool_]:
        check_is_fitted(self)
        return self.support_

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags


def _compress(x: FloatArray, y: FloatArray) -> tuple[FloatArray, FloatArray]:
    """A least-squares problem with the same squared error as this one, and only as many rows as columns."""
    both = np.hstack([x, y])
    values, vectors = np.linalg.eigh(both.T @ both)
    root = np.sqrt(np.maximum(values, 0))[:, None] * vectors.T
    return root[:, : x.shape[1]], root[:, x.shape[1] :]
