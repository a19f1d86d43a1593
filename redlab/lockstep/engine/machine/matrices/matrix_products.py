"""Multiply matrices whose fragments lie in a warp's registers.

Every element becomes a float64, which holds each narrower type and each integer sum exactly. The
products are added in order of k, and the sum is rounded once to the result's type.
"""

from __future__ import annotations

from redlab.lockstep.engine.codes import ALL_LANES, COMPUTED, WARP_LANES
from redlab.lockstep.engine.dialect.extensions import attach
from redlab.lockstep.engine.dialect.heap import allocate
from redlab.lockstep.engine.dialect.jit import compiled
from redlab.lockstep.engine.dialect.primitives import (
    as_f64,
    bounded,
    f64_bits,
    fma_f64,
    is_null,
    pointer_to,
)
from redlab.lockstep.engine.dialect.structs import Ptr, Struct, size_of
from redlab.lockstep.engine.instructions.softfloat import FUSED, calculate, finish, unpack
from redlab.lockstep.engine.instructions.table import F64, FINITE, ROUNDING
from redlab.lockstep.engine.machine.matrices.matrix_forms import (
    INTEGER,
    MOST_SLOTS,
    FragmentForm,
    MultiplyForm,
)
from redlab.lockstep.engine.machine.program import Instruction, Operand
from redlab.lockstep.engine.machine.registers import origin_of, row, set_row, undefined_bits
from redlab.lockstep.engine.machine.state import Warp, Worker

_INT32_LIMIT = 1 << 31


class MatrixElement(Struct):
    value: int  # the bits of a float64
    origin: int  # 0 unless it is undefined


class Workbench(Struct):
    slots: Ptr[MatrixElement]  # null until the launch's first product


_workbench = attach(Worker, Workbench)
_SLOTS_BYTES = MOST_SLOTS * size_of(MatrixElement)
_as_element = pointer_to(MatrixElement)
_as_form = pointer_to(MultiplyForm)


@compiled
def _unpack_fragment(
    warp: Warp, sources: Ptr[Operand], fragment: FragmentForm, slots: Ptr[MatrixElement]
) -> int:
    """Put a fragment's elements in their slots, and return the lanes that have undefined bits."""
    index = 0
    undefined_lanes = 0
    for register in range(fragment.registers):
        number = sources[register].row
        undefined_lanes |= warp.undefined[number]
        for lane in range(WARP_LANES):
            bits = row(warp, number)[lane]
            undefined = undefined_bits(warp, number, lane)
            shift = fragment.shift
            while shift < fragment.end:
                element = slots[fragment.slots[index]]
                field = (bits >> shift) & fragment.mask
                if fragment.format == INTEGER:
                    element.value = f64_bits(float((field ^ fragment.sign) - fragment.sign))
                else:
                    element.value = f64_bits(unpack(field, fragment.format, 0))
                is_undefined = (undefined >> shift) & fragment.mask
                element.origin = origin_of(warp, number, lane) if is_undefined else 0
                index += 1
                shift += fragment.step
    return undefined_lanes


@compiled
def _dot(
    form: MultiplyForm, a: Ptr[MatrixElement], b: Ptr[MatrixElement], start: MatrixElement
) -> int:
    """The bits of one element of D."""
    total = as_f64(start.value)
    if form.mode & ROUNDING:
        for k in range(form.depth):
            x = as_f64(a[k].value)
            y = as_f64(b[k].value)
            total = as_f64(calculate(FUSED, x, y, total, F64, form.mode))
    else:
        for k in range(form.depth):
            total = fma_f64(as_f64(a[k].value), as_f64(b[k].value), total)
    if form.d.format != INTEGER:
        return finish(total, form.d.format, 0)
    if form.mode & FINITE:
        return min(max(int(total), -_INT32_LIMIT), _INT32_LIMIT - 1)
    return int(total)


@compiled
def _undefined_term(form: MultiplyForm, a: Ptr[MatrixElement], b: Ptr[MatrixElement]) -> int:
    """The origin of an undefined term of a dot product, or 0 if all are defined.

    An integer zero discards the other factor. A float zero does not, since the other might be NaN.
    """
    for k in range(form.depth):
        has_zero = (a[k].value | a[k].origin) == 0 or (b[k].value | b[k].origin) == 0
        is_undefined = (a[k].origin | b[k].origin) != 0
        is_discarded = has_zero and form.d.format == INTEGER
        if is_undefined and not is_discarded:
            return a[k].origin or b[k].origin
    return 0


@compiled
def multiply(worker: Worker, warp: Warp, ins: Instruction) -> None:
    form = _as_form(ins.matrix)
    bench = _workbench(worker)
    result = worker.result
    if is_null(bench.slots):
        bench.slots = _as_element(allocate(worker.launch.heap, _SLOTS_BYTES))
        if is_null(bench.slots):
            return
    slots = bounded(bench.slots, MOST_SLOTS)
    d = form.d
    undefined = _unpack_fragment(warp, ins.sources, form.a, slots)
    undefined |= _unpack_fragment(warp, ins.sources + form.a.registers, form.b, slots)
    _unpack_fragment(warp, ins.sources + (form.a.registers + form.b.registers), form.c, slots)
    index = 0
    for register in range(d.registers):
        result.undefined = 0
        for lane in range(WARP_LANES):
            bits = 0
            unknown = 0
            shift = 0
            while shift < d.end:
                a = slots + form.dots[index].a
                b = slots + form.dots[index].b
                start = slots[d.slots[index]]
                bits |= (_dot(form, a, b, start) & d.mask) << shift
                origin = start.origin or (_undefined_term(form, a, b) if undefined else 0)
                if origin:
                    unknown |= d.mask << shift
                    result.origins[lane] = origin | COMPUTED
                index += 1
                shift += d.step
            result.bits[lane] = bits
            result.undefined_bits[lane] = unknown
            result.undefined |= int(unknown != 0) << lane
        set_row(warp, ins.results[register].row, result, ALL_LANES)
