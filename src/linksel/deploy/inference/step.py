"""What every step of a chain has: named arrays whose types and shapes are checked before any compiled code runs."""

from collections.abc import Callable
from dataclasses import dataclass, field, fields
from functools import partial
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from linksel._core import FloatArray, kernel
from linksel.errors import InputError

IntArray: TypeAlias = NDArray[np.int32]
Call: TypeAlias = Callable[[int], Any]
"""A step bound to its buffers. It works on that many rows of a block."""

MAX_WIDTH = 100_000

# These loops allocate nothing, so reference counting is off: it would cost more than a small model does.
# There is no fastmath either, so that a row gives the same bits alone, in a block and in C.
loop = partial(kernel, _nrt=False)
index = np.uint64
"""Numba skips its test for a negative index only if the index is unsigned."""


def floats(*shape: str | int) -> Any:
    return field(metadata={"dtype": np.float64, "shape": shape})


def integers(*shape: str | int) -> Any:
    return field(metadata={"dtype": np.int32, "shape": shape})


def choice(*options: str) -> Any:
    return field(metadata={"options": options})


def aligned_zeros(width: int, rows: int, dtype: type = np.float64) -> NDArray[Any]:
    """A block that starts on a cache line, so that no vector load or store straddles two."""
    memory: NDArray[Any] = np.zeros(width * rows + 64, dtype)
    start = -memory.ctypes.data % 64 // memory.itemsize
    return memory[start : start + width * rows].reshape(width, rows)


def require(condition: Any, problem: str) -> None:
    if not (condition.all() if isinstance(condition, np.ndarray) else condition):
        raise InputError(problem)


@dataclass(frozen=True, eq=False)
class Step:
    """A block of values is shaped (features, rows), so that loops over rows are vector instructions."""

    def __post_init__(self) -> None:
        for item in fields(self):
            if "dtype" in item.metadata:  # one layout and type, so that each loop is compiled once
                array = np.array(getattr(self, item.name), dtype=item.metadata["dtype"], order="C")
                object.__setattr__(self, item.name, array)

    def check(self, inputs: int) -> int:
        """Refuse anything that could lead a loop astray. Returns the number of outputs, or of classes."""
        sizes = {"inputs": inputs}
        for item in fields(self):
            value, name = getattr(self, item.name), f"{type(self).__name__}.{item.name}"
            if "options" in item.metadata:
                require(value in item.metadata["options"], f"{name} is not one of {item.metadata['options']}")
                continue
            axes = item.metadata["shape"]
            require(value.ndim == len(axes), f"{name} has the wrong shape")
            for axis, size in zip(axes, value.shape, strict=True):
                expected = sizes.setdefault(axis, size) if isinstance(axis, str) else axis
                require(size == expected and size > 0, f"{name} has the wrong shape")
            require(np.isfinite(value), f"{name} is not finite")
        outputs = self.outputs(inputs)
        require(outputs <= MAX_WIDTH, f"{type(self).__name__} is over the limit of {MAX_WIDTH:,} outputs")
        return outputs

    def outputs(self, inputs: int) -> int:
        """The number of outputs, after any checks that are particular to the step."""
        return inputs


@dataclass(frozen=True, eq=False)
class Transform(Step):
    """A step from values to values."""

    def bind(self, x: FloatArray, y: FloatArray) -> Call:
        raise NotImplementedError


@dataclass(frozen=True, eq=False)
class Decider(Step):
    """The last step: from values to a class and a confidence. It may overwrite the values."""

    def bind(self, x: FloatArray, labels: IntArray, confidences: FloatArray, confident: bool) -> Call:
        """Unless `confident`, the confidences need not be computed."""
        raise NotImplementedError
