"""The columns of a log: which link and quantity each holds, and whether its values can be that."""

import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from linksel._core import FloatArray
from linksel.errors import InputError
from linksel.tables import DateOrder, find_column, join_times, name_key, parse_times, to_numbers

_HEADING = re.compile(
    r"(?:(?P<link>.*?)[\s_]+)??(?:(?P<before>min|max|avg|mean)[\s_]+)?(?P<quantity>rsl|tsl|snr)"
    r"(?:[\s_]+(?P<between>min|max|avg|mean))?(?:[\s_]*[(\[]?(?P<unit>dbm|db)[)\]]?)?(?:[\s_]+(?P<after>min|max|avg|mean))?",
    re.IGNORECASE,
)
TIME_NAMES = ("time", "timestamp", "datetime", "date time", "time_utc")
NO_LEVEL_DBM = -99.9
"""What several makers' modems write when they have no level."""
MOST_ABOVE_USUAL_DB = 30


class _Kind(NamedTuple):
    possible: tuple[float, float]
    usual: tuple[float, float]
    hint: str


KINDS = {
    "rsl": _Kind((-140, 25), (-110, 25), "Give the received level in dBm, such as -45; not mW, dBµV or tenths."),
    "tsl": _Kind((-40, 50), (-40, 50), "Give the transmit power in dBm, such as 18; not mW or tenths."),
    "snr": _Kind((-60, 150), (-15, 100), "Give the SNR in dB, such as 30; a level in dBm is named LINK_rsl_dbm."),
}


class Heading(NamedTuple):
    link: str
    """Empty if the log has one link and does not name it."""
    quantity: str
    extreme: str
    """`min` or `max` for a log of each interval's extremes, and otherwise empty."""


def heading_of(name: str) -> Heading | None:
    if not (match := _HEADING.fullmatch(name.strip())):
        return None
    extreme = (match["before"] or match["between"] or match["after"] or "").lower()
    return Heading(match["link"] or "", match["quantity"].lower(), extreme if extreme in ("min", "max") else "")


def times_of(
    frame: pd.DataFrame, mapping: Mapping[str, str], date_order: DateOrder | None, source: object
) -> pd.Series:
    """From the column of times, or from a date and a time of day."""
    if "time" in mapping:
        whole = find_column(frame, mapping["time"])
        names = [whole] if whole else [_required(frame, part, source) for part in mapping["time"].split("+")]
    else:
        names = list(filter(None, (find_column(frame, name) for name in TIME_NAMES)))[:1]
        if (date := find_column(frame, "date")) and (not names or name_key(names[0]) == "time"):
            has_date = names and (frame[names[0]].dtype.kind == "M" or len(str(frame[names[0]].iloc[0])) > 11)
            names = names if has_date else [date, *names]
    if not names:
        raise InputError(f'{source} has no column of times. Name it with `columns["time"]`. {_has(frame)}')
    return parse_times(join_times(frame[names], source), source, date_order)


def levels_of(
    frame: pd.DataFrame, mapping: Mapping[str, str], missing: Iterable[str], source: object
) -> dict[Heading, FloatArray]:
    """Each column of levels, with NaN for a blank, a missing-value code, or a value that no modem gives."""
    found: dict[Heading, str] = {}
    for ours, theirs in mapping.items():
        if ours != "time":
            if not (heading := heading_of(ours)):
                raise InputError(
                    f"{ours!r} is not a log's column; those are LINK_rsl_dbm, LINK_tsl_dbm and LINK_snr_db"
                )
            found[heading] = _required(frame, theirs, source)
    for name in () if any(heading.quantity != "tsl" for heading in found) else frame.columns:
        if (heading := heading_of(str(name))) and found.setdefault(heading, name) != name:
            raise InputError(f"{source}: the columns {found[heading]!r} and {name!r} hold the same thing; remove one")
    if not any(heading.quantity != "tsl" for heading in found):
        raise InputError(
            f"{source} has no column of levels, such as LINK_rsl_dbm or LINK_snr_db. {_has(frame)} "
            'Map one with `columns["LINK_rsl_dbm"]`.'
        )
    marks = frame.attrs.get("decimal_marks", {})
    numbers = {
        heading: to_numbers(frame[name], source, marks.get(name), list(missing)) for heading, name in found.items()
    }
    return {heading: _possible(values, heading.quantity, found[heading], source) for heading, values in numbers.items()}


def wrong_unit(finding: str, quantity: str) -> InputError:
    return InputError(f"{finding}, so it seems to be in another unit. {KINDS[quantity].hint}")


def _possible(values: FloatArray, quantity: str, name: str, source: object) -> FloatArray:
    (low, high), (least, most), _ = KINDS[quantity]
    is_code, is_lost = np.abs(values - NO_LEVEL_DBM) < 1e-4, np.isneginf(values)
    is_wrong = ((values < low) | (values > high)) & ~is_code & ~is_lost
    if quantity == "rsl" and len(levels := values[np.isfinite(values) & ~is_wrong & ~is_code & (values != 0)]):
        if levels.min() > 0 and np.median(levels) < 0.5:
            raise wrong_unit(f"{source}: {name} has values such as {levels[0]:g}", quantity)
        usual_dbm = np.quantile(levels, 0.9)
        is_code |= (values > usual_dbm + MOST_ABOVE_USUAL_DB) | ((values == 0) & (usual_dbm < -10))
    possible = np.where(is_wrong | is_code, np.nan, values)
    known = possible[np.isfinite(possible)]
    # A code is one value, however often it comes. Another unit gives many values, or nothing else.
    wrong = pd.unique(values[is_wrong])
    if (len(wrong) > 3 and is_wrong.sum() > 0.01 * len(values)) or (len(wrong) and not len(known)):
        raise wrong_unit(f"{source}: {name} has values such as {wrong[0]:g}", quantity)
    if len(known) and not least <= (usual := np.quantile(known, 0.9)) <= most:
        raise wrong_unit(f"{source}: {name} is about {usual:g}", quantity)
    return possible


def _required(frame: pd.DataFrame, name: str, source: object) -> str:
    if not (column := find_column(frame, name)):
        raise InputError(f"{source} has no column {name!r}. {_has(frame)}")
    return column


def _has(frame: pd.DataFrame) -> str:
    return f"Its columns are {', '.join(map(str, frame.columns[:40]))}."
