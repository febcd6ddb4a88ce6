import json

import pytest

from linksel import simulate_weather
from linksel._core.files import PRESETS
from linksel.tables import write_table


@pytest.fixture
def weather(tmp_path):
    write_table(simulate_weather(600, seed=3), tmp_path / "weather.csv")
    return tmp_path / "weather.csv"


def test_json_and_report_hold_the_same_figures(cli, weather, tmp_path):
    result = cli("plan", weather, "--distance-m", 1500, "--out", tmp_path / "out", "--json").json
    for service in (result["hybrid"], *result["links"].values()):
        assert all(service[key] > 0 for key in ("availability_pct", "mean_capacity_bps", "reach_m"))
    assert json.loads((tmp_path / "out" / "results.json").read_text())["hybrid"] == result["hybrid"]
    assert len(list((tmp_path / "out" / "figures").glob("*.svg"))) == 5
    assert "SYNTHETIC" in (tmp_path / "out" / "report.html").read_text(encoding="utf-8")


def test_a_missing_quantity_gives_null_until_it_is_assumed(cli, tmp_path):
    write_table(simulate_weather(100).drop(columns="visibility_km"), tmp_path / "blind.csv")
    arguments = ["plan", tmp_path / "blind.csv", "--distance-m", 500, "--no-peaks", "--json"]
    assert cli(*arguments, "--out", tmp_path / "out").json["links"]["FSO"]["availability_pct"] is None
    assert cli(*arguments, "--assume-visibility-km", 10).json["links"]["FSO"]["availability_pct"] == 100


def test_hostile_link_names_stay_text(cli, weather, tmp_path):
    text = (PRESETS / "equipment" / "starter.toml").read_text(encoding="utf-8")
    text = text.replace("links.radio", 'links."<script>$x^"').replace("links.laser", 'links."=cmd()"')
    (tmp_path / "hop.toml").write_text(text, encoding="utf-8")
    outcome = cli("plan", weather, "--distance-m", 900, "--equipment", tmp_path / "hop.toml", "--out", tmp_path / "out")
    assert "<script>$x^ + =cmd()" in outcome.out
    assert "<script>" not in (tmp_path / "out" / "report.html").read_text(encoding="utf-8")
    assert "\n=cmd" not in (tmp_path / "out" / "tables" / "availability.csv").read_text(encoding="utf-8")


def test_bad_input_writes_nothing(cli, weather, tmp_path):
    outcome = cli("plan", weather, "--distance-m", 1000, "--target-pct", 0.01, "--out", tmp_path / "out")
    assert (outcome.code, outcome.out) == (2, "")
    assert "99.99" in outcome.err
    assert not (tmp_path / "out").exists()


@pytest.mark.filterwarnings("error::UserWarning", "error::RuntimeWarning")
def test_a_rate_that_no_link_carries_still_gets_a_report(cli, weather, tmp_path):
    result = cli("plan", weather, "--distance-m", 900, "--rate-mbps", 1e5, "--out", tmp_path / "out", "--json").json
    assert (result["hybrid"]["availability_pct"], result["hybrid"]["reach_m"]) == (0, 0)
    assert "It is too slow for 100 Gbit/s." in result["answer"][0]
