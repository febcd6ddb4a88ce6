"""What a pipeline costs to train and to use, measured on this machine on one thread."""

import tempfile
import time
import tracemalloc
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.ensemble import RandomForestClassifier
from sklearn.pipeline import Pipeline

from linksel._core import FloatArray
from linksel.deploy import lower
from linksel.errors import InputError
from linksel.study.data.dataset import Codes
from linksel.study.execution.cache import FitCache, Prediction
from linksel.study.execution.keys import digest
from linksel.study.execution.runner import KeyMaker
from linksel.study.execution.trials import Trial
from linksel.study.execution.workers import on_this_machine
from linksel.study.pipelines.fitting import fit_pipeline, one_thread

Cost = dict[str, Any]
METHOD = (
    "Measured on the last fold, on one thread, in CPU time. Training covers every step from scaling on. Latencies are "
    "medians of five rounds after a warm-up, for the saved model (or for the fitted pipeline, where it cannot be "
    "saved): per row in a batch of up to 2000 rows, and for a single row. Peak memory is what Python and NumPy "
    "allocate during training; it leaves out what compiled libraries allocate for themselves."
)


def measure_costs(trials: Sequence[Trial], store: FitCache, *, memory: bool = False, jobs: int = 1) -> list[Cost]:
    keys = [digest("cost", memory, KeyMaker()(trial, trial.folds[-1])) for trial in trials]
    wanted = [(key, trial) for key, trial in zip(keys, trials, strict=True) if store.get(key) is None]
    for measured in on_this_machine(partial(_keyed, memory=memory), wanted, jobs):
        store.put(measured)
    return [stored.details for stored in map(store.get, keys) if stored]


def _keyed(keyed: tuple[str, Trial], memory: bool) -> dict[str, Prediction]:
    with one_thread():
        return {keyed[0]: Prediction(np.empty(0, int), _measure(keyed[1], memory))}


def _measure(trial: Trial, memory: bool) -> dict[str, Any]:
    fold = trial.folds[-1]
    training = trial.training(fold.train)
    _load_compiled_code(trial, fold.train[training.sample(100)])
    start = time.thread_time()
    pipeline, classes = fit_pipeline(trial.recipe, trial.learner, training)
    cost = {"train_s": time.thread_time() - start}
    rows = trial.data.matrix(trial.recipe.columns)[fold.test[:2000]]
    cost |= _in_use(pipeline, trial.recipe.columns, classes.tolist(), training.X, rows)
    if memory:  # tracing slows training, so it gets a fit of its own
        tracemalloc.start()
        try:
            fit_pipeline(trial.recipe, trial.learner, training)
            cost["peak_memory_mb"] = tracemalloc.get_traced_memory()[1] / 1e6
        finally:
            tracemalloc.stop()
    return cost


def _load_compiled_code(trial: Trial, rows: Codes) -> None:
    classifier = clone(trial.learner.classifier)
    if isinstance(classifier, RandomForestClassifier):
        classifier.set_params(n_estimators=1)
    fit_pipeline(trial.recipe, replace(trial.learner, classifier=classifier), trial.training(rows))


def _in_use(
    pipeline: Pipeline, columns: tuple[str, ...], labels: list[int], trained_on: FloatArray, rows: FloatArray
) -> dict[str, float]:
    try:
        model = lower(pipeline, columns, labels, trained_on)
    except InputError:  # a manifold reducer, or the user's own estimator
        batch, single, size_kb = pipeline.predict, lambda row: pipeline.predict(row[None]), np.nan
    else:
        with tempfile.TemporaryDirectory() as folder:
            model.save(path := Path(folder, "model.linksel"))
            batch, single, size_kb = model.predict, model.predict_one, path.stat().st_size / 1e3
    return {
        "batch_us_per_row": _microseconds(batch, rows) / len(rows),
        "single_row_us": _microseconds(single, rows[0]),
        "saved_kb": size_kb,
    }


def _microseconds(call: Callable[[FloatArray], Any], rows: FloatArray) -> float:
    call(rows)
    rounds = []
    for _ in range(5):
        calls, start = 0, time.thread_time()
        while time.thread_time() - start < 0.002:
            call(rows)
            calls += 1
        rounds.append((time.thread_time() - start) / calls)
    return 1e6 * float(np.median(rounds))
