"""Keeping stations apart: by their names, their coordinates, or failing those their weather."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import pandas as pd

from linksel._core import FloatArray
from linksel.errors import InputError
from linksel.tables import HOUR_US, LATE, evenness, name_key, place, stamp, usual_step
from linksel.weather.reports import Options, OtherStationError, Reports, Values
from linksel.weather.timeline import is_rising

# By how much two copies of one station's weather may differ through rounding or a change of unit, besides 5%.
ROUNDING = {
    "temperature_c": 0.3,
    "humidity_pct": 1.0,
    "pressure_hpa": 1.0,
    "visibility_km": 0.05,
    "wind_m_s": 0.3,
    "rain_mm_h": 0.05,
    "precipitation_mm": 0.05,
}
SMOOTH = ("temperature_c", "humidity_pct", "pressure_hpa")
ON_PURPOSE = "To take the rain from a gauge and the rest from a station nearby, give the gauge's file as `rain_from`."
SAME_PLACE_DEG = 0.06  # a station that is moved keeps within a few kilometres


def station_key(name: str) -> str:
    return name_key(name).lstrip("0")


def choose_station(stations: pd.Series, options: Options, source: object) -> tuple[str, np.ndarray]:
    """The station asked for, or the only one, and which rows are its own."""
    blank = np.asarray(stations.isna() | (stations == ""))
    if blank.any() and not blank.all():
        raise InputError(f"{source}, {place(stations.index, int(np.argmax(blank)))} names no station")
    names = [""] if blank.all() else sorted(stations.unique())
    listed = ", ".join(names[:40])
    if options.station is not None:
        names = [name for name in names if station_key(name) == station_key(options.station)]
        if not names:
            raise OtherStationError(f"{source} has no station {options.station!r}; it has {listed}")
    elif len(set(map(station_key, names))) > 1:
        raise InputError(f"{source} has {len(names)} stations ({listed}); choose one with `station`")
    return names[0], blank | np.any([np.asarray(stations == name) for name in names], axis=0)


def of_one_station(files: list[Reports], station: str | None) -> list[Reports]:
    """The files of the station asked for, or all if they are of one. Some formats never name theirs."""
    names = sorted({station_key(file.station): file.station for file in files if file.station}.values())
    if station is not None:
        files = [file for file in files if station_key(file.station or station) == station_key(station)]
        if not files:
            raise InputError(f"no file is from the station {station!r}; they are from {', '.join(names[:40])}")
    elif len(names) > 1:
        listed = ", ".join(names[:40])
        raise InputError(f"the files are from several stations ({listed}); choose one with `station`. {ON_PURPOSE}")
    for coordinate in ("latitude_deg", "longitude_deg"):
        known = [getattr(file, coordinate) for file in files if getattr(file, coordinate) is not None]
        if known and np.ptp(known) > SAME_PLACE_DEG and not all(file.station for file in files):
            raise two_stations(listing(files), f"their {coordinate} runs from {min(known):g} to {max(known):g}")
    return files


def require_continuity(files: Sequence[Reports], notes: list[str]) -> None:
    """Files that share no time, and do not all name their place, are one station's only if each carries on the last.

    It must begin a step after the last one ends, and with the same air. Rain alone can show no such thing.
    """
    files = sorted((file for file in files if len(file.time)), key=lambda file: file.time.min())
    if len(files) < 2 or all(file.station or file.latitude_deg is not None for file in files):
        return
    joints, before = [], files[0]
    for file in files[1:]:
        joints += [(before, file)] * bool(file.time.min() > before.time.max())
        before = max(before, file, key=lambda each: each.time.max())
    # So high a quantile that one station's files are asked about once in a hundred times, however many they are.
    share = 1 - 0.003 / max(len(joints), 1)
    most = {name: _largest_step(files, name, share) for name in SMOOTH} if joints else {}
    for before, after in joints:
        last, first = before.time.argmax(), after.time.argmin()
        jumps = np.array(
            [
                abs(after.values[name][first] - before.values[name][last]) / most[name]
                for name in before.values.keys() & after.values.keys() & set(SMOOTH)
            ]
        )
        if after.time[first] - before.time[last] > LATE * usual_step(before.time):
            doubt = "there is a gap between them"
        elif np.isnan(jumps).all():
            doubt = "no temperature, humidity or pressure runs on from one to the other"
        elif np.nanmax(jumps) > 1:
            doubt = "the weather jumps from one to the other"
        else:
            continue
        raise InputError(
            f"{before.file} and {after.file} may be from two stations: they do not both name theirs, and {doubt}, at "
            f"{stamp(after.time[first])}. If all the files are from one station, give `one_station=True`."
        )
    if joints:
        notes.append("The files are taken as one station's, since each carries on where the last one ends.")


def _largest_step(files: Iterable[Reports], name: str, share: float) -> float:
    """The change from one row to the next that this share of the changes within the files keep to."""
    columns = (file.values[name][np.argsort(file.time, kind="stable")] for file in files if name in file.values)
    steps = np.abs(np.concatenate([np.zeros(1), *map(np.diff, columns)]))
    return float(np.nanquantile(steps, share)) + ROUNDING[name]


def differ(first: FloatArray, second: FloatArray, name: str) -> np.ndarray:
    share = 0 if name == "pressure_hpa" else 0.05
    return np.abs(first - second) > ROUNDING[name] + share * np.fmin(np.abs(first), np.abs(second))


def require_agreement(first: FloatArray, second: FloatArray, name: str, source: object, allowed: int = 2) -> None:
    """Two sets of values for the same times. Dry weather is alike everywhere, so it does not count."""
    if name in ROUNDING:
        telling = ~np.isnan(first + second) & ((first != 0) | (second != 0))
        if differ(first, second, name).sum() > max(0.2 * telling.sum(), allowed):
            raise two_stations(source, f"they disagree, giving different {name} for the same times")


def require_one_series(time: np.ndarray, values: Values, file_of_row: np.ndarray, source: object) -> None:
    """Rows of unnamed stations, in order of time. One log may be split over files in any way, but stays smooth."""
    steps, crossing = np.diff(time), np.diff(file_of_row) != 0
    shared = np.flatnonzero(crossing & (steps == 0))
    for name, column in values.items():
        require_agreement(column[shared], column[shared + 1], name, source, 0 if name == "precipitation_mm" else 2)
    turns = np.flatnonzero(crossing & (steps > 0))
    if len(turns) < max(5, 2 * (file_of_row.max() + 1)) or len(shared) > len(turns) / 2:
        return
    by_file = np.argsort(file_of_row, kind="stable")
    inside = np.diff(file_of_row[by_file]) == 0
    for name in sorted(values.keys() & ROUNDING.keys() - {"rain_mm_h", "precipitation_mm"}):
        across, within = np.diff(values[name])[turns], np.diff(values[name][by_file])[inside]
        across, within = (np.abs(jumps[~np.isnan(jumps)]) for jumps in (across, within))
        enough = min(len(across), len(within)) >= 5
        if enough and np.median(across) > (1.5 + 20 / len(across)) * np.median(within) + ROUNDING[name]:
            raise two_stations(source, f"their rows alternate, and {name} jumps to and fro between them")
    if evenness(np.diff(time[by_file])[inside]) > 0.9 and evenness(steps[turns]) < 0.65:
        raise two_stations(source, "their rows alternate, each file at its own minutes")


def require_one_place(time: np.ndarray, values: Values, labels: Mapping[str, pd.Series], source: object) -> None:
    """The rows of one table that names no station. Rows that take turns are nearer to the next but one or two."""
    rows = f"the rows of {source}"
    for name in labels.keys() & {"latitude_deg", "longitude_deg"}:
        known = pd.to_numeric(labels[name].cat.categories.str.replace(",", "."), errors="coerce").dropna()
        if 1 < len(known) < len(time) / 10 and np.ptp(known) > SAME_PLACE_DEG:  # more would be a moving station
            raise two_stations(rows, f"their {name} runs from {known.min():g} to {known.max():g}")
    order = np.argsort(time, kind="stable")[:10_000] if not is_rising(time) else np.arange(min(len(time), 10_000))
    steps = np.diff(time[order])
    if len(steps) < 48 or evenness(steps) > 0.9:
        return
    for name in sorted(values.keys() & set(SMOOTH)):
        column = pd.Series(values[name][order])
        jumps = [column.diff(lag).abs().mean() for lag in range(1, 6) if lag * np.median(steps) <= 2.1 * HOUR_US]
        if len(jumps) > 1 and jumps[0] > 2 * min(jumps[1:]) + ROUNDING[name]:
            raise two_stations(rows, f"{name} jumps to and fro from row to row")


def two_stations(source: object, evidence: str) -> InputError:
    return InputError(f"{source} look like two stations: {evidence}. Give one station's weather only. {ON_PURPOSE}")


def listing(files: Iterable[Reports]) -> str:
    names: Sequence[str] = sorted({file.file for file in files})
    return ", ".join(names[:3]) + (" and others" if len(names) > 3 else "")
