"""Kernel PCA that chooses its method from the size of the table."""

from numbers import Integral, Real
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from linksel._core import FloatArray
from linksel.errors import InputError
from linksel.reduction.kernels import KERNELS, Kernel
from linksel.reduction.solvers import DENSE_MAX_ROWS, Solution, blocks, solve_exactly, solve_from_landmarks

EXACT_MAX_ROWS = 5000
LANDMARKS = 500
MAX_COMPONENTS = 500


class KernelPCA(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """Principal components in a kernel's feature space.

    Exact up to 5000 rows, where it matches scikit-learn's up to sign; above that, the Nyström method on 500
    landmark rows (more for over 125 components). The same rows always give the same result.

    Parameters
    ----------
    n_components
        From 1 to 500. Components beyond the kernel's rank are zero.
    kernel
        `rbf`, `poly`, `sigmoid`, `cosine` or `linear`, with scikit-learn's default degree and constant.
    gamma
        The kernel's coefficient, above 0. None means 1 / features.

    Attributes
    ----------
    explained_variance_ratio_
        Each eigenvalue as a share of the whole centred kernel's trace.
    eigenvalues_
        The centred kernel's leading eigenvalues.
    method_
        `exact` or `nystroem`.
    landmarks_
        The rows that `transform` compares with: it is `kernel(X, landmarks_) @ weights_ + offset_`.
    """

    def __init__(self, n_components: int = 2, kernel: str = "rbf", gamma: float | None = None) -> None:
        self.n_components = n_components
        self.kernel = kernel
        self.gamma = gamma

    def fit(self, X: ArrayLike, y: Any = None) -> Self:
        self._check_settings()
        rows = validate_data(self, X, dtype=[np.float64, np.float32])
        self.gamma_ = 1 / rows.shape[1] if self.gamma is None else float(self.gamma)
        origin = rows.mean(axis=0, dtype=np.float64) if self.kernel in ("rbf", "linear") else np.zeros(rows.shape[1])
        self.kernel_ = Kernel(self.kernel, self.gamma_, origin)
        self.method_ = "exact" if len(rows) <= EXACT_MAX_ROWS else "nystroem"
        sample = rows if self.method_ == "exact" else self._draw_landmarks(rows)
        with np.errstate(over="ignore"):
            magnitude = self.kernel_.magnitude(sample)
        if not magnitude < 1e100:
            raise InputError(f"the {self.kernel} kernel overflows on these rows; scale them, or lower gamma")
        self._keep(self._solve(rows, sample, magnitude), noise=1e-14 * magnitude * len(rows))
        return self

    def fit_transform(self, X: ArrayLike, y: Any = None) -> FloatArray:
        self.fit(X)
        return self.weights_ * self.eigenvalues_ if self.method_ == "exact" else self.transform(X)

    def transform(self, X: ArrayLike) -> FloatArray:
        # Always in double precision, so that a row's result does not depend on the rows beside it, and a saved
        # model can reproduce it.
        check_is_fitted(self)
        rows = validate_data(self, X, dtype=[np.float64, np.float32], reset=False)
        kernel, right = self.kernel_, self.kernel_.right(self.landmarks_)
        scores = np.empty((len(rows), self._n_features_out))
        size = max(32, 100_000 // len(right))
        for block, out in zip(blocks(rows, size), blocks(scores, size), strict=True):
            out[:] = kernel.finish(kernel.left(block) @ right.T) @ self.weights_ + self.offset_
        return scores

    def _check_settings(self) -> None:
        if self.kernel not in KERNELS:
            raise InputError(f"kernel is {self.kernel!r}; it must be one of {', '.join(KERNELS)}")
        if not (isinstance(self.n_components, Integral) and 1 <= self.n_components <= MAX_COMPONENTS):
            raise InputError(f"n_components is {self.n_components!r}; give a whole number from 1 to {MAX_COMPONENTS}")
        if self.gamma is not None and not (isinstance(self.gamma, Real) and 0 < self.gamma < np.inf):
            raise InputError(f"gamma is {self.gamma!r}; it must be a number above 0, or None")

    def _draw_landmarks(self, rows: NDArray) -> NDArray:
        count = max(LANDMARKS, 4 * self.n_components)
        return rows[np.sort(np.random.default_rng(0).choice(len(rows), count, replace=False))]

    def _solve(self, rows: NDArray, sample: NDArray, magnitude: float) -> Solution:
        """In single precision, unless the smallest eigenvalue kept would be near its rounding error."""
        count = min(self.n_components, len(rows))

        def solve(dtype: DTypeLike) -> Solution:
            if self.method_ == "exact":
                return solve_exactly(self.kernel_, rows, count, dtype)
            return solve_from_landmarks(self.kernel_, rows, sample, count, dtype)

        if len(rows) > DENSE_MAX_ROWS and 1e-9 < magnitude < 1e9:
            solution = solve(np.float32)
            if solution.eigenvalues[-1] > 1e-4 * magnitude * len(rows):
                return solution
        return solve(np.float64)

    def _keep(self, solution: Solution, noise: float) -> None:
        directions, real = solution.directions, solution.eigenvalues > noise
        signs = np.sign(directions[np.abs(directions).argmax(axis=0), np.arange(len(real))])
        self.eigenvalues_ = np.where(real, solution.eigenvalues, 0)
        self.landmarks_ = solution.landmarks
        self.weights_ = directions * signs / np.sqrt(np.where(real, solution.eigenvalues, np.inf))
        self.offset_ = -solution.means @ self.weights_
        self.explained_variance_ratio_ = self.eigenvalues_ / (solution.trace if solution.trace > noise else np.inf)
        self._n_features_out = len(real)
