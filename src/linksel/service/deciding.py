"""The decisions that the service gives, and the switching state of each hop. Knows nothing of HTTP."""

import logging
import math
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np

from linksel.deploy import NO_LINK, STATE_NAMES, WAS_DEAD, Decision, Model, category_index
from linksel.errors import InputError
from linksel.links import OUTAGE
from linksel.policies import HopMemory, Policy, Readings, SavedModel
from linksel.service.clock import HopClock
from linksel.service.levels import LevelInputs

Row: TypeAlias = Mapping[str, float | str | bool | None]
MAX_HOPS = 10_000
UNDECIDED = Decision(None, 0.0, "")
log = logging.getLogger("linksel.service")


class TooManyHopsError(InputError):
    """The table of hops is full."""


@dataclass
class _HopState:
    memory: HopMemory
    clock: HopClock = field(default_factory=HopClock)
    sent_dbm: dict[str, float] = field(default_factory=dict)
    time_s: float = 0.0
    decision: Decision = UNDECIDED
    switches: int = 0
    override: int = NO_LINK


class DecisionService:
    """Answers for a model or a policy. `one` and `batch` may run on any thread; the hops belong to one thread."""

    def __init__(self, selector: Model | Policy, hold_s: float) -> None:
        self.model = selector if isinstance(selector, Model) else None
        self.policy = SavedModel(selector, hold_s) if isinstance(selector, Model) else selector
        model = self.policy.model if isinstance(self.policy, SavedModel) else None
        self.defaults, self.categories, fills = (
            (dict(model.defaults), model.categories, model.fills) if model else ({}, {}, {})
        )
        self._fills = {name: fill for name, fill in fills.items() if name not in self.policy.snr_inputs}
        self.levels = LevelInputs(self.policy)
        self.hops: dict[str, _HopState] = {}
        self._absent = {name: self.defaults.get(name, math.nan) for name in self.policy.ranges}
        self._labels, self._reasons = (*self.policy.links, None), self.policy.reasons

    def warm_up(self) -> None:
        """Load the compiled code now, so that no request waits for it."""
        row: dict[str, Any] = {name: low for name, (low, _) in self.policy.ranges.items()}
        row |= {name: known[0] for name, known in self.categories.items()}
        for each in (row, dict.fromkeys(row)):
            self._alone(each)
            self._step(self._vector(each), 0.0, self.policy.start())
            if self.model is not None:
                self.model.decide_codes(np.array([self._vector(each)] * 2))

    def one(self, row: Row) -> Decision:
        """With no memory of earlier rows."""
        return self._alone(self.levels.as_snrs(row, {}))

    def _alone(self, row: Row) -> Decision:
        if self.model is not None:
            return self.model.decide_one(self._vector(row))
        return self._step(self._vector(row), 0.0, self.policy.start())

    def batch(self, rows: Sequence[Row]) -> list[Decision]:
        if self.model is None or not rows:
            return [self.one(row) for row in rows]
        codes = self.model.decide_codes(np.array([self._vector(self.levels.as_snrs(row, {})) for row in rows]))
        labels, reasons = self._labels, self.model.reasons
        return [
            Decision(labels[label], confidence, reasons[reason])
            for label, confidence, reason in zip(*(column.tolist() for column in codes), strict=True)
        ]

    def advance(self, name: str, row: Row, time_s: float | None, in_use: Any = None) -> dict[str, Any]:
        """A hop's next decision, at the time given or else now. A new name starts a hop."""
        if name not in self.hops and len(self.hops) >= MAX_HOPS:
            raise TooManyHopsError(f"there are already {MAX_HOPS:,} hops, which is the limit; delete one")
        is_new = name not in self.hops
        hop = _HopState(self.policy.remembering(self.policy.start())) if is_new else self.hops[name]
        sent_dbm = dict(hop.sent_dbm)
        row = self.levels.as_snrs(row, sent_dbm)
        vector = self._vector(row)  # before anything changes, since it may refuse
        if in_use is not None:
            self.policy.put_on(hop.memory, self._place(in_use, "in_use"))
        before = self._labels[hop.memory.in_use]
        decision = self._step(vector, hop.clock.advance(time_s), hop.memory)
        if hop.override != NO_LINK:
            self.policy.put_on(hop.memory, hop.override)
            decision = self._overridden(hop)
        switched = decision.label != before and (in_use is not None or not is_new)
        hop.decision, hop.sent_dbm, hop.time_s = decision, sent_dbm, time.time() if time_s is None else time_s
        hop.switches += switched
        self.hops[name] = hop
        status = self.status(name)
        if switched:
            log.info("hop %r: %s -> %s (%s), links %s", name, before, decision.label, decision.reason, status["links"])
        return status | {"switched": switched}

    def override(self, name: str, label: Any) -> None:
        """Hold a hop on one link from its next reading on, or with None, release it."""
        self.hops[name].override = NO_LINK if label is None else self._place(label, "label")
        log.info("hop %r: %s", name, "override released" if label is None else f"override to {label}")

    def status(self, name: str) -> dict[str, Any]:
        hop = self.hops[name]
        states = [] if hop.memory.states is None else hop.memory.states.tolist()
        return (hop.decision if hop.override == NO_LINK else self._overridden(hop))._asdict() | {
            "time_s": hop.time_s,
            "switches": hop.switches,
            "links": {str(self._labels[at]): STATE_NAMES[states[at]] for at in self.policy.snr_inputs.values()},
            "override": self._labels[hop.override],
        }

    def _overridden(self, hop: _HopState) -> Decision:
        label, states = self._labels[hop.override], hop.memory.states
        if states is not None and states[hop.override] <= WAS_DEAD:
            return Decision(label, 0.0, f"override: {label} is dead")
        return Decision(label, 1.0, "override")

    def _place(self, label: Any, key: str) -> int:
        links = [link for link in self.policy.links if link != OUTAGE]
        if label not in links:
            raise InputError(f"{key} is {str(label)[:80]!r}, but the links are {', '.join(map(str, links))}")
        return self.policy.links.index(label)

    def _vector(self, row: Row) -> list[float]:
        """An absent input takes the model's default if it has one. Otherwise it is missing, as null is."""
        values: dict[str, Any] = {**self._absent, **row}
        for name, known in self.categories.items():
            if name in row:
                values[name] = category_index(row[name], known)
        for name, fill in self._fills.items():  # here, since a policy judges its inputs before the model does
            if values[name] is None or math.isnan(values[name]):
                values[name] = fill
        vector = [math.nan if value is None else value for value in values.values()]
        if isinstance(self.policy, SavedModel):
            self.policy.model.require_possible_air(vector)
        return vector

    def _step(self, vector: list[float], time_s: float, state: Any) -> Decision:
        values = dict(zip(self._absent, np.array(vector)[:, None], strict=True))
        link, confidence, reason = self.policy.decide(Readings(np.array([time_s]), values), state)
        return Decision(self._labels[link[0]], float(confidence[0]), self._reasons[reason[0]])
