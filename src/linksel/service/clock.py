"""A hop's own clock, which a wrong stamp cannot break."""

import time
from collections import deque
from statistics import median_low

from linksel._core import DAY_S
from linksel.deploy import LOST_POLLS

REMEMBERED_INTERVALS = 5
LONGEST_FIRST_S = 1000.0


class HopClock:
    """Advances by the time between two stamps if that is believable, and otherwise by the server's monotonic clock.

    An interval is believable if a few lost polls explain it. A poller that slows down for good is soon believed.
    """

    def __init__(self) -> None:
        self._now_ms = 0
        self._has_begun = False
        self._stamp_s: float | None = None
        self._heard_s = time.monotonic()
        self._intervals_s: deque[float] = deque(maxlen=REMEMBERED_INTERVALS)

    @property
    def age_s(self) -> float:
        """How long ago the last reading came."""
        return time.monotonic() - self._heard_s

    def advance(self, stamp_s: float | None) -> float:
        """The hop's time at a new reading."""
        elapsed_s = self.age_s if self._has_begun else 0.0
        if stamp_s is not None and self._stamp_s is not None:
            interval_s = stamp_s - self._stamp_s
            longest_s = (LOST_POLLS + 1) * median_low(self._intervals_s) if self._intervals_s else LONGEST_FIRST_S
            if 0 < interval_s < DAY_S:
                self._intervals_s.append(interval_s)
            if 0 < interval_s <= longest_s:
                elapsed_s = interval_s
        self._now_ms += round(1000 * elapsed_s)  # whole, so that no rounding adds a poll to a hold
        self._stamp_s, self._heard_s, self._has_begun = stamp_s, time.monotonic(), True
        return self._now_ms / 1000
