"""The features' quantiles against Sionna's: python -m benchmarks.trials.channel_quantiles QUANTILES.json"""

import json
import sys
from pathlib import Path

import numpy as np

from linksel.channels import FEATURES, simulate_channels


def main() -> None:
    for release, every in json.loads(Path(sys.argv[1]).read_text())["quantiles"].items():
        classes = {name: quantiles for name, quantiles in every.items() if "O2I" not in name}
        table = simulate_channels(20_000 * len(classes), scenario=list(classes), release=release).groupby("scenario")
        for feature in FEATURES:
            ours = np.array([table.get_group(name)[feature].quantile([0.1, 0.5, 0.9]) for name in classes])
            theirs = np.array([list(classes[name][feature].values()) for name in classes])
            errors, unit = (ours - theirs, "dB") if feature.endswith("_db") else (100 * (ours / theirs - 1), "%")
            worst = list(classes)[np.abs(errors).max(axis=1).argmax()]
            print(f"{release} {feature}: at most {np.abs(errors).max():.2f} {unit} apart, in {worst}")


if __name__ == "__main__":
    main()
