"""The columns of a weather record, and those that a file may give it in."""

QUANTITIES = (
    "temperature_c",
    "humidity_pct",
    "pressure_hpa",
    "rain_mm_h",
    "snow_mm_h",
    "visibility_km",
    "wind_m_s",
    "cn2",
)
COLUMNS = ("time", "duration_s", *QUANTITIES)
OPTIONAL = ("solar_hour", "wet_fraction", "precipitation_reported")
SYNTHETIC, TYPICAL_YEAR = "synthetic", "typical-year"
"""The values of the column `source`, which marks a record that is not a run of observations."""

KINDS = (
    "duration_s",
    "temperature_c",
    "dew_point_c",
    "humidity_pct",
    "pressure_hpa",
    "sea_level_hpa",
    "rain_mm_h",
    "snow_mm_h",
    "precipitation_mm",
    "visibility_km",
    "wind_m_s",
    "cn2",
    *OPTIONAL,
)
"""The quantities that are read from a file. `linksel.quantities` has their ranges and units."""
