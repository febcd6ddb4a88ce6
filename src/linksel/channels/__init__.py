"""TR 38.901 channels, features of simulated and measured responses, and following a terminal's scenario."""

from linksel.channels.array_files import ARRAY_SUFFIXES, write_arrays
from linksel.channels.decaranging import read_decaranging
from linksel.channels.features import FEATURES, FIRST_PATH, angle_spread_deg
from linksel.channels.path_loss import path_loss_db
from linksel.channels.profiles import Window
from linksel.channels.recordings import NOT_FEATURES, read_features, response_files, stated_settings
from linksel.channels.responses import response_features
from linksel.channels.sage import Paths, estimate_paths
from linksel.channels.scenarios import RELEASES, ChannelScenario, load_scenarios
from linksel.channels.sight import LOS, RULE_DB, sights
from linksel.channels.simulation import MAX_ROWS, Campaign, simulate_channels, simulate_responses
from linksel.channels.tracking import ScenarioTracker, TrackingRule, tracking_scores

__all__ = [
    "FEATURES",
    "Campaign",
    "ChannelScenario",
    "Paths",
    "ScenarioTracker",
    "TrackingRule",
    "Window",
    "angle_spread_deg",
    "estimate_paths",
    "load_scenarios",
    "path_loss_db",
    "read_decaranging",
    "read_features",
    "response_features",
    "simulate_channels",
    "simulate_responses",
    "tracking_scores",
    "write_arrays",
]
