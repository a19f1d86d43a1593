"""Operands whose reduction is the same in any order: none rounds, and none overflows.

C and Fortran leave signed overflow undefined, so a wrapped sum would be the generator's fault.
"""

import numpy as np

_UFUNCS = {
    "sum": np.add,
    "prod": np.multiply,
    "min": np.minimum,
    "max": np.maximum,
    "and": np.bitwise_and,
    "or": np.bitwise_or,
    "xor": np.bitwise_xor,
    "all": np.logical_and,
    "any": np.logical_or,
}


def operands(rows: int, length: int, op: str, dtype: str) -> np.ndarray:
    """A row of operands for each reduction. Rows differ, so that mixing them up shows."""
    rng = np.random.default_rng(0)
    element = np.dtype(dtype)
    shape = (rows, length)
    # Each row is a shuffle of 0 to length - 1, so `ranks < n` picks n of its items at random.
    ranks = rng.permuted(np.broadcast_to(np.arange(length), shape), axis=1)
    row = np.arange(rows)[:, None]
    if element.kind == "c":
        if op == "prod":
            return rng.choice([1j, -1, -1j], shape).astype(element)
        real, imaginary = np.split(operands(2 * rows, length, op, "float32"), 2)
        return (real + 1j * imaginary).astype(element)
    if op in ("all", "any"):
        is_decisive = (ranks == 0) & (row % 2 == 0)
        return (is_decisive if op == "any" else ~is_decisive).astype(element)
    if op == "sum":
        # Half of the range is left for an initial value.
        most = 2 ** np.finfo(element).nmant if element.kind == "f" else np.iinfo(element).max // 2
        values = rng.integers(1, np.clip(most // length, 1, 9), shape, endpoint=True)
        return (values * (ranks < most - row)).astype(element)
    if op == "prod":
        return np.where(ranks <= row % 3, 2, -1).astype(element)
    if op in ("min", "max"):
        # All lie on one side of zero, so that zero in place of the identity shows.
        values = np.where(ranks == 0, 10 + row % 30, rng.integers(40, 100, shape))
        return (values if op == "min" else -values).astype(element)
    if element.kind == "b":
        return (ranks > 0) | (length % 2 == 1)  # an odd number of them are true
    bits = 8 * element.itemsize
    # Each of the first items has a bit of its own. The sign bit and one other stay unused.
    bit_numbers = (ranks + row) % (bits - 1)
    own_bit = np.where(ranks < bits - 2, 1 << bit_numbers, 0)
    return {"or": own_bit, "and": ~own_bit, "xor": rng.integers(1, 128, shape)}[op].astype(element)


def reduce_rows(x: np.ndarray, op: str) -> np.ndarray:
    return _UFUNCS[op].reduce(x, axis=1).astype(x.dtype)
