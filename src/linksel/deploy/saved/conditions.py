"""For a model trained on weather: a user's table through `fill_gaps`, with the defaults that the model holds."""

from collections.abc import Collection, Mapping
from contextlib import suppress

import pandas as pd

from linksel.errors import InputError
from linksel.quantities import DEFAULTED, Defaults
from linksel.tables import find_column, microseconds, numeric_columns, parse_times
from linksel.weather import fill_gaps, longitude_from_temperature, solar_hour

CLOCK_COLUMNS = ("solar_hour", "duration_s", "temperature_c")


def with_gaps_filled(
    frame: pd.DataFrame,
    inputs: Collection[str],
    has_cn2_spread: bool,
    defaults: Defaults,
    given: Collection[str],
    assume: Mapping[str, float],
    source: object,
) -> tuple[pd.DataFrame, list[str]]:
    """The frame with each input that has a default or an assumed value filled in, unless it is `given`; and notes."""
    wanted = [name for name in inputs if name in (*DEFAULTED, *assume) and name not in given]
    present = [name for name in dict.fromkeys([*wanted, *CLOCK_COLUMNS]) if find_column(frame, name)]
    weather = pd.DataFrame(numeric_columns(frame, present, source), columns=present)
    if (time := find_column(frame, "time")) and ("cn2" not in weather or weather["cn2"].hasnans):
        with suppress(InputError):  # no decision needs the time itself
            weather["time"] = pd.Series(parse_times(frame[time], source)).array
    if "time" in weather and not has_cn2_spread:
        weather = _by_the_minute(weather)
    filled, notes = fill_gaps(weather, defaults, assume, wanted, with_shares=False)  # this may be one piece of a file
    columns = {find_column(frame, name) or name: filled[name].to_numpy() for name in wanted}
    return frame.assign(**columns), notes


def _by_the_minute(weather: pd.DataFrame) -> pd.DataFrame:
    """A model of release 0.2, which has no spread of Cn², learned night by the minute and not by the clock hour."""
    time = microseconds(weather.pop("time"))
    if "solar_hour" in weather or "temperature_c" not in weather:
        return weather
    longitude_deg = longitude_from_temperature(time, weather["temperature_c"].to_numpy())
    return weather if longitude_deg is None else weather.assign(solar_hour=solar_hour(time, longitude_deg))
