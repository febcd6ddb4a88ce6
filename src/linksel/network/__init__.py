"""Planning many hops at once."""

from linksel.network.planner import plan_network
from linksel.network.results import CLEARANCE, ENDS, NetworkPlan

__all__ = ["NetworkPlan", "plan_network"]
