"""Availability, throughput and reach of a hop, from a weather record or from the climate of its place."""

from linksel.planning.from_record import RecordedWeather
from linksel.planning.judge import Judge
from linksel.planning.notes import FAR_STATION_M
from linksel.planning.paths import Paths, locate
from linksel.planning.planner import TARGET_PCT, plan, require_climate
from linksel.planning.reach import SHORTEST_M
from linksel.planning.results import VERDICTS, Availability, BestLinkMap, Event, Level, LinkSets, ModeAvailability, Plan
from linksel.planning.standard import covered_links
from linksel.planning.views import WORST_MINUTE

answer = Plan.answer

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
