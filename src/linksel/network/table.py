"""Reading and checking a table of hops."""

import re
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pandas as pd

from linksel._core import PathLike, preset_names
from linksel.errors import InputError
from linksel.links import Equipment, load_equipment
from linksel.quantities import QUANTITY
from linksel.site import geodesic
from linksel.tables import find_column, place, read_table, to_numbers

MAX_HOPS = 100_000
MAX_NAMED = 10
TEXT = ("hop", "equipment")
COORDINATES = {"lat_a": "latitude_deg", "lon_a": "longitude_deg", "lat_b": "latitude_deg", "lon_b": "longitude_deg"}
OPTIONAL = {
    "height_a_m": "height_m",
    "height_b_m": "height_m",
    "rate_mbps": "rate_mbps",
    "target_pct": "target_pct",
    "r001_mm_h": "r001_mm_h",
}
HOP_COLUMNS = (*TEXT, *COORDINATES, *OPTIONAL)
_ALIKE = {
    "r001_mm_h": r"r0\.?01|rain",
    "rate_mbps": r"(?<!rain.)rate|capacity|throughput|[mg]b(it)?(ps|/s)",
    "target_pct": r"target|availab|\bsla\b|%",
    "height_a_m": r"height|altitude",
}


def read_hops(
    hops: PathLike | pd.DataFrame, columns: Mapping[str, str]
) -> tuple[pd.DataFrame, dict[str, Equipment], list[Path], list[str]]:
    """The table under our names, with each hop's length and middle; its equipment; the files read; notes."""
    if isinstance(hops, pd.DataFrame):
        given, source, files = hops, "the table of hops", []
    else:
        given, source, files = (
            read_table(hops, text=[columns.get(name, name) for name in TEXT]),
            str(hops),
            [Path(hops)],
        )
    if not 1 <= len(given) <= MAX_HOPS:
        raise InputError(f"{source} has {len(given):,} hops; it must have from 1 to {MAX_HOPS:,}")
    if unknown := [name for name in columns if name not in HOP_COLUMNS]:
        raise InputError(f"`columns` maps {unknown[0]}; a table of hops has {', '.join(HOP_COLUMNS)}")
    found = {name: find_column(given, columns.get(name, name)) for name in HOP_COLUMNS}
    if absent := [
        columns.get(name, name) for name in dict.fromkeys([*TEXT, *COORDINATES, *columns]) if not found[name]
    ]:
        raise InputError(f"{source} has no column {', '.join(absent)}; its columns are {', '.join(map(str, given))}")
    notes = _unread_columns(given, found, source)
    if any(isinstance(each, Equipment) for each in given[found["equipment"]][:1]):
        raise InputError(f"{source}: equipment must be a preset's name or a file, as from `Equipment.to_toml`")
    table = pd.DataFrame({name: given[found[name]].astype("str").str.strip().fillna("") for name in TEXT})
    for name in (*COORDINATES, *OPTIONAL):
        column = given[found[name]] if found[name] else pd.Series(np.nan, given.index)
        if column.dtype == "str" and name == "target_pct":
            column = column.str.rstrip("% ")
        table[name] = to_numbers(column, source, given.attrs.get("decimal_marks", {}).get(found[name]))

    faults = _faults(table)
    ends = (table[name].where(faults == "", 0).to_numpy() for name in COORDINATES)
    table["distance_m"], table["latitude_deg"], table["longitude_deg"] = geodesic(*ends)
    for at in np.flatnonzero(~table["distance_m"].between(*QUANTITY["distance_m"][:2]) & (faults == "")):
        faults[at] = f"its ends are {table['distance_m'].iloc[at]:,.0f} m apart, and a hop is from 1 m to 100 km"
    equipment = {}
    for name in table["equipment"][faults == ""].unique():
        beside = files[0].parent / name if files and name not in preset_names("equipment") else None
        path = beside if beside and beside.is_file() else name
        try:
            equipment[name] = load_equipment(path)
            files.append(Path(path))
        except InputError as error:
            faults[(table["equipment"] == name) & (faults == "")] = str(error)
    if len(bad := np.flatnonzero(faults != "")):
        named = [f"{place(given.index, at)} (hop {table['hop'].iloc[at]!r}): {faults[at]}" for at in bad[:MAX_NAMED]]
        more = [f"and {len(bad) - MAX_NAMED:,} more rows"] if len(bad) > MAX_NAMED else []
        raise InputError("\n  ".join([f"{source} has rows that cannot be planned:", *named, *more]))
    return table.reset_index(drop=True), equipment, files, notes


def _faults(table: pd.DataFrame) -> np.ndarray:
    """Each row's first fault, or an empty text."""
    faults = np.full(len(table), "", object)
    for name, quantity in reversed((COORDINATES | OPTIONAL).items()):
        values, (low, high, _, _, hint, *_) = table[name].to_numpy(), QUANTITY[quantity]
        for at in np.flatnonzero((values < low) | (values > high)):
            faults[at] = f"{name} is {values[at]:.10g}; it must be from {low:.10g} to {high:.10g}. {hint}"
        if name in COORDINATES:
            faults[np.isnan(values)] = f"{name} is empty"
    faults[table["equipment"] == ""] = "equipment is empty"
    faults[table["hop"].duplicated()] = "an earlier hop has that name"
    faults[table["hop"] == ""] = "the hop has no name"
    return faults


def _unread_columns(given: pd.DataFrame, found: dict[str, str | None], source: str) -> list[str]:
    """A note on them. A misnamed rate or target is refused, since the hop would be judged against an easier one."""
    others = [str(column) for column in given if column not in found.values()]
    for name, pattern in _ALIKE.items():
        if not found[name] and (near := [column for column in others if re.search(pattern, column, re.IGNORECASE)]):
            raise InputError(f"{source} has a column {near[0]!r} but none named {name}; rename it, or remove it")
    return [f"These columns are not read: {', '.join(others[:20])}."] if others else []
