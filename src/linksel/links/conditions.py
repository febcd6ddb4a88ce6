"""Checking the weather that a budget is given."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from linksel._core import FloatArray
from linksel.errors import InputError
from linksel.links.equipment import Equipment
from linksel.quantities import CAUTIOUS_CONTRAST, DEFAULTED, SENSED, STANDARD_DAY, checked

_KNOWN = (*SENSED, "contrast")


def weather_arrays(weather: Any, given: Mapping[str, Any], equipment: Equipment) -> dict[str, FloatArray]:
    """Every quantity as a checked array: from `given`, else from the table `weather`, else from a standard day.

    A table must itself have each column that a link depends on, other than those with a default. A data frame has its
    gaps filled as in a plan.
    """
    if unknown := [name for name in given if name not in _KNOWN]:
        raise InputError(f"{unknown[0]} is not a weather quantity; choose from {', '.join(_KNOWN)}")
    values: dict[str, Any] = {name: value for name, value in given.items() if value is not None}
    if hasattr(weather, "columns"):
        from linksel.weather import fill_gaps  # a budget from keywords does not wait for pandas

        weather, _ = fill_gaps(weather, equipment.defaults, needs=())
    if weather is not None:
        values = {name: weather[name] for name in _KNOWN if name in weather} | values
        if absent := [name for name in equipment.needs if name not in values and name not in DEFAULTED]:
            raise InputError(f"the weather has no {', '.join(absent)}, which the links depend on")
    usual = {"cn2": equipment.cn2_day, "contrast": equipment.visibility_contrast or CAUTIOUS_CONTRAST}
    arrays = {name: checked(value, name) for name, value in (STANDARD_DAY | usual | values).items()}
    if 0 < np.fmax.reduce(arrays["humidity_pct"], axis=None, initial=0) <= 1:
        raise InputError("humidity_pct is never above 1, so it looks like a fraction. Give percent: 70, not 0.7.")
    return arrays
