"""Copies and memsets, each in a blocking form and in one that takes a stream."""

import inspect
from collections.abc import Callable
from typing import Any

from redlab.hosts.native import queues
from redlab.hosts.native.call_table import Int, UInt, serves
from redlab.hosts.native.cuda_context import Context
from redlab.hosts.native.status_codes import Lack, Status, require
from redlab.hosts.native.stream_work import CopyWork, End, FillWork, Side
from redlab.runtime.boxes import BoxExtent, Waiting

Builder = Callable[..., CopyWork | FillWork]

# The sides of the target and of the source, by cudaMemcpyKind
_KINDS = (
    (Side.HOST, Side.HOST),
    (Side.DEVICE, Side.HOST),
    (Side.HOST, Side.DEVICE),
    (Side.DEVICE, Side.DEVICE),
    (Side.EITHER, Side.EITHER),
)
_EITHER_WAY = 4
_DRIVER_SIDES = {1: Side.HOST, 2: Side.DEVICE, 4: Side.EITHER}  # by CUmemorytype
_NO_ARRAYS = Lack("the checker lacks CUDA arrays, and the textures and surfaces over them")


def in_both_forms(names: str) -> Callable[[Builder], Builder]:
    """Serve what a function builds under these names, and with a stream under each name plus `Async`."""

    def register(build: Builder) -> Builder:
        def blocking(context: Context, *arguments: int) -> None:
            queues.submit(context, context.queue(0), build(context, *arguments), Waiting.BLOCKING)

        def in_stream(context: Context, *arguments: int) -> None:
            queues.submit(context, context.queue(arguments[-1]), build(context, *arguments[:-1]))

        signature = inspect.signature(build)
        stream = inspect.Parameter(
            "stream", inspect.Parameter.POSITIONAL_OR_KEYWORD, annotation=int
        )
        with_stream = signature.replace(parameters=[*signature.parameters.values(), stream])
        blocking.__signature__ = signature  # type: ignore[attr-defined]
        in_stream.__signature__ = with_stream  # type: ignore[attr-defined]
        serves(names, is_work=True)(blocking)
        serves(" ".join(f"{name}Async" for name in names.split()), is_work=True)(in_stream)
        return build

    return register


def _sides(kind: int) -> tuple[Side, Side]:
    require(0 <= kind < len(_KINDS), f"{kind} is no direction", Status.INVALID_DIRECTION)
    return _KINDS[kind]


def _rows(target: End, source: End, extent: BoxExtent) -> CopyWork:
    for end in (target, source):
        _require_pitch(end, extent)
    return CopyWork(target, source, extent)


def _require_pitch(end: End, extent: BoxExtent) -> None:
    fits = extent.width <= end.pitch or extent.height * extent.depth <= 1
    require(
        fits,
        f"a row of {extent.width:,} bytes is wider than the pitch of {end.pitch:,}",
        Status.INVALID_PITCH,
    )
    require(
        extent.depth <= 1 or extent.height * end.pitch <= end.slice_pitch,
        "a slice has too few rows",
    )


@in_both_forms("cudaMemcpy")
def copy(context: Context, target: int, source: int, size: int, kind: Int) -> CopyWork:
    to, origin = _sides(kind)
    return CopyWork(End(target, to), End(source, origin), BoxExtent(size))


def _driver_copy(name: str, kind: int) -> None:
    def build(context: Context, target: int, source: int, size: int) -> CopyWork:
        return CopyWork(End(target, _KINDS[kind][0]), End(source, _KINDS[kind][1]), BoxExtent(size))

    in_both_forms(f"cuMemcpy{name}")(build)


for _kind, _name in enumerate(("HtoD", "DtoH", "DtoD", ""), start=1):
    _driver_copy(_name, _kind)


@in_both_forms("cudaMemcpyPeer cuMemcpyPeer")
def copy_between_peers(
    context: Context, target: int, _to: int, source: int, _from: int, size: int
) -> CopyWork:
    return CopyWork(End(target, Side.DEVICE), End(source, Side.DEVICE), BoxExtent(size))


@in_both_forms("cudaMemcpyToSymbol")
def copy_to_symbol(
    context: Context, symbol: int, source: int, size: int, offset: int, kind: Int
) -> CopyWork:
    require(_sides(kind)[0] is not Side.HOST, "a symbol is on the device", Status.INVALID_DIRECTION)
    return copy(context, context.registry.variable(symbol).address + offset, source, size, kind)  # type: ignore[return-value]


@in_both_forms("cudaMemcpyFromSymbol")
def copy_from_symbol(
    context: Context, target: int, symbol: int, size: int, offset: int, kind: Int
) -> CopyWork:
    require(_sides(kind)[1] is not Side.HOST, "a symbol is on the device", Status.INVALID_DIRECTION)
    return copy(context, target, context.registry.variable(symbol).address + offset, size, kind)  # type: ignore[return-value]


@in_both_forms("cudaMemcpy2D")
def copy_rows(
    context: Context,
    target: int,
    target_pitch: int,
    source: int,
    source_pitch: int,
    width: int,
    height: int,
    kind: Int,
) -> CopyWork:
    to, origin = _sides(kind)
    return _rows(
        End(target, to, target_pitch), End(source, origin, source_pitch), BoxExtent(width, height)
    )


def _end_at(address: int, side: Side, pitch: int, rows: int, x: int, y: int, z: int) -> End:
    return End(address + x + pitch * (y + rows * z), side, pitch, pitch * rows)


@in_both_forms("cudaMemcpy3D")
def copy_volume(context: Context, parameters: int) -> CopyWork:
    """`parameters` points to a cudaMemcpy3DParms."""
    *words, kind = context.process.get("19Qi", parameters)
    ends = []
    for side, first in zip(_sides(kind), (8, 0), strict=True):
        array, x, y, z, address, pitch, _, rows = words[first : first + 8]
        if array:
            raise _NO_ARRAYS
        ends.append(_end_at(address, side, pitch, rows, x, y, z))
    return _rows(ends[0], ends[1], BoxExtent(*words[16:]))


def _driver_end(kind: int, host: int, device: int, *place: Any) -> End:
    if (side := _DRIVER_SIDES.get(kind & 0xFFFFFFFF)) is None:
        raise _NO_ARRAYS
    return _end_at(host if side is Side.HOST else device, side, *place)


@in_both_forms("cuMemcpy2D cuMemcpy2DUnaligned")
def driver_copy_rows(context: Context, parameters: int) -> CopyWork:
    words = context.process.words(parameters, 16)
    ends = []
    for x, y, kind, host, device, _, pitch in (words[7:14], words[:7]):
        ends.append(_driver_end(kind, host, device, pitch, 0, x, y, 0))
    return _rows(ends[0], ends[1], BoxExtent(*words[14:]))


@in_both_forms("cuMemcpy3D")
def driver_copy_volume(context: Context, parameters: int) -> CopyWork:
    words = context.process.words(parameters, 25)
    ends = []
    for x, y, z, _, kind, host, device, _, _, pitch, rows in (words[11:22], words[:11]):
        ends.append(_driver_end(kind, host, device, pitch, rows, x, y, z))
    return _rows(ends[0], ends[1], BoxExtent(*words[22:]))


@serves("*MemcpyBatchAsync", is_work=True)
def copy_batch(
    context: Context,
    targets: int,
    sources: int,
    sizes: int,
    count: int,
    _a: int,
    _i: int,
    _n: int,
    stream: int,
) -> None:
    columns = (context.process.words(address, count) for address in (targets, sources, sizes))
    for target, source, size in zip(*columns, strict=True):
        queues.submit(
            context, context.queue(stream), copy(context, target, source, size, _EITHER_WAY)
        )


@serves("*MemcpyWithAttributesAsync", is_work=True)
def copy_with_hints(
    context: Context, target: int, source: int, size: int, _hints: int, stream: int
) -> None:
    queues.submit(context, context.queue(stream), copy(context, target, source, size, _EITHER_WAY))


def filling(
    address: int, value: int, size: int, count: int, pitch: int = 0, height: int = 1
) -> FillWork:
    """A memset of rows that each have `count` values of `size` bytes."""
    require(size in (1, 2, 4), f"a memset's elements cannot have {size} bytes")
    work = FillWork(
        End(address, Side.DEVICE, pitch),
        value.to_bytes(4, "little")[:size],
        BoxExtent(size * count, height),
    )
    _require_pitch(work.target, work.extent)
    return work


def _memsets(size: int, flat_names: str, row_names: str) -> None:
    def flat(context: Context, address: int, value: UInt, count: int) -> FillWork:
        return filling(address, value, size, count)

    def rows(
        context: Context, address: int, pitch: int, value: UInt, count: int, height: int
    ) -> FillWork:
        return filling(address, value, size, count, pitch, height)

    in_both_forms(flat_names)(flat)
    in_both_forms(row_names)(rows)


_memsets(1, "cudaMemset cuMemsetD8", "cudaMemset2D cuMemsetD2D8")
_memsets(2, "cuMemsetD16", "cuMemsetD2D16")
_memsets(4, "cuMemsetD32", "cuMemsetD2D32")


def _volume_fill(value: int, stack: tuple[int, ...]) -> FillWork:
    """The pitched pointer and the extent are structs, so they are passed on the stack."""
    address, pitch, _, rows, *extent = stack
    work = FillWork(
        End(address, Side.DEVICE, pitch, pitch * rows), bytes([value & 0xFF]), BoxExtent(*extent)
    )
    _require_pitch(work.target, work.extent)
    return work


@serves("cudaMemset3D", is_work=True)
def fill_volume(context: Context, value: UInt, *words: int) -> None:
    queues.submit(context, context.queue(0), _volume_fill(value, words[5:12]), Waiting.BLOCKING)


@serves("cudaMemset3DAsync", is_work=True)
def fill_volume_in_stream(context: Context, value: UInt, stream: int, *words: int) -> None:
    queues.submit(context, context.queue(stream), _volume_fill(value, words[4:11]))


@serves("cuStreamWriteValue32", is_work=True)
def write_value(context: Context, stream: int, address: int, value: UInt) -> None:
    queues.submit(context, context.queue(stream), filling(address, value, 4, 1))


@serves("cudaCreateChannelDesc", always=True)
def channel_description(
    context: Context, result: int, x: Int, y: Int, z: Int, w: Int, kind: Int
) -> int:
    """It only fills a struct, which it returns through a hidden pointer."""
    context.process.put("5i", result, x, y, z, w, kind)
    return result
