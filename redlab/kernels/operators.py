"""Associative operators, as device functions. Each returns the type of its first operand."""

from typing import Any

from numba import cuda

from redlab.kernels.intrinsics import cast_like


@cuda.jit(device=True)
def add(a: Any, b: Any) -> Any:
    """The operator `a + b`. The result has the type of `a`, so integers wrap around."""
    return cast_like(a + b, a)


@cuda.jit(device=True)
def multiply(a: Any, b: Any) -> Any:
    """The operator `a * b`. The result has the type of `a`, so integers wrap around."""
    return cast_like(a * b, a)


@cuda.jit(device=True)
def minimum(a: Any, b: Any) -> Any:
    """The operator that gives the smaller of two numbers. If either is a NaN, it gives a NaN."""
    return a if (a <= b) | (a != a) else b


@cuda.jit(device=True)
def maximum(a: Any, b: Any) -> Any:
    """The operator that gives the larger of two numbers. If either is a NaN, it gives a NaN."""
    return a if (a >= b) | (a != a) else b


@cuda.jit(device=True)
def bit_and(a: Any, b: Any) -> Any:
    """The operator `a & b`, for integers. The result has the type of `a`."""
    return cast_like(a & b, a)


@cuda.jit(device=True)
def bit_or(a: Any, b: Any) -> Any:
    """The operator `a | b`, for integers. The result has the type of `a`."""
    return cast_like(a | b, a)


@cuda.jit(device=True)
def bit_xor(a: Any, b: Any) -> Any:
    """The operator `a ^ b`, for integers. The result has the type of `a`."""
    return cast_like(a ^ b, a)


@cuda.jit(device=True)
def _first_if(is_better: bool, a: Any, b: Any) -> Any:
    """The winner of two (value, index) pairs. `is_better` says whether a's value beats b's.

    NaNs beat numbers, and the lower index breaks a tie.
    """
    is_a_nan = a[0] != a[0]
    is_b_nan = b[0] != b[0]
    is_tie = (a[0] == b[0]) | (is_a_nan & is_b_nan)
    wins = (a[1] < b[1]) if is_tie else (is_better | is_a_nan)
    return a if wins else b


@cuda.jit(device=True)
def arg_minimum(a: Any, b: Any) -> Any:
    """The operator that chooses between two (value, index) pairs as NumPy's argmin would."""
    return _first_if(a[0] < b[0], a, b)


@cuda.jit(device=True)
def arg_maximum(a: Any, b: Any) -> Any:
    """The operator that chooses between two (value, index) pairs as NumPy's argmax would."""
    return _first_if(a[0] > b[0], a, b)


# The operators that redux.sync computes for 32-bit integers, with its name for each
REDUX_NAMES = {add: "add", minimum: "min", maximum: "max"}
REDUX_NAMES |= {bit_and: "and", bit_or: "or", bit_xor: "xor"}


@cuda.jit(device=True)
def _atomic_add(array: Any, index: int, value: Any) -> None:
    cuda.atomic.add(array, index, value)


@cuda.jit(device=True)
def _atomic_min(array: Any, index: int, value: Any) -> None:
    cuda.atomic.min(array, index, value)


@cuda.jit(device=True)
def _atomic_max(array: Any, index: int, value: Any) -> None:
    cuda.atomic.max(array, index, value)


ATOMICS = {"sum": _atomic_add, "min": _atomic_min, "max": _atomic_max}
