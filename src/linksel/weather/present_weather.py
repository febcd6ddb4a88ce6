"""What a station's present-weather report says is falling, in each of the codes in use.

Each function gives `precipitation_reported` and `snow_share`. Sleet and hail count as rain, since wet ice absorbs radio
waves as water does.
"""

from collections.abc import Callable, Iterable

import numpy as np
import pandas as pd

from linksel._core import FloatArray

# Wet, snow, and either of the two, in WMO code tables 4677 (an observer) and 4680 (an automatic station).
MANUAL = ([*range(50, 70), *range(80, 85), 89, 90, 91, 92, 96, 99], [*range(70, 80), 85, 86], [87, 88, 93, 94, 95, 97])
AUTOMATIC = (
    [43, 44, 47, 48, *range(50, 69), *range(81, 85), 89, 93, 96],
    [45, 46, *range(70, 79), 85, 86, 87],
    [40, 41, 42, 80, 92, 95],
)
Falling = tuple[np.ndarray, np.ndarray, np.ndarray]
"""For each report, whether it names something wet, snow, and precipitation that may be either."""


def as_values(reports: Iterable[Falling]) -> dict[str, FloatArray]:
    """From one or more groups of the same reports. A station that never names any precipitation may not observe it."""
    wet, snow, either = (np.any(flags, axis=0) for flags in zip(*reports, strict=True))
    if not (named := wet | snow | either).any():
        return {}
    return {"snow_share": np.select([wet, snow], [0.0, 1.0], np.nan), "precipitation_reported": named.astype(float)}


def in_wmo_code(code: FloatArray, table: tuple[list[int], ...]) -> Falling:
    return np.isin(code, table[0]), np.isin(code, table[1]), np.isin(code, table[2])


def in_code(table: tuple[list[int], ...], automatic_from: int | None = None) -> Callable[[pd.Series], Falling]:
    """A reader of cells that end in a code of this table, or in one of an automatic station plus `automatic_from`."""
    if automatic_from:
        table = tuple(
            [*own, *(code + automatic_from for code in other)] for own, other in zip(table, AUTOMATIC, strict=True)
        )
    wet, snow, either = (rf"(?:^|:)0*(?:{'|'.join(map(str, codes)) or 'none'})(?:[.,]0+)?$" for codes in table)
    return lambda cells: in_words(cells, wet, snow, either)


def in_words(text: pd.Series, wet: str, snow: str, either: str, elsewhere: str = "^$") -> Falling:
    """By a pattern for each kind, once whatever matches `elsewhere` is taken out."""
    codes, distinct = text.factorize()
    distinct = distinct.astype("str").str.upper().str.replace(elsewhere, " ", regex=True)
    found = [np.asarray(distinct.str.contains(pattern))[codes] for pattern in (wet, snow, either)]
    return found[0], found[1], found[2]


def in_metar_code(groups: pd.Series) -> Falling:
    """From groups such as -SN or +TSGR. Recent weather, blowing snow and weather nearby are not falling here now."""
    wet, snow, either = (
        rf"\b(?:SH|TS|FZ|RA|DZ|SN|SG|PL|IC|GS|GR|UP)*(?:{codes})(?:RA|DZ|SN|SG|PL|IC|GS|GR|UP|BR|FG)*\b"
        for codes in ("RA|DZ|GR|TSGS", "SN|SG|PL|IC|GS", "UP")
    )
    return in_words(groups, wet, snow, either, r"\b(?:RE|VC|BL|DR)\w+")
