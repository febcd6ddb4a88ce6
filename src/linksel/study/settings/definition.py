"""A study file, and the changes to it that a caller can ask for."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from linksel._core import PathLike, preset_names, read_settings, validate
from linksel.channels import RELEASES
from linksel.errors import InputError
from linksel.study.conclusions.reproduction import Published
from linksel.study.experiments import AnyExperiment
from linksel.study.pipelines.catalogue import Catalogue
from linksel.study.settings.base import StudySettings

PAPER_MODELS = ["random-forest", "gradient-boosting", "xgboost", "mlp", "decision-tree", "svm", "logistic-regression"]
MAX_SEED = 2**32 - 2
_SHIPPED = {"equipment": preset_names("equipment"), "release": list(RELEASES)}


class Study(StudySettings):
    """`docs/studies.md` describes each key."""

    title: str = "Study"
    seed: int = Field(42, ge=0, le=MAX_SEED)
    features: list[str] = Field(["original", "pca", "kernel-pca"], min_length=1)
    models: list[str] = Field([*PAPER_MODELS, "majority"], min_length=1)
    metric: Literal["accuracy", "macro_f1", "balanced_accuracy"] = "accuracy"
    negligible: float = Field(0.01, ge=0, lt=1)
    stop_early: bool = False
    data: dict[str, Any]
    split: dict[str, Any] = {}
    spaces: dict[str, dict[str, Any]] = {}
    classifiers: dict[str, dict[str, Any]] = {}
    experiments: list[AnyExperiment] = Field([{"kind": "comparison"}], min_length=1, validate_default=True)
    published: list[Published] = []

    @property
    def parts(self) -> Catalogue:
        return Catalogue(self.spaces, self.classifiers)

    @model_validator(mode="after")
    def _names_are_distinct(self) -> Self:
        names = [experiment.key for experiment in self.experiments]
        if twice := [name for name in names if names.count(name) > 1]:
            raise ValueError(f"two experiments are named {twice[0]!r}; give one of them another name")
        if self.published and self.stop_early:
            raise ValueError("a study with published figures must make every fit, so it cannot stop early")
        if self.published and "reproduction" in names:
            raise ValueError("the name 'reproduction' is that of the published figures' section; choose another")
        return self


def load_study(
    study: PathLike | Mapping[str, Any], changes: Mapping[str, Any], model_settings: Mapping[str, Any] | None = None
) -> Study:
    """A preset, a TOML file or a mapping, with `changes` laid over it. Data of another kind replaces its own."""
    if isinstance(study, Mapping):
        settings, name = dict(study), "the study"
    else:
        settings, name = read_settings(study, "studies"), str(study)
        if study not in preset_names("studies"):
            settings = _anchored(settings, Path(study).parent)
    if "kind" in changes.get("data", {}):
        settings = {key: value for key, value in settings.items() if key not in ("data", "published")}
    loaded = validate(Study, merged(settings, changes), name)
    if model_settings:
        classifiers = merged(loaded.classifiers, _by_model(model_settings, loaded))
        loaded = loaded.model_copy(update={"classifiers": classifiers})
    used = [*loaded.features, *(name for experiment in loaded.experiments for name in experiment.named_spaces())]
    loaded.parts.check(loaded.spaces if "features" in changes else used)
    return loaded


def _by_model(settings: Mapping[str, Any], study: Study) -> dict[str, Any]:
    """Keys are `model.setting`, or a model with a mapping of settings; or a setting alone, if there is one model."""
    models = list(dict.fromkeys([*study.models, *(name for each in study.experiments for name in each.models or [])]))
    result: dict[str, Any] = {}
    for key, value in settings.items():
        model, _, setting = key.rpartition(".")
        if key in models and isinstance(value, Mapping):
            result = merged(result, {key: value})
        elif model in models or (not model and len(study.models) == 1):
            result = merged(result, {model or study.models[0]: {setting: value}})
        else:
            raise InputError(
                f"{key!r} in `model_settings` must start with one of the models that are compared, as in "
                f"{models[0]}.{setting}; they are {', '.join(models)}"
            )
    return result


def merged(settings: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """`settings` with `changes` laid over them, table by table."""
    result = dict(settings)
    for key, value in changes.items():
        are_tables = isinstance(value, Mapping) and isinstance(result.get(key), Mapping)
        result[key] = merged(result[key], value) if are_tables else value
    return result


def _anchored(value: Any, folder: Path, key: str = "") -> Any:
    """Paths in a study file start from that file's folder."""
    if isinstance(value, dict):
        return {name: _anchored(item, folder, name) for name, item in value.items()}
    if isinstance(value, list):
        return [_anchored(item, folder, key) for item in value]
    is_path = key == "file" or (key in _SHIPPED and value not in _SHIPPED[key])
    return str(folder / value) if is_path and isinstance(value, str) else value
