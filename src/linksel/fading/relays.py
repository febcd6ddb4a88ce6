"""Hops in a row, joined by relays. Each hop has a band or a time of its own."""

import math
from functools import reduce
from typing import Any

import numpy as np

from linksel._core import FloatArray
from linksel.errors import InputError
from linksel.fading.combining import Combiner
from linksel.fading.snr import Nodes, OneOf, Paired, Snr


class _Relay(Combiner):
    def __init__(self, *hops: Any) -> None:
        super().__init__(*hops)
        if len(self.groups) < len(self.links):
            raise InputError("the hops of a relay fade independently, so they cannot share `fades_with`")


class _Weakest(OneOf):
    def cdf(self, level: FloatArray) -> FloatArray:
        return reduce(lambda one, other: one + other * (1 - one), (each.cdf(level) for each in self.snrs))

    def nodes_by_link(self, *bends: FloatArray) -> list[Nodes]:
        def while_weakest(at: int) -> Nodes:
            others = self.snrs[:at] + self.snrs[at + 1 :]
            level, weights = self.snrs[at].nodes(*bends, *(each.knots for each in others))
            return level, weights * math.prod(1 - each.cdf(level) for each in others)

        return list(map(while_weakest, range(len(self.snrs))))


class DecodeAndForward(_Relay):
    """Each relay decodes and sends afresh, so the outage and the capacity are those of the weakest hop at each moment.

    A bit is wrong if an odd number of hops get it wrong. Inside another combiner, which sees only one SNR, the error
    rate is refused.

    Parameters
    ----------
    *hops
        Each hop's law, `Branch` or combiner.

    References
    ----------
    Hasna and Alouini, IEEE Trans. Wireless Commun. 2(6), 2003.

    Examples
    --------
    >>> from linksel.fading import Nakagami, outage_probability
    >>> round(float(outage_probability(DecodeAndForward(Nakagami(1), Nakagami(1)), 10)), 4)
    0.1813
    """

    def _snr(self, snrs: list[Snr]) -> Snr:
        return _Weakest(snrs)

    def _in_use(self, drawn: FloatArray) -> tuple[FloatArray, Any]:
        return drawn.min(axis=0), drawn.argmin(axis=0)


class AmplifyAndForward(_Relay):
    """Each relay amplifies with a gain that follows its channel, so that SNRs a and b give a b / (a + b + 1).

    Parameters
    ----------
    *hops
        Each hop's law, `Branch` or combiner.

    References
    ----------
    Hasna and Alouini, IEEE Trans. Wireless Commun. 2(6), 2003.
    """

    def _snr(self, snrs: list[Snr]) -> Snr:
        return reduce(lambda first, second: Paired(first, second, _relayed, _needed, +1), snrs)

    def _in_use(self, drawn: FloatArray) -> tuple[FloatArray, Any]:
        return reduce(_relayed, drawn), 0


def _relayed(one: FloatArray, other: FloatArray) -> FloatArray:
    return one + other - np.logaddexp(np.logaddexp(one, 0), other)


def _needed(level: FloatArray, one: FloatArray) -> FloatArray:
    return level + np.logaddexp(0, -one) - np.log(np.maximum(-np.expm1(np.minimum(level - one, 0)), 1e-200))
