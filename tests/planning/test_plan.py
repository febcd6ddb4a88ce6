import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from linksel import InputError, load_equipment, plan, read_weather, simulate_weather
from linksel._display.words import strict_json
from linksel.planning import answer
from linksel.propagation import model_error

YEAR_MIN = 525_960
FSO_AND_THZ = 1000  # Mbit/s: more than the RF link carries
NO_FADES = load_equipment().changed(
    {"links.FSO.turbulence": "none", "links.FSO.jitter_mrad": 0, "links.RF.rician_k_db": None}
)


def clear(hours=240, start="2021-03-01"):
    time = pd.date_range(start, periods=hours, freq="h", tz="UTC")
    weather = {"temperature_c": 10.0, "humidity_pct": 60.0, "rain_mm_h": 0.0, "visibility_km": 20.0}
    return pd.DataFrame({"time": time, "duration_s": 3600.0, **weather})


def showery_year():
    return with_weather(clear(8760), range(0, 8760, 20), rain_mm_h=0.5)


def with_weather(record, rows, **values):
    record.loc[rows, list(values)] = list(values.values())
    return record


@pytest.fixture(scope="module")
def season():
    return simulate_weather(1500, seed=3)


@pytest.fixture(scope="module")
def by_hand():
    """Of 240 hours: 6 of fog, which stops FSO; 3 of rain, which stops THz; 1 of both."""
    record = with_weather(clear(), range(10, 16), visibility_km=0.3, humidity_pct=95.0)
    with_weather(record, range(50, 53), rain_mm_h=30.0, visibility_km=3.0)
    with_weather(record, [100], rain_mm_h=30.0, visibility_km=0.3)
    return plan(record, 1000, equipment=NO_FADES, rate_mbps=FSO_AND_THZ, peaks=False)


def test_links_fail_together_as_the_weather_says(by_hand):
    assert by_hand.links["FSO"].availability_pct == pytest.approx(100 * 233 / 240)
    assert by_hand.links["THz"].availability_pct == pytest.approx(100 * 236 / 240)
    assert by_hand.hybrid.availability_pct == pytest.approx(100 * 239 / 240)
    assert by_hand.hybrid.down_min_per_year == pytest.approx(YEAR_MIN / 240)


def test_outages_have_a_count_a_length_and_a_cause(by_hand):
    fso = by_hand.links["FSO"]
    assert (fso.outages, fso.longest_outage_min, fso.median_outage_min, fso.worst_month) == (2, 360, 210, "2021-03")
    assert fso.down_min_per_year_by_cause == pytest.approx({"fog": 7 * YEAR_MIN / 240})
    assert by_hand.hybrid.main_cause_by_link == {"RF": "rate", "FSO": "fog", "THz": "rain"}
    assert by_hand.views.worst_event.start == pd.Timestamp("2021-03-05 04:00", tz="UTC")
    assert by_hand.views.down_pct["RF + FSO + THz"][2, 4] == pytest.approx(10)
    assert "fog stops FSO and rain stops THz" in answer(by_hand)[0]


def test_throughput_counts_an_outage_as_nothing(by_hand):
    fso = by_hand.links["FSO"]
    assert fso.mean_capacity_bps == pytest.approx(1e10 * 233 / 240)
    assert fso.capacity_bps_exceeded == {50: 1e10, 90: 1e10, 99: 0, 99.9: 0, 99.99: 0}
    assert fso.energy_j_per_bit == pytest.approx(40 / 1e10)
    assert (by_hand.links["RF"].availability_pct, by_hand.links["RF"].reach_m) == (0, 0)


@pytest.mark.parametrize(("distance_m", "name", "cause"), [(3000, "THz", "gas"), (20_000, "THz", "distance")])
def test_a_hop_can_fail_in_clear_air(distance_m, name, cause):
    assert list(plan(clear(24), distance_m).links[name].down_min_per_year_by_cause) == [cause]


def test_rows_count_by_their_length():
    record = with_weather(clear(10), [0], visibility_km=0.1, duration_s=600.0)
    assert plan(record, 1000).links["FSO"].availability_pct == pytest.approx(100 * 540 / 550)


def test_the_worst_month_is_found():
    record = with_weather(clear(24 * 59, "2021-01-01"), range(800, 828), visibility_km=0.1)
    fso = plan(record, 1000).links["FSO"]
    assert (fso.worst_month, fso.worst_month_availability_pct) == ("2021-02", pytest.approx(100 * 23 / 24))


def test_the_reach_meets_the_target_and_a_longer_hop_does_not(season):
    options = {"target_pct": 99.5, "rate_mbps": 100}
    for index, service in enumerate(plan(season, 1000, **options).assessed):
        at, beyond = (plan(season, service.reach_m * more, **options).assessed[index] for more in (1, 1.01))
        assert at.availability_pct >= 99.5 > beyond.availability_pct


@settings(max_examples=8)
@given(seed=st.integers(0, 1000), distance_m=st.floats(100, 6000), rate_mbps=st.sampled_from([1, 400, 5000]))
def test_a_hybrid_is_never_worse_than_its_best_link(seed, distance_m, rate_mbps):
    result = plan(simulate_weather(500, seed=seed), distance_m, rate_mbps=rate_mbps)
    for service in result.combinations:
        for figure in ("availability_pct", "mean_capacity_bps", "reach_m"):
            assert getattr(service, figure) >= max(getattr(result.links[name], figure) for name in service.links)


@settings(max_examples=5)
@given(seed=st.integers(0, 1000), distance_m=st.floats(300, 3000), factor=st.floats(1.1, 5))
def test_more_distance_rain_or_fog_never_helps(seed, distance_m, factor):
    record = simulate_weather(500, seed=seed)
    base = plan(record, distance_m)
    for worse in [
        plan(record, distance_m * factor),
        plan(record.assign(rain_mm_h=record["rain_mm_h"] * factor), distance_m),
        plan(record.assign(visibility_km=record["visibility_km"] / factor), distance_m),
    ]:
        for before, after in zip(base.assessed, worse.assessed, strict=True):
            assert after.availability_pct <= before.availability_pct + 1e-9
            assert after.mean_capacity_bps <= before.mean_capacity_bps * (1 + 1e-9)
            assert after.reach_m <= before.reach_m


@pytest.mark.parametrize("advance_the_sun", [False, True])
def test_splitting_rows_changes_nothing(season, advance_the_sun):
    record = season.assign(
        time=season["time"] + pd.Timedelta(minutes=51), solar_hour=(season["solar_hour"] + 0.85) % 24
    )
    first = record.assign(duration_s=1500.0)
    second = record.assign(time=record["time"] + pd.Timedelta(seconds=1500), duration_s=2100.0)
    if advance_the_sun:
        second["solar_hour"] = (second["solar_hour"] + 1500 / 3600) % 24
    whole, split = (plan(rows, 3500, peaks=False) for rows in (record, pd.concat([first, second]).sort_values("time")))
    for before, after in zip(whole.assessed, split.assessed, strict=True):
        for name, value in vars(before).items():
            if name == "modes":
                assert [vars(mode) for mode in after.modes] == [pytest.approx(vars(mode)) for mode in value]
                continue
            assert getattr(after, name) == pytest.approx(value), name


def test_peaks_find_outages_that_hourly_totals_hide():
    record = with_weather(clear(), range(0, 240, 3), rain_mm_h=8.0)
    assert plan(record, 1000, peaks=False).links["THz"].outages == 0
    assert plan(record, 1000).links["THz"].outages > 0


def test_a_link_gets_no_figure_without_its_quantity_until_that_is_supplied():
    record = clear().assign(visibility_km=np.nan)
    result = plan(record, 1000)
    assert result.links["RF"].availability_pct == 100
    for service in (result.links["FSO"], result.links["THz"], result.hybrid):
        assert (service.missing, service.availability_pct, service.reach_m) == (("visibility_km",), None, None)
    assert 'assume["visibility_km"]' in answer(result)[1]
    supplied = plan(record, 1000, assume={"visibility_km": 0.2})
    assert supplied.links["FSO"].availability_pct == 0
    assert answer(supplied)[0].startswith("ASSUMING visibility_km = 0.2")
    assert any("visibility_km is taken as 0.2" in note for note in supplied.notes)


def test_no_rain_record_is_not_a_dry_one():
    record = clear().assign(rain_mm_h=np.nan)
    with pytest.raises(InputError, match=r"assume..rain_mm_h"):
        plan(record, 1000)
    assert plan(record, 1000, assume={"rain_mm_h": 30}).links["THz"].availability_pct == 0


def test_gaps_are_not_clear_weather():
    record = with_weather(clear(100), range(10), visibility_km=0.1)
    with_weather(record, range(60, 100), visibility_km=np.nan)
    result = plan(record.drop(index=[5, *range(40, 50)]), 1000)
    assert result.hours == 49
    assert result.links["FSO"].availability_pct == pytest.approx(100 * 40 / 49)
    assert result.links["FSO"].outages == 2
    assert any("left out" in note for note in result.notes)


def test_a_year_without_outage_does_not_prove_four_nines():
    year = showery_year()
    strict, loose = plan(year, 500), plan(year, 500, target_pct=99.9)
    assert strict.hybrid.availability_interval_pct == pytest.approx((100 - 300 / 8760, 100))
    assert (strict.too_short, strict.hybrid.verdict, strict.hours_needed) == (True, "unproven", 30_000)
    assert "too short" in answer(strict)[0]
    assert (loose.too_short, loose.hybrid.verdict) == (False, "meets")


def test_part_of_a_year_proves_no_target():
    result = plan(clear(24 * 31), 500, target_pct=90)
    assert (result.too_short, result.months_missing, result.hybrid.verdict) == (True, 11, "unproven")


def test_outages_in_one_spell_give_a_wider_interval_than_scattered_ones():
    widths = []
    for rows in (range(100), range(0, 8700, 87)):
        fso = plan(with_weather(clear(8760), rows, visibility_km=0.1), 1000).links["FSO"]
        down_pct, most_pct = 100 - fso.availability_pct, 100 - fso.availability_interval_pct[0]
        # The logarithms of the luck and of the model's error add in quadrature.
        luck = np.exp(np.sqrt(np.log(most_pct / down_pct) ** 2 - np.log(model_error.SHORT_HOP_FACTOR) ** 2))
        widths.append(luck - 1)
    assert widths[0] > 5 * widths[1] > 0


def test_synthetic_weather_is_marked(season):
    result = plan(season, 1000)
    assert result.synthetic
    assert answer(result)[0].startswith("SYNTHETIC")


def test_many_links_give_a_bounded_number_of_combinations():
    radio = load_equipment("d-band").links["D-band"]
    equipment = load_equipment().changed({"links": {f"radio {n}": radio for n in range(12)}})
    result = plan(clear(24), 500, equipment=equipment)
    assert (len(result.links), len(result.combinations), len(result.hybrid.links)) == (12, 13, 12)


@pytest.mark.parametrize("equipment", ["paper", "300ghz", "60ghz-5ghz"])
def test_one_row_is_enough_to_run(equipment):
    result = plan(clear(1), 300, equipment=equipment)
    assert '"availability_pct": 100.0' in strict_json(result.summary())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"target_pct": 0.01}, "such as 99.99"),
        ({"target_pct": 0.9999}, "such as 99.99"),
        ({"target_pct": 100}, "target_pct"),
        ({"distance_m": -1}, "distance_m"),
        ({"distance_m": [100, 200]}, "one number"),
        ({"rate_mbps": 1e9}, "Mbit/s"),
        ({"assume": {"visibility_km": 9999}}, "not metres"),
        ({"assume": {"fog": 1}}, "cannot be assumed"),
    ],
)
def test_bad_arguments_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        plan(clear(24), **{"distance_m": 1000} | options)


def test_agrees_with_a_plain_calculation_from_itu_rpy(season, request, monkeypatch):
    monkeypatch.syspath_prepend(request.config.rootpath)
    from benchmarks.trials.plan_against_itu_rpy import compare

    table = compare(season, [1200], target_pct=99)
    np.testing.assert_allclose(table["plan_pct"], table["plain_pct"], atol=0.02)
    assert table["reach_agrees"].all()


def test_fog_at_jfk_is_weighted_by_time(shared_data):
    """Visibility is below 1 km for 2.11% of the time but in 2.99% of the reports."""
    record = read_weather(shared_data / "weather" / "iem" / "jfk-2020.csv")
    foggy = record.assign(visibility_km=np.where(record["visibility_km"] < 1, 0.1, 20), rain_mm_h=0.0, snow_mm_h=0.0)
    assert plan(foggy, 1000).links["FSO"].availability_pct == pytest.approx(100 - 2.11, abs=0.05)


def test_a_record_that_loses_its_bad_weather_proves_nothing():
    record = with_weather(showery_year(), range(100, 110), visibility_km=0.1)
    assert plan(record, 1000, target_pct=98).links["FSO"].verdict == "meets"
    result = plan(with_weather(record, range(100, 105), rain_mm_h=np.nan), 1000, target_pct=98)
    assert result.links["FSO"].verdict == "unproven"
    assert "50% of the fog" in answer(result)[0]


def test_daily_rows_prove_nothing():
    result = plan(clear(24 * 800).iloc[::24].assign(duration_s=86_400), 1000, target_pct=99)
    assert result.hybrid.verdict == "unproven"
    assert "rows 24 h apart" in answer(result)[0]


def test_peaks_of_the_heaviest_rain_stay_within_the_models():
    assert plan(clear(100).assign(rain_mm_h=390.0), 1000).links["THz"].availability_pct < 20


def test_centuries_of_weather_are_refused():
    record = clear(2000).assign(time=pd.date_range("1800", periods=2000, freq="30D"), duration_s=30 * 86_400)
    with pytest.raises(InputError, match="limit of 1,000,000 hours"):
        plan(record, 1000)
