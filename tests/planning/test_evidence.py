"""A plan says "meets" only on evidence, and gives one answer."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from linksel import InputError, link_budget, load_equipment, plan, read_weather, simulate_weather, write_report
from linksel.planning import answer
from linksel.traces import Outages
from linksel.traces.intervals import down_share_interval
from linksel.weather import spread_rain

YEAR_MIN = 525_960
SAHARA, AMSTERDAM = (24.0, 25.0), (52.3, 4.8)


def hours(count, **weather):
    time = pd.date_range("2021", periods=count, freq="h", tz="UTC")
    usual = {"temperature_c": 10.0, "humidity_pct": 60.0, "rain_mm_h": 0.0, "visibility_km": 20.0}
    return pd.DataFrame({"time": time, "duration_s": 3600.0, **usual | weather})


@pytest.fixture(scope="module")
def year():
    return simulate_weather(8760, seed=5).drop(columns="source")


@pytest.fixture(scope="module")
def e_band(radio):
    return radio({1000: -67}, frequency_ghz=83.5, antenna_gain_dbi=50)


def test_a_long_hop_has_the_standards_multipath(radio):
    """ITU-R P.530-17 gives 444 minutes a year at Schiphol for 40 km, 6.2 GHz, 60 m and 18.3 dB."""
    level_dbm = link_budget(40_000, equipment=radio({185: -99}, frequency_ghz=6.2)).links["radio"].rx_power_dbm
    options = {"equipment": radio({185: level_dbm - 18.3}, frequency_ghz=6.2), "rate_mbps": 185}
    record = hours(240, temperature_c=15.0)
    placed, anywhere = plan(record, 40_000, site=(52.32, 4.79, 60), **options), plan(record, 40_000, **options)
    assert placed.hybrid.down_min_per_year_by_cause == pytest.approx({"multipath": 444}, rel=0.02)
    assert anywhere.hybrid.down_min_per_year > 444
    assert "cautious climate" in " ".join(anywhere.notes)
    record.attrs = {"format": "table", "latitude_deg": 52.32, "longitude_deg": 4.79, "elevation_m": 60}
    assert plan(record, 40_000, **options).hybrid.down_min_per_year == pytest.approx(444, rel=0.02)


def test_a_links_own_fading_is_time_down():
    equipment = load_equipment().only(["RF"]).changed({"links.RF.multipath": "none"})
    result = plan(hours(48, temperature_c=15.0), 29_500, equipment=equipment)
    k, margin_db = 10**1.2, result.links["RF"].modes[0].fade_margin_db
    expected = stats.rice(np.sqrt(2 * k), scale=np.sqrt(0.5 / (k + 1))).cdf(10 ** (-margin_db / 20))
    assert expected == pytest.approx(0.00015, rel=0.3)
    assert 1 - result.hybrid.availability_pct / 100 == pytest.approx(expected, rel=0.01)
    assert result.hybrid.capacity_bps_exceeded[99.99] == 0


def test_scintillation_and_sway_are_causes_of_their_own():
    optical = load_equipment().only(["FSO"]).changed({"links.FSO.jitter_mrad": 0.08})
    causes = plan(hours(48), 2500, equipment=optical).hybrid.down_min_per_year_by_cause
    assert set(causes) == {"scintillation", "sway"}


def test_turbulence_has_a_spread_unless_it_is_recorded():
    optical = load_equipment().only(["FSO"])
    spread, recorded = (plan(rows, 4000, equipment=optical).hybrid for rows in (hours(48), hours(48, cn2=1e-14)))
    assert spread.down_min_per_year > 2 * recorded.down_min_per_year > 0


def test_two_radios_on_one_hop_fade_together(radio):
    one = radio({100: -70}, frequency_ghz=8)
    two = one.changed({"links": {"a": one.links["radio"], "b": one.links["radio"]}})
    result = plan(hours(24), 30_000, equipment=two)
    assert result.hybrid.down_min_per_year == result.links["a"].down_min_per_year > 0


def test_the_answer_is_the_mean_of_many_draws(year, e_band):
    e_band = e_band.changed({"links.radio.wet_loss_db": 0})  # a budget does not show the spread of that loss
    one = plan(year, 2000, equipment=e_band).hybrid
    assert 2 < one.down_min_per_year < 40
    storms = year[year["rain_mm_h"] > 3].reset_index(drop=True)
    many = storms.loc[np.tile(storms.index, 1000)].assign(
        time=pd.date_range("2021", periods=1000 * len(storms), freq="2h")
    )
    minutes = spread_rain(many.reset_index(drop=True), seed=3).query("rain_mm_h > 15")
    is_down = ~link_budget(2000, minutes, equipment=e_band).links["radio"].feasible
    assert one.down_min_per_year == pytest.approx(is_down.sum() / 1000, rel=0.1)


def test_simulated_minutes_are_not_shown_as_history(year, e_band, tmp_path):
    result = plan(year, 3000, equipment=e_band)
    event = result.views.worst_event
    assert event.simulated
    assert set(event.recorded.weather["rain_mm_h"]) <= set(year["rain_mm_h"])
    assert "simulated worst minute" in write_report(result, tmp_path).read_text(encoding="utf-8")


def test_availability_against_distance_is_no_staircase():
    record = hours(960, visibility_km=np.resize([0.2, 0.4, 0.6, 0.8, 1.2, 1.6, 10, 10], 960), cn2=0.0)
    steady = load_equipment().only(["FSO"]).changed({"links.FSO.jitter_mrad": 0})
    down = [100 - plan(record, metres, equipment=steady).hybrid.availability_pct for metres in range(700, 1300, 100)]
    assert 0 < np.diff(down).min() < np.diff(down).max() < 7


@pytest.mark.parametrize(("solar_hour", "db_km"), [(12, 31), (0, 76)])
def test_an_asos_stations_quarter_mile_by_day_and_by_night(solar_hour, db_km):
    record = pd.DataFrame({"visibility_km": np.array([0.25, 0.5, 1, 3, 10]) * 1.609344, "solar_hour": solar_hour})
    record = record.assign(rain_mm_h=0.0, humidity_pct=90.0, temperature_c=5.0)
    kim_at_green = load_equipment().changed({"links.FSO.wavelength_nm": 600})
    assert link_budget(1000, record, equipment=kim_at_green).links["FSO"].losses_db["fog"][0] == pytest.approx(
        db_km, rel=0.02
    )


def test_an_assumed_value_that_decides_the_verdict_proves_nothing(year, e_band, radio):
    blind, options = year.assign(visibility_km=np.nan), {"target_pct": 99, "assume": {"visibility_km": 20}}
    result = plan(blind, 500, **options)
    assert (result.links["FSO"].verdict, result.links["RF"].verdict) == ("unproven", "meets")
    assert "assumed visibility_km" in result.links["FSO"].reason
    assert plan(blind, 500, target_pct=99, assume={"visibility_km": 0.02}).links["FSO"].verdict == "unproven"
    dry = plan(year.assign(rain_mm_h=np.nan), 10_000, equipment=e_band, target_pct=99, assume={"rain_mm_h": 0})
    assert dry.verdict == "unproven"
    assert "meets" not in answer(dry)[0]


def test_an_assumed_value_that_the_record_contradicts_proves_nothing(year, radio):
    sturdy = radio({10: -90}, frequency_ghz=2)
    silent, options = year.assign(rain_mm_h=np.nan), {"equipment": sturdy, "target_pct": 99, "assume": {"rain_mm_h": 0}}
    assert plan(silent, 500, **options).verdict == "meets"
    reported = plan(silent.assign(precipitation_reported=1.0 * (year["rain_mm_h"] > 0)), 500, **options)
    assert reported.verdict == "unproven"
    assert "reports precipitation" in reported.hybrid.reason


def test_no_message_advises_assuming_a_dry_sky(year):
    with pytest.raises(InputError) as refusal:
        plan(year.assign(rain_mm_h=np.nan), 1000)
    assert " 0" not in str(refusal.value)


@pytest.mark.parametrize(
    "change", [lambda rain: rain / 25.4, lambda rain: rain * 0, lambda rain: rain * (rain.index < 5000)]
)
def test_a_year_this_dry_meets_only_where_the_climate_agrees(year, e_band, change):
    options = {"equipment": e_band, "target_pct": 99}
    dry = year.assign(rain_mm_h=change(year["rain_mm_h"]), snow_mm_h=0.0)
    assert plan(year, 1000, **options).verdict == "meets"
    assert [plan(dry, 1000, site=site, **options).verdict for site in (None, AMSTERDAM, SAHARA)] == [
        "unproven",
        "unproven",
        "meets",
    ]


def test_much_rain_with_no_rate_proves_nothing(year, e_band):
    record = year.copy()
    record.attrs = {"format": "table", "left_out_mm": {"totals over more than an hour give no rate": 400.0}}
    assert "400 mm of rain have no rate" in plan(record, 1000, equipment=e_band, target_pct=99).hybrid.reason


def test_the_interval_covers_the_truth_in_years_whose_truth_is_known():
    """Storms come at random, 12 a year, with log-normal outages whose mean is e^4.5 minutes."""
    rng, covered, widths = np.random.default_rng(0), [], []
    truth = 12 * np.exp(4.5) / (52 * 7 * 1440)
    for _ in range(2000):
        storms = rng.poisson(12 * 3)
        down_s = np.bincount(rng.integers(156, size=storms), 60 * rng.lognormal(4, 1, storms), 156)
        low, high = down_share_interval(down_s, np.full(156, 7 * 86_400.0))
        covered.append(low <= truth <= high)
        widths.append((high - low) / truth)
    assert 0.95 <= np.mean(covered) <= 0.995
    assert np.median(widths) < 1.5


def test_a_plans_interval_covers_the_truth():
    """Each day has a chance of 1 in 10 of six hours of fog."""
    optical, covered = load_equipment().only(["FSO"]).changed({"links.FSO.turbulence": "none"}), []
    for seed in range(30):
        fog = np.repeat(np.random.default_rng(seed).random(364) < 0.1, 24) & (np.arange(8736) % 24 < 6)
        result = plan(hours(8736, visibility_km=np.where(fog, 0.1, 20)), 1000, equipment=optical, peaks=False)
        low, high = result.hybrid.availability_interval_pct
        covered.append(low <= 97.5 <= high)
    assert sum(covered) >= 27


def test_rain_that_a_station_reports_without_amounts_is_not_assumed_away(shared_data, e_band):
    record = read_weather(shared_data / "weather" / "metar" / "san-jose-costa-rica-2018.txt")
    result = plan(record, 10_000, equipment=e_band, target_pct=99.9, assume={"rain_mm_h": 0})
    assert result.verdict == "unproven"
    assert "reports precipitation" in answer(result)[0]


def test_a_record_that_is_mostly_winter_proves_nothing(e_band):
    years = simulate_weather(4 * 8766, seed=5).drop(columns="source")
    time = years["time"].dt
    winters = years[~time.month.between(5, 10) | ((time.day <= 3) & (time.year == 2025))]
    assert [plan(rows, 500, equipment=e_band, target_pct=99.9).verdict for rows in (years, winters)] == [
        "meets",
        "unproven",
    ]


@pytest.mark.parametrize(
    "hide", [lambda rows, bad: rows[~bad], lambda rows, bad: rows.assign(rain_mm_h=rows["rain_mm_h"].mask(bad))]
)
def test_gaps_that_fall_in_heavy_rain_prove_nothing_and_random_ones_do(year, e_band, hide):
    heavy, random = year["rain_mm_h"] > 2, pd.Series(np.random.default_rng(0).random(len(year)) < 0.03)
    assert "gaps lie beside rain" in plan(hide(year, heavy), 1000, equipment=e_band, target_pct=99).hybrid.reason
    assert plan(hide(year, random), 1000, equipment=e_band, target_pct=99).verdict == "meets"


@pytest.mark.parametrize("change", [lambda km: 0 * km + 10, lambda km: km.clip(lower=1), lambda km: km.mask(km < 0.6)])
def test_a_record_that_hides_its_fog_proves_no_optical_link(year, change):
    result = plan(year.assign(visibility_km=change(year["visibility_km"])), 400, target_pct=99)
    assert result.links["FSO"].verdict == "unproven"
    if result.hours == len(year):  # with gaps, the rain beside them is in doubt too
        assert result.links["RF"].verdict == result.hybrid.verdict == "meets"


def test_another_climates_record_proves_nothing(year):
    options = {"equipment": "d-band", "target_pct": 99}
    assert plan(year, 650, site=AMSTERDAM, **options).verdict == "meets"
    in_lagos = plan(year, 650, site=(6.45, 3.39), **options).hybrid
    assert in_lagos.verdict == "unproven"
    assert "climate has more bad weather" in in_lagos.reason
    placed = year.copy()
    placed.attrs = {"format": "table", "latitude_deg": 48.0, "longitude_deg": 2.0}
    assert "km from the hop" in plan(placed, 300, site=AMSTERDAM, **options).hybrid.reason


def test_three_hourly_means_prove_nothing(year, e_band):
    means = year.set_index("time").resample("3h").mean().assign(duration_s=10_800)
    assert plan(means, 1000, equipment=e_band, target_pct=99).hybrid.reason == "rows 3 h apart hide showers and fog"


def test_a_sum_that_needs_radio_and_light_fails_when_either_does(year):
    both = load_equipment("e-band-fso").changed({"combine": "sum"})
    assert Outages(both, lambda name, snr_db: np.array(0.01 if snr_db < np.inf else 1)).chance(
        both.names, 15_000
    ) == pytest.approx(0.0199)
    assert next(iter(plan(year, 1000, equipment=both, rate_mbps=15_000).hybrid.down_min_per_year_by_cause)) == "fog"
