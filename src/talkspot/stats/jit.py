"""The one way in which kernels are compiled."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function, **options: Any) -> Function:
    """Compile on first use, and keep the machine code on disk if there is a folder that may be written."""
    jit = partial(numba.njit, nogil=True, error_model="numpy", **options)
    try:
        return cast(Function, jit(cache=True)(function))
    except RuntimeError:  # neither the package's folder nor the user's cache
        return cast(Function, jit()(function))


def vector_kernel(function: Function) -> Function:
    """A kernel whose sums may be taken in any order, so that they run in SIMD lanes. NaN and ∞ keep their meaning."""
    return kernel(function, fastmath={"reassoc", "contract", "nsz"})
