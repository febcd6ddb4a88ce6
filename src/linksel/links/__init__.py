"""Equipment, its link budget in any weather, the rules that choose a link, and tables of labelled budgets."""

from linksel.links.budget import budget_at_snr, clear_air_snr_db, link_budget, losses_by_distance, snr_after
from linksel.links.budget_results import Budget, LinkBudget
from linksel.links.calling import HopLike, takes_a_hop
from linksel.links.climate import CAUTIOUS_FACTOR, Climate
from linksel.links.conditions import weather_arrays
from linksel.links.equipment import HYBRID, OUTAGE, Equipment, Link, load_equipment
from linksel.links.fades import DEPTHS_DB, NEGLIGIBLE, NO_FADES, Fades
from linksel.links.features import ENVIRONMENT, budget_columns, feature_groups
from linksel.links.hop import LENGTH_TOLERANCE, Hop, SiteLike, as_hop, as_sites
from linksel.links.levels import TARGET_PCT, Levels, as_level, service_levels
from linksel.links.optical import OpticalLink
from linksel.links.radio import RadioLink
from linksel.links.rules import RULES, require_rule, select
from linksel.links.simulation import SCENARIOS, LinkDraw, Scenario, draw_links, link_table, simulate_links
from linksel.links.terminal import Settings, Terminal, within
from linksel.quantities import DEFAULTED, STANDARD_DAY

__all__ = [
    "DEFAULTED",
    "ENVIRONMENT",
    "HYBRID",
    "OUTAGE",
    "RULES",
    "SCENARIOS",
    "STANDARD_DAY",
    "Budget",
    "Equipment",
    "Hop",
    "Link",
    "LinkBudget",
    "LinkDraw",
    "OpticalLink",
    "RadioLink",
    "Scenario",
    "budget_at_snr",
    "draw_links",
    "feature_groups",
    "link_budget",
    "link_table",
    "load_equipment",
    "select",
    "simulate_links",
    "weather_arrays",
]
