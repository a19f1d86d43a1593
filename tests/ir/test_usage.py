"""A load gets `used_if` where one predicate guards every use of its value, and nowhere else."""

import numpy as np
import pytest

from redlab.ir import operations as ops
from redlab.ir import passes
from redlab.ir.verify import verify
from tests.ir.support import every, program_of
from tests.support import run

LOAD = "ld.global.u32 %r1, [%at];"
LOW = "and.b32 %r9, %t, 64; setp.eq.u32 %p1, %r9, 0;"
STORE = "@%p1 st.global.u32 [%ct], %r1;"

# The body, and whether the value is used where %p1 is false rather than true
PARTLY_USED = {
    "predicate first": (f"{LOW} {LOAD} {STORE}", False),
    "as Triton writes it": (f"{LOAD} MARK: shl.b32 %r1, %r1, 1; NEXT: {LOW} {STORE}", False),
    "negated": (f"{LOAD} {LOW} @!%p1 st.global.u32 [%ct], %r1;", True),
    "two uses": (f"{LOAD} {LOW} {STORE} @%p1 red.global.add.u32 [%ct], %r1;", False),
    "as an address": (
        f"{LOAD} {LOW} mad.wide.u32 %rd1, %r1, 4, %c; @%p1 st.global.u32 [%rd1], %r1;",
        False,
    ),
    "masked": (f"setp.lt.u32 %p2, %t, 99; mov.u32 %r1, 0; @%p2 {LOAD} {LOW} {STORE}", False),
    "overwritten": (f"{LOAD} {LOW} {STORE} mov.u32 %r1, 1; st.global.u32 [%at], %r1;", False),
    "branched over": (f"{LOAD} {LOW} @!%p1 bra END; st.global.u32 [%ct], %r1; END:", False),
    "branched to": (f"{LOAD} {LOW} @!%p1 bra USE; ret; USE: st.global.u32 [%ct], %r1;", True),
    "after an exit": (f"{LOAD} {LOW} @%p1 ret; st.global.u32 [%ct], %r1;", True),
}

NEAR_MISSES = {
    "also stored by all": f"{LOAD} {LOW} {STORE} st.global.u32 [%at], %r1;",
    "used on both sides": f"{LOAD} {LOW} {STORE} @!%p1 st.global.u32 [%at], %r1;",
    "two predicates": f"{LOAD} {LOW} {STORE} setp.eq.u32 %p2, %t, 99; @%p2 st.u32 [%at], %r1;",
    "predicate changes": f"{LOW} {LOAD} {STORE} not.pred %p1, %p1; {STORE}",
    "predicate of the value": f"{LOAD} setp.eq.u32 %p1, %r1, 0; {STORE}",
    "predicate of a later load": f"{LOAD} ld.u32 %r2, [%c]; setp.eq.u32 %p1, %r2, 0; {STORE}",
    "guarded predicate": f"{LOW} {LOAD} @%p1 setp.eq.u32 %p1, %t, 0; {STORE}",
    "shuffled": f"{LOAD} {LOW} shfl.sync.bfly.b32 %r1, %r1, 1, 31, -1; {STORE}",
    "live after a branch": f"{LOAD} {LOW} @%p1 bra END; st.u32 [%ct], 1; END: st.u32 [%at], %r1;",
    "live in the next pass": f"{LOW} AGAIN: st.u32 [%ct], %r1; {LOAD} {STORE} bra AGAIN;",
    "overwritten in some lanes": f"{LOAD} {LOW} {STORE} @%p1 mov.u32 %r1, 0; st.u32 [%at], %r1;",
    "guards arithmetic": f"{LOAD} {LOW} setp.eq.u32 %p2, %r1, 0; @%p2 mov.u32 %r1, 7; {STORE}",
    "old predicate still needed": f"setp.eq.u32 %p1, %t, 0; {LOAD} @%p1 st.u32 [%c], 1; {LOW} {STORE}",
    "address reused": f"{LOAD} cvt.u64.u32 %at, %t; setp.eq.u64 %p1, %at, 0; {STORE}",
    "barrier between": f"{LOAD} bar.sync 0; {LOW} {STORE}",
    "volatile": f"ld.volatile.global.u32 %r1, [%at]; {LOW} {STORE}",
    "guarded alike": f"{LOW} @%p1 {LOAD} {STORE}",
}


def first_load(body):
    kernel = program_of(body).kernel
    verify(kernel.entry, kernel.rows, 0)
    return every(ops.Load, kernel.entry)[0], kernel.operations


@pytest.fixture(autouse=True)
def this_pass_alone(monkeypatch):
    monkeypatch.setattr(passes, "mark_replicated_loads", lambda *_: None)


@pytest.mark.parametrize(("body", "is_negated"), PARTLY_USED.values(), ids=PARTLY_USED)
def test_a_partly_used_load_gets_the_predicate_of_its_uses(body, is_negated):
    load, operations = first_load(body)
    before = operations[: operations.index(load)]
    writers = [op for op in before if load.used_if in op.operands_in(op.RESULTS)]
    assert writers[-1].source.mnemonic == "setp.eq.u32"
    assert load.is_used_if_negated == is_negated


@pytest.mark.parametrize("body", NEAR_MISSES.values(), ids=NEAR_MISSES)
def test_a_load_that_any_lane_may_use_gets_no_predicate(body):
    assert first_load(body)[0].used_if is None


@pytest.mark.parametrize("body", [body for body, _ in PARTLY_USED.values()], ids=PARTLY_USED)
def test_moving_a_predicate_changes_no_result_or_counter(body, monkeypatch):
    def outcome():
        report, a, c = run(body, block=128, a=np.arange(1024, dtype=np.int32))
        return a.tolist(), c.tolist(), dict(report.counters)

    with_pass = outcome()
    monkeypatch.setattr(passes, "mark_partly_used_loads", lambda *_: None)
    assert outcome() == with_pass
