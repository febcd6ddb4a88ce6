"""Two small numerical tools for searches that visit an array many times."""

from collections.abc import Callable
from typing import Any

import numpy as np


def last_true(holds: Callable[[Any], Any], low: Any, high: Any, steps: int) -> Any:
    """By bisection, the highest value at which `holds` is true, or `low`. Importing SciPy's solvers takes longer."""
    for _ in range(steps):
        middle = (low + high) / 2
        is_true = holds(middle)
        low, high = np.where(is_true, middle, low)[()], np.where(is_true, high, middle)[()]
    return low


def weighted_sum(weights: np.ndarray, values: Any) -> Any:
    """Their dot product along the last axis. BLAS would wake its threads, which on a busy machine is very slow."""
    total = np.einsum("...i,...i", weights, np.asarray(values, float))
    return total if np.ndim(total) else float(total)
