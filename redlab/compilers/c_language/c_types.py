"""Read a C++ type from its spelling, in a demangled name or in a kernel's declaration.

This knows the types of the language and of CUDA. The user's own types are known only from a debug
build.
"""

import re

import numpy as np

from redlab.model.declared_types import Pointee, pointer_type, signless_type
from redlab.model.tensors import as_dtype

_QUALIFIERS = re.compile(r"\b(const|volatile|restrict|__restrict(__)?|__grid_constant__)\b")
_SPELLING = re.compile(r"([^*&]*?)\s*([*&\s]*)(?:\(\s*\*\s*\)\s*((?:\[\d+\]\s*)+))?")

_SCALARS = {
    "void": "V0",
    "bool": "?",
    "byte": "u1",
    "signed char": "i1",
    "unsigned char": "u1",
    "short": "i2",
    "unsigned short": "u2",
    "int": "i4",
    "unsigned": "u4",
    "uint": "u4",
    "long": "i8",
    "long long": "i8",
    "ptrdiff_t": "i8",
    "unsigned long": "u8",
    "unsigned long long": "u8",
    "size_t": "u8",
    "float": "f4",
    "double": "f8",
    **{f"{sign}int{bits}_t": f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)},
    **dict.fromkeys(("half", "__half", "_Float16"), "float16"),
    **dict.fromkeys(("nv_bfloat16", "__nv_bfloat16"), "bfloat16"),
    "__nv_fp8_e4m3": "float8_e4m3fn",
    "__nv_fp8_e5m2": "float8_e5m2",
    # These come with large headers, which are slow to compile a second time.
    **dict.fromkeys(("c10::Half", "cutlass::half_t"), "float16"),
    **dict.fromkeys(("c10::BFloat16", "cutlass::bfloat16_t"), "bfloat16"),
}
# By the stem of a vector type's name, as the `uchar` of `uchar4`
_COMPONENTS = {
    "char": "i1",
    "uchar": "u1",
    "short": "i2",
    "ushort": "u2",
    "int": "i4",
    "uint": "u4",
    **dict.fromkeys(("long", "longlong"), "i8"),
    **dict.fromkeys(("ulong", "ulonglong"), "u8"),
    "float": "f4",
    "double": "f8",
    **dict.fromkeys(("half", "__half"), "float16"),
    **dict.fromkeys(("nv_bfloat16", "__nv_bfloat16"), "bfloat16"),
}


def parse_type(spelling: str) -> np.dtype | None:
    """The type with this spelling, or None if it is unknown.

    A pointer to an unknown type is still a pointer, with an unknown target.
    """
    match = _SPELLING.fullmatch(_QUALIFIERS.sub("", spelling).strip())
    if not match:
        return None
    name, marks, extents = match.groups()
    dtype = _named_type(" ".join(name.split()))
    for _ in re.findall(r"[*&]", marks):
        dtype = pointer_type(Pointee(dtype))
    # A pointer to rows takes the same arrays as a pointer to their elements.
    return pointer_type(Pointee(dtype)) if extents else dtype


def _named_type(name: str) -> np.dtype | None:
    name = re.sub(r"^(cuda::)?std::", "", name)
    name = re.sub(r"(?<=unsigned) int$|(?<=short) int$|(?<=long) int$", "", name)
    if name == "char":
        return signless_type(1)
    if name in _SCALARS:
        return as_dtype(_SCALARS[name])
    stem = name[:-1]
    count = name[-1:]
    if stem in _COMPONENTS and count in "1234":
        component = as_dtype(_COMPONENTS[stem])
        return np.dtype([(axis, component) for axis in "xyzw"[: int(count)]])
    return None
