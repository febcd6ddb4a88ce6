"""A guard, some transforms and a decider, and running them on blocks of rows."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from linksel._core import FloatArray
from linksel.deploy.inference.guard import Guard
from linksel.deploy.inference.step import Decider, IntArray, Transform, aligned_zeros, require

BLOCK_ROWS = 512
BLOCK_MAX_VALUES = 110_000
MAX_STEPS = 32


@dataclass(frozen=True, eq=False)
class Chain:
    """What a pipeline lowers to. It is the saved file, and drives Python, C and ONNX."""

    guard: Guard
    transforms: tuple[Transform, ...]
    decider: Decider

    @cached_property
    def widths(self) -> list[int]:
        """The number of inputs, of each transform's outputs, and of classes. Asking for it checks every step."""
        require(len(self.transforms) <= MAX_STEPS, f"the chain is over the limit of {MAX_STEPS} steps")
        widths = [self.guard.low.size]
        for step in (self.guard, *self.transforms, self.decider):
            widths.append(step.check(widths[-1]))
        return widths[1:]

    def run(self, rows: NDArray, confident: bool) -> tuple[IntArray, FloatArray, IntArray]:
        """Each row's class, confidence (only if `confident`) and fault, before anything is done about faults."""
        size = BLOCK_ROWS
        while size > 32 and size * sum(self.widths) > BLOCK_MAX_VALUES:  # so that a block stays in the cache
            size //= 2
        size = max(1, min(size, len(rows)))
        block = Block(self, size, confident)
        labels, confidences, faults = np.empty(len(rows), np.int32), np.zeros(len(rows)), np.zeros(len(rows), np.int32)
        for start in range(0, len(rows), size):
            count = min(size, len(rows) - start)
            part = slice(start, start + count)
            block.values[0][:, :count] = rows[part].T
            if block.find_faults(count):
                faults[part] = block.faults[:count]
            for call in block.calls:
                call(count)
            labels[part] = block.labels[:count]
            if confident:
                confidences[part] = block.confidences[:count]
        return labels, confidences, faults

    def features(self, rows: FloatArray) -> FloatArray:
        """What the decider sees for these rows, which are one block."""
        block = Block(self, len(rows), confident=False)
        block.values[0][:, : len(rows)] = rows.T
        block.find_faults(len(rows))  # which also fills gaps
        for call in block.calls[:-1]:
            call(len(rows))
        return block.values[-1][:, : len(rows)].T


class Block:
    """A chain bound to buffers for up to `rows` rows. One thread uses it at a time."""

    def __init__(self, chain: Chain, rows: int, confident: bool) -> None:
        # Were features a power of two apart in memory, they would compete for the same few cache lines.
        room = rows + 8 if rows % 64 == 0 else rows
        self.values = [aligned_zeros(width, room) for width in chain.widths[:-1]]
        self.labels, self.confidences, self.faults = np.zeros(room, np.int32), np.zeros(room), np.zeros(room, np.int32)
        self.find_faults = chain.guard.bind(self.values[0], self.faults)
        self.calls = [step.bind(*self.values[at : at + 2]) for at, step in enumerate(chain.transforms)]
        self.calls.append(chain.decider.bind(self.values[-1], self.labels, self.confidences, confident))
