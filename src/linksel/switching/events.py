"""The worst hours of a replay, kept step by step for its report."""

import numpy as np
import pandas as pd

from linksel._core import FloatArray
from linksel.switching.results import ReplayEvent
from linksel.switching.scoring import Periods
from linksel.switching.simulation import SimulatedHop, Stretch

EVENTS = 3
APART_PERIODS = 12


class EventRecorder:
    """Watches the scored steps go by, and keeps those around the periods that are worst by `badness`."""

    def __init__(self, simulated: SimulatedHop, periods: Periods, badness: FloatArray) -> None:
        self._simulated, self._first = simulated, periods.steps.start
        self._windows: list[range] = []
        badness = badness.copy()
        while len(self._windows) < EVENTS and (badness.max() > 0 or not self._windows):
            worst = int(badness.argmax())
            begin, context = worst * periods.length, (periods.length + 1) // 2
            self._windows.append(periods.steps[max(begin - context, 0) : begin + periods.length + context])
            badness[max(worst - APART_PERIODS, 0) : worst + APART_PERIODS] = 0
        self._snr_db: list[list[FloatArray]] = [[] for _ in self._windows]

    def add(self, stretch: Stretch) -> None:
        for window, kept in zip(self._windows, self._snr_db, strict=True):
            kept.append(
                stretch.snr_db[max(window.start - stretch.first, 0) : max(window.stop - stretch.first, 0)].copy()
            )

    def events(self) -> tuple[ReplayEvent, ...]:
        simulated = self._simulated
        return tuple(
            ReplayEvent(
                instant(simulated, window.start),
                slice(window.start - self._first, window.stop - self._first),
                np.concatenate(kept) - simulated.hop.required_snr_db,
                simulated.weather(np.array(window), ("rain_mm_h", "snow_mm_h", "visibility_km")),
            )
            for window, kept in zip(self._windows, self._snr_db, strict=True)
        )


def instant(simulated: SimulatedHop, step: int) -> pd.Timestamp:
    """When a step begins."""
    return pd.Timestamp(round(simulated.clock.utc_s(np.array([step * simulated.step_s]))[0]), unit="s", tz="UTC")
