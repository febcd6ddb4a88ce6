"""Availability, throughput and reach of a hop, from a weather record or from the climate of its place."""

from linksel.planning.from_record import RecordedWeather
from linksel.planning.judge import Judge
from linksel.planning.notes import FAR_STATION_M, unjudged_note
from linksel.planning.paths import Paths, locate
from linksel.planning.planner import plan, require_climate
from linksel.planning.reach import SHORTEST_M
from linksel.planning.results import (
    VERDICTS,
    Availability,
    BestLinkMap,
    Event,
    Level,
    LinkSets,
    ModeAvailability,
    Offer,
    Plan,
    Priced,
)
from linksel.planning.selection import select_by_price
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
    "Offer",
    "Plan",
    "Priced",
    "answer",
    "plan",
]
