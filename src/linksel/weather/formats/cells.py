"""A `Layout`'s columns as they are written, for a format with flags, codes or times of its own."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from linksel._core import FloatArray
from linksel.errors import InputError
from linksel.quantities import convert
from linksel.tables import Sheet, to_numbers
from linksel.weather.airports import zero_below_bound
from linksel.weather.fields import first_known

TRACE = "0.00001"  # stands for a trace until totals are rounded, so that it shows the gauge to be working


@dataclass(frozen=True)
class Cells:
    """One station's rows. A column that the file lacks reads as missing throughout."""

    sheet: Sheet
    header_row: int
    frame: pd.DataFrame
    units: Mapping[str, str]
    """What each heading has in brackets."""
    station: str | None
    missing: Sequence[str]
    noise: str

    def __contains__(self, name: str) -> bool:
        return name in self.frame

    def text(self, name: str) -> pd.Series:
        return self.frame[name] if name in self else pd.Series("", self.frame.index, "str", name)

    def number(self, name: str) -> FloatArray:
        return self._numbers(self.frame[name]) if name in self else np.full(len(self.frame), np.nan)

    def visibility(self, name: str, reports: pd.Series) -> FloatArray:
        """In the column's unit. A bound from above, in the cell (M0.25, <1/4) or in the METAR text, is 0."""
        text = self.text(name).str.replace(r"^[M<] ?[\d.,].*", "0", regex=True)
        return zero_below_bound(self._numbers(text), reports)

    def measure(self, name: str, quantity: str) -> FloatArray:
        """A column whose heading states its unit, in ours."""
        values = self.number(name)
        try:
            return values if np.isnan(values).all() else convert(values, quantity, self.units[name])
        except InputError as error:
            raise InputError(f"{self.sheet}, column {name!r}: {error}") from error

    def first(self, name: str) -> float | None:
        return first_known(self.number(name)) if name in self else None

    def _numbers(self, text: pd.Series) -> FloatArray:
        """In a format with `noise` among its numbers, T is a trace, which counts as nearly 0."""
        if self.noise:
            text = text.str.replace(self.noise, "", regex=True)
            if (trace := text.isin(["T", "t"])).any():
                text = text.mask(trace, TRACE.replace(".", ",") if text.str.contains(",").any() else TRACE)
        return to_numbers(text, self.sheet, self.sheet.decimal_mark, self.missing)
