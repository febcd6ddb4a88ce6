"""Features from files of impulse responses."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from linksel._core import PathLike, require_within, validate
from linksel.channels.array_files import ARRAY_SUFFIXES, read_arrays
from linksel.channels.conventions import (
    DELAYS,
    RATES,
    SPACINGS,
    TAGS,
    Reading,
    amplitudes,
    column_key,
    scalar,
    tap_spacing_s,
    taps_last,
)
from linksel.channels.path_loss import LIGHT_M_PER_NS
from linksel.channels.responses import response_features
from linksel.channels.table_files import table_features
from linksel.errors import InputError

POSITIONS = ("rx_positions_m", "tx_positions_m")
DESCRIBED = (*SPACINGS, *RATES, *DELAYS, *TAGS, *POSITIONS, "frequency_ghz", "tap_axis")
"""The variables that describe the responses."""


def read_features(paths: PathLike | Sequence[PathLike], **settings: Any) -> pd.DataFrame:
    """The channel features of every impulse response in NumPy, MATLAB or table files.

    Parameters
    ----------
    paths
        One file or several.
    **settings
        `tap_spacing_ns` (unless the file states it), `tap_axis`, `variable`, `gain_db`, those of `Window`, and
        `values`: `amplitude`, `power` or `db`, which real values that are never negative need.

    Returns
    -------
    pandas.DataFrame
        A row for each response, with its `file` and `record`.
    """
    reading = validate(Reading, settings, "the features")
    files = [Path(paths)] if isinstance(paths, str | Path) else [Path(path) for path in paths]
    if not files:
        raise InputError("give one or more files of impulse responses")
    tables = []
    for path in files:
        try:
            table = (_from_arrays if path.suffix.lower() in ARRAY_SUFFIXES else table_features)(path, reading)
        except InputError as error:
            raise InputError(str(error) if str(error).startswith(str(path)) else f"{path}: {error}") from error
        table["path_loss_db"] += reading.gain_db
        origin = {"file": str(path), "record": np.arange(len(table))}
        table = table.rename(columns={"file": "source_file"})
        tables.append(table.assign(**{name: value for name, value in origin.items() if name not in table}))
    table = pd.concat(tables, ignore_index=True)
    return table[list(dict.fromkeys(["file", "record", *table]))]


def _from_arrays(path: Path, reading: Reading) -> pd.DataFrame:
    arrays = read_arrays(path)
    known = {name: value for name in DESCRIBED if (value := _named(arrays, name)) is not None}
    data = arrays[_variable(arrays, reading.variable)]
    if data.dtype.kind not in "iufc" or not data.size:
        raise InputError(f"the responses must be numbers, and these are {data.size} values of {data.dtype}")
    ends = [_wavelengths(known, name) for name in POSITIONS]
    data = taps_last(amplitudes(data, reading.values), reading.tap_axis, known)
    if any(end is not None for end in ends):
        elements = [1 if end is None else len(end) for end in ends]
        wanted, sizes = [n for n in elements if n > 1], [n for n in data.shape[:-1] if n > 1]
        if wanted not in (sizes, sizes[1:]):
            raise InputError(f"the shape {data.shape} is not (responses, {elements[0]} rx, {elements[1]} tx, taps)")
        data = data.reshape(-1, *elements, data.shape[-1])
    table = response_features(data, tap_spacing_s(known, reading), reading, receiver=ends[0], sender=ends[1])
    for name in (name for name in TAGS if name in known):
        tag = known[name].ravel()
        if len(tag) not in (1, len(table)):
            raise InputError(f"{name} has {len(tag)} values for {len(table)} responses; is the tap axis right?")
        table[name] = np.resize(np.char.strip(tag) if tag.dtype.kind == "U" else tag, len(table))
    return table


def _named(arrays: Mapping[str, np.ndarray], name: str) -> np.ndarray | None:
    return next((value for key, value in arrays.items() if column_key(key.split(".")[-1]) == column_key(name)), None)


def _variable(arrays: Mapping[str, np.ndarray], chosen: str | None) -> str:
    described = {column_key(name) for name in DESCRIBED}
    keys = {name: column_key(name.split(".")[-1]) for name, value in arrays.items() if value.size > 1}
    names = [name for name, key in keys.items() if key not in described and arrays[name].dtype.kind != "U"]
    usual = [name for name in names if keys[name] in ("responses", "cir", "h")]
    found = [name for name in arrays if name == chosen] if chosen else usual or names
    if len(found) != 1:
        raise InputError(
            f"name the array that holds the responses with `variable`; the file has {', '.join(arrays) or 'no array'}"
        )
    return found[0]


def _wavelengths(known: Mapping[str, np.ndarray], name: str) -> np.ndarray | None:
    if name not in known:
        return None
    if "frequency_ghz" not in known:
        raise InputError(f"{name} needs frequency_ghz beside it")
    positions_m = np.atleast_2d(require_within(known[name], -1e7, 1e7, name))
    positions_m = positions_m.T if positions_m.shape[1] != 3 else positions_m
    return positions_m * scalar(known, "frequency_ghz", 0.01, 1000) / LIGHT_M_PER_NS
