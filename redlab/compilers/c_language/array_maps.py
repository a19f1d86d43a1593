"""Describe a NumPy array or a tensor as a tensor map."""

from collections.abc import Sequence
from typing import Any

from redlab.compilers.c_language.c_values import named_array
from redlab.errors import RedlabError
from redlab.model.launch import whole_number
from redlab.model.tensor_maps import ELEMENTS, SWIZZLE_SPANS, TensorLayout, TensorMap

# The driver has no narrow signed or 8-bit float types. Any other goes by its size alone.
_TYPED = {"int32": "s32", "int64": "s64", "float16": "f16", "bfloat16": "bf16"}
_TYPED |= {"float32": "f32", "float64": "f64"}
_FILLS = ("zero", "nan")


def tensor_map(
    array: Any,
    box: int | Sequence[int],
    *,
    swizzle: int | None = None,
    fill: str = "zero",
    steps: int | Sequence[int] | None = None,
    tf32: bool = False,
) -> TensorMap:
    """Make the tensor map that `cuTensorMapEncodeTiled` would, to pass to a kernel.

    It serves for a `CUtensorMap` and for a pointer to one. Sizes come in the order of the array's
    axes, which is the reverse of the driver's order and of the kernel's coordinates.

    Args:
        array: A NumPy array or a CPU tensor, whose last axis is contiguous.
        box: The elements that one copy moves along each axis.
        swizzle: The span of the swizzle in shared memory: 32, 64 or 128 bytes.
        fill: What a load gives outside the array: "zero" or "nan".
        steps: Along each axis, the distance between the elements that are moved. The default is 1.
        tf32: Whether a load rounds float32 to tf32.

    Raises:
        LaunchError: The driver would refuse the map.
    """
    _, data = named_array("of tensor_map", array)
    if data.ndim and data.shape[-1] > 1 and data.strides[-1] != data.itemsize:
        raise RedlabError(
            "a tensor map needs an array whose last axis is contiguous; for one in Fortran order,"
            " pass its transpose"
        )
    element = _TYPED.get(data.dtype.name, f"u{8 * data.itemsize}")
    if element not in ELEMENTS or (tf32 and element != "f32"):
        raise RedlabError(f"a tensor map cannot hold {data.dtype}{' as tf32' if tf32 else ''}")
    if (swizzle or 0) not in SWIZZLE_SPANS:
        raise RedlabError(f"swizzle must be None, 32, 64 or 128, not {swizzle!r:.60}")
    if str(fill).strip().lower() not in _FILLS:
        raise RedlabError(f'fill must be "zero" or "nan", not {fill!r:.60}')
    # NumPy gives an axis of one element any stride.
    strides = [
        0 if size == 1 else step for size, step in zip(data.shape, data.strides, strict=True)
    ]
    layout = TensorLayout(
        ELEMENTS.index("tf32" if tf32 else element),
        data.shape[::-1],
        tuple(strides[-2::-1]),
        _fastest_first(box, "box", data.ndim),
        _fastest_first([1] * data.ndim if steps is None else steps, "steps", data.ndim),
        SWIZZLE_SPANS.index(swizzle or 0),
        fill.strip().lower() == "nan",
    )
    return TensorMap(data, layout)


def _fastest_first(given: int | Sequence[int], name: str, rank: int) -> tuple[int, ...]:
    sizes = given if isinstance(given, tuple | list) else [given]
    if len(sizes) != rank:
        raise RedlabError(f"{name} must have a size for each of the array's {rank} axes")
    return tuple(whole_number(size, name, 0, 2**32 - 1) for size in reversed(sizes))
