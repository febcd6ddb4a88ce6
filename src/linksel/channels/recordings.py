"""Features from files of impulse responses."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from linksel._core import PathLike, require_within, validate
from linksel.channels.array_files import ARRAY_SUFFIXES, read_arrays
from linksel.channels.conventions import (
    DELAYS,
    FREQUENCIES,
    RATES,
    SPACINGS,
    SUBCARRIER_SPACINGS,
    TAGS,
    Reading,
    amplitudes,
    as_taps,
    column_key,
    scalar,
    taps_last,
)
from linksel.channels.decaranging import REPORTED, is_decaranging, read_decaranging
from linksel.channels.path_loss import LIGHT_M_PER_NS
from linksel.channels.profiles import Window
from linksel.channels.responses import response_features
from linksel.channels.sight import sights
from linksel.channels.table_files import table_features
from linksel.errors import InputError
from linksel.tables import find_column, iter_table

POSITIONS = ("rx_positions_m", "tx_positions_m")
CARRIED = (*TAGS, *REPORTED)
DESCRIBED = (*SPACINGS, *RATES, *DELAYS, *FREQUENCIES, *SUBCARRIER_SPACINGS, *CARRIED, *POSITIONS, "psc", "tap_axis")
"""The variables that describe the responses."""
SETTINGS_COLUMN = "feature_settings"
NOT_FEATURES = ("label", "sight", "source_file", SETTINGS_COLUMN, *REPORTED)
"""The columns that say where a response came from. A chip's own readings do not carry over to another site."""


def read_features(
    paths: PathLike | Sequence[PathLike], *, labels: PathLike | None = None, **settings: Any
) -> pd.DataFrame:
    """The channel features of every response in DecaRanging logs, or in NumPy, MATLAB or table files.

    Parameters
    ----------
    paths
        One file or several. A folder stands for the `.log` files in it.
    labels
        A table with a row for each file: its name, with or without the suffix, and its `label`.
    **settings
        `tap_spacing_ns` (unless the file states it), `tap_axis`, `variable`, `gain_db`, those of `Window`,
        `domain` (`time` or `frequency`), `taper`, and `values`: `amplitude`, `power` or `db`,
        which real values that are never negative need.

    Returns
    -------
    pandas.DataFrame
        A row for each response, with its `file` and `record`. Where the labels say so, `sight` is `LoS` or `NLoS`.
        Settings other than the defaults stand in `feature_settings`, from which `train` saves them.
    """
    reading = validate(Reading, settings, "the features")
    files = response_files(paths)
    label_of = None if labels is None else _file_labels(labels, files)
    tables = []
    for path in files:
        try:
            table = _file_features(path, reading)
        except InputError as error:
            raise InputError(str(error) if str(error).startswith(str(path)) else f"{path}: {error}") from error
        table["path_loss_db"] += reading.gain_db
        table["first_path_db"] -= reading.gain_db
        if label_of:
            table["label"] = label_of[path]
        origin = {"file": str(path), "record": np.arange(len(table))}
        table = table.rename(columns={"file": "source_file"})
        tables.append(table.assign(**{name: value for name, value in origin.items() if name not in table}))
    table = pd.concat(tables, ignore_index=True)
    column = find_column(table, "label") or find_column(table, "scenario")
    if column and "sight" not in table and (sight := sights(table[column].dropna().unique())):
        table["sight"] = table[column].map(sight)
    if stated := reading.model_dump(exclude_defaults=True):
        table[SETTINGS_COLUMN] = json.dumps(stated)
    return table[list(dict.fromkeys(["file", "record", *table]))]


def response_files(paths: PathLike | Sequence[PathLike]) -> list[Path]:
    """The files, with each folder's logs in its place."""
    files = []
    for path in map(Path, [paths] if isinstance(paths, str | Path) else paths):
        found = sorted(path.glob("[!.]*.[lL][oO][gG]")) if path.is_dir() else [path]
        if not found:
            raise InputError(f"the folder {path} has no .log file; name files of other kinds one by one")
        files += found
    if not files:
        raise InputError("give one or more files of impulse responses")
    return files


def stated_settings(table: pd.DataFrame, source: object) -> dict[str, Any]:
    """The settings with which `read_features` made a table."""
    texts = table[SETTINGS_COLUMN].fillna("{}").unique() if SETTINGS_COLUMN in table else ["{}"]
    try:
        first, *others = (Reading.model_validate_json(str(text)).model_dump(exclude_defaults=True) for text in texts)
    except ValueError as error:
        raise InputError(f"{source}: the column {SETTINGS_COLUMN} is not as `features` wrote it") from error
    if differing := [key for key in Window.model_fields if any(first.get(key) != each.get(key) for each in others)]:
        raise InputError(f"{source} has rows that were made with different `{differing[0]}`; make them all alike")
    # Files may differ in layout and gain, and then the next file must state its own.
    return {key: value for key, value in first.items() if all(each.get(key) == value for each in others)}


def _file_labels(source: PathLike, files: Sequence[Path]) -> dict[Path, str]:
    table = pd.concat(iter_table(source, as_written=True))
    if not (label := find_column(table, "label")) or table.shape[1] < 2:
        raise InputError(f"{source} needs a column of file names, and then one named label")
    names = table[find_column(table, "file") or table.columns.drop(label)[0]].astype("str").str.strip()
    found = {}
    for path in files:
        own = (
            table.loc[names.isin([str(path), path.name, path.stem]), label].dropna().astype("str").str.strip().unique()
        )
        if len(own) != 1:
            raise InputError(f"{source} has {len(own) or 'no'} labels for {path.name}; it must have one")
        found[path] = own[0]
    return found


def _file_features(path: Path, reading: Reading) -> pd.DataFrame:
    if path.suffix.lower() in ARRAY_SUFFIXES:
        arrays = read_arrays(path)
        return _from_arrays(arrays, _variable(arrays, reading.variable), reading)
    if not is_decaranging(path):
        return table_features(path, reading)
    if reading.domain == "frequency":
        raise InputError('a DecaRanging log holds taps, so it needs `domain="time"`')
    return _from_arrays(
        read_decaranging(path), "responses", reading.model_copy(update={"tap_axis": -1, "domain": "time"})
    )


def _from_arrays(arrays: Mapping[str, np.ndarray], variable: str, reading: Reading) -> pd.DataFrame:
    known = {name: value for name in DESCRIBED if (value := _named(arrays, name)) is not None}
    data = arrays[variable]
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
    table = response_features(*as_taps(data, known, reading), reading, receiver=ends[0], sender=ends[1])
    if "psc" in known:
        known.setdefault("preamble_count", known["psc"])
    for name in (name for name in CARRIED if name in known):
        tag = known[name].ravel()
        if len(tag) not in (1, len(table)):
            raise InputError(f"{name} has {len(tag)} values for {len(table)} responses; is the tap axis right?")
        table[name] = np.resize(np.char.strip(tag) if tag.dtype.kind == "U" else tag, len(table))
    if "preamble_count" in table:  # the radio sums that many symbols into each tap
        gain_db = 20 * np.log10(require_within(table["preamble_count"], 1, 1e6, "the preamble count (PSC)"))
        table["path_loss_db"] += gain_db
        table["first_path_db"] -= gain_db
    return table


def _named(arrays: Mapping[str, np.ndarray], name: str) -> np.ndarray | None:
    return next((value for key, value in arrays.items() if column_key(key.split(".")[-1]) == column_key(name)), None)


def _variable(arrays: Mapping[str, np.ndarray], chosen: str | None) -> str:
    described = {column_key(name) for name in DESCRIBED}
    keys = {name: column_key(name.split(".")[-1]) for name, value in arrays.items() if value.size > 1}
    names = [name for name, key in keys.items() if key not in described and arrays[name].dtype.kind != "U"]
    usual = [name for name in names if keys[name] in ("responses", "cir", "h", "taps", "csi", "s21")]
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
