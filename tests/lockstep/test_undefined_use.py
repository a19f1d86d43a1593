"""What the ISA leaves undefined is an error, and the legal code next to it is not."""

# ruff: noqa: E501 (tables with a kernel a row)

import numpy as np
import pytest

import redlab
from tests.support import found, run

BARRIER = "barrier-divergence"
ODD = "and.b32 %r1, %t, 1; setp.eq.u32 %p1, %r1, 1;"
LOW_WARP = "setp.lt.u32 %p1, %t, 32;"
WAITS = ".func wait() { bar.sync 0; ret; } .func other() { ret; } .func loose() { barrier.sync 0; ret; }"
TWO_PASSES = "mov.u32 %r2, 0; L: setp.eq.u32 %p2, %r1, %r2; @%p2 {}; add.u32 %r2, %r2, 1; setp.lt.u32 %p3, %r2, 2; @%p3 bra L;"
COUNT_DOWN = "mov.u32 %r3, %t; I: sub.u32 %r3, %r3, 1; setp.gt.s32 %p4, %r3, 0; @%p4 bra I;"
QUOTIENT = "div.s32 %r2, 5, %b;"

# body, block, the kind of its one error or None
CASES = {
    "lanes in different passes": (f"{ODD} {TWO_PASSES.format('bar.sync 0')}", 32, BARRIER),
    "warps in different passes": (f"shr.u32 %r1, %t, 5; {TWO_PASSES.format('bar.sync 0')}", 64, BARRIER),
    "a call in different passes": (f"{ODD} {TWO_PASSES.format('call wait')}", 32, BARRIER),
    "the same pass": (f"mov.u32 %r1, 1; {TWO_PASSES.format('bar.sync 0')}", 64, None),
    "an unaligned barrier in different passes": (f"{ODD} {TWO_PASSES.format('barrier.sync 0')}", 64, None),
    "uneven passes that take no barrier": ("mov.u32 %r3, %t; setp.eq.u32 %p2, %b, 9; L: @%p2 bar.sync 0; sub.u32 %r3, %r3, 1; setp.gt.s32 %p4, %r3, 0; @%p4 bra L; bar.sync 0;", 64, None),
    "an uneven loop that shares its header": (f"mov.u32 %r2, 0; {COUNT_DOWN} bar.sync 0; mov.u32 %r3, %t; add.u32 %r2, %r2, 1; setp.lt.u32 %p3, %r2, 3; @%p3 bra I;", 64, None),
    "lanes through different calls": (f"{ODD} @%p1 call wait; @!%p1 call wait;", 32, BARRIER),
    "warps through different calls": (f"{LOW_WARP} @%p1 call wait; @!%p1 call wait;", 64, BARRIER),
    "one call after another": ("call wait; call wait;", 64, None),
    "an unaligned barrier through different calls": (f"{ODD} @%p1 call loose; @!%p1 call loose;", 64, None),
    "numbers that differ by lane": (f"{ODD} barrier.sync %r1;", 32, BARRIER),
    "counts that differ by lane": (f"{ODD} selp.b32 %r1, 64, 32, %p1; barrier.sync 1, %r1;", 32, BARRIER),
    "numbers that differ by warp": ("shr.u32 %r1, %t, 5; bar.sync %r1, 32;", 64, None),
    "warps mix red with sync": (f"{LOW_WARP} @%p1 barrier.sync 1, 64; @!%p1 barrier.red.popc.u32 %r1, 1, 64, %p1;", 64, BARRIER),
    "warps mix red with arrive": (f"{LOW_WARP} @%p1 bar.arrive 1, 64; @!%p1 bar.red.or.pred %p2, 1, 64, %p1;", 64, BARRIER),
    "lanes mix red with sync": (f"{ODD} @%p1 barrier.sync 0; @!%p1 barrier.red.popc.u32 %r1, 0, %p1;", 32, BARRIER),
    "red and then sync": (f"{ODD} bar.red.popc.u32 %r1, 0, %p1; bar.sync 0;", 64, None),
    "arrive and then sync": (f"{LOW_WARP} @%p1 bar.arrive 1, 64; @%p1 bar.sync 1, 64;", 64, BARRIER),
    "arrive twice": (f"{LOW_WARP} @%p1 bar.arrive 1, 64; @%p1 bar.arrive 1, 64;", 64, BARRIER),
    "arrive twice with a wait between": (f"{LOW_WARP} @%p1 bar.arrive 1, 64; @!%p1 bar.sync 1, 64; bar.sync 2, 64; @%p1 bar.arrive 1, 64; @!%p1 bar.sync 1, 64;", 64, None),
    "bra.uni": (f"{ODD} @%p1 bra.uni E; mov.u32 %r2, 1; E:", 32, "non-uniform"),
    "bra.uni by warp": (f"{LOW_WARP} @%p1 bra.uni E; mov.u32 %r2, 1; E:", 64, None),
    "bra.uni of the active lanes": (f"{ODD} @%p1 bra E; @!%p1 bra.uni F; mov.u32 %r2, 1; F: mov.u32 %r2, 2; E:", 32, None),
    "ret.uni": (f"{ODD} @%p1 ret.uni;", 32, "non-uniform"),
    "call.uni": (f"{ODD} @%p1 call.uni other;", 32, "non-uniform"),
    "brx.uni": (f"{ODD} T: .branchtargets A, B; brx.idx.uni %r1, T; A: mov.u32 %r2, 1; B:", 32, "non-uniform"),
    "ldu of several addresses": ("ldu.global.u32 %r1, [%at];", 32, "non-uniform"),
    "ldu of one address": ("ldu.global.u32 %r1, [%a]; st.global.u32 [%ct], %r1;", 32, None),
    "an atomic on local memory": (".local .u32 own; st.local.u32 [own], 0; cvta.local.u64 %rd1, own; red.add.u32 [%rd1], 1;", 1, "out-of-bounds"),
    "a vector atomic on shared memory": ("st.shared.u64 [tile], 0; cvta.shared.u64 %rd1, tile; red.add.v2.f32 [%rd1], {1.0, 1.0};", 1, "out-of-bounds"),
    "a misaligned vector atomic": ("red.global.add.v4.f32 [%a+8], {1.0, 1.0, 1.0, 1.0};", 1, "misaligned"),
    "a misaligned packed atomic": ("red.global.add.noftz.f16x2 [%a+2], %b;", 1, "misaligned"),
    "an aligned vector atomic": ("red.global.add.v4.f32 [%a+16], {1.0, 1.0, 1.0, 1.0};", 32, None),
    "a stored quotient by zero": (f"{QUOTIENT} st.global.u32 [%a], %r2;", 1, "division-by-zero"),
    "a remainder by zero in a branch": ("cvt.u64.u32 %rd1, %b; rem.u64 %rd1, 5, %rd1; setp.eq.u64 %p1, %rd1, 0; @%p1 ret;", 1, "division-by-zero"),
    "a discarded quotient by zero": (f"{QUOTIENT} setp.eq.u32 %p1, %b, 0; selp.b32 %r2, 0, %r2, %p1; st.global.u32 [%a], %r2;", 1, None),
    "a float divided by zero": ("div.rn.f32 %r2, 1.0, %b; st.global.u32 [%a], %r2;", 1, None),
    "waiting for the clock": ("mov.u64 %rd1, %clock64; L: mov.u64 %rd2, %clock64; sub.u64 %rd2, %rd2, %rd1; setp.lt.u64 %p1, %rd2, 9999; @%p1 bra L;", 32, None),
    "a parameter through the global window": ("cvta.param.u64 %rd1, first; isspacep.global %p1, %rd1; @!%p1 trap; cvta.to.global.u64 %rd1, %rd1; ld.global.u64 %rd2, [%rd1];", 1, None),
}  # fmt: skip


@pytest.mark.parametrize("seed", [None, 1])
@pytest.mark.parametrize("name", CASES)
def test_undefined_behaviour_is_one_error_and_legal_code_is_none(name, seed):
    body, block, kind = CASES[name]
    report = run(body, block, outside=WAITS, seed=seed)[0]
    assert found(report) == ([(kind, "error")] if kind else [])
    assert report.is_complete


def test_a_vector_atomic_reads_its_operands_before_it_writes_results():
    body = "mov.f32 %r0, 1.0; mov.f32 %r1, 2.0; atom.v2.f32.add {%r0, %r1}, [%a], {%r1, %r0};"
    assert run(body, 1)[1].view("f4")[:2].tolist() == [2, 1]


@pytest.mark.parametrize(
    ("modifiers", "lanes", "bits", "wanted"),
    [
        ("max", 1, 0xFFC00001, 0x7FFFFFFF),
        ("min", 2, 0xFFC00001, 0x3F800000),
        ("min.NaN", 2, 0xFFC00001, 0x7FFFFFFF),
        ("max.abs", 2, 0xC0000000, 0x40000000),
    ],
)
def test_a_redux_of_floats_treats_nan_as_its_modifiers_say(modifiers, lanes, bits, wanted):
    body = f"""setp.eq.u32 %p1, %t, 0; selp.b32 %r1, {bits}, 0x3F800000, %p1;
        redux.sync.{modifiers}.f32 %r1, %r1, {2**lanes - 1}; st.global.u32 [%ct], %r1;"""
    assert run(body, lanes)[2].view("u4")[0] == wanted


def printed(statement):
    kernel = redlab.compile_cuda(f"""__global__ void k(char *x) {{
        __shared__ volatile int unset[4]; __shared__ char own[4];
        own[0] = x[1]; own[1] = 0;
        {statement};
    }}""")
    return redlab.check(kernel, 1, 1, (np.frombuffer(b"abcd", "i1").copy(),))


@pytest.mark.parametrize(
    ("arguments", "text"),
    [
        ('"[%*d|%-*.*f]", 4, -7, 6, 1, 2.25', "[  -7|2.2   ]"),
        ('"%c %lld %hhu %5.2e %#x 100%%", x[0], -1ll << 40, 257, 1.0, 255', "a -1099511627776 1 1.00e+00 0xff 100%"),
        ('"%s %.3s %.*s %s", own, x, 4, x, (char *)0', "b abc abcd (null)"),
    ],
)  # fmt: skip
def test_printf_formats_as_c_does(arguments, text):
    report = printed(f"printf({arguments})")
    assert (report.output, report.findings) == (text, [])


@pytest.mark.parametrize(
    ("arguments", "kind"),
    [
        ('"%d", unset[threadIdx.x]', "uninitialized"),
        ('"%d %f", 1, unset[threadIdx.x] * 0.5', "uninitialized"),
        ('"%s", own + 2', "uninitialized"),
        ('"%s", x', "out-of-bounds"),
        ('"%s", x + 4000', "out-of-bounds"),
        ("x", "out-of-bounds"),
        ('"%d"', "out-of-bounds"),
    ],
)
def test_printf_of_undefined_or_stray_data_is_an_error(arguments, kind):
    assert printed(f"printf({arguments})").kinds == [kind]
