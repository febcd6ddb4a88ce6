"""linksel train"""

from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter

from linksel.cli.data_options import DataOptions, FitOptions
from linksel.cli.log_options import LogOptions
from linksel.cli.output import JsonFlag, print_result, progress_bar


def train(
    *,
    source: DataOptions | None = None,
    log: Annotated[list[Path] | None, Parameter(consume_multiple=True)] = None,
    out: Path,
    features: Annotated[str | None, Parameter(alias="--reduce")] = None,
    model: str | None = None,
    fitting: FitOptions | None = None,
    safe_label: str | None = None,
    max_flash_kb: float | None = None,
    core: str = "cortex-m4f",
    seed: int = 42,
    log_options: LogOptions | None = None,
    json: JsonFlag = False,
) -> None:
    """Score one pipeline on held-out rows, then fit it on them all and save it.

    Parameters
    ----------
    log
        A hop's measured levels, as for linksel check. The model predicts the best link at the next poll.
    out
        The model file to write, such as hop.linksel.
    features
        The feature space: original (the default for a table, and with --max-flash-kb), physics (for weather),
        first-path (for measured responses), first-path-share (for simulated ones), environment, pca, kernel-pca,
        lasso-kernel-pca or lasso-vif-kernel-pca.
    model
        random-forest (the default), gradient-boosting, xgboost, mlp, decision-tree, svm, linear-svm,
        logistic-regression (the default for line of sight from responses), knn, gmm, k-means or majority.
    safe_label
        The answer for missing or implausible input. On weather, by default, the link that is up most often.
    max_flash_kb
        For a microcontroller: choose the best model whose float32 C fits in this flash.
    core
        The core that the flash is measured for, as in linksel export.
    seed
        The same seed gives the same model.
    """
    from linksel import study
    from linksel._core import refuse_overwriting
    from linksel.deploy import refuse_replacing_other

    source = source or DataOptions()
    refuse_overwriting([out], [*source.files(), *(log or [])])
    refuse_replacing_other(out)  # now, and not after minutes of training
    choices: dict[str, Any] = {
        "features": features,
        "model": model,
        **(fitting or FitOptions()).arguments(),
        "safe_label": safe_label,
    }
    with progress_bar("Scoring") as progress:
        trained = study.train(
            **source.arguments(log, log_options),
            **choices,
            max_flash_kb=max_flash_kb,
            core=core,
            seed=seed,
            progress=progress,
        )
    trained.save(out)
    print_result(trained, json, f"Wrote {out}", out=out)
