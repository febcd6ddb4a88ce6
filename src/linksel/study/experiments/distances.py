"""At which distances the choice of link matters, in a record's weather."""

from dataclasses import replace
from typing import Literal

import numpy as np
import pandas as pd
from pydantic import Field, PositiveFloat

from linksel._display import format_availability
from linksel.links import OUTAGE, STANDARD_DAY, link_budget
from linksel.study.conclusions.findings import Finding, Lines, TableExhibit
from linksel.study.data.dataset import Dataset
from linksel.study.data.outcomes import LinkOutcomes
from linksel.study.execution.cache import FitCache
from linksel.study.execution.trials import ScoredTrial, Trial
from linksel.study.experiments.base import Experiment
from linksel.study.experiments.setup import Setup

DISTANCES_M = [step * decade for decade in (1e2, 1e3) for step in (1, 1.5, 2, 3, 4, 5, 7.5)] + [1e4, 2e4]


class Distances(Experiment):
    heading = "Where the choice matters"
    kind: Literal["distances"]
    distances_m: list[PositiveFloat] = Field(DISTANCES_M, min_length=1)
    lopsided_pct: float = Field(95, gt=0, le=100)
    """One link is nearly always best if it is best for at least this share."""

    def trials(self, setup: Setup) -> list[Trial]:
        setup.data.require_links("comparing distances")
        return []

    def finding(self, setup: Setup, scored: list[ScoredTrial], store: FitCache) -> Finding:
        data = setup.data
        table = pd.DataFrame([_at(data, distance_m) for distance_m in sorted(self.distances_m)])
        shares = table.set_index("distance_m")[[f"{name}_pct" for name in data.names()]].set_axis(data.names(), axis=1)
        where = _where(shares.max(axis=1) < self.lopsided_pct, self.lopsided_pct)
        caption = "How often each link is best, and the outage of the link that is best most often if it is used alone."
        own = _own_shares_pct(data)
        return Finding(
            [
                where,
                Lines("shares", "How often each link is the best choice.", shares, "Share of the time (%)", log_x=True),
                TableExhibit("shares", caption, table, folded=True),
            ],
            opening=[_lopsided(own), where] if own.max() >= self.lopsided_pct else [],
        )


def _at(data: Dataset, distance_m: float) -> dict[str, float]:
    links = data.require_links("comparing distances")
    weather = STANDARD_DAY | dict(data.frame.items())
    budget = link_budget(distance_m, weather, equipment=links.equipment, rule=links.rule)
    outcomes = LinkOutcomes.of(budget, links.equipment)
    amounts = np.bincount(outcomes.choices[links.rule], data.durations_s, len(data.labels))
    shares = {f"{name}_pct": 100 * amount / amounts.sum() for name, amount in zip(data.labels, amounts, strict=True)}
    is_down = outcomes.capacity_bps[:, amounts[:-1].argmax()] == 0
    alone_pct = 100 * np.average(is_down, weights=data.durations_s)
    return {"distance_m": distance_m, **shares, "usual_link_alone_outage_pct": alone_pct}


def _own_shares_pct(data: Dataset) -> pd.Series:
    """At the hop's own distance. Time with no link up is an outage here, even where a fallback labels it."""
    is_up = data.require_links("comparing distances").capacity_bps.any(axis=1)
    return replace(data, codes=np.where(is_up, data.codes, data.labels.index(OUTAGE))).shares_pct()


def _lopsided(shares_pct: pd.Series) -> str:
    share = format_availability(shares_pct.max())
    if shares_pct.idxmax() == OUTAGE:
        return f"No link works on this hop for {share}% of the time, so no selector can help. Shorten the hop."
    return f"{shares_pct.idxmax()} is nearly always best on this hop: {share}% of the time."


def _where(matters: pd.Series, lopsided_pct: float) -> str:
    runs = matters[matters].groupby((~matters).cumsum())
    spans = [f"{run.index[0]:,.0f} m" + f" to {run.index[-1]:,.0f} m" * (len(run) > 1) for _, run in runs]
    tried = f"Of the distances tried, from {matters.index[0]:,.0f} m to {matters.index[-1]:,.0f} m,"
    if not spans:
        return f"{tried} there is none at which the choice changes for more than {100 - lopsided_pct:g}% of the time."
    return f"{tried} the choice matters (no link is best {lopsided_pct:g}% of the time) at {', and at '.join(spans)}."
