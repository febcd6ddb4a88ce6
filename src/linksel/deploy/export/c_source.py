"""A model as C99. The templates hold one function a step, with the arithmetic of the compiled loops in their order."""

import math
import re
from dataclasses import dataclass
from typing import Any

from linksel.deploy.export.c_tables import CArray, guard_arrays, step_arrays, vote_size
from linksel.deploy.export.c_text import render_c, symbol_prefix
from linksel.deploy.export.precision import FLOAT64, Precision
from linksel.deploy.inference.guard import LARGEST
from linksel.deploy.inference.neighbours import Neighbours
from linksel.deploy.inference.scores import Duels
from linksel.deploy.inference.transforms import OneHot, PowerSums, Select
from linksel.deploy.inference.trees import Trees
from linksel.deploy.link_states import LOWEST_SNR_DB, UNMETERED
from linksel.deploy.saved.model import Model

# Allowances for machine code and for locals, above what gcc -Os needs on a Cortex-M0.
CODE_BYTES_A_STEP = 600
LOCAL_BYTES = 400


@dataclass(frozen=True)
class Program:
    """C source, with estimates of its memory that leave out what it takes from the compiler's libraries."""

    files: dict[str, str]
    prefix: str
    precision: Precision
    is_exact: bool
    """Whether it gives Python's label on every row that its number type can hold."""
    flash_bytes: int
    ram_bytes: int


def write_c(model: Model, name: str, precision: Precision = FLOAT64) -> Program:
    """`NAME.c`, `NAME.h` and `NAME_example.c`. Every public symbol starts with the name."""
    chain = model.chain
    trees = chain.decider if isinstance(chain.decider, Trees) else None
    keyed = trees is not None and all(isinstance(step, Select | OneHot) for step in chain.transforms)
    arrays = guard_arrays(model, precision)
    steps: list[dict[str, Any]] = []
    for at, step in enumerate((*chain.transforms, chain.decider)):
        own = step_arrays(step, precision, keyed)
        entry = {"name": f"step{at + 1}", "kind": type(step).__name__, "step": step, "arrays": own}
        steps.append(entry | {"inputs": chain.widths[at], "outputs": chain.widths[at + 1]})
        arrays |= {f"step{at + 1}_{key}": values for key, values in own.items()}

    context = {"model": model, "steps": steps, "precision": precision, "real": precision.real, "keyed": keyed}
    context |= {"value": precision.key if keyed else precision.real, "number": precision.literal}
    context |= {"key_of": lambda value: int(precision.keys(precision.below(value))), "largest": LARGEST}
    context |= {"infinity": math.inf, "vote": vote_size(trees) if trees else None}
    context |= {"lowest_snr_db": LOWEST_SNR_DB, "unmetered": (model.meters.unmetered == UNMETERED).tolist()}

    def render(template: str, **more: Any) -> str:
        return render_c("linksel.deploy.export", template, name, context | more)

    code = render("functions.c") + (render("links.c") if model.metered_links else "")
    used = set(re.findall(r"\w+", code))
    tables = [CArray(key, values, precision) for key, values in arrays.items() if key in used]
    helpers = render("helpers.c", used=used)
    files = {
        f"{name}.c": render("model.c", tables=tables, code=helpers + code, used=used),
        f"{name}.h": render("model.h", used=used),
        f"{name}_example.c": render("example.c"),
    }
    texts = [*model.inputs, *map(str, model.outcomes)]
    flash_bytes = sum(table.size_bytes for table in tables) + sum(len(text.encode()) + 9 for text in texts)
    flash_bytes += CODE_BYTES_A_STEP * (len(steps) + 1 + bool(model.metered_links))
    flash_bytes += CODE_BYTES_A_STEP // 2 * (helpers.count("\n}") - 1)
    ram_bytes = precision.bits // 8 * sum(chain.widths[:-1]) + sum(map(_scratch_bytes, steps)) + LOCAL_BYTES
    ram_bytes += precision.bits // 8 * len(model.inputs) * bool(model.metered_links)
    is_exact = precision is FLOAT64 or (keyed and trees is not None and trees.kind == "forest")
    return Program(files, symbol_prefix(name), precision, is_exact, flash_bytes, ram_bytes)


def _scratch_bytes(entry: dict[str, Any]) -> int:
    match step := entry["step"]:
        case Trees() | Duels():
            return 16 * entry["outputs"]
        case Neighbours():
            return int(16 * (step.count + step.depth + 2) + 8 * entry["outputs"])
        case PowerSums():
            return 8 * step.exponents.shape[1]
    return 0
