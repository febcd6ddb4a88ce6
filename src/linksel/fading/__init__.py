"""Fading laws of received power, and the outage, bit error rate and capacity of links that fade by them."""

from linksel.fading.base import FadingLaw, ProductLaw
from linksel.fading.combining import (
    Branch,
    Combiner,
    Detection,
    HardSwitching,
    HysteresisSwitching,
    MaximalRatioCombining,
    SelectionCombining,
)
from linksel.fading.laws import AlphaMu, GammaGamma, LogNormal, Malaga, Nakagami, PointingError, Rician
from linksel.fading.metrics import bit_error_rate, ergodic_capacity, outage_probability
from linksel.fading.modulations import MODULATIONS

__all__ = [
    "MODULATIONS",
    "AlphaMu",
    "Branch",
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
