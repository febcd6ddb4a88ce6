"""linksel budget"""

import math
from typing import Any

from linksel.cli.output import JsonFlag, print_json, print_table
from linksel.errors import InputError


def budget(
    *,
    distance_m: float,
    rain_mm_h: float | None = None,
    snow_mm_h: float | None = None,
    humidity_pct: float | None = None,
    visibility_km: float | None = None,
    temperature_c: float | None = None,
    pressure_hpa: float | None = None,
    cn2: float | None = None,
    equipment: str = "itu",
    rate_mbps: float | None = None,
    rule: str | None = None,
    json: JsonFlag = False,
) -> None:
    """Itemise each link's budget in one weather.

    Parameters
    ----------
    distance_m
        Length of the hop.
    rain_mm_h
        Rain rate; none unless given.
    snow_mm_h
        Snowfall, as water; none unless given.
    humidity_pct
        Relative humidity; 60 unless given.
    visibility_km
        Visibility; 20 unless given.
    temperature_c
        Air temperature; 15 unless given.
    pressure_hpa
        Pressure at the site; 1013.25 unless given.
    cn2
        Turbulence strength in m^(-2/3); the equipment's daytime value unless given.
    equipment
        A preset or a TOML file.
    rate_mbps
        The rate that the margin is for; the equipment's min_rate_mbps unless given.
    rule
        least-energy (the default), highest-snr or highest-capacity (the default without power_draw_w).
    """
    from linksel.links import link_budget

    given: dict[str, Any] = {
        "rain_mm_h": rain_mm_h,
        "snow_mm_h": snow_mm_h,
        "humidity_pct": humidity_pct,
        "visibility_km": visibility_km,
        "temperature_c": temperature_c,
        "pressure_hpa": pressure_hpa,
        "cn2": cn2,
    }
    for name, value in given.items():
        if value is not None and math.isnan(value):
            raise InputError(f"`{name}` is nan. Give a number, or leave it out.")
    result = link_budget(distance_m, equipment=equipment, rate_mbps=rate_mbps, rule=rule, **given)
    weather = {name: result.weather[name] for name in given}
    if json:
        summary = {"selected": result.selected, "rule": result.rule, "distance_m": distance_m, "weather": weather}
        summary |= {"rate_mbps": result.equipment.min_rate_mbps, "capacity_bps": result.capacity_bps}
        print_json(summary | {"links": result.links})
        return
    print(f"At {distance_m:g} m, with " + ", ".join(f"{name} {value:g}" for name, value in weather.items()))
    print_table(["", *result.names], result.items())  # the rows of to_frame, without the wait for pandas
    print(result.headline())
