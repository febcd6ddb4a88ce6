"""Service levels: each a rate, and the share of the time for which it is required."""

import re
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np

from linksel.errors import InputError
from linksel.links.equipment import Equipment
from linksel.quantities import checked

MAX_LEVELS = 16
TARGET_PCT = 99.99

Levels: TypeAlias = list[tuple[float, float]]


def as_level(text: str) -> tuple[float, float]:
    """A rate and a target, from `RATE_MBPS:TARGET_PCT`."""
    if re.match(r"[1-9]\d{0,2}\.\d00:", text):
        raise InputError(f"`level` is {text!r}; write its rate in Mbit/s with no mark for thousands, or fewer decimals")
    try:
        rate_mbps, target_pct = map(float, text.removesuffix("%").split(":"))
    except ValueError as error:
        raise InputError(f"`level` is {text!r}; give RATE_MBPS:TARGET_PCT, such as 1000:99.99") from error
    return _checked(rate_mbps, target_pct)


def service_levels(
    equipment: Equipment, rate_mbps: float | None, target_pct: float | None, levels: Sequence[Any]
) -> Levels:
    """`levels` follow the rate and target if either is given, and otherwise replace them."""
    if len(levels) > MAX_LEVELS or any(np.shape(each) != (2,) for each in levels):
        raise InputError(f"`levels` must be up to {MAX_LEVELS} pairs of a rate and a target, such as (1000, 99.99)")
    first = (
        equipment.min_rate_mbps if rate_mbps is None else rate_mbps,
        TARGET_PCT if target_pct is None else target_pct,
    )
    given = levels if len(levels) and rate_mbps is None and target_pct is None else [first, *levels]
    return list(dict.fromkeys(_checked(*each) for each in given))


def _checked(rate_mbps: float, target_pct: float) -> tuple[float, float]:
    return float(checked(rate_mbps, "rate_mbps")), float(checked(target_pct, "target_pct"))
