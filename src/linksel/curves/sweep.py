"""Working out the curves."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from linksel import fading
from linksel._core import FloatArray, PathLike, require_within
from linksel.curves.link_set import SCHEMES, Combining, LinkSet
from linksel.curves.results import Curves
from linksel.curves.weathers import steady_weathers
from linksel.errors import InputError
from linksel.fading import Detection
from linksel.links import Equipment, HopLike, SiteLike, as_hop, takes_a_hop, weather_arrays
from linksel.quantities import QUANTITY, checked

HYSTERESIS_DB = 2.0
MAX_POINTS = 1000
MONTE_CARLO_POINTS = 33
_CHANCES = ("outage_probability", "bit_error_rate")


@takes_a_hop()
def curves(
    hop: HopLike | None = None,
    weather: Any = None,
    *,
    equipment: PathLike | Equipment | None = None,
    site: SiteLike | Sequence[SiteLike] | None = None,
    links: Sequence[str] | None = None,
    laws: Mapping[str, Any] | None = None,
    rate_mbps: float | None = None,
    threshold_db: float | None = None,
    modulation: str | None = None,
    detection: Detection | None = None,
    combining: Combining = "selection",
    hysteresis_db: float = HYSTERESIS_DB,
    snr_db: ArrayLike | None = None,
    distances_m: ArrayLike | None = None,
    samples: int | None = None,
    seed: int = 0,
    **quantities: float | None,
) -> Curves:
    """Outage probability, bit error rate and ergodic capacity of each link and their hybrid, by SNR and by distance.

    Parameters
    ----------
    hop
        A `Hop`, or its length in metres. `distance_m` is another name for it.
    weather
        Names from `WEATHERS`, by default clear, rain and fog; a mapping from your own names to their quantities; or
        a record, which gives its median weather, and its rain and its fog of 0.1% of the time.
    equipment, links
        A preset's name, a TOML file or an `Equipment`, and the links to take from it, the preferred first.
    site
        Where the hop is, for its multipath, as for `plan`.
    laws
        Fading laws, or frozen SciPy distributions, for the links that it names. The budget gives their mean power, and
        each fades independently of the other links.
    rate_mbps, threshold_db
        A link is down below the SNR that the rate needs, or below `threshold_db` if that is given.
    modulation
        One of `linksel.fading.MODULATIONS`, for every link. By default direct detection has `ook`, and others `bpsk`.
    detection
        For optical links: `direct` or `coherent`. By default it is direct unless the link has a noise figure.
    combining, hysteresis_db
        `selection`, `hard` switching, switching with `hysteresis`, or maximal-ratio combining (`mrc`). The last has
        one threshold, by default the highest of the links'.
    snr_db, distances_m
        The points of each axis; by default 0 to 80 dB, and a tenth of the hop to twice the hop.
    samples, seed
        Also estimate some points against SNR by Monte Carlo, from this many fades.
    **quantities
        `rain_mm_h`, `visibility_km`, `cn2` and so on, as for `link_budget`. They hold in every weather; without
        `weather`, rain, snow, humidity or visibility make a weather of their own.

    Returns
    -------
    Curves
        `write_report` writes its six figures as SVG, PDF and CSV.

    Examples
    --------
    >>> curves(1000, ["clear", "fog"], links=["FSO", "THz"]).to_frame()["Link"].tolist()
    ['FSO', 'THz', 'hybrid', 'FSO', 'THz', 'hybrid']
    """
    hop = as_hop(hop, equipment, site)
    chosen = hop.equipment.at_rate(rate_mbps)
    names = list(dict.fromkeys([links] if isinstance(links, str) else links or chosen.names))
    if unknown := [name for name in names if name not in chosen.links]:
        raise InputError(f"`links` names {unknown[0]!r}, but the equipment has {', '.join(chosen.names)}")
    if combining not in SCHEMES:
        raise InputError(f"`combining` is {combining!r}; choose from {', '.join(SCHEMES)}")
    if detection not in (None, "direct", "coherent"):
        raise InputError(f"`detection` is {detection!r}; choose coherent or direct")
    require_within(hysteresis_db, 0, 30, "`hysteresis_db`")
    if hysteresis_db != HYSTERESIS_DB and combining != "hysteresis":
        raise InputError('`hysteresis_db` is only for `combining="hysteresis"`')
    if combining != "selection" and len(names) == 1:
        raise InputError("`combining` needs two links or more")
    if seed and samples is None:
        raise InputError("`seed` draws the Monte Carlo estimates, so it needs `samples`")
    if threshold_db is not None:
        require_within(threshold_db, -50, 150, "`threshold_db`")
    for name, law in (laws or {}).items():
        if name not in names or not hasattr(law, "cdf") or fading.as_law(law).shape:
            raise InputError(f"`laws` has {name!r}: {law!r}; give one law each for some of {', '.join(names)}")
    laws = {name: fading.as_law(law) for name, law in (laws or {}).items()}
    how = threshold_db, modulation, detection, combining, hysteresis_db
    link_set = LinkSet(hop, chosen.only(names), names, laws, *how)
    weathers = steady_weathers(weather, quantities, link_set.equipment)
    usual_m = np.linspace(max(hop.distance_m / 10, 1), min(2 * hop.distance_m, QUANTITY["distance_m"].high), 39)
    lengths_m = _axis(checked(usual_m if distances_m is None else distances_m, "distance_m"), "distances_m")
    snrs_db = _axis(require_within(np.arange(161) / 2 if snr_db is None else snr_db, -100, 200, "`snr_db`"), "snr_db")

    # Against SNR, every link has that SNR in dry air of the same turbulence, and loses what the weather adds.
    at_hop = {name: link_set.at(own, hop.distance_m) for name, own in weathers.items()}
    clear = {
        name: link_set.at(weather_arrays(None, {"cn2": own["cn2"]}, chosen), hop.distance_m)
        for name, own in weathers.items()
    }

    def against_snr(points_db: FloatArray, **how: Any) -> pd.DataFrame:
        rows = []
        for name, own in at_hop.items():
            offsets_db = {link: -each.mean_snr_db for link, each in clear[name].items()}
            rows += [
                {"weather": name, "snr_db": points_db, **row}
                for row in link_set.figures(own, points_db, offsets_db, **how)
            ]
        return pd.concat(map(pd.DataFrame, rows), ignore_index=True)

    against_distance = pd.DataFrame(
        {"weather": name, "distance_m": length_m, **row}
        for name, own in weathers.items()
        for length_m in lengths_m
        for row in link_set.figures(link_set.at(own, length_m))
    )
    at_distance = pd.DataFrame(
        {"weather": name, **row, **link_set.facts(own, row["link"])}
        for name, own in at_hop.items()
        for row in link_set.figures(own)
    )
    some_db = snrs_db[:: -(-len(snrs_db) // MONTE_CARLO_POINTS)]
    estimates = None if samples is None else _without_rare(against_snr(some_db, samples=samples, seed=seed), samples)
    described = {name: {key: float(value) for key, value in own.items()} for name, own in weathers.items()}
    tables = _exact(against_snr(snrs_db)), _exact(against_distance), _exact(at_distance)
    return Curves(hop.distance_m, *tables, estimates, described, link_set.notes(next(iter(at_hop.values()))))


def _without_rare(estimates: pd.DataFrame, samples: int) -> pd.DataFrame:
    """An estimate that rests on a handful of fades is no check."""
    return estimates.assign(**{name: estimates[name].where(estimates[name] * samples >= 10) for name in _CHANCES})


def _exact(points: pd.DataFrame) -> pd.DataFrame:
    """The quadrature leaves out tails of 1e-30, so a smaller chance is given as 0."""
    return points.assign(**{name: points[name].mask(points[name] < 1e-30, 0) for name in _CHANCES})


def _axis(values: FloatArray, name: str) -> FloatArray:
    points = np.unique(values)
    if not 2 <= len(points) <= MAX_POINTS:
        raise InputError(f"`{name}` has {len(points):,} points; a curve takes from 2 to {MAX_POINTS:,}")
    return points
