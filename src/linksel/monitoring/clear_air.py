"""When a link is in clear air, from its log."""

import numpy as np
from scipy.ndimage import uniform_filter1d

from linksel._core import FloatArray
from linksel._display import time_in_words
from linksel.errors import InputError

WINDOW_S, LEAST_WINDOW_ROWS = 3600, 5
STEADY_DB = {"radio": 2.0, "optical": 4.0}
"""The most that the level may scatter over an hour of clear air."""
LEAST_CLEAR_S, LEAST_STEADY_SHARE = 3600, 0.2


def clear_rows(
    name: str, kind: str, duration_s: FloatArray, row_s: float, level_db: FloatArray, is_dry: np.ndarray | None
) -> np.ndarray:
    """Clear air is when the level is steady and, if the weather is known, when nothing falls and there is no fog."""
    rows, finite_db = max(round(WINDOW_S / row_s), LEAST_WINDOW_ROWS), np.maximum(level_db, -300)
    variance = uniform_filter1d(finite_db**2, rows) - uniform_filter1d(finite_db, rows) ** 2
    is_clear = (variance < STEADY_DB[kind] ** 2) & np.isfinite(level_db)
    if is_dry is None:
        least_s, cause = (
            max(LEAST_CLEAR_S, LEAST_STEADY_SHARE * duration_s[np.isfinite(level_db)].sum()),
            "its level is steady",
        )
    else:
        least_s, cause = LEAST_CLEAR_S, "the weather is dry and clear and its level is steady"
        is_clear &= is_dry
    if (clear_s := duration_s[is_clear].sum()) < least_s:
        raise InputError(
            f"the log has no dry time to set the baseline of {name}: {cause} for "
            f"{time_in_words(clear_s / 60) if clear_s else 'no time'}, and {time_in_words(least_s / 60)} are needed. "
            "Give a longer log, with some dry weather in it."
        )
    return is_clear


def medians(block: np.ndarray, values: FloatArray) -> tuple[np.ndarray, FloatArray]:
    """The first row of each block, whose numbers never fall, and the upper median of its finite values."""
    firsts = np.flatnonzero(np.concatenate([[True], block[1:] != block[:-1]]))
    if len(firsts) == len(values):
        return firsts, values
    order = np.argsort((block - block[0]) * 1000.0 + values, kind="stable")  # no two levels are 1,000 dB apart
    return firsts, values[order[(firsts + np.append(firsts[1:], len(values))) // 2]]
