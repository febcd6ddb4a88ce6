"""linksel curves"""

from pathlib import Path
from typing import Annotated, Any, Literal

from cyclopts import Parameter

from linksel.cli.output import JsonFlag, print_result
from linksel.cli.weather_options import WeatherOptions, read_record
from linksel.errors import InputError


def curves(
    *,
    distance_m: float,
    out: Path,
    equipment: str = "itu",
    site: Annotated[list[str] | None, Parameter(allow_leading_hyphen=True)] = None,
    links: Annotated[list[str] | None, Parameter(alias="--link", consume_multiple=True)] = None,
    weather: Annotated[list[str] | None, Parameter(consume_multiple=True)] = None,
    rain_mm_h: float | None = None,
    snow_mm_h: float | None = None,
    visibility_km: float | None = None,
    humidity_pct: float | None = None,
    temperature_c: float | None = None,
    pressure_hpa: float | None = None,
    cn2: float | None = None,
    rate_mbps: float | None = None,
    threshold_db: float | None = None,
    modulation: str | None = None,
    detection: Literal["direct", "coherent"] | None = None,
    combining: Literal["selection", "hard", "hysteresis", "mrc"] = "selection",
    hysteresis_db: float = 2,
    snr_db: Annotated[str | None, Parameter(allow_leading_hyphen=True)] = None,
    distances_m: str | None = None,
    samples: int | None = None,
    seed: int = 0,
    reading: WeatherOptions | None = None,
    json: JsonFlag = False,
) -> None:
    """Draw outage, bit error rate and capacity against SNR and distance, as SVG, PDF and CSV.

    Parameters
    ----------
    distance_m
        Length of the hop.
    out
        A folder for the figures and their report.
    equipment
        A preset or a TOML file.
    site
        LAT,LON or LAT,LON,HEIGHT_M, for multipath. Repeat it for the other end.
    links
        The links to draw, the preferred first; all unless given.
    weather
        Some of clear, haze, rain, heavy-rain, fog and dense-fog; or a record, for its median weather and its rain and
        fog of 0.1% of the time. By default clear, rain and fog.
    rain_mm_h
        Rain rate. This and the next three make a weather of their own, or change those of --weather.
    snow_mm_h
        Snowfall, as water.
    visibility_km
        Visibility.
    humidity_pct
        Relative humidity.
    temperature_c
        Air temperature; 15 unless given.
    pressure_hpa
        Pressure at the site; 1013.25 unless given.
    cn2
        Turbulence strength in m^(-2/3); the equipment's daytime value unless given.
    rate_mbps
        A link is down below the SNR that this rate needs; the equipment's min_rate_mbps unless given.
    threshold_db
        One SNR below which any link is down, in place of a rate.
    modulation
        ook, bpsk, dbpsk, qpsk, 8psk to 32psk, or 16qam to 4096qam. By default ook with direct detection, or bpsk.
    detection
        For optical links; direct unless the link has a noise figure.
    combining
        How the hybrid uses its links: the best, hard switching, switching with hysteresis, or maximal-ratio combining.
    hysteresis_db
        How far above the threshold a link is taken up again.
    snr_db
        The SNR axis, such as 0:40; 0:80 unless given.
    distances_m
        The distance axis, such as 100:5000; a tenth of the hop to twice the hop unless given.
    samples
        Check the curves against SNR by Monte Carlo, with this many fades.
    seed
        For the Monte Carlo check.
    """
    from linksel.curves import curves, record_files
    from linksel.report import require_replaceable, write_report, written_files

    require_replaceable(out)
    files = record_files(weather or [])
    given: dict[str, Any] = {"rain_mm_h": rain_mm_h, "snow_mm_h": snow_mm_h, "visibility_km": visibility_km, "cn2": cn2}
    given |= {"humidity_pct": humidity_pct, "temperature_c": temperature_c, "pressure_hpa": pressure_hpa}
    result = curves(
        distance_m,
        weather if (record := read_record(files, reading)) is None else record,
        equipment=equipment,
        site=site,
        links=links,
        rate_mbps=rate_mbps,
        threshold_db=threshold_db,
        modulation=modulation,
        detection=detection,
        combining=combining,
        hysteresis_db=hysteresis_db,
        snr_db=_axis(snr_db, "snr_db", 161),
        distances_m=_axis(distances_m, "distances_m", 41),
        samples=samples,
        seed=seed,
        **given,
    )
    report = write_report(result, out, inputs=[*files, equipment])
    print_result(
        result, json, f"Wrote {report}, with figures/ and tables/ beside it", files=written_files(out), report=report
    )


def _axis(text: str | None, name: str, points: int) -> list[float] | None:
    if text is None:
        return None
    try:
        low, high = map(float, text.split(":"))
    except ValueError as error:
        raise InputError(f"`{name}` is {text!r}; give the two ends, such as 10:500") from error
    return [low + (high - low) * step / (points - 1) for step in range(points)]
