"""What a device's sensors give a policy."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from linksel._core import FloatArray
from linksel.deploy import NO_LINK

Flags: TypeAlias = NDArray[np.bool_]
Indices: TypeAlias = NDArray[np.intp]


@dataclass(frozen=True)
class Readings:
    """What a device has in hand at each of some rising times: an array for each sensor, NaN where it gave nothing.

    An SNR of minus infinity is a link that is reported down.
    """

    time_s: FloatArray
    values: Mapping[str, FloatArray]
    states: NDArray[np.int8] = field(default_factory=lambda: np.empty((0, 0), np.int8), repr=False)
    """As (steps, links), each link's state from `states_of_links`. `Policy.decide` fills it in, and `in_use` too."""
    in_use: int = NO_LINK
    """The link that carries the traffic before the first step."""

    def __getitem__(self, steps: slice | Indices) -> "Readings":
        values = {name: values[steps] for name, values in self.values.items()}
        return Readings(self.time_s[steps], values, self.states[steps] if len(self.states) else self.states)

    def stack(self, names: Iterable[str]) -> FloatArray:
        """As (steps, sensors)."""
        return as_columns([self.values[name] for name in names])


def as_columns(columns: Sequence[FloatArray]) -> FloatArray:
    """As (steps, columns), with each column in one piece of memory, where NumPy is several times as fast."""
    return np.array(columns).T
