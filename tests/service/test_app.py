import json
from dataclasses import replace

import pytest
from fastapi.testclient import TestClient
from hypothesis import given
from hypothesis import strategies as st

from linksel import InputError, load_equipment
from linksel.policies import Hop, Hysteresis
from linksel.service import create_app, deciding, messages

CLEAR, FOG, RAIN = ({"rain_mm_h": rain, "visibility_km": km} for rain, km in [(0, 20), (0, 0.2), (40, 2)])
JSON = {"Content-Type": "application/json"}
TOKEN = "0123456789abcdef"


def client_of(selector, **options):
    """Calls the application in this process; no socket is opened."""
    return TestClient(create_app(selector, **options), base_url="http://127.0.0.1")


@pytest.fixture(scope="module")
def client(make_model):
    return client_of(make_model(), hold_s=2)


def follow(client, hop, rows):
    bodies = [{"inputs": row, "time_s": at} for at, row in enumerate(rows)]
    return [client.post(f"/hops/{hop}/decide", json=body).json() for body in bodies]


def test_single_and_batch_decisions_agree_and_give_reasons(client):
    rows = [CLEAR, FOG, RAIN, {"rain_mm_h": 0}, CLEAR | {"rain_mm_h": None}, CLEAR | {"visibility_km": 9999}]
    singly = [client.post("/decide", json={"inputs": row}).json() for row in rows]
    assert singly == client.post("/decide/batch", json={"rows": rows}).json()["decisions"]
    assert [tuple(each.values()) for each in singly] == [
        ("FSO", 1, "model"),
        ("THz", 1, "model"),
        ("RF", 1, "model"),
        ("RF", 0, "missing: visibility_km"),
        ("RF", 0, "missing: rain_mm_h"),
        ("RF", 0, "out-of-range: visibility_km"),
    ]
    assert client.post("/decide/batch", json={"rows": []}).json() == {"decisions": []}


def test_a_hop_fails_over_at_once_and_returns_late_on_its_own(client):
    answers = follow(client, "a", [CLEAR if usable else RAIN for usable in (1, 0, 1, 0, 1, 1, 1, 1)])
    assert [each["label"] for each in answers] == ["FSO", "RF", "RF", "RF", "RF", "RF", "FSO", "FSO"]
    assert follow(client, "b", [FOG])[0]["label"] == "THz"
    assert client.get("/hops/a").json()["switches"] == 2
    assert [client.delete("/hops/a").status_code, client.get("/hops/a").status_code] == [204, 404]


def test_a_model_that_knows_its_equipment_leaves_a_dead_link_at_once(make_model):
    about = {"weather": True, "equipment": load_equipment("itu").model_dump(mode="json")}
    model = replace(make_model(with_distance=True), about=about)
    answers = follow(client_of(model), "a", [CLEAR, FOG, CLEAR])
    assert [(each["label"], each["reason"]) for each in answers[1:]] == [("THz", "failed over"), ("THz", "holding")]


def test_a_classifier_with_no_safe_label_gives_no_label_for_a_missing_input(make_model):
    answers = follow(client_of(make_model((7, 8, 9), None)), "a", [CLEAR, {}, FOG, CLEAR])
    assert [each["label"] for each in answers] == [8, None, 9, 9]


def test_a_policy_from_a_replay_is_served_as_it_is():
    snr = [{"RF_snr_db": 45, "FSO_snr_db": fso, "THz_snr_db": -5} for fso in (20, 0, 20, 20)]
    answers = follow(client_of(Hysteresis(Hop(1000), hold_s=1)), "a", snr)
    assert [each["label"] for each in answers] == ["FSO", "RF", "RF", "FSO"]


@pytest.mark.parametrize("route", ["/decide", "/decide/batch", "/hops/x/decide"])
@pytest.mark.parametrize(
    "row",
    [f'{{"rain_mm_h": {value}}}' for value in ("NaN", "1e999", '"1"', "true", "[1]", "9" * 400)]
    + ['{"rain": 1}', "[0, 20]", "[" * 9000, '{"\\ud800": 1}', "{"],
    ids=lambda row: row[:20],
)
def test_malformed_input_is_a_422_that_starts_no_hop(client, route, row):
    body = f'{{"rows": [{row}]}}' if "batch" in route else f'{{"inputs": {row}}}'
    response = client.post(route, content=body, headers=JSON)
    assert (response.status_code, type(response.json()["detail"])) == (422, str)
    assert client.get("/hops/x").status_code == 404


@given(st.binary(max_size=20), st.dictionaries(st.sampled_from(list(CLEAR)), st.none() | st.floats() | st.integers()))
def test_no_body_is_a_server_error(client, noise, row):
    for route in ("/decide", "/hops/fuzz/decide"):
        for body in (noise, json.dumps({"inputs": row})):
            assert client.post(route, content=body, headers=JSON).status_code in (200, 422)


def test_the_limits(make_model, monkeypatch):
    client = client_of(make_model())
    monkeypatch.setattr(deciding, "MAX_HOPS", 2)
    statuses = [
        client.post(f"/hops/{hop}/decide", json={"inputs": CLEAR}).status_code
        for hop in ["a", "b", "c", "a", "x" * 101]
    ]
    assert statuses == [200, 200, 429, 200, 422]
    assert client.post("/decide/batch", json={"rows": [{}] * (messages.MAX_BATCH_ROWS + 1)}).status_code == 413
    assert client.post("/decide", content=b" " * (messages.MAX_BODY_BYTES + 1), headers=JSON).status_code == 413
    assert client.post("/decide", content=json.dumps({"inputs": CLEAR})).status_code == 415


def test_a_token_guards_all_but_health(make_model):
    client = client_of(make_model(), token=TOKEN)
    for header, status in [(b"", 401), (b"Bearer " + b"x" * 16, 401), (b"Bearer \xe9", 401), (f"Bearer {TOKEN}", 200)]:
        assert client.get("/metrics", headers={"Authorization": header}).status_code == status
    assert [client.get(route).status_code for route in ("/health", "/", "/openapi.json")] == [200, 401, 401]
    with pytest.raises(InputError, match="at least 16"):
        create_app(make_model(), token="")


def test_with_no_token_only_a_loopback_name_is_answered(client):
    hosts = ["localhost:8000", "[::1]:8000", "site.invalid"]
    assert [client.get("/", headers={"Host": host}).status_code for host in hosts] == [200, 200, 403]


def test_openapi_metrics_and_no_page_of_scripts(make_model):
    client = client_of(make_model())
    follow(client, "ridge", [CLEAR, RAIN])
    assert "visibility_km" in json.dumps(client.get("/openapi.json").json()["paths"]["/decide"])
    metrics = client.get("/metrics").text
    assert 'linksel_decisions_total{label="RF",reason="failed over"} 1.0' in metrics
    assert 'linksel_request_seconds_count{route="/hops/{hop}/decide",status="200"} 2.0' in metrics
    assert 'linksel_hop_link{hop="ridge",link="RF"} 1.0' in metrics
    assert 'linksel_hop_switches_total{hop="ridge"} 1.0' in metrics
    assert [client.get(route).status_code for route in ("/docs", "/redoc")] == [404, 404]


@pytest.mark.parametrize("kind", ["text/plain; version=0.0.4", "application/openmetrics-text; version=1.0.0"])
def test_metrics_come_in_the_format_that_the_scraper_asks_for(make_model, kind):
    assert client_of(make_model()).get("/metrics", headers={"Accept": kind}).headers["content-type"].startswith(kind)


def test_a_gap_is_filled_only_with_a_default_saved_in_the_model(make_model):
    client = TestClient(create_app(make_model(with_distance=True)), "http://localhost")
    for route in ("/decide", "/hops/a/decide"):
        assert client.post(route, json={"inputs": {"rain_mm_h": 0, "visibility_km": 20}}).json()["label"] == "FSO"
        assert client.post(route, json={"inputs": {"visibility_km": 20}}).json()["reason"] == "missing: rain_mm_h"
