"""How results are shown. Each package's results have their views in the module of the same name."""

from collections.abc import Iterable
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from linksel._core import PathLike
from linksel.errors import InputError
from linksel.report.ledger import require_replaceable, written_files
from linksel.results import Result

__all__ = ["require_replaceable", "write_report"]


def write_report(result: Result, out: PathLike, *, inputs: Iterable[PathLike | None] = (), jobs: int = 1) -> Path:
    """Write a result's report: one HTML page that works offline, with its tables and figures beside it.

    Parameters
    ----------
    result
        What a function of linksel returned, such as a plan, a check, a study or a budget.
    out
        A folder. Only the files of an earlier report in it are replaced.
    inputs
        Files that must not be overwritten. If one would be, nothing is written.
    jobs
        Processes that draw the figures; -1 is one for each core.

    Returns
    -------
    Path
        The page, `report.html`.

    Examples
    --------
    >>> from linksel import link_budget
    >>> write_report(link_budget(1000), "budget").name
    'report.html'
    """
    from linksel.report.folder import write_folder  # Matplotlib is slow to import

    if not isinstance(result, Result):
        raise InputError(f"`result` is a {type(result).__name__}; a report needs a result such as a plan or a study")
    return write_folder(result.view.document(), Path(out), inputs, jobs)
