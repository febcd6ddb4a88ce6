"""A model's inputs from frames, arrays, mappings and vectors."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Any, TypeAlias
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray

from linksel._core import FloatArray, require_within
from linksel.deploy.inference.guard import LARGEST
from linksel.deploy.inference.step import require
from linksel.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

Categories: TypeAlias = Mapping[str, tuple[str, ...]]
UNIT_LETTERS = 4


def array_rows(inputs: Sequence[str], table: Any) -> NDArray:
    rows = _numbers(table, "the rows")
    if rows.shape[1:] != (len(inputs),):
        raise InputError(
            f"the rows have the shape {rows.shape}; give a data frame, or a 2-D array with the {len(inputs)} "
            f"columns {_listed(inputs)}"
        )
    return rows


def one_row(inputs: Sequence[str], defaults: Mapping[str, float], categories: Categories, row: Any) -> NDArray:
    """From a vector, or from anything with keys. None stands for a missing value."""
    if hasattr(row, "keys"):
        return np.array([_value(row, name, inputs, defaults, categories) for name in inputs])
    vector = _numbers(row, "the row")
    if vector.shape != (len(inputs),):
        raise InputError(f"the row has the shape {vector.shape}; give the {len(inputs)} values {_listed(inputs)}")
    return vector


def with_indexed_inputs(frame: Any, inputs: Sequence[str]) -> "pd.DataFrame":
    """A pandas frame, with any input that it holds in its index, as after `groupby`, made a column."""
    import pandas as pd

    require(isinstance(frame, pd.DataFrame), f"give a pandas data frame or an array, not a {type(frame).__name__}")
    levels = [name for name in frame.index.names if name and name not in frame and looks_like(name, tuple(inputs))]
    return frame.reset_index(levels) if levels else frame


def frame_rows(
    frame: "pd.DataFrame",
    inputs: Sequence[str],
    defaults: Mapping[str, float],
    categories: Categories,
    constants: Mapping[str, Any],
    source: object,
) -> FloatArray:
    """Each input from its column, else from `constants`, else from `defaults`."""
    from linksel.tables import find_column, flags_as_numbers, numeric_columns

    fills = {**defaults, **constants}
    for name, value in constants.items():
        require(name in inputs, f"{name} is not an input of this model; they are {_listed(inputs)}")
        require(find_column(frame, name) is None, f"{name} is given, but {source} has that column; leave one out")
        if name in categories:
            fills[name] = category_index(value, categories[name])
            require(fills[name] >= 0, f"{name} is {value!r}; the model knows {_listed(categories[name])}")
        else:
            require(require_within(value, -LARGEST, LARGEST, name).ndim == 0, f"{name} must be one number")
    found = {name: find_column(frame, name) for name in inputs}
    absent = [name for name in inputs if found[name] is None]
    numeric_columns(frame, [name for name in absent if name not in fills], source)  # names them all at once
    numeric = dict.fromkeys(found[name] for name in inputs if name not in absent and name not in categories)
    numbers = flags_as_numbers(frame[list(numeric)])
    columns = np.empty((len(inputs), len(frame)))
    for column, name in zip(columns, inputs, strict=True):
        if name in absent:
            column[:] = fills[name]
        elif name in categories:
            codes, cells = frame[found[name]].factorize()
            column[:] = np.array([*(category_index(cell, categories[name]) for cell in cells), np.nan])[codes]
        else:
            column[:] = numeric_columns(numbers, [name], source)[:, 0]
    return columns.T


def category_index(cell: Any, categories: tuple[str, ...]) -> float:
    """NaN for a gap, and for a category that training did not see."""
    if cell is None:
        return np.nan
    places, text = _places(categories), str(cell).strip()
    return places.get(text, places.get(_loosely(text), np.nan))


@lru_cache(maxsize=1024)
def _places(categories: tuple[str, ...]) -> dict[str, float]:
    """Each category as it is, and loosely where that could be no other."""
    loose = Counter(map(_loosely, categories))
    places = {_loosely(name): float(at) for at, name in enumerate(categories) if loose[_loosely(name)] == 1}
    return places | {name: float(at) for at, name in enumerate(categories)}


def _loosely(text: str) -> str:
    """A spreadsheet turns true into TRUE, and a column in which only 1 and 2 happen to occur arrives as 1.0 and 2.0."""
    return normalize("NFC", text).casefold().removesuffix(".0")


def series_as_frame(series: "pd.Series", inputs: Sequence[str], given: Collection[str]) -> "pd.DataFrame":
    """A Series is the column of the one input that nothing else gives."""
    wanted = [name for name in inputs if name not in given]
    if len(wanted) != 1 or any(name in series.index for name in inputs):
        raise InputError(f"give a data frame with the columns {_listed(wanted)}; for one row, call predict_one")
    return series.to_frame(wanted[0] if series.name is None else series.name)


def require_no_lookalike(keys: Iterable[Any], name: str, inputs: Sequence[str], source: object) -> None:
    """Before `name` takes its default: refuse a key that seems to hold it, which would otherwise be ignored."""
    for key in keys:
        if key not in inputs and looks_like(key, (name,)):
            raise InputError(f"{source} has {key!r} but no {name!r}; give it under that name and unit, or leave it out")


@lru_cache(maxsize=4096)
def looks_like(key: Any, names: tuple[str, ...]) -> bool:
    """Whether a key is one of these names in another spelling or unit, as `Distance (km)` is `distance_m`."""
    from linksel.tables import name_key

    spelling = re.sub(r"\W", "", name_key(key))
    return any(
        name_key(key) == name_key(name)
        or re.fullmatch(rf"{re.escape(name_key(name.partition('_')[0]))}[a-z]{{,{UNIT_LETTERS}}}", spelling)
        for name in names
    )


def _value(row: Any, name: str, inputs: Sequence[str], defaults: Mapping[str, float], categories: Categories) -> float:
    keys = [name] if name in row else _similar_keys(row, name)
    require(len(keys) < 2, f"the keys {keys} could each be {name!r}; leave one out")
    if not keys:
        require(name in defaults, f"the row has no {name!r}")
        require_no_lookalike(row.keys(), name, inputs, "the row")
        return defaults[name]
    if name in categories:
        return category_index(row[keys[0]], categories[name])
    value = _numbers(row[keys[0]], name)
    require(value.ndim == 0, f"{name} must be one number")
    return float(value)


def _similar_keys(row: Any, name: str) -> list[Any]:
    from linksel.tables import name_key

    return [key for key in row.keys() if name_key(key) == name_key(name)]  # noqa: SIM118, a Series iterates over values


def _numbers(values: Any, what: str) -> NDArray:
    try:
        if isinstance(values, np.ma.MaskedArray):
            return np.ma.filled(values.astype(np.float64), np.nan)
        array = np.asarray(values)
        if array.dtype.kind == "O":
            import pandas as pd

            return np.where(pd.isna(array), np.nan, array).astype(np.float64)
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"{what} must be numeric: {error}") from error
    require(array.dtype.kind in "biuf", f"{what} must be numeric, not {array.dtype.name}")
    return array


def _listed(inputs: Sequence[str]) -> str:
    return ", ".join(inputs[:40]) + ", ..." * (len(inputs) > 40)
