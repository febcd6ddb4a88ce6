"""What a device's sensors give a policy."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from linksel._core import FloatArray

Flags: TypeAlias = NDArray[np.bool_]
Indices: TypeAlias = NDArray[np.intp]
NO_LINK = -1


@dataclass(frozen=True)
class Readings:
    """What a device has in hand at each of some rising times: an array for each sensor, NaN where it gave nothing."""

    time_s: FloatArray
    values: Mapping[str, FloatArray]

    def __getitem__(self, steps: slice | Indices) -> "Readings":
        return Readings(self.time_s[steps], {name: values[steps] for name, values in self.values.items()})

    def stack(self, names: Iterable[str]) -> FloatArray:
        """As (steps, sensors)."""
        return as_columns([self.values[name] for name in names])


def as_columns(columns: Sequence[FloatArray]) -> FloatArray:
    """As (steps, columns), with each column in one piece of memory, where NumPy is several times as fast."""
    return np.array(columns).T
