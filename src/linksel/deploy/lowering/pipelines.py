"""From a fitted scikit-learn pipeline to a chain."""

import json
import warnings
from collections.abc import Iterator, Mapping, Sequence
from functools import reduce
from itertools import combinations
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from sklearn.cluster import KMeans
from sklearn.compose import ColumnTransformer
from sklearn.decomposition import PCA
from sklearn.feature_selection import SelectorMixin
from sklearn.linear_model import LogisticRegression
from sklearn.mixture import GaussianMixture
from sklearn.neighbors import KDTree, KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.svm import SVC
from threadpoolctl import threadpool_limits

from linksel._core import FloatArray
from linksel._display import strict_json
from linksel.deploy.inference.chain import Chain
from linksel.deploy.inference.guard import LARGEST, FillingGuard, Guard, learn_guard
from linksel.deploy.inference.neighbours import Neighbours
from linksel.deploy.inference.scores import Duels, Softmax
from linksel.deploy.inference.step import Decider, Transform, require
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
from linksel.deploy.lowering.trees import absorb, allow_for_rounding, lower_trees
from linksel.deploy.saved.archive import checked_header
from linksel.deploy.saved.model import Model, with_link_inputs
from linksel.errors import InputError
from linksel.models import MLP, DerivedFeatures, NamedClusters, TableEncoder
from linksel.reduction import Kernel, KernelPCA

Categories: TypeAlias = Mapping[int, Sequence[str]]
CHECKED_ROWS = 2000
ROWS_TO_A_TIE = 1000


@np.errstate(all="ignore")  # whatever another library has set; each step is checked to be finite
def lower(
    pipeline: Any,
    inputs: Sequence[str],
    labels: Sequence[Any],
    X_train: ArrayLike,
    *,
    safe_label: Any = None,
    defaults: Mapping[str, float] | None = None,
    about: Mapping[str, Any] | None = None,
) -> Model:
    """Turn a fitted pipeline, or a lone classifier, into a `Model` that gives the same labels.

    Parameters
    ----------
    inputs
        A name for each column of `X_train`.
    labels
        The label, text or a number, of each of the classifier's `classes_`.
    X_train
        The rows that it was fitted on, which set the range that each input is trusted in.
    safe_label
        The answer for a row with a missing or far-out input. It need not be one of `labels`.
    defaults
        The value of an input whose column is absent.
    about
        Anything to keep with the model, as JSON.

    Returns
    -------
    Model
    """
    given = {"inputs": list(inputs), "labels": list(labels), "safe_label": safe_label}
    header = checked_header(json.loads(strict_json({**given, "defaults": defaults or {}, "about": about or {}})))
    rows = np.asarray(X_train, dtype=np.float64)
    require(rows.shape[1:] == (len(inputs),) and rows.size, f"X_train must have rows of {len(inputs)} inputs")
    *transformers, classifier = _flatten(pipeline)
    require(hasattr(classifier, "classes_"), f"{type(classifier).__name__} is not a fitted classifier")
    fitted_on = getattr([*transformers, classifier][0], "n_features_in_", len(inputs))
    require(fitted_on == len(inputs), f"the pipeline was fitted on {fitted_on} inputs, not {len(inputs)}")

    encoder = transformers[0] if transformers and isinstance(transformers[0], TableEncoder) else None
    categories = dict(sorted((encoder.categories or {}).items())) if encoder else {}
    header["categories"] = {header["inputs"][at]: tuple(map(str, names)) for at, names in categories.items()}
    fills = encoder.fill_ if encoder else np.full(len(inputs), np.nan)
    transforms = [_one_hot(len(inputs), categories)] if categories else []
    transforms += [step for transformer in transformers[bool(encoder) :] for step in _lower_transformer(transformer)]
    floors = transforms[0].floors if transforms and isinstance(transforms[0], Log) else np.zeros(len(inputs))
    scoring, decider = _lower_classifier(classifier)
    guard = _guard(inputs, rows, floors, fills, categories)
    if isinstance(decider, Trees) and decider.kind == "boosting" and transformers:
        theirs = reduce(lambda values, step: step.transform(values), transformers, rows)
        decider = allow_for_rounding(decider, theirs, Chain(guard, tuple(transforms), decider).features(rows))
    model = Model(Chain(guard, *absorb(transforms + scoring, decider)), **header)
    _require_same_labels(model, pipeline, rows[:: -(-len(rows) // CHECKED_ROWS)])
    return with_link_inputs(model)


def _guard(
    inputs: Sequence[str], rows: FloatArray, floors: FloatArray, fills: FloatArray, categories: Categories
) -> Guard:
    filled = np.where(np.isnan(rows), fills, rows)
    require(np.abs(filled) <= LARGEST, f"X_train has a value that is missing, or beyond {LARGEST:g}")
    guard = learn_guard(inputs, filled, floors)
    low, high = np.fmin(guard.low, fills), np.fmax(guard.high, fills)
    for at, names in categories.items():
        low[at], high[at] = np.fmin(0, fills[at]), len(names) - 1
    if (columns := np.flatnonzero(~np.isnan(fills))).size:
        return FillingGuard(low, high, guard.quantiles, columns.astype(np.int32), fills[columns])
    return Guard(low, high, guard.quantiles)


def _one_hot(inputs: int, categories: Categories) -> Transform:
    numbers = [(at, -1) for at in range(inputs) if at not in categories]
    flags = [(at, category) for at, names in categories.items() for category in range(len(names))]
    return OneHot(*np.transpose(numbers + flags))


def _require_same_labels(model: Model, pipeline: Any, rows: FloatArray) -> None:
    """A setting that the lowering overlooked changes many labels, where rounding changes at most the odd tie."""
    rows = rows[np.unique(np.nan_to_num(rows, nan=LARGEST), axis=0, return_index=True)[1]]  # so a tie counts once
    ours = np.asarray(pipeline.classes_)[model.chain.run(rows, False)[0]]  # before the rule on dead links
    # With more threads, which of equally distant neighbours count depends on the number of rows.
    with threadpool_limits(1), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "X does not have valid feature names")
        theirs = pipeline.predict(rows)
    if (differing := int((ours != theirs).sum())) > 1 + len(rows) // ROWS_TO_A_TIE:
        raise InputError(f"this pipeline cannot be saved: {differing} of {len(rows)} labels would change")


def _flatten(estimator: Any) -> Iterator[Any]:
    if isinstance(estimator, Pipeline):
        for _, step in estimator.steps:
            yield from _flatten(step)
    elif not _passes_through(estimator):
        yield estimator


def _passes_through(step: Any) -> bool:
    return step in (None, "passthrough") or (isinstance(step, FunctionTransformer) and step.func is None)


def _unsupported(estimator: Any, detail: str = "") -> InputError:
    return InputError(f"a pipeline with {type(estimator).__name__}{detail} cannot be saved as a linksel model")


def _lower_transformer(step: Any) -> list[Transform]:
    match step:
        case StandardScaler():
            ones = np.ones(step.n_features_in_)
            return [Scale(step.mean_ if step.with_mean else 0 * ones, step.scale_ if step.with_std else ones)]
        case SelectorMixin():
            return [Select(step.get_support(indices=True))]
        case ColumnTransformer():
            return [_selection(step)]
        case PCA():
            spreads = np.maximum(np.sqrt(step.explained_variance_), np.finfo(float).eps) if step.whiten else 1
            return [Affine(step.components_.T / spreads, -step.mean_ @ step.components_.T / spreads)]
        case KernelPCA():
            return _kernel_sum(step.kernel_, step.landmarks_, step.weights_, step.offset_)
        case DerivedFeatures():
            return _derived(step)
    raise _unsupported(step)


def _selection(step: ColumnTransformer) -> Select:
    if not all(part == "drop" or _passes_through(part) for _, part, _ in step.transformers_):
        raise _unsupported(step, " that does more than choose columns")
    everything = np.arange(step.n_features_in_)
    return Select(np.hstack([everything[columns] for _, part, columns in step.transformers_ if part != "drop"]))


def _derived(step: DerivedFeatures) -> list[Transform]:
    if step.weights is None or step.intercepts is None:
        return [Log(step.floors)]
    exponents, weights = np.asarray(step.exponents), step.weights
    if not exponents.size:  # a step's arrays are never empty, so add a term that counts for nothing
        exponents, weights = np.zeros((len(step.floors), 1)), np.pad(weights, [(0, 1), (0, 0)])
    return [Log(step.floors), PowerSums(exponents, weights, step.intercepts, np.nan_to_num(step.limits))]


def _kernel_sum(kernel: Kernel, points: FloatArray, weights: FloatArray, bias: FloatArray) -> list[Transform]:
    """kernel(x, points) @ weights + bias"""
    inputs = points.shape[1]
    right = kernel.right(points).T
    steps: list[Transform] = [Scale(kernel.origin, np.ones(inputs))] if kernel.origin.any() else []
    if kernel.name in ("linear", "cosine"):
        return [*steps, *[UnitLength()] * (kernel.name == "cosine"), Affine(right[:inputs] @ weights, bias)]
    activation = {"rbf": "exp", "poly": "cube", "sigmoid": "tanh"}[kernel.name]
    curvature = np.array(-kernel.gamma if kernel.name == "rbf" else 0)
    return [*steps, Expansion(right[:inputs], right[-1], curvature, activation, weights, bias)]


def _lower_classifier(step: Any) -> tuple[list[Transform], Decider]:
    in_order = Softmax(np.arange(len(step.classes_), dtype=np.int32))
    match step:
        case LogisticRegression():
            first = (len(step.classes_) - len(step.coef_), 0)  # of two classes, the first scores 0
            return [Affine(np.pad(step.coef_.T, [(0, 0), first]), np.pad(step.intercept_, first))], in_order
        case MLP():
            (inner, outer), (inner_bias, outer_bias) = step.coefs_, step.intercepts_
            return [Expansion(inner, inner_bias, np.array(0), "relu", outer, outer_bias)], in_order
        case MLPClassifier():
            return _perceptron(step), in_order
        case SVC():
            return _support_vectors(step), Duels()
        case KNeighborsClassifier():
            return [], _neighbours(step)
        case NamedClusters():
            return [_cluster_scores(step.clusterer_)], Softmax(step.cluster_classes_)
    if trees := lower_trees(step):
        return [], trees
    raise _unsupported(step)


def _perceptron(step: MLPClassifier) -> list[Transform]:
    require(step.n_outputs_ == 1 or step.out_activation_ == "softmax", "a multilabel network cannot be saved")
    weights, biases = ([np.array(layer, float) for layer in part] for part in (step.coefs_, step.intercepts_))
    if step.n_outputs_ == 1:  # of two classes, the first scores 0
        weights[-1], biases[-1] = np.pad(weights[-1], [(0, 0), (1, 0)]), np.pad(biases[-1], (1, 0))
    activation = "tanh" if step.activation == "logistic" else step.activation
    if step.activation == "logistic":  # which is (1 + tanh(x / 2)) / 2
        for at in range(len(weights) - 1):
            weights[at], biases[at] = weights[at] / 2, biases[at] / 2
            weights[at + 1], biases[at + 1] = weights[at + 1] / 2, biases[at + 1] + weights[at + 1].sum(axis=0) / 2
    layers = list(map(Affine, weights, biases))
    if activation == "identity" or len(layers) == 1:
        return [*layers]
    last = Expansion(weights[-2], biases[-2], np.array(0), activation, weights[-1], biases[-1])
    return [*(part for layer in layers[:-2] for part in (layer, Activation(activation))), last]


def _support_vectors(step: SVC) -> list[Transform]:
    if step.kernel not in ("rbf", "linear") or step.break_ties:
        raise _unsupported(step, " other than rbf or linear, or with break_ties,")
    classes = np.repeat(np.arange(len(step.classes_)), step.n_support_)
    pairs = list(combinations(range(len(step.classes_)), 2))
    sign = -1 if len(pairs) == 1 else 1  # scikit-learn reverses libsvm's sign for two classes
    if step.kernel == "linear":
        return [Affine(sign * step.coef_.T, sign * step.intercept_)]
    weights = [step.dual_coef_[j - 1] * (classes == i) + step.dual_coef_[i] * (classes == j) for i, j in pairs]
    kernel = Kernel("rbf", step._gamma, step.support_vectors_.mean(axis=0))
    return _kernel_sum(kernel, step.support_vectors_, sign * np.transpose(weights), sign * step.intercept_)


def _neighbours(step: KNeighborsClassifier) -> Neighbours:
    if (
        step.weights not in ("uniform", None)
        or step.effective_metric_ != "euclidean"
        or step._fit_method == "ball_tree"
    ):
        raise _unsupported(step, " that is weighted, not Euclidean or on a ball tree")
    order, depth = np.arange(step.n_samples_fit_), 0
    if isinstance(step._tree, KDTree):
        _, order, nodes, _ = step._tree.get_arrays()
        depth = len(nodes).bit_length() - 1
    return Neighbours(step._fit_X[order].T, step._y[order], np.array(step.n_neighbors), np.array(depth))


def _cluster_scores(clusterer: Any) -> Transform:
    """Each cluster's log probability, but for a term that they share."""
    if isinstance(clusterer, KMeans):  # as equal round Gaussians with the clusters' mean variance
        centres = clusterer.cluster_centers_
        variance = clusterer.inertia_ / (len(clusterer.labels_) * centres.shape[1]) or 1
        # Dividing by a power of two rounds nothing, so a row midway between two centres stays a tie.
        variance = 2.0 ** np.round(np.log2(variance))
        return Affine(centres.T / variance, -(centres**2).sum(axis=1) / (2 * variance))
    if not isinstance(clusterer, GaussianMixture):
        raise _unsupported(clusterer)
    count, inputs = clusterer.means_.shape
    roots = clusterer.precisions_cholesky_
    if clusterer.covariance_type in ("diag", "spherical"):
        roots = roots.reshape(count, 1, -1) * np.eye(inputs)
    roots = np.broadcast_to(roots, (count, inputs, inputs))
    centres = np.einsum("ki,kij->kj", clusterer.means_, roots)
    bias = np.log(clusterer.weights_) + np.log(np.einsum("kii->ki", roots)).sum(axis=1)
    halves = np.repeat(-0.5 * np.eye(count), inputs, axis=0)
    return Expansion(np.hstack(list(roots)), -centres.ravel(), np.array(0), "square", halves, bias)
