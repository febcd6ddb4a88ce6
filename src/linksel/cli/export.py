"""linksel export"""

from pathlib import Path
from typing import Literal

from linksel.cli.output import JsonFlag, print_result


def export(
    model: Path,
    *,
    to: Literal["c", "onnx"],
    out: Path,
    precision: Literal["float64", "float32"] = "float64",
    core: str = "cortex-m4f",
    max_differing_pct: float = 0.1,
    json: JsonFlag = False,
) -> None:
    """Write the whole pipeline, from raw inputs to label, for a device, and check it against Python.

    Parameters
    ----------
    model
        A file from linksel train.
    to
        c for C99 with a header and an example; onnx for one ONNX file.
    out
        NAME.c or NAME.onnx, or a folder.
    precision
        The number type of the C. For a microcontroller, choose float32.
    core
        The core to measure the C for, with arm-none-eabi-gcc: cortex-m0, cortex-m0plus, cortex-m3, cortex-m4,
        cortex-m4f, cortex-m7 or cortex-m33.
    max_differing_pct
        The share of decisions that float32 may change. Trees and forests on raw or scaled inputs change none.
    """
    from linksel.deploy import export_model

    done = export_model(model, to, out, precision=precision, core=core, max_differing_pct=max_differing_pct)
    print_result(done, json)
