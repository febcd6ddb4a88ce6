"""Outage probability, bit error rate and ergodic capacity, of one link or a hybrid."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from linksel._core import FloatArray, require_within
from linksel.errors import InputError
from linksel.fading.base import FadingLaw, for_each_element
from linksel.fading.combining import (
    NEPERS_PER_DB,
    WIDEST_DB,
    Branch,
    Combiner,
    Detection,
    SelectionCombining,
    one_snr_level,
    snr_level,
)
from linksel.fading.levels import Levels, stretched
from linksel.fading.modulations import error_rate_in_noise
from linksel.results import indexed_like

Channel = FadingLaw | Branch | Combiner
MAX_SAMPLES = 20_000_000
_POINTS_AT_ONCE = 256


def outage_probability(
    channel: Channel,
    snr_db: ArrayLike,
    threshold_db: ArrayLike = 0.0,
    *,
    detection: Detection | None = None,
    samples: int | None = None,
    seed: int = 0,
) -> Any:
    """The probability that the SNR is below a threshold.

    Parameters
    ----------
    channel
        A fading law, a `Branch`, or a hybrid such as `SelectionCombining`.
    snr_db
        The mean SNR. It may be an array.
    threshold_db
        The least SNR at which the link works.
    detection
        For a single law: the SNR follows the received power (`coherent`, the default) or its square (`direct`).
    samples, seed
        With `samples`, the result is a Monte Carlo estimate from that many fades, in place of the quadrature.

    Returns
    -------
    A probability for each `snr_db`.

    References
    ----------
    Simon and Alouini, Digital Communication over Fading Channels, 2nd ed., 2005.

    Examples
    --------
    >>> from linksel.fading import Nakagami
    >>> outage_probability(Nakagami(1), [10, 20], threshold_db=0).round(4)
    array([0.0952, 0.01  ])
    """
    hybrid, threshold = _as_combiner(channel, detection), snr_level(threshold_db, "threshold_db")
    chances = np.minimum(_metric(hybrid, snr_db, threshold, np.less, hybrid.cdf, samples, seed), 1)
    return indexed_like(chances, snr_db, threshold_db)


def bit_error_rate(
    channel: Channel,
    snr_db: ArrayLike,
    modulation: str = "bpsk",
    *,
    detection: Detection | None = None,
    samples: int | None = None,
    seed: int = 0,
) -> Any:
    """The mean bit error rate without coding, for a receiver that knows the channel.

    Parameters
    ----------
    channel, detection, samples, seed
        As for `outage_probability`.
    snr_db
        The mean SNR of a symbol, Es/N0. It may be an array.
    modulation
        One of `MODULATIONS`, with Gray coding. At a steady SNR γ, `ook` has Q(√γ) and `bpsk` has Q(√(2γ)).

    Returns
    -------
    An error rate for each `snr_db`.

    References
    ----------
    Simon and Alouini, Digital Communication over Fading Channels, 2nd ed., 2005.

    Examples
    --------
    >>> from linksel.fading import Nakagami
    >>> round(float(bit_error_rate(Nakagami(1), 10, "bpsk")), 5)
    0.02327
    """
    in_noise = error_rate_in_noise(modulation)
    hybrid = _as_combiner(channel, detection)
    return _mean(hybrid, snr_db, lambda level: in_noise(np.exp(np.minimum(level, 300))), samples, seed)


def ergodic_capacity(
    channel: Channel,
    snr_db: ArrayLike,
    *,
    gap_db: float = 0.0,
    detection: Detection | None = None,
    samples: int | None = None,
    seed: int = 0,
) -> Any:
    """The mean of Shannon's log2(1 + SNR), in bit/s/Hz.

    Parameters
    ----------
    channel, snr_db, detection, samples, seed
        As for `outage_probability`.
    gap_db
        A loss against Shannon's bound. The bound for intensity modulation, log2(1 + SNR e/2π), has 3.64 dB.

    Returns
    -------
    A capacity in bit/s/Hz for each `snr_db`.

    References
    ----------
    Simon and Alouini, Digital Communication over Fading Channels, 2nd ed., 2005.

    Examples
    --------
    >>> from linksel.fading import Nakagami
    >>> round(float(ergodic_capacity(Nakagami(1), 10)), 3)
    2.907
    """
    gap, hybrid = one_snr_level(gap_db, "gap_db"), _as_combiner(channel, detection)
    return _mean(hybrid, snr_db, lambda level: np.logaddexp(0, level - gap) / np.log(2), samples, seed)


def _as_combiner(channel: Channel, detection: Detection | None) -> Combiner:
    if not isinstance(channel, Branch | Combiner):
        return SelectionCombining(Branch(channel, detection=detection or "coherent"))
    if detection is not None:
        raise InputError("`detection` is for a single law; in a hybrid, give it to each Branch")
    return channel if isinstance(channel, Combiner) else SelectionCombining(channel)


def _mean(
    hybrid: Combiner, snr_db: ArrayLike, function: Callable[[FloatArray], FloatArray], samples: int | None, seed: int
) -> Any:
    def exact(links: Sequence[Levels], means: Sequence[FloatArray], _: FloatArray) -> FloatArray:
        return hybrid.average(links, means, function)

    values = _metric(hybrid, snr_db, np.zeros(()), lambda level, _: function(level), exact, samples, seed)
    return indexed_like(values, snr_db)


def _metric(
    hybrid: Combiner,
    snr_db: ArrayLike,
    threshold: FloatArray,
    of_sample: Callable[[FloatArray, FloatArray], np.ndarray],
    exact: Callable[[Sequence[Levels], Sequence[FloatArray], FloatArray], FloatArray],
    samples: int | None,
    seed: int,
) -> Any:
    branches, snr = hybrid.branches, require_within(snr_db, -np.inf, np.inf, "`snr_db`", missing_ok=True)
    count = None if samples is None else int(require_within(samples, 1, MAX_SAMPLES, "`samples`"))
    if count is not None:
        require_within(seed, 0, np.inf, "`seed`")
    offsets = [snr_level(branch.offset_db, "offset_db") for branch in branches]

    def at_points(laws: Sequence[FadingLaw], level: FloatArray, limit: FloatArray, *shifts: FloatArray) -> FloatArray:
        means = [(level + shift)[:, None] for shift in shifts]
        pairs = [(law, branch.exponent) for law, branch in zip(laws, branches, strict=True)]
        if count is None:
            return exact([_snr_levels(*pair) for pair in pairs], means, limit[:, None])[:, 0]
        rng = np.random.default_rng(seed)
        with np.errstate(divide="ignore"):
            drawn = np.array([power * np.log(law.rvs(count, rng)) - _excess(law, power) for law, power in pairs])
        points = zip(np.stack(means, axis=1), limit, strict=True)
        return np.array([of_sample(hybrid.in_use(drawn + mean), at).mean() for mean, at in points])

    arrays = [NEPERS_PER_DB * np.fmax(np.fmin(snr, WIDEST_DB), -WIDEST_DB), threshold, *offsets]
    values = for_each_element([branch.law for branch in branches], arrays, at_points, _POINTS_AT_ONCE)
    return np.where(np.isnan(snr), np.nan, values)[()]


def _excess(law: FadingLaw, exponent: int) -> float:
    """The level of the mean SNR over the SNR at the mean power."""
    return float(law.log_moment(float(exponent))) if exponent != 1 else 0.0


@lru_cache(maxsize=32)
def _snr_levels(law: FadingLaw, exponent: int) -> Levels:
    return law.levels if exponent == 1 else stretched(law.levels, exponent, -_excess(law, exponent))
