import pandas as pd
import pytest

from linksel import link_budget, plan


def test_the_outage_of_italys_links_is_predicted(shared_data):
    """Short hops, on which the standard's own rain loss gives a fifth of the measured outage."""
    from benchmarks.trials.measured_links import italy
    from benchmarks.trials.working_links import minutes, planned, scores

    links = [link for link in italy(shared_data / "links" / "openrainer") if link.distance_m <= 5000]
    ratios = scores(minutes(links, list(map(planned, links))))[["Up to 2 km", "2-5 km"]]
    assert ratios.stack().dropna().between(0.67, 1.55).all()


def test_a_downpour_spreads_the_wet_loss_up_to_a_stated_ceiling(radio):
    """At 47.7 mm/h the spread is 30 (1 - 1/e) = 18.96 dB, so 10 dB above the typical loss has a chance of 0.236."""
    time = pd.date_range("2021", periods=3, freq="min", tz="UTC")
    weather = {"rain_mm_h": 47.7, "visibility_km": 20.0, "humidity_pct": 60.0, "temperature_c": 15.0}

    def down(**settings):
        budget = link_budget(500, equipment=radio({1: -99}, frequency_ghz=38, **settings), **weather)
        equipment = radio({1: budget.links["radio"].rx_power_dbm - 10}, frequency_ghz=38, **settings)
        return plan(500, pd.DataFrame({"time": time, **weather}), equipment=equipment).hybrid

    assert 1 - down().availability_pct / 100 == pytest.approx(0.236, abs=0.001)
    assert list(down().down_min_per_year_by_cause) == ["rain"]
    assert down(wet_loss_db=14).availability_pct == 100


def test_the_rain_law_is_near_measured_drops(shared_data):
    from benchmarks.trials.drops import in_rain

    ratios = in_rain(pd.read_csv(shared_data / "drops" / "rain-minutes.csv.gz")).drop(columns="minutes")
    assert ratios.stack().between(0.77, 1.33).all()
