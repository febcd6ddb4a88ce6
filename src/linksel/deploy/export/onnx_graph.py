"""A model as an ONNX graph in double precision."""

import json
from collections.abc import Callable
from functools import partial
from itertools import combinations
from typing import Any

import numpy as np
from onnx import TensorProto, helper, numpy_helper

from linksel import __version__
from linksel.deploy.inference.guard import LARGEST, REASONS, FillingGuard, Guard
from linksel.deploy.inference.neighbours import Neighbours
from linksel.deploy.inference.scores import Duels, Softmax
from linksel.deploy.inference.step import Decider, Transform
from linksel.deploy.inference.transforms import (
    Activation,
    Affine,
    Expansion,
    Log,
    OneHot,
    PowerSums,
    Scale,
    Select,
    UnitLength,
)
from linksel.deploy.inference.trees import Trees
from linksel.deploy.link_states import LOWEST_SNR_DB, UNMETERED
from linksel.deploy.saved.model import Model

OPSETS = {"": 17, "ai.onnx.ml": 3}
DOUBLE, INT64 = TensorProto.DOUBLE, TensorProto.INT64
OUTPUTS = {"label": TensorProto.STRING, "index": INT64, "confidence": DOUBLE, "reason": INT64, "input": INT64}


class Graph:
    """`graph.Add(x, 1.0)` adds a node and names its result. An argument that is not a name becomes a constant."""

    def __init__(self) -> None:
        self.nodes: list[Any] = []
        self.constants: list[Any] = []

    def __getattr__(self, operator: str) -> Callable[..., str]:
        return partial(self.node, operator)

    def node(self, operator: str, *arguments: Any, results: int = 1, **attributes: Any) -> str:
        """The name of the node's last result."""
        names = [f"{operator}_{len(self.nodes)}_{result}" for result in range(results)]
        self.nodes.append(helper.make_node(operator, list(map(self._named, arguments)), names, **attributes))
        return names[-1]

    def sums(self, x: str, keepdims: int = 1) -> str:
        return self.ReduceSum(x, [1], keepdims=keepdims)

    def first_largest(self, scores: str) -> str:
        return self.ArgMax(scores, axis=1)

    def first_true(self, mask: str) -> str:
        return self.first_largest(self.Cast(mask, to=DOUBLE))

    def any_true(self, mask: str) -> str:
        return self.Greater(self.sums(self.Cast(mask, to=DOUBLE)), 0.0)

    def pick(self, values: str, places: str) -> str:
        return self.GatherElements(values, places, axis=1)

    def affine(self, x: str, weights: np.ndarray, bias: np.ndarray) -> str:
        return self.Add(self.MatMul(x, weights), bias)

    def _named(self, argument: Any) -> str:
        if isinstance(argument, str):
            return argument
        array = np.asarray(argument)
        name = f"constant_{len(self.constants)}"
        self.constants.append(
            numpy_helper.from_array(array.astype(np.int64) if array.dtype.kind == "i" else array, name)
        )
        return name


def write_onnx(model: Model) -> bytes:
    """The input `inputs` is (rows, inputs). Each of `OUTPUTS` has one value a row."""
    graph, guard = Graph(), model.chain.guard
    x = "inputs"
    if isinstance(guard, FillingGuard):
        fills = np.full(len(model.inputs), np.nan)
        fills[guard.columns] = guard.fills
        x = graph.Where(graph.IsNaN(x), fills, x)
    reason, culprit = _faults(graph, guard, x)
    judged_reason, is_lost = reason, None
    if model.link_inputs:
        x, is_lost = _unreadable_as_down(graph, model, x)
        judged_reason, _ = _faults(graph, guard, x)

    x = graph.Where(graph.LessOrEqual(graph.Abs(x), LARGEST), x, 0.0)
    for step in model.chain.transforms:
        x = _transform(graph, step, x)
    index, confidence = _decide(graph, model.chain.decider, x, len(model.labels))
    is_replaced = graph.Equal(judged_reason, 1) if model.safe_label is None else graph.Greater(judged_reason, 0)
    index = graph.Where(is_replaced, model.safe_index, index)
    if model.metered_links:
        index, refused = _permitted(graph, model, index, is_lost)
        is_dead = graph.And(graph.Equal(reason, 0), graph.Greater(refused, -1))
        reason, culprit = graph.Where(is_dead, REASONS.index("dead"), reason), graph.Where(is_dead, refused, culprit)
    trusted = graph.Equal(reason, 0)
    label = graph.Gather(np.array([*map(str, model.outcomes), ""], object), index)  # the index -1 counts from the end
    results = [label, index, graph.Where(trusted, confidence, 0.0), reason, graph.Where(trusted, -1, culprit)]
    for name, result in zip(OUTPUTS, results, strict=True):
        graph.Squeeze(result, [1])
        graph.nodes[-1].output[0] = name
    return _serialize(graph, model)


def _faults(graph: Graph, guard: Guard, x: str) -> tuple[str, str]:
    """Each row's place in `REASONS`, and the input at fault."""
    missing = graph.Not(graph.LessOrEqual(graph.Abs(x), LARGEST))
    outside = graph.Or(graph.Less(x, guard.low), graph.Greater(x, guard.high))
    severity = graph.Where(missing, 2.0, graph.Cast(outside, to=DOUBLE))
    culprit = graph.first_largest(severity)
    return graph.Gather([0, 2, 1], graph.Cast(graph.pick(severity, culprit), to=INT64)), culprit


def _link_readings(graph: Graph, model: Model) -> tuple[str, str]:
    """Each link's SNR, and whether it is in range."""
    snr_db, meters = graph.Gather("inputs", [link.input for link in model.metered_links], axis=1), model.meters
    return snr_db, graph.And(graph.GreaterOrEqual(snr_db, meters.low_db), graph.LessOrEqual(snr_db, meters.high_db))


def _unreadable_as_down(graph: Graph, model: Model, x: str) -> tuple[str, str]:
    """As `links.relabel`: the rows that the classifier judges, and the links that it judges at their weakest."""
    inputs, _, down_db, _ = map(np.array, zip(*model.link_inputs, strict=True))
    places, (_, is_read) = np.eye(len(model.inputs))[inputs], _link_readings(graph, model)
    is_lost = graph.And(graph.Not(is_read), graph.any_true(is_read))
    is_replaced = graph.Greater(graph.MatMul(graph.Cast(is_lost, to=DOUBLE), places), 0.0)
    return graph.Where(is_replaced, down_db @ places, x), is_lost


def _permitted(graph: Graph, model: Model, index: str, is_lost: str | None) -> tuple[str, str]:
    """As `links.relabel`: the label, and the input of a link that was refused, or else -1."""
    meters, (snr_db, is_read) = model.meters, _link_readings(graph, model)
    lowest_db = np.minimum(meters.low_db, LOWEST_SNR_DB)
    is_under = graph.And(graph.GreaterOrEqual(snr_db, lowest_db), graph.Less(snr_db, meters.works_db))
    is_dead = graph.Or(is_under, graph.IsInf(snr_db, detect_positive=0))
    places = np.eye(len(model.outcomes))[meters.link]
    alive = graph.affine(graph.Cast(is_dead, to=DOUBLE), -places, (meters.unmetered == UNMETERED).astype(float))
    otherwise: Any = model.safe_index
    if model.safe_label is not None:
        is_safe_alive = graph.Greater(graph.Gather(alive, [model.safe_index], axis=1), 0.0)
        otherwise = graph.Where(is_safe_alive, model.safe_index, graph.first_largest(alive))
    works = graph.And(is_read, graph.GreaterOrEqual(snr_db, meters.works_db))
    strongest = graph.Gather(meters.link, graph.first_largest(graph.Where(works, snr_db, -np.inf)))
    is_own = graph.And(graph.Or(is_dead, is_lost) if is_lost else is_dead, graph.Equal(index, meters.link))
    is_refused = graph.And(graph.any_true(is_own), graph.Greater(graph.sums(alive), 0.0))
    refused = graph.Gather([link.input for link in model.metered_links], graph.first_true(is_own))
    taken = graph.Where(graph.any_true(works), strongest, otherwise)
    return graph.Where(is_refused, taken, index), graph.Where(is_refused, refused, -1)


def _serialize(graph: Graph, model: Model) -> bytes:
    inputs = [helper.make_tensor_value_info("inputs", DOUBLE, ["rows", len(model.inputs)])]
    outputs = [helper.make_tensor_value_info(name, kind, ["rows"]) for name, kind in OUTPUTS.items()]
    proto = helper.make_model(
        helper.make_graph(graph.nodes, "selector", inputs, outputs, graph.constants),
        opset_imports=[helper.make_opsetid(*opset) for opset in OPSETS.items()],
        ir_version=8,
        producer_name="linksel",
        producer_version=__version__,
    )
    facts: dict[str, Any] = {"inputs": model.inputs, "labels": model.outcomes, "reasons": REASONS}
    facts |= {name: getattr(model, name) for name in ("ranges", "safe_label", "defaults", "categories", "fills")}
    helper.set_model_props(proto, {name: json.dumps(value) for name, value in facts.items()})
    return proto.SerializeToString()


def _transform(graph: Graph, step: Transform, x: str) -> str:
    match step:
        case Select():
            return graph.Gather(x, step.columns, axis=1)
        case OneHot():
            x = graph.Gather(x, step.columns, axis=1)
            matches = graph.Cast(graph.Equal(x, step.categories.astype(float)), to=DOUBLE)
            return graph.Where(step.categories < 0, x, matches)
        case Activation():
            return _activate(graph, step.activation, x)
        case Scale():
            return graph.Div(graph.Sub(x, step.offsets), step.divisors)
        case Log():
            return graph.Where(step.floors > 0, graph.Log(graph.Max(x, np.where(step.floors > 0, step.floors, 1))), x)
        case UnitLength():
            squares = graph.sums(graph.Mul(x, x))
            return graph.Div(x, graph.Where(graph.Greater(squares, 0.0), graph.Sqrt(squares), 1.0))
        case Affine():
            return graph.affine(x, step.weights, step.bias)
        case Expansion():
            units = graph.affine(x, step.inner, step.inner_bias)
            if step.curvature:
                units = graph.Add(units, graph.Mul(graph.sums(graph.Mul(x, x)), step.curvature))
            return graph.affine(_activate(graph, step.activation, units), step.outer, step.outer_bias)
        case PowerSums():
            terms = graph.Concat(x, _activate(graph, "exp", graph.MatMul(x, step.exponents)), axis=1)
            return graph.Concat(x, graph.Clip(graph.affine(terms, step.weights, step.bias), *step.limits), axis=1)
    raise NotImplementedError(step)


def _activate(graph: Graph, activation: str, units: str) -> str:
    match activation:
        case "relu":
            return graph.Max(units, 0.0)
        case "exp":
            return graph.Exp(graph.Clip(units, -300.0, 700.0))
        case "tanh":
            return graph.Tanh(units)
    squares = graph.Mul(units, units)
    return squares if activation == "square" else graph.Mul(squares, units)


def _decide(graph: Graph, step: Decider, x: str, classes: int) -> tuple[str, str]:
    """The class and the confidence, each shaped (rows, 1)."""
    match step:
        case Softmax():
            best = graph.first_largest(x)
            return graph.Gather(step.classes, best), graph.pick(graph.Softmax(x), best)
        case Duels():
            return _duels(graph, x, classes)
        case Neighbours():
            return _neighbours(graph, step, x, classes)
        case Trees():
            return _trees(graph, step, x)
    raise NotImplementedError(step)


def _duels(graph: Graph, x: str, classes: int) -> tuple[str, str]:
    first, second = np.transpose(list(combinations(range(classes), 2)))
    signs = np.eye(classes)[first] - np.eye(classes)[second]
    wins = graph.Cast(graph.Greater(x, 0.0), to=DOUBLE)
    best = graph.first_largest(graph.affine(wins, signs, np.arange(classes, dtype=float)))
    own = graph.Gather(signs.T, graph.Squeeze(best, [1]))
    worst = graph.ReduceMin(graph.Where(graph.Equal(own, 0.0), np.inf, graph.Mul(x, own)), axes=[1])
    return best, graph.Div(1.0, graph.Add(_activate(graph, "exp", graph.Mul(worst, -2.0)), 1.0))


def _neighbours(graph: Graph, step: Neighbours, x: str, classes: int) -> tuple[str, str]:
    centre = step.points.mean(axis=1)
    points = step.points - centre[:, None]
    nearness = graph.affine(graph.Sub(x, centre), 2 * points, -(points**2).sum(axis=0))
    nearest = graph.Gather(step.classes, graph.TopK(nearness, [int(step.count)], results=2))
    votes = graph.sums(graph.Gather(np.eye(classes), nearest), keepdims=0)
    best = graph.first_largest(votes)
    return best, graph.Div(graph.pick(votes, best), float(step.count))


def _trees(graph: Graph, step: Trees, x: str) -> tuple[str, str]:
    """The ensemble finds only each tree's leaf. A running sum then adds them in the order and precision of Python."""
    count, width = len(step.starts) - 1, len(step.base) - step.first_class
    dtype = np.float32 if step.kind == "xgboost" else np.float64
    found = graph.Cast(graph.TreeEnsembleRegressor(x, domain="ai.onnx.ml", **_ensemble(step)), to=INT64)
    leaves = graph.Reshape(graph.Gather(step.leaves.astype(dtype), found), [-1, count // step.turns, width])
    start = np.zeros((count // step.turns, width), dtype)
    start[0] = step.base[step.first_class :]
    scores = graph.Cast(graph.Gather(graph.CumSum(graph.Add(leaves, start), 1), -1, axis=1), to=DOUBLE)
    if step.kind == "forest":
        scores = graph.Div(scores, np.full(width, float(count)))
        return (best := graph.first_largest(scores)), graph.pick(scores, best)
    if step.first_class:
        scores = graph.Pad(scores, [0, 1, 0, 0], step.base[0])
    best = graph.first_true(graph.LessOrEqual(graph.Sub(graph.ReduceMax(scores, axes=[1]), scores), step.tie))
    return best, graph.pick(graph.Softmax(scores), best)


def _ensemble(step: Trees) -> dict[str, Any]:
    """ONNX lists a tree's leaves among its nodes: here, after its splits. A leaf's weight is its row of `leaves`."""
    sizes, is_leaf = np.diff(step.starts), step.children < 0
    tree = np.repeat(np.arange(len(sizes)), sizes)
    leaf_tree = np.repeat(tree, is_leaf.sum(axis=1))
    children = step.children - step.starts[tree, None]
    children[is_leaf] = sizes[leaf_tree] + np.arange(len(leaf_tree)) - np.searchsorted(leaf_tree, leaf_tree)
    order = np.argsort(np.concatenate([tree, leaf_tree]), kind="stable")

    def nodes(of_splits: np.ndarray, of_leaves: Any = 0) -> np.ndarray:
        return np.concatenate([of_splits, np.broadcast_to(of_leaves, len(leaf_tree))])[order]

    return {
        "n_targets": len(sizes),
        "nodes_treeids": nodes(tree, leaf_tree).tolist(),
        "nodes_nodeids": nodes(np.arange(len(tree)) - step.starts[tree], children[is_leaf]).tolist(),
        "nodes_modes": nodes(np.full(len(tree), "BRANCH_LEQ"), "LEAF").tolist(),
        "nodes_featureids": nodes(step.features).tolist(),
        "nodes_values_as_tensor": numpy_helper.from_array(nodes(step.thresholds)),
        "nodes_truenodeids": nodes(children[:, 0]).tolist(),
        "nodes_falsenodeids": nodes(children[:, 1]).tolist(),
        "target_treeids": leaf_tree.tolist(),
        "target_nodeids": children[is_leaf].tolist(),
        "target_ids": leaf_tree.tolist(),
        "target_weights_as_tensor": numpy_helper.from_array((~step.children[is_leaf]).astype(float)),
    }
