"""The built-in policies, by name."""

from linksel.links import RULES
from linksel.policies.bandit import Bandit
from linksel.policies.base import Policy
from linksel.policies.forecaster import Forecaster
from linksel.policies.hop import SwitchedHop
from linksel.policies.hysteresis import Hysteresis, LevelAndSlope
from linksel.policies.simple import Fixed, Rule

LEVEL_AND_SLOPE = "level-and-slope"


def built_in_policies(hop: SwitchedHop) -> dict[str, Policy]:
    """Every policy that a device could run, not yet tuned. The simplest come first."""
    return {
        **{f"fixed-{link}": Fixed(hop, link) for link in hop.links},
        **{rule: Rule(hop, rule) for rule in RULES if rule != "least-energy" or hop.equipment.knows_its_energy},
        "hysteresis": Hysteresis(hop),
        LEVEL_AND_SLOPE: LevelAndSlope(hop),
        "forecaster": Forecaster(hop),
        "bandit": Bandit(hop),
    }
