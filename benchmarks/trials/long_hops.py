"""Check that the upper end of the interval holds the rain outage of P.530-19 on hops of 30 to 100 km.

    python -m benchmarks.trials.long_hops

Both sides take their rain from ITU-Rpy's P.837. Each figure is the worst of that edition's time down over linksel's.
"""

from itertools import product

import numpy as np
import pandas as pd
from itur.models import itu837

from linksel import link_budget, propagation
from linksel.links import Equipment
from linksel.propagation.model_error import weather_factor

SITES = {
    "Amsterdam": (52.32, 4.79),
    "Bergen": (60.39, 5.32),
    "Fairbanks": (64.8, -147.7),
    "Lagos": (6.45, 3.39),
    "Madrid": (40.42, -3.7),
    "Mumbai": (19.08, 72.88),
    "New York": (40.64, -73.78),
    "Riyadh": (24.7, 46.7),
    "Singapore": (1.29, 103.85),
}
FREQUENCIES_GHZ = (4, 5, 6, 7, 8, 11, 13, 15, 18, 23)
DISTANCES_KM = (30, 35, 40, 45, 50, 60, 80, 100)
TIMES_PCT = np.geomspace(0.001, 0.1, 41)
RAIN_TIMES_PCT = np.geomspace(2, 2e-5, 21)
LEAST_MARGIN_DB = 3
LEVEL_FROM_M = 30_000


def later_fade_db(frequency_ghz, r001_mm_h, distance_m, time_pct, tilt_deg):
    """P.530-17's method, with the path factor kept at its value for 30 km."""
    within_m = min(distance_m, LEVEL_FROM_M)
    return propagation.rain_fade_db(frequency_ghz, r001_mm_h, within_m, time_pct, tilt_deg) * distance_m / within_m


def comparison(sites=SITES, frequencies_ghz=FREQUENCIES_GHZ, distances_km=DISTANCES_KM):
    """A row for each hop and margin, with the later edition's time down over that of linksel's budget."""
    tables = []
    for site in sites:
        r001_mm_h, *rain_mm_h = (itu837.rainfall_rate(*SITES[site], pct).value for pct in (0.01, *RAIN_TIMES_PCT))
        for ghz, sense, wet_db, km in product(frequencies_ghz, ("horizontal", "vertical"), (None, 0), distances_km):
            radio = {"kind": "radio", "frequency_ghz": ghz, "polarisation": sense, "wet_loss_db": wet_db}
            radio |= {"tx_power_dbm": 20, "antenna_gain_dbi": 30, "power_draw_w": 1}
            radio |= {"rates": [{"rate_mbps": 100, "sensitivity_dbm": -80}]}
            equipment = Equipment.model_validate({"links": {"radio": radio}})
            levels = link_budget(1000 * km, equipment=equipment, rain_mm_h=[0, *rain_mm_h]).links["radio"].rx_power_dbm
            margin_db = later_fade_db(ghz, r001_mm_h, 1000 * km, TIMES_PCT, equipment.links["radio"].tilt_deg)
            fade_db = np.maximum(levels[0] - levels[1:], 1e-9)
            own_pct = np.exp(np.interp(np.log(margin_db), np.log(fade_db), np.log(RAIN_TIMES_PCT)))
            hop = {"site": site, "frequency_ghz": ghz, "wet_loss": "default" if wet_db is None else "none", "km": km}
            tables.append(pd.DataFrame(hop | {"margin_db": margin_db, "ratio": TIMES_PCT / own_pct}))
    return pd.concat(tables, ignore_index=True)


def main():
    table = comparison()
    table["margin"] = np.where(table["margin_db"] >= LEAST_MARGIN_DB, "from", "under")
    table["margin"] += f" {LEAST_MARGIN_DB} dB"
    print(table.pivot_table("ratio", ["margin", "wet_loss"], "km", "max").round(2).to_string())
    print("The upper end:", weather_factor(1000 * np.array(DISTANCES_KM)).round(2))


if __name__ == "__main__":
    main()
