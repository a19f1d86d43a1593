"""The `.approx` functions, as vector code.

Each is worked out to nearly a float64's precision and then rounded, which gives the same bits as
the C library does in floating.py.
"""

import math

from redlab.lockstep.engine.dialect.jit import inlined
from redlab.lockstep.engine.dialect.polynomials import polynomial
from redlab.lockstep.engine.dialect.primitives import as_f64, f64_bits, square_root
from redlab.lockstep.engine.instructions.fastfloat import magnitude_of, nearest, operand
from redlab.lockstep.engine.instructions.integer import SIGN_BIT, small_float, small_integer
from redlab.lockstep.engine.instructions.softfloat import power_of_two
from redlab.lockstep.engine.instructions.table import F64, FLUSH, NARROW_FLOATS, meaning

_UPPER_WORD = -1 << 32
_LN2 = 0.6931471805599453
_OUT_OF_RANGE = 200.0  # 2 to this power overflows every format here, and its reciprocal vanishes

# Taylor series: of (2**x - 1) / x for |x| <= 1/2, and of log2((1 + s) / (1 - s)) / s in s * s
_exponential_series = polynomial([math.prod([_LN2] * n) / math.factorial(n) for n in range(1, 14)])
_logarithm_series = polynomial([2 / (n * _LN2) for n in range(1, 22, 2)])


@meaning("div.approx", "f32", options="ftz")
def divide_fast(a: int, b: int, mode: int) -> int:
    """Divide as a GPU does, which multiplies by 1 / b and flushes that to zero if it is subnormal."""
    x = operand(a, mode)
    y = operand(b, mode)
    return nearest(x / (y * math.inf if abs(y) > 2.0**126 else y), mode)


@meaning("rsqrt.approx", NARROW_FLOATS, options="ftz")
def reciprocal_root(a: int, mode: int) -> int:
    return nearest(1.0 / square_root(operand(a, mode)), mode)


@inlined
def _rough(bits: int) -> int:
    """The upper word of a float64, flushed."""
    return (magnitude_of(bits, F64, FLUSH) | (bits & SIGN_BIT)) & _UPPER_WORD


@inlined
def _rough_result(value: float) -> int:
    return _rough(f64_bits(value) if value == value else ~SIGN_BIT)


@meaning("rcp.approx.ftz", "f64")
def rough_reciprocal(a: int) -> int:
    return _rough_result(1.0 / as_f64(_rough(a)))


@meaning("rsqrt.approx.ftz", "f64")
def rough_reciprocal_root(a: int) -> int:
    return _rough_result(1.0 / square_root(as_f64(_rough(a))))


@inlined
def _power_less(x: float, less: float) -> float:
    """2**x - less, with no cancellation where x is small and `less` is 1."""
    x = math.copysign(_OUT_OF_RANGE, x) if abs(x) > _OUT_OF_RANGE else x
    whole = small_integer(x)
    rest = x - small_float(whole)
    scale = power_of_two(whole)
    return (scale - less) + scale * (rest * _exponential_series(rest))


@meaning("ex2.approx", NARROW_FLOATS, options="ftz")
def exponential(a: int, mode: int) -> int:
    return nearest(_power_less(operand(a, mode), 0.0), mode)


@meaning("tanh.approx", NARROW_FLOATS)
def hyperbolic_tangent(a: int, mode: int) -> int:
    x = operand(a, mode)
    excess = _power_less(abs(x) * (2 / _LN2), 1.0)
    return nearest(math.copysign(excess / (excess + 2.0), x), mode)


@meaning("lg2.approx", NARROW_FLOATS, options="ftz")
def logarithm(a: int, mode: int) -> int:
    x = operand(a, mode)
    whole = (f64_bits(x) - f64_bits(square_root(0.5))) >> 52
    near_one = as_f64(f64_bits(x) - (whole << 52))
    s = (near_one - 1.0) / (near_one + 1.0)
    value = small_float(whole) + s * _logarithm_series(s * s)
    value = value if x < math.inf else x
    return nearest(value if x > 0 else -math.inf if x == 0 else math.nan, mode)


@meaning("sin.approx", NARROW_FLOATS, options="ftz")
def sine(a: int, mode: int) -> int:
    """The sine by the C library, lane by lane, because that reduces any argument well."""
    return nearest(math.sin(operand(a, mode)), mode)


@meaning("cos.approx", NARROW_FLOATS, options="ftz")
def cosine(a: int, mode: int) -> int:
    return nearest(math.cos(operand(a, mode)), mode)
