"""Issue and complete a warpgroup's asynchronous products (PTX ISA 9.7.15.5 and 9.7.15.7).

A product *lands* when it reads its factors and writes its accumulator. That is at once under the
friendly schedule, and at its wait under a hostile one. It *settles* at that wait under either.

Its operations are the tile of A, if it has one, the tile of B, and itself. Its sources are the
operands of a `GroupProduct`, in ir/warpgroup_operations.py.
"""

from redlab.lockstep.engine import codes
from redlab.lockstep.engine.codes import ALL_LANES, GROUP_WARPS
from redlab.lockstep.engine.dialect.heap import allocate
from redlab.lockstep.engine.dialect.jit import compiled, inlined
from redlab.lockstep.engine.dialect.lanes import equal_to
from redlab.lockstep.engine.dialect.primitives import is_null, pointer_to
from redlab.lockstep.engine.dialect.structs import Ptr, size_of
from redlab.lockstep.engine.machine import events
from redlab.lockstep.engine.machine.faults import cause, report
from redlab.lockstep.engine.machine.matrices.matrix_products import (
    any_undefined,
    as_multiply_form,
    bench_of,
    finish_product,
    lay_out,
    lay_out_registers,
    lay_out_zeros,
    prepare_bench,
)
from redlab.lockstep.engine.machine.program import Instruction, Operand
from redlab.lockstep.engine.machine.registers import require_defined, row
from redlab.lockstep.engine.machine.residency import abort
from redlab.lockstep.engine.machine.state import Worker
from redlab.lockstep.engine.machine.warpgroup_state import (
    PendingProduct,
    Warpgroup,
    product_scratch,
)
from redlab.lockstep.engine.machine.warpgroups.tiles import is_all_defined, locate_tile, read_core

GROUP_OPERANDS_DIFFER = cause("warpgroup operands differ")

A_DESCRIPTOR, B_DESCRIPTOR, ACCUMULATES, _FIRST_REGISTER = range(4)
WARP_CORES = 4  # of A. A warp has 16 of its rows
_PRODUCT_BYTES = size_of(PendingProduct)
_as_product = pointer_to(PendingProduct)


@inlined
def registers_of_a(ins: Instruction) -> Ptr[Operand]:
    """Where a product's sources name the registers of A. Those of its accumulator come first."""
    return ins.sources + (_FIRST_REGISTER + ins.result_count)


@inlined
def count_of_a(ins: Instruction) -> int:
    return ins.source_count - _FIRST_REGISTER - ins.result_count


@compiled
def _has_undefined_factor(group: Warpgroup, product: PendingProduct, ins: Instruction) -> bool:
    for index in range(GROUP_WARPS):
        if any_undefined(group.warps[index], registers_of_a(ins), count_of_a(ins)):
            return True
        if product.accumulates and any_undefined(group.warps[index], ins.results, ins.result_count):
            return True
    first = group.warps[0]
    return not (is_all_defined(first, product.a) and is_all_defined(first, product.b))


@compiled
def _land(worker: Worker, group: Warpgroup, product: PendingProduct) -> None:
    ins = worker.program.code[product.pc]
    form = as_multiply_form(ins.matrix)
    bench = bench_of(worker)
    has_undefined = _has_undefined_factor(group, product, ins)
    product.has_landed = 1
    if not prepare_bench(worker, form, has_undefined):
        return
    for core in range(form.b.registers):
        values = read_core(worker, group.warps[0], product.b, core, has_undefined)
        lay_out(bench, form.b, core, values)
    for index in range(GROUP_WARPS):
        warp = group.warps[index]
        if product.a.unit_count:
            for core in range(WARP_CORES):
                values = read_core(
                    worker, warp, product.a, WARP_CORES * index + core, has_undefined
                )
                # A's registers have the first half of all 16 rows, and then the second.
                lay_out(bench, form.a, core // 2 + 2 * (core % 2), values)
        else:
            lay_out_registers(worker, warp, form.a, registers_of_a(ins))
        if product.accumulates:
            lay_out_registers(worker, warp, form.c, ins.results)
        else:
            lay_out_zeros(bench, form.c)
        finish_product(worker, warp, ins)


@compiled
def land_products(worker: Worker, group: Warpgroup, last_serial: int) -> None:
    product = group.first
    while not is_null(product) and product.serial <= last_serial:
        if not product.has_landed:
            _land(worker, group, product)
        product = product.next


@compiled
def _common_operand(worker: Worker, group: Warpgroup, pc: int, index: int) -> int:
    """An operand in which all threads of a warpgroup must agree. The first thread's counts."""
    number = worker.program.code[pc].sources[index].row
    value = row(group.warps[0], number)[0]
    use = codes.USED_AS_CONTROL if index == ACCUMULATES else codes.USED_AS_ADDRESS
    for member in range(GROUP_WARPS):
        warp = group.warps[member]
        differing = ALL_LANES & ~equal_to(row(warp, number), value)
        if warp.undefined[number]:
            require_defined(worker, warp, pc, number, ALL_LANES, use)
        elif differing:
            report(worker.launch, warp, differing, GROUP_OPERANDS_DIFFER, pc).about = index
    return value


@compiled
def issue_product(worker: Worker, group: Warpgroup, pc: int) -> None:
    first = group.warps[0]
    scratch = product_scratch(worker)
    if is_null(scratch.unused):
        scratch.unused = _as_product(allocate(worker.launch.heap, _PRODUCT_BYTES))
        if is_null(scratch.unused):
            return
    product = scratch.unused
    product.a.unit_count = 0
    of_b = _common_operand(worker, group, pc, B_DESCRIPTOR)
    is_in_bounds = locate_tile(worker, first, product.b, pc - 1, of_b)
    if count_of_a(worker.program.code[pc]) == 0:
        of_a = _common_operand(worker, group, pc, A_DESCRIPTOR)
        is_in_bounds &= locate_tile(worker, first, product.a, pc - 2, of_a)
    if not is_in_bounds:
        abort(worker.launch, first, 0)
        return
    scratch.unused = product.next
    group.issued += 1
    product.next = _as_product(0)
    product.pc = pc
    product.serial = group.issued
    product.commits = group.commits
    product.accumulates = _common_operand(worker, group, pc, ACCUMULATES) & 1
    product.has_landed = 0
    if is_null(group.first):
        group.first = product
    else:
        group.last.next = product
    group.last = product
    events.product_starts(worker, group, product)
    if not worker.launch.is_hostile:
        _land(worker, group, product)


@compiled
def drop_first_product(worker: Worker, group: Warpgroup) -> None:
    product = group.first
    group.first = product.next
    product.next = product_scratch(worker).unused
    product_scratch(worker).unused = product


@compiled
def wait_for_products(worker: Worker, group: Warpgroup, pending: int) -> None:
    """Complete the products of all committed groups but the latest `pending`."""
    before = group.settled
    while not is_null(group.first) and group.first.commits < group.commits - pending:
        group.settled = group.first.serial
        land_products(worker, group, group.settled)
        drop_first_product(worker, group)
    if group.settled > before:
        events.products_settle(worker, group, before)
