"""The interface of a policy, and the guard that every policy's readings pass through."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray

from linksel._core import FloatArray
from linksel.errors import InputError
from linksel.links import Equipment
from linksel.policies.history import History
from linksel.policies.hop import LOWEST_SNR_DB, SwitchedHop, switched, working_rate_bps
from linksel.policies.readings import Flags, Indices, Readings


class Decisions(NamedTuple):
    """For each step: a place in the policy's `links`, a confidence from 0 to 1, and a place in its `reasons`."""

    link: Indices
    confidence: FloatArray
    reason: Indices


class Policy(ABC):
    """Chooses a link at each step, from that step's readings and earlier ones.

    A policy never changes; what it remembers of a hop is in the state from `start`. It gives the same decisions
    whether it gets its readings all at once, as in a replay, or one by one, as in the service.
    """

    own_reasons: ClassVar[tuple[str, ...]]
    needs_training: ClassVar[bool] = False
    is_learned: ClassVar[bool] = False

    @property
    @abstractmethod
    def links(self) -> tuple[Any, ...]:
        """What it chooses among."""

    @property
    @abstractmethod
    def safe(self) -> int:
        """The place in `links` that it takes when its readings leave it nothing to judge by."""

    @property
    @abstractmethod
    def ranges(self) -> Mapping[str, tuple[float, float]]:
        """The sensors that it reads, and the values that it believes."""

    @abstractmethod
    def choose(self, readings: Readings, valid: Flags, state: Any) -> Decisions:
        """The policy's own logic. Where `valid` is false, the readings are placeholders and the safe link is taken.

        An SNR that is missing or wild comes as -300 dB, so that its link is judged to be down.
        """

    @property
    def equipment(self) -> Equipment | None:
        """What says which SNR each link needs, if that is known."""
        return None

    @cached_property
    def snr_inputs(self) -> dict[str, int]:
        """Those of its sensors that give a link's SNR, and that link's place in `links`."""
        return {name: at for at, link in enumerate(self.links) if (name := f"{link}_snr_db") in self.ranges}

    @property
    def judges_without_an_snr(self) -> bool:
        """Whether `choose` can judge the other links when one cannot be read."""
        return True

    def describe(self) -> str:
        """Its settings, in words that an operator can apply."""
        return ""

    def parameters(self) -> dict[str, float]:
        """The numbers among those settings, by name."""
        return {}

    def start(self) -> Any:
        """A fresh state for one hop, which `decide` changes in place."""
        return None

    def fit(self, history: History) -> "Policy":
        """A copy that is trained or tuned on a stretch of the past."""
        return self

    @property
    def reasons(self) -> tuple[str, ...]:
        faults = (f"{fault}: {name}" for name in self.ranges for fault in ("missing", "out-of-range"))
        return (*self.own_reasons, *faults)

    def decide(self, readings: Readings, state: Any) -> Decisions:
        """A decision for each step.

        A link whose SNR is missing or wild is unusable, and the others are judged as usual. If no SNR can be read, or
        another sensor fails, the decision is the safe link, with no confidence and that reason. Whatever `choose`
        says, an unreadable link is never taken while a readable one has margin.
        """
        screened, fault = self.screen(readings)
        valid = fault == 0
        link, confidence, reason = self.choose(screened, valid, state)
        link = np.where(valid, link, self.safe).astype(np.intp, copy=False)
        reason = np.where(valid, reason, len(self.own_reasons) - 1 + fault)
        for name, at in self.snr_inputs.items():
            steps = np.flatnonzero((link == at) & (screened.values[name] <= LOWEST_SNR_DB))
            if len(steps):
                link[steps] = self.working_link(screened[steps], link[steps])
                moved = steps[link[steps] != at]
                valid[moved] = False
                is_wild = np.isfinite(np.asarray(readings.values[name], float)[moved])
                reason[moved] = self.reasons.index(f"missing: {name}") + is_wild
        return Decisions(link, np.where(valid, confidence, 0.0), reason)

    def screen(self, readings: Readings) -> tuple[Readings, Indices]:
        """The readings with each bad value replaced; and the fault, counted from 1, of each step that is not valid."""
        steps = len(readings.time_s)
        fault, values = np.zeros(steps, np.intp), {}
        are_all_lost = np.ones(steps, bool)
        first_lost = 0
        for at, (name, (low, high)) in enumerate(self.ranges.items()):
            if name not in readings.values:
                raise InputError(f"the policy reads {name}, but the readings are {', '.join(readings.values)}")
            value = values[name] = np.asarray(readings.values[name], float)
            is_bad = ~((value >= low) & (value <= high))
            if name in self.snr_inputs and self.judges_without_an_snr:
                are_all_lost &= is_bad
                first_lost = first_lost or 1 + 2 * at
            elif is_bad.any():
                fault = np.where(is_bad & (fault == 0), 1 + 2 * at + np.isfinite(value), fault)
            if is_bad.any():
                values[name] = np.where(is_bad, LOWEST_SNR_DB if name in self.snr_inputs else low, value)
        if first_lost and are_all_lost.any():
            first = np.asarray(readings.values[list(self.ranges)[first_lost // 2]], float)
            fault = np.where(are_all_lost & (fault == 0), first_lost + np.isfinite(first), fault)
        return Readings(np.asarray(readings.time_s, float), values), fault

    def read_rates(self, screened: Readings) -> FloatArray:
        """As (steps, `snr_inputs`): what each link carries at its reading. With no equipment, any SNR over 0 dB."""
        equipment, rates = self.equipment, []
        for name, at in self.snr_inputs.items():
            snr_db, link = screened.values[name], self.links[at]
            is_known = equipment is not None and link in equipment.links
            rates.append(working_rate_bps(equipment, link, snr_db) if equipment and is_known else np.maximum(snr_db, 0))
        return np.stack(rates, axis=1)

    def working_link(self, screened: Readings, otherwise: Indices) -> Indices:
        """The fastest link that reads as working, at the steps that have one."""
        rates = self.read_rates(screened)
        return np.where(rates.any(axis=1), np.take(list(self.snr_inputs.values()), rates.argmax(axis=1)), otherwise)


@dataclass(frozen=True)
class SnrPolicy(Policy):
    """A policy that reads each link's SNR, as `NAME_snr_db`.

    Parameters
    ----------
    hop
        A `Hop` or its length; or only its equipment, where the length is not known. As an attribute it also has
        `index(link)`, `margins_db(snr_db)` and `rates_bps(snr_db)`.
    safe_link
        Taken when no link reads as working. Unless given, the equipment's `fallback`, or else the link with most
        margin in the worse of dense fog and a downpour.
    """

    hop: SwitchedHop
    safe_link: str | None = field(default=None, kw_only=True, repr=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "hop", switched(self.hop, self.safe_link))

    @property
    def equipment(self) -> Equipment:
        return self.hop.equipment

    @property
    def links(self) -> tuple[str, ...]:
        return self.hop.links

    @property
    def safe(self) -> int:
        return self.hop.safe

    @property
    def ranges(self) -> Mapping[str, tuple[float, float]]:
        return self.hop.snr_ranges

    def snr_db(self, readings: Readings) -> FloatArray:
        """As (steps, links)."""
        return readings.stack(self.hop.snr_ranges)

    def barred(self, snr_db: FloatArray) -> Flags:
        """As (steps, links): the unreadable links, at the steps where another has margin."""
        has_margin = np.logical_or.reduce(list((snr_db >= self.hop.required_snr_db).T))
        return (snr_db <= LOWEST_SNR_DB) & has_margin[:, None]


def of_chosen(by_link: NDArray[Any], link: Indices) -> NDArray[Any]:
    """From (steps, links), each step's value for the link chosen then."""
    return by_link[np.arange(len(link)), link]
