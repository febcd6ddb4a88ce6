"""Features from a table that has a row for each response, or a row for each tap or path."""

import re
from collections import defaultdict
from pathlib import Path

import numpy as np
import pandas as pd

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
    even_step,
    taps_last,
)
from linksel.channels.features import FIRST_PATH_S, first_path_features, path_features
from linksel.channels.profiles import LEAST_NOISY_TAPS
from linksel.channels.responses import response_features
from linksel.channels.simulation import MAX_SAMPLES
from linksel.channels.table_cells import find, named_numbers, numbers, read_response_table
from linksel.errors import InputError

ANGLES = {"aoa_deg": "asa_deg", "aod_deg": "asd_deg"}
ANGLES |= {"eoa_deg": "esa_deg", "zoa_deg": "esa_deg", "eod_deg": "esd_deg", "zod_deg": "esd_deg"}
_REAL, _IMAGINARY = ("real", "re", "i"), ("imag", "imaginary", "im", "q")
_NUMBERED = re.compile(r"(\D*)(\d+)(\D*)")


def table_features(path: Path, reading: Reading) -> pd.DataFrame:
    table = read_response_table(path)
    known = named_numbers(table, [*SPACINGS, *RATES, *SUBCARRIER_SPACINGS], path)
    if (amplitude := _tap_amplitudes(table, path, reading)) is not None:
        if reading.domain == "frequency" and amplitude.dtype.kind != "c" and (phase := find(table, ["phase_deg"])):
            amplitude = amplitude * np.exp(1j * np.radians(numbers(table, phase, path)))
        return _from_rows(table, amplitude, known, path, reading)
    data, others = _numbered_columns(table, path)
    has_delays = bool(find(others, [name for name in DELAYS if not name.startswith("time")]))
    has_delays = has_delays or any(np.ptp(values) > 0 for values in _frequencies(others, path, reading).values())
    axis = 0 if reading.tap_axis is None and has_delays else reading.tap_axis
    taps = taps_last(amplitudes(data, reading.values), axis, {})
    if axis in (0, -2) or data.shape[1] == 1:  # a column for each response
        known |= named_numbers(others, DELAYS, path) | _frequencies(others, path, reading)
        return response_features(*as_taps(taps, known, reading), reading)
    features = response_features(*as_taps(taps, known, reading), reading)
    kept = [name for name in others if name not in features and column_key(name) not in map(column_key, known)]
    return features.join(others[kept].reset_index(drop=True))


def _frequencies(table: pd.DataFrame, path: Path, reading: Reading) -> dict[str, np.ndarray]:
    if reading.domain != "frequency":
        return {}
    if unitless := find(table, ["frequency", "freq"]):
        raise InputError(f"the column {unitless!r} needs its unit in its name, as in frequency_hz or frequency_ghz")
    return named_numbers(table, FREQUENCIES, path)


def _from_rows(
    table: pd.DataFrame, amplitude: np.ndarray, known: dict[str, np.ndarray], path: Path, reading: Reading
) -> pd.DataFrame:
    """A row for each tap; or for each path, if there are angles or the delays are uneven."""
    delay_s = next((values * DELAYS[name] for name, values in named_numbers(table, DELAYS, path).items()), None)
    if delay_s is None and (unitless := find(table, ["delay", "tau"])):
        raise InputError(f"the column {unitless!r} needs its unit in its name: delay_s, delay_us or delay_ns")
    places = next(
        iter(named_numbers(table, ["tap", "index", "sample", "subcarrier"], path).values()), np.arange(len(table))
    )
    band = _frequencies(table, path, reading) or named_numbers(table, FREQUENCIES, path)
    band = {name: values for name, values in band.items() if delay_s is None and np.ptp(values) > 0}
    if reading.domain == "frequency" and delay_s is not None:
        raise InputError("the rows have delays, so they are no frequency response")
    order = (
        delay_s
        if delay_s is not None
        else next(iter(band.values()))
        if reading.domain == "frequency" and band
        else places
    )
    angles = {ANGLES[name]: values for name, values in named_numbers(table, ANGLES, path).items()}
    tags = {"record": find(table, ["record", "response", "snapshot"])} | {name: find(table, [name]) for name in TAGS}
    tags = {name: column for name, column in tags.items() if column}
    groups = _responses(table, list(tags.values()), order)
    is_used = amplitude != 0 if delay_s is not None else np.ones(len(table), bool)  # ray tracers pad with empty paths
    if not angles and any((np.diff(order[rows[is_used[rows]]]) == 0).any() for rows in groups):
        raise InputError("a delay or tap occurs twice; if there are several responses, number them in a column record")
    steps = np.array([even_step(order[rows]) for rows in groups], float)
    if delay_s is not None and (angles or np.isnan(steps).any()):
        if (
            not (angles or reading.noise_free)
            and max(len(np.unique(order[rows])) for rows in groups) >= LEAST_NOISY_TAPS
        ):
            raise InputError("the delays are uneven. Is a tap missing? If the rows are paths, give `noise_free`")
        features = _path_lists(groups, delay_s, amplitude, angles)
    elif angles or not np.ptp(steps) <= 0.01 * steps[0]:
        raise InputError("the rows are neither taps in equal steps, nor paths with a column delay_s or delay_ns")
    else:
        known = known if delay_s is None else known | {"delay_s": delay_s[groups[0]]}
        known = known | {name: values[groups[0]] for name, values in band.items()}
        if reading.domain == "frequency" and len(set(map(len, groups))) > 1:
            raise InputError("the frequency responses differ in their number of points")
        features = response_features(*as_taps(_padded(groups, amplitude), known, reading), reading)
    firsts = [rows[0] for rows in groups]
    return features.assign(**{name: table[column].to_numpy()[firsts] for name, column in tags.items()})


def _responses(table: pd.DataFrame, keys: list[str | None], order: np.ndarray) -> list[np.ndarray]:
    """The rows of each response, in order of delay."""
    codes = table.groupby(keys, sort=False, dropna=False).ngroup().to_numpy() if keys else np.zeros(len(table))
    rows = np.lexsort([order, codes])
    return np.split(rows, np.flatnonzero(np.diff(codes[rows])) + 1)


def _padded(groups: list[np.ndarray], values: np.ndarray) -> np.ndarray:
    shape = len(groups), max(map(len, groups))
    if shape[0] * shape[1] > MAX_SAMPLES:
        raise InputError(f"{shape[0]:,} responses of up to {shape[1]:,} taps are over the limit of {MAX_SAMPLES:,}")
    padded = np.zeros(shape, values.dtype)
    for response, rows in zip(padded, groups, strict=True):
        response[: len(rows)] = values[rows]
    return padded


def _path_lists(
    groups: list[np.ndarray], delay_s: np.ndarray, amplitude: np.ndarray, angles: dict[str, np.ndarray]
) -> pd.DataFrame:
    power = _padded(groups, np.abs(amplitude) ** 2)
    for index in np.flatnonzero(~power.any(axis=1) | ~np.isfinite(power).all(axis=1))[:1]:
        raise InputError(f"response {index} (counted from 0) is all zero, or has an infinite path")
    delay_s = _padded(groups, delay_s)
    delay_s -= np.where(power > 0, delay_s, np.inf).min(axis=1, keepdims=True)
    features = path_features(delay_s, power, {name: _padded(groups, angles[name]) for name in angles})
    features["path_loss_db"] = -10 * np.log10(power.sum(axis=1))
    return pd.DataFrame(features | first_path_features(delay_s, power, delay_s < FIRST_PATH_S))


def _tap_amplitudes(table: pd.DataFrame, path: Path, reading: Reading) -> np.ndarray | None:
    """Each row's amplitude, if the table has a row for each tap or path."""
    real, imaginary = find(table, _REAL), find(table, _IMAGINARY)
    if real and imaginary:
        return numbers(table, real, path) + 1j * numbers(table, imaginary, path)
    if column := find(table, ["amplitude", "magnitude"]):
        return amplitudes(numbers(table, column, path), reading.values or "amplitude")
    if column := find(table, ["cir", "h", "pdp"]):
        return amplitudes(numbers(table, column, path), reading.values)
    if column := find(table, ["power_db", "power_dbm", "amplitude_db", "magnitude_db"]):
        return amplitudes(numbers(table, column, path), "db")
    if column := find(table, ["power"]):
        return amplitudes(numbers(table, column, path), "db" if reading.values == "db" else "power")
    return None


def _numbered_columns(table: pd.DataFrame, path: Path) -> tuple[np.ndarray, pd.DataFrame]:
    """The numbered columns, such as `tap_0` or `re0` and `im0`, as (rows, taps); and the other columns."""
    families: dict[str, dict[int, str]] = defaultdict(dict)
    for column in table:
        if match := _NUMBERED.fullmatch(column_key(column)):
            families[match[1] + match[3]][int(match[2])] = column
    most = max(map(len, families.values()), default=0)
    largest = {name: family for name, family in families.items() if len(family) == most}
    parts = [largest[name] for name in (*_REAL, *_IMAGINARY) if name in largest] or list(largest.values())
    is_pair = len(parts) == 2 and bool(largest.keys() & _REAL) and bool(largest.keys() & _IMAGINARY)
    if len(largest) != 1 + is_pair or any(max(part) - min(part) >= most for part in parts):
        raise InputError(
            f"{path}: it is not clear which columns hold the taps. Number them (tap_0, tap_1, ... or re_0, im_0, ...), "
            "or give each tap a row, with the columns real and imag, amplitude, power or power_db"
        )
    real, *imaginary = (np.column_stack([numbers(table, part[n], path) for n in sorted(part)]) for part in parts)
    others = table.drop(columns=[column for part in parts for column in part.values()])
    return real + 1j * imaginary[0] if imaginary else real, others
