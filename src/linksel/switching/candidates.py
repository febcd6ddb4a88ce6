"""From what the user names to policies that can run on a hop."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TypeAlias

import numpy as np
from pydantic import AwareDatetime, BaseModel

from linksel._core import PathLike, require_within, validate
from linksel.deploy import Model, load_model
from linksel.errors import InputError
from linksel.links import OUTAGE
from linksel.policies import (
    LEVEL_AND_SLOPE,
    MAX_HOLD_S,
    SETTINGS,
    Hysteresis,
    Policy,
    SavedModel,
    SnrPolicy,
    SwitchedHop,
    built_in_policies,
)
from linksel.switching.hindsight import HINDSIGHT
from linksel.switching.simulation import SimulatedHop

TARGET_RATIO = 0.5
GIVEN = "given"
MOST_WILD = 0.05
PolicyLike: TypeAlias = PathLike | Model | Policy
PoliciesLike: TypeAlias = PolicyLike | Sequence[PolicyLike] | Mapping[str, PolicyLike] | None


class _TrainingPeriod(BaseModel):
    start: AwareDatetime
    end: AwareDatetime


def resolve(
    given: PoliciesLike, thresholds: Mapping[str, float] | None, hop: SwitchedHop, hold_s: float, is_measured: bool
) -> tuple[dict[str, Policy], bool]:
    """The policies by name, and whether the hindsight bound is to be listed among them."""
    require_within(hold_s, 0, MAX_HOLD_S, "`hold_s`")
    built_in = built_in_policies(hop)
    if unknown := [name for name in thresholds or {} if name not in SETTINGS]:
        raise InputError(f"`thresholds` has {unknown[0]}, which is not one of {', '.join(SETTINGS)}")
    own = {GIVEN: Hysteresis(hop).changed(**thresholds)} if thresholds else {}
    if not given:
        # A modelled fade has no slope to learn from that its simulation did not put there.
        return {name: each for name, each in built_in.items() if is_measured or name != LEVEL_AND_SLOPE} | own, True
    if isinstance(given, str | Path | Model | Policy):
        given = [given]
    named = given.items() if isinstance(given, Mapping) else [(_name(each), each) for each in given]
    policies: dict[str, Policy] = {}
    sources: dict[str, PolicyLike] = {}
    for name, item in [*named, *own.items()]:
        if sources.setdefault(name, item) != item or (name == HINDSIGHT and item != HINDSIGHT):
            raise InputError(f"two policies would be called {name}; rename one")
        if item != HINDSIGHT:
            policies[name] = _policy(item, built_in, hold_s)
    return policies, HINDSIGHT in sources.values()


def require_fit(name: str, policy: Policy, simulated: SimulatedHop) -> None:
    """Refuse a policy that chooses what the hop does not have, or reads what its device does not measure."""
    hop, sensors = simulated.hop, simulated.sensors
    if foreign := [str(link) for link in policy.links if link not in (*hop.links, OUTAGE)]:
        raise InputError(f"{name} chooses {', '.join(foreign)}, but the equipment has {', '.join(hop.links)}")
    if unknown := [sensor for sensor in policy.ranges if sensor not in sensors]:
        raise InputError(
            f"{name} reads {', '.join(unknown[:5])}, which this device does not measure; it has {', '.join(sensors)}. "
            f"Train the model on `{'weather' if simulated.source.weather else 'log'}`."
        )
    low, high = policy.ranges.get("distance_m", (0, np.inf))
    for distance_m in filter(None, (hop.distance_m, simulated.farthest_m)):
        if not low <= distance_m <= high:
            raise InputError(f"{name} was trained for hops of {low:,.0f} to {high:,.0f} m, not {distance_m:,.0f} m")
    for sensor, at in policy.snr_inputs.items() if isinstance(policy, SnrPolicy) else ():
        link, highest_db = policy.links[at], policy.ranges[sensor][1]
        if np.mean(simulated.source.trace.snr_db[link] > highest_db) > MOST_WILD:
            raise InputError(
                f"the SNR of {link} is often over {highest_db:.0f} dB, far more than its equipment can give on this "
                "hop. Check the unit of the levels, `equipment` and `distance_m`."
            )


def training_period_s(policy: Policy) -> tuple[float, float] | None:
    """For a saved model trained on weather or a log: when that began and ended, in seconds since 1970."""
    if not (isinstance(policy, SavedModel) and policy.equipment and "period" in policy.model.about):
        return None
    period = validate(_TrainingPeriod, policy.model.about["period"], "the model's period")
    return period.start.timestamp(), period.end.timestamp()


def has_other_equipment(policy: Policy, hop: SwitchedHop) -> bool:
    """Whether it was made for equipment other than the hop's."""
    return policy.equipment not in (None, hop.equipment)


def _name(item: PolicyLike) -> str:
    if isinstance(item, str | Path):
        return Path(item).stem if Path(item).is_file() else str(item)
    return type(item).__name__.lower()


def _policy(item: PolicyLike, built_in: Mapping[str, Policy], hold_s: float) -> Policy:
    if isinstance(item, Policy):
        return item
    if isinstance(item, Model):
        return SavedModel(item, hold_s)
    any_case = {name.casefold(): policy for name, policy in built_in.items()}
    for name in (str(item), f"fixed-{item}"):
        if policy := built_in.get(name) or any_case.get(name.casefold()):
            return policy
    if not Path(str(item)).is_file():
        raise InputError(f"{item} is neither a model file nor a policy ({', '.join([*built_in, HINDSIGHT])})")
    return SavedModel(load_model(item), hold_s)
