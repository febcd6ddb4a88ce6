import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm

from linksel import Hop, InputError, read_weather
from linksel.propagation import maps
from linksel.propagation.p837 import RainClimate
from linksel.traces import model_trace, prepare_weather
from linksel.weather.preparation import lacks_rain, station_of

EQUIPMENT = Hop(1000, "e-band-fso").equipment
TYPICAL = RainClimate.typical()


def airport(rows, step="h", **columns):
    """A record with no gauge, whose visibility falls as its humidity rises."""
    humidity_pct = np.random.default_rng(1).uniform(30, 100, rows).round()
    time = pd.date_range("2021-01-01", periods=rows, freq=step, tz="UTC")
    usual = {"temperature_c": 12.0, "humidity_pct": humidity_pct, "visibility_km": (100.5 - humidity_pct) / 2}
    return pd.DataFrame({"time": time, **usual, **columns})


def samples_of(weather):
    return pd.concat(map(pd.DataFrame, weather.samples()))


@pytest.mark.parametrize(("rows", "step"), [(3, "h"), (48, "h"), (720, "h"), (8760, "h"), (20_000, "min"), (90, "D")])
@pytest.mark.parametrize("peaks", [True, False])
def test_a_record_of_any_length_holds_the_years_rain(rows, step, peaks):
    weather = prepare_weather(airport(rows, step), EQUIPMENT, peaks=peaks, rain=TYPICAL)
    samples = samples_of(weather)
    assert samples["duration_s"].sum() == pytest.approx(weather.total_s)
    assert samples["start_s"].is_monotonic_increasing
    for share in (1e-2, 1e-3, 1e-4, 1e-5, 1e-6):
        rate_mm_h = 1.5 * np.exp(1.26 * norm.isf(share / 0.05) - 0.7938)  # P.837-7, for 5% of the time at 1.5 mm/h
        found_s = samples["duration_s"][samples["rain_mm_h"] > rate_mm_h].sum()
        assert found_s / weather.total_s == pytest.approx(share, rel=0.1)
    assert samples["humidity_pct"][samples["rain_mm_h"] > 0].min() >= 90


def test_rain_falls_when_it_was_reported_or_else_in_the_dampest_rows():
    def hours_of_rain(reported):
        record = airport(1000, precipitation_reported=reported.astype(float))
        samples = samples_of(prepare_weather(record, EQUIPMENT, rain=TYPICAL))
        return np.unique(samples["start_s"][samples["rain_mm_h"] > 0] - samples["start_s"].min()).astype(int) // 3600

    hours = np.arange(1000)
    assert hours_of_rain(hours % 10 == 0).tolist() == hours[::10].tolist()
    carrying = hours_of_rain(hours == 0)
    assert carrying[0] == 0
    assert 200 <= len(carrying) < 230
    assert airport(1000)["humidity_pct"][carrying[1:]].min() > 80


def test_a_gauge_for_under_half_of_the_time_is_set_aside():
    rain_mm_h = np.where(np.arange(8760) < 4000, 0.0, np.nan)
    rain_mm_h[5] = 30
    weather = prepare_weather(airport(8760, rain_mm_h=rain_mm_h), EQUIPMENT, rain=TYPICAL)
    assert lacks_rain(weather.record)
    assert weather.rain_from_climate
    assert weather.total_s == 8760 * 3600
    assert weather.doubts() == ()
    assert any("taken from the climate" in note for note in weather.notes)
    assert not weather.rows()["rain_mm_h"].any()
    with pytest.raises(InputError, match="needs a record with rain"):
        weather.series(0)


def test_the_climate_gives_way_to_a_gauge_or_an_assumption():
    for record, assume in ((airport(48, rain_mm_h=0.0), None), (airport(48), {"rain_mm_h": 0})):
        weather = prepare_weather(record, EQUIPMENT, assume, rain=TYPICAL)
        assert not lacks_rain(weather.record, assume)
        assert not weather.rain_from_climate
        assert not samples_of(weather)["rain_mm_h"].any()


def test_rain_needs_the_climate_of_one_place():
    with pytest.raises(InputError, match="lacks rain_mm_h"):
        prepare_weather(airport(48), EQUIPMENT)
    with pytest.raises(InputError, match="one place"):
        prepare_weather(airport(48), EQUIPMENT, rain=TYPICAL.scaled_to([20, 30]))


def test_the_station_is_where_the_record_says():
    record = airport(3)
    assert station_of(record) is None
    record.attrs = {"latitude_deg": 0.0, "longitude_deg": 9.4, "station": "FOOL"}
    assert (station_of(record).longitude_deg, station_of(record).name) == (9.4, "FOOL")


def minutes_down(weather, distance_m):
    """A year's, for each link and then the hybrid."""
    sets, down_s = [*((name,) for name in EQUIPMENT.names), tuple(EQUIPMENT.names)], 0
    for samples in weather.samples():
        outages = model_trace(Hop(distance_m, EQUIPMENT), samples).outages()
        down_s += np.array([outages.chance(names, 1000) @ samples["duration_s"] for names in sets])
    return down_s / weather.total_s * 525_960


@pytest.mark.skipif(not maps.has_maps(), reason="the climate maps are not installed")
@pytest.mark.parametrize(
    ("file", "place"), [("knmi/schiphol-2011-2020.zip", (52.32, 4.79)), ("iem/jfk-2020.csv", (40.64, -73.78))]
)
def test_the_maps_stand_in_for_a_real_gauge(shared_data, file, place):
    record = read_weather(shared_data / "weather" / file)
    ungauged = record.assign(rain_mm_h=np.nan, snow_mm_h=np.nan)
    for distance_m in (1000, 3000):
        whole = minutes_down(prepare_weather(record, EQUIPMENT), distance_m)
        for rest in (ungauged, ungauged.drop(columns="precipitation_reported")):
            ratio = minutes_down(prepare_weather(rest, EQUIPMENT, rain=RainClimate.at(*place)), distance_m) / whole
            assert (abs(np.log2(ratio[whole > 10])) < 1).all()


def test_a_metar_file_with_no_gauge_is_prepared(shared_data):
    weather = prepare_weather(shared_data / "weather/metar/san-jose-costa-rica-2018.txt", EQUIPMENT, rain=TYPICAL)
    radio, optical, hybrid = minutes_down(weather, 3000)
    assert weather.rain_from_climate
    assert 0 < hybrid <= radio < optical
