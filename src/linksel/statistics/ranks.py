"""Friedman ranks and the Nemenyi critical difference (Demšar, 2006)."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats

from linksel._core import FloatArray
from linksel.errors import InputError
from linksel.statistics.comparison import LEVEL


@dataclass(frozen=True)
class Ranking:
    mean_ranks: FloatArray
    """1 is best."""
    pvalue: float
    critical_difference: float


def friedman_ranks(scores: ArrayLike) -> Ranking:
    """Rank the candidates within each block.

    Parameters
    ----------
    scores
        A row for each block, such as a fold, and a column for each candidate. More is better.

    Returns
    -------
    Ranking
        The mean ranks, the p-value of Friedman's test and the critical difference.

    References
    ----------
    Demšar, Journal of Machine Learning Research 7, 2006.
    """
    table = np.asarray(scores, dtype=float)
    if table.ndim != 2 or min(table.shape) < 2:
        raise InputError("ranks need at least two candidates and two folds")
    blocks, candidates = table.shape
    ranks = stats.rankdata(-table.round(12), axis=1)
    centred = ranks - (candidates + 1) / 2
    spread = (centred**2).sum()  # this form of the statistic allows for ties, and for two candidates
    statistic = (candidates - 1) * (centred.sum(axis=0) ** 2).sum() / spread if spread else 0.0
    quantile = stats.studentized_range.isf(LEVEL, candidates, np.inf) / np.sqrt(2)
    return Ranking(
        ranks.mean(axis=0),
        float(stats.chi2.sf(statistic, candidates - 1)),
        float(quantile * np.sqrt(candidates * (candidates + 1) / (6 * blocks))),
    )
