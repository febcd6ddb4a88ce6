"""The decisions that the service gives, and the switching state of each hop. Knows nothing of HTTP."""

import math
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from linksel.deploy import Decision, Model, category_index
from linksel.errors import InputError
from linksel.policies import Policy, Readings, SavedModel

Row: TypeAlias = Mapping[str, float | str | None]
MAX_HOPS = 10_000


class TooManyHopsError(InputError):
    """The table of hops is full."""


@dataclass
class _HopState:
    state: Any
    time_s: float = -math.inf
    decision: Decision | None = None
    switches: int = 0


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
        self.hops: dict[str, _HopState] = {}
        self._absent = {name: self.defaults.get(name, math.nan) for name in self.policy.ranges}
        self._labels, self._reasons = (*self.policy.links, None), self.policy.reasons

    def warm_up(self) -> None:
        """Load the compiled code now, so that no request waits for it."""
        row: dict[str, Any] = {name: (low + high) / 2 for name, (low, high) in self.policy.ranges.items()}
        row |= {name: known[0] for name, known in self.categories.items()}
        self.one(row)
        self.batch([row, row])
        self._step(row, 0.0, self.policy.start())

    def one(self, row: Row) -> Decision:
        """With no memory of earlier rows."""
        if self.model is not None:
            return self.model.decide_one(self._vector(row))
        return self._step(row, 0.0, self.policy.start())

    def batch(self, rows: Sequence[Row]) -> list[Decision]:
        if self.model is None or not rows:
            return [self.one(row) for row in rows]
        codes = self.model.decide_codes(np.array([self._vector(row) for row in rows]))
        labels, reasons = self._labels, self.model.reasons
        return [
            Decision(labels[label], confidence, reasons[reason])
            for label, confidence, reason in zip(*(column.tolist() for column in codes), strict=True)
        ]

    def advance(self, name: str, row: Row, time_s: float | None) -> dict[str, Any]:
        """A hop's next decision, at the time given or else now. A new name starts a hop."""
        if name not in self.hops and len(self.hops) >= MAX_HOPS:
            raise TooManyHopsError(f"there are already {MAX_HOPS:,} hops, which is the limit; delete one")
        hop = self.hops.get(name) or _HopState(self.policy.start())
        if time_s is None:
            time_s = max(time.time(), hop.time_s)
        elif time_s < hop.time_s:
            raise InputError(f"time_s is {time_s}, before this hop's last reading at {hop.time_s}")
        decision = self._step(row, time_s, hop.state)
        switched = hop.decision is not None and decision.label != hop.decision.label
        self.hops[name] = _HopState(hop.state, time_s, decision, hop.switches + switched)
        return self.status(name) | {"switched": switched}

    def status(self, name: str) -> dict[str, Any]:
        hop = self.hops[name]
        return (hop.decision._asdict() if hop.decision else {}) | {"time_s": hop.time_s, "switches": hop.switches}

    def _vector(self, row: Row) -> list[float]:
        """An absent input takes the model's default if it has one. Otherwise it is missing, as null is."""
        values: dict[str, Any] = {**self._absent, **row}
        for name, known in self.categories.items():
            if name in row:
                values[name] = category_index(row[name], known)
        for name, fill in self._fills.items():  # here, since a policy judges its inputs before the model does
            if values[name] is None or math.isnan(values[name]):
                values[name] = fill
        return [math.nan if value is None else value for value in values.values()]

    def _step(self, row: Row, time_s: float, state: Any) -> Decision:
        values = dict(zip(self._absent, np.array(self._vector(row))[:, None], strict=True))
        link, confidence, reason = self.policy.decide(Readings(np.array([time_s]), values), state)
        return Decision(self._labels[link[0]], float(confidence[0]), self._reasons[reason[0]])
