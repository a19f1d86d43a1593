"""A value that only some threads can use is unused in the others, wherever it goes on its way."""

import numpy as np
import pytest

from redlab.ir import passes
from redlab.ir.verify import verify
from tests.ir.support import program_of
from tests.support import found, run

# Threads 32 to 63 load the words that threads 0 to 31 update.
LOAD = "and.b32 %r8, %t, 31; mad.wide.u32 %rd8, %r8, 4, %a; ld.global.u32 %r1, [%rd8];"
OWNS = "and.b32 %r9, %t, 32; setp.eq.u32 %p1, %r9, 0;"
STORE = "@%p1 st.global.u32 [%rd8], %r1;"
BRANCH = "setp.gt.u32 %p2, %r1, 9; @%p2 bra ON;"
SHUFFLE = "shfl.sync.bfly.b32 %r2, %r1, 1, 31, -1;"

UNUSED = {
    "loop": f"mov.u32 %r2, 0; L: add.u32 %r1, %r1, 1; add.u32 %r2, %r2, 1; setp.lt.u32 %p2, %r2, 3; @%p2 bra L; {STORE}",
    "branch": f"{BRANCH} mov.u32 %r1, 9; ON: {STORE}",
    "branch, and others' stores after it": f"{BRANCH} mov.u32 %r1, 9; ON: {STORE} st.global.u32 [%ct], 1;",
    "mask of the value": "setp.ne.u32 %p2, %r1, 5; and.pred %p3, %p2, %p1; @%p3 st.global.u32 [%rd8], 5;",
    "negated mask": "setp.eq.u32 %p2, %r1, 5; setp.ne.u32 %p4, %r9, 0; or.pred %p3, %p2, %p4; @!%p3 st.global.u32 [%rd8], 5;",
    "shuffle": f"{SHUFFLE} @%p1 st.global.u32 [%rd8], %r2;",
    "local memory": ".local .b32 spill; st.local.u32 [spill], %r1; ld.local.u32 %r2, [spill]; @%p1 st.global.u32 [%rd8], %r2;",
    "a test that each path computes": f"{BRANCH} and.b32 %r3, %t, 32; bra END; ON: and.b32 %r3, %t, 32; END: setp.eq.u32 %p3, %r3, 0; @%p3 st.global.u32 [%rd8], %r1;",
    "a counter that starts as its copy": "mov.u32 %r2, 0; mov.u32 %r3, %r2; L: ld.global.u32 %r4, [%rd8]; add.u32 %r2, %r2, %r4; add.u32 %r3, %r3, 1; setp.lt.u32 %p2, %r3, 3; @%p2 bra L; @%p1 st.global.u32 [%rd8], %r2;",
    "two owners' tests": f"{STORE} setp.eq.u32 %p2, %t, 0; @%p2 st.global.u32 [%c], %r1;",
}  # fmt: skip

TWICE = ".func (.reg .b32 y) f(.reg .b32 x) { add.u32 y, x, x; ret; }"
KEEPS = ".global .b32 kept[64]; .func (.reg .b32 y) f(.reg .b32 x) { red.global.add.u32 [kept], x; mov.u32 y, x; ret; }"

USED = {
    "decides a store": f"{STORE} {BRANCH} st.global.u32 [%ct], 1; ON:",
    "decides against a store": f"{STORE} setp.ne.u32 %p2, %r1, 99; @%p2 ret; st.global.u32 [%ct], 1;",
    "picks a value": f"{STORE} mov.u32 %r2, 0; {BRANCH} mov.u32 %r2, 1; ON: st.global.u32 [%ct], %r2;",
    "through nested branches": f"{STORE} mov.u32 %r2, 0; {BRANCH} @%p1 bra ON; mov.u32 %r2, 1; ON: st.global.u32 [%ct], %r2;",
    "one lane of the other warp": f"{STORE} {SHUFFLE} setp.eq.u32 %p2, %t, 32; @%p2 st.global.u32 [%c], %r2;",
    "a mask that may hold": f"{STORE} setp.eq.u32 %p2, %r1, 99; or.pred %p3, %p2, %p1; @%p3 st.global.u32 [%ct], 1;",
    "a test that differs by path": f"{STORE} {BRANCH} and.b32 %r3, %t, 32; bra END; ON: and.b32 %r3, %t, 64; END: setp.eq.u32 %p3, %r3, 0; @%p3 st.global.u32 [%ct], 1;",
    "a guarded overwrite": f"{STORE} mov.u32 %r2, %r1; @%p1 mov.u32 %r2, 0; {BRANCH} ON: st.global.u32 [%ct], %r2;",
    "the next round of a loop": f"{STORE} mov.u32 %r2, 0; mov.u32 %r3, 0; L: st.global.u32 [%ct], %r2; mov.u32 %r2, %r1; add.u32 %r3, %r3, 1; setp.lt.u32 %p2, %r3, 2; @%p2 bra L;",
    "a test that changes": f"{STORE} setp.lt.u32 %p2, %t, 32; not.pred %p2, %p2; @%p2 st.global.u32 [%ct], %r1;",
    "local memory": f"{STORE} .local .b32 spill; st.local.u32 [spill], %r1; cvta.local.u64 %rd1, spill; ld.u32 %r2, [%rd1]; st.global.u32 [%ct], %r2;",
    "ends a wait": "@%p1 st.global.u32 [%rd8], 99; L: ld.global.u32 %r2, [%rd8]; setp.ne.u32 %p2, %r2, 99; @%p2 bra L;",
    "a barrier's vote": f"{STORE} setp.eq.u32 %p2, %r1, 0; bar.red.popc.u32 %r2, 0, %p2; @%p1 st.global.u32 [%ct], %r2;",
}  # fmt: skip


def launch(body):
    return run(f"{LOAD} {OWNS} {body}", block=64, a=np.arange(1024, dtype=np.int32))


@pytest.mark.parametrize("body", UNUSED.values(), ids=UNUSED)
def test_an_unused_replica_is_a_warning(body, monkeypatch):
    kernel = program_of(f"{LOAD} {OWNS} {body}").kernel
    verify(kernel.entry, kernel.rows, 0)
    report, a, c = launch(body)
    assert found(report) == [("race", "warning")]

    monkeypatch.setattr(passes, "mark_replicated_loads", lambda *_: None)
    plain, plain_a, plain_c = launch(body)
    assert plain.verdict == "error"
    assert dict(plain.counters) == dict(report.counters)
    assert list(plain_a) == list(a)
    assert list(plain_c) == list(c)


@pytest.mark.parametrize("body", USED.values(), ids=USED)
def test_a_replica_that_may_be_used_is_an_error(body):
    assert ("race", "error") in found(launch(body)[0])


@pytest.mark.parametrize(("callee", "severity"), [(TWICE, "warning"), (KEEPS, "error")])
def test_a_call_uses_its_argument_only_if_it_has_an_effect(callee, severity):
    body = f"{LOAD} {OWNS} call (%r1), f, (%r1); {STORE}"
    assert found(run(body, 64, outside=callee, a=np.ones(64, "i4"))[0]) == [("race", severity)]


@pytest.mark.parametrize(("result", "severity"), [("0", "warning"), ("%r1", "error")])
def test_a_replica_in_a_device_function_is_used_if_it_is_returned(result, severity):
    callee = f""".func (.reg .b32 y) f(.reg .b64 %a) {{
        .reg .pred %p<3>; .reg .b32 %t, %r<10>; .reg .b64 %rd8; mov.u32 %t, %tid.x;
        {LOAD} {OWNS} {UNUSED["branch"]} mov.u32 y, {result}; ret; }}"""
    body = "call (%r1), f, (%a); st.global.u32 [%ct], %r1;"
    assert found(run(body, 64, outside=callee)[0]) == [("race", severity)]
