"""Rain from a climate, shared among the rows of a record that has none."""

import math

import numpy as np
import pandas as pd

from linksel._core import HOUR_S, FloatArray, weighted_sum
from linksel.errors import InputError
from linksel.propagation import RainClimate
from linksel.quantities import QUANTITY

DAMPEST_OVER_RAINING = 4
"""With no reports to go by, the rain falls within the dampest rows, which last this many times as long as it does."""
LEAST_HUMIDITY_PCT = 90.0
_EXCEEDED_SHARES = np.geomspace(1e-9, 1, 1000)  # of the time that it rains


class MappedRain:
    """Each row that carries rain holds the whole year's distribution, in proportion to its length.

    Those rows are the ones with reported precipitation, so that rain comes with the visibility that it really had.
    If they are too few to hold the climate's rain, the dampest rows join them.

    Attributes
    ----------
    carries
        For each row of the record, whether it carries rain.
    samples_a_row
        How many samples such a row needs, for the record's rain to be smooth down to 0.0001% of the time.
    """

    def __init__(self, record: pd.DataFrame, usable: np.ndarray, climate: RainClimate) -> None:
        if climate.raining_share.size != 12:
            raise InputError("`rain` must be the climate of one place")
        duration_s = record["duration_s"].to_numpy(float) * usable
        share = duration_s / duration_s.sum()
        raining_share = float(climate.raining_share.sum())
        self.carries = usable & (np.asarray(record.get("precipitation_reported", 0)) > 0)
        self._is_reported = weighted_sum(share, self.carries) > raining_share
        if not self._is_reported:
            self.carries |= usable & _dampest(record, share, DAMPEST_OVER_RAINING * raining_share)
        self._carrying_share = weighted_sum(share, self.carries)
        self._raining_share = max(raining_share, 1e-3 * _EXCEEDED_SHARES[0])
        time_pct = np.maximum(100 * self._raining_share * _EXCEEDED_SHARES, 1e-10)
        self._rates_mm_h = np.append(climate.rate_mm_h(time_pct[:-1]), 0)
        self._r001_mm_h = climate.rate_mm_h(0.01).item()
        rows = np.ceil(duration_s[self.carries] / HOUR_S).sum()
        # Samples crowd into a row's worst moments as the cube, and a handful of rows cannot make up for each other.
        self.samples_a_row = math.ceil(max((1e8 / rows) ** (1 / 3), 16_384 / rows))

    def falling(self, row: np.ndarray, exceeded: FloatArray, humidity_pct: FloatArray) -> dict[str, FloatArray]:
        """For each of some rows, the rain that is exceeded for that share of its time, and the humidity in it."""
        share = np.maximum(exceeded * self._carrying_share / self._raining_share, _EXCEEDED_SHARES[0])
        rain_mm_h = self.carries[row] * np.interp(np.log(share), np.log(_EXCEEDED_SHARES), self._rates_mm_h)
        return {
            "rain_mm_h": np.minimum(rain_mm_h, QUANTITY["rain_mm_h"].high),
            "humidity_pct": np.maximum(humidity_pct, np.where(rain_mm_h > 0, LEAST_HUMIDITY_PCT, 0)),
        }

    @property
    def note(self) -> str:
        rows = "the times with reported precipitation" if self._is_reported else "the dampest times"
        return (
            "The record has rain for under half of its time, if at all, so all rain is taken from the climate, with "
            f"{self._r001_mm_h:.0f} mm/h for 0.01% of a year. It is shared evenly among {rows}, whatever the season."
        )


def _dampest(record: pd.DataFrame, share: FloatArray, wanted_share: float) -> np.ndarray:
    """The most humid rows, for at least that share of the time. Without humidity, those of the lowest visibility."""
    has_humidity = weighted_sum(share, record["humidity_pct"].notna().to_numpy()) >= 0.5
    dryness = (-record["humidity_pct"] if has_humidity else record["visibility_km"]).fillna(np.inf).to_numpy()
    return dryness <= np.quantile(dryness, min(wanted_share, 1), weights=share, method="inverted_cdf")
