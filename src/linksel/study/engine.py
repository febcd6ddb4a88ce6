"""Running a study from its settings to its results."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import pandas as pd
from joblib import effective_n_jobs

from linksel._core import PathLike
from linksel.errors import InputError
from linksel.links import Equipment, HopLike, takes_a_hop
from linksel.study.conclusions.answer import answer
from linksel.study.conclusions.reproduction import reproduce
from linksel.study.execution.cache import open_cache
from linksel.study.execution.early_stopping import run_in_rounds
from linksel.study.execution.runner import Progress, run_trials
from linksel.study.results import ExperimentResult, Paragraphs, StudyResult
from linksel.study.settings.arguments import Chosen, data_changes, part_changes, split_changes
from linksel.study.settings.definition import load_study
from linksel.study.settings.setups import SetupFactory

QUICK_NOTE = "This was a quick run, with fewer rows and folds than the study asks for. Do not quote its figures."


@takes_a_hop("study")
def run_study(
    hop: HopLike | tuple[float, float] | None = None,
    weather: PathLike | Sequence[PathLike] | pd.DataFrame | None = None,
    *,
    study: PathLike | Mapping[str, Any] | None = None,
    data: PathLike | pd.DataFrame | None = None,
    label: str | None = None,
    group: str | None = None,
    time: str | None = None,
    ignore: Sequence[str] | None = None,
    equipment: PathLike | Equipment | None = None,
    rule: str | None = None,
    assume: Mapping[str, float] | None = None,
    peaks: bool | None = None,
    max_rows: int | None = None,
    features: Chosen | None = None,
    models: Chosen | None = None,
    model_settings: Mapping[str, Any] | None = None,
    folds: int | None = None,
    repeats: int | None = None,
    stop_early: bool | None = None,
    seed: int | None = None,
    quick: bool = False,
    jobs: int = -1,
    scheduler: str | None = None,
    cache: PathLike | None = None,
    progress: Progress | None = None,
) -> StudyResult:
    """Compare feature spaces and classifiers on held-out rows. `write_report` turns the result into a report.

    Parameters
    ----------
    hop, weather
        A `Hop`, its length in metres or a range of lengths; and a weather record in place of the study's own data.
        `distance_m` is another name for `hop`.
    study
        A preset's name, a TOML file, or the same settings as a mapping. By default `table` or `responses` with
        `data`, `weather` with `weather`, and otherwise `link-selection`. It may also be the first argument.
    data, label, group, time, ignore
        A table in place of the study's own data, and its label column. Rows that share a `group` stay on one side of
        each split; with `time`, a model is tested only on later rows; `ignore` leaves columns out.
    equipment, rule
        The links to choose between, and the rule that labels each row with the best of them.
    assume
        Values for what the record lacks, such as `{"rain_mm_h": 0}`.
    peaks
        Whether rain is spread into one-minute peaks, as in `plan`. It is unless this is False.
    max_rows
        Data with more rows than this, 50,000 by default, is sampled.
    features
        Feature spaces in place of the study's: names, or scikit-learn transformers, which get scaled rows.
    models
        Models in place of the study's: names, or scikit-learn classifiers. A mapping names each.
    model_settings
        scikit-learn's parameters for those models, such as `{"random-forest.max_depth": 8}`.
    folds, repeats
        The folds of the cross-validation, and how often it is repeated with the rows shuffled again.
    stop_early
        Run further folds only for pipelines that may still win. It is on for `data` and `weather`, unless you name a
        study, features or models.
    seed
        In place of the study's seed.
    quick
        Use fewer rows and folds, to try things out.
    jobs
        Processes to use; -1 is one for each core. The scores do not depend on it.
    scheduler
        The address of a Dask scheduler whose workers do the fits.
    cache
        A file that keeps finished fits, so that a stopped run resumes.
    progress
        Called with the number of tasks done and their total.

    Returns
    -------
    StudyResult
        The answer in words, and each experiment's scores, tables and figures.

    Examples
    --------
    >>> run_study(data="measured.csv", label="state", group="site", folds=10).to_frame()  # doctest: +SKIP
    """
    if jobs == 0 or jobs < -1:
        raise InputError(f"`jobs` is {jobs}; give a number of processes, or -1 for one on each core")
    arguments = {"distance_m": hop, "equipment": equipment, "rule": rule, "assume": assume, "peaks": peaks}
    source = data_changes(
        data, weather, label=label, group=group, time=time, ignore=ignore, max_rows=max_rows, **arguments
    )
    changes = {"data": source, **part_changes(features, models), **split_changes(folds, repeats)}
    changes |= {name: value for name, value in [("seed", seed), ("stop_early", stop_early)] if value is not None}
    if stop_early is None and study is None and (features or models):  # those that are named are all of interest
        changes["stop_early"] = False
    definition = load_study(
        source.get("kind", "link-selection") if study is None else study,
        changes,
        model_settings,
    )
    lab = SetupFactory(definition, quick, effective_n_jobs(jobs))
    if study is None and data is not None and (preset := lab.preset_for_responses()):
        lab.use(definition := load_study(preset, changes, model_settings))
    # Everything is planned before the first fit, so that bad settings are refused at once.
    plans = [(each, lab.setup(each)) for each in definition.experiments if each.quick or not quick]
    trials = [experiment.trials(setup) for experiment, setup in plans]

    with open_cache(cache) as store:
        run = partial(run_trials, store=store, jobs=jobs, scheduler=scheduler, progress=progress)
        stoppable = [setup if definition.stop_early and each.may_stop_early else None for each, setup in plans]
        scored, fits = run_in_rounds(run, trials, stoppable)
        results: dict[str, ExperimentResult] = {}
        opening: list[str] = []
        warnings = dict.fromkeys(warning for _, setup in plans for warning in setup.warnings)
        for (experiment, setup), batch in zip(plans, scored, strict=True):
            own = [*batch, *experiment.baselines(setup)]
            finding = experiment.finding(setup, own, store)
            results[experiment.key] = ExperimentResult.of(experiment.title or experiment.heading, finding, own)
            if experiment.kind == "comparison" and not opening:
                # Warnings stand between the headline and what refers to it.
                opening = answer(setup, own, store, "The best pipeline" if warnings else "It")
    opening = [text for result in results.values() for text in result.finding.opening] + opening
    if definition.published:
        finding = reproduce(definition.published, {name: result.figures for name, result in results.items()})
        results["reproduction"] = ExperimentResult.of("Reproduction", finding, [])
        if not quick:
            opening.append(str(finding.blocks[0]))
    paragraphs = [*opening[:1], *warnings, *opening[1:], *([QUICK_NOTE] if quick else [])]
    inputs = [*lab.files, *([study] if isinstance(study, PathLike) else [])]
    return StudyResult(definition, Paragraphs(paragraphs), results, quick, fits, inputs)
