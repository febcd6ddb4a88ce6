"""Tables of link budgets in drawn weather, each row labelled with its best link."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from linksel._core import PathLike, require_within, validate
from linksel.errors import InputError
from linksel.links.budget import link_budget
from linksel.links.budget_results import Budget
from linksel.links.equipment import OUTAGE, Equipment, load_equipment
from linksel.links.features import ENVIRONMENT, INDICATOR_PREFIX, budget_columns
from linksel.links.rules import select
from linksel.links.terminal import Settings
from linksel.quantities import STANDARD_DAY, checked

if TYPE_CHECKING:
    import pandas as pd

MAX_ROWS = 2_000_000


class Scenario(Settings):
    """The ranges from which a scenario's weather is drawn evenly, and its fixed Cn²."""

    rain_mm_h: tuple[float, float]
    humidity_pct: tuple[float, float]
    visibility_km: tuple[float, float]
    cn2: float


# Table 2 of the link-selection paper.
SCENARIOS: Mapping[str, Mapping[str, Any]] = {
    "clear": {"rain_mm_h": (0, 0), "humidity_pct": (30, 50), "visibility_km": (15, 25), "cn2": 1e-15},
    "rain": {"rain_mm_h": (25, 50), "humidity_pct": (60, 80), "visibility_km": (3, 8), "cn2": 5e-15},
    "fog": {"rain_mm_h": (5, 25), "humidity_pct": (80, 95), "visibility_km": (0.3, 1.0), "cn2": 1e-14},
    "worst": {"rain_mm_h": (60, 80), "humidity_pct": (90, 100), "visibility_km": (0.1, 0.4), "cn2": 5e-14},
}


@dataclass(frozen=True)
class LinkDraw:
    """A labelled link table, with the budget of the same rows."""

    table: "pd.DataFrame"
    budget: Budget
    equipment: Equipment

    @property
    def outage_rows(self) -> int:
        """Rows with no feasible link, whatever their label."""
        return int((select(self.budget, self.budget.rule) < 0).sum())

    @property
    def fallback_rows(self) -> int:
        """Outages that the table labels with the equipment's fallback link."""
        return self.outage_rows if self.equipment.fallback else 0

    def choices(self, rule: str) -> NDArray[np.object_]:
        """The label that a plain rule gives each row: with the fallback, but without label noise."""
        return _labels(self.budget, rule, self.equipment)


def simulate_links(
    rows: int = 5000,
    *,
    equipment: PathLike | Equipment = "itu",
    seed: int = 42,
    rule: str = "least-energy",
    distance_m: float | tuple[float, float] = (10, 4000),
    scenarios: Mapping[str, Any] | None = None,
) -> "pd.DataFrame":
    """Draw link budgets in four kinds of weather, each labelled with its best link, as the link-selection paper does.

    Parameters
    ----------
    rows
        How many to draw, in equal shares of the scenarios.
    equipment
        A preset's name, a TOML file or an `Equipment`.
    seed
        For one seed, all equipment meets the same weather.
    rule
        What makes a link best: `"least-energy"`, `"highest-snr"` or `"highest-capacity"`.
    distance_m
        One length, or the range to draw from.
    scenarios
        In place of `linksel.links.SCENARIOS`, in the same form.

    Returns
    -------
    pandas.DataFrame
        The environment, each link's figures, `scenario` and the label `link`.

    Examples
    --------
    >>> simulate_links(100, equipment="paper").shape
    (100, 35)
    """
    return draw_links(rows, equipment=equipment, seed=seed, rule=rule, distance_m=distance_m, scenarios=scenarios).table


def draw_links(
    rows: int = 5000,
    *,
    equipment: PathLike | Equipment = "itu",
    seed: int = 42,
    rule: str = "least-energy",
    distance_m: float | tuple[float, float] = (10, 4000),
    scenarios: Mapping[str, Any] | None = None,
) -> LinkDraw:
    """Draw an equal share of the rows from each scenario, at 15 °C and 1013.25 hPa, and label them by the rule.

    `scenarios` replaces `SCENARIOS`, and has the same form. For one seed, all equipment meets the same weather.
    """
    require_within(rows, 1, MAX_ROWS, "rows")
    require_within(seed, 0, np.inf, "seed")
    equipment, rng = load_equipment(equipment), np.random.default_rng(seed)
    environment = _draw_environment(rows, distance_m, SCENARIOS if scenarios is None else scenarios, rng)
    budget = _shadowed_budget(environment, equipment, rule, rng)
    table = _table(environment, budget, equipment)
    table["link"] = _labels(_with_label_noise(budget, equipment.label_noise, rng), rule, equipment)
    return LinkDraw(table, budget, equipment)


def link_table(
    environment: "pd.DataFrame", equipment: PathLike | Equipment, rng: np.random.Generator | None = None
) -> "pd.DataFrame":
    """The feature columns derived from rows of `ENVIRONMENT`, with no label.

    The rows' scenario and its indicators carry over. So does a link's shadowing column; without one, shadowing is
    drawn from `rng`, or is zero if there is none.
    """
    if absent := [name for name in ENVIRONMENT if name not in environment]:
        raise InputError(f"the environment has no {', '.join(absent)}")
    equipment = load_equipment(equipment)
    return _table(environment, _shadowed_budget(environment, equipment, "least-energy", rng), equipment)


def _draw_environment(
    rows: int, distance_m: float | tuple[float, float], scenarios: Mapping[str, Any], rng: np.random.Generator
) -> "pd.DataFrame":
    import pandas as pd

    if not scenarios:
        raise InputError("give at least one scenario")
    ranges = [validate(Scenario, settings, f"scenario {name}") for name, settings in scenarios.items()]
    which = np.arange(rows) * len(ranges) // rows
    columns = {}
    for name in ENVIRONMENT:
        ends = [distance_m if name == "distance_m" else getattr(scenario, name) for scenario in ranges]
        low, high = np.sort([np.broadcast_to(checked(pair, name), 2) for pair in ends]).T
        columns[name] = rng.uniform(low[which], high[which])
    columns |= {INDICATOR_PREFIX + name: (which == index).astype(float) for index, name in enumerate(scenarios)}
    return pd.DataFrame(columns).assign(scenario=pd.array(list(scenarios), dtype="str").take(which))


def _shadowed_budget(
    environment: "pd.DataFrame", equipment: Equipment, rule: str, rng: np.random.Generator | None
) -> Budget:
    shadowing_db: dict[str, Any] = {}
    for name, link in equipment.links.items():
        # Drawn even for a link without shadowing, so that changing one link leaves the other draws alone.
        drawn = link.shadowing_sigma_db * (rng.standard_normal(len(environment)) if rng else 0.0)
        if link.shadowing_sigma_db:
            shadowing_db[name] = environment.get(f"{name}_shadowing_loss_db", drawn)
    weather = {"temperature_c": STANDARD_DAY["temperature_c"], **environment}
    return link_budget(environment["distance_m"], weather, equipment=equipment, rule=rule, shadowing_db=shadowing_db)


def _table(environment: "pd.DataFrame", budget: Budget, equipment: Equipment) -> "pd.DataFrame":
    import pandas as pd

    kept = [*ENVIRONMENT, *(name for name in environment if name.startswith(INDICATOR_PREFIX))]
    columns = {name: environment[name] for name in kept} | budget_columns(budget, equipment)
    if "scenario" in environment:
        columns["scenario"] = environment["scenario"]
    return pd.DataFrame(columns, index=environment.index)


def _with_label_noise(budget: Budget, sigma: float, rng: np.random.Generator) -> Budget:
    """Each energy per bit times exp(σ·z), with z standard normal."""
    links = {
        name: replace(link, energy_j_per_bit=link.energy_j_per_bit * rng.lognormal(0, sigma, budget.shape))
        for name, link in budget.links.items()
    }
    return replace(budget, links=links)


def _labels(budget: Budget, rule: str, equipment: Equipment) -> NDArray[np.object_]:
    return np.array([*equipment.names, equipment.fallback or OUTAGE], dtype=object)[select(budget, rule)]
