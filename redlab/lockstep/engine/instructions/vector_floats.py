"""The usual forms of floating-point instructions, which run as vector code.

Plain float32 and float64 run natively. The rest work on the bits, or go through float64, which
has so many more digits that rounding a second time does no harm.
"""

from redlab.lockstep.engine.codes import BITWISE
from redlab.lockstep.engine.dialect.jit import inlined
from redlab.lockstep.engine.dialect.primitives import (
    as_f32,
    as_f64,
    f32_bits,
    f64_bits,
    fma_f32,
    fma_f64,
    square_root,
)
from redlab.lockstep.engine.instructions.fastfloat import (
    F64_NAN,
    format_of,
    infinity,
    least_normal,
    magnitude_of,
    narrow,
    nearest,
    odd_sum,
    operand,
    result,
    sign_of,
    widen,
)
from redlab.lockstep.engine.instructions.integer import low_bits
from redlab.lockstep.engine.instructions.table import (
    COMPARISON_NAMES,
    EQUAL,
    F64,
    FLOATS,
    FLUSH,
    GREATER,
    KEEP_NAN,
    LESS,
    NARROW_FLOATS,
    UNORDERED,
    meaning,
)

_HALVES = "f16 bf16"
_ANY_ROUNDING = "rn rz rm rp ftz noftz sat relu"
_F32_SIGN = 0x80000000
_F32_EXPONENT = 0x7F800000
_F32_NAN = 0x7FFFFFFF


@inlined
def canonical(bits: int) -> int:
    """The bits of a float32, with any NaN replaced by the only one that a GPU's arithmetic gives."""
    return _F32_NAN if (bits & (_F32_SIGN - 1)) > _F32_EXPONENT else bits


@inlined
def _holds(x: float, y: float, mode: int) -> int:
    outcome = LESS if x < y else EQUAL if x == y else GREATER if x > y else UNORDERED
    return int((outcome & mode) != 0)


@meaning("add", "f32", options="rn")
def add_f32(a: int, b: int) -> int:
    return canonical(f32_bits(as_f32(a) + as_f32(b)))


@meaning("sub", "f32", options="rn")
def subtract_f32(a: int, b: int) -> int:
    return canonical(f32_bits(as_f32(a) - as_f32(b)))


@meaning("mul", "f32", options="rn")
def multiply_f32(a: int, b: int) -> int:
    return canonical(f32_bits(as_f32(a) * as_f32(b)))


@meaning("div", "f32", options="rn full")
def divide_f32(a: int, b: int) -> int:
    return canonical(f32_bits(as_f32(a) / as_f32(b)))


@meaning("fma", "f32", options="rn")
def fuse_f32(a: int, b: int, c: int) -> int:
    return canonical(f32_bits(fma_f32(as_f32(a), as_f32(b), as_f32(c))))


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


@meaning("rcp", "f64", options="rn")
def reciprocal_f64(a: int) -> int:
    return f64_bits(1.0 / as_f64(a))


@meaning("sqrt", "f64", options="rn")
def root_f64(a: int) -> int:
    return f64_bits(square_root(as_f64(a)))


@meaning("rsqrt.approx", "f64")
def reciprocal_root_f64(a: int) -> int:
    return f64_bits(1.0 / square_root(as_f64(a)))


@inlined
def _flushed(bits: int) -> int:
    return bits if bits & _F32_EXPONENT else bits & _F32_SIGN


@meaning("add.ftz", "f32", options="rn")
def add_f32_flushing(a: int, b: int) -> int:
    return _flushed(add_f32(_flushed(a), _flushed(b)))


@meaning("sub.ftz", "f32", options="rn")
def subtract_f32_flushing(a: int, b: int) -> int:
    return add_f32_flushing(a, b ^ _F32_SIGN)


@meaning("mul.ftz", "f32", options="rn")
def multiply_f32_flushing(a: int, b: int) -> int:
    return _flushed(multiply_f32(_flushed(a), _flushed(b)))


@meaning("fma.ftz", "f32", options="rn")
def fuse_f32_flushing(a: int, b: int, c: int) -> int:
    return _flushed(fuse_f32(_flushed(a), _flushed(b), _flushed(c)))


@inlined
def _half(bits: int, mode: int) -> float:
    """The value of a float16 or a bfloat16. Heeding no options saves half the work of `operand`."""
    return widen(bits, format_of(mode), 0)


@meaning("add", _HALVES, options="rn noftz")
def add_halves(a: int, b: int, mode: int) -> int:
    return narrow(_half(a, mode) + _half(b, mode), format_of(mode), 0)


@meaning("mul", _HALVES, options="rn")
def multiply_halves(a: int, b: int, mode: int) -> int:
    return narrow(_half(a, mode) * _half(b, mode), format_of(mode), 0)


@meaning("sub", _HALVES, options="rn")
def subtract_halves(a: int, b: int, mode: int) -> int:
    return narrow(_half(a, mode) - _half(b, mode), format_of(mode), 0)


@meaning("fma", _HALVES, options="rn")
def fuse_halves(a: int, b: int, c: int, mode: int) -> int:
    return narrow(odd_sum(_half(a, mode) * _half(b, mode), _half(c, mode), 0), format_of(mode), 0)


@meaning("add", NARROW_FLOATS, options=_ANY_ROUNDING)
def add(a: int, b: int, mode: int) -> int:
    return result(odd_sum(operand(a, mode), operand(b, mode), mode), mode)


@meaning("sub", NARROW_FLOATS, options=_ANY_ROUNDING)
def subtract(a: int, b: int, mode: int) -> int:
    return add(a, b ^ sign_of(format_of(mode)), mode)


@meaning("mul", NARROW_FLOATS, options=_ANY_ROUNDING)
def multiply(a: int, b: int, mode: int) -> int:
    return result(operand(a, mode) * operand(b, mode), mode)


@meaning("fma", NARROW_FLOATS, options=_ANY_ROUNDING)
def fuse(a: int, b: int, c: int, mode: int) -> int:
    return result(odd_sum(operand(a, mode) * operand(b, mode), operand(c, mode), mode), mode)


@meaning("div", NARROW_FLOATS, options="rn ftz full")
def divide(a: int, b: int, mode: int) -> int:
    return nearest(operand(a, mode) / operand(b, mode), mode)


@meaning("rcp", NARROW_FLOATS, options="rn ftz approx")
def reciprocal(a: int, mode: int) -> int:
    return nearest(1.0 / operand(a, mode), mode)


@meaning("sqrt", NARROW_FLOATS, options="rn ftz approx")
def root(a: int, mode: int) -> int:
    return nearest(square_root(operand(a, mode)), mode)


@meaning("abs", FLOATS, options="ftz")
def absolute(a: int, mode: int) -> int:
    return magnitude_of(a, format_of(mode), mode)


@meaning("neg", FLOATS, options="ftz")
def negate(a: int, mode: int) -> int:
    return absolute(a, mode) | (~a & sign_of(format_of(mode)))


@meaning("copysign", FLOATS, rule=BITWISE)
def copy_sign(a: int, b: int, bits: int) -> int:
    magnitude = low_bits(bits - 1)
    return (a & ~magnitude) | (b & magnitude)


@inlined
def _extreme(a: int, b: int, wants_larger: bool, mode: int) -> int:
    """The smaller or the larger operand. A NaN loses unless asked for, and -0 is less than +0."""
    sign = sign_of(format_of(mode))
    limit = infinity(format_of(mode))
    x = absolute(a, mode)
    y = absolute(b, mode)
    is_less = (~x if a & sign else x) < (~y if b & sign else y)
    takes_b = (x > limit) | ((y <= limit) & (is_less == wants_larger))
    chosen = y | (b & sign) if takes_b else x | (a & sign)
    is_nan = (max(x, y) if mode & KEEP_NAN else min(x, y)) > limit
    if format_of(mode) == F64 and not mode & FLUSH:  # only these NaNs have payloads
        return (F64_NAN if mode & KEEP_NAN else chosen) if is_nan else chosen
    return sign - 1 if is_nan else chosen


@meaning("min", FLOATS, options="ftz noftz NaN")
def minimum(a: int, b: int, mode: int) -> int:
    return _extreme(a, b, False, mode)


@meaning("max", FLOATS, options="ftz noftz NaN")
def maximum(a: int, b: int, mode: int) -> int:
    return _extreme(a, b, True, mode)


@meaning("setp", FLOATS, options=f"{COMPARISON_NAMES} ftz", result="p")
def compare(a: int, b: int, mode: int) -> int:
    sign = sign_of(format_of(mode))
    x = absolute(a, mode)
    y = absolute(b, mode)
    left = -x if a & sign else x
    right = -y if b & sign else y
    outcome = LESS if left < right else EQUAL if left == right else GREATER
    return int(((UNORDERED if max(x, y) > infinity(format_of(mode)) else outcome) & mode) != 0)


@meaning("testp.finite", FLOATS, result="p")
def is_finite(a: int, mode: int) -> int:
    return int(absolute(a, mode) < infinity(format_of(mode)))


@meaning("testp.infinite", FLOATS, result="p", cheap=False)
def is_infinite(a: int, mode: int) -> int:
    return int(absolute(a, mode) == infinity(format_of(mode)))


@meaning("testp.number", FLOATS, result="p", cheap=False)
def is_number(a: int, mode: int) -> int:
    return 1 - is_not_a_number(a, mode)


@meaning("testp.notanumber", FLOATS, result="p")
def is_not_a_number(a: int, mode: int) -> int:
    return int(absolute(a, mode) > infinity(format_of(mode)))


@meaning("testp.subnormal", FLOATS, result="p", cheap=False)
def is_subnormal(a: int, mode: int) -> int:
    return int(0 < absolute(a, mode) < least_normal(format_of(mode)))


@meaning("testp.normal", FLOATS, result="p", cheap=False)
def is_normal(a: int, mode: int) -> int:
    """Whether a float is normal, which for the ISA includes zero."""
    return is_finite(a, mode) - is_subnormal(a, mode)
