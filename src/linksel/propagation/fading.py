"""Margins for the fast fading of a radio link."""

from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np

from linksel._core import require_within
from linksel.quantities import checked

if TYPE_CHECKING:
    from linksel.fading import FadingLaw


def radio_law(rician_k_db: float | None, lognormal_sigma_db: float | None) -> tuple["FadingLaw", float]:
    """A radio link's fading law, and the power that its budget stands for: the Rician mean or the log-normal median."""
    from linksel.fading import LogNormal, Rician  # SciPy is slow to import, and most commands do without

    if rician_k_db is not None:
        return Rician.from_db(require_within(rician_k_db, -40, 25, "k_factor_db")), 1.0
    law = LogNormal.from_db(require_within(lognormal_sigma_db or 0, 0, 30, "sigma_db"))
    return law, float(law.ppf(0.5))


def lognormal_margin_db(sigma_db: float, outage_pct: float) -> float:
    """The fade below the median that log-normal fading exceeds for `outage_pct` of the time.

    References
    ----------
    Simon and Alouini, Digital Communication over Fading Channels, 2nd ed., 2005.
    """
    return _margin_db(None, sigma_db, outage_pct)


def rician_margin_db(k_factor_db: float, outage_pct: float) -> float:
    """The fade below the mean power that Rician fading exceeds for `outage_pct` of the time. K from -40 to 25 dB.

    References
    ----------
    Rice, Bell System Technical Journal 27(1), 1948.
    """
    return _margin_db(k_factor_db, None, outage_pct)


@lru_cache(maxsize=64)
def _margin_db(rician_k_db: float | None, lognormal_sigma_db: float | None, outage_pct: float) -> float:
    law, level = radio_law(rician_k_db, lognormal_sigma_db)
    return float(10 * np.log10(level / law.ppf(checked(outage_pct, "outage_pct") / 100)))
