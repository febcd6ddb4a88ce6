"""A record that has lost its worst weather gives itself away, and denser fog never helps."""

import numpy as np
import pandas as pd
import pytest

from linksel import load_equipment, plan, read_weather, simulate_weather
from linksel.weather import spread_rain

RAIN, FOG = "rain_mm_h", "visibility_km"
MILE_KM = 1.609344
LOSSES = ["blanked", "deleted", "cleared", "capped", "frozen"]


def without_worst(record, name, count, loss):
    values = record[name]
    worst = values.rank(method="first", ascending=name == FOG) <= count
    if loss == "deleted":
        return record[~worst]
    if loss == "frozen":
        return record.assign(**{name: values.mask(worst).ffill()})
    clear, cap = (0, values[~worst].max()) if name == RAIN else (20, values[~worst].min())
    return record.assign(**{name: values.mask(worst, {"blanked": np.nan, "cleared": clear, "capped": cap}[loss])})


def with_gaps(record, share, seed=0):
    return record[np.random.default_rng(seed).random(len(record)) >= share]


def judged(record, name):
    """A hop with much to spare, so that only a doubt keeps it from meeting."""
    return plan(record, 100, equipment=load_equipment().only(["RF" if name == RAIN else "FSO"]), target_pct=95)


def assert_doubted(record, name):
    result = judged(record, name)
    assert result.verdict == "unproven"
    assert ("rain" if name == RAIN else "fog") in result.hybrid.reason


@pytest.fixture(scope="module")
def years():
    return simulate_weather(3 * 8766, seed=2).drop(columns="source")


@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.parametrize(("name", "count"), [(RAIN, 100), (RAIN, 1000), (FOG, 300)])
def test_a_record_without_its_worst_hours_proves_nothing_even_among_ordinary_gaps(years, name, count, loss):
    assert_doubted(with_gaps(without_worst(years, name, count, loss), 0.02), name)


@pytest.mark.parametrize(("name", "loss"), [(RAIN, "blanked"), (RAIN, "deleted"), (RAIN, "capped"), (FOG, "deleted")])
def test_ten_lost_hours_are_seen(years, name, loss):
    assert_doubted(without_worst(years, name, 10, loss), name)


@pytest.mark.parametrize("loss", LOSSES)
def test_lost_storms_are_seen_in_rows_of_a_minute(years, loss):
    minutes = spread_rain(years[:8766], seed=1)
    assert judged(minutes, RAIN).verdict == "meets"
    assert_doubted(without_worst(minutes, RAIN, 1000, loss), RAIN)


def test_zeroed_hours_are_seen_though_short_showers_keep_their_peaks(years):
    minutes = spread_rain(years, seed=1)
    stormy = minutes["time"].dt.floor("h").isin(years.nlargest(100, RAIN)["time"])
    assert_doubted(minutes.assign(rain_mm_h=minutes[RAIN].mask(stormy, 0)), RAIN)


@pytest.mark.parametrize("name", [RAIN, FOG])
@pytest.mark.parametrize("share", [0, 0.001, 0.03, 0.2])
def test_a_sound_record_meets_with_random_gaps_and_outages_of_the_station(years, name, share):
    working = years.index % 7000 < 6700
    assert judged(with_gaps(years[working], share), name).verdict == "meets"


@pytest.mark.parametrize("tip_mm", [0.2, 0.5, 1])
def test_a_coarse_gauge_is_no_cap(years, tip_mm):
    tips = np.diff(years[RAIN].cumsum() // tip_mm, prepend=0)
    assert judged(years.assign(rain_mm_h=tips * tip_mm), RAIN).verdict == "meets"


def test_schiphol_without_its_storms_does_not_meet(shared_data):
    folder, hop = shared_data.parent / "faults" / "weather", {"equipment": "e-band-fso", "rate_mbps": 1000}
    result = plan(folder / "storms-blank.csv.gz", 2800, **hop)
    assert result.verdict != "meets"
    assert "gaps lie beside rain" in " ".join(result.doubts)
    assert not plan(folder / "ten-years-right.csv.gz", 2800, **hop).doubts


@pytest.mark.parametrize("file", ["knmi/de-bilt-2000.txt", "iem/jfk-2020.csv"])
def test_a_real_year_meets_until_it_loses_its_worst_rows(shared_data, file):
    record = read_weather(shared_data / "weather" / file)
    assert judged(record, RAIN).verdict == judged(record, FOG).verdict == "meets"
    for loss in LOSSES:
        assert_doubted(without_worst(record, RAIN, 100, loss), RAIN)


def optical_pct(visibility_km, distance_m, method=None):
    time = pd.date_range("2021", periods=len(visibility_km), freq="h", tz="UTC")
    record = pd.DataFrame({"time": time, "duration_s": 3600.0, FOG: visibility_km, RAIN: 0.0})
    record = record.assign(temperature_c=10.0, humidity_pct=60.0, solar_hour=time.hour)
    record.attrs = {"format": "table", "visibility_method": method}
    optical = load_equipment("e-band-fso").only(["FSO"])
    return plan(record, distance_m, equipment=optical).hybrid.availability_pct


@pytest.mark.parametrize("fog_km", [0.02, 0.025, 0.1])
def test_a_quarter_of_the_time_in_dense_fog_is_a_quarter_down(fog_km):
    assert optical_pct(np.repeat([fog_km, 30], [12, 36]), 600) == pytest.approx(75, abs=0.01)


@pytest.mark.parametrize("method", ["mor", "asos", "unknown"])
def test_denser_fog_never_raises_an_availability(method):
    rng = np.random.default_rng(0)
    scale_km = np.sort([0.02, 0.025, 0.05, 0.1, 0.15, 0.3, 0.5, 0.6, 1, 30, *MILE_KM * np.array([1 / 8, 0.25, 0.5, 1])])
    for _ in range(6):
        distance_m, place = rng.uniform(150, 1200), rng.choice(rng.integers(3, len(scale_km), size=3), 48)
        figures = []
        for _ in range(5):
            figures.append(optical_pct(scale_km[place], distance_m, method))
            thicker = rng.random(48) < rng.choice([0.05, 0.5])
            place = np.maximum(place - thicker * rng.integers(1, 6), 0)
        assert np.diff(figures).max() < 1e-6


def test_a_quarter_of_a_mile_means_at_most_that_even_beside_a_lower_report():
    miles = np.resize([10, 5, 2, 1, 0.5, 0.25], 240)
    floored = optical_pct(miles * MILE_KM, 300)
    miles[5] = 1 / 16
    assert optical_pct(miles * MILE_KM, 300) <= floored < 97
