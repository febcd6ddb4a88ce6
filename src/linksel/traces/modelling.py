"""A trace from weather, through the link budget."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from linksel.links import Climate, Equipment, Hop, losses_by_distance, snr_after, weather_arrays
from linksel.propagation import RainClimate
from linksel.traces.trace import Trace
from linksel.weather import PreparedWeather, Samples, SiteClimate, WeatherLike

WEATHER_LOSSES = ("fog", "rain", "wet", "snow", "gas", "turbulence")
_TIMES = ("start_s", "span_s", "duration_s")


def prepare_weather(
    weather: WeatherLike,
    equipment: Equipment,
    assume: Mapping[str, float] | None = None,
    peaks: bool = True,
    rain: RainClimate | None = None,
) -> PreparedWeather:
    """A record as this equipment can be judged on it."""
    needs = {name: link.needs for name, link in equipment.links.items()}
    return PreparedWeather(weather, needs, equipment.defaults, assume=assume, peaks=peaks, rain=rain)


def model_trace(hop: Hop, samples: Samples, *, allow_for_fades: bool = False) -> Trace:
    """The trace of a hop in prepared weather. See `trace_by_distance`."""
    return trace_by_distance(hop.equipment, samples, allow_for_fades=allow_for_fades)(hop.distance_m, hop.climate)


def trace_by_distance(equipment: Equipment, samples: Samples, *, allow_for_fades: bool = False) -> Callable[..., Trace]:
    """The trace as a function of distance, climate and perhaps some links' names, having paid for the weather once.

    Its SNR is the mean, and it carries the fast fades around that. With `allow_for_fades` it is the budget's SNR, less
    the fade of `fade_outage_pct` of the time, as a selector should see it; then each sample may have its own distance.
    """
    spread = {name: values for name, values in samples.items() if name == "cn2_spread_decades"}
    weather = weather_arrays(samples, {}, equipment) | spread
    losses_at = {name: losses_by_distance(link, weather, allow_for_fades) for name, link in equipment.links.items()}
    fades_at = {} if allow_for_fades else {name: link.fades(weather) for name, link in equipment.links.items()}
    times: Any = {name: samples[name] for name in _TIMES}

    def at(distance_m: Any, climate: Climate | None = None, names: Collection[str] = equipment.names) -> Trace:
        snr_db, fades, losses_db = {}, {}, {}
        shape = np.broadcast_shapes(samples["duration_s"].shape, np.shape(distance_m))
        for name in names:
            losses = losses_at[name](distance_m)
            snr_db[name] = np.broadcast_to(snr_after(equipment.links[name], losses), shape)
            losses_db[name] = {term: np.broadcast_to(losses[term], shape) for term in WEATHER_LOSSES if term in losses}
            if name in fades_at and (own := fades_at[name](distance_m, climate or Climate())):
                fades[name] = own
        return Trace(equipment, **times, snr_db=snr_db, fades=fades, losses_db=losses_db, weather=weather)

    return at


def climate_trace_by_distance(equipment: Equipment, climate: SiteClimate) -> Callable[..., Trace]:
    """The same for an average year. Arrays of places or of distances give a trace with a row for each."""
    trace_at = trace_by_distance(equipment, climate.samples(equipment.defaults))

    def at(distance_m: Any, multipath: Climate, names: Collection[str] = equipment.names) -> Trace:
        trace = trace_at(
            np.expand_dims(distance_m, -1), Climate(*(np.expand_dims(each, -1) for each in multipath)), names
        )
        spread_db = {name: np.maximum(np.roll(own, 1, axis=-1) - own, 0) for name, own in trace.snr_db.items()}
        return replace(trace, spread_db=spread_db)

    return at
