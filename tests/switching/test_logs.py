"""Replaying, training and serving on measured levels."""

import json

import numpy as np
import pandas as pd
import pytest
from fastapi.testclient import TestClient

from linksel import Hop, InputError, load_equipment, load_model, replay, simulate_weather, train
from linksel.service import create_app, server
from linksel.switching import load_hysteresis, log_inputs

# With the default equipment, RF carries 480 Mbit/s at 45 dB, and FSO 10 Gbit/s from 8.5 dB.
EQUIPMENT = load_equipment().only(["RF", "FSO"])


def log_of(fso, rf=45.0):
    time = pd.date_range("2024-06-01", periods=len(fso), freq="min", tz="UTC")
    return pd.DataFrame({"time": time, "RF_snr_db": rf, "FSO_snr_db": fso, "THz_snr_db": -5.0})


def fading(minutes, seed=0):
    """Fades of 25 dB, about half an hour long, three times a day."""
    rng, minute = np.random.default_rng(seed), np.arange(minutes)
    return log_of(22 - 25 * np.exp(-(((minute % 480 - 240) / 15) ** 2)) + rng.normal(0, 0.3, minutes))


def test_a_policy_acts_on_the_poll_before_and_the_log_is_not_degraded():
    found = replay(log=log_of([20.0] * 40 + [8.4] * 10 + [8.6] * 50), policies=["FSO", "highest-capacity"])
    assert (found.basis, found.distance_m, found.step_s, found.safe_link) == ("log", None, 60, "RF")
    assert found.policies["FSO"].outage_pct == pytest.approx(10)
    assert found.policies["highest-capacity"].outage_pct == pytest.approx(100 * (60 + 2) / 6000)


def test_a_modem_that_stops_reporting_does_not_get_the_traffic():
    found = replay(log=log_of([25.0] * 100, [45] * 20 + [np.nan] * 80), policies=["hysteresis", "RF"])
    assert found.safe_link == "RF"
    assert found.policies["hysteresis"].in_use_pct["FSO"] == 100
    assert found.policies["RF"].outage_pct == pytest.approx(80)
    assert any("RF has no level for 80%" in note for note in found.notes)


def test_a_lost_poll_is_scored_at_the_worse_side():
    found = replay(log=log_of([25.0] * 40 + [np.nan] * 3 + [24.0] * 57), policies="FSO")
    assert found.policies["FSO"].outage_pct == 0


def test_later_levels_change_no_earlier_decision():
    log = fading(6000)
    changed = log.assign(FSO_snr_db=np.where(log.index < 5000, log["FSO_snr_db"], 0))
    one, other = replay(log=log), replay(log=changed)
    assert "level-and-slope" in one.fitted
    for name in one.fitted:
        np.testing.assert_array_equal(one.schedules[name][:2001], other.schedules[name][:2001])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"step_s": 10}, "a row every 60 s"),
        ({"equipment": "e-band-fso", "log": fading(50).drop(columns="THz_snr_db")}, "the log's links are"),
        ({"log": log_of([70.0] * 50), "distance_m": 5000}, "far more than its equipment"),
        ({"weather": simulate_weather(5)}, "either a weather record"),
    ],
)
def test_a_wrong_log_names_its_cause(arguments, message):
    with pytest.raises(InputError, match=message):
        replay(**{"log": fading(50)} | arguments)


def test_from_a_log_to_a_header_and_the_service(cli, tmp_path, monkeypatch):
    fading(3000).to_csv(tmp_path / "log.csv", index=False)
    out, served = tmp_path / "out", []
    command = "replay", "--log", tmp_path / "log.csv", "--policy", "hysteresis", "--out", out, "--json"
    found = cli(*command, "--leave-db", 7, "--hold-s", 45, "--header", tmp_path / "h.h", "--precision", "float32").json
    assert found["policies"]["given"]["parameters"] == {"leave_db": 7, "band_db": 2, "hold_s": 45}
    assert "#define H_LEAVE_DB 7.0f" in (tmp_path / "h.h").read_text()
    assert "--" not in " ".join(json.loads((out / "results.json").read_text())["notes"])

    monkeypatch.setattr("linksel.service.serve", lambda selector, **_: served.append(selector))
    cli("serve", out, "--band-db", 1)
    cli("serve", "hysteresis", "--equipment", "e-band-fso", "--leave-db", 4)
    assert [each.parameters() for each in served] == [
        {"leave_db": 7, "band_db": 1, "hold_s": 45},
        {"leave_db": 4, "band_db": 2, "hold_s": 120},
    ]
    assert "--equipment" in cli("serve", "hysteresis").err
    assert "not the results.json of a replay" in cli("serve", tmp_path).err
    client = TestClient(create_app(load_hysteresis(out)), f"http://{server.LOOPBACK}")
    assert (
        client.post("/hops/a/decide", json={"inputs": {"RF_snr_db": None, "FSO_snr_db": 28}}).json()["label"] == "FSO"
    )


def test_a_selector_cannot_see_the_poll_that_it_predicts():
    coin = log_of(np.random.default_rng(0).choice([0.0, 20.0], 2000))
    model = train(log=coin, equipment=EQUIPMENT, model="decision-tree")
    assert model.inputs == ("RF_snr_db", "FSO_snr_db")
    assert model.about["accuracy"] == pytest.approx(0.5, abs=0.05)


@pytest.fixture(scope="module")
def selector():
    return train(log=fading(3000), distance_m=Hop(1000, EQUIPMENT), model="decision-tree")


def test_a_selector_learns_the_fades_and_is_replayed_after_its_training(selector, tmp_path):
    assert selector.about["accuracy"] > 0.98
    selector.save(tmp_path / "m.linksel")
    found = replay(log=fading(4000), equipment=EQUIPMENT, policies=load_model(tmp_path / "m.linksel"))
    assert found.hours == pytest.approx(1000 / 60, abs=0.05)
    assert found.policies["model"].in_use_pct["FSO"] > 90


def test_a_selector_on_snr_never_takes_an_unreadable_link(selector):
    assert selector.safe_label == "RF"
    assert [selector.predict_one(row) for row in ([np.nan, 22.0], [45.0, np.nan], [45.0, -90.0])] == ["FSO", "RF", "RF"]
    table = fading(3000).assign(link=lambda log: np.where(log["FSO_snr_db"] > 12, "FSO", "RF"))
    plain = train(data=table[["RF_snr_db", "FSO_snr_db", "link"]], label="link", model="decision-tree", safe_label="RF")
    for model in (selector, plain):
        client, row = TestClient(create_app(model), "http://localhost"), {"RF_snr_db": None, "FSO_snr_db": 10}
        assert client.post("/decide", json={"inputs": row}).json()["label"] == "FSO"
        assert client.post("/decide/batch", json={"rows": [row]}).json()["decisions"][0]["label"] == "FSO"


def test_train_takes_a_log_and_peaks_from_the_command_line(cli, tmp_path):
    fading(600).to_csv(tmp_path / "log.csv", index=False)
    simulate_weather(200).to_csv(tmp_path / "w.csv", index=False)
    rest = "--model", "decision-tree", "--out", tmp_path / "m.linksel", "--json"
    assert "next poll" in cli("train", "--log", tmp_path / "log.csv", *rest).json["data"]
    on_weather = "train", "--weather", tmp_path / "w.csv", "--distance-m", 1000, *rest
    assert cli(*on_weather, "--no-peaks").json["data"].startswith("200 rows")


def test_predict_takes_the_log_that_the_model_was_trained_on(cli, selector, tmp_path):
    log = log_of([22.0, 22.0, 2.0, 22.0], [45.0, np.nan, 45.0, 45.0])[["time", "RF_snr_db", "FSO_snr_db"]]
    # The transmitter makes up for the fade in the third row, which training would have seen as a fade.
    laser = EQUIPMENT.links["FSO"]
    levels = log.drop(columns="FSO_snr_db").assign(
        FSO_rsl_dbm=laser.noise_dbm + 22, FSO_tsl_dbm=laser.tx_power_dbm + 22 - log["FSO_snr_db"]
    )
    levels["FSO_tsl_dbm"] -= [0, 0, 5, 0]
    levels["FSO_rsl_dbm"] -= [0, 0, 5, 0]
    selector.save(tmp_path / "m.linksel")
    for table, options in [(log, []), (levels[::-1], []), (levels.fillna(-77), ["--missing=-77"])]:
        table.to_csv(tmp_path / "log.csv", index=False)
        cli("predict", tmp_path / "m.linksel", tmp_path / "log.csv", "--out", tmp_path / "out.csv", *options)
        out = pd.read_csv(tmp_path / "out.csv")
        assert out["predicted"].tolist() == ["FSO", "FSO", "RF", "FSO"]
        np.testing.assert_allclose(out["FSO_snr_db"], log["FSO_snr_db"])
    assert selector.predict(log_inputs(selector, levels)).tolist() == ["FSO", "FSO", "RF", "FSO"]
    with pytest.raises(InputError, match="log_inputs"):
        selector.predict(levels)


def test_lost_polls_do_not_change_which_link_is_the_safe_one():
    log = fading(1000).assign(RF_snr_db=lambda log: log["RF_snr_db"].mask(log.index % 5 == 0))
    assert train(log=log, equipment=EQUIPMENT, model="decision-tree").safe_label == "RF"
    assert replay(log=log, equipment=EQUIPMENT, policies="RF").safe_link == "RF"


@pytest.mark.parametrize("model", ["decision-tree", "random-forest"])
def test_a_selector_knows_the_threshold_of_a_link_that_never_faded_in_its_log(model):
    steady = log_of(np.random.default_rng(0).normal(16, 0.3, 1000))
    selector = train(log=steady, equipment=EQUIPMENT, model=model)
    assert [selector.predict_one([45.0, fso]) for fso in (-5, 5, 8, 8.4, 12, 16)] == ["RF"] * 4 + ["FSO"] * 2
