"""The paper's protocol over ten seeds, and the better identifiers: python -m benchmarks.trials.identification"""

import pandas as pd

from linksel import run_study, simulate_channels, train
from linksel._core.files import read_settings
from linksel.channels import ScenarioTracker, tracking_scores

TRACKS = {"snapshots": 31, "track_m": 150, "legs": 4}


def main() -> None:
    study = read_settings("scenario-identification", "studies")
    study |= {
        "features": ["lasso-vif-kernel-pca", "three-features"],
        "experiments": study["experiments"][:1],
        "published": [],
    }
    scores = pd.concat(run_study(study, seed=seed, jobs=1).scores for seed in range(10))
    print(scores.groupby(["features", "variant", "model"], sort=False)["accuracy"].agg(["median", "min"]).round(4))

    drops, unseen = (simulate_channels(20_000, seed=seed) for seed in (101, 102))
    training, test = simulate_channels(24_800, seed=103, **TRACKS), simulate_channels(124_000, seed=104, **TRACKS)
    for name in ("mlp", "gradient-boosting"):
        model = train(data=drops, label="scenario", reduce="physics", model=name)
        print(f"{name} on 20,000 unseen drops: {(model.predict(unseen) == unseen['scenario']).mean():.4f}")
        print(
            "  streaming, on 1000 new tracks:", tracking_scores(test, ScenarioTracker.fit(model, training).follow(test))
        )


if __name__ == "__main__":
    main()
