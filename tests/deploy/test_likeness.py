import warnings

import numpy as np
import pandas as pd
import pytest

from linksel import load_model, train
from linksel.deploy import predict_file
from linksel.errors import UnlikeTrainingWarning


def site(rng, rows, run=1, gain_db=0.0, noise=1.0):
    """Placements of `run` rows, with a number, a long tail, a coarse column, gaps and text."""
    places = np.arange(rows) // run
    is_clear = (rng.random(rows) < 0.4)[places]
    x = 0.95 * rng.normal(size=(rows, 3))[places] + 0.3 * rng.normal(size=(rows, 3))
    columns = {
        "power_db": 3 * (noise * x[:, 0] + 2 * is_clear) + gain_db,
        "spread_ns": np.exp(noise * x[:, 1] - is_clear),
        "paths": 0.1 * rng.poisson(1, rows),
        "k_db": np.where(rng.random(rows) < 0.2, np.nan, x[:, 2]),
        "antenna": rng.choice(["horn", "patch"], rows),
    }
    return pd.DataFrame(columns | {"place": places, "los": is_clear})


def trained(rng, rows, run=1):
    return train(data=site(rng, rows, run), label="los", group="place", model="decision-tree")


def warns(model, table):
    with warnings.catch_warnings(record=True, action="always") as caught:
        model.predict(table)
    return any(each.category is UnlikeTrainingWarning for each in caught)


@pytest.mark.parametrize(("training_rows", "run"), [(60, 1), (3000, 1), (1500, 40)])
def test_tables_from_the_training_distribution_seldom_raise_it(training_rows, run):
    rng = np.random.default_rng(0)
    model = trained(rng, training_rows, run)
    for rows in (10, 40, 400, 5000):
        assert sum(warns(model, site(rng, rows, run)) for _ in range(40)) <= 2


@pytest.mark.parametrize(("change", "name"), [({"gain_db": 4}, "power_db"), ({"noise": 2}, "spread_ns")])
def test_another_gain_or_noise_is_named_after_saving(change, name, tmp_path):
    rng = np.random.default_rng(1)
    trained(rng, 1000).save(tmp_path / "m.linksel")
    model, table = load_model(tmp_path / "m.linksel"), site(rng, 500, **change)
    with pytest.warns(UnlikeTrainingWarning, match=f"unlike the training data in .*{name}"):
        model.decide(table)
    table.to_csv(tmp_path / "b.csv", index=False)
    assert "b.csv are unlike the training data" in predict_file(model, tmp_path / "b.csv", tmp_path / "o.csv").notes[0]


def test_single_precision_and_a_stated_input_do_not_raise_it():
    rng = np.random.default_rng(2)
    model, table = trained(rng, 1000), site(rng, 1000)
    assert not warns(model, table.astype({"paths": "float32"}))
    with warnings.catch_warnings(action="error"):
        model.predict(table.drop(columns="k_db"), k_db=1)


def test_a_site_beyond_a_few_unlike_ones_raises_it():
    rng = np.random.default_rng(3)
    sites = pd.concat([site(rng, 300, gain_db=10 * number).assign(place=number) for number in range(3)])
    model = train(data=sites, label="los", group="place", model="decision-tree")
    assert [warns(model, site(rng, 300, gain_db=gain_db)) for gain_db in (0, 20, 40)] == [False, False, True]


def test_runs_that_nobody_named_count_as_many_placements():
    rng = np.random.default_rng(4)
    model = train(data=site(rng, 6000, 40).drop(columns="place"), label="los", model="decision-tree")
    assert warns(model, site(rng, 6000, 40, gain_db=5))
    assert sum(warns(model, site(rng, rows, 40)) for rows in [40, 200, 1000, 6000] * 10) <= 2
