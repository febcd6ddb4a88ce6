import numpy as np
import pandas as pd
import pytest

from linksel import InputError, check, link_budget, load_equipment, read_log

RADIO = load_equipment("starter").only(["radio"])  # thresholds of -72, -62 and -52 dBm
PLANNED_DBM = -35.0  # 12 + 86 - 2 - 130.5 of free space - 0.4 of gas, at 1 km


def log(days=4, loss_db=0.0):
    """Half a decibel of noise, 30 minutes of outage in rain on the first day, and 5 in clear air on the next."""
    level_dbm = PLANNED_DBM - loss_db + np.random.default_rng(0).normal(0, 0.5, days * 1440)
    level_dbm[600:660], level_dbm[615:645], level_dbm[2000:2005] = -58, -80, -75
    return pd.DataFrame(
        {"time": pd.date_range("2026-05-20", periods=len(level_dbm), freq="min"), "radio_rsl_dbm": level_dbm}
    )


def rain(days=4):
    gauge = pd.DataFrame({"time": pd.date_range("2026-05-20", periods=24 * days, freq="h"), "rain_mm_h": 0.0})
    gauge.loc[10, "rain_mm_h"] = 60
    return gauge


def test_availability_is_a_plain_count_at_each_rate():
    result = check(log(), 1000, equipment=RADIO)
    own = result.links["radio"]
    assert own.availability_pct == result.availability_pct == pytest.approx(100 * (1 - 35 / 5760))
    assert [mode.availability_pct for mode in own.modes] == pytest.approx(100 * (1 - np.array([35, 35, 65]) / 5760))
    assert own.fades.set_index("depth_db").loc[20, ["fades", "longest_min"]].tolist() == [2, 60]
    assert result.outages["duration_min"].tolist() == [30, 5]
    assert "within the usual tolerance" in result.headline()


def test_a_misaligned_dish_is_found_and_calibrated_for(cli, tmp_path):
    log(loss_db=6).to_csv(tmp_path / "log.csv", index=False)
    (tmp_path / "hop.toml").write_text(RADIO.to_toml())
    result = cli(
        "check",
        tmp_path / "log.csv",
        "--equipment",
        tmp_path / "hop.toml",
        "--distance-m",
        1000,
        "--out",
        tmp_path,
        "--json",
    ).json
    assert result["links"]["radio"]["clear_air_gap_db"] == pytest.approx(6, abs=0.2)
    assert "misaligned" in result["answer"][0]
    calibrated = link_budget(1000, equipment=tmp_path / "calibrated.toml").links["radio"]
    assert calibrated.rx_power_dbm == pytest.approx(PLANNED_DBM - 6, abs=0.1)


def test_a_link_that_beats_its_budget_is_not_credited():
    assert check(log(loss_db=-7), 1000, equipment=RADIO).calibrated == RADIO


def test_a_link_that_has_drifted_down_is_calibrated_on_its_latest_level():
    frame = log(days=12)
    frame.loc[8 * 1440 :, "radio_rsl_dbm"] -= 5
    result = check(frame, 1000, equipment=RADIO)
    assert result.links["radio"].faults[0].loss_db == pytest.approx(5, abs=0.3)
    assert link_budget(1000, equipment=result.calibrated).links["radio"].rx_power_dbm == pytest.approx(-40, abs=0.1)


def test_with_weather_each_outage_has_a_cause_and_the_prediction_is_for_the_logged_time():
    result = check(log(), 1000, equipment=RADIO, weather=rain(days=40))
    assert result.outages["cause"].tolist() == ["rain", "unexplained"]
    # The hour's 60 mm take more than the margin of 37 dB for between 10 and 40 of the 5,760 minutes.
    assert 10 < (1 - result.links["radio"].predicted_availability_pct / 100) * 5760 < 40
    without_the_storm = check(log().drop(index=range(500, 800)), 1000, equipment=RADIO, weather=rain())
    assert without_the_storm.links["radio"].predicted_availability_pct == 100


def test_a_log_of_extremes_brackets_the_availability():
    extremes = log().resample("15min", on="time", label="right")["radio_rsl_dbm"].agg(["min", "max"])
    own = check(extremes.add_prefix("radio_rsl_").add_suffix("_dbm"), 1000, equipment=RADIO).links["radio"]
    assert own.availability_pct < 100 * (1 - 35 / 5760) < own.availability_at_most_pct
    assert own.clear_air_gap_db == pytest.approx(0, abs=0.2)


def test_a_hybrid_is_up_while_either_link_is():
    frame = log().assign(laser_rsl_dbm=-5.0)
    frame.loc[630:700, "laser_rsl_dbm"] = -40
    assert check(frame, 1000, equipment="starter").availability_pct == pytest.approx(100 * (1 - 15 / 5760))


@pytest.mark.filterwarnings("error::UserWarning", "error::RuntimeWarning")
def test_a_check_and_a_log_show_themselves(tmp_path):
    from linksel import write_report

    for result in (
        check(log(), 1000, equipment=RADIO, weather=rain()),
        check(log(2)[2100:], 1000, equipment=RADIO),
        read_log(log()),
    ):
        assert len(repr(result)) < 300 and "<table" in result._repr_html_()
        assert "<img" in write_report(result, tmp_path).read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("frame", "weather", "message"),
    [
        (log()[590:670], None, "no dry time"),
        (log(), rain().assign(rain_mm_h=2.0), "no dry time"),
        (log(), rain().assign(time=lambda gauge: gauge["time"] + pd.Timedelta(days=30)), "does not overlap"),
    ],
)
def test_what_cannot_be_checked_is_refused_with_its_cause(frame, weather, message):
    with pytest.raises(InputError, match=message):
        check(frame, 1000, equipment=RADIO, weather=weather)


def test_a_real_links_availability_is_a_plain_count(shared_data):
    import xarray as xr

    path = shared_data / "links" / "openrainer" / "openrainer_cml_8d.nc"
    with xr.open_dataset(path) as data:
        level_dbm = data["rsl"].sel(cml_id="347").min("sublink_id").dropna("time").values
    own = check(read_log(path, cml="347"), equipment=RADIO).links["radio"]
    assert own.availability_pct == pytest.approx(100 * np.mean(level_dbm >= -72), abs=0.02)


def test_a_dish_that_was_knocked_two_days_ago_leads_the_answer():
    frame = log(days=30)
    frame.loc[28 * 1440 :, "radio_rsl_dbm"] -= 12
    assert (
        "step down of 12 dB since 17 June 2026 at 00:00 UTC. The likely cause is a misaligned"
        in check(frame, 1000, equipment=RADIO).headline()
    )


def test_time_with_no_level_bounds_the_availability():
    frame = log()
    frame.loc[3000:3179, "radio_rsl_dbm"] = -99.9
    assert "if it was down then, its availability was 96.27%" in check(frame, 1000, equipment=RADIO).answer()[1]


def test_drizzle_does_not_explain_an_outage():
    gauge = rain()
    gauge.loc[33, "rain_mm_h"] = 0.5
    assert check(log(), 1000, equipment=RADIO, weather=gauge).outages["cause"].tolist() == ["rain", "unexplained"]


def test_a_modulations_own_power_is_no_misalignment():
    rates = [
        {"rate_mbps": 1000, "sensitivity_dbm": -72},
        {"rate_mbps": 9000, "sensitivity_dbm": -52, "tx_power_dbm": 6},
    ]
    result = check(log(loss_db=6), 1000, equipment=RADIO.changed({"links.radio.rates": rates}))
    assert result.links["radio"].clear_air_gap_db == pytest.approx(0, abs=0.2)


def test_a_weak_transmitter_is_in_the_headline():
    assert "10 dB or more below" in check(log(loss_db=10).assign(radio_tsl_dbm=2), 1000, equipment=RADIO).headline()


def test_a_radio_that_is_held_below_its_modulations_power_is_down_when_it_fades():
    rates = [
        {"rate_mbps": 1000, "sensitivity_dbm": -72},
        {"rate_mbps": 9000, "sensitivity_dbm": -52, "tx_power_dbm": 6},
    ]
    frame = log(loss_db=6).assign(radio_tsl_dbm=6)
    frame.loc[3000:3059, "radio_rsl_dbm"] = -75
    result = check(frame, 1000, equipment=RADIO.changed({"links.radio.rates": rates}))
    counted = [100 * np.mean(frame["radio_rsl_dbm"] >= rate["sensitivity_dbm"]) for rate in rates]
    assert [mode.availability_pct for mode in result.links["radio"].modes] == pytest.approx(counted)
    assert result.calibrated.links["radio"].tx_power_dbm == 6


def test_a_gauge_alone_gets_no_note_on_what_a_microwave_link_does_not_need():
    notes = check(log(), 1000, equipment=RADIO, weather=rain()).notes
    assert [note for note in notes if "isibility" in note or "As you asked" in note] == [
        "The record lacks the air's temperature, humidity or visibility, so a standard day is used."
    ]
