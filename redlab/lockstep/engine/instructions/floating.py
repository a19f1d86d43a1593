"""Floating-point arithmetic in any format and mode, lane by lane through software floats.

The usual forms never get here. Those of vector_floats.py and approximations.py are preferred.
"""

import math

from redlab.lockstep.engine.dialect.jit import compiled, inlined
from redlab.lockstep.engine.dialect.primitives import f64_bits, square_root
from redlab.lockstep.engine.instructions.fastfloat import format_of
from redlab.lockstep.engine.instructions.integer import low_bits
from redlab.lockstep.engine.instructions.softfloat import (
    FUSED,
    PRODUCT,
    QUOTIENT,
    ROOT,
    SUM,
    calculate,
    finish,
    sign_bit,
    unpack,
)
from redlab.lockstep.engine.instructions.table import (
    F32,
    F64,
    FLOATS,
    KEEP_NAN,
    XOR_SIGN,
    in_software,
)

_ARITHMETIC = "rn rz rm rp ftz noftz sat relu approx full"
_EXTREME = "ftz noftz NaN xorsign abs"


@compiled
def value_of(bits: int, mode: int) -> float:
    return unpack(bits, format_of(mode), mode)


@in_software("add", FLOATS, options=_ARITHMETIC)
def add(a: int, b: int, mode: int) -> int:
    return calculate(SUM, value_of(a, mode), value_of(b, mode), 0.0, format_of(mode), mode)


@in_software("sub", FLOATS, options=_ARITHMETIC)
def subtract(a: int, b: int, mode: int) -> int:
    return add(a, b ^ sign_bit(format_of(mode)), mode)


@in_software("mul", FLOATS, options=_ARITHMETIC)
def multiply(a: int, b: int, mode: int) -> int:
    return calculate(PRODUCT, value_of(a, mode), value_of(b, mode), 0.0, format_of(mode), mode)


@in_software("fma", FLOATS, options=_ARITHMETIC)
def fuse(a: int, b: int, c: int, mode: int) -> int:
    return calculate(
        FUSED, value_of(a, mode), value_of(b, mode), value_of(c, mode), format_of(mode), mode
    )


@in_software("div.approx", "f32", options="ftz")
def divide_fast(a: int, b: int, mode: int) -> int:
    """Divide as a GPU does, which multiplies by 1 / b and flushes that to zero if it is subnormal."""
    x = value_of(a, mode)
    y = value_of(b, mode)
    if abs(y) > 2.0**126:
        return finish(x * (0.0 if y > 0 else -0.0), F32, mode)
    return calculate(QUOTIENT, x, y, 0.0, F32, mode)


@in_software("div", FLOATS, options=_ARITHMETIC)
def divide(a: int, b: int, mode: int) -> int:
    return calculate(QUOTIENT, value_of(a, mode), value_of(b, mode), 0.0, format_of(mode), mode)


@inlined
def _upper_word(bits: int) -> int:
    return bits & ~low_bits(32)


@compiled
def _rough_result(value: float, mode: int) -> int:
    return _upper_word(finish(value, F64, mode))


@in_software("rcp.approx.ftz", "f64")
def rough_reciprocal(a: int, mode: int) -> int:
    """The reciprocal of a float64's upper word, of which again only the upper word is kept."""
    return _rough_result(1.0 / value_of(_upper_word(a), mode), mode)


@in_software("rsqrt.approx.ftz", "f64")
def rough_reciprocal_root(a: int, mode: int) -> int:
    """1 / sqrt of a float64's upper word, of which again only the upper word is kept."""
    return _rough_result(1.0 / square_root(value_of(_upper_word(a), mode)), mode)


@in_software("rcp", FLOATS, options=_ARITHMETIC)
def reciprocal(a: int, mode: int) -> int:
    return calculate(QUOTIENT, 1.0, value_of(a, mode), 0.0, format_of(mode), mode)


@in_software("sqrt", FLOATS, options=_ARITHMETIC)
def root(a: int, mode: int) -> int:
    return calculate(ROOT, value_of(a, mode), 0.0, 0.0, format_of(mode), mode)


@in_software("rsqrt.approx", FLOATS, options="ftz")
def reciprocal_root(a: int, mode: int) -> int:
    return finish(1.0 / square_root(value_of(a, mode)), format_of(mode), mode)


@in_software("sin.approx", FLOATS, options="ftz")
def sine(a: int, mode: int) -> int:
    return finish(math.sin(value_of(a, mode)), format_of(mode), mode)


@in_software("cos.approx", FLOATS, options="ftz")
def cosine(a: int, mode: int) -> int:
    return finish(math.cos(value_of(a, mode)), format_of(mode), mode)


@in_software("tanh.approx", FLOATS)
def hyperbolic_tangent(a: int, mode: int) -> int:
    return finish(math.tanh(value_of(a, mode)), format_of(mode), mode)


@in_software("lg2.approx", FLOATS, options="ftz")
def logarithm(a: int, mode: int) -> int:
    return finish(math.log2(value_of(a, mode)), format_of(mode), mode)


@in_software("ex2.approx", FLOATS, options="ftz")
def exponential(a: int, mode: int) -> int:
    return finish(2.0 ** value_of(a, mode), format_of(mode), mode)


@compiled
def _extreme(a: int, b: int, wants_larger: bool, mode: int) -> int:
    """The smaller or the larger operand. A NaN loses unless asked for, and -0 is less than +0."""
    x = value_of(a, mode)
    y = value_of(b, mode)
    if mode & XOR_SIGN:
        x = abs(x)
        y = abs(y)
    if x != x or y != y:
        other = y if x != x else x
        chosen = math.nan if mode & KEEP_NAN else other
    else:
        is_less = x < y or (x == y and f64_bits(x) < 0)
        chosen = y if is_less == wants_larger else x
    signs_differ = ((a ^ b) & sign_bit(format_of(mode))) != 0
    if mode & XOR_SIGN and signs_differ:
        chosen = -chosen
    return finish(chosen, format_of(mode), mode)


@in_software("min", FLOATS, options=_EXTREME)
def minimum(a: int, b: int, mode: int) -> int:
    return _extreme(a, b, False, mode)


@in_software("max", FLOATS, options=_EXTREME)
def maximum(a: int, b: int, mode: int) -> int:
    return _extreme(a, b, True, mode)
