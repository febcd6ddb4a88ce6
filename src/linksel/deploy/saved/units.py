"""Telling a column of weather in another unit from one with a few bad readings.

A bad reading gets the safe label. Another unit must be refused, because its smaller values, such as fog in metres,
would pass for ordinary ones.
"""

import re
from collections.abc import Sequence

import numpy as np

from linksel._core import FloatArray
from linksel.errors import InputError
from linksel.quantities import PLAUSIBLE, QUANTITY

# A stuck sensor or a marker such as -9999 gives a few impossible values. Another unit gives many different ones.
WRONG_SHARE, WRONG_VALUES = 0.05, 10
MARKER = re.compile(r"-.*|9+\.?9*|32767|65535")
# Beside an impossible value, a median above these shows that the rest are metres or degrees Fahrenheit.
RARE_ABOVE = {"visibility_km": 45, "temperature_c": 42}
DRY_BELOW_PCT, SATURATED_PCT = 60, 95


def require_our_units(rows: FloatArray, inputs: Sequence[str], source: object) -> None:
    columns = dict(zip(inputs, rows.T, strict=True))
    humidity_pct = columns.get("humidity_pct", np.full(len(rows), np.nan))
    for name, values in columns.items():
        if name in QUANTITY and (example := _evidence(name, values, humidity_pct)) is not None:
            raise InputError(
                f"{source}: {name} seems to be in another unit, with values such as {example:g}. {QUANTITY[name].hint}"
            )


def _evidence(name: str, values: FloatArray, humidity_pct: FloatArray) -> float | None:
    """A value that shows another unit, if the column as a whole is in one."""
    low, high = QUANTITY[name][:2]
    usual_low, usual_high = PLAUSIBLE.get(name, (low, high))
    low, high = usual_low if name == "humidity_pct" else low, max(high, usual_high)  # below that, it is a fraction
    wrong, is_possible = values[(values < low) | (values > high)], (values >= low) & (values <= high)
    distinct, counts = np.unique(wrong, return_counts=True)
    if len(distinct) >= WRONG_VALUES and len(wrong) > WRONG_SHARE * len(values):
        return wrong[0]
    is_reading = np.array([np.isfinite(value) and not MARKER.fullmatch(f"{value:g}") for value in distinct], bool)
    if is_reading.sum() >= 2 and counts[is_reading].sum() > is_possible.sum():
        return distinct[is_reading][0]
    if name not in RARE_ABOVE or not is_possible.any():
        return None
    is_rare = values[is_possible] > RARE_ABOVE[name]
    if name == "visibility_km":  # dry air can be that clear, and saturated air never is
        is_rare &= ~(humidity_pct[is_possible] < DRY_BELOW_PCT)
        is_fog = (values[is_possible] > 50) & (humidity_pct[is_possible] >= SATURATED_PCT)
        if is_fog.sum() >= 2 and is_fog.mean() > 0.5:
            return values[is_possible][is_fog][0]
        is_reading |= distinct == 9999  # in metres, how airports report 10 km or more
    return distinct[is_reading][-1] if is_reading.any() and is_rare.mean() > 0.5 else None
