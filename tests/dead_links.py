"""The rule that traffic never moves to a dead link, as a check on any schedule."""

import numpy as np


def hostile_snr_db(works_db, steps, seed=1):
    """Levels on both sides of each threshold, with lost polls in runs, wild values and links reported down."""
    rng, shape = np.random.default_rng(seed), (steps, len(works_db))
    margins_db = rng.normal(1, 8, (steps // 5, shape[1])).repeat(5, axis=0).clip(max=15)
    is_bad = rng.random(shape) < rng.choice([0.05, 0.3, 0.9], (steps // 20, shape[1])).repeat(20, axis=0)
    bad = rng.choice([np.nan, np.inf, -np.inf, 999, -999], shape, p=[0.6, 0.1, 0.1, 0.1, 0.1])
    snr_db = np.where(is_bad, bad, np.where(abs(margins_db) < 0.01, 1, margins_db) + works_db)
    return snr_db, (snr_db < works_db) & (snr_db != -999)


def assert_never_moves_to_a_dead_link(link, snr_db, is_dead, works_db):
    on_dead, has_moved = is_dead[np.arange(len(link)), link], np.diff(link, prepend=-1) != 0
    assert is_dead.any(axis=1).sum() > len(link) / 10
    assert not (on_dead & has_moved & ~is_dead.all(axis=1)).any()
    assert not (on_dead & ((snr_db >= works_db) & (snr_db < 999)).any(axis=1)).any()
