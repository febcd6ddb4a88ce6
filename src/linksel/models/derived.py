"""Logarithms and sums of power laws: features that a device can compute with `log` and `exp` alone."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import validate_data

from linksel._core import FloatArray


class DerivedFeatures(TransformerMixin, BaseEstimator):
    """Replace some columns by their logarithms and append sums of power laws. Learns nothing from the data.

    With `z = log(max(x, floors))` where `floors > 0`, and `z = x` elsewhere, the result is `z` followed by
    `clip([z, exp(z @ exponents)] @ weights + intercepts, *limits)`. Without `weights` it is `z` alone.

    Shapes: `floors` (inputs,), `exponents` (inputs, terms), `weights` (inputs + terms, sums), `intercepts` (sums,).
    """

    def __init__(
        self,
        floors: FloatArray,
        exponents: FloatArray | None = None,
        weights: FloatArray | None = None,
        intercepts: FloatArray | None = None,
        limits: tuple[float, float] = (-np.inf, np.inf),
    ) -> None:
        self.floors = floors
        self.exponents = exponents
        self.weights = weights
        self.intercepts = intercepts
        self.limits = limits

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        validate_data(self, X)
        return self

    def logarithms(self, X: FloatArray) -> FloatArray:
        z = X.copy()
        logged = self.floors > 0
        z[:, logged] = np.log(np.maximum(X[:, logged], self.floors[logged]))
        return z

    def terms(self, z: FloatArray) -> FloatArray:
        return np.hstack([z, np.exp(np.dot(z, np.asarray(self.exponents)))])

    def transform(self, X: ArrayLike) -> FloatArray:
        z = self.logarithms(validate_data(self, X, reset=False, dtype=np.float64))
        if self.weights is None or self.intercepts is None:
            return z
        return np.hstack([z, np.clip(self.terms(z) @ self.weights + self.intercepts, *self.limits)])
