"""Names of feature spaces and models, resolved against the built-in ones, a study file and the caller's objects."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

from sklearn.base import BaseEstimator, clone
from sklearn.utils import get_tags

from linksel._core import validate
from linksel.errors import InputError
from linksel.models import CLASSIFIERS, MAX_TRAINING_ROWS, make_classifier, with_settings
from linksel.study.pipelines.fitting import NamedClassifier
from linksel.study.pipelines.spaces import SPACES, FeatureSpace


@dataclass(frozen=True)
class Catalogue:
    """Each table of settings changes the built-in part of its name, or of the name under its key `like`."""

    spaces: Mapping[str, Mapping[str, Any]]
    classifiers: Mapping[str, Mapping[str, Any]]

    def check(self, used: Collection[str]) -> None:
        """Refuse settings that would have no effect, such as those under a misspelt name."""
        for name in self.classifiers:
            self.learner(name)
        for name, settings in self.spaces.items():
            if name not in SPACES and name not in used and "like" not in settings:
                raise InputError(f"no experiment uses the feature space {name}; built in are {', '.join(SPACES)}")
            if idle := self.space(name).idle_keys() & settings.keys():
                raise InputError(f"the feature space {name} has no step that uses {min(idle)}")

    def space(self, name: str, **changes: Any) -> FeatureSpace:
        if name not in SPACES and name not in self.spaces:
            raise InputError(f"unknown feature space {name!r}; choose from {', '.join({**SPACES, **self.spaces})}")
        settings = dict(self.spaces.get(name, {}))
        base = str(settings.pop("like", name if name in SPACES else "original"))
        if base not in SPACES:
            raise InputError(f"the feature space {name} is like {base!r}, which is not one of {', '.join(SPACES)}")
        return validate(FeatureSpace, dict(SPACES[base]) | settings | changes, f"the feature space {name}")

    def learner(self, name: str) -> NamedClassifier:
        settings = dict(self.classifiers.get(name, {}))
        base = str(settings.pop("like", name))
        max_rows = settings.pop("max_rows", MAX_TRAINING_ROWS.get(base))
        if max_rows is not None and (not isinstance(max_rows, int) or max_rows < 1):
            raise InputError(f"max_rows of the model {name} must be a whole number above 0")
        if "estimator" not in settings:
            return NamedClassifier(name, make_classifier(base, settings), max_rows)
        if not _classifies(settings["estimator"]):
            raise InputError(
                f"the model {name} is no instance of a scikit-learn classifier; built in are {', '.join(CLASSIFIERS)}"
            )
        return NamedClassifier(name, with_settings(name, clone(settings.pop("estimator")), settings), max_rows)


def _classifies(estimator: Any) -> bool:
    """A clusterer or a regressor would run, and its numbers would pass for classes."""
    if isinstance(estimator, type) or not all(hasattr(estimator, name) for name in ("fit", "predict", "get_params")):
        return False
    return not isinstance(estimator, BaseEstimator) or get_tags(estimator).estimator_type in ("classifier", None)
