"""Classification scores, all from one confusion matrix so that every table shares one convention."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from linksel._core import FloatArray


def confusion_matrix(
    true: NDArray[Any], predicted: NDArray[Any], classes: int, weights: FloatArray | None = None
) -> FloatArray:
    """Count the rows of each true class that are given each predicted class.

    Parameters
    ----------
    true, predicted
        Each row's class, as a code from 0.
    classes
        The number of classes.
    weights
        What each row counts for, such as its duration; 1 by default.

    Returns
    -------
    numpy.ndarray
        The true classes down and the predicted ones across.
    """
    cells = true.astype(np.intp) * classes + predicted
    return np.bincount(cells, weights, classes * classes).reshape(classes, classes).astype(float)


def class_scores(confusion: FloatArray) -> dict[str, FloatArray]:
    """Precision, recall and F1 of each class; NaN where the class is never predicted, never true, or neither.

    Parameters
    ----------
    confusion
        A confusion matrix, with the true classes down and the predicted ones across.

    Returns
    -------
    dict
        An array of fractions for each score.
    """
    right, true, predicted = confusion.diagonal(), confusion.sum(axis=1), confusion.sum(axis=0)
    with np.errstate(invalid="ignore"):
        return {"precision": right / predicted, "recall": right / true, "f1": 2 * right / (true + predicted)}


def summary_scores(confusion: FloatArray) -> dict[str, float]:
    """Accuracy, macro-F1 and balanced accuracy.

    As in scikit-learn, macro-F1 averages over the classes that are true or predicted at least once, and balanced
    accuracy over those that are true at least once.

    Parameters
    ----------
    confusion
        A confusion matrix, with the true classes down and the predicted ones across.

    Returns
    -------
    dict
        A fraction for each score.
    """
    by_class = class_scores(confusion)
    return {
        "accuracy": float(confusion.trace() / confusion.sum()),
        "macro_f1": float(np.nanmean(by_class["f1"])),
        "balanced_accuracy": float(np.nanmean(by_class["recall"])),
    }
