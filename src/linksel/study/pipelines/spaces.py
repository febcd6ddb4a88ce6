"""Feature spaces: which columns a model sees, and what is done to them first."""

from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import Any, Literal

from pydantic import Field, PositiveFloat
from sklearn.base import BaseEstimator
from sklearn.decomposition import PCA
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler

from linksel.errors import InputError, import_extra
from linksel.reduction import MAX_COMPONENTS, KernelPCA, LassoSelector, VIFSelector
from linksel.study.data.dataset import Dataset
from linksel.study.execution.keys import digest
from linksel.study.pipelines.physics import physics_features
from linksel.study.settings.base import StudySettings

Kernel = Literal["rbf", "poly", "sigmoid", "cosine", "linear"]
MANIFOLD_ROWS = 3000
MAX_SEARCHED = 100


@dataclass(frozen=True, eq=False)
class FeaturePipeline:
    """A feature space made concrete for one data set."""

    columns: tuple[str, ...]
    candidates: tuple[Pipeline, ...]
    """Unfitted transformers. Of several, one is chosen inside each training fold."""
    max_rows: int | None = None
    """The transformer is fitted on a sample of the training rows if there are more than this."""

    @cached_property
    def key(self) -> str:
        return digest(self.columns, self.candidates, self.max_rows)


class FeatureSpace(StudySettings):
    """The steps run in the order of these fields, with standard scaling after `physics`."""

    columns: list[str] | None = None
    without: list[str] = []
    physics: bool = False
    margins: bool = True
    lasso: bool = False
    l1_ratio: float = Field(default=1.0, gt=0, le=1)
    vif_threshold: float | None = Field(default=None, gt=1)
    reducer: Literal["pca", "kernel-pca", "isomap", "umap"] | None = None
    components: int = Field(default=6, ge=1, le=MAX_COMPONENTS)
    kernel: Kernel | list[Kernel] = "rbf"
    gamma: PositiveFloat | list[PositiveFloat] | Literal["1/features"] = [0.001, 0.01, 0.1, 1.0]
    transformer: BaseEstimator | None = None

    def idle_keys(self) -> set[str]:
        """The settings of steps that this space does not have."""
        is_used = {"margins": self.physics, "l1_ratio": self.lasso, "components": self.reducer is not None}
        is_used |= dict.fromkeys(["kernel", "gamma"], self.reducer == "kernel-pca")
        return {key for key, used in is_used.items() if not used}

    def recipe(self, data: Dataset) -> FeaturePipeline:
        dropped = data.columns(self.without)
        columns = [name for name in data.columns(self.columns or list(data.frame)) if name not in dropped]
        steps: list[tuple[str, Any]] = []
        if self.physics:
            columns, derived = physics_features(data, columns, self.margins)
            steps.append(("physics", derived))
        if not columns:
            raise InputError("a feature space is left with no columns")
        if (encoder := data.encoder(columns)) is not None:
            steps.insert(0, ("encoding", encoder))
        steps.append(("scaling", StandardScaler()))
        if self.lasso:
            steps.append(("lasso", LassoSelector(l1_ratio=self.l1_ratio)))
        if self.vif_threshold:
            steps.append(("vif", VIFSelector(threshold=self.vif_threshold)))
        if self.transformer is not None:
            if not all(hasattr(self.transformer, method) for method in ("fit_transform", "transform")):
                raise InputError(f"{type(self.transformer).__name__} is no scikit-learn transformer")
            steps.append(("transformer", self.transformer))
        candidates = [Pipeline([*steps, (str(self.reducer), reducer)]) for reducer in self._reducers()]
        max_rows = MANIFOLD_ROWS if self.reducer in ("isomap", "umap") else None
        return FeaturePipeline(tuple(columns), tuple(candidates or [Pipeline(steps)]), max_rows)

    def _reducers(self) -> list[BaseEstimator]:
        match self.reducer:
            case "pca":
                return [PCA(self.components, svd_solver="covariance_eigh")]
            case "kernel-pca":
                gammas = [None] if self.gamma == "1/features" else _listed(self.gamma)
                return [
                    KernelPCA(self.components, kernel=kernel, gamma=gamma)
                    for kernel, gamma in product(_listed(self.kernel), gammas)
                    if kernel not in ("cosine", "linear") or gamma == gammas[0]  # these have no gamma
                ]
            case "isomap":
                from sklearn.manifold import Isomap

                return [Isomap(n_neighbors=15, n_components=self.components, eigen_solver="dense")]
            case "umap":
                return [import_extra("umap", "umap").UMAP(n_components=self.components, n_jobs=1)]
        return []


def _listed(value: Any) -> list[Any]:
    values = value if isinstance(value, list) else [value]
    if not 1 <= len(values) <= MAX_SEARCHED:
        raise InputError(f"a list of kernels or gammas to search must have from 1 to {MAX_SEARCHED} values")
    return values


SPACES = {
    "original": FeatureSpace(),
    "environment": FeatureSpace(columns=["environment"]),
    "physics": FeatureSpace(physics=True),
    "first-path": FeatureSpace(columns=["first-path"]),
    "first-path-share": FeatureSpace(columns=["first_path_share_db"]),
    "pca": FeatureSpace(reducer="pca"),
    "kernel-pca": FeatureSpace(reducer="kernel-pca"),
    "lasso-kernel-pca": FeatureSpace(lasso=True, reducer="kernel-pca", components=2),
    "lasso-vif-kernel-pca": FeatureSpace(lasso=True, vif_threshold=5, reducer="kernel-pca", components=2),
    "isomap": FeatureSpace(reducer="isomap"),
    "umap": FeatureSpace(reducer="umap"),
}
