"""Translate the instructions that change tensor maps, and the copies through them.

See PTX ISA 9.7.9.25.5, 9.7.9.28 and 9.7.13.16.
"""

from redlab.ir import async_operations as ops
from redlab.ir.async_operations import CopyKind
from redlab.ir.layout import Space
from redlab.ir.matrix_operations import MatrixMeeting
from redlab.ir.operands import B32, LANE, SINK, ZERO, as_int64
from redlab.ir.operations import Arithmetic, Fence, Load, Order, Scope, Store, WarpBarrier
from redlab.lockstep.engine.codes import ALL_LANES
from redlab.lockstep.engine.dialect.structs import ctype
from redlab.lockstep.engine.machine.asynchronous.copy_ends import BULK_UNIT
from redlab.lockstep.engine.machine.map_layout import (
    ELEMENTS,
    MAP_ALIGN,
    MAP_BYTES,
    MAX_RANK,
    StoredMap,
)
from redlab.lockstep.lower.async_instructions import (
    ON_MBARRIER,
    REDUCTIONS,
    SPACE_WORDS,
    emit_tracking,
    place_in,
)
from redlab.lockstep.lower.emitter import Emitter, Translators, Value
from redlab.lockstep.lower.lookup import TYPES, arithmetic
from redlab.lockstep.lower.matrix_instructions import emit_for_warp, take_sync
from redlab.lockstep.lower.memory_instructions import Addressing, addressing, drop_cache_hints
from redlab.lockstep.lower.unsupported import UnsupportedError
from redlab.ptx.syntax import Group, Offset, Operand

TRANSLATORS = Translators()
_BOX_ALIGN = 128
_DIMENSIONS = [f"{count}d" for count in range(1, MAX_RANK + 1)]

# For each field of `tensormap.replace`: ours, its type, and whether it has one for each dimension
_FIELDS = {
    "global_address": ("address", "b64", False),
    "rank": ("last_dimension", "b8", False),
    "box_dim": ("box", "b32", True),
    "global_dim": ("sizes", "b64", True),
    "global_stride": ("strides", "b64", True),
    "element_stride": ("steps", "b8", True),
    "elemtype": ("element", "b8", False),
    "interleave_layout": ("interleave", "b8", False),
    "swizzle_mode": ("swizzle", "b8", False),
    "swizzle_atomicity": ("atomicity", "b8", False),
    "fill_mode": ("fills_with_nan", "b8", False),
}

# The types of element that each reduction takes
_WORDS = ("u32", "s32", "u64", "s64")
_REDUCIBLE = {
    "add": tuple(kind for kind in ELEMENTS if kind not in ("u8", "u16", "s64")),
    **dict.fromkeys(("min", "max"), (*_WORDS, "f16", "bf16")),
    **dict.fromkeys(("inc", "dec"), ("u32",)),
    **dict.fromkeys(("and", "or", "xor"), _WORDS),
}


def _combiner(reduction: str, element: str) -> Arithmetic | None:
    if element not in _REDUCIBLE[reduction]:
        return None
    if reduction in ("and", "or", "xor"):
        return arithmetic(f"{reduction}.b{element[1:]}")
    return arithmetic(f"{reduction}.{element.replace('tf32', 'f32')}")


def _map_and_coordinates(
    e: Emitter, operand: Operand, count: int
) -> tuple[Addressing, list[Value]]:
    """The two parts of an operand such as `[map, {x, y}]`."""
    if not (isinstance(operand, Group) and operand.kind == "[" and len(operand.items) == 2):
        raise e.error("needs a tensor map and its coordinates in brackets")
    place, vector = operand.items
    bracketed = (
        Offset(place.base, place.offset, True)
        if isinstance(place, Offset)
        else Offset(place, 0, True)
    )
    where = addressing(e, Space.GENERIC, bracketed, "b32")
    coordinates = [e.value(item, "s32") for item in e.elements(vector, count)]
    return {**where, "align": MAP_ALIGN, "is_in_cluster": False}, coordinates


def copy_box(e: Emitter) -> None:
    """Translate a `cp` with `.tensor`."""
    extra = drop_cache_hints(e)
    dimensions = e.take(*_DIMENSIONS)
    if not (dimensions and e.take("async") and e.take("bulk") and e.take("tensor")):
        raise UnsupportedError()
    if e.take("prefetch"):
        e.compute("mov.b64", [ZERO], SINK)
        return
    to_space = e.take(*SPACE_WORDS)
    from_space = e.take(*SPACE_WORDS)
    is_load = e.take("bulk_group", ON_MBARRIER) == ON_MBARRIER
    is_multicast = bool(e.take("multicast::cluster"))
    if is_multicast:
        e.layout.require_remote_addresses()
    reduction = e.take(*REDUCTIONS) if e.take("reduce") else None
    e.take("tile")
    e.take("cta_group::1")
    e.require_all_taken()
    first, second, *rest = e.operands(2 + is_load + is_multicast + extra)
    box, tensor = (first, second) if is_load else (second, first)
    of_map, coordinates = _map_and_coordinates(e, tensor, int(dimensions[0]))
    near: Addressing = {
        **place_in(e, to_space if is_load else from_space, box, "b32"),
        "align": _BOX_ALIGN,
    }
    far: Addressing = {
        "space": Space.GLOBAL,
        "type": B32,
        "base": ZERO,
        "offset": 0,
        "is_in_cluster": False,
        "address_bits": 64,
        "align": BULK_UNIT,
    }
    kind = CopyKind.BULK_ON_MBARRIER if is_load else CopyKind.BULK_IN_GROUP
    form = e.source, kind, BULK_UNIT // B32.size, ZERO
    mask = e.value(rest[1]) if is_multicast else None
    of_mbarrier = place_in(e, to_space, rest[0], "b64") if is_load else None
    rank = len(coordinates)
    source = ops.CopySource(*form, dimensions=rank, **(far if is_load else near))
    target = ops.CopyTarget(*form, mask, coordinates, dimensions=rank, **(near if is_load else far))
    if reduction:
        target.by_element = tuple(_combiner(reduction, element) for element in ELEMENTS)
        target.order = Order.RELAXED
    e.emit(ops.MapOperand(*form, dimensions=rank, **of_map))
    if of_mbarrier:
        emit_tracking(e, of_mbarrier)
    e.emit(source)
    e.emit(target)


@TRANSLATORS.of("tensormap")
def _tensormap(e: Emitter) -> None:
    if e.take("replace") and e.take("tile"):
        _replace(e)
    elif e.take("cp_fenceproxy"):
        _copy_and_release(e)
    else:
        raise UnsupportedError()


def _store_field(
    e: Emitter, where: Addressing, skip: int, kind: str, value: Value, align: int
) -> None:
    offset = as_int64(where["offset"] + skip)
    field: Addressing = {**where, "offset": offset, "type": TYPES[kind], "align": align}
    e.emit(Store(e.source, [value], **field))


def _replace(e: Emitter) -> None:
    """A store of one field. It also stores to `last_replaced`, so that any two of them race."""
    word = e.take(*_FIELDS)
    space = e.take(*SPACE_WORDS)
    e.take("b1024")
    e.require_all_taken()
    if word is None:
        raise UnsupportedError()
    name, kind, is_by_dimension = _FIELDS[word]
    place, *ordinal, given = e.operands(2 + is_by_dimension)
    axis = e.count(ordinal[0]) if ordinal else 0
    if axis >= MAX_RANK:
        raise e.error(f"needs a dimension below {MAX_RANK}")
    value = e.value(given)
    if "b64" not in e.types:
        value = e.compute("cvt.u64.u32", [value])
    if kind == "b8":  # a value that is too large must stay so
        value = e.compute("min.u32", [value, e.rows.constant(0xFF)])
    layout = ctype(StoredMap)
    skip = getattr(layout, name).offset + axis * TYPES[kind].size
    where = place_in(e, space, place, "b32")
    _store_field(e, where, layout.last_replaced.offset, "b32", e.rows.constant(skip + 1), MAP_ALIGN)
    _store_field(e, where, skip, kind, value, 1)


def _copy_and_release(e: Emitter) -> None:
    """Each lane copies one word of the map, as in the code that ptxas makes of this."""
    take_sync(e)
    to_space = e.take(*SPACE_WORDS)
    from_space = e.take(*SPACE_WORDS)
    scope = e.choose(*Scope)
    e.take("tensormap::generic")
    e.take("release")
    e.require_all_taken()
    target, source, size = e.operands(3)
    if e.count(size) != MAP_BYTES:
        raise e.error(f"copies {MAP_BYTES} bytes")
    skip = e.compute("mul.lo.u64", [LANE, e.rows.constant(B32.size)])
    reads, writes = (place_in(e, *end, "b32") for end in ((from_space, source), (to_space, target)))
    for where in (reads, writes):
        where["base"] = e.compute("add.s64", [where["base"], skip])
    everyone = e.rows.constant(ALL_LANES)
    word = e.temporary()
    emit_for_warp(e, MatrixMeeting, [], [])
    e.emit(WarpBarrier(e.source, mask=everyone, qualifiers="tensormap"))
    e.emit(Load(e.source, [word], **reads))
    e.emit(Store(e.source, [word], **writes))
    e.emit(WarpBarrier(e.source, mask=everyone, qualifiers="tensormap"))
    _release_maps(e, scope)


def _release_maps(e: Emitter, scope: Scope) -> None:
    e.emit(Fence(e.source, Order.RELAXED, scope, releases_maps=True))
    e.emit(Fence(e.source, Order.RELEASE, scope))


def fence_maps(e: Emitter) -> None:
    """Translate a `fence.proxy.tensormap::generic`."""
    e.take("proxy")
    e.take("tensormap::generic")
    order = e.choose(Order.ACQUIRE, Order.RELEASE)
    scope = e.choose(*Scope)
    e.require_all_taken()
    if order is Order.RELEASE:
        _release_maps(e, scope)
        return
    where = addressing(e, Space.GENERIC, e.operands(2)[0], "b32")
    e.emit(Fence(e.source, order, scope))
    e.emit(ops.AcquireMap(e.source, scope=scope, **where))
