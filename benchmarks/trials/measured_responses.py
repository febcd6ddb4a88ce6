"""Features of measured UWB responses, and LoS on placements never seen.

python -m benchmarks.trials.measured_responses FOLDER, where FOLDER has logs of doi:10.5281/zenodo.4742391,
derived-features.csv, a table of features taken from the radio's own first path, and derived-responses.npz, with 24
responses from each of 36 placements.
"""

import sys
from itertools import combinations
from pathlib import Path

import pandas as pd
from sklearn.compose import ColumnTransformer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import GridSearchCV, StratifiedGroupKFold
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler

from linksel import run_study, train
from linksel.channels import FIRST_PATH, read_features, response_features, simulate_responses

COLUMNS = {"delay_spread_s": "delay_spread_ns", "k_factor_db": "k_factor_db", "kurtosis": "kurtosis"}


def rank_correlations(folder: Path) -> dict[str, float]:
    ours = read_features(folder, window_taps=150)
    keys = list(zip([int(Path(file).stem) for file in ours["file"]], ours["record"], strict=True))
    theirs = pd.read_csv(folder / "derived-features.csv", index_col=["file_id", "record"]).loc[keys].reset_index()
    return {name: ours[name].corr(theirs[other], method="spearman") for name, other in COLUMNS.items()}


def chosen_inside_the_folds(table: pd.DataFrame) -> float:
    """The same regression on whichever of five sets of features is best on the training placements alone."""
    shapes = ["delay_spread_s", "path_loss_db", "k_factor_db", "kurtosis", "rise_time_s", "mean_excess_delay_s"]
    sets = [list(FIRST_PATH), *map(list, combinations(FIRST_PATH[:2], 1)), shapes, [*shapes, *FIRST_PATH]]
    choices = [ColumnTransformer([("scaled", StandardScaler(), names)]) for names in sets]
    pipeline = Pipeline([("features", choices[0]), ("model", LogisticRegression(class_weight="balanced"))])
    folds, answers = StratifiedGroupKFold(5), table["sight"].copy()
    for learned, tested in folds.split(table, table["sight"], table["id"]):
        rows = table.iloc[learned]
        search = GridSearchCV(pipeline, {"features": choices}, scoring="balanced_accuracy", cv=folds)
        answers.iloc[tested] = search.fit(rows, rows["sight"], groups=rows["id"]).predict(table.iloc[tested])
    return balanced_accuracy_score(table["sight"], answers)


def from_simulation(table: pd.DataFrame, bandwidth_mhz: float) -> float:
    drawn = simulate_responses(4000, scenario=["InH-LoS", "InH-NLoS"], frequency_ghz=4, bandwidth_mhz=bandwidth_mhz)
    rows = response_features(drawn["responses"], drawn["tap_spacing_s"])
    model = train(data=rows.assign(scenario=drawn["scenario"], drop=drawn["drop"]), label="scenario")
    return balanced_accuracy_score("InH-" + table["sight"], model.predict(table))


def main() -> None:
    folder = Path(sys.argv[1])
    print("Rank correlations:", rank_correlations(folder))
    table = read_features(folder / "derived-responses.npz")
    result = run_study(data=table, label="sight", group="id", stop_early=False, jobs=1)
    print(result.headline(), result.scores[["features", "model", "balanced_accuracy"]].drop_duplicates(), sep="\n")
    print(f"Features chosen inside the folds: {chosen_inside_the_folds(table):.3f}")
    for bandwidth_mhz in (998.4, 500):
        print(f"Trained on InH at {bandwidth_mhz} MHz: {from_simulation(table, bandwidth_mhz):.3f}")
    three = pd.read_csv(folder / "derived-features.csv")
    two = three.assign(label=three["label"].where(three["label"] == "LOS", "other"))
    for task, table in [("three labels", three), ("LoS against the rest", two)]:
        for group in ("file_id", None):
            study = {"split": {"repeats": 5 if group else 1}}
            result = run_study(
                study, data=table, label="label", group=group, features=["original"], models=["random-forest"]
            )
            print(f"{task}, {'placements held out' if group else 'shuffled'}: {result.scores['accuracy'][0]:.3f}")


if __name__ == "__main__":
    main()
