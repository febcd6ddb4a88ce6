"""The one link budget, which simulation, planning, replay and training all call."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from linksel._core import FloatArray, PathLike
from linksel.errors import InputError
from linksel.links.budget_results import Budget, LinkBudget
from linksel.links.calling import takes_a_hop
from linksel.links.conditions import weather_arrays
from linksel.links.equipment import Equipment, load_equipment
from linksel.links.hop import Hop
from linksel.links.rules import require_rule
from linksel.links.terminal import Terminal, Weather
from linksel.quantities import checked
from linksel.results import indexed_like


@takes_a_hop()
def link_budget(
    hop: Hop | ArrayLike,
    weather: Any = None,
    *,
    equipment: PathLike | Equipment | None = None,
    rate_mbps: float | None = None,
    rule: str | None = None,
    shadowing_db: Mapping[str, ArrayLike] | None = None,
    allow_for_fades: bool = True,
    **quantities: ArrayLike | None,
) -> Budget:
    """Itemise each link's losses, level, margin and rate. All arrays broadcast together.

    Parameters
    ----------
    hop
        A `Hop`, or lengths from 1 m to 100 km. `distance_m` is another name for it.
    weather
        A record, another data frame or a mapping. Its rows are kept, and its gaps are filled as in a plan.
    equipment
        A preset's name, a TOML file or an `Equipment`; the hop's own, or else `"itu"`.
    rate_mbps
        The rate that the margin is for; the equipment's `min_rate_mbps` unless given.
    rule
        Which working link is selected: `"least-energy"`, `"highest-snr"` or `"highest-capacity"`. The default is the
        first, or the last if a link states no `power_draw_w`.
    shadowing_db
        A drawn loss for the links that it names.
    allow_for_fades
        Whether the fast fades of `fade_outage_pct` of the time are among the losses.
    **quantities
        `rain_mm_h`, `snow_mm_h`, `visibility_km`, `humidity_pct`, `temperature_c`, `pressure_hpa`, `cn2` and the
        visibility's `contrast`. They replace the table's; with no table, the rest are those of a dry standard day.

    Returns
    -------
    Budget
        Scalars for one weather, and otherwise arrays, or Series with the index of a Series or frame that was given.

    Examples
    --------
    >>> link_budget(2500, visibility_km=0.2, humidity_pct=100).selected
    'RF'
    """
    distance_m, equipment = (hop.distance_m, equipment or hop.equipment) if isinstance(hop, Hop) else (hop, equipment)
    equipment = load_equipment(equipment or "itu").at_rate(rate_mbps)
    rule = require_rule(equipment.usual_rule if rule is None else rule)
    if unknown := [name for name in shadowing_db or () if name not in equipment.links]:
        raise InputError(f"`shadowing_db` names {unknown[0]!r}, but the equipment has {', '.join(equipment.names)}")
    distance, arrays = checked(distance_m, "distance_m"), weather_arrays(weather, quantities, equipment)
    shapes = {name: values.shape for name, values in ({"distance_m": distance} | arrays).items() if values.ndim}
    try:
        shape = np.broadcast_shapes(*shapes.values())
    except ValueError as error:
        raise InputError(f"the arrays do not broadcast together: {shapes}") from error
    given = [weather, distance_m, *quantities.values(), *(weather.values() if isinstance(weather, Mapping) else ())]

    def labelled(values: Any) -> Any:
        return indexed_like(np.broadcast_to(values, np.broadcast_shapes(shape, np.shape(values)))[()], *given)

    links = {}
    for name, link in equipment.links.items():
        losses_db = losses_by_distance(link, arrays, allow_for_fades)(distance)
        if shadowing_db and name in shadowing_db:
            losses_db["shadowing"] = np.asarray(shadowing_db[name], dtype=float)
        at_receiver = _at_receiver(equipment, name, snr_after(link, losses_db) + np.zeros(shape))
        figures = {key: indexed_like(values, *given) for key, values in vars(at_receiver).items()}
        links[name] = replace(
            LinkBudget(**figures), losses_db={term: labelled(loss) for term, loss in losses_db.items()}
        )
    return Budget(links, rule, equipment, distance[()], arrays)


def losses_by_distance(link: Terminal, weather: Weather, allow_for_fades: bool) -> Callable[[Any], dict[str, Any]]:
    """One link's losses as a function of distance, so that a search pays for the weather only once."""
    mean_at, fixed = link.losses(weather), {"other": link.other_loss_db} if link.other_loss_db else {}
    return lambda distance_m: (
        mean_at(distance_m) | (link.allowances_db(distance_m, weather) if allow_for_fades else {}) | fixed
    )


def snr_after(link: Terminal, losses_db: Mapping[str, Any]) -> Any:
    return link.tx_power_dbm + link.gain_db - link.noise_dbm - sum(sorted(losses_db.values(), key=np.size))


def clear_air_snr_db(equipment: Equipment, distance_m: Any) -> dict[str, FloatArray]:
    """Each link's SNR on a dry standard day, with nothing set aside for fades. Fade margins count from it."""
    day = weather_arrays(None, {}, equipment)
    losses_at = {name: losses_by_distance(link, day, False) for name, link in equipment.links.items()}
    return {name: snr_after(link, losses_at[name](distance_m)) for name, link in equipment.links.items()}


def budget_at_snr(equipment: Equipment, snr_db: FloatArray, rule: str = "least-energy") -> Budget:
    """What follows from SNRs, given as (rows, links). The losses are unknown, so none is itemised."""
    links = {name: _at_receiver(equipment, name, own) for name, own in zip(equipment.links, snr_db.T, strict=True)}
    return Budget(links, require_rule(rule), equipment)


def _at_receiver(equipment: Equipment, name: str, snr_db: FloatArray) -> LinkBudget:
    link = equipment.links[name]
    margin_db = snr_db - link.required_snr_db(equipment.min_rate_mbps)
    capacity_bps = link.capacity_bps(snr_db)
    return LinkBudget(
        losses_db={},
        gain_db=link.gain_db,
        rx_power_dbm=snr_db + link.noise_dbm,
        snr_db=link.sinr_db(snr_db),
        margin_db=margin_db,
        capacity_bps=capacity_bps,
        energy_j_per_bit=equipment.power_w(name) / np.maximum(capacity_bps, 1),
        feasible=margin_db >= 0,
    )
