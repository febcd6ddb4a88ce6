"""From each library's trees to `Trees`, whose thresholds apply to values in double precision."""

import json
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import ExtraTreesClassifier, HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.tree import DecisionTreeClassifier

from linksel._core import FloatArray
from linksel.deploy.inference.step import Decider, Transform, require
from linksel.deploy.inference.transforms import Scale, Select
from linksel.deploy.inference.trees import Trees

LIGHTGBM_ZERO = float(np.float32(1e-35))  # it reads any smaller value as zero


class Nodes(NamedTuple):
    """One tree as the libraries hold it: parents before children, and leaves among the nodes."""

    is_leaf: NDArray[np.bool_]
    features: NDArray
    thresholds: NDArray
    children: NDArray
    values: NDArray


def lower_trees(classifier: Any) -> Trees | None:
    """None if the classifier is not one of trees."""
    zeros = np.zeros(len(classifier.classes_))
    match classifier:
        case RandomForestClassifier() | ExtraTreesClassifier() | DecisionTreeClassifier():
            members = getattr(classifier, "estimators_", [classifier])
            trees = _join("forest", [_cart(member.tree_) for member in members], zeros)
            return _cut_where(trees, lambda x: x.astype(np.float32) <= trees.thresholds)
        case HistGradientBoostingClassifier():
            require(classifier.is_categorical_ is None, "boosting on categorical features cannot be saved")
            nodes = [_histogram(tree.nodes) for trees in classifier._predictors for tree in trees]
            return _join("boosting", nodes, _pad(classifier._baseline_prediction.ravel()))
        case DummyClassifier() if classifier.strategy in ("prior", "most_frequent"):
            leaf = Nodes(np.array([True]), zeros[:1], zeros[:1], np.zeros((1, 2), int), classifier.class_prior_[None])
            return _join("forest", [leaf], zeros)
    # By name, so that neither library is imported for the other's sake.
    lowering = {"XGBClassifier": _xgboost, "LGBMClassifier": _lightgbm}.get(type(classifier).__name__)
    return lowering(classifier) if lowering else None


def absorb(transforms: list[Transform], decider: Decider) -> tuple[tuple[Transform, ...], Decider]:
    """Move any scaling and selection that come just before trees into their splits. No row changes its branch."""
    if not (isinstance(decider, Trees) and transforms):
        return tuple(transforms), decider
    last = transforms[-1]
    if isinstance(last, Select):
        return absorb(transforms[:-1], replace(decider, features=last.columns[decider.features]))
    if isinstance(last, Scale):
        offsets, divisors, thresholds = (
            last.offsets[decider.features],
            last.divisors[decider.features],
            decider.thresholds,
        )
        return absorb(transforms[:-1], _cut_where(decider, lambda x: (x - offsets) / divisors <= thresholds))
    return tuple(transforms), decider


def allow_for_rounding(trees: Trees, theirs: FloatArray, ours: FloatArray) -> Trees:
    """Move thresholds clear of training values that the pipeline and the chain round differently.

    Histogram boosting puts thresholds exactly on training values, where the last bit decides the branch.
    """
    thresholds = trees.thresholds.copy()
    for feature in np.flatnonzero((theirs != ours).any(axis=0)):
        values, splits = np.sort(theirs[:, feature]), trees.features == feature
        error = 8 * np.abs(theirs[:, feature] - ours[:, feature]).max()
        cuts = thresholds[splits]
        below, above = (np.searchsorted(values, cuts + shift, side="right") for shift in (-error, error))
        at = np.searchsorted(values, cuts, side="right")
        thresholds[splits] = np.where(below < at, cuts + error, np.where(at < above, cuts - error, cuts))
    return replace(trees, thresholds=thresholds)


def _cut_where(trees: Trees, goes_left: Callable[[FloatArray], NDArray[np.bool_]]) -> Trees:
    """Set each threshold to the largest double that goes left, by bisecting the doubles in their order."""

    def double(rank: NDArray[np.int64]) -> FloatArray:
        return np.copysign(np.abs(rank).view(np.float64), rank)

    high = np.full(len(trees.thresholds), np.finfo(np.float64).max).view(np.int64)
    low = -high
    with np.errstate(all="ignore"):
        for _ in range(64):
            middle = (low >> 1) + (high >> 1) + (low & high & 1)
            left = goes_left(double(middle))
            low, high = np.where(left, middle, low), np.where(left, high, middle)
    return replace(trees, thresholds=double(low))


def _cart(tree: Any) -> Nodes:
    children = np.column_stack([tree.children_left, tree.children_right])
    return Nodes(tree.children_left < 0, tree.feature, tree.threshold, children, tree.value[:, 0])


def _histogram(nodes: NDArray) -> Nodes:
    children = np.column_stack([nodes["left"], nodes["right"]])
    thresholds = np.nan_to_num(nodes["num_threshold"])
    return Nodes(nodes["is_leaf"] > 0, nodes["feature_idx"], thresholds, children, nodes["value"][:, None])


def _xgboost(classifier: Any) -> Trees:
    from xgboost import DMatrix

    booster = classifier.get_booster()
    if booster.attr("best_iteration") is not None:
        booster = booster[: booster.best_iteration + 1]
    learner = json.loads(booster.save_raw("json"))["learner"]
    plain = learner["gradient_booster"]["name"] == "gbtree" and classifier.num_parallel_tree in (None, 1)
    require(
        plain and np.isnan(classifier.missing), "only XGBoost's gbtree, with one tree a class a round, can be saved"
    )
    objectives = ("binary:logistic", "multi:softprob", "multi:softmax")
    require(classifier.objective in objectives, f"only XGBoost's objectives {', '.join(objectives)} can be saved")
    stored = learner["gradient_booster"]["model"]["trees"]
    for tree in stored:
        simple = not any(tree["split_type"]) and int(tree["tree_param"]["size_leaf_vector"]) <= 1
        require(simple, "XGBoost with categorical features or vector leaves cannot be saved")
    nodes = [_xgboost_nodes(tree) for tree in stored]

    # The starting margin, to the last bit, is what XGBoost itself gives once every leaf is zero.
    model = json.loads(booster[:1].save_raw("json"))
    for tree in model["learner"]["gradient_booster"]["model"]["trees"]:
        tree["split_conditions"] = [0.0] * len(tree["split_conditions"])
    empty = type(booster)(model_file=bytearray(json.dumps(model).encode()))
    base = empty.predict(DMatrix(np.zeros((1, booster.num_features()))), output_margin=True, validate_features=False)
    trees = _join("xgboost", nodes, _pad(base.ravel()))
    return _cut_where(trees, lambda x: x.astype(np.float32) < trees.thresholds)


def _xgboost_nodes(tree: dict[str, Any]) -> Nodes:
    children = np.column_stack([tree["left_children"], tree["right_children"]])
    values = np.array(tree["split_conditions"], np.float32)
    return Nodes(children[:, 0] < 0, np.array(tree["split_indices"]), values, children, values[:, None])


def _lightgbm(classifier: Any) -> Trees:
    """From its text format: a header, then a block of `key=values` lines for each tree."""
    stops_early = str(classifier.get_params().get("pred_early_stop", False)).lower() in ("true", "1", "+")
    require(not stops_early, "LightGBM with pred_early_stop cannot be saved, since a saved model sums every tree")
    blocks = classifier.booster_.model_to_string().partition("end of trees")[0].split("\nTree=")
    header, *stored = [dict(line.partition("=")[::2] for line in block.splitlines()) for block in blocks]
    objective, *settings = header.get("objective", "custom").split()
    require(objective in ("binary", "multiclass"), "only LightGBM's objectives binary and multiclass can be saved")
    factor = float(dict(setting.split(":") for setting in settings).get("sigmoid", 1))
    if "average_output" in header:
        factor *= int(header["num_tree_per_iteration"]) / len(stored)
    trees = _join("boosting", [_lightgbm_nodes(tree, factor) for tree in stored], np.zeros(len(classifier.classes_)))
    return _cut_where(trees, lambda x: np.where(np.abs(x) > LIGHTGBM_ZERO, x, 0) <= trees.thresholds)


def _lightgbm_nodes(tree: dict[str, str], factor: float) -> Nodes:
    kinds, features, left, right = (
        np.array(tree[key].split(), int) for key in ("decision_type", "split_feature", "left_child", "right_child")
    )
    thresholds, values = (np.array(tree[key].split(), float) for key in ("threshold", "leaf_value"))
    # Bit 0 marks a split on categories, and bit 2 one that takes zero for a missing value.
    plain = not (kinds & 0b101).any() and tree.get("is_linear", "0") == "0"
    require(plain, "LightGBM with categorical features, zero_as_missing or linear trees cannot be saved")
    splits, leaves = len(features), len(values)
    children = np.column_stack([left, right])
    return Nodes(
        np.arange(splits + leaves) >= splits,
        np.pad(features, (0, leaves)),
        np.pad(np.nan_to_num(thresholds), (0, leaves)),
        np.pad(np.where(children < 0, splits + ~children, children), [(0, leaves), (0, 0)]),
        np.pad(factor * values, (splits, 0))[:, None],
    )


def _pad(base: NDArray) -> NDArray:
    """Two classes have one margin, which is the second's score."""
    return np.append(0.0, base) if len(base) == 1 else base


def _join(kind: str, trees: Sequence[Nodes], base: NDArray) -> Trees:
    starts, features, thresholds, children, leaves = [0], [], [], [], []
    leaf_count = 0
    for tree in trees:
        renumbered = np.where(
            tree.is_leaf, -leaf_count - tree.is_leaf.cumsum(), starts[-1] + (~tree.is_leaf).cumsum() - 1
        )
        if tree.is_leaf[0]:  # a lone leaf becomes a split with that leaf on both sides
            splits = np.zeros(1, int), np.zeros(1), np.zeros((1, 2), int)
        else:
            splits = tree.features[~tree.is_leaf], tree.thresholds[~tree.is_leaf], tree.children[~tree.is_leaf]
        features.append(splits[0])
        thresholds.append(splits[1])
        children.append(renumbered[splits[2]])
        leaves.append(tree.values[tree.is_leaf])
        starts.append(starts[-1] + len(splits[0]))
        leaf_count += len(leaves[-1])
    # Most of a forest's leaves are pure, so the distinct ones are few.
    values = np.ascontiguousarray(np.concatenate(leaves))
    _, firsts, merged = np.unique(values.view(f"V{values[0].nbytes}").ravel(), return_index=True, return_inverse=True)
    links = np.concatenate(children)
    links[links < 0] = ~merged[~links[links < 0]]
    return Trees(
        kind, np.array(starts), np.concatenate(features), np.concatenate(thresholds), links, values[firsts], base
    )
