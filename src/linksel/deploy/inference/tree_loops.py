"""The compiled loops of `Trees`. None branches on a row's values, as a mispredicted branch costs several splits."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from linksel._core import FloatArray
from linksel.deploy.inference.scores import first_largest, softmax_of
from linksel.deploy.inference.step import IntArray, index, loop

KINDS = ("forest", "boosting", "xgboost")
FOREST, BOOSTING, XGBOOST = range(3)
SWEEP_MIN_ROWS, SWEEP_MAX_SPLITS = 16, 127
Bytes: TypeAlias = NDArray[np.uint8]


@loop
def decide(
    x: NDArray,
    labels: IntArray,
    confidences: FloatArray,
    scores: FloatArray,
    work: IntArray,
    trees: IntArray,
    splits: IntArray,
    thresholds: NDArray,
    leaves: FloatArray,
    base: FloatArray,
    stages: FloatArray,
    kind: int,
    tie: float,
    confident: bool,
    rows: int,
) -> None:
    """Run the trees in stages. After each, rows whose label the remaining trees cannot change leave the block."""
    places, reached = work[0], work[1]
    ways, ends = work[2].view(np.uint8)[: x.shape[1]], work[4:].reshape(-1).view(np.float64)
    for r in range(rows):
        places[r] = r
        for k in range(len(base)):
            scores[k, r] = base[k]
    tree = 0
    for stage in stages:
        while rows and tree < stage[0]:
            if rows >= SWEEP_MIN_ROWS and trees[tree, 1] - trees[tree, 0] <= SWEEP_MAX_SPLITS:
                group = trees[tree : tree + 1]
                _sweep(x, ways, splits, thresholds, trees[tree, 0], trees[tree, 1], rows)
                _add_ways(scores, ways, ends, splits, leaves, trees[tree], kind == XGBOOST, rows)
            else:
                group = trees[tree : min(tree + len(reached) // rows, int(stage[0]))]
                _walk(x, work, splits, thresholds, group, rows)
                _add_leaves(scores, reached, leaves, group, kind == XGBOOST, rows)
            tree += len(group)
        if tree < len(trees):
            rows = _retire(x, scores, places, labels, stage, rows)
    for r in range(rows):
        if kind == FOREST:
            for k in range(len(scores)):
                scores[k, r] /= len(trees)
        top, best = scores[first_largest(scores, r), r], 0
        while top - scores[best, r] > tie:
            best += 1
        labels[places[r]] = best
        if confident:
            confidences[r] = top if kind == FOREST else softmax_of(scores, r, best)


@loop
def rank(x: FloatArray, ranks: Bytes, counts: NDArray, cuts: FloatArray, passes: IntArray, rows: int) -> None:
    """How many of its feature's cuts each value is above. Counting them in vectors is quicker than bisection."""
    for i in range(len(ranks)):
        for r in range(rows):
            counts[r] = 0
        for at in range(index(passes[i]), index(passes[i + 1])):
            eight, below = cuts[at], 8 * (np.int64(at) - passes[i])
            own = eight[0], eight[1], eight[2], eight[3], eight[4], eight[5], eight[6], eight[7]
            for r in range(rows):
                value, count = x[i, r], counts[r]
                for k in range(8):
                    count = below + k + 1 if value > own[k] else count
                counts[r] = count
        for r in range(rows):
            ranks[i, r] = counts[r]


@loop
def _sweep(x: NDArray, ways: Bytes, splits: IntArray, thresholds: NDArray, start: int, stop: int, rows: int) -> None:
    """For a small tree: offer every split to every row, as vector instructions.

    A row's way is a byte: 0 at the root, and 2s + 1 or 2s + 2 once it has left the tree's split s.
    """
    padded = min(rows + -rows % 64, len(ways))  # idle rows in whole vectors cost less than a few done singly
    for r in range(padded):
        ways[r] = 0
    first, last = index(start), index(stop - 1)
    for split in range(first, last + index(1), index(2)):
        other = min(split + index(1), last)  # no row takes a split twice
        a, b = _turn(splits, thresholds, split, first), _turn(splits, thresholds, other, first)
        for r in range(padded):
            ways[r] = _taken(_taken(ways[r], x[a[0], r], a), x[b[0], r], b)


@loop
def _add_ways(
    scores: FloatArray,
    ways: Bytes,
    ends: FloatArray,
    splits: IntArray,
    leaves: FloatArray,
    tree: IntArray,
    single: bool,
    rows: int,
) -> None:
    """`ends` gets the value at the end of each way, so that a row needs one look-up."""
    own = splits[tree[0] : tree[1]]
    for k in range(leaves.shape[1]):
        for split in range(len(own)):
            for side in range(2):
                ends[2 * split + 1 + side] = leaves[np.uint32(max(~own[split, side], 0)), k]
        totals = scores[index(tree[2] + k)]
        for r in range(rows):
            total = totals[r] + ends[ways[r]]
            totals[r] = np.float32(total) if single else total


@loop
def _turn(splits: IntArray, thresholds: NDArray, split: np.uint64, first: np.uint64) -> tuple[Any, ...]:
    left = index(2) * (split - first) + index(1)
    return (
        index(splits[split, 2]),
        thresholds[split],
        np.uint8(splits[split, 3]),
        np.uint8(left),
        np.uint8(left + index(1)),
    )


@loop
def _taken(way: np.uint8, value: float, turn: tuple[Any, ...]) -> np.uint8:
    _, threshold, way_in, left, right = turn
    way_out = right if value > threshold else left
    return way_out if way == way_in else way


@loop
def _walk(x: NDArray, work: IntArray, splits: IntArray, thresholds: NDArray, trees: IntArray, rows: int) -> None:
    """For large trees or few rows: move each pair of a tree and a row down a level in turn, so their loads overlap."""
    reached, walking, row_of = work[1], work[2], work[3]
    count = index(0)
    for tree in range(len(trees)):
        for r in range(rows):
            reached[count], walking[count], row_of[count] = trees[tree, 0], count, r
            count += index(1)
    while count:
        left = index(0)
        for k in range(count):
            pair = np.uint32(walking[k])
            split = np.uint32(reached[pair])
            above = x[np.uint32(splits[split, 2]), np.uint32(row_of[pair])] > thresholds[split]
            child = splits[split, index(above)]
            reached[pair], walking[left] = child, pair
            left += index(child >= 0)
        count = left


@loop
def _add_leaves(
    scores: FloatArray, reached: IntArray, leaves: FloatArray, trees: IntArray, single: bool, rows: int
) -> None:
    for tree in range(len(trees)):
        mine = reached[tree * rows :]
        for k in range(leaves.shape[1]):
            totals = scores[index(trees[tree, 2] + k)]
            for r in range(rows):
                total = totals[r] + leaves[np.uint32(~mine[r]), k]
                totals[r] = np.float32(total) if single else total


@loop
def _retire(x: NDArray, scores: FloatArray, places: IntArray, labels: IntArray, stage: FloatArray, rows: int) -> int:
    """Label the rows that are settled, and fill their places with the last rows. Returns how many are left."""
    classes = len(scores)
    for r in range(rows - 1, -1, -1):
        best = first_largest(scores, r)
        least, rivals = scores[best, r] + stage[1 + best], 0
        for k in range(classes):
            rivals += scores[k, r] + stage[1 + classes + k] >= least
        if rivals == 1:
            labels[places[r]] = best
            rows -= 1
            if r < rows:
                places[r] = places[rows]
                for i in range(len(x)):
                    x[i, r] = x[i, rows]
                for k in range(classes):
                    scores[k, r] = scores[k, rows]
    return rows
