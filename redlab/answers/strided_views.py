"""The ways in which a matrix can lie in memory, other than as a fresh array does."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from redlab.model.arrays import Array

_PADDING = 3  # elements after each row, so that few rows are aligned
_FILLER = 77  # it is in no gap by chance, and every type holds it


@dataclass(frozen=True)
class StridedView:
    noun: str
    assumption: str  # what a function that is wrong only on this view takes for granted
    make: Callable[[int, int, np.dtype], Array]  # from the rows, the columns and the type


def _filled(shape: int | tuple[int, int], dtype: np.dtype) -> Array:
    return np.full(shape, _FILLER).astype(dtype)


def _padded(rows: int, columns: int, dtype: np.dtype) -> Array:
    return _filled((rows, columns + _PADDING), dtype)[:, :columns]


def _offset(rows: int, columns: int, dtype: np.dtype) -> Array:
    return _filled(rows * columns + 1, dtype)[1:].reshape(rows, columns)


def _stepped(rows: int, columns: int, dtype: np.dtype) -> Array:
    return _filled((rows, 2 * columns), dtype)[:, ::2]


def _transposed(rows: int, columns: int, dtype: np.dtype) -> Array:
    return _filled((columns, rows), dtype).T


VIEWS = {
    "padded": StridedView(
        "a view with gaps between its rows", "each row starts where the last one ends", _padded
    ),
    "offset": StridedView(
        "a view that starts one element into its array", "the first element is aligned", _offset
    ),
    "stepped": StridedView(
        "a view of every second column", "a row's elements lie side by side", _stepped
    ),
    "transposed": StridedView("a transposed view", "the matrix lies row by row", _transposed),
}


def laid_out(x: Array, view: str) -> Array:
    """A copy of an input, as one of `VIEWS` or, for "", as a fresh array."""
    if not view:
        return x.copy()
    rows, columns = x.shape
    copy = VIEWS[view].make(rows, columns, x.dtype)
    copy[...] = x
    return copy
