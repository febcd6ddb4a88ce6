"""`check` on the measured links' files as they come: python -m benchmarks.trials.check_logs [EVERY_NTH_LINK]

The data give no antennas, so the uncalibrated equipment has 60 cm dishes. Its threshold is 15 dB below the link's
median level, so that there is some outage to predict.
"""

import sys
from dataclasses import replace

import numpy as np
import pandas as pd

from benchmarks.trials.measured_links import ITALY, germany, germanys_folder, italy
from linksel import check, plan, read_log
from linksel.links import Equipment
from linksel.logs import LinkLevels

MARGIN_DB, MISALIGNMENT_DB = 15, 6


def part(log, rows, loss_db=0):
    own = log.levels[""]
    levels = LinkLevels(False, own.level_db[rows] - loss_db, own.tsl_dbm[rows])
    return replace(log, start_s=log.start_s[rows], duration_s=log.duration_s[rows], levels={"": levels})


def trial(link, path):
    log = read_log(path, cml=link.name)
    log = replace((log.directions or [log])[0], distance_m=log.distance_m, blank=())
    level_dbm, tsl_dbm = log.levels[""].level_db, log.levels[""].tsl_dbm
    threshold_dbm = float(np.nanmedian(level_dbm)) - MARGIN_DB + 0.05
    radio = {"kind": "radio", "frequency_ghz": link.frequency_ghz, "polarisation": link.polarisation}
    radio |= {"antenna_gain_dbi": 20 * np.log10(link.frequency_ghz) + 13.4, "tx_power_dbm": np.nanmax(tsl_dbm)}
    radio |= {"power_draw_w": 40, "rates": [{"rate_mbps": 100, "sensitivity_dbm": threshold_dbm}]}
    equipment = Equipment.model_validate({"links": {"radio": radio}})

    whole, misaligned = (check(part(log, slice(None), loss), equipment=equipment) for loss in (0, MISALIGNMENT_DB))
    own = whole.links["radio"]
    down_min = (100 - own.availability_pct) / 100 * 60 * own.hours
    half = len(log.start_s) // 2
    calibrated = check(part(log, slice(half)), equipment=equipment).calibrated
    later = link.weather[link.weather["time"] >= pd.Timestamp(log.start_s[half], unit="s", tz="UTC")]
    measured = check(part(log, slice(half, None)), equipment=equipment).links["radio"]
    predicted_pct = [
        plan(later, log.distance_m, equipment=each).hybrid.availability_pct for each in (equipment, calibrated)
    ]
    minutes = (1 - np.array([measured.availability_pct, *predicted_pct]) / 100) * 60 * measured.hours
    return {
        "country": link.country,
        "count_error_min": down_min - own.lost_signal_min - (level_dbm < threshold_dbm).sum(),
        "misalignment_error_db": misaligned.links["radio"].clear_air_gap_db - own.clear_air_gap_db - MISALIGNMENT_DB,
        **dict(zip(("measured", "uncalibrated", "calibrated"), minutes, strict=True)),
    }


if __name__ == "__main__":
    step = int(sys.argv[1]) if sys.argv[1:] else 4
    sets = [(germany()[::step], germanys_folder() / "example_cml_data.nc"), (italy(), ITALY / "openrainer_cml_8d.nc")]
    table = pd.DataFrame([trial(link, path) for links, path in sets for link in links])
    for country, rows in table.groupby("country"):
        print(f"{country}, {len(rows)} links")
        print(f"  Largest difference from a plain count: {rows['count_error_min'].abs().max():.2f} minutes")
        print(f"  Largest error in a planted misalignment: {rows['misalignment_error_db'].abs().max():.2f} dB")
        for name in ("uncalibrated", "calibrated"):
            factor = np.exp(np.abs(np.log((rows[name] + 1) / (rows["measured"] + 1))).mean())
            error_min = (rows[name] - rows["measured"]).abs()
            print(f"  Second half, {name}: off by a factor of {factor:.2f}; median {error_min.median():.1f} min")
