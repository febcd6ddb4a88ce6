"""Running an export and finding the rows on which it differs from Python."""

import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from linksel._core import FloatArray
from linksel.deploy.export.c_source import Program
from linksel.deploy.inference.neighbours import Neighbours
from linksel.deploy.inference.transforms import Expansion
from linksel.deploy.inference.trees import Trees
from linksel.deploy.saved.model import Model
from linksel.errors import InputError

Mask: TypeAlias = NDArray[np.bool_]

C_FLAGS = ("-std=c99", "-O2", "-Wall", "-Wextra", "-Werror", "-pedantic")
ROUNDING = 1e-9
"""The relative change that counts as rounding error."""


def find_compiler() -> str | None:
    return next(filter(None, map(shutil.which, ("cc", "gcc", "clang"))), None)


def compare_c(model: Model, program: Program, rows: FloatArray) -> Mask:
    """The rows on which the compiled example gives another label or reason or, if it is exact, confidence."""
    rows = program.precision.nearest(rows).astype(np.float64)
    lines = "".join(",".join(map(repr, row)) + "\n" for row in rows.tolist())
    with tempfile.TemporaryDirectory() as folder:
        for name, text in program.files.items():
            Path(folder, name).write_text(text)
        sources = [str(Path(folder, name)) for name in program.files if name.endswith(".c")]
        example = str(Path(folder, "example"))
        run_tool([str(find_compiler()), *C_FLAGS, *sources, "-o", example, "-lm"])
        answers = np.array(run_tool([example, "--codes"], lines).split(), float).reshape(len(rows), 5)
    differs = _differences(model, rows, *answers.T[:4], tolerance=1e-6 if program.is_exact else np.inf)
    return differs | (answers[:, 4] != answers[:, 0])


def compare_onnx(model: Model, content: bytes, rows: FloatArray) -> tuple[Mask, Mask]:
    """The rows on which onnxruntime gives another label, reason or confidence, and which of those are ties."""
    import onnxruntime

    session = onnxruntime.InferenceSession(content, providers=["CPUExecutionProvider"])
    size = max(1, 50_000_000 // onnx_row_bytes(model))
    names = ["index", "confidence", "reason", "input"]
    parts = [session.run(names, {"inputs": rows[start : start + size]}) for start in range(0, len(rows), size)]
    answers = [np.concatenate(column) for column in zip(*parts, strict=True)]
    differs, is_tie = _differences(model, rows, *answers), np.zeros(len(rows), bool)
    for at in np.flatnonzero(differs):
        is_tie[at] = _is_tie(model, rows[at], answers[0][at], answers[1][at])
    return differs, is_tie


def onnx_row_bytes(model: Model) -> int:
    """About what a runtime holds for each row: a few doubles for every hidden unit, stored point or leaf."""
    chain = model.chain
    sizes = [*chain.widths, *(len(step.inner_bias) for step in chain.transforms if isinstance(step, Expansion))]
    if isinstance(chain.decider, Neighbours):
        sizes.append(len(chain.decider.classes))
    if isinstance(chain.decider, Trees):
        sizes.append(len(chain.decider.starts) * chain.decider.leaves.shape[1])
    return 4 * 8 * max(sizes)


def run_tool(command: list[str], given: str = "") -> str:
    done = subprocess.run(command, input=given, capture_output=True, text=True, errors="replace", check=False)
    if done.returncode:
        raise InputError(f"{Path(command[0]).name} failed on the exported C: {done.stderr[:500]}")
    return done.stdout


def _differences(model: Model, rows: FloatArray, *answers: NDArray, tolerance: float = 1e-6) -> Mask:
    indices, confidences, reasons, inputs = answers
    ours = model.decide_codes(rows)
    faults = np.where(reasons > 0, 1 + (reasons - 1) * len(model.inputs) + inputs, 0)
    return (indices != ours[0]) | ~(np.abs(confidences - ours[1]) < tolerance) | (faults != ours[2])


def _is_tie(model: Model, row: FloatArray, index: int, confidence: float) -> bool:
    """Whether two neighbours are equally far, or Python gives this same answer within rounding of the row."""
    if isinstance(neighbours := model.chain.decider, Neighbours) and neighbours.count < len(neighbours.classes):
        distances = np.sort(((neighbours.points - model.chain.features(row[None]).T) ** 2).sum(axis=0))
        last, next_ = distances[neighbours.count - 1], distances[neighbours.count]
        if next_ - last <= ROUNDING * (next_ + 1e-3 * distances[-1]):
            return True
    steps = ROUNDING * np.maximum(np.abs(row), np.ptp(model.chain.guard.quantiles, axis=1))
    steps[[name in model.categories for name in model.inputs]] = 0
    nudges = np.random.default_rng(0).uniform(-1, 1, (64, len(row))) * steps
    indices, confidences, _ = model.decide_codes(np.vstack([row + nudges, row - nudges]))
    return bool(((indices == index) & (np.abs(confidences - confidence) < 1e-5)).any())
