"""Why a link is down."""

from collections import Counter
from typing import Any

import numpy as np

from linksel._core import FloatArray, weighted_sum
from linksel.traces import Trace

_PRECIPITATION_AND_FOG = {"fog": ("fog",), "rain": ("rain", "wet"), "snow": ("snow",)}
_CLEAR_AIR = {"gas": ("gas",), "turbulence": ("turbulence",)}


def link_causes(trace: Trace, name: str, is_summed: bool) -> tuple[FloatArray, dict[str, FloatArray]]:
    """A link's margin and the causes of its outage. In a sum, a link fails by falling below its usual modulation."""
    margin_db = trace.margin_db(name)
    if is_summed:
        usual_db = np.quantile(trace.snr_db[name], 0.5, weights=trace.duration_s, method="inverted_cdf")
        modes = trace.equipment.links[name].modes(trace.equipment.min_rate_mbps)
        if held_db := [mode.snr_db for mode in modes if mode.snr_db <= usual_db]:
            margin_db = np.maximum(margin_db, trace.snr_db[name] - max(held_db))
    return margin_db, _cause_shares(trace, name, margin_db)


def _cause_shares(trace: Trace, name: str, margin_db: FloatArray) -> dict[str, FloatArray]:
    """For each sample, each cause's share of the time that the link is down there.

    With margin to spare, the cause is a fast fade, unless the weather had already taken more than was left. Otherwise
    it is the largest of fog, rain and snow if the link would work without them; else the larger of gas and turbulence
    if it would work without those too; else `distance`; or `rate` if the link cannot carry the rate at any distance.
    """
    losses_db = trace.losses_db.get(name, {})
    if not losses_db and name not in trace.fades and not trace.weather:
        return {"unknown": np.ones(len(trace))}
    shares: dict[str, Any] = {}
    wet_spread_db = trace.fades[name].wet_spread_db if name in trace.fades else 0
    is_open, restored_db = np.ones(len(trace), bool), margin_db
    for group in (_PRECIPITATION_AND_FOG, _CLEAR_AIR):
        losses = np.stack([sum(losses_db.get(term, 0 * trace.span_s) for term in terms) for terms in group.values()])
        restored_db = restored_db + losses.sum(axis=0)
        is_to_blame = is_open & (restored_db >= 0) & (margin_db < 0)
        if group is _PRECIPITATION_AND_FOG:
            is_to_blame |= (margin_db >= 0) & (np.maximum(losses.sum(axis=0), wet_spread_db) > margin_db)
        shares |= {cause: is_to_blame & (losses.argmax(axis=0) == at) for at, cause in enumerate(group)}
        is_open &= ~is_to_blame
    shares["rate"] = is_open & np.isneginf(margin_db)
    shares["distance"] = is_open & np.isfinite(margin_db) & (margin_db < 0)
    if name in trace.fades:
        fading = is_open & (margin_db >= 0)
        shares |= {cause: fading * share for cause, share in trace.fades[name].shares(margin_db).items()}
    return {cause: share for cause, share in shares.items() if share.any()}


def joint_causes(
    by_link: dict[str, tuple[FloatArray, dict[str, FloatArray]]], down_s: FloatArray, is_summed: bool
) -> tuple[dict[str, float], dict[str, str]]:
    """A joint outage's seconds by cause, and each link's main cause.

    The cause is that of the link that came closest to working; in a sum, that of the link that fell furthest.
    """
    margins_db = np.array([margin_db for margin_db, _ in by_link.values()])
    blamed = (
        np.where(np.isfinite(margins_db), margins_db, np.inf).argmin(axis=0) if is_summed else margins_db.argmax(axis=0)
    )
    by_cause: Counter[str] = Counter()
    main: dict[str, str] = {}
    for at, (name, (_, shares)) in enumerate(by_link.items()):
        by_cause.update({cause: weighted_sum(down_s * (blamed == at), share) for cause, share in shares.items()})
        own = Counter({cause: weighted_sum(down_s, share) for cause, share in shares.items()})
        if own.total():
            main[name] = own.most_common(1)[0][0]
    if is_summed and (rest_s := down_s.sum() - by_cause.total()) > 1e-6 * down_s.sum():
        by_cause["rate"] += rest_s  # the links' usual rates do not add up to it
    return {cause: seconds for cause, seconds in by_cause.most_common() if seconds}, main
