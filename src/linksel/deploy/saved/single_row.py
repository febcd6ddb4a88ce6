"""The buffer in which a model decides one row."""

import struct
from collections.abc import Mapping
from operator import itemgetter
from typing import Any

import numpy as np

from linksel.deploy.inference.chain import Block, Chain
from linksel.deploy.saved.inputs import looks_like, one_row


class SingleRow(Block):
    """A block of one row, with the quickest ways in and out of it."""

    def __init__(
        self,
        chain: Chain,
        inputs: tuple[str, ...],
        defaults: Mapping[str, float],
        categories: Mapping[str, tuple[str, ...]],
        confident: bool,
    ) -> None:
        super().__init__(chain, 1, confident)
        self.inputs, self.defaults = inputs, dict(defaults)
        self.categories = categories
        self.names, self.optional = frozenset(inputs), tuple(defaults)
        self.vector = self.values[0].reshape(-1)
        self.shape, self.memory = self.vector.shape, self.vector.data
        self.label, self.confidence = self.labels.data, self.confidences.data
        self.pack = struct.Struct(f"{len(inputs)}d").pack_into
        self.pick = itemgetter(*inputs) if len(inputs) > 1 else lambda row: [row[inputs[0]]]

    def take(self, row: Any) -> None:
        kind = type(row)
        try:
            if kind is np.ndarray and row.shape == self.shape and row.dtype.kind == "f":
                self.vector[:] = row
                return
            if kind is dict and not self.categories:
                self.pack(self.memory, 0, *self.pick(self._with_defaults(row) if self.defaults else row))
                return
            if kind is list or kind is tuple:
                self.pack(self.memory, 0, *row)
                return
        except (KeyError, struct.error):
            pass  # the general reader copes, or names the cause
        self.vector[:] = one_row(self.inputs, self.defaults, self.categories, row)

    def _with_defaults(self, row: dict[Any, Any]) -> dict[Any, Any]:
        """Not if another key may be meant for one of them: that row is left to the general reader."""
        filled = self.defaults | row
        if len(filled) > len(self.names) and any(looks_like(key, self.optional) for key in row.keys() - self.names):
            return row
        return filled
