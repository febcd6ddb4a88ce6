"""Whether a table's inputs are distributed as they were in training. Each row may be in range while they are not."""

from collections.abc import Collection, Mapping, Sequence
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from linksel._core import FloatArray

FALSE_ALARMS = 0.05
"""At most this share of tables like the training data is called unlike it."""
SMALLEST_GAP = 0.4
"""In Cohen's h: a shift of half a standard deviation. Less is not worth a warning, however many rows prove it."""
FEWEST_ROWS = 10
SAMPLED_ROWS = 1000
ROUNDING = 1e-6
MAX_NAMED = 5


def independent_rows(rows: FloatArray, groups: NDArray) -> FloatArray:
    """How many independent rows each column is worth, where rows of one group may be alike (Kish's design effect)."""
    import pandas as pd

    ranks = pd.DataFrame(rows).rank()
    centred = (ranks - ranks.mean()).fillna(0)
    sums = centred.groupby(groups).sum()
    design_effect = (sums**2).sum() / (centred**2).sum() * len(sums) / max(len(sums) - 1, 1)
    return len(rows) / design_effect.fillna(1).clip(1, len(rows)).to_numpy()


class TrainingRows(NamedTuple):
    """What a model keeps of the rows that it was trained on."""

    inputs: Sequence[str]
    quantiles: FloatArray
    fills: Mapping[str, float]
    rows: int
    independent_rows: Sequence[float]


class Likeness:
    """Counts a table's rows under each training quantile, a piece at a time, from a sample of each piece."""

    def __init__(self, training: TrainingRows, unwatched: Collection[str]) -> None:
        self.training = training
        self.columns = [at for at, name in enumerate(training.inputs) if name not in unwatched]
        self.quantiles = training.quantiles
        self.rows = 0
        self.present = np.zeros((len(training.inputs), 1))
        self.below, self.up_to = np.zeros((2, *self.quantiles.shape))

    def add(self, rows: NDArray) -> None:
        if not (self.training.rows and len(rows)):
            return
        self.rows += len(rows)
        picked = np.random.default_rng(0).choice(len(rows), min(len(rows), SAMPLED_ROWS), replace=False)
        sample, weight, fills = rows[picked].astype(float), len(rows) / len(picked), self.training.fills
        slack = ROUNDING * np.abs(self.quantiles)  # so that a value which many rows share still ties as float32
        for at in self.columns:
            values = sample[:, at]
            values[np.isnan(values)] = fills.get(self.training.inputs[at], np.nan)  # as in the quantiles
            values = np.sort(values[np.isfinite(values)])
            self.present[at] += weight * len(values)
            self.below[at] += weight * values.searchsorted(self.quantiles[at] - slack[at], "left")
            self.up_to[at] += weight * values.searchsorted(self.quantiles[at] + slack[at], "right")

    def notes(self, source: object) -> list[str]:
        """The warning, if it is due."""
        if self.rows < FEWEST_ROWS or not (names := [self.training.inputs[at] for at in self._unlike()]):
            return []
        listed = ", ".join(names[:MAX_NAMED]) + ", ..." * (len(names) > MAX_NAMED)
        return [
            f"The rows of {source} are unlike the training data in {listed}. If they come from another site, gain or "
            "noise level, the model's scores and confidences do not hold: score it on labelled rows from there."
        ]

    def _unlike(self) -> NDArray:
        """The inputs whose share of rows under some quantile is further from training's than chance allows."""
        trained = np.array(self.training.independent_rows)[:, None]
        present = np.maximum(self.present, 1)
        # The table's rows are taken to come in groups, as the training rows did.
        tested = np.clip(present * trained / self.training.rows, 1, SAMPLED_ROWS * present / self.rows + 1)
        levels = np.linspace(0, 1, self.quantiles.shape[1])
        below, up_to = self.below / present, self.up_to / present
        expected = _angle(levels, trained)
        gaps = np.maximum(_angle(below, tested) - expected, expected - _angle(up_to, tested))
        errors = -NormalDist().inv_cdf(FALSE_ALARMS / (2 * gaps.size))
        allowed = np.maximum(errors * np.sqrt(1 / (trained + 0.5) + 1 / (tested + 0.5)), SMALLEST_GAP)
        # A few unlike sites cannot say what is usual, so no gap is beyond chance. What lies outside them all is new.
        is_new = (trained[:, 0] < FEWEST_ROWS) & (below[:, 0] + 1 - up_to[:, -1] > 0.5)
        return np.flatnonzero(((gaps > allowed).any(axis=1) | is_new) & (self.present[:, 0] >= FEWEST_ROWS))


def _angle(share: FloatArray, rows: FloatArray) -> FloatArray:
    """Anscombe's transform, whose variance is 1 / (rows + 1/2) whatever the share."""
    return 2 * np.arcsin(np.sqrt((share * rows + 3 / 8) / (rows + 3 / 4)))
