"""Translate loads, stores, atomics, fences and address conversions."""

import math
from collections.abc import Callable
from typing import NamedTuple, TypedDict

from redlab.ir.layout import SPACES, Space, window
from redlab.ir.operands import SINK, ZERO, Type, as_int64
from redlab.ir.operations import Atomic, AtomicKind, Fence, Load, Order, Scope, Store
from redlab.lockstep.lower.cluster_instructions import rank_field
from redlab.lockstep.lower.emitter import Emitter, Translators, Value
from redlab.lockstep.lower.lookup import TYPES, arithmetic
from redlab.lockstep.lower.unsupported import UnsupportedError
from redlab.ptx import syntax
from redlab.ptx.syntax import TYPE_BITS, Offset, Operand, PtxRegister, Variable

TRANSLATORS = Translators()

_SPACE_WORDS = (*SPACES, "shared::cta", "shared::cluster", "param::entry", "param::func")
_CACHE_HINTS = {"ca", "cg", "cs", "lu", "cv", "wb", "wt", "weak"}
_ORDERS = ("relaxed", "acquire", "release", "acq_rel", "sc")
_RESTRICTIONS = ("sync_restrict::shared::cta", "sync_restrict::shared::cluster")
_SCOPES = {scope.value: scope for scope in Scope} | {"gl": Scope.DEVICE}
_ATOMICS = dict.fromkeys(
    ("add", "min", "max", "and", "or", "xor", "inc", "dec"), AtomicKind.COMBINE
)
_ATOMICS |= {"exch": AtomicKind.EXCHANGE, "cas": AtomicKind.COMPARE_AND_SWAP}


class Addressing(TypedDict):
    """The fields of an access that say where it goes."""

    space: Space
    type: Type
    base: Value
    offset: int
    is_in_cluster: bool
    address_bits: int
    align: int


def addressing(e: Emitter, space: Space, place: Operand, kind: str, count: int = 1) -> Addressing:
    """Where an access to `count` elements of the type `kind` goes, from an operand in brackets."""
    element = TYPES[kind]
    if not 1 <= (size := element.size) <= 8:
        raise UnsupportedError()
    if not (isinstance(place, Offset) and place.bracketed):
        raise e.error("needs an address in brackets")
    base: Value
    if isinstance(place.base, Variable):
        home = e.layout.place_of(place.base)
        base = e.target.frame_row if home.is_in_frame else ZERO
        offset = home.address + place.offset
        if space in (Space.GENERIC, Space.PARAMETER):
            space = home.space
    else:
        base = e.value(place.base)
        offset = place.offset
    is_narrow = isinstance(place.base, PtxRegister) and place.base.bits <= 32
    return {
        "space": space,
        "type": element,
        "base": base,
        "offset": as_int64(offset),
        "is_in_cluster": "shared::cluster" in e.instruction.modifiers,
        "address_bits": 32 if is_narrow else 64,
        "align": size * count,
    }


def _take_space(e: Emitter) -> Space:
    word = e.take(*_SPACE_WORDS)
    space = Space.GENERIC if word is None else SPACES[word.partition("::")[0]]
    return Space.LOCAL if space == Space.PARAMETER and not e.function.is_entry else space


def _take_scope(e: Emitter) -> Scope:
    return _SCOPES[e.take(*_SCOPES) or "gpu"]


def _take_count(e: Emitter) -> int:
    return int((e.take("v2", "v4", "v8") or "v1")[1])


def drop_cache_hints(e: Emitter) -> int:
    """Take the modifiers that are cache hints, and return how many operands those bring."""
    has_policy = "L2::cache_hint" in e.modifiers
    e.modifiers = [
        w for w in e.modifiers if w not in _CACHE_HINTS and w[:4] not in ("L1::", "L2::")
    ]
    return int(has_policy)


def _take_strength(e: Emitter) -> tuple[Order, Scope]:
    """Take the memory order and the scope of a load or a store."""
    if e.take("volatile"):
        return Order.VOLATILE, Scope.DEVICE
    e.take("mmio")
    word = e.take("relaxed", "acquire", "release")
    return (Order(word), _take_scope(e)) if word else (Order.WEAK, Scope.DEVICE)


def _read_kernel_parameter(e: Emitter, place: Operand, kind: str, results: list[Value]) -> bool:
    """Translate a read of a parameter at a fixed place as a constant. Returns False for any other."""
    if not (isinstance(place, Offset) and isinstance(place.base, Variable)):
        return False
    home = e.layout.place_of(place.base)
    size = TYPE_BITS[kind] // 8
    is_inside = 0 <= place.offset <= place.base.size - size * len(results)
    if home.space != Space.PARAMETER or not is_inside:
        return False
    for index, result in enumerate(results):
        value = e.rows.launch_value(("param", home.offset + place.offset + index * size, size))
        e.compute(f"mov.{kind}", [value], result)
    return True


class _Form(NamedTuple):
    """What the modifiers of a load or a store say."""

    operand_count: int
    space: Space
    elements: int
    order: Order
    scope: Scope
    is_noncoherent: bool


def _take_form(e: Emitter) -> _Form:
    """Take the modifiers of a load or a store.

    Unoptimised code is mostly loads and stores, of a few forms, so each form is read only once.
    """
    key = e.instruction.opcode, e.instruction.modifiers
    if (form := e.access_forms.get(key)) is None:
        extra = drop_cache_hints(e)
        space = _take_space(e)
        count = _take_count(e)
        order, scope = _take_strength(e)
        is_noncoherent = e.instruction.opcode != "st" and bool(e.take("nc"))
        e.require_all_taken()
        form = _Form(2 + extra, space, count, order, scope, is_noncoherent)
        e.access_forms[key] = form
    return form


@TRANSLATORS.of("ld", "ldu")
def _load(e: Emitter) -> None:
    operand_count, space, count, order, scope, is_noncoherent = _take_form(e)
    vector, place = e.operands(operand_count)[:2]
    kind, results = _elements(e, vector, count, _loaded)
    if e.function.is_entry and _read_kernel_parameter(e, place, kind, results):
        return
    where = addressing(e, space, place, kind, len(results))
    load = Load(e.source, results, **where)
    load.order = order
    load.scope = scope
    load.is_one_scalar = "b128" in e.types
    load.is_uniform = e.instruction.opcode == "ldu"
    load.is_noncoherent = is_noncoherent
    e.emit(load)


@TRANSLATORS.of("st")
def _store(e: Emitter) -> None:
    operand_count, space, count, order, scope, _ = _take_form(e)
    place, vector = e.operands(operand_count)[:2]
    kind, values = _elements(e, vector, count, _stored)
    where = addressing(e, space, place, kind, len(values))
    if SINK not in values:
        store = Store(e.source, values, **where)
        store.order = order
        store.scope = scope
        store.is_one_scalar = "b128" in e.types
        e.emit(store)
        return
    for index, value in enumerate(values):  # a vector of 32 bytes may leave elements out
        if value is not SINK:
            e.emit(Store(e.source, [value], order=order, scope=scope, **_element(where, index)))


def _loaded(e: Emitter, operand: Operand, kind: str) -> Value:
    return e.result(operand)


def _stored(e: Emitter, operand: Operand, kind: str) -> Value:
    return SINK if operand is syntax.SINK else e.value(operand, kind)


def _element(where: Addressing, index: int) -> Addressing:
    """One element of a vector, as aligned as it is in an aligned vector."""
    skip = index * where["type"].size
    offset = as_int64(where["offset"] + skip)
    align = math.gcd(where["align"], skip)
    return {**where, "offset": offset, "align": align}


def _elements(
    e: Emitter, vector: Operand, count: int, find: Callable[[Emitter, Operand, str], Value]
) -> tuple[str, list[Value]]:
    """The type and the elements of what is loaded or stored. A 128-bit one is its two halves."""
    items = e.elements(vector, count)
    kind = e.only_type()
    if kind == "b128":
        return "b64", [half for item in items for half in e.halves(item)]
    if count == 1:
        return kind, [find(e, items[0], kind)]
    return kind, [find(e, item, kind) for item in items]


@TRANSLATORS.of("atom", "red")
def _atomic(e: Emitter) -> None:
    extra = drop_cache_hints(e)
    space = _take_space(e)
    count = _take_count(e)
    scope = _take_scope(e)
    order = Order(e.take(*_ORDERS) or "relaxed")
    name = e.take(*_ATOMICS)
    e.take("noftz")
    e.require_all_taken()
    if name is None:
        raise e.error("names no operation")
    kind = e.only_type()
    is_read = e.instruction.opcode == "atom"
    input_count = 2 if name == "cas" else 1
    if kind == "b128":
        _wide_atomic(e, name, space, order, scope, e.operands(2 + input_count + extra))
        return
    results: list[Value]
    if is_read:
        vector, place, *inputs = e.operands(2 + input_count + extra)
        results = [e.result(item) for item in e.elements(vector, count)]
    else:
        place, *inputs = e.operands(1 + input_count + extra)
        results = [SINK] * count
        order = Order.RELEASE if order.releases else Order.RELAXED  # it has no read to acquire by
    mnemonic = f"{name}.{kind.removesuffix('x2')}"
    # Only the float32 add in global memory flushes subnormals.
    global_mnemonic = "add.ftz.f32" if mnemonic == "add.f32" else mnemonic
    # An element's result may be a later one's operand or address, so results are moved last.
    olds = [e.temporary() if count > 1 and result is not SINK else result for result in results]
    for index, old in enumerate(olds):
        values = [e.value(e.elements(item, count)[index], kind) for item in inputs[:input_count]]
        where = addressing(e, space, place, kind, count)
        if index > 0:  # the first element answers for the vector's alignment
            where["offset"] = as_int64(where["offset"] + index * where["type"].size)
            where["align"] = 1
        forms = arithmetic(global_mnemonic), arithmetic(mnemonic)
        atomic = Atomic(e.source, _ATOMICS[name], old, values, *forms, **where)
        atomic.order = order
        atomic.scope = scope
        atomic.is_read = is_read
        atomic.is_global_only = count > 1
        e.emit(atomic)
    for old, result in zip(olds, results, strict=True):
        if old is not result:
            e.compute("mov.b64", [old], result)


def _wide_atomic(
    e: Emitter, name: str, space: Space, order: Order, scope: Scope, operands: tuple[Operand, ...]
) -> None:
    if name not in ("cas", "exch") or e.instruction.opcode != "atom":
        raise UnsupportedError()
    result, place, *inputs = operands[: 4 if name == "cas" else 3]
    lower, upper = map(list, zip(*map(e.halves, inputs), strict=True))
    old, upper_old = e.halves(result)
    form = arithmetic(f"{name}.b64")
    where = addressing(e, space, place, "b64", 2)
    atomic = Atomic(e.source, _ATOMICS[name], old, lower, form, form, **where)
    atomic.order = order
    atomic.scope = scope
    atomic.is_one_scalar = True
    atomic.upper_result = upper_old
    atomic.upper_operands = upper
    e.emit(atomic)


@TRANSLATORS.of("fence", "membar")
def _fence(e: Emitter) -> None:
    if e.take("proxy"):
        _proxy_fence(e)
        return
    only_inits = bool(e.take("mbarrier_init"))
    is_restricted = bool(e.take(*_RESTRICTIONS))
    default = "sc" if e.instruction.opcode == "membar" else "acq_rel"
    order = Order(e.take(*_ORDERS) or default)
    scope = _take_scope(e)
    e.require_all_taken()
    e.operands(0)
    e.emit(Fence(e.source, order, scope, only_inits, is_restricted))


def _proxy_fence(e: Emitter) -> None:
    if e.take("async::generic"):  # it synchronizes too, for shared memory
        e.take(*_RESTRICTIONS)
        order = e.choose(Order.ACQUIRE, Order.RELEASE)
        scope = _take_scope(e)
        fences = [
            Fence(e.source, order, scope, proxy_spaces=(Space.SHARED,)),
            Fence(e.source, order, scope, is_restricted=True),
        ]
        e.body += fences[::-1] if order.acquires else fences
    elif e.take("async"):
        space = _take_space(e)
        spaces = (Space.SHARED, Space.GLOBAL) if space == Space.GENERIC else (space,)
        e.emit(Fence(e.source, Order.RELAXED, Scope.BLOCK, proxy_spaces=spaces))
    elif e.take("alias"):  # one array never has two addresses here
        e.compute("mov.b64", [ZERO], SINK)
    else:
        raise UnsupportedError()
    e.require_all_taken()


@TRANSLATORS.of("cvta")
def _convert_address(e: Emitter) -> None:
    opcode = "sub" if e.take("to") else "add"
    space = _take_space(e)
    e.require_all_taken()
    result, source = e.operands(2)
    operands = [e.value(source), e.rows.constant(window(space))]
    if space == Space.GLOBAL:
        e.compute(f"mov.{e.only_type()}", operands[:1], e.result(result))
    else:
        e.compute(f"{opcode}.{e.only_type()}", operands, e.result(result))


@TRANSLATORS.of("isspacep")
def _is_in_space(e: Emitter) -> None:
    space = _take_space(e)
    e.require_all_taken()
    result, pointer = e.operands(2)
    # The window of kernel parameters lies within the global one (PTX ISA 6.4.1.1).
    bounds = (Space.PARAMETER, 0xFFFFFFFF) if space == Space.GLOBAL else (space, space)
    operands = [e.value(pointer), *map(e.rows.constant, bounds)]
    is_own_only = space == Space.SHARED and "shared::cluster" not in e.instruction.modifiers
    if is_own_only and e.layout.has_remote_addresses:
        is_own = e.compute("setp.eq.u32", [rank_field(e, operands[0]), ZERO])
        e.compute("and.pred", [e.compute("isspacep.u64", operands), is_own], e.result(result))
    else:
        e.compute("isspacep.u64", operands, e.result(result))


@TRANSLATORS.of("createpolicy")
def _cache_policy(e: Emitter) -> None:
    e.compute("mov.b64", [ZERO], e.result(e.operands(1, 4)[0]))


@TRANSLATORS.of("prefetch", "prefetchu", "applypriority", "nanosleep", "pmevent")
def _hint(e: Emitter) -> None:
    e.compute("mov.b64", [ZERO], SINK)
