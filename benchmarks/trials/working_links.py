"""Score `plan`, with multipath off, against working links in Germany and Italy.

    python -m benchmarks.trials.working_links [--italy FOLDER] [--fit] [--interval] [--figure FILE]

`--fit` fits the four constants of the rain loss on each country and on both, and scores each fit on both.
`--interval` does the same for the factors of `model_error`. Run it again whenever the rain loss changes.
"""

import argparse
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.optimize import minimize

from benchmarks.trials.measured_links import ITALY, germany, italy
from linksel import Hop, link_budget, plan, propagation
from linksel.links import Equipment
from linksel.propagation import measured_rain, model_error
from linksel.traces import model_trace, prepare_weather

MARGINS_DB = (3, 5, 10, 20, 30)
SHOWN_DB = 10
CLASSES = {"Up to 2 km": 2000, "2-5 km": 5000, "5-10 km": 10_000, "Over 10 km": np.inf}
ENOUGH_MIN, ENOUGH_FOR_A_LINK_MIN = 100, 10
FITTED = ("AVERAGING_AT_10_KM", "DOWNPOUR_MM_H", "WET_AT_1_MM_H", "WET_EXPONENT")
EXCESS_DB = pd.DataFrame(
    {"Germany": [1.0, 1.6, 2.4, 3.6, 4.1, np.nan], "Italy": [0.9, 2.1, 3.1, 3.7, 5.6, 7.3]}, [1, 5, 9, 15, 24, 40]
)
"""The same links' median fade above P.838 on hops of up to 2 km, by the rain in mm/h."""
HELD_SHARE = 0.9


def hop_of(link):
    """A radio whose modulations have the margins that are scored, in clear air."""
    radio = {"kind": "radio", "frequency_ghz": link.frequency_ghz, "polarisation": link.polarisation}
    radio |= {"tx_power_dbm": 20, "antenna_gain_dbi": 30, "power_draw_w": 1, "multipath": "none"}

    def with_levels(levels_dbm):
        rates = [{"rate_mbps": 100 / margin, "sensitivity_dbm": level} for margin, level in levels_dbm.items()]
        return Hop(link.distance_m, Equipment.model_validate({"links": {"radio": radio | {"rates": rates}}}))

    clear_dbm = link_budget(with_levels({1: -100})).links["radio"].rx_power_dbm
    return with_levels({margin: clear_dbm - margin for margin in MARGINS_DB})


def planned(link):
    modes = plan(link.weather, hop_of(link)).links["radio"].modes
    return [1 - mode.availability_pct / 100 for mode in reversed(modes)]


def modelled(hop, samples):
    """The share of the time down at each margin, as `plan` has it but without the rest of its work."""
    trace = model_trace(hop, samples)
    chances = [trace.outages().chance(("radio",), 100 / margin) for margin in MARGINS_DB]
    return np.average(chances, axis=1, weights=trace.duration_s)


def samples_of(link):
    return next(prepare_weather(link.weather, hop_of(link).equipment).samples())


def by_path_factor(link, samples):
    """P.530's path factor, applied to each minute's rain with no wet loss."""
    tilt, rain_mm_h = hop_of(link).equipment.links["radio"].tilt_deg, samples["rain_mm_h"]
    factor = np.minimum(propagation.rain_path_factor(link.frequency_ghz, rain_mm_h, link.distance_m, tilt), 1)
    loss_db = propagation.rain_attenuation_db_km(link.frequency_ghz, rain_mm_h, tilt) * factor * link.distance_m / 1000
    return [np.average(loss_db > margin, weights=samples["duration_s"]) for margin in MARGINS_DB]


def minutes(links, shares):
    """A row for each link and margin, with the minutes down that were measured and predicted."""
    rows = [
        (link.country, margin, link.distance_m, (link.fade_db > margin).sum(), share * len(link.fade_db))
        for link, own in zip(links, shares, strict=True)
        for margin, share in zip(MARGINS_DB, own, strict=True)
    ]
    table = pd.DataFrame(rows, columns=["country", "margin_db", "length", "measured", "predicted"])
    return table.assign(length=pd.cut(table["length"], [0, *CLASSES.values()], labels=list(CLASSES)))


def scores(table):
    """Predicted over measured time down in each class of length, and the share of links within a factor of 2."""
    pooled = table.groupby(["margin_db", "country", "length"], observed=True)[["measured", "predicted"]].sum()
    ratios = (pooled["predicted"] / pooled["measured"]).where(pooled["measured"] >= ENOUGH_MIN).unstack()
    judged = table[table["measured"] >= ENOUGH_FOR_A_LINK_MIN]
    is_close = (judged["predicted"] / judged["measured"]).between(0.5, 2)
    return ratios.assign(**{"Within 2×": is_close.groupby([judged["margin_db"], judged["country"]]).mean()})


@contextmanager
def constants(values):
    shipped = {name: getattr(measured_rain, name) for name in FITTED}
    vars(measured_rain).update(zip(FITTED, values, strict=True))
    yield
    vars(measured_rain).update(shipped)


def binned(samples):
    """The same weather as one sample for each narrow class of rain, which is all that a fit needs."""
    edges_mm_h = np.geomspace(0.05, 600, 401)
    duration_s = np.histogram(np.maximum(samples["rain_mm_h"], 0.05), edges_mm_h, weights=samples["duration_s"])[0]
    is_met = duration_s > 0
    steady = {name: np.full(is_met.sum(), values[0]) for name, values in samples.items()}
    return steady | {"rain_mm_h": np.sqrt(edges_mm_h[1:] * edges_mm_h[:-1])[is_met], "duration_s": duration_s[is_met]}


def fit(links, samples):
    """First the typical wet loss, to the measured excess. Then the rest, to bring the furthest class nearest to 1."""
    hops, samples = list(map(hop_of, links)), list(map(binned, samples))

    def predicted(values, countries):
        own = [at for at, link in enumerate(links) if link.country in countries]
        with constants(values):
            shares = [modelled(hops[at], samples[at]) for at in own]
        return scores(minutes([links[at] for at in own], shares))

    def excess_error(logs, countries):
        with constants([1, 1, *np.exp(logs)]):
            typical_db = measured_rain.wet_antenna_loss_db(25, EXCESS_DB.index.to_numpy())
        return np.nanmean(np.log(EXCESS_DB[countries].div(typical_db, axis=0)) ** 2)

    def class_error(logs, wet, countries):
        return np.log(predicted([*np.exp(logs), *wet], countries)[list(CLASSES)] / 1.02).abs().max(axis=None)

    start = np.log([0.4, 50])
    options = {"maxfev": 25, "initial_simplex": start + np.vstack([np.zeros(2), 0.15 * np.eye(2)])}
    for countries in (["Germany", "Italy"], ["Germany"], ["Italy"]):
        wet = np.exp(minimize(excess_error, np.log([0.1, 0.5]), (countries,), "Nelder-Mead").x)
        values = [*np.exp(minimize(class_error, start, (wet, countries), "Nelder-Mead", options=options).x), *wet]
        print(
            f"\nFitted on {' and '.join(countries)}:", *(f"{n} = {v:.3g}" for n, v in zip(FITTED, values, strict=True))
        )
        print(predicted(values, ("Germany", "Italy")).round(2).to_string(), flush=True)


def errors(links):
    """Measured over predicted time down by rain alone, wherever either of the two is long enough to judge."""
    table = minutes(links, [modelled(hop_of(link), samples_of(link)) for link in links])
    table = table[table[["measured", "predicted"]].max(axis=1) >= ENOUGH_FOR_A_LINK_MIN]
    return table.assign(error=table["measured"] / table["predicted"])


def by_margin(table, statistic):
    """A statistic of the errors in each country: at each margin, and pooled."""
    each = table.groupby(["country", "margin_db"])["error"].agg(statistic).unstack()
    return each.assign(pooled=table.groupby("country")["error"].agg(statistic))


def held(table, factor):
    return by_margin(table, lambda error: (error <= factor).mean())


def size_interval(table):
    """A country's factor is the least that holds `HELD_SHARE` of its links at every margin."""
    needed = by_margin(table, lambda error: np.quantile(error, HELD_SHARE, method="inverted_cdf"))
    upper, lower = model_error.SHORT_HOP_FACTOR, model_error.LOW_FACTOR
    shown = {"Links that count": by_margin(table, "size"), "Upper factor needed": needed}
    for country, factor in needed.max(axis=1).items():
        shown[f"Share held by {factor:.2f}, fitted on {country}"] = held(table, factor).drop(country)
    shown[f"Share held by the shipped {upper}"] = held(table, upper)
    shown["The same, of links that were measured to be down for long enough"] = held(
        table[table["measured"] >= ENOUGH_FOR_A_LINK_MIN], upper
    )
    shown["Lower factor needed"] = by_margin(table, lambda error: error.quantile(1 - HELD_SHARE, "lower"))
    shown[f"Share above the shipped {lower}"] = 1 - held(table, lower)
    for title, figures in shown.items():
        print(f"\n{title}", figures.round(3).to_string(), sep="\n")


def draw(tables, path):
    from matplotlib.figure import Figure

    from linksel._display.figures import BLUE, INK, ORANGE, log_scale, style

    with style():
        figure = Figure(figsize=(7, 3.5))
        for axes, (title, table) in zip(figure.subplots(1, 2, sharey=True), tables.items(), strict=True):
            shown = table.query(f"margin_db == {SHOWN_DB} and measured >= {ENOUGH_FOR_A_LINK_MIN}")
            for (country, own), colour in zip(shown.groupby("country"), (BLUE, ORANGE), strict=True):
                axes.plot(own["measured"], own["predicted"].clip(lower=1), ".", ms=3, color=colour, label=country)
            for factor, line in ((1, "-"), (2, ":"), (0.5, ":")):
                axes.plot([5, 600], [5 * factor, 600 * factor], line, color=INK, linewidth=0.7)
            axes.set(title=title, xlabel="Measured time down (min)", xlim=(8, 600), ylim=(0.8, 900))
            log_scale(axes), log_scale(axes, "y")
        figure.axes[0].set_ylabel("Predicted time down (min)")
        figure.axes[0].legend(loc="lower right", markerscale=3)
        figure.savefig(path, metadata={"Date": None})


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--italy", type=Path, default=ITALY, help="the folder of OpenRainER's two NetCDF files")
    parser.add_argument("--fit", action="store_true")
    parser.add_argument("--interval", action="store_true")
    parser.add_argument("--figure", type=Path)
    arguments = parser.parse_args()
    links = germany() + italy(arguments.italy)
    print(pd.Series([link.country for link in links]).value_counts().to_string())
    if arguments.interval:
        return size_interval(errors(links))
    samples = list(map(samples_of, links))
    if arguments.fit:
        return fit(links, samples)
    tables = {
        "linksel": minutes(links, list(map(modelled, map(hop_of, links), samples))),
        "P.530's path factor on each minute": minutes(links, list(map(by_path_factor, links, samples))),
    }
    for title, table in tables.items():
        print(f"\n{title}: predicted over measured time down", scores(table).round(2).to_string(), sep="\n")
    return draw(tables, arguments.figure) if arguments.figure else None


if __name__ == "__main__":
    main()
