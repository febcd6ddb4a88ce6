"""Precision, recall and the confusion matrix."""

from typing import Literal

import numpy as np
import pandas as pd

from linksel.statistics import class_scores
from linksel.study.conclusions.findings import Exhibit, Finding, Heatmap, TableExhibit
from linksel.study.execution.cache import FitCache
from linksel.study.execution.trials import ScoredTrial
from linksel.study.experiments.base import Experiment
from linksel.study.experiments.setup import Setup


class Classes(Experiment):
    heading = "Class by class"
    may_stop_early = True
    kind: Literal["classes"]
    draw: int = 1
    """How many of the best pipelines get a figure. The tables hold them all."""

    def finding(self, setup: Setup, scored: list[ScoredTrial], store: FitCache) -> Finding:
        blocks: list[str | Exhibit] = []
        by_class, matrices = [], []
        for place, score in enumerate(setup.ranked(scored)):
            repeats = len(score.folds) / setup.split.folds
            confusion = score.confusions.sum(axis=0) / (repeats if setup.data.durations_s is None else 3600)
            seen = confusion.sum(axis=0) + confusion.sum(axis=1) > 0
            names = np.array(setup.data.names())[seen]
            matrix = pd.DataFrame(confusion[np.ix_(seen, seen)], names, names)
            pipeline = {"features": score.features, "model": score.model}
            by_class.append(pd.DataFrame({**pipeline, "class": names, **class_scores(matrix.to_numpy())}))
            matrices.append(pd.DataFrame({**pipeline, "true": names, **matrix.add_prefix("as ").to_dict("list")}))
            if place < self.draw:
                shares = (100 * matrix.div(matrix.sum(axis=1), axis=0)).rename_axis(
                    index="True class", columns="Predicted class"
                )
                blocks.append(Heatmap(score.name, f"Where {score.name} puts each class, in per cent.", shares))
                blocks.append(
                    TableExhibit(score.name, f"Scores of {score.name} for each class.", by_class[-1].iloc[:, 2:])
                )
        unit = "rows" if setup.data.durations_s is None else "hours"
        blocks.append(
            TableExhibit("all", "Scores for each class, for every pipeline.", pd.concat(by_class), folded=True)
        )
        confusion = pd.concat(matrices).fillna(0)
        predicted = confusion.select_dtypes("number").columns.tolist()
        blocks.append(TableExhibit("confusion", f"Every confusion matrix, in {unit}.", confusion, True, predicted))
        return Finding(blocks)
