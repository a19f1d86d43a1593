"""Inputs with a large mean and a small spread, on which a difference of raw moments cancels.

Let r be the mean over the spread. A stable method, such as two passes or Welford's, loses digits
in proportion to r, and raw moments in proportion to its square. So r can be chosen to part them.
"""

import math

import numpy as np

from redlab.answers.operators.operator import epsilon, largest_whole, random_for
from redlab.model.arrays import Array
from redlab.model.tensors import is_float

TESTS = "cancellation"  # as Trial.tests

_SPREAD = 0.8155  # its square is far from any number that a cancelled difference can give
_FLOAT32_WHOLE = 1 << 23
_LONG_INPUT = 10_000
_MOST_ALLOWED = 1 / 8


def mean_for(n: int, dtype: np.dtype, limit: float) -> int:
    """The mean for n elements, which is at most `limit`."""
    if dtype == np.float64:
        return 1_000_000
    # A float32 sum must still see the spread, in any order. Where it cannot, the mean is a power
    # of two, which a running total takes in without bias.
    usual = _FLOAT32_WHOLE // n if n <= _LONG_INPUT else 4096
    most = min(usual, limit, largest_whole(dtype) // 2)
    return 10_000 if most >= 10_000 else 1 << int(math.log2(most))


def nearly_constant(n: int, dtype: np.dtype) -> Array:
    """For a type that holds no large mean beside a spread of 1: all but two elements are equal."""
    x = np.full(n, largest_whole(dtype) * 3 // 4)
    x[[n // 3, n - 1]] += (1, -1)
    return x


def deviations(n: int, dtype: np.dtype, mean: int) -> Array:
    """Small numbers that add up to zero, and that the type still holds beside the mean."""
    random = random_for(n, 6)
    half = random.normal(size=n // 2)
    half *= _SPREAD / np.sqrt(np.mean(half**2))
    step = epsilon(dtype) * 2 ** int(math.log2(mean)) if is_float(dtype) else 1
    half = np.round(half / step) * step
    return random.permutation(np.concatenate([half, -half, np.zeros(n % 2)]))


def allowance(x: Array, working_epsilon: float) -> float:
    """The error of a stable method's mean for such an input, relative to the spread."""
    values = x.astype(np.float64)
    ratio = abs(values.mean()) / values.std()
    return min((8 + math.sqrt(x.size)) * working_epsilon * ratio, _MOST_ALLOWED)
