"""Each link of the equipment as a fading law and a mean SNR, from the budget's losses and the plan's fades."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import lambertw

from linksel import propagation
from linksel.fading import Detection, FadingLaw, GammaGamma, LogNormal, PointingError, Rician
from linksel.links import (
    DEPTHS_DB,
    NEGLIGIBLE,
    Climate,
    OpticalLink,
    RadioLink,
    Terminal,
    losses_by_distance,
    snr_after,
)
from linksel.propagation import DB_PER_NEPER, MULTIPATH_ABOVE_M, radio_law

_STEADY = LogNormal(0)
_DEEP_FADE_DB = 40.0


@dataclass(frozen=True)
class FadingLink:
    """One link in one weather at one distance."""

    law: FadingLaw
    detection: Detection
    mean_snr_db: float
    """After detection, so that with direct detection each decibel of light counts twice."""

    @property
    def is_steady(self) -> bool:
        return isinstance(self.law, LogNormal) and self.law.sigma == 0


def usual_detection(link: Terminal) -> Detection:
    """An optical receiver that is known by its sensitivity is a photodiode. One with a noise figure follows power."""
    return "direct" if isinstance(link, OpticalLink) and link.noise_figure_db is None else "coherent"


def after_detection_db(snr_db: Any, detection: Detection) -> Any:
    """From the budget's SNR, which follows the received power."""
    return 2 * snr_db if detection == "direct" else snr_db


def fading_link(
    link: Terminal,
    weather: Mapping[str, Any],
    distance_m: float,
    climate: Climate,
    detection: Detection,
    law: FadingLaw | None = None,
) -> FadingLink:
    snr_db = float(snr_after(link, losses_by_distance(link, weather, False)(np.asarray(distance_m))))
    if law is not None:
        mean = 1.0
    elif isinstance(link, OpticalLink):
        law, mean = _optical_law(link, float(weather["cn2"]), distance_m)
    else:
        assert isinstance(link, RadioLink)
        law, mean = _radio_law(link, distance_m, climate)
    excess = law.moment(2) if detection == "direct" else 1
    return FadingLink(law, detection, after_detection_db(snr_db + _db(mean), detection) + _db(excess))


def _db(ratio: float) -> float:
    return 10 * math.log10(ratio)


def _optical_law(link: OpticalLink, cn2: float, distance_m: float) -> tuple[FadingLaw, float]:
    """The law, and the mean power over the budget's."""
    law: FadingLaw = _STEADY
    if link.turbulence == "gamma-gamma":
        law = GammaGamma(*propagation.gamma_gamma_shapes(link.wavelength_nm, distance_m, cn2, link.aperture_mm or 0))
    if not (link.jitter_mrad and link.divergence_mrad and link.aperture_mm):
        return law, 1.0
    # The plan integrates the displaced beam over the aperture. That is a power law where the beam is the wider, and
    # otherwise the steepest power law that is nowhere below it stands for it.
    depths_db = DEPTHS_DB[1:]
    chances = propagation.sway_outage(distance_m, link.divergence_mrad, link.aperture_mm, link.jitter_mrad, depths_db)
    exponents = -np.log(chances) * DB_PER_NEPER / depths_db
    exponent = max(float(exponents[(chances >= NEGLIGIBLE) | (depths_db == depths_db[0])].min()), 0.0101)
    return law * PointingError(math.sqrt(exponent)), exponent / (1 + exponent)


def _radio_law(link: RadioLink, distance_m: float, climate: Climate) -> tuple[FadingLaw, float]:
    own, level = radio_law(link.rician_k_db, link.lognormal_sigma_db)
    if link.multipath != "p530" or distance_m <= MULTIPATH_ABOVE_M:
        return own, 1 / level
    # Deep Rician fades have the chance (K + 1) exp(-K) x, and P.530's are in proportion to x too.
    slope = climate.multipath_outage(link.frequency_ghz, distance_m, np.asarray(_DEEP_FADE_DB)) * 10 ** (
        _DEEP_FADE_DB / 10
    )
    k = max(-1 - lambertw(-np.clip(slope, 1e-30, 0.999) / np.e, -1).real, 0)
    if isinstance(own, Rician):
        return Rician(min(k, own.k)), 1.0
    return own * Rician(k) if link.lognormal_sigma_db else Rician(k), 1 / level
