"""`check` on a fleet, as whole processes: python -m benchmarks.fleet race | python -m benchmarks.fleet DAYS

The race is 200 hops for 30 days, beside release 0.2.0's `check` in a loop. With DAYS, it is 1,000 hops in daily files.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.release import release_source, whole_process
from linksel import load_equipment
from linksel.tables import write_table

LOOP = """
import sys, pandas, linksel
for _, rows in pandas.read_csv(sys.argv[1], parse_dates=["time"]).groupby(["hop", "direction"]):
    linksel.check(rows.drop(columns=["hop", "direction"]), 1000, equipment=sys.argv[2])
"""


def days_of(folder, count, days):
    """Write the table of hops, and give each day's 15-minute rows. Each hop has a shower on one day in five."""
    (folder / "radio.toml").write_text(load_equipment("starter").only(["radio"]).to_toml())
    names, east, rng = [f"H{at}" for at in range(count)], np.linspace(4, 6, count), np.random.default_rng(0)
    ends = {"lat_a": 52, "lon_a": east, "lat_b": 52.009, "lon_b": east}
    write_table(pd.DataFrame({"hop": names, **ends, "equipment": "radio.toml"}), folder / "hops.csv")
    for day in pd.date_range("2026", periods=days):
        keys = [pd.date_range(day, periods=96, freq="15min"), names, ["a-b", "b-a"]]
        rows = pd.MultiIndex.from_product(keys, names=["time", "hop", "direction"]).to_frame(index=False)
        depth_db = rng.exponential(10, count) * (rng.random(count) < 0.2)
        rain_db = depth_db * np.exp(-(((np.arange(96)[:, None] - rng.uniform(0, 96, count)) / 3) ** 2))
        level_dbm = rng.normal(-35, 0.3, len(rows)) - rain_db.repeat(2)
        yield rows.assign(radio_rsl_dbm=level_dbm.round(1), radio_tsl_dbm=12.0)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        if sys.argv[1] == "race":
            pd.concat(days_of(folder, 200, 30)).to_csv(folder / "log.csv", index=False)
            (folder / "loop.py").write_text(LOOP)
            ours, _ = whole_process(f"check {folder}/log.csv --hops {folder}/hops.csv")
            theirs, _ = whole_process(
                f"{folder}/log.csv {folder}/radio.toml", release_source("b93d8ac"), f"{folder}/loop.py"
            )
            print(f"{ours:.1f} s beside {theirs:.1f} s: {theirs / ours:.1f} times as fast")
        else:
            for at, rows in enumerate(days_of(folder, 1000, int(sys.argv[1]))):
                rows.to_parquet(folder / f"{at}.parquet", index=False)
            files = " ".join(map(str, folder.glob("*.parquet")))
            print("{:.1f} s, {:,.0f} MB".format(*whole_process(f"check {files} --hops {folder}/hops.csv")))
