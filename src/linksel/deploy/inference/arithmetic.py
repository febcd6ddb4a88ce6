"""The compiled loops of the transforms. Every sum runs in the order of its terms, as it does in the exported C."""

import math
from typing import TypeAlias

import numpy as np

from linksel._core import FloatArray
from linksel.deploy.inference.step import IntArray, index, loop

Four: TypeAlias = tuple[float, float, float, float]

ACTIVATIONS = ("relu", "exp", "tanh", "square", "cube")
TAYLOR = tuple(1 / math.factorial(power) for power in range(12, -1, -1))


@loop
def exponential(x: float) -> float:
    """exp to two units in the last place. Unlike libm's, it vectorises and is the same on every machine."""
    x = x if x > -300.0 else -300.0
    x = x if x < 700.0 else 700.0
    power = np.floor(x * 1.4426950408889634 + 0.5)
    rest = x - power * 0.6931471803691238 - power * 1.9082149292705877e-10
    series = 0.0
    for coefficient in TAYLOR:
        series = series * rest + coefficient
    return series * np.int64((np.int64(power) + 1023) << 52).view(np.float64)


@loop
def select(x: FloatArray, y: FloatArray, columns: IntArray, rows: int) -> None:
    for i in range(len(columns)):
        column = index(columns[i])
        for r in range(rows):
            y[i, r] = x[column, r]


@loop
def one_hot(x: FloatArray, y: FloatArray, columns: IntArray, categories: IntArray, rows: int) -> None:
    for i in range(len(columns)):
        column, category = index(columns[i]), categories[i]
        for r in range(rows):
            y[i, r] = x[column, r] if category < 0 else 1.0 * (x[column, r] == category)


@loop
def activations(x: FloatArray, y: FloatArray, activation: int, rows: int) -> None:
    for i in range(len(x)):
        for r in range(rows):
            y[i, r] = x[i, r]
    _activate(y.reshape(y.size), activation)


@loop
def scale(x: FloatArray, y: FloatArray, offsets: FloatArray, divisors: FloatArray, rows: int) -> None:
    for i in range(len(x)):
        offset, divisor = offsets[i], divisors[i]
        for r in range(rows):
            y[i, r] = (x[i, r] - offset) / divisor


@loop
def logarithms(x: FloatArray, y: FloatArray, floors: FloatArray, rows: int) -> None:
    for i in range(len(x)):
        for r in range(rows):
            y[i, r] = math.log(x[i, r] if x[i, r] > floors[i] else floors[i]) if floors[i] > 0 else x[i, r]


@loop
def unit_length(x: FloatArray, y: FloatArray, rows: int) -> None:
    for r in range(rows):
        squares = 0.0
        for i in range(len(x)):
            squares += x[i, r] * x[i, r]
        length = math.sqrt(squares) if squares > 0 else 1.0
        for i in range(len(x)):
            y[i, r] = x[i, r] / length


@loop
def affine(x: FloatArray, y: FloatArray, weights: FloatArray, bias: FloatArray, rows: int) -> None:
    _fill(y, bias, rows)
    _add_product(x, y, weights, 0, rows)


@loop
def expand(
    x: FloatArray,
    y: FloatArray,
    units: FloatArray,
    squares: FloatArray,
    inner: FloatArray,
    inner_bias: FloatArray,
    curvature: float,
    activation: int,
    outer: FloatArray,
    outer_bias: FloatArray,
    rows: int,
) -> None:
    """Hidden units are made a tile at a time, in `units`, so that they stay in the cache."""
    squares[:rows] = 0.0
    for i in range(len(x)):
        for r in range(rows):
            squares[r] += x[i, r] * x[i, r]
    _fill(y, outer_bias, rows)
    for start in range(0, len(inner_bias), len(units)):
        tile = units[: len(inner_bias) - start]
        for j in range(len(tile)):
            bias = inner_bias[start + j]
            for r in range(rows):
                tile[j, r] = bias + curvature * squares[r]
        _add_product(x, tile, inner, start, rows)
        _activate(tile.reshape(tile.size), activation)
        _add_product(tile, y, outer[start:], 0, rows)


@loop
def power_sums(
    x: FloatArray,
    y: FloatArray,
    terms: FloatArray,
    exponents: FloatArray,
    weights: FloatArray,
    bias: FloatArray,
    limits: FloatArray,
    rows: int,
) -> None:
    sums = y[len(x) :]
    terms[:] = 0.0
    _add_product(x, terms, exponents, 0, rows)
    _activate(terms.reshape(terms.size), 1)
    affine(x, sums, weights, bias, rows)
    _add_product(terms, sums, weights[len(x) :], 0, rows)
    for i in range(len(y)):
        for r in range(rows):
            y[i, r] = x[i, r] if i < len(x) else min(max(y[i, r], limits[0]), limits[1])


@loop
def _fill(y: FloatArray, bias: FloatArray, rows: int) -> None:
    for j in range(len(y)):
        value = bias[j]
        for r in range(rows):
            y[j, r] = value


@loop
def _add_product(x: FloatArray, y: FloatArray, weights: FloatArray, first: int, rows: int) -> None:
    """y[j] += x[i] * weights[i, first + j]. A block is vectorised over its rows, and a lone row over j."""
    if x.shape[1] == 1:
        _add_rows(y.reshape(y.size), weights, index(first), x, 0, len(x), len(y))
    else:
        for j in range(0, len(y) - 2, 3):
            _add_three(y[j], y[j + 1], y[j + 2], x, weights, index(first + j), rows)
        for j in range(len(y) - len(y) % 3, len(y)):
            _add_rows(y[j], x, index(0), weights, first + j, len(x), rows)


@loop
def _add_three(
    u: FloatArray, v: FloatArray, w: FloatArray, x: FloatArray, weights: FloatArray, column: np.uint64, rows: int
) -> None:
    """`_add_rows` for three totals at once. Reading x is what takes the time, and here each value read serves three."""
    count, second, third = len(x), column + index(1), column + index(2)
    for i in range(0, count - 3, 4):
        a, b, c = _four(weights, i, column), _four(weights, i, second), _four(weights, i, third)
        for r in range(rows):
            values = _four(x, i, index(r))
            u[r], v[r], w[r] = _add_four(u[r], a, values), _add_four(v[r], b, values), _add_four(w[r], c, values)
    for i in range(count - count % 4, count):
        d, e, f = weights[i, column], weights[i, second], weights[i, third]
        for r in range(rows):
            value = x[i, r]
            u[r], v[r], w[r] = u[r] + d * value, v[r] + e * value, w[r] + f * value


@loop
def _four(matrix: FloatArray, row: int, column: np.uint64) -> Four:
    at = index(row)
    return (
        matrix[at, column],
        matrix[at + index(1), column],
        matrix[at + index(2), column],
        matrix[at + index(3), column],
    )


@loop
def _add_four(total: float, a: Four, b: Four) -> float:
    return total + a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + a[3] * b[3]


@loop
def _add_rows(
    total: FloatArray, matrix: FloatArray, first: np.uint64, factors: FloatArray, column: int, count: int, size: int
) -> None:
    """total += factors[i, column] * matrix[i, first:], four rows to a pass."""
    for i in range(0, count - 3, 4):
        a, b, c, d = factors[i, column], factors[i + 1, column], factors[i + 2, column], factors[i + 3, column]
        for k in range(size):
            at = first + index(k)
            total[k] = (
                total[k] + a * matrix[i, at] + b * matrix[i + 1, at] + c * matrix[i + 2, at] + d * matrix[i + 3, at]
            )
    for i in range(count - count % 4, count):
        a = factors[i, column]
        for k in range(size):
            total[k] += a * matrix[i, first + index(k)]


@loop
def _activate(values: FloatArray, activation: int) -> None:
    if activation == 1:
        for k in range(len(values)):
            values[k] = exponential(values[k])
    elif activation == 2:
        for k in range(len(values)):
            values[k] = 1 - 2 / (exponential(2 * values[k]) + 1)
    else:
        for k in range(len(values)):
            value = values[k]
            values[k] = (
                (value if value > 0 else 0.0)
                if activation == 0
                else value * value * (value if activation == 4 else 1.0)
            )
