"""No option of any command is accepted and then ignored.

Each option is given, in each way of using its command, a value that cannot be right or that must show. The command has
to refuse it, or print or write something else than it does without it.
"""

import shutil
from pathlib import Path
from typing import Literal, get_args, get_origin

import numpy as np
import pandas as pd
import pytest

from linksel import simulate_links, simulate_weather, train
from linksel.channels import read_features
from linksel.cli import COMMANDS, SIMULATIONS, build_app
from linksel.tables import write_table

TREE = "--model decision-tree --folds 2 --repeats 1"
USES = [
    "budget --distance-m 900",
    "weather weather.csv",
    "plan weather.csv --distance-m 900 --equipment 300ghz",
    "plan --r001-mm-h 30 --distance-m 900 --equipment 300ghz",
    "network hops.csv",
    "network hops.csv --weather weather.csv",
    "check log.csv --equipment starter --distance-m 900",
    "check log.csv --equipment starter --distance-m 900 --weather weather.csv",
    "check fleet.csv --hops fleet-hops.csv",
    "curves --distance-m 900 --links THz --weather clear --distances-m 100:200 --out out",
    "replay weather.csv --distance-m 2500 --policy highest-snr --step-s 600",
    "replay --log log.csv --equipment starter --policy highest-snr",
    "features responses.npy --tap-spacing-ns 1 --out out.csv",
    f"train --data links.csv --label link {TREE} --out out.linksel",
    f"train --weather weather.csv --distance-m 300:4000 {TREE} --out out.linksel",
    f"train --log log.csv --equipment starter {TREE} --out out.linksel",
    f"run --data links.csv --label link --features original {TREE} --jobs 1 --out out",
    "predict table.linksel links.csv --out out.csv",
    "predict weather.linksel weather.csv --distance-m 900 --out out.csv",
    "predict responses.linksel responses.npy --out out.csv",
    "export table.linksel --to c --out out.c",
    "export table.linksel --to onnx --out out.onnx",
    "serve table.linksel",
    "serve hysteresis --equipment starter",
    "init equipment",
    "simulate links --rows 20 --out out.csv",
    "simulate channels --rows 8 --out out.csv",
    "simulate weather --rows 20 --out out.csv",
]
ALWAYS_USED = {"--json", "--out", "--help", "--port", "--host", "--scheduler", "--quick"}
"""These have tests of their own."""
NO_EFFECT_HERE = {
    "--date-order": "these files' dates have one reading",
    "--missing": "these files do not hold that code",
    "--no-stop-early": "there is one pipeline",
    "--stop-early": "there is one pipeline",
    "--peaks": "it is the default",
    "--no-noise-free": "it is the default",
    "--one-station": "there is one file",
}


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    folder, rng = tmp_path_factory.mktemp("inputs"), np.random.default_rng(0)
    weather, links = simulate_weather(300, seed=3), simulate_links(100)
    times = pd.date_range(weather["time"][0], periods=600, freq="10min")
    levels_dbm = {
        "radio_rsl_dbm": -40 + rng.normal(0, 0.2, 600),
        "laser_rsl_dbm": np.where(np.arange(600) % 99 < 9, -40, rng.normal(-10, 0.1, 600)),
    }
    hop = {"hop": "A", "lat_a": 52, "lon_a": 5, "lat_b": 52, "lon_b": 5.01, "equipment": "300ghz"}
    tables = {"weather": weather, "links": links, "log": {"time": times, **levels_dbm}, "hops": [hop]}
    tables |= {"fleet": {**tables["log"], "hop": "A"}, "fleet-hops": [hop | {"equipment": "starter"}]}
    for name, table in tables.items():
        write_table(pd.DataFrame(table), folder / f"{name}.csv")
    np.save(folder / "responses.npy", (rng.normal(size=(24, 200)) + 0j) * 1e-5 + np.eye(1, 200, 40) / 100)
    options = {"model": "decision-tree", "folds": 2}
    train(data=links, label="link", **options).save(folder / "table.linksel")
    train((300, 4000), weather, **options).save(folder / "weather.linksel")
    features = read_features(folder / "responses.npy", tap_spacing_ns=1).assign(label=["LOS", "NLOS"] * 12)
    train(data=features, label="label", features="original", **options).save(folder / "responses.linksel")
    return folder


def options_of(words):
    command = build_app()
    for word in words[: 1 + (words[0] == "simulate")]:
        command = command[word]
    for argument in command.assemble_argument_collection(parse_docstring=False):
        names = [name for name in argument.names if name.startswith("--")]
        if names and not argument.children and argument.parse and not argument.is_positional_only():
            yield from ((name, argument.hint) for name in (names if argument.hint is bool else names[:1]))


def wrong_values(hint):
    if hint is bool:
        return [[]]
    if get_origin(hint) is Literal:
        return [[value] for value in get_args(hint)]
    return [["-123456789"]] if hint in (int, float) else [["no/such=thing"]]


def test_every_command_has_a_use():
    assert {use.split()[use.startswith("simulate")] for use in USES} == {*COMMANDS, *SIMULATIONS}


@pytest.mark.parametrize("use", USES)
def test_every_option_is_used_or_refused(use, inputs, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(inputs, tmp_path / "work"))
    monkeypatch.setattr("linksel.report.write_report", lambda *_, **__: None)  # slow, and it takes no option
    monkeypatch.setattr("linksel.report.written_files", lambda _: [])
    monkeypatch.setattr("linksel.study.training.PARALLEL_ABOVE_CELLS", np.inf)
    monkeypatch.setattr("uvicorn.Server.run", lambda *_, **__: None)

    def outcome(*words):
        done = cli(*words, "--json")
        written = {path: path.read_bytes() for path in Path().glob("out.*")}
        for path in written:
            path.unlink()
        return done.code, done.out, written

    words, ignored = use.split() + ["--port", "0"] * use.startswith("serve"), []
    usual = outcome(*words)
    assert usual[0] == 0, cli(*words).err
    for name, hint in options_of(words):
        if name not in (*ALWAYS_USED, *NO_EFFECT_HERE, *words):
            tried = [outcome(*words, *([f"{name}={value[0]}"] if value else [name])) for value in wrong_values(hint)]
            is_shown = any(each != usual for each in tried) and outcome(*words) == usual
            if not (any(code == 2 for code, *_ in tried) or is_shown):
                ignored.append(name)
    assert ignored == []
