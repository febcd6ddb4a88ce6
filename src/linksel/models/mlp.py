"""A perceptron with one hidden layer: scikit-learn's default network and schedule as one compiled loop."""

from functools import partial
from typing import Any, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from linksel._core import FloatArray, kernel, require_within

Single: TypeAlias = NDArray[np.float32]
_fast = partial(kernel, fastmath=True)


class MLP(ClassifierMixin, BaseEstimator):
    """ReLU units, softmax and Adam. The parameters mean what they do in `sklearn.neural_network.MLPClassifier`.

    Training is in single precision; `coefs_`, `intercepts_` and prediction are in double.
    """

    def __init__(
        self,
        hidden_units: int = 100,
        alpha: float = 1e-4,
        batch_size: int = 200,
        learning_rate_init: float = 1e-3,
        max_iter: int = 200,
        tol: float = 1e-4,
        n_iter_no_change: int = 10,
        random_state: int | None = None,
    ) -> None:
        self.hidden_units = hidden_units
        self.alpha = alpha
        self.batch_size = batch_size
        self.learning_rate_init = learning_rate_init
        self.max_iter = max_iter
        self.tol = tol
        self.n_iter_no_change = n_iter_no_change
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        rows, y = validate_data(self, X, y, dtype=np.float32)
        check_classification_targets(y)
        for name in ("hidden_units", "batch_size", "max_iter"):
            require_within(getattr(self, name), 1, 100_000, name)
        self.classes_, codes = np.unique(y, return_inverse=True)
        rng = np.random.default_rng(check_random_state(self.random_state).randint(2**31))
        # Each layer's bias is its last row or column of weights, fed by a constant 1.
        rows = np.hstack([rows, np.ones((len(rows), 1), np.float32)])
        hidden = _glorot(rng, (rows.shape[1], self.hidden_units))
        output = _glorot(rng, (len(self.classes_), self.hidden_units + 1))
        self.n_iter_ = self._descend(rows, codes, hidden, output, rng)
        self.coefs_ = [hidden[0, :-1].astype(float), output[0, :, :-1].T.astype(float)]
        self.intercepts_ = [hidden[0, -1].astype(float), output[0, :, -1].astype(float)]
        return self

    def _descend(self, rows: Single, codes: Any, hidden: Single, output: Single, rng: np.random.Generator) -> int:
        batch, rate, alpha = int(self.batch_size), float(self.learning_rate_init), float(self.alpha)
        steps_an_epoch = -(-len(rows) // batch)
        best_loss, stalled = np.inf, 0
        for epoch in range(self.max_iter):
            order = rng.permutation(len(rows))
            shuffled = rows.take(order, axis=0)
            loss = _epoch(shuffled, codes[order], hidden, output, batch, epoch * steps_an_epoch, rate, alpha)
            stalled = stalled + 1 if loss > best_loss - self.tol else 0
            best_loss = min(best_loss, loss)
            if stalled > self.n_iter_no_change:
                break
        return epoch + 1

    def predict_proba(self, X: ArrayLike) -> FloatArray:
        return softmax(self._logits(X), axis=1)

    def predict(self, X: ArrayLike) -> NDArray[np.generic]:
        best = self._logits(X).argmax(axis=1)
        return self.classes_[best]

    def _logits(self, X: ArrayLike) -> FloatArray:
        check_is_fitted(self)
        rows = validate_data(self, X, reset=False, dtype=np.float64)
        return np.maximum(rows @ self.coefs_[0] + self.intercepts_[0], 0) @ self.coefs_[1] + self.intercepts_[1]


def _glorot(rng: np.random.Generator, shape: tuple[int, int]) -> Single:
    """A layer as three planes: its weights, and Adam's two moments."""
    bound = np.sqrt(6 / (sum(shape) - 1))
    layer = np.zeros((3, *shape), np.float32)
    layer[0] = rng.uniform(-bound, bound, shape)
    return layer


@_fast
def _epoch(
    rows: Single, codes: Any, hidden: Single, output: Single, batch: int, step: int, rate: float, alpha: float
) -> float:
    loss, width = 0.0, hidden.shape[2]
    for start in range(0, len(rows), batch):
        inputs = rows[start : start + batch]
        # One row a unit and one column a sample, so that the loops run along the batch. The last unit is the bias's 1.
        units = np.empty((width + 1, len(inputs)), np.float32)
        np.dot(hidden[0].T, inputs.T, units[:width])
        units[width] = 1
        active = units.ravel()
        for i in range(len(active)):
            active[i] = max(active[i], np.float32(0))
        errors = np.dot(output[0], units)
        loss += _cross_entropy(errors, codes[start : start + batch])
        unit_errors = np.dot(output[0].T, errors)
        passed = unit_errors.ravel()
        for i in range(len(passed)):
            passed[i] *= np.float32(active[i] > 0)
        step += 1
        step_size = rate * np.sqrt(1 - 0.999**step) / (1 - 0.9**step)
        loss += _adam(hidden, np.dot(inputs.T, unit_errors[:width].T), len(inputs), alpha, step_size)
        loss += _adam(output, np.dot(errors, units.T), len(inputs), alpha, step_size)
    return loss / len(rows)


@_fast
def _cross_entropy(logits: Single, codes: Any) -> float:
    """Return the loss summed over the columns of `logits`, and overwrite them with its gradient."""
    loss = 0.0
    for row in range(len(codes)):
        top, total = logits[0, row], np.float32(0)
        for k in range(1, len(logits)):
            top = max(top, logits[k, row])
        for k in range(len(logits)):
            logits[k, row] = np.exp(max(logits[k, row] - top, np.float32(-30)))  # the floor keeps subnormals out
            total += logits[k, row]
        for k in range(len(logits)):
            logits[k, row] /= total
        loss -= np.log(logits[codes[row], row])
        logits[codes[row], row] -= 1
    return loss


@_fast
def _adam(layer: Single, gradient: Single, rows: int, alpha: float, step_size: float) -> float:
    """Take one step, and return the layer's weight penalty."""
    single = np.float32
    weights, first, second, sums = layer[0].ravel(), layer[1].ravel(), layer[2].ravel(), gradient.ravel()
    squares, decay, share, size = single(0), single(alpha), single(1 / rows), single(step_size)
    for i in range(len(weights)):
        squares += weights[i] * weights[i]
        # Dead units decay towards subnormal numbers, which are a hundred times slower; the offset stops them short.
        slope = (sums[i] + decay * weights[i]) * share + single(1e-16)
        first[i] = single(0.9) * first[i] + single(0.1) * slope
        second[i] = single(0.999) * second[i] + single(0.001) * slope * slope + single(1e-30)
        weights[i] -= size * first[i] / (np.sqrt(second[i]) + single(1e-8))
    return 0.5 * alpha * float(squares)
