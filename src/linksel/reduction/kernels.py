"""scikit-learn's five kernels, each as one matrix product and one function applied in place."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import DTypeLike, NDArray

from linksel._core import FloatArray

KERNELS = ("rbf", "poly", "sigmoid", "cosine", "linear")


@dataclass(frozen=True)
class Kernel:
    """A kernel as `finish(left(x) @ right(y).T)`. `poly` has degree 3; it and `sigmoid` add 1 to the product."""

    name: str
    gamma: float
    origin: FloatArray
    """Subtracted from every row. Where the centred kernel allows it, the mean: that keeps the products small."""

    def left(self, rows: NDArray, dtype: DTypeLike = np.float64) -> NDArray:
        rows = rows - self.origin
        if self.name == "cosine":
            lengths = np.linalg.norm(rows, axis=1, keepdims=True)
            rows /= np.where(lengths > 0, lengths, 1)
        extra = [np.einsum("ij,ij->i", rows, rows)] if self.name == "rbf" else []
        return np.column_stack([rows, *extra, np.ones(len(rows))]).astype(dtype, copy=False)

    def right(self, rows: NDArray, dtype: DTypeLike = np.float64) -> NDArray:
        factors = self.left(rows)
        if self.name == "rbf":  # -gamma |x - y|^2 = 2 gamma x.y - gamma |x|^2 - gamma |y|^2
            factors[:, :-2] *= 2 * self.gamma
            factors[:, -1] = -self.gamma * factors[:, -2]
            factors[:, -2] = -self.gamma
        elif self.name in ("poly", "sigmoid"):
            factors[:, :-1] *= self.gamma
        else:
            factors[:, -1] = 0
        return factors.astype(dtype, copy=False)

    def finish(self, products: NDArray) -> NDArray:
        if self.name == "rbf":
            # Values below 1e-17 add nothing, and their squares would be denormal numbers, which are slow.
            np.exp(np.clip(products, -40, 0, out=products), out=products)
        elif self.name == "sigmoid":
            np.tanh(products, out=products)
        elif self.name == "poly":
            products *= products * products
        return products

    def diagonal(self, rows: NDArray) -> FloatArray:
        """The kernel of each row with itself."""
        if self.name == "rbf":
            return np.ones(len(rows))
        return self.finish(np.einsum("ij,ij->i", self.left(rows), self.right(rows)))

    def magnitude(self, rows: NDArray) -> float:
        """The size of the numbers that the kernel is computed from, and so of its rounding error."""
        if self.name == "rbf":
            return float(1 + self.gamma * self.left(rows)[:, -2].mean())
        return float(np.abs(self.diagonal(rows)).mean())
