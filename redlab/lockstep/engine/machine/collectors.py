"""How a check hands Python more than faults."""

import ctypes
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
from numpy.typing import DTypeLike, NDArray

F = TypeVar("F", bound=Callable[[Any, Any], Any])

COLLECTORS: list[Callable[[Any, Any], Any]] = []


def collects(collector: F) -> F:
    """Register a function that reads a launch's results, before the engine's memory is freed.

    The function gets the ctypes twins of the Launch and the Program. What it returns is then
    `run.result_of(collector)`.
    """
    COLLECTORS.append(collector)
    return collector


def copy_array(start: int, count: int, dtype: DTypeLike) -> NDArray[Any]:
    """Copy an array out of the engine. A null `start`, as after memory has run out, gives zeros."""
    array = np.zeros(count, dtype)
    if start:
        ctypes.memmove(array.ctypes.data, start, array.nbytes)
    return array
