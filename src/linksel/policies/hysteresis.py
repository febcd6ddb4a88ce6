"""Fail over at once, and return late."""

from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from linksel._core import FloatArray, require_within
from linksel.deploy import LOST_POLLS, MAX_AGE_S
from linksel.policies.base import Decisions, HopMemory, SnrPolicy, of_chosen
from linksel.policies.history import History, descend
from linksel.policies.holding import HOLD_REASONS, MAX_HOLD_S, TIE_DB, HoldInputs, hold, resume_holding, start_holding
from linksel.policies.hop import LOWEST_MARGIN_DB, chance_up
from linksel.policies.readings import Flags, Readings

DEFAULTS = {"leave_db": 3.0, "band_db": 2.0, "hold_s": 120.0, "lead_s": 0.0}
LOST_POLL_DEFAULTS = {"lost_polls": LOST_POLLS, "max_age_s": MAX_AGE_S}
SETTINGS = DEFAULTS | LOST_POLL_DEFAULTS
LEAVE_DB = (0, 1, 2, 3, 4, 5, 6, 7, 8, 10, 13)
BAND_DB = (0, 1, 2, 3, 4, 6, 9)
HOLD_S = (0, 10, 20, 30, 60, 120, 300, 600, 1800)
LEAD_STEPS = (0, 0.25, 0.5, 0.75, 1, 1.5, 2, 3)


class HysteresisState(NamedTuple):
    holding: FloatArray
    last: FloatArray
    """Each link's last margin, and then the time of that reading."""


@dataclass(frozen=True, init=False)
class Hysteresis(SnrPolicy):
    """Leaves a link as soon as its margin is under `leave_db`, for the fastest link that has enough.

    With no setting given, a replay tunes them. With any, it is scored as given, and the rest take their defaults.

    Parameters
    ----------
    hop, safe_link
        As for any `SnrPolicy`.
    leave_db
        The margin under which a link is left; 3 dB by default.
    band_db
        A move up needs this much more margin, and a link that would be faster even with this much less SNR; 2 dB.
    hold_s
        How long that must have been so; 120 s. Three readings a second apart are a hold of 2 s. It doubles, up
        to eight times its length, for a link that fails again within five holds of being moved to.
    lead_s
        Each margin is judged as it will be this much later, at its slope between the last two readings; 0 s.
    lost_polls, max_age_s
        A link's last reading stands through this many lost polls in a row, for at most this long; 3 and 3,000 s.
    """

    leave_db: float
    band_db: float
    hold_s: float
    lead_s: float
    lost_polls: int = field(repr=False)
    max_age_s: float = field(repr=False)
    needs_training: bool = field(init=False, repr=False)  # type: ignore[misc]
    own_reasons = HOLD_REASONS
    lead_steps: ClassVar[tuple[float, ...]] = (0,)

    def __init__(
        self,
        hop: Any,
        leave_db: float | None = None,
        band_db: float | None = None,
        hold_s: float | None = None,
        lead_s: float | None = None,
        *,
        safe_link: Any = None,
        lost_polls: float = LOST_POLLS,
        max_age_s: float = MAX_AGE_S,
    ) -> None:
        super().__init__(hop, safe_link=safe_link)
        settings = zip(DEFAULTS, (leave_db, band_db, hold_s, lead_s), strict=True)
        given = {name: value for name, value in settings if value is not None}
        for name, value in given.items():
            require_within(value, 0, MAX_HOLD_S if name.endswith("_s") else 100, f"`{name}`")
        require_within(lost_polls, 0, 100, "`lost_polls`")
        require_within(max_age_s, 0, MAX_HOLD_S, "`max_age_s`")
        vars(self).update(DEFAULTS | given, needs_training=not given, lost_polls=int(lost_polls), max_age_s=max_age_s)

    def describe(self) -> str:
        ahead = f", projected {self.lead_s:g} s ahead at its last slope," if self.lead_s else ""
        band = f" by a band of {self.band_db:g} dB" if self.band_db else ""
        return (
            f"leave a link as soon as its margin{ahead} is under {self.leave_db:g} dB, and move to a faster one once "
            f"that has been good enough{band} for {self.hold_s:g} s"
        )

    def changed(self, **settings: float) -> Self:
        """A copy with some settings changed, which is scored as given."""
        return type(self)(self.hop, **{name: getattr(self, name) for name in SETTINGS} | settings)

    def parameters(self) -> dict[str, float]:
        always = "leave_db", "band_db", "hold_s"
        return {
            name: own for name, usual in SETTINGS.items() if (own := getattr(self, name)) != usual or name in always
        }

    def start(self) -> HopMemory:
        links = len(self.links)
        return self.remembering(HysteresisState(start_holding(links), np.full(links + 1, np.nan)))

    def choose(self, readings: Readings, valid: Flags, state: HysteresisState) -> Decisions:
        snr_db = self.snr_db(readings) + TIE_DB
        margins_db = self.hop.margins_db(snr_db)
        projected_db = _projected(readings.time_s, margins_db, self.lead_s, state.last)
        rates_bps = self.hop.rates_bps(snr_db), self.hop.rates_bps(snr_db - self.band_db)
        levels = HoldInputs.of(readings.time_s, valid, readings.states, margins_db, projected_db, *rates_bps)
        holding = resume_holding(state.holding, readings.in_use)
        link, reason = hold(levels, self.leave_db, self.band_db, self.hold_s, self.safe, holding)
        return Decisions(link, chance_up(of_chosen(margins_db, link)), reason)

    def fit(self, history: History) -> Self:
        """The settings with the least cost, searched from the present ones and from a wary start."""
        readings, valid, _ = self.screen(history.readings)
        time_s, snr_db = readings.time_s, self.snr_db(readings) + TIE_DB
        margins_db = self.hop.margins_db(snr_db)

        @lru_cache(len(BAND_DB))
        def rates_bps(less_db: float) -> FloatArray:
            rates = np.empty_like(snr_db)
            for steps in history.pieces():
                rates[steps] = self.hop.rates_bps(snr_db[steps] - less_db)
            return rates

        @lru_cache(len(BAND_DB) + 2)
        def levels(band_db: float, lead_s: float) -> HoldInputs:
            projected_db = _projected(time_s, margins_db, lead_s, self.start().own.last)
            return HoldInputs.of(
                time_s, valid, readings.states, margins_db, projected_db, rates_bps(0), rates_bps(band_db)
            )

        def cost_s(leave_db: float, band_db: float, hold_s: float, lead_s: float) -> float:
            link, _ = hold(levels(band_db, lead_s), leave_db, band_db, hold_s, self.safe, self.start().own.holding)
            return history.outcome(link).cost_s

        leads_s = [steps * history.step_s for steps in self.lead_steps]
        starts = [(self.leave_db, self.band_db, self.hold_s, self.lead_s), (6, 0, 600, leads_s[len(leads_s) // 2])]
        levels(self.band_db, self.lead_s)  # now, or each thread would work them out
        best = descend(cost_s, (LEAVE_DB, BAND_DB, HOLD_S, leads_s), starts)
        return self.changed(**dict(zip(DEFAULTS, best, strict=True)))


class LevelAndSlope(Hysteresis):
    """Hysteresis whose `lead_s` is tuned too, so that it leaves a falling link early and keeps a steady one longer."""

    lead_steps = LEAD_STEPS


def _projected(time_s: FloatArray, margins_db: FloatArray, lead_s: float, last: FloatArray) -> FloatArray:
    """Each margin `lead_s` later. No slope lifts a link that is down, and none is taken from a link beyond reading."""
    if not lead_s:
        return margins_db
    rows = np.vstack([last, np.column_stack([margins_db, time_s])])
    last[:] = rows[-1]
    before_db, elapsed_s = rows[:-1, :-1], np.diff(rows[:, -1:], axis=0)
    has_slope = (margins_db >= 0) & (before_db > LOWEST_MARGIN_DB) & (elapsed_s > 0)
    change_db = np.divide(lead_s * (margins_db - before_db), elapsed_s, np.zeros_like(margins_db), where=has_slope)
    return margins_db + change_db
