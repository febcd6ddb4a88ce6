import inspect
import json

import pytest

import linksel
from linksel._core.files import PRESETS
from linksel.cli.replay import replay
from linksel.tables import write_table


@pytest.fixture
def weather(tmp_path):
    write_table(linksel.simulate_weather(30, seed=3), tmp_path / "weather.csv")
    return tmp_path / "weather.csv"


def test_json_and_report_hold_the_same_figures(cli, weather, tmp_path):
    result = cli("replay", weather, "--distance-m", 1000, "--out", tmp_path / "out", "--json").json
    for score in result["policies"].values():
        assert {"outage_pct", "switches", "mean_capacity_bps", "energy_j_per_bit", "gap_to_bound_pct"} <= set(score)
    assert json.loads((tmp_path / "out" / "results.json").read_text())["policies"] == result["policies"]
    assert (tmp_path / "out" / "figures" / "event-1.svg").exists()
    assert "a year" not in (tmp_path / "out" / "tables" / "scores.csv").read_text(encoding="utf-8-sig")


def test_only_the_named_policies_are_listed(cli, weather):
    result = cli("replay", weather, "--distance-m", 900, "--policy", "RF", "--policy", "hindsight", "--json").json
    assert list(result["policies"]) == ["RF", "hindsight"]


def test_the_defaults_are_those_of_the_function():
    own, function = (inspect.signature(each).parameters for each in (replay, linksel.replay))
    assert all(own[name].default == function[name].default for name in own.keys() & function.keys())


@pytest.mark.filterwarnings("error::UserWarning", "error::RuntimeWarning")
def test_hostile_names_stay_text_on_a_hop_that_never_works(cli, weather, tmp_path):
    text = (PRESETS / "equipment" / "d-band.toml").read_text(encoding="utf-8")
    (name,) = linksel.load_equipment("d-band").names
    text = text.replace(f"links.{name}", 'links."<script>$x^"').replace(f'links."{name}"', 'links."<script>$x^"')
    (tmp_path / "hop.toml").write_text(text, encoding="utf-8")
    outcome = cli(
        "replay", weather, "--distance-m", 9e4, "--equipment", tmp_path / "hop.toml", "--out", tmp_path / "out"
    )
    assert "no link ever works" in outcome.out
    assert "fixed-<script>$x^" in outcome.out
    assert "<script>" not in (tmp_path / "out" / "report.html").read_text(encoding="utf-8")


def test_bad_input_writes_nothing(cli, weather, tmp_path):
    outcome = cli("replay", weather, "--distance-m", 1000, "--policy", weather, "--out", tmp_path / "out")
    assert (outcome.code, outcome.out) == (2, "")
    assert "not a usable linksel model" in outcome.err
    assert not (tmp_path / "out").exists()
