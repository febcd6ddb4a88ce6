"""A trial is one pipeline on one set of folds. Scored, it gives the figures in every table."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import binomtest

from linksel._core import FloatArray
from linksel.statistics import confusion_matrix, half_width, summary_scores
from linksel.study.data.dataset import Codes, Dataset
from linksel.study.data.splits import Fold, Split
from linksel.study.execution.cache import Prediction
from linksel.study.pipelines.fitting import NamedClassifier, TrainingSet
from linksel.study.pipelines.spaces import FeaturePipeline


@dataclass(frozen=True, eq=False)
class Trial:
    features: str
    recipe: FeaturePipeline
    learner: NamedClassifier
    data: Dataset
    test_data: Dataset
    """Where test rows are taken from: `data`, or as many rows under other conditions."""
    split: Split
    folds: Sequence[Fold]
    seed: int
    variant: str = ""

    def training(self, rows: Codes | None = None) -> TrainingSet:
        """These rows, or all of them, ready to fit on."""
        rows = np.arange(len(self.data.codes)) if rows is None else rows
        X, blocks = self.data.matrix(self.recipe.columns), self.split.blocks(self.data)
        return TrainingSet(X[rows], self.data.codes[rows], blocks[rows], self.split, self.seed)


@dataclass(frozen=True, eq=False)
class ScoredTrial:
    features: str
    model: str
    variant: str
    data: Dataset
    folds: Sequence[Fold]
    predictions: Sequence[Prediction]
    trial: Trial | None = None
    """None for a rule or a fixed link, which need no fit."""

    @classmethod
    def without_fit(
        cls, features: str, model: str, choices: Codes, data: Dataset, folds: Sequence[Fold], variant: str = ""
    ) -> "ScoredTrial":
        return cls(features, model, variant, data, folds, [Prediction(choices[fold.test], {}) for fold in folds])

    @property
    def name(self) -> str:
        return f"{self.model} on {self.features}" if self.trial else self.model

    @property
    def test_train_ratio(self) -> float:
        return sum(len(fold.test) for fold in self.folds) / sum(len(fold.train) for fold in self.folds)

    @cached_property
    def confusions(self) -> FloatArray:
        """One matrix a fold."""
        codes, weights = self.data.codes, self.data.durations_s
        return np.array(
            [
                confusion_matrix(
                    codes[fold.test], p.codes, len(self.data.labels), None if weights is None else weights[fold.test]
                )
                for fold, p in zip(self.folds, self.predictions, strict=True)
            ]
        )

    @cached_property
    def scores(self) -> dict[str, float]:
        """Over the test rows of all folds together, so that a small or one-class fold cannot sway them."""
        scores = summary_scores(self.confusions.sum(axis=0))
        if self.data.links is not None:
            rows = np.concatenate([fold.test for fold in self.folds])
            choices = np.concatenate([prediction.codes for prediction in self.predictions])
            scores |= self.data.links.losses(rows, choices, self.data.durations_s)
        return scores

    def by_fold(self, metric: str) -> FloatArray:
        return np.array([scores[metric] for scores in self._fold_scores])

    @cached_property
    def _fold_scores(self) -> list[dict[str, float]]:
        return [summary_scores(confusion) for confusion in self.confusions]

    def interval(self, metric: str) -> tuple[float, float]:
        """The corrected 95% interval, widened to cover Wilson's: folds that agree do not make few rows certain."""
        value, rows = self.scores[metric], len(np.unique(np.concatenate([fold.test for fold in self.folds])))
        low, high = binomtest(round(value * rows), rows).proportion_ci(method="wilson")
        reach = half_width(self.by_fold(metric), self.test_train_ratio)
        return float(max(min(value - reach, low), 0)), float(min(max(value + reach, high), 1))

    def by_group(self) -> pd.DataFrame:
        """Each named group's rows and its accuracy when held out, worst first. Many groups have only one class."""
        assert self.data.groups is not None
        rows = np.concatenate([fold.test for fold in self.folds])
        is_right = np.concatenate([prediction.codes for prediction in self.predictions]) == self.data.codes[rows]
        accuracy = pd.Series(is_right).groupby(self.data.groups[rows]).mean()
        table = pd.DataFrame({"group": self.data.group_names, "rows": np.bincount(self.data.groups)})
        return table.assign(accuracy=accuracy).sort_values("accuracy", kind="stable", ignore_index=True)

    def detail(self, name: str) -> list[Any]:
        """One fact about the fit, for each fold that has it."""
        return [prediction.details[name] for prediction in self.predictions if name in prediction.details]

    def row(self) -> dict[str, Any]:
        variant = {"variant": self.variant} if self.variant else {}
        return {"features": self.features, "model": self.model, **variant, **self.scores}
