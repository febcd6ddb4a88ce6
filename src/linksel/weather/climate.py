"""A place's climate as weighted samples of weather: a record without an order."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from linksel import propagation
from linksel._core import YEAR_MIN, FloatArray
from linksel.propagation import RainClimate, maps
from linksel.quantities import QUANTITY, STANDARD_DAY, Defaults

RAINY_HUMIDITY_PCT = 95.0
CLEAREST_KM = 50.0
TROPICAL_C = 27.0
TROPICAL_HUMIDITY_PCT = np.linspace(65, 98, len(maps.VAPOUR_EXCEEDED_PCT))
"""With `TROPICAL_C`, the cautious air of a hop whose place is unknown."""
RAIN_STEPS_MM_H = np.array([0, 0.15, 0.4, 0.8, 1.3, 2, 3, *np.geomspace(4, 250, 25), 400, QUANTITY["rain_mm_h"].high])
WARM_MONTHS = 4
# The distribution of rain is smooth in its logarithms, so a polynomial through a few rates gives it at every step.
_LOG_STEPS = np.log(RAIN_STEPS_MM_H[1:-1])
_LOG_NODES = np.interp(np.polynomial.chebyshev.chebpts2(6), (-1, 1), _LOG_STEPS[[0, -1]])
_NODES_TO_STEPS = np.polynomial.polynomial.polyval(
    _LOG_STEPS, np.polynomial.polynomial.polyfit(_LOG_NODES, np.eye(6), 5)
)
_VAPOUR_STEPS = np.array([100, *maps.VAPOUR_EXCEEDED_PCT[1:], 0]) / 100
_DAMPEST = 1.15  # the most vapour of a year over that of 0.1% of it, where the maps end
_LAPSE_K_M, _SCALE_HEIGHT_M = 0.0065, 8400.0
_MOST_WARMER_K = 8.0  # beside a steep range, the map of temperature is itself nearer the lowland than the heights say
_DEW_POINTS_C = np.arange(-90.0, 61)


@dataclass(frozen=True, eq=False)
class SiteClimate:
    """The average year of one place, or of many along a first axis.

    References
    ----------
    ITU-R P.837-7 (rain), P.1510-1 (temperature) and P.836-6 (water vapour).
    """

    r001_mm_h: Any
    """The one-minute rain rate that is exceeded for 0.01% of the year."""
    rain: RainClimate
    temperature_c: FloatArray
    """The mean of each month."""
    vapour_g_m3: FloatArray
    """What is exceeded for each of `maps.VAPOUR_EXCEEDED_PCT`."""
    pressure_hpa: Any

    @classmethod
    def at(cls, latitude_deg: Any, longitude_deg: Any, r001_mm_h: Any = np.nan, height_m: Any = np.nan) -> Self:
        """From the maps. A rain rate that is not NaN scales the rain, and needs no maps.

        The climate's maps smooth valleys and coasts away, so a hop gets the thicker air of the lowest ground nearby, or
        of its own height if that is lower.
        """
        is_stated = ~np.isnan(r001_mm_h)
        if np.all(is_stated) and not maps.has_maps():
            return cls.of_rain_rate(r001_mm_h)
        place = latitude_deg, longitude_deg
        ground_m = maps.ground_height_m(*place)
        height_m = np.fmin(np.minimum(ground_m, maps.lowest_ground_m(*place)), height_m)
        warmer_k = np.minimum(_LAPSE_K_M * (ground_m - height_m), _MOST_WARMER_K)
        return cls(
            np.where(is_stated, r001_mm_h, maps.rain_rate_001_mm_h(*place))[()],
            RainClimate.at(*place).scaled_to(r001_mm_h),
            maps.monthly_temperature_c(*place) + np.expand_dims(warmer_k, -1),
            # Carried far down a mountain, the driest air's steep profile would overtake the dampest's.
            np.minimum.accumulate(maps.vapour_density_g_m3(*place, height_m)[..., ::-1], axis=-1)[..., ::-1],
            STANDARD_DAY["pressure_hpa"] * np.exp(-np.maximum(height_m, -400) / _SCALE_HEIGHT_M),
        )

    @classmethod
    def of_rain_rate(cls, r001_mm_h: Any) -> Self:
        """A typical distribution of rain with this rate, in tropical air at sea level."""
        pressure_hpa = np.full(np.shape(r001_mm_h), STANDARD_DAY["pressure_hpa"])
        temperature_c = np.full((*pressure_hpa.shape, 12), TROPICAL_C)
        vapour_g_m3 = _saturated_g_m3(temperature_c[..., :1]) * TROPICAL_HUMIDITY_PCT / 100
        return cls(r001_mm_h, RainClimate.typical().scaled_to(r001_mm_h), temperature_c, vapour_g_m3, pressure_hpa)

    def take(self, places: Any) -> "SiteClimate":
        rain = RainClimate(self.rain.raining_share[places], self.rain.mean_mm_h[places])
        air = (values[places] for values in (self.temperature_c, self.vapour_g_m3, self.pressure_hpa))
        return SiteClimate(self.r001_mm_h[places], rain, *air)

    def samples(self, defaults: Defaults) -> dict[str, Any]:
        """Three series along a last axis: ever damper air, and ever heavier rain in the cool and the warm months.

        A sample stands for all the weather between the sample before and itself, so the first of a series has no time.
        No map gives fog or turbulence, so the air is clear and calm: the best case for light.
        """
        by_warmth = np.argsort(np.argsort(self.temperature_c, axis=-1), axis=-1) >= 12 - WARM_MONTHS
        exceeded = self.rain.exceeded_by_month([0, *np.exp(_LOG_NODES)])
        series = [self._without_rain(), *(self._in_rain(exceeded, months) for months in (~by_warmth, by_warmth))]
        share, temperature_c, humidity_pct = (np.concatenate(each, axis=-1) for each in zip(*series, strict=True))
        rain_mm_h = np.concatenate([0 * _VAPOUR_STEPS, RAIN_STEPS_MM_H, RAIN_STEPS_MM_H])
        return {
            "start_s": 0 * rain_mm_h,
            "span_s": np.full(rain_mm_h.shape, 60 * YEAR_MIN),
            "duration_s": 60 * YEAR_MIN * share,
            "rain_mm_h": rain_mm_h,
            "temperature_c": temperature_c,
            "humidity_pct": humidity_pct,
            "pressure_hpa": np.expand_dims(self.pressure_hpa, -1),
            "visibility_km": CLEAREST_KM,
            "cn2": min(defaults.cn2_day, defaults.cn2_night),
            "cn2_spread_decades": defaults.cn2_spread_decades,
        }

    def _without_rain(self) -> tuple[FloatArray, FloatArray, FloatArray]:
        """The dampest air is put in the warmest month, or at its dew point if that is higher."""
        vapour_g_m3 = np.concatenate([self.vapour_g_m3, _DAMPEST * self.vapour_g_m3[..., -1:]], axis=-1)
        temperature_c = np.sort(self.temperature_c, axis=-1)[..., np.round(11 * (1 - _VAPOUR_STEPS)).astype(int)]
        temperature_c = np.maximum(temperature_c, np.interp(vapour_g_m3, _saturated_g_m3(_DEW_POINTS_C), _DEW_POINTS_C))
        humidity_pct = np.clip(100 * vapour_g_m3 / _saturated_g_m3(temperature_c), 0, 100)
        dry_share = 1 - self.rain.raining_share.sum(axis=-1, keepdims=True)
        return dry_share * -np.diff(_VAPOUR_STEPS, prepend=1), temperature_c, humidity_pct

    def _in_rain(self, exceeded: FloatArray, months: np.ndarray) -> tuple[FloatArray, FloatArray, FloatArray]:
        exceeded = np.einsum("...m,...mr->...r", months.astype(float), exceeded)
        between = np.exp(np.einsum("...n,nr->...r", np.log(exceeded[..., 1:] + 1e-200), _NODES_TO_STEPS))
        share = -np.diff(np.minimum(between, exceeded[..., :1]), prepend=exceeded[..., [0, 0]], append=0)
        rainfall = months * (self.rain.raining_share * self.rain.mean_mm_h + 1e-12)
        temperature_c = np.average(self.temperature_c, axis=-1, weights=rainfall, keepdims=True)
        return share, np.broadcast_to(np.maximum(temperature_c, 0), share.shape), 0 * share + RAINY_HUMIDITY_PCT


def _saturated_g_m3(temperature_c: FloatArray) -> FloatArray:
    vapour_hpa = propagation.saturation_pressure_hpa(temperature_c, STANDARD_DAY["pressure_hpa"])
    return propagation.vapour_density_g_m3(vapour_hpa, temperature_c)
