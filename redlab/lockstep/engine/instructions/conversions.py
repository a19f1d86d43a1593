"""Conversions to and from floats of any format, in any mode, through software floats.

The usual ones are in vector_conversions.py, and those between integers in integer.py.
"""

import math

from redlab.lockstep.engine.dialect.jit import compiled
from redlab.lockstep.engine.dialect.primitives import (
    round_down,
    round_to_even,
    round_to_zero,
    round_up,
)
from redlab.lockstep.engine.instructions.fastfloat import format_of
from redlab.lockstep.engine.instructions.floating import value_of
from redlab.lockstep.engine.instructions.integer import SIGN_BIT, low_bits
from redlab.lockstep.engine.instructions.softfloat import finish, pack, power_of_two, unpack
from redlab.lockstep.engine.instructions.table import (
    BF16,
    DOWN,
    F32,
    F64,
    FINITE,
    FLOATS,
    FLUSH,
    INTEGERS,
    RESULT_SHIFT,
    ROUNDING,
    SIGNED,
    SIGNED_RESULT,
    SMALL_FLOATS,
    TO_INTEGER,
    TO_ZERO,
    UP,
    in_software,
)

_CONVERSION = "rn rz rm rp rna rni rzi rmi rpi ftz sat relu satfinite"
# A scale (ue8m0) is a power of two: float32's exponent, with no sign and no fraction.
_SCALE_BIAS = 127
_SCALE_NAN = 0xFF


@compiled
def _conversion_input(a: int, mode: int) -> float:
    value = value_of(a, mode if format_of(mode) == F32 else mode & ~FLUSH)
    rounding = mode & ROUNDING
    if not (mode & TO_INTEGER):
        return value
    if rounding == TO_ZERO:
        return round_to_zero(value)
    if rounding == DOWN:
        return round_down(value)
    return round_up(value) if rounding == UP else round_to_even(value)


@in_software(
    "cvt",
    f"{FLOATS} {SMALL_FLOATS} tf32",
    f"{FLOATS} {SMALL_FLOATS}",
    options=_CONVERSION,
    operands="s",
)
def convert(a: int, mode: int) -> int:
    form = mode >> RESULT_SHIFT
    return finish(_conversion_input(a, mode), form, mode if form == F32 else mode & ~FLUSH)


@in_software("cvt", FLOATS, INTEGERS, options=_CONVERSION, operands="s")
def convert_from_integer(a: int, mode: int) -> int:
    form = mode >> RESULT_SHIFT
    is_negative = (mode & SIGNED) != 0 and a < 0
    rounded = pack(is_negative, -a if is_negative else a, 0, form, mode)
    return finish(unpack(rounded, form, 0), form, mode)


@in_software("cvt", INTEGERS, FLOATS, options=_CONVERSION, operands="s")
def convert_to_integer(a: int, mode: int) -> int:
    """Convert with saturation. NaN gives 0, or the sign bit alone when either type has 64 bits."""
    value = _conversion_input(a, mode)
    width = mode >> RESULT_SHIFT
    if value != value:
        return (1 << (width - 1)) if width == 64 or format_of(mode) == F64 else 0
    digits = width - 1 if mode & SIGNED_RESULT else width
    limit = power_of_two(digits)
    if value >= limit:
        return low_bits(digits)
    if value < 0:
        return int(max(value, -limit)) if mode & SIGNED_RESULT else 0
    return (int(value - 2.0**63) ^ SIGN_BIT) if value >= 2.0**63 else int(value)


@in_software("cvt", "ue8m0", "f32 bf16", options="rz rp satfinite", operands="s")
def convert_to_scale(a: int, mode: int) -> int:
    size = abs(value_of(a, mode))
    if size != size:
        return _SCALE_NAN
    scale = finish(size, F32, 0) >> 23
    if (mode & ROUNDING) == UP and size > power_of_two(scale - _SCALE_BIAS):
        scale += 1
    return min(scale, _SCALE_NAN - 1 if mode & FINITE else _SCALE_NAN)


@in_software("cvt.rn", "bf16", "ue8m0", operands="s")
def convert_from_scale(a: int) -> int:
    return finish(math.nan if a == _SCALE_NAN else power_of_two(a - _SCALE_BIAS), BF16, 0)
