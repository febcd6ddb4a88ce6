"""The steps from values to values. In the formulas, x is one row."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from linksel._core import FloatArray
from linksel.deploy.inference import arithmetic
from linksel.deploy.inference.step import Call, IntArray, Transform, aligned_zeros, choice, floats, integers, require

TILE_VALUES = 1024


@dataclass(frozen=True, eq=False)
class Select(Transform):
    """x[columns]"""

    columns: IntArray = integers("outputs")

    def outputs(self, inputs: int) -> int:
        require((self.columns >= 0) & (self.columns < inputs), "Select names a column that is not there")
        return len(self.columns)

    def bind(self, x: FloatArray, y: FloatArray) -> Call:
        return partial(arithmetic.select, x, y, self.columns)


@dataclass(frozen=True, eq=False)
class OneHot(Transform):
    """x[columns] where categories is -1, and elsewhere 1 if x[columns] equals categories and 0 if not"""

    columns: IntArray = integers("outputs")
    categories: IntArray = integers("outputs")

    def outputs(self, inputs: int) -> int:
        require((self.columns >= 0) & (self.columns < inputs), "OneHot names a column that is not there")
        return len(self.columns)

    def bind(self, x: FloatArray, y: FloatArray) -> Call:
        return partial(arithmetic.one_hot, x, y, self.columns, self.categories)


@dataclass(frozen=True, eq=False)
class Scale(Transform):
    """(x - offsets) / divisors"""

    offsets: FloatArray = floats("inputs")
    divisors: FloatArray = floats("inputs")

    def outputs(self, inputs: int) -> int:
        require(self.divisors > 0, "Scale has a divisor that is not above 0")
        return inputs

    def bind(self, x: FloatArray, y: FloatArray) -> Call:
        return partial(arithmetic.scale, x, y, self.offsets, self.divisors)


@dataclass(frozen=True, eq=False)
class Log(Transform):
    """log(max(x, floors)) where floors > 0, and x elsewhere"""

    floors: FloatArray = floats("inputs")

    def bind(self, x: FloatArray, y: FloatArray) -> Call:
        return partial(arithmetic.logarithms, x, y, self.floors)


@dataclass(frozen=True, eq=False)
class UnitLength(Transform):
    """x / |x|, or 0 if x is 0"""

    def bind(self, x: FloatArray, y: FloatArray) -> Call:
        return partial(arithmetic.unit_length, x, y)


@dataclass(frozen=True, eq=False)
class Affine(Transform):
    """x @ weights + bias"""

    weights: FloatArray = floats("inputs", "outputs")
    bias: FloatArray = floats("outputs")

    def outputs(self, inputs: int) -> int:
        return len(self.bias)

    def bind(self, x: FloatArray, y: FloatArray) -> Call:
        return partial(arithmetic.affine, x, y, self.weights, self.bias)


@dataclass(frozen=True, eq=False)
class Activation(Transform):
    """activation(x)"""

    activation: str = choice(*arithmetic.ACTIVATIONS)

    def bind(self, x: FloatArray, y: FloatArray) -> Call:
        return partial(arithmetic.activations, x, y, arithmetic.ACTIVATIONS.index(self.activation))


@dataclass(frozen=True, eq=False)
class Expansion(Transform):
    """activation(x @ inner + inner_bias + curvature |x|²) @ outer + outer_bias

    This is a perceptron's hidden layer, a sum of kernels over support vectors or landmarks, or a Gaussian's exponent.
    """

    inner: FloatArray = floats("inputs", "units")
    inner_bias: FloatArray = floats("units")
    curvature: FloatArray = floats()
    activation: str = choice(*arithmetic.ACTIVATIONS)
    outer: FloatArray = floats("units", "outputs")
    outer_bias: FloatArray = floats("outputs")

    def outputs(self, inputs: int) -> int:
        return len(self.outer_bias)

    def bind(self, x: FloatArray, y: FloatArray) -> Call:
        rows = x.shape[1]
        scratch = aligned_zeros(max(TILE_VALUES // rows, 12), rows), np.zeros(rows)
        hidden = self.inner, self.inner_bias, float(self.curvature), arithmetic.ACTIVATIONS.index(self.activation)
        return partial(arithmetic.expand, x, y, *scratch, *hidden, self.outer, self.outer_bias)


@dataclass(frozen=True, eq=False)
class PowerSums(Transform):
    """x followed by clip([x, exp(x @ exponents)] @ weights + bias, *limits)"""

    exponents: FloatArray = floats("inputs", "terms")
    weights: FloatArray = floats("inputs and terms", "sums")
    bias: FloatArray = floats("sums")
    limits: FloatArray = floats(2)

    def outputs(self, inputs: int) -> int:
        require(len(self.weights) == sum(self.exponents.shape), "PowerSums.weights has the wrong shape")
        require(self.exponents.shape[1] <= 10_000, "PowerSums is over the limit of 10,000 terms")
        return inputs + len(self.bias)

    def bind(self, x: FloatArray, y: FloatArray) -> Call:
        terms = np.zeros((self.exponents.shape[1], x.shape[1]))
        return partial(arithmetic.power_sums, x, y, terms, self.exponents, self.weights, self.bias, self.limits)
