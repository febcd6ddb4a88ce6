"""A short trace that stands for a long one."""

from dataclasses import replace

import numpy as np

from linksel._core import last_true
from linksel.traces.trace import Trace


def thinned(trace: Trace, size: int) -> Trace:
    """About `size` samples: all of each link's worst, and ever fewer of the milder ones, each standing for more time.

    The chance of keeping a sample is its time over the time that is worse, so that a rare outage and a common one are
    both kept to the same relative accuracy. The choice is systematic, and no seed enters it.
    """
    if len(trace) <= size:
        return trace
    worse_s = np.full(len(trace), np.inf)
    for snr_db in trace.snr_db.values():
        order = np.argsort(snr_db)
        worse_s[order] = np.minimum(worse_s[order], np.cumsum(trace.duration_s[order]))
    order = np.argsort(worse_s)
    need = trace.duration_s[order] / np.maximum(worse_s[order], 1e-9)
    scale = np.exp(last_true(lambda log: np.minimum(np.exp(log) * need, 1).sum() <= size, 0, 25, steps=10))
    chance = np.minimum(scale * need, 1)
    is_kept = np.diff(np.floor(np.cumsum(chance) + 0.5), prepend=0) > 0
    in_time = np.argsort(order[is_kept])
    kept = trace.take(order[is_kept][in_time])
    duration_s = kept.duration_s / chance[is_kept][in_time]
    return replace(kept, duration_s=duration_s * (trace.duration_s.sum() / duration_s.sum()))
