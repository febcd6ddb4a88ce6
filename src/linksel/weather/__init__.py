"""Weather records: reading any station's files into one form, auditing them, and making synthetic ones."""

from linksel.weather.auditing import Audit, audit
from linksel.weather.climate import SiteClimate
from linksel.weather.derived import longitude_from_temperature, solar_hour
from linksel.weather.evidence import lack_in_words, lacking
from linksel.weather.gaps import fill_gaps
from linksel.weather.peaks import spread_rain
from linksel.weather.preparation import PreparedWeather, Samples, WeatherLike, station_of
from linksel.weather.quantities import COLUMNS, QUANTITIES
from linksel.weather.reading import as_record, read_weather
from linksel.weather.reports import Options
from linksel.weather.synthetic import simulate_weather
from linksel.weather.writing import write_weather

__all__ = [
    "COLUMNS",
    "QUANTITIES",
    "Audit",
    "PreparedWeather",
    "as_record",
    "audit",
    "fill_gaps",
    "read_weather",
    "simulate_weather",
    "spread_rain",
    "write_weather",
]
