"""A link's level in clear air, from its log."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from linksel._core import DAY_S, FloatArray
from linksel._display import time_in_words
from linksel.errors import InputError

WINDOW_S, LEAST_WINDOW_ROWS = 3600, 5
STEADY_DB = {"radio": 2.0, "optical": 4.0}
"""The most that the level may scatter over an hour of clear air."""
LEAST_CLEAR_S, LEAST_STEADY_SHARE = 3600, 0.2
LEAST_DAYS_FOR_DRIFT = 3


class ClearAir(NamedTuple):
    is_clear: np.ndarray
    usual_db: float
    latest_db: float
    """Over the last 24 hours of clear air."""
    drift_db: float | None
    """From the first week, or the first third of a shorter log, to those hours."""
    baseline_db: FloatArray
    """For each row, from the days around it."""


def clear_air(
    name: str, kind: str, start_s: FloatArray, duration_s: FloatArray, level_db: FloatArray, is_dry: np.ndarray | None
) -> ClearAir:
    """Clear air is when the level is steady and, if the weather is known, when nothing falls and there is no fog."""
    rows = max(round(WINDOW_S / float(np.median(duration_s))), LEAST_WINDOW_ROWS)
    finite_db = pd.Series(np.where(np.isneginf(level_db), -300, level_db))
    scatter_db = finite_db.rolling(rows, center=True, min_periods=min(rows, len(level_db)) // 2 + 1).std().to_numpy()
    is_clear = (scatter_db < STEADY_DB[kind]) & np.isfinite(level_db)
    if is_dry is None:
        least_s, cause = max(LEAST_CLEAR_S, LEAST_STEADY_SHARE * duration_s.sum()), "its level is steady"
    else:
        least_s, cause = LEAST_CLEAR_S, "the weather is dry and clear and its level is steady"
        is_clear &= is_dry
    if (clear_s := duration_s[is_clear].sum()) < least_s:
        raise InputError(
            f"the log has no dry time to set the baseline of {name}: {cause} for "
            f"{time_in_words(clear_s / 60) if clear_s else 'no time'}, and {time_in_words(least_s / 60)} are needed. "
            "Give a longer log, with some dry weather in it."
        )
    by_day_db = pd.Series(level_db[is_clear]).groupby((start_s[is_clear] - start_s[0]) // DAY_S).median()
    stretch = max(min(len(by_day_db) // 3, 7), 1)
    is_latest = np.cumsum(duration_s[is_clear][::-1])[::-1] <= max(DAY_S, duration_s.max())
    first_db, latest_db = float(by_day_db.iloc[:stretch].median()), float(np.median(level_db[is_clear][is_latest]))
    # One day of steady drizzle or fog must not become the baseline that its own fade is measured from.
    smooth_db = by_day_db.rolling(3, center=True, min_periods=1).median()
    baseline_db = np.interp(start_s, start_s[0] + (by_day_db.index.to_numpy() + 0.5) * DAY_S, smooth_db)
    has_drift = len(by_day_db) >= LEAST_DAYS_FOR_DRIFT
    usual_db = float(np.median(level_db[is_clear]))
    return ClearAir(
        is_clear,
        usual_db,
        latest_db if has_drift else usual_db,
        latest_db - first_db if has_drift else None,
        baseline_db,
    )
