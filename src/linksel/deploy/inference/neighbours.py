"""Deciding by the nearest training rows.

Which of several equally distant rows count depends on the order of the search, so the order here, of the k-d tree
and of the heap, is scikit-learn's.
"""

from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from linksel._core import FloatArray
from linksel.deploy.inference.step import Call, Decider, IntArray, aligned_zeros, floats, index, integers, loop, require

MAX_NEIGHBOURS = 10_000


@dataclass(frozen=True, eq=False)
class Neighbours(Decider):
    """The first most common class of the `count` nearest points. The confidence is its share of them.

    Halving the points `depth` times gives the leaves of a k-d tree.
    """

    points: FloatArray = floats("inputs", "points")
    classes: IntArray = integers("points")
    count: IntArray = integers()
    depth: IntArray = integers()

    def outputs(self, inputs: int) -> int:
        size = len(self.classes)
        require(self.classes >= 0, "Neighbours has a negative class")
        require(
            1 <= self.count <= min(size, MAX_NEIGHBOURS), f"Neighbours.count is over its points or {MAX_NEIGHBOURS:,}"
        )
        require(0 <= self.depth < size.bit_length(), "Neighbours.depth is too great for its points")
        return int(self.classes.max()) + 1

    @cached_property
    def edges(self) -> IntArray:
        """Leaf i holds the points from edges[i] up to edges[i + 1]."""
        edges = np.array([0, len(self.classes)])
        for _ in range(self.depth):
            edges = np.sort(np.concatenate([edges, (edges[:-1] + edges[1:]) // 2]))
        return edges.astype(np.int32)

    @cached_property
    def boxes(self) -> FloatArray:
        """Each node's lowest and highest corner. The children of node i are 2i + 1 and 2i + 2."""
        levels = [self.edges[: -1 : 2**level] for level in range(self.depth, -1, -1)]
        corners = [
            np.hstack([extreme.reduceat(self.points, starts, axis=1) for starts in levels]).T
            for extreme in (np.minimum, np.maximum)
        ]
        return np.ascontiguousarray(np.stack(corners, axis=1))

    def bind(self, x: FloatArray, labels: IntArray, confidences: FloatArray, confident: bool) -> Call:
        rows = x.shape[1]
        heaps, found = np.zeros((rows, self.count)), np.zeros((rows, self.count), np.int32)
        distances = aligned_zeros(1, max(rows, np.diff(self.edges).max()))[0]
        if self.depth == 0 and rows > 1:
            search = partial(_scan, x, heaps, found, distances, np.zeros(rows), self.points, self.classes)
        else:
            stack = np.zeros((self.depth + 2, 2))
            search = partial(
                _search, x, heaps, found, distances, stack, self.points, self.classes, self.edges, self.boxes
            )
        votes = np.zeros(self.outputs(len(x)), np.int32)

        def call(rows: int) -> None:
            heaps.fill(np.inf)
            search(rows)
            _vote(found, votes, labels, confidences, rows)

        return call


@loop
def _scan(
    x: FloatArray,
    heaps: FloatArray,
    found: IntArray,
    distances: FloatArray,
    farthest: FloatArray,
    points: FloatArray,
    classes: IntArray,
    rows: int,
) -> None:
    """Without a tree: each point against a whole block of rows."""
    farthest[:] = np.inf
    for point in range(len(classes)):
        _distances(distances, x, index(0), points, point, rows)
        for start in range(0, rows - rows % 16, 16):
            nearer = False
            for r in range(16):
                nearer |= distances[index(start + r)] < farthest[index(start + r)]
            if nearer:
                _offer(heaps, found, distances, farthest, classes[point], start, start + 16)
        _offer(heaps, found, distances, farthest, classes[point], rows - rows % 16, rows)


@loop
def _offer(
    heaps: FloatArray, found: IntArray, distances: FloatArray, farthest: FloatArray, label: int, start: int, stop: int
) -> None:
    for r in range(index(start), index(stop)):
        if distances[r] < farthest[r]:
            _push(heaps[r], found[r], distances[r], label)
            farthest[r] = heaps[r, 0]


@loop
def _search(
    x: FloatArray,
    heaps: FloatArray,
    found: IntArray,
    distances: FloatArray,
    stack: FloatArray,
    points: FloatArray,
    classes: IntArray,
    edges: IntArray,
    boxes: FloatArray,
    rows: int,
) -> None:
    """Depth first, the nearer child first. The stack holds nodes and their least distances."""
    first_leaf = len(boxes) // 2
    for r in range(rows):
        heap, height = heaps[r], 1
        stack[0] = 0.0
        while height:
            height -= 1
            node = int(stack[height, 0])
            if stack[height, 1] > heap[0]:
                continue
            if node >= first_leaf:
                start, size = index(edges[node - first_leaf]), edges[node - first_leaf + 1] - edges[node - first_leaf]
                _distances(distances, points, start, x, r, size)
                for k in range(size):
                    if distances[k] < heap[0]:
                        _push(heap, found[r], distances[k], classes[start + index(k)])
                continue
            left, right = _box_distance(boxes[2 * node + 1], x, r), _box_distance(boxes[2 * node + 2], x, r)
            near = int(left <= right)
            stack[height + near, 0], stack[height + near, 1] = 2 * node + 1, left
            stack[height + 1 - near, 0], stack[height + 1 - near, 1] = 2 * node + 2, right
            height += 2


@loop
def _box_distance(box: FloatArray, x: FloatArray, row: int) -> float:
    total = 0.0
    for i in range(len(x)):
        gap = max(box[0, i] - x[i, row], x[i, row] - box[1, i], 0.0)
        total += gap * gap
    return total


@loop
def _distances(out: FloatArray, many: FloatArray, first: np.uint64, one: FloatArray, column: int, size: int) -> None:
    """Squared distances from a column of `one` to `size` columns of `many`, three features to a pass."""
    for k in range(size):
        out[k] = 0.0
    for i in range(0, len(one) - 2, 3):
        a, b, c = one[i, column], one[i + 1, column], one[i + 2, column]
        for k in range(size):
            at = first + index(k)
            out[k] = out[k] + (many[i, at] - a) ** 2 + (many[i + 1, at] - b) ** 2 + (many[i + 2, at] - c) ** 2
    for i in range(len(one) - len(one) % 3, len(one)):
        a = one[i, column]
        for k in range(size):
            out[k] += (many[i, first + index(k)] - a) ** 2


@loop
def _push(heap: FloatArray, found: IntArray, distance: float, label: int) -> None:
    """Replace the farthest neighbour, which is at the top of the heap."""
    at = 0
    while 2 * at + 1 < len(heap):
        left, right = 2 * at + 1, min(2 * at + 2, len(heap) - 1)
        child = right if heap[left] < heap[right] else left
        if heap[child] <= distance:
            break
        heap[at], found[at] = heap[child], found[child]
        at = child
    heap[at], found[at] = distance, label


@loop
def _vote(found: IntArray, votes: IntArray, labels: IntArray, confidences: FloatArray, rows: int) -> None:
    for r in range(rows):
        votes[:] = 0
        for label in found[r]:
            votes[label] += 1
        best = 0
        for k in range(len(votes)):
            best = k if votes[k] > votes[best] else best
        labels[r], confidences[r] = best, votes[best] / found.shape[1]
