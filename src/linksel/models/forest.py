"""A random forest for cross-validation, where thousands of small trees are grown only to be scored."""

from typing import Any, Self

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.ensemble import RandomForestClassifier
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from linksel._core import kernel

_LARGEST_SEED = 2**31 - 1
_TIE = np.float32(1e-7)  # values this close are not split


class CompiledForest(ClassifierMixin, BaseEstimator):
    """The trees that scikit-learn's default `RandomForestClassifier` grows from the same seed, several times as fast.

    Each feature is sorted once for the forest, where scikit-learn sorts it again in every node.
    """

    def __init__(self, n_estimators: int = 100, random_state: int | None = None) -> None:
        self.n_estimators = n_estimators
        self.random_state = random_state

    @classmethod
    def in_place_of(cls, classifier: BaseEstimator) -> BaseEstimator:
        """Itself with the same settings, if `classifier` is such a forest; otherwise `classifier`."""
        if type(classifier) is not RandomForestClassifier:
            return classifier
        trees, seed = classifier.n_estimators, classifier.random_state
        is_default = classifier.get_params() == RandomForestClassifier(trees, random_state=seed).get_params()
        return cls(trees, seed) if is_default and isinstance(trees, int) and trees > 0 else classifier

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        rows, y = validate_data(self, X, y, dtype=np.float32)
        self.classes_, codes = np.unique(y, return_inverse=True)
        columns = np.ascontiguousarray(rows.T)
        order = np.argsort(columns, axis=1).astype(np.int32)
        ranks = np.empty_like(order)
        np.put_along_axis(ranks, order, np.arange(len(rows), dtype=np.int32), axis=1)
        values = np.take_along_axis(columns, order, axis=1)
        forest_state, state = check_random_state(self.random_state), np.random.RandomState()
        self.trees_ = []
        for _ in range(self.n_estimators):
            seed = forest_state.randint(_LARGEST_SEED)
            state.seed(seed)
            weights = np.bincount(state.randint(0, len(rows), len(rows)), minlength=len(rows))
            state.seed(seed)
            self.trees_.append(_grow(values, order, ranks, codes, weights, state.randint(0, _LARGEST_SEED)))
        return self

    def predict(self, X: ArrayLike) -> NDArray[np.generic]:
        check_is_fitted(self)
        rows = validate_data(self, X, reset=False, dtype=np.float32, order="C", force_writeable=True)
        votes = np.zeros((len(rows), len(self.classes_)))
        for tree in self.trees_:
            _vote(*tree, rows, votes)
        return self.classes_[(votes / len(self.trees_)).argmax(axis=1)]


@kernel
def _grow(values: Any, order: Any, ranks: Any, codes: Any, weights: Any, state: int) -> tuple[Any, Any, Any]:
    """Each node's feature and left child (-1 and its row of shares, for a leaf), its threshold, and the shares."""
    width, classes = len(values), codes.max() + 1
    samples = np.flatnonzero(weights)
    links, thresholds = np.empty((2 * len(samples), 2), np.int32), np.zeros(2 * len(samples))
    shares, counts, right = np.empty((len(samples), classes)), np.empty(classes, np.int64), np.empty(classes, np.int64)
    marks, places = np.zeros(len(weights) // 64 + 1, np.uint64), np.empty(len(samples), np.int32)
    features, constants, tried = np.arange(width), np.arange(width), max(1, int(np.sqrt(width)))
    stack, nodes, leaves = [(0, 0, len(samples), 0)], 1, 0
    state = state or 1
    while stack:
        node, start, end, known = stack.pop()
        counts[:] = 0
        for index in range(start, end):
            counts[codes[samples[index]]] += weights[samples[index]]
        total, size = counts.sum(), end - start
        best, chosen, last_left = -np.inf, -1, 0
        # `features` holds, in turn: known constants that were drawn, other known ones, those found constant here,
        # those not yet drawn, and from `undrawn` those that were tried. This is the order of scikit-learn's draws.
        undrawn, drawn, found, visits = width if counts.max() < total else 0, 0, 0, 0
        while undrawn > known + found and (visits < tried or visits <= found + drawn):
            visits += 1
            state = _next_state(state)
            at = drawn + (state & _LARGEST_SEED) % (undrawn - found - drawn)
            if at < known:
                features[drawn], features[at] = features[at], features[drawn]
                drawn += 1
                continue
            at += found
            feature = features[at]
            _sort(ranks[feature], samples, start, end, marks, places)
            if values[feature, places[size - 1]] <= values[feature, places[0]] + _TIE:
                features[at], features[known + found] = features[known + found], feature
                found += 1
                continue
            undrawn -= 1
            features[at], features[undrawn] = features[undrawn], feature
            gain, cut = _best_cut(values[feature], order[feature], places, size, codes, weights, counts, right)
            if gain > best:
                best, chosen, last_left = gain, feature, places[cut]
                thresholds[node] = values[feature, last_left] / 2.0 + values[feature, places[cut + 1]] / 2.0
        for index in range(known if visits else 0):
            features[index] = constants[index]
        for index in range(known, known + found):
            constants[index] = features[index]
        if chosen < 0:
            links[node, 0], links[node, 1] = -1, leaves
            for code in range(classes):
                shares[leaves, code] = counts[code] / total
            leaves += 1
            continue
        middle = start
        for index in range(start, end):
            sample = samples[index]
            samples[index], samples[middle] = samples[middle], sample
            middle += ranks[chosen, sample] <= last_left
        links[node, 0], links[node, 1] = chosen, nodes
        stack.append((nodes + 1, middle, end, known + found))
        stack.append((nodes, start, middle, known + found))
        nodes += 2
    return links[:nodes].copy(), thresholds[:nodes].copy(), shares[:leaves].copy()


@kernel
def _next_state(state: int) -> int:
    """Marsaglia's 32-bit xorshift."""
    state ^= (state << 13) & 0xFFFFFFFF
    state ^= state >> 17
    return state ^ ((state << 5) & 0xFFFFFFFF)


@kernel
def _sort(ranks: Any, samples: Any, start: int, end: int, marks: Any, places: Any) -> None:
    """Put the samples' ranks in order in `places`: a few by insertion, and many by setting a bit for each."""
    if (end - start) ** 2 < len(marks):
        for index in range(end - start):
            rank, at = ranks[samples[start + index]], index
            while at and places[at - 1] > rank:
                places[at] = places[at - 1]
                at -= 1
            places[at] = rank
        return
    for index in range(start, end):
        rank = ranks[samples[index]]
        marks[rank >> 6] |= np.uint64(1) << np.uint64(rank & 63)
    at = 0
    for word in range(len(marks)):
        bits, marks[word] = marks[word], 0
        while bits:
            places[at] = 64 * word + np.int64(trailing_zeros(bits))  # type: ignore[call-arg]
            bits &= bits - np.uint64(1)
            at += 1


@kernel
def _best_cut(
    values: Any, order: Any, places: Any, size: int, codes: Any, weights: Any, counts: Any, right: Any
) -> tuple[float, int]:
    """The least weighted Gini impurity, negated, and the last place on its left."""
    on_left = on_right = left_squares = right_squares = cut = 0
    for code in range(len(counts)):
        right[code] = counts[code]
        on_right += counts[code]
        right_squares += counts[code] ** 2
    best = -np.inf
    for index in range(size - 1):
        sample = order[places[index]]
        code, weight = codes[sample], weights[sample]
        left_squares += weight * (2 * (counts[code] - right[code]) + weight)
        right_squares -= weight * (2 * right[code] - weight)
        right[code] -= weight
        on_left, on_right = on_left + weight, on_right - weight
        if values[places[index + 1]] > values[places[index]] + _TIE:
            gain = -on_right * (1 - right_squares / on_right**2) - on_left * (1 - left_squares / on_left**2)
            if gain > best:
                best, cut = gain, index
    return best, cut


@kernel
def _vote(links: Any, thresholds: Any, shares: Any, rows: Any, votes: Any) -> None:
    for row in range(len(rows)):
        node = 0
        while links[node, 0] >= 0:
            node = links[node, 1] + (rows[row, links[node, 0]] > thresholds[node])
        for code in range(votes.shape[1]):
            votes[row, code] += shares[links[node, 1], code]
