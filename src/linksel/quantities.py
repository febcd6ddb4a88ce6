"""The one table of physical quantities: their names in words, units and ranges."""

from typing import NamedTuple

from numpy.typing import ArrayLike

from linksel._core import FloatArray, require_within


class Quantity(NamedTuple):
    low: float
    high: float
    label: str
    unit: str
    hint: str
    """Names the unit that a value outside the range was probably in."""
    plausible: tuple[float, float] | None = None
    """For weather, what occurs. The same weather in another unit mostly falls outside it."""
    missing_ok: bool = True

    @property
    def heading(self) -> str:
        return f"{self.label} ({self.unit})"


def _setting(low: float, high: float, label: str, unit: str, hint: str) -> Quantity:
    return Quantity(low, high, label, unit, hint, missing_ok=False)


QUANTITY = {
    "distance_m": _setting(1, 100_000, "Distance", "m", "Give metres, not kilometres."),
    "frequency_ghz": _setting(1, 1000, "Frequency", "GHz", "Give GHz, not Hz, MHz or THz."),
    "wavelength_nm": _setting(600, 1700, "Wavelength", "nm", "Give nanometres, such as 1550."),
    "rate_mbps": _setting(1e-3, 2e6, "Rate", "Mbit/s", "Give Mbit/s."),
    "outage_pct": _setting(1e-4, 10, "Outage", "%", "Give the percentage of time below the margin, such as 0.1."),
    "target_pct": _setting(
        50, 99.99999, "Target", "%", "Give the percentage of time that the hop must be up, such as 99.99."
    ),
    "r001_mm_h": _setting(0.1, 400, "Rain rate", "mm/h", "Give the one-minute rate of 0.01% of a year, in mm/h."),
    "latitude_deg": _setting(-90, 90, "Latitude", "°N", "Give degrees north, with the latitude first."),
    "longitude_deg": _setting(-180, 180, "Longitude", "°E", "Give degrees east; west is negative."),
    "height_m": _setting(-500, 9000, "Height", "m", "Give metres above sea level."),
    "temperature_c": Quantity(
        -100, 65, "Temperature", "°C", "Give degrees Celsius, not kelvin or Fahrenheit.", (-60, 60)
    ),
    "humidity_pct": Quantity(0, 100, "Humidity", "%", "Give relative humidity in percent.", (1.5, 105)),
    "pressure_hpa": Quantity(300, 1100, "Pressure", "hPa", "Give hPa, not Pa, kPa or inches of mercury.", (500, 1100)),
    "rain_mm_h": Quantity(0, 3000, "Rain", "mm/h", "Give millimetres an hour.", (0, 400)),
    "snow_mm_h": Quantity(0, 3000, "Snow", "mm/h", "Give millimetres of water an hour.", (0, 100)),
    "visibility_km": Quantity(0, 300, "Visibility", "km", "Give kilometres, not metres.", (0, 200)),
    "wind_m_s": Quantity(0, 120, "Wind", "m/s", "Give metres a second.", (0, 100)),
    "cn2": Quantity(
        0, 1e-9, "Cn²", "m^(-2/3)", "Give the value in m^(-2/3), such as 1e-14, not its logarithm.", (0, 1e-11)
    ),
    "contrast": Quantity(1e-6, 0.5, "Contrast threshold", "fraction", "Give a fraction, such as 0.05."),
    "dry_pressure_hpa": Quantity(0, 1100, "Dry pressure", "hPa", "Give hPa, not Pa."),
    "vapour_density_g_m3": Quantity(0, 170, "Vapour density", "g/m³", "Give grams per cubic metre."),
    "liquid_water_g_m3": Quantity(0, 10, "Liquid water", "g/m³", "Give grams per cubic metre."),
}
PLAUSIBLE = {name: quantity.plausible for name, quantity in QUANTITY.items() if quantity.plausible}

STANDARD_DAY = {
    "temperature_c": 15.0,
    "humidity_pct": 60.0,
    "pressure_hpa": 1013.25,
    "rain_mm_h": 0.0,
    "snow_mm_h": 0.0,
    "visibility_km": 20.0,
}
CAUTIOUS_CONTRAST = 0.02
"""The threshold taken for a visibility whose method of measurement is unknown."""
SENSED = (*STANDARD_DAY, "cn2")
"""The weather that a link budget depends on, and that a device can measure."""
DEFAULTED = ("pressure_hpa", "snow_mm_h", "cn2")
"""The weather that has a default. None is safe for rain, visibility, humidity or temperature."""


class Defaults(NamedTuple):
    """What is taken for the weather that stations do not record. Cn² is a median, with a spread around it."""

    cn2_day: float
    cn2_night: float
    cn2_spread_decades: float = 0.0
    contrast: float | None = None
    """The threshold at which visibility was measured; None to tell it from the record."""


def checked(values: ArrayLike, name: str) -> FloatArray:
    """`values` as floats, or an `InputError` if one is outside the range of the quantity `name`."""
    quantity = QUANTITY[name]
    return require_within(values, quantity.low, quantity.high, name, hint=quantity.hint, missing_ok=quantity.missing_ok)
