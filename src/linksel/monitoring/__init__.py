"""Whether working hops do what was planned."""

from linksel.monitoring.checker import check
from linksel.monitoring.results import TOLERANCE_DB, Check, Fault, FleetCheck, HopCheck, LinkCheck

__all__ = ["Check", "Fault", "FleetCheck", "HopCheck", "LinkCheck", "check"]
