"""Propagation models as pure functions on arrays, one module a standard.

Arguments broadcast, and a scalar gives a scalar. A missing (NaN) weather value gives NaN. A value outside a model's
range raises `InputError`.
"""

from linksel.propagation.beam import beam_spread_loss_db, pointing_loss_db, sway_outage
from linksel.propagation.fading import lognormal_margin_db, radio_law, rician_margin_db
from linksel.propagation.measured_rain import (
    rain_averaging,
    wet_antenna_loss_db,
    wet_antenna_spread_db,
    wet_window_loss_db,
    wetness,
)
from linksel.propagation.p453 import saturation_pressure_hpa, vapour_density_g_m3, vapour_pressure_hpa
from linksel.propagation.p525 import SPEED_OF_LIGHT_M_S, free_space_loss_db
from linksel.propagation.p530 import (
    MULTIPATH_ABOVE_M,
    earth_bulge_m,
    fresnel_radius_m,
    multipath_occurrence_pct,
    multipath_outage_pct,
    rain_fade_db,
    rain_outage_pct,
    rain_path_factor,
    worst_month_excess_db,
)
from linksel.propagation.p676 import gas_attenuation_db_km
from linksel.propagation.p837 import RainClimate
from linksel.propagation.p838 import rain_attenuation_db_km, rain_power_law
from linksel.propagation.p840 import fog_attenuation_db_km, fog_water_g_m3
from linksel.propagation.p841 import worst_month_pct
from linksel.propagation.p1814 import optical_rain_db_km, optical_snow_db_km
from linksel.propagation.turbulence import gamma_gamma_margin_db, gamma_gamma_shapes, rytov_variance
from linksel.propagation.visibility import (
    DB_PER_NEPER,
    al_naboulsi_db_km,
    extinction_db_km,
    kim_db_km,
    kruse_db_km,
    visibility_at_2_pct_km,
)

__all__ = [
    "SPEED_OF_LIGHT_M_S",
    "al_naboulsi_db_km",
    "beam_spread_loss_db",
    "earth_bulge_m",
    "extinction_db_km",
    "fog_attenuation_db_km",
    "fog_water_g_m3",
    "free_space_loss_db",
    "fresnel_radius_m",
    "gamma_gamma_margin_db",
    "gamma_gamma_shapes",
    "gas_attenuation_db_km",
    "kim_db_km",
    "kruse_db_km",
    "lognormal_margin_db",
    "multipath_occurrence_pct",
    "multipath_outage_pct",
    "optical_rain_db_km",
    "optical_snow_db_km",
    "pointing_loss_db",
    "rain_attenuation_db_km",
    "rain_averaging",
    "rain_fade_db",
    "rain_outage_pct",
    "rain_path_factor",
    "rain_power_law",
    "rician_margin_db",
    "rytov_variance",
    "saturation_pressure_hpa",
    "sway_outage",
    "vapour_density_g_m3",
    "vapour_pressure_hpa",
    "visibility_at_2_pct_km",
    "wet_antenna_loss_db",
    "wet_antenna_spread_db",
    "wet_window_loss_db",
    "worst_month_excess_db",
    "worst_month_pct",
]
