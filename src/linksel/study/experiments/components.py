"""The variance that each component explains, and how the classes lie along the components that are kept."""

from typing import Literal

import numpy as np
import pandas as pd
from pydantic import Field

from linksel._core import FloatArray
from linksel.errors import InputError
from linksel.study.conclusions.findings import Exhibit, Finding, Lines, TableExhibit
from linksel.study.data.dataset import Dataset
from linksel.study.execution.cache import FitCache
from linksel.study.execution.trials import ScoredTrial, Trial
from linksel.study.experiments.base import Experiment
from linksel.study.experiments.setup import Setup
from linksel.study.pipelines.fitting import fit_transformer, one_thread

MAX_BINS = 80
DRAWN_COMPONENTS = 3


class Components(Experiment):
    heading = "Components"
    one_pipeline = True
    kind: Literal["components"]
    features: list[str] | None = Field(["kernel-pca"], min_length=1)

    def trials(self, setup: Setup) -> list[Trial]:
        if setup.parts.space(setup.features[0]).reducer not in ("pca", "kernel-pca"):
            raise InputError("a components experiment needs a feature space that ends in pca or kernel-pca")
        return []

    def finding(self, setup: Setup, scored: list[ScoredTrial], store: FitCache) -> Finding:
        name, data = setup.features[0], setup.data
        kept = setup.parts.space(name).components
        trial = setup.trials(components=max(kept + 1, min(data.frame.shape[1], 10)))[0]
        with one_thread():
            transformer, Z, _ = fit_transformer(trial.recipe, trial.training())
        shares = transformer[-1].explained_variance_ratio_
        index = pd.RangeIndex(1, len(shares) + 1, name="component")
        variance = pd.DataFrame({"each": shares, "cumulative": shares.cumsum()}, index)
        kept = min(kept, len(shares))
        honest, inflated = shares[:kept].sum(), shares[:kept].sum() / shares[: kept + 1].sum()
        summary = f"On {data.description}, the {kept} components of {name} explain {honest:.1%} of the whole variance."
        if inflated > honest + 0.001:
            summary += f" A share of the components computed overstates that: of {kept + 1}, it is {inflated:.1%}."
        blocks: list[str | Exhibit] = [
            summary,
            Lines("variance", "The share of the whole variance in each component.", variance, "explained_variance"),
            TableExhibit("variance", "Explained variance.", variance.reset_index(), folded=True),
        ]
        for number, values in enumerate(Z.T[: min(kept, DRAWN_COMPONENTS)], start=1):
            densities = _densities(values, data).rename_axis(f"component {number}")
            blocks.append(Lines(f"density-{number}", f"Each class along component {number}.", densities, "density"))
        return Finding(blocks, {"kept/explained_variance": honest, "kept/share_of_computed": inflated})


def _densities(values: FloatArray, data: Dataset) -> pd.DataFrame:
    margin = 0.05 * np.ptp(values) + 1e-9
    edges = np.linspace(values.min() - margin, values.max() + margin, np.clip(len(values) // 10, 10, MAX_BINS) + 1)
    names = data.names()
    curves = {
        names[code]: np.histogram(values[data.codes == code], edges, density=True)[0] for code in np.unique(data.codes)
    }
    return pd.DataFrame(curves, (edges[1:] + edges[:-1]) / 2)
