"""A model that reads its links' SNRs never answers with a dead or unreadable link while another works."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from fastapi.testclient import TestClient
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeClassifier

from linksel import InputError, load_model, train
from linksel.deploy import lower
from linksel.deploy.export.c_source import write_c
from linksel.deploy.export.comparison import compare_c, compare_onnx, find_compiler
from linksel.deploy.export.precision import FLOAT32, FLOAT64
from linksel.policies import Readings, SavedModel
from linksel.service import create_app
from tests.dead_links import hostile_snr_db

INPUTS, LINKS = ["load", "RF_snr_db", "FSO_snr_db", "thz_snr_db"], ["RF", "FSO", "THz"]


def fitted(classifier, safe_label):
    """RF is never down in training, and is chosen whenever the faster links are under 12 dB."""
    rows = np.random.default_rng(0).uniform([0, 25, -10, -10], [1, 35, 30, 30], (600, 4))
    best = np.where(rows[:, 3] > 12, 2, np.where(rows[:, 2] > 12, 1, 0))
    return lower(classifier.fit(rows, best), INPUTS, LINKS, rows, safe_label=safe_label)


def faulty_rows():
    rng = np.random.default_rng(1)
    rows = rng.uniform([0, 25, -10, -10], [1, 35, 30, 30], (1500, 4)).astype(np.float32).astype(float)
    is_bad = rng.random(rows.shape) < [0.1, 0.4, 0.4, 0.4]
    return np.where(is_bad, rng.choice([np.nan, np.inf, 255, -999], rows.shape), rows), is_bad


@pytest.mark.parametrize(
    ("row", "label", "reason"),
    [
        ([0.5, None, 20, 0], "FSO", "missing: RF_snr_db"),
        ([0.5, 30, 20, None], "FSO", "missing: thz_snr_db"),
        ([0.5, 255, 8, 3], "FSO", "out-of-range: RF_snr_db"),
        ([None, None, 3, 8], "THz", "missing: load"),
        ([None, 30, 20, 20], "RF", "missing: load"),
        ([0.5, None, -5, -5], "RF", "missing: RF_snr_db"),
        ([0.5, None, None, None], "RF", "missing: RF_snr_db"),
    ],
)
def test_the_other_links_are_judged_as_usual(row, label, reason, tmp_path):
    fitted(DecisionTreeClassifier(), "RF").save(tmp_path / "m.linksel")
    model = load_model(tmp_path / "m.linksel")
    assert model.decide_one(dict(zip(INPUTS, row, strict=True))) == (label, 0, reason)
    assert model.decide(np.array([row], float)).iloc[0].tolist() == [label, 0, reason]


@pytest.mark.parametrize("safe_label", ["RF", None])
@pytest.mark.parametrize(
    "classifier", [DecisionTreeClassifier(), LogisticRegression(max_iter=500)], ids=["tree", "linear"]
)
def test_no_form_of_the_model_takes_an_unreadable_link(classifier, safe_label):
    model, (rows, is_bad) = fitted(classifier, safe_label), faulty_rows()
    label = model.decide_codes(rows)[0]
    has_choice = (~is_bad & (rows >= 0))[:, 1:].any(axis=1) & (label >= 0)
    assert has_choice.sum() > 1000
    assert not is_bad[np.arange(len(rows)), 1 + label][has_choice].any()
    if find_compiler():
        for precision in (FLOAT64, FLOAT32):
            assert not compare_c(model, write_c(model, "hop", precision), rows).any()
    pytest.importorskip("onnxruntime")
    from linksel.deploy.export.onnx_graph import write_onnx

    assert not compare_onnx(model, write_onnx(model), rows)[0].any()


def kinds_of_model():
    tree = fitted(DecisionTreeClassifier(), "RF")
    rows = np.random.default_rng(0).uniform([0, 25, 15, 15], [1, 35, 30, 30], (200, 4))

    def stubborn(classifier, inputs=INPUTS, safe_label="RF"):
        """It has never seen a link fail, and goes by the load."""
        return lower(classifier.fit(rows, (3 * rows[:, 0]).astype(int)), inputs, LINKS, rows, safe_label=safe_label)

    return {
        "stored": load_model(Path(__file__).with_name("format-2-links.linksel")),
        "stored with no links": replace(stubborn(DecisionTreeClassifier()), link_inputs=()),
        "tree": tree,
        "forest": stubborn(RandomForestClassifier(5, random_state=0)),
        "linear": stubborn(LogisticRegression(max_iter=500)),
        "neighbours": stubborn(KNeighborsClassifier(1)),
        "no safe label": stubborn(DecisionTreeClassifier(), safe_label=None),
        "one link": stubborn(DecisionTreeClassifier(), ["load", "RF_snr_db", "b", "c"]),
    }


@pytest.mark.parametrize(
    ("kind", "model"), kinds_of_model().items(), ids=lambda each: each if type(each) is str else ""
)
def test_no_form_of_any_model_takes_a_dead_link(kind, model, cli, tmp_path):
    snr_db, is_dead = hostile_snr_db(np.zeros(3), 600)
    is_dead[:, 1:] &= kind != "one link"
    rows = np.column_stack([np.random.default_rng(0).uniform(0.01, 0.99, 600), snr_db]).astype(np.float32).astype(float)
    label, confidence, reason = model.decide_codes(rows)
    assert not (is_dead[np.arange(600), label] & (label >= 0) & ~is_dead.all(axis=1)).any()
    expected = [((*LINKS, None)[a], b, model.reasons[c]) for a, b, c in zip(label, confidence, reason, strict=True)]
    assert [model.decide_one(row) for row in rows] == expected

    finite = np.flatnonzero(~np.isinf(rows).any(axis=1))
    table, labels = pd.DataFrame(rows[finite], columns=model.inputs), [expected[at][0] for at in finite]
    body = {"rows": table.astype(object).where(table.notna(), None).to_dict("records")}
    answers = TestClient(create_app(model), "http://localhost").post("/decide/batch", json=body).json()["decisions"]
    assert [each["label"] for each in answers] == labels
    model.save(tmp_path / "m.linksel")
    table.replace([999, -999], np.nan).to_csv(tmp_path / "in.csv", index=False)
    cli("predict", tmp_path / "m.linksel", tmp_path / "in.csv", "--out", tmp_path / "out.csv")
    predicted = pd.read_csv(tmp_path / "out.csv")["predicted"].map(LINKS.index, "ignore").fillna(-1).to_numpy(int)
    assert not (is_dead[finite, predicted] & (predicted >= 0) & ~is_dead[finite].all(axis=1)).any()

    policy, seen = SavedModel(model, 3), Readings(np.arange(600.0), dict(zip(model.inputs, rows.T, strict=True)))
    link, state = policy.decide(seen, policy.start()).link, policy.start()
    assert [policy.decide(seen[at : at + 1], state).link[0] for at in range(600)] == link.tolist()
    has_moved = np.diff(link, prepend=-1) != 0
    assert not (is_dead[np.arange(600), link] & (link >= 0) & has_moved & ~is_dead.all(axis=1)).any()

    if find_compiler():
        for precision in (FLOAT64, FLOAT32):
            assert not compare_c(model, write_c(model, "hop", precision), rows).any()
    pytest.importorskip("onnxruntime")
    from linksel.deploy.export.onnx_graph import write_onnx

    assert not compare_onnx(model, write_onnx(model), rows)[0].any()


def test_a_gap_in_training_does_not_make_a_missing_snr_a_usual_one():
    fso = np.random.default_rng(0).normal(22, 6, 400)
    table = pd.DataFrame({"RF_snr_db": 30.0 + fso % 1, "FSO_snr_db": fso, "link": np.where(fso > 12, "FSO", "RF")})
    table.loc[::20, "FSO_snr_db"] = np.nan
    assert train(data=table, label="link", model="decision-tree").predict_one([30.5, np.nan]) == "RF"


def test_a_model_saved_without_its_links_keeps_its_safe_label():
    model = replace(fitted(DecisionTreeClassifier(), "RF"), link_inputs=())
    row = dict(zip(INPUTS, [0.5, None, 20, 0], strict=True))
    answer = TestClient(create_app(model), "http://localhost").post("/decide", json={"inputs": row}).json()
    assert model.predict_one(row) == answer["label"] == "RF"


@pytest.mark.parametrize("change", [{"input": 9}, {"label": -1}, {"input": 1.0}, {"down_db": 1e6}, {"label": 1}])
def test_links_that_do_not_fit_the_model_are_refused(change):
    model = fitted(DecisionTreeClassifier(), "RF")
    with pytest.raises(InputError, match="link"):
        replace(model, link_inputs=(model.link_inputs[0]._replace(**change), *model.link_inputs[1:]))


def test_on_a_hop_such_a_model_leaves_its_safe_label_only_if_that_is_unreadable():
    model = replace(fitted(DecisionTreeClassifier(), "RF"), link_inputs=())
    client = TestClient(create_app(model), "http://localhost")
    for hop, row, label in [("a", [0.5, 30, 20, None], "RF"), ("b", [0.5, None, 20, 0], "FSO")]:
        inputs = dict(zip(INPUTS, row, strict=True))
        assert client.post(f"/hops/{hop}/decide", json={"inputs": inputs}).json()["label"] == label


def test_a_stored_model_still_knows_its_links():
    model = load_model(Path(__file__).with_name("format-2-links.linksel"))
    assert model.predict_one([0.5, None, 20, 0]) == "FSO"
