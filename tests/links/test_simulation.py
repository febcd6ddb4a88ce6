import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import accuracy_score, balanced_accuracy_score, f1_score

from linksel import InputError, load_equipment, simulate_links
from linksel._core.files import preset_names
from linksel.links import ENVIRONMENT, SCENARIOS, draw_links, feature_groups, link_table
from linksel.propagation import rytov_variance

PAPER = load_equipment("paper")


@pytest.fixture(scope="module")
def draw():
    return draw_links(equipment=PAPER)


def test_the_papers_table_has_33_features_in_its_groups(draw):
    groups = feature_groups(draw.table.columns)
    assert {name: len(columns) for name, columns in groups.items()} == {
        "environment": 5,
        "distance": 1,
        "weather": 8,
        "channel-metrics": 14,
        "physical-parameters": 10,
    }
    assert draw.table.shape == (5000, 33 + 2)
    assert draw.table["scenario"].value_counts().to_dict() == dict.fromkeys(SCENARIOS, 1250)


@pytest.mark.parametrize(
    ("rule", "published"),
    [
        ("least-energy", (0.9830, 0.9770, 0.9649)),
        ("highest-snr", (0.8484, 0.5182, 0.6714)),
        ("highest-capacity", (0.3050, 0.2116, 0.3987)),
    ],
)
def test_the_rules_are_within_two_points_of_table_15(draw, rule, published):
    pair = draw.table["link"], draw.choices(rule)
    scores = accuracy_score(*pair), f1_score(*pair, average="macro"), balanced_accuracy_score(*pair)
    assert scores == pytest.approx(published, abs=0.02)


def test_class_shares_are_the_papers():
    shares = simulate_links(50_000, equipment=PAPER)["link"].value_counts(normalize=True)
    assert shares[["RF", "FSO", "THz"]].tolist() == pytest.approx([376 / 5000, 3855 / 5000, 769 / 5000], abs=0.01)


def test_where_the_paper_misleads(draw):
    table = draw.table
    assert np.mean(draw.budget.links["FSO"].losses_db["geometric"] < 0) == pytest.approx(0.12, abs=0.015)
    assert np.mean(rytov_variance(1550, table["distance_m"], table["cn2"]) > 1) == pytest.approx(0.32, abs=0.015)
    with_rain = simulate_links(equipment=PAPER.changed({"links.THz.rain": "p838"}))
    assert np.mean(with_rain["link"] == "THz") < 0.015
    assert with_rain["distance_m"].equals(table["distance_m"])
    no_gain = draw_links(equipment=PAPER.changed({"links.RF.antenna_gain_dbi": 0}))
    assert no_gain.fallback_rows / 5000 == pytest.approx(0.063, abs=0.015)
    assert "outage" not in set(no_gain.table["link"])


def test_without_label_noise_the_rule_is_always_right():
    literal = draw_links(equipment="paper-literal")
    assert (literal.table["link"] == literal.choices("least-energy")).all()


@pytest.mark.parametrize("name", preset_names("equipment"))
def test_every_feature_is_finite_and_in_one_group(name):
    table = simulate_links(1001, equipment=name)
    features = table.drop(columns=["scenario", "link"])
    groups = feature_groups(table.columns)
    assert np.isfinite(features.to_numpy(np.float32)).all()
    assert sorted(column for group in groups if group != "environment" for column in groups[group]) == sorted(features)


def test_other_equipment_labels_its_outages():
    draw = draw_links(400, equipment="300ghz")
    assert draw.outage_rows == (draw.table["link"] == "outage").sum() == draw.table["THz_outage"].sum() > 0
    assert draw.fallback_rows == 0


def test_a_seed_fixes_the_table():
    assert simulate_links(50, seed=1).equals(simulate_links(50, seed=1))
    assert not simulate_links(50, seed=1).equals(simulate_links(50, seed=2))


def test_scenarios_and_distances_are_data():
    drizzle = {**SCENARIOS["rain"], "rain_mm_h": (1, 2)}
    table = simulate_links(100, distance_m=700, scenarios={"drizzle": drizzle})
    assert table["rain_mm_h"].between(1, 2).all()
    assert (table["distance_m"] == 700).all()
    with pytest.raises(InputError, match="scenario drizzle: rain: unknown key"):
        simulate_links(scenarios={"drizzle": drizzle | {"rain": 1}})
    with pytest.raises(InputError, match="rows"):
        simulate_links(10**9)


def test_link_table_derives_the_same_features(draw):
    pd.testing.assert_frame_equal(link_table(draw.table, PAPER), draw.table.drop(columns="link"))
    redrawn = link_table(draw.table[list(ENVIRONMENT)], PAPER, np.random.default_rng(0))
    assert redrawn["RF_shadowing_loss_db"].std() == pytest.approx(2, rel=0.05)
    assert redrawn["THz_snr_db"].equals(draw.table["THz_snr_db"])
