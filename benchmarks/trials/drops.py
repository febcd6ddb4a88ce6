"""linksel's loss in rain and snow, over what measured drops and a visibility sensor give.

python -m benchmarks.trials.drops [FOLDER]   # with rain-minutes.csv.gz and snow-minutes.csv.gz
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

from linksel import link_budget, load_equipment, propagation

DROPS = Path(__file__).parents[3] / "shared" / "data" / "drops"
FREQUENCIES_GHZ = (60, 83.5, 140, 300)
CLASSES_MM_H = (2, 10, 50, np.inf)
LEAST_MINUTES = 30


def in_rain(minutes):
    """The specific attenuation, with circular polarisation, over that of the drops, in each class of rain."""
    rain_mm_h = minutes["rain_mm_h"]
    ours = {f"{ghz:g}ghz_db_km": propagation.rain_attenuation_db_km(ghz, rain_mm_h, 45) for ghz in FREQUENCIES_GHZ}
    ours = pd.DataFrame(ours | {"optical_db_km": propagation.optical_rain_db_km(rain_mm_h)})
    classes = [minutes["set"], pd.cut(rain_mm_h, CLASSES_MM_H)]
    counts = rain_mm_h.groupby(classes).size()
    ratios = ours.groupby(classes).sum() / minutes[list(ours)].groupby(classes).sum()
    return ratios.assign(minutes=counts)[counts >= LEAST_MINUTES]


def worst_shared(minutes, share=0.01):
    """Of the worst wet minutes of light, the part that is among the worst at 300 GHz too."""
    is_worst = minutes.groupby("set")[["optical_db_km", "300ghz_db_km"]].rank(pct=True) > 1 - share
    return is_worst.all(axis=1).groupby(minutes["set"]).sum() / is_worst.iloc[:, 0].groupby(minutes["set"]).sum()


def in_snow(minutes):
    """The median loss at 1550 nm over the sensor's extinction, by visibility."""
    minutes = minutes[minutes["wmo_4680_code"].between(70, 78) & (minutes["precipitation_mm_h"] > 0)]
    weather = {"visibility_km": minutes["visibility_m"] / 1000, "snow_mm_h": minutes["precipitation_mm_h"]}
    weather |= {"temperature_c": minutes["temperature_c"], "contrast": 0.05}
    losses_db = link_budget(1000, equipment=load_equipment().only(["FSO"]), **weather).links["FSO"].losses_db
    ratios = (losses_db["fog"] + losses_db["snow"]) / (10 * np.log10(20) / weather["visibility_km"])
    return ratios.groupby(pd.cut(weather["visibility_km"], [0, 0.5, 1, 2, 5])).agg(["min", "median", "size"])


def main():
    folder = Path(sys.argv[1]) if sys.argv[1:] else DROPS
    rain, snow = (pd.read_csv(folder / f"{kind}-minutes.csv.gz") for kind in ("rain", "snow"))
    print(*(table.round(2).to_string() for table in (in_rain(rain), worst_shared(rain), in_snow(snow))), sep="\n\n")


if __name__ == "__main__":
    main()
