"""The columns of a log: which link and quantity each holds, and whether its values can be that."""

import re
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from linksel._core import FloatArray
from linksel.errors import InputError
from linksel.quantities import impossible
from linksel.tables import TimeTable, is_code

_HEADING = re.compile(
    r"(?:(?P<link>.*?)[\s_]+)??(?:(?P<before>min|max|avg|mean)[\s_]+)?(?P<quantity>rsl|tsl|snr)"
    r"(?:[\s_]+(?P<between>min|max|avg|mean))?(?:[\s_]*[(\[]?(?P<unit>dbm|db)[)\]]?)?(?:[\s_]+(?P<after>min|max|avg|mean))?",
    re.IGNORECASE,
)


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


def level_columns(table: TimeTable, mapping: Mapping[str, str]) -> dict[Heading, str]:
    """The columns that are mapped or, if no level is, those that are named as ours."""
    found: dict[Heading, str] = {}
    for ours, theirs in mapping.items():
        if ours != "time":
            if not (heading := heading_of(ours)):
                raise InputError(
                    f"{ours!r} is not a log's column; those are LINK_rsl_dbm, LINK_tsl_dbm and LINK_snr_db"
                )
            found[heading] = table.required(theirs)
    for name in () if any(heading.quantity != "tsl" for heading in found) else table.units:
        if (heading := heading_of(name)) and found.setdefault(heading, name) != name:
            raise InputError(
                f"{table.source}: the columns {found[heading]!r} and {name!r} hold the same thing; remove one"
            )
    if not any(heading.quantity != "tsl" for heading in found):
        raise table.lacks("of levels, such as LINK_rsl_dbm or LINK_snr_db", '`columns["LINK_rsl_dbm"]`')
    for heading, name in found.items():
        table.unit_of(name, heading.quantity)
    return found


def as_levels(values: FloatArray, heading: Heading) -> FloatArray:
    """With NaN for a missing-value code, or a value that no modem gives. Minus infinity is a lost signal, and stays."""
    is_blank = is_code(values, heading.quantity) | (impossible(values, heading.quantity) & ~np.isneginf(values))
    return np.where(is_blank, np.nan, values)
