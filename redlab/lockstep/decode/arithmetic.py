"""Translate arithmetic. Forms with several results or packed values take several steps."""

from collections.abc import Sequence

from redlab.lockstep.decode.emitter import Emitter, translates
from redlab.lockstep.decode.lookup import operand_types
from redlab.lockstep.decode.steps import SINK, ZERO, Unsupported
from redlab.ptx.syntax import TYPE_BITS, Group, Operand, Register

_CARRY = Register("the carry flag", 1, -1)
_TRUE = {"f32": 0x3F800000, "f16": 0x3C00, "bf16": 0x3F80}  # what `set` gives; else all ones


def _unpack(e: Emitter, packed: int, index: int, bits: int, result: int | None = None) -> int:
    shifted = e.compute("shr.u64", [packed, e.rows.constant(index * bits)]) if index else packed
    return e.compute(f"mov.b{bits}", [shifted], result)


def _pack(e: Emitter, parts: Sequence[int], bits: int, result: int) -> None:
    packed = parts[0]
    for index, part in enumerate(parts[1:], start=1):
        field = [e.rows.constant(index * bits), e.rows.constant(bits)]
        packed = e.compute("bfi.b64", [part, packed, *field])
    e.compute(f"mov.b{bits * len(parts)}", [packed], result)


def _mnemonic(e: Emitter, opcode: str, *types: str) -> str:
    return ".".join([opcode, *e.modifiers, *types])


def _values(e: Emitter, operands: Sequence[Operand], types: Sequence[str]) -> list[int]:
    return [e.value(operand, kind) for operand, kind in zip(operands, types, strict=True)]


def _halves(e: Emitter, mnemonic: str, kind: str, operands: Sequence[Operand]) -> list[int]:
    """Compute on each half of operands of a packed type such as f16x2."""
    packed, bits = [e.value(operand) for operand in operands], TYPE_BITS[kind] // 2
    return [e.compute(mnemonic, [_unpack(e, p, half, bits) for p in packed]) for half in (0, 1)]


def translate_arithmetic(e: Emitter, opcode: str | None = None) -> None:
    opcode = opcode or e.instruction.opcode
    is_packed = len(e.types) == 1 and e.types[0].endswith("x2") and opcode not in ("mov", "selp")
    mnemonic = _mnemonic(e, opcode, *([e.types[0][:-2]] if is_packed else e.types))
    types = operand_types(mnemonic)
    result, *operands = e.operands(1 + len(types))
    if is_packed:
        halves = _halves(e, mnemonic, e.types[0], operands)
        _pack(e, halves, TYPE_BITS[e.types[0]] // 2, e.result(result))
    else:
        e.compute(mnemonic, _values(e, operands, types), e.result(result))


@translates("mov")
def _move(e: Emitter) -> None:
    result, source = e.operands(2)
    vector = result if isinstance(result, Group) else source
    if e.take("v2", "v4") and isinstance(result, Group):
        values = [e.value(item, e.only_type()) for item in e.elements(source, len(result.items))]
        copies = [e.compute(f"mov.{e.only_type()}", [value]) for value in values]
        for item, copy in zip(result.items, copies, strict=True):
            e.compute("mov.b64", [copy], e.result(item))
    elif isinstance(vector, Group) and vector.kind == "{" and len(vector.items) > 1:
        bits = TYPE_BITS[e.only_type()] // len(vector.items)
        if bits not in (8, 16, 32) or e.only_type() == "b128":
            raise Unsupported()
        if vector is source:
            parts = _values(e, vector.items, [f"b{bits}"] * len(vector.items))
            _pack(e, parts, bits, e.result(result))
            return
        whole = e.compute("mov.b64", [e.value(source, e.only_type())])
        for index, item in enumerate(vector.items):
            _unpack(e, whole, index, bits, e.result(item))
    else:
        translate_arithmetic(e)


@translates("cvt")
def _convert(e: Emitter) -> None:
    if len(e.types) != 2 or not any(kind.endswith("x2") for kind in e.types):
        translate_arithmetic(e)
        return
    target, origin = e.types
    mnemonic = _mnemonic(e, "cvt", target.removesuffix("x2"), origin.removesuffix("x2"))
    operand_types(mnemonic)
    if origin.endswith("x2"):
        result, source = e.operands(2)
        halves = _halves(e, mnemonic, origin, [source])
    else:
        result, high, low = e.operands(3)
        halves = [e.compute(mnemonic, [e.value(part, origin)]) for part in (low, high)]
    _pack(e, halves, TYPE_BITS[target] // 2, e.result(result))


def _compare(e: Emitter, kind: str) -> tuple[Operand, list[int], str | None, int]:
    """Returns the result operand, one predicate for each half, and how to combine them with what."""
    logic = e.take("and", "or", "xor")
    result, a, b, *rest = e.operands(4 if logic else 3)
    mnemonic = _mnemonic(e, "setp", kind.removesuffix("x2"))
    if kind.endswith("x2"):
        outcomes = _halves(e, mnemonic, kind, [a, b])
    else:
        outcomes = [e.compute(mnemonic, _values(e, [a, b], [kind, kind]))]
    other = e.compute("mov.pred", [e.value(rest[0], "pred")]) if logic else ZERO
    return result, outcomes, logic, other


@translates("setp")
def _set_predicate(e: Emitter) -> None:
    operands = e.operands(3, 4)
    if len(operands) == 3 and not isinstance(operands[0], Group) and "x2" not in e.only_type():
        translate_arithmetic(e)
        return
    result, outcomes, logic, other = _compare(e, e.only_type())
    if len(outcomes) == 1:
        outcomes.append(e.compute("not.pred", outcomes))
    for outcome, target in zip(outcomes, e.result_pair(result), strict=True):
        if target != SINK:
            e.compute(f"{logic or 'or'}.pred", [outcome, other], target)


@translates("set")
def _set(e: Emitter) -> None:
    if len(e.types) != 2:
        raise Unsupported()
    result, outcomes, logic, other = _compare(e, e.types[1])
    true = e.rows.constant(_TRUE.get(e.types[0].removesuffix("x2"), -1))
    holds = [e.compute(f"{logic or 'or'}.pred", [outcome, other]) for outcome in outcomes]
    parts = [e.compute("selp.b64", [true, ZERO, predicate]) for predicate in holds]
    _pack(e, parts, max(TYPE_BITS[e.types[0]] // len(parts), 8), e.result(result))


@translates("slct")
def _select_by_sign(e: Emitter) -> None:
    if len(e.types) != 2:
        raise Unsupported()
    (result, a, b, c), (kind, sign_kind) = e.operands(4), e.types
    is_positive = e.compute(_mnemonic(e, "setp.ge", sign_kind), [e.value(c, sign_kind), ZERO])
    e.compute(f"selp.{kind}", [e.value(a, kind), e.value(b, kind), is_positive], e.result(result))


@translates("add", "sub", "mad", "addc", "subc", "madc")
def _maybe_with_carry(e: Emitter) -> None:
    opcode = e.instruction.opcode
    sets_carry, uses_carry = e.take("cc"), opcode.endswith("c")
    if not (sets_carry or uses_carry):
        is_fused = opcode == "mad" and e.only_type()[0] == "f"
        translate_arithmetic(e, "fma" if is_fused else opcode)
        return
    kind = e.only_type()
    result, *operands = e.operands(4 if opcode.startswith("mad") else 3)
    values = _values(e, operands, [kind] * len(operands))
    if opcode.startswith("mad"):
        values = [e.compute(_mnemonic(e, "mul", kind), values[:2]), values[2]]
    else:
        e.require_all_taken()
    values.append(e.value(_CARRY) if uses_carry else ZERO)
    stem = "subc" if opcode.startswith("sub") else "addc"
    total = e.compute(f"{stem}.{kind}", values)
    if sets_carry:
        e.compute(f"{stem}.carry_out.{kind}", values, e.result(_CARRY))
    e.compute(f"mov.{kind}", [total], e.result(result))
