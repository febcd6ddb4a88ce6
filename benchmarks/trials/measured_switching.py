"""Policies on measured fades: python -m benchmarks.trials.measured_switching

Each minute a policy takes the measured link, which has 10 dB of margin, or a steady backup at a tenth of its rate.
It sees the minute before, and a switch costs a second. A fade is the loss less its median over the past day, so
nothing looks ahead. Policies are tuned on one set of links and scored on another.

The two policies never have just the same throughput. So hysteresis is also tuned for other weights of outage, and its
outage is read off the lower hull of its scores at the other policy's throughput.
"""

import numpy as np
from scipy.spatial import ConvexHull

from benchmarks.trials import measured_links
from linksel import load_equipment
from linksel.cli.output import print_table
from linksel.links import Equipment
from linksel.policies import History, Hysteresis, LevelAndSlope, Readings, SwitchedHop

MARGIN_DB, NEEDED_DB, STEP_S = 10, 10, 60
WEIGHTS = (5, 10, 20, 35, 50, 70, 100, 140, 200, 300, 500, 1000, 3000)


def equipment() -> Equipment:
    radio = load_equipment().links["RF"].model_dump()
    rates = {"measured": 1000, "backup": 100}
    links = {name: radio | {"rates": [{"snr_db": NEEDED_DB, "rate_mbps": rate}]} for name, rate in rates.items()}
    return Equipment.model_validate({"links": links, "fallback": "backup"})


def margins_db(links):
    """The links' minutes, end to end. A lost signal is minus infinity."""
    losses = [link.loss_db.dropna() for link in links]
    fades = [loss - loss.replace(np.inf, np.nan).rolling("24h", closed="left").median() for loss in losses]
    return MARGIN_DB - np.concatenate([fade.dropna() for fade in fades])


def history(margin_db, weight=100):
    hop = SwitchedHop(None, equipment(), outage_weight=weight)
    snr_db = NEEDED_DB + np.column_stack([margin_db, np.full(len(margin_db), 30)])
    readings = Readings(STEP_S * np.arange(len(snr_db) - 1.0), dict(zip(hop.snr_ranges, snr_db[:-1].T, strict=True)))
    return History(hop, STEP_S, readings, hop.rates_bps(snr_db[1:]))


def compare(tuning_db, scoring_db):
    scoring = history(scoring_db)
    total_s = len(scoring.rates_bps) * STEP_S

    def scored(kind, weight=100):
        tuning = history(tuning_db, weight)
        policy = kind(tuning.hop).fit(tuning)
        outcome = scoring.outcome(policy.decide(scoring.readings, policy.start()).link)
        return outcome.bits / total_s / 1e6, 100 * outcome.outage_s / total_s, policy

    plain = {weight: scored(Hysteresis, weight) for weight in WEIGHTS}
    points = np.array([score[:2] for score in plain.values()])
    corners = ConvexHull([*points, [points[:, 0].min(), 100], [points[:, 0].max(), 100]]).vertices
    hull = np.array(sorted(map(tuple, points[corners[corners < len(points)]])))
    mbps, outage_pct, policy = scored(LevelAndSlope)
    at_equal_pct = np.interp(mbps, *hull.T, left=np.nan, right=np.nan)
    settings = ", ".join(f"{value:g}" for value in policy.parameters().values())
    return [plain[100][1], plain[100][0], outage_pct, mbps, outage_pct / at_equal_pct, settings]


if __name__ == "__main__":
    germany, italy = measured_links.germany(), measured_links.italy()
    sets = {"Germany": margins_db(germany), "Italy": margins_db(italy)}
    for country, links in [("Germany", germany), ("Italy", italy)]:
        from_west = sorted(links, key=lambda link: link.longitude_deg)
        half = len(links) // 2
        sets |= {f"{country}, west": margins_db(from_west[:half]), f"{country}, east": margins_db(from_west[half:])}
    pairs = [("Germany, west", "Germany, east"), ("Italy, west", "Italy, east"), ("Germany", "Italy")]
    rows = [[a, b, *compare(sets[a], sets[b])] for pair in pairs for a, b in (pair, pair[::-1])]
    scores = [f"{who}: {what}" for who in ("Hysteresis", "Slope") for what in ("outage (%)", "Mbit/s")]
    print_table(["Tuned on", "Scored on", *scores, "Outage ratio at equal throughput", "Settings"], rows)
