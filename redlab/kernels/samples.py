"""Inputs that show when a reduction loses or repeats an element.

Random values do not show it. Rounding hides a few elements of a float sum, and a long random row
almost always has the same minimum, `any` or bitwise `or` without its last element.
"""

import math
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple
from numpy.typing import DTypeLike

_HIGHEST = 99  # fits every type

# Of bool values, these operators ask whether there is a False.
_LIKE_ALL = ("all", "and", "min", "argmin", "prod")


def telling_inputs(
    shape: tuple[int, ...], dtype: DTypeLike, op: str, axis: Any = None
) -> list[np.ndarray]:
    """Non-empty inputs that show a lost element, and whose reductions are exact in any order.

    For sum, prod and xor, every element changes its result. That has one limit: a float sum of
    more elements than the type can count (2^24 for float32) has zeros, away from its two ends.
    For the other operators one element of each row decides. From row to row its place moves from
    the end to the start, and a second array has it the other way round.
    """
    dtype = np.dtype(dtype)
    rank = len(shape)
    reduced = sorted(range(rank) if axis is None else normalize_axis_tuple(axis, rank))
    order = [index for index in range(rank) if index not in reduced] + reduced
    length = math.prod(shape[index] for index in reduced)
    matrices = _matrices(math.prod(shape) // length, length, dtype, op)
    ordered_shape = [shape[index] for index in order]
    return [
        np.ascontiguousarray(matrix.reshape(ordered_shape).transpose(np.argsort(order)))
        for matrix in matrices
    ]


def _matrices(rows: int, length: int, dtype: np.dtype, op: str) -> list[np.ndarray]:
    def numbers(lowest: int, highest: int) -> np.ndarray:
        rng = np.random.default_rng(0)
        return rng.integers(lowest, highest, (rows, length), np.uint8, endpoint=True).astype(dtype)

    if op == "sum" and dtype.kind == "f":
        most = 2 ** (np.finfo(dtype).nmant + 1) - 1  # one more is still exact, and so shows
        matrix = numbers(1, min(max(most // length, 1), _HIGHEST))
        if length > most:
            margin = most // 4
            zeros = np.linspace(margin, length - margin, length - most, endpoint=False)
            matrix[:, zeros.astype(np.int64)] = 0
        return [matrix]
    if op in ("sum", "xor"):
        return [numbers(1, _HIGHEST)]
    if op == "prod" and dtype.kind == "f":
        return [-numbers(1, 1)]
    if op == "prod" and dtype.kind != "b":
        return [numbers(3, _HIGHEST) | 1]  # odd, so that the product never wraps to 0

    if dtype.kind == "b":
        op = "all" if op in _LIKE_ALL else "any"
    if op in ("and", "or"):
        bits = 8 * dtype.itemsize
        if length <= bits:  # each element can have a bit of its own
            own_bits = numbers(1, 1) << np.arange(length).astype(dtype)
            return [own_bits if op == "or" else ~own_bits]
        matrix = numbers(0, 0) if op == "or" else ~numbers(0, 0)
        decisive = _HIGHEST
    elif op == "any":
        matrix = numbers(0, 0)
        decisive = 1
    else:
        matrix = numbers(2, _HIGHEST - 1)
        decisive = {"all": 0, "min": 1, "argmin": 1}.get(op, _HIGHEST)
    places = np.linspace(length - 1, 0, rows).round().astype(np.int64)
    matrix[np.arange(rows), places] = decisive
    return [matrix, matrix[:, ::-1]]
