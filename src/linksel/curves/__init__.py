"""Outage probability, bit error rate and ergodic capacity against SNR and distance, for given equipment and weather."""

from linksel.curves.results import Curves
from linksel.curves.sweep import curves
from linksel.curves.weathers import WEATHERS, record_files

__all__ = ["WEATHERS", "Curves", "curves"]
