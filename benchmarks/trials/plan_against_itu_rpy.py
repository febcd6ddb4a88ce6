"""A plan beside a plain calculation that shares no code with it.

    python -m benchmarks.trials.plan_against_itu_rpy FILE...

The radio attenuations are ITU-Rpy's, and the fades are SciPy's distributions or drawn. The equipment is the `itu`
preset's, typed again, without the fitted parts of the rain loss and without P.530's multipath.
"""

import sys
from itertools import combinations

import numpy as np
import pandas as pd
from itur.models import itu453, itu676, itu838, itu840
from scipy import stats

from linksel import load_equipment, plan, read_weather

CN2 = 1e-14
DISTANCES_M = (1000, 2500)
DRAWS = 200_000
UNFITTED = {
    "visibility_contrast": 0.02,
    "links.RF.rain": "p838",
    "links.THz.rain": "p838",
    "links.RF.multipath": "none",
}
UNFITTED |= {f"links.{name}.wet_loss_db": 0 for name in ("RF", "FSO", "THz")}
NEEDED = ["rain_mm_h", "visibility_km", "humidity_pct", "temperature_c"]


def radio_db_km(weather, ghz):
    t, pressure, visibility = weather["temperature_c"], weather["pressure_hpa"], weather["visibility_km"]
    vapour = itu453.water_vapour_pressure(t, pressure, weather["humidity_pct"]).value
    gas = itu676.gamma_exact(ghz, pressure - vapour, 216.7 * vapour / (t + 273.15), t + 273.15).value
    rain = itu838.rain_specific_attenuation(weather["rain_mm_h"] + weather["snow_mm_h"], ghz, 0, 0).value
    is_fog = (visibility < 1) & (weather["humidity_pct"] >= 80)
    water = is_fog * np.minimum(0.05 * (0.3 / visibility) ** 1.2851, 1)
    return gas + np.maximum(rain, water * itu840.specific_attenuation_coefficients(ghz, t))


def optical_db_km(weather):
    v, snow = weather["visibility_km"], weather["snow_mm_h"]
    q = np.select([v > 50, v > 6, v > 1, v > 0.5], [1.6, 1.3, 0.16 * v + 0.34, v - 0.5])
    q = np.where((snow > 0) | ((weather["rain_mm_h"] > 0) & (weather["temperature_c"] <= 1)), 0, q)
    snow_db = np.where(weather["temperature_c"] > 0, 3.948 * snow**0.72, 5.584 * snow**1.38)
    return np.maximum(16.99 / v * (1550 / 550) ** -q, 1.2924 * weather["rain_mm_h"] ** 0.6436 + snow_db)


def optical_fades_db(metres):
    """Sorted draws of scintillation with a log-normal Cn², times the share of a swaying beam that is collected."""
    rng, k = np.random.default_rng(0), 2 * np.pi / 1550e-9
    cn2 = CN2 * 10 ** (0.56 * rng.standard_normal(DRAWS))
    b, d2 = 0.4 * 1.23 * cn2 * k ** (7 / 6) * metres ** (11 / 6), k * 0.1**2 / (4 * metres)
    alpha = 1 / np.expm1(0.49 * b / (1 + 0.18 * d2 + 0.56 * b**1.2) ** (7 / 6))
    beta = 1 / np.expm1(0.51 * b * (1 + 0.69 * b**1.2) ** (-5 / 6) / (1 + 0.9 * d2 + 0.62 * d2 * b**1.2))
    half_beam, offsets = 0.125e-3 * metres, np.linspace(0, 6, 200)
    collected = stats.ncx2.cdf((0.05 / half_beam) ** 2, 2, (0.03e-3 * metres * offsets / half_beam) ** 2)
    sway = np.interp(rng.rayleigh(size=DRAWS), offsets, collected / collected[0])
    fades_db = -10 * np.log10(rng.gamma(alpha, 1 / alpha) * rng.gamma(beta, 1 / beta) * sway)
    return -10 * np.log10(collected[0]), np.sort(fades_db)


def plain_calculation(record):
    """Returns a function from a distance to the availability of each set of links, in percent."""
    record = record.dropna(subset=NEEDED).fillna({"snow_mm_h": 0, "pressure_hpa": 1013.25})
    weather = {name: record[name].to_numpy() for name in [*NEEDED, "snow_mm_h", "pressure_hpa"]}
    weather["visibility_km"] = np.maximum(weather["visibility_km"], 0.01)
    rf, fso, thz = radio_db_km(weather, 5.8), optical_db_km(weather), radio_db_km(weather, 300)
    k = 10**1.2
    rician = stats.rice(np.sqrt(2 * k), scale=np.sqrt(0.5 / (k + 1)))

    def availability_pct(metres):
        km, (spreading_db, fades_db) = metres / 1000, optical_fades_db(metres)
        rf_db = 20 + 50 - 92.448 - 20 * np.log10(5.8 * km) - rf * km + 76
        fso_db = 20 - 5 - spreading_db - fso * km + 24
        thz_db = 100 - 4 - 92.448 - 20 * np.log10(300 * km) - thz * km - (-174 + 10 * np.log10(8.64e9) + 12 + 3)
        down = {
            "RF": np.where(rf_db < 0, 1, rician.cdf(10 ** (-rf_db / 20))),
            "FSO": np.where(fso_db < 0, 1, 1 - np.searchsorted(fades_db, fso_db) / DRAWS),
            "THz": thz_db < 0,
        }
        return {
            " + ".join(names): 100
            - 100 * np.average(np.prod([down[n] for n in names], 0), weights=record["duration_s"])
            for size in (1, 2, 3)
            for names in combinations(down, size)
        }

    return availability_pct


def compare(record, distances_m=DISTANCES_M, target_pct=99.9):
    """Each service's availability both ways, and whether the plain calculation puts its reach within 1% of ours."""
    plain, rows = plain_calculation(record), []
    for metres in distances_m:
        assume = {"cn2": CN2, "pressure_hpa": 1013.25}
        result = plan(
            record,
            metres,
            equipment=load_equipment().changed(UNFITTED),
            target_pct=target_pct,
            peaks=False,
            assume=assume,
        )
        expected = plain(metres)
        rows += [(metres, s.name, s.availability_pct, expected[s.name], s.reach_m) for s in result.assessed]
    table = pd.DataFrame(rows, columns=["distance_m", "links", "plan_pct", "plain_pct", "reach_m"])
    agrees = {
        name: plain(0.99 * reach_m)[name] >= target_pct > plain(1.01 * reach_m)[name]
        for name, reach_m in table.groupby("links")["reach_m"].first().items()
    }
    return table.assign(reach_agrees=table["links"].map(agrees))


if __name__ == "__main__":
    for path in sys.argv[1:]:
        table = compare(read_weather(path))
        print(path, table.to_string(index=False), sep="\n")
        print(f"Largest difference: {(table['plan_pct'] - table['plain_pct']).abs().max():.4f} points\n")
