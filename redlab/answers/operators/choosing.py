"""From a user's `op`, `dtype` and `axis` to what makes the inputs and judges the results."""

import numbers
from collections.abc import Iterable
from typing import Any

import numpy as np

from redlab.answers.operators.exponentials import LogSumExp, Softmax
from redlab.answers.operators.extremes import Extreme
from redlab.answers.operators.logic import Bitwise, Truth
from redlab.answers.operators.matrices import AlongAxis, MatrixShape, ReferenceAlongAxis
from redlab.answers.operators.moments import Mean, Variance
from redlab.answers.operators.operator import Examiner, Operator
from redlab.answers.operators.reference import Reference
from redlab.answers.operators.reference_calls import on_matrices, on_vectors
from redlab.answers.operators.scans import CumulativeSum
from redlab.answers.operators.sums import Product, Sum
from redlab.errors import RedlabError
from redlab.model.tensors import as_dtype, is_float
from redlab.model.typed_input import parse_name

# Those of `reduce`
REDUCTIONS = ("sum", "prod", "min", "max", "argmin", "argmax", "any", "all", "and", "or", "xor")
OPERATORS = (*REDUCTIONS, "mean", "var", "logsumexp", "softmax", "cumsum")
ELEMENTWISE = ("softmax", "cumsum")
DTYPES = (
    "bool",
    *(f"{kind}{bits}" for kind in ("int", "uint") for bits in (8, 16, 32, 64)),
    *("float16", "bfloat16", "float32", "float64"),
)

_CLASSES: dict[str, Any] = {
    "sum": Sum,
    "prod": Product,
    "mean": Mean,
    "var": Variance,
    "logsumexp": LogSumExp,
    "softmax": Softmax,
    "cumsum": CumulativeSum,
}
# These get the inputs of the named operators.
_NUMPY_FUNCTIONS = [
    (getattr(np, name), name) for name in (*REDUCTIONS[:8], "mean", "var", "cumsum")
]
_NUMPY_FUNCTIONS += [(np.amin, "min"), (np.amax, "max"), (sum, "sum"), (min, "min"), (max, "max")]


def parse_dtype(given: Any) -> np.dtype:
    if type(given).__module__ == "torch":
        given = as_dtype(given)
    if isinstance(given, str) and given.strip().lower() == "bf16":
        given = "bfloat16"
    return as_dtype(parse_name(given, "dtype", DTYPES))


def parse_axis(given: Any) -> int | None:
    """The axis of a matrix as 0 or 1, or None for a vector."""
    if given is None:
        return None
    if (
        isinstance(given, bool)
        or not isinstance(given, numbers.Integral)
        or not -2 <= int(given) <= 1
    ):
        raise RedlabError(f"axis must be 0, 1, -1 or -2, as x is a matrix; it is {given!r:.60}")
    return int(given) % 2


def named(op: Any) -> Any:
    """The operator's name, if it has one, or else the function."""
    op = next((name for function, name in _NUMPY_FUNCTIONS if function is op), op)
    return op if callable(op) else parse_name(op, "operator", OPERATORS)


def operator_for(op: Any, dtype: np.dtype) -> Operator:
    name = named(op)
    if callable(name):
        return Reference(dtype, on_vectors(name))
    if name in ("and", "or", "xor"):
        if is_float(dtype):
            raise RedlabError(f'bitwise {name} needs integers or bool, as in dtype="int32"')
        return Bitwise(dtype, name)
    if name in ("any", "all") or (name == "prod" and dtype.kind == "b"):
        return Truth(dtype, "any" if name == "any" else "all")
    if name in ("logsumexp", "softmax") and not is_float(dtype):
        raise RedlabError(f'{name} needs floats, as in dtype="float32"')
    return _CLASSES[name](dtype) if name in _CLASSES else Extreme(dtype, name)


def examiner_for(
    op: Any, dtype: np.dtype, axis: int | None, shapes: Iterable[MatrixShape] = ()
) -> Examiner:
    """`shapes` are some that a reference function takes, in case it refuses others."""
    if axis is None:
        return operator_for(op, dtype)
    if callable(named(op)):
        return ReferenceAlongAxis(dtype, on_matrices(op, axis, shapes), axis)
    return AlongAxis(operator_for(op, dtype), axis)
