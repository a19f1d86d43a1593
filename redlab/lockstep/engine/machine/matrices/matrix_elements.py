"""Turn a register's elements into float64 values and back, 32 lanes at a time.

These give what softfloat.py's `unpack` and `finish` do.
"""

import math

from redlab.lockstep.engine.codes import WARP_LANES
from redlab.lockstep.engine.dialect.columns import (
    columns_to_lanes,
    lanes_to_columns,
    narrow_to_singles,
    widen_integers,
    widen_singles,
    widen_small_floats,
)
from redlab.lockstep.engine.dialect.jit import compiled, inlined
from redlab.lockstep.engine.dialect.primitives import address, as_f64, f64_bits
from redlab.lockstep.engine.dialect.structs import Ptr
from redlab.lockstep.engine.instructions.table import BF16, F16, F32, F64, TF32
from redlab.lockstep.engine.machine.matrices.matrix_forms import INTEGER, FragmentForm

_WORD_BITS = 32
_F64_MAGNITUDE = (1 << 63) - 1
_F16_NAN = 0x7FFF
_F16_INFINITY = 0x7C00
_F16_LEAST_EXPONENT = 1023 - 14  # as a float64 has it
_F16_BEYOND = (1023 + 16) << 52  # the bits of a float64 that is too large for float16
_INT32_LIMIT = 2.0**31


@inlined
def widen(values: Ptr[int], bits: Ptr[int], fragment: FragmentForm) -> None:
    """Give `values` the float64 bits of all elements of one register, as columns."""
    form = fragment.format
    flipped = fragment.is_negated << 31
    below = _WORD_BITS - fragment.width
    if form == F64:
        lanes_to_columns(values, bits)
        return
    for element in range(fragment.elements):
        columns = values + WARP_LANES * element
        up = below - fragment.shift - element * fragment.step
        if form in (F32, TF32, BF16):
            widen_singles(columns, bits, up, fragment.mask << below, flipped)
        elif form == INTEGER:
            widen_integers(columns, bits, up, below, -1 if fragment.sign else fragment.mask)
        else:
            widen_small_floats(columns, bits, up, address(fragment.constants), flipped)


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
def _narrow_by_lane(bits: Ptr[int], values: Ptr[int], form: int, saturates: bool) -> None:
    if form == F16:
        for index in range(WARP_LANES):
            bits[index] = _as_half(values[index]) | (_as_half(values[WARP_LANES + index]) << 16)
    else:
        limit = _INT32_LIMIT if saturates else math.inf
        for index in range(WARP_LANES):
            bits[index] = int(min(max(as_f64(values[index]), -limit), limit - 1)) & 0xFFFFFFFF


@inlined
def narrow(bits: Ptr[int], values: Ptr[int], form: int, saturates: bool) -> None:
    """Round the columns of one register of a result: 32 values, or 64 of float16."""
    if form == F32:
        narrow_to_singles(bits, values)
    elif form == F64:
        columns_to_lanes(bits, values)
    else:
        _narrow_by_lane(bits, values, form, saturates)
        columns_to_lanes(bits, bits)
