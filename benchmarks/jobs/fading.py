"""An outage curve of 200 points, down to 1e-9, against the Meijer G function that papers evaluate."""

from functools import partial

import mpmath as mp
import numpy as np

from benchmarks.harness import Race
from linksel.fading import AmplifyAndForward, GammaGamma, Nakagami, PointingError, outage_probability

ALPHA, BETA, XI = 4.2, 1.4, 1.1


def plain(x):
    return mp.meijerg([[1], []], [[ALPHA, BETA], [0]], ALPHA * BETA * x)


def pointed(x):
    k = XI**2
    return k * mp.meijerg([[1], [k + 1]], [[k, ALPHA, BETA], [0]], ALPHA * BETA * x * k / (k + 1))


def by_meijer_g(function, snr_db):
    scale = mp.gamma(ALPHA) * mp.gamma(BETA)
    return [float(function(x) / scale) for x in 10 ** (-snr_db / 10)]


def by_quadrature(snr_db):
    """A relay between two Nakagami hops, with m = 2.5 and 3, at a threshold of 0 dB."""

    def outage(mean):
        def down(second):
            first = mp.gammainc(2.5, 0, 2.5 * (second + 1) / (second - 1) / mean, regularized=True)
            return first * (3 / mean) ** 3 * second**2 * mp.exp(-3 * second / mean) / 2

        return float(mp.gammainc(3, 0, 3 / mean, regularized=True) + mp.quad(down, [1, 2, 2 + mean, mp.inf]))

    return [outage(mean) for mean in 10 ** (snr_db / 10)]


def races():
    relayed_db = np.linspace(0, 38, 200)
    yield Race(
        "Outage curve of 200 points, amplify-and-forward relay",
        lambda: outage_probability(AmplifyAndForward(Nakagami(2.5), Nakagami(3)), relayed_db),
        {"mpmath": partial(by_quadrature, relayed_db)},
        partial(np.allclose, rtol=1e-6, atol=0),
        target=100,
        rounds=1,
        memory=False,
    )
    # Each call makes its law afresh, so the time includes tabulating it.
    for name, make, peer in [
        ("gamma-gamma", lambda: GammaGamma(ALPHA, BETA), plain),
        ("gamma-gamma with pointing error", lambda: GammaGamma(ALPHA, BETA) * PointingError(XI), pointed),
    ]:
        snr_db = np.linspace(0, make().fade_margin_db(1e-7), 200)
        yield Race(
            f"Outage curve of 200 points, {name}",
            lambda make=make, snr_db=snr_db: outage_probability(make(), snr_db),
            {"mpmath": partial(by_meijer_g, peer, snr_db)},
            partial(np.allclose, rtol=1e-6, atol=0),
            target=100,
            calls=10,
        )
