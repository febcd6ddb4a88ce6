"""A free-space optical link: its settings and its losses."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import model_validator

from linksel import propagation
from linksel._core import FloatArray
from linksel.links.climate import Climate
from linksel.links.fades import Fades, optical_fades, turbulence_classes
from linksel.links.terminal import Losses, Terminal, Weather, quantity, within
from linksel.quantities import QUANTITY

SNOWS_UP_TO_C = 1.0
"""Where a record does not tell snow from rain."""
SHARED_LENGTHS = 1.02
FOG_MODELS: dict[str, Callable[..., FloatArray]] = {
    "kim": propagation.kim_db_km,
    "kruse": propagation.kruse_db_km,
    "al-naboulsi-advection": partial(propagation.al_naboulsi_db_km, fog="advection"),
    "al-naboulsi-radiation": partial(propagation.al_naboulsi_db_km, fog="radiation"),
}


class OpticalLink(Terminal):
    """A link of `kind = "optical"` in an equipment file."""

    kind: Literal["optical"]
    wavelength_nm: Annotated[float, quantity("wavelength_nm")]
    divergence_mrad: Annotated[float, within(0.005, 200, "Give the full angle in milliradians.")] | None = None
    aperture_mm: Annotated[float, within(1, 2000, "Give the receiver's diameter in millimetres.")] | None = None
    jitter_mrad: Annotated[float, within(0, 10, "Give milliradians.")] = 0.0
    optical_gain_db: Annotated[float, within(0, 300)] | None = None
    fog: Literal["kim", "kruse", "al-naboulsi-advection", "al-naboulsi-radiation"] = "kim"
    rain: Literal["p1814", "p1814-0", "none"] = "p1814"
    snow: Literal["p1814", "none"] = "p1814"
    turbulence: Literal["gamma-gamma", "two-sigma", "none"] = "gamma-gamma"

    @model_validator(mode="after")
    def _models_hold(self) -> Self:
        has_beam = self.divergence_mrad is not None and self.aperture_mm is not None
        if has_beam == (self.optical_gain_db is not None):
            raise ValueError("give divergence_mrad and aperture_mm, or else optical_gain_db")
        if self.jitter_mrad and not has_beam:
            raise ValueError("jitter_mrad needs divergence_mrad and aperture_mm")
        FOG_MODELS[self.fog](self.wavelength_nm, 1)  # refuses a wavelength outside the model's range
        return self

    @property
    def needs(self) -> tuple[str, ...]:
        models = {"visibility_km": self.fog, "rain_mm_h": self.rain, "snow_mm_h": self.snow, "cn2": self.turbulence}
        return tuple(column for column, model in models.items() if model != "none")

    def losses(self, weather: Weather) -> Losses:
        per_km, on_windows = self._attenuations_db_km(weather), {}
        if self.rain != "none" and self.wet_loss_db != 0:
            on_windows["wet"] = propagation.wet_window_loss_db(weather["rain_mm_h"], self.wet_loss_db)

        def at(distance_m: FloatArray) -> dict[str, Any]:
            losses = {"geometric": self._geometric_db(distance_m)}
            losses |= {term: rate * (distance_m / 1000) for term, rate in per_km.items()} | on_windows
            if self.turbulence == "two-sigma":
                variance = propagation.rytov_variance(self.wavelength_nm, distance_m, weather["cn2"])
                losses["turbulence"] = 2 * np.sqrt(variance)
            return losses

        return at

    def allowances_db(self, distance_m: FloatArray, weather: Weather) -> dict[str, Any]:
        allowances = {}
        if self.jitter_mrad and self.divergence_mrad and self.aperture_mm:
            beam = (distance_m, self.divergence_mrad, self.aperture_mm)
            allowances["pointing"] = propagation.pointing_loss_db(*beam, self.jitter_mrad, self.fade_outage_pct)
        if self.turbulence == "gamma-gamma":
            shapes = propagation.gamma_gamma_shapes(
                self.wavelength_nm, distance_m, weather["cn2"], self.aperture_mm or 0
            )
            allowances["turbulence"] = propagation.gamma_gamma_margin_db(*shapes, self.fade_outage_pct)
        return allowances

    def fades(self, weather: Weather) -> Callable[[float, Climate], Fades | None]:
        classes, class_of_row = turbulence_classes(weather) if self.turbulence == "gamma-gamma" else ((), 0)
        beam = (self.wavelength_nm, self.divergence_mrad or 0, self.aperture_mm or 0, self.jitter_mrad)

        def at(distance_m: Any, climate: Climate) -> Fades | None:
            if not (classes or self.jitter_mrad):
                return None
            if not np.ndim(distance_m):
                return Fades(*optical_fades(distance_m, *beam, classes), class_of_row)
            # Many hops share a few tables, since each is worked out for a slightly longer hop.
            steps, of_hop = np.unique(np.ceil(np.log(distance_m) / np.log(SHARED_LENGTHS)), return_inverse=True)
            lengths_m = np.minimum(SHARED_LENGTHS**steps, QUANTITY["distance_m"].high)
            each = [Fades(*optical_fades(length_m, *beam, classes), np.zeros(1, int)) for length_m in lengths_m]
            joined = Fades.joined(each)
            return replace(joined, class_of_row=joined.class_of_row[of_hop] + class_of_row)

        return at

    def _attenuations_db_km(self, weather: Weather) -> dict[str, Any]:
        falling = {}
        if self.rain != "none":
            falling["rain"] = propagation.optical_rain_db_km(weather["rain_mm_h"], edition=self.rain == "p1814")
        if self.snow != "none":
            wet = weather["temperature_c"] > 0
            falling["snow"] = propagation.optical_snow_db_km(self.wavelength_nm, weather["snow_mm_h"], wet)
        # Reported visibility includes what is falling, so only the rest of its loss counts as fog or haze.
        visibility_km = propagation.visibility_at_2_pct_km(weather["visibility_km"], weather["contrast"])
        seen = FOG_MODELS[self.fog](self.wavelength_nm, visibility_km)
        if self.snow != "none":  # flakes are far larger than any wavelength, so they stop infrared as they do green
            is_cold = weather["temperature_c"] <= SNOWS_UP_TO_C
            is_snowing = (weather["snow_mm_h"] > 0) | (is_cold & (weather["rain_mm_h"] > 0))
            seen = np.maximum(seen, is_snowing * propagation.extinction_db_km(visibility_km))
        return falling | {"fog": np.maximum(seen - sum(falling.values()), 0)}

    def _geometric_db(self, distance_m: FloatArray) -> FloatArray:
        if self.divergence_mrad is None or self.aperture_mm is None:
            # The paper's equation 9 as printed, which turns negative on short hops.
            frequency_ghz = propagation.SPEED_OF_LIGHT_M_S / self.wavelength_nm
            return propagation.free_space_loss_db(frequency_ghz, distance_m) - (self.optical_gain_db or 0)
        return propagation.beam_spread_loss_db(distance_m, self.divergence_mrad, self.aperture_mm)
