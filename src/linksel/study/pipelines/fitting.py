"""Fitting on one fold's training rows. This is all that runs in a worker."""

import sys
import time
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, clone
from sklearn.decomposition import PCA
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.pipeline import Pipeline
from sklearn.utils import _safe_indexing, column_or_1d
from threadpoolctl import ThreadpoolController

from linksel._core import FloatArray
from linksel.errors import InputError
from linksel.study.data.dataset import Codes
from linksel.study.data.splits import Split
from linksel.study.execution.cache import Prediction
from linksel.study.pipelines.spaces import FeaturePipeline

SEARCH_ROWS = 1200
SEARCH_FOLDS = 3


@dataclass(frozen=True, eq=False)
class NamedClassifier:
    name: str
    classifier: BaseEstimator
    max_rows: int | None = None


@dataclass(frozen=True, eq=False)
class TrainingSet:
    X: FloatArray
    codes: Codes
    blocks: Codes
    split: Split
    """With `blocks`, how to split these rows again for a search."""
    seed: int

    def sample(self, limit: int | None) -> Codes:
        """At most about `limit` rows, in order, with each class in proportion but none lost."""
        if limit is None or len(self.codes) <= limit:
            return np.arange(len(self.codes))
        return sample_rows(self.codes, limit, self.seed)


@dataclass(frozen=True, eq=False)
class FitTask:
    """One feature space on one training set, with every model and every test set that needs it."""

    recipe: FeaturePipeline
    training: TrainingSet
    tests: dict[str, FloatArray]
    wanted: list[tuple[NamedClassifier, dict[str, str]]]
    """For each model, the result keys to fill and the test set that each is for."""


def sample_rows(codes: Codes, limit: int, seed: int, floor: int = 20) -> Codes:
    rng = np.random.default_rng(seed)
    classes = [rng.permutation(np.flatnonzero(codes == code)) for code in np.unique(codes)]
    return np.sort(np.concatenate([rows[: max(floor, round(len(rows) * limit / len(codes)))] for rows in classes]))


@contextmanager
def one_thread() -> Iterator[None]:
    """Sums then come out the same however many workers there are. Warnings would repeat for every fold."""
    with _thread_pools(len(sys.modules)).limit(limits=1), warnings.catch_warnings(action="ignore"):
        yield


@lru_cache(maxsize=1)
def _thread_pools(modules_imported: int) -> ThreadpoolController:
    """Finding them takes as long as a small fit, and only an import can add one."""
    return ThreadpoolController()


def run_task(task: FitTask) -> dict[str, Prediction]:
    with one_thread():
        transformer, Z, facts = fit_transformer(task.recipe, task.training)
        tests = {key: _transformed(transformer, X) for key, X in task.tests.items()}
        predictions = {}
        for learner, wanted in task.wanted:
            start = time.thread_time()
            classifier, classes = fit_classifier(learner, Z, task.training)
            details = {**facts, "stage_s": {**facts["stage_s"], "classifier": time.thread_time() - start}}
            with _blaming(f"the model {learner.name}"):
                for key, test in wanted.items():
                    predictions[key] = Prediction(_classes_of(classifier.predict(tests[test]), classes), details)
    return predictions


def _classes_of(predicted: ArrayLike, classes: Codes) -> Codes:
    codes = column_or_1d(predicted)
    if not np.isin(codes, np.arange(len(classes))).all():
        raise ValueError("it predicts values that are not among the classes that it was given")
    return classes[codes.astype(int)]


def _transformed(transformer: Pipeline, X: FloatArray) -> FloatArray:
    """Step by step, since a pipeline takes a last step that has nothing to learn for an unfitted one."""
    for name, step in transformer.steps:
        with _blaming(f"the step {name}"):
            X = step.transform(X)
    return X


def fit_pipeline(recipe: FeaturePipeline, learner: NamedClassifier, training: TrainingSet) -> tuple[Pipeline, Codes]:
    """The whole fitted pipeline, and the class code that each of its outputs stands for."""
    transformer, Z, _ = fit_transformer(recipe, training)
    classifier, classes = fit_classifier(learner, Z, training)
    return Pipeline([*transformer.steps, ("classifier", classifier)]), classes


def fit_transformer(recipe: FeaturePipeline, training: TrainingSet) -> tuple[Pipeline, FloatArray, dict[str, Any]]:
    """The fitted transformer, the transformed training rows, and facts for the report."""
    start = time.thread_time()
    chosen = recipe.candidates[0] if len(recipe.candidates) == 1 else _search(recipe, training)
    search_s = {"search": time.thread_time() - start} if len(recipe.candidates) > 1 else {}
    rows = training.sample(recipe.max_rows)
    transformer, Z, stage_s = _fit_steps(chosen, training.X[rows], training.codes[rows], training.seed)
    if len(rows) < len(training.X):
        Z = _transformed(transformer, training.X)
    last = transformer[-1]
    facts = {"dimensions": Z.shape[1], "stage_s": search_s | stage_s}
    if hasattr(last, "explained_variance_ratio_"):
        facts["explained_variance"] = float(np.sum(last.explained_variance_ratio_))
    if search_s:
        facts["chosen"] = {"kernel": last.kernel, "gamma": last.gamma}
    return transformer, Z, facts


def fit_classifier(learner: NamedClassifier, Z: FloatArray, training: TrainingSet) -> tuple[BaseEstimator, Codes]:
    """Fit on consecutive codes, which some libraries insist on, and return the classes that they stand for."""
    rows = training.sample(learner.max_rows)
    classes, codes = np.unique(training.codes[rows], return_inverse=True)
    classifier = _seeded(learner.classifier, training.seed) if len(classes) > 1 else DummyClassifier()
    with _blaming(f"the model {learner.name}"):
        return classifier.fit(_safe_indexing(Z, rows), codes), classes


def _fit_steps(
    candidate: Pipeline, X: FloatArray, codes: Codes, seed: int
) -> tuple[Pipeline, FloatArray, dict[str, float]]:
    transformer, stage_s = _seeded(candidate, seed), {}
    for name, step in transformer.steps:
        start = time.thread_time()
        if isinstance(step, PCA) and name == "pca":
            solver = "full" if X.shape[1] > len(X) else step.svd_solver  # a wide table's covariance is the larger job
            step.set_params(n_components=min(step.n_components, *X.shape), svd_solver=solver)
        with _blaming(f"the step {name}"):
            # UMAP would use labels that it is given, and would no longer be comparable with the other reducers.
            X = step.fit_transform(X, None if name == "umap" else codes)
        stage_s[name] = time.thread_time() - start
    return transformer, X, stage_s


def _search(recipe: FeaturePipeline, training: TrainingSet) -> Pipeline:
    """Nested validation: the candidate on which a small forest does best, using only the training rows."""
    rows = training.sample(SEARCH_ROWS)
    X, codes, blocks = training.X[rows], training.codes[rows], training.blocks[rows]
    if len(np.unique(codes)) < 2 or min(len(np.unique(blocks)) - 1, np.bincount(codes).max()) < SEARCH_FOLDS:
        return recipe.candidates[0]  # nothing to judge by
    folds = Split(kind=training.split.kind, folds=SEARCH_FOLDS, repeats=1).divide(codes, blocks, training.seed)

    def rows_right(candidate: Pipeline) -> int:
        right = 0
        for fold in folds:
            transformer, Z, _ = _fit_steps(candidate, X[fold.train], codes[fold.train], training.seed)
            judge = ExtraTreesClassifier(20, random_state=training.seed).fit(Z, codes[fold.train])
            right += int((judge.predict(_transformed(transformer, X[fold.test])) == codes[fold.test]).sum())
        return right

    return max(recipe.candidates, key=rows_right)


def _seeded(estimator: Any, seed: int) -> Any:
    copy = clone(estimator)
    unset = [key for key, value in copy.get_params().items() if key.endswith("random_state") and value is None]
    return copy.set_params(**dict.fromkeys(unset, seed))


@contextmanager
def _blaming(part: str) -> Iterator[None]:
    """Libraries refuse a wrong setting, or too few rows, only when they meet the data."""
    try:
        yield
    except (ValueError, TypeError) as error:
        first_line = str(error).strip().partition("\n")[0]
        raise InputError(f"{part} cannot be fitted: {first_line}") from error
