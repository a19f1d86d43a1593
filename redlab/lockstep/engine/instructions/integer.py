"""Integer arithmetic, comparison and selection."""

from redlab.lockstep.engine.codes import ADDS, DIVIDES, MOVES_FIRST, MULTIPLIES, SELECTS
from redlab.lockstep.engine.dialect.jit import inlined
from redlab.lockstep.engine.dialect.primitives import (
    as_f64,
    below,
    f64_bits,
    round_to_zero,
    shift_right,
    signed_quotient,
    unsigned_high_product,
    unsigned_quotient,
)
from redlab.lockstep.engine.instructions.table import (
    ANY_TYPE,
    COMPARISON_NAMES,
    EQUAL,
    GREATER,
    INTEGERS,
    LESS,
    RELU,
    RESULT_SHIFT,
    SIGNED,
    SIGNED_RESULT,
    meaning,
)

SIGN_BIT = -(1 << 63)

_UP_TO_32_BITS = "s8 u8 s16 u16 s32 u32"
_SHIFTER = 1.5 * 2.0**52  # floats near it are one apart


@inlined
def low_bits(count: int) -> int:
    return -1 if count >= 64 else (1 << count) - 1


@inlined
def _is_less(a: int, b: int, mode: int) -> bool:
    flip = 0 if mode & SIGNED else SIGN_BIT
    return (a ^ flip) < (b ^ flip)


@inlined
def bit_at(value: int, position: int) -> int:
    return (value >> position) & 1


@inlined
def _saturated(value: int, bits: int, mode: int) -> int:
    """A value clamped to the range of an integer type of up to 32 bits."""
    highest = low_bits(bits - 1 if mode & SIGNED else bits)
    return min(max(value, -highest - 1 if mode & SIGNED else 0), highest)


@inlined
def field_of(value: int, start: int, width: int, signed: int) -> int:
    field = (value >> start) & low_bits(width)
    sign = (1 << (width - 1)) if signed else 0
    return (field ^ sign) - sign


@meaning("mov", ANY_TYPE, rule=MOVES_FIRST)
def move(a: int) -> int:
    return a


@meaning("add", INTEGERS, rule=ADDS)
def add(a: int, b: int) -> int:
    return a + b


@meaning("sub", INTEGERS, rule=ADDS)
def subtract(a: int, b: int) -> int:
    return a - b


@meaning("add.sat", _UP_TO_32_BITS, cheap=False)
def add_saturating(a: int, b: int, bits: int, mode: int) -> int:
    return _saturated(a + b, bits, mode)


@meaning("sub.sat", _UP_TO_32_BITS, cheap=False)
def subtract_saturating(a: int, b: int, bits: int, mode: int) -> int:
    return _saturated(a - b, bits, mode)


@meaning("addc", INTEGERS, operands="ttp", rule=ADDS)
def add_with_carry(a: int, b: int, c: int) -> int:
    return a + b + c


@meaning("addc.carry_out", INTEGERS, operands="ttp", result="p")
def carry_out(a: int, b: int, c: int, bits: int) -> int:
    first = a & low_bits(bits)
    total = (a + b + c) & low_bits(bits)
    return int(below(total, first) or (c == 1 and total == first))


@meaning("mul.lo", INTEGERS, rule=MULTIPLIES)
def multiply(a: int, b: int) -> int:
    return a * b


@meaning("mul.wide", "s16 u16 s32 u32", result="w", rule=MULTIPLIES)
def multiply_wide(a: int, b: int) -> int:
    return a * b


@meaning("mul.hi", _UP_TO_32_BITS)
def multiply_words_high(a: int, b: int, bits: int) -> int:
    return (a * b) >> bits


@meaning("mul.hi", INTEGERS)
def multiply_high(a: int, b: int, bits: int, mode: int) -> int:
    if bits < 64:
        return (a * b) >> bits
    high = unsigned_high_product(a, b)
    if mode & SIGNED:  # read as unsigned, a negative factor is 2**64 too large
        high -= (b if a < 0 else 0) + (a if b < 0 else 0)
    return high


@meaning("mad.lo", INTEGERS, rule=MULTIPLIES)
def multiply_add(a: int, b: int, c: int) -> int:
    return a * b + c


@meaning("mad.wide", "s16 u16 s32 u32", operands="ttw", result="w", rule=MULTIPLIES)
def multiply_add_wide(a: int, b: int, c: int) -> int:
    return a * b + c


@meaning("mad.hi", INTEGERS, cheap=False)
def multiply_add_high(a: int, b: int, c: int, bits: int, mode: int) -> int:
    return multiply_high(a, b, bits, mode) + c


@meaning("mad.hi.sat", "s32", cheap=False)
def multiply_add_high_saturating(a: int, b: int, c: int) -> int:
    return _saturated(((a * b) >> 32) + c, 32, SIGNED)


@meaning("mul24.lo", "s32 u32", cheap=False)
def multiply24(a: int, b: int, mode: int) -> int:
    return field_of(a, 0, 24, mode & SIGNED) * field_of(b, 0, 24, mode & SIGNED)


@meaning("mul24.hi", "s32 u32", cheap=False)
def multiply24_high(a: int, b: int, mode: int) -> int:
    return multiply24(a, b, mode) >> 16


@meaning("mad24.lo", "s32 u32", cheap=False)
def multiply24_add(a: int, b: int, c: int, mode: int) -> int:
    return multiply24(a, b, mode) + c


@meaning("mad24.hi", "s32 u32", cheap=False)
def multiply24_add_high(a: int, b: int, c: int, mode: int) -> int:
    return (multiply24(a, b, mode) >> 16) + c


@meaning("mad24.hi.sat", "s32", cheap=False)
def multiply24_add_high_saturating(a: int, b: int, c: int) -> int:
    return _saturated(multiply24_add_high(a, b, c, SIGNED), 32, SIGNED)


@meaning("clmad.lo", "u64", cheap=False)
def carryless_multiply_add(a: int, b: int, c: int) -> int:
    for position in range(64):
        if bit_at(a, position):
            c ^= b << position
    return c


@meaning("clmad.hi", "u64", cheap=False)
def carryless_multiply_add_high(a: int, b: int, c: int) -> int:
    for position in range(1, 64):
        if bit_at(a, position):
            c ^= shift_right(b, 64 - position)
    return c


@inlined
def small_float(value: int) -> float:
    """An integer of up to 51 bits as a float. Few processors can convert a vector of int64."""
    return as_f64(value + f64_bits(_SHIFTER)) - _SHIFTER


@inlined
def small_integer(value: float) -> int:
    """The integer nearest to a float of less than 2**51, in code that vectorises."""
    return f64_bits(value + _SHIFTER) - f64_bits(_SHIFTER)


@meaning("div", _UP_TO_32_BITS, rule=DIVIDES)
def divide_words(a: int, b: int) -> int:
    """Divide by way of float64, which has so many digits that no quotient rounds across an integer."""
    return -1 if b == 0 else small_integer(round_to_zero(small_float(a) / small_float(b)))


@meaning("rem", _UP_TO_32_BITS, rule=DIVIDES)
def remainder_of_words(a: int, b: int) -> int:
    return -1 if b == 0 else a - divide_words(a, b) * b


@meaning("div", INTEGERS, rule=DIVIDES, cheap=False)
def divide(a: int, b: int, mode: int) -> int:
    if b == 0:  # unspecified by the ISA; NVIDIA's hardware gives all ones
        return -1
    if not mode & SIGNED:
        return unsigned_quotient(a, b)
    return -a if b == -1 else signed_quotient(a, b)


@meaning("rem", INTEGERS, rule=DIVIDES, cheap=False)
def remainder(a: int, b: int, mode: int) -> int:
    return -1 if b == 0 else a - divide(a, b, mode) * b


@meaning("abs", INTEGERS)
def absolute(a: int) -> int:
    return -a if a < 0 else a


@meaning("neg", INTEGERS, rule=ADDS)
def negate(a: int) -> int:
    return -a


@meaning("min", INTEGERS, options="relu")
def minimum(a: int, b: int, mode: int) -> int:
    chosen = a if _is_less(a, b, mode) else b
    return max(chosen, 0 if mode & RELU else SIGN_BIT)


@meaning("max", INTEGERS, options="relu")
def maximum(a: int, b: int, mode: int) -> int:
    chosen = b if _is_less(a, b, mode) else a
    return max(chosen, 0 if mode & RELU else SIGN_BIT)


@meaning("sad", INTEGERS, cheap=False)
def add_absolute_difference(a: int, b: int, c: int, mode: int) -> int:
    return c + (b - a if _is_less(a, b, mode) else a - b)


@inlined
def _dot(a: int, b: int, width: int, mode: int) -> int:
    total = 0
    for index in range(32 // width):
        left = field_of(a, index * width, width, mode & SIGNED_RESULT)
        total += left * field_of(b, index * 8, 8, mode & SIGNED)
    return total


@meaning("dp4a", "s32 u32", "s32 u32", cheap=False)
def dot_bytes(a: int, b: int, c: int, mode: int) -> int:
    return c + _dot(a, b, 8, mode)


@meaning("dp2a.lo", "s32 u32", "s32 u32", cheap=False)
def dot_halves_low(a: int, b: int, c: int, mode: int) -> int:
    return c + _dot(a, b, 16, mode)


@meaning("dp2a.hi", "s32 u32", "s32 u32", cheap=False)
def dot_halves_high(a: int, b: int, c: int, mode: int) -> int:
    return c + _dot(a, b >> 16, 16, mode)


@meaning("setp", INTEGERS, options=COMPARISON_NAMES, result="p")
def compare(a: int, b: int, mode: int) -> int:
    unequal = LESS if _is_less(a, b, mode) else GREATER
    outcome = EQUAL if a == b else unequal
    return int((outcome & mode) != 0)


@meaning("selp", ANY_TYPE, operands="ttp", rule=SELECTS)
def select(a: int, b: int, c: int) -> int:
    return a if c else b


@meaning("cvt", INTEGERS, INTEGERS, operands="s", rule=MOVES_FIRST)
def convert(a: int) -> int:
    return a


@meaning("cvt.sat", INTEGERS, INTEGERS, operands="s", cheap=False)
def convert_saturating(a: int, mode: int) -> int:
    width = mode >> RESULT_SHIFT
    highest = low_bits(width - 1 if mode & SIGNED_RESULT else width)
    if (mode & SIGNED) and a < 0:
        return max(a, ~highest) if mode & SIGNED_RESULT else 0
    return highest if below(highest, a) else a


@inlined
def _packed_pair(a: int, b: int, mode: int) -> int:
    width = mode >> RESULT_SHIFT
    high = convert_saturating(a, mode | SIGNED)
    low = convert_saturating(b, mode | SIGNED)
    return ((high & low_bits(width)) << width) | (low & low_bits(width))


@meaning("cvt.pack.sat", "u16 s16", "s32", operands="ss", result="u", cheap=False)
def pack_halves(a: int, b: int, mode: int) -> int:
    return _packed_pair(a, b, mode)


@meaning("cvt.pack.sat", "u8 s8", "s32", "b32", operands="uuu", result="u", cheap=False)
def pack_bytes(a: int, b: int, c: int, mode: int) -> int:
    return (c << 16) | _packed_pair(field_of(a, 0, 32, 1), field_of(b, 0, 32, 1), mode)


@meaning("isspacep", "u64", result="p")
def is_in_window(a: int, b: int, c: int) -> int:
    """Whether bits 32 and up of a lie in b..c. Lowering supplies the bounds."""
    return int(b <= shift_right(a, 32) <= c)


# These four exist only inside atom and red, where `a` is the value in memory.


@meaning("exch", INTEGERS)
def exchange(a: int, b: int) -> int:
    return b


@meaning("cas", INTEGERS)
def compare_and_swap(a: int, b: int, c: int) -> int:
    return c if a == b else a


@meaning("inc", "u32 u64", cheap=False)
def increment(a: int, b: int) -> int:
    return a + 1 if below(a, b) else 0


@meaning("dec", "u32 u64", cheap=False)
def decrement(a: int, b: int) -> int:
    return b if a == 0 or below(b, a) else a - 1
