import json

import numpy as np
import pandas as pd
import pytest

from linksel import InputError, run_study, train
from linksel.models import TableEncoder


def run(small, table, **options):
    return run_study(small, data=table, label="kind", jobs=1, **options)


@pytest.mark.parametrize(
    ("name", "values", "words"),
    [
        ("n", lambda t: np.arange(len(t)), "n identifies the row"),
        ("sample_id", lambda t: np.random.default_rng(0).permutation(len(t)) * 7, "sample_id identifies the row"),
        ("name", lambda t: [f"r{n}" for n in range(len(t))], "name identifies the row"),
        ("code", lambda t: t.kind.map({"fog": 9, "rain": 2, "sun": 5}), "code gives the label away"),
        ("file_id", lambda t: np.arange(len(t)) % 12, '`group="file_id"`'),
    ],
)
def test_identifiers_and_copies_of_the_label_are_named_and_left_out(small, table, name, values, words):
    result = run(small, table.assign(**{name: values(table)}))
    assert words in result.answer[1]
    assert result.scores.equals(run(small, table).scores)


def test_a_column_that_predicts_alone_is_named(small, table):
    table["leak"] = table.kind.map({"fog": 0, "rain": 1, "sun": 2}) + np.linspace(0, 0.1, len(table))
    assert "leak gives the label away" in run(small, table).answer[1]
    assert not any("leak" in text for text in run(small, table, ignore=["leak"]).answer)


def test_groups_stay_whole(small, table):
    # Each place has one class and its own features, so only a shuffled split can do well.
    rng = np.random.default_rng(0)
    place = np.arange(len(table)) % 30
    table[list("abcde")] = rng.normal(size=(30, 5))[place] + rng.normal(0, 0.01, (len(table), 5))
    shuffled = run(small | {"split": {"kind": "stratified"}}, table, models=["knn"])
    named = run(small, table.assign(place=place), group="place", models=["knn"])
    by_default = run(small, table.assign(drop=place), models=["knn"])
    assert shuffled.scores.accuracy.item() > 0.9
    assert named.scores.accuracy.item() == by_default.scores.accuracy.item() < 0.6


def test_only_rows_without_a_label_are_left_out(small, table):
    table.loc[[3, 4], "b"] = np.nan
    table.loc[7, "kind"] = None
    result = run(small, table)
    assert "1 of 240 rows have no value in the column kind" in result.answer[1]
    assert "2 of 239 rows have a missing value, most often in the column b" in result.answer[2]
    assert result.scores.equals(run(small, table.drop(7)).scores)


def test_text_and_gaps_are_learned_from_in_every_experiment(table):
    rng = np.random.default_rng(0)
    sky = table.kind.map({"fog": "grey", "rain": "dark", "sun": "blue"}).where(rng.random(240) < 0.9, "hazy")
    noise = table[list("abc")].sample(frac=1, random_state=0, ignore_index=True).mask(rng.random((240, 3)) < 0.3)
    data = noise.assign(sky=sky.mask(rng.random(240) < 0.05), kind=table.kind)[["sky", "a", "b", "c", "kind"]]
    kinds = ["comparison", "overview", "loadings", "moments", "selection", "sensors", "stages", "ablation"]
    study = {"experiments": [{"kind": kind} for kind in kinds]}
    result = run(study, data, models=["logistic-regression"], features=["original", "pca"], folds=3, repeats=1)
    removed = result.experiments["ablation"].tables["scores"].set_index("removed").accuracy
    assert removed["none"] > 0.85 > 0.5 > removed["sky"]
    assert "sky=blue" in result.experiments["loadings"].tables["loadings"].feature.tolist()


def test_stopping_early_keeps_the_winner_and_its_score(table):
    how = {"data": table, "label": "kind", "features": ["original", "pca"], "jobs": 1}
    how["models"] = ["logistic-regression", "decision-tree", "knn", "majority"]
    early, whole = run_study(**how, stop_early=True), run_study(**how)
    assert early.answer[0] == whole.answer[0]
    assert early.fits.run < whole.fits.run == 8 * 25
    assert early.fits.reused == 0
    assert early.experiments["comparison"].tables["scores"].folds.iloc[[0, -1]].tolist() == [25, 5]


def test_too_many_folds_of_too_many_rows_are_refused():
    table = pd.DataFrame({"a": np.random.default_rng(0).random(60_000), "kind": np.arange(60_000) % 2})
    with pytest.raises(InputError, match="Lower `folds`"):
        run_study(data=table, label="kind", max_rows=60_000, folds=200, repeats=5)


def test_a_gap_is_filled_from_the_training_rows_alone():
    encoder = TableEncoder({0: ("dry", "wet")}, gaps=[1]).fit([[0, 1, 7], [1, 2, 7], [1, 9, 7]])
    assert encoder.transform([[np.nan, np.nan, 5], [1, 100, 6]]).tolist() == [[2, 5, 0, 0], [100, 6, 0, 1]]
    assert np.isnan(encoder.fill_[[0, 2]]).all()


@pytest.mark.parametrize("name", ["first_path_index", "beam_idx", "peak_sample"])
def test_a_measured_index_is_kept(small, table, name):
    measured = table.kind.map({"fog": 740, "rain": 745, "sun": 750}) + np.random.default_rng(0).integers(0, 7, 240)
    result = run(small, table[["kind"]].assign(**{name: measured, "tap_index": np.arange(240) % 50}))
    assert "left out: tap_index." in result.answer[1]
    assert result.scores.accuracy.item() > 0.6


def test_folds_and_a_models_settings_come_from_the_command_line(cli, table, tmp_path):
    table.to_csv(path := tmp_path / "t.csv", index=False)
    command = ["run", "--data", path, "--label", "kind", "--out", tmp_path / "out", "--features", "original"]
    command += ["--model", "decision-tree", "--folds", 3, "--repeats", 1, "--jobs", 1, "--json"]
    stump = json.loads(cli(*command, "--set", "max_depth=1", "--set", "decision-tree.criterion=entropy").out)
    assert stump["fits"]["run"] == 3
    assert stump["scores"][0]["accuracy"] <= 2 / 3  # two leaves cannot name three classes
    assert "has no setting 'depth'" in cli(*command, "--set", "depth=1").err
    assert "--model-settings" in cli(*command, "--set", "svm.C=1").err


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda t: t.drop(columns="kind"), "no column 'kind'"),
        (lambda t: t.assign(kind="fog"), "only one class"),
        (lambda t: t.assign(kind=t.a), "240 classes, over the limit"),
        (lambda t: t.assign(kind=["Fog", *t.kind[1:]]), "spell each class one way"),
        (lambda t: t.assign(kind=["fog.", *t.kind[1:]]), "spell each class one way"),
        (lambda t: t.assign(kind=["\uff46og", *t.kind[1:]]), "spell each class one way"),
        (lambda t: t.assign(c=[f"{row} m" for row in range(len(t))]), "line 2: '0 m' in column 'c' is not a number"),
        (lambda t: t.assign(kind=["hail", *t.kind[1:]]), "'hail' has 1 rows"),
        (lambda t: t.assign(c=[1, "high", *t.c[2:]]), "line 3: 'high' in column 'c' is not a number"),
        (lambda t: t.assign(c=[1, np.inf, *t.c[2:]]), "line 3.* in column 'c'"),
        (lambda t: t.assign(kind=t.kind.where(t.c > 2)), "no value in the column kind; fill"),
        (lambda t: t[["kind"]].assign(note="x"), "no column to learn from"),
        (lambda t: t[:0], "no rows"),
    ],
)
def test_bad_tables_get_one_message_and_no_output(cli, table, tmp_path, spoil, message):
    spoil(table).to_csv(path := tmp_path / "t.csv", index=False)
    outcome = cli("run", "--data", path, "--label", "kind", "--out", tmp_path / "out")
    assert (outcome.code, outcome.out, outcome.err.count("\n")) == (2, "", 1)
    with pytest.raises(InputError, match=message):
        run_study(data=path, label="kind")
    assert not (tmp_path / "out").exists()


def test_a_csv_keeps_its_flags_and_its_version_like_labels(small, table, tmp_path):
    table = table.assign(a=table.a > 1, kind=table.kind.map({"fog": "1.1", "rain": "1.10", "sun": "1.2"}))
    table.to_csv(tmp_path / "t.csv", index=False)
    assert run(small, tmp_path / "t.csv").scores.equals(run(small, table).scores)


def test_a_column_that_gives_the_label_away_may_come_first(table):
    leaky = table.assign(a=pd.factorize(table.kind)[0] + table.a / 100)
    assert "The column a gives the label away" in train(data=leaky, label="kind", model="knn").about["notes"][0]
