"""Whether one model is better than another, from their scores on the same folds."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats

from linksel._core import FloatArray, require_within
from linksel.errors import InputError

LEVEL = 0.05
_FINITE = np.finfo(float).max


class TestResult(NamedTuple):
    statistic: float
    pvalue: float


@dataclass(frozen=True)
class Comparison:
    """The first model against the second. Only the corrected figures bear on the verdict."""

    difference: float
    low: float
    high: float
    """The 95% interval of the difference."""
    corrected_p: float
    holm_p: float
    verdict: str
    """`better`, `worse`, `practically equal` or `undecided`."""
    paired_t_p: float
    wilcoxon_p: float
    cohens_d: float


def corrected_t_test(differences: ArrayLike, test_train_ratio: float) -> TestResult:
    """Two-sided resampled t test of Nadeau and Bengio (2003) on the score differences of each fold.

    Folds share training rows, so the variance of the mean is taken as `(1/n + test_train_ratio) s²`.
    A ratio of 0 gives the ordinary paired t test.

    Parameters
    ----------
    differences
        One model's score less the other's, in each fold.
    test_train_ratio
        A fold's test rows over its training rows; 0.25 for five folds.

    Returns
    -------
    TestResult
        The statistic and its p-value.

    References
    ----------
    Nadeau and Bengio, Machine Learning 52, 2003. doi:10.1023/A:1024068626366
    """
    values = _folds(differences)
    mean, error = float(values.mean()), _standard_error(values, test_train_ratio)
    if error == 0:
        return TestResult(0.0, 1.0) if mean == 0 else TestResult(float(np.copysign(np.inf, mean)), 0.0)
    return TestResult(mean / error, float(2 * stats.t.sf(abs(mean / error), len(values) - 1)))


def half_width(values: ArrayLike, test_train_ratio: float, confidence: float = 1 - LEVEL) -> float:
    """Half the width of the corrected interval around the mean of per-fold values.

    Parameters
    ----------
    values
        A score, or a difference of scores, in each fold.
    test_train_ratio
        A fold's test rows over its training rows; 0.25 for five folds.
    confidence
        The interval's coverage, as a fraction.

    Returns
    -------
    float
        The half width, in the unit of `values`.

    References
    ----------
    Nadeau and Bengio, Machine Learning 52, 2003. doi:10.1023/A:1024068626366
    """
    folds = _folds(values)
    return float(stats.t.isf((1 - confidence) / 2, len(folds) - 1)) * _standard_error(folds, test_train_ratio)


def holm(pvalues: ArrayLike) -> FloatArray:
    """P-values adjusted by Holm's step-down method for being tested together.

    Parameters
    ----------
    pvalues
        One for each test of the family.

    Returns
    -------
    numpy.ndarray
        The adjusted values, in the same order.

    References
    ----------
    Holm, Scandinavian Journal of Statistics 6(2), 1979.
    """
    raw = require_within(pvalues, 0, 1, "pvalues")
    order = np.argsort(raw)
    adjusted = np.empty_like(raw)
    adjusted[order] = np.minimum(np.maximum.accumulate(raw[order] * np.arange(len(raw), 0, -1)), 1)
    return adjusted


def compare(differences: Sequence[ArrayLike], test_train_ratio: float, negligible: float = 0.01) -> list[Comparison]:
    """Judge a family of comparisons, each given as per-fold differences in a score where more is better.

    Two models are practically equal when the 90% interval of their difference lies within `negligible` of zero
    (two one-sided tests at 5%). Otherwise one is better when the Holm-adjusted corrected p-value is under 0.05.

    Parameters
    ----------
    differences
        For each comparison, the first model's score less the second's in each fold.
    test_train_ratio
        A fold's test rows over its training rows; 0.25 for five folds.
    negligible
        The largest difference that is practically equal, in the unit of the score.

    Returns
    -------
    list of Comparison
        One for each comparison, in the same order.

    References
    ----------
    Nadeau and Bengio, Machine Learning 52, 2003. doi:10.1023/A:1024068626366

    Schuirmann, J. Pharmacokinet. Biopharm. 15(6), 1987, for the two one-sided tests.
    """
    family = [_folds(values) for values in differences]
    corrected = [corrected_t_test(values, test_train_ratio).pvalue for values in family]
    comparisons = []
    for values, corrected_p, holm_p in zip(family, corrected, holm(corrected), strict=True):
        mean, reach, spread = float(values.mean()), half_width(values, test_train_ratio), float(values.std(ddof=1))
        if abs(mean) + half_width(values, test_train_ratio, 1 - 2 * LEVEL) < negligible:
            verdict = "practically equal"
        else:
            verdict = "undecided" if holm_p >= LEVEL else "better" if mean > 0 else "worse"
        comparisons.append(
            Comparison(
                difference=mean,
                low=mean - reach,
                high=mean + reach,
                corrected_p=corrected_p,
                holm_p=float(holm_p),
                verdict=verdict,
                paired_t_p=corrected_t_test(values, 0).pvalue,
                wilcoxon_p=_wilcoxon_p(values),
                cohens_d=mean / spread if spread else np.nan,
            )
        )
    return comparisons


def _wilcoxon_p(differences: FloatArray) -> float:
    # Rounded so that equal differences tie. Scores nearly always tie, which rules out the exact distribution.
    rounded = differences.round(12)
    return float(stats.wilcoxon(rounded, method="asymptotic").pvalue) if rounded.any() else 1.0


def _folds(values: ArrayLike) -> FloatArray:
    array = require_within(values, -_FINITE, _FINITE, "a fold's value")
    if array.ndim != 1 or len(array) < 2:
        raise InputError("a comparison needs one value for each of at least two folds")
    return array


def _standard_error(values: FloatArray, test_train_ratio: float) -> float:
    ratio = float(require_within(test_train_ratio, 0, _FINITE, "test_train_ratio"))
    return float(np.sqrt((1 / len(values) + ratio) * values.var(ddof=1)))
