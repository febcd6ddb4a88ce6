"""From a study's settings to what each experiment works with."""

from collections.abc import Mapping
from typing import Any

from linksel._core import PathLike, read_settings, validate
from linksel.study.data.dataset import Dataset
from linksel.study.data.responses import suited_spaces
from linksel.study.data.splits import Split
from linksel.study.execution.keys import digest
from linksel.study.experiments.base import Experiment
from linksel.study.experiments.setup import Setup
from linksel.study.settings.definition import Study, merged
from linksel.study.sources import make_source

QUICK_FOLDS = 3


class SetupFactory:
    """Makes each experiment's setup, and loads each data set once."""

    def __init__(self, study: Study, quick: bool = False, jobs: int = 1) -> None:
        self._study, self._quick, self._jobs = study, quick, jobs
        self._loaded: dict[str, Dataset] = {}
        self.files: list[PathLike] = []

    def setup(self, experiment: Experiment) -> Setup:
        study, count = self._study, 1 if experiment.one_pipeline else None
        data = self._load(experiment.data, study.seed)
        split = validate(Split, merged(study.split, experiment.split), "split")
        if self._quick:
            split = Split(kind=split.kind, folds=min(split.folds, QUICK_FOLDS), repeats=1)
        return Setup(
            data=data,
            split=split.resolved(data),
            features=list(dict.fromkeys(experiment.features or study.features[:count])),
            models=list(dict.fromkeys(experiment.models or study.models[:count])),
            parts=study.parts,
            metric=study.metric,
            negligible=study.negligible,
            seed=study.seed,
            load=lambda changes, seed: self._load(merged(experiment.data, changes), seed),
            jobs=self._jobs,
        )

    def preset_for_responses(self) -> dict[str, Any] | None:
        """The study to use in place of the usual defaults, if the data are responses that it suits."""
        spaces = suited_spaces(self._load({}, self._study.seed))
        return read_settings("responses", "studies") | {"features": spaces} if spaces else None

    def use(self, study: Study) -> None:
        """Go on with another study of the same data."""
        self._study = study

    def _load(self, changes: Mapping[str, Any], seed: int) -> Dataset:
        key = digest(dict(changes), seed)
        if key not in self._loaded:
            is_other_kind = changes.get("kind", self._study.data.get("kind")) != self._study.data.get("kind")
            source = make_source(merged({} if is_other_kind else self._study.data, changes))
            if self._quick:
                source = source.model_copy(update={"max_rows": min(source.max_rows, source.quick_rows)})
            self._loaded[key] = source.load(seed)
            self.files += source.files()
        return self._loaded[key]
