"""Numba compilation for hot loops."""

from collections.abc import Callable
from typing import Any


def kernel(function: Callable[..., Any], **options: Any) -> Any:
    """Compile `function` on first call, and keep the machine code on disk where any cache folder is writable."""
    from numba import njit

    options = {"nogil": True, "error_model": "numpy", **options}
    try:
        return njit(cache=True, **options)(function)
    except RuntimeError:  # a read-only install with no writable home folder
        return njit(**options)(function)
