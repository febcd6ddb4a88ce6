"""Results as plain text: strict JSON, and numbers as a person reads them."""

import json
import math
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from numbers import Integral, Real
from typing import Any

from linksel._core import YEAR_MIN

MOST_NINES_PCT = 99.9999


def strict_json(value: Any) -> str:
    """JSON in which a missing or infinite number is null."""
    return json.dumps(_plain(value), indent=2, allow_nan=False)


def _plain(value: Any) -> Any:
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if is_dataclass(value):
        return {field.name: _plain(getattr(value, field.name)) for field in fields(value)}
    if hasattr(value, "columns"):
        return _plain(value.to_dict("records"))
    if hasattr(value, "tolist"):
        return _plain(value.tolist())
    return value.isoformat().replace("+00:00", "Z") if hasattr(value, "isoformat") else str(value)


def format_cell(value: Any) -> str:
    """One value of any kind. A number gets four significant digits."""
    if value is None or (isinstance(value, Real) and math.isnan(value)):
        return "–"
    if type(value).__name__ == "bool":  # NumPy's too
        return "yes" if value else "no"
    if isinstance(value, Integral):
        return f"{int(value):,}" if abs(int(value)) >= 10_000 else str(value)
    if not isinstance(value, Real):
        return str(value)
    number = float(value)
    return f"{number:,.0f}" if 1000 <= abs(number) < 1e7 else f"{number:.4g}"


def format_availability(pct: float | None) -> str:
    """As many decimals as there are nines, so that 99.997 never reads as 100."""
    if pct is None or not 99 < pct < 100:
        return format_cell(pct)
    if pct > MOST_NINES_PCT:
        return f"> {MOST_NINES_PCT}"
    # Two digits of the shortfall are all that a model supports, and rounding up could turn a miss into the target.
    decimals = 1 - math.floor(math.log10(100 - pct) + 1e-9)
    return f"{math.floor(pct * 10**decimals + 1e-6) / 10**decimals:.{decimals}f}"


def percent_in_words(value: float | None) -> str:
    return format_availability(value).replace("> ", "over ") + "%"


def rate_in_words(bps: float | None) -> str:
    if bps and bps >= 999.5e6:
        return f"{bps / 1e9:,.{4 if bps >= 1e10 else 3}g} Gbit/s"
    return f"{(bps or 0) / 1e6:.3g} Mbit/s"


def time_in_words(minutes: float | None) -> str:
    minutes = minutes or 0
    if minutes >= 180:
        return f"{minutes / 60:.1f} hours" if minutes < 6000 else f"{minutes / 60:,.0f} hours"
    if minutes < 1:
        return f"{60 * minutes:.0f} seconds" if minutes >= 1.5 / 60 else "a second or less"
    return f"{round(minutes, int(minutes < 10)):g} minute{'s' if minutes >= 1.05 else ''}"


def span_in_words(hours: float) -> str:
    if hours >= 0.95 * YEAR_MIN / 60:
        years = f"{60 * hours / YEAR_MIN:,.1f}"
        return "1 year" if years == "1.0" else f"{years} years"
    return f"{hours / 24:.0f} days" if hours >= 72 else f"{hours:.3g} h"


def listed(items: list[str]) -> str:
    *first, last = items
    return f"{', '.join(first)} and {last}" if first else last


def caveats(synthetic: bool, assumed: Mapping[str, float]) -> str:
    """What a headline must say first."""
    text = "SYNTHETIC WEATHER, not a real site. " if synthetic else ""
    if assumed:
        values = listed([f"{column} = {value:g}" for column, value in assumed.items()])
        text += f"ASSUMING {values} where the record has none. "
    return text


def doubts_in_words(doubts: tuple[str, ...]) -> str:
    """What a headline must end with."""
    return f" Outages are likely to be understated: {listed(list(doubts))}." if doubts else ""
