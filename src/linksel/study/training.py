"""Fitting one pipeline for use."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from joblib import parallel_config

from linksel._core import PathLike
from linksel._display import strict_json
from linksel.deploy import Model, lower, with_training_rows
from linksel.errors import InputError
from linksel.links import OUTAGE, Equipment, HopLike, takes_a_hop
from linksel.logs import LogLike, as_log
from linksel.policies import sturdiest_link
from linksel.study.conclusions.groups import MAX_GROUPS_LISTED, groups_in_words
from linksel.study.data.dataset import Dataset
from linksel.study.execution.cache import open_cache
from linksel.study.execution.keys import versions
from linksel.study.execution.runner import Progress, run_trials
from linksel.study.execution.trials import ScoredTrial, Trial
from linksel.study.experiments.setup import Setup
from linksel.study.flash import SEARCHED, FlashBudget
from linksel.study.pipelines.fitting import fit_pipeline, one_thread
from linksel.study.settings.arguments import data_changes, part_changes, split_changes
from linksel.study.settings.definition import load_study
from linksel.study.settings.setups import SetupFactory
from linksel.study.sources.log import trusting_any_fade, with_thresholds

CORE = "cortex-m4f"
PERIODS = 20
PARALLEL_ABOVE_CELLS = 200_000  # below this, starting workers takes longer than the fits


@takes_a_hop("weather")
def train(
    hop: HopLike | tuple[float, float] | None = None,
    weather: PathLike | Sequence[PathLike] | pd.DataFrame | None = None,
    *,
    data: PathLike | pd.DataFrame | None = None,
    label: str | None = None,
    group: str | None = None,
    time: str | None = None,
    ignore: Sequence[str] | None = None,
    log: LogLike | None = None,
    equipment: PathLike | Equipment | None = None,
    rule: str | None = None,
    assume: Mapping[str, float] | None = None,
    peaks: bool | None = None,
    max_rows: int | None = None,
    features: Any = None,
    model: Any = None,
    model_settings: Mapping[str, Any] | None = None,
    folds: int | None = None,
    repeats: int | None = None,
    safe_label: object = None,
    max_flash_kb: float | None = None,
    core: str = CORE,
    seed: int = 42,
    progress: Progress | None = None,
) -> Model:
    """Score one pipeline on held-out rows, then fit it on them all.

    Parameters
    ----------
    hop, weather, data, label, group, time, ignore, equipment, rule, assume, peaks, max_rows
        The rows to learn from, as for `run_study`.
    log
        Or a hop's log of levels. The model then predicts the best link at the next poll from each `LINK_snr_db`.
    features
        A feature space. The default is `physics` on weather, and `original` on a table or with `max_flash_kb`.
        For line of sight from responses it is `first-path`, or `first-path-share` if they are simulated.
        `reduce` is another name for it.
    model
        A classifier, by name or from scikit-learn. The default is `random-forest` or, for those responses,
        `logistic-regression` with balanced classes.
    model_settings
        scikit-learn's parameters for it, such as `{"max_depth": 8}`.
    folds, repeats
        The folds of the cross-validation that scores it, and how often that is repeated.
    safe_label
        The answer for missing or implausible input. On weather the default is the link that is up most often.
    max_flash_kb
        Choose the best model whose float32 C fits in this flash, in kB of 1000 bytes. Several sizes of `model` are
        tried or, without it, of trees, forests, XGBoost and logistic regression.
    core
        The core that the flash is measured for, such as `cortex-m0`.
    seed
        The same seed gives the same model.
    progress
        Called with the number of fits done and their total.

    Returns
    -------
    Model
        Its `about` holds the held-out scores.

    Examples
    --------
    >>> train(1500, "jfk.csv", max_flash_kb=2).save("hop.linksel")  # doctest: +SKIP
    """
    if data is None and weather is None and log is None:
        raise InputError("give a table (`data` with `label`), a weather record (`weather` with `distance_m`) or `log`")
    budget = None if max_flash_kb is None else FlashBudget(max_flash_kb, core, model_settings or {})
    if core != CORE and not budget:
        raise InputError("`core` says where the flash is measured, so it needs `max_flash_kb`")
    # Only on the original inputs is a tree exact in float32, and free of floating point.
    usual = {"features": ["original" if weather is None or budget else "physics"], "models": ["random-forest"]}
    models = [model] if model is not None else SEARCHED if budget else None
    log = None if log is None else as_log(log)
    arguments = {"distance_m": hop, "equipment": equipment, "rule": rule, "assume": assume, "peaks": peaks}
    source = data_changes(
        data, weather, log, label=label, group=group, time=time, ignore=ignore, max_rows=max_rows, **arguments
    )
    spaces = None if features is None else [features]
    changes = {"data": source, **part_changes(spaces, models), **split_changes(folds, repeats)}
    basis = {"seed": seed, "split": {"repeats": 1}}
    lab = SetupFactory(study := load_study(basis | usual, changes, model_settings))
    if preset := lab.preset_for_responses():
        suited = {"features": preset["features"][:1], "models": preset["models"][:1]}
        lab.use(study := load_study(preset | basis | suited, changes, model_settings))
    setup = lab.setup(study.experiments[0])
    rows, trials = setup.data, setup.trials()
    if log is not None and rows.links and safe_label is None:  # the rows count a lost poll as down, but it is not
        safe_label = sturdiest_link(rows.links.equipment, log.trace(rows.links.equipment).snr_db)
    fit = partial(_fitted, safe_label=_safe_label(rows, safe_label), is_log=log is not None)
    if budget:
        candidates = budget.candidates(trials, fit)
        trials = [candidate.trial for candidate in candidates]
    with open_cache(None) as store:
        scores, _ = run_trials(trials, store, -1 if rows.frame.size > PARALLEL_ABOVE_CELLS else 1, progress=progress)
    if not budget:
        return _described(fit(trials[0]), setup, trials[0], scores[0], [], {})
    chosen, scored = budget.best(candidates, setup.ranked(scores))
    facts = {"settings": chosen.settings, "flash_bytes": chosen.size.flash_bytes, "core": budget.core}
    return _described(chosen.model, setup, chosen.trial, scored, [budget.note(chosen, len(candidates))], facts)


def _fitted(trial: Trial, safe_label: Any, is_log: bool) -> Model:
    rows, training, columns = trial.data, trial.training(), trial.recipe.columns
    with one_thread(), parallel_config("threading", n_jobs=-1):  # a forest grows the same trees on any number
        pipeline, classes = fit_pipeline(trial.recipe, trial.learner, training)
    defaults = {}
    if rows.links is not None and not is_log:
        defaults = {"cn2": rows.links.equipment.cn2_day, "snow_mm_h": 0.0}
        if rows.frame["distance_m"].nunique() == 1:
            defaults["distance_m"] = float(rows.frame["distance_m"].iloc[0])
    defaults = {name: value for name, value in defaults.items() if name in columns}
    labels = [rows.labels[code] for code in classes]
    model = lower(
        pipeline,
        columns,
        labels,
        training.X,
        safe_label=safe_label,
        defaults=defaults,
        about={"log": True} if is_log else None,
    )
    if rows.links is None:
        blocks = training.blocks if rows.independent is None else rows.independent
        if trial.split.kind == "time":  # neighbouring times are alike, so a period is a group
            blocks = blocks * PERIODS // (blocks.max() + 1)
        return with_training_rows(model, training.X, blocks)
    return (trusting_any_fade if is_log else with_thresholds)(model, rows.links.equipment)


def _described(
    model: Model, setup: Setup, trial: Trial, scored: ScoredTrial, remarks: list[str], facts: Mapping[str, Any]
) -> Model:
    """The model with its scores, and with what it was trained on, in `about`."""
    rows = setup.data
    notes = [*setup.warnings, *rows.notes, *setup.sampling_notes([trial], len(rows.codes))]
    unseen = (name for label, name in zip(rows.labels, rows.names(), strict=True) if label not in model.labels)
    if never := [name for name in unseen if name != OUTAGE]:
        notes.append(
            f"These rows never call for {' or '.join(never)}, so the model has not learned when to choose that."
        )
    if setup.has_named_groups:
        groups = scored.by_group()
        facts = {**facts, "groups": groups.head(MAX_GROUPS_LISTED).to_dict("records")}
        notes.append(groups_in_words(groups))
    about = scored.row() | {"data": rows.description, "held_out": setup.split.describe(), "notes": notes + remarks}
    about["interval"] = dict(
        zip(("metric", "low", "high"), (setup.metric, *scored.interval(setup.metric)), strict=True)
    )
    about |= {"seed": setup.seed, "versions": versions(), **facts}
    if rows.label_column is not None:
        about["label_column"] = rows.label_column
    if rows.response_settings is not None:
        about["responses"] = rows.response_settings
        for rule in setup.baselines():
            about["rule_balanced_accuracy"] = rule.scores["balanced_accuracy"]
    if rows.links is not None:
        about |= model.about or {"weather": True}
        about |= {"rule": rows.links.rule, "equipment": rows.links.equipment.model_dump(mode="json")}
        if rows.times is not None and rows.durations_s is not None:
            end = rows.times[-1] + pd.Timedelta(seconds=rows.durations_s[-1])
            about["period"] = {"start": rows.times[0].isoformat(), "end": end.isoformat()}
    return replace(model, about=json.loads(strict_json(about)))


def _safe_label(data: Dataset, chosen: object) -> Any:
    if chosen is not None:
        if str(chosen) not in data.names():
            raise InputError(f"the safe label {chosen!r} is not one of {', '.join(data.names())}")
        return data.labels[data.names().index(str(chosen))]
    if data.links is None:
        return None
    # Of links that are up equally often, the one with the least to gain from good weather is the sturdier.
    capacity_bps = data.links.capacity_bps[:, :-1]
    uptime = np.average(capacity_bps > 0, axis=0, weights=data.durations_s)
    return data.labels[np.lexsort([capacity_bps.max(axis=0), -uptime])[0]]
