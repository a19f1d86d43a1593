"""Logic, shifts and bit fields."""

from redlab.lockstep.codes import ANDS, BITWISE, MOVES_FIRST, MOVES_TWO, ORS
from redlab.lockstep.instructions.integer import low_bits
from redlab.lockstep.instructions.table import INTEGERS, SIGNED, meaning
from redlab.lockstep.native.jit import inlined
from redlab.lockstep.native.primitives import count_ones, leading_zeros, reverse_bits, shift_right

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


@meaning("lop3", "b32", rule=BITWISE, cheap=False)
def truth_table(a: int, b: int, c: int, d: int) -> int:
    result = 0
    for row in range(8):
        if d >> row & 1:
            result |= (a if row & 4 else ~a) & (b if row & 2 else ~b) & (c if row & 1 else ~c)
    return result


@meaning("shl", INTEGERS, operands="tu", rule=MOVES_FIRST)
def shift_left(a: int, b: int) -> int:
    return a << (b & 63) if b < 64 else 0


@meaning("shr", "s16 s32 s64", operands="tu", rule=MOVES_FIRST)
def shift_right_signed(a: int, b: int) -> int:
    return a >> min(b, 63)


@meaning("shr", INTEGERS, operands="tu", rule=MOVES_FIRST)
def shift_right_unsigned(a: int, b: int) -> int:
    return shift_right(a, b & 63) if b < 64 else 0


@meaning("shf.l.wrap", "b32", rule=MOVES_TWO)
def funnel_left(a: int, b: int, c: int) -> int:
    return shift_right(b << 32 | a, 32 - (c & 31))


@meaning("shf.l.clamp", "b32", rule=MOVES_TWO, cheap=False)
def funnel_left_clamped(a: int, b: int, c: int) -> int:
    return shift_right(b << 32 | a, 32 - min(c, 32))


@meaning("shf.r.wrap", "b32", rule=MOVES_TWO)
def funnel_right(a: int, b: int, c: int) -> int:
    return shift_right(b << 32 | a, c & 31)


@meaning("shf.r.clamp", "b32", rule=MOVES_TWO, cheap=False)
def funnel_right_clamped(a: int, b: int, c: int) -> int:
    return shift_right(b << 32 | a, min(c, 32))


@meaning("popc", "b32 b64", result="u", cheap=False)
def population(a: int) -> int:
    return count_ones(a)


@meaning("clz", "b32 b64", result="u", cheap=False)
def count_leading_zeros(a: int, bits: int) -> int:
    return leading_zeros(a) - (64 - bits)


@meaning("brev", "b32 b64", rule=MOVES_FIRST, cheap=False)
def reverse(a: int, bits: int) -> int:
    return shift_right(reverse_bits(a), 64 - bits)


@meaning("bfind", INTEGERS, result="u", cheap=False)
def find_top_bit(a: int, mode: int) -> int:
    return 63 - leading_zeros(~a if mode & SIGNED and a < 0 else a)


@meaning("bfind.shiftamt", INTEGERS, result="u", cheap=False)
def find_top_bit_shift(a: int, bits: int, mode: int) -> int:
    position = find_top_bit(a, mode)
    return -1 if position < 0 else bits - 1 - position


@meaning("fns", "b32", cheap=False)
def find_nth_set(a: int, b: int, c: int) -> int:
    """The c-th set bit of a, counting from bit b; downwards when c is negative."""
    offset = (c ^ 1 << 31) - (1 << 31)
    if offset == 0:
        return b if b < 32 and a >> b & 1 else -1
    position, wanted = b, abs(offset)
    while 0 <= position < 32:
        wanted -= a >> position & 1
        if wanted == 0:
            return position
        position += 1 if offset > 0 else -1
    return -1


@meaning("bfe", INTEGERS, operands="tuu", rule=MOVES_FIRST, cheap=False)
def extract_field(a: int, b: int, c: int, bits: int, mode: int) -> int:
    start, length = b & 255, c & 255
    kept = low_bits(max(min(length, bits - start), 0))
    field = shift_right(a, min(start, 63)) & kept
    if mode & SIGNED and length and a >> min(start + length - 1, bits - 1) & 1:
        return field | ~kept
    return field


@meaning("bfi", "b16 b32 b64", operands="ttuu", rule=MOVES_TWO)
def insert_field(a: int, b: int, c: int, d: int) -> int:
    start = c & 255
    field = low_bits(d & 255) << (start & 63) if start < 64 else 0
    return b & ~field | a << (start & 63) & field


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


@meaning("prmt", "b32", rule=MOVES_TWO, cheap=False)
def permute(a: int, b: int, c: int) -> int:
    result = 0
    for index in range(4):
        selector = c >> 4 * index
        byte = (b << 32 | a) >> 8 * (selector & 7) & 255
        result |= ((byte >> 7) * 255 if selector & 8 else byte) << 8 * index
    return result


@inlined
def _permute_by_table(a: int, b: int, c: int, selectors: int) -> int:
    return permute(a, b, selectors >> 16 * (c & 3))


@meaning("prmt.f4e", "b32", rule=MOVES_TWO, cheap=False)
def permute_forward(a: int, b: int, c: int) -> int:
    return _permute_by_table(a, b, c, 0x6543_5432_4321_3210)


@meaning("prmt.b4e", "b32", rule=MOVES_TWO, cheap=False)
def permute_backward(a: int, b: int, c: int) -> int:
    return _permute_by_table(a, b, c, 0x0123_7012_6701_5670)
