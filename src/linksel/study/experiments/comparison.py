"""Every model on every feature space."""

from collections import Counter
from typing import Literal

import numpy as np
import pandas as pd

from linksel.study.conclusions.findings import Dots, Exhibit, Finding, TableExhibit
from linksel.study.conclusions.groups import MAX_GROUPS_LISTED
from linksel.study.data.responses import SIGHT_RULE
from linksel.study.execution.cache import FitCache
from linksel.study.execution.trials import ScoredTrial
from linksel.study.experiments.base import Experiment, grid, score_frame
from linksel.study.experiments.setup import FIXED, METRIC_NAMES, Setup

BEST_SHOWN = 8
LOSSES = (
    "Avoidable outage is the share of time or rows in which the chosen link is down while another is up. Capacity lost "
    "and extra energy are measured against the link that the labelling rule chooses when it knows the true weather."
)


class ModelComparison(Experiment):
    heading = "Comparison"
    may_stop_early = True
    kind: Literal["comparison"]

    def finding(self, setup: Setup, scored: list[ScoredTrial], store: FitCache) -> Finding:
        ranked = setup.ranked([*setup.baselines(), *scored])
        table = score_frame(ranked)
        position = table.columns.get_loc(setup.metric)
        low, high = np.transpose([score.interval(setup.metric) for score in ranked])
        table.insert(position + 1, "interval_low", low)
        table.insert(position + 2, "interval_high", high)
        interval = f"From and To are the ends of the 95% interval of the {METRIC_NAMES[setup.metric]}."
        sampled = setup.sampling_notes([s.trial for s in scored if s.trial], max(len(f.train) for f in setup.folds))
        if setup.is_over_time:  # what the ranking goes by comes first
            table = table[list(dict.fromkeys(["features", "model", "outage_caused_pct", "capacity_lost_pct", *table]))]
        caption = f"The best pipelines on held-out rows, beside the baselines. {interval}"
        blocks: list[str | Exhibit] = [TableExhibit("best", caption, _best(setup, table, ranked))]
        blocks += [f"Scored on {setup.split.describe()}.", *sampled]
        if any(len(score.folds) < len(setup.folds) for score in scored):
            table["folds"] = [len(score.folds) for score in ranked]
            blocks.append(
                "Pipelines that fell behind were stopped. Their scores cover only the first "
                f"{'periods' if setup.is_over_time else 'repeat'}; the full table gives the folds of each."
            )
        if setup.data.links:
            blocks.append(LOSSES)
        if learned := [score for score in scored if score.model != "majority"]:
            blocks.append(_chart(setup, learned))
            if setup.has_named_groups:
                blocks.append(_groups(setup.ranked(learned)[0]))
        blocks.append(TableExhibit("scores", f"Every score of every pipeline. {interval}", table, folded=True))
        if len(spaces := _spaces(scored)) > 1:
            blocks.append(
                TableExhibit(
                    "feature-spaces", "What each feature space keeps, averaged over the folds.", spaces, folded=True
                )
            )
        return Finding(blocks)


def _best(setup: Setup, table: pd.DataFrame, ranked: list[ScoredTrial]) -> pd.DataFrame:
    """A table that fits a page: the best pipelines, the rule or the majority class, and the best link used alone."""
    comparable = (score for score in ranked if len(score.folds) == len(setup.folds) or not setup.is_over_time)
    learned = [score for score in comparable if score.trial and score.model != "majority"][:BEST_SHOWN]
    plain = setup.data.links.rule if setup.data.links else "majority"
    fixed = [score for score in ranked if score.features == FIXED or score.model == SIGHT_RULE][:1]
    shown = [*learned, *[score for score in ranked if score.model == plain][:1], *fixed]
    others = ["outage_caused_pct", "capacity_lost_pct"] if setup.data.links else list(METRIC_NAMES)
    columns = [
        name for name in table if name in ("features", "model", setup.metric, "interval_low", "interval_high", *others)
    ]
    return table.loc[[score in shown for score in ranked], columns]


def _chart(setup: Setup, scored: list[ScoredTrial]) -> Dots:
    models, features = [score.model for score in scored], [score.features for score in scored]
    if setup.is_over_time:
        outage = grid(models, features, [score.scores["outage_caused_pct"] for score in scored])
        return Dots("outage", "Outage that each selector causes. Less is better.", outage, "outage_caused_pct")
    values = grid(models, features, [score.scores[setup.metric] for score in scored])
    low, high = (grid(models, features, ends) for ends in np.transpose([s.interval(setup.metric) for s in scored]))
    return Dots("scores", "Each model on each feature space, with 95% intervals.", values, setup.metric, (low, high))


def _groups(best: ScoredTrial) -> TableExhibit:
    groups = best.by_group()
    which = "each held-out group" if len(groups) <= MAX_GROUPS_LISTED else f"{MAX_GROUPS_LISTED:,} held-out groups"
    return TableExhibit("groups", f"The best pipeline on {which}, worst first.", groups.head(MAX_GROUPS_LISTED))


def _spaces(scored: list[ScoredTrial]) -> pd.DataFrame:
    rows = []
    for score in {score.features: score for score in scored}.values():
        variance = score.detail("explained_variance")
        chosen = Counter(f"{choice['kernel']}, gamma {choice['gamma']}" for choice in score.detail("chosen"))
        rows.append(
            {
                "features": score.features,
                "dimensions": np.mean(score.detail("dimensions")),
                "explained_variance": np.mean(variance) if variance else None,
                "chosen (folds)": "; ".join(f"{choice} ({count})" for choice, count in chosen.most_common(3)) or None,
            }
        )
    return pd.DataFrame(rows).dropna(axis=1, how="all")
