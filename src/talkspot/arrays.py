"""Array types, and tables made of parallel arrays."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

# Shapes and precisions stand in comments, since the type checker cannot follow them through arithmetic.
Array = NDArray[Any]


@dataclass(frozen=True)
class Table:
    """A dataclass whose fields are arrays with one row per item."""

    def _columns(self) -> list[Array]:
        return [getattr(self, column.name) for column in fields(self)]

    def __len__(self) -> int:
        return len(self._columns()[0])

    def __getitem__(self, rows: Array | slice) -> Self:
        return type(self)(*(column[rows] for column in self._columns()))

    @classmethod
    def concatenate(cls, tables: Sequence[Self]) -> Self:
        return cls(*(np.concatenate(parts) for parts in zip(*(table._columns() for table in tables), strict=True)))


def runs(mask: Array) -> Array:
    """(R, 2) start and stop of each run of true values."""
    return np.flatnonzero(np.diff(mask.astype(np.int8), prepend=0, append=0)).reshape(-1, 2)


def nearest(spans: Array, frames: Array) -> Array:
    """For each of `frames`, the index of the nearest of `spans` (R, 2), which are in order and do not overlap."""
    return ((spans[:-1, 1] + spans[1:, 0]) // 2).searchsorted(frames, "right")


def bridged(values: Array, gap: int) -> Array:
    """(T,) `values`, a mask or non-negative, with each inner dip shorter than `gap` raised to its lower side."""
    dilated = sliding_window_view(np.pad(values, gap), gap).max(1)
    return sliding_window_view(dilated, gap).min(1)[1:-1]


def moving_max(values: Array, span: int) -> Array:
    """(T,) over an odd number of non-negative values about each one."""
    return sliding_window_view(np.pad(values, span // 2), span).max(1)


def moving_mean(values: Array, span: int) -> Array:
    """Over an odd number of rows about each one, with zeros beyond the ends."""
    sums = np.pad(values, [(span // 2 + 1, span // 2)] + [(0, 0)] * (values.ndim - 1)).cumsum(0)
    return (sums[span:] - sums[:-span]) / span
