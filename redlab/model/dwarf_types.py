"""Build NumPy's types for the types that DWARF describes.

Two readers share this: one of the DWARF sections in PTX, and one of LLVM's debug metadata.
"""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

# DWARF's tags, without their prefix DW_TAG_
ALIAS_TAGS = ("typedef", "const_type", "volatile_type", "restrict_type", "atomic_type")
POINTER_TAGS = ("pointer_type", "reference_type", "rvalue_reference_type")
STRUCT_TAGS = ("structure_type", "class_type")
MEMBER_TAGS = ("member", "inheritance")

INTEGER_SIZES = (1, 2, 4, 8)  # in bytes


class StructMember(NamedTuple):
    name: str | None  # None for a base class, or for an anonymous struct or union
    dtype: np.dtype
    offset: int


def opaque_type(size: int) -> np.dtype:
    """Plain bytes, which stand for a type that NumPy cannot describe, such as a union."""
    return np.dtype(f"V{size}")


def array_type(element: np.dtype, shape: tuple[int, ...]) -> np.dtype:
    """An array's type. If the element is an array too, its axes follow those of `shape`."""
    if not element.itemsize:
        return element
    return np.dtype((element.base, shape + element.shape))


def struct_type(members: Iterable[StructMember], size: int) -> np.dtype:
    """A struct's type. The members of a base class or an anonymous struct become its own fields."""
    fields: dict[str, tuple[np.dtype, int]] = {}
    for name, dtype, offset in members:
        if name:
            fields[name] = dtype, offset
        elif dtype.fields is None:
            fields[f"(union at {offset})"] = dtype, offset
        else:
            for inner_name, (inner_dtype, inner_offset, *_) in dtype.fields.items():
                fields[inner_name] = inner_dtype, offset + inner_offset
    layout: Any = {
        "names": list(fields),
        "formats": [dtype for dtype, _ in fields.values()],
        "offsets": [offset for _, offset in fields.values()],
        "itemsize": size,
    }
    return np.dtype(layout)
