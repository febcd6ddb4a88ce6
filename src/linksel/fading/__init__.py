"""Fading laws of received power, and the outage, bit error rate and capacity of links that fade by them."""

from linksel.fading.base import FadingLaw, ProductLaw, as_law
from linksel.fading.combining import (
    NEPERS_PER_DB,
    Branch,
    Combiner,
    Detection,
    HardSwitching,
    HysteresisSwitching,
    MaximalRatioCombining,
    SelectionCombining,
)
from linksel.fading.laws import (
    AlphaMu,
    AmplitudePointingError,
    GammaGamma,
    LogNormal,
    Malaga,
    Nakagami,
    PointingError,
    Rician,
)
from linksel.fading.metrics import bit_error_rate, ergodic_capacity, mean_in_use, outage_probability
from linksel.fading.modulations import MODULATIONS
from linksel.fading.relays import AmplifyAndForward, DecodeAndForward

__all__ = [
    "MODULATIONS",
    "AlphaMu",
    "AmplifyAndForward",
    "AmplitudePointingError",
    "Branch",
    "DecodeAndForward",
    "FadingLaw",
    "GammaGamma",
    "HardSwitching",
    "HysteresisSwitching",
    "LogNormal",
    "Malaga",
    "MaximalRatioCombining",
    "Nakagami",
    "PointingError",
    "ProductLaw",
    "Rician",
    "SelectionCombining",
    "bit_error_rate",
    "ergodic_capacity",
    "outage_probability",
]
