"""Replays, training on a log and the service: python -m benchmarks.switching [year|logs|service|limit] [FILE]

`year` is beside the previous release, on FILE or else on a simulated year. `limit` is the longest replay allowed.
"""

import sys
import tempfile
import time
from contextlib import chdir
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.release import release_source, side_by_side, whole_process
from linksel import simulate_weather
from linksel.switching.sources import MAX_LINK_STEPS, STEP_S
from linksel.tables import write_table

YEAR_H = 8766


def log_of(minutes: int) -> pd.DataFrame:
    """The default equipment's SNRs, in fades of a common cause."""
    rng = np.random.default_rng(7)
    storm = pd.Series(rng.normal(0, 1, minutes)).ewm(span=60).mean().to_numpy() * 7.7
    fade_db = np.exp(1.3 * storm)
    by_link = {"RF": 45 - 0.05 * fade_db, "FSO": 24 - fade_db, "THz": 12 - 0.7 * fade_db}
    columns = {f"{name}_snr_db": (db + rng.normal(0, 0.3, minutes)).clip(-10).round(1) for name, db in by_link.items()}
    return pd.DataFrame({"time": pd.date_range("2025", periods=minutes, freq="min", tz="UTC"), **columns})


def row(job: str, command: str) -> None:
    print("| {} | {:.3g} s, {:,.0f} MB | | |".format(job, *whole_process(command)), flush=True)


def year(path: Path | None = None) -> None:
    if path is None:
        write_table(simulate_weather(YEAR_H, seed=7), path := Path("year.csv"))
    ours = partial(whole_process, f"replay '{path}' --distance-m 1500")
    side_by_side("replay, a year; the release", ours, partial(ours, source=release_source()))


def logs() -> None:
    for days in (36, 365):
        write_table(log_of(1440 * days), "log.csv")
        row(f"replay --log, {days} days of minutes", "replay --log log.csv --out replay")
        row(f"train --log, {days} days of minutes", "train --log log.csv --out log.linksel")


def service() -> None:
    from fastapi.testclient import TestClient

    from linksel import Hop
    from linksel.policies import Hysteresis
    from linksel.service import create_app

    client = TestClient(create_app(Hysteresis(Hop(1500))), "http://localhost")
    for count in (1000, 10_000):
        rows, began = log_of(count).drop(columns="time").to_dict("records"), time.process_time()
        client.post("/decide/batch", json={"rows": rows}).raise_for_status()
        print(f"| Hysteresis over HTTP, a batch of {count:,} | {time.process_time() - began:.3g} s | | |")
    with client:
        for count in (100, 1000):
            began = time.process_time()
            for at, inputs in enumerate(rows[:count]):
                client.post(f"/hops/{at}/decide", json={"inputs": inputs}).raise_for_status()
            print(f"| Hysteresis over HTTP, one reading on {count:,} hops | {time.process_time() - began:.3g} s | | |")


def limit() -> None:
    write_table(simulate_weather(int(MAX_LINK_STEPS / 4 * STEP_S / 3600), seed=7), "long.csv")
    row("replay, 100 million steps", "replay long.csv --distance-m 1500 --train-share 0.1")


if __name__ == "__main__":
    jobs, files = (
        {"year": year, "logs": logs, "service": service, "limit": limit},
        [Path(p).resolve() for p in sys.argv[2:]],
    )
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        print("| Job | linksel | The other | Ratio |\n|---|--:|--:|--:|")
        for name in sys.argv[1:2] or ["year", "logs", "service"]:
            jobs[name](*files)
