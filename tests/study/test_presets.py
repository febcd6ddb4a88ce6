import numpy as np
import pytest

from linksel import run_study, simulate_links
from linksel._core.files import read_settings
from linksel.study.conclusions.reproduction import Published, reproduce
from linksel.study.sources.links import LinkSource

CHEAP = {"random-forest": {"n_estimators": 3}, "xgboost": {"n_estimators": 3}, "gradient-boosting": {"max_iter": 3}}


def shrunk(preset):
    settings = read_settings(preset, "studies")
    settings["classifiers"] = CHEAP | {"mlp": {"max_iter": 3}}
    settings["spaces"]["kernel-pca"] = {"kernel": ["rbf", "cosine"], "gamma": 0.01}
    return settings


@pytest.fixture(scope="module")
def paper():
    return run_study(shrunk("link-selection"), quick=True, max_rows=300, jobs=1)


def test_every_published_figure_has_one_of_ours(paper):
    table = paper.experiments["reproduction"].tables["all"]
    assert {source.split(",")[0] for source in table.source} >= {f"Table {n}" for n in range(5, 16)}
    assert table.ours.notna().all()
    judged = table.dropna(subset="tolerance")
    assert ((judged.difference.abs() <= judged.tolerance) == (judged.verdict == "met")).all()
    assert "missed" in set(table.verdict)


def test_published_figures_change_no_score(paper):
    settings = shrunk("link-selection") | {"published": []}
    settings["experiments"] = settings["experiments"][:1]
    alone = run_study(settings, quick=True, max_rows=300, jobs=1)
    assert alone.experiments["comparison"].scores == paper.experiments["comparison"].scores


def test_explained_variance_is_the_correlation_matrixs_spectrum(paper):
    features = simulate_links(300, equipment="paper").drop(columns=["scenario", "link"])
    spectrum = np.linalg.eigvalsh(features.corr())[::-1] / 33
    assert paper.experiments["loadings"].tables["variance"].explained_variance.tolist() == pytest.approx(spectrum[:6])


def test_the_front_holds_exactly_the_pipelines_that_none_beats(paper):
    costs = paper.experiments["cost"].tables["costs"]
    for _, row in costs.iterrows():
        beaten = ((costs.accuracy >= row.accuracy) & (costs.single_row_us < row.single_row_us)).any()
        assert row.on_front != beaten


def test_the_rules_reach_table_15():
    study = {"data": {"kind": "links", "equipment": "paper"}, "experiments": [{"kind": "rules"}]}
    accuracy = run_study(study).scores.set_index("model").accuracy
    published = {"least-energy": 0.9830, "highest-snr": 0.8484, "highest-capacity": 0.3050}
    assert accuracy[list(published)].to_dict() == pytest.approx(published, abs=0.02)


def test_the_extended_preset_shows_where_the_paper_misleads():
    result = run_study(shrunk("link-selection-extended"), quick=True, max_rows=300, jobs=1)
    figures = result.experiments["assumptions"].figures
    assert figures["no label noise/rule_accuracy"] == 1
    assert figures["rain at THz/THz_pct"] < 3 < 10 < figures["unchanged/THz_pct"]
    assert figures["no RF antenna gain/no_feasible_link_pct"] > 3
    sensors = result.experiments["sensors"].figures
    assert sensors["exact/rule/least-energy/accuracy"] == figures["unchanged/rule_accuracy"]
    assert sensors["no distance_m/rule/least-energy/accuracy"] < 0.9


def test_physics_features_make_a_linear_model_enough():
    data = {"kind": "links", "equipment": "paper"}
    study = {"data": data, "models": ["logistic-regression"], "split": {"repeats": 1}}
    environment, physics = run_study(study, features=["environment", "physics"], jobs=1).scores.accuracy
    assert environment < 0.94 < 0.975 < physics


def test_independent_figures_are_counted_first():
    rows = {"a": [1.0], "b": [1.0], "tuned": [1.0]}
    table = Published(source="Table 1", experiment="x", columns=["y"], rows=rows, tolerance=0.1, fitted=["tuned"])
    finding = reproduce([table], {"x": {"a/y": 1.05, "b/y": 2.0, "tuned/y": 1.0}})
    assert finding.blocks[0].startswith("Of 2 independent published figures, 1 are met. So are 1 of 1 that a constant")


def test_an_error_of_estimation_changes_the_readings_and_not_the_labels():
    exact, noisy = (LinkSource(kind="links", rows=4000, estimation_error_db=error_db).load(1) for error_db in (0, 3))
    assert (exact.codes == noisy.codes).all()
    assert (noisy.frame["RF_snr_db"] - exact.frame["RF_snr_db"]).std() == pytest.approx(3, rel=0.05)
