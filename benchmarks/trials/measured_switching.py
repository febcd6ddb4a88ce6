"""Policies on measured fades: python -m benchmarks.trials.measured_switching

Each minute a policy takes the measured link, which has 10 dB of margin, or a steady backup at a tenth of its rate.
It sees the minute before, and a switch costs a second. A fade is the loss less its median over the past day, so
nothing looks ahead. Policies are tuned on one set of links and scored on another.

The two policies never have just the same throughput. So hysteresis is also tuned for other weights of outage, and its
outage is read off the lower hull of its scores at the other policy's throughput.

With the argument `lost`, it compares tuned hysteresis with a tenth of each link's polls lost at random, and with none.
"""

import sys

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


def history(margin_db, weight=100, lost=None):
    hop = SwitchedHop(None, equipment(), outage_weight=weight)
    snr_db = NEEDED_DB + np.column_stack([margin_db, np.full(len(margin_db), 30)])
    read_db = snr_db
    if lost is not None:  # the harder case: a lost signal is only a blank, as a lost poll is
        read_db = np.where(np.isinf(snr_db) | (np.random.default_rng(0).random(snr_db.shape) < lost), np.nan, snr_db)
    readings = Readings(STEP_S * np.arange(len(snr_db) - 1.0), dict(zip(hop.snr_ranges, read_db[:-1].T, strict=True)))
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


def with_lost_polls(tuning_db, scoring_db):
    """The switches a day and the outage with no poll lost and with a tenth, at the settings tuned with none lost."""
    tuning = history(tuning_db, lost=0)
    policy, scores = Hysteresis(tuning.hop).fit(tuning), []
    for lost in (0, 0.1):
        scoring = history(scoring_db, lost=lost)
        link = policy.decide(scoring.readings, policy.start()).link
        total_s = len(link) * STEP_S
        scores.append(
            [np.count_nonzero(np.diff(link)) * 86_400 / total_s, 100 * scoring.outcome(link).outage_s / total_s]
        )
    return [*scores[0], *scores[1], *np.divide(scores[1], scores[0])]


def main():
    germany, italy = measured_links.germany(), measured_links.italy()
    sets = {"Germany": margins_db(germany), "Italy": margins_db(italy)}
    for country, links in [("Germany", germany), ("Italy", italy)]:
        from_west = sorted(links, key=lambda link: link.longitude_deg)
        half = len(links) // 2
        sets |= {f"{country}, west": margins_db(from_west[:half]), f"{country}, east": margins_db(from_west[half:])}
    if sys.argv[1:] == ["lost"]:
        rows = [[a, b, *with_lost_polls(sets[a], sets[b])] for a, b in [("Italy", "Germany"), ("Germany", "Italy")]]
        scores = [
            f"{what}, {case}" for case in ("none lost", "a tenth lost", "ratio") for what in ("Switches", "Outage")
        ]
        print_table(["Tuned on", "Scored on", *scores], rows)
        return
    pairs = [("Germany, west", "Germany, east"), ("Italy, west", "Italy, east"), ("Germany", "Italy")]
    rows = [[a, b, *compare(sets[a], sets[b])] for pair in pairs for a, b in (pair, pair[::-1])]
    scores = [f"{who}: {what}" for who in ("Hysteresis", "Slope") for what in ("outage (%)", "Mbit/s")]
    print_table(["Tuned on", "Scored on", *scores, "Outage ratio at equal throughput", "Settings"], rows)


if __name__ == "__main__":
    main()
