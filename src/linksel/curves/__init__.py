"""Outage probability, bit error rate and ergodic capacity against SNR and distance, for given equipment and weather.

The package can be called as its function is:

>>> import linksel
>>> linksel.curves(1000, "clear").distance_m
1000.0
"""

import sys
from types import ModuleType

from linksel.curves.results import Curves
from linksel.curves.sweep import curves
from linksel.curves.weathers import WEATHERS, record_files

__all__ = ["WEATHERS", "Curves", "curves"]


class _Callable(ModuleType):
    __call__ = staticmethod(curves)


sys.modules[__name__].__class__ = _Callable
