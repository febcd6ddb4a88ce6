"""Rows to try an export on. A model keeps no training rows, so these are drawn from its inputs' quantiles."""

import numpy as np

from linksel._core import FloatArray
from linksel.deploy.export.precision import FLOAT64, Precision
from linksel.deploy.inference.trees import Trees
from linksel.deploy.saved.model import Model


def sample_rows(model: Model, count: int, rng: np.random.Generator, precision: Precision = FLOAT64) -> FloatArray:
    """Ordinary rows, then a tenth each on class boundaries, on trees' thresholds, at range ends, and with gaps."""
    return make_awkward(model, ordinary_rows(model, count, rng), rng, precision)


def ordinary_rows(model: Model, count: int, rng: np.random.Generator) -> FloatArray:
    """Each input is drawn on its own, with about its distribution in training. A few have the gaps that it had."""
    quantiles = model.chain.guard.quantiles
    levels = np.linspace(0, 1, quantiles.shape[1])
    rows = np.column_stack([np.interp(rng.random(count), levels, column) for column in quantiles])
    for name, column in zip(model.inputs, rows.T, strict=True):
        if name in model.categories:
            column[:] = rng.integers(len(model.categories[name]), size=count)
        if name in model.fills:
            column[rng.random(count) < 0.05] = np.nan
    return rows


@np.errstate(under="ignore")  # the neighbours of zero are wanted
def make_awkward(
    model: Model, rows: FloatArray, rng: np.random.Generator, precision: Precision = FLOAT64
) -> FloatArray:
    """A copy of `rows` whose last four tenths are where two implementations would part if they could."""
    rows, guard, size = rows.copy(), model.chain.guard, len(rows) // 10
    each, columns = np.arange(size), rng.integers(rows.shape[1], size=size)
    boundary, threshold, end, gap = rows[len(rows) - 4 * size :].reshape(4, size, rows.shape[1])
    boundary[:] = _on_boundaries(model, boundary, rows[:size], rng)
    if isinstance(trees := model.chain.decider, Trees) and not model.chain.transforms:
        for splits in rng.integers(len(trees.features), size=(rows.shape[1], size)):
            threshold[each, trees.features[splits]] = _beside(precision.nearest(trees.thresholds[splits]), rng)
    ends = np.where(rng.random(size) < 0.5, guard.low[columns], guard.high[columns])
    end[each, columns] = _beside(precision.nearest(ends), rng)
    gap[each, columns] = rng.choice([np.nan, np.inf, -np.inf], size)
    return precision.nearest(rows).astype(np.float64)


def _on_boundaries(model: Model, first: FloatArray, second: FloatArray, rng: np.random.Generator) -> FloatArray:
    """Bisect between two rows until no double lies between them. If their labels differ, that is a boundary."""
    labels = model.decide_codes(first, confident=False)[0]
    for _ in range(56):
        middle = (first + second) / 2
        same = (model.decide_codes(middle, confident=False)[0] == labels)[:, None]
        first, second = np.where(same, middle, first), np.where(same, second, middle)
    return np.where(rng.random((len(first), 1)) < 0.5, first, second)


def _beside(values: FloatArray, rng: np.random.Generator) -> FloatArray:
    """Each value, or the number of its type just below or above it."""
    return np.nextafter(values, values + rng.choice([-np.inf, 0, np.inf], len(values)).astype(values.dtype))
