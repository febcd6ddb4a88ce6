"""Every job at a usual size and at ten times that: python -m benchmarks.wide [WORD].

It prints Markdown tables, and needs GNU time.
Commands are timed as whole processes, by the clock, with the peak resident memory of their largest process, and at the
usual size in turn with the previous release.
Functions are timed after a warm-up, with the peak that Python and NumPy allocate. WORD picks jobs by name.
"""

import shutil
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import chdir
from functools import cache, partial
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.datasets import make_classification

import linksel
from benchmarks.harness import peak_mb
from benchmarks.jobs.network import random_hops
from benchmarks.release import ROOT, release_source, whole_process
from linksel import channels, reduction
from linksel.tables import write_table

YEAR = 8760


def by_the_minute(hours: int) -> pd.DataFrame:
    rng = np.random.default_rng(7)
    columns = ["temperature_c", "humidity_pct", "pressure_hpa", "rain_mm_h", "visibility_km"]
    minutes = linksel.simulate_weather(hours, seed=7)[columns].loc[np.arange(hours).repeat(60)].reset_index(drop=True)
    minutes["temperature_c"] += rng.normal(0, 0.1, len(minutes))
    minutes["rain_mm_h"] *= rng.lognormal(-0.3, 0.8, len(minutes))
    return minutes.round(2).assign(time=pd.date_range("2025", periods=len(minutes), freq="min", tz="UTC"))


def log_of(minutes: pd.DataFrame) -> pd.DataFrame:
    noise_db = np.random.default_rng(7).normal(0, 0.3, len(minutes))
    level_dbm = (-41 - 2 * minutes["rain_mm_h"] + noise_db).clip(-95).round(1)
    return pd.DataFrame({"time": minutes["time"], "radio_rsl_dbm": level_dbm, "radio_tsl_dbm": 12})


@cache
def weather(rows: int) -> str:
    write_table(linksel.simulate_weather(rows, seed=7), path := f"weather-{rows}.csv")
    return path


@cache
def links(rows: int) -> str:
    write_table(linksel.simulate_links(rows, seed=7), path := f"links-{rows}.csv")
    return path


@cache
def hops(rows: int) -> str:
    write_table(random_hops(rows, around=(52, 5)).assign(equipment="60ghz-5ghz"), path := f"hops-{rows}.csv")
    return path


@cache
def log(rows: int) -> str:
    write_table(log_of(by_the_minute(rows // 60)), path := f"log-{rows}.csv")
    return path


def classes(rows: int, features: int = 200) -> pd.DataFrame:
    X, y = make_classification(rows, features, n_informative=20, n_classes=10, random_state=7)
    return pd.DataFrame(X).add_prefix("x").assign(label=y)


@cache
def wide_table(rows: int) -> str:
    write_table(classes(rows), path := f"wide-{rows}.parquet")
    return path


@cache
def responses(rows: int) -> str:
    whole_process(f"simulate channels --rows {rows} --out {(path := f'responses-{rows}.npz')}")
    return path


@cache
def link_model(rows: int = 5000) -> str:
    linksel.train(data=links(rows), label="link").save(path := f"links-{rows}.linksel")
    return path


# A job's name, its usual size, and its command line for a size.
COMMANDS: list[tuple[str, int, Callable[[int], str]]] = [
    ("simulate links", 100_000, lambda n: f"simulate links --rows {n} --out x.parquet"),
    ("simulate weather", 3 * YEAR, lambda n: f"simulate weather --rows {n} --out x.csv"),
    ("simulate channels", 20_000, lambda n: f"simulate channels --rows {n} --out x.csv"),
    ("simulate channels --sage", 20, lambda n: f"simulate channels --sage --rows {n} --out x.csv"),
    ("features", 2000, lambda n: f"features {responses(n)} --out x.csv"),
    ("budget", 1700, lambda n: f"budget --distance-m {n} --rain-mm-h 20"),
    ("curves", 300, lambda n: f"curves --distance-m {n} --out curves"),
    ("plan, from coordinates", 300, lambda n: f"plan --site 52.3,4.8 --distance-m {n} --equipment 60ghz-5ghz"),
    ("weather", 3 * YEAR, lambda n: f"weather {weather(n)}"),
    ("plan, with its report", 3 * YEAR, lambda n: f"plan {weather(n)} --distance-m 1700 --out plan"),
    ("network, from coordinates", 10_000, lambda n: f"network {hops(n)} --out network"),
    ("network, on a year's record", 50, lambda n: f"network {hops(n)} --weather {weather(YEAR)} --out network"),
    ("check", 60 * YEAR, lambda n: f"check {log(n)} --equipment starter --distance-m 1700 --out check"),
    ("replay, every policy", YEAR // 4, lambda n: f"replay {weather(n)} --distance-m 1700 --out replay"),
    ("run --weather", 3 * YEAR, lambda n: f"run --weather {weather(n)} --distance-m 300:3000 --out study"),
    ("run --data", 2000, lambda n: f"run --data {links(n)} --label link --out study"),
    ("train, 200 features, 10 classes", 2000, lambda n: f"train --data {wide_table(n)} --label label --out x.linksel"),
    ("predict", 100_000, lambda n: f"predict {link_model()} {links(n)} --out x.csv"),
    ("export to C, by training rows", 5000, lambda n: f"export {link_model(n)} --to c --out x.c"),
    ("export to ONNX, by training rows", 5000, lambda n: f"export {link_model(n)} --to onnx --out x.onnx"),
]


def record(rows: int) -> pd.DataFrame:
    return linksel.read_weather(weather(rows))


def fitting(estimator: object, rows: int, features: int) -> Callable[[], object]:
    table = classes(rows, features)
    return partial(estimator.fit_transform, table.drop(columns="label").to_numpy(), table["label"])


def deep_forest(rows: int) -> Callable[[], object]:
    model = linksel.train(data=wide_table(2000), label="label")
    return partial(model.predict, classes(2000).sample(rows, replace=True, random_state=7))


# A job's name, its usual size, and what prepares its call for a size.
FUNCTIONS: list[tuple[str, int, Callable[[int], Callable[[], object]]]] = [
    ("link_budget", 100_000, lambda n: partial(linksel.link_budget, 1700, linksel.simulate_weather(n))),
    ("read_table", 100_000, lambda n: partial(linksel.read_table, links(n))),
    ("read_weather", 3 * YEAR, lambda n: partial(linksel.read_weather, weather(n))),
    ("plan", 3 * YEAR, lambda n: partial(linksel.plan, record(n), 1700)),
    ("plan_network", 10_000, lambda n: partial(linksel.plan_network, hops(n))),
    ("read_log", 60 * YEAR, lambda n: partial(linksel.read_log, log(n))),
    ("check", 60 * YEAR, lambda n: partial(linksel.check, linksel.read_log(log(n)), 1700, equipment="starter")),
    ("replay, hysteresis", YEAR, lambda n: partial(linksel.replay, record(n), 1700, policies=["hysteresis"])),
    ("simulate_channels", 20_000, lambda n: partial(linksel.simulate_channels, n)),
    (
        "path_loss_db",
        1_000_000,
        lambda n: partial(channels.path_loss_db, "UMa-NLoS", 3.5, np.linspace(35, 900, n), 25, 1.5),
    ),
    ("KernelPCA, 33 features", 100_000, lambda n: fitting(reduction.KernelPCA(6), n, 33)),
    ("LassoSelector, 200 features", 5000, lambda n: fitting(reduction.LassoSelector(), n, 200)),
    ("VIFSelector, 200 features", 5000, lambda n: fitting(reduction.VIFSelector(), n, 200)),
    ("Model.predict, deep forest, 200 features, 10 classes", 20_000, deep_forest),
]


def in_process(call: Callable[[], object]) -> tuple[float, float]:
    peak = peak_mb(call)  # also the warm-up
    start = time.perf_counter()
    call()
    return time.perf_counter() - start, peak


def afresh(command: str, source: Path = ROOT / "src") -> tuple[float, float]:
    if folder := command.partition("--out ")[2]:
        shutil.rmtree(folder, ignore_errors=True)  # or a run would resume, and the release refuse our files
    return whole_process(command, source)


def over_the_release(command: str) -> float:
    """The quicker of two rounds on each side, since the first fills the caches."""
    ours_s, release_s = np.min([[afresh(command)[0], afresh(command, release_source())[0]] for _ in range(2)], axis=0)
    return ours_s / release_s


def main() -> None:
    word = sys.argv[1] if sys.argv[1:] else ""
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        for heading, jobs, measure in [("Command", COMMANDS, afresh), ("Function", FUNCTIONS, in_process)]:
            print(f"\n| {heading} | Size | Seconds | MB | At 10×: seconds | MB | Time over the release's |")
            print("|---|--:|--:|--:|--:|--:|--:|")
            for name, size, prepare in jobs:
                if word in name:
                    ratio = f"{over_the_release(prepare(size)):.2f}" if jobs is COMMANDS else ""
                    figures = [measure(prepare(rows)) for rows in (size, 10 * size)]
                    cells = " | ".join(f"{seconds:.3g} | {megabytes:,.0f}" for seconds, megabytes in figures)
                    print(f"| {name} | {size:,} | {cells} | {ratio} |", flush=True)


if __name__ == "__main__":
    main()
