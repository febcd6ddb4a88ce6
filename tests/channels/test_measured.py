"""From a radio's log or a sweep to a scored classifier."""

import json
import re
import shlex
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from linksel import InputError, load_model, run_study, train
from linksel.channels import FIRST_PATH, read_decaranging, read_features, response_features, sights

FREQUENCY_HZ = 3e9 + 2.5e6 * np.arange(401)
# Two paths between taps, 24.7 ns apart, with a fifth of the power in the second.
SWEEP = np.exp(-2j * np.pi * FREQUENCY_HZ * 10.5e-9) + 0.5 * np.exp(-2j * np.pi * FREQUENCY_HZ * 35.2e-9)
SWEEP_SPREAD_S = 24.7e-9 * (0.2 * 0.8) ** 0.5


@pytest.fixture
def apartment(shared_data):
    return shared_data / "channels" / "uwb-apartment"


def frame(taps, status="RX OK WInd(0735), HLP(0040.2500), PSC(0100), RSL(-001.#INF), FSL(-086.7392)"):
    return f"{status}\r\nAccum Len {len(taps)}\r\n" + "".join(f"{tap:.0f}, 0\r\n" for tap in taps) + "\r\n"


def write_log(path, *frames):
    path.write_bytes(("File:x.log, created by DecaRanging MP Version 3.05\r\n\0" + "".join(frames)).encode())
    return path


def two_paths(first, second):
    return first * np.eye(128)[40] + second * np.eye(128)[60]


def test_the_first_paths_power_and_share():
    row = response_features(two_paths(0.1, 0.2) + 0j, 1e-9).iloc[0]
    assert row[list(FIRST_PATH)].tolist() == pytest.approx([-20, 10 * np.log10(0.2), 0])
    assert response_features(two_paths(0.1, 0.4) + 0j, 1e-9)["energy_rise_s"][0] * 1e9 == pytest.approx(20)


@pytest.mark.parametrize("spacing_s", [1e-9, 20e-9])
def test_a_lone_path_between_taps_is_nearly_all_first_path(spacing_s):
    taps = np.sinc(np.arange(256) - 40.5) + 0j
    assert response_features(taps, spacing_s)["first_path_share_db"][0] > -0.6


def test_a_log_is_divided_by_its_preamble_count_and_failed_frames_are_skipped(tmp_path):
    log = write_log(tmp_path / "a.log", frame(two_paths(9, 9), "RX E  PSC(0264)"), frame(two_paths(1000, 2000)))
    [row] = read_features(log, gain_db=3).to_dict("records")
    assert row["first_path_db"] == pytest.approx(17)
    assert row["path_loss_db"] == pytest.approx(3 - 10 * np.log10(500))
    assert row["delay_spread_s"] * 1e9 == pytest.approx(8 / 0.9984)
    assert np.isnan(row["rx_level_dbm"])


@pytest.mark.parametrize(
    ("frames", "cause"),
    [
        ([frame(two_paths(1, 2)), frame(two_paths(1, 2))[:300]], "line 133: this frame has .* cut short"),
        (["RX OK PSC(0100)\r\n"], "log the accumulator"),
        ([frame(two_paths(1, 2), "RX OK PSC(0000)")], "preamble count"),
    ],
)
def test_a_damaged_log_is_refused(frames, cause, tmp_path):
    with pytest.raises(InputError, match=cause):
        read_features(write_log(tmp_path / "a.log", *frames))


def test_a_real_log(apartment):
    expected, log = json.loads((apartment / "6.expected.json").read_text()), read_decaranging(apartment / "6.log")
    first, taps = expected["first_record"], log["responses"]
    assert taps.shape == (expected["responses"], expected["taps"])
    assert log["tap_spacing_ns"] == pytest.approx(expected["tap_spacing_ns"])
    assert (taps.real**2 + taps.imag**2).sum() == expected["sum_power_all"]
    for tap, real, imaginary in [(0, "re_0", "im_0"), (1015, "re_1015", "im_1015"), (747, "peak_re", "peak_im")]:
        assert taps[0, tap] == complex(first[real], first[imaginary])
    for name in ("preamble_count", "rx_level_dbm", "first_path_level_dbm"):
        assert log[name][0] == first[name]
    assert log["radio_first_path_index"][0] == first["first_path_index"]
    assert (len(log["ranges_m"]), log["ranges_m"][0]) == (expected["ranges"], expected["first_range_m"])
    assert np.median(log["ranges_m"]) == pytest.approx(expected["median_range_m"])


def write_sweep(path):
    if path.suffix == ".npz":
        np.savez(path, s21=SWEEP, frequency_hz=FREQUENCY_HZ)
    elif path.stem == "polar":
        polar = {"Magnitude (dB)": 20 * np.log10(abs(SWEEP)), "Phase (deg)": np.angle(SWEEP, deg=True)}
        pd.DataFrame({"Frequency (GHz)": FREQUENCY_HZ / 1e9, **polar})[::-1].to_csv(path, index=False)
    else:
        pd.DataFrame({"freq_hz": FREQUENCY_HZ, "real": SWEEP.real, "imag": SWEEP.imag}).to_csv(path, index=False)
    return path


@pytest.mark.parametrize("name", ["sweep.npz", "polar.csv", "parts.csv"])
def test_a_sweep(name, tmp_path):
    row = read_features(write_sweep(tmp_path / name), domain="frequency").iloc[0]
    assert row["delay_spread_s"] / SWEEP_SPREAD_S == pytest.approx(1, abs=0.01)
    assert row[["path_loss_db", "first_path_db"]].tolist() == pytest.approx([-10 * np.log10(1.25), 0], abs=0.1)
    with pytest.raises(InputError):
        read_features(tmp_path / name, tap_spacing_ns=1)


@pytest.mark.parametrize("order", [np.asarray, np.fft.ifftshift])
@pytest.mark.parametrize("delay_taps", [-0.5, 0.3, 20.5])
def test_subcarriers_with_guards_in_either_order_and_at_any_timing(order, delay_taps, tmp_path):
    index = np.arange(-32, 32)
    gains = np.exp(-2j * np.pi * index / 64 * delay_taps) * (1 + 0.5 * np.exp(-2j * np.pi * index / 64 * 10))
    np.save(tmp_path / "csi.npy", order(gains * (abs(index) <= 26) * (index != 0)))
    table = read_features(tmp_path / "csi.npy", domain="frequency", tap_spacing_ns=50)
    assert table["delay_spread_s"][0] * 1e9 == pytest.approx(200, rel=0.05)
    with pytest.raises(InputError, match="seem to be a frequency response"):
        read_features(tmp_path / "csi.npy", tap_spacing_ns=50)


def test_a_ray_tracers_empty_paths_count_for_nothing(tmp_path):
    (tmp_path / "paths.csv").write_text("delay_ns,real,imag\n0,0,0\n0,0,0\n50,0.2,0\n150,0,0.1\n")
    row = read_features(tmp_path / "paths.csv").iloc[0]
    assert [row["delay_spread_s"] * 1e9, row["first_path_db"]] == pytest.approx([40, 20 * np.log10(0.2)])


def test_labels_that_tell_the_sight():
    assert list(sights(["LOS", "NDP NLOS", "InF-DH-NLoS", "non-LoS", "UMa_LoS"]).values()) == [
        *("LoS", "NLoS", "NLoS", "NLoS", "LoS")
    ]
    assert sights(["LOS", "closet"]) == {}


@pytest.fixture
def site(tmp_path, monkeypatch):
    """Twelve placements, of which four are in sight."""
    monkeypatch.chdir(tmp_path)
    rng, labels = np.random.default_rng(0), ["LOS", "NLOS", "NDP NLOS"] * 4
    Path("logs").mkdir()
    for number, label in enumerate(labels):
        first = (3000 if label == "LOS" else 500) * rng.uniform(0.9, 1.1)
        responses = [two_paths(first, 2000) + rng.normal(0, 10, 128) for _ in range(6)]
        write_log(Path(f"logs/{number:02}.log"), *map(frame, responses))
    Path("labels.csv").write_text("file_id,label\n" + "".join(f"{n:02},{label}\n" for n, label in enumerate(labels)))


def test_predict_reads_logs_with_the_models_settings_and_scores_them(site, cli):
    assert cli(*shlex.split("features logs --labels labels.csv --gain-db 30 --window-taps 50 --out f.csv")).code == 0
    about = cli(*shlex.split("train --data f.csv --label sight --group file --out m.linksel --json")).json
    assert (about["model"], about["features"]) == ("logistic-regression", "first-path")
    assert about["rule_balanced_accuracy"] == 1
    assert load_model("m.linksel").about["responses"] == {"gain_db": 30, "window_taps": 50}

    Path("wrong.csv").write_text(Path("labels.csv").read_text().replace("00,LOS", "00,NLOS"))
    score = cli(*shlex.split("predict m.linksel logs --labels wrong.csv --out p.csv --json")).json["score"]
    assert score == pytest.approx({"rows": 72, "accuracy": 11 / 12, "balanced_accuracy": (1 + 8 / 9) / 2})
    assert pd.read_csv("p.csv")["first_path_db"].tolist() == pd.read_csv("f.csv")["first_path_db"].tolist()
    assert cli(*shlex.split("predict m.linksel logs/00.log logs/01.log --out p.csv --json")).json["score"] is None
    assert cli(*shlex.split("predict m.linksel f.csv --out p.csv --json")).json["score"]["accuracy"] == 1
    assert "also an input" in cli(*shlex.split("predict m.linksel logs --labels labels.csv --out labels.csv")).err


def test_a_file_without_a_label_and_unlike_settings_are_refused(site):
    Path("few.csv").write_text("file,label\n00.log,LOS\n")
    with pytest.raises(InputError, match=r"no labels for 01\.log"):
        read_features("logs", labels="few.csv")
    parts = [read_features("logs", labels="labels.csv", window_taps=taps) for taps in (50, None)]
    with pytest.raises(InputError, match="different `window_taps`"):
        train(data=pd.concat(parts, ignore_index=True), label="sight", group="file")


def test_the_report_sets_the_models_beside_the_rule(site):
    table = read_features("logs", labels="labels.csv")
    result = run_study(data=table, label="sight", group="file", models=["logistic-regression"], quick=True, jobs=1)
    assert "balanced accuracy" in result.headline()
    assert "6 dB rule, which scores 100.0%" in " ".join(result.answer())


def test_the_apartment_with_placements_held_out(apartment):
    model = train(data=read_features(apartment / "derived-responses.npz"), label="sight", group="id")
    assert model.about["balanced_accuracy"] >= 0.85


def test_the_tutorial(apartment, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for folder, numbers in [("logs", (1, 3, 4, 6, 8, 14, 40)), ("next-site", (6, 14))]:
        Path(folder).mkdir()
        for number in numbers:
            shutil.copy(apartment / f"{number}.log", folder)
    shutil.copy(apartment / "labels.csv", ".")
    page = (Path(__file__).parents[2] / "docs" / "tutorial-channels.md").read_text(encoding="utf-8")
    for line in "".join(re.findall(r"^```sh\n(.*?)^```", page, re.DOTALL | re.MULTILINE)).splitlines():
        if not line.startswith("linksel run"):  # slow, and tested above
            assert (done := cli(*shlex.split(line)[1:])).code == 0, done.err
    header = Path("firmware/sight.h").read_text()
    assert all(name in header for name in re.findall(r"SIGHT_\w+|sight_label", page))
