"""What each of NumPy's reductions means for one element type, as device functions."""

import functools
from dataclasses import dataclass
from typing import Any

import numpy as np
from numba import cuda
from numba.cuda.np.numpy_support import from_dtype
from numba.cuda.types import int32, int64

from redlab.kernels import operators
from redlab.kernels.intrinsics import float_to_half, half_to_float

COMBINERS = {
    "sum": operators.add,
    "prod": operators.multiply,
    "min": operators.minimum,
    "max": operators.maximum,
    "argmin": operators.arg_minimum,
    "argmax": operators.arg_maximum,
    "any": operators.bit_or,
    "all": operators.bit_and,
    "and": operators.bit_and,
    "or": operators.bit_or,
    "xor": operators.bit_xor,
}
NUMPY_REDUCTIONS: dict[str, Any] = {
    **{name: getattr(np, name) for name in COMBINERS if name not in ("and", "or", "xor")},
    **{name: getattr(np, f"bitwise_{name}").reduce for name in ("and", "or", "xor")},
}

_NO_INDEX = np.iinfo(np.int64).max


@dataclass(frozen=True, eq=False)
class Reduction:
    """The device functions of one reduction, for one element type.

    Elements are lifted to accumulators, combined in any order, and finished into a result.
    """

    element: Any  # the Numba type that is loaded
    itemsize: int
    result: np.dtype
    identity: Any  # () -> the accumulator of no elements
    lift: Any  # (element, its index in the row) -> accumulator
    combine: Any  # (accumulator, accumulator) -> accumulator
    finish: Any  # (accumulator) -> the result, as `storage_type` stores it
    words: int  # how many 32-bit words an accumulator takes


def storage_type(dtype: np.dtype) -> np.dtype:
    """The type in which kernels load and store a value. They move float16 and bool as integers."""
    return np.dtype({"e": np.uint16, "?": np.uint8}.get(dtype.char, dtype))


@functools.cache
def result_type(op: str, dtype: np.dtype) -> np.dtype:
    """The type of NumPy's result for this operator and element type."""
    return np.dtype(NUMPY_REDUCTIONS[op](np.zeros(1, dtype)).dtype)


def accumulator_type(op: str, dtype: np.dtype) -> np.dtype:
    """The type in which values are combined. Like a register, it has at least 32 bits."""
    if op in ("any", "all"):
        return np.dtype(np.int32)
    exact = result_type(op, dtype) if op in ("sum", "prod") else dtype
    return np.dtype(f"{exact.kind.replace('b', 'i')}{max(exact.itemsize, 4)}")


def identity_of(op: str, accumulator: np.dtype) -> Any:
    """The value that changes nothing when it is combined with another."""
    if op.endswith(("min", "max")):
        low = -np.inf
        high = np.inf
        if accumulator.kind != "f":
            low = np.iinfo(accumulator).min
            high = np.iinfo(accumulator).max
        return accumulator.type(high if op.endswith("min") else low)
    return np.array({"prod": 1, "all": 1, "and": -1}.get(op, 0)).astype(accumulator)[()]


@functools.cache
def reduction_for(op: str, dtype: np.dtype) -> Reduction:
    """The reduction by `op`, one of COMBINERS, of elements of type `dtype`."""
    accumulator = accumulator_type(op, dtype)
    result = result_type(op, dtype)
    widen = from_dtype(accumulator)
    neutral = identity_of(op, accumulator)
    device = cuda.jit(device=True)
    if dtype == np.float16:
        decode = device(lambda bits: half_to_float(bits))
    else:
        decode = device(lambda x: x)
    if op in ("any", "all") or dtype == np.bool_:
        number = device(lambda x: widen(int32(decode(x) != 0)))
    else:
        number = device(lambda x: widen(decode(x)))

    words = accumulator.itemsize // 4
    if op.startswith("arg"):
        words += 2  # for the index
        identity = device(lambda: (widen(neutral), int64(_NO_INDEX)))
        lift = device(lambda x, index: (number(x), int64(index)))
        finish = device(lambda pair: pair[1])
    else:
        identity = device(lambda: widen(neutral))
        lift = device(lambda x, index: number(x))
        if result == np.float16:
            finish = device(lambda total: float_to_half(total))
        elif result == np.bool_:
            finish = device(lambda total: total & 1)
        else:
            finish = device(lambda total: total)
    element = from_dtype(storage_type(dtype))
    return Reduction(element, dtype.itemsize, result, identity, lift, COMBINERS[op], finish, words)
