"""Tell padding from data, in the arrays and variables that undefined bytes come from or go to."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from redlab.findings.context import SourceContext
from redlab.model.arrays import Array, is_untyped, padding_of
from redlab.model.declared_types import target_of
from redlab.ptx.syntax import PtxFunction, Variable


class Element(NamedTuple):
    """The fields of a `Region` that say what it holds."""

    holds_anything: bool
    size: int = 0  # 0 if its type is unknown
    padding: NDArray[np.uint8] | None = None


def element_types_of(context: SourceContext, entry: PtxFunction) -> dict[str, np.dtype]:
    """What C++ source declares each variable and pointer to hold. This may take a compilation."""
    types = dict(context.types.variables)
    for position, parameter in enumerate(entry.parameters):
        target = target_of(context.types.parameters.get(position))
        if target and target.dtype is not None:
            named = context.arrays.get(parameter.name)
            types[named.name if named else f"arg{position}"] = target.dtype
    return types


def element_of(
    variable: Variable | None, array: Array | None, declared: np.dtype | None
) -> Element:
    """What an array or a variable holds. `declared` is its type in the source, if that is known."""
    if declared is not None and declared.base.type is np.void and declared.itemsize:  # a struct
        if array is None or (array.flags.forc and array.dtype.fields is None):
            return Element(False, declared.base.itemsize, _spare_bytes(declared.base))
    if array is None:
        if declared is not None:
            return Element(is_untyped(declared.base), declared.base.itemsize)
        is_bytes = variable is None or variable.type == "b8"
        return Element(True) if is_bytes else Element(False, 1)
    dtype = array.dtype
    if dtype.fields is None:
        return Element(is_untyped(dtype), 0 if dtype.type is np.void else dtype.itemsize)
    if any(stride % max(array.itemsize, 1) for stride in array.strides):
        return Element(True)
    return Element(False, array.itemsize, padding_of(dtype))


def _spare_bytes(declared: np.dtype) -> NDArray[np.uint8]:
    """A flag for each byte of a struct that may stay unwritten: its padding, and its unions."""
    if declared.subdtype is not None:
        return np.tile(_spare_bytes(declared.base), math.prod(declared.shape))
    spare = np.full(declared.itemsize, declared.type is np.void, np.uint8)
    for inner, offset, *_ in (declared.fields or {}).values():
        spare[offset : offset + inner.itemsize] &= _spare_bytes(inner)
    return spare
