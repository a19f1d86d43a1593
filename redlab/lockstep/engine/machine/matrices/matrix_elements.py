"""Turn a register's elements into float64 values and back, 32 lanes at a time.

These give what softfloat.py's `unpack` and `finish` do. They have no branch that depends on a
value, so that their loops become vector code.
"""

import math

import numpy as np

from redlab.lockstep.engine.codes import WARP_LANES
from redlab.lockstep.engine.dialect.jit import compiled, inlined
from redlab.lockstep.engine.dialect.primitives import as_f32, as_f64, f32_bits, f64_bits
from redlab.lockstep.engine.dialect.structs import Ptr
from redlab.lockstep.engine.instructions.softfloat import (
    bias,
    fraction_bits,
    infinity_bits,
    power_of_two,
    sign_bit,
)
from redlab.lockstep.engine.instructions.table import BF16, F16, F32, F64, TF32
from redlab.lockstep.engine.machine.matrices.matrix_forms import INTEGER, FragmentForm

_WHOLE = 2.0**52  # a small integer in the low bits of this float is added to it
_WHOLE_BITS = 0x433 << 52
_F64_MAGNITUDE = (1 << 63) - 1
_F32_NAN = 0x7FFFFFFF
_F16_NAN = 0x7FFF
_F16_INFINITY = 0x7C00
_F16_LEAST_EXPONENT = 1023 - 14  # as a float64 has it
_F16_BEYOND = (1023 + 16) << 52  # the bits of a float64 that is too large for float16
_INT32_LIMIT = 2.0**31


@inlined
def _as_float(small: int) -> float:
    """An unsigned integer as a float. Few processors can convert 64 bits in vector code."""
    return as_f64(_WHOLE_BITS | small) - _WHOLE


@inlined
def _widen_small_floats(values: Ptr[int], bits: Ptr[int], shift: int, form: int, flip: int) -> None:
    width = fraction_bits(form)
    sign = sign_bit(form)
    infinity = infinity_bits(form)
    least_power = -bias(form) - width
    implied = 1 << width
    for index in range(WARP_LANES):
        field = bits[index] >> shift
        magnitude = field & (sign - 1)
        exponent = magnitude >> width
        fraction = magnitude & (implied - 1)
        significand = (fraction | implied) if exponent else fraction
        value = _as_float(significand) * power_of_two(max(exponent, 1) + least_power)
        special = math.nan if fraction else math.inf
        value = special if magnitude >= infinity else value
        values[index] = f64_bits(-value if field & sign else value) ^ flip


@compiled
def widen(values: Ptr[int], bits: Ptr[int], fragment: FragmentForm, shift: int) -> None:
    """Give `values` the float64 bits of the 32 elements that lie `shift` bits up in `bits`."""
    form = fragment.format
    mask = fragment.mask
    flip = fragment.is_negated << 63
    if form in (F32, TF32, BF16):  # each is the upper part of a float32
        up = fraction_bits(F32) - fraction_bits(form)
        for index in range(WARP_LANES):
            single = as_f32(((bits[index] >> shift) & mask) << up)
            values[index] = f64_bits(np.float64(single)) ^ flip
    elif form == INTEGER:
        sign = fragment.sign
        for index in range(WARP_LANES):
            values[index] = f64_bits(_as_float(((bits[index] >> shift) & mask) ^ sign) - sign)
    elif form == F64:
        for index in range(WARP_LANES):
            values[index] = bits[index]
    else:
        _widen_small_floats(values, bits, shift, form, flip)


@inlined
def _as_half(bits: int) -> int:
    """The nearest float16 to the float64 that has these bits."""
    magnitude = min(bits & _F64_MAGNITUDE, _F16_BEYOND)
    exponent = max(magnitude >> 52, _F16_LEAST_EXPONENT)
    # The last bit of this float is worth that of the result, so adding it does the rounding.
    coarse = (exponent + 52 - 10) << 52
    significand = f64_bits(as_f64(magnitude) + as_f64(coarse)) - coarse
    half = min(((exponent - _F16_LEAST_EXPONENT) << 10) + significand, _F16_INFINITY)
    return _F16_NAN if math.isnan(as_f64(bits)) else half | ((bits >> 48) & 0x8000)


@compiled
def narrow(bits: Ptr[int], values: Ptr[int], form: int, saturates: bool) -> None:
    """Round the values of one register of a result: 32 of them, or 64 of float16."""
    if form == F32:
        for index in range(WARP_LANES):
            value = as_f64(values[index])
            bits[index] = _F32_NAN if math.isnan(value) else f32_bits(np.float32(value))
    elif form == F16:
        for index in range(WARP_LANES):
            bits[index] = _as_half(values[index]) | (_as_half(values[WARP_LANES + index]) << 16)
    elif form == F64:
        for index in range(WARP_LANES):
            bits[index] = values[index]
    else:
        limit = _INT32_LIMIT if saturates else math.inf
        for index in range(WARP_LANES):
            bits[index] = int(min(max(as_f64(values[index]), -limit), limit - 1)) & 0xFFFFFFFF
