"""Count a variable's elements, and name their members, as its source declares them."""

import math
import re
from typing import NamedTuple

import numpy as np

from redlab.findings.context import SourceContext
from redlab.lockstep.execution.memory_map import Area
from redlab.ptx.names import readable_name
from redlab.ptx.syntax import Variable


class DeclaredArray(NamedTuple):
    name: str
    dtype: np.dtype  # of an element
    shape: tuple[int, ...]
    is_single: bool  # one struct, and no array of them


def declaration_of(context: SourceContext, area: Area, accessed: np.dtype) -> DeclaredArray:
    """How the source declares a variable. By default it is a row of the `accessed` type."""
    declared, shape = _declared(context, area.variable)
    name = _name(context, area)
    has_same_size = declared is not None and declared.itemsize == accessed.itemsize
    if declared is None or (has_same_size and declared.type is np.void and not declared.fields):
        declared = accessed
    if shape == () and declared.fields and declared.itemsize == area.size:
        return DeclaredArray(name, declared, (1,), True)
    if shape and all(shape):
        return DeclaredArray(name, declared, shape, False)
    # Dynamic shared memory is often carved into views of other types.
    if not (has_same_size or declared.fields):
        declared = accessed
        shape = ()
    rows = shape[1:] if all(shape[1:]) else ()
    length = area.size // (declared.itemsize * math.prod(rows))
    return DeclaredArray(name, declared, (length, *rows), False)


def _name(context: SourceContext, area: Area) -> str:
    variable = area.variable
    if variable and (known := context.arrays.get(variable.name)):
        return known.name
    if variable and variable.external and variable.name in context.types.variables:
        return readable_name(variable.name)  # C++ gives dynamic shared memory a name
    return "frame" if re.fullmatch(r"__local_depot\d+", area.name) else readable_name(area.name)


def _declared(
    context: SourceContext, variable: Variable | None
) -> tuple[np.dtype | None, tuple[int, ...]]:
    if variable is None:
        return None, ()
    if known := context.arrays.get(variable.name):
        return (np.dtype(known.dtype), known.shape) if known.dtype else (None, ())
    # Asking for C++ types may start a compilation, which a scalar or a stack frame does not need.
    if not variable.is_array or variable.space == "local":
        return None, ()
    declared = context.types.variables.get(variable.name)
    if declared is None or (declared.type is np.void and not (declared.shape or declared.fields)):
        return None, ()  # a union is whatever the access takes it for
    return declared.base, declared.shape


def member_at(dtype: np.dtype, offset: int) -> str:
    """What follows an element's name, as in ".items[3]" or " + 2 bytes"."""
    if dtype.subdtype is not None:
        number, rest = divmod(offset, dtype.base.itemsize)
        index = "".join(f"[{i}]" for i in np.unravel_index(number, dtype.shape))
        return index + member_at(dtype.base, rest)
    for name, (inner, start, *_) in (dtype.fields or {}).items():
        if start <= offset < start + inner.itemsize and name.isidentifier():
            is_whole = inner.itemsize == dtype.itemsize and inner.subdtype is None
            if name.startswith("__") and is_whole:
                return member_at(inner, offset)  # a library's wrapping, as in cuda::barrier
            return f".{name}{member_at(inner, offset - start)}"
    return f" + {offset} bytes" if offset else ""
