"""The usual conversions to and from floats, which run as vector code."""

from redlab.lockstep.engine.dialect.jit import inlined
from redlab.lockstep.engine.dialect.primitives import (
    as_f32,
    as_f64,
    f32_bits,
    f64_bits,
    round_down,
    round_to_even,
    round_to_zero,
    round_up,
    shift_right,
)
from redlab.lockstep.engine.instructions.fastfloat import format_of, narrow, value_in, widen
from redlab.lockstep.engine.instructions.integer import low_bits, small_float, small_integer
from redlab.lockstep.engine.instructions.softfloat import power_of_two
from redlab.lockstep.engine.instructions.table import (
    DOWN,
    F32,
    F64,
    FLOATS,
    FLUSH,
    INTEGERS,
    NARROW_FLOATS,
    NEAREST,
    RESULT_SHIFT,
    ROUNDING,
    SIGNED,
    SIGNED_RESULT,
    TO_INTEGER,
    TO_ZERO,
    meaning,
)
from redlab.lockstep.engine.instructions.vector_floats import canonical

_TO_WHOLE = "rni rzi rmi rpi"
_TF32_PADDING = 0x1FFF
_WORD = 0xFFFFFFFF
_SURPLUS = 0x7FF  # the bits of a 64-bit integer that a float64 may have no room for


@meaning("cvt", "f64", "f32", operands="s")
def widen_f32(a: int) -> int:
    return f64_bits(as_f32(a))


@meaning("cvt.rn", "f32", "f64", operands="s")
def narrow_f64(a: int) -> int:
    return canonical(f32_bits(as_f64(a)))


@meaning("cvt", "f32", "f16 bf16", operands="s")
def widen_half(a: int, mode: int) -> int:
    return canonical(f32_bits(widen(a, format_of(mode), 0)))


@meaning("cvt.rn", "f16 bf16", "f32", operands="s")
def narrow_f32(a: int, mode: int) -> int:
    return narrow(as_f32(a), mode >> RESULT_SHIFT, 0)


@meaning("cvt", "tf32", "f32", options="rn rna", operands="s")
def round_to_tf32(a: int, mode: int) -> int:
    """Round a float32 to tf32. Ties go away from zero with .rna, and else to even."""
    bits = canonical(a)
    half = (_TF32_PADDING + 1) >> 1
    is_up = (mode & ROUNDING) != NEAREST or (bits & (half << 1)) != 0
    return (bits + half - int(not is_up) if as_f32(a) == as_f32(a) else bits) & ~_TF32_PADDING


@meaning("cvt.rn", "f32", "s8 u8 s16 u16 s32 u32", operands="s")
def word_to_f32(a: int) -> int:
    return f32_bits(small_float(a))


@inlined
def _mode_for(form: int, mode: int) -> int:
    """The mode for one side of a conversion, which flushes only float32."""
    return mode if form == F32 else mode & ~FLUSH


@inlined
def _source(a: int, mode: int) -> float:
    value = value_in(a, format_of(mode), _mode_for(format_of(mode), mode))
    rounding = mode & ROUNDING
    whole = round_down(value) if rounding == DOWN else round_up(value)
    whole = round_to_zero(value) if rounding == TO_ZERO else whole
    whole = round_to_even(value) if rounding == NEAREST else whole
    return whole if mode & TO_INTEGER else value


@meaning(
    "cvt",
    NARROW_FLOATS,
    FLOATS,
    options=f"rn rz rm rp {_TO_WHOLE} ftz sat relu satfinite",
    operands="s",
)
def to_narrow(a: int, mode: int) -> int:
    form = mode >> RESULT_SHIFT
    return narrow(_source(a, mode), form, _mode_for(form, mode))


@meaning("cvt", "f64", FLOATS, options=f"{_TO_WHOLE} ftz", operands="s")
def to_f64(a: int, mode: int) -> int:
    return f64_bits(_source(a, mode))


@inlined
def _from_words(high: int, low: int) -> float:
    return small_float(high) * 2.0**32 + small_float(low & _WORD)


@meaning("cvt.rn", "f64", INTEGERS, operands="s")
def integer_to_f64(a: int, mode: int) -> int:
    return f64_bits(_from_words(a >> 32 if mode & SIGNED else shift_right(a, 32), a))


@meaning("cvt", NARROW_FLOATS, INTEGERS, options="rn rz rm rp ftz sat", operands="s")
def integer_to_narrow(a: int, mode: int) -> int:
    high = a >> 32 if mode & SIGNED else shift_right(a, 32)
    # What a float64 would round away is folded into a sticky bit.
    sticky = (a | ((a & _SURPLUS) + _SURPLUS)) & ~_SURPLUS
    return narrow(_from_words(high, sticky if abs(high) >> 20 else a), mode >> RESULT_SHIFT, mode)


@meaning("cvt", INTEGERS, FLOATS, options=f"{_TO_WHOLE} ftz sat", operands="s")
def to_integer(a: int, mode: int) -> int:
    """Convert with saturation. NaN gives 0, or the sign bit alone when either type has 64 bits."""
    value = round_to_zero(_source(a, mode))
    width = mode >> RESULT_SHIFT
    digits = width - 1 if mode & SIGNED_RESULT else width
    limit = power_of_two(digits)
    least = -limit if mode & SIGNED_RESULT else 0.0
    kept = value if value > least else least
    high = round_down(kept * 2.0**-32)
    whole = (small_integer(high) << 32) + small_integer(kept - high * 2.0**32)
    whole = low_bits(digits) if value >= limit else whole
    of_nan = (1 << (width - 1)) if (width == 64) | (format_of(mode) == F64) else 0
    return whole if value == value else of_nan
