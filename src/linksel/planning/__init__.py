"""Availability, throughput and reach of a hop, from a weather record or from the climate of its place."""

from linksel.planning.planner import plan
from linksel.planning.results import Availability, BestLinkMap, Event, Level, LinkSets, ModeAvailability, Plan
from linksel.planning.wording import answer

__all__ = [
    "Availability",
    "BestLinkMap",
    "Event",
    "Level",
    "LinkSets",
    "ModeAvailability",
    "Plan",
    "answer",
    "plan",
]
