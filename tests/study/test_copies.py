import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_blobs, make_classification
from sklearn.metrics import adjusted_rand_score

from linksel import run_study, simulate_channels, simulate_links, train
from linksel.study.sources.copies import clumps, stretches
from linksel.study.sources.table import TableSource


def labelled(x, kind):
    return pd.DataFrame(x).add_prefix("x").assign(kind=kind)


def placements(rng, count, rows, noise, features=5):
    """Rows around each placement's own point, with a label that is random for each placement."""
    places = np.repeat(np.arange(count), rows)
    x = rng.normal(size=(count, features))[places] + rng.normal(size=(len(places), features)) * noise
    return labelled(x, rng.integers(2, size=count)[places]), places


def independent(name, rows, seed):
    rng = np.random.default_rng(seed)
    kind, normal = rng.integers(2, size=rows), rng.normal(size=(rows, 4))
    match name:
        case "blobs":
            return labelled(*make_blobs(rows, 4, centers=3, cluster_std=0.3, random_state=seed))
        case "blobs in a class":
            x, blob = make_blobs(rows, 4, centers=8, cluster_std=0.1, random_state=seed)
            return labelled(x, blob % 2)
        case "redundant":
            return labelled(*make_classification(rows, 20, n_redundant=10, random_state=seed))
        case "discrete":
            return labelled(rng.integers([2, 3, 5, 8], size=(rows, 4)), kind)
        case "counts":
            return labelled(rng.poisson([0.3, 1, 4], (rows, 3)), kind)
        case "flags and a number":
            return labelled(np.c_[rng.integers(2, size=(rows, 5)), normal[:, 0]], kind)
        case "long tails":
            return labelled(np.exp(3 * normal) * (rng.random((rows, 4)) < 0.5), kind)
        case "correlated":
            return labelled(normal[:, :1] + normal * [0, 0.3, 0.3, 1], kind)
        case "links":
            return simulate_links(rows, seed=seed).rename(columns={"link": "kind"})
    return simulate_channels(rows, seed=seed).drop(columns="drop").rename(columns={"scenario": "kind"})


INDEPENDENT = ["blobs", "blobs in a class", "redundant", "discrete", "counts", "flags and a number", "long tails"]
INDEPENDENT += ["correlated", "links", "channels"]


def groups_of(table):
    return TableSource(kind="table", file=table, label="kind").load(0).groups


@pytest.mark.parametrize("name", INDEPENDENT)
def test_independent_rows_are_not_grouped(name):
    table = independent(name, 600, seed=0)
    assert groups_of(table) is None
    assert groups_of(table.sort_values("kind", kind="stable")) is None


@pytest.mark.parametrize("keys", [["x0"], ["kind", "x0"], ["band", "x0"]])
def test_sorting_by_a_feature_that_others_follow_makes_no_runs(keys):
    table = independent("correlated", 900, seed=1).assign(band=np.random.default_rng(2).integers(4, size=900))
    assert groups_of(table.sort_values(keys)) is None


@pytest.mark.parametrize(("count", "rows", "features"), [(120, 8, 4), (400, 2, 5), (40, 30, 30)])
def test_shuffled_near_copies_are_grouped_by_their_source(count, rows, features):
    table, places = placements(np.random.default_rng(0), count, rows, 0.02, features)
    table = table.sample(frac=1, random_state=0)
    assert adjusted_rand_score(places[table.index], clumps(table.drop(columns="kind"), table.kind.to_numpy())) > 0.95


def test_noisy_runs_are_cut_between_placements():
    table, places = placements(np.random.default_rng(0), 100, 30, [0.4, 0.4, 0.4, 2, 2])
    groups = stretches(table.drop(columns="kind"), table.kind.to_numpy())
    assert (pd.Series(groups).groupby(places).nunique() > 1).sum() <= 2


@pytest.mark.parametrize(("noise", "is_shuffled"), [(0.02, True), (0.45, False)])
def test_random_labels_of_placements_score_as_chance(noise, is_shuffled):
    table, _ = placements(np.random.default_rng(4), 120, 15, noise, features=7)
    about = train(data=table.sample(frac=1, random_state=0) if is_shuffled else table, label="kind", model="knn").about
    assert about["accuracy"] < 0.62
    assert "near copies" in about["notes"][0]


@pytest.mark.parametrize("name", ["discrete", "counts", "flags and a number"])
def test_coarse_columns_make_neither_clumps_nor_runs(name):
    table = independent(name, 4000, seed=0)
    assert groups_of(table) is None
    assert groups_of(table.sort_values(["x0", "x1", "x2"])) is None


def test_unlike_groups_each_have_a_score_and_the_interval_stays_a_share(small):
    x = np.random.default_rng(0).normal(size=(500, 3))
    site = np.repeat(["hall", "lab", "yard"], [200, 200, 100])
    x[:, 0] = np.sign(x[:, 0])
    table = labelled(x[:, :1], (x[:, 0] > 0) != (site == "yard")).assign(site=site)  # the yard's rule is the opposite
    options = {"data": table, "label": "kind", "group": "site"}
    result = run_study(small, models=["decision-tree"], jobs=1, **options)
    sizes = {"yard": 100, "hall": 200, "lab": 200}
    expected = [{"group": name, "rows": rows, "accuracy": name != "yard"} for name, rows in sizes.items()]
    assert result.summary()["groups"] == train(model="decision-tree", **options).summary()["groups"] == expected
    assert "0.0% (yard), 100.0% (hall), 100.0% (lab)" in " ".join(result.answer)
    best = result.main_comparison.tables["best"].iloc[0]
    assert (best.interval_low, best.accuracy, best.interval_high) == (0, 0.8, 1)
