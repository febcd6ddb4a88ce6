"""A table's cells as text, for the terminal, a notebook and a report."""

from typing import TYPE_CHECKING

import numpy as np

from linksel._display.words import format_cell

if TYPE_CHECKING:
    import pandas as pd

# Each of these has as many decimals as it has nines, since more would be digits that no model supports.
_AVAILABILITIES = (
    " availability (%)",
    "p.530 (%)",
    "record (%)",
    "at least (%)",
    "at most (%)",
    "predicted (%)",
    "worst month (%)",
)


def text_rows(frame: "pd.DataFrame") -> list[list[str]]:
    return [list(row) for row in zip(*(_texts(str(name), cells) for name, cells in frame.items()), strict=True)]


def _texts(name: str, cells: "pd.Series") -> list[str]:
    """A column's numbers get one number of decimals. No chance reads as 0, or as 100%, unless it is."""
    values = cells.to_numpy(float, na_value=np.nan) if cells.dtype.kind == "f" else np.array([])
    sizes = np.abs(values[np.isfinite(values) & (values != 0)])
    is_p, is_percent = name.endswith((" p", "_p")), name.endswith(("_pct", "%", "%)", "(points)"))
    if not np.isfinite(values).any() or f" {name.lower()}".endswith(_AVAILABILITIES):
        return [format_cell(cell, name) for cell in cells]
    is_extreme = len(sizes) and (not 1e-3 <= sizes.max() < 1e7 or sizes.min() < 1e-6 < 1 < sizes.max())
    if any(words in name for words in ("probability", "error rate")) or (is_extreme and not (is_p or is_percent)):
        return [f"{cell:.2e}" if np.isfinite(cell) and cell else format_cell(cell) for cell in values]
    decimals = 3 if is_p else _decimals(sizes, is_percent)
    return [_fixed(cell, decimals, name) for cell in values]


def _decimals(sizes: np.ndarray, is_percent: bool) -> int:
    """Enough for three digits of the largest value and, within reason, two of the smallest."""

    def for_digits(value: float, digits: int) -> int:
        return digits - 1 - int(np.floor(np.log10(value)))

    if is_percent:
        small = np.concatenate([sizes, 100 - sizes[sizes < 100]])
        return int(np.clip(for_digits(small.min(initial=1), 2), 2, 5))
    given = next((places for places in range(3) if (sizes.round(places) == sizes).all()), None)
    if given is not None:  # they were rounded to the digits that they deserve
        return given
    least = max(for_digits(sizes.max(), 3), 0)
    return int(np.clip(for_digits(sizes.min(), 2), least, least + (1 if sizes.max() <= 10 else 2)))


def _fixed(value: float, decimals: int, name: str) -> str:
    if not np.isfinite(value):
        return format_cell(value)
    step, rounded = 10.0**-decimals, round(value, decimals)
    if value > 0 and rounded == 0 and name.endswith((" p", "_p", "%", "%)", "_pct")):
        return f"<{step:.{decimals}f}"
    if value < 100 == rounded and name.endswith(("%", "%)", "_pct")):
        return f">{100 - step:.{decimals}f}"
    return f"{rounded + 0.0:,.{decimals}f}".replace("-", "−")
