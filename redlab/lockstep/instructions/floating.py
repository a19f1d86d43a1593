"""Floating-point instructions. The plain float32 and float64 forms come first, and run natively."""

import math

from redlab.lockstep.codes import BITWISE
from redlab.lockstep.instructions.integer import SIGN_BIT, low_bits
from redlab.lockstep.instructions.softfloat import (
    FUSED,
    PRODUCT,
    QUOTIENT,
    ROOT,
    SUM,
    calculate,
    finish,
    pack,
    sign_bit,
    unpack,
)
from redlab.lockstep.instructions.table import (
    COMPARISON_NAMES,
    DOWN,
    EQUAL,
    F32,
    F64,
    FLOATS,
    FLUSH,
    FORMAT_SHIFT,
    GREATER,
    INTEGERS,
    KEEP_NAN,
    LESS,
    RESULT_SHIFT,
    ROUNDING,
    SIGNED,
    SIGNED_RESULT,
    TO_INTEGER,
    TO_ZERO,
    UNORDERED,
    UP,
    XOR_SIGN,
    meaning,
)
from redlab.lockstep.native.jit import compiled, inlined
from redlab.lockstep.native.primitives import (
    as_f32,
    as_f64,
    f32_bits,
    f64_bits,
    fma_f32,
    fma_f64,
    round_down,
    round_to_even,
    round_to_zero,
    round_up,
    square_root,
)

_ARITHMETIC = "rn rz rm rp ftz noftz sat relu approx full"
_CONVERSION = "rn rz rm rp rna rni rzi rmi rpi ftz sat relu satfinite"
_EXTREME = "ftz noftz NaN xorsign abs"


@inlined
def _canonical(bits: int) -> int:
    """A GPU's float32 arithmetic has only one NaN."""
    return 0x7FFFFFFF if bits & 0x7FFFFFFF > 0x7F800000 else bits


@inlined
def _form(mode: int) -> int:
    return mode >> FORMAT_SHIFT & 7


@compiled
def _value(bits: int, mode: int) -> float:
    return unpack(bits, _form(mode), mode)


@inlined
def _holds(x: float, y: float, mode: int) -> int:
    outcome = LESS if x < y else EQUAL if x == y else GREATER if x > y else UNORDERED
    return int(outcome & mode != 0)


@meaning("add", "f32", options="rn")
def add_f32(a: int, b: int) -> int:
    return _canonical(f32_bits(as_f32(a) + as_f32(b)))


@meaning("sub", "f32", options="rn")
def subtract_f32(a: int, b: int) -> int:
    return _canonical(f32_bits(as_f32(a) - as_f32(b)))


@meaning("mul", "f32", options="rn")
def multiply_f32(a: int, b: int) -> int:
    return _canonical(f32_bits(as_f32(a) * as_f32(b)))


@meaning("div", "f32", options="rn full")
def divide_f32(a: int, b: int) -> int:
    return _canonical(f32_bits(as_f32(a) / as_f32(b)))


@meaning("fma", "f32", options="rn")
def fuse_f32(a: int, b: int, c: int) -> int:
    return _canonical(f32_bits(fma_f32(as_f32(a), as_f32(b), as_f32(c))))


@meaning("setp", "f32", options=COMPARISON_NAMES, result="p")
def compare_f32(a: int, b: int, mode: int) -> int:
    return _holds(as_f32(a), as_f32(b), mode)


@meaning("add", "f64", options="rn")
def add_f64(a: int, b: int) -> int:
    return f64_bits(as_f64(a) + as_f64(b))


@meaning("sub", "f64", options="rn")
def subtract_f64(a: int, b: int) -> int:
    return f64_bits(as_f64(a) - as_f64(b))


@meaning("mul", "f64", options="rn")
def multiply_f64(a: int, b: int) -> int:
    return f64_bits(as_f64(a) * as_f64(b))


@meaning("div", "f64", options="rn")
def divide_f64(a: int, b: int) -> int:
    return f64_bits(as_f64(a) / as_f64(b))


@meaning("fma", "f64", options="rn")
def fuse_f64(a: int, b: int, c: int) -> int:
    return f64_bits(fma_f64(as_f64(a), as_f64(b), as_f64(c)))


@meaning("cvt", "f64", "f32", operands="s")
def widen_f32(a: int) -> int:
    return f64_bits(as_f32(a))


@meaning("cvt.rn", "f32", "f64", operands="s")
def narrow_f64(a: int) -> int:
    return _canonical(f32_bits(as_f64(a)))


@meaning("add.ftz", "f32", options="rn", cheap=False)
def add_f32_flushing(a: int, b: int) -> int:
    """What every float32 atomic add to global memory does, so it is worth its own form."""
    total = add_f32(a if a & 0x7F800000 else a & 1 << 31, b if b & 0x7F800000 else b & 1 << 31)
    return total if total & 0x7F800000 else total & 1 << 31


@meaning("add", FLOATS, options=_ARITHMETIC, cheap=False)
def add(a: int, b: int, mode: int) -> int:
    return calculate(SUM, _value(a, mode), _value(b, mode), 0.0, _form(mode), mode)


@meaning("sub", FLOATS, options=_ARITHMETIC, cheap=False)
def subtract(a: int, b: int, mode: int) -> int:
    return add(a, b ^ sign_bit(_form(mode)), mode)


@meaning("mul", FLOATS, options=_ARITHMETIC, cheap=False)
def multiply(a: int, b: int, mode: int) -> int:
    return calculate(PRODUCT, _value(a, mode), _value(b, mode), 0.0, _form(mode), mode)


@meaning("fma", FLOATS, options=_ARITHMETIC, cheap=False)
def fuse(a: int, b: int, c: int, mode: int) -> int:
    return calculate(FUSED, _value(a, mode), _value(b, mode), _value(c, mode), _form(mode), mode)


@meaning("div", FLOATS, options=_ARITHMETIC, cheap=False)
def divide(a: int, b: int, mode: int) -> int:
    return calculate(QUOTIENT, _value(a, mode), _value(b, mode), 0.0, _form(mode), mode)


@meaning("rcp.approx.ftz", "f64", cheap=False)
def rough_reciprocal(a: int, mode: int) -> int:
    """This and the next look only at the upper word, and give only an upper word."""
    return finish(1.0 / _value(a >> 32 << 32, mode), F64, mode) >> 32 << 32


@meaning("rsqrt.approx.ftz", "f64", cheap=False)
def rough_reciprocal_root(a: int, mode: int) -> int:
    return finish(1.0 / square_root(_value(a >> 32 << 32, mode)), F64, mode) >> 32 << 32


@meaning("rcp", FLOATS, options=_ARITHMETIC, cheap=False)
def reciprocal(a: int, mode: int) -> int:
    return calculate(QUOTIENT, 1.0, _value(a, mode), 0.0, _form(mode), mode)


@meaning("sqrt", FLOATS, options=_ARITHMETIC, cheap=False)
def root(a: int, mode: int) -> int:
    return calculate(ROOT, _value(a, mode), 0.0, 0.0, _form(mode), mode)


@meaning("rsqrt.approx", FLOATS, options="ftz", cheap=False)
def reciprocal_root(a: int, mode: int) -> int:
    return finish(1.0 / square_root(_value(a, mode)), _form(mode), mode)


@meaning("sin.approx", FLOATS, options="ftz", cheap=False)
def sine(a: int, mode: int) -> int:
    return finish(math.sin(_value(a, mode)), _form(mode), mode)


@meaning("cos.approx", FLOATS, options="ftz", cheap=False)
def cosine(a: int, mode: int) -> int:
    return finish(math.cos(_value(a, mode)), _form(mode), mode)


@meaning("tanh.approx", FLOATS, cheap=False)
def hyperbolic_tangent(a: int, mode: int) -> int:
    return finish(math.tanh(_value(a, mode)), _form(mode), mode)


@meaning("lg2.approx", FLOATS, options="ftz", cheap=False)
def logarithm(a: int, mode: int) -> int:
    return finish(math.log2(_value(a, mode)), _form(mode), mode)


@meaning("ex2.approx", FLOATS, options="ftz", cheap=False)
def exponential(a: int, mode: int) -> int:
    return finish(2.0 ** _value(a, mode), _form(mode), mode)


@inlined
def _flushed(a: int, mode: int) -> int:
    return a & sign_bit(_form(mode)) if mode & FLUSH and _value(a, mode) == 0 else a


@meaning("abs", FLOATS, options="ftz", cheap=False)
def absolute(a: int, mode: int) -> int:
    return _flushed(a, mode) & ~sign_bit(_form(mode))


@meaning("neg", FLOATS, options="ftz", cheap=False)
def negate(a: int, mode: int) -> int:
    return _flushed(a, mode) ^ sign_bit(_form(mode))


@meaning("copysign", FLOATS, rule=BITWISE, cheap=False)
def copy_sign(a: int, b: int, bits: int) -> int:
    return a & 1 << bits - 1 | b & low_bits(bits - 1)


@compiled
def _extreme(a: int, b: int, wants_larger: bool, mode: int) -> int:
    """A NaN loses unless asked for, and -0 is less than +0."""
    x, y = _value(a, mode), _value(b, mode)
    if mode & XOR_SIGN:
        x, y = abs(x), abs(y)
    if x != x or y != y:
        chosen = math.nan if mode & KEEP_NAN else y if x != x else x
    else:
        is_less = x < y or (x == y and f64_bits(x) < 0)
        chosen = y if is_less == wants_larger else x
    if mode & XOR_SIGN and (a ^ b) & sign_bit(_form(mode)):
        chosen = -chosen
    return finish(chosen, _form(mode), mode)


@meaning("min", FLOATS, options=_EXTREME, cheap=False)
def minimum(a: int, b: int, mode: int) -> int:
    return _extreme(a, b, False, mode)


@meaning("max", FLOATS, options=_EXTREME, cheap=False)
def maximum(a: int, b: int, mode: int) -> int:
    return _extreme(a, b, True, mode)


@meaning("setp", FLOATS, options=f"{COMPARISON_NAMES} ftz", result="p", cheap=False)
def compare(a: int, b: int, mode: int) -> int:
    return _holds(_value(a, mode), _value(b, mode), mode)


@meaning("testp.finite", FLOATS, result="p", cheap=False)
def is_finite(a: int, mode: int) -> int:
    return int(abs(_value(a, mode)) < math.inf)


@meaning("testp.infinite", FLOATS, result="p", cheap=False)
def is_infinite(a: int, mode: int) -> int:
    return int(abs(_value(a, mode)) == math.inf)


@meaning("testp.number", FLOATS, result="p", cheap=False)
def is_number(a: int, mode: int) -> int:
    return int(abs(_value(a, mode)) <= math.inf)


@meaning("testp.notanumber", FLOATS, result="p", cheap=False)
def is_not_a_number(a: int, mode: int) -> int:
    return 1 - is_number(a, mode)


@meaning("testp.subnormal", FLOATS, result="p", cheap=False)
def is_subnormal(a: int, mode: int) -> int:
    return int(_value(a, mode) != 0 and _value(a, mode | FLUSH) == 0)


@meaning("testp.normal", FLOATS, result="p", cheap=False)
def is_normal(a: int, mode: int) -> int:
    """The ISA counts zero as normal."""
    return is_finite(a, mode) - is_subnormal(a, mode)


@compiled
def _conversion_input(a: int, mode: int) -> float:
    value = _value(a, mode if _form(mode) == F32 else mode & ~FLUSH)
    rounding = mode & ROUNDING
    if not mode & TO_INTEGER:
        return value
    if rounding == TO_ZERO:
        return round_to_zero(value)
    if rounding == DOWN:
        return round_down(value)
    return round_up(value) if rounding == UP else round_to_even(value)


@meaning(
    "cvt",
    f"{FLOATS} tf32 e4m3 e5m2",
    f"{FLOATS} e4m3 e5m2",
    options=_CONVERSION,
    operands="s",
    cheap=False,
)
def convert(a: int, mode: int) -> int:
    form = mode >> RESULT_SHIFT
    return finish(_conversion_input(a, mode), form, mode if form == F32 else mode & ~FLUSH)


@meaning("cvt", FLOATS, INTEGERS, options=_CONVERSION, operands="s", cheap=False)
def convert_from_integer(a: int, mode: int) -> int:
    form, is_negative = mode >> RESULT_SHIFT, mode & SIGNED != 0 and a < 0
    rounded = pack(is_negative, -a if is_negative else a, 0, form, mode)
    return finish(unpack(rounded, form, 0), form, mode)


@meaning("cvt", INTEGERS, FLOATS, options=_CONVERSION, operands="s", cheap=False)
def convert_to_integer(a: int, mode: int) -> int:
    """Always saturates. NaN gives 0, or the sign bit alone when either type has 64 bits."""
    value, width = _conversion_input(a, mode), mode >> RESULT_SHIFT
    if value != value:
        return 1 << width - 1 if width == 64 or _form(mode) == F64 else 0
    digits = width - 1 if mode & SIGNED_RESULT else width
    limit = as_f64(digits + 1023 << 52)
    if value >= limit:
        return low_bits(digits)
    if value < 0:
        return int(max(value, -limit)) if mode & SIGNED_RESULT else 0
    return int(value - 2.0**63) ^ SIGN_BIT if value >= 2.0**63 else int(value)
