"""A hop that is driven by levels. With the equipment `starter`, the radio works from -72 dBm and the laser from -24."""

import numpy as np
import pandas as pd
import pytest
from fastapi.testclient import TestClient

from linksel import InputError, load_equipment, replay, simulate_weather, train
from linksel.policies import Hysteresis
from linksel.service import create_app
from linksel.switching import export_hysteresis
from tests.switching.test_firmware import run_driver

GOOD = {"radio_rsl_dbm": -58, "laser_rsl_dbm": -5}  # the laser is the faster
FOG = GOOD | {"laser_rsl_dbm": -40}
LOST = GOOD | {"laser_rsl_dbm": None}


def client_of(selector):
    return TestClient(create_app(selector), "http://localhost")


@pytest.fixture
def client():
    return client_of(Hysteresis("starter", hold_s=60, safe_link="radio"))


def post(client, inputs, **more):
    return client.post("/hops/a/decide", json={"inputs": inputs, **more}).json()


def labels(client, rows, stamps_s=None):
    return [post(client, row, time_s=at)["label"] for row, at in zip(rows, stamps_s or range(len(rows)), strict=True)]


def log_of(step_s, **columns):
    log = pd.DataFrame(columns)
    return log.assign(time=pd.date_range("2026-05-01", periods=len(log), freq=f"{step_s}s", tz="UTC"))


def test_lost_polls_never_move_a_hop_to_a_dead_backup(client):
    rows = [{"radio_rsl_dbm": -92, "laser_rsl_dbm": level} for level in (-5, *[None] * 6, -5)]
    assert labels(client, rows) == ["laser"] * 8


def test_one_lost_poll_in_nine_is_no_switch(client):
    assert set(labels(client, ([GOOD] * 8 + [LOST]) * 10)) == {"laser"}


def test_a_link_that_is_reported_down_is_left_whatever_its_level(client):
    post(client, GOOD)
    answer = post(client, GOOD | {"laser_up": False})
    assert (answer["label"], answer["links"]) == ("radio", {"radio": "working", "laser": "dead"})


def test_power_in_reserve_is_credited_and_a_failed_transmitter_is_not(client):
    # Both would be received at -40 dBm at the full 12 dBm.
    for rsl_dbm, tsl_dbm, label in [(-60, -8, "radio"), (-80, -28, "laser")]:
        inputs = {"radio_rsl_dbm": rsl_dbm, "radio_tsl_dbm": tsl_dbm, "laser_rsl_dbm": -5}
        assert client.post("/decide", json={"inputs": inputs}).json()["label"] == label


def test_an_snr_is_refused_where_the_equipment_has_only_sensitivities(client):
    assert "min_snr_db" in post(client, {"radio_snr_db": 12})["detail"]
    assert client.get("/hops/a").status_code == 404


@pytest.mark.parametrize(
    "stamps_s",
    [
        [1.7e9 + at if at != 40 else 1000 * (1.7e9 + at) for at in range(0, 120, 10)],
        [at + 100 * (at >= 40) for at in range(0, 120, 10)],
        [5000 + at - 3600 * (at >= 40) for at in range(0, 120, 10)],
    ],
    ids=["milliseconds", "forward", "back"],
)
def test_a_wrong_stamp_neither_cuts_a_hold_short_nor_stops_the_hop(client, stamps_s):
    chosen = labels(client, [FOG] * 2 + [GOOD] * 10, stamps_s)
    assert (set(chosen[:8]), chosen[-1]) == ({"radio"}, "laser")


def test_a_restarted_service_leaves_a_healthy_hop_where_it_is(client):
    assert not post(client, GOOD, in_use="radio")["switched"]
    client.delete("/hops/a")
    assert [post(client, LOST, in_use="laser")["label"] for _ in range(4)] == ["laser"] * 3 + ["radio"]
    assert post(client, FOG, in_use="laser")["switched"]
    assert "the links are radio, laser" in post(client, GOOD, in_use="fibre")["detail"]


def test_only_an_override_takes_a_dead_link_and_the_answer_says_so(client):
    assert client.put("/hops/a/override", json={"label": "laser"}).status_code == 404
    post(client, FOG)
    assert client.put("/hops/a/override", json={"label": "fibre"}).status_code == 422
    client.put("/hops/a/override", json={"label": "laser"})
    answer = post(client, FOG)
    assert (answer["label"], answer["reason"], answer["switched"]) == ("laser", "override: laser is dead", True)
    assert post(client, GOOD)["reason"] == "override"
    assert client.delete("/hops/a/override").status_code == 204
    assert post(client, FOG)["label"] == "radio"


def test_a_replay_does_not_recommend_a_radio_whose_transmitter_is_off():
    is_off = np.arange(200) >= 150
    log = log_of(300, radio_rsl_dbm=-35 - 45 * is_off, radio_tsl_dbm=12 - 45 * is_off, laser_rsl_dbm=-3)
    found = replay(log=log, equipment="starter", policies=["radio", "hysteresis"])
    assert (found.policies["radio"].outage_pct, found.recommended) == (pytest.approx(25), "hysteresis")


def test_a_replay_of_links_that_are_polled_in_turn_has_no_needless_switch():
    log = log_of(20, radio_rsl_dbm=[-35, np.nan] * 100, laser_rsl_dbm=[np.nan, -10] * 100)
    assert len(set(replay(log=log, equipment="starter", policies="hysteresis").schedules["hysteresis"])) == 1


def test_a_tree_from_a_calm_log_does_not_choose_a_dead_laser():
    noise_db = np.random.default_rng(0).normal(0, 0.3, (2, 500))
    log = log_of(60, radio_rsl_dbm=-40 + noise_db[0], laser_rsl_dbm=-3 + noise_db[1])
    model = train(log=log, equipment="starter", model="decision-tree")
    assert model.predict([[7.5, -20], [7.5, -5], [1, -0.1]]).tolist() == ["radio"] * 3
    assert post(client_of(model), {"radio_rsl_dbm": -64.5, "laser_rsl_dbm": -44})["label"] == "radio"


def test_links_that_add_their_rates_are_not_switched():
    with pytest.raises(InputError, match='combine = "sum"'):
        replay(1000, simulate_weather(5), equipment=load_equipment("starter").changed({"combine": "sum"}))


def test_a_visibility_in_metres_is_refused_in_a_single_row():
    model = train(weather=simulate_weather(100), distance_m=1000, model="decision-tree")
    row = {"rain_mm_h": 0, "visibility_km": 150, "humidity_pct": 100, "temperature_c": 5}
    with pytest.raises(InputError, match="not metres"):
        model.decide_one(row)
    assert "not metres" in post(client_of(model), row)["detail"]


def test_a_simulated_device_loses_polls_and_transmitters():
    def score(**device):
        return replay(300, simulate_weather(40), policies=["RF", "hysteresis"], device=device).policies

    assert score(failed_pct=20)["RF"].outage_pct == pytest.approx(20, abs=5)
    reasons_pct = score(lost_polls_pct=10)["hysteresis"].reasons_pct
    assert sum(share for reason, share in reasons_pct.items() if "missing" in reason) == pytest.approx(10, abs=2)


FROM_LEVELS = r"""
#include <stdio.h>
#include "hop.h"
int main(void) {
    hop_state state = hop_start();
    double row[4];
    while (fread(row, sizeof row, 1, stdin)) {
        const double snr_db[] = {hop_snr_db(HOP_LINK_RADIO, row[1], row[2]), row[3] - HOP_NOISE_DBM_LASER};
        printf("%d\n", hop_decide(&state, row[0], snr_db, NULL).link);
    }
    return 0;
}
"""


def test_the_replay_the_service_and_the_header_decide_alike_on_one_log(tmp_path):
    rng, count = np.random.default_rng(3), 900
    wave = np.sin(np.arange(count)[:, None] / [31, 13]) + rng.normal(0, 0.1, (count, 2))
    # Power control holds the radio at -56 dBm while it can, until the transmitter fails.
    loss_db = 68 + 18 * wave[:, 0]
    tsl_dbm = np.where(np.arange(count) > 800, -30, np.minimum(loss_db - 56, 12)).round(1)
    is_lost = rng.random((count, 2)) < 0.2
    is_lost[0] = False
    rsl_dbm = np.where(is_lost, np.nan, np.column_stack([tsl_dbm - loss_db, -16 + 12 * wave[:, 1]]).round(1))
    levels = {
        "radio_rsl_dbm": rsl_dbm[:, 0],
        "radio_tsl_dbm": np.where(is_lost[:, 0], np.nan, tsl_dbm),
        "laser_rsl_dbm": rsl_dbm[:, 1],
    }
    log = log_of(60, **levels)
    found = replay(log=log, equipment="starter", policies="radio", thresholds={"hold_s": 180, "lead_s": 60})
    policy, rows = found.fitted["given"], log[list(levels)]
    served = labels(
        client_of(policy), rows.astype(object).where(rows.notna(), None).to_dict("records"), range(0, 60 * count, 60)
    )
    served = [policy.links.index(label) for label in served]
    assert np.count_nonzero(np.diff(served)) > 15
    assert found.schedules["given"][1:].tolist() == served[:-1]  # a replay acts on the poll before
    export_hysteresis(policy, tmp_path / "hop.h")
    assert run_driver(FROM_LEVELS, np.column_stack([60.0 * np.arange(count), rows]), tmp_path).tolist() == served
