"""Writing a model as C or ONNX, once the result has been run and compared with Python's."""

from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np

from linksel._core import PathLike, refuse_overwriting, refuse_replacing, require_within, write_files
from linksel.deploy.export.c_source import Program, write_c
from linksel.deploy.export.c_text import refuse_replacing_source
from linksel.deploy.export.comparison import compare_c, compare_onnx, find_compiler, onnx_row_bytes
from linksel.deploy.export.precision import precision_named
from linksel.deploy.export.samples import ordinary_rows, sample_rows
from linksel.deploy.export.sizes import DEFAULT_CORE, Size, checked_core, measure
from linksel.deploy.saved.model import Model, load_model
from linksel.errors import InputError, import_extra
from linksel.results import Result

CHECKED_ROWS = 1000
MEASURED_ROWS = 10_000
MAX_DIFFERING_PCT = 0.1


@dataclass(frozen=True, repr=False)
class Export(Result):
    """The files written, how they were checked, and the memory that they need on a device.

    Attributes
    ----------
    differing_rows
        Of the `checked_rows`, how many got another decision than in Python.
    flash_bytes, label_flash_bytes
        For everything in the C file, and for a program that calls only `NAME_label`.
    ram_bytes
        The stack, or for ONNX the memory for each row of a batch.
    core
        The core that the C was linked for. If it is None, the sizes are estimates; `method` says of what.
    """

    files: tuple[Path, ...]
    checked_rows: int
    differing_rows: int
    check: str
    precision: str
    flash_bytes: int
    label_flash_bytes: int
    ram_bytes: int
    core: str | None
    method: str

    view_name = "linksel.report.deploy:ExportView"


@np.errstate(all="ignore")  # whatever another library has set; the sample rows are extreme on purpose
def export_model(
    model: Model | PathLike,
    to: str,
    out: PathLike,
    *,
    precision: str = "float64",
    core: str = DEFAULT_CORE,
    max_differing_pct: float = MAX_DIFFERING_PCT,
) -> Export:
    """Write a model for a device. Nothing is written unless the result decides as Python does.

    Parameters
    ----------
    model
        A model, or its file.
    to
        `c` or `onnx`.
    out
        `NAME.c` or `NAME.onnx`, or else a folder for `selector.c` or `selector.onnx`. A header and an example go
        beside the C.
    precision
        The number type of the C: `float64` or `float32`.
    core
        The core to measure the C for, such as `cortex-m0`. The code is the same for every core.
    max_differing_pct
        The share of decisions, in percent, that float32 arithmetic may change.

    Returns
    -------
    Export
        The files, the check and the sizes.
    """
    if to not in ("c", "onnx"):
        raise InputError(f"cannot export to {to!r}; choose c or onnx")
    number_type = precision_named(precision)
    if to == "onnx" and precision != "float64":
        raise InputError("ONNX is written in float64 only, so leave out `precision`")
    core = checked_core(core)
    require_within(max_differing_pct, 0, 100, "`max_differing_pct`")
    source, model = (None, model) if isinstance(model, Model) else (model, load_model(model))
    refuse_overwriting([out], [source])
    path = _main_file(Path(out), f".{to}")
    if to == "c":
        program = write_c(model, path.stem, number_type)
        contents = {path.with_name(file): text.encode() for file, text in program.files.items()}
        refuse_replacing_source(contents)
        check, size = check_c(model, program, max_differing_pct), measure(program, core)
    else:
        refuse_replacing(path, _is_our_onnx, "an ONNX file that linksel wrote")
        content, check, size = _to_onnx(model)
        contents = {path: content}
    refuse_overwriting(contents, [source])
    write_files(contents)
    return Export(tuple(contents), *check, precision, **asdict(size))


def _main_file(out: Path, suffix: str) -> Path:
    if out.suffix.lower() == suffix:
        return out
    if out.is_file() or (out.suffix[1:].isalpha() and not out.is_dir()):
        raise InputError(f"cannot export to {out}; give a folder, or a name that ends in {suffix}")
    return out / f"selector{suffix}"


def check_c(model: Model, program: Program, max_differing_pct: float = MAX_DIFFERING_PCT) -> tuple[int, int, str]:
    """The rows tried, those that differ from Python, and a sentence on both. Too many differences are an error."""
    rng = np.random.default_rng(0)
    if not find_compiler():
        if not program.is_exact and max_differing_pct < 100:
            raise InputError(
                "float32 may change this model's decisions, and there is no C compiler (cc, gcc or clang) to count "
                "them. Install one, or accept any number with `max_differing_pct=100`."
            )
        return 0, 0, "NOT CHECKED: no C compiler (cc, gcc or clang) was found, so this code has not been run."
    if program.is_exact:
        _require_none(compare_c(model, program, sample_rows(model, CHECKED_ROWS, rng, program.precision)), "C")
        words = f"it agrees with Python on all {CHECKED_ROWS:,} sample rows, boundaries and gaps included"
        return CHECKED_ROWS, 0, f"Compiled and run: {words}."
    # Rows bisected onto a boundary would say nothing of how often real ones fall there.
    differing = int(compare_c(model, program, ordinary_rows(model, MEASURED_ROWS, rng)).sum())
    share_pct = 100 * differing / MEASURED_ROWS
    words = f"float32 changes {differing:,} of {MEASURED_ROWS:,} sample decisions ({share_pct:g}%)"
    if share_pct > max_differing_pct:
        raise InputError(
            f"{words}, which is over the budget of {max_differing_pct:g}%, so nothing was written. Export with "
            '`precision="float64"`, or raise `max_differing_pct`.'
        )
    return MEASURED_ROWS, differing, f"Compiled and run: {words}; the budget is {max_differing_pct:g}%."


def _is_our_onnx(path: Path) -> bool:
    """The producer's name follows the format's version, at the start of the file."""
    with path.open("rb") as stream:
        return stream.read(11)[2:] == b"\x12\x07linksel"


def _to_onnx(model: Model) -> tuple[bytes, tuple[int, int, str], Size]:
    for module in ("onnx", "onnxruntime"):
        import_extra(module, "onnx")
    from linksel.deploy.export.onnx_graph import write_onnx

    content = write_onnx(model)
    differs, is_tie = compare_onnx(model, content, sample_rows(model, CHECKED_ROWS, np.random.default_rng(0)))
    _require_none(differs & ~is_tie, "ONNX")
    check = f"Run in onnxruntime: it agrees with Python on all {CHECKED_ROWS:,} sample rows"
    check += f", apart from floating-point ties on a class boundary ({differs.sum()})." if differs.any() else "."
    method = "The RAM is an estimate for each row of a batch. The ONNX runtime needs its own flash and RAM on top."
    size = Size(len(content), len(content), onnx_row_bytes(model), None, method)
    return content, (CHECKED_ROWS, int(differs.sum()), check), size


def _require_none(differs: np.ndarray, language: str) -> None:
    if differs.any():
        raise InputError(
            f"the exported {language} differs from Python on {differs.sum()} of {len(differs)} sample rows, so nothing "
            "was written"
        )
