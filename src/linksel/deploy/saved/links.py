"""For a model that reads its links' SNRs: which input is which link, and the label that `link_states` permits."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from linksel._core import FloatArray
from linksel.deploy.inference.guard import LARGEST, FillingGuard, Guard
from linksel.deploy.inference.step import IntArray, require
from linksel.deploy.link_states import (
    DEAD,
    NO_LINK,
    UNMETERED,
    WORKING,
    Meters,
    no_readings,
    permitted_links,
    states_of_links,
)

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
    """The SNR under which the link is dead."""


def named_links(
    guard: Guard, numbers: Mapping[str, int], outcomes: Sequence[object], works_db: Mapping[str, float]
) -> tuple[LinkInput, ...]:
    """The `LABEL_snr_db` inputs among `numbers`. Unless it is given, a link works from 0 dB."""
    if not any("snr" in name.casefold() for name in numbers):  # so that other models load without pandas
        return ()
    from linksel.tables import name_key

    places = {name_key(name): at for name, at in numbers.items()}
    links = []
    for label, name in enumerate(map(str, outcomes)):
        if (at := places.pop(name_key(f"{name}_snr_db"), None)) is not None:
            down_db = float(np.float32(guard.quantiles[at, 0]))  # so that C in either precision has the same value
            links.append(LinkInput(at, label, down_db, min(works_db.get(name, 0.0), LARGEST)))
    return tuple(links)


def meters_of(links: Sequence[LinkInput], guard: Guard, outcomes: Sequence[object]) -> Meters:
    inputs = [link.input for link in links]
    # The label `outage` names no link, so it is never a refuge.
    unmetered = np.array([DEAD if links and name == "outage" else UNMETERED for name in outcomes], np.int8)
    labels, works_db = (
        np.array([link.label for link in links], np.intp),
        np.array([link.works_db for link in links], float),
    )
    return Meters(labels, guard.low[inputs], guard.high[inputs], works_db, unmetered)


def tie_to_labels(
    guard: Guard, numbers: Mapping[str, int], outcomes: Sequence[object], works_db: Mapping[str, float]
) -> tuple[Guard, tuple[LinkInput, ...]]:
    """The named links, if there are two or more, and the guard that suits them."""
    if len(links := named_links(guard, numbers, outcomes, works_db)) < 2:
        return guard, ()
    low, high = guard.low.copy(), guard.high.copy()
    for at, _, down_db, _ in links:
        low[at], high[at] = min(low[at], down_db), max(high[at], guard.quantiles[at, -1] + HEADROOM_DB)
    ranges = low, high, guard.quantiles
    # A gap in an SNR is a link that is down, so it must not be filled with a usual value.
    if isinstance(guard, FillingGuard) and (kept := ~np.isin(guard.columns, [link.input for link in links])).any():
        guard = FillingGuard(*ranges, guard.columns[kept], guard.fills[kept])
    else:
        guard = Guard(*ranges)
    return guard, links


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
    meters: Meters,
    safe_index: int,
    rows: FloatArray,
    labels: IntArray,
    classify: Callable[[FloatArray], IntArray] | None,
) -> IntArray:
    """Change each of `labels` that is a dead link. Gives the input of the link that was refused, or else -1.

    With `classify`, a row in which only some links can be read is first judged with the others at their weakest, and
    such a link is refused as well. The working link with the highest SNR is taken, or else an unknown one.
    """
    inputs, own, down_db, _ = map(np.array, zip(*links, strict=True))
    snr_db = rows[:, inputs].astype(np.float64)
    states, _ = states_of_links(meters, snr_db, np.zeros(len(rows)), no_readings(len(links)), 0, 0)
    is_refused = states[:, own] == DEAD
    is_read = (snr_db >= meters.low_db) & (snr_db <= meters.high_db)
    if classify and len(partly := np.flatnonzero(is_read.any(axis=1) & ~is_read.all(axis=1))):
        filled = rows[partly].astype(np.float64)
        filled[:, inputs] = np.where(is_read[partly], snr_db[partly], down_db)
        labels[partly] = classify(filled)
        is_refused[partly] |= ~is_read[partly]
    is_refused &= labels[:, None] == own
    refused = np.full(len(rows), -1)
    if len(at := np.flatnonzero(is_refused.any(axis=1) & (states > DEAD).any(axis=1))):
        states, merits = states[at], np.zeros((len(at), states.shape[1]))
        merits[:, own] = snr_db[at]
        works = (states >= WORKING).any(axis=1)
        wanted = np.where(works, labels[at], safe_index).astype(np.intp)
        labels[at] = permitted_links(wanted, NO_LINK, states, merits, safe_index, False)
        refused[at] = inputs[is_refused[at].argmax(axis=1)]
    return refused
