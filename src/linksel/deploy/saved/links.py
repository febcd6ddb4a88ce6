"""For a model that reads its links' SNRs: a label that is never a link which cannot be read while another works."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from linksel._core import FloatArray
from linksel.deploy.inference.guard import LARGEST, FillingGuard, Guard
from linksel.deploy.inference.step import IntArray, require

HEADROOM_DB = 20.0
"""An SNR this far above the best that is expected is still a reading."""


class LinkInput(NamedTuple):
    """An input that is a link's SNR."""

    input: int
    label: int
    """The link's place in the model's `outcomes`."""
    down_db: float
    """What the classifier is given in place of a reading that is missing or out of range."""
    works_db: float
    """The least SNR at which the link may stand in for one that cannot be read."""


def tie_to_labels(
    guard: Guard, numbers: Mapping[str, int], outcomes: Sequence[object], works_db: Mapping[str, float]
) -> tuple[Guard, tuple[LinkInput, ...]]:
    """The `LABEL_snr_db` inputs among `numbers`, if there are two or more, and the guard that suits them."""
    from linksel.tables import name_key

    places = {name_key(name): at for name, at in numbers.items()}
    links = []
    low, high = guard.low.copy(), guard.high.copy()
    for label, name in enumerate(map(str, outcomes)):
        if (at := places.pop(name_key(f"{name}_snr_db"), None)) is not None:
            down_db = float(np.float32(guard.quantiles[at, 0]))  # so that C in either precision has the same value
            low[at], high[at] = min(low[at], down_db), max(high[at], guard.quantiles[at, -1] + HEADROOM_DB)
            links.append(LinkInput(at, label, down_db, min(works_db.get(name, 0.0), LARGEST)))
    if len(links) < 2:
        return guard, ()
    ranges = low, high, guard.quantiles
    # A gap in an SNR is a link that is down, so it must not be filled with a usual value.
    if isinstance(guard, FillingGuard) and (kept := ~np.isin(guard.columns, [link.input for link in links])).any():
        guard = FillingGuard(*ranges, guard.columns[kept], guard.fills[kept])
    else:
        guard = Guard(*ranges)
    return guard, tuple(links)


def require_sound(links: Sequence[LinkInput], guard: Guard, outcomes: int) -> None:
    for places in ([link.input for link in links], [link.label for link in links]):
        require(len(set(places)) == len(places), "two links share an input or a label")
    for at, label, down_db, works_db in links:
        is_there = type(at) is type(label) is int and 0 <= at < len(guard.low) and 0 <= label < outcomes
        require(is_there, "a link names an input or a label that is not there")
        require(guard.low[at] <= down_db <= guard.high[at] and abs(works_db) <= LARGEST, "a link's SNR is out of range")
        require(not (isinstance(guard, FillingGuard) and at in guard.columns), "a link's SNR must not be filled")


def relabel(
    links: Sequence[LinkInput],
    guard: Guard,
    safe_index: int,
    rows: FloatArray,
    labels: IntArray,
    classify: Callable[[FloatArray], IntArray],
) -> None:
    """Change `labels` in the rows where some links can be read and others cannot.

    The classifier judges such a row with the unreadable links at their weakest. If its label, or the safe one, is one
    of those, the working link with the highest SNR is taken, or the safe label if none works.
    """
    inputs, own, down_db, works_db = map(np.array, zip(*links, strict=True))
    snr_db = rows[:, inputs].astype(np.float64)
    is_read = (snr_db >= guard.low[inputs]) & (snr_db <= guard.high[inputs])
    partly = np.flatnonzero(is_read.any(axis=1) & ~is_read.all(axis=1))
    filled, snr_db, is_read = rows[partly].astype(np.float64), snr_db[partly], is_read[partly]
    filled[:, inputs] = np.where(is_read, snr_db, down_db)
    chosen, works = classify(filled), is_read & (snr_db >= works_db)
    strongest = np.where(works.any(axis=1), own[np.where(works, snr_db, -np.inf).argmax(axis=1)], safe_index)
    labels[partly] = np.where(((chosen[:, None] == own) & ~is_read).any(axis=1), strongest, chosen)
