"""Everything that one experiment works with."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np

from linksel.statistics import Comparison, compare
from linksel.study.data.dataset import Dataset
from linksel.study.data.responses import SIGHT_RULE, rule_choices
from linksel.study.data.splits import Fold, Split
from linksel.study.execution.trials import ScoredTrial, Trial
from linksel.study.pipelines.catalogue import Catalogue

RULE, FIXED = "rule", "fixed link"
ALWAYS = "always "
"""With a link's name after it, the name of the baseline that never leaves that link."""
METRIC_NAMES = {"accuracy": "accuracy", "macro_f1": "macro-F1", "balanced_accuracy": "balanced accuracy"}


@dataclass(frozen=True)
class Setup:
    data: Dataset
    split: Split
    features: Sequence[str]
    models: Sequence[str]
    parts: Catalogue
    metric: str
    negligible: float
    seed: int
    load: Callable[[Mapping[str, Any], int], Dataset]
    """The same kind of data with some settings changed, for a seed."""
    jobs: int = 1

    @cached_property
    def folds(self) -> list[Fold]:
        return self.split.divide(self.data.codes, self.split.blocks(self.data), self.seed)

    @property
    def has_named_groups(self) -> bool:
        return self.split.kind == "grouped" and bool(self.data.group_names)

    @property
    def is_over_time(self) -> bool:
        """Whether the rows are a hop's history, in which a wrong choice costs time down."""
        return self.data.times is not None and self.data.links is not None

    def on(self, data: Dataset) -> "Setup":
        return replace(self, data=data, split=self.split.resolved(data))

    def trials(
        self,
        variant: str = "",
        *,
        features: Sequence[str] | None = None,
        models: Sequence[str] | None = None,
        folds: Sequence[Fold] | None = None,
        test_data: Dataset | None = None,
        **space_changes: Any,
    ) -> list[Trial]:
        """Each model on each feature space."""
        recipes = {
            name: self.parts.space(name, **space_changes).recipe(self.data) for name in features or self.features
        }
        learners = [self.parts.learner(name) for name in models or self.models]
        rest = self.data, test_data or self.data, self.split, folds or self.folds, self.seed, variant
        return [Trial(name, recipe, learner, *rest) for name, recipe in recipes.items() for learner in learners]

    def baselines(self, folds: Sequence[Fold] | None = None) -> list[ScoredTrial]:
        """What needs no learning: each rule, and each link used alone. For responses, the 6 dB rule."""
        links, rows = self.data.links, len(self.data.codes)
        if links is None:
            codes = rule_choices(self.data)
            if codes is None:
                return []
            return [ScoredTrial.without_fit(RULE, SIGHT_RULE, codes, self.data, folds or self.folds)]
        choices = [(RULE, rule, codes) for rule, codes in links.choices.items()]
        choices += [(FIXED, ALWAYS + name, np.full(rows, code)) for code, name in enumerate(links.equipment.names)]
        return [ScoredTrial.without_fit(*choice, self.data, folds or self.folds) for choice in choices]

    def compare(self, pairs: Sequence[tuple[ScoredTrial, ScoredTrial]]) -> list[Comparison]:
        """Judge the first of each pair against the second, as one family."""
        folds = {score: score.by_fold(self.metric) for score in dict.fromkeys(chain(*pairs))}
        # Models that agree on all of n rows may yet differ on 3/n of others, so few rows cannot show them equal.
        negligible = self.negligible if self.negligible * len(self.data.codes) >= 3 else 0
        # A pipeline that was stopped early has only the first of the folds.
        return compare(
            [folds[a][: len(folds[b])] - folds[b][: len(folds[a])] for a, b in pairs],
            pairs[0][0].test_train_ratio,
            negligible,
        )

    @property
    def warnings(self) -> list[str]:
        if not (self.data.is_users and self.data.groups is not None and self.split.kind == "stratified"):
            return list(self.data.warnings)
        straddling = "The study asks for a stratified split, which ignores the groups: its scores are likely too high."
        return [straddling, *self.data.warnings]

    def ranked(self, scored: Sequence[ScoredTrial]) -> list[ScoredTrial]:
        """Best first. Over time, accuracy says little: what counts is the outage caused, then the capacity lost."""
        if self.is_over_time:
            return sorted(scored, key=lambda s: (s.scores["outage_caused_pct"], s.scores["capacity_lost_pct"]))
        return sorted(scored, key=lambda s: -s.scores[self.metric])

    @staticmethod
    def sampling_notes(trials: Sequence[Trial], rows: int) -> list[str]:
        """Say which parts see only a sample of that many training rows."""
        limits = {t.learner.name: t.learner.max_rows for t in trials} | {t.features: t.recipe.max_rows for t in trials}
        sampled = ", ".join(f"{name} on {limit:,}" for name, limit in limits.items() if limit and limit < rows)
        return [f"For speed, some parts are fitted on a stratified sample of rows: {sampled}."] if sampled else []
