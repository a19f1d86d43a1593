"""What instructions become, and what the encoder makes of that."""

import copy
import dataclasses
import inspect
import re

import pytest

from redlab.ir import async_operations, layout, matrix_operations, operands
from redlab.ir import operations as ops
from redlab.ir.verify import verify
from redlab.lockstep.engine import codes
from redlab.lockstep.lower import decode
from tests.ir.support import every, module_of, program_of

EIGHT = "{" + ", ".join(f"%r{number}" for number in range(8)) + "}"


def test_the_ir_and_the_engine_agree_on_their_numbers():
    for space in layout.Space:
        assert space == getattr(codes, space.name)
    for name in ("GLOBAL_START", "GLOBAL_SHIFT", "RANK_SHIFT"):
        assert getattr(layout, name) == getattr(codes, name)
    for name in ("ZERO", "SINK", "LANE", "WARP"):
        assert getattr(operands, name).number == getattr(codes, f"ROW_{name}")
    assert operands.THREAD[0].number == codes.ROW_THREAD
    assert operands.BLOCK[0].number == codes.ROW_BLOCK
    assert [row.number for row in operands.STANDARD_ROWS] == list(
        range(len(operands.STANDARD_ROWS))
    )


@pytest.mark.parametrize("module", [ops, async_operations, matrix_operations])
def test_every_operand_field_is_in_a_table(module):
    """The passes would overlook a field that is in none."""
    for _, kind in inspect.getmembers(module, inspect.isclass):
        if issubclass(kind, ops.Operation):
            fields = dataclasses.fields(kind)
            holding = {
                field.name for field in fields if re.search("Operand|Register", str(field.type))
            }
            assert holding == {*kind.RESULTS, *kind.SOURCES, *kind.SELECTORS, "guard"}


def test_a_vector_may_have_more_than_four_elements():
    entry = program_of(
        f"ld.global.v8.b32 {EIGHT}, [%a]; st.global.v8.b32 [%c], {EIGHT};"
    ).kernel.entry
    (load,) = every(ops.Load, entry)
    (store,) = every(ops.Store, entry)
    assert (load.count, load.width, load.align, load.used_bytes) == (8, 32, 32, 0xFFFFFFFF)
    assert store.values == load.results
    assert len(set(store.values)) == 8


@pytest.mark.parametrize(
    ("instruction", "order", "scope"),
    [
        ("ld.global.u32 %r1, [%a]", ops.Order.WEAK, ops.Scope.DEVICE),
        ("ld.volatile.u32 %r1, [%a]", ops.Order.VOLATILE, ops.Scope.DEVICE),
        ("ld.acquire.cluster.u32 %r1, [%a]", ops.Order.ACQUIRE, ops.Scope.CLUSTER),
        ("st.release.sys.u32 [%a], 1", ops.Order.RELEASE, ops.Scope.SYSTEM),
        ("atom.cta.add.u32 %r1, [%a], 1", ops.Order.RELAXED, ops.Scope.BLOCK),
        ("membar.gl", ops.Order.SEQUENTIAL, ops.Scope.DEVICE),
        ("fence.cta", ops.Order.ACQUIRE_RELEASE, ops.Scope.BLOCK),
    ],
)
def test_an_instruction_keeps_its_order_and_scope(instruction, order, scope):
    (operation,) = every(
        (ops.MemoryOperation, ops.Fence), program_of(f"{instruction};").kernel.entry
    )
    assert (operation.order, operation.scope) == (order, scope)


@pytest.mark.parametrize(
    ("body", "loops", "contexts"),
    [
        # Two ways in: there is no one place to start counting passes.
        ("@%p1 bra B; A: bar.sync 0; B: add.u32 %t, %t, 1; @%p2 bra A;", 1, 0),
        # A way round that misses the barrier gets a latch of its own.
        ("A: add.u32 %t, %t, 1; @%p1 bra A; bar.sync 0; @%p2 bra A;", 2, 1),
        ("A: add.u32 %t, %t, 1; B: bar.sync 0; @%p1 bra B; @%p2 bra A;", 2, 2),
        ("bra C; B: bar.sync 0; @%p2 ret; C: @%p1 bra B;", 1, 1),
    ],
)
def test_a_loop_with_a_barrier_and_one_way_in_gets_a_context(body, loops, contexts):
    kernel = program_of(body).kernel
    verify(kernel.entry, kernel.rows, 0)
    assert (kernel.loop_count, len(every(ops.EnterContext, kernel.entry))) == (loops, contexts)


def test_a_result_that_is_named_twice_has_one_row():
    program = program_of("ld.global.v2.u32 {%r1, %r1}, [%a]; st.global.u32 [%at], %r1;")
    first, second = every(ops.Load, program.kernel.entry)[0].results
    assert first is second is every(ops.Store, program.kernel.entry)[0].values[0]


def test_the_operations_that_spell_out_their_operands_agree_with_their_tables():
    function = ".func f(.param .b32 x) { ret; }"
    body = """setp.eq.u32 %p1, %t, 0; @%p1 ld.global.v2.u32 {%r1, %r2}, [%a];
        @%p1 add.u32 %r3, %r1, %r2; @%p1 st.global.v2.u32 [%at], {%r3, %r1};
        { .param .b32 x; @%p1 call f, (x); }"""
    lowered = []
    decode(module_of(body, function), "k", lambda f: lowered.append(copy.deepcopy(f)))
    operations = every(ops.Operation, lowered[-1])
    assert {ops.Compute, ops.Load, ops.Store, ops.CopyLocal} <= set(map(type, operations))
    every(ops.Load, lowered[-1])[0].used_if = lowered[-1].registers[0]

    def renamed(rename, operation):
        seen = []
        rename(operation, *(lambda o, n=n: seen.append((n, o)) or o for n in ("written", "read")))
        return seen

    for operation in operations:
        assert operation.reads() == ops.Operation.reads(operation)
        assert operation.writes() == ops.Operation.writes(operation)
        own = renamed(type(operation).rename, operation)
        assert own == renamed(ops.Operation.rename, operation)
