"""For many sets of links at once, a time down that the judge's own cannot be better than."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from linksel._core import FloatArray
from linksel.planning.judge import Judge
from linksel.traces import Names, Outages, TimeDown, Trace, thinned

CELLS_AT_ONCE = 100_000
RECORD_SAMPLES, RECORD_SLACK = 1500, 0.6
"""A record is thinned to this many samples, whose time down then counts only by this share."""
CHANCES = np.array([0.999, 0.75, 0.5, 0.25, 0.1, 0.03, 1e-2, 1e-3, 1e-4, 1e-5, 1e-6])
SHANNON_STEPS = 32


def least_high(judge: Judge, names: Names, sets: np.ndarray, rate_mbps: float) -> FloatArray:
    """A lower bound on the upper end of each set's interval. `sets` are rows of places in `names`, filled with -1."""
    is_radio = np.array([*(name in judge.radios(names) for name in names), False])
    radios, light = np.where(is_radio[sets], sets, -1), np.where(is_radio[sets], -1, sets)
    bases = judge.record, judge.climate
    record, climate = (basis and _bound(basis, basis is judge.record, names, rate_mbps) for basis in bases)
    high, kinds = np.ones(len(sets)), (radios.max(axis=1) >= 0) + 2 * (light.max(axis=1) >= 0)
    for rows in (kinds == kind for kind in np.unique(kinds)):
        # The judge combines its bases alike for all the sets with the same kinds of link, so one stands for them.
        like = tuple(names[at] for at in sets[rows][0] if at >= 0)
        parts = {judge.radios(like): (radios[rows], light[rows, :0]), like: (radios[rows], light[rows])}
        downs = [basis and {own: basis(*part) for own, part in parts.items() if own} for basis in (record, climate)]
        for split in range(2 if judge.equipment.combine == "sum" else 1):
            by_set = (each and {own: down[split] for own, down in each.items()}.get for each in downs)
            high[rows] = np.minimum(high[rows], judge.combined(like, judge.paths.distance_m, *by_set).high)
    return 0.999 * high  # the sums are in single precision


def _bound(basis: Any, is_record: bool, names: Names, rate_mbps: float) -> Callable[..., list[TimeDown]]:
    """From sets' radios and optical links to their time down. A sum's may be all weather's, or all multipath's."""
    trace = thinned(basis.sample, RECORD_SAMPLES) if is_record else basis.sample
    weights = (trace.duration_s / trace.duration_s.sum() * (RECORD_SLACK if is_record else 1)).astype(np.float32)
    is_sum, outages = trace.equipment.combine == "sum", [trace.outages()]
    if not is_sum and any(fades.log_multipath is not None for fades in trace.fades.values()):
        outages.append(trace.outages(with_multipath=False))
    shares = [(_of_sums if is_sum else _of_choices)(trace, each, names, rate_mbps, weights) for each in outages]

    def time_down(radios: np.ndarray, light: np.ndarray) -> list[TimeDown]:
        cuts = range(0, len(radios), step := max(CELLS_AT_ONCE // len(weights), 1))
        share, *calm = (
            np.concatenate([each(radios[at : at + step], light[at : at + step]) for at in cuts], dtype=float)
            for each in shares
        )
        splits = [0 * share, share] if is_sum else [np.maximum(share - calm[0], 0) if calm else 0 * share]
        return [TimeDown(share, multipath, share, share + (basis.unseen if is_record else 0)) for multipath in splits]

    return time_down


def _of_choices(trace: Trace, outages: Outages, names: Names, rate_mbps: float, weights: Any) -> Callable[..., Any]:
    """Links of one kind fade together, so the best of each kind counts. This is exact."""
    chances = np.array([*(outages.chance((name,), rate_mbps) for name in names), np.ones(len(trace))])
    chances = np.where(chances > 1e-15, chances, 0).astype(np.float32)
    best = partial(np.min, axis=0, initial=1)
    return lambda radios, light: (best(chances[radios.T]) * best(chances[light.T])) @ weights


def _of_sums(trace: Trace, outages: Outages, names: Names, rate_mbps: float, weights: Any) -> Callable[..., Any]:
    """With each of `CHANCES`, a link carries no more than some rate. If those do not add up, the set is down."""
    most_mbps = np.zeros((len(names) + 1, len(CHANCES), len(trace)), np.float32)
    for at, name in enumerate(names):
        link = trace.equipment.links[name]
        if link.rates:
            steps = [(mode.rate_mbps, mode.snr_db) for mode in link.modes(rate_mbps)]
        else:  # a link that holds one step carries less than the next
            rates_mbps = np.linspace(0, rate_mbps, SHANNON_STEPS + 1)
            steps = [*zip(rates_mbps[1:], map(link.required_snr_db, np.maximum(rates_mbps[:-1], 1e-6)), strict=True)]
        for step_mbps, snr_db in steps:
            most_mbps[at] = np.maximum(most_mbps[at], step_mbps * (outages.below(name, snr_db) < CHANCES[:, None]))
            if step_mbps >= rate_mbps:
                break
    # Each cell is one sample at one chance. Most cells are alike for every link, and are merged.
    cells, merged = np.unique(most_mbps.reshape(len(most_mbps), -1), axis=1, return_inverse=True)
    cells = np.ascontiguousarray(cells)
    one_kind, both_kinds = (
        np.bincount(merged.ravel(), np.outer(-np.diff(CHANCES**kinds, append=0), weights).ravel()).astype(np.float32)
        for kinds in (1, 2)
    )

    def share(radios: np.ndarray, light: np.ndarray) -> Any:
        is_mixed = radios.max() >= 0 and light.max(initial=-1) >= 0
        links = np.maximum(radios, light) if light.size else radios
        return (cells[links.T].sum(axis=0) < 0.9999 * rate_mbps) @ (both_kinds if is_mixed else one_kind)

    return share
