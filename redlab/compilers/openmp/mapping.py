"""Give a region as much of an array as its `map` clause does, in the clause's direction."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from redlab.compilers.openmp.clauses import Map, evaluate
from redlab.compilers.openmp.variables import MappedVariable, Passing
from redlab.model.arrays import Array
from redlab.model.empty_arrays import as_unwritten, undefined_bytes
from redlab.model.launch_arguments import NamedArray, StructArgument, shifted


def in_direction(array: Array, clause: Map) -> Array:
    """The device's copy of a contiguous array, which is the array itself if it is mapped both ways."""
    if clause.direction == "from":
        return as_unwritten(array)
    # A copy of an empty array would lose its record of what was never written.
    if clause.direction == "to" and undefined_bytes(array) is None:
        return array.copy(order="K")
    return array


def section_of(
    variable: MappedVariable, array: Array, clause: Map, values: Mapping[str, Any], is_fortran: bool
) -> NamedArray | StructArgument:
    """A pointer to the array's start, through which only the mapped section can be reached."""
    span = _span(variable, array, clause, values, is_fortran)
    if span is None:
        return variable.name, in_direction(array, clause)
    start, end = span
    section = in_direction(array.reshape(-1, order="A")[start:end], clause)
    text = ":".join(clause.bounds or ())
    name = f"{variable.name}({text})" if is_fortran else f"{variable.name}[{text}]"
    return shifted((name, section), -start * array.itemsize)


def _span(
    variable: MappedVariable, array: Array, clause: Map, values: Mapping[str, Any], is_fortran: bool
) -> tuple[int, int] | None:
    """The start and end of the mapped section, in the array's elements.

    It is None if the section is not known, or leaves nothing out.
    """
    if not (clause.bounds and variable.shape and variable.dtype is not None):
        return None
    row = variable.shape[1:]
    if variable.passing is not Passing.ADDRESS or None in row or not variable.has_default_bounds:
        return None
    row_bytes = variable.dtype.itemsize * math.prod(filter(None, row))
    unit, rest = divmod(row_bytes, array.itemsize)
    first = evaluate(clause.bounds[0] or ("1" if is_fortran else "0"), values)
    second = evaluate(clause.bounds[1], values)
    if first is None or second is None or rest:
        return None
    # Fortran gives the first and the last index, and C the first and the length.
    start = unit * (first - 1 if is_fortran else first)
    end = unit * (second if is_fortran else first + second)
    # A section of no elements is the idiom for memory that is on the device already.
    is_narrower = 0 <= start < min(end, array.size) and (start > 0 or end < array.size)
    return (start, end) if is_narrower else None


def is_aliased(name: str, array: Array, values: Mapping[str, Any]) -> bool:
    """Whether another variable shares an array's memory, and so may map it with another clause."""
    others = [value for key, value in values.items() if key != name]
    while others:
        other = others.pop()
        if isinstance(other, list | tuple):
            others += other
        elif isinstance(other, np.ndarray) and np.may_share_memory(array, other):
            return True
    return False
