"""Float formats and rounding modes that the CPU lacks, at the level of bits.

A narrow result is first computed in float64 and rounded to odd, which keeps enough to round it
once more, correctly, in any mode.
"""

import math

from redlab.lockstep.engine.dialect.jit import compiled, inlined
from redlab.lockstep.engine.dialect.primitives import (
    as_f64,
    f64_bits,
    fma_f64,
    leading_zeros,
    pinned,
    set_rounding,
    shift_right,
    square_root,
)
from redlab.lockstep.engine.instructions.integer import low_bits
from redlab.lockstep.engine.instructions.table import (
    DOWN,
    E2M1,
    E2M3,
    E3M2,
    E4M3,
    F64,
    FINITE,
    FLUSH,
    NEAREST,
    NEAREST_AWAY,
    RELU,
    ROUNDING,
    SATURATE,
    TF32,
    TO_ZERO,
    UP,
)

SUM, PRODUCT, FUSED, QUOTIENT, ROOT = range(5)

# By format, in the order of table.FORMATS
_FRACTION_BITS = (52, 23, 10, 7, 10, 3, 2, 3, 2, 1)
_EXPONENT_BITS = (11, 8, 5, 8, 8, 4, 5, 2, 3, 2)
_CPU_ROUNDING = (1, 0, 3, 2, 1)  # C's FLT_ROUNDS for each rounding of table.py
_F64_FRACTION_BITS = 52
_F64_BIAS = 1023
_F64_EXPONENT_MASK = 0x7FF
_TF32_PADDING = 13  # it fills the upper bits of a 32-bit register


@inlined
def sign_bit(form: int) -> int:
    return 1 << (_FRACTION_BITS[form] + _EXPONENT_BITS[form])


@inlined
def power_of_two(power: int) -> float:
    return as_f64((power + _F64_BIAS) << _F64_FRACTION_BITS)


@inlined
def _bias(form: int) -> int:
    return low_bits(_EXPONENT_BITS[form] - 1)


@compiled
def _infinity(form: int) -> int:
    """The bits one past the largest finite value: infinity, or NaN in E4M3, or neither if smaller."""
    if form in (E2M3, E3M2, E2M1):
        return sign_bit(form)
    return 0x7F if form == E4M3 else sign_bit(form) - (1 << _FRACTION_BITS[form])


@compiled
def unpack(bits: int, form: int, mode: int) -> float:
    if form == F64 and not (mode & FLUSH):
        return as_f64(bits)
    width = _FRACTION_BITS[form]
    magnitude = bits & (sign_bit(form) - 1)
    exponent = magnitude >> width
    fraction = magnitude & low_bits(width)
    if magnitude >= _infinity(form):
        value = math.nan if fraction else math.inf
    elif exponent == 0 and (mode & FLUSH):
        value = 0.0
    elif form == F64:
        value = as_f64(magnitude)
    else:
        significand = (fraction | (1 << width)) if exponent else fraction
        value = significand * power_of_two(max(exponent, 1) - _bias(form) - width)
    return -value if bits & sign_bit(form) else value


@compiled
def pack(is_negative: bool, significand: int, power: int, form: int, mode: int) -> int:
    """Round significand * 2**power, with the significand unsigned, to a format."""
    sign = sign_bit(form) if is_negative else 0
    if significand == 0:
        return sign
    width = _FRACTION_BITS[form]
    lowest_exponent = 1 - _bias(form)
    rounding = mode & ROUNDING
    spare = leading_zeros(significand)
    exponent = 63 - spare + power
    normalized = significand << spare
    # Keep 62 bits, and fold the last two into a sticky bit.
    aligned = shift_right(normalized, 2) | int((normalized & 3) != 0)
    dropped = 61 - width + max(lowest_exponent - exponent, 0)
    if dropped > 62:
        aligned = 1
        dropped = 62
    kept = aligned >> dropped
    rest = aligned & low_bits(dropped)
    half = 1 << (dropped - 1)
    is_outward = rounding == (DOWN if is_negative else UP)
    if rounding == NEAREST:
        kept += int(rest > half or (rest == half and (kept & 1) == 1))
    elif rounding == NEAREST_AWAY:
        kept += int(rest >= half)
    elif is_outward:
        kept += int(rest != 0)
    magnitude = (max(exponent - lowest_exponent, 0) << width) + kept
    if magnitude >= _infinity(form):
        overflows = (is_outward or rounding in (NEAREST, NEAREST_AWAY)) and not (mode & FINITE)
        magnitude = _infinity(form) - int(not overflows)
    is_subnormal = (magnitude >> width) == 0
    return sign if is_subnormal and (mode & FLUSH) else sign | magnitude


@compiled
def finish(value: float, form: int, mode: int) -> int:
    """The bits of a result, after saturation, rounding and flushing."""
    if mode & SATURATE:
        value = min(value, 1.0) if value > 0 else 0.0
    if (mode & RELU) and value <= 0:
        value = 0.0
    bits = f64_bits(value)
    if form == F64 and not (mode & FLUSH):
        return bits
    exponent = (bits >> _F64_FRACTION_BITS) & _F64_EXPONENT_MASK
    fraction = bits & low_bits(_F64_FRACTION_BITS)
    if value != value:
        result = sign_bit(form) - 1  # NaN, or the largest value of a format that has none
    elif exponent == _F64_EXPONENT_MASK:
        magnitude = _infinity(form) - (1 if mode & FINITE else 0)
        result = (sign_bit(form) if bits < 0 else 0) | magnitude
    else:
        significand = (fraction | (1 << _F64_FRACTION_BITS)) if exponent else fraction
        power = max(exponent, 1) - _F64_BIAS - _F64_FRACTION_BITS
        result = pack(bits < 0, significand, power, form, mode)
    return (result << _TF32_PADDING) if form == TF32 else result


@compiled
def _directed(operation: int, x: float, y: float, z: float, rounding: int) -> float:
    set_rounding(_CPU_ROUNDING[rounding])
    x = pinned(x)
    y = pinned(y)
    z = pinned(z)
    if operation == SUM:
        result = x + y
    elif operation == PRODUCT:
        result = x * y
    elif operation == FUSED:
        result = fma_f64(x, y, z)
    else:
        result = x / y if operation == QUOTIENT else square_root(x)
    result = pinned(result)
    set_rounding(_CPU_ROUNDING[NEAREST])
    return result


@compiled
def calculate(operation: int, x: float, y: float, z: float, form: int, mode: int) -> int:
    """The correctly rounded result of an operation."""
    rounding = min(mode & ROUNDING, NEAREST_AWAY)
    if form == F64 or rounding in (TO_ZERO, DOWN, UP):
        return finish(_directed(operation, x, y, z, rounding), form, mode)
    low = _directed(operation, x, y, z, DOWN)
    high = _directed(operation, x, y, z, UP)
    return finish(low if f64_bits(low) & 1 else high, form, mode)
