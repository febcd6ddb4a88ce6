"""How a hybrid uses its links: selection, switching and maximal-ratio combining. The links fade independently."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from linksel._core import FloatArray, require_within
from linksel.errors import InputError
from linksel.fading.base import FadingLaw
from linksel.fading.levels import LevelFunction, Levels, quadrature, stretched, total

Detection = Literal["coherent", "direct"]
NEPERS_PER_DB = np.log(10) / 10
WIDEST_DB = 2000
"""An SNR beyond this, even an infinite one, is taken as this."""
# Error rates and capacity bend between these levels of SNR, however wide the fading is.
_BENDS = np.concatenate([[-30, -22, -16, -11, -7, -4, -2], np.arange(-1, 13.0, 0.75), [16, 22]])


def snr_level(snr_db: ArrayLike, name: str) -> FloatArray:
    if isinstance(snr_db, float) and abs(snr_db) <= WIDEST_DB:
        return np.asarray(NEPERS_PER_DB * snr_db)
    return NEPERS_PER_DB * require_within(snr_db, -np.inf, np.inf, f"`{name}`").clip(-WIDEST_DB, WIDEST_DB)


def one_snr_level(snr_db: float, name: str) -> float:
    if np.ndim(snr_db):
        raise InputError(f"`{name}` must be one number")
    return float(snr_level(snr_db, name))


@dataclass(frozen=True, eq=False)
class Branch:
    """One link of a hybrid.

    Parameters
    ----------
    law
        The fading of its received power.
    offset_db
        Its mean SNR less the `snr_db` that a metric is asked for. It may be an array.
    detection
        With `coherent` detection the SNR follows the received power, and with `direct` detection its square.
    """

    law: FadingLaw
    offset_db: ArrayLike = 0.0
    detection: Detection = "coherent"

    def __post_init__(self) -> None:
        if not isinstance(self.law, FadingLaw):
            raise InputError(f"a link needs a fading law such as Nakagami(2), and was given {self.law!r}")
        if self.detection not in ("coherent", "direct"):
            raise InputError(f"`detection` is {self.detection!r}; choose coherent or direct")

    @property
    def exponent(self) -> int:
        """The power of the received power that the SNR follows."""
        return 2 if self.detection == "direct" else 1


class Combiner:
    """A way to use several links. In each method `links` are the levels of their SNRs over the means, and `means`
    has the level of each link's mean SNR as a column, with a row for each point of a curve."""

    def __init__(self, *links: FadingLaw | Branch | Sequence[FadingLaw | Branch]) -> None:
        flat = [each for link in links for each in (link if isinstance(link, list | tuple) else [link])]
        if not flat:
            raise InputError(f"{type(self).__name__} needs at least one link")
        self.branches = tuple(link if isinstance(link, Branch) else Branch(link) for link in flat)  # type: ignore[arg-type]

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(repr(branch.law) for branch in self.branches)})"

    def cdf(self, links: Sequence[Levels], means: Sequence[FloatArray], level: FloatArray) -> FloatArray:
        """The probability that the SNR in use is below `level`."""
        raise NotImplementedError

    def average(self, links: Sequence[Levels], means: Sequence[FloatArray], function: LevelFunction) -> FloatArray:
        """The mean of a function of the level of the SNR in use."""
        raise NotImplementedError

    def in_use(self, drawn: FloatArray) -> FloatArray:
        """The level of the SNR in use, given successive samples of each link's."""
        raise NotImplementedError


def _average(link: Levels, mean: FloatArray, function: LevelFunction, *bends: FloatArray) -> FloatArray:
    """The mean of `function` over one link's fading, where the function may bend or jump at the levels `bends`."""
    knots = link.knots
    level, weights = quadrature(knots, *(np.clip(each - mean, knots[0], knots[-1]) for each in (_BENDS, *bends)))
    return (weights * np.exp(link.log_pdf(level)) * function(level + mean)).sum(axis=-1, keepdims=True)


class SelectionCombining(Combiner):
    """Use whichever link has the highest SNR.

    Parameters
    ----------
    *links
        Each link's law, or a `Branch`.

    Examples
    --------
    >>> from linksel.fading import GammaGamma, Nakagami
    >>> hybrid = SelectionCombining(Branch(GammaGamma(4.2, 1.4), detection="direct"), Branch(Nakagami(2), -5))
    """

    def cdf(self, links: Sequence[Levels], means: Sequence[FloatArray], level: FloatArray) -> FloatArray:
        return math.prod(link.cdf(level - mean) for link, mean in zip(links, means, strict=True))  # type: ignore[return-value]

    def average(self, links: Sequence[Levels], means: Sequence[FloatArray], function: LevelFunction) -> FloatArray:
        def while_best(index: int) -> FloatArray:
            others, their_means = ([*each[:index], *each[index + 1 :]] for each in (links, means))
            bends = (link.knots + mean for link, mean in zip(others, their_means, strict=True))
            return _average(
                links[index], means[index], lambda x: function(x) * self.cdf(others, their_means, x), *bends
            )

        return np.sum([while_best(index) for index in range(len(links))], axis=0)

    def in_use(self, drawn: FloatArray) -> FloatArray:
        return drawn.max(axis=0)


class HysteresisSwitching(Combiner):
    """Leave a link when its SNR falls below `lower_db`, and return to it once it reaches `upper_db`.

    Successive fades are taken as independent (Usman, Yang and Alouini, 2014). For fades that last, and for the time
    that a switch takes, use `linksel.replay`.

    Parameters
    ----------
    *links
        Each link's law, or a `Branch`, with the preferred first. The last is used when all the others have been left.
    lower_db, upper_db
        The two thresholds of SNR.
    raised_db
        For links that need different SNRs, how far both thresholds are raised for each link.
    """

    def __init__(
        self, *links: FadingLaw | Branch, lower_db: float, upper_db: float, raised_db: Sequence[float] | None = None
    ) -> None:
        super().__init__(*links)
        lower, upper = one_snr_level(lower_db, "lower_db"), one_snr_level(upper_db, "upper_db")
        if lower > upper:
            raise InputError(f"`lower_db` is {lower_db:g}, which is above `upper_db`, {upper_db:g}")
        raised = np.zeros(len(self.branches)) if raised_db is None else snr_level(raised_db, "raised_db")
        if raised.shape != (len(self.branches),):
            raise InputError(f"`raised_db` needs one number for each of the {len(self.branches)} links")
        self._thresholds = raised[:, None] + [lower, upper]

    def _in_turn(
        self, links: Sequence[Levels], means: Sequence[FloatArray], last: FloatArray, kept: Callable[..., FloatArray]
    ) -> FloatArray:
        for link, mean, (lower, upper) in list(zip(links, means, self._thresholds, strict=True))[-2::-1]:
            falls, rises = link.cdf(lower - mean), 1 - link.cdf(upper - mean)
            left = falls / np.maximum(falls + rises, 1e-300)  # a link that never crosses a threshold is kept
            last = kept(link, mean, lower, upper, 1 - left) + left * last
        return last

    def cdf(self, links: Sequence[Levels], means: Sequence[FloatArray], level: FloatArray) -> FloatArray:
        def kept(link: Levels, mean: FloatArray, lower: float, upper: float, share: FloatArray) -> FloatArray:
            at, at_lower, at_upper = (link.cdf(each - mean) for each in (level, lower, upper))
            return share * (np.clip(at, at_lower, at_upper) - at_lower) + np.maximum(at - at_upper, 0)

        return self._in_turn(links, means, links[-1].cdf(level - means[-1]), kept)

    def average(self, links: Sequence[Levels], means: Sequence[FloatArray], function: LevelFunction) -> FloatArray:
        def kept(link: Levels, mean: FloatArray, lower: float, upper: float, share: FloatArray) -> FloatArray:
            def weighted(level: FloatArray) -> FloatArray:
                return function(level) * np.where(level >= upper, 1, share * (level >= lower))

            return _average(link, mean, weighted, np.array([lower, upper]))

        return self._in_turn(links, means, _average(links[-1], means[-1], function), kept)

    def in_use(self, drawn: FloatArray) -> FloatArray:
        used = drawn[-1]
        for level, (lower, upper) in zip(drawn[-2::-1], self._thresholds[-2::-1], strict=True):
            is_decisive = (level < lower) | (level >= upper)
            latest = np.maximum.accumulate(np.where(is_decisive, np.arange(len(level)), 0))
            used = np.where(level[latest] >= lower, level, used)
        return used


class HardSwitching(HysteresisSwitching):
    """Use the first link whose SNR reaches `threshold_db`, or else the last.

    Parameters
    ----------
    *links
        Each link's law, or a `Branch`, with the preferred first.
    threshold_db
        The SNR below which a link is left.
    """

    def __init__(self, *links: FadingLaw | Branch, threshold_db: float) -> None:
        one_snr_level(threshold_db, "threshold_db")
        super().__init__(*links, lower_db=threshold_db, upper_db=threshold_db)


class MaximalRatioCombining(Combiner):
    """Send the same symbols on every link and add them in the best proportion, so that the SNRs add.

    Parameters
    ----------
    *links
        Each link's law, or a `Branch`.
    """

    def cdf(self, links: Sequence[Levels], means: Sequence[FloatArray], level: FloatArray) -> FloatArray:
        return _over_sums(links, means, lambda summed, rows: summed.cdf((level - means[0])[rows]))

    def average(self, links: Sequence[Levels], means: Sequence[FloatArray], function: LevelFunction) -> FloatArray:
        return _over_sums(links, means, lambda summed, rows: _average(summed, means[0][rows], function))

    def in_use(self, drawn: FloatArray) -> FloatArray:
        return np.logaddexp.reduce(drawn)


def _over_sums(
    links: Sequence[Levels], means: Sequence[FloatArray], function: Callable[[Levels, np.ndarray], FloatArray]
) -> FloatArray:
    """Points at which the links stand in the same ratios share one distribution of the sum."""
    ratios, group = np.unique(np.round(np.hstack(means) - means[0], 10), axis=0, return_inverse=True)
    result = np.empty_like(means[0])
    for index, row in enumerate(ratios):
        rows = group.ravel() == index
        result[rows] = function(_summed(tuple(links), tuple(row)), rows)
    return result


@lru_cache(maxsize=8)
def _summed(links: tuple[Levels, ...], shifts: tuple[float, ...]) -> Levels:
    last = stretched(links[-1], 1, shifts[-1])
    return total(_summed(links[:-1], shifts[:-1]), last) if len(links) > 1 else last
