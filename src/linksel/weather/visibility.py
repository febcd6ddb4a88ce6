"""Visibility as stations report it: in steps, down to a lowest value, and at one of several thresholds of contrast."""

from typing import Literal, TypeAlias

import numpy as np
import pandas as pd

from linksel._core import FloatArray
from linksel.quantities import CAUTIOUS_CONTRAST, KM_PER_MILE

Method: TypeAlias = Literal["mor", "asos", "unknown"]

_MILE_STEPS_KM = KM_PER_MILE * np.array([0.25, 0.5, 0.75, 1, 1.25, 1.5, 1.75, 2, 2.5, 3, 4, 5, 6, 7, 8, 9, 10, 15])
FOGGY_KM = 2.0
ZERO_KM = 0.025
"""What the readers give for a report of zero."""
_HALF_STEPS_KM = np.diff(_MILE_STEPS_KM) / 2
_ASOS_FLOOR_KM = 0.41  # a quarter of a mile, however it was rounded
_SCALES = {
    # A report, and how far below and above it the truth may lie, in km. Other reports are interpolated.
    "asos": [
        (0, 0, 0),
        (_ASOS_FLOOR_KM, _ASOS_FLOOR_KM, 0),
        *zip(_MILE_STEPS_KM[1:-2], _HALF_STEPS_KM[:-2], _HALF_STEPS_KM[1:-1], strict=True),
        (10 * KM_PER_MILE, 0, 0),  # "at least"
    ],
    "mor": [(0, 0, 0), (0.1, 0.1, 0), (0.15, 0.05, 0.05), (5, 0.05, 0.05), (10, 0, 0)],  # WMO code table 4377
    "unknown": [(0, 0, 0), (0.1, 0.1, 0), (0.15, 0.05, 0), (5, 0.05, 0), (10, 0, 0)],  # never clearer than reported
}
METHOD_NOTES = {
    "mor": "Visibility is taken as the meteorological optical range, at 5% contrast.",
    "asos": "Visibility is taken as an ASOS station's: at 5.5% contrast by day, and by Allard's law at night.",
    "unknown": "How visibility was measured is not known, so it is taken at 2% contrast, which is cautious by day.",
}


def measuring_method(frame: pd.DataFrame) -> Method:
    """As the record states it. Otherwise, visibility in steps of statute miles is a North American airport's."""
    if stated := frame.attrs.get("visibility_method"):
        return stated
    values = pd.unique(frame["visibility_km"].to_numpy(float)) if "visibility_km" in frame else np.empty(0)
    within = values[(values > 0.39) & (values < 16.5)][:10_000]
    on_steps = (np.abs(within[:, None] / _MILE_STEPS_KM - 1) < 0.007).any(axis=1)
    return "asos" if on_steps.sum() >= 4 and on_steps.mean() > 0.6 else "unknown"


def contrast(visibility_km: FloatArray, method: Method, is_day: np.ndarray) -> FloatArray | float:
    """The share of light that is left at the reported range.

    References
    ----------
    Rasmussen and others, J. Appl. Meteor. 38, 1999.
    """
    if method != "asos":
        return 0.05 if method == "mor" else CAUTIOUS_CONTRAST
    return np.where(is_day, 0.055, np.clip(0.00336 * visibility_km / KM_PER_MILE, 1e-5, 0.055))


def step_ends_km(visibility_km: FloatArray, method: Method) -> tuple[FloatArray, FloatArray]:
    """The lowest and highest true visibility that each report stands for; NaN where it is missing.

    Both ends rise with the report and depend on no other row, so denser fog never helps. A report at the bottom of the
    scale, or below it, means "at most".
    """
    reported_km, below_km, above_km = np.transpose(_SCALES[method])
    return (
        visibility_km - np.interp(visibility_km, reported_km, below_km),
        visibility_km + np.interp(visibility_km, reported_km, above_km),
    )
