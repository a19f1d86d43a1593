"""Logic, shifts and bit fields."""

from redlab.lockstep.engine.codes import ANDS, BITWISE, MOVES_FIRST, MOVES_TWO, ORS
from redlab.lockstep.engine.dialect.jit import inlined
from redlab.lockstep.engine.dialect.primitives import (
    count_ones,
    leading_zeros,
    reverse_bits,
    shift_right,
)
from redlab.lockstep.engine.instructions.integer import bit_at, field_of, low_bits
from redlab.lockstep.engine.instructions.table import INTEGERS, SIGNED, meaning

_LOGICAL = f"{INTEGERS} pred"


@meaning("and", _LOGICAL, rule=ANDS)
def bit_and(a: int, b: int) -> int:
    return a & b


@meaning("or", _LOGICAL, rule=ORS)
def bit_or(a: int, b: int) -> int:
    return a | b


@meaning("xor", _LOGICAL, rule=BITWISE)
def bit_xor(a: int, b: int) -> int:
    return a ^ b


@meaning("not", _LOGICAL, rule=BITWISE)
def bit_not(a: int) -> int:
    return ~a


@meaning("cnot", INTEGERS, cheap=False)
def logical_not(a: int) -> int:
    return int(a == 0)


@inlined
def _pick(selector: int, where_set: int, where_clear: int) -> int:
    return (selector & where_set) | (~selector & where_clear)


@inlined
def _of_two(b: int, c: int, table: int) -> int:
    """A function of b and c, bit by bit, whose truth table is the low four bits of `table`."""
    high = _pick(c, -bit_at(table, 3), -bit_at(table, 2))
    return _pick(b, high, _pick(c, -bit_at(table, 1), -bit_at(table, 0)))


@meaning("lop3", "b32", rule=BITWISE)
def truth_table(a: int, b: int, c: int, d: int) -> int:
    return _pick(a, _of_two(b, c, d >> 4), _of_two(b, c, d))


@meaning("shl", INTEGERS, operands="tu", rule=MOVES_FIRST)
def shift_left(a: int, b: int) -> int:
    return (a << (b & 63)) if b < 64 else 0


@meaning("shr", "s16 s32 s64", operands="tu", rule=MOVES_FIRST)
def shift_right_signed(a: int, b: int) -> int:
    return a >> min(b, 63)


@meaning("shr", INTEGERS, operands="tu", rule=MOVES_FIRST)
def shift_right_unsigned(a: int, b: int) -> int:
    return shift_right(a, b & 63) if b < 64 else 0


@inlined
def _joined(low: int, high: int) -> int:
    return (high << 32) | low


@meaning("shf.l.wrap", "b32", rule=MOVES_TWO)
def funnel_left(a: int, b: int, c: int) -> int:
    return shift_right(_joined(a, b), 32 - (c & 31))


@meaning("shf.l.clamp", "b32", rule=MOVES_TWO)
def funnel_left_clamped(a: int, b: int, c: int) -> int:
    return shift_right(_joined(a, b), 32 - min(c, 32))


@meaning("shf.r.wrap", "b32", rule=MOVES_TWO)
def funnel_right(a: int, b: int, c: int) -> int:
    return shift_right(_joined(a, b), c & 31)


@meaning("shf.r.clamp", "b32", rule=MOVES_TWO)
def funnel_right_clamped(a: int, b: int, c: int) -> int:
    return shift_right(_joined(a, b), min(c, 32))


@meaning("popc", "b32 b64", result="u")
def population(a: int) -> int:
    return count_ones(a)


@meaning("clz", "b32 b64", result="u")
def count_leading_zeros(a: int, bits: int) -> int:
    return leading_zeros(a) - (64 - bits)


@meaning("brev", "b32 b64", rule=MOVES_FIRST)
def reverse(a: int, bits: int) -> int:
    return shift_right(reverse_bits(a), 64 - bits)


@meaning("bfind", INTEGERS, result="u")
def find_top_bit(a: int, mode: int) -> int:
    return 63 - leading_zeros(~a if (mode & SIGNED) and a < 0 else a)


@meaning("bfind.shiftamt", INTEGERS, result="u")
def find_top_bit_shift(a: int, bits: int, mode: int) -> int:
    position = find_top_bit(a, mode)
    return -1 if position < 0 else bits - 1 - position


@meaning("fns", "b32", cheap=False)
def find_nth_set(a: int, b: int, c: int) -> int:
    """The c-th set bit of a, counting from bit b; downwards when c is negative."""
    offset = field_of(c, 0, 32, SIGNED)
    if offset == 0:
        return b if b < 32 and bit_at(a, b) else -1
    position = b
    wanted = abs(offset)
    while 0 <= position < 32:
        wanted -= bit_at(a, position)
        if wanted == 0:
            return position
        position += 1 if offset > 0 else -1
    return -1


@meaning("bfe", INTEGERS, operands="tuu", rule=MOVES_FIRST)
def extract_field(a: int, b: int, c: int, bits: int, mode: int) -> int:
    start = b & 255
    length = c & 255
    kept = low_bits(max(min(length, bits - start), 0))
    field = shift_right(a, min(start, 63)) & kept
    if (mode & SIGNED) and length > 0 and bit_at(a, min(start + length, bits) - 1):
        return field | ~kept
    return field


@meaning("bfi", "b16 b32 b64", operands="ttuu", rule=MOVES_TWO)
def insert_field(a: int, b: int, c: int, d: int) -> int:
    start = c & 255
    length = d & 255
    mask = shift_left(low_bits(length), start)
    return (b & ~mask) | (shift_left(a, start) & mask)


@meaning("bmsk.clamp", "b32", cheap=False)
def bit_mask_clamped(a: int, b: int) -> int:
    return low_bits(min(b, 32)) << min(a, 32)


@meaning("bmsk.wrap", "b32", cheap=False)
def bit_mask(a: int, b: int) -> int:
    return low_bits(b & 31) << (a & 31)


@meaning("szext.clamp", "s32 u32", operands="tu", rule=MOVES_FIRST, cheap=False)
def extend_clamped(a: int, b: int, mode: int) -> int:
    return extract_field(a, 0, min(b, 32), 32, mode)


@meaning("szext.wrap", "s32 u32", operands="tu", rule=MOVES_FIRST, cheap=False)
def extend(a: int, b: int, mode: int) -> int:
    return extract_field(a, 0, b & 31, 32, mode)


@inlined
def _byte(source: int, selector: int) -> int:
    """The byte of `source` that a selector picks. If its bit 3 is set, that byte's sign instead."""
    byte = shift_right(source, 8 * (selector & 7))
    return (-bit_at(byte, 7) if selector & 8 else byte) & 255


@meaning("prmt", "b32", rule=MOVES_TWO)
def permute(a: int, b: int, c: int) -> int:
    source = _joined(a, b)
    low = _byte(source, c) | (_byte(source, c >> 4) << 8)
    return low | (_byte(source, c >> 8) << 16) | (_byte(source, c >> 12) << 24)


@inlined
def _permute_by_table(a: int, b: int, c: int, selectors: int) -> int:
    """Permute by one of four 16-bit selectors. The low two bits of c pick it, 0 the lowest."""
    return permute(a, b, selectors >> (16 * (c & 3)))


@meaning("prmt.f4e", "b32", rule=MOVES_TWO, cheap=False)
def permute_forward(a: int, b: int, c: int) -> int:
    return _permute_by_table(a, b, c, 0x6543_5432_4321_3210)


@meaning("prmt.b4e", "b32", rule=MOVES_TWO, cheap=False)
def permute_backward(a: int, b: int, c: int) -> int:
    return _permute_by_table(a, b, c, 0x0123_7012_6701_5670)


@meaning("prmt.rc8", "b32", rule=MOVES_TWO, cheap=False)
def replicate_byte(a: int, b: int, c: int) -> int:
    return _permute_by_table(a, b, c, 0x3333_2222_1111_0000)


@meaning("prmt.ecl", "b32", rule=MOVES_TWO, cheap=False)
def clamp_left_edge(a: int, b: int, c: int) -> int:
    return _permute_by_table(a, b, c, 0x3333_3222_3211_3210)


@meaning("prmt.ecr", "b32", rule=MOVES_TWO, cheap=False)
def clamp_right_edge(a: int, b: int, c: int) -> int:
    return _permute_by_table(a, b, c, 0x3210_2210_1110_0000)


@meaning("prmt.rc16", "b32", rule=MOVES_TWO, cheap=False)
def replicate_half(a: int, b: int, c: int) -> int:
    return _permute_by_table(a, b, c, 0x3232_1010_3232_1010)
