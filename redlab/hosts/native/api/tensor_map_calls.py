"""The calls that make tensor maps. Without a context they work too, as they only fill 128 bytes."""

import dataclasses

import numpy as np

from redlab.hosts.native.api import allocation
from redlab.hosts.native.call_table import UInt, serves
from redlab.hosts.native.cuda_context import Context
from redlab.hosts.native.status_codes import Status, require
from redlab.model.tensor_maps import (
    ELEMENT_CODES,
    ELEMENTS,
    MAP_ALIGN,
    MAP_BYTES,
    MAX_RANK,
    SWIZZLE_SPANS,
    TensorLayout,
)
from redlab.runtime import sessions

# Where CUtensorMapDataType differs from the numbers of `tensormap.replace`
_RENUMBERED = {8: ELEMENTS.index("f64"), 9: ELEMENTS.index("bf16"), 10: ELEMENTS.index("ftz.f32")}
_WIDEST_SWIZZLE = len(SWIZZLE_SPANS) - 1  # the three after it differ in their atomicity
_L2_PROMOTIONS = 4


def _require_target(target: int) -> None:
    require(
        target and target % MAP_ALIGN == 0, f"a tensor map must lie at a multiple of {MAP_ALIGN}"
    )


def _encode(layout: TensorLayout, address: int, promotion: int, fill: int) -> bytes:
    """A map's bytes. The layout has its type and its swizzle as the driver numbers them."""
    gpu = sessions.current_gpu()
    require(gpu.has_tensor_maps, f"the {gpu.name} has no tensor maps", Status.NOT_SUPPORTED)
    atomicity = max(layout.swizzle - _WIDEST_SWIZZLE, 0)
    are_known = layout.element < ELEMENT_CODES and atomicity <= 3 and promotion < _L2_PROMOTIONS
    require(are_known and fill <= 1, "its type, swizzle, L2 promotion or fill does not exist")
    layout = dataclasses.replace(
        layout,
        element=_RENUMBERED.get(layout.element, layout.element),
        swizzle=layout.swizzle - atomicity,
        atomicity=atomicity,
        fills_with_nan=bool(fill),
    )
    refusal = layout.refusal(address)
    require(not refusal, refusal)
    return layout.encode(address)


def _require_rank(rank: int) -> None:
    require(1 <= rank <= MAX_RANK, f"it has {rank} dimensions, and must have from 1 to {MAX_RANK}")


@serves("cuTensorMapEncodeTiled mgpuTensorMapEncodeTiled")
def encode_tiled(
    context: Context,
    target: int,
    element: UInt,
    rank: UInt,
    address: int,
    sizes: int,
    strides: int,
    box: int,
    steps: int,
    interleave: UInt,
    swizzle: UInt,
    promotion: UInt,
    fill: UInt,
) -> None:
    process = context.process
    _require_target(target)
    _require_rank(rank)
    require(sizes and box and steps and (strides or rank == 1), "one of its arrays is null")
    layout = TensorLayout(
        element,
        process.words(sizes, rank),
        process.words(strides, rank - 1) if rank > 1 else (),
        process.get(f"{rank}I", box),
        process.get(f"{rank}I", steps),
        swizzle,
        interleave=interleave,
    )
    process.write(target, _encode(layout, address, promotion, fill))


@serves("cuTensorMapReplaceAddress")
def replace_address(context: Context, target: int, address: int) -> None:
    _require_target(target)
    layout, _ = TensorLayout.decode(context.process.read(target, MAP_BYTES))
    refusal = layout.refusal(address)
    require(not refusal, refusal)
    context.process.put("Q", target, address)


@serves("mgpuTensorMapEncodeTiledMemref", is_work=True)
def encode_memref(
    context: Context,
    rank: int,
    descriptor: int,
    element: UInt,
    interleave: UInt,
    swizzle: UInt,
    promotion: UInt,
    fill: UInt,
    box: int,
) -> int:
    """Returns a map in device memory. Like MLIR's own runtime, it leaves out the memref's offset."""
    _require_rank(rank)
    _, address, _, *rest = context.process.words(descriptor, 3 + 2 * rank)
    sizes = tuple(reversed(rest[:rank]))
    extents = context.process.words(box, rank)[::-1]
    layout = TensorLayout(element, sizes, (), extents, (1,) * rank, swizzle, interleave=interleave)
    size = dataclasses.replace(layout, element=_RENUMBERED.get(element, element)).element_bytes
    strides = tuple(size * stride for stride in reversed(rest[rank:-1]))
    content = _encode(dataclasses.replace(layout, strides=strides), address, promotion, fill)
    on_device = allocation.new_on_device(context, MAP_BYTES)
    view = context.memory.near(on_device)
    assert view is not None
    view.allocation.data[:] = np.frombuffer(content, np.uint8)
    view.allocation.defined = None
    return on_device
