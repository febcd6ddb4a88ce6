"""The interface of a policy, and the guard that every policy's readings pass through."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray

from linksel._core import FloatArray
from linksel.deploy import (
    DEAD,
    LOST_POLLS,
    MAX_AGE_S,
    UNMETERED,
    UNREAD,
    WORKING,
    Meters,
    no_readings,
    permitted_links,
    states_of_links,
)
from linksel.errors import InputError
from linksel.links import Equipment
from linksel.policies.history import History
from linksel.policies.holding import TIE_DB
from linksel.policies.hop import LOWEST_SNR_DB, SwitchedHop, switched, working_rate_bps
from linksel.policies.readings import NO_LINK, Flags, Indices, Readings


class Decisions(NamedTuple):
    """For each step: a place in the policy's `links`, a confidence from 0 to 1, and a place in its `reasons`."""

    link: Indices
    confidence: FloatArray
    reason: Indices


@dataclass
class HopMemory:
    """What is remembered of one hop: the policy's own state, each link's last reading, and the link in use."""

    own: Any
    last: FloatArray
    in_use: int = NO_LINK
    states: NDArray[np.int8] | None = None
    """Each link's state at the last step."""


class Policy(ABC):
    """Chooses a link at each step, from that step's readings and earlier ones.

    A policy never changes; what it remembers of a hop is in the state from `start`. It gives the same decisions
    whether it gets its readings all at once, as in a replay, or one by one, as in the service.
    """

    own_reasons: ClassVar[tuple[str, ...]]
    needs_training: ClassVar[bool] = False
    is_learned: ClassVar[bool] = False
    lost_polls: int = LOST_POLLS
    max_age_s: float = MAX_AGE_S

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

        A lost poll comes as the last reading while that stands, and then as -300 dB, so that its link looks down.
        """

    @property
    def equipment(self) -> Equipment | None:
        """What says which SNR each link needs, if that is known."""
        return None

    @cached_property
    def snr_inputs(self) -> dict[str, int]:
        """Those of its sensors that give a link's SNR, and that link's place in `links`."""
        return {name: at for at, link in enumerate(self.links) if (name := f"{link}_snr_db") in self.ranges}

    @cached_property
    def meters(self) -> Meters:
        """What its links' states are judged by. With no equipment, a link works from 0 dB."""
        equipment, places = self.equipment, list(self.snr_inputs.values())
        known = (
            {name: link.required_snr_db(equipment.min_rate_mbps) for name, link in equipment.links.items()}
            if equipment
            else {}
        )
        works_db = np.array([known.get(self.links[at], 0.0) for at in places]) - TIE_DB
        low_db, high_db = np.array([self.ranges[name] for name in self.snr_inputs], float).reshape(-1, 2).T.copy()
        return Meters(
            np.array(places, np.intp), low_db, high_db, works_db, np.full(len(self.links), UNMETERED, np.int8)
        )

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
        """A fresh state for one hop, which `decide` changes in place. Your own policy may return anything."""
        return self.remembering(None)

    def remembering(self, state: Any) -> HopMemory:
        """The state that `choose` is given, with what the rule for lost polls needs beside it."""
        return state if isinstance(state, HopMemory) else HopMemory(state, no_readings(len(self.snr_inputs)))

    def put_on(self, memory: HopMemory, link: int) -> None:
        """Note that traffic is on this link. On a new hop, it is kept through lost polls as if it had read well."""
        if memory.states is None:
            memory.last[self.meters.link == link, 0] = np.inf
        memory.in_use = link

    def fit(self, history: History) -> "Policy":
        """A copy that is trained or tuned on a stretch of the past."""
        return self

    @cached_property
    def reasons(self) -> tuple[str, ...]:
        faults = (f"{fault}: {name}" for name in self.ranges for fault in ("missing", "out-of-range"))
        return (*self.own_reasons, *faults, *(f"dead: {name}" for name in self.snr_inputs))

    def decide(self, readings: Readings, state: Any) -> Decisions:
        """A decision for each step: what `choose` says, as far as `link_states` permits it.

        If no SNR stands, or another sensor fails, the safe link is asked for. A decision that is not the policy's
        own, or whose link could not be read, has no confidence and names the input at fault.
        """
        memory = self.remembering(state)
        screened, valid, fault = self.screen(readings, memory)
        wanted, confidence, reason = self.choose(screened, valid, memory.own)
        link = wanted = np.where(valid, wanted, self.safe).astype(np.intp, copy=False)
        reason, states = np.where(valid, reason, len(self.own_reasons) - 1 + fault), screened.states
        if self.snr_inputs and (is_doubted := of_chosen(states, wanted) < WORKING).any() | (states == UNREAD).any():
            merits = np.zeros(states.shape)
            merits[np.ix_(is_doubted, self.meters.link)] = self._rates(screened[np.flatnonzero(is_doubted)])
            link = permitted_links(wanted, memory.in_use, states, merits, self.safe, True)
            for name, at in self.snr_inputs.items():
                is_lost = (states[:, at] > DEAD) & (states[:, at] < WORKING) & (fault == 0)
                is_named = (link == at) & is_lost | (wanted == at) & (link != at) & (is_lost | (states[:, at] == DEAD))
                is_wild = np.isfinite(np.asarray(readings.values[name], float))
                why = np.where(
                    is_lost, self.reasons.index(f"missing: {name}") + is_wild, self.reasons.index(f"dead: {name}")
                )
                reason, valid = np.where(is_named, why, reason), valid & ~is_named
        if len(link):
            memory.in_use, memory.states = int(link[-1]), states[-1]
        return Decisions(link, np.where(valid & (link == wanted), confidence, 0.0), reason)

    def screen(self, readings: Readings, memory: HopMemory | None = None) -> tuple[Readings, Flags, Indices]:
        """The readings that stand, with the links' states; the steps that can be judged; and each step's fault.

        A fault is that of a sensor without which nothing can be judged, counted from 1.
        """
        if lacking := [name for name in self.ranges if name not in readings.values]:
            raise InputError(f"the policy reads {lacking[0]}, but the readings are {', '.join(readings.values)}")
        memory, time_s = memory or self.remembering(None), np.asarray(readings.time_s, float)
        values = {name: np.asarray(readings.values[name], float) for name in self.ranges}
        snr_db = np.array([values[name] for name in self.snr_inputs]).reshape(len(self.snr_inputs), len(time_s)).T
        states, snr_db = states_of_links(self.meters, snr_db, time_s, memory.last, self.lost_polls, self.max_age_s)
        standing = dict(zip(self.snr_inputs, np.fmax(snr_db, LOWEST_SNR_DB).T, strict=True))
        fault = np.zeros(len(time_s), np.intp)
        for at, (name, (low, high)) in enumerate(self.ranges.items()):
            if name in standing and self.judges_without_an_snr:
                continue
            value = standing.get(name, values[name])
            if (is_bad := ~((value >= low) & (value <= high))).any():
                fault = np.where(is_bad & (fault == 0), 1 + 2 * at + np.isfinite(values[name]), fault)
                values[name] = np.where(is_bad, low, value)
        valid = (fault == 0) & ~np.isnan(snr_db).all(axis=1) if standing else fault == 0
        return Readings(time_s, values | standing, states, memory.in_use), valid, fault

    def _rates(self, screened: Readings) -> FloatArray:
        """As (steps, `snr_inputs`): what each link carries at its reading; with no equipment, its SNR."""
        equipment, rates = self.equipment, []
        for name, at in self.snr_inputs.items():
            snr_db, link = screened.values[name], self.links[at]
            is_known = equipment is not None and link in equipment.links
            rates.append(working_rate_bps(equipment, link, snr_db) if equipment and is_known else snr_db)
        return np.stack(rates, axis=1)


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


def of_chosen(by_link: NDArray[Any], link: Indices) -> NDArray[Any]:
    """From (steps, links), each step's value for the link chosen then."""
    return by_link[np.arange(len(link)), link]
