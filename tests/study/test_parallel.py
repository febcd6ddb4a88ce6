import json
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, suppress

import psutil
import pytest

from linksel import InputError, run_study

STUDY = """
features = ["original", "kernel-pca"]
models = ["random-forest", "xgboost", "gradient-boosting", "mlp"]
data = { kind = "links", rows = 300, equipment = "paper" }
split = { folds = 3, repeats = 2 }
spaces.kernel-pca.gamma = 0.05
"""
FITS = 2 * 4 * 6


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    path = tmp_path_factory.mktemp("study") / "study.toml"
    path.write_text(STUDY)
    return path


@pytest.fixture(scope="module")
def expected(study):
    return run_study(study, jobs=1).summary()["scores"]


def stored(path):
    try:
        with closing(sqlite3.connect(f"file:{path}?mode=ro", uri=True)) as connection:
            return connection.execute("SELECT count(*) FROM fits").fetchone()[0]
    except sqlite3.OperationalError:
        return 0


def test_two_processes_give_the_same_scores(study, expected):
    assert run_study(study, jobs=2).summary()["scores"] == expected


def test_a_killed_run_resumes_without_repeating_fits(cli, study, expected, tmp_path):
    command = ["run", str(study), "--jobs", "1", "--out", str(tmp_path), "--json"]
    with subprocess.Popen([sys.executable, "-m", "linksel", *command]) as process:
        while stored(tmp_path / "fits.sqlite") < 8 and process.poll() is None:
            time.sleep(0.02)
        process.kill()
    summary = cli(*command).json
    assert summary["scores"] == expected
    assert 8 <= summary["fits"]["reused"] == FITS - summary["fits"]["run"] < FITS
    assert json.loads((tmp_path / "results.json").read_text())["scores"] == expected


@pytest.mark.parametrize("how", ["terminate", "kill"])
def test_a_killed_run_leaves_no_worker(study, tmp_path, how):
    command = ["run", str(study), "--jobs", "2", "--repeats", "20", "--out", str(tmp_path)]
    with psutil.Popen([sys.executable, "-m", "linksel", *command], stderr=subprocess.DEVNULL) as process:
        while stored(tmp_path / "fits.sqlite") < (8 if how == "kill" else 60) and process.poll() is None:
            time.sleep(0.02)
        children = process.children(recursive=True)
        getattr(process, how)()

    def is_alive(child):
        with suppress(psutil.NoSuchProcess):
            return child.status() != psutil.STATUS_ZOMBIE

    deadline = time.monotonic() + 20
    while any(map(is_alive, children)) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert children
    assert not any(map(is_alive, children))


def test_a_dask_cluster_that_loses_a_worker_gives_the_same_scores(study, expected):
    from distributed import LocalCluster

    with LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster:
        victim = psutil.Process(cluster.workers[0].pid)

        def progress(done, total):
            if done == 3:
                victim.kill()

        result = run_study(study, scheduler=cluster.scheduler_address, progress=progress)
    assert not victim.is_running()
    assert result.summary()["scores"] == expected


def test_a_setting_refused_in_a_worker_is_bad_input():
    study = {"data": {"kind": "links", "rows": 100}, "models": ["knn"], "classifiers": {"knn": {"n_neighbors": -1}}}
    with pytest.raises(InputError, match="knn cannot be fitted"):
        run_study(study, jobs=2)


def test_a_wrong_scheduler_address_is_bad_input(study):
    with pytest.raises(InputError, match="no Dask scheduler"):
        run_study(study, scheduler="nonsense://")
    assert pytest.importorskip("dask").config.get("scheduler", None) is None
