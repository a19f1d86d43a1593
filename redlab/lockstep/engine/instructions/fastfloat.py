"""What softfloat.py does, for float32, float16 and bfloat16 alone, in code that vectorises.

There are no loops, tables or changes of the CPU's rounding mode, and only operations whose results
IEEE 754 fixes. So every processor gives the same bits.
"""

import math

from redlab.lockstep.engine.dialect.jit import inlined
from redlab.lockstep.engine.dialect.primitives import as_f64, f64_bits
from redlab.lockstep.engine.instructions.integer import SIGN_BIT
from redlab.lockstep.engine.instructions.softfloat import power_of_two
from redlab.lockstep.engine.instructions.table import (
    DOWN,
    F64,
    FINITE,
    FLUSH,
    FORMAT_MASK,
    FORMAT_SHIFT,
    NEAREST,
    RELU,
    ROUNDING,
    SATURATE,
    UP,
)

# A byte for each of the first four of table.FORMATS, from the lowest up
_FRACTION_BITS = int.from_bytes([52, 23, 10, 7], "little")
_EXPONENT_BITS = int.from_bytes([11, 8, 5, 8], "little")
_F64_INFINITY = 0x7FF << 52
F64_NAN = 0xFFF << 51


@inlined
def format_of(mode: int) -> int:
    return (mode >> FORMAT_SHIFT) & FORMAT_MASK


@inlined
def _fraction_bits(form: int) -> int:
    return (_FRACTION_BITS >> (8 * form)) & 63


@inlined
def _bias(form: int) -> int:
    return (1 << (((_EXPONENT_BITS >> (8 * form)) & 63) - 1)) - 1


@inlined
def least_normal(form: int) -> int:
    """The bits of the smallest normal value of a format, which may be float64."""
    return 1 << _fraction_bits(form)


@inlined
def infinity(form: int) -> int:
    """The bits of the positive infinity of a format, which may be float64."""
    return (2 * _bias(form) + 1) << _fraction_bits(form)


@inlined
def sign_of(form: int) -> int:
    """The sign bit of a format, which may be float64."""
    return (2 * _bias(form) + 2) << _fraction_bits(form)


@inlined
def magnitude_of(bits: int, form: int, mode: int) -> int:
    """The bits without the sign, flushed if the mode says so."""
    magnitude = bits & ~sign_of(form)
    return 0 if magnitude < (least_normal(form) if mode & FLUSH else 0) else magnitude


@inlined
def widen(bits: int, form: int, mode: int) -> float:
    """The value of a float32, a float16 or a bfloat16, flushed if the mode says so."""
    magnitude = magnitude_of(bits, form, mode)
    scale = power_of_two(1023 - _bias(form))
    wide = f64_bits(as_f64(magnitude << (52 - _fraction_bits(form))) * scale)
    wide = _F64_INFINITY if magnitude == infinity(form) else wide
    wide = F64_NAN if magnitude > infinity(form) else wide
    return as_f64(wide | (SIGN_BIT if bits & sign_of(form) else 0))


@inlined
def operand(bits: int, mode: int) -> float:
    return widen(bits, format_of(mode), mode)


@inlined
def narrow(value: float, form: int, mode: int) -> int:
    """The bits of a result, after saturation, rounding and flushing. Ties go to even."""
    value = 1.0 if value > (1.0 if mode & SATURATE else math.inf) else value
    value = 0.0 if value <= (0.0 if mode & (SATURATE | RELU) else math.nan) else value
    width = _fraction_bits(form)
    bias = _bias(form)
    rounding = mode & ROUNDING
    is_negative = f64_bits(value) < 0
    unsigned = f64_bits(value) & ~SIGN_BIT
    capped = min(unsigned, (1024 + bias) << 52)
    exponent = max(capped >> 52, 1024 - bias)
    # Adding a power of two whose last place is the result's makes the CPU do the rounding.
    size = as_f64(capped)
    shifter = as_f64((exponent + 52 - width) << 52)
    shifted = size + shifter
    magnitude = ((exponent - 1024 + bias) << width) + f64_bits(shifted) - f64_bits(shifter)
    if rounding != NEAREST:
        if rounding == (DOWN if is_negative else UP):
            magnitude = min(magnitude + int(shifted - shifter < size), infinity(form))
        else:
            overflows = (magnitude == infinity(form)) & (unsigned < _F64_INFINITY)
            magnitude -= int((shifted - shifter > size) | overflows)
    magnitude = magnitude_of(min(magnitude, infinity(form) - int((mode & FINITE) != 0)), form, mode)
    if unsigned > _F64_INFINITY:
        return 0 if mode & SATURATE else sign_of(form) - 1
    return magnitude | (sign_of(form) if is_negative else 0)


@inlined
def result(value: float, mode: int) -> int:
    return narrow(value, format_of(mode), mode)


@inlined
def nearest(value: float, mode: int) -> int:
    """The bits of a result rounded to nearest. It heeds only FLUSH, and so makes little code."""
    return narrow(value, format_of(mode), mode & FLUSH)


@inlined
def odd_sum(x: float, y: float, mode: int) -> float:
    """x + y, rounded to odd, so that `narrow` can round it once more in any mode."""
    total = x + y
    rest = total - x
    error = (x - (total - rest)) + (y - rest)  # exact (Knuth's two-sum), or NaN
    bits = f64_bits(total)
    if abs(error) > 0:
        return as_f64((bits + ((bits ^ f64_bits(error)) >> 63)) | 1)
    # Rounding down, opposite terms sum to -0.
    signs = (f64_bits(x) | f64_bits(y)) & (SIGN_BIT if (mode & ROUNDING) == DOWN else 0)
    return as_f64(signs) if (bits == 0) else total


@inlined
def value_in(bits: int, form: int, mode: int) -> float:
    """The value of a float of any of the four formats. A float64 is never flushed."""
    return as_f64(bits) if form == F64 else widen(bits, form, mode)
