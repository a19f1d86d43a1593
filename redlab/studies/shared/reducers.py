"""An operator in the forms that the notebooks' Numba kernels and their checks need."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from redlab.kernels.operators import ATOMICS
from redlab.kernels.reductions import COMBINERS, NUMPY_REDUCTIONS, identity_of

__all__ = ["DTYPES", "OPERATORS", "Reducer", "reducer"]

OPERATORS = ("sum", "min", "max")
DTYPES = ("int32", "int64", "float32", "float64")


@dataclass(frozen=True)
class Reducer:
    """One operator, for one type.

    Attributes:
        combine: The device function `combine(a, b)`.
        atomic: The device function `atomic(array, index, value)`, or None if there is none.
        identity: The value that changes nothing when it is combined with another.
        numpy: NumPy's reduction, which gives the right answer.
    """

    combine: Any
    atomic: Any
    identity: Any
    numpy: Any


def reducer(operator: str, dtype: str) -> Reducer:
    """The operator of a name, such as "sum", for a type, such as "float32"."""
    identity = identity_of(operator, np.dtype(dtype))
    return Reducer(COMBINERS[operator], ATOMICS.get(operator), identity, NUMPY_REDUCTIONS[operator])
