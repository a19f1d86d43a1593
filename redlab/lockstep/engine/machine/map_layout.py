"""A tensor map's 128 bytes. On a GPU they are opaque, so this layout is our own.

model/tensor_maps.py writes the same one for the host, and has the same rules in words.
"""

from __future__ import annotations

from typing import Annotated

from redlab.lockstep.engine.dialect.jit import compiled, inlined
from redlab.lockstep.engine.dialect.primitives import is_aligned
from redlab.lockstep.engine.dialect.structs import U8, U32, Inline, Ptr, Struct

MAP_BYTES = 128
MAP_ALIGN = 64
MAX_RANK = 5

# The types of element, as `tensormap.replace` numbers them. Three more are narrower than a byte.
ELEMENTS = (
    "u8", "u16", "u32", "s32", "u64", "s64", "f16", "f32", "ftz.f32", "f64", "bf16", "tf32", "ftz.tf32",
)  # fmt: skip
_ELEMENT_BYTES = (1, 2, 4, 4, 8, 8, 2, 4, 4, 8, 2, 4, 4)
_ELEMENT_COUNT = len(ELEMENTS)
_FIRST_FLOAT = ELEMENTS.index("f16")
_FIRST_TF32 = ELEMENTS.index("tf32")
_WIDEST_SWIZZLE = 3
_UNIT_BYTES = 16


class StoredMap(Struct):
    """Dimensions come fastest first. Triton starts from zeros, and sets only the other fields."""

    address: int
    last_dimension: U8  # one less than the rank
    element: U8
    unused: U8  # Triton and CUTLASS clear a bit here, to work round a fault of some drivers
    interleave: U8
    swizzle: U8  # 0 for none; else the span is 16 bytes times two to this power
    atomicity: U8
    fills_with_nan: U8
    strides: Annotated[Ptr[int], Inline(MAX_RANK)]  # in bytes, from the second dimension on
    steps: Annotated[Ptr[U8], Inline(8)]  # from one element of a box to the next
    last_replaced: U32  # the place of the latest field that a kernel has set, plus 1; else 0
    box: Annotated[Ptr[U32], Inline(MAX_RANK)]
    sizes: Annotated[Ptr[int], Inline(MAX_RANK)]


@inlined
def element_bytes(tensor: StoredMap) -> int:
    return _ELEMENT_BYTES[tensor.element]


@inlined
def swizzle_span(tensor: StoredMap) -> int:
    return _UNIT_BYTES << tensor.swizzle


@inlined
def holds_tf32(tensor: StoredMap) -> bool:
    return tensor.element >= _FIRST_TF32


@compiled
def has_known_codes(tensor: StoredMap) -> bool:
    """Whether each field has a value that some GPU knows. Stray bytes seldom do."""
    has_layout = (
        tensor.interleave <= 2 and tensor.atomicity <= 3 and tensor.last_dimension < MAX_RANK
    )
    return (
        has_layout and tensor.element < _ELEMENT_COUNT + 3 and tensor.swizzle <= _WIDEST_SWIZZLE + 1
    )


@compiled
def is_supported(tensor: StoredMap) -> bool:
    is_plain = tensor.interleave == 0 and tensor.atomicity == 0
    return is_plain and tensor.element < _ELEMENT_COUNT and tensor.swizzle <= _WIDEST_SWIZZLE


@compiled
def is_well_formed(tensor: StoredMap) -> bool:
    """Whether the driver would encode a map that `has_known_codes` and `is_supported`."""
    if not is_aligned(tensor.address, _UNIT_BYTES):
        return False
    for axis in range(tensor.last_dimension + 1):
        if not (1 <= tensor.sizes[axis] <= 1 << 32 and 1 <= tensor.box[axis] <= 256):
            return False
        if not 1 <= tensor.steps[axis] <= 8:
            return False
    for axis in range(tensor.last_dimension):
        stride = tensor.strides[axis]
        if not (0 <= stride < 1 << 40 and is_aligned(stride, _UNIT_BYTES)):
            return False
    row_bytes = tensor.box[0] * element_bytes(tensor)
    if not is_aligned(row_bytes, _UNIT_BYTES) or (
        tensor.swizzle and row_bytes > swizzle_span(tensor)
    ):
        return False
    return tensor.fills_with_nan <= int(tensor.element >= _FIRST_FLOAT)
