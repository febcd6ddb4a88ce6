"""A table's cells as text, for the terminal, a notebook and a report."""

from typing import TYPE_CHECKING, Literal, TypeAlias

import numpy as np

from linksel._display.words import format_availability, format_cell

if TYPE_CHECKING:
    import pandas as pd

Format: TypeAlias = Literal["number", "availability", "percent", "p-value", "probability"]
"""An availability is rounded down. A percentage or a p-value never reads as 0, or as 100%, unless it is.
A probability is in powers of ten."""


class Heading(str):
    """A column's heading, with the format of its cells. Under a plain string, cells are ordinary numbers."""

    cells: Format

    def __new__(cls, text: str, cells: Format = "number") -> "Heading":
        heading = super().__new__(cls, text)
        heading.cells = cells
        return heading


def column_texts(cells: "pd.Series", kind: Format) -> list[str]:
    """A column's numbers get one number of decimals."""
    values = cells.to_numpy(float, na_value=np.nan) if cells.dtype.kind == "f" else np.array([])
    if not np.isfinite(values).any():
        return list(map(format_cell, cells))
    if kind == "availability":
        return list(map(format_availability, values))
    sizes = np.abs(values[np.isfinite(values) & (values != 0)])
    is_extreme = len(sizes) and (not 1e-3 <= sizes.max() < 1e7 or sizes.min() < 1e-6 < 1 < sizes.max())
    if kind == "probability" or (is_extreme and kind == "number"):
        return [f"{cell:.2e}" if np.isfinite(cell) and cell else format_cell(cell) for cell in values]
    decimals = 3 if kind == "p-value" else _decimals(sizes, kind == "percent")
    return [_fixed(cell, decimals, kind) for cell in values]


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


def _fixed(value: float, decimals: int, kind: Format) -> str:
    if not np.isfinite(value):
        return format_cell(value)
    step, rounded = 10.0**-decimals, round(value, decimals)
    if value > 0 and rounded == 0 and kind != "number":
        return f"<{step:.{decimals}f}"
    if value < 100 == rounded and kind == "percent":
        return f">{100 - step:.{decimals}f}"
    return f"{rounded + 0.0:,.{decimals}f}".replace("-", "−")
