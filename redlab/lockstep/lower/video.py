"""Translate the video instructions, `vadd` and its kin (PTX ISA 9.7.18).

Each takes words apart, computes on the parts with room to spare, and puts a word together again.
Here that is ordinary arithmetic on 64 bits.
"""

import re
from collections.abc import Sequence

from redlab.ir.operands import ZERO
from redlab.lockstep.lower.emitter import Emitter, Translators, Value
from redlab.lockstep.lower.unsupported import UnsupportedError
from redlab.ptx.syntax import Group, Name, Operand

TRANSLATORS = Translators()

_SCALAR = ("vadd", "vsub", "vabsdiff", "vmin", "vmax", "vset", "vshl", "vshr")
_SIMD = ("vadd", "vsub", "vabsdiff", "vmin", "vmax", "vset", "vavrg")
_PART_BITS = {"b": 8, "h": 16}
_INTERMEDIATE_BITS = 34


def _selected(e: Emitter, operand: Operand, pattern: str) -> tuple[Operand, str]:
    """An operand, and the selector that follows it, such as "b0", or ""."""
    match operand:
        case Group(".", (register, Name(selector))):
            if not re.fullmatch(pattern, selector):
                raise e.error(f"cannot take the selector .{selector[:40]}")
            return register, selector
    return operand, ""


def _scalar_part(e: Emitter, operand: Operand) -> tuple[Operand, int, int]:
    """An operand, and the first bit and the width of the part that is selected."""
    register, selector = _selected(e, operand, "b[0-3]|h[01]")
    if not selector:
        return register, 0, 32
    bits = _PART_BITS[selector[0]]
    return register, bits * int(selector[1]), bits


def _field(e: Emitter, value: Value, start: int, bits: int, kind: str) -> Value:
    """Some bits of a value, extended with zeros if `kind` is "u32", and with the sign if "s32"."""
    return e.compute(f"bfe.{kind[0]}64", [value, e.rows.constant(start), e.rows.constant(bits)])


def _scalar_input(e: Emitter, operand: Operand, kind: str) -> Value:
    register, start, bits = _scalar_part(e, operand)
    return _field(e, e.value(register), start, bits, kind)


def _merged(e: Emitter, part: Value, word: Value, start: int, bits: int) -> Value:
    return e.compute("bfi.b32", [part, word, e.rows.constant(start), e.rows.constant(bits)])


def _saturated(e: Emitter, value: Value, bits: int, kind: str) -> Value:
    return e.compute(f"cvt.sat.{kind[0]}{bits}.s64", [value])


def _types(e: Emitter) -> Sequence[str]:
    """The types of the result and the two inputs. A comparison's result is unsigned."""
    types = ["u32", *e.types] if e.instruction.opcode.startswith("vset") else e.types
    if len(types) != 3 or not {*types} <= {"u32", "s32"}:
        raise UnsupportedError()
    return types


def _take_variant(e: Emitter, opcode: str) -> str:
    """The comparison or the shift's mode that the opcode needs, if any."""
    shift_modes = ("clamp", "wrap")
    comparisons = ("eq", "ne", "lt", "le", "gt", "ge")
    choices = {"vset": comparisons, "vshl": shift_modes, "vshr": shift_modes}.get(opcode, ())
    variant = e.take(*choices)
    if choices and variant is None:
        raise UnsupportedError()
    return variant or ""


def _primary(e: Emitter, opcode: str, variant: str, a: Value, b: Value) -> Value:
    if opcode == "vset":
        return e.compute(f"setp.{variant}.s64", [a, b])
    if opcode == "vabsdiff":
        return e.compute("sad.s64", [a, b, ZERO])
    if opcode == "vavrg":  # halves round away from zero
        total = e.compute("add.s64", [a, b])
        rounded = e.compute("add.s64", [total, e.compute("setp.ge.s64", [total, ZERO])])
        return e.compute("shr.s64", [rounded, e.rows.constant(1)])
    if opcode in ("vshl", "vshr"):
        limit = ("min.u32", 32) if variant == "clamp" else ("and.b32", 31)
        count = e.compute(limit[0], [b, e.rows.constant(limit[1])])
        return _field(e, e.compute(f"{opcode[1:]}.s64", [a, count]), 0, _INTERMEDIATE_BITS, "s32")
    return e.compute(f"{opcode[1:]}.s64", [a, b])


@TRANSLATORS.of(*_SCALAR)
def _scalar(e: Emitter) -> None:
    opcode = e.instruction.opcode
    kind, a_kind, b_kind = _types(e)
    variant = _take_variant(e, opcode)
    saturates = e.take("sat")
    secondary = e.take("add", "min", "max")
    e.require_all_taken()
    result, start, bits = _scalar_part(e, e.operands(3, 4)[0])
    _, a, b, *rest = e.operands(4) if secondary or bits < 32 else e.operands(3, 4)
    value = _primary(e, opcode, variant, _scalar_input(e, a, a_kind), _scalar_input(e, b, b_kind))
    if saturates:
        value = _saturated(e, value, bits, kind)
    if secondary:
        value = e.compute(f"{secondary}.s64", [value, _scalar_input(e, rest[0], kind)])
    elif bits < 32:
        value = _merged(e, value, e.value(rest[0]), start, bits)
    e.compute("mov.b32", [value], e.result(result))


@TRANSLATORS.of(*(f"{opcode}{count}" for opcode in _SIMD for count in (2, 4)))
def _simd(e: Emitter) -> None:
    opcode = e.instruction.opcode[:-1]
    count = int(e.instruction.opcode[-1])
    kind, a_kind, b_kind = _types(e)
    bits = 32 // count
    letter = "h" if count == 2 else "b"
    variant = _take_variant(e, opcode)
    saturates = e.take("sat")
    accumulates = e.take("add")
    e.require_all_taken()
    target, *inputs, last = e.operands(4)
    result, mask = _selected(e, target, f"{letter}[0-{count - 1}]+")
    # A selector names the highest part first. It numbers a's parts, and then b's.
    (a, of_a), (b, of_b) = (
        _selected(e, i, f"{letter}[0-{2 * count - 1}]{{{count}}}") for i in inputs
    )
    words = (e.value(a), e.value(b))
    word = e.value(last)

    def part(selector: str, index: int, default: int, kind: str) -> Value:
        source, place = divmod(int(selector[-1 - index]) if selector else default, count)
        return _field(e, words[source], place * bits, bits, kind)

    for index in map(int, mask[1:]) if mask else range(count):
        parts = part(of_a, index, index, a_kind), part(of_b, index, count + index, b_kind)
        value = _primary(e, opcode, variant, *parts)
        if saturates:
            value = _saturated(e, value, bits, kind)
        if accumulates:
            word = e.compute("add.u32", [word, value])
        else:
            word = _merged(e, value, word, index * bits, bits)
    e.compute("mov.b32", [word], e.result(result))


def _without_sign(operand: Operand) -> tuple[Operand, bool]:
    is_negated = isinstance(operand, Group) and operand.kind == "-"
    return (operand.items[0] if isinstance(operand, Group) and is_negated else operand), is_negated


@TRANSLATORS.of("vmad")
def _multiply_add(e: Emitter) -> None:
    _, a_kind, b_kind = _types(e)
    plus_one = e.take("po")
    saturates = e.take("sat")
    scale = e.take("shr7", "shr15")
    e.require_all_taken()
    result, *operands = e.operands(4)
    (a, minus_a), (b, minus_b), (c, minus_c) = map(_without_sign, operands)
    has_sign = "s32" in (a_kind, b_kind)
    sign = "s" if has_sign or minus_a != minus_b or minus_c else "u"
    total = e.compute("mul.lo.s64", [_scalar_input(e, a, a_kind), _scalar_input(e, b, b_kind)])
    if saturates and sign == "s" and not has_sign:  # its top bit would be taken for a sign
        total = e.compute("min.u64", [total, e.rows.constant(1 << 62)])
    if minus_a != minus_b:
        total = e.compute("neg.s64", [total])
    total = e.compute("sub.s64" if minus_c else "add.s64", [total, _scalar_input(e, c, sign)])
    if plus_one:
        total = e.compute("add.s64", [total, e.rows.constant(1)])
    if scale:
        total = e.compute(f"shr.{sign}64", [total, e.rows.constant(int(scale[3:]))])
    e.compute(f"cvt.sat.{sign}32.{sign}64" if saturates else "mov.b32", [total], e.result(result))
