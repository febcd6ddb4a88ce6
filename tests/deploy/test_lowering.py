import numpy as np
import pytest
from sklearn.compose import ColumnTransformer
from sklearn.decomposition import PCA
from sklearn.ensemble import AdaBoostClassifier, ExtraTreesClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler
from sklearn.svm import SVC

from benchmarks.pipelines import INPUTS, SPACES, fit, table
from linksel import InputError, load_model
from linksel.deploy import export_model, lower
from linksel.deploy.export.samples import make_awkward
from linksel.deploy.inference.arithmetic import exponential
from linksel.models import CLASSIFIERS, make_classifier

QUICK = {"n_estimators": 12, "max_iter": 30}


def assert_same(pipeline, train, rows):
    model = lower(pipeline, [f"x{at}" for at in range(train.shape[1])], pipeline.classes_, train)
    decisions = model.decide(rows)
    assert model.predict(rows).tolist() == decisions["label"].tolist() == pipeline.predict(rows).tolist()
    assert [tuple(model.decide_one(row)) for row in rows[:40]] == list(decisions[:40].itertuples(index=False))
    assert [model.predict_one(row) for row in rows[:40]] == decisions["label"][:40].tolist()
    if hasattr(pipeline, "predict_proba"):
        trusted = decisions["reason"] == "model"
        expected = pipeline.predict_proba(rows).max(axis=1)
        assert decisions["confidence"][trusted].to_numpy() == pytest.approx(expected[trusted], abs=1e-6)
    return model


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("space", SPACES)
@pytest.mark.parametrize("name", CLASSIFIERS)
def test_a_saved_model_gives_the_pipelines_labels(name, space, tmp_path):
    x, y = table(900, classes=2 + list(SPACES).index(space) % 3)
    pipeline = fit(space, name, x[:300], y[:300], **QUICK)
    assert_same(pipeline, x[:300], x).save(tmp_path / "model")
    assert (load_model(tmp_path / "model").predict(x) == pipeline.predict(x)).all()


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("name", ["random-forest", "decision-tree", "gradient-boosting", "xgboost"])
def test_rows_on_and_beside_thresholds(name, classes):
    x, y = table(4000, classes)
    pipeline = fit("original", name, x[:400], y[:400], **QUICK)
    model = lower(pipeline, INPUTS, range(classes), x[:400])
    assert INPUTS.index("tiny") in model.chain.decider.features
    assert_same(pipeline, x[:400], make_awkward(model, x, np.random.default_rng(0))[2400:3600])


@pytest.mark.parametrize(
    ("name", "settings", "features"),
    [
        ("knn", {}, 3),
        ("knn", {"n_neighbors": 4}, 5),
        ("knn", {"n_neighbors": 1, "leaf_size": 1}, 4),
        ("knn", {"n_neighbors": 6}, 18),
        ("random-forest", {"n_estimators": 10, "random_state": 0}, 3),
        ("random-forest", {"n_estimators": 6, "random_state": 0}, 18),
        ("xgboost", {"n_estimators": 10}, 2),
        ("decision-tree", {}, 2),
        ("majority", {}, 2),
    ],
)
def test_ties_fall_as_in_the_library(name, settings, features):
    rows = np.random.default_rng(0).integers(3, size=(1500, features)).astype(float)
    assert_same(make_classifier(name, settings).fit(rows[:900], np.arange(900) % 3), rows[:900], rows)


@pytest.mark.parametrize("shape", ["diag", "spherical", "tied"])
def test_every_covariance_type(shape):
    x, y = table(300)
    assert_same(fit("pca", "gmm", x, y, clusterer__covariance_type=shape), x, x)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize(
    ("layers", "activation", "classes"),
    [((8,), "relu", 2), ((6, 5, 4), "relu", 3), ((6, 5), "logistic", 2), ((5,), "tanh", 4), ((4, 4), "identity", 3)],
)
def test_scikit_learns_network(layers, activation, classes):
    x, y = table(400, classes)
    network = MLPClassifier(layers, activation, max_iter=30, learning_rate_init=0.05, random_state=0)
    assert_same(make_pipeline(StandardScaler(), network).fit(x, y), x, x)


def test_extra_trees():
    x, y = table(1500)
    assert_same(ExtraTreesClassifier(10, min_samples_leaf=3, random_state=0).fit(x[:400], y[:400]), x[:400], x)


@pytest.mark.filterwarnings("ignore:X does not have valid feature names")
@pytest.mark.parametrize(
    ("classes", "settings"),
    [
        (2, {"sigmoid": 2.0}),
        (3, {}),
        (3, {"boosting_type": "rf", "subsample": 0.7, "subsample_freq": 1}),
        (2, {"min_child_samples": 1000}),
    ],
)
def test_lightgbm_on_and_beside_its_thresholds(classes, settings):
    lightgbm = pytest.importorskip("lightgbm")
    x, y = table(2000, classes)
    fitted = lightgbm.LGBMClassifier(n_estimators=10, verbose=-1, n_jobs=1, **settings).fit(x[:400], y[:400])
    model = lower(fitted, INPUTS, range(classes), x[:400])
    assert_same(fitted, x[:400], make_awkward(model, x, np.random.default_rng(0))[:1600])


def test_lightgbm_that_stops_predicting_early_is_refused():
    lightgbm = pytest.importorskip("lightgbm")
    x, y = table(300)
    fitted = lightgbm.LGBMClassifier(n_estimators=5, verbose=-1, n_jobs=1, pred_early_stop=True).fit(x, y)
    with pytest.raises(InputError, match="pred_early_stop"):
        lower(fitted, INPUTS, range(3), x)


def test_an_overlooked_setting_that_changes_one_label_in_two_hundred_is_refused():
    class Adjusted(ExtraTreesClassifier):
        def predict(self, rows):
            return np.where(rows[:, 0] > np.sort(x[:, 0])[-8], -1, super().predict(rows))

    x = np.random.default_rng(0).normal(size=(1400, 3))
    with pytest.raises(InputError, match="7 of 1400 labels would change"):
        lower(Adjusted(3, random_state=0).fit(x, x[:, 1] > 0), list("abc"), range(2), x)


@pytest.mark.parametrize(("space", "name"), [("original", "decision-tree"), ("original", "xgboost"), ("pca", "gmm")])
def test_numpy_set_to_raise_by_another_library(space, name, tmp_path):
    x, y = table(300)
    pipeline = fit(space, name, x, y, **QUICK)
    expected = pipeline.predict(x)
    with np.errstate(all="raise"):
        model = lower(pipeline, INPUTS, range(3), x)
        assert (model.predict(x) == expected).all()
        export_model(model, "c", tmp_path)
        assert np.geterr()["under"] == "raise"


def test_column_selection_and_scaling_options():
    x, y = table(300)
    keep = ColumnTransformer([("kept", "passthrough", [3, 0, 1])])
    steps = [keep, StandardScaler(with_mean=False), "passthrough", PCA(2, whiten=True), SVC()]
    assert_same(make_pipeline(*steps).fit(x, y), x, x)


@pytest.mark.parametrize(
    ("steps", "cause"),
    [
        ([MinMaxScaler(), SVC()], "MinMaxScaler"),
        ([AdaBoostClassifier(n_estimators=2)], "AdaBoostClassifier"),
        ([SVC(kernel="poly")], "rbf or linear"),
        ([KNeighborsClassifier(weights="distance")], "weighted"),
    ],
)
def test_what_cannot_be_saved_is_named(steps, cause):
    x, y = table(100)
    with pytest.raises(InputError, match=cause):
        lower(make_pipeline(*steps).fit(x, y), INPUTS, "abc", x)


def test_wrong_arguments_are_named(make_hop):
    with pytest.raises(InputError, match="3 distinct labels"):
        make_hop(labels=["a", "b"])
    with pytest.raises(InputError, match="3 distinct input names"):
        make_hop(inputs=["a", "a", "b"])
    with pytest.raises(InputError, match="not a fitted classifier"):
        lower(SVC(), ["a"], [0, 1], [[0], [1]])


def test_exponential_matches_numpy():
    x = np.random.default_rng(0).uniform(-300, 700, 2000)
    assert np.abs(np.array([exponential(value) for value in x]) / np.exp(x) - 1).max() < 5e-16
