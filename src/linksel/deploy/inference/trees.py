"""Deciding by a forest or by boosted trees."""

from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from linksel._core import FloatArray
from linksel.deploy.inference import tree_loops
from linksel.deploy.inference.step import Call, Decider, IntArray, aligned_zeros, choice, floats, integers, require

STAGES = (0, 0.2, 0.55)
RANKED_MIN_ROWS = 64


@dataclass(frozen=True, eq=False)
class Trees(Decider):
    """Add each tree's leaf to the scores, which start at `base`. The first largest score wins.

    Tree t has the splits from `starts[t]` up to `starts[t + 1]`, its root first. A row goes to a split's second child
    if its feature is above the threshold. A child is a later split or, if negative, the row `-1 - child` of `leaves`.

    In a `forest` a leaf has a share for every class, and the confidence is the mean share. Otherwise a leaf has one
    value, the trees take the classes in turn (the second only, if there are two), and the confidence is the softmax.
    `xgboost` sums in single precision.
    """

    kind: str = choice(*tree_loops.KINDS)
    starts: IntArray = integers("trees and one")
    features: IntArray = integers("splits")
    thresholds: FloatArray = floats("splits")
    children: IntArray = integers("splits", 2)
    leaves: FloatArray = floats("leaves", "values")
    base: FloatArray = floats("classes")

    def outputs(self, inputs: int) -> int:
        sizes = self.starts[1:].astype(np.int64) - self.starts[:-1]
        splits, classes = len(self.features), len(self.base)
        require(self.starts[0] == 0 and self.starts[-1] == splits and (sizes > 0).all(), "Trees.starts is out of order")
        require((self.features >= 0) & (self.features < inputs), "Trees splits on a feature that is not there")
        later = (self.children > np.arange(splits)[:, None]) & (
            self.children < np.repeat(self.starts[1:], sizes)[:, None]
        )
        leaf = (self.children < 0) & (self.children >= -len(self.leaves))
        require(later | leaf, "Trees has a child that is neither a leaf nor a later split of its tree")
        parents = np.bincount(np.concatenate([self.children[later], self.starts[:-1]]), minlength=splits)
        require(parents == 1, "Trees has a split without exactly one parent")
        require(self.leaves.shape[1] == (classes if self.kind == "forest" else 1), "Trees.leaves has the wrong shape")
        require(len(sizes) % self.turns == 0, "Trees has more trees for one class than for another")
        require(max(np.abs(self.leaves).max(), np.abs(self.base).max()) < 1e30, "Trees has a score that is too large")
        return classes

    @property
    def turns(self) -> int:
        """The number of trees that it takes to add to every score."""
        return 1 if self.kind == "forest" or len(self.base) == 2 else len(self.base)

    @property
    def first_class(self) -> int:
        return int(self.kind != "forest" and len(self.base) == 2)

    @property
    def tie(self) -> float:
        """Scores this close are a tie. XGBoost compares probabilities in single precision, where they round alike."""
        return (1.5 * 2**-24 if len(self.base) == 2 else 2**-25) if self.kind == "xgboost" else 0.0

    @cached_property
    def _trees(self) -> IntArray:
        """For each tree: its first split, the split after its last, and the first class that it adds to."""
        targets = self.first_class + np.arange(len(self.starts) - 1) % self.turns
        return np.column_stack([self.starts[:-1], self.starts[1:], targets]).astype(np.int32)

    @cached_property
    def _splits(self) -> IntArray:
        """Each split's children, feature and way in (see `tree_loops._sweep`), side by side in memory."""
        ways_in = np.zeros(len(self.features), np.int32)
        parents, sides = np.nonzero(self.children >= 0)
        roots = np.repeat(self.starts[:-1], np.diff(self.starts))
        ways_in[self.children[parents, sides]] = 2 * (parents - roots[parents]) + 1 + sides
        return np.column_stack([self.children, self.features, ways_in])

    @cached_property
    def _ranking(self) -> tuple[FloatArray, IntArray, tree_loops.Bytes] | None:
        """The distinct thresholds in rows of eight, each feature's first such row, and each split's rank.

        Boosting uses at most 255 thresholds a feature, so a byte holds all that the trees ask of a value, and a vector
        holds eight times as many rows. None for other trees.
        """
        if self.kind == "forest":
            return None
        tests, places = np.unique(np.column_stack([self.features, self.thresholds]), axis=0, return_inverse=True)
        features = tests[:, 0].astype(int)
        counts, ranks = np.bincount(features), np.arange(len(tests)) - np.searchsorted(features, features)
        if counts.max() > 255:
            return None
        passes = np.append(0, np.cumsum(-(-counts // 8)))
        cuts = np.full((passes[-1], 8), np.inf)
        cuts.flat[8 * passes[features] + ranks] = tests[:, 1]
        return cuts, passes.astype(np.int32), ranks[places.ravel()].astype(np.uint8)

    @cached_property
    def _stages(self) -> FloatArray:
        """Where to look whether a row's label is settled: a tree, and how far each score can yet fall, and rise."""
        of_split = np.where(self.children < 0, ~self.children, 0)
        lowest, highest = (
            extreme.reduceat(
                extreme.reduce(np.where(self.children < 0, extreme.reduce(self.leaves, axis=1)[of_split], 0), axis=1),
                self.starts[:-1],
            )
            for extreme in (np.minimum, np.maximum)
        )
        count, swings = len(lowest), np.cumsum(highest - lowest)
        rounding = (count * (swings[-1] + np.abs(self.base).max()) / self.turns + 1) * 2**-22
        earliest = np.searchsorted(swings, swings[-1] / 2, side="right") + 1
        stops = np.unique([int(earliest + share * (count - earliest)) for share in STAGES])
        return np.array(
            [
                [stop, *self._to_come(lowest, stop) - rounding, *self._to_come(highest, stop) + rounding]
                for stop in [*stops[stops < count], count]
            ]
        )

    def _to_come(self, values: FloatArray, stop: int) -> FloatArray:
        if self.kind == "forest":
            return np.full(len(self.base), values[stop:].sum())
        return np.bincount(self._trees[stop:, 2], values[stop:], len(self.base)).astype(np.float64)

    def bind(self, x: FloatArray, labels: IntArray, confidences: FloatArray, confident: bool) -> Call:
        rows = x.shape[1]
        scores, work = aligned_zeros(len(self.base), rows), aligned_zeros(6, 16 * (rows // 16 + 16), np.int32)
        stages = self._stages[-1:] if confident else self._stages
        kind = tree_loops.KINDS.index(self.kind)

        def bound(values: np.ndarray, thresholds: np.ndarray) -> Call:
            tables = self._trees, self._splits, thresholds, self.leaves, self.base, stages
            return partial(
                tree_loops.decide, values, labels, confidences, scores, work, *tables, kind, self.tie, confident
            )

        if rows < RANKED_MIN_ROWS or self._ranking is None:
            return bound(x, self.thresholds)
        cuts, passes, places = self._ranking
        ranks, counts = aligned_zeros(len(passes) - 1, rows + -rows % 64, np.uint8), aligned_zeros(1, rows, np.int64)[0]
        decide = bound(ranks, places)

        def call(rows: int) -> None:
            tree_loops.rank(x, ranks, counts, cuts, passes, rows)
            decide(rows)

        return call
