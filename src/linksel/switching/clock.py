"""The time of a replay."""

import numpy as np

from linksel._core import FloatArray


class RecordClock:
    """A clock that starts at 0 and stands still in a record's gaps, so that a gap is neither scored nor clear."""

    def __init__(self, start_s: FloatArray, duration_s: FloatArray) -> None:
        self._start_s, self.edges_s = start_s, np.append(0, np.cumsum(duration_s))

    def row(self, clock_s: FloatArray) -> np.ndarray:
        """The row of the record at each time."""
        return np.searchsorted(self.edges_s[1:-1], clock_s, side="right")

    def utc_s(self, clock_s: FloatArray) -> FloatArray:
        """Seconds since 1970."""
        row = self.row(clock_s)
        return self._start_s[row] + clock_s - self.edges_s[row]

    def clock_s(self, utc_s: float) -> float:
        """How much of the record lies before an instant."""
        row = max(int(np.searchsorted(self._start_s, utc_s)) - 1, 0)
        return float(np.clip(self.edges_s[row] + utc_s - self._start_s[row], 0, self.edges_s[row + 1]))
