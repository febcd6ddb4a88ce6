"""The time down from coordinates, over that from a station's own record.

python -m benchmarks.trials.climate_against_records FOLDER   # with knmi/ and iem/ in it
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

from linksel import link_budget, load_equipment, plan, read_weather
from linksel.links import Equipment

STATIONS = {
    "Schiphol": ("knmi/schiphol-2011-2020.zip", (52.32, 4.79)),
    "De Bilt": ("knmi/de-bilt-2000.txt", (52.10, 5.18)),
    "JFK": ("iem/jfk-2020.csv", (40.64, -73.78)),
}
E_BAND = load_equipment("starter").only(["radio"]).at_rate(1000)
THZ = load_equipment("300ghz").at_rate(1000)


def with_margin(frequency_ghz, distance_m, margin_db):
    def radio(level_dbm):
        link = {"kind": "radio", "frequency_ghz": frequency_ghz, "polarisation": "vertical", "tx_power_dbm": 20}
        link |= {"antenna_gain_dbi": 35, "power_draw_w": 1, "rates": [{"rate_mbps": 100, "sensitivity_dbm": level_dbm}]}
        return Equipment.model_validate({"links": {"radio": link}})

    return radio(link_budget(distance_m, equipment=radio(-100)).links["radio"].rx_power_dbm - margin_db)


HOPS = {
    "80 GHz, 1.5 km": (1500, E_BAND),
    "80 GHz, 3 km": (3000, E_BAND),
    "80 GHz, 5.9 km": (5900, E_BAND),
    "23 GHz, 8 km, 9 dB": (8000, with_margin(23, 8000, 9)),
    "300 GHz, 500 m": (500, THZ),
}


def ratios(record, site):
    """For each hop, the climate's time down over the record's, and P.530's."""
    rows = {}
    for name, (distance_m, equipment) in HOPS.items():
        level = plan(record, distance_m, equipment=equipment, site=site).levels[0]
        others_pct = {"climate": level.climate_pct, "P.530": level.standard and level.standard.availability_pct}
        rows[name] = (100 - pd.Series(others_pct, dtype=float)) / (100 - level.availability_pct)
    return pd.DataFrame(rows).T


def sweep(record, site, equipment, distances_m):
    """Both verdicts at each distance and target, with the record's time down as a share of what is allowed."""
    rows, levels = [], [(equipment.min_rate_mbps, 99.9), (equipment.min_rate_mbps, 99.99)]
    for distance_m in distances_m:
        by_record = plan(record, distance_m, equipment=equipment, levels=levels).levels
        by_climate = plan(distance_m=distance_m, site=site, equipment=equipment, levels=levels).levels
        for one, other in zip(by_record, by_climate, strict=True):
            used = (100 - one.availability_pct) / (100 - one.target_pct)
            rows.append((distance_m, one.target_pct, used, one.verdict, other.verdict))
    return pd.DataFrame(rows, columns=["distance_m", "target_pct", "used", "record", "climate"])


def main():
    records = {name: (read_weather(Path(sys.argv[1], file)), site) for name, (file, site) in STATIONS.items()}
    print(pd.concat({name: ratios(*each) for name, each in records.items()}, axis=1).round(2).to_string())
    for equipment, distances_m in ((E_BAND, np.geomspace(800, 6000, 30)), (THZ, np.geomspace(100, 700, 20))):
        table = sweep(*records["Schiphol"], equipment, distances_m)
        meets = table["climate"] == "meets"
        print(
            f"{equipment.names[0]}, {len(table)} plans: coordinates meet where the record misses in "
            f"{(meets & (table['record'] == 'misses')).sum()}; they fail to meet from "
            f"{table['used'][~meets].min():.2f} of the allowed time down, "
            f"and meet up to {table['used'][meets].max():.2f}."
        )


if __name__ == "__main__":
    main()
