import numpy as np
import pytest
from sklearn.metrics.pairwise import rbf_kernel

from linksel import InputError, run_study, simulate_channels, write_report
from linksel._core.files import read_settings


@pytest.fixture(scope="module")
def paper():
    settings = read_settings("scenario-identification", "studies")
    settings["classifiers"]["gradient-boosting"] = {"max_iter": 3}
    return run_study(settings, quick=True, max_rows=400, jobs=1)


def test_the_report_opens_with_both_scores(paper, tmp_path):
    assert paper.answer[0].startswith("The shuffled score is the paper's protocol; the score on new tracks and unseen")
    table = paper.experiments["unseen"].tables["scores"]
    assert table["new tracks"].max() < 0.8 < table["shuffled"].min()
    assert table["shuffled"].tolist() == paper.scores.query("experiment == 'comparison'").accuracy.tolist()
    assert "predicts use in the field" in write_report(paper, tmp_path).read_text()


def test_every_published_figure_has_one_of_ours(paper):
    table = paper.experiments["reproduction"].tables["all"]
    assert table.ours.notna().all()
    assert {"met", "missed"} <= set(table.verdict)


def test_the_tracks_vary_as_much_as_the_papers(paper):
    cells = paper.experiments["moments"].tables["table"].set_index("feature").loc["path_loss_db"]
    assert 1.8 < np.mean([float(cell.split("±")[1]) for cell in cells]) < 3.5  # Table 1
    assert paper.experiments["selection"].tables["vif-among"].vif.max() < 5  # Table 2


def test_lasso_on_class_numbers_depends_on_their_order(paper):
    orders = paper.experiments["selection"].tables["orders"].orders
    assert orders.sum() == 24
    assert len(orders) > 1


def test_explained_variance_is_a_share_of_the_trace(paper):
    rows = simulate_channels(400, distance_m=35, snapshots=100, track_m=30).iloc[:, :7]
    centring = np.eye(400) - 1 / 400
    spectrum = np.linalg.eigvalsh(centring @ rbf_kernel((rows - rows.mean()) / rows.std(ddof=0)) @ centring)
    expected = spectrum[-3:].sum() / spectrum.sum()
    assert paper.experiments["stages"].figures["kernel-pca/explained_variance"] == pytest.approx(expected, abs=1e-4)


def test_tracks_are_kept_whole_by_default(cli, tmp_path):
    tracks = {"rows": 400, "snapshots": 10, "track_m": 0.01}
    knn = {"features": ["original"], "models": ["knn"], "jobs": 1}
    from_study = run_study({"data": {"kind": "channels", **tracks}}, **knn)
    cli("simulate", "channels", "--rows", 400, "--snapshots", 10, "--track-m", 0.01, "--out", tmp_path / "t.csv")
    from_table = run_study({}, data=tmp_path / "t.csv", label="scenario", **knn)
    shuffled = run_study({"data": {"kind": "channels", **tracks}, "split": {"kind": "stratified"}}, **knn)
    assert max(from_study.scores.accuracy[0], from_table.scores.accuracy[0]) < 0.95 < shuffled.scores.accuracy[0]
    assert "unseen drops" in from_study.answer[0]
    assert "unseen drops" not in shuffled.answer[0]


def test_a_study_runs_on_sages_estimates():
    study = {"data": {"kind": "channels", "rows": 100, "sage": True, "taps": 128}, "split": {"repeats": 1}}
    assert run_study(study, features=["physics"], models=["logistic-regression"], jobs=1).scores.accuracy[0] > 0.7


@pytest.mark.parametrize("kind", ["selection", "components", "tracking"])
def test_experiments_refuse_what_they_cannot_use(kind):
    experiment = {"kind": kind, "features": ["original"]} | ({"tracks": {}} if kind == "tracking" else {})
    with pytest.raises(InputError, match=f"a {kind} experiment needs"):
        run_study({"data": {"kind": "channels", "rows": 100}, "experiments": [experiment]})
