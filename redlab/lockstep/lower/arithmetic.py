"""Translate arithmetic. Forms with several results or packed values take several operations."""

import functools
from collections.abc import Sequence

from redlab.ir.operands import SINK, ZERO
from redlab.lockstep.lower.emitter import Emitter, Translators, Value
from redlab.lockstep.lower.lookup import operand_types
from redlab.lockstep.lower.unsupported import UnsupportedError
from redlab.ptx.syntax import TYPE_BITS, Group, Operand, PtxRegister

TRANSLATORS = Translators()

_CARRY = PtxRegister("the carry flag", 1, -1)
_TRUE = {"f32": 0x3F800000, "f16": 0x3C00, "bf16": 0x3F80}  # what `set` gives; else all ones


def _element(e: Emitter, packed: Value, index: int, bits: int) -> Value:
    """A value whose low bits are one element of a packed one. Operations ignore the bits above."""
    return e.compute("shr.u64", [packed, e.rows.constant(index * bits)]) if index else packed


def _unpack(e: Emitter, packed: Value, index: int, bits: int, result: Value) -> None:
    e.compute(f"mov.b{bits}", [_element(e, packed, index, bits)], result)


def pack(e: Emitter, parts: Sequence[Value], bits: int, result: Value) -> None:
    packed = parts[0]
    width = bits * len(parts)
    for index, part in enumerate(parts[1:], start=1):
        field = [e.rows.constant(index * bits), e.rows.constant(bits)]
        if index == len(parts) - 1 and width > 8:
            e.compute(f"bfi.b{width}", [part, packed, *field], result)
            return
        packed = e.compute("bfi.b64", [part, packed, *field])
    e.compute(f"mov.b{width}", [packed], result)


def _mnemonic(e: Emitter, opcode: str, *types: str) -> str:
    return ".".join([opcode, *e.modifiers, *types])


def _values(e: Emitter, operands: Sequence[Operand], types: Sequence[str]) -> list[Value]:
    return [e.value(operand, kind) for operand, kind in zip(operands, types, strict=True)]


def _packing(kind: str) -> tuple[str, int]:
    """The type of the elements and their number: "f16x2" is two of "f16"."""
    element, _, count = kind.partition("x")
    return (element, int(count)) if count.isdigit() else (kind, 1)


def _by_element(e: Emitter, mnemonic: str, kind: str, operands: Sequence[Operand]) -> list[Value]:
    """Compute on each element of operands of a packed type, from the lowest up."""
    packed = [e.value(operand) for operand in operands]
    count = _packing(kind)[1]
    bits = TYPE_BITS[kind] // count
    return [e.compute(mnemonic, [_element(e, p, i, bits) for p in packed]) for i in range(count)]


@functools.lru_cache(maxsize=4096)
def _plain_form(
    opcode: str, modifiers: tuple[str, ...], types: tuple[str, ...]
) -> tuple[str, list[str], int]:
    """The mnemonic for one element, its operands' types, and the number of elements."""
    element, count = _packing(types[0] if len(types) == 1 else "")
    is_packed = count > 1 and opcode not in ("mov", "selp")
    mnemonic = ".".join([opcode, *modifiers, *([element] if is_packed else types)])
    return mnemonic, operand_types(mnemonic), count if is_packed else 1


def translate_arithmetic(e: Emitter, opcode: str | None = None) -> None:
    opcode = opcode or e.instruction.opcode
    mnemonic, types, count = _plain_form(opcode, tuple(e.modifiers), tuple(e.types))
    result, *operands = e.operands(1 + len(types))
    if count > 1:
        elements = _by_element(e, mnemonic, e.types[0], operands)
        pack(e, elements, TYPE_BITS[e.types[0]] // count, e.result(result))
    else:
        e.compute(mnemonic, _values(e, operands, types), e.result(result))


@TRANSLATORS.of("mov")
def _move(e: Emitter) -> None:
    result, source = e.operands(2)
    vector = result if isinstance(result, Group) else source
    if e.types == ["b128"]:
        _move_wide(e, result, source)
    elif e.take("v2", "v4") and isinstance(result, Group):
        values = [e.value(item, e.only_type()) for item in e.elements(source, len(result.items))]
        copies = [e.compute(f"mov.{e.only_type()}", [value]) for value in values]
        for item, copy in zip(result.items, copies, strict=True):
            e.compute("mov.b64", [copy], e.result(item))
    elif isinstance(vector, Group) and vector.kind == "{" and len(vector.items) > 1:
        bits = TYPE_BITS[e.only_type()] // len(vector.items)
        if bits not in (8, 16, 32):
            raise UnsupportedError()
        if vector is source:
            parts = _values(e, vector.items, [f"b{bits}"] * len(vector.items))
            pack(e, parts, bits, e.result(result))
            return
        whole = e.compute("mov.b64", [e.value(source, e.only_type())])
        for index, item in enumerate(vector.items):
            _unpack(e, whole, index, bits, e.result(item))
    else:
        translate_arithmetic(e)


def _move_wide(e: Emitter, result: Operand, source: Operand) -> None:
    """Translate a `mov.b128`. Each half is a register of its own, and takes half of a vector."""
    e.require_all_taken()
    vector = result if isinstance(result, Group) else source
    items = vector.items if isinstance(vector, Group) else ()
    if len(items) < 2:
        for target, half in zip(e.halves(result), e.halves(source), strict=True):
            e.compute("mov.b64", [half], target)
        return
    if len(items) not in (2, 4):
        raise UnsupportedError()
    count = len(items) // 2
    for index, half in enumerate(e.halves(result if vector is source else source)):
        own = items[index * count :][:count]
        bits = 64 // count
        if vector is source:
            pack(e, _values(e, own, [f"b{bits}"] * count), bits, half)
        else:
            for place, item in enumerate(own):
                _unpack(e, half, place, bits, e.result(item))


def _pack_below_a_byte(e: Emitter, kind: str) -> None:
    if not e.take("sat") or e.modifiers != ["pack"] or e.types != ["s32", "b32"]:
        raise UnsupportedError()
    result, high, low, rest = e.operands(4)
    bits = int(kind[1])
    least = -(1 << (bits - 1)) if kind[0] == "s" else 0
    packed = e.compute("shl.b32", [e.value(rest), e.rows.constant(2 * bits)])
    for start, operand in ((0, low), (bits, high)):
        value = e.compute("max.s32", [e.value(operand), e.rows.constant(least)])
        value = e.compute("min.s32", [value, e.rows.constant(least + (1 << bits) - 1)])
        packed = e.compute("bfi.b32", [value, packed, *map(e.rows.constant, (start, bits))])
    e.compute("mov.b32", [packed], e.result(result))


@TRANSLATORS.of("cvt")
def _convert(e: Emitter) -> None:
    if narrow := e.take("u4", "s4", "u2", "s2"):
        _pack_below_a_byte(e, narrow)
        return
    if len(e.types) != 2 or not any(kind.endswith("x2") for kind in e.types):
        translate_arithmetic(e)
        return
    target, origin = e.types
    mnemonic = _mnemonic(e, "cvt", target.removesuffix("x2"), origin.removesuffix("x2"))
    operand_types(mnemonic)
    if origin.endswith("x2"):
        result, source = e.operands(2)
        halves = _by_element(e, mnemonic, origin, [source])
    else:
        result, high, low = e.operands(3)
        halves = [e.compute(mnemonic, [e.value(part, origin)]) for part in (low, high)]
    pack(e, halves, TYPE_BITS[target] // 2, e.result(result))


def _compare(e: Emitter, kind: str) -> tuple[Operand, list[Value], str | None, Value]:
    """Emit the comparison of a `set` or a `setp`.

    Returns the result operand, a predicate for each half, the logic that combines those with a
    further predicate, and that predicate.
    """
    logic = e.take("and", "or", "xor")
    result, a, b, *rest = e.operands(4 if logic else 3)
    mnemonic = _mnemonic(e, "setp", kind.removesuffix("x2"))
    if kind.endswith("x2"):
        outcomes = _by_element(e, mnemonic, kind, [a, b])
    else:
        outcomes = [e.compute(mnemonic, _values(e, [a, b], [kind, kind]))]
    other = e.compute("mov.pred", [e.value(rest[0], "pred")]) if logic else ZERO
    return result, outcomes, logic, other


@TRANSLATORS.of("setp")
def _set_predicate(e: Emitter) -> None:
    operands = e.operands(3, 4)
    if len(operands) == 3 and not isinstance(operands[0], Group) and "x2" not in e.only_type():
        translate_arithmetic(e)
        return
    result, outcomes, logic, other = _compare(e, e.only_type())
    if len(outcomes) == 1:
        outcomes.append(e.compute("not.pred", outcomes))
    for outcome, target in zip(outcomes, e.result_pair(result), strict=True):
        if target is not SINK:
            e.compute(f"{logic or 'or'}.pred", [outcome, other], target)


@TRANSLATORS.of("set")
def _set(e: Emitter) -> None:
    if len(e.types) != 2:
        raise UnsupportedError()
    result, outcomes, logic, other = _compare(e, e.types[1])
    true = e.rows.constant(_TRUE.get(e.types[0].removesuffix("x2"), -1))
    holds = [e.compute(f"{logic or 'or'}.pred", [outcome, other]) for outcome in outcomes]
    parts = [e.compute("selp.b64", [true, ZERO, predicate]) for predicate in holds]
    pack(e, parts, max(TYPE_BITS[e.types[0]] // len(parts), 8), e.result(result))


@TRANSLATORS.of("slct")
def _select_by_sign(e: Emitter) -> None:
    if len(e.types) != 2:
        raise UnsupportedError()
    result, a, b, c = e.operands(4)
    kind, sign_kind = e.types
    is_positive = e.compute(_mnemonic(e, "setp.ge", sign_kind), [e.value(c, sign_kind), ZERO])
    e.compute(f"selp.{kind}", [e.value(a, kind), e.value(b, kind), is_positive], e.result(result))


@TRANSLATORS.of("min", "max")
def _extreme(e: Emitter) -> None:
    """Translate a `min` or a `max`. One with three inputs becomes two operations in a row."""
    if len(e.instruction.operands) != 4 or e.types != ["f32"]:
        translate_arithmetic(e)
        return
    result, *operands = e.operands(4)
    values = _values(e, operands, ["f32"] * 3)
    if e.take("abs"):
        values = [e.compute("abs.f32", [value]) for value in values]
    mnemonic = _mnemonic(e, e.instruction.opcode, "f32")
    e.compute(mnemonic, [e.compute(mnemonic, values[:2]), values[2]], e.result(result))


@TRANSLATORS.of("lop3")
def _truth_table(e: Emitter) -> None:
    logic = e.take("and", "or")
    if not logic:
        translate_arithmetic(e)
        return
    results, *operands, other = e.operands(6)
    word, predicate = e.result_pair(results)
    value = e.compute(_mnemonic(e, "lop3", *e.types), _values(e, operands, ["b32"] * 4))
    is_nonzero = e.compute("setp.ne.b32", [value, ZERO])
    e.compute(f"{logic}.pred", [is_nonzero, e.value(other, "pred")], predicate)
    e.compute("mov.b32", [value], word)


@TRANSLATORS.of("add", "sub", "fma", "mad", "addc", "subc", "madc")
def _sum(e: Emitter) -> None:
    opcode = e.instruction.opcode
    if "cc" in e.modifiers or opcode.endswith("c"):
        _sum_with_carry(e)
    elif e.types in (["f32", "f16"], ["f32", "bf16"]):
        _sum_of_mixed_precision(e)
    else:
        is_fused = opcode == "mad" and e.only_type().startswith("f")
        translate_arithmetic(e, "fma" if is_fused else opcode)


def _sum_of_mixed_precision(e: Emitter) -> None:
    """Translate a float32 sum whose inputs, but for the last, are narrow floats that widen exactly."""
    mnemonic = _mnemonic(e, e.instruction.opcode, "f32")
    narrow = e.types[1]
    result, *operands, last = e.operands(1 + len(operand_types(mnemonic)))
    widened = [e.compute(f"cvt.f32.{narrow}", [e.value(operand, narrow)]) for operand in operands]
    e.compute(mnemonic, [*widened, e.value(last, "f32")], e.result(result))


def _sum_with_carry(e: Emitter) -> None:
    """Translate a sum or a difference that reads or sets the carry flag.

    A GPU computes a - b as a + ~b + 1, so the flag is set when a subtraction does not borrow. The
    ISA calls the flag a borrow there, but an `addc` that follows sees this carry.
    """
    opcode = e.instruction.opcode
    kind = e.only_type()
    sets_carry = e.take("cc")
    result, *operands = e.operands(4 if opcode.startswith("mad") else 3)
    values = _values(e, operands, [kind] * len(operands))
    if opcode.startswith("mad"):
        values = [e.compute(_mnemonic(e, "mul", kind), values[:2]), values[2]]
    else:
        e.require_all_taken()
    if opcode.startswith("sub"):
        values[1] = e.compute(f"not.{kind}", [values[1]])
    uses_carry = opcode.endswith("c")
    values.append(e.value(_CARRY) if uses_carry else e.rows.constant(int(opcode == "sub")))
    total = e.compute(f"addc.{kind}", values)
    if sets_carry:
        e.compute(f"addc.carry_out.{kind}", values, e.result(_CARRY))
    e.compute(f"mov.{kind}", [total], e.result(result))
