import json

import numpy as np
import pandas as pd
import pytest

from linksel import InputError, simulate_channels
from linksel.channels import FEATURES, load_scenarios, path_loss_db


@pytest.mark.parametrize(
    ("scenario", "distance_m", "expected_db"),
    [
        # Table 7.4.1-1 by hand, at 10 GHz and with both antennas 10 m high.
        ("UMi-LoS", 100, 32.4 + 42 + 20),
        ("UMi-NLoS", 100, 22.4 + 70.6 + 21.3 - 0.3 * 8.5),
        ("InH-LoS", 10, 32.4 + 17.3 + 20),
        ("InH-NLoS", 10, 17.3 + 38.3 + 24.9),
        ("InH-NLoS", 1, 32.4 + 20),
        ("InF-HH-LoS", 100, 31.84 + 43 + 19),
        ("InF-SL-NLoS", 100, 33 + 51 + 20),
        ("InF-DL-NLoS", 100, 18.6 + 71.4 + 20),
        ("InF-DL-NLoS", 10, 33 + 25.5 + 20),
        ("InF-SH-NLoS", 100, 32.4 + 46 + 20),
        ("InF-DH-NLoS", 100, 33.63 + 43.8 + 20),
    ],
)
def test_path_loss(scenario, distance_m, expected_db):
    assert path_loss_db(scenario, 10, distance_m, 10, 10) == pytest.approx(expected_db)


@pytest.mark.parametrize(
    ("scenario", "settings", "cause"),
    [
        ("InH-LoS", {"distance_m": 200}, "InH-LoS goes no further"),
        ("InF-SL-LoS", {"distance_m": 0.5}, "distance_m"),
        ("UMi-LoS", {"distance_m": 5}, "distance_m"),
        ("InH-LoS", {"frequency_ghz": 140}, "frequency_ghz"),
        ((), {"frequency_ghz": 28}, "RMa-LoS go no further.*UMa, UMi"),
        ("InF-HH-NLoS", {}, "must be one of"),
    ],
)
def test_each_scenario_has_its_own_limits(scenario, settings, cause):
    with pytest.raises(InputError, match=cause):
        simulate_channels(4, scenario=scenario, **settings)


@pytest.mark.parametrize("settings", [{"frequency_ghz": 0.5}, {"frequency_ghz": 100, "snapshots": 2, "track_m": 20}])
def test_all_but_the_rural_tables_span_the_band(settings):
    names = [name for name in load_scenarios() if not name.startswith("RMa")]
    assert np.isfinite(simulate_channels(4 * len(names), scenario=names, **settings)[list(FEATURES)]).all(axis=None)


def test_a_terminal_may_stand_under_the_base_station():
    loss_db = simulate_channels(400, scenario="InH-LoS", frequency_ghz=10, distance_m=0)["path_loss_db"]
    assert loss_db.mean() == pytest.approx(32.4 + 17.3 * np.log10(2) + 20, abs=0.5)


def test_the_command_takes_scenarios_at_28_ghz(cli, tmp_path):
    words = [
        "simulate",
        "channels",
        "--scenario",
        "UMa-LoS",
        "--scenario",
        "inh-nlos",
        "--frequency-ghz",
        "28",
        "--rows",
        "6",
    ]
    assert cli(*words, "--out", tmp_path / "drops.csv").code == 0
    assert pd.read_csv(tmp_path / "drops.csv")["scenario"].tolist() == ["UMa-LoS", "InH-NLoS"] * 3


def test_a_users_own_indoor_table(tmp_path):
    (tmp_path / "home.toml").write_text(
        'like = "16.1"\n[Home]\nlike = "InH-LoS"\nbs_height_m = 1\n'
        'path_loss = { model = "indoor", max_distance_m = 20, laws = [[40, 30, 0]] }\n'
    )
    rows = simulate_channels(400, release=tmp_path / "home.toml", scenario="Home", distance_m=10)
    assert rows["path_loss_db"].mean() == pytest.approx(70, abs=0.5)
    assert set(simulate_channels(5, release=tmp_path / "home.toml")["scenario"].str[:3]) == {"RMa", "UMa", "Hom"}


def test_medians_are_sionnas(shared_data):
    expected = json.loads((shared_data / "channels" / "sionna-quantiles-more.json").read_text())["quantiles"]["19.2"]
    names = [name for name in expected if "O2I" not in name]
    for name, rows in simulate_channels(1500 * len(names), scenario=names, release="19.2").groupby("scenario"):
        for feature in FEATURES:
            tolerance = {"abs": 1.5} if feature.endswith("_db") else {"rel": 0.15, "abs": 0}
            assert rows[feature].median() == pytest.approx(expected[name][feature]["p50"], **tolerance), (name, feature)
