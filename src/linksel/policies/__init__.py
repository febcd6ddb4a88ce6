"""Policies that choose a link over time. The same objects run in a replay and in the service."""

from linksel.links import Hop
from linksel.policies.bandit import Bandit
from linksel.policies.base import Decisions, HopMemory, Policy, SnrPolicy
from linksel.policies.catalogue import LEVEL_AND_SLOPE, built_in_policies
from linksel.policies.forecaster import Forecaster
from linksel.policies.history import PIECE_STEPS, History, TrafficCounter, on_all_cores
from linksel.policies.holding import FASTER_BY, FLAP_HOLDS, MAX_HOLD_S, MOST_HOLDS, TIE_DB
from linksel.policies.hop import (
    LOWEST_MARGIN_DB,
    LOWEST_SNR_DB,
    OUTAGE_WEIGHT,
    SWITCH_PRICE_S,
    SwitchedHop,
    rate_steps,
    sturdiest_link,
    switched,
)
from linksel.policies.hysteresis import DEFAULTS, SETTINGS, Hysteresis, LevelAndSlope
from linksel.policies.readings import Readings, as_columns
from linksel.policies.saved import HOLD_S, SavedModel
from linksel.policies.simple import Fixed, Rule

__all__ = [
    "Bandit",
    "Decisions",
    "Fixed",
    "Forecaster",
    "History",
    "Hop",
    "Hysteresis",
    "LevelAndSlope",
    "Policy",
    "Readings",
    "Rule",
    "SavedModel",
    "SnrPolicy",
    "built_in_policies",
]
