"""The constant arrays of the exported C, each in the smallest type that holds it."""

from dataclasses import dataclass, fields
from typing import Any

import numpy as np
from numpy.typing import NDArray

from linksel.deploy.export.precision import Precision
from linksel.deploy.inference.guard import FillingGuard
from linksel.deploy.inference.neighbours import Neighbours
from linksel.deploy.inference.step import Step
from linksel.deploy.inference.transforms import OneHot
from linksel.deploy.inference.trees import Trees
from linksel.deploy.saved.model import Model

INTEGER_TYPES = ("uint8", "int8", "uint16", "int16", "int32", "int64")


@dataclass(frozen=True)
class CArray:
    name: str
    values: NDArray[Any]
    precision: Precision

    @property
    def _dtype(self) -> str:
        if self.values.dtype.kind == "f":
            return self.precision.name
        least, most = self.values.min(), self.values.max()
        return next(name for name in INTEGER_TYPES if np.iinfo(name).min <= least and most <= np.iinfo(name).max)

    @property
    def kind(self) -> str:
        return self.precision.real if self.values.dtype.kind == "f" else f"{self._dtype}_t"

    @property
    def size_bytes(self) -> int:
        return self.values.size * np.dtype(self._dtype).itemsize

    @property
    def lines(self) -> str:
        spell: Any = self.precision.literal if self.values.dtype.kind == "f" else str
        numbers = list(map(spell, self.values.ravel().tolist()))
        each = max(1, 112 // (2 + max(map(len, numbers))))
        return ",\n".join("    " + ", ".join(numbers[at : at + each]) for at in range(0, len(numbers), each))


def guard_arrays(model: Model, precision: Precision) -> dict[str, NDArray[Any]]:
    guard = model.chain.guard
    arrays = {
        "lowest": precision.keys(precision.above(guard.low)),
        "highest": precision.keys(precision.below(guard.high)),
    }
    if isinstance(guard, FillingGuard):
        arrays["fills"] = precision.keys(np.full(len(guard.low), np.inf))
        arrays["fills"][guard.columns] = precision.keys(_fills(model, guard, precision))
    if model.metered_links:
        inputs, labels, down_db, works_db = map(np.array, zip(*model.metered_links, strict=True))
        arrays |= {"link_inputs": inputs, "link_labels": labels, "link_down": down_db.astype(float)}
        arrays["link_works"] = precision.keys(precision.above(works_db))
    return arrays


def _fills(model: Model, guard: FillingGuard, precision: Precision) -> NDArray[Any]:
    """Each rounded to the side on which it passes no tree's threshold and no end of its range."""
    below, above = precision.below(guard.fills), precision.above(guard.fills)
    passes = below < guard.low[guard.columns]
    if isinstance(trees := model.chain.decider, Trees):
        for at, fill in enumerate(guard.fills):
            passes[at] |= ((trees.thresholds >= below[at]) & (trees.thresholds < fill)).any()
    return np.where(passes, above, below)


def step_arrays(step: Step, precision: Precision, keyed: bool) -> dict[str, NDArray[Any]]:
    """A `keyed` step is given the inputs' keys, and not their values."""
    if isinstance(step, Trees):
        return _tree_arrays(step, precision, keyed)
    arrays = {item.name: getattr(step, item.name) for item in fields(step) if item.metadata.get("shape")}
    if isinstance(step, Neighbours):
        arrays |= {"points": step.points.T, "edges": step.edges, "boxes": step.boxes}
    if isinstance(step, OneHot) and keyed:
        arrays["categories"] = precision.keys(step.categories)
    return arrays


def vote_size(trees: Trees) -> int:
    """What one tree's vote counts for, where a forest adds shares of it as integers."""
    return min(2**15, 2**30 // (len(trees.starts) - 1))


def _tree_arrays(trees: Trees, precision: Precision, keyed: bool) -> dict[str, NDArray[Any]]:
    """Nodes are numbered with the leaves first. A forest's first leaves are those of one class alone, in its order."""
    arrays: dict[str, NDArray[Any]] = {"base": trees.base, "leaves": trees.leaves}
    leaf_numbers, leaf_count = np.arange(len(trees.leaves)), len(trees.leaves)
    if trees.kind == "forest":
        is_pure = (trees.leaves.max(axis=1) == 1) & ((trees.leaves != 0).sum(axis=1) == 1)
        classes, mixed = len(trees.base), trees.leaves[~is_pure]
        leaf_numbers = np.where(is_pure, trees.leaves.argmax(axis=1), classes + (~is_pure).cumsum() - 1)
        leaf_count, shares = classes + len(mixed), np.vstack([np.eye(classes), mixed])
        arrays = {"labels": shares.argmax(axis=1), "confidences": shares.max(axis=1), "shares": shares.view(np.int64)}
        arrays["votes"] = np.rint(mixed * vote_size(trees)).astype(np.int64)

    # Beyond every accepted input, a threshold's own size does not matter.
    limit = np.finfo(precision.name).max
    thresholds = precision.below(np.clip(trees.thresholds, -limit, limit))
    roots, splits = _merged(trees, precision.keys(thresholds) if keyed else thresholds, leaf_numbers, leaf_count)
    features, cuts, left, right = map(np.array, zip(*splits, strict=True))
    arrays |= {"roots": roots, "left": left, "right": right, "first_split": np.array(leaf_count)}

    # Sensors report in steps, so a forest makes the same few comparisons again and again.
    distinct: dict[tuple[Any, Any], int] = {}
    tests = np.array([distinct.setdefault(split[:2], len(distinct)) for split in splits])
    if CArray("", tests, precision).size_bytes < (len(splits) - len(distinct)) * (1 + precision.bits // 8):
        arrays["tests"] = tests
        features, cuts = map(np.array, zip(*distinct, strict=True))
    return arrays | {"features": features, "thresholds": cuts}


def _merged(
    trees: Trees, thresholds: NDArray[Any], leaf_numbers: NDArray[Any], leaf_count: int
) -> tuple[NDArray[Any], list[tuple[Any, ...]]]:
    """The roots, and each distinct subtree once, as (feature, threshold, left, right). Idle splits are dropped."""
    numbers = [0] * len(thresholds) + leaf_numbers[::-1].tolist()  # so that a negative child finds its leaf
    distinct: dict[tuple[Any, ...], int] = {}
    listed = list(enumerate(zip(trees.features.tolist(), thresholds.tolist(), trees.children.tolist(), strict=True)))
    for at, (feature, threshold, (first, second)) in reversed(listed):
        left, right = numbers[first], numbers[second]
        split = feature, threshold, left, right
        numbers[at] = left if left == right else distinct.setdefault(split, leaf_count + len(distinct))
    return np.array(numbers)[trees.starts[:-1]], list(distinct) or [(0, thresholds[0].item(), 0, 0)]
