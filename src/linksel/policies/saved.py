"""A saved model as a policy."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from linksel._core import FloatArray, require_within
from linksel.deploy import UNKNOWN, UNMETERED, UNREAD, Meters, Model
from linksel.links import OUTAGE, Equipment, link_budget
from linksel.policies.base import Decisions, HopMemory, Policy, of_chosen
from linksel.policies.holding import (
    HOLD_REASONS,
    MAX_HOLD_S,
    NONE_USABLE,
    HoldInputs,
    hold,
    resume_holding,
    start_holding,
)
from linksel.policies.readings import NO_LINK, Flags, Readings
from linksel.quantities import QUANTITY, SENSED

HOLD_S = 30.0
LEAST_HUMIDITY_PCT = 1.5  # a budget refuses less, as a fraction given by mistake


@dataclass(frozen=True)
class SavedModel(Policy):
    """Follows a model's label once it has stood for `hold_s`.

    It follows at once if the new label is the safe one, or if the link in use is down by the budget of the equipment
    that the model was trained with. Where the model says `outage`, it takes the safe label.
    """

    model: Model
    hold_s: float = HOLD_S
    own_reasons = ("model", *HOLD_REASONS[1:])
    is_learned = True

    def __post_init__(self) -> None:
        require_within(self.hold_s, 0, MAX_HOLD_S, "`hold_s`")

    @property
    def links(self) -> tuple[Any, ...]:
        return self.model.outcomes

    @property
    def safe(self) -> int:
        return self.model.safe_index

    @cached_property
    def ranges(self) -> Mapping[str, tuple[float, float]]:
        return self.model.ranges

    @property
    def equipment(self) -> Equipment | None:
        return self.model.equipment or self.model.log_equipment

    @cached_property
    def snr_inputs(self) -> dict[str, int]:
        return {self.model.inputs[link.input]: link.label for link in self.model.metered_links}

    @cached_property
    def meters(self) -> Meters:
        return self.model.meters

    @property
    def judges_without_an_snr(self) -> bool:
        return bool(self.model.link_inputs)

    def describe(self) -> str:
        return f"follow the saved model, with a hold of {self.hold_s:g} s"

    def parameters(self) -> dict[str, float]:
        return {"hold_s": self.hold_s}

    def start(self) -> HopMemory:
        return self.remembering(start_holding(len(self.links)))

    def choose(self, readings: Readings, valid: Flags, state: FloatArray) -> Decisions:
        rows, states, state = readings.stack(self.model.inputs), readings.states, resume_holding(state, readings.in_use)
        for column, at, _, _ in self.model.metered_links:
            rows[(states[:, at] == UNKNOWN) | (states[:, at] == UNREAD), column] = np.nan
        label, confidence, _ = self.model.decide_codes(rows)
        hopeless = np.array([link == OUTAGE and self.safe != NO_LINK for link in self.links])[label]
        wanted = np.where(hopeless, self.safe, label)
        is_wanted = wanted[:, None] == np.arange(len(self.links))
        may_stay = is_wanted
        if not (valid & (wanted == state[-1])).all():  # the budget is the costly part, and only a change needs it
            may_stay = is_wanted | (self._usable(readings) & (wanted != self.safe)[:, None])
        # To hysteresis, the wanted link is the only one with a rate, and any that may not be kept has no margin.
        margin = np.where(may_stay & (states >= UNMETERED), 1.0, -1.0)
        levels = HoldInputs.of(readings.time_s, valid, states, margin, margin, is_wanted * 1.0, is_wanted * 1.0)
        link, reason = hold(levels, 0, 0, self.hold_s, self.safe, state)
        # The model gives a held link no more than what is left of its confidence.
        confidence = np.where(of_chosen(is_wanted, link) & ~hopeless, confidence, 1 - confidence)
        return Decisions(link, confidence, np.where(hopeless, NONE_USABLE, reason))

    def _usable(self, readings: Readings) -> Flags:
        usable = np.ones((len(readings.time_s), len(self.links)), bool)
        if self.model.equipment and "distance_m" in self.model.inputs:
            given: dict[str, Any] = {
                name: values.clip(
                    LEAST_HUMIDITY_PCT if name == "humidity_pct" else QUANTITY[name].low, QUANTITY[name].high
                )
                for name, values in readings.values.items()
                if name in (*SENSED, "distance_m")
            }
            for name, link in link_budget(equipment=self.model.equipment, **given).links.items():
                if name in self.links:
                    usable[:, self.links.index(name)] = link.feasible
        return usable
