"""How well `spread_rain` recovers a gauge's own rain rates from its hourly sums.

    python -m benchmarks.trials.rain_peaks [FILE ...] [--shape SHAPE]

Each file is a gapless record of a tipping bucket, in steps of up to 15 minutes. By default they are Rosenthal's
five-minute totals and OpenRainER's 15-minute ones.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd

from linksel.weather import as_record, peaks, read_weather, spread_rain

DATA = Path(__file__).parents[3] / "shared" / "data"
RATES_MM_H = (5, 10, 25, 50)
TIP_MM = 0.2
SEEDS = range(20)


def by_hour(path):
    """The millimetres in each step of each whole hour, as (hours, steps)."""
    if Path(path).suffix == ".nc":
        import xarray as xr

        depth_mm = xr.open_dataset(path).rainfall_amount.transpose("time", ...).to_pandas().asfreq("15min")
        depth_mm = depth_mm[np.argmax(depth_mm.index.minute == 15) :]  # a stamp ends its interval
        hours = depth_mm.to_numpy()[: len(depth_mm) // 4 * 4].T.reshape(-1, 4)
    else:
        record = read_weather(path)
        step_s = record["duration_s"].median()
        hours = (record["rain_mm_h"].to_numpy() * step_s / 3600).reshape(-1, round(3600 / step_s))
    return hours[hours.sum(axis=1) > 0]


def simulated(measured_mm, seed):
    """The same hours, spread into minutes and passed through the gauge's tips and steps."""
    hours, steps = measured_mm.shape
    time = pd.date_range("2000", periods=hours, freq="2h", tz="UTC")
    record = as_record(pd.DataFrame({"time": time, "duration_s": 3600.0, "rain_mm_h": measured_mm.sum(axis=1)}))
    fallen_mm = (
        spread_rain(record, seed)["rain_mm_h"].to_numpy().reshape(hours, steps, -1).sum(axis=2).cumsum(axis=1) / 60
    )
    in_bucket_mm = TIP_MM * np.random.default_rng(seed).random((hours, 1))
    return np.diff(np.floor((fallen_mm + in_bucket_mm) / TIP_MM), prepend=0) * TIP_MM


def ratios(measured_mm, seeds=SEEDS):
    """The simulated time above each of `RATES_MM_H` over the measured, and the measured minutes."""

    def minutes_above(depth_mm):
        steps = depth_mm.shape[1]
        return np.array([(depth_mm * steps > rate + 1e-6).sum() * 60 / steps for rate in RATES_MM_H])

    measured = minutes_above(measured_mm)
    predicted = np.mean([minutes_above(simulated(measured_mm, seed)) for seed in seeds], axis=0)
    return pd.DataFrame({"predicted over measured": predicted / measured, "measured minutes": measured}, RATES_MM_H).T


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    usual = [DATA / "weather/rain-5min/rosenthal-2010-2017.csv.gz", DATA / "links/openrainer/openrainer_gauges_8d.nc"]
    parser.add_argument("files", nargs="*", type=Path, default=usual)
    parser.add_argument("--shape", type=float, default=peaks.SHAPE_AT_ONE_HOUR, help="try another shape at one hour")
    arguments = parser.parse_args()
    peaks.SHAPE_AT_ONE_HOUR = arguments.shape
    print(pd.concat({path.name: ratios(by_hour(path)) for path in arguments.files}).round(2).to_string())


if __name__ == "__main__":
    main()
