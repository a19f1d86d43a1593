"""Multiply matrices whose fragments lie in a warp's registers.

Every element becomes a float64, which holds each narrower type and each integer sum exactly. The
products are added in order of k, and the sum is rounded once to the result's type.

The work is done on a *bench*, which has a slot for each element of A, B, C and D. A register's
elements lie there as columns of eight (see dialect/columns.py).
"""

from __future__ import annotations

from redlab.lockstep.engine.codes import ALL_LANES, COMPUTED, WARP_LANES
from redlab.lockstep.engine.dialect.columns import (
    COLUMN_ITEMS,
    multiply_columns,
)
from redlab.lockstep.engine.dialect.extensions import attach
from redlab.lockstep.engine.dialect.heap import allocate, release
from redlab.lockstep.engine.dialect.jit import compiled, inlined
from redlab.lockstep.engine.dialect.lanes import each
from redlab.lockstep.engine.dialect.primitives import (
    address,
    as_f64,
    as_integers,
    f64_bits,
    fma_f64,
    pointer_to,
    set_bytes,
)
from redlab.lockstep.engine.dialect.structs import Ptr, Struct
from redlab.lockstep.engine.instructions.softfloat import FUSED, calculate
from redlab.lockstep.engine.instructions.table import F64, FINITE, ROUNDING
from redlab.lockstep.engine.machine.matrices.matrix_elements import narrow, widen
from redlab.lockstep.engine.machine.matrices.matrix_forms import (
    INTEGER,
    FragmentForm,
    MultiplyForm,
)
from redlab.lockstep.engine.machine.program import Instruction, Operand
from redlab.lockstep.engine.machine.registers import describe_undefined, get_row, row
from redlab.lockstep.engine.machine.state import Values, Warp, Worker

_QUARTERS = WARP_LANES // COLUMN_ITEMS


class Bench(Struct):
    values: Ptr[int]  # the bits of a float64 for each slot
    origins: Ptr[int]  # for each slot, 0 unless it is undefined
    is_spoiled: Ptr[int]  # for each list of terms, whether any is undefined
    capacity: int  # of each of those
    has_undefined: int  # if not, only `values` is kept up


bench_of = attach(Worker, Bench)
as_multiply_form = pointer_to(MultiplyForm)


@compiled
def prepare_bench(worker: Worker, form: MultiplyForm, has_undefined: bool) -> bool:
    """Make room for a product. Returns False if memory has run out."""
    bench = bench_of(worker)
    bench.has_undefined = int(has_undefined)
    if bench.capacity >= form.slot_count:
        return True
    start = allocate(worker.launch.heap, 3 * 8 * form.slot_count)
    if start == 0:
        return False
    release(worker.launch.heap, address(bench.values))
    bench.capacity = form.slot_count
    bench.values = as_integers(start)
    bench.origins = bench.values + form.slot_count
    bench.is_spoiled = bench.origins + form.slot_count
    return True


@inlined
def _slot_of(fragment: FragmentForm, register: int, element: int, lane: int) -> int:
    first = fragment.slot + WARP_LANES * (register * fragment.elements + element)
    return first + COLUMN_ITEMS * (lane % _QUARTERS) + lane // _QUARTERS


@inlined
def _lay_out_bits(bench: Bench, fragment: FragmentForm, register: int, bits: Ptr[int]) -> None:
    widen(bench.values + _slot_of(fragment, register, 0, 0), bits, fragment)


@compiled
def lay_out(bench: Bench, fragment: FragmentForm, register: int, values: Values) -> None:
    """Put one register of a fragment on the bench."""
    _lay_out_bits(bench, fragment, register, values.bits)
    if not bench.has_undefined:
        return
    first = _slot_of(fragment, register, 0, 0)
    set_bytes(bench.origins + first, 0, 8 * WARP_LANES * fragment.elements)
    for lane in each(values.undefined):
        for element in range(fragment.elements):
            shift = fragment.shift + element * fragment.step
            if (values.undefined_bits[lane] >> shift) & fragment.mask:
                bench.origins[_slot_of(fragment, register, element, lane)] = values.origins[lane]


@compiled
def lay_out_registers(
    worker: Worker, warp: Warp, fragment: FragmentForm, sources: Ptr[Operand]
) -> None:
    bench = bench_of(worker)
    for register in range(fragment.registers):
        if bench.has_undefined:
            get_row(warp, sources[register], worker.operand, ALL_LANES)
            lay_out(bench, fragment, register, worker.operand)
        else:
            _lay_out_bits(bench, fragment, register, row(warp, sources[register].row))


@compiled
def lay_out_zeros(bench: Bench, fragment: FragmentForm) -> None:
    size = 8 * WARP_LANES * fragment.registers * fragment.elements
    set_bytes(bench.values + fragment.slot, 0, size)
    if bench.has_undefined:
        set_bytes(bench.origins + fragment.slot, 0, size)


@inlined
def any_undefined(warp: Warp, sources: Ptr[Operand], count: int) -> bool:
    lanes = 0
    for index in range(count if warp.has_held_undefined else 0):
        lanes |= warp.undefined[sources[index].row]
    return lanes != 0


@inlined
def _terms(form: MultiplyForm, number: int) -> Ptr[int]:
    return form.terms + number * form.depth


@compiled
def _sum_one_by_one(bench: Bench, form: MultiplyForm) -> None:
    values = bench.values
    for index in range(form.dot_count):
        dot = form.dots[index]
        total = as_f64(values[dot.start])
        for k in range(form.depth):
            x = as_f64(values[_terms(form, dot.a)[k]])
            y = as_f64(values[_terms(form, dot.b)[k]])
            if form.mode & ROUNDING:
                total = as_f64(calculate(FUSED, x, y, total, F64, form.mode))
            else:
                total = fma_f64(x, y, total)
        values[form.d.slot + index] = f64_bits(total)


@compiled
def _sum_by_squares(bench: Bench, form: MultiplyForm) -> None:
    for index in range(form.square_count):
        square = form.squares[index]
        lefts = _terms(form, square.left)
        rights = _terms(form, square.right)
        multiply_columns(bench.values, square.results, square.starts, lefts, rights, form.depth)


@compiled
def _undefined_term(bench: Bench, form: MultiplyForm, a: Ptr[int], b: Ptr[int]) -> int:
    """The origin of an undefined term of a dot product, or 0 if all are defined.

    An integer zero discards the other factor. A float zero does not, since the other might be NaN.
    """
    for k in range(form.depth):
        of_a = bench.origins[a[k]]
        of_b = bench.origins[b[k]]
        has_zero = (bench.values[a[k]] | of_a) == 0 or (bench.values[b[k]] | of_b) == 0
        is_discarded = has_zero and form.d.format == INTEGER
        if (of_a or of_b) and not is_discarded:
            return of_a or of_b
    return 0


@compiled
def _spread_undefined(bench: Bench, form: MultiplyForm, warp: Warp, results: Ptr[Operand]) -> None:
    d = form.d
    for number in range(form.list_count):
        bench.is_spoiled[number] = 0
        for k in range(form.depth):
            bench.is_spoiled[number] |= bench.origins[_terms(form, number)[k]]
    for register in range(d.registers):
        for lane in range(WARP_LANES):
            unknown = 0
            blamed = 0
            for element in range(d.elements):
                dot = form.dots[_slot_of(d, register, element, lane) - d.slot]
                origin = bench.origins[dot.start]
                if origin == 0 and (bench.is_spoiled[dot.a] or bench.is_spoiled[dot.b]):
                    origin = _undefined_term(bench, form, _terms(form, dot.a), _terms(form, dot.b))
                if origin:
                    unknown |= d.mask << (element * d.step)
                    blamed = origin
            if unknown:
                describe_undefined(warp, results[register].row, lane, unknown, blamed | COMPUTED)
                warp.undefined[results[register].row] |= 1 << lane


@compiled
def finish_product(worker: Worker, warp: Warp, ins: Instruction) -> None:
    """Multiply what lies on the bench, into an instruction's results."""
    form = as_multiply_form(ins.matrix)
    bench = bench_of(worker)
    if form.square_count and not worker.launch.avoids_shortcuts:
        _sum_by_squares(bench, form)
    else:
        _sum_one_by_one(bench, form)
    for register in range(form.d.registers):
        values = bench.values + _slot_of(form.d, register, 0, 0)
        narrow(
            row(warp, ins.results[register].row), values, form.d.format, (form.mode & FINITE) != 0
        )
        warp.undefined[ins.results[register].row] = 0
    if bench.has_undefined:
        _spread_undefined(bench, form, warp, ins.results)


@compiled
def multiply(worker: Worker, warp: Warp, ins: Instruction) -> None:
    """Run an `mma`, whose sources are the registers of A, of B and of C."""
    form = as_multiply_form(ins.matrix)
    if not prepare_bench(worker, form, any_undefined(warp, ins.sources, ins.source_count)):
        return
    of_b = ins.sources + form.a.registers
    lay_out_registers(worker, warp, form.a, ins.sources)
    lay_out_registers(worker, warp, form.b, of_b)
    lay_out_registers(worker, warp, form.c, of_b + form.b.registers)
    finish_product(worker, warp, ins)
