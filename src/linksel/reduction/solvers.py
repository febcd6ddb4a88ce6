"""The leading eigenvectors of a centred kernel matrix: exactly, or from landmark rows."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import DTypeLike, NDArray
from scipy.linalg import eigh
from scipy.sparse.linalg import LinearOperator, eigsh

from linksel._core import FloatArray
from linksel.reduction.kernels import Kernel

DENSE_MAX_ROWS = 200
STRIP_ROWS = 64


@dataclass(frozen=True)
class Solution:
    """A row's component i is `(kernel(row, landmarks) - means) @ directions[:, i] / sqrt(eigenvalues[i])`."""

    landmarks: FloatArray
    means: FloatArray
    directions: FloatArray
    eigenvalues: FloatArray
    trace: float


def blocks(rows: NDArray, size: int) -> Iterator[NDArray]:
    return (rows[start : start + size] for start in range(0, len(rows), size))


def solve_exactly(kernel: Kernel, rows: NDArray, count: int, dtype: DTypeLike) -> Solution:
    """Schölkopf's kernel PCA. Only the lower triangle is stored, and the centring is applied to the vectors."""
    size = len(rows)
    left, right = kernel.left(rows, dtype), kernel.right(rows, dtype)
    if size <= max(DENSE_MAX_ROWS, 10 * count):
        matrix = kernel.finish(left @ right.T).astype(np.float64, copy=False)
        means = matrix.mean(axis=0)
        matrix -= means
        matrix -= (means - means.mean())[:, None]
        values, vectors = eigh(matrix, overwrite_a=True, driver="evd")
    else:
        strips = _lower_triangle(kernel, left, right)
        means = _symmetric_product(strips, np.ones(size)) / size
        values, vectors = _lanczos(strips, count, kernel.magnitude(rows))
    values, vectors = values[::-1][:count], vectors[:, ::-1][:, :count]
    trace = kernel.diagonal(rows).sum() - means.sum()
    return Solution(rows.astype(np.float64), means, vectors - vectors.mean(axis=0), values, trace)


def _lower_triangle(kernel: Kernel, left: NDArray, right: NDArray) -> list[NDArray]:
    """Strips of rows, each as far as the diagonal. One allocation takes fewer page faults than many."""
    size = len(left)
    memory, strips = np.empty(size * (size + STRIP_ROWS) // 2, left.dtype), []
    for start in range(0, size, STRIP_ROWS):
        stop = min(start + STRIP_ROWS, size)
        strip, memory = np.split(memory, [(stop - start) * stop])
        strips.append(kernel.finish(np.matmul(left[start:stop], right[:stop].T, out=strip.reshape(-1, stop))))
    return strips


def _symmetric_product(strips: list[NDArray], vector: FloatArray) -> FloatArray:
    product = np.zeros(len(vector))
    vector = vector.astype(strips[0].dtype)
    for strip in strips:
        stop = strip.shape[1]
        start = stop - len(strip)
        product[start:stop] += strip @ vector[:stop]
        product[:start] += vector[start:stop] @ strip[:, :start]
    return product


def _lanczos(strips: list[NDArray], count: int, magnitude: float) -> tuple[FloatArray, FloatArray]:
    size = strips[-1].shape[1]
    rounding = float(np.finfo(strips[0].dtype).eps)
    shift = rounding * (magnitude or 1)  # ARPACK fails on a matrix of zeros, which identical rows give

    def centred_product(vector: FloatArray) -> FloatArray:
        product = _symmetric_product(strips, vector - vector.mean())
        return product - product.mean() + shift * vector

    operator = LinearOperator((size, size), centred_product, dtype=np.float64)
    start = np.random.default_rng(0).standard_normal(size)
    basis = max(20, 4 * count)  # twice ARPACK's usual, as each restart costs passes over the matrix
    values, vectors = eigsh(operator, count, which="LA", v0=start, ncv=basis, tol=max(8 * rounding, 1e-10))
    return values - shift, vectors


def solve_from_landmarks(kernel: Kernel, rows: NDArray, landmarks: NDArray, count: int, dtype: DTypeLike) -> Solution:
    """The Nyström method in one streamed pass, so that memory does not grow with the rows."""
    inner = kernel.finish(kernel.left(landmarks) @ kernel.right(landmarks).T)
    means, scatter = _moments(kernel, rows, landmarks, inner.mean(axis=0).astype(dtype))

    # kernel(x, y) is about f(x) @ (signs * f(y)), where f(x) = kernel(x, landmarks) @ whiten.
    # Only the sigmoid kernel has negative signs.
    values, vectors = eigh(inner, driver="evd")
    kept = np.abs(values) >= max(np.abs(values).max() * max(np.finfo(dtype).eps, 1e-13), 1e-300)
    whiten, signs = vectors[:, kept] / np.sqrt(np.abs(values[kept])), np.sign(values[kept])
    values, vectors = np.linalg.eigh(whiten.T @ scatter @ whiten)
    root = vectors * np.sqrt(np.maximum(values, 0))
    if (signs < 0).any():
        values, vectors = np.linalg.eigh(root.T @ (signs[:, None] * root))
        root = root @ vectors

    directions = whiten @ (signs[:, None] * root[:, ::-1][:, :count])
    absent = (0, count - directions.shape[1])
    diagonal = sum(kernel.diagonal(block).sum() for block in blocks(rows, 4096))
    trace = diagonal - len(rows) * float(signs @ (means @ whiten) ** 2)
    return Solution(
        landmarks.astype(np.float64),
        means,
        np.pad(directions, [(0, 0), absent]),
        np.pad(values[::-1][:count], absent),
        trace,
    )


def _moments(kernel: Kernel, rows: NDArray, landmarks: NDArray, guess: NDArray) -> tuple[FloatArray, FloatArray]:
    """The mean and scatter of the rows' kernels, summed about a guess of the mean so that they do not cancel."""
    right = kernel.right(landmarks, guess.dtype)
    total, scatter = np.zeros(len(right)), np.zeros((len(right), len(right)))
    for block in blocks(rows, 2048):
        values = kernel.finish(kernel.left(block, guess.dtype) @ right.T)
        values -= guess
        total += np.ones(len(block), guess.dtype) @ values
        scatter += values.T @ values
    return guess + total / len(rows), scatter - np.outer(total, total) / len(rows)
