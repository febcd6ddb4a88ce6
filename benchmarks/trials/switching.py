"""Learned policies against tuned hysteresis, flapping near a boundary, and a year at one-second steps.

Run: python -m benchmarks.trials.switching compare FILE..., one station a file; or `tuning FILE...`; or `boundary`;
or `year FILE`. Everything uses the default device, equipment and seed.
"""

import resource
import sys
import time
from itertools import product

import numpy as np
import pandas as pd

from linksel import link_budget, replay
from linksel.cli.output import print_table
from linksel.links import STANDARD_DAY
from linksel.policies import Hysteresis, SwitchedHop, hysteresis
from linksel.switching import Device
from linksel.switching.simulation import SimulatedHop
from linksel.switching.sources import from_weather

DISTANCES_M = (1000, 2000)
SHOWN = ("highest-capacity", "hysteresis", "forecaster", "bandit", "hindsight")


def compare(*paths):
    for path, distance_m in product(paths, DISTANCES_M):
        began, result = time.process_time(), replay(path, distance_m)
        rows = [
            [name, score.outage_pct, score.switches_per_day, score.mean_capacity_bps / 1e6, score.cost_pct]
            for name, score in result.policies.items()
            if name in SHOWN
        ]
        title = f"{path} at {distance_m} m, in {time.process_time() - began:.0f} s of CPU"
        print_table(["Policy", "Outage (%)", "Switches a day", "Mbit/s", "Cost (%)"], rows, title)
        print(result.comparison, result.policies["hysteresis"].settings, f"Use {result.recommended}\n", sep="\n")


def tuning(*paths):
    """Is the search fair to hysteresis? Its cost in training, beside the least of every combination of settings."""
    for path, distance_m in product(paths, DISTANCES_M):
        hop = SwitchedHop(distance_m)
        simulated = SimulatedHop(from_weather(path, hop, Device()), hop, Device())
        history = simulated.history(range(simulated.steps // 2), hop.snr_ranges, 2_000_000)
        tuned = Hysteresis(hop).fit(history)
        grid = [Hysteresis(hop, *each) for each in product(hysteresis.LEAVE_DB, hysteresis.BAND_DB, hysteresis.HOLD_S)]
        costs_s = [history.outcome(each.decide(history.readings, each.start()).link).cost_s for each in (tuned, *grid)]
        print(f"{path} at {distance_m} m: {costs_s[0] / min(costs_s):.5f} times the least of {len(grid)}")


def boundary(distance_m=2500, days=8):
    """Steady haze that leaves the optical link a true margin of a few dB, at one-second steps."""
    visibility_km, rows = np.geomspace(0.3, 5, 400), []
    by_sheet_db = link_budget(distance_m, visibility_km=visibility_km).links["FSO"].margin_db
    times = pd.date_range("2024-03-01", periods=24 * days, freq="h", tz="UTC")
    for margin_db in (0, 1, 2, 3, 4):
        haze = {
            "visibility_km": np.interp(margin_db + Device().extra_loss_db, by_sheet_db, visibility_km),
            "cn2": 1e-14,
        }
        weather = pd.DataFrame({"time": times, **(STANDARD_DAY | haze)})
        result = replay(weather, distance_m, policies=["highest-capacity", "hysteresis"], step_s=1)
        scores = result.policies.values()
        figures = [(score.switches, score.outage_pct, score.mean_capacity_bps / 1e6) for score in scores]
        rows.append([margin_db, *figures[0], *figures[1]])
    columns = [f"{who}: {what}" for who in ("Rule", "Hysteresis") for what in ("switches", "outage (%)", "Mbit/s")]
    print_table(["Margin (dB)", *columns], rows)


def year(path):
    for train_share in (0, None):
        began, began_cpu = time.perf_counter(), time.process_time()
        result = replay(path, 1000, policies="hysteresis", step_s=1, train_share=train_share)
        print(
            f"{result.training_hours:,.0f} h for tuning, {result.hours:,.0f} h scored: "
            f"{time.perf_counter() - began:.1f} s, {time.process_time() - began_cpu:.1f} s of CPU, "
            f"peak {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000:.0f} MB"
        )


if __name__ == "__main__":
    {"compare": compare, "tuning": tuning, "boundary": boundary, "year": year}[sys.argv[1]](*sys.argv[2:])
