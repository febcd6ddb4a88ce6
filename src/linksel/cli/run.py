"""linksel run"""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from linksel.cli.data_options import DataOptions, FitOptions
from linksel.cli.output import JsonFlag, print_result, progress_bar

FITS_FILE = "fits.sqlite"


def run(
    study: str | None = None,
    /,
    *,
    source: DataOptions | None = None,
    out: Path = Path("linksel-out"),
    features: list[str] | None = None,
    model: list[str] | None = None,
    fitting: FitOptions | None = None,
    stop_early: Annotated[bool | None, Parameter(negative="--no-stop-early")] = None,
    quick: bool = False,
    seed: int | None = None,
    jobs: int = -1,
    scheduler: str | None = None,
    json: JsonFlag = False,
) -> None:
    """Compare selectors on a study, a table or a weather record, and write a report.

    Parameters
    ----------
    study
        A TOML file or a preset: link-selection (the default), link-selection-extended or scenario-identification.
    out
        The folder for the report. A stopped run resumes from the fits kept there.
    features
        A feature space to compare, in place of the study's. Can be repeated.
    model
        A model to compare, in place of the study's. Can be repeated.
    stop_early
        Run further folds only for pipelines that may still win; the default for --data and --weather, unless you name
        a study, features or models.
    quick
        Fewer rows and folds, to try things out.
    seed
        In place of the study's seed.
    jobs
        Processes to use; -1 is one for each core.
    scheduler
        The address of a Dask scheduler whose workers do the fits.
    """
    from linksel.study import start_early

    if scheduler is None:
        start_early(jobs)

    from linksel.report import require_replaceable, write_report
    from linksel.study import run_study

    require_replaceable(out)
    source = source or DataOptions()
    how = {
        "quick": quick,
        "stop_early": stop_early,
        "seed": seed,
        "jobs": jobs,
        "scheduler": scheduler,
        "cache": out / FITS_FILE,
    }
    how |= (fitting or FitOptions()).arguments()
    with progress_bar("Fitting") as progress:
        result = run_study(study, **source.arguments(), features=features, models=model, progress=progress, **how)
    page = write_report(result, out, inputs=[*result.inputs, *source.files()], jobs=1 if scheduler else jobs)
    print_result(result, json, f"The report is {page}", report=page)
