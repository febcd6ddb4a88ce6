"""A radio link, from 1 GHz to 1 THz: its settings and its losses."""

from collections.abc import Callable
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import BeforeValidator, model_validator

from linksel import propagation
from linksel._core import FloatArray
from linksel.links.climate import Climate
from linksel.links.fades import DEPTHS_DB, MULTIPATH_DEPTHS_DB, Fades, radio_fades
from linksel.links.terminal import Losses, Terminal, Weather, quantity, within
from linksel.propagation import MULTIPATH_ABOVE_M
from linksel.quantities import QUANTITY, STANDARD_DAY

# Below this frequency, gases and fog cost hundredths of a dB/km, so a standard day can stand in for missing readings.
CLEAR_BELOW_GHZ = 10
TILT_DEG = {"horizontal": 0, "circular": 45, "vertical": 90}
AIR = ("humidity_pct", "temperature_c", "pressure_hpa")


def _one_or_two_gains(given: object) -> float | tuple[float, float]:
    gain = within(-10, 75, "Give the gain of one antenna, or of each end as a pair such as [38, 44].").func
    return tuple(map(gain, given)) if isinstance(given, list | tuple) and len(given) == 2 else gain(given)  # type: ignore


class RadioLink(Terminal):
    """A link of `kind = "radio"` in an equipment file."""

    kind: Literal["radio"]
    frequency_ghz: Annotated[float, quantity("frequency_ghz")]
    antenna_gain_dbi: Annotated[float | tuple[float, float], BeforeValidator(_one_or_two_gains)]
    polarisation: Literal["horizontal", "vertical", "circular"] = "horizontal"
    gas: Literal["p676", "linear", "none"] = "p676"
    gas_db_km: Annotated[float, within(0, 1000)] = 0.0
    gas_db_km_per_pct: Annotated[float, within(0, 100)] = 0.0
    rain: Literal["measured", "p838", "p530", "none"] = "measured"
    """The value "p530" means "measured" too: that standard's path factor is optimistic on each minute's rain."""
    multipath: Literal["p530", "none"] = "p530"
    snow: Literal["as-rain", "none"] = "as-rain"
    fog: Literal["p840", "none"] = "p840"
    rician_k_db: Annotated[float, within(-40, 25)] | None = None
    lognormal_sigma_db: Annotated[float, within(0, 30)] | None = None

    @model_validator(mode="after")
    def _models_hold(self) -> Self:
        if self.rician_k_db is not None and self.lognormal_sigma_db is not None:
            raise ValueError("give rician_k_db or lognormal_sigma_db, not both")
        if self.gas == "linear" and not (self.gas_db_km or self.gas_db_km_per_pct):
            raise ValueError('gas = "linear" needs gas_db_km or gas_db_km_per_pct')
        if self.gas != "linear" and self.gas_db_km:
            raise ValueError('gas_db_km counts only with gas = "linear"')
        return self

    @property
    def gain_db(self) -> float:
        return float(np.broadcast_to(self.antenna_gain_dbi, 2).sum())

    @property
    def needs(self) -> tuple[str, ...]:
        by_term = [
            (self.rain != "none", ["rain_mm_h"]),
            (self._has_snow, ["snow_mm_h"]),
            (self.gas == "linear", ["humidity_pct"]),
            (self.gas == "p676" and self.frequency_ghz >= CLEAR_BELOW_GHZ, AIR),
            (
                self.fog != "none" and self.frequency_ghz >= CLEAR_BELOW_GHZ,
                ["visibility_km", "humidity_pct", "temperature_c"],
            ),
        ]
        return tuple(dict.fromkeys(column for used, columns in by_term if used for column in columns))

    @property
    def tilt_deg(self) -> float:
        return TILT_DEG[self.polarisation]

    def losses(self, weather: Weather) -> Losses:
        spare = {column: value for column, value in STANDARD_DAY.items() if column not in self.needs}
        weather = {**weather, **{name: np.nan_to_num(weather[name], nan=value) for name, value in spare.items()}}
        falling, on_antennas = self._falling_mm_h(weather), self._wet_db(weather["rain_mm_h"])
        per_km = {"gas": self.gas_db_per_km(weather)} if self.gas != "none" else {}
        for term, rate_mm_h in falling.items():
            per_km[term] = propagation.rain_attenuation_db_km(self.frequency_ghz, rate_mm_h, self.tilt_deg)
        if self.fog != "none":
            per_km["fog"] = self._fog_db_km(weather)

        def at(distance_m: FloatArray) -> dict[str, Any]:
            # In the near field, the antennas cannot collect more than was sent.
            spreading = np.maximum(propagation.free_space_loss_db(self.frequency_ghz, distance_m), self.gain_db)
            along = {term: rate * (distance_m / 1000) for term, rate in per_km.items()}
            if self.rain in ("measured", "p530"):
                along |= {
                    term: along[term] * propagation.rain_averaging(rate, distance_m) for term, rate in falling.items()
                }
            if self._has_snow:  # as much as its water adds to the rain
                along["snow"] = np.maximum(along["snow"] - along["rain"], 0)
            if self.fog != "none":  # rain and snow lower the visibility too, so only the rest counts as fog
                along["fog"] = np.maximum(along["fog"] - along.get("rain", 0) - along.get("snow", 0), 0)
            return {"free_space": spreading} | along | on_antennas

        return at

    def allowances_db(self, distance_m: FloatArray, weather: Weather) -> dict[str, Any]:
        if self.rician_k_db is not None:
            return {"fading": propagation.rician_margin_db(self.rician_k_db, self.fade_outage_pct)}
        if self.lognormal_sigma_db:
            return {"fading": propagation.lognormal_margin_db(self.lognormal_sigma_db, self.fade_outage_pct)}
        return {}

    def fades(self, weather: Weather) -> Callable[[float, Climate], Fades | None]:
        own, wet_db = self._own_fades()[None], np.zeros(())
        if self._gets_wet:
            wet_db = propagation.wet_antenna_spread_db(self.frequency_ghz, weather["rain_mm_h"], self.wet_loss_db)

        def at(distance_m: Any, climate: Climate) -> Fades | None:
            by_p530 = self.p530_outage(MULTIPATH_DEPTHS_DB, distance_m, climate)
            if not (own.any() or np.any(by_p530) or self._gets_wet):
                return None
            return Fades(own, {"multipath": own}, 0, np.log(by_p530 + 1e-100) if np.any(by_p530) else None, wet_db)

        return at

    def multipath_outage(self, margin_db: FloatArray, distance_m: Any, climate: Climate) -> FloatArray:
        """The chance that multipath exceeds a margin: by P.530 or by the link's own fading law, whichever is more."""
        own = np.interp(margin_db, DEPTHS_DB, self._own_fades()) if self._own_fades().any() else 0
        return np.maximum(own, self.p530_outage(margin_db, distance_m, climate))

    def _own_fades(self) -> FloatArray:
        return radio_fades(self.rician_k_db, self.lognormal_sigma_db)

    def p530_outage(self, margin_db: FloatArray, distance_m: Any, climate: Climate) -> Any:
        """The chance that P.530's clear-air multipath exceeds a margin, which is zero on a short hop."""
        is_long = np.greater(distance_m, MULTIPATH_ABOVE_M) & (self.multipath == "p530")
        return is_long * climate.multipath_outage(self.frequency_ghz, distance_m, margin_db) if is_long.any() else 0

    def gas_db_per_km(self, weather: Weather) -> FloatArray:
        if self.gas != "p676":
            return self.gas_db_km + self.gas_db_km_per_pct * weather["humidity_pct"] * (self.gas == "linear")
        air = np.broadcast_arrays(*(weather[column] for column in AIR))
        # The samples of one report follow one another and share their air, so each run is worked out once.
        flat = [np.ravel(each) for each in air]
        is_new = np.ones(flat[0].size, bool)
        is_new[1:] = np.logical_or.reduce([each[1:] != each[:-1] for each in flat])
        firsts = np.flatnonzero(is_new)
        humidity, temperature, pressure = (each[firsts] for each in flat)
        vapour_hpa = propagation.vapour_pressure_hpa(humidity, temperature, pressure)
        density = propagation.vapour_density_g_m3(vapour_hpa, temperature)
        gas = propagation.gas_attenuation_db_km(self.frequency_ghz, pressure - vapour_hpa, temperature, density)
        return np.repeat(gas, np.diff(firsts, append=is_new.size)).reshape(air[0].shape)

    @property
    def _gets_wet(self) -> bool:
        return self.rain != "none" and self.wet_loss_db != 0

    @property
    def _has_snow(self) -> bool:
        return self.rain != "none" and self.snow != "none"

    def _falling_mm_h(self, weather: Weather) -> dict[str, FloatArray]:
        """The rain, and under the name `snow` all that falls."""
        falling = {} if self.rain == "none" else {"rain": weather["rain_mm_h"]}
        if self._has_snow:
            falling["snow"] = np.minimum(weather["rain_mm_h"] + weather["snow_mm_h"], QUANTITY["rain_mm_h"].high)
        return falling

    def _fog_db_km(self, weather: Weather) -> FloatArray:
        measured_km = propagation.visibility_at_2_pct_km(weather["visibility_km"], weather["contrast"])
        water = propagation.fog_water_g_m3(np.fmin(weather["visibility_km"], measured_km), weather["humidity_pct"])
        return (
            propagation.fog_attenuation_db_km(self.frequency_ghz, water, weather["temperature_c"])
            if water.any()
            else water
        )

    def _wet_db(self, rain_mm_h: FloatArray) -> dict[str, FloatArray]:
        if not self._gets_wet:
            return {}
        return {"wet": propagation.wet_antenna_loss_db(self.frequency_ghz, rain_mm_h, self.wet_loss_db)}
