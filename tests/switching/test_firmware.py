import shutil
import subprocess

import numpy as np
import pytest

from linksel import InputError, load_equipment, simulate_weather
from linksel.deploy.export.comparison import C_FLAGS, find_compiler
from linksel.deploy.export.precision import PRECISIONS
from linksel.deploy.export.sizes import COMPILER
from linksel.policies import Hop, Hysteresis, Readings
from linksel.policies.holding import TIE_DB
from linksel.switching import export_hysteresis
from linksel.tables import write_table
from tests.dead_links import assert_never_moves_to_a_dead_link

DRIVER = r"""
#include <stdio.h>
#include "hop.h"
int main(void) {
    hop_state state = hop_start();
    REAL row[1 + 2 * HOP_LINKS];
    while (fread(row, sizeof row, 1, stdin)) {
        hop_decision decision = hop_decide(&state, row[0], row + 1, RATES);
        printf("%d %d\n", decision.link, (int)decision.reason);
    }
    return 0;
}
"""


def run_driver(source, rows, folder):
    """The numbers that a program prints for these rows."""
    if not find_compiler():
        pytest.skip("there is no C compiler")
    (folder / "main.c").write_text(source)
    subprocess.run([find_compiler(), *C_FLAGS, "main.c", "-o", "main"], cwd=folder, check=True)
    answers = subprocess.run([folder / "main"], input=rows.tobytes(), capture_output=True, check=True).stdout
    return np.array(answers.split(), int)


def run_in_c(policy, snr_db, folder, precision="float64", rates="row + 1 + HOP_LINKS"):
    """The link and the reason for readings a second apart."""
    export_hysteresis(policy, folder / "hop.h", precision=precision)
    source = DRIVER.replace("RATES", rates).replace("REAL", PRECISIONS[precision].real)
    rates_gbps = policy.hop.rates_bps(snr_db + TIE_DB) / 1e9
    rows = np.column_stack([np.arange(len(snr_db)), snr_db, rates_gbps]).astype(precision)
    return run_driver(source, rows, folder).reshape(-1, 2).T


def test_it_returns_after_three_good_samples(tmp_path):
    snr_db = np.array([[45, 30 * good, -5] for good in (1, 0, 1, 0, 1, 1, 1, 1)], float)
    links, _ = run_in_c(Hysteresis(Hop(1000), hold_s=2), snr_db, tmp_path)
    assert [Hop(1000).links[link] for link in links] == ["FSO", "RF", "RF", "RF", "RF", "RF", "FSO", "FSO"]


@pytest.mark.parametrize(
    ("equipment", "settings", "precision", "rates"),
    [
        ("itu", (3, 2, 4), "float64", "row + 1 + HOP_LINKS"),
        ("itu", (0, 0, 0), "float32", "NULL"),
        ("itu", (2, 3, 2, 1.5), "float32", "row + 1 + HOP_LINKS"),
        ("paper", (2, 4, 2, 1), "float64", "NULL"),
        ("e-band-fso", (3, 1, 0), "float64", "NULL"),
        ("d-band", (3, 2, 4), "float64", "row + 1 + HOP_LINKS"),
    ],
)
def test_c_and_python_agree_and_never_move_to_a_dead_link(tmp_path, equipment, settings, precision, rates):
    policy, rng = Hysteresis(Hop(1000, load_equipment(equipment)), *settings), np.random.default_rng(0)
    shape = 20_000, len(policy.links)
    margins_db = (rng.normal(4, 6, (1000, shape[1])).repeat(20, axis=0) + rng.normal(0, 1.5, shape)).clip(max=18)
    fault = rng.choice([0, np.nan, 500, -np.inf], shape, p=[0.7, 0.24, 0.03, 0.03])
    snr_db = policy.hop.required_snr_db + margins_db + fault
    readings = Readings(np.arange(shape[0], dtype=float), dict(zip(policy.ranges, snr_db.T, strict=True)))
    expected = policy.decide(readings, policy.start())
    links, reasons = run_in_c(policy, snr_db, tmp_path, precision, rates)
    assert links.tolist() == expected.link.tolist()
    assert reasons.tolist() == expected.reason.clip(max=len(policy.own_reasons)).tolist()
    is_dead = snr_db + TIE_DB < policy.hop.required_snr_db
    assert_never_moves_to_a_dead_link(
        links, np.where(fault == 500, np.nan, snr_db), is_dead, policy.hop.required_snr_db
    )


def test_the_float32_header_has_no_double_arithmetic(tmp_path):
    if not find_compiler():
        pytest.skip("there is no C compiler")
    header = export_hysteresis(Hysteresis("itu"), tmp_path / "hop.h", precision="float32")
    assert "double" not in header.read_text()
    (tmp_path / "use.c").write_text('#include "hop.h"\n')
    strict = [*C_FLAGS, "-Wdouble-promotion", "-Wconversion"]
    subprocess.run([find_compiler(), *strict, "-c", "use.c"], cwd=tmp_path, check=True)


def test_other_source_is_not_overwritten(tmp_path):
    (tmp_path / "mine.h").write_text("int mine;")
    for name, cause in [("mine.h", "did not write it"), ("hop.c", "must end in .h"), ("é.h", "ASCII")]:
        with pytest.raises(InputError, match=cause):
            export_hysteresis(Hysteresis(Hop(1000)), tmp_path / name)


def test_replay_writes_the_hysteresis_that_it_tuned(cli, tmp_path):
    write_table(simulate_weather(60), tmp_path / "w.csv")
    command = "replay", tmp_path / "w.csv", "--distance-m", 1000, "--header", tmp_path / "hop.h", "--json"
    assert "--policy hysteresis" in cli(*command, "--policy", "RF").err
    tuned = cli(*command, "--policy", "hysteresis").json["policies"]["hysteresis"]["parameters"]
    assert len(tuned) == 3
    for name, value in tuned.items():
        assert f"#define HOP_{name.upper()} {value:.1f}\n" in (tmp_path / "hop.h").read_text()


def rounded_levels(policy, step_db, count):
    """What modems give: levels in whole steps, so that margins fall exactly on the thresholds."""
    rng, links = np.random.default_rng(2), policy.hop.equipment.links.values()
    margins_db = rng.normal(4, 5, (count // 10, len(links))).repeat(10, axis=0) + rng.normal(0, 1, (count, len(links)))
    margins_db = np.where(rng.random(margins_db.shape) < 0.05, np.nan, step_db * np.round(margins_db / step_db))
    noise_dbm = np.array([link.noise_dbm for link in links])
    return (policy.hop.required_snr_db + noise_dbm).round(9) + margins_db.clip(max=18), noise_dbm


def decided(policy, snr_db):
    readings = Readings(np.arange(len(snr_db), dtype=float), dict(zip(policy.ranges, snr_db.T, strict=True)))
    return policy.decide(readings, policy.start()).link.tolist()


@pytest.mark.parametrize(("equipment", "step_db"), [("starter", 1), ("e-band-fso", 0.1), ("itu", 0.5)])
def test_a_margin_exactly_on_a_threshold_is_enough_however_it_was_rounded(tmp_path, equipment, step_db):
    policy = Hysteresis(Hop(1000, equipment), 3, 2, 2, 1)
    rsl_dbm, noise_dbm = rounded_levels(policy, step_db, 5000)
    single_db = rsl_dbm.astype(np.float32) - noise_dbm.astype(np.float32)
    links, _ = run_in_c(policy, single_db.astype(float), tmp_path, "float32", "NULL")
    assert links.tolist() == decided(policy, rsl_dbm - noise_dbm) == decided(policy, rsl_dbm - noise_dbm - 1e-9)


ON_A_CORE = """
#include "hop.h"
static hop_state state;
static uint32_t calls;
int step(const float *rsl_dbm) {
    const float snr_db[] = {rsl_dbm[0] - HOP_NOISE_DBM_RADIO, rsl_dbm[1] - HOP_NOISE_DBM_LASER};
    if (!calls) state = hop_start();
    return hop_decide(&state, UINT32_MAX - 1000 + calls++, snr_db, NULL).link;
}
"""


@pytest.mark.skipif(not shutil.which(COMPILER), reason=f"there is no {COMPILER}")
@pytest.mark.parametrize("core", ["cortex-m0", "cortex-m4f"])
def test_the_float32_header_switches_as_python_does_on_a_core_whose_clock_wraps(tmp_path, core):
    pytest.importorskip("unicorn"), pytest.importorskip("elftools")
    from benchmarks.microcontroller import Device

    policy = Hysteresis(Hop(1000, "starter"), 3, 2, 5, 1)
    header = export_hysteresis(policy, tmp_path / "hop.h", precision="float32")
    device = Device({"hop.h": header.read_text(), "main.c": ON_A_CORE}, "step", core)
    rsl_dbm, noise_dbm = rounded_levels(policy, 1, 3000)
    assert device.labels(rsl_dbm).tolist() == decided(policy, rsl_dbm - noise_dbm)
    assert not [name for name in device.symbols if name.startswith("__aeabi_d")]
    assert device.flash_bytes < 6200
